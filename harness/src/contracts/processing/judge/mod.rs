//! The rules of `processing`, as a pure function of a scenario's history.
//!
//! `fates` sorts the events into done, held, gone and so on, `excuses` takes out those that are only counted, and
//! `rules` says what that means under each check. A `trail`
//! is what happened to one event: a failure shows it, and `causes` reads it to say why. `measure` is the result's row.

mod causes;
mod excuses;
mod fates;
mod measure;
mod rules;
#[cfg(test)]
mod tests;
mod trail;

use std::collections::BTreeSet;
use std::time::Duration;

use fates::Fates;
use rules::Rules;
use trail::Trails;

use super::plan::Plan;
use super::steps::RuleCheck;
use crate::blackbox::verdict::{Finding, worst};
use crate::blackbox::worker::history::WorkHistory;
use crate::model::measurement::Measurement;
use crate::subject::{Promise, Writer};

/// What the worker is held to.
#[derive(Clone, Default)]
pub(super) struct Terms {
    pub(super) plan: Plan,
    pub(super) promises: BTreeSet<Promise>,
    pub(super) at_most_once: bool,
    pub(super) redelivers_within: Option<Duration>,
    pub(super) recovers_within: Duration,
}

impl Terms {
    pub(super) fn new(plan: &Plan, worker: &Writer) -> Self {
        Self {
            plan: plan.clone(),
            promises: worker.promises.clone(),
            at_most_once: worker.worker.as_ref().is_some_and(|settings| settings.at_most_once),
            redelivers_within: worker.worker.as_ref().and_then(|settings| settings.redelivers_within),
            recovers_within: worker.recovers_within,
        }
    }

    /// A promise that a recovery from the scenario's faults depends on, and that the worker has not made.
    pub(super) fn missing_for_recovery(&self) -> Option<Promise> {
        self.plan.recovery_needs.iter().find(|promise| !self.promises.contains(promise)).copied()
    }

    /// A promise without which the scenario cannot pass, and that the worker has not made.
    pub(super) fn missing_promise(&self) -> Option<Promise> {
        self.plan.promises_to_pass().into_iter().find(|promise| !self.promises.contains(promise))
    }

    pub(super) fn forbids_repeats(&self) -> bool {
        self.plan.checks(RuleCheck::DoneOnce) || (self.at_most_once && !self.plan.undoes_writes)
    }
}

pub(super) struct Verdict {
    pub(super) measurement: Measurement,
    /// For each of the scenario's checks.
    findings: Vec<(RuleCheck, Finding)>,
}

impl Verdict {
    pub(super) fn finding(&self, check: RuleCheck) -> &Finding {
        let found = self.findings.iter().find(|(judged, _)| *judged == check);
        &found.expect("the plan has every check of its scenario").1
    }
}

pub(super) fn judge(history: &WorkHistory<'_>, terms: &Terms) -> Verdict {
    let trails = Trails::new(history);
    let fates = Fates::of(history, terms, &trails);
    let rules = Rules { history, terms, fates: &fates, trails: &trails };
    let findings = Vec::from_iter(terms.plan.checks.iter().map(|check| (*check, rules.check(*check))));
    let mut measurement = measure::measure(history, &fates);
    measurement.symptoms = causes::symptoms(history, terms, &fates, &trails);
    if let Finding::Broken { event: Some(event), .. } = worst(findings.iter().map(|(_, finding)| finding.clone())) {
        let trail = trails.of(event);
        measurement.turning_point = trail.fetch().or(trail.jump_to_end()).map(|command| command.arrived);
    }
    // A library may get errors as a matter of course when it starts, so the first error need not be the fault's.
    measurement.turning_point = measurement.turning_point.or_else(|| before_last_fault(history));
    Verdict { measurement, findings }
}

fn before_last_fault(history: &WorkHistory<'_>) -> Option<u64> {
    let fault = history.faults.last()?;
    Some(history.commands.iter().rfind(|command| history.time_of(command) <= fault.began)?.arrived)
}
