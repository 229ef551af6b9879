//! The row of a scenario in the result: how many events had each fate, and the timeline.

use super::fates::{Fates, fate_of};
use crate::blackbox::stored::{Fate, Locator};
use crate::blackbox::worker::history::WorkHistory;
use crate::model::measurement::{EventCounts, EventFate, Measurement, ProcessingCounts, Recovery, Timeline};

pub(super) fn measure(history: &WorkHistory<'_>, fates: &Fates) -> Measurement {
    let WorkHistory { record, work, wait, .. } = history;
    let mut counts = ProcessingCounts::default();
    for event in work.counted(record, wait.end) {
        let fate = shown_fate(history, event);
        counts.sent += 1;
        counts.repeated += usize::from(fate == EventFate::Repeated);
        *match fate {
            EventFate::Waiting => &mut counts.waiting,
            EventFate::Held => &mut counts.held,
            EventFate::Parked => &mut counts.parked,
            EventFate::Skipped => &mut counts.skipped,
            EventFate::Gone => &mut counts.gone,
            EventFate::LostByRedis => &mut counts.lost_by_redis,
            _ => &mut counts.done,
        } += 1;
    }
    let start = work.counted(record, wait.end).next().map_or(wait.began, |first| record.events[first].given);
    let sent = work.counted(record, wait.end);
    let marks = sent.map(|event| (record.events[event].given.since(start), shown_fate(history, event)));
    let faults = history.faults.iter().map(|it| (it.began.since(start), it.ended.since(start), it.name)).collect();
    Measurement {
        timeline: Timeline { marks: Timeline::marks_of(counts.sent, marks), faults },
        events: EventCounts::Processing(counts),
        recovery: recovery(history, fates),
        stored_in: Locator::queues(&history.start.snapshot).iter().take(1).map(|key| key.name_in_words()).collect(),
        ..Measurement::default()
    }
}

pub(super) fn shown_fate(history: &WorkHistory<'_>, event: usize) -> EventFate {
    match fate_of(history, event) {
        None if history.work.times_done(event) > 1 => EventFate::Repeated,
        None => EventFate::Done,
        Some(_) if history.record.events[event].dropped_by.is_some() => EventFate::LostByRedis,
        Some(Fate::Waiting) => EventFate::Waiting,
        Some(Fate::Held) => EventFate::Held,
        Some(Fate::Parked) => EventFate::Parked,
        Some(Fate::Skipped) => EventFate::Skipped,
        Some(Fate::Gone) => EventFate::Gone,
    }
}

/// The time until the first new event was done.
fn recovery(history: &WorkHistory<'_>, fates: &Fates) -> Recovery {
    let WorkHistory { work, wait, .. } = history;
    if history.faults.is_empty() {
        return Recovery::NoFault;
    }
    let first_done = (wait.first_new..wait.end).filter_map(|event| work.done_at(event)).min();
    match first_done.filter(|_| wait.recovered.is_some() && fates.waiting.is_empty()) {
        Some(done) => Recovery::After(done.since(wait.began)),
        None => Recovery::NotWithin(wait.limit),
    }
}
