//! The rules of `delivery`, as a pure function of a scenario's history.
//!
//! `fates` sorts the events into lost, repeated and so on. `rules` says what that means under each check, and `evidence`
//! tells what happened to one event. `symptoms` says what the program did and why, from the `attempts` to write each event, in
//! the words of `causes`.

mod attempts;
mod causes;
mod evidence;
mod fates;
mod rules;
mod symptoms;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use fates::Fates;
use rules::Rules;

use super::plan::Plan;
use super::steps::RuleCheck;
use crate::blackbox::History;
use crate::blackbox::stored::Survey;
use crate::blackbox::verdict::{Finding, worst};
use crate::model::measurement::Measurement;
use crate::subject::Promise;
use crate::system::processes::Signal;

/// What the program is held to.
pub(super) struct Terms {
    pub(super) plan: Plan,
    pub(super) promises: BTreeSet<Promise>,
}

impl Terms {
    /// A promise that a recovery from the scenario's faults depends on, and that the program has not made.
    pub(super) fn missing_for_recovery(&self) -> Option<Promise> {
        self.plan.recovery_needs.iter().find(|promise| !self.promises.contains(promise)).copied()
    }

    pub(super) fn may_lose_events(&self) -> bool {
        self.plan.signal == Some(Signal::Kill) && !self.promises.contains(&Promise::SurvivesKill)
    }
}

pub(super) struct Verdict {
    pub(super) measurement: Measurement,
    /// What a reader should know, although it breaks no rule.
    pub(super) notes: Vec<String>,
    exactly_once: Finding,
    recovers: Finding,
    stored: Finding,
    promises: Finding,
    trust: Finding,
}

impl Verdict {
    pub(super) fn finding(&self, check: RuleCheck) -> &Finding {
        match check {
            RuleCheck::ExactlyOnce => &self.exactly_once,
            RuleCheck::Recovers => &self.recovers,
            RuleCheck::Stored => &self.stored,
            RuleCheck::Promises => &self.promises,
            RuleCheck::Trust => &self.trust,
        }
    }
}

pub(super) fn judge(history: &History<'_>, terms: &Terms) -> Verdict {
    let survey = Survey::new(history.start, history.last, history.trimming, &history.record.events);
    let fates = Fates::of(history, &survey);
    let rules = Rules { history, terms, survey: &survey, fates: &fates };
    let stored = rules.stored();
    let mut recovers = rules.recovers();
    // A program that loses events has no 20 in a row either, and the loss says more.
    let has_loss = terms.plan.checks(RuleCheck::Stored) && matches!(stored, Finding::Broken { .. });
    if has_loss && matches!(recovers, Finding::Broken { rule: "RECOVER-1", .. }) {
        recovers = Finding::Holds;
    }
    let mut measurement = fates.measure(history, &survey);
    measurement.not_judged.extend(rules.unjudged_order());
    measurement.not_judged.extend(rules.unjudged_place());
    measurement.symptoms = symptoms::find(history, &survey, &fates);
    if !terms.promises.contains(&Promise::SurvivesFailover) {
        measurement.unpromised_rules.push("STORE-5");
    }
    let mut verdict = Verdict {
        measurement,
        notes: rules.notes(),
        exactly_once: if terms.plan.checks(RuleCheck::ExactlyOnce) { rules.exactly_once() } else { Finding::Holds },
        recovers,
        stored,
        promises: rules.promises(),
        trust: rules.trust(),
    };
    if let Finding::Broken { event: Some(event), .. } =
        worst(terms.plan.checks.iter().map(|it| verdict.finding(*it).clone()))
    {
        verdict.measurement.turning_point = evidence::first_command(history, event).map(|command| command.arrived);
    }
    verdict
}
