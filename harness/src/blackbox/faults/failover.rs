//! The faults of servers that replicate: failovers under Sentinel and in a cluster, and a slot that migrates.
//!
//! The program's writes are held until the replicas have caught up, so Redis loses nothing. The exception is the failover
//! to a replica that is behind, where two reads show exactly what it loses.

use std::time::{Duration, Instant};

use super::aim::{fire_at_step, hold_everything, release};
use super::losses::{self, Holdings};
use super::{Fault, Traits, note_fault};
use crate::blackbox::history::RedisLoss;
use crate::blackbox::settle::stop;
use crate::blackbox::{Pace, Recorder, Setup};
use crate::contract::ScenarioContext;
use crate::contract::vocabulary::{Definition, when};
use crate::model::deployment::TopologyKind::{Cluster, Sentinel, Single};
use crate::model::error::Stop;
use crate::server::Migration;
use crate::subject::Promise;
use crate::tap::{Command, Effect, tick};

/// How long the primary takes writes that no replica gets, and how long a slot stays half moved.
const WINDOW: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TopologyFault {
    PrimaryKilled,
    PlannedFailover,
    OldPrimaryReturns,
    PrimaryFrozen,
    ReplicaBehind,
    SentinelKilled,
    FirstAddressDown,
    SlotMigrates,
}

impl TopologyFault {
    #[rustfmt::skip]
    pub(crate) fn steps<A: From<Fault>>() -> Vec<Definition<A>> {
        use TopologyFault::*;
        vec![
            when("the server fails over to a replica that is behind", "What only the old primary held is lost by Redis.",
                |_| Ok(ReplicaBehind.action())),
            when("the primary is killed", "Sentinel or cluster. Its replicas have caught up. The step ends when one has taken over.",
                |_| Ok(PrimaryKilled.action())),
            when("the primary hands over to a replica", "Sentinel or cluster. A planned failover, during which writes are held.",
                |_| Ok(PlannedFailover.action())),
            when("the old primary comes back as a replica", "Sentinel or cluster, after it was killed.",
                |_| Ok(OldPrimaryReturns.action())),
            when("the primary freezes", "Sentinel or cluster. It keeps its connections, and never answers. A replica takes over.",
                |_| Ok(PrimaryFrozen.action())),
            when("the program starts while its first address is down", "Sentinel or cluster. It is stopped politely first. That address stays down.",
                |_| Ok(FirstAddressDown.action())),
            when("the Sentinel in use is killed", "The one that the program asked last.", |_| Ok(SentinelKilled.action())),
            when("the slot of the key migrates", "Cluster. The old node answers ASK or TRYAGAIN for a while, and then MOVED.",
                |_| Ok(SlotMigrates.action())),
        ]
    }

    fn action<A: From<Fault>>(self) -> A {
        Fault::Disturb(self).into()
    }

    pub(crate) fn traits(self) -> Traits {
        let failover = Traits { not_on: &[Single], wait: Duration::from_secs(4), ..Traits::of_real_server("failover") };
        match self {
            Self::PrimaryKilled | Self::PlannedFailover => failover,
            Self::OldPrimaryReturns => Traits { name: "old primary back", ..failover },
            Self::PrimaryFrozen => {
                Traits { name: "frozen primary", recovery_promise: Some(Promise::DetectsSilence), ..failover }
            }
            Self::ReplicaBehind => Traits { name: "replica behind", not_on: &[], fails_over: true, ..failover },
            Self::SentinelKilled => {
                Traits { name: "Sentinel killed", not_on: &[Single, Cluster], needs_all_addresses: true, ..failover }
            }
            Self::FirstAddressDown => Traits { name: "first address down", needs_all_addresses: true, ..failover },
            Self::SlotMigrates => Traits { name: "slot migrates", not_on: &[Single, Sentinel], ..failover },
        }
    }
}

pub(super) async fn disturb(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    fault: TopologyFault,
) -> Result<(), Stop> {
    use TopologyFault::*;
    recorder.learn(context).await?;
    let key = focus_on_events(recorder, context).await?;
    let needs_replica = matches!(fault, PrimaryKilled | PlannedFailover | PrimaryFrozen | ReplicaBehind);
    if needs_replica && context.servers.shard().replicas() == 0 {
        bring_back(recorder, context).await?;
    }
    if fault == PrimaryFrozen && replicas_wanted(recorder) >= context.servers.shard().replicas() {
        let reason = "the program waits for more replicas than the successor of a frozen primary would have";
        return Err(Stop::Unsupported(reason.into()));
    }
    if needs_replica || fault == SlotMigrates {
        let step = recorder.feed.wire.writes.main_step();
        if !fire_at_step(recorder, &context.servers, step, Effect::Pause).await? {
            return Ok(());
        }
    }
    let mut began = recorder.ledger.now();
    match fault {
        PrimaryKilled | PrimaryFrozen => {
            hold_and_catch_up(recorder, context).await?;
            lose_primary(recorder, context, fault == PrimaryFrozen).await?;
        }
        ReplicaBehind => {
            fall_behind(recorder, context).await?;
            lose_primary(recorder, context, false).await?;
        }
        PlannedFailover => {
            hold_and_catch_up(recorder, context).await?;
            recorder.feed.during(context.servers.shard().hand_over()).await?;
            resume(recorder, context).await?;
        }
        OldPrimaryReturns => bring_back(recorder, context).await?,
        SentinelKilled => recorder.feed.during(context.servers.kill_sentinel_in_use()).await?,
        FirstAddressDown => {
            stop(recorder, context, true).await?;
            began = recorder.ledger.now();
            context.servers.close_first_address().await?;
            recorder.feed.supervisor.start();
            recorder.feed.set_pace(Pace::Normal);
        }
        SlotMigrates => migrate(recorder, context, &key).await?,
    }
    note_fault(recorder, began, fault.traits().name);
    Ok(())
}

/// Makes the server that holds the events the one that a fault meets. Returns one of their keys.
async fn focus_on_events(recorder: &Recorder, context: &mut ScenarioContext) -> Result<Vec<u8>, Stop> {
    let survey = recorder.survey(&recorder.start.snapshot);
    let key = survey.keys().max_by_key(|key| key.events().count()).map(|key| key.name.clone()).unwrap_or_default();
    context.servers.focus_on(&key).await?;
    Ok(key)
}

async fn hold_and_catch_up(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    let Recorder { feed, observer, .. } = recorder;
    feed.during(async {
        hold_everything(&context.servers).await;
        observer.catch_up(&mut context.servers).await?;
        context.servers.shard().catch_up().await
    })
    .await
}

/// Lets the primary take writes that its replicas do not get, and notes the events that they were for.
async fn fall_behind(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    hold_and_catch_up(recorder, context).await?;
    let replicated = Holdings::of(&recorder.read(context).await?.keys);
    context.servers.shard().cut_replication().await?;
    let cut = (tick(), Instant::now());
    context.servers.tap().heal();
    recorder.feed.pass(WINDOW + recorder.latency.min(4 * WINDOW)).await?;
    await_timeout_of_wait(recorder, cut).await?;
    let holding = async {
        hold_everything(&context.servers).await;
        Ok(())
    };
    recorder.feed.during(holding).await?;
    if recorder.is_for_worker() {
        // No event was sent meanwhile, so the replicas have them all.
        return Ok(());
    }

    let snapshot = recorder.read(context).await?;
    // A stored event is owed even by a program that does not acknowledge, unless that program is waiting for a replica.
    let survey = if replicas_wanted(recorder) == 0 { recorder.survey(&snapshot) } else { recorder.look_at(&snapshot) };
    let mut at_risk = Vec::new();
    for (key, events) in Holdings::of(survey.keys_and_bodies()).without(&replicated) {
        if context.servers.is_on_primary(&key).await? {
            at_risk.extend(events);
        }
    }
    if recorder.feed.wire.writes.steps() > 1 {
        // The next event may be half written, with an id that names no body yet.
        let last_stored = (0..recorder.given()).rfind(|event| survey.presence(*event).is_stored());
        at_risk.extend(last_stored.map(|event| event + 1));
    }
    losses::note_loss(recorder, at_risk, RedisLoss::Failover);
    Ok(())
}

/// A program may take an event to be safe when its `WAIT` has timed out. So the first that had no reply at the cut gets
/// the time to. It may have been held at the tap until then.
async fn await_timeout_of_wait(recorder: &mut Recorder, (cut, cut_time): (u64, Instant)) -> Result<(), Stop> {
    let waiting = recorder.feed.wire.tap.inspect(|commands| {
        let first = commands.iter().find(|it| it.answered.is_none_or(|at| at > cut) && Wait::of(it).is_some())?;
        Some(Wait::of(first)?.timeout.saturating_sub(first.time.max(cut_time).elapsed()))
    });
    let Some(left) = waiting.filter(|left| !left.is_zero()) else { return Ok(()) };
    let is_promised = recorder.ledger.lock().record.survives_failover;
    if left <= Setup::UNPROMISED_WAIT || (is_promised && left <= recorder.setup.recovery_limit) {
        recorder.feed.pass(left + WINDOW).await?;
    } else if is_promised {
        let cause = "the program's WAIT has a timeout above recovers_within, so what it does at that timeout was not seen; \
                     raise recovers_within";
        recorder.faults.missed = Some(cause.into());
    }
    Ok(())
}

/// The program's commands must be held.
async fn lose_primary(recorder: &mut Recorder, context: &mut ScenarioContext, freezes: bool) -> Result<(), Stop> {
    // A message that is published before the harness listens on the new primary would seem to be lost.
    let stays_held = recorder.observer.has_heard_messages() || !context.servers.has_several_addresses();
    let failing_over = async {
        if freezes {
            context.servers.shard().freeze_primary().await?;
        } else {
            context.servers.shard().kill_primary().await?;
        }
        if !stays_held {
            context.servers.tap().heal();
        }
        context.servers.shard().replace_primary().await
    };
    recorder.feed.during(failing_over).await?;
    resume(recorder, context).await?;
    if replicas_wanted(recorder) > 0 || context.servers.shard().has_killed_first_address() {
        bring_back(recorder, context).await?;
    }
    Ok(())
}

async fn resume(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    recorder.observer.listen(&context.servers).await?;
    context.servers.tap().heal();
    Ok(())
}

/// A `WAIT` or a `WAITAOF`.
struct Wait {
    replicas: usize,
    /// Zero if it has none.
    timeout: Duration,
}

impl Wait {
    fn of(command: &Command) -> Option<Self> {
        let [.., replicas, timeout] = &command.args[..] else { return None };
        if !command.is("WAIT") && !command.is("WAITAOF") {
            return None;
        }
        let milliseconds = str::from_utf8(timeout).ok()?.parse().ok()?;
        Some(Self {
            replicas: str::from_utf8(replicas).ok()?.parse().ok()?,
            timeout: Duration::from_millis(milliseconds),
        })
    }
}

/// The most replicas that the program has waited for. With fewer, it rightly acknowledges nothing.
fn replicas_wanted(recorder: &Recorder) -> usize {
    let most =
        recorder.feed.wire.tap.inspect(|commands| commands.iter().filter_map(Wait::of).map(|wait| wait.replicas).max());
    most.unwrap_or(0)
}

async fn bring_back(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    let password = recorder.target.password.clone();
    recorder.feed.during(context.servers.bring_back(password.as_deref())).await
}

/// The program's commands are held while keys move, since `MIGRATE` fails on a key that appears meanwhile.
async fn migrate(recorder: &mut Recorder, context: &mut ScenarioContext, key: &[u8]) -> Result<(), Stop> {
    hold_everything(&context.servers).await;
    let migration = Migration::begin_with_one_key(&mut context.servers, key).await?;
    release(recorder, &context.servers).await?;
    recorder.feed.pass(WINDOW).await?;
    let finishing = async {
        hold_everything(&context.servers).await;
        migration.move_keys(&mut context.servers).await?;
        Ok(migration.finish(&mut context.servers).await?)
    };
    recorder.feed.during(finishing).await?;
    context.servers.tap().heal();
    Ok(())
}

/// Kills a primary that does not hold the events, and lets no replica take over. The program's commands must be held.
pub(super) async fn take_cluster_down(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    focus_on_events(recorder, context).await?;
    hold_and_catch_up(recorder, context).await?;
    recorder.observer.listen(&context.servers).await?;
    bring_back(recorder, context).await?;
    let going_down = async {
        let mut shard = context.servers.another_shard();
        shard.catch_up().await?;
        shard.kill_primary().await?;
        context.servers.tap().heal();
        context.servers.another_shard().await_cluster_down().await
    };
    recorder.feed.during(going_down).await
}

pub(super) async fn bring_cluster_up(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    recorder.feed.during(context.servers.another_shard().replace_primary()).await?;
    bring_back(recorder, context).await
}
