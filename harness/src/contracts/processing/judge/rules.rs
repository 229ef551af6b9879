//! Each check, and what its failure says.

use super::causes::MANY_CALLS;
use super::fates::{Fates, fate_of};
use super::trail::Trails;
use super::{RuleCheck, Terms};
use crate::blackbox::stored::Fate;
use crate::blackbox::verdict::{Finding, worst};
use crate::blackbox::worker::history::{Badness, NEW_EVENTS, WorkHistory};
use crate::model::escape::excerpt;
use crate::model::wording::{count, seconds};
use crate::subject::Promise;

const HOW_TO_WAIT_LONGER: &str =
    "If it waits longer than that by design, raise recovers_within in its profile, or give --recovers-within.";
const IF_PARKED: &str =
    "If that key is where the worker puts what it gives up on, name it in `parked`, or with --parked.";

pub(super) struct Rules<'a> {
    pub(super) history: &'a WorkHistory<'a>,
    pub(super) terms: &'a Terms,
    pub(super) fates: &'a Fates,
    pub(super) trails: &'a Trails<'a>,
}

impl Rules<'_> {
    pub(super) fn check(&self, check: RuleCheck) -> Finding {
        match check {
            RuleCheck::DoneOnce => worst([self.lost(), self.recovers(), self.held(), self.parked(), self.repeated()]),
            RuleCheck::Recovers => self.recovers(),
            RuleCheck::NoLoss if self.terms.forbids_repeats() => worst([self.lost(), self.repeated()]),
            RuleCheck::NoLoss => self.lost(),
            RuleCheck::Redelivered => self.held(),
            RuleCheck::Retried => self.retried(),
            RuleCheck::NotShared => self.shared(),
        }
    }

    /// The rule about the scenario's fault, if it has one of its own.
    fn rule_or(&self, usual: &'static str) -> &'static str {
        if self.history.faults.is_empty() { "WORK-1" } else { self.terms.plan.own_rule.unwrap_or(usual) }
    }

    /// The same for an event that is lost or held. After a kill, that may well be the kill's doing.
    fn rule_for_event_or(&self, usual: &'static str) -> &'static str {
        if self.terms.plan.has_kill && !self.history.faults.is_empty() { usual } else { self.rule_or(usual) }
    }

    fn with_trail(&self, summary: &str, event: usize) -> String {
        format!("{summary}\n{}", self.trails.of(event).describe())
    }

    /// A failure that follows the first of these events, if there is one.
    fn broken(&self, rule: &'static str, summary: &str, events: &[usize]) -> Finding {
        let Some(first) = events.first().copied() else { return Finding::Holds };
        Finding::Broken { rule, message: self.with_trail(summary, first), event: Some(first) }
    }

    fn only_measured(&self, promise: Promise) -> Finding {
        Finding::DoesNotBind(format!("the worker does not promise {promise}, so the result is only measured"))
    }

    fn recovers(&self) -> Finding {
        if let Some(promise) = self.terms.missing_for_recovery() {
            return self.only_measured(promise);
        }
        // A worker that loses its new events does none either, and the loss says more.
        let loses_new_events = self.fates.lost.last().is_some_and(|last| *last >= self.history.wait.first_new);
        if loses_new_events
            && self.terms.plan.checks(RuleCheck::NoLoss)
            && matches!(self.lost(), Finding::Broken { .. })
        {
            return Finding::Holds;
        }
        let finding = if self.history.wait.recovered.is_none() {
            self.no_recovery()
        } else {
            let limit = seconds(self.history.wait.limit);
            let waiting = events_are(&self.fates.waiting);
            let summary = format!("{waiting} still waiting after {limit}, although later ones are done");
            self.broken(self.rule_or("RESUME-1"), &summary, &self.fates.waiting)
        };
        finding.unless_overloaded(self.history.record)
    }

    fn no_recovery(&self) -> Finding {
        let WorkHistory { record, work, wait, commands, .. } = self.history;
        let limit = seconds(wait.limit);
        let before_restart = |time| wait.restart.as_ref().is_none_or(|restart| time < restart.stopped);
        let done = (wait.first_new..wait.end).filter(|event| work.done_at(*event).is_some_and(before_restart)).count();
        let what = match done {
            0 => "it did no new event".into(),
            _ => format!("it did {done} of the {NEW_EVENTS} new events that it should"),
        };
        let mut lines = vec![match work.bad_event {
            _ if self.history.faults.is_empty() => {
                format!("with no fault, the worker stopped working for {limit}: {what}")
            }
            Some(bad) if bad.badness != Badness::FailsOnce && bad.calls < MANY_CALLS => {
                format!("one event blocks the others: within {limit} {what}")
            }
            Some(bad) if bad.badness != Badness::FailsOnce => format!(
                "one event blocks the others: the handler was given it {}, and within {limit} {what}",
                count(bad.calls, "time", "times")
            ),
            _ => format!("the worker did not recover within {limit} of the fault's end: {what}"),
        }];
        lines.push(HOW_TO_WAIT_LONGER.into());
        if let Some(last) = commands.iter().rfind(|command| before_restart(self.history.time_of(command))) {
            lines.push(format!("Its last command: {} -> {}", excerpt(&last.shown(), 140), last.outcome()));
        }
        if let exits @ [.., last] = &record.exits()[..] {
            lines.push(format!("It exited {}, the last time with {last}.", count(exits.len(), "time", "times")));
        }
        let not_done = [&self.fates.waiting, &self.fates.held].into_iter().flatten();
        let event = not_done.copied().filter(|event| *event >= wait.first_new).min();
        if let Some(event) = event {
            let counts = format!("{} waiting, and {} held.", events_are(&self.fates.waiting), self.fates.held.len());
            lines.push(format!("{counts} {}", self.trails.of(event).describe().replacen("first", "first new one", 1)));
        }
        Finding::Broken { rule: self.rule_or("RESUME-1"), message: lines.join("\n"), event: None }
    }

    fn lost(&self) -> Finding {
        let plan = &self.terms.plan;
        if plan.bad_event == Some(Badness::KillsWorker)
            && let Some(promise) = self.terms.missing_for_recovery()
        {
            return self.only_measured(promise);
        }
        let lost = &self.fates.lost;
        let Some(first) = lost.first().copied() else { return Finding::Holds };
        let skipped = lost.iter().filter(|event| fate_of(self.history, **event) == Some(Fate::Skipped)).count();
        let mut summary = match skipped {
            0 => format!("{} gone: not done, and no longer in any queue", events_are(lost)),
            _ if skipped == lost.len() => {
                format!(
                    "{} skipped: not done, not pending, and behind the position that the worker reads from",
                    events_are(lost)
                )
            }
            _ => format!("{} lost: {skipped} skipped and {} gone", events_are(lost), lost.len() - skipped),
        };
        if let Some(doubt) = self.doubt() {
            return Finding::Undecided(self.with_trail(&format!("{summary}, but that proves nothing: {doubt}"), first));
        }
        if self.terms.at_most_once {
            summary +=
                "\nThe worker declares at_most_once, but that excuses only what is in its hands at a fault or a kill.";
        }
        let usual = if plan.has_stop_signal && !plan.has_kill { "DRAIN-1" } else { "WORK-2" };
        self.broken(self.rule_for_event_or(usual), &summary, lost)
    }

    /// Why a missing event cannot be called lost.
    fn doubt(&self) -> Option<&'static str> {
        let wait = self.history.wait;
        if wait.was_killed {
            Some("the worker ignores its stop signal, and had to be killed. If it stops on another, set stop_signal")
        } else if wait.restart.as_ref().is_none_or(|restart| !restart.has_worked) {
            Some("the worker did no event when it was started again")
        } else {
            None
        }
    }

    fn held(&self) -> Finding {
        if let Some(promise) = self.terms.missing_promise() {
            return self.only_measured(promise);
        }
        if self.history.wait.recovered.is_none() || !self.fates.waiting.is_empty() {
            return self.recovers();
        }
        let is_poison = self.terms.plan.own_rule.is_some_and(|rule| rule.starts_with("POISON"));
        let rule =
            if is_poison || self.history.faults.is_empty() { self.rule_for_event_or("WORK-3") } else { "WORK-3" };
        self.still_held(rule, &self.fates.held)
    }

    fn still_held(&self, rule: &'static str, held: &[usize]) -> Finding {
        let Some(first) = held.first().copied() else { return Finding::Holds };
        let is_pending = self.history.wait.locations.get(&first).is_some_and(|it| it.is_pending);
        let hint = if is_pending { String::new() } else { format!("\n{IF_PARKED}") };
        let events = events_are(held);
        let summary = match self.terms.redelivers_within {
            Some(limit) => format!("{events} still held after {}, which is redelivers_within", seconds(limit)),
            None if rule == "WORK-1" => format!("with no fault, {events} held and not done"),
            None => {
                let summary = format!(
                    "{events} held, and not done within {} of a restart on aged data. To judge {rule}, say how long \
                     redelivery may take with --redelivers-within SECONDS, or redelivers_within in the profile",
                    seconds(self.terms.recovers_within)
                );
                return Finding::Undecided(self.with_trail(&summary, first) + &hint);
            }
        };
        let message = self.with_trail(&summary, first) + &hint;
        Finding::Broken { rule, message, event: Some(first) }.unless_overloaded(self.history.record)
    }

    fn parked(&self) -> Finding {
        let parked = &self.fates.parked;
        self.broken("WORK-1", &format!("with no fault, {} parked and not done", events_are(parked)), parked)
    }

    fn repeated(&self) -> Finding {
        let repeated = &self.fates.repeated;
        let events = count(repeated.len(), "event was", "events were");
        if self.terms.plan.checks(RuleCheck::DoneOnce) && !self.terms.at_most_once {
            let summary = format!("with no fault, {events} done more than once");
            return self.broken("WORK-1", &summary, repeated).unless_overloaded(self.history.record);
        }
        let rule = if self.history.faults.is_empty() { "WORK-1" } else { "WORK-2" };
        self.broken(rule, &format!("{events} done more than once, although the worker declares at_most_once"), repeated)
    }

    fn retried(&self) -> Finding {
        if let Some(promise) = self.terms.missing_promise() {
            return self.only_measured(promise);
        }
        let Some(event) = self.fates.not_retried else { return Finding::Holds };
        let summary = "the handler failed once for an event, and the worker never did it";
        match fate_of(self.history, event) {
            Some(Fate::Held) => self.still_held("RETRY-2", &[event]),
            Some(fate) if fate.is_loss() && self.doubt().is_some() => {
                let doubt = self.doubt().unwrap_or_default();
                Finding::Undecided(self.with_trail(&format!("{summary}, but that proves nothing: {doubt}"), event))
            }
            _ => self.broken("RETRY-2", summary, &[event]),
        }
    }

    fn shared(&self) -> Finding {
        let shared = &self.fates.shared;
        let events = count(shared.len(), "event was", "events were");
        let summary = format!("{events} run by both workers, although the handler took only one second");
        self.broken("SHARE-1", &summary, shared).unless_overloaded(self.history.record)
    }
}

fn events_are(events: &[usize]) -> String {
    count(events.len(), "event is", "events are")
}
