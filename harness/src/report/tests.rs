use std::sync::LazyLock;
use std::time::Duration;

use rstest::rstest;

use super::{Outcome, ReportData, ScenarioResult, SubjectInfo, html, junit, markdown};
use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::diff::Diff;
use crate::model::measurement::{DeliveryCounts, EventCounts, EventFate, Measurement, ProcessingCounts, Timeline};
use crate::server::ServerInfo;

/// Markup of every format, and characters that XML cannot hold.
const AWKWARD: &str = "<i>&amp;\"']]>\u{1b}[31m\0\u{ffff}\n```\n# [a](b)";

fn result(name: &str, rule: &str, outcome: Outcome) -> ScenarioResult {
    let message = if outcome == Outcome::Passed { "" } else { "why" };
    let plain = ScenarioResult::plain(format!("cdc/file/{name}"), name.into(), "f:1".into(), outcome, message.into());
    ScenarioResult { rules: vec![rule.into()], ..plain }
}

fn report(scenarios: Vec<ScenarioResult>) -> ReportData {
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
    for (rule, outcome) in [("OP-1", "passed"), ("OP-2", &label.replace(' ', "-")), ("OP-3", "not-run")] {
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
fn what_redis_lost_has_its_own_column_and_sentence() {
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
    for out in [markdown, html, super::Report::new(data).to_string()] {
        assert!(out.contains("Redis itself lost 41 acknowledged events in 2 scenarios"), "{out}");
    }
    let without_loss = super::Report::new(report(vec![with_lost_by_redis(0)])).to_string();
    assert!(!without_loss.contains("Redis itself"), "{without_loss}");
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
