//! Each check, and what its failure says.

use super::fates::{Doubt, Fates};
use super::{Finding, RuleCheck, Terms, evidence, symptoms, worst};
use crate::blackbox::History;
use crate::blackbox::history::{Answer, EVENTS_IN_A_ROW};
use crate::blackbox::stored::{Presence, Survey};
use crate::model::wording::{count, seconds};
use crate::subject::Promise;
use crate::system::processes::Signal;

const HOW_TO_WAIT_LONGER: &str =
    "If it waits longer than that by design, raise recovers_within in its profile, or give --recovers-within.";
const NO_ORDER: &str =
    "order is promised, but the events are in no stream, list or channel; drop the promise, or name one with --key";

pub(super) struct Rules<'a> {
    pub(super) history: &'a History<'a>,
    pub(super) terms: &'a Terms,
    pub(super) survey: &'a Survey<'a>,
    pub(super) fates: &'a Fates,
}

impl Rules<'_> {
    /// A failure that shows the first of these events, if there is one.
    fn broken(&self, rule: &'static str, summary: String, events: &[usize]) -> Finding {
        let Some(first) = events.first() else { return Finding::Holds };
        Finding::Broken {
            rule,
            message: format!("{summary}\n{}", evidence::of_event(self.history, *first)),
            event: Some(*first),
        }
    }

    fn has_promised(&self, promise: Promise) -> bool {
        self.terms.promises.contains(&promise)
    }

    fn refused_without_a_rush(&self) -> Vec<usize> {
        let rushes = &self.history.record.rushes;
        self.fates.refused.iter().copied().filter(|event| !rushes.iter().any(|rush| rush.contains(event))).collect()
    }

    pub(super) fn exactly_once(&self) -> Finding {
        let refused = &self.refused_without_a_rush();
        let repeated = &self.fates.repeated;
        let in_time = worst([
            self.broken("STORE-3", format!("with no fault, {} refused", events_were(refused)), refused),
            self.recovers(),
            self.broken("STORE-3", format!("with no fault, {} stored more than once", events_were(repeated)), repeated),
        ]);
        worst([self.stored_under("STORE-3"), in_time.unless_overloaded(self.history.record)])
    }

    pub(super) fn recovers(&self) -> Finding {
        if let Some(promise) = self.terms.missing_for_recovery() {
            return Finding::DoesNotBind(format!(
                "the program does not promise {promise}, so its recovery is only measured"
            ));
        }
        if !self.fates.streak.is_recovery() {
            return self.no_recovery().unless_overloaded(self.history.record);
        }
        let unanswered = &self.fates.unanswered;
        let limit = seconds(self.history.wait.limit);
        let summary = format!(
            "{} neither acknowledged nor refused within {limit}\n{HOW_TO_WAIT_LONGER}",
            events_were(unanswered)
        );
        self.broken(self.recovery_rule("RECOVER-2"), summary, unanswered).unless_overloaded(self.history.record)
    }

    fn recovery_rule(&self, plain: &'static str) -> &'static str {
        match self.terms.plan.recovery_needs.last() {
            _ if self.history.faults.is_empty() => "STORE-3",
            Some(Promise::DetectsSilence) => "RECOVER-3",
            Some(_) => "RECOVER-4",
            None => plain,
        }
    }

    fn no_recovery(&self) -> Finding {
        let History { record, wait, faults, .. } = self.history;
        if self.fates.undecided.iter().any(|(event, doubt)| *doubt == Doubt::Unreadable && *event >= wait.first_new) {
            return self.undecided();
        }
        let mut new = record.events.iter().skip(wait.first_new);
        let first_stored = new.position(|event| event.seen.is_some_and(|seen| seen <= wait.ended));
        let what = if record.acknowledges && record.events.iter().all(|event| event.answer != Answer::Acknowledged) {
            "it has acknowledged nothing. A driver prints `ack LINE` and flushes it; a profile can say acknowledges = false".into()
        } else if first_stored.is_none() {
            "it stored no new event".into()
        } else if self.fates.streak.length == 0 {
            "it stored new events, but acknowledged none of them".into()
        } else {
            format!("it stored a few new events, but never {EVENTS_IN_A_ROW} in a row")
        };
        let mut message = if faults.is_empty() {
            format!("with no fault, the program stopped working for {}: {what}", seconds(wait.limit))
        } else {
            format!(
                "the program did not recover within {} of the fault's end: {what}\n{HOW_TO_WAIT_LONGER}",
                seconds(wait.limit)
            )
        };
        if let Some(cause) = symptoms::why_stalled(self.history) {
            message += &format!("\n{}", cause.seen);
        }
        if let exits @ [.., last] = &record.exits()[..] {
            message += &format!("\nIt exited {}, the last time with {last}.", count(exits.len(), "time", "times"));
        }
        let first_failed =
            (wait.first_new..record.events.len()).find(|event| record.events[*event].answer == Answer::Refused);
        if let Some(event) = first_failed {
            message += &format!("\nIt refused new events. {}", evidence::of_event(self.history, event));
        }
        Finding::Broken { rule: self.recovery_rule("RECOVER-1"), message, event: None }
    }

    pub(super) fn stored(&self) -> Finding {
        match self.terms.plan.signal {
            _ if self.terms.may_lose_events() => Finding::DoesNotBind(
                "the program does not promise survives-kill, so its losses are only measured".into(),
            ),
            Some(Signal::Kill) => self.stored_under("STOP-2"),
            Some(_) => self.stored_under("STOP-1"),
            None => self.stored_under("STORE-1"),
        }
    }

    fn stored_under(&self, rule: &'static str) -> Finding {
        worst([self.misplaced(), self.lost_to_failover(), self.lost(rule), self.undecided()])
    }

    /// Such events are among the lost only if the program has promised `survives-failover`.
    fn lost_to_failover(&self) -> Finding {
        let mut lost = self.fates.lost.clone();
        lost.retain(|event| self.history.record.events[*event].dropped_by.is_some());
        let summary = format!(
            "{} lost to a failover: only the old primary held {}. The program promises survives-failover, so it must wait \
             for a replica, as with WAIT, before it takes an event to be safe",
            events_were(&lost),
            if lost.len() == 1 { "it" } else { "them" }
        );
        self.broken("STORE-5", summary, &lost)
    }

    pub(super) fn trust(&self) -> Finding {
        let Some(command) = &self.history.record.sent_to_impostor else { return Finding::Holds };
        let message = format!(
            "the program wrote to a server whose certificate is from another authority, so it does not verify \
             certificates\nIt sent: {}",
            command.shown()
        );
        Finding::Broken { rule: "TLS-1", message, event: None }
    }

    fn misplaced(&self) -> Finding {
        let misplaced = &self.fates.misplaced;
        let database = self.history.start.database;
        let Some(first) = misplaced.first() else { return Finding::Holds };
        let key = self.survey.copies(*first).find(|key| key.database.is_some_and(|own| own != database));
        let place = key.map(|key| key.describe()).unwrap_or_default();
        let summary =
            format!("{} stored in {place}, but the program was given database {database}", events_were(misplaced));
        self.broken("STORE-2", summary, misplaced)
    }

    fn lost(&self, rule: &'static str) -> Finding {
        let lost = &self.fates.lost;
        let Some(first) = lost.first().copied() else { return Finding::Holds };
        let record = self.history.record;
        let owing = if record.acknowledges { "acknowledged" } else { "was given" };
        let them = if lost.len() == 1 { "it" } else { "them" };
        let mut summary =
            format!("{} lost: the program {owing} {them}, and later events are stored, but ", events_were(lost));
        let mut rule = rule;
        if let Some(copy) = self.survey.copies(first).next() {
            summary +=
                &format!("{} {}", if lost.len() == 1 { "it" } else { "the first" }, self.survey.describe_gap(first));
            if self.survey.presence(first) == Presence::Missing {
                summary += &format!(
                    "\nA copy is in {}, which does not make up for that. If consumers read there too, name every place with --key.",
                    copy.describe()
                );
            }
            if rule.starts_with("STORE") {
                rule = "STORE-4";
            }
        } else if self.history.last.on_old_primary.contains(&(first as u32)) {
            summary +=
                &format!("it published {them} on the old primary, where the new primary's subscribers hear nothing");
            rule = "RECOVER-4";
        } else {
            summary += &format!("Redis does not hold {them}");
        }
        if lost.iter().any(|event| record.events[*event].seen.is_some()) {
            summary += "\nRedis held some of them earlier. If the program trims, expires or consumes its events, turn that off here.";
        }
        self.broken(rule, summary, lost)
    }

    fn undecided(&self) -> Finding {
        let Some((first, doubt)) = self.fates.undecided.first() else { return Finding::Holds };
        let cause = match doubt {
            Doubt::Unreadable => {
                "Redis holds values that could not be read. If the program compresses or encodes some events, give its \
                 profile a decode command that reads them all; a key of an unusual type needs --server local or docker"
            }
            Doubt::Capped => {
                "the program trims its only stream, list or sorted set to a few events, and keeps them in other keys too. \
                 Name the place that consumers read with --key"
            }
            Doubt::Killed => "the program ignored SIGTERM, and had to be killed. Make it stop at SIGTERM",
            Doubt::NoLaterEvent => {
                "the program ended without storing them, and stored nothing when it was started again"
            }
        };
        Finding::Undecided(format!(
            "{} missing, but cannot be called lost: {cause}\n{}",
            count(self.fates.undecided.len(), "owed event is", "owed events are"),
            evidence::of_event(self.history, *first)
        ))
    }

    pub(super) fn promises(&self) -> Finding {
        let plan = &self.terms.plan;
        let must_retry =
            self.has_promised(Promise::Retries) && !plan.may_refuse && self.terms.missing_for_recovery().is_none();
        let binds = must_retry || self.has_promised(Promise::ExactlyOnce) || self.has_promised(Promise::Order);
        if !binds && plan.checks.iter().all(|check| *check == RuleCheck::Promises) {
            return Finding::DoesNotBind("the scenario checks only promises, and none binds the program here".into());
        }
        let mut findings = Vec::new();
        if must_retry {
            let refused = &self.refused_without_a_rush();
            findings.push(self.broken(
                "RETRY-1",
                format!("{} refused, although the fault passed", events_were(refused)),
                refused,
            ));
        }
        if self.has_promised(Promise::ExactlyOnce) {
            // A program that is given an event twice cannot know that it is the same.
            let mut repeated = self.fates.repeated.clone();
            repeated.retain(|event| !self.history.record.events[*event].is_given_again);
            findings.push(self.broken(
                "ONCE-1",
                format!("{} stored more than once", events_were(&repeated)),
                &repeated,
            ));
        }
        match &self.fates.reordered {
            _ if !self.has_promised(Promise::Order) => {}
            Some(late) => {
                findings.push(self.broken("ORDER-1", format!("{} stored out of order", events_were(late)), late))
            }
            None if plan.given_promises.contains(&Promise::Order) => findings.push(Finding::Undecided(NO_ORDER.into())),
            None => {}
        }
        worst(findings)
    }

    /// Says so if the order is promised and cannot be judged. The scenario's other rules are judged all the same.
    pub(super) fn unjudged_order(&self) -> Option<String> {
        let is_checked = self.has_promised(Promise::Order) && self.terms.plan.checks(RuleCheck::Promises);
        (is_checked && self.fates.reordered.is_none()).then(|| NO_ORDER.into())
    }

    pub(super) fn unjudged_place(&self) -> Option<String> {
        let queue = self.survey.unreadable_queue(self.history.start)?;
        Some(format!(
            "{} grows, and what it holds cannot be read; give the profile a decode command, or name the place with --key",
            queue.describe()
        ))
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let owed = &self.fates.owed;
        let mut notes = Vec::new();
        for place in self.survey.best_effort_gaps(|event| owed[event] && self.survey.presence(event).is_stored()) {
            notes.push(format!(
                "some stored events are not in {place}, which is taken as best effort; if it is not, add it with --key"
            ));
        }
        if let Some(key) = self.survey.sample(self.history.start, self.history.trimming) {
            notes.push(format!(
                "{} gets only some of the events, so it does not bind; if it should get all, name it with --key",
                key.describe()
            ));
        }
        if self.any_owed(Presence::Trimmed) {
            notes.push("the program trims its oldest events away; those count as stored if Redis took them".into());
        }
        if self.any_owed(Presence::OnOldPrimary) {
            notes.push(
                "after a failover the program went on publishing on the old primary, where the new primary's subscribers \
                 hear nothing; --promise follows-failover makes that a failure"
                    .into(),
            );
        }
        notes
    }

    fn any_owed(&self, presence: Presence) -> bool {
        self.fates.owed.iter().enumerate().any(|(event, is_owed)| *is_owed && self.survey.presence(event) == presence)
    }
}

fn events_were(numbers: &[usize]) -> String {
    count(numbers.len(), "event was", "events were")
}
