//! Sending the worker SIGKILL or its stop signal, waiting until it has gone, and starting it again.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::history::{KILL, STOP_SIGNAL};
use super::moments::{enter_handler_again, hold_events, let_handler_answer};
use super::workload;
use crate::blackbox::Recorder;
use crate::blackbox::faults::{OUT_OF_REACH, note_fault};
use crate::blackbox::history::{Ending, Time};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::system::processes::Signal;

const MOMENT: Duration = Duration::from_millis(50);
/// A worker that is still there after this long may be blocked in a read, and look at the signal only after that.
const BLOCKED: Duration = Duration::from_secs(3);
const CLOSING: Duration = Duration::from_secs(2);

pub(super) struct Signalled {
    at: Time,
    is_kill: bool,
    /// The event whose handler it was inside.
    interrupted: Option<usize>,
    has_ended: bool,
}

/// The worker stays stopped until [`start_again`].
pub(crate) async fn signal(recorder: &mut Recorder, context: &mut ScenarioContext, is_kill: bool) -> Result<(), Stop> {
    hold_events(recorder).await?;
    let interrupted = workload(recorder).handler.held_event();
    let signal = if is_kill { Signal::Kill } else { workload(recorder).stop_signal };
    recorder.feed.supervisor.started().await?;
    recorder.feed.supervisor.signal(signal);
    context.servers.tap().note(if is_kill { "the worker is killed" } else { "the worker gets its stop signal" });
    workload(recorder).signalled =
        Some(Signalled { at: recorder.ledger.now(), is_kill, interrupted, has_ended: false });
    if is_kill {
        await_signalled_end(recorder, context).await?;
    }
    if !recorder.faults.is_lasting() {
        context.servers.tap().heal();
    }
    Ok(())
}

/// Waits for the end that [`signal`] has asked for. If the worker has to be killed, what it loses proves nothing.
pub(super) async fn await_signalled_end(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    let Some(signalled) = workload(recorder).signalled.as_mut().filter(|it| !it.has_ended) else { return Ok(()) };
    signalled.has_ended = true;
    if !signalled.is_kill {
        let_handler_answer(recorder);
    }
    workload(recorder).is_held = true;
    if !await_end(recorder, context, true).await? {
        return Err(Stop::Error(ignores_stop_signal(recorder)));
    }
    let_handler_answer(recorder);
    Ok(())
}

/// With `enters_handler`, the handler's answer is held when the event that the signal interrupted comes back.
pub(crate) async fn start_again(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    enters_handler: bool,
) -> Result<(), Stop> {
    await_signalled_end(recorder, context).await?;
    let Some(signalled) = workload(recorder).signalled.take() else { return Ok(()) };
    recorder.feed.supervisor.start();
    note_fault(recorder, signalled.at, if signalled.is_kill { KILL } else { STOP_SIGNAL });
    match signalled.interrupted.filter(|_| enters_handler) {
        Some(event) => enter_handler_again(recorder, event).await,
        None => Ok(()),
    }
}

/// Stops the worker, and a second one, with no event on its way. Returns false if it had to be killed.
pub(in crate::blackbox) async fn stop_politely(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    is_working: bool,
) -> Result<bool, Stop> {
    hold_events(recorder).await?;
    let signal = workload(recorder).stop_signal;
    if let Some(second) = &mut workload(recorder).second {
        second.signal(signal);
    }
    recorder.feed.supervisor.started().await?;
    recorder.feed.supervisor.signal(signal);
    let has_ended = await_end(recorder, context, is_working).await?;
    if !has_ended {
        context.warnings.push(ignores_stop_signal(recorder));
    }
    Ok(has_ended)
}

fn ignores_stop_signal(recorder: &mut Recorder) -> String {
    format!(
        "the worker ignores its stop signal: it was still running {} s after {}, and had to be killed. If it stops on \
         another signal, set stop_signal in its profile; if it needs longer, raise --timeout",
        recorder.timeout.as_secs_f64(),
        workload(recorder).stop_signal.name(),
    )
}

fn is_running(recorder: &mut Recorder) -> bool {
    !recorder.feed.supervisor.is_stopped() || workload(recorder).second.as_ref().is_some_and(|it| !it.is_stopped())
}

/// Waits until the worker's processes and connections have gone. Returns false if it had to be killed.
async fn await_end(recorder: &mut Recorder, context: &ScenarioContext, is_working: bool) -> Result<bool, Stop> {
    let tap = context.servers.tap();
    let began = Instant::now();
    let mut next_nudge = BLOCKED;
    while is_running(recorder) && began.elapsed() < recorder.timeout {
        if began.elapsed() > next_nudge && !recorder.faults.is_lasting() {
            if !is_working && next_nudge == BLOCKED {
                // It may be waiting on a dead connection, which in the end would fail.
                tap.cut_all_but(&workload(recorder).sender.connections()).await;
            }
            wake(recorder)?;
            next_nudge += Duration::from_secs(1);
        }
        recorder.feed.pass(MOMENT).await?;
    }
    let has_ended = !is_running(recorder);
    recorder.feed.supervisor.end_life(Ending::Killed);
    workload(recorder).second = None;

    let shares_tap = !workload(recorder).sender.connections().is_empty();
    let _ = timeout(if shares_tap { 4 * MOMENT } else { CLOSING }, tap.all_disconnected()).await;
    let _ = timeout(CLOSING, tap.settled()).await;
    let ended = Instant::now();
    while recorder.ledger.lock().work.open_requests > 0 {
        if ended.elapsed() > 2 * CLOSING {
            return Err(Stop::error(OUT_OF_REACH));
        }
        tokio::time::sleep(MOMENT / 5).await;
    }
    Ok(has_ended)
}

/// Sends an event to a worker that has been told to stop. It owes that event only if its stop is what the scenario tests.
fn wake(recorder: &mut Recorder) -> Result<(), Stop> {
    let event = recorder.given();
    if !recorder.feed.wire.tap.has_abandoned_command() {
        workload(recorder).sender.offer(1)?;
    }
    if workload(recorder).signalled.is_none() {
        let given = recorder.given();
        recorder.ledger.lock().work.wakers.extend(event..given);
    }
    Ok(())
}
