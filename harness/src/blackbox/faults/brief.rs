//! The faults that are over when their step is. Each has its step, its traits and its effect here.

use std::time::{Duration, Instant};

use redis::cmd;

use super::aim::{InBurst, await_replies, await_rule, cut_and_fire_at, fire_at, hold_everything, release};
use super::losses::{self, Eviction};
use super::states::{self, KeyName, ServerState};
use super::{Fault, Traits, note_fault, restart};
use crate::blackbox::{Pace, Recorder, worker};
use crate::contract::ScenarioContext;
use crate::contract::vocabulary::{Definition, when};
use crate::model::deployment::TopologyKind::{Cluster, Sentinel};
use crate::model::error::Stop;
use crate::subject::Promise;
use crate::tap::{Command, Effect, Identity};

/// A retry may begin with an event that is already stored, so refusing only its first write would test nothing.
const REFUSING_RETRY: Duration = Duration::from_millis(300);
/// Clients time out after a few seconds.
const SLOW_FAILOVER: Duration = Duration::from_secs(3);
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
    /// A cut, and then another in the next connection's TLS handshake.
    CutAtHandshake,
    NewCertificate,
    Evict(Eviction),
    Restart,
    Failover {
        keeps_connections: bool,
    },
}

impl BriefFault {
    #[rustfmt::skip]
    pub(crate) fn steps<A: From<Fault>>() -> Vec<Definition<A>> {
        use BriefFault::*;
        vec![
            when("one write is refused for lack of memory", "Those before and after it are accepted.", |_| Ok(OneWriteRefused.action())),
            when("the scripts are flushed", "That touches only a program which uses EVALSHA.", |_| Ok(ScriptsFlushed.action())),
            when("the connection is cut before a write", "The write is not applied.", |_| Ok(CutBefore.action())),
            when("the connection is cut after a write", "The write is applied, with its EXEC if it has one, and its reply is lost.", |_| Ok(CutAfter.action())),
            when("the connection is reset at a write", "With a TCP reset. The write is not applied.", |_| Ok(Reset.action())),
            when("the connection is closed while it is idle", "Events stop for a moment, as before the server's timeout.", |_| Ok(ClosedWhileIdle.action())),
            when("every connection is closed", "At once, whatever it is doing.", |_| Ok(Closed.action())),
            when("the reply to a write takes {int} ms", "The write is applied. Later replies on its connection wait behind it.",
                |args| Ok(LateReply(args.milliseconds()?).action())),
            when("the connection goes silent for good", "At a write. New connections work.", |_| Ok(Silence.action())),
            when("the connection is cut, and the next write is refused", "For lack of memory, as are those of the next 300 ms.", |_| Ok(CutAndRefusal.action())),
            when("the connection is cut, and the next one at its first command", "That is usually AUTH or HELLO.", |_| Ok(CutAtFirstCommand.action())),
            when("the connection is cut, and the next one is silent for good", "From its first command on. Later connections work.",
                |_| Ok(SilenceAtFirstCommand.action())),
            when("the connection is cut, and the next one at SELECT", "Or at its first write, if it has no SELECT.", |_| Ok(CutAtSelect.action())),
            when("the connection is cut, and the next {int} at their first write", "None of the writes is applied.",
                |args| Ok(CutAtRetries(args.int_in(1..=100)?).action())),
            when("the server restarts from its append-only file", "It keeps every write, and forgets its scripts.", |_| Ok(Restart.action())),
            when("the server evicts its keys", "All of them, under allkeys-lru. What they held is lost by Redis.", |_| Ok(Evict(Eviction::AnyKey).action())),
            when("the server evicts the keys that expire", "Under volatile-lru.", |_| Ok(Evict(Eviction::KeysThatExpire).action())),
            when("the connection is cut, and the next one in its TLS handshake", "With --tls.", |_| Ok(CutAtHandshake.action())),
            when("the server gets a new certificate", "With --tls. It is from the same authority. Every connection is closed.",
                |_| Ok(NewCertificate.action())),
            when("the server fails over", "To a replica that has caught up. Every connection is closed, and new ones reach the new primary.",
                |_| Ok(Failover { keeps_connections: false }.action())),
            when("the server fails over, and old connections stay open", "They stay on the old primary, which is now a replica.",
                |_| Ok(Failover { keeps_connections: true }.action())),
        ]
    }

    fn action<A: From<Fault>>(self) -> A {
        Fault::Inject(self).into()
    }

    pub(crate) fn traits(self) -> Traits {
        match self {
            Self::OneWriteRefused => Traits::of_real_server("one refusal"),
            Self::ScriptsFlushed => Traits::of_real_server("scripts flushed"),
            Self::CutBefore | Self::Closed | Self::CutAtRetries(_) => Traits::of_tap("cut"),
            Self::CutAfter => Traits::of_tap("lost reply"),
            Self::Reset => Traits::of_tap("reset"),
            Self::ClosedWhileIdle => Traits::of_tap("closed while idle"),
            Self::Silence | Self::SilenceAtFirstCommand => {
                Traits { recovery_promise: Some(Promise::DetectsSilence), ..Traits::of_tap("silence") }
            }
            Self::LateReply(wait) => Traits { wait, ..Traits::of_tap("late reply") },
            Self::CutAndRefusal => Traits::of_real_server("cut and refusal"),
            Self::CutAtFirstCommand | Self::CutAtSelect => Traits::of_tap("two cuts"),
            Self::CutAtHandshake => Traits { needs_tls: true, ..Traits::of_tap("two cuts") },
            Self::NewCertificate => Traits { needs_tls: true, ..Traits::of_tap("new certificate") },
            Self::Evict(_) => Traits::of_real_server("eviction"),
            Self::Restart => {
                Traits { restarts: true, not_on: &[Sentinel, Cluster], ..Traits::of_real_server("restart") }
            }
            Self::Failover { keeps_connections } => Traits {
                fails_over: true,
                not_on: &[Sentinel, Cluster],
                recovery_promise: keeps_connections.then_some(Promise::FollowsFailover),
                ..Traits::of_real_server(if keeps_connections { "failover that keeps connections" } else { "failover" })
            },
        }
    }

    /// Whether it is over quickly enough to meet each of an event's writes in turn.
    fn is_short(self) -> bool {
        use BriefFault::*;
        match self {
            OneWriteRefused | ScriptsFlushed | CutBefore | CutAfter | Reset | CutAndRefusal | CutAtFirstCommand
            | CutAtSelect | CutAtRetries(_) | CutAtHandshake => true,
            Closed
            | ClosedWhileIdle
            | Silence
            | SilenceAtFirstCommand
            | LateReply(_)
            | NewCertificate
            | Evict(_)
            | Restart
            | Failover { .. } => false,
        }
    }
}

/// A short fault meets each of an event's writes in turn, and then both ends of a burst. When a scenario
/// repeats it, it meets one more write.
pub(super) async fn inject(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    fault: BriefFault,
) -> Result<(), Stop> {
    recorder.learn(context).await?;
    let writes = &recorder.feed.wire.writes;
    let repeats = recorder.faults.injected.iter().filter(|earlier| **earlier == fault).count();
    let main = writes.main_step();
    let mut targets = Vec::new();
    if matches!(fault, BriefFault::Evict(_)) {
        // Before an event's first write, so that no event is half written.
        targets.push((0, InBurst::Third));
    } else if !fault.is_short() {
        targets.push((main, InBurst::Third));
    } else if repeats > 0 {
        targets.push(((main + repeats - 1) % writes.steps(), InBurst::Third));
    } else {
        targets.extend((0..writes.steps()).map(|step| (step, InBurst::Third)));
        // A program that writes less than a burst in a second gets its events one by one.
        if recorder.feed.pacer.peak() >= recorder.feed.pacer.burst() && !recorder.is_for_worker() {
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

/// The tap brings some faults about by itself. For the others it holds the write while the fault is made. The write goes on
/// when this ends, or earlier with `release`.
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
    if !fire_at(recorder, &context.servers, step, position, effect).await? {
        return Ok(());
    }
    let began = recorder.ledger.now();
    let writes = recorder.feed.wire.writes.clone();
    match fault {
        BriefFault::OneWriteRefused => refuse_held_write(context, ServerState::OutOfMemory, &[]).await?,
        BriefFault::ScriptsFlushed => {
            for primary in context.servers.primaries() {
                context.servers.node_mut(primary).administer(cmd("SCRIPT").arg("FLUSH")).await?;
            }
        }
        BriefFault::LateReply(delay) => recorder.feed.pass(delay).await?,
        BriefFault::CutAndRefusal => cut_and_refuse(recorder, context, step).await?,
        BriefFault::CutAtFirstCommand => {
            cut_and_fire_at(recorder, &context.servers, |_| true, Effect::CutBefore).await?;
        }
        BriefFault::SilenceAtFirstCommand => {
            cut_and_fire_at(recorder, &context.servers, |_| true, Effect::Silence).await?;
        }
        BriefFault::CutAtSelect => {
            let test = move |command: &Command| command.is("SELECT") || writes.includes(command);
            cut_and_fire_at(recorder, &context.servers, test, Effect::CutBefore).await?;
        }
        BriefFault::CutAtRetries(retries) => cut_retries(recorder, context, step, retries).await?,
        BriefFault::CutAtHandshake => {
            await_replies(&context.servers).await;
            let cut = tap.cut_all_and_next_handshake();
            note_fault(recorder, began, "cut");
            await_rule(recorder, tap, cut).await?;
        }
        BriefFault::NewCertificate => {
            tap.require_tls(context.certificates()?.acceptor(Identity::Trusted).map_err(Stop::error)?);
            await_replies(&context.servers).await;
            tap.cut_all().await;
        }
        BriefFault::Evict(eviction) => losses::evict(recorder, context, eviction).await?,
        BriefFault::Restart => {
            restart::restart(recorder, context, false).await?;
        }
        BriefFault::Failover { keeps_connections } => fail_over(recorder, context, keeps_connections).await?,
        BriefFault::CutBefore | BriefFault::CutAfter | BriefFault::Reset | BriefFault::Silence => {}
        BriefFault::Closed | BriefFault::ClosedWhileIdle => {}
    }
    if holds_commands {
        context.servers.tap().heal();
    }
    if !recorder.is_stuck() {
        note_fault(recorder, began, fault.traits().name);
    }
    Ok(())
}

/// Lets only the held write meet a state of the server. The program's later commands stay held.
pub(super) async fn refuse_held_write(
    context: &mut ScenarioContext,
    state: ServerState,
    keys: &[KeyName],
) -> Result<(), Stop> {
    hold_everything(&context.servers).await;
    let undo = states::enter(&mut context.servers, state, keys).await?;
    context.servers.tap().resume();
    hold_everything(&context.servers).await;
    states::leave(&mut context.servers, undo).await
}

/// Memory runs out only once the retry has come to the same step. Otherwise Redis would refuse a write before it, and the
/// step would never be sent.
async fn cut_and_refuse(recorder: &mut Recorder, context: &mut ScenarioContext, step: usize) -> Result<(), Stop> {
    let test = recorder.feed.wire.writes.aim(step, None);
    if !cut_and_fire_at(recorder, &context.servers, test, Effect::Pause).await? {
        return Ok(());
    }
    let undo = states::enter(&mut context.servers, ServerState::OutOfMemory, &[]).await?;
    release(recorder, &context.servers).await?;
    recorder.feed.pass(REFUSING_RETRY).await?;
    states::leave(&mut context.servers, undo).await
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
        if !cut_and_fire_at(recorder, &context.servers, test, Effect::Pause).await? {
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
    let began = Instant::now();
    let connections = recorder.feed.wire.tap.connections();
    let Recorder { feed, observer, .. } = recorder;
    let failing_over = async {
        hold_everything(&context.servers).await;
        context.servers.shard().hand_over().await?;
        observer.follow_failover(&mut context.servers).await?;
        if !keeps_connections {
            context.servers.tap().cut_all().await;
        }
        Ok(())
    };
    feed.during(failing_over).await?;
    if keeps_connections && began.elapsed() > SLOW_FAILOVER && recorder.feed.wire.tap.connections() > connections {
        let cause = "the failover took so long that the program connected again meanwhile, and so may never have met the old \
                     primary; on a busy machine, lower --jobs";
        recorder.faults.missed = Some(cause.into());
    }
    Ok(())
}

async fn close_connections(recorder: &mut Recorder, context: &ScenarioContext, fault: BriefFault) -> Result<(), Stop> {
    let waits = fault == BriefFault::ClosedWhileIdle;
    let pace = recorder.feed.set_pace(Pace::Paused);
    if waits {
        recorder.wait_until_quiet(IDLE).await?;
    }
    if recorder.is_for_worker() {
        worker::hold_events(recorder).await?;
        await_replies(&context.servers).await;
    }
    let began = recorder.ledger.now();
    context.servers.tap().cut_all().await;
    if waits {
        recorder.feed.pass(IDLE / 4).await?;
    }
    recorder.feed.set_pace(pace);
    note_fault(recorder, began, fault.traits().name);
    Ok(())
}
