//! Verdicts that depend on more than one bug and one rule: the counts, the pace, and what is left unjudged.

use std::time::Duration;

use rstest::rstest;
use sinkcheck::Outcome;

use super::{count, only, run};

#[test]
#[ignore = "needs redis-server"]
fn a_loss_is_a_failure_where_no_recovery_is_promised() {
    let report =
        run("buffers stays-on-replica no-flush-at-end", |check| only(check, "a-failover-that-keeps-connections"));
    assert_eq!(report.scenarios()[0].broken_rule(), Some("STORE-1"), "{report}");
    assert!(count(&report, "lost") > 0 && count(&report, "pending") == 0, "{report}");
}

#[test]
#[ignore = "needs redis-server"]
fn the_time_to_start_is_not_the_time_to_recover() {
    let report = run("slow-start", |check| only(check, "sigterm-during-an-outage"));
    assert!(report.conforms(), "{report}");
}

#[test]
#[ignore = "needs redis-server"]
fn events_come_at_a_slow_programs_pace() {
    let report = run("very-slow", |check| only(check, "an-outage-of-3-s"));
    assert!(report.conforms() && count(&report, "sent") < 100 && count(&report, "pending") == 0, "{report}");
}

/// The write that the second fault is aimed at is behind a backlog, which takes longer than the time to recover.
#[test]
#[ignore = "needs redis-server"]
fn a_program_that_works_through_a_backlog_has_not_stalled() {
    let report = run("tires", |check| only(check, "a-cut-before-a-write").recovers_within(Duration::from_secs(2)));
    assert!(report.conforms(), "{report}");
}

#[rstest]
#[case(3, Outcome::Error)]
#[case(13, Outcome::Failed)]
#[ignore = "needs redis-server"]
fn a_long_wait_whose_result_is_ignored_is_no_pass(#[case] seconds: u64, #[case] outcome: Outcome) {
    let report = run("waits long-wait ignores-wait-count", |check| {
        let check = only(check, "a-failover-to-a-replica-that-is-behind").promise("survives-failover");
        check.recovers_within(Duration::from_secs(seconds))
    });
    assert_eq!(report.scenarios()[0].outcome, outcome, "{report}");
}

#[test]
#[ignore = "needs redis-server"]
fn only_the_order_is_not_judged_in_a_hash() {
    let report = run("one-hash", |check| only(only(check, "a-reset"), "order-after-an-outage").promise("order"));
    let outcomes = Vec::from_iter(report.scenarios().iter().map(|result| result.outcome));
    assert_eq!((outcomes, report.exit_status()), (vec![Outcome::Passed, Outcome::Error], 2), "{report}");
    assert!(report.to_string().lines().last().unwrap().contains("not judged: order is promised"), "{report}");
}

#[test]
#[ignore = "needs redis-server"]
fn a_key_names_the_place() {
    let best_effort = run("seen-set swallows-first-error", |check| only(check, "out-of-memory-for-one-write"));
    assert!(best_effort.conforms() && best_effort.to_string().contains(r#"not in the set "seen""#), "{best_effort}");
    let named = run("seen-set swallows-first-error", |check| only(check, "out-of-memory-for-one-write").key("se?n"));
    assert_eq!(named.scenarios()[0].broken_rule(), Some("STORE-4"), "{named}");
}

#[test]
#[ignore = "slow"]
fn a_command_that_the_simulator_lacks_is_no_pass() {
    let report =
        run("expires ignores-errors", |check| only(only(check, "a-reset"), "a-permission-withdrawn").server("sim"));
    assert!(report.exit_status() == 2 && report.to_string().contains("needs EXPIRE"), "{report}");
}
