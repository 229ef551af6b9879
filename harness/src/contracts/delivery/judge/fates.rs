//! What became of each event.

use crate::blackbox::History;
use crate::blackbox::history::{Answer, EVENTS_IN_A_ROW, Ending, Streak};
use crate::blackbox::stored::{Presence, Survey};
use crate::model::measurement::{DeliveryCounts, EventCounts, EventFate, Measurement, Recovery, Timeline};

/// Events are given by their numbers, in order.
#[derive(Default)]
pub(super) struct Fates {
    pub(super) owed: Vec<bool>,
    pub(super) lost: Vec<usize>,
    /// Owed and not found, because Redis dropped them.
    pub(super) lost_by_redis: Vec<usize>,
    /// Owed and not found, but not proved to be lost.
    pub(super) undecided: Vec<(usize, Doubt)>,
    /// Owed, and only in a wrong database.
    pub(super) misplaced: Vec<usize>,
    pub(super) refused: Vec<usize>,
    /// Given before the program had recovered, and with no answer when the wait was over.
    pub(super) unanswered: Vec<usize>,
    pub(super) repeated: Vec<usize>,
    /// None if no place has an order.
    pub(super) reordered: Option<Vec<usize>>,
    pub(super) streak: Streak,
}

/// Why a missing event cannot be called lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Doubt {
    Unreadable,
    /// See [`Presence::Ambiguous`].
    Capped,
    /// The program was killed while it may have held the event.
    Killed,
    NoLaterEvent,
}

impl Fates {
    pub(super) fn of(history: &History<'_>, survey: &Survey<'_>) -> Self {
        let History { record, wait, .. } = history;
        let owed = record.owed();
        let last_stored = (0..owed.len()).rfind(|event| survey.presence(*event).is_stored());
        let last_killed = record.lives.iter().rposition(|life| life.ending == Ending::Killed);
        let streak = record.streak(wait.first_new, wait.ended);
        let mut fates = Self::default();
        for (number, event) in record.events.iter().enumerate() {
            match survey.presence(number) {
                _ if !owed[number] => {}
                Presence::Whole | Presence::Trimmed | Presence::OnOldPrimary => {}
                Presence::Misplaced => fates.misplaced.push(number),
                _ if record.is_excused(event) => fates.lost_by_redis.push(number),
                Presence::Ambiguous => fates.undecided.push((number, Doubt::Capped)),
                Presence::Unreadable => fates.undecided.push((number, Doubt::Unreadable)),
                // What Redis once held is lost, whatever the program did afterwards.
                _ if event.seen.is_some() => fates.lost.push(number),
                _ if Some(event.life as usize) <= last_killed => fates.undecided.push((number, Doubt::Killed)),
                _ if Some(number) > last_stored => fates.undecided.push((number, Doubt::NoLaterEvent)),
                Presence::Partial | Presence::Missing => fates.lost.push(number),
            }
            // An exit refuses only what a program that does not acknowledge has not stored, and `owed` knows that.
            if record.is_refused(event, owed[number]) {
                fates.refused.push(number);
            }
            if number < streak.first.min(wait.first_new + EVENTS_IN_A_ROW).max(wait.first_new)
                && record.is_unanswered_at(event, wait.ended)
            {
                fates.unanswered.push(number);
            }
            if survey.is_repeated(number) {
                fates.repeated.push(number);
            }
        }
        Self { owed, reordered: survey.reordered(&record.events), streak, ..fates }
    }

    fn fate(&self, number: usize, survey: &Survey<'_>) -> EventFate {
        if has(&self.lost, number) {
            EventFate::Lost
        } else if has(&self.lost_by_redis, number) {
            EventFate::LostByRedis
        } else if self.reordered.as_ref().is_some_and(|reordered| has(reordered, number)) {
            EventFate::Reordered
        } else if has(&self.repeated, number) {
            EventFate::Repeated
        } else if has(&self.refused, number) {
            EventFate::Refused
        } else if survey.presence(number).is_stored() {
            EventFate::Stored
        } else {
            EventFate::Pending
        }
    }

    pub(super) fn measure(&self, history: &History<'_>, survey: &Survey<'_>) -> Measurement {
        let events = &history.record.events;
        let sent = (0..events.len())
            .filter(|number| events[*number].answer != Answer::NotGiven || survey.presence(*number).is_stored());
        let start = sent.clone().next().map_or(history.wait.began, |first| events[first].given);
        let marks = sent.clone().map(|number| (events[number].given.since(start), self.fate(number, survey)));
        let faults = history.faults.iter().map(|it| (it.began.since(start), it.ended.since(start), it.name)).collect();
        Measurement {
            events: EventCounts::Delivery(self.count(sent, history, survey)),
            recovery: self.recovery(history),
            stored_in: survey.describe(),
            timeline: Timeline { marks: Timeline::marks_of(events.len(), marks), faults },
            ..Measurement::default()
        }
    }

    fn count(&self, sent: impl Iterator<Item = usize>, history: &History<'_>, survey: &Survey<'_>) -> DeliveryCounts {
        let mut counts = DeliveryCounts {
            refused: self.refused.len(),
            repeated: self.repeated.len(),
            reordered: self.reordered.as_ref().map(Vec::len),
            ..DeliveryCounts::default()
        };
        for number in sent {
            counts.sent += 1;
            counts.acknowledged += usize::from(history.record.events[number].answer == Answer::Acknowledged);
            if survey.presence(number).is_stored() {
                counts.stored += 1;
            } else if has(&self.lost, number) {
                counts.lost += 1;
            } else if has(&self.lost_by_redis, number) {
                counts.lost_by_redis += 1;
            } else if has(&self.refused, number) {
                counts.only_refused += 1;
            } else {
                counts.pending += 1;
            }
        }
        counts
    }

    /// The time until the first of the events in a row was stored.
    fn recovery(&self, history: &History<'_>) -> Recovery {
        if history.faults.is_empty() {
            return Recovery::NoFault;
        }
        if !self.streak.is_recovery() {
            return Recovery::NotWithin(history.wait.limit);
        }
        let first = &history.record.events[self.streak.first];
        let stored = first.accepted.into_iter().chain(first.seen).min().unwrap_or(history.wait.ended);
        Recovery::After(stored.since(history.wait.began))
    }
}

fn has(sorted: &[usize], number: usize) -> bool {
    sorted.binary_search(&number).is_ok()
}
