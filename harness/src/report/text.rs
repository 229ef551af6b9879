//! The report for a terminal. It carries colour codes, which the output stream strips where they are not wanted.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{Outcome, Report, ScenarioResult, causes, events};
use crate::model::diff::Diff;
use crate::model::escape::{excerpt, printable};
use crate::model::wording::count;

pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();
/// One bug can fail hundreds of scenarios, and the first few say as much as all.
const DETAILED: usize = 10;

pub(crate) fn report(report: &Report) -> String {
    let mut out = if report.is_check() { by_cause(report) } else { one_by_one(report) };
    out += &events::table(report);
    for (reason, number) in unsupported(report) {
        let _ = writeln!(
            out,
            "{WARNING}unsupported{WARNING:#}: {}: {}",
            count(number, "scenario", "scenarios"),
            printable(reason)
        );
    }
    format!("{out}{}{}\n{}\n", remarks(report), tally(report), styled_verdict(report, report.exit_status()))
}

/// An example of each of the largest causes, and then the list of causes, where the reader's eye lands.
fn by_cause(report: &Report) -> String {
    const EXAMPLES: usize = 5;
    const LISTED: usize = 20;
    const OTHER_IDS: usize = 5;
    let (mut out, causes) = (String::new(), causes::of(report, Outcome::fails_the_run));
    let start = causes::start(report).map(|(_, start)| start);
    let is_start = |cause: &causes::Cause<'_>| start.is_some_and(|start| start.id == cause.example().id);
    for (_, cause) in causes.iter().enumerate().filter(|(rank, cause)| *rank < EXAMPLES || is_start(cause)) {
        let _ = writeln!(out, "{}", details(cause.example()));
        if let others @ [_, ..] = &cause.results[1..] {
            let _ = writeln!(out, "  {} with the same cause:", count(others.len(), "more", "more"));
            others.iter().take(OTHER_IDS).for_each(|(_, other)| out += &format!("    {}\n", heading(other)));
            out += if others.len() > OTHER_IDS { "    ...\n\n" } else { "\n" };
        }
    }
    if causes.iter().map(|cause| cause.results.len()).sum::<usize>() > 1 {
        let _ = writeln!(out, "{STRONG}Failures by cause{STRONG:#}");
        for cause in causes.iter().take(LISTED) {
            let _ = writeln!(
                out,
                "{:>6}  {}\n        such as {}",
                cause.results.len(),
                cause.label(),
                printable(&cause.example().id)
            );
        }
        if causes.len() > LISTED {
            let _ = writeln!(out, "        and {}", count(causes.len() - LISTED, "more cause", "more causes"));
        }
        let how = if report.is_test { "run its test alone" } else { "rerun it with --filter ID, or write a --report" };
        let _ = writeln!(out, "To see any failure in full, {how}.\n");
    }
    if let Some(start) = start {
        let _ = writeln!(out, "{STRONG}Start with {}.{STRONG:#} {}\n", printable(&start.id), causes::WHY_START_THERE);
    }
    out
}

fn one_by_one(report: &Report) -> String {
    let failures: Vec<_> = report.scenarios.iter().filter(|result| result.outcome.fails_the_run()).collect();
    let (detailed, brief) = split_detailed(&failures);
    let mut out = String::from_iter(detailed.into_iter().map(|result| details(result) + "\n"));
    for result in &brief {
        let _ =
            writeln!(out, "{}: {}", heading(result), excerpt(result.message.lines().next().unwrap_or_default(), 200));
    }
    out + if brief.is_empty() { "" } else { "Write a --report to see these in full.\n\n" }
}

/// How many results are unsupported for each reason.
fn unsupported(report: &Report) -> BTreeMap<&String, usize> {
    let mut unsupported = BTreeMap::new();
    for result in report.scenarios.iter().filter(|result| result.outcome == Outcome::Unsupported) {
        *unsupported.entry(&result.message).or_insert(0) += 1;
    }
    unsupported
}

/// The warnings, and why the run ended early.
pub(crate) fn remarks(report: &Report) -> String {
    let mut out = String::new();
    for warning in &report.warnings {
        let _ = writeln!(out, "{WARNING}warning{WARNING:#}: {}", printable(warning));
    }
    if let Some(reason) = &report.stopped {
        let _ = writeln!(out, "{WARNING}stopped early{WARNING:#}: {reason}");
    }
    out
}

pub(crate) fn styled_verdict(report: &Report, exit_status: u8) -> String {
    let style = [GOOD, BAD, WARNING][usize::from(exit_status)];
    format!("{style}{}{style:#}", verdict(report, exit_status))
}

/// Splits off the failures to show in full: the first for each broken rule, and then the earliest.
pub(super) fn split_detailed<'a>(
    failures: &[&'a ScenarioResult],
) -> (Vec<&'a ScenarioResult>, Vec<&'a ScenarioResult>) {
    let mut seen = std::collections::HashSet::new();
    let (mut first, mut rest): (Vec<_>, Vec<_>) =
        failures.iter().partition(|result| seen.insert(result.broken_rule.as_ref().or(result.rules.first())));
    first.append(&mut rest);
    let brief = first.split_off(first.len().min(DETAILED));
    (first, brief)
}

/// `412 passed, 0 failed, 3 unsupported in 2.1 s`.
pub(crate) fn tally(report: &Report) -> String {
    let mut out = format!("{} passed, {} failed", report.count(Outcome::Passed), report.count(Outcome::Failed));
    for (number, one, many) in [
        (report.count(Outcome::Unsupported), "unsupported", "unsupported"),
        (report.count(Outcome::KnownFailure), "known failure", "known failures"),
        (report.count(Outcome::UnexpectedPass), "unexpected pass", "unexpected passes"),
        (report.count(Outcome::Error), "error", "errors"),
        (report.not_run, "not run", "not run"),
    ] {
        if number > 0 {
            let _ = write!(out, ", {}", count(number, one, many));
        }
    }
    format!("{out} in {:.1} s", report.duration.as_secs_f64())
}

/// One sentence that names the subject, the contracts and the server.
fn verdict(report: &Report, exit_status: u8) -> String {
    let subject = excerpt(&report.subject.to_string(), 120);
    let phrase = verdict_phrase(report, exit_status);
    format!("{subject} {phrase} on {}{}{}", report.server, known_failures_note(report), not_judged_note(report))
}

/// Such as `; 3 of 40 scenarios were not judged: 2 in delivery/promises, 1 in delivery/stop`.
fn not_judged_note(report: &Report) -> String {
    const MAX_FEATURES: usize = 6;
    if !report.is_check() {
        return String::new();
    }
    let mut features = BTreeMap::new();
    for result in
        report.scenarios.iter().filter(|result| matches!(result.outcome, Outcome::Unsupported | Outcome::Error))
    {
        let end = result.id.match_indices('/').nth(1).map_or(result.id.len(), |(position, _)| position);
        *features.entry(&result.id[..end]).or_insert(0) += 1;
    }
    let total = features.values().sum::<usize>() + report.not_run;
    let mut features = Vec::from_iter(features);
    features.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    let mut parts = Vec::new();
    for (feature, number) in features.iter().take(MAX_FEATURES) {
        parts.push(format!("{number} in {}", excerpt(feature, 60)));
    }
    let rest = total - report.not_run - features.iter().take(MAX_FEATURES).map(|(_, number)| number).sum::<usize>();
    parts.extend((rest > 0).then(|| format!("{rest} elsewhere")));
    parts.extend((report.not_run > 0).then(|| format!("{} not run", report.not_run)));
    let mut note = String::new();
    if total > 0 {
        let all = count(report.scenarios.len() + report.not_run, "scenario", "scenarios");
        let verb = if total == 1 { "was" } else { "were" };
        let _ = write!(note, "; {total} of {all} {verb} not judged: {}", parts.join(", "));
    }
    for reason in report.unjudged_rules() {
        let _ = write!(note, "; not judged: {}", printable(reason));
    }
    note
}

/// The verdict alone: `Does not conform to cdc`.
pub(super) fn headline(report: &Report) -> String {
    let mut headline = verdict_phrase(report, report.exit_status()) + known_failures_note(report);
    headline[..1].make_ascii_uppercase();
    headline
}

fn verdict_phrase(report: &Report, exit_status: u8) -> String {
    if report.is_diff() {
        let is_partial = report.comparisons.iter().any(|stream| stream.not_verified > 0);
        let same = if is_partial { "the same, except for a trimmed start that is not verified" } else { "the same" };
        return [same, "different", "could not be compared"][usize::from(exit_status)].into();
    }
    let verb = ["conforms to", "does not conform to", "could not be judged by"][usize::from(exit_status)];
    format!("{verb} {}{}", report.contracts.join(", "), if report.strict { " (strict)" } else { "" })
}

fn known_failures_note(report: &Report) -> &'static str {
    if report.conforms() && report.count(Outcome::KnownFailure) > 0 { ", except for its known failures" } else { "" }
}

fn heading(result: &ScenarioResult) -> String {
    format!("{BAD}{}{BAD:#} {STRONG}{}{STRONG:#}", result.outcome.label().to_uppercase(), printable(&result.id))
}

pub(super) fn message_lines(result: &ScenarioResult) -> impl Iterator<Item = String> {
    result.message.lines().take(40).map(|line| excerpt(line, 1000))
}

/// The details that follow the message, each part with its title.
pub(super) fn evidence(result: &ScenarioResult) -> impl Iterator<Item = (&'static str, &[String])> {
    [
        ("The tap saw", &result.trace[..]),
        ("The subject's log ends", &result.log),
        ("The scenario's file", result.file_hint.as_slice()),
        ("Rerun", result.rerun.as_slice()),
    ]
    .into_iter()
    .filter(|(_, lines)| !lines.is_empty())
}

/// One result in full.
pub(crate) fn details(result: &ScenarioResult) -> String {
    let mut out = format!("{}\n  {}: {}\n", heading(result), printable(&result.location), printable(&result.title));
    if let Some(step) = &result.step {
        let _ = writeln!(out, "  {}", excerpt(step, 300));
    }
    out.push('\n');
    for line in message_lines(result) {
        let _ = writeln!(out, "  {STRONG}{line}{STRONG:#}");
    }
    if let Some(changes) = &result.diff {
        let _ = write!(out, "\n  - expected, + actual\n{}", diff(changes));
    }
    let rules: Vec<_> = result.quoted_rules.iter().map(|rule| format!("{}: {}", rule.id, rule.text)).collect();
    for (title, lines) in (!rules.is_empty()).then_some(("Rules", &rules[..])).into_iter().chain(evidence(result)) {
        let _ = writeln!(out, "\n  {title}:");
        for same in lines.chunk_by(|line, next| line == next) {
            let times = if same.len() > 1 { format!(" ({} times)", same.len()) } else { String::new() };
            let _ = writeln!(out, "    {}{times}", printable(&same[0]));
        }
    }
    out
}

/// Carets point at the differing characters, for logs that have no colour.
pub(crate) fn diff(diff: &Diff) -> String {
    let mut out = String::new();
    for line in diff.lines() {
        let style = match line.sign {
            '-' => AnsiColor::Red.on_default(),
            '+' => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        let (marked, mark) = (line.marked.as_deref().unwrap_or_default(), style.bold().underline());
        let _ =
            writeln!(out, "  {style}{} {}{mark}{marked}{mark:#}{style}{}{style:#}", line.sign, line.before, line.after);
        if line.sign == '+' && line.marked.is_some() {
            let (indent, carets) = (line.before.chars().count(), "^".repeat(marked.chars().count().max(1)));
            let _ = writeln!(out, "    {:indent$}{WARNING}{carets}{WARNING:#}", "");
        }
    }
    out
}
