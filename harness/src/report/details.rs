//! One result in full: its message, its diff, the rules and the evidence. The terminal's layout is here, and the other
//! formats take the same parts.

use std::collections::HashSet;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::result::ScenarioResult;
use super::style::{BAD, STRONG, WARNING};
use crate::model::diff::Diff;
use crate::model::escape::{excerpt, printable};

/// One bug can fail hundreds of scenarios, and the first few say as much as all.
const MAX_DETAILED: usize = 10;

/// The results that fail a run, by how much of each is shown.
pub(super) struct Failures<'a> {
    /// The first for each broken rule, and then the earliest.
    pub(super) detailed: Vec<&'a ScenarioResult>,
    pub(super) brief: Vec<&'a ScenarioResult>,
}

impl<'a> Failures<'a> {
    pub(super) fn among(results: &'a [ScenarioResult]) -> Self {
        let mut seen_rules = HashSet::new();
        let mut detailed = Vec::new();
        let mut repeats = Vec::new();
        for result in results.iter().filter(|result| result.outcome.fails_the_run()) {
            let rule = result.broken_rule.as_ref().or(result.rules.first());
            if seen_rules.insert(rule) {
                detailed.push(result);
            } else {
                repeats.push(result);
            }
        }
        detailed.append(&mut repeats);
        let brief = detailed.split_off(detailed.len().min(MAX_DETAILED));
        Self { detailed, brief }
    }
}

/// A part of the details that follows the message.
pub(super) struct Evidence<'a> {
    pub(super) title: &'static str,
    pub(super) lines: &'a [String],
}

/// The parts that have any lines.
pub(super) fn evidence(result: &ScenarioResult) -> impl Iterator<Item = Evidence<'_>> {
    let parts = [
        Evidence { title: "The tap saw", lines: &result.trace },
        Evidence { title: "The subject's log ends", lines: &result.log },
        Evidence { title: "The scenario's file", lines: result.file_hint.as_slice() },
        Evidence { title: "Rerun", lines: result.rerun.as_slice() },
    ];
    parts.into_iter().filter(|part| !part.lines.is_empty())
}

pub(super) fn heading(result: &ScenarioResult) -> String {
    format!("{BAD}{}{BAD:#} {STRONG}{}{STRONG:#}", result.outcome.label().to_uppercase(), printable(&result.id))
}

pub(super) fn message_lines(result: &ScenarioResult) -> impl Iterator<Item = String> {
    result.message.lines().take(40).map(|line| excerpt(line, 1000))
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
    if !rules.is_empty() {
        write_part(&mut out, &Evidence { title: "Rules", lines: &rules });
    }
    for part in evidence(result) {
        write_part(&mut out, &part);
    }
    out
}

/// A line that repeats is shown once, with its count.
fn write_part(out: &mut String, part: &Evidence<'_>) {
    let _ = writeln!(out, "\n  {}:", part.title);
    for same in part.lines.chunk_by(|line, next| line == next) {
        let times = if same.len() > 1 { format!(" ({} times)", same.len()) } else { String::new() };
        let _ = writeln!(out, "    {}{times}", printable(&same[0]));
    }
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
        let marked = line.marked.as_deref().unwrap_or_default();
        let mark = style.bold().underline();
        let _ =
            writeln!(out, "  {style}{} {}{mark}{marked}{mark:#}{style}{}{style:#}", line.sign, line.before, line.after);
        if line.sign == '+' && line.marked.is_some() {
            let indent = line.before.chars().count();
            let carets = "^".repeat(marked.chars().count().max(1));
            let _ = writeln!(out, "    {:indent$}{WARNING}{carets}{WARNING:#}", "");
        }
    }
    out
}
