//! What the report says became of the events and why, and what is left unjudged.

use serde_json::Value;
use sinkcheck::{Outcome, Report, ReportFormat};

use super::faulty::{ALWAYS_FAILS, EMPTY, KILL, LOST_FETCH, SECOND};
use super::{SHORT, only, run, run_briefly};
use crate::programs::{assert_all, count};

const NOT_DONE: [&str; 6] = ["waiting", "held", "parked", "skipped", "gone", "lost_by_redis"];

struct Case {
    switches: &'static str,
    scenario: &'static str,
    /// The fates that events have beside `done`, and no other. Repeats are looked at only if they are named.
    fates: &'static str,
    /// The one cause that the report may give, if there is one.
    cause: &'static str,
}

const fn shows(fates: &'static str, cause: &'static str, switches: &'static str, scenario: &'static str) -> Case {
    Case { switches, scenario, fates, cause }
}

const CASES: &[Case] = &[
    shows("gone", "fetch-removes-event", "pop at-most-once", KILL),
    shows("gone", "fetch-removes-event", "jobs pops", LOST_FETCH),
    shows("skipped", "reads-with-noack", "group noack at-most-once", LOST_FETCH),
    shows("gone", "acknowledged-before-handler", "heartbeats acks-first", KILL),
    shows("gone", "removed-before-handler-ended", "jobs acks-first", KILL),
    shows("gone", "acknowledged-after-failure", "leases acks-failed", "a-handler-that-fails-once"),
    shows("gone", "acknowledged-without-handler", "leases skips-last-of-batch", "no-fault"),
    shows("skipped", "group-created-at-end", "group resets-group", "sigkill-while-idle"),
    shows("skipped", "reads-from-end", "cursor cursor-in-memory", "sigkill-while-idle"),
    shows("held", "never-claims", "group never-claims", KILL),
    shows("held", "reads-only-own-pending", "group own-pending new-name-each-life", KILL),
    shows("held", "", "leases lease-in-seconds", KILL),
    shows("parked", "", "jobs parks-stalled", KILL),
    shows("waiting held", "retries-without-limit", "heartbeats retries-for-ever", ALWAYS_FAILS),
    shows("waiting lost_by_redis", "no-group-again not-persisted", "group creates-group-once", EMPTY),
    shows("lost_by_redis", "not-persisted", "leases", EMPTY),
    shows("repeated", "acknowledgement-missing", "heartbeats at-most-once", "a-lost-acknowledgement"),
    shows("repeated", "taken-while-running", "leases short-lease", SECOND),
];

fn causes(report: &Report) -> Vec<String> {
    let json: Value = serde_json::from_str(&report.render(ReportFormat::Json)).unwrap();
    let symptoms = json["scenarios"][0]["symptoms"].as_array().unwrap();
    let mut ids = Vec::from_iter(symptoms.iter().filter_map(|it| it["cause"]["id"].as_str()).map(String::from));
    ids.dedup();
    ids
}

fn is_shown(case: &Case) -> Result<(), String> {
    let report = run_briefly(case.switches, case.scenario);
    let not_done: u64 = NOT_DONE.iter().map(|fate| count(&report, fate)).sum();
    let has_each = case.fates.split(' ').all(|fate| count(&report, fate) > 0);
    let has_other = NOT_DONE.iter().any(|fate| !case.fates.contains(fate) && count(&report, fate) > 0);
    let adds_up = count(&report, "done") + not_done == count(&report, "sent");
    let causes = causes(&report).join(" ");
    if has_each && !has_other && adds_up && causes == case.cause {
        return Ok(());
    }
    Err(format!(
        "{:?} should show {} because of {:?}, not {causes:?}:\n{report}",
        case.switches, case.fates, case.cause
    ))
}

#[test]
#[ignore = "needs redis-server"]
fn each_fate_is_counted_with_its_cause() {
    assert_all(CASES, 9, is_shown);
}

/// The harness cannot tell these from workers whose timeout is longer than the data is aged by.
#[test]
#[ignore = "needs redis-server"]
fn a_worker_that_never_redelivers_is_not_judged_without_a_limit() {
    let workers = ["group never-claims", "heartbeats heartbeat-never-expires", "jobs never-sweeps"];
    assert_all(&workers, 3, |switches| {
        let report = run(switches, |check| only(check, KILL).recovers_within(SHORT));
        let result = &report.scenarios()[0];
        let is_undecided = report.exit_status() == 2 && result.outcome == Outcome::Error;
        if is_undecided && result.message.contains("--redelivers-within") && count(&report, "held") > 0 {
            return Ok(());
        }
        Err(format!("{switches:?} should not be judged:\n{report}"))
    });
}

#[test]
#[ignore = "needs redis-server"]
fn a_lease_of_an_hour_fails_a_short_limit() {
    let report = run_briefly("group hour", KILL);
    assert_eq!(report.scenarios()[0].broken_rule(), Some("WORK-3"), "{report}");
}
