//! What a scenario records of a worker, as plain data, and which events it owes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::blackbox::Tokens;
use crate::blackbox::history::{Answer, Event, FaultSpan, Record, Time};
use crate::blackbox::stored::{Location, Start};
use crate::tap::Command;

/// A worker has recovered when it has done this many events that were sent after the fault.
pub(crate) const NEW_EVENTS: usize = 10;
pub(crate) const STOP_SIGNAL: &str = "stop signal";
pub(crate) const KILL: &str = "SIGKILL";
pub(super) const ALWAYS_FAILS: &str = "failing handler";
pub(super) const FAILS_ONCE: &str = "handler failed once";
pub(super) const MALFORMED: &str = "malformed entry";
pub(super) const SECOND_WORKER: &str = "second worker";

/// Whether a worker that declares `at_most_once` may lose to this fault what it has in its hands.
pub(crate) fn is_mishap(fault: &FaultSpan) -> bool {
    ![STOP_SIGNAL, ALWAYS_FAILS, FAILS_ONCE, MALFORMED, SECOND_WORKER].contains(&fault.name)
}

/// Whether an event was sent before the end of such a fault. Under `at_most_once` it may then stay held.
pub(crate) fn is_before_mishap(event: &Event, faults: &[FaultSpan]) -> bool {
    faults.iter().any(|fault| is_mishap(fault) && event.given <= fault.ended)
}

/// Everything that a verdict on a worker may depend on.
pub(crate) struct WorkHistory<'a> {
    pub(crate) tokens: &'a Tokens,
    pub(crate) record: &'a Record,
    pub(crate) work: &'a WorkRecord,
    pub(crate) faults: &'a [FaultSpan],
    /// What the worker sent, with the whole replies.
    pub(crate) commands: &'a [&'a Command],
    /// Whether the reply to a fetch shows its events: they are not fetched by name or encoded, and no command is forgotten.
    pub(crate) fetches_show_events: bool,
    /// The moment from which each [`Time`] counts.
    pub(crate) origin: Instant,
    /// The read before the worker started.
    pub(crate) start: &'a Start,
    pub(crate) wait: &'a Wait,
}

impl WorkHistory<'_> {
    pub(crate) fn time_of(&self, command: &Command) -> Time {
        Time::after(command.time.saturating_duration_since(self.origin))
    }
}

/// One event in one request to the handler.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub(crate) event: u32,
    /// 1 for the second worker.
    pub(crate) worker: u8,
    pub(crate) began: Time,
    /// None while the request is open.
    pub(crate) end: Option<(Time, CallEnd)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CallEnd {
    Done,
    /// The handler answered 500.
    Failed,
    /// The worker closed the connection before the answer.
    Abandoned,
}

impl Call {
    pub(crate) fn ended_as(&self, how: CallEnd) -> bool {
        self.end.is_some_and(|(_, end)| end == how)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Badness {
    AlwaysFails,
    FailsOnce,
    KillsWorker,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BadEvent {
    pub(crate) number: usize,
    pub(crate) badness: Badness,
    /// How often the handler has been given it.
    pub(crate) calls: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Done {
    first: Option<Time>,
    times: u16,
}

#[derive(Debug, Default)]
pub(crate) struct WorkRecord {
    pub(crate) calls: Vec<Call>,
    /// By the events' numbers, up to the last that is done.
    done: Vec<Done>,
    /// How many different events are done.
    pub(crate) done_count: usize,
    pub(crate) open_requests: usize,
    pub(crate) last_call: Option<Instant>,
    /// What was wrong with the last request that held no event, and how many there were.
    pub(crate) stray: Option<(String, usize)>,
    pub(crate) bad_event: Option<BadEvent>,
    /// The events whose handler takes a second.
    pub(crate) slow: BTreeSet<usize>,
    /// The worker may rightly have skipped the events before this one.
    pub(crate) first_owed: usize,
    /// The events that were sent only to wake a worker which had been told to stop.
    pub(crate) wakers: BTreeSet<usize>,
    /// The first event since Redis last forgot keys.
    pub(crate) first_kept: usize,
    /// Whether the sender's commands show its events, so that its word need not be taken.
    pub(crate) sender_shows_events: bool,
}

impl WorkRecord {
    pub(crate) fn end_call(&mut self, position: usize, at: Time, how: CallEnd) {
        self.calls[position].end = Some((at, how));
        if how != CallEnd::Done {
            return;
        }
        let event = self.calls[position].event as usize;
        self.done.resize(self.done.len().max(event + 1), Done::default());
        let done = &mut self.done[event];
        self.done_count += usize::from(done.times == 0);
        done.first.get_or_insert(at);
        done.times = done.times.saturating_add(1);
    }

    pub(crate) fn after_last_done(&self) -> usize {
        self.done.len()
    }

    pub(crate) fn done_at(&self, event: usize) -> Option<Time> {
        self.done.get(event)?.first
    }

    pub(crate) fn times_done(&self, event: usize) -> usize {
        self.done.get(event).map_or(0, |done| done.times.into())
    }

    pub(crate) fn is_done(&self, event: usize) -> bool {
        self.times_done(event) > 0
    }

    pub(crate) fn count_done(&self, events: Range<usize>) -> usize {
        (events.start..events.end.min(self.done.len())).filter(|event| self.is_done(*event)).count()
    }

    pub(crate) fn calls_of(&self, event: usize) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.event as usize == event)
    }

    pub(crate) fn badness(&self, event: usize) -> Option<Badness> {
        self.bad_event.filter(|bad| bad.number == event).map(|bad| bad.badness)
    }

    pub(crate) fn is_stored(&self, event: &Event) -> bool {
        event.answer == Answer::Acknowledged && (event.accepted.is_some() || !self.sender_shows_events)
    }

    /// The events before `end` that the scenario is about.
    pub(crate) fn counted<'a>(&'a self, record: &'a Record, end: usize) -> impl Iterator<Item = usize> + 'a {
        (self.first_owed..end).filter(|event| self.is_stored(&record.events[*event]) && !self.wakers.contains(event))
    }

    /// Those of them that are not done, although they could be.
    pub(crate) fn missing(&self, record: &Record, end: usize) -> BTreeSet<usize> {
        let mut missing = BTreeSet::new();
        for event in self.counted(record, end).filter(|event| !self.is_done(*event)) {
            let can_succeed = matches!(self.badness(event), None | Some(Badness::FailsOnce));
            if can_succeed && record.events[event].dropped_by.is_none() {
                missing.insert(event);
            }
        }
        missing
    }
}

/// What happened between the last fault and the verdict.
#[derive(Clone, Debug)]
pub(crate) struct Wait {
    /// The end of the last fault.
    pub(crate) began: Time,
    /// How long the worker had to recover.
    pub(crate) limit: Duration,
    /// The first event that was sent after the fault.
    pub(crate) first_new: usize,
    /// When it had done [`NEW_EVENTS`] new events.
    pub(crate) recovered: Option<Time>,
    /// Events from this one on were sent only to keep the worker going.
    pub(crate) end: usize,
    /// Where each event is that is not done.
    pub(crate) locations: BTreeMap<usize, Location>,
    /// The events that were still held or waiting when their time was over. What a restart did for them does not count.
    pub(crate) overdue: BTreeSet<usize>,
    pub(crate) restart: Option<Restart>,
    /// Whether the worker ignored its stop signal, so that it may have been killed with events in its hands.
    pub(crate) was_killed: bool,
}

/// The polite restart, which is made for events that are not done.
#[derive(Clone, Debug)]
pub(crate) struct Restart {
    pub(crate) stopped: Time,
    /// How far the data was aged meanwhile.
    pub(crate) age: Option<Duration>,
    /// The events that were held then.
    pub(crate) held: BTreeSet<usize>,
    /// Whether the new life has done any event.
    pub(crate) has_worked: bool,
}
