//! What the worker did, whether or not that breaks a rule, and why, as far as its commands show it.

use super::Terms;
use super::fates::{Fates, fate_of};
use super::measure::shown_fate;
use super::trail::{Trail, Trails};
use crate::blackbox::causes::{why_no_recovery, why_redis_lost};
use crate::blackbox::history::Time;
use crate::blackbox::stored::Fate;
use crate::blackbox::worker::history::{Badness, CallEnd, WorkHistory};
use crate::blackbox::worker::is_removal;
use crate::model::measurement::EventFate;
use crate::model::symptom::{Cause, Symptom, SymptomKind};
use crate::tap::Command;

/// Each trail is a pass over all commands, so the rest of a long list takes the cause of the last that was followed.
const MAX_TRAILS: usize = 40;
/// Fewer calls for one event are ordinary retries.
pub(super) const MANY_CALLS: usize = 5;

const FETCH_REMOVES: Cause = Cause {
    id: "fetch-removes-event",
    seen: "Its fetch takes the event out of Redis, so until the handler ends the only copy is in the worker.",
    remedy: "Fetch with BLMOVE or a consumer group, and remove the event only after its handler has succeeded.",
};
const SAVED_AFTER_FETCH: Cause = Cause {
    id: "saved-after-fetch",
    seen: "Its fetch takes the event out of Redis, and the later command that saves a copy was not carried out.",
    remedy: "Take the event and save its copy in one command: BLMOVE, a script, or a read of a consumer group.",
};
const NO_ACK: Cause = Cause {
    id: "reads-with-noack",
    seen: "It reads with NOACK, so Redis does not keep the entry pending.",
    remedy: "Leave NOACK out, and send XACK after the handler has succeeded.",
};
const ACKNOWLEDGED_EARLY: Cause = Cause {
    id: "acknowledged-before-handler",
    seen: "It acknowledged the event before its handler had ended.",
    remedy: "Acknowledge an event only after its handler has succeeded.",
};
const REMOVED_EARLY: Cause = Cause {
    id: "removed-before-handler-ended",
    seen: "The event left Redis although its handler had not ended.",
    remedy: "Acknowledge an event only after its handler has succeeded. Libraries often call that a late acknowledgement.",
};
const ACKNOWLEDGED_FAILURE: Cause = Cause {
    id: "acknowledged-after-failure",
    seen: "It acknowledged the event although its handler had failed.",
    remedy: "Leave a failed event unacknowledged, or copy it to a retry or dead-letter key first.",
};
const ACKNOWLEDGED_UNSEEN: Cause = Cause {
    id: "acknowledged-without-handler",
    seen: "It acknowledged the event, and never called the handler for it.",
    remedy: "Acknowledge each event on its own after its handler has succeeded, also those of a batch and those that are claimed.",
};
const GROUP_AT_END: Cause = Cause {
    id: "group-created-at-end",
    seen: "It set the group's position to the end of the stream ($), after the events had been added.",
    remedy: "Create the group at 0, and never move its position.",
};
const READS_FROM_END: Cause = Cause {
    id: "reads-from-end",
    seen: "It read from the end of the stream ($), after the events had been added.",
    remedy: "Use a consumer group, or keep the id of the last event that is done and read on from there.",
};
const NEVER_CLAIMS: Cause = Cause {
    id: "never-claims",
    seen: "It never asked for pending entries: no XAUTOCLAIM, XCLAIM or XPENDING, and no read from 0.",
    remedy: "Call XAUTOCLAIM every few seconds, also when no new event arrives.",
};
const CLAIMS_ONLY_OWN: Cause = Cause {
    id: "reads-only-own-pending",
    seen: "It asks only for its own consumer's pending entries, and these were not among those that it got.",
    remedy: "Call XAUTOCLAIM every few seconds, which also takes over the entries of a consumer that has gone.",
};
const NEVER_ACKNOWLEDGED: Cause = Cause {
    id: "acknowledgement-missing",
    seen: "The event was done, but no acknowledgement reached Redis before it was delivered again.",
    remedy: "That is usual for at-least-once delivery: make the handler safe to run twice.",
};
const RETRIES_AT_ONCE: Cause = Cause {
    id: "retries-without-limit",
    seen: "It gave the same event to the handler again and again.",
    remedy: "Count each event's deliveries before the handler runs, and move it to a dead-letter key after a few.",
};
const TAKEN_WHILE_RUNNING: Cause = Cause {
    id: "taken-while-running",
    seen: "The second run began while the first was still inside its handler.",
    remedy: "Give each worker a name of its own in one group, and take over only what has been idle for longer than a handler takes.",
};
const NO_GROUP: Cause = Cause {
    id: "no-group-again",
    seen: "Redis answered NOGROUP, and it did not create the group again.",
    remedy: "At a NOGROUP reply, send XGROUP CREATE with the id 0 and MKSTREAM.",
};

pub(super) fn symptoms(history: &WorkHistory<'_>, terms: &Terms, fates: &Fates, trails: &Trails<'_>) -> Vec<Symptom> {
    let WorkHistory { record, work, wait, .. } = history;
    let explained = |kind, events: &[usize], why: fn(&WorkHistory<'_>, &Trail<'_>) -> Option<Cause>| {
        let mut causes = Vec::from_iter(events.iter().take(MAX_TRAILS).map(|it| why(history, &trails.of(*it))));
        if causes.contains(&Some(ACKNOWLEDGED_EARLY)) {
            // The rest of a batch was acknowledged in the same way, before its turn came.
            causes
                .iter_mut()
                .filter(|it| **it == Some(ACKNOWLEDGED_UNSEEN))
                .for_each(|it| *it = Some(ACKNOWLEDGED_EARLY));
        }
        causes.resize(events.len(), causes.last().copied().flatten());
        Symptom::by_cause(kind, causes)
    };
    let not_done = [&fates.lost, &fates.only_counted, &fates.held, &fates.parked].into_iter().flatten().copied();
    // To drop an event whose handler has failed is a choice, unless `retries` is promised.
    let is_dropped = |event: &usize| fate_of(history, *event).is_some_and(Fate::is_loss);
    let given_up = fates.not_retried.filter(|event| is_dropped(event) && terms.missing_promise().is_some());
    let not_done = Vec::from_iter(not_done.chain(fates.not_retried.filter(|_| given_up.is_none())));
    let with_fate = |fate| Vec::from_iter(not_done.iter().copied().filter(|it| fate_of(history, *it) == Some(fate)));

    let mut symptoms = Vec::new();
    if !wait.was_killed {
        symptoms.extend(explained(SymptomKind::Loses, &with_fate(Fate::Gone), why_lost));
        symptoms.extend(explained(SymptomKind::Skips, &with_fate(Fate::Skipped), why_lost));
    } else {
        symptoms.push(Symptom { kind: SymptomKind::IgnoresStop, events: 0, cause: None });
    }
    if record.was_overloaded {
        // A timeout then proves nothing.
    } else if wait.recovered.is_none() || !fates.waiting.is_empty() {
        symptoms.push(no_recovery(history, fates));
    } else if terms.plan.checks(super::RuleCheck::Redelivered) || history.faults.is_empty() {
        symptoms.extend(explained(SymptomKind::Holds, &with_fate(Fate::Held), why_held));
    }
    let always_failing = work.bad_event.filter(|bad| bad.badness == Badness::AlwaysFails && bad.calls > 0);
    let location = always_failing.and_then(|bad| wait.locations.get(&bad.number));
    if location.is_some_and(|location| matches!(location.fate, Fate::Gone | Fate::Skipped)) {
        symptoms.push(Symptom { kind: SymptomKind::DropsFailed, events: 1, cause: None });
    }
    symptoms.extend(explained(SymptomKind::DropsFailed, given_up.as_slice(), why_lost));
    symptoms.extend(explained(SymptomKind::Parks, &with_fate(Fate::Parked), |_, _| None));
    symptoms.extend(explained(SymptomKind::RedeliversLate, &fates.late, |_, _| None));
    symptoms.extend(explained(SymptomKind::RunsInTwoWorkers, &fates.shared, why_shared));
    let repeated = Vec::from_iter(fates.repeated.iter().copied().filter(|event| !fates.shared.contains(event)));
    symptoms.extend(explained(SymptomKind::Repeats, &repeated, why_repeated));
    let exits = record.exits().len();
    if exits > 0 && terms.plan.bad_event != Some(Badness::KillsWorker) {
        symptoms.push(Symptom { kind: SymptomKind::Exits, events: exits, cause: None });
    }
    let dropped = work.counted(record, wait.end).filter(|it| shown_fate(history, *it) == EventFate::LostByRedis);
    symptoms.extend(Symptom::by_cause(
        SymptomKind::LostByRedis,
        dropped.map(|it| record.events[it].dropped_by.map(why_redis_lost)),
    ));
    symptoms
}

fn why_lost(history: &WorkHistory<'_>, trail: &Trail<'_>) -> Option<Cause> {
    let Some(fetch) = trail.fetch() else {
        return trail.jump_to_end().map(|jump| if jump.is("XGROUP") { GROUP_AT_END } else { READS_FROM_END });
    };
    if has_arg(fetch, "NOACK") {
        return Some(NO_ACK);
    }
    let Some(removal) = trail.mentions.iter().rfind(|it| is_removal(it.command) && it.command.succeeded()) else {
        let copies = Vec::from_iter(trail.mentions.iter().filter(|it| !it.is_in_reply));
        let is_kept_elsewhere = copies.iter().any(|copy| was_carried_out(history, copy.command));
        if is_pop(fetch) && !is_kept_elsewhere && !copies.is_empty() && history.fetches_show_events {
            return Some(SAVED_AFTER_FETCH);
        }
        if is_pop(fetch) && (!is_kept_elsewhere || !history.fetches_show_events) {
            return Some(FETCH_REMOVES);
        }
        // An acknowledgement by a tag, or inside a script, does not name the event.
        let has_ended = trail.calls.iter().any(|call| call.ended_as(CallEnd::Done) || call.ended_as(CallEnd::Failed));
        return (!trail.calls.is_empty() && !has_ended).then_some(REMOVED_EARLY);
    };
    let removed = trail.time_of(removal.command);
    let mut ended_before = trail.calls.iter().filter_map(|call| call.end).filter(|(ended, _)| *ended <= removed);
    if trail.calls.is_empty() {
        Some(ACKNOWLEDGED_UNSEEN)
    } else {
        match ended_before.next_back() {
            Some((_, CallEnd::Failed)) => Some(ACKNOWLEDGED_FAILURE),
            Some(_) => Some(ACKNOWLEDGED_UNSEEN).filter(|_| trail.calls.len() == 1 && is_fetched_again(trail)),
            None => Some(ACKNOWLEDGED_EARLY),
        }
    }
}

/// A command that was only queued needs its `EXEC` too.
fn was_carried_out(history: &WorkHistory<'_>, command: &Command) -> bool {
    if !command.reply.as_ref().is_some_and(|reply| reply.starts_with(b"+QUEUED")) {
        return command.succeeded();
    }
    let mut later = history.commands.iter().skip_while(|other| !std::ptr::eq(**other, command));
    later.find(|other| other.connection == command.connection && other.is("EXEC")).is_some_and(|exec| exec.succeeded())
}

fn is_fetched_again(trail: &Trail<'_>) -> bool {
    trail.mentions.iter().filter(|mention| mention.is_in_reply).count() > 1
}

fn is_pop(command: &Command) -> bool {
    const NAMES: [&str; 13] = [
        "LPOP", "RPOP", "BLPOP", "BRPOP", "LMPOP", "BLMPOP", "SPOP", "ZPOPMIN", "ZPOPMAX", "BZPOPMIN", "BZPOPMAX",
        "ZMPOP", "BZMPOP",
    ];
    NAMES.iter().any(|name| command.is(name))
}

fn has_arg(command: &Command, word: &str) -> bool {
    (1..command.args.len()).any(|position| command.arg_is(position, word))
}

fn why_held(history: &WorkHistory<'_>, trail: &Trail<'_>) -> Option<Cause> {
    trail.fetch().filter(|fetch| fetch.is("XREADGROUP"))?;
    let is_sent = |names: &[&str]| history.commands.iter().any(|command| names.iter().any(|name| command.is(name)));
    if is_sent(&["XAUTOCLAIM", "XCLAIM", "XPENDING", "EVAL", "EVALSHA", "FCALL"]) {
        return None;
    }
    let mut reads = history.commands.iter().filter(|command| command.is("XREADGROUP"));
    if !reads.any(|read| !has_arg(read, ">") || has_arg(read, "CLAIM")) {
        return Some(NEVER_CLAIMS);
    }
    Some(CLAIMS_ONLY_OWN).filter(|_| !is_fetched_again(trail))
}

fn why_repeated(history: &WorkHistory<'_>, trail: &Trail<'_>) -> Option<Cause> {
    if why_shared(history, trail).is_some() {
        return Some(TAKEN_WHILE_RUNNING);
    }
    let second = trail.calls.iter().filter(|call| call.ended_as(CallEnd::Done)).nth(1)?;
    let mut removals = trail.mentions.iter().filter(|it| is_removal(it.command) && it.command.succeeded());
    let is_first_removal_late = removals.next().is_some_and(|first| trail.time_of(first.command) >= second.began);
    (is_first_removal_late && is_fetched_again(trail)).then_some(NEVER_ACKNOWLEDGED)
}

fn why_shared(_: &WorkHistory<'_>, trail: &Trail<'_>) -> Option<Cause> {
    let [first, second, ..] = &trail.calls[..] else { return None };
    first.end.is_some_and(|(ended, _)| second.began < ended).then_some(TAKEN_WHILE_RUNNING)
}

fn no_recovery(history: &WorkHistory<'_>, fates: &Fates) -> Symptom {
    if let Some(bad) = history.work.bad_event.filter(|bad| bad.badness != Badness::FailsOnce) {
        let cause = (bad.calls >= MANY_CALLS).then_some(RETRIES_AT_ONCE);
        return Symptom { kind: SymptomKind::Blocked, events: fates.waiting.len() + fates.held.len(), cause };
    }
    let stopped = history.wait.restart.as_ref().map(|restart| restart.stopped);
    let mut in_time = history.commands.iter().filter(|it| stopped.is_none_or(|stopped| history.time_of(it) < stopped));
    let last_read = in_time.rfind(|command| command.is("XREADGROUP") || command.is("XAUTOCLAIM"));
    let lacks_group = last_read.and_then(|read| read.error()).is_some_and(|error| error.starts_with("NOGROUP"));
    let wait = history.wait.began..stopped.unwrap_or(Time::LAST);
    let cause = lacks_group.then_some(NO_GROUP);
    let cause =
        cause.or_else(|| why_no_recovery(history.record, history.faults, history.commands.iter().copied(), wait));
    Symptom { kind: SymptomKind::DoesNotRecover, events: 0, cause }
}
