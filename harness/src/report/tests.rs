use std::sync::LazyLock;
use std::time::Duration;

use rstest::rstest;

use super::findings::Findings;
use super::{Outcome, ReportData, ReportFormat, ScenarioResult, SubjectInfo, html, junit, markdown};
use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::diff::Diff;
use crate::model::measurement::{
    DeliveryCounts, EventCounts, EventFate, Measurement, ProcessingCounts, Recovery, Timeline,
};
use crate::model::symptom::{Cause, Symptom, SymptomKind};
use crate::server::ServerInfo;

/// Markup of every format, and characters that XML cannot hold.
pub(super) const AWKWARD: &str = "<i>&amp;\"']]>\u{1b}[31m\0\u{ffff}\n```\n# [a](b)";

fn result(name: &str, rule: &str, outcome: Outcome) -> ScenarioResult {
    let message = if outcome == Outcome::Passed { "" } else { "why" };
    let plain = ScenarioResult::plain(format!("cdc/file/{name}"), name.into(), "f:1".into(), outcome, message.into());
    ScenarioResult { rules: vec![rule.into()], ..plain }
}

pub(super) fn report(scenarios: Vec<ScenarioResult>) -> ReportData {
    let subject = SubjectInfo { name: "my-sink".into(), version: "1".into() };
    let server = ServerInfo { kind: "sim".into(), version: "7".into() };
    let rules = crate::contract::rules::read(sinkcheck_reference::suite::rules("cdc").unwrap());
    let (contracts, rules) = (vec!["cdc".into()], [("cdc".into(), rules)].into());
    ReportData { scenarios, contracts, rules, ..ReportData::new(subject, server, &[], false) }
}

/// Every text that comes from a user or a subject is awkward.
static AWKWARD_REPORT: LazyLock<ReportData> = LazyLock::new(|| {
    let text = || AWKWARD.to_owned();
    let results = Outcome::WORST_FIRST.map(|outcome| ScenarioResult {
        step: Some(text()),
        diff: Some(Diff { expected: text(), actual: text() + "x" }),
        trace: vec![text()],
        log: vec![text()],
        rerun: Some(text()),
        rules: vec!["VAL-1".into()],
        ..ScenarioResult::plain(text(), text(), text(), outcome, text())
    });
    ReportData {
        subject: SubjectInfo { name: text(), version: text() },
        server: ServerInfo { kind: "url".into(), version: text() },
        warnings: vec![text()],
        stopped: Some(text()),
        ..report(results.into())
    }
});

#[rstest]
#[case::html(html::render)]
#[case::junit(junit::render)]
fn markup_and_control_characters_stay_text(#[case] render: fn(&ReportData) -> String) {
    let out = render(&AWKWARD_REPORT);
    assert!(out.contains(r"&lt;i&gt;&amp;amp;&quot;&#39;]]&gt;\u{1b}[31m\u{0}\u{ffff}"), "{out}");
    assert!(!out.contains("<i>") && !out.contains("]]>"), "{out}");
    assert!(!out.contains(|sign| sign != '\n' && crate::model::escape::is_unprintable(sign)));
}

#[test]
fn markdown_keeps_such_text_inside_code() {
    let out = markdown::render(&AWKWARD_REPORT);
    assert!(out.contains("<i>") && !out.contains(|sign| sign != '\n' && crate::model::escape::is_unprintable(sign)));
    assert_only_in_code(&out);
}

pub(super) fn assert_only_in_code(out: &str) {
    // As in CommonMark, code ends at the next run of as many backticks as opened it.
    let (mut outside, mut open) = (String::new(), None);
    for run in out.as_bytes().chunk_by(|a, b| (*a == b'`') == (*b == b'`')) {
        match (run[0], open) {
            (b'`', None) => open = Some(run.len()),
            (b'`', Some(length)) if length == run.len() => open = None,
            (_, None) => outside += str::from_utf8(run).unwrap(),
            _ => {}
        }
    }
    assert!(open.is_none() && !outside.contains("<i>") && !outside.contains("[a]"), "{outside}");
}

#[rstest]
#[case(Outcome::Failed, r#"<failure message="why" type="failed">"#)]
#[case(Outcome::UnexpectedPass, r#"<failure message="why" type="unexpected pass">"#)]
#[case(Outcome::Error, r#"<error message="why" type="error">"#)]
#[case(Outcome::Unsupported, r#"<skipped message="unsupported: why"/>"#)]
#[case(Outcome::KnownFailure, r#"<skipped message="known failure: why"/>"#)]
fn what_did_not_pass_is_not_shown_as_passed(#[case] outcome: Outcome, #[case] element: &str) {
    let passed = |name, rule| result(name, rule, Outcome::Passed);
    let report = report(vec![passed("a", "OP-1"), passed("b", "OP-2"), result("c", "OP-2", outcome)]);
    assert!(junit::render(&report).contains(element));
    let (markdown, label) = (markdown::render(&report), outcome.label());
    assert!(markdown.contains("\nPassed: OP-1\n") && markdown.contains(&format!("| OP-2 | 1 {label}, 1 passed |")));
    let html = html::render(&report);
    // A rule that another scenario has judged is not unsupported.
    let second = if outcome == Outcome::Unsupported { "passed".into() } else { label.replace(' ', "-") };
    for (rule, outcome) in [("OP-1", "passed"), ("OP-2", &second), ("OP-3", "not-run")] {
        assert!(html.contains(&format!(r#"data-rule="{rule}" data-outcome="{outcome}""#)), "{rule}");
    }
}

#[test]
fn the_rule_that_a_failure_names_stands_out_from_its_tags() {
    let failure = ScenarioResult { broken_rule: Some("VAL-6".into()), ..result("a", "FLAT-1", Outcome::Failed) };
    let out = markdown::render(&report(vec![failure]));
    assert!(out.contains("| FLAT-1 | 1 failed; the failures name other rules |\n| VAL-6 | 1 failed |\n"), "{out}");
}

#[test]
fn junit_is_not_green_for_a_run_without_a_verdict() {
    let stopped = Some("interrupted".into());
    let interrupted = ReportData { stopped, not_run: 3, ..report(vec![result("a", "OP-1", Outcome::Passed)]) };
    for report in [interrupted, report(vec![result("a", "OP-1", Outcome::Unsupported)])] {
        assert!(junit::render(&report).contains(r#"<testsuites name="sinkcheck" tests="2" failures="0" errors="1""#));
    }
}

#[test]
fn a_job_summary_stays_small_whatever_fails() {
    let long = "x".repeat(2000);
    let failure = ScenarioResult { message: format!("{long}\n").repeat(3), ..result(&long, "OP-1", Outcome::Failed) };
    let out = markdown::render(&report(vec![failure; 2000]));
    assert!(out.len() < 1 << 17 && out.contains("- and 1890 more"), "{}", out.len());
}

#[rstest]
#[case("local", "redis_version:8.8.0", "Redis 8.8.0")]
#[case("docker", "redis_version:7.2.4\nvalkey_version:9.0.0", "Valkey 9.0.0")]
#[case("sim", "redis_version:7.0.15", "the simulator")]
#[case("url", "", "a server of unknown version")]
fn the_verdict_names_the_server(#[case] kind: &str, #[case] info: &str, #[case] name: &str) {
    let server = ServerInfo { kind: kind.into(), version: crate::server::version_in(info) };
    let data = ReportData { server, ..report(vec![result("a", "OP-1", Outcome::Passed)]) };
    let text = super::Report::new(data).to_string();
    assert!(text.ends_with(&format!("my-sink 1 conforms to cdc on {name}\n")), "{text}");
}

#[rstest]
#[case(TopologyKind::Single, false, "", "[null,null]")]
#[case(TopologyKind::Single, true, " with TLS", "[null,true]")]
#[case(TopologyKind::Sentinel, true, " with Sentinel and TLS", r#"["sentinel",true]"#)]
#[case(TopologyKind::Cluster, false, " as a cluster", r#"["cluster",null]"#)]
fn a_topology_and_tls_are_named_unless_they_are_the_default(
    #[case] topology: TopologyKind,
    #[case] tls: bool,
    #[case] words: &str,
    #[case] members: &str,
) {
    let data = ReportData {
        server: ServerInfo { kind: "local".into(), version: "8.8.0".into() },
        deployment: Deployment { topology, tls, has_replica: false },
        ..report(vec![result("a", "OP-1", Outcome::Passed)])
    };
    let json = serde_json::to_value(&data).unwrap();
    assert_eq!(serde_json::json!([json["topology"], json["tls"]]).to_string(), members);
    let text = super::Report::new(data).to_string();
    assert!(text.ends_with(&format!(" on Redis 8.8.0{words}\n")), "{text}");
}

fn with_lost_by_redis(lost_by_redis: usize) -> ScenarioResult {
    let stored = 100 - lost_by_redis;
    let counts = DeliveryCounts { sent: 100, acknowledged: 100, stored, lost_by_redis, ..DeliveryCounts::default() };
    let events = EventCounts::Delivery(counts);
    let timeline = Timeline { marks: vec![(Duration::ZERO, EventFate::LostByRedis)], faults: Vec::new() };
    let measurement = Measurement { events, timeline, ..Measurement::default() };
    ScenarioResult { measurement: Some(measurement), ..result("a", "OP-1", Outcome::Passed) }
}

#[test]
fn what_redis_lost_has_its_own_column() {
    let data = report([40, 0, 1].map(with_lost_by_redis).into());
    assert!(data.conforms());
    assert!(junit::render(&data).contains("stored 60, lost 0, lost by Redis 40, refused 0"));
    let markdown = markdown::render(&data);
    assert!(markdown.contains("| lost | lost by Redis |") && markdown.contains("| 100 | 60 | 0 | 40 | 0 |"));
    let html = html::render(&data);
    for part in
        [r#"lost-by-redis">40</td>"#, r#"lost-by-redis">lost by Redis</span>"#, r#"<path class="lost-by-redis""#]
    {
        assert!(html.contains(part), "{part}");
    }
}

#[test]
fn a_run_of_both_contracts_has_a_table_for_each() {
    let counts = ProcessingCounts { sent: 10, done: 4, gone: 3, skipped: 2, held: 1, ..ProcessingCounts::default() };
    let measurement = Measurement { events: EventCounts::Processing(counts), ..Measurement::default() };
    let worker = ScenarioResult { measurement: Some(measurement), ..result("b", "OP-1", Outcome::Passed) };
    let data = report(vec![with_lost_by_redis(0), worker]);
    let markdown = markdown::render(&data);
    for part in ["| sent | stored | lost |", "| sent | done | gone | skipped | held |", "| 10 | 4 | 3 | 2 | 1 |"] {
        assert!(markdown.contains(part), "{markdown}");
    }
    assert!(html::render(&data).contains(r#"<td data-label="gone" class="gone">3</td>"#));
    assert_eq!(serde_json::to_value(&data).unwrap()["scenarios"][1]["events"]["skipped"], 2);
}

const CAUSE: Cause = Cause { id: "ignores-error", seen: "It ignored an error.", remedy: "Read the reply." };

/// A scenario in which these faults fired, and two events showed each symptom.
pub(super) fn measured(outcome: Outcome, faults: &[&'static str], kinds: &[SymptomKind]) -> ScenarioResult {
    let symptoms = kinds.iter().map(|kind| Symptom {
        kind: *kind,
        events: 2,
        cause: (*kind == SymptomKind::Loses).then_some(CAUSE),
    });
    let recovery = match faults {
        [] => Recovery::NoFault,
        _ if kinds.contains(&SymptomKind::DoesNotRecover) => Recovery::NotWithin(Duration::from_secs(10)),
        _ => Recovery::After(Duration::ZERO),
    };
    let spans = faults.iter().map(|name| (Duration::ZERO, Duration::ZERO, *name)).collect();
    let timeline = Timeline { marks: Vec::new(), faults: spans };
    let measurement = Measurement { symptoms: symptoms.collect(), recovery, timeline, ..Measurement::default() };
    ScenarioResult { measurement: Some(measurement), ..result(&faults.join("-"), "OP-1", outcome) }
}

#[rstest]
#[case(&[&["one refusal"][..], &["read-only"], &["out of memory"]], "when Redis refuses a write (out of memory, read-only): 6 events in 3 scenarios")]
#[case::a_part_shows_it(&[&["cut"][..], &["outage", "cut"]], "when the connection breaks: 4 events in 2 scenarios")]
#[case::no_part_shows_it(
    &[&["SIGTERM", "outage"][..], &["cut"]],
    "when the connection breaks or when Redis is down for a while and the program is asked to stop (SIGTERM): 4 events in 2 scenarios"
)]
#[case(&[&[][..]], "even with no fault: 2 events in 1 scenario")]
#[case(&[&["cut", "outage", "busy", "SIGKILL"][..]], "under a mix of faults: 2 events in 1 scenario")]
fn a_finding_says_when_from_the_faults_that_fired(#[case] scenarios: &[&[&'static str]], #[case] when: &str) {
    let data =
        report(scenarios.iter().map(|faults| measured(Outcome::Failed, faults, &[SymptomKind::Loses])).collect());
    let expected = format!("Loses events in silence {when}. Cause: It ignored an error. Remedy: Read the reply.");
    assert_eq!(Findings::of(&data).sentences(), [expected]);
}

#[test]
fn a_verdict_of_conforms_hides_no_finding_in_any_format() {
    let data = report(vec![
        measured(Outcome::Passed, &["lost reply"], &[SymptomKind::Repeats]),
        measured(Outcome::Unsupported, &["failover that keeps connections"], &[SymptomKind::DoesNotRecover]),
        measured(Outcome::Unsupported, &["SIGKILL"], &[SymptomKind::Loses]),
    ]);
    assert!(html::render(&data).contains(r#"<header class="wary">"#));
    let report = super::Report::new(data);
    assert!(report.conforms());
    let [html, markdown, junit, json] =
        [ReportFormat::Html, ReportFormat::Markdown, ReportFormat::Junit, ReportFormat::Json]
            .map(|it| report.render(it));
    assert_eq!(serde_json::to_string_pretty(&report).unwrap() + "\n", json);
    let text = report.to_string();
    for out in [&text, &html, &markdown] {
        assert!(out.contains(", but loses events and stops working under some faults"), "{out}");
    }
    for out in [text, html, markdown, junit, json] {
        let parts = [
            "when the program is killed (SIGKILL)",
            "so it fails no scenario",
            "Read the reply.",
            "does not recover within 10 s",
            "when a failover leaves old connections open",
            "when a reply is lost",
        ];
        let positions = parts.map(|part| out.find(part).unwrap_or_else(|| panic!("{part} is not in {out}")));
        assert!(positions.is_sorted() && !out.contains("lost no event"), "{out}");
    }
}

#[rstest]
#[case(Outcome::Passed, &["The program lost no event in 2 scenarios, and recovered from every fault in them."])]
#[case(Outcome::Error, &["The program lost no event in 1 scenario with no fault."])]
#[case(Outcome::Failed, &[])]
fn only_what_was_judged_gives_the_all_clear(#[case] outcome: Outcome, #[case] expected: &[&str]) {
    let data = report(vec![measured(Outcome::Passed, &[], &[]), measured(outcome, &["cut"], &[])]);
    assert_eq!(Findings::of(&data).sentences(), expected);
}

#[test]
fn a_rule_that_was_not_promised_has_not_passed() {
    let mut result = measured(Outcome::Passed, &["replica behind"], &[]);
    result.measurement.as_mut().unwrap().unpromised_rules.push("OP-1");
    assert!(html::render(&report(vec![result])).contains(r#"data-rule="OP-1" data-outcome="unsupported""#));
}
