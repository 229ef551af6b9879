use std::path::Path;

use super::{Comparison, Run};
use crate::model::escape::is_unprintable;
use crate::model::symptom::SymptomKind::{DoesNotRecover, Loses, Repeats};
use crate::report::tests::{AWKWARD, assert_only_in_code, measured, report};
use crate::report::{Outcome, ReportData, ReportFormat, ScenarioResult, SubjectInfo};
use crate::server::ServerInfo;

fn stored(file: &str, data: &ReportData) -> Run {
    Run::read(Path::new(file), &ReportFormat::Json.render(data)).unwrap()
}

fn named(name: &str, scenarios: Vec<ScenarioResult>) -> ReportData {
    ReportData { subject: SubjectInfo { name: name.into(), version: "1".into() }, ..report(scenarios) }
}

fn lossy(name: &str) -> ReportData {
    let scenarios = vec![
        measured(Outcome::Failed, &["cut"], &[Loses, Repeats]),
        measured(Outcome::Unsupported, &["silence"], &[DoesNotRecover]),
    ];
    named(name, scenarios)
}

fn sound(name: &str) -> ReportData {
    named(name, vec![measured(Outcome::Passed, &["cut"], &[]), measured(Outcome::Passed, &["silence"], &[])])
}

fn markdown(reports: &[ReportData]) -> String {
    let runs = reports.iter().enumerate().map(|(number, data)| stored(&format!("{number}.json"), data));
    Comparison::of(runs.collect()).unwrap().render(ReportFormat::Markdown)
}

#[test]
fn a_few_runs_are_columns() {
    let out = markdown(&[lossy("a"), sound("b")]);
    let table = "| | `a 1` | `b 1` |
|---|---|---|
| Connection breaks | **loses 2, repeats 2** | ok |
| Connection hangs | **stalls** | ok |
| Conforms | **no** | yes |
";
    assert!(out.contains(table) && !out.contains("differ"), "{out}");
    assert!(
        out.contains("- Loses events in silence when the connection breaks: 2 events in 1 scenario. Cause: "),
        "{out}"
    );
}

#[test]
fn a_restart_after_a_bad_event_counts_as_the_bad_event() {
    let after = |fault| measured(Outcome::Failed, &["malformed entry", fault], &[Loses]);
    let out = markdown(&[named("a", vec![after("stop signal"), after("SIGKILL")])]);
    assert!(out.contains("| Bad event | **loses 2** |\n| Several faults | **loses 2** |"), "{out}");
}

#[test]
fn many_runs_are_rows_and_namesakes_are_told_apart() {
    let out = markdown(&[lossy("a"), sound("a"), sound("b"), sound("c"), sound("d")]);
    let table = "| | Connection breaks | Connection hangs | Conforms |
|---|---|---|---|
| `a 1 (0.json)` | **loses** | **stalls** | **no** |
| `a 1 (1.json)` | ok | ok | yes |
";
    assert!(out.contains(table) && out.contains("Each row is a run"), "{out}");
}

#[test]
fn what_was_not_judged_is_never_ok() {
    let mut broken = sound("b");
    broken.scenarios[0] = ScenarioResult { outcome: Outcome::Error, measurement: None, ..broken.scenarios[0].clone() };
    broken.scenarios[1] =
        ScenarioResult { outcome: Outcome::Unsupported, measurement: None, ..broken.scenarios[1].clone() };
    let out = markdown(&[sound("a"), broken]);
    let parts = [
        "| Connection breaks | ok | **undecided** |",
        "| Connection hangs | ok | - |",
        "| Conforms | yes | **undecided** |",
        "b 1: 1 error, 1 unsupported",
    ];
    for part in parts {
        assert!(out.contains(part), "{part} is not in {out}");
    }
}

#[test]
fn it_says_where_runs_differ() {
    let mut other = sound("b");
    other.server = ServerInfo { kind: "local".into(), version: "8.8.0".into() };
    other.contracts.push("delivery".into());
    other.scenarios.pop();
    let out = markdown(&[sound("a"), other]);
    for part in [
        "differ in contract",
        "cdc, delivery: b 1",
        "differ in server",
        "Redis 8.8.0: b 1",
        "1 of 2, without cdc/file/silence",
    ] {
        assert!(out.contains(part), "{part} is not in {out}");
    }
}

#[test]
fn whatever_a_report_holds_stays_text() {
    let mut json = serde_json::to_value(super::super::Report::new(lossy(AWKWARD))).unwrap();
    json["findings"][0] = AWKWARD.into();
    json["server"] = serde_json::json!({"kind": "url", "version": AWKWARD});
    json["contracts"][0] = AWKWARD.into();
    json["scenarios"][0]["id"] = AWKWARD.into();
    let awkward = || Run::read(Path::new(AWKWARD), &json.to_string()).unwrap();
    let comparison = Comparison::of(vec![awkward(), awkward(), stored("b.json", &sound("b"))]).unwrap();
    let [markdown, html] = Comparison::FORMATS.map(|format| comparison.render(format));
    assert_only_in_code(&markdown);
    assert!(html.contains("&lt;i&gt;") && !html.contains("<i>"), "{html}");
    let text = anstream::adapter::strip_str(&comparison.text()).to_string();
    for out in [markdown, html, text] {
        assert!(out.contains(r"\u{1b}[31m") && !out.contains(|sign| sign != '\n' && is_unprintable(sign)), "{out}");
    }
}
