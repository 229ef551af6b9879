//! The first part of the wait after the last fault, in which the worker has its time to do new events.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::history::{Badness, NEW_EVENTS, Wait};
use super::workload;
use crate::blackbox::history::Time;
use crate::blackbox::{Pace, Recorder};
use crate::model::error::Stop;

pub(super) const MOMENT: Duration = Duration::from_millis(50);
/// A worker that has done an old event this recently is working through a backlog.
pub(super) const STILL_WORKING: Duration = Duration::from_secs(2);
/// Up to this, `redelivers_within` passes in real time.
const LONGEST_REAL_TIME: Duration = Duration::from_secs(30);
/// Each costs a start, and where nothing is promised these show enough.
const MEASURED_CRASHES: usize = 5;

/// How long to wait, beyond the recorder's own limits.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    pub(crate) redelivers_within: Option<Duration>,
    /// How long a held event is awaited after the restart. None if held events are not judged.
    pub(crate) after_restart: Option<Duration>,
    /// Whether the result is only measured, for lack of a promise. Each wait is then short.
    pub(crate) is_brief: bool,
    /// Whether an event must not be done twice, so that it matters if one that is done is still held.
    pub(crate) forbids_repeats: bool,
    /// Whether the events that were sent before the end of the fault may stay held.
    pub(crate) is_at_most_once: bool,
}

impl Patience {
    pub(super) fn real_time(self) -> Option<Duration> {
        self.redelivers_within.filter(|time| *time <= LONGEST_REAL_TIME)
    }
}

/// Notices whether a number still grows.
pub(super) struct Progress {
    count: usize,
    at: Option<Time>,
}

impl Progress {
    pub(super) fn from(count: usize) -> Self {
        Self { count, at: None }
    }

    pub(super) fn is_going_on(&mut self, recorder: &Recorder, count: usize) -> bool {
        let now = recorder.ledger.now();
        if std::mem::replace(&mut self.count, count) < count {
            self.at = Some(now);
        }
        self.at.is_some_and(|at| recorder.running_time(at, now) < STILL_WORKING + 2 * recorder.latency)
    }
}

/// How many events before `first_new` are done, and how many of the new ones that a recovery takes.
pub(super) fn done_around(recorder: &Recorder, first_new: usize) -> (usize, usize) {
    let work = &recorder.ledger.lock().work;
    let new = work.count_done(first_new..usize::MAX);
    (work.done_count - new, new.min(NEW_EVENTS))
}

pub(super) fn has_crashed_enough(recorder: &Recorder, patience: Patience) -> bool {
    let bad_event = recorder.ledger.lock().work.bad_event;
    patience.is_brief
        && bad_event.is_some_and(|bad| bad.badness == Badness::KillsWorker && bad.calls > MEASURED_CRASHES)
}

/// Sends events until the worker has done enough new ones, or its time is over.
pub(super) async fn await_recovery(recorder: &mut Recorder, patience: Patience) -> Result<Wait, Stop> {
    let (began, first_new) = recorder.faults.ended().unwrap_or((recorder.ledger.now(), recorder.given()));
    let limit = recorder.recovery_limit();
    recorder.feed.let_events_flow();
    let (old, new) = done_around(recorder, first_new);
    let mut progress = Progress::from(old + new);
    let recovered = loop {
        // A worker that is away would only pile up a backlog.
        let is_away = recorder.given() > recorder.feed.handled() + 2 * NEW_EVENTS;
        recorder.feed.set_pace(if is_away { Pace::Slow } else { Pace::Normal });
        let (old, new) = done_around(recorder, first_new);
        let now = recorder.ledger.now();
        if new == NEW_EVENTS {
            break Some(now);
        }
        let is_over = !progress.is_going_on(recorder, old + new) && recorder.running_time(began, now) > limit;
        if is_over || has_crashed_enough(recorder, patience) {
            workload(recorder).sender.check().await?;
            break None;
        }
        recorder.make_room_if_idle(progress.at.unwrap_or(began));
        recorder.feed.pass(MOMENT).await?;
    };
    recorder.feed.set_pace(Pace::Slow);
    workload(recorder).sender.finish().await?;
    Ok(Wait {
        began,
        limit,
        first_new,
        recovered,
        end: recorder.given(),
        locations: BTreeMap::new(),
        overdue: BTreeSet::new(),
        restart: None,
        was_killed: false,
    })
}
