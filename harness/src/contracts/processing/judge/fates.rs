//! What became of each event.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Terms;
use super::excuses::Excuses;
use super::trail::Trails;
use crate::blackbox::stored::Fate;
use crate::blackbox::worker::history::{Badness, WorkHistory};

/// If a busy machine has kept a slow event in flight for this long, another worker may rightly claim it.
const IN_FLIGHT: Duration = Duration::from_millis(1800);

/// Events are given by their numbers, in order. The first five lists have only those that are owed.
#[derive(Default)]
pub(super) struct Fates {
    /// Gone or skipped.
    pub(super) lost: Vec<usize>,
    /// Lost or held, but in the hands of a worker that declares `at_most_once`, or after its handler had timed out.
    pub(super) only_counted: Vec<usize>,
    pub(super) held: Vec<usize>,
    pub(super) waiting: Vec<usize>,
    pub(super) parked: Vec<usize>,
    /// The event whose handler failed once, unless it is done.
    pub(super) not_retried: Option<usize>,
    pub(super) repeated: Vec<usize>,
    /// Done only after the polite restart, although they were held before it.
    pub(super) late: Vec<usize>,
    /// The slow events that both workers have run.
    pub(super) shared: Vec<usize>,
}

/// None if the event was done in time.
pub(super) fn fate_of(history: &WorkHistory<'_>, event: usize) -> Option<Fate> {
    if history.work.is_done(event) && !history.wait.overdue.contains(&event) {
        return None;
    }
    Some(history.wait.locations.get(&event).map_or(Fate::Gone, |location| location.fate))
}

impl Fates {
    pub(super) fn of<'a>(history: &'a WorkHistory<'a>, terms: &Terms, trails: &'a Trails<'a>) -> Self {
        let WorkHistory { record, work, wait, .. } = history;
        let mut fates = Self::default();
        let excuses = Excuses::new(history, terms, trails);
        let not_done: BTreeSet<_> = &work.missing(record, wait.end) | &wait.overdue;
        for event in not_done {
            match fate_of(history, event) {
                None => {}
                Some(_) if work.badness(event) == Some(Badness::FailsOnce) => fates.not_retried = Some(event),
                Some(fate) if excuses.cover(event, fate) => fates.only_counted.push(event),
                Some(Fate::Gone | Fate::Skipped) => fates.lost.push(event),
                Some(Fate::Held) => fates.held.push(event),
                Some(Fate::Waiting) => fates.waiting.push(event),
                Some(Fate::Parked) => fates.parked.push(event),
            }
        }
        fates.repeated = work.counted(record, wait.end).filter(|event| work.times_done(*event) > 1).collect();
        let held_at_restart = wait.restart.iter().flat_map(|restart| &restart.held).copied();
        fates.late = held_at_restart.filter(|event| fate_of(history, *event).is_none()).collect();
        fates.shared = work.slow.iter().copied().filter(|event| is_run_by_both(history, trails, *event)).collect();
        fates
    }
}

fn is_run_by_both(history: &WorkHistory<'_>, trails: &Trails<'_>, event: usize) -> bool {
    let sent = history.record.events[event].given;
    let stopped = history.wait.restart.as_ref().map(|restart| restart.stopped);
    let mut calls = history.work.calls_of(event).filter(|call| stopped.is_none_or(|stopped| call.began < stopped));
    let Some(first) = calls.next() else { return false };
    let was_quick = first.end.is_some_and(|(ended, _)| ended.since(sent) < IN_FLIGHT);
    let Some(other) = calls.find(|call| call.worker != first.worker) else { return false };
    let second_fetch = trails.of(event).mentions.into_iter().filter(|mention| mention.is_in_reply).nth(1);
    let taken = second_fetch.map_or(other.began, |fetch| history.time_of(fetch.command));
    was_quick || taken.since(sent) < IN_FLIGHT
}
