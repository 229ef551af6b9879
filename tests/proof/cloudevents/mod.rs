//! The `cloudevents` suite passes correct clients, however they read its open points, and fails each faulty one.

mod client;
mod codec;
mod faults;
mod fetch;
mod link;
mod specification;
mod subscription;
mod suite;

use std::collections::BTreeSet;
use std::time::Duration;

use rstest::rstest;
use sinkcheck::{Check, Outcome, Report, ScenarioResult, Subject};

use self::client::Client;
use self::faults::{FAULTS, Variant};

fn subject(variant: Variant) -> Subject {
    Subject::adapter(&format!("{variant:?}"), "cloudevents", move || Client::new(variant))
}

fn check(subject: Subject, server: &str) -> Check {
    Check::new(subject).contract("cloudevents").server(server)
}

fn failures(report: &Report) -> Vec<&ScenarioResult> {
    report.scenarios().iter().filter(|scenario| scenario.outcome == Outcome::Failed).collect()
}

/// Sweeps and sizes are left to the suite's own test, the Python example in CI, and `the_long_scenarios_pass`.
fn assert_passes(check: Check) {
    assert_all_pass(check.tags("not @sweep and not @sizes"));
}

#[test]
#[ignore = "takes a minute"]
fn the_long_scenarios_pass() {
    let variants = [Variant::Eager, Variant::Contrary, Variant::Pedantic, Variant::Lenient, Variant::Resilient];
    for (shard, variant) in (1..).zip(variants) {
        assert_all_pass(check(subject(variant), "sim").tags("@sweep or @sizes").shard(shard, variants.len()));
    }
}

fn assert_all_pass(check: Check) {
    let report = check.run().unwrap();
    let others = report.scenarios().iter().filter(|scenario| scenario.outcome != Outcome::Passed);
    let others: Vec<_> = others.map(|scenario| format!("{}: {}", scenario.id, scenario.message)).collect();
    assert!(report.conforms() && others.is_empty(), "{}", others.join("\n"));
}

#[rstest]
#[case::simulator("sim")]
#[ignore = "needs redis-server"]
#[case::redis("local")]
fn the_reference_passes_strictly(#[case] server: &str) {
    assert_passes(check(Subject::reference(), server).strict());
}

#[rstest]
#[ignore = "slow"]
fn a_correct_client_passes(
    #[values(Variant::Eager, Variant::Contrary, Variant::Pedantic, Variant::Lenient, Variant::Resilient)]
    variant: Variant,
) {
    assert_passes(check(subject(variant), "sim"));
}

#[test]
#[ignore = "needs redis-server, and python3 with redis"]
fn the_python_client_passes() {
    let adapter = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/python-cloudevents/adapter.py");
    assert_passes(check(Subject::command(["python3", "-B", adapter]), "local"));
}

#[test]
fn only_a_strict_check_requires_the_references_choices() {
    let scenarios = [
        "events/an-invalid-event-fails-alone",
        "events/data-comes-back-as-it-went-in/text",
        "settings/the-default-mode-is-pub-sub",
        "pubsub/a-slow-subscriber-keeps-1024-messages",
        "reading/a-subscription-starts-where-it-is-told/the-time-of-entries",
        "reading/a-bad-option-is-refused-and-the-error-names-it/too-much-prefetch",
        "foreign/an-entry-with-no-data-field-becomes-an-object-of-its-fields",
        "claims/a-named-consumer-is-kept-with-nothing-pending",
        "resuming/a-token-holds-where-a-silent-stream-started",
        "lag/lag-is-given-for-each-stream",
    ];
    let strict = check(subject(Variant::Contrary), "sim").strict().timeout(Duration::from_secs(6));
    let report = scenarios.iter().fold(strict, |check, id| check.filter(&format!("cloudevents/{id}"))).run().unwrap();
    assert_eq!(failures(&report).len(), scenarios.len());
}

#[test]
fn a_strict_check_requires_a_sign_of_every_gap() {
    let late = || {
        check(subject(Variant::SubscribesAtTheNextRead), "sim")
            .filter("cloudevents/recovery/a-lost-connection/channels")
    };
    assert_passes(late());
    let report = late().strict().run().unwrap();
    assert!(failures(&report)[0].message.contains("with no error to show the gap"), "{:?}", report.scenarios());
}

#[rstest]
#[case("events/an-invalid-event-is-refused-and-the-error-names-the-attribute/no-such-day", "CEO-23")]
#[case("events/an-invalid-event-is-refused-and-the-error-names-the-attribute/a-line-break", "CEO-23")]
#[case("events/an-invalid-event-is-refused-and-the-error-names-the-attribute/an-integer-above-32-bits", "CEO-23")]
#[case("events/an-invalid-event-is-refused-and-the-error-names-the-attribute/a-space-in-the-source", "CEO-23")]
#[case("events/an-invalid-event-is-refused-and-the-error-names-the-attribute/a-relative-schema", "CEO-23")]
#[case("delivery/at-most-once-passes-nothing-on-that-redis-still-has-pending/the-acknowledgement-is-refused", "CEO-24")]
#[case("claims/a-name-that-is-in-use-is-refused", "CEO-25")]
#[case("claims/a-name-serves-one-subscription-at-a-time", "CEO-25")]
#[case("events/bytes-with-no-content-type-are-not-taken-for-json/streams", "CEO-26")]
fn a_strict_check_requires_what_the_described_extension_leaves_out(#[case] id: &str, #[case] point: &str) {
    let strict = check(subject(Variant::Lenient), "sim").strict().timeout(Duration::from_secs(6));
    let report = strict.tags(&format!("@{point}")).filter(&format!("cloudevents/{id}")).run().unwrap();
    assert!(failures(&report).iter().any(|failure| failure.id.ends_with(id)), "{:?}", report.scenarios());
}

/// The faults are split over four tests, because most of their time is spent waiting for what never comes.
#[rstest]
#[ignore = "slow"]
fn each_faulty_client_fails_a_scenario_of_its_rule(#[values(0, 1, 2, 3)] share: usize) {
    let mut escaped = Vec::new();
    for (fault, rule, scenarios) in FAULTS.iter().skip(share).step_by(4) {
        let check = check(subject(Variant::Faulty(*fault)), "sim").tags(&format!("@{rule}")).filter(scenarios);
        // In the large scenarios one request is hundreds of round trips of this client.
        let timeout = Duration::from_secs(if scenarios.contains("sizes/") { 21 } else { 6 });
        let report = check.timeout(timeout).fail_fast().run().unwrap();
        match failures(&report).pop() {
            None => escaped.push(format!("{fault:?} passes the scenarios of {rule} in {scenarios}")),
            Some(failure) if failure.message.contains("the adapter") => {
                escaped.push(format!("{fault:?} broke the protocol instead: {}", failure.message));
            }
            Some(failure) => println!("{fault:?} fails {}: {}", failure.id, failure.message),
        }
    }
    assert!(escaped.is_empty(), "{}", escaped.join("\n"));
}

#[test]
fn every_rule_has_a_faulty_client() {
    let page = sinkcheck_reference::suite::rules("cloudevents").unwrap();
    let rules: BTreeSet<_> = page.lines().filter_map(|line| line.strip_prefix("- **")?.split("**").next()).collect();
    assert_eq!(rules, FAULTS.iter().map(|(_, rule, _)| *rule).collect());
}
