//! What the program did in a scenario, whatever it has promised, and why. A cause is named only if the history shows it.

use super::attempts::{Attempt, Attempts, Reply};
use super::fates::{Doubt, Fates};
use super::{causes, evidence};
use crate::blackbox::History;
use crate::blackbox::causes::{why_no_recovery, why_redis_lost};
use crate::blackbox::history::{Answer, Ending, RedisLoss};
use crate::blackbox::stored::{Presence, Survey};
use crate::model::fault_kind::FaultKind;
use crate::model::symptom::{Cause, Symptom, SymptomKind};
use crate::tap::Command;

pub(super) fn find(history: &History<'_>, survey: &Survey<'_>, fates: &Fates) -> Vec<Symptom> {
    let record = history.record;
    let reordered = fates.reordered.as_deref().unwrap_or_default();
    let of_interest = [&fates.lost[..], &fates.misplaced, &fates.unanswered, &fates.repeated, reordered].concat();
    let has_stalled = has_stalled(history, fates);
    let diagnosis = Diagnosis {
        history,
        survey,
        attempts: Attempts::find(history, of_interest),
        last_stored: record.last_stored_by_each_life(),
        usual_writes: record.events.iter().find(|event| event.accepted.is_some()).map(|event| event.times_written),
        has_stalled,
        stall_cause: if has_stalled { why_stalled(history) } else { None },
        sends_wait: history.commands.iter().any(|command| command.is("WAIT")),
        selects: history.commands.iter().filter(|command| command.is("SELECT")).collect(),
        deletions: history.commands.iter().filter(|command| command.is("DEL") || command.is("UNLINK")).collect(),
    };
    let on_old_primary = (0..record.events.len()).filter(|event| survey.presence(*event) == Presence::OnOldPrimary);
    let lost_by_redis = fates.lost_by_redis.iter().map(|event| record.events[*event].dropped_by.map(why_redis_lost));
    // That a stalled program refuses events is no news.
    let refused = fates.refused.iter().filter(|event| !has_stalled && is_refused_in_words(history, **event));

    let mut symptoms = [
        Symptom::by_cause(SymptomKind::Loses, fates.lost.iter().map(|event| diagnosis.why_lost(*event))),
        Symptom::by_cause(SymptomKind::Misplaces, fates.misplaced.iter().map(|event| diagnosis.why_misplaced(*event))),
        Symptom::by_cause(SymptomKind::Misplaces, on_old_primary.map(|_| Some(causes::PUBLISHES_ON_REPLICA))),
        Symptom::by_cause(SymptomKind::Repeats, fates.repeated.iter().map(|event| diagnosis.why_repeated(*event))),
        Symptom::by_cause(SymptomKind::Reorders, reordered.iter().map(|event| diagnosis.why_late(*event))),
        Symptom::by_cause(SymptomKind::Exits, record.exits().iter().map(|_| None)),
        Symptom::by_cause(SymptomKind::Refuses, refused.map(|_| None)),
        Symptom::by_cause(SymptomKind::LostByRedis, lost_by_redis),
    ]
    .concat();
    if record.sent_to_impostor.is_some() {
        symptoms.push(Symptom { kind: SymptomKind::TrustsAnyServer, events: 0, cause: Some(causes::DOES_NOT_VERIFY) });
    }
    if has_stalled {
        symptoms.push(Symptom { kind: SymptomKind::DoesNotRecover, events: 0, cause: diagnosis.stall_cause });
    } else if fates.streak.is_recovery() && !record.was_overloaded {
        let unanswered = fates.unanswered.iter().map(|event| diagnosis.why_unanswered(*event));
        symptoms.extend(Symptom::by_cause(SymptomKind::LeavesUnanswered, unanswered));
    }
    symptoms.sort_by_key(|symptom| symptom.kind);
    symptoms
}

pub(super) fn why_stalled(history: &History<'_>) -> Option<Cause> {
    why_no_recovery(history.record, history.faults, history.commands, history.wait.began..history.wait.ended)
}

/// Whether it is proved that the program did not go on working.
fn has_stalled(history: &History<'_>, fates: &Fates) -> bool {
    let History { record, wait, .. } = history;
    let is_unreadable =
        fates.undecided.iter().any(|(event, doubt)| *doubt == Doubt::Unreadable && *event >= wait.first_new);
    // A program that works, and loses or refuses some events, has no 20 in a row either.
    let works_throughout = record.events.iter().skip(wait.first_new).any(|event| {
        let is_accepted = event.answer == Answer::Acknowledged || !record.acknowledges;
        let is_late = event.given.since(wait.began) >= wait.limit / 2;
        is_accepted && is_late && event.seen.is_some_and(|seen| seen <= wait.ended)
    });
    !(fates.streak.is_recovery() || record.was_overloaded || is_unreadable || works_throughout)
}

/// An exit refuses events too, but it is a symptom of its own. A refusal in a rush is backpressure.
fn is_refused_in_words(history: &History<'_>, number: usize) -> bool {
    let event = &history.record.events[number];
    let is_in_rush = history.record.rushes.iter().any(|rush| rush.contains(&number));
    (event.answer == Answer::Refused || event.is_given_again) && !is_in_rush
}

struct Diagnosis<'a> {
    history: &'a History<'a>,
    survey: &'a Survey<'a>,
    attempts: Attempts<'a>,
    /// For each life of the program.
    last_stored: Vec<Option<usize>>,
    /// How often the first event that Redis accepted was written.
    usual_writes: Option<u8>,
    has_stalled: bool,
    stall_cause: Option<Cause>,
    sends_wait: bool,
    selects: Vec<&'a Command>,
    deletions: Vec<&'a Command>,
}

impl Diagnosis<'_> {
    fn why_lost(&self, number: usize) -> Option<Cause> {
        let event = &self.history.record.events[number];
        if event.dropped_by == Some(RedisLoss::Failover) {
            return Some(if self.sends_wait { causes::IGNORES_WAIT } else { causes::NO_WAIT });
        }
        if self.history.last.on_old_primary.contains(&(number as u32)) {
            return Some(causes::PUBLISHES_ON_REPLICA);
        }
        let Some(attempts) = self.attempts.of(number) else { return self.why_lost_after_retries(number) };
        if attempts.iter().any(Attempt::was_applied) {
            return self.why_lost_after_write(number, attempts);
        }
        if let Some(cause) = self.why_lost_at_end(number, !attempts.is_empty()) {
            return Some(cause);
        }
        if event.is_given_again && event.answer == Answer::Acknowledged && attempts.len() <= 1 {
            return Some(causes::SKIPS_SECOND_TRY);
        }
        let Some(last) = attempts.last() else { return self.stall_cause.or(Some(causes::NEVER_WRITTEN)) };
        let same_failures = attempts.iter().filter(|attempt| attempt.is_like(last) && attempt.reply == last.reply);
        match last.reply {
            _ if same_failures.count() > 1 => Some(causes::GIVES_UP),
            Reply::Error => Some(causes::IGNORES_ERROR),
            Reply::ErrorInExec => Some(causes::IGNORES_ERROR_IN_EXEC),
            Reply::None => Some(causes::NEVER_RESENT),
            Reply::Accepted | Reply::AcceptedUnheard => None,
        }
    }

    /// A program that retries hard sends more commands than the tap keeps. Their number still shows that it tried again.
    fn why_lost_after_retries(&self, number: usize) -> Option<Cause> {
        let event = &self.history.record.events[number];
        let has_retried = event.accepted.is_none() && event.times_written > self.usual_writes?;
        has_retried.then(|| self.why_lost_at_end(number, true).unwrap_or(causes::GIVES_UP))
    }

    /// For an event after which its life stored no other, so that the end of that life may have taken it.
    fn why_lost_at_end(&self, number: usize, was_written: bool) -> Option<Cause> {
        let History { record, faults, .. } = self.history;
        let event = &record.events[number];
        if Some(number) < self.last_stored[event.life as usize] {
            return None;
        }
        let life = record.life_of(event);
        let mut at_end =
            faults.iter().filter(|fault| life.ended.is_some_and(|end| fault.began <= end && end <= fault.ended));
        let is_killed = at_end.clone().any(|fault| FaultKind::of(fault.name) == FaultKind::Kill);
        let is_in_fault =
            at_end.any(|fault| matches!(FaultKind::of(fault.name), FaultKind::Outage | FaultKind::Refusal));
        match life.ending {
            Ending::Signalled if is_killed => Some(causes::BUFFERS_IN_MEMORY),
            Ending::Signalled if is_in_fault => Some(causes::STOPS_DURING_FAULT),
            Ending::Signalled if !was_written => Some(causes::NO_FLUSH_AT_SIGNAL),
            _ if was_written || self.has_stalled => None,
            Ending::Exited { is_success: false, .. } => Some(causes::BUFFERS_IN_MEMORY),
            Ending::Exited { .. } | Ending::Stopped => Some(causes::NO_FLUSH_AT_END),
            Ending::None | Ending::Killed | Ending::Signalled => None,
        }
    }

    /// For an event of which Redis applied at least one write.
    fn why_lost_after_write(&self, number: usize, attempts: &[Attempt<'_>]) -> Option<Cause> {
        if attempts.iter().any(|attempt| attempt.was_applied() && self.is_deleted_after(attempt.command)) {
            return Some(causes::DELETES);
        }
        if self.history.record.events[number].seen.is_some() {
            return None;
        }
        let mut failures = attempts.iter().filter(|attempt| !attempt.was_applied());
        let has_failure = failures.clone().next().is_some();
        let is_given_up = failures.any(|failed| !attempts.iter().any(|it| it.was_applied() && it.is_like(failed)));
        let has_failed_sequel = evidence::failed_sequel(self.history, attempts.last()?.index).is_some();
        if (is_given_up || has_failed_sequel) && self.survey.copies(number).next().is_some() {
            return Some(causes::HALF_WRITTEN);
        }
        (has_failure && !is_given_up && attempts.last()?.was_applied()).then_some(causes::RETRY_STORES_NOTHING)
    }

    fn is_deleted_after(&self, write: &Command) -> bool {
        let mut later =
            self.deletions.iter().filter(|deletion| deletion.arrived > write.arrived && deletion.succeeded());
        write.args.get(1).is_some_and(|key| later.any(|deletion| deletion.args[1..].contains(key)))
    }

    fn why_misplaced(&self, number: usize) -> Option<Cause> {
        let write = self.attempts.of(number)?.iter().rfind(|attempt| attempt.was_applied())?.command;
        let own = self.selects.iter().rfind(|it| it.connection == write.connection && it.arrived < write.arrived);
        match own {
            Some(select) if select.succeeded() => None,
            Some(_) => Some(causes::IGNORES_SELECT_ERROR),
            None if self.selects.is_empty() => Some(causes::NEVER_SELECTS),
            None => Some(causes::NO_SELECT_AGAIN),
        }
    }

    fn why_unanswered(&self, number: usize) -> Option<Cause> {
        let attempts = self.attempts.of(number)?;
        let is_forgotten = self.history.record.events[number].answer == Answer::None;
        (is_forgotten && attempts.len() == 1 && attempts[0].reply != Reply::Accepted).then_some(causes::FORGETS)
    }

    fn why_repeated(&self, number: usize) -> Option<Cause> {
        let applied = Vec::from_iter(self.attempts.of(number)?.iter().filter(|attempt| attempt.was_applied()));
        let mut resent = Vec::new();
        for (position, attempt) in applied.iter().enumerate() {
            if applied[position + 1..].iter().any(|later| later.is_like(attempt)) {
                resent.push(attempt.reply);
            }
        }
        if !resent.is_empty() && self.history.record.events[number].is_given_again {
            return Some(causes::CALLER_RESENDS);
        }
        if resent.contains(&Reply::AcceptedUnheard) {
            return Some(causes::RESENDS_UNANSWERED);
        }
        (!resent.is_empty()).then_some(causes::RESENDS_ACCEPTED)
    }

    fn why_late(&self, number: usize) -> Option<Cause> {
        let attempts = self.attempts.of(number)?;
        (!attempts.first()?.was_applied() && attempts.last()?.was_applied()).then_some(causes::RETRIES_LATE)
    }
}
