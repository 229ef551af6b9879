//! Sending the program a signal at each moment at which it may hold an event, and starting it again.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::aim::{await_rule, fire_at_step};
use super::note_fault;
use crate::blackbox::history::Time;
use crate::blackbox::settle::{GRACE, await_end, kill};
use crate::blackbox::{Pace, Recorder};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::system::processes::Signal;
use crate::tap::{Effect, Rule};

/// How long events pile up in the program while it waits for a reply.
const PILING_UP: Duration = Duration::from_millis(250);
pub(in crate::blackbox) const OUT_OF_REACH: &str = "a signal does not reach the process that uses Redis, as behind `docker run` or ssh; \
    run the program itself or as \"A program in a container\" in the manual says, or leave these scenarios out with --filter or --tags";

pub(super) struct Signalled {
    at: Time,
    signal: Signal,
}

#[derive(Clone, Copy)]
enum Moment {
    /// The server has applied this step of an event, and the program waits for the reply.
    DuringWrite(usize),
    /// It has just acknowledged an event, or read one if it does not acknowledge.
    AfterAcknowledgement,
    /// The next write after a late reply. A program that reads ahead then holds what has piled up meanwhile.
    InBacklog,
    BetweenWrites,
}

/// The program is started again between the moments, and stays stopped after the last. During a lasting fault the
/// signal comes once, and at once.
pub(crate) async fn signal(recorder: &mut Recorder, context: &mut ScenarioContext, signal: Signal) -> Result<(), Stop> {
    recorder.learn(context).await?;
    if recorder.faults.is_lasting() {
        return send(recorder, signal).await;
    }
    let mut moments = vec![Moment::AfterAcknowledgement, Moment::BetweenWrites];
    moments.extend((!recorder.ledger.acknowledges()).then_some(Moment::InBacklog));
    moments.extend((0..recorder.feed.wire.writes.steps()).map(Moment::DuringWrite));
    for moment in moments {
        // Each further signal that it ignores would take as long, and show no more.
        if recorder.faults.signalled.is_some() && !end_life(recorder, context).await {
            break;
        }
        start_again(recorder, context).await?;
        if recorder.is_stuck() {
            break;
        }
        signal_at(recorder, context, signal, moment).await?;
    }
    Ok(())
}

/// Notes it if no signal would reach the program, and then skips every fault. It must be called before the first.
pub(crate) async fn check_reach(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    recorder.learn(context).await?;
    let tap = context.servers.tap();
    // While a write is held, the program has a connection.
    if recorder.is_stuck() || !fire_at_step(recorder, &context.servers, 0, Effect::Pause).await? {
        return Ok(());
    }
    let port = tap.inspect(|commands| {
        commands.iter().rfind(|command| recorder.feed.wire.writes.includes(command)).map(|write| write.port)
    });
    if recorder.feed.supervisor.is_out_of_reach(port.unwrap_or(recorder.target.port)) {
        recorder.faults.missed = Some(OUT_OF_REACH.into());
        recorder.faults.skip_the_rest(recorder.ledger.now(), recorder.given());
    }
    tap.heal();
    recorder.feed.let_events_flow();
    Ok(())
}

async fn signal_at(
    recorder: &mut Recorder,
    context: &ScenarioContext,
    signal: Signal,
    moment: Moment,
) -> Result<(), Stop> {
    let tap = context.servers.tap();
    let step = if let Moment::DuringWrite(step) = moment { step } else { 0 };
    // This also waits until a new life is at work.
    if !fire_at_step(recorder, &context.servers, step, Effect::LateReply).await? {
        return Ok(());
    }
    match moment {
        Moment::DuringWrite(_) => recorder.feed.pass(PILING_UP).await?,
        Moment::AfterAcknowledgement => {
            // A program that keeps pace with the events would have none in its hands.
            recorder.feed.pass(PILING_UP).await?;
            tap.heal();
            wait_for_acknowledgement(recorder).await?;
        }
        Moment::InBacklog => {
            recorder.feed.pass(PILING_UP).await?;
            tap.heal();
            let rule = Rule::when(recorder.feed.wire.writes.aim(0, None), Effect::LateReply).optional();
            if !await_rule(recorder, tap, tap.inject_and_watch(rule)).await? {
                return Ok(());
            }
        }
        Moment::BetweenWrites => {
            tap.heal();
            recorder.feed.set_pace(Pace::Paused);
            recorder.wait_until_quiet(Duration::from_millis(80)).await?;
            recorder.feed.set_pace(Pace::Normal);
        }
    }
    send(recorder, signal).await?;
    // A process that waits for a reply and outlives SIGKILL is not the one that was killed. Any system shows that.
    if signal == Signal::Kill && timeout(GRACE, tap.all_disconnected()).await.is_err() {
        recorder.faults.missed = Some(OUT_OF_REACH.into());
    }
    tap.heal();
    Ok(())
}

/// Waits for a moment at which the program has taken on an event that it has not written. A program that always writes
/// first has none, and then any new acknowledgement will do.
async fn wait_for_acknowledgement(recorder: &mut Recorder) -> Result<(), Stop> {
    let began = Instant::now();
    let since = recorder.ledger.now();
    let mut taken = taken_on(recorder);
    while !recorder.is_out_of_patience(since) {
        recorder.feed.pass(Duration::from_millis(2)).await?;
        let earlier = std::mem::replace(&mut taken, taken_on(recorder));
        recorder.feed.wire.catch_up();
        let is_unwritten = taken > recorder.feed.wire.progress.written;
        if taken > earlier && (is_unwritten || began.elapsed() > Duration::from_secs(1)) {
            break;
        }
    }
    Ok(())
}

/// The number after the last event that the program owes.
fn taken_on(recorder: &Recorder) -> usize {
    if recorder.ledger.acknowledges() {
        recorder.ledger.lock().acknowledged
    } else if recorder.feed.supervisor.has_unread() {
        0
    } else {
        recorder.given()
    }
}

async fn send(recorder: &mut Recorder, signal: Signal) -> Result<(), Stop> {
    recorder.feed.supervisor.started().await?;
    recorder.feed.supervisor.signal(signal);
    recorder.faults.signalled = Some(Signalled { at: recorder.ledger.now(), signal });
    Ok(())
}

/// Waits for the end that a signal has asked for. Returns false if the program had to be killed.
async fn end_life(recorder: &mut Recorder, context: &mut ScenarioContext) -> bool {
    if await_end(recorder, GRACE).await {
        return true;
    }
    // It may be blocked in a read, and look at the signal only after that.
    let has_input_ended = recorder.feed.supervisor.end_input().await;
    let has_ended = await_end(recorder, recorder.setup.loss_limit).await;
    if !has_ended {
        kill(recorder, context);
    } else if has_input_ended {
        context.warnings.push("the program ignored SIGTERM until its standard input was closed".into());
    }
    has_ended
}

/// Does nothing unless the program has had a signal.
pub(crate) async fn start_again(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    let Some(Signalled { at, signal }) = recorder.faults.signalled.take() else { return Ok(()) };
    end_life(recorder, context).await;
    recorder.feed.supervisor.start();
    note_fault(recorder, at, if signal == Signal::Kill { "SIGKILL" } else { "SIGTERM" });
    Ok(())
}
