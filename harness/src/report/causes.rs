//! Failures grouped by their cause, since one bug can fail hundreds of scenarios.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use super::data::{Numbered, ReportData};
use super::outcome::Outcome;
use super::result::ScenarioResult;
use crate::model::escape::excerpt;

pub(super) struct Cause<'a> {
    /// The simplest is first, and serves as the example.
    pub(super) results: Vec<Numbered<'a>>,
}

impl<'a> Cause<'a> {
    pub(super) fn example(&self) -> &'a ScenarioResult {
        self.results[0].result
    }

    /// The broken rule, and what the example says.
    pub(super) fn label(&self) -> String {
        let example = self.example();
        let message = excerpt(example.first_line(), 160);
        match &example.broken_rule {
            Some(rule) => format!("{rule}: {message}"),
            None => message,
        }
    }
}

/// The same text for all the failures that have one cause: the broken rule, or else the message without the names and
/// numbers that differ from one to the next.
pub(crate) fn cause_of(result: &ScenarioResult) -> String {
    static DETAIL: LazyLock<Regex> = LazyLock::new(|| {
        let details = [
            r"^write \d+, to the stream .*?: ",
            r#""(?:[^"\\]|\\.)*""#,
            r"\d+",
            r#"\bthe (?:stream|string|list|hash|set|zset|channel) (?:"(?:[^"\\]|\\.)*"|\S+)"#,
            r" (?:is|has) .*, not .*",
        ];
        Regex::new(&details.join("|")).expect("a valid pattern")
    });
    match &result.broken_rule {
        Some(rule) => rule.clone(),
        None => DETAIL.replace_all(result.first_line(), "").into_owned(),
    }
}

/// An error and a failure never share a cause.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    is_error: bool,
    cause: String,
}

/// The results with these outcomes, the largest group first.
pub(super) fn of(report: &ReportData, is_wanted: impl Fn(Outcome) -> bool) -> Vec<Cause<'_>> {
    let mut groups: HashMap<Key, Vec<Numbered<'_>>> = HashMap::new();
    for numbered in report.numbered().filter(|numbered| is_wanted(numbered.result.outcome)) {
        let key = Key { is_error: numbered.result.outcome == Outcome::Error, cause: cause_of(numbered.result) };
        groups.entry(key).or_default().push(numbered);
    }
    let mut causes = Vec::from_iter(groups.into_values().map(|results| Cause { results }));
    causes.sort_by_key(|cause| (Reverse(cause.results.len()), cause.results[0].position));
    for Cause { results } in &mut causes {
        let simplest = (0..results.len()).min_by_key(|at| results[*at].result.complexity).unwrap_or(0);
        results[..=simplest].rotate_right(1);
    }
    causes
}

/// The simplest scenario of a contract, if it has failed and is not the only scenario.
pub(super) fn start(report: &ReportData) -> Option<Numbered<'_>> {
    if report.scenarios.len() + report.not_run <= 1 {
        return None;
    }
    report.numbered().find(|numbered| numbered.result.complexity == 0 && numbered.result.outcome == Outcome::Failed)
}

pub(super) const WHY_START_THERE: &str = "It is the simplest scenario, and most others fail until it passes.";

/// A file for `--known-failures`, with which this run would pass.
pub(super) fn known_failures(report: &ReportData) -> String {
    let mut out = String::from("# Scenarios that are expected to fail. Remove a line when its scenario passes.\n");
    if report.not_run > 0 {
        let _ = writeln!(out, "# The run stopped early, so the list may be incomplete.");
    }
    for mut cause in of(report, |outcome| matches!(outcome, Outcome::Failed | Outcome::KnownFailure)) {
        let _ = writeln!(out, "\n# {}", cause.label());
        cause.results.sort_by_key(|numbered| numbered.position);
        for numbered in &cause.results {
            // A # would start a comment.
            let _ = writeln!(out, "{}", globset::escape(&numbered.result.id).replace('#', "?"));
        }
    }
    out
}
