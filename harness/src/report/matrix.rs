//! The results rule by rule.

use super::{Outcome, Report, ScenarioResult};
use crate::contract::rules::Rule;

/// A rule, and the results that relate to it: those tagged with it, and failures that name it.
pub(super) struct RuleRow<'a> {
    pub(super) rule: &'a Rule,
    /// Each result with its position in the report.
    pub(super) results: Vec<(usize, &'a ScenarioResult)>,
}

/// A row for every numbered rule, so that a rule that nothing tested is visible. Open points, and the rules of an
/// audit, get a row only if a result relates to them.
pub(super) fn rows<'a>(report: &'a Report) -> Vec<RuleRow<'a>> {
    let rules = report.contracts.iter().flat_map(|name| &report.rules[name]);
    let row = |rule: &'a Rule| {
        let results = report.scenarios.iter().enumerate();
        RuleRow { rule, results: results.filter(|(_, result)| result.all_rules().any(|id| *id == rule.id)).collect() }
    };
    rules
        .map(row)
        .filter(|row| !row.results.is_empty() || !(row.rule.is_open || report.is_audit() || report.is_diff()))
        .collect()
}

impl RuleRow<'_> {
    /// The worst outcome, so a rule has passed only when all its scenarios have. None when none ran.
    pub(super) fn outcome(&self) -> Option<Outcome> {
        Outcome::WORST_FIRST.into_iter().find(|outcome| self.count(*outcome) > 0)
    }

    /// Whether the rule has failed only in scenarios whose failure names another rule.
    pub(super) fn failed_on_other_rules(&self) -> bool {
        let mut failures = self.results.iter().filter(|(_, result)| result.outcome == Outcome::Failed).peekable();
        failures.peek().is_some()
            && failures.all(|(_, result)| result.broken_rule.as_ref().is_some_and(|id| *id != self.rule.id))
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.results.iter().filter(|(_, result)| result.outcome == outcome).count()
    }

    /// `2 failed, 7 passed`.
    pub(super) fn tally(&self) -> String {
        let counts = Outcome::WORST_FIRST.map(|outcome| (self.count(outcome), outcome.label()));
        let parts: Vec<_> = counts.iter().filter(|(n, _)| *n > 0).map(|(n, label)| format!("{n} {label}")).collect();
        parts.join(", ") + if self.failed_on_other_rules() { "; the failures name other rules" } else { "" }
    }
}
