//! The `cdc` suite must fail every sink of `faults` because of its bug, and pass every sink of `correct`.

mod correct;
mod faults;
mod sink;
mod switches;
mod symptoms;
mod targets;

use std::collections::BTreeSet;
use std::time::Duration;

use rstest::rstest;
use sinkcheck::{Check, Outcome, ScenarioResult};

use self::faults::{Bug, Fault};
use self::switches::Corner::{Cluster, RealServer, Retry};
use crate::parallel::in_parallel;

/// A sink with one of these bugs never answers, so its timeout is kept short.
const HANGS: [Bug; 3] = [Bug::EmptyWriteNeverEnds, Bug::NoTimeout, Bug::HandshakeHasNoTimeout];

/// The scenarios that take most of the suite's time.
const LONG: &str = "(@sweep or @sizes or @long-life or @fuzz or @names)";
const THREADS: usize = 4;

fn needs_real_server(fault: &Fault) -> bool {
    fault.corners.contains(&Cluster) || fault.corners.contains(&RealServer)
}

/// Whether the failure names the rule that the bug breaks, or the symptom that is listed for the bug.
fn is_caused_by(fault: &Fault, failure: &ScenarioResult) -> bool {
    let named = failure.broken_rule();
    named == Some(fault.rule) || named.is_some_and(|rule| symptoms::of(fault.bug) == Some(rule))
}

/// Whether a result is one that no faulty sink may get: a failure with no rule, or the blame put on the scenario.
fn is_unexplained(result: &ScenarioResult) -> bool {
    (result.outcome == Outcome::Failed && result.broken_rule().is_none())
        || result.message.contains("a mistake in the scenario")
}

/// Why this sink was not caught, if it was not. Other tests show that without the bug it passes the same scenarios.
fn why_not_caught(fault: &Fault) -> Option<String> {
    let check = Check::new(sink::subject(Some((fault.bug, fault.corners)), &[]));
    let check = match targets::of(fault) {
        Some(filter @ targets::SILENT_FOR_GOOD) => check.filter(&format!("cdc/{filter}")).strict(),
        Some(filter) => check.filter(&format!("cdc/{filter}")),
        None => check.tags(&format!("@{} and not {LONG}", fault.rule)),
    };
    let check = check.server(if needs_real_server(fault) { "local" } else { "sim" });
    let check = if HANGS.contains(&fault.bug) { check.timeout(Duration::from_secs(5)) } else { check };
    let mut why = String::new();
    // Which scenario fails first is a race. If that one shows only a side effect of the bug, all of them run.
    for check in [check.clone().fail_fast(), check] {
        let report = check.run().unwrap();
        if let Some(result) = report.scenarios().iter().find(|result| is_unexplained(result)) {
            why = format!("gets no rule in {}: {}", result.id, result.message);
            break;
        }
        let failures: Vec<_> = report.scenarios().iter().filter(|result| result.outcome == Outcome::Failed).collect();
        if failures.iter().any(|failure| is_caused_by(fault, failure)) {
            return None;
        }
        let describe = |failure: &&ScenarioResult| {
            format!("\n  {}: {}: {}", failure.location(), failure.broken_rule().unwrap_or("no rule"), failure.message)
        };
        why = match failures.is_empty() {
            true => "passes".to_owned(),
            false => {
                format!("fails only for other reasons:{}", failures.iter().take(5).map(describe).collect::<String>())
            }
        };
    }
    Some(format!("{}: {:?} in {:?} {why}", fault.rule, fault.bug, fault.corners))
}

fn assert_caught(is_wanted: impl Fn(&Fault) -> bool) {
    let faults: Vec<_> = faults::all().into_iter().filter(is_wanted).collect();
    assert!(!faults.is_empty());
    let missed = in_parallel(&faults, THREADS, why_not_caught);
    assert!(missed.is_empty(), "of {} faulty sinks, these were not caught:\n{}", faults.len(), missed.join("\n"));
}

#[rstest]
#[ignore = "slow"]
fn faulty_sinks_fail(
    #[values("CFG", "KEY", "ID", "OP", "META", "FLAT", "JSON", "VAL", "TRIM", "DLV", "CONN")] family: &str,
) {
    assert_caught(|fault| {
        fault.rule.split('-').next() == Some(family) && !needs_real_server(fault) && targets::of(fault).is_none()
    });
}

#[test]
#[ignore = "needs redis-server, and takes a minute"]
fn sinks_that_one_scenario_is_there_for_fail_it() {
    assert_caught(|fault| targets::of(fault).is_some());
}

#[test]
fn a_sweep_names_the_schedule_that_broke_and_runs_it_alone() {
    let check = Check::new(sink::subject(Some((Bug::RefusedDatabaseIsIgnored, &[Retry])), &[])).server("sim");
    let check = check.filter("cdc/sweeps/a-second-fault-*/cut-before-error");
    let report = check.clone().run().unwrap();
    let named = "cut-before@1,error@2 (a cut before XADD, then an error reply to SELECT)";
    assert!(report.scenarios()[0].message.ends_with(named), "{report}");
    assert!(report.to_string().contains(r#".schedule("cut-before@1,error@2")"#), "{report}");
    let outcome = |schedule| check.clone().schedule(schedule).run().unwrap().scenarios()[0].outcome;
    let outcomes = ["cut-before@1,error@2", "cut-before@1,error@3", "cut-before@1,error@99"].map(outcome);
    assert_eq!(outcomes, [Outcome::Failed, Outcome::Passed, Outcome::Unsupported]);
    for (schedule, cause) in
        [("cut-after@1", "no selected scenario sweeps"), ("cut@1", "unknown fault"), ("error@0", "expected faults")]
    {
        let error = check.clone().schedule(schedule).run().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs redis-server"]
fn sinks_that_are_faulty_in_a_cluster_fail() {
    assert_caught(|fault| needs_real_server(fault) && targets::of(fault).is_none());
}

#[test]
fn every_rule_has_faulty_sinks() {
    let faults = faults::all();
    let page = sinkcheck_reference::suite::rules("cdc").unwrap();
    let rules = page.lines().filter_map(|line| line.strip_prefix(['-', '|'])?.strip_prefix(" **")?.split("**").next());
    assert_eq!(rules.collect::<BTreeSet<_>>(), faults.iter().map(|fault| fault.rule).collect());
}

/// `select` is also given the sink's position.
fn assert_correct_sinks_pass(select: fn(Check, usize) -> Check, may_be_unsupported: fn(&str) -> bool) {
    let failed =
        in_parallel(&Vec::from_iter(correct::ALL.into_iter().enumerate()), THREADS, |(position, (name, habits))| {
            let report = select(Check::new(sink::subject(None, habits)), *position).run().unwrap();
            let is_fine = |result: &ScenarioResult| match result.outcome {
                Outcome::Unsupported => may_be_unsupported(&result.message),
                outcome => outcome == Outcome::Passed,
            };
            let passes = report.conforms() && report.scenarios().iter().all(is_fine);
            (!passes).then(|| format!("the correct sink {name:?} did not pass:\n{report}"))
        });
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
#[ignore = "slow"]
fn correct_sinks_pass() {
    assert_correct_sinks_pass(
        |check, _| check.server("sim").tags(&format!("not {LONG}")),
        |reason| reason.contains("luster"),
    );
}

#[test]
#[ignore = "needs redis-server"]
fn correct_sinks_pass_in_a_cluster() {
    assert_correct_sinks_pass(|check, _| check.server("local").filter("cdc/cluster"), |_| false);
}

/// The plain sink is each faulty one without its bug, so it runs every long scenario that is there for a bug. The
/// others share all long scenarios out, so that each runs on one of them.
#[test]
#[ignore = "needs redis-server, and takes minutes"]
fn correct_sinks_pass_the_long_scenarios() {
    assert_correct_sinks_pass(select_long, |_| false);
}

fn select_long(check: Check, position: usize) -> Check {
    let check = check.server("local").tags(LONG);
    if position > 0 {
        return check.shard(position, correct::ALL.len() - 1);
    }
    let filters = targets::filters().filter(|filter| *filter != targets::SILENT_FOR_GOOD);
    filters.fold(check, |check, filter| check.filter(&format!("cdc/{filter}")))
}

#[test]
#[ignore = "slow"]
fn the_plain_sink_passes_the_target_that_needs_strict() {
    let check = Check::new(sink::subject(None, &[])).server("sim").strict();
    let report = check.filter(&format!("cdc/{}", targets::SILENT_FOR_GOOD)).run().unwrap();
    assert!(report.scenarios().iter().all(|result| result.outcome == Outcome::Passed), "{report}");
}
