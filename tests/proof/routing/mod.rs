//! The `routing` suite passes a second, correct router, and fails each faulty one by the rule that it breaks.

mod late;
mod plain;

use plain::Fault::{self, *};
use plain::Plain;
use rstest::rstest;
use sinkcheck::{Check, Outcome, Subject};

fn check(fault: Option<Fault>) -> Check {
    Check::new(Subject::adapter("plain", "routing", move || Plain::new(fault))).server("sim")
}

#[test]
fn the_plain_router_conforms() {
    for scenario in check(None).run().unwrap().scenarios() {
        assert_eq!(scenario.outcome, Outcome::Passed, "{}: {}", scenario.id, scenario.message);
    }
}

#[test]
fn the_rest_of_a_batch_may_arrive_after_its_notify_has_failed() {
    let check = Check::new(Subject::adapter("late", "routing", late::Late::default)).server("sim");
    for scenario in check.tags("@ACK-2").run().unwrap().scenarios() {
        assert_eq!(scenario.outcome, Outcome::Passed, "{}: {}", scenario.id, scenario.message);
    }
}

#[test]
fn only_strict_requires_the_references_reading_of_a_delete_and_a_list() {
    let report = check(None).strict().tags("@FMT-2 or @RTO-8").run().unwrap();
    let failed = report.scenarios().iter().filter(|scenario| scenario.outcome == Outcome::Failed);
    let failed: Vec<_> = failed.map(|scenario| scenario.id.as_str()).collect();
    assert_eq!(failed, ["routing/formats/json-is-the-default", "routing/formats/a-list-bin-is-not-ordered"]);
}

#[test]
fn a_flat_delete_with_no_numbers_is_allowed_but_cannot_be_ranked() {
    let report = check(Some(SendsDeletesWithNoNumbers)).run().unwrap();
    let others = report.scenarios().iter().filter(|scenario| scenario.outcome != Outcome::Passed);
    let others: Vec<_> = others.map(|scenario| (scenario.id.as_str(), scenario.outcome)).collect();
    let late_write = "routing/notifications/a-late-write-does-not-bring-a-deleted-record-back";
    assert_eq!(others, [(late_write, Outcome::Unsupported)]);
}

#[rstest]
#[case(DefaultsToQueues, "SET-1", "`open` succeeded")]
#[case(RefusesWithNoName, "SET-2", "does not name")]
#[case(SendsOnlyChangedBins, "NOTE-1", "nothing at /name")]
#[case(IgnoresTheChosenBins, "NOTE-2", "message 1")]
#[case(SkipsDeletes, "NOTE-3", "there is no message 2")]
#[case(DropsOlderVersions, "NOTE-4", "has the records")]
#[case(LowersNames, "ROUTE-1", "has the records")]
#[case(LowersNames, "ROUTE-2", "has the records")]
#[case(FallsBackToTheNamespace, "ROUTE-3", "has the records")]
#[case(NamesBlobsInHex, "ROUTE-4", "has the records")]
#[case(RoutesByFloats, "ROUTE-5", "has the records")]
#[case(AddsAField, "ROUTE-6", "not just `body`")]
#[case(TrimsItsQueues, "ROUTE-6", "can discard messages")]
#[case(QueuesTopicsToo, "ROUTE-6", "differ from")]
#[case(FailsWithNoRoute, "ROUTE-7", "`notify` failed")]
#[case(SendsInsteadOfSkipping, "ROUTE-8", "got 2 messages")]
#[case(ReplacesOnlyTheFirstMatch, "ROUTE-9", "has the records")]
#[case(TransformsTheDefault, "ROUTE-9", "has the records")]
#[case(KeepsTheUserKeyOfADelete, "FMT-3", "message 2 differs")]
#[case(KeepsTheUserKeyOfADelete, "NOTE-3", "message 1 differs")]
#[case(CallsListsOrdered, "FMT-1", "message 1 differs")]
#[case(PacksNestedGeoJsonAsText, "FMT-5", "message 1 differs")]
#[case(GivesTimesInSeconds, "FMT-1", "differ")]
#[case(CallsEveryDeleteDurable, "FMT-2", "differ")]
#[case(IgnoresTheMetadataKey, "FMT-3", "differ")]
#[case(PacksTheDigestAsText, "FMT-4", "differ")]
#[case(SwapsListAndMapCodes, "FMT-5", "differ")]
#[case(PacksSingleFloats, "FMT-5", "differ")]
#[case(RoundsIntegers, "FMT-6", "differ")]
#[case(NeverReadsReplies, "ACK-1", "`notify` succeeded")]
#[case(ChecksOnlyTheLastReply, "ACK-1", "though Redis refused")]
#[case(NeverReconnects, "ACK-2", "`notify` failed")]
fn a_faulty_router_fails_its_rule(#[case] fault: Fault, #[case] rule: &str, #[case] cause: &str) {
    let report = check(Some(fault)).tags(&format!("@{rule}")).run().unwrap();
    let failed = report.scenarios().iter().filter(|scenario| scenario.outcome == Outcome::Failed);
    let messages: Vec<_> = failed.map(|scenario| &scenario.message).collect();
    assert!(messages.iter().any(|message| message.contains(cause)), "{messages:#?}");
}
