//! Setting a rule for the right write, and holding the program's commands while the server is changed.

use std::time::Duration;

use redis::cmd;
use tokio::time::timeout;

use crate::blackbox::{Recorder, worker};
use crate::model::error::Stop;
use crate::server::{Topology, info_field};
use crate::tap::{Command, Effect, Rule, Tap};

/// A server that is busy or frozen answers nothing, so the wait for its replies has a limit.
const SETTLING: Duration = Duration::from_secs(2);

/// Which event of the next burst a fault meets. A program may treat the ends of a pipeline differently from the rest.
#[derive(Clone, Copy)]
pub(super) enum InBurst {
    First,
    Third,
    Last,
}

/// [`fire_at`], inside a burst.
pub(in crate::blackbox) async fn fire_at_step(
    recorder: &mut Recorder,
    servers: &Topology,
    step: usize,
    effect: Effect,
) -> Result<bool, Stop> {
    fire_at(recorder, servers, step, InBurst::Third, effect).await
}

/// Waits until an effect has met this step of an event. False if the program stopped writing, and then the remaining
/// faults are skipped.
pub(super) async fn fire_at(
    recorder: &mut Recorder,
    servers: &Topology,
    step: usize,
    position: InBurst,
    effect: Effect,
) -> Result<bool, Stop> {
    let holds_command = effect == Effect::Pause;
    let is_inside_handler = worker::is_inside_handler(recorder);
    if is_inside_handler && holds_command {
        // The handler holds the worker already.
        worker::hold_events(recorder).await?;
        return Ok(true);
    }
    if !recorder.faults.is_lasting() && recorder.faults.in_backlog.is_none() && !is_inside_handler {
        // A burst is a batch of its own only when the events that an earlier fault has delayed are out of the way.
        let delayed = recorder.faults.first_new;
        recorder.send_while(|recorder| recorder.feed.handled() <= delayed).await?;
        if recorder.is_stuck() {
            return Ok(false);
        }
    }
    let before = match position {
        InBurst::First => 0,
        InBurst::Third => 2,
        InBurst::Last => recorder.feed.pacer.burst() - 1,
    };
    // During a fault the program may never get past its old events.
    let event = (!recorder.faults.is_lasting()).then(|| recorder.given() + before);
    let tap = servers.tap();
    let in_backlog = recorder.faults.in_backlog.take();
    let rule = Rule::when(recorder.feed.wire.writes.aim(step, in_backlog.or(event)), effect).optional();
    let fired = worker::set_before_batch(recorder, || tap.inject_and_watch(rule)).await?;
    if in_backlog.is_some() {
        servers.come_up()?;
    }
    if is_inside_handler {
        worker::let_handler_answer(recorder);
    }
    let has_fired = await_rule(recorder, tap, fired).await?;
    if has_fired && holds_command {
        worker::leave_events_waiting(recorder).await?;
    }
    Ok(has_fired)
}

/// Closes every connection, and waits until an effect has met a command of the program's next one.
pub(in crate::blackbox) async fn cut_and_fire_at(
    recorder: &mut Recorder,
    servers: &Topology,
    test: impl FnMut(&Command) -> bool + Send + 'static,
    effect: Effect,
) -> Result<bool, Stop> {
    await_replies(servers).await;
    let tap = servers.tap();
    let began = recorder.ledger.now();
    let fired = tap.cut_all_and_watch(Rule::when(test, effect).optional());
    // The cut is a fault of its own, from which the program may fail to recover.
    super::note_fault(recorder, began, "cut");
    await_rule(recorder, tap, fired).await
}

pub(in crate::blackbox) async fn await_rule(
    recorder: &mut Recorder,
    tap: &Tap,
    fired: impl Future<Output = ()>,
) -> Result<bool, Stop> {
    let has_fired = recorder.wait_for(fired).await?;
    if !has_fired {
        tap.heal();
    }
    Ok(has_fired)
}

/// Keeps every further command from the server until the tap is healed, and waits for the replies to earlier ones.
pub(in crate::blackbox) async fn hold_everything(servers: &Topology) {
    servers.tap().inject(Rule::at_every("*", Effect::Pause).optional());
    await_replies(servers).await;
}

/// Waits for the replies to the commands before a held one. Whether a cut loses them is then not left to chance. A
/// blocking read has no reply on its way if the server says that it is blocked.
pub(in crate::blackbox) async fn await_replies(servers: &Topology) {
    let tap = servers.tap();
    let settling = async {
        while timeout(Duration::from_millis(30), tap.settled()).await.is_err() {
            if let Some(reads) = tap.blocking_reads()
                && blocked_clients(servers).await == Some(reads)
                && tap.blocking_reads() == Some(reads)
            {
                break;
            }
        }
    };
    let _ = timeout(SETTLING, settling).await;
}

async fn blocked_clients(servers: &Topology) -> Option<usize> {
    let mut blocked = 0;
    for primary in servers.primaries() {
        let mut connection = servers.node(primary).connect().await.ok()?;
        let info: String = connection.call(cmd("INFO").arg("clients")).await.ok()?;
        blocked += info_field(&info, "blocked_clients")?.parse::<usize>().ok()?;
    }
    Some(blocked)
}

/// Lets held commands go, and waits until the server has answered them.
pub(super) async fn release(recorder: &mut Recorder, servers: &Topology) -> Result<(), Stop> {
    servers.tap().heal();
    let answered = async {
        await_replies(servers).await;
        Ok(())
    };
    recorder.feed.during(answered).await
}
