//! A job summary. Whatever a user or a subject wrote goes in a code span or block, where nothing is markup.

use std::fmt::Write;

use super::data::ReportData;
use super::details::{Evidence, Failures, evidence};
use super::findings::Findings;
use super::outcome::Outcome;
use super::result::ScenarioResult;
use super::{events, matrix, verdict};
use crate::model::escape::excerpt;
use crate::model::wording::count;

/// With the other limits, this keeps a summary under the 1 MiB that GitHub documents.
const MAX_LISTED: usize = 100;

pub(super) fn render(report: &ReportData) -> String {
    let subject = code(&report.subject.to_string());
    let server = code(&report.server_in_words());
    let mut out = format!("## {}\n\n{subject} on {server}: {}\n", verdict::headline(report), verdict::tally(report));
    let stopped = report.stopped.iter().map(|reason| format!("Stopped early: {}", code(reason)));
    let warnings = report.warnings.iter().map(|warning| format!("Warning: {}", code(warning)));
    list(&mut out, None, stopped.chain(warnings));
    findings(&mut out, &Findings::of(report));
    for table in events::tables(report) {
        event_table(&mut out, &table);
    }

    let failures = Failures::among(&report.scenarios);
    for result in failures.detailed {
        details(&mut out, result);
    }
    list(&mut out, Some("More failures"), failures.brief.into_iter().map(one_line));
    list(&mut out, Some("Known failures"), lines_with(report, Outcome::KnownFailure));
    list(&mut out, Some("Unsupported"), lines_with(report, Outcome::Unsupported));
    let streams = report.streams.iter().map(|stream| {
        let lines: String = stream.lines.iter().map(|(label, text)| format!("\n  - {label}: {}", code(text))).collect();
        let entries = count(stream.entries as usize, "entry", "entries");
        format!("{}: {entries}, {} faulty{lines}", code(&stream.stream), stream.faulty)
    });
    list(&mut out, Some("Streams"), streams);
    rules(&mut out, report);
    out
}

fn findings(out: &mut String, findings: &Findings) {
    let mut items = Vec::from_iter(findings.all_clear.clone());
    for finding in &findings.list {
        let mut item = format!("**{}** {}: {}.", finding.what, finding.when, finding.amount);
        item.extend(finding.remark().map(|remark| format!(" {remark}")));
        item.extend(
            finding
                .cause
                .map(|cause| format!("\n  - Cause: {}\n  - Remedy: {}", plain(cause.seen), plain(cause.remedy))),
        );
        items.push(item);
    }
    list(out, Some("Findings"), items.into_iter());
}

fn event_table(out: &mut String, table: &events::Table<'_>) {
    let headings = table.headings();
    let _ = write!(out, "\n### Events\n\n{} {}. {}\n\n", table.lead(), code(&table.places()), table.explanation());
    let _ =
        writeln!(out, "| Scenario | {} | outcome |\n|---|{}---|", headings.join(" | "), "--:|".repeat(headings.len()));
    for events::Row { result, measurement, .. } in table.rows.iter().take(MAX_LISTED) {
        let title = code(&result.title).replace('|', "\\|");
        let cells = Vec::from_iter(events::cells(measurement).into_iter().map(|cell| cell.text));
        let _ = writeln!(out, "| {title} | {} | {} |", cells.join(" | "), events::outcome_with_rule(result));
    }
}

/// A line for each result with this outcome.
fn lines_with(report: &ReportData, outcome: Outcome) -> impl Iterator<Item = String> {
    report.scenarios.iter().filter(move |result| result.outcome == outcome).map(one_line)
}

fn one_line(result: &ScenarioResult) -> String {
    format!("{} {}: {}", code(&result.id), result.outcome.label(), code(&result.message))
}

fn list(out: &mut String, title: Option<&str>, items: impl Iterator<Item = String>) {
    let mut items = items.peekable();
    if items.peek().is_some() {
        *out += &title.map_or("\n".into(), |title| format!("\n### {title}\n\n"));
    }
    out.extend(items.by_ref().take(MAX_LISTED).map(|item| format!("- {item}\n")));
    if let more @ 1.. = items.count() {
        let _ = writeln!(out, "- and {more} more");
    }
}

fn details(out: &mut String, result: &ScenarioResult) {
    let _ = write!(out, "\n### {} {}\n\n", code(&result.id), result.outcome.label());
    let _ = writeln!(out, "{} at {}", code(&result.title), code(result.step.as_ref().unwrap_or(&result.location)));
    block(out, "text", result.message.lines().take(20).map(str::to_owned));
    if let Some(diff) = &result.diff {
        let lines = diff.lines().into_iter();
        let lines =
            lines.map(|line| format!("{} {}{}{}", line.sign, line.before, line.marked.unwrap_or_default(), line.after));
        block(out, "diff", ["--- expected".into(), "+++ actual".into()].into_iter().chain(lines));
    }
    // A rule's text is Markdown from our own manual, so it is not escaped.
    list(out, None, result.quoted_rules.iter().map(|rule| format!("**{}** {}", rule.id, rule.text)));
    for Evidence { title, lines } in evidence(result) {
        let _ = writeln!(out, "\n<details><summary>{title}</summary>");
        block(out, "text", lines.iter().cloned());
        out.push_str("\n</details>\n");
    }
}

fn rules(out: &mut String, report: &ReportData) {
    let rows = matrix::rows(report);
    let (passed, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.has_passed_throughout());
    let (unjudged, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|row| row.outcome().is_none());
    if !rows.is_empty() {
        out.push_str("\n### Rules\n");
    }
    if !others.is_empty() {
        out.push_str("\n| Rule | Results |\n|---|---|\n");
        out.extend(others.iter().map(|row| format!("| {} | {} |\n", row.rule.id, row.tally())));
    }
    for (title, rows) in [("Passed", passed), ("Not run", unjudged)] {
        let ids: Vec<_> = rows.iter().map(|row| row.rule.id.as_str()).collect();
        if !ids.is_empty() {
            let _ = writeln!(out, "\n{title}: {}", ids.join(", "));
        }
    }
}

/// More backticks than the text has in a row, so that nothing in it can close them.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|sign| sign != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

pub(super) fn code(text: &str) -> String {
    code_up_to(text, 200)
}

fn code_up_to(text: &str, limit: usize) -> String {
    let text = excerpt(text, limit);
    let padding = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{0}{padding}{text}{padding}{0}", ticks(&text, 1))
}

/// A sentence from a file, in which nothing is markup.
pub(super) fn plain(text: &str) -> String {
    let is_harmless = |sign: char| sign.is_ascii_alphanumeric() || " ,.:;'()-$".contains(sign);
    let is_sentence = text.starts_with(char::is_alphabetic) && !text.contains("www.") && text.chars().all(is_harmless);
    if is_sentence { text.replace('$', "\\$") } else { code_up_to(text, 2000) }
}

fn block(out: &mut String, language: &str, lines: impl Iterator<Item = String>) {
    let text: String = lines.map(|line| excerpt(&line, 400) + "\n").collect();
    let _ = write!(out, "\n{0}{language}\n{text}{0}\n", ticks(&text, 3));
}
