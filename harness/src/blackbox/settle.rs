//! The wait between the last fault and the last read, which decides what may be called lost.
//!
//! The program gets all its time to recover, goes quiet, and is stopped politely. If an owed event is missing then, the
//! program is started again on the healthy server and stores later ones. It may have saved the event for that life.
//!
//! A quiet program gets all its time too. One that has dropped an event looks the same as one that has saved it for a late
//! retry, even after a stop and a new start. So a long wait is not cut short, but other scenarios run beside it.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::history::{EVENTS_IN_A_ROW, Ending, History, RecoveryWait};
use super::patience::{Limits, Patience, Standing};
use super::stored::{Snapshot, Survey};
use super::{Pace, Recorder, worker};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::system::processes::Signal;
use crate::tap::Tap;

const QUIET: Duration = Duration::from_secs(1);
/// A program that is working through a backlog is not cut off while it has stored an event this recently.
const STILL_WORKING: Duration = Duration::from_secs(2);
/// How long a program may take to notice that its input has ended, or a SIGTERM, when it has nothing to finish.
pub(super) const GRACE: Duration = Duration::from_secs(5);
/// The pause between two reads in a long wait.
const LONG_PAUSE: Duration = Duration::from_millis(500);
/// With a backlog of more events than this, the server is not read while the program is still writing.
const LARGE_BACKLOG: usize = 500;

struct Waited {
    wait: RecoveryWait,
    has_recovered: bool,
    /// Whether events were missing for the whole time that they had to turn up.
    has_old_gaps: bool,
}

/// Ends the scenario, and hands its history to a judge.
pub(crate) async fn settle<T>(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    judge: impl FnOnce(&History<'_>) -> T,
) -> Result<T, Stop> {
    recorder.learn(context).await?;
    let (began, first_new) = recorder.faults.ended().unwrap_or((recorder.ledger.now(), recorder.given()));
    let wait = RecoveryWait { began, ended: began, limit: recorder.recovery_limit(), first_new };
    let first = await_recovery(recorder, context, wait, recorder.setup.loss_limit).await?;
    let mut last = stop(recorder, context, first.has_recovered).await?;

    if standing(recorder, &recorder.survey(&last), usize::MAX).missing > 0 {
        recorder.feed.supervisor.start();
        let began = recorder.ledger.now();
        let loss_limit = recorder.setup.loss_limit;
        let wait = RecoveryWait { began, ended: began, limit: loss_limit, first_new: recorder.given() };
        let gap_limit = if first.has_old_gaps { Duration::ZERO } else { loss_limit };
        let second = await_recovery(recorder, context, wait, gap_limit).await?;
        last = stop(recorder, context, second.has_recovered).await?;
        forget_last_probes(recorder, &last, wait.first_new);
    }
    Ok(recorder.with_history(first.wait, &last, judge))
}

/// The second life's last events would need a third life to show whether they are lost. They were only there to be later.
fn forget_last_probes(recorder: &Recorder, last: &Snapshot, first_probe: usize) {
    let survey = recorder.survey(last);
    let given = recorder.given();
    let after_stored = (first_probe..given).rfind(|event| survey.presence(*event).is_stored());
    recorder.ledger.forget(after_stored.map_or(first_probe, |event| event + 1)..given);
}

fn standing(recorder: &Recorder, survey: &Survey<'_>, end: usize) -> Standing {
    let now = recorder.ledger.now();
    let record = &recorder.ledger.lock().record;
    let owed = record.owed();
    let mut standing = Standing::default();
    for (number, event) in record.events.iter().enumerate().take(end) {
        let is_stored = survey.presence(number).is_stored();
        standing.stored += usize::from(is_stored);
        standing.missing += usize::from(owed[number] && !is_stored && !record.is_excused(event));
        standing.unanswered += usize::from(record.is_unanswered_at(event, now));
    }
    standing
}

/// Sends events until the program has recovered and has settled the earlier ones, or its time is over.
async fn await_recovery(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    wait: RecoveryWait,
    gap_limit: Duration,
) -> Result<Waited, Stop> {
    recorder.feed.set_pace(Pace::Normal);
    let end = recorder.given().max(wait.first_new + EVENTS_IN_A_ROW);
    let next_within = STILL_WORKING + 2 * recorder.latency;
    // A program that has begun to store new events gets its whole time again for the 20, or twice what it usually needs.
    let usual_time = Duration::from_secs(EVENTS_IN_A_ROW as u64) / recorder.feed.pacer.peak() as u32;
    let time_for_streak = wait.limit.max(2 * usual_time + next_within);
    let limits = Limits { recovery: wait.limit, gaps: gap_limit, next_event: next_within, streak: time_for_streak };
    let mut patience = Patience::new(wait.began, limits);
    let mut recovered_at = None;
    loop {
        wait_out_backlog(recorder, end).await?;
        let asked = recorder.ledger.now();
        let snapshot = recorder.wait_and_read(context).await?;
        let survey = recorder.survey(&snapshot);
        let now = recorder.ledger.now();
        let streak = recorder.ledger.lock().record.streak(wait.first_new, now);
        let has_recovered = streak.is_recovery();
        // Until the program has recovered, only its old events are a backlog.
        let standing = standing(recorder, &survey, if has_recovered { end } else { wait.first_new });
        patience.note_read(now, streak, standing);
        if patience.is_over(|since| recorder.running_time(since, asked)) {
            if let Some(stall) = recorder.feed.supervisor.stalled_feed().filter(|_| !has_recovered) {
                return Err(Stop::Error(stall));
            }
            let has_old_gaps = has_recovered && standing.missing > 0;
            return Ok(Waited { wait: RecoveryWait { ended: now, ..wait }, has_recovered, has_old_gaps });
        }
        if has_recovered {
            recovered_at.get_or_insert(now);
        }
        if recovered_at.is_some_and(|at| now.since(at) > next_within) {
            recorder.feed.set_pace(Pace::Slow);
        }
        recorder.make_room_if_idle(patience.idle_since());
        // A pause just before the end would give the program more than its time.
        let is_nearly_over = patience.is_over(|since| recorder.running_time(since, now) + LONG_PAUSE);
        if recorder.has_waited_long(patience.idle_since()) && !is_nearly_over {
            recorder.feed.pass(LONG_PAUSE).await?;
        }
    }
}

/// Reading many events again and again would only slow the program down.
async fn wait_out_backlog(recorder: &mut Recorder, end: usize) -> Result<(), Stop> {
    while recorder.feed.handled() + LARGE_BACKLOG < end.min(recorder.given())
        && recorder.feed.wire.progress.last_accepted.is_some_and(|at| at.elapsed() < QUIET)
    {
        recorder.feed.pass(QUIET / 10).await?;
    }
    Ok(())
}

/// Lets the program finish with the events that it has, stops it, and reads the server.
pub(super) async fn stop(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    is_working: bool,
) -> Result<Snapshot, Stop> {
    recorder.feed.set_pace(Pace::Paused);
    if recorder.is_for_worker() {
        worker::stop_politely(recorder, context, is_working).await?;
        return recorder.read(context).await;
    }
    let owes_events = drain(recorder, context, is_working).await?;
    let tap = context.servers.tap();
    if !is_working && !owes_events {
        recorder.feed.supervisor.end_life(Ending::Stopped);
    } else if !stop_politely(recorder, tap, is_working, owes_events).await {
        kill(recorder, context);
    }
    let tap = context.servers.tap();
    let carried_out = async {
        tap.all_disconnected().await;
        tap.settled().await;
    };
    let _ = timeout(QUIET, carried_out).await;
    recorder.read(context).await
}

/// Waits until the program has settled every event, or has gone quiet. Returns whether it still owes any.
async fn drain(recorder: &mut Recorder, context: &mut ScenarioContext, is_working: bool) -> Result<bool, Stop> {
    let patience = if is_working { QUIET + 2 * recorder.latency } else { Duration::ZERO };
    let mut last_progress = Instant::now();
    let mut earlier = Standing::default();
    loop {
        let asked = Instant::now();
        let snapshot = recorder.wait_and_read(context).await?;
        let standing = standing(recorder, &recorder.survey(&snapshot), usize::MAX);
        if earlier.advance_to(standing) && is_working {
            last_progress = Instant::now();
        }
        if standing.missing + standing.unanswered == 0 || asked >= last_progress + patience {
            return Ok(standing.missing > 0);
        }
    }
}

/// Ends the program's input, and then sends SIGTERM. Returns whether it ended.
async fn stop_politely(recorder: &mut Recorder, tap: &Tap, is_working: bool, owes_events: bool) -> bool {
    if recorder.feed.supervisor.end_input().await && await_end(recorder, GRACE).await {
        return true;
    }
    recorder.feed.supervisor.signal(Signal::Terminate);
    if await_end(recorder, GRACE).await {
        return true;
    }
    if !is_working {
        // It may be holding on to its events until a dead connection fails, which in the end it would.
        let _ = timeout(QUIET, tap.cut_all()).await;
    }
    owes_events && await_end(recorder, recorder.setup.loss_limit).await
}

/// Ends a program that has ignored SIGTERM.
pub(super) fn kill(recorder: &mut Recorder, context: &mut ScenarioContext) {
    recorder.feed.supervisor.end_life(Ending::Killed);
    context.warnings.push("the program ignored SIGTERM, and had to be killed".into());
}

/// Waits for the end of a program that was asked to end. One that is still storing its backlog gets more time.
pub(super) async fn await_end(recorder: &mut Recorder, patience: Duration) -> bool {
    /// Commands that show no events may be a heartbeat, so they do not keep the program alive for ever.
    const LONGEST_UNSEEN_FLUSH: Duration = Duration::from_secs(120);
    let began = Instant::now();
    while timeout(QUIET / 10, recorder.feed.supervisor.ended()).await.is_err() {
        let wire = &mut recorder.feed.wire;
        wire.catch_up();
        let is_unseen = !wire.shows_events() && began.elapsed() < LONGEST_UNSEEN_FLUSH;
        let last_progress = if is_unseen { wire.progress.last_write } else { wire.progress.last_accepted };
        let is_flushing = last_progress.is_some_and(|at| at.elapsed() < STILL_WORKING + 2 * recorder.latency);
        if began.elapsed() > patience && !is_flushing {
            return false;
        }
    }
    true
}
