//! Failures grouped by their cause, since one bug can fail hundreds of scenarios.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use super::{Outcome, Report, ScenarioResult};
use crate::model::escape::excerpt;

pub(super) struct Cause<'a> {
    /// Each with its place in the report. The simplest is first, and serves as the example.
    pub(super) results: Vec<(usize, &'a ScenarioResult)>,
}

impl<'a> Cause<'a> {
    pub(super) fn example(&self) -> &'a ScenarioResult {
        self.results[0].1
    }

    /// The broken rule, and what the example says.
    pub(super) fn label(&self) -> String {
        let (example, rule) = (self.example(), self.example().broken_rule.iter().map(|rule| format!("{rule}: ")));
        String::from_iter(rule) + &excerpt(example.message.lines().next().unwrap_or_default(), 160)
    }
}

/// The rule that a result breaks, or else its message without the names and numbers that differ from one to the next.
pub(super) fn kind(result: &ScenarioResult) -> String {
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
    let message = || DETAIL.replace_all(result.message.lines().next().unwrap_or_default(), "").into_owned();
    result.broken_rule.clone().unwrap_or_else(message)
}

/// The results with these outcomes, the largest group first.
pub(super) fn of(report: &Report, is_wanted: impl Fn(Outcome) -> bool) -> Vec<Cause<'_>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for (position, result) in report.scenarios.iter().enumerate().filter(|(_, result)| is_wanted(result.outcome)) {
        groups.entry((result.outcome == Outcome::Error, kind(result))).or_default().push((position, result));
    }
    let mut causes = Vec::from_iter(groups.into_values().map(|results| Cause { results }));
    causes.sort_by_key(|cause| (std::cmp::Reverse(cause.results.len()), cause.results[0].0));
    for Cause { results } in &mut causes {
        let simplest = (0..results.len()).min_by_key(|at| results[*at].1.complexity).unwrap_or(0);
        results[..=simplest].rotate_right(1);
    }
    causes
}

/// The plainest scenario, if it has failed and is not the only one.
pub(super) fn start(report: &Report) -> Option<(usize, &ScenarioResult)> {
    let is_start = |result: &ScenarioResult| result.complexity == 0 && result.outcome == Outcome::Failed;
    report
        .scenarios
        .iter()
        .enumerate()
        .find(|(_, result)| is_start(result) && report.scenarios.len() + report.not_run > 1)
}

pub(super) const WHY_START_THERE: &str = "It is the plainest scenario, and most others fail until it passes.";

/// A file for `--known-failures`, with which this run would pass.
pub(super) fn known_failures(report: &Report) -> String {
    let mut out = String::from("# Scenarios that are expected to fail. Remove a line when its scenario passes.\n");
    if report.not_run > 0 {
        let _ = writeln!(out, "# The run stopped early, so the list may be incomplete.");
    }
    for mut cause in of(report, |outcome| matches!(outcome, Outcome::Failed | Outcome::KnownFailure)) {
        let _ = writeln!(out, "\n# {}", cause.label());
        cause.results.sort_by_key(|(position, _)| *position);
        cause.results.iter().for_each(|(_, result)| out += &(globset::escape(&result.id).replace('#', "?") + "\n"));
    }
    out
}
