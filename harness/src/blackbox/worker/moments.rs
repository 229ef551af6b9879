//! Keeping events back while a fault is put in place, and bringing the worker to the moment that the fault is to meet.

use std::time::{Duration, Instant};

use super::{BURST, workload};
use crate::blackbox::faults::{self, fire_at_step, hold_everything, note_fault};
use crate::blackbox::{Pace, Recorder};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::tap::Effect;

/// A fault that is about one event meets the third of this many, so that a batch has events before it and after it.
pub(super) const BATCH: usize = 8;
pub(super) const IN_BATCH: usize = 2;
const MOMENT: Duration = Duration::from_millis(10);
const QUIET: Duration = Duration::from_millis(100);
const LONG_QUIET: Duration = Duration::from_secs(1);
const LONGEST_BACKLOG: Duration = Duration::from_secs(5);
/// What a worker gets to fetch ahead, or to acknowledge too early.
const INSIDE: Duration = Duration::from_millis(250);
/// A worker with a longer timeout is killed without its redelivered event.
const REDELIVERY: Duration = Duration::from_secs(6);

pub(in crate::blackbox) fn is_inside_handler(recorder: &Recorder) -> bool {
    recorder.feed.workload.as_ref().is_some_and(|workload| workload.handler.is_holding())
}

pub(crate) fn let_handler_answer(recorder: &mut Recorder) {
    workload(recorder).handler.hold(0..0);
}

/// Sends no more events until the fault is over, and waits until the worker has come to rest. It does nothing for a writer.
pub(in crate::blackbox) async fn hold_events(recorder: &mut Recorder) -> Result<(), Stop> {
    let quiet = if is_inside_handler(recorder) { QUIET } else { LONG_QUIET };
    hold_until_quiet(recorder, quiet).await
}

/// A worker that has not done the last event is at rest once it has not called the handler for `quiet`.
async fn hold_until_quiet(recorder: &mut Recorder, quiet: Duration) -> Result<(), Stop> {
    let Some(workload) = &mut recorder.feed.workload else { return Ok(()) };
    let quiet = if std::mem::replace(&mut workload.is_held, true) { QUIET } else { quiet };
    workload.sender.finish().await?;
    let began = Instant::now();
    while began.elapsed() < LONGEST_BACKLOG {
        recorder.feed.pass(QUIET / 4).await?;
        let needed = if recorder.feed.handled() >= recorder.given() { QUIET } else { quiet };
        let last_call = recorder.ledger.lock().work.last_call;
        if last_call.map_or(began, |at| at.max(began)).elapsed() > needed {
            break;
        }
    }
    Ok(())
}

/// [`hold_events`], after a last burst. One of the worker's commands is held, so those events wait during the fault.
pub(in crate::blackbox) async fn leave_events_waiting(recorder: &mut Recorder) -> Result<(), Stop> {
    let Some(workload) = &mut recorder.feed.workload else { return Ok(()) };
    if !workload.is_held {
        workload.sender.store(BURST).await?;
    }
    hold_until_quiet(recorder, 2 * QUIET).await
}

/// Sets a rule while the worker is at rest, and then sends a batch. So the rule meets the start of that batch in every run.
/// For a writer, in a rush of events, and during another fault it only sets the rule.
pub(in crate::blackbox) async fn set_before_batch<T>(
    recorder: &mut Recorder,
    set: impl FnOnce() -> T,
) -> Result<T, Stop> {
    let is_busy = is_inside_handler(recorder) || recorder.faults.is_lasting() || recorder.feed.pacer.is_rushing();
    if !recorder.is_for_worker() || is_busy {
        return Ok(set());
    }
    hold_events(recorder).await?;
    let fired = set();
    workload(recorder).sender.store(BATCH).await?;
    recorder.feed.let_events_flow();
    Ok(fired)
}

/// Waits until the worker has done an event since the last fault. False if it is stuck.
pub(super) async fn await_work(recorder: &mut Recorder) -> Result<bool, Stop> {
    let delayed = recorder.faults.first_new();
    recorder.send_while(|recorder| recorder.feed.handled() <= delayed).await?;
    Ok(!recorder.is_stuck())
}

/// Holds the events and the worker's commands, so that the next events reach it as a batch once the tap is healed. False
/// if it is stuck.
pub(super) async fn prepare_batch(recorder: &mut Recorder, context: &ScenarioContext) -> Result<bool, Stop> {
    if !await_work(recorder).await? {
        return Ok(false);
    }
    hold_events(recorder).await?;
    hold_everything(&context.servers).await;
    Ok(true)
}

/// Waits until the worker has caused something. If that takes long, events flow, since it may wait for a full batch. False
/// if it never does, and then the remaining faults are skipped.
pub(super) async fn await_worker(
    recorder: &mut Recorder,
    has_happened: impl Fn(&Recorder) -> bool,
) -> Result<bool, Stop> {
    let began = recorder.ledger.now();
    let mut wait = recorder.begin_wait();
    while !has_happened(recorder) {
        let waited = recorder.ledger.now().since(began);
        let is_backlog = recorder.ledger.lock().work.last_call.is_some_and(|at| at.elapsed() < Duration::from_secs(1));
        if waited > Duration::from_millis(1500) && !is_backlog {
            recorder.feed.let_events_flow();
        }
        if recorder.gives_up(&mut wait) {
            recorder.feed.let_events_flow();
            return Ok(false);
        }
        recorder.feed.pass(MOMENT).await?;
    }
    Ok(true)
}

fn held_event(recorder: &Recorder) -> Option<usize> {
    recorder.feed.workload.as_ref()?.handler.held_event()
}

/// A worker that cannot read such replies has not recovered, so this counts as a fault.
pub(crate) async fn split_replies(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    faults::split_replies(recorder, context).await?;
    note_fault(recorder, recorder.ledger.now(), "replies in pieces");
    Ok(())
}

/// Sends a batch, and holds the handler's answer in the middle of it.
pub(crate) async fn enter_handler(recorder: &mut Recorder, context: &ScenarioContext) -> Result<(), Stop> {
    if !prepare_batch(recorder, context).await? {
        return Ok(());
    }
    let first = recorder.given();
    workload(recorder).handler.hold(first + IN_BATCH..usize::MAX);
    workload(recorder).sender.store(BATCH).await?;
    context.servers.tap().heal();
    if !await_worker(recorder, |recorder| held_event(recorder).is_some()).await? {
        let_handler_answer(recorder);
        return Ok(());
    }
    workload(recorder).is_held = true;
    recorder.feed.pass(INSIDE).await
}

/// For a worker that has been started again: holds the handler's answer if `event` comes back soon.
pub(super) async fn enter_handler_again(recorder: &mut Recorder, event: usize) -> Result<(), Stop> {
    workload(recorder).handler.hold(event..event + 1);
    let pace = recorder.feed.set_pace(Pace::Slow);
    let began = recorder.ledger.now();
    while held_event(recorder).is_none() && recorder.running_time(began, recorder.ledger.now()) < REDELIVERY {
        recorder.feed.pass(MOMENT).await?;
    }
    recorder.feed.set_pace(pace);
    workload(recorder).is_held = true;
    recorder.feed.pass(INSIDE).await
}

/// Holds the acknowledgement of an event that is done. For a worker that sends none, it holds the next fetch.
pub(crate) async fn hold_acknowledgement(recorder: &mut Recorder, context: &ScenarioContext) -> Result<(), Stop> {
    let steps = &workload(recorder).steps;
    let step = if steps.others.is_empty() { 0 } else { steps.fetches.len() };
    fire_at_step(recorder, &context.servers, step, Effect::Pause).await.map(drop)
}
