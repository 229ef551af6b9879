//! The results rule by rule.

use super::data::{Numbered, ReportData};
use super::outcome::Outcome;
use super::result::ScenarioResult;
use crate::contract::rules::Rule;

/// A rule, and the results that relate to it: those tagged with it, and failures that name it.
pub(super) struct RuleRow<'a> {
    pub(super) rule: &'a Rule,
    pub(super) results: Vec<Numbered<'a>>,
}

/// A row for every numbered rule, so that a rule that nothing tested is visible. Open points, and the rules of an
/// audit, get a row only if a result relates to them.
pub(super) fn rows(report: &ReportData) -> Vec<RuleRow<'_>> {
    let mut rows = Vec::new();
    for rule in report.contracts.iter().flat_map(|name| &report.rules[name]) {
        let related = report.numbered().filter(|numbered| numbered.result.all_rules().any(|id| *id == rule.id));
        let results = Vec::from_iter(related);
        if !results.is_empty() || (report.is_check() && !rule.is_open) {
            rows.push(RuleRow { rule, results });
        }
    }
    rows
}

impl RuleRow<'_> {
    /// The worst outcome. A scenario that is unsupported counts only if all are. None when none ran.
    pub(super) fn outcome(&self) -> Option<Outcome> {
        let worst = Outcome::WORST_FIRST.into_iter().find(|outcome| self.count(*outcome) > 0)?;
        let has_passed = worst == Outcome::Unsupported && self.count(Outcome::Passed) > 0;
        Some(if has_passed { Outcome::Passed } else { worst })
    }

    pub(super) fn has_passed_throughout(&self) -> bool {
        !self.results.is_empty() && self.count(Outcome::Passed) == self.results.len()
    }

    /// A scenario can pass without judging a rule that the program has not promised.
    pub(super) fn outcome_in(&self, result: &ScenarioResult) -> Outcome {
        let unpromised = result.measurement.as_ref().map_or(&[][..], |measurement| &measurement.unpromised_rules);
        if unpromised.contains(&self.rule.id.as_str()) { Outcome::Unsupported } else { result.outcome }
    }

    /// Whether the rule has failed only in scenarios whose failure names another rule.
    pub(super) fn failed_on_other_rules(&self) -> bool {
        let results = self.results.iter().map(|numbered| numbered.result);
        let mut failures = results.filter(|result| result.outcome == Outcome::Failed);
        self.count(Outcome::Failed) > 0
            && failures.all(|result| result.broken_rule.as_ref().is_some_and(|id| *id != self.rule.id))
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.results.iter().filter(|numbered| self.outcome_in(numbered.result) == outcome).count()
    }

    /// `2 failed, 7 passed`.
    pub(super) fn tally(&self) -> String {
        let counts = Outcome::WORST_FIRST.map(|outcome| (self.count(outcome), outcome.label()));
        let parts: Vec<_> = counts.iter().filter(|(n, _)| *n > 0).map(|(n, label)| format!("{n} {label}")).collect();
        parts.join(", ") + if self.failed_on_other_rules() { "; the failures name other rules" } else { "" }
    }
}
