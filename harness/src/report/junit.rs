//! JUnit XML, with only the elements and attributes that the common readers share.

use std::time::Duration;

use anstream::adapter::strip_str;
use minijinja::{Value, context};

use super::data::{ReportData, ReportKind};
use super::details::details;
use super::findings::Findings;
use super::outcome::Outcome;
use super::result::ScenarioResult;
use super::{events, markup};
use crate::model::deployment::TopologyKind;
use crate::model::escape::excerpt;

pub(super) fn render(report: &ReportData) -> String {
    // CI systems know only test cases, and must not show green for a run that was not completed.
    let unfinished = unfinished(report);
    let all: Vec<_> = report.scenarios.iter().chain(&unfinished).collect();
    let suites = all.chunk_by(|a, b| suite_of(report, a) == suite_of(report, b)).map(|results| {
        let time = results.iter().map(|result| result.duration).sum();
        let cases = Value::from_iter(results.iter().map(|result| case(result)));
        context!(name => suite_of(report, results[0]), totals => totals(results, time), cases)
    });
    let mut properties = vec![
        ("subject", report.subject.to_string()),
        ("server", format!("{} {}", report.server.kind, report.server.version)),
        ("suite", report.suite.to_owned()),
        ("strict", report.strict.to_string()),
    ];
    if report.deployment.topology != TopologyKind::Single {
        properties.push(("topology", report.deployment.topology.to_string()));
    }
    if report.deployment.tls {
        properties.push(("tls", true.to_string()));
    }
    markup::render(
        include_str!("templates/junit.xml"),
        context!(
            findings => Findings::of(report).sentences(),
            totals => totals(&all, report.duration),
            suites => Value::from_iter(suites),
            properties => Value::from_iter(properties.into_iter().map(|(name, value)| context!(name, value))),
        ),
    )
}

fn suite_of(report: &ReportData, result: &ScenarioResult) -> String {
    match report.command {
        ReportKind::Check => result.id.split('/').take(2).collect::<Vec<_>>().join("."),
        ReportKind::Audit => "audit".into(),
        ReportKind::Diff => "diff".into(),
    }
}

fn unfinished(report: &ReportData) -> Option<ScenarioResult> {
    let message = match &report.stopped {
        Some(reason) => format!("stopped early, with {} not run: {reason}", report.not_run),
        None if report.exit_status() == 2 && report.count(Outcome::Error) == 0 => "nothing could be judged".into(),
        None => return None,
    };
    Some(ScenarioResult::plain(
        "sinkcheck/run".into(),
        "The run is complete".into(),
        "the run".into(),
        Outcome::Error,
        message,
    ))
}

/// The element inside a test case. A known failure is skipped, as expected failures are elsewhere.
fn element(outcome: Outcome) -> Option<&'static str> {
    match outcome {
        Outcome::Passed => None,
        Outcome::Failed | Outcome::UnexpectedPass => Some("failure"),
        Outcome::Unsupported | Outcome::KnownFailure => Some("skipped"),
        Outcome::Error => Some("error"),
    }
}

fn totals(results: &[&ScenarioResult], time: Duration) -> Value {
    context!(
        tests => results.len(),
        failures => count(results, "failure"),
        errors => count(results, "error"),
        skipped => count(results, "skipped"),
        time => seconds(time),
    )
}

/// How many test cases have this element.
fn count(results: &[&ScenarioResult], name: &str) -> usize {
    results.iter().filter(|result| element(result.outcome) == Some(name)).count()
}

fn case(result: &ScenarioResult) -> Value {
    let details = result.outcome.fails_the_run().then(|| strip_str(&details(result)).to_string());
    context!(
        name => result.id.as_str(),
        time => seconds(result.duration),
        element => element(result.outcome),
        label => result.outcome.label(),
        kind => result.broken_rule.as_deref().unwrap_or(result.outcome.label()),
        message => excerpt(result.first_line(), 500),
        details,
        events => result.measurement.as_ref().map(events::sentence),
    )
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
