//! The events that are not done, and are only counted.

use std::collections::HashSet;
use std::time::Duration;

use super::Terms;
use super::trail::Trails;
use crate::blackbox::history::{Ending, Time};
use crate::blackbox::stored::Fate;
use crate::blackbox::worker::history::{Call, CallEnd, KILL, STOP_SIGNAL, WorkHistory, is_before_mishap, is_mishap};

/// An event is no longer in a worker's hands when one of the next so many has been done for this long.
const NEXT_EVENTS: usize = 200;
const PASSED_OVER: Duration = Duration::from_secs(2);
/// A handler must be allowed one second. After longer, a worker may take its silence for a failure.
const HANDLER_TIMEOUT: Duration = Duration::from_millis(1500);

pub(super) struct Excuses<'a> {
    history: &'a WorkHistory<'a>,
    trails: &'a Trails<'a>,
    is_at_most_once: bool,
    mishaps: Vec<Mishap>,
    /// The events in a request that the handler has failed.
    failed: HashSet<usize>,
    /// Those in a request that the worker gave up on, because the answer was held for so long.
    timed_out: HashSet<usize>,
}

/// A time in which a worker may lose what it has fetched.
struct Mishap {
    began: Time,
    ended: Time,
}

impl<'a> Excuses<'a> {
    pub(super) fn new(history: &'a WorkHistory<'a>, terms: &Terms, trails: &'a Trails<'a>) -> Self {
        let calls = history.work.calls.iter();
        Self {
            history,
            trails,
            is_at_most_once: terms.at_most_once,
            mishaps: mishaps(history),
            failed: calls.clone().filter(|call| call.ended_as(CallEnd::Failed)).map(|it| it.event as usize).collect(),
            timed_out: calls.filter(|call| has_timed_out(history, call)).map(|it| it.event as usize).collect(),
        }
    }

    pub(super) fn cover(&self, event: usize, fate: Fate) -> bool {
        match fate {
            Fate::Waiting | Fate::Parked => false,
            _ if self.timed_out.contains(&event) => true,
            _ if !self.is_at_most_once => false,
            // These are not awaited.
            Fate::Held if is_before_mishap(&self.history.record.events[event], self.history.faults) => true,
            _ => self.failed.contains(&event) || self.was_in_hands(event),
        }
    }

    /// Whether the worker may have had the event when a fault or a kill met it.
    fn was_in_hands(&self, event: usize) -> bool {
        let history = self.history;
        let mut fetched = history.record.events[event].given;
        if history.fetches_show_events {
            let Some(fetch) = self.trails.fetch_of(event) else { return false };
            fetched = fetched.max(history.time_of(fetch));
            if fetch.answered.is_none() {
                return self.mishaps.iter().any(|mishap| fetched.since(mishap.ended) < PASSED_OVER);
            }
        }
        let next_done = (event + 1..event + NEXT_EVENTS).filter_map(|next| history.work.done_at(next));
        let passed_over = next_done.filter(|done| *done >= fetched).min();
        self.mishaps.iter().any(|mishap| {
            fetched <= mishap.ended && passed_over.is_none_or(|done| mishap.began.since(done) < PASSED_OVER)
        })
    }
}

fn mishaps(history: &WorkHistory<'_>) -> Vec<Mishap> {
    let faults = history.faults.iter().filter(|fault| is_mishap(fault));
    let mut mishaps = Vec::from_iter(faults.map(|fault| Mishap { began: fault.began, ended: fault.ended }));
    // A worker may exit because of a fault that it notices later.
    let Some(first) = mishaps.first().map(|first| first.began) else { return mishaps };
    for life in history.record.lives.iter().filter(|life| matches!(life.ending, Ending::Exited { .. })) {
        mishaps.extend(life.ended.filter(|ended| *ended >= first).map(|ended| Mishap { began: ended, ended }));
    }
    mishaps
}

/// Whether the worker closed the request late, and neither a signal nor its own exit made it.
fn has_timed_out(history: &WorkHistory<'_>, call: &Call) -> bool {
    let Some((closed, CallEnd::Abandoned)) = call.end else { return false };
    let signals = history.faults.iter().filter(|fault| fault.name == STOP_SIGNAL || fault.name == KILL);
    let is_signalled = signals.into_iter().any(|fault| (fault.began..=fault.ended).contains(&closed));
    let mut ends = history.record.lives.iter().filter_map(|life| life.ended);
    let has_exited = ends.any(|ended| ended >= call.began && ended.since(closed) < PASSED_OVER);
    closed.since(call.began) > HANDLER_TIMEOUT && !is_signalled && !has_exited
}
