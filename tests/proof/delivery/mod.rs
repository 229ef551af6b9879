//! The `delivery` suite must fail each driver of `faulty` under the rule that it breaks, and pass each of `correct`.

mod correct;
mod earned;
mod faulty;
mod own_features;
mod rust_sink;
mod topologies;

use std::time::Duration;

use serde_json::{Value, json};
use sinkcheck::{Check, Outcome, Report, ReportFormat, ScenarioResult, Subject};

use self::correct::Correct;
use self::faulty::{Faulty, PROMISES};
use crate::programs::{assert_all, check, command, count, name, rules, scenarios};

const DRIVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/proof/delivery/driver/main.py");

/// Judges the driver with these switches. It needs a profile only for another input, or if it does not acknowledge.
fn run(switches: &str, select: impl FnOnce(Check) -> Check) -> Report {
    let switches: Vec<_> = switches.split_whitespace().collect();
    let command = command(DRIVER, &switches);
    let profile = switches.iter().find_map(|switch| match *switch {
        "silent" => Some("acknowledges = false"),
        "file" => Some("acknowledges = false\ninput = 'file'\nenv.INPUT = '{input}'"),
        "http" => Some("input = 'http'\nenv.INPUT_PORT = '{input_port}'"),
        _ => None,
    });
    let folder = tempfile::tempdir().unwrap();
    let subject = match profile {
        None => Subject::command(command),
        Some(keys) => {
            let file = folder.path().join("driver.toml");
            std::fs::write(&file, format!("command = {}\n{keys}\n", json!(command))).unwrap();
            Subject::profile(file)
        }
    };
    select(check(subject, "delivery", &switches)).run().unwrap()
}

fn only(check: Check, scenario: &str) -> Check {
    check.filter(&format!("delivery/*/{scenario}")).recovers_within(Duration::from_secs(3))
}

/// Without the bug, a driver must show no loss and no stall.
fn has_right_diagnosis(driver: &Faulty, report: &Report, has_bug: bool) -> bool {
    let json: Value = serde_json::from_str(&report.render(ReportFormat::Json)).unwrap();
    json["scenarios"].as_array().unwrap().iter().all(|scenario| {
        let mut symptoms = scenario["symptoms"].as_array().into_iter().flatten();
        if !has_bug {
            return !symptoms
                .any(|it| ["loses", "misplaces", "does-not-recover"].iter().any(|kind| it["kind"] == *kind));
        }
        let main = symptoms.filter(|it| it["kind"] == driver.symptom).max_by_key(|it| it["events"].as_u64());
        let cause = main.map(|symptom| symptom["cause"]["id"].as_str().unwrap_or("unknown"));
        driver.causes.split(' ').any(|expected| Some(expected) == cause)
    })
}

/// With the bug each scenario must name its rule and its cause, and without it each must pass.
fn is_caught(driver: &Faulty) -> Result<(), String> {
    // A loss is a failure there with no promise too, but a pass needs one.
    let is_silence = driver.scenarios.starts_with("silent-for-good");
    let select = |check: Check| {
        let promises = PROMISES.iter().filter(|(rule, _)| *rule == driver.rule || (*rule == "RECOVER-3" && is_silence));
        let check = promises.fold(check, |check, (_, promise)| check.promise(promise));
        let check = driver.scenarios.split(' ').fold(check, |check, name| check.filter(&format!("delivery/*/{name}")));
        check.deep().recovers_within(Duration::from_secs(4))
    };
    let with_bug = format!("{} {}", driver.habits, driver.bug);
    for (switches, outcome, rule) in
        [(&with_bug[..], Outcome::Failed, Some(driver.rule)), (driver.habits, Outcome::Passed, None)]
    {
        let report = run(switches, select);
        let is_right = |result: &ScenarioResult| result.outcome == outcome && result.broken_rule() == rule;
        let has_right_result = |wanted| report.scenarios().iter().any(|it| name(it) == wanted && is_right(it));
        if !driver.scenarios.split(' ').all(has_right_result) {
            return Err(format!("{switches:?} should give {outcome:?}, with the rule {rule:?}:\n{report}"));
        }
        if !has_right_diagnosis(driver, &report, rule.is_some()) {
            return Err(format!(
                "{switches:?} has the wrong findings for {} ({}):\n{report}",
                driver.symptom, driver.causes
            ));
        }
    }
    Ok(())
}

/// Every scenario must pass, except those that need a promise which the driver has not made.
fn passes(driver: &Correct) -> Result<(), String> {
    let promises = || driver.promises.split_whitespace();
    let report =
        run(driver.habits, |check| promises().fold(check, Check::promise).recovers_within(Duration::from_secs(8)));
    let is_right = |result: &ScenarioResult| {
        let needed = PROMISES.iter().find(|(rule, _)| result.rules.iter().any(|own| own == rule));
        // Without the promise, that scenario still counts what Redis loses.
        let needed = needed.filter(|(rule, _)| *rule != "STORE-5");
        let cannot_judge = needed.is_some_and(|(_, needed)| promises().all(|promise| promise != *needed));
        result.outcome == if cannot_judge { Outcome::Unsupported } else { Outcome::Passed }
    };
    let wrong: Vec<_> = report.scenarios().iter().filter(|result| !is_right(result)).map(name).collect();
    match report.conforms() && wrong.is_empty() {
        true => Ok(()),
        false => Err(format!("{:?} has the wrong outcome in {wrong:?}:\n{report}", driver.habits)),
    }
}

#[test]
#[ignore = "needs redis-server"]
fn faulty_drivers_fail_the_rule_that_they_break() {
    assert_all(faulty::ALL, 10, is_caught);
}

/// Each of their scenarios has six servers, so fewer run at once.
#[test]
#[ignore = "needs redis-server"]
fn faulty_sentinel_and_cluster_drivers_fail_the_rule_that_they_break() {
    assert_all(faulty::ON_TOPOLOGIES, 4, is_caught);
}

#[test]
#[ignore = "needs redis-server"]
fn correct_drivers_pass() {
    assert_all(correct::ALL, 4, passes);
}

/// Its last event is missing, and no later one shows that it is lost.
#[test]
#[ignore = "needs redis-server"]
fn a_loss_that_cannot_be_shown_is_no_pass() {
    let select = |check: Check| check.filter("delivery/connection/a-reset").recovers_within(Duration::from_secs(3));
    let report = run("buffers one-behind no-flush-at-end leaves-its-lock", select);
    let result = report.scenarios().last().unwrap();
    assert!(result.outcome == Outcome::Error && result.message.contains("cannot be called lost"), "{report}");
}

#[test]
fn every_rule_and_scenario_has_a_faulty_driver() {
    let drivers = Vec::from_iter(faulty::ALL.iter().chain(faulty::ON_TOPOLOGIES));
    assert_eq!(rules("delivery"), drivers.iter().map(|driver| driver.rule).collect());
    let covered = drivers.iter().flat_map(|driver| driver.scenarios.split(' ').map(String::from));
    assert_eq!(scenarios("delivery"), covered.collect());
}
