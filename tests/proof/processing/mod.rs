//! The `processing` suite must fail each worker of `faulty` under the rule that it breaks, and pass each of `correct`.

mod correct;
mod fates;
mod faulty;

use std::time::Duration;

use serde_json::json;
use sinkcheck::{Check, Outcome, Report, ScenarioResult, Subject};

use self::correct::Correct;
use self::faulty::Faulty;
use crate::programs::{assert_all, check, command, name, rules, scenarios};

const WORKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/proof/processing/worker/main.py");

/// The scenarios that need a promise, each with its promise.
const PROMISES: [(&str, &str); 7] = [
    ("the-connection-hangs", "detects-silence"),
    ("a-new-connection-hangs", "detects-silence"),
    ("the-primary-freezes", "detects-silence"),
    ("a-failover-that-keeps-connections", "follows-failover"),
    ("a-handler-that-fails-once", "retries"),
    ("sigkill-before-a-retry", "retries"),
    ("an-event-that-kills-its-worker", "survives-crash"),
];

/// Where the designs differ most.
const FEW_SCENARIOS: &str = "a-lost-reply-to-a-fetch sigkill-inside-a-handler the-stop-signal-inside-a-handler \
    a-handler-that-always-fails an-empty-restart a-second-worker";

/// Twice the lease of a worker that is given none.
const SHORT: Duration = Duration::from_secs(4);

fn promise_for(scenario: &str) -> Option<&'static str> {
    PROMISES.iter().find(|(name, _)| *name == scenario).map(|(_, promise)| *promise)
}

/// Judges the worker with these switches, which also decide what its profile says.
fn run(switches: &str, select: impl FnOnce(Check) -> Check) -> Report {
    let switches = Vec::from_iter(switches.split_whitespace());
    let worker = command(WORKER, &[&switches[..], &["handler={handler}"]].concat());
    let at_most_once = switches.contains(&"at-most-once");
    let profile = format!(
        "command = {}\n{}\nparked = ['*:failed']\nat_most_once = {at_most_once}\n",
        json!(worker),
        queue(&switches)
    );
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("worker.toml");
    std::fs::write(&file, profile).unwrap();
    select(check(Subject::profile(file), "processing", &switches)).run().unwrap()
}

/// The line of the profile that says where the events go.
fn queue(switches: &[&str]) -> String {
    if switches.contains(&"jobs") {
        let mut sender = vec!["send", "timeout"];
        sender.extend(switches.iter().filter(|switch| ["sentinel", "cluster", "tls"].contains(switch)));
        format!("send = {}", json!(command(WORKER, &sender)))
    } else if switches.contains(&"group") || switches.contains(&"cursor") {
        "stream = 'events'".to_owned()
    } else {
        "list = 'events'".to_owned()
    }
}

fn only(mut check: Check, scenarios: &str) -> Check {
    for scenario in scenarios.split_whitespace() {
        check = check.filter(&format!("processing/*/{scenario}"));
    }
    check
}

/// Runs these scenarios with the promises that they need, and with little time.
fn run_briefly(switches: &str, scenarios: &str) -> Report {
    run(switches, |check| {
        let check = scenarios.split(' ').filter_map(promise_for).fold(check, Check::promise);
        only(check, scenarios).deep().recovers_within(SHORT).redelivers_within(SHORT).timeout(3 * SHORT)
    })
}

fn gives(switches: &str, scenarios: &str, outcome: Outcome, rule: Option<&str>) -> Result<(), String> {
    let report = run_briefly(switches, scenarios);
    for scenario in scenarios.split(' ') {
        let result = report.scenarios().iter().find(|result| name(result) == scenario);
        if !result.is_some_and(|result| result.outcome == outcome && result.broken_rule() == rule) {
            return Err(format!("{switches:?} should give {outcome:?}, with the rule {rule:?}:\n{report}"));
        }
    }
    Ok(())
}

/// With the bug each scenario must name its rule, and without it each must pass.
fn is_caught(worker: &Faulty) -> Result<(), String> {
    gives(&format!("{} {}", worker.habits, worker.bug), worker.scenarios, Outcome::Failed, Some(worker.rule))?;
    gives(worker.habits, worker.scenarios, Outcome::Passed, None)
}

fn is_right(worker: &Correct, result: &ScenarioResult) -> bool {
    let lacks_promise = promise_for(name(result)).is_some_and(|promise| !worker.promises.contains(promise));
    result.outcome == if lacks_promise { Outcome::Unsupported } else { Outcome::Passed }
}

/// Each scenario must pass, except those that need a promise which the worker has not made. With none named, all run.
fn passes(worker: &Correct, scenarios: &str) -> Result<(), String> {
    let time = Duration::from_secs(10);
    // The longer lease keeps two workers apart on a busy machine.
    let report = run(&format!("{} lease=3", worker.habits), |check| {
        let check = worker.promises.split_whitespace().fold(only(check, scenarios), Check::promise);
        // A lease of an hour passes only by ageing.
        let check = if worker.habits.contains("hour") { check } else { check.redelivers_within(time) };
        check.deep().recovers_within(time)
    });
    let wrong = Vec::from_iter(report.scenarios().iter().filter(|result| !is_right(worker, result)).map(name));
    if report.conforms() && wrong.is_empty() {
        return Ok(());
    }
    Err(format!("{:?} has the wrong outcome in {wrong:?}:\n{report}", worker.habits))
}

#[test]
#[ignore = "needs redis-server"]
fn faulty_workers_fail_the_rule_that_they_break() {
    assert_all(faulty::ALL, 10, is_caught);
}

/// Each of their scenarios has six servers, so fewer run at once.
#[test]
#[ignore = "needs redis-server"]
fn faulty_sentinel_and_cluster_workers_fail_the_rule_that_they_break() {
    assert_all(faulty::ON_TOPOLOGIES, 4, is_caught);
}

#[test]
#[ignore = "needs redis-server"]
fn correct_workers_pass_a_few_scenarios() {
    assert_all(correct::ALL, 4, |worker| passes(worker, FEW_SCENARIOS));
}

#[test]
#[ignore = "needs redis-server, and takes so long that CI skips it"]
fn correct_workers_pass_every_scenario() {
    let workers = Vec::from_iter(correct::ALL.iter().chain(correct::ON_TOPOLOGIES));
    assert_all(&workers, 1, |worker| passes(worker, ""));
}

#[test]
fn every_rule_and_scenario_has_a_faulty_worker() {
    let workers = Vec::from_iter(faulty::ALL.iter().chain(faulty::ON_TOPOLOGIES));
    assert_eq!(rules("processing"), workers.iter().map(|worker| worker.rule).collect());
    let covered = workers.iter().flat_map(|worker| worker.scenarios.split(' ').map(String::from));
    assert_eq!(scenarios("processing"), covered.collect());
}
