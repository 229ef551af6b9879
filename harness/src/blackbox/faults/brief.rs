//! The faults that are over when their step is.

use std::time::Duration;

use redis::cmd;

use super::aim::{InBurst, cut_and_fire_at, fire_at, hold_everything, release};
use super::states::{self, KeyName, ServerState};
use super::{note_fault, restart};
use crate::blackbox::{Pace, Recorder};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::tap::{Command, Effect};

/// A retry may begin with an event that is already stored, so refusing only its first write would test nothing.
const REFUSING_RETRY: Duration = Duration::from_millis(300);
const IDLE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BriefFault {
    OneWriteRefused,
    ScriptsFlushed,
    CutBefore,
    CutAfter,
    Reset,
    /// Every connection is closed, whatever it is doing.
    Closed,
    ClosedWhileIdle,
    Silence,
    LateReply(Duration),
    CutAndRefusal,
    CutAtFirstCommand,
    CutAtSelect,
    /// A cut, after which the next connection is silent from its first command on.
    SilenceAtFirstCommand,
    /// A cut, and then so many more, each at the next connection's first write.
    CutAtRetries(usize),
    Restart,
    Failover {
        keeps_connections: bool,
    },
}

impl BriefFault {
    fn name(self) -> &'static str {
        match self {
            Self::OneWriteRefused => "one refusal",
            Self::ScriptsFlushed => "scripts flushed",
            Self::CutBefore | Self::CutAfter | Self::Closed | Self::CutAtRetries(_) => "cut",
            Self::Reset => "reset",
            Self::ClosedWhileIdle => "closed while idle",
            Self::Silence | Self::SilenceAtFirstCommand => "silence",
            Self::LateReply(_) => "late reply",
            Self::CutAndRefusal => "cut and refusal",
            Self::CutAtFirstCommand | Self::CutAtSelect => "two cuts",
            Self::Restart => "restart",
            Self::Failover { .. } => "failover",
        }
    }

    /// Whether it is over quickly enough to meet each of an event's writes in turn.
    fn is_short(self) -> bool {
        use BriefFault::*;
        !matches!(
            self,
            Closed | ClosedWhileIdle | Silence | SilenceAtFirstCommand | LateReply(_) | Restart | Failover { .. }
        )
    }
}

/// A short fault meets each of an event's writes in turn, and then both ends of a burst. When a scenario
/// repeats it, it meets one more write.
pub(crate) async fn inject(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    fault: BriefFault,
) -> Result<(), Stop> {
    recorder.learn(context).await?;
    let writes = &recorder.feed.wire.writes;
    let repeats = recorder.faults.injected.iter().filter(|earlier| **earlier == fault).count();
    let main = writes.main_step();
    let mut targets = Vec::new();
    if !fault.is_short() {
        targets.push((main, InBurst::Third));
    } else if repeats > 0 {
        targets.push(((main + repeats - 1) % writes.steps(), InBurst::Third));
    } else {
        targets.extend((0..writes.steps()).map(|step| (step, InBurst::Third)));
        // A program that writes less than a burst in a second gets its events one by one.
        if recorder.feed.pacer.peak() >= recorder.feed.pacer.burst() {
            targets.extend([(main, InBurst::First), (main, InBurst::Last)]);
        }
    }
    recorder.faults.injected.push(fault);
    for (step, position) in targets {
        if !recorder.is_stuck() {
            inject_at(recorder, context, fault, step, position).await?;
        }
    }
    Ok(())
}

async fn inject_at(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    fault: BriefFault,
    step: usize,
    position: InBurst,
) -> Result<(), Stop> {
    let tap = context.servers.tap();
    let effect = match fault {
        BriefFault::Closed | BriefFault::ClosedWhileIdle => return close_connections(recorder, context, fault).await,
        BriefFault::CutBefore => Effect::CutBefore,
        BriefFault::CutAfter => Effect::CutAfterTransaction,
        BriefFault::Reset => Effect::Reset,
        BriefFault::Silence => Effect::Silence,
        BriefFault::LateReply(_) => Effect::LateReply,
        _ => Effect::Pause,
    };
    let holds_commands = matches!(effect, Effect::Pause | Effect::LateReply);
    if !fire_at(recorder, tap, step, position, effect).await? {
        return Ok(());
    }
    let began = recorder.ledger.now();
    let writes = recorder.feed.wire.writes.clone();
    match fault {
        BriefFault::OneWriteRefused => refuse_held_write(context, ServerState::OutOfMemory, &[]).await?,
        BriefFault::ScriptsFlushed => {
            context.servers.primary_mut().administer(cmd("SCRIPT").arg("FLUSH")).await?;
        }
        BriefFault::LateReply(delay) => recorder.feed.pass(delay).await?,
        BriefFault::CutAndRefusal => cut_and_refuse(recorder, context, step).await?,
        BriefFault::CutAtFirstCommand => drop(cut_and_fire_at(recorder, tap, |_| true, Effect::CutBefore).await?),
        BriefFault::SilenceAtFirstCommand => drop(cut_and_fire_at(recorder, tap, |_| true, Effect::Silence).await?),
        BriefFault::CutAtSelect => {
            let test = move |command: &Command| command.is("SELECT") || writes.includes(command);
            cut_and_fire_at(recorder, tap, test, Effect::CutBefore).await?;
        }
        BriefFault::CutAtRetries(retries) => cut_retries(recorder, context, step, retries).await?,
        BriefFault::Restart => {
            restart::restart(recorder, context, false).await?;
        }
        BriefFault::Failover { keeps_connections } => fail_over(recorder, context, keeps_connections).await?,
        _ => {}
    }
    if holds_commands {
        context.servers.tap().heal();
    }
    if !recorder.is_stuck() {
        note_fault(recorder, began, fault.name());
    }
    Ok(())
}

/// Lets only the held write meet a state of the server. The program's later commands stay held.
pub(super) async fn refuse_held_write(
    context: &mut ScenarioContext,
    state: ServerState,
    keys: &[KeyName],
) -> Result<(), Stop> {
    hold_everything(context.servers.tap()).await;
    let undo = states::enter(context.servers.primary_mut(), state, keys).await?;
    context.servers.tap().resume();
    hold_everything(context.servers.tap()).await;
    states::leave(context.servers.primary_mut(), undo).await
}

/// Memory runs out only once the retry has come to the same step. Otherwise Redis would refuse a write before it, and the
/// step would never be sent.
async fn cut_and_refuse(recorder: &mut Recorder, context: &mut ScenarioContext, step: usize) -> Result<(), Stop> {
    let test = recorder.feed.wire.writes.aim(step, None);
    if !cut_and_fire_at(recorder, context.servers.tap(), test, Effect::Pause).await? {
        return Ok(());
    }
    let undo = states::enter(context.servers.primary_mut(), ServerState::OutOfMemory, &[]).await?;
    release(recorder, context.servers.tap()).await?;
    recorder.feed.pass(REFUSING_RETRY).await?;
    states::leave(context.servers.primary_mut(), undo).await
}

async fn cut_retries(
    recorder: &mut Recorder,
    context: &ScenarioContext,
    step: usize,
    retries: usize,
) -> Result<(), Stop> {
    let tap = context.servers.tap();
    for _ in 0..retries {
        let test = recorder.feed.wire.writes.aim(step, None);
        if !cut_and_fire_at(recorder, tap, test, Effect::Pause).await? {
            return Ok(());
        }
    }
    tap.cut_all().await;
    Ok(())
}

async fn fail_over(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    keeps_connections: bool,
) -> Result<(), Stop> {
    let Recorder { feed, observer, .. } = recorder;
    let failing_over = async {
        hold_everything(context.servers.tap()).await;
        context.servers.fail_over().await?;
        observer.follow_failover(&mut context.servers).await?;
        if !keeps_connections {
            context.servers.tap().cut_all().await;
        }
        Ok(())
    };
    feed.during(failing_over).await
}

async fn close_connections(recorder: &mut Recorder, context: &ScenarioContext, fault: BriefFault) -> Result<(), Stop> {
    let waits = fault == BriefFault::ClosedWhileIdle;
    let pace = recorder.feed.set_pace(Pace::Paused);
    if waits {
        recorder.wait_until_quiet(IDLE).await?;
    }
    let began = recorder.ledger.now();
    context.servers.tap().cut_all().await;
    if waits {
        recorder.feed.pass(IDLE / 4).await?;
    }
    recorder.feed.set_pace(pace);
    note_fault(recorder, began, fault.name());
    Ok(())
}
