//! A user's own scenarios: the orders of steps that are refused, and combinations that no built-in scenario has.

use std::time::Duration;

use rstest::rstest;
use sinkcheck::{Check, Outcome, Report};
use tempfile::TempDir;

use super::{run, rust_sink};

const CHECKS: &str = "the program recovers; every owed event is stored; the program keeps its promises";

/// A suite with a scenario for each list of steps. The first step is on line 3.
fn suite(scenarios: &[&str]) -> TempDir {
    let mut text = String::from("Feature: Mine\n");
    for (number, steps) in scenarios.iter().enumerate() {
        text += &format!("  Scenario: Number {number}\n");
        for step in steps.split("; ") {
            let is_check = CHECKS.contains(step) || step.starts_with("every event");
            let keyword = match () {
                () if is_check => "Then",
                () if step.starts_with("the program promises") => "Given",
                () => "When",
            };
            text += &format!("    {keyword} {step}\n");
        }
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("features/delivery")).unwrap();
    std::fs::write(folder.path().join("features/delivery/mine.feature"), text).unwrap();
    folder
}

fn only(suite: &TempDir, check: Check) -> Check {
    check.suite(suite.path()).no_builtin().recovers_within(Duration::from_secs(4))
}

fn outcomes(report: &Report) -> Vec<(Outcome, Option<&str>)> {
    report.scenarios().iter().map(|result| (result.outcome, result.broken_rule())).collect()
}

#[rstest]
#[case("1 event is sent; the program promises order; the program recovers", 2, "before the first event")]
#[case("the program promises ordre; the program recovers", 1, "order")]
#[case("the server goes down; the program recovers", 2, "add \"the fault ends\" first")]
#[case("the program gets SIGKILL; the program recovers", 2, "add \"the program is started again\" first")]
#[case("the server fails over; every event is accepted and stored exactly once", 2, "only with no fault")]
#[case("the program recovers; 1 event is sent; every owed event is stored", 2, "no other step can follow")]
#[case("1 event is sent; each refused event is given again; the program recovers", 2, "before the first event")]
#[case(
    "the server fails over; the server cannot save to its disk; the fault ends; the program recovers",
    2,
    "cannot have a replica"
)]
#[case("the outage ends, and the connection is cut in the backlog; the program recovers", 1, "needs an outage")]
#[case("the fault ends; the program recovers", 1, "no fault is going on")]
#[case("the program is started again; the program recovers", 1, "has had no signal")]
#[case("the program gets SIGTERM; the server goes down; the program recovers", 2, "could have no effect")]
#[case("the server goes down; the server runs out of memory; the program recovers", 2, "another fault")]
#[case("the server goes down; the connection is cut before a write; the program recovers", 2, "another fault")]
#[case("the server fails over; the server fails over; the program recovers", 2, "can follow a failover")]
#[case("the events of the long run are sent under random faults; the program recovers", 1, "@sinkcheck-long-run")]
#[case("the old primary comes back as a replica; the program recovers", 1, "no primary has been killed")]
#[case("the primary freezes; the primary is killed; the program recovers", 2, "no failover can follow")]
#[case("the Sentinel in use is killed; the Sentinel in use is killed; the program recovers", 2, "two of the three")]
#[case("the Sentinel in use is killed; the slot of the key migrates; the program recovers", 2, "no topology has both")]
#[case("the primary is killed; the program starts while its first address is down; the program recovers", 2, "before")]
#[case("1 event is sent; the server goes down", 0, "checks nothing")]
fn steps_in_an_order_that_makes_no_sense_are_refused(#[case] steps: &str, #[case] step: usize, #[case] cause: &str) {
    let error = only(&suite(&[steps]), rust_sink::check(false)).run().expect_err("an error").to_string();
    assert!(error.contains(&format!("mine.feature:{}", step + 2)) && error.contains(cause), "{error}");
}

#[test]
#[ignore = "slow"]
fn a_scenario_that_checks_only_promises_judges_nothing_without_one() {
    let suite = suite(&["the connection is cut after a write; the program keeps its promises"]);
    for (check, outcome) in
        [(rust_sink::check(false), Outcome::Unsupported), (rust_sink::check(false).promise("order"), Outcome::Passed)]
    {
        let report = only(&suite, check).run().unwrap();
        assert_eq!(outcomes(&report), [(outcome, None)], "{report}");
    }
}

#[test]
#[ignore = "needs redis-server"]
fn faults_can_be_combined() {
    let scenarios = [
        "the server runs out of memory; the connection is cut after a write; 300 ms pass; the fault ends",
        "the server restarts from its append-only file; the server fails over; the server has too few replicas; \
         300 ms pass; the fault ends",
        "the server becomes a read-only replica; 300 ms pass; the fault ends; the server fails over",
        "the key gets the wrong type; 300 ms pass; the program gets SIGTERM; the program is started again; the fault ends",
    ]
    .map(|steps| format!("20 events are sent; {steps}; {CHECKS}"));
    let suite = suite(&scenarios.each_ref().map(String::as_str));
    let report = run("rpush multi", |check| only(&suite, check).promise("order"));
    assert_eq!(outcomes(&report), [(Outcome::Passed, None); 4], "{report}");
    let report = run("rpush ignores-errors", |check| only(&suite, check));
    let [store, stop] = ["STORE-1", "STOP-1"].map(|rule| (Outcome::Failed, Some(rule)));
    assert_eq!(outcomes(&report), [store, store, store, stop], "{report}");
}

/// The driver writes no event while the server refuses, so the cut cannot be placed. That breaks no rule, but judges
/// nothing.
#[test]
#[ignore = "needs redis-server"]
fn a_program_need_not_write_during_a_fault() {
    let steps = "the server runs out of memory; the connection is cut before a write; the fault ends";
    let suite = suite(&[&format!("{steps}; {CHECKS}")]);
    let report = run("probes", |check| only(&suite, check));
    assert_eq!(outcomes(&report), [(Outcome::Error, None)], "{report}");
}
