//! The `routing` suite passes a second, correct router, and fails each faulty one by the rule that it breaks.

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
#[case(TrimsItsQueues, "ROUTE-6", "lets messages be discarded")]
#[case(QueuesTopicsToo, "ROUTE-6", "differ from")]
#[case(FailsWithNoRoute, "ROUTE-7", "`notify` failed")]
#[case(GivesTimesInSeconds, "FMT-1", "differ")]
#[case(CallsEveryDeleteDurable, "FMT-2", "differ")]
#[case(IgnoresTheMetadataKey, "FMT-3", "differ")]
#[case(PacksTheDigestAsText, "FMT-4", "differ")]
#[case(SwapsListAndMapCodes, "FMT-5", "differ")]
#[case(PacksSingleFloats, "FMT-5", "differ")]
#[case(RoundsIntegers, "FMT-6", "differ")]
#[case(NeverReadsReplies, "ACK-1", "`notify` succeeded")]
#[case(HeedsOnlyTheLastReply, "ACK-1", "though Redis refused")]
#[case(NeverReconnects, "ACK-2", "`notify` failed")]
fn a_faulty_router_fails_its_rule(#[case] fault: Fault, #[case] rule: &str, #[case] cause: &str) {
    let report = check(Some(fault)).tags(&format!("@{rule}")).run().unwrap();
    let failed = report.scenarios().iter().filter(|scenario| scenario.outcome == Outcome::Failed);
    let messages: Vec<_> = failed.map(|scenario| &scenario.message).collect();
    assert!(messages.iter().any(|message| message.contains(cause)), "{messages:#?}");
}
