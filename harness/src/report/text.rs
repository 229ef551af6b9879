//! The report for a terminal: the failures, the table of events, what was unsupported, the findings, and the verdict.
//!
//! Commands that print a summary of their own take the parts from here too.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::causes::{self, Cause};
use super::data::ReportData;
use super::details::{Failures, heading};
pub(crate) use super::details::{details, diff};
use super::events;
use super::findings::Findings;
use super::outcome::Outcome;
pub(crate) use super::style::{BAD, GOOD, STRONG, WARNING};
pub(crate) use super::verdict::styled_verdict;
use super::verdict::tally;
use crate::model::escape::{excerpt, printable};
use crate::model::wording::count;

pub(crate) fn report(report: &ReportData) -> String {
    let mut out = if report.is_check() { by_cause(report) } else { one_by_one(report) };
    out += &events::text(report);
    for (reason, number) in unsupported(report) {
        let scenarios = count(number, "scenario", "scenarios");
        let _ = writeln!(out, "{WARNING}unsupported{WARNING:#}: {scenarios}: {}", printable(reason));
    }
    out += &remarks(report);
    write_findings(&mut out, &Findings::of(report));
    format!("{out}{}\n{}\n", tally(report), styled_verdict(report, report.exit_status()))
}

/// They stand just above the verdict, because the reader sees the end first.
fn write_findings(out: &mut String, findings: &Findings) {
    if findings.is_empty() {
        return;
    }
    if !out.ends_with("\n\n") {
        out.push('\n');
    }
    let _ = writeln!(out, "{STRONG}Findings{STRONG:#}");
    if let Some(sentence) = &findings.all_clear {
        let _ = writeln!(out, "- {GOOD}{sentence}{GOOD:#}");
    }
    for finding in &findings.list {
        let style = if finding.kind.is_serious() { BAD } else { STRONG };
        let _ = writeln!(out, "- {style}{}{style:#} {}: {}.", finding.what, finding.when, finding.amount);
        if let Some(remark) = finding.remark() {
            let _ = writeln!(out, "    {remark}");
        }
        if let Some(cause) = finding.cause {
            let _ = writeln!(out, "    Cause:  {}\n    Remedy: {}", cause.seen, cause.remedy);
        }
    }
    out.push('\n');
}

/// An example of each of the largest causes. The list of causes comes after them, because the reader sees the end first.
fn by_cause(report: &ReportData) -> String {
    const MAX_EXAMPLES: usize = 5;
    let mut out = String::new();
    let causes = causes::of(report, Outcome::fails_the_run);
    let start = causes::start(report).map(|start| start.result);
    for (rank, cause) in causes.iter().enumerate() {
        let is_start = start.is_some_and(|start| start.id == cause.example().id);
        if rank < MAX_EXAMPLES || is_start {
            write_example(&mut out, cause);
        }
    }
    let failures: usize = causes.iter().map(|cause| cause.results.len()).sum();
    if failures > 1 {
        write_causes(&mut out, &causes);
        let how = if report.is_test { "run its test alone" } else { "rerun it with --filter ID, or write a --report" };
        let _ = writeln!(out, "To see any failure in full, {how}.\n");
    }
    if let Some(start) = start {
        let _ = writeln!(out, "{STRONG}Start with {}.{STRONG:#} {}\n", printable(&start.id), causes::WHY_START_THERE);
    }
    out
}

fn write_example(out: &mut String, cause: &Cause<'_>) {
    const MAX_OTHERS: usize = 5;
    let _ = writeln!(out, "{}", details(cause.example()));
    let others = &cause.results[1..];
    if others.is_empty() {
        return;
    }
    let _ = writeln!(out, "  {} more with the same cause:", others.len());
    for other in others.iter().take(MAX_OTHERS) {
        let _ = writeln!(out, "    {}", heading(other.result));
    }
    if others.len() > MAX_OTHERS {
        out.push_str("    ...\n");
    }
    out.push('\n');
}

fn write_causes(out: &mut String, causes: &[Cause<'_>]) {
    const MAX_CAUSES: usize = 20;
    let _ = writeln!(out, "{STRONG}Failures by cause{STRONG:#}");
    for cause in causes.iter().take(MAX_CAUSES) {
        let _ = writeln!(out, "{:>6}  {}", cause.results.len(), cause.label());
        let _ = writeln!(out, "        such as {}", printable(&cause.example().id));
    }
    if causes.len() > MAX_CAUSES {
        let _ = writeln!(out, "        and {}", count(causes.len() - MAX_CAUSES, "more cause", "more causes"));
    }
}

fn one_by_one(report: &ReportData) -> String {
    let failures = Failures::among(&report.scenarios);
    let mut out = String::new();
    for result in failures.detailed {
        let _ = writeln!(out, "{}", details(result));
    }
    for result in &failures.brief {
        let _ = writeln!(out, "{}: {}", heading(result), excerpt(result.first_line(), 200));
    }
    if !failures.brief.is_empty() {
        out.push_str("Write a --report to see these in full.\n\n");
    }
    out
}

/// How many results are unsupported for each reason.
fn unsupported(report: &ReportData) -> BTreeMap<&String, usize> {
    let mut unsupported = BTreeMap::new();
    for result in report.scenarios.iter().filter(|result| result.outcome == Outcome::Unsupported) {
        *unsupported.entry(&result.message).or_insert(0) += 1;
    }
    unsupported
}

/// The warnings, and why the run ended early.
pub(crate) fn remarks(report: &ReportData) -> String {
    let mut out = String::new();
    for warning in &report.warnings {
        let _ = writeln!(out, "{WARNING}warning{WARNING:#}: {}", printable(warning));
    }
    if let Some(reason) = &report.stopped {
        let _ = writeln!(out, "{WARNING}stopped early{WARNING:#}: {reason}");
    }
    out
}
