//! The faults that go on until a step ends them. Each has its step, its traits and its effect here.

use std::time::{Duration, Instant};

use super::aim::{await_replies, fire_at_step, hold_everything, release};
use super::brief::{BriefFault, inject, refuse_held_write};
use super::restart::{self, Filler};
use super::states::{self, ServerState, Undo};
use super::{Fault, Traits, failover, note_fault};
use crate::blackbox::history::Time;
use crate::blackbox::settle::stop;
use crate::blackbox::{Pace, Recorder};
use crate::contract::ScenarioContext;
use crate::contract::vocabulary::{Definition, when};
use crate::model::deployment::TopologyKind::{Cluster, Sentinel, Single};
use crate::model::error::Stop;
use crate::tap::{Effect, Identity, Rule, tick};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LastingFault {
    State(ServerState),
    Outage,
    /// An outage before which the program is stopped, and during which it is started.
    OutageAtStart,
    /// A restart after which the server loads its data.
    Loading,
    SlowReplies(Duration),
    ClusterDown,
    /// New connections get a certificate from an authority that the program was not given.
    Impostor,
}

impl LastingFault {
    #[rustfmt::skip]
    pub(crate) fn steps<A: From<Fault>>() -> Vec<Definition<A>> {
        use LastingFault::*;
        use ServerState::*;
        vec![
            when("the server runs out of memory", "From the next write on, until the fault ends. It sets maxmemory.", |_| Ok(State(OutOfMemory).action())),
            when("the server becomes a read-only replica", "Until the fault ends.", |_| Ok(State(ReadOnly).action())),
            when("the server has too few replicas", "Until the fault ends. It sets min-replicas-to-write.", |_| Ok(State(TooFewReplicas).action())),
            when("the key gets the wrong type", "Until the fault ends, when it gets back what it held.", |_| Ok(State(WrongType).action())),
            when("the permission to write is withdrawn", "Until the fault ends.", |_| Ok(State(NoPermission).action())),
            when("the server cannot save to its disk", "MISCONF, until the fault ends.", |_| Ok(State(CannotSave).action())),
            when("the server is busy with a script", "BUSY, until the fault ends.", |_| Ok(State(Busy).action())),
            when("the server has too many clients", "Connections are closed, and new ones get an error until the fault ends. It sets maxclients.",
                |_| Ok(State(TooManyClients).action())),
            when("the server restarts and loads its data", "LOADING, until the fault ends. It keeps every write.", |_| Ok(Loading.action())),
            when("the program starts while the server is down", "It is stopped politely first. The server is down until the fault ends.",
                |_| Ok(OutageAtStart.action())),
            when("the server goes down", "Connections are closed, and new ones refused until the fault ends.", |_| Ok(Outage.action())),
            when("the cluster goes down", "Another primary is killed, and every node answers CLUSTERDOWN. When the fault ends, its replica takes over.",
                |_| Ok(ClusterDown.action())),
            when("the server gets a certificate from another authority", "With --tls. Every connection is closed. Until the fault ends.",
                |_| Ok(Impostor.action())),
            when("every reply takes {int} ms", "Until the fault ends.", |args| Ok(SlowReplies(args.milliseconds()?).action())),
            when("the fault ends", "The time to recover counts from here.", |_| Ok(Fault::End.into())),
        ]
    }

    fn action<A: From<Fault>>(self) -> A {
        Fault::Begin(self).into()
    }

    pub(crate) fn traits(self) -> Traits {
        match self {
            Self::State(state) => state.traits(),
            Self::Outage | Self::OutageAtStart => Traits::of_tap("outage"),
            Self::Loading => {
                Traits { restarts: true, not_on: &[Sentinel, Cluster], ..Traits::of_real_server("loading") }
            }
            Self::ClusterDown => Traits {
                not_on: &[Single, Sentinel],
                wait: Duration::from_secs(4),
                ..Traits::of_real_server("cluster down")
            },
            Self::Impostor => {
                Traits { needs_tls: true, may_seem_permanent: true, ..Traits::of_tap("untrusted certificate") }
            }
            Self::SlowReplies(_) => Traits::of_tap("slow replies"),
        }
    }
}

pub(super) struct Ongoing {
    pub(super) fault: LastingFault,
    began: Time,
    undo: Option<Undo>,
    filler: Option<Filler>,
    /// Connections with a later id were opened during the fault.
    first_connection: u64,
}

impl Ongoing {
    fn new(fault: LastingFault, began: Time) -> Self {
        Self { fault, began, undo: None, filler: None, first_connection: 0 }
    }
}

pub(super) async fn begin(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    fault: LastingFault,
) -> Result<(), Stop> {
    recorder.learn(context).await?;
    match fault {
        _ if recorder.is_stuck() => Ok(()),
        LastingFault::State(state) => enter_state(recorder, context, state).await,
        LastingFault::OutageAtStart => start_in_outage(recorder, context).await,
        _ => begin_at_main_write(recorder, context, fault).await,
    }
}

async fn begin_at_main_write(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    fault: LastingFault,
) -> Result<(), Stop> {
    let tap = context.servers.tap();
    if !fire_at_step(recorder, &context.servers, recorder.feed.wire.writes.main_step(), Effect::Pause).await? {
        return Ok(());
    }
    let connections = tap.watcher().connections();
    let mut ongoing = Ongoing::new(fault, recorder.ledger.now());
    if let LastingFault::SlowReplies(delay) = fault {
        tap.inject(Rule::at_every("*", Effect::SlowReply(delay)).optional());
        tap.resume();
    } else if fault == LastingFault::Loading {
        ongoing.filler = restart::restart(recorder, context, true).await?;
    } else if fault == LastingFault::ClusterDown {
        failover::take_cluster_down(recorder, context).await?;
    } else if fault == LastingFault::Impostor {
        await_replies(&context.servers).await;
        let untrusted = context.certificates()?.acceptor(Identity::Untrusted).map_err(Stop::error)?;
        // A client may verify the Sentinels and not the primary, so they keep their certificates.
        for node in context.servers.nodes().iter().skip(context.servers.sentinel_ports().len()) {
            node.tap.impersonate(untrusted.clone());
        }
        ongoing.first_connection = tick();
        // This ends the hold on the write too. Healing the tap would bring the trusted certificate back.
        tap.cut_all().await;
    } else {
        await_replies(&context.servers).await;
        context.servers.go_down().await?;
        tap.heal();
    }
    recorder.faults.lasting = Some(ongoing);
    if matches!(fault, LastingFault::Loading | LastingFault::Impostor) {
        await_connection(recorder, connections).await?;
    }
    Ok(())
}

/// A program gives up on an event at its first refused write. So each later write meets the state alone first.
async fn enter_state(recorder: &mut Recorder, context: &mut ScenarioContext, state: ServerState) -> Result<(), Stop> {
    let keys = states::collections(recorder.survey(&recorder.start.snapshot).keys());
    let is_for_connections = state == ServerState::TooManyClients;
    let later_steps = if is_for_connections { 0..0 } else { 1..recorder.feed.wire.writes.steps() };
    for step in later_steps {
        if !fire_at_step(recorder, &context.servers, step, Effect::Pause).await? {
            return Ok(());
        }
        let began = recorder.ledger.now();
        refuse_held_write(context, state, &keys).await?;
        context.servers.tap().heal();
        note_fault(recorder, began, state.traits().name);
    }
    if !fire_at_step(recorder, &context.servers, 0, Effect::Pause).await? {
        return Ok(());
    }
    let began = recorder.ledger.now();
    hold_everything(&context.servers).await;
    let undo = states::enter(&mut context.servers, state, &keys).await?;
    recorder.faults.lasting = Some(Ongoing { undo: Some(undo), ..Ongoing::new(LastingFault::State(state), began) });
    let tap = context.servers.tap();
    if !is_for_connections {
        return release(recorder, &context.servers).await;
    }
    let connections = tap.watcher().connections();
    tap.cut_all().await;
    tap.heal();
    await_connection(recorder, connections).await
}

/// Waits until the program has opened more connections than so many. Only a new one meets the server's state.
async fn await_connection(recorder: &mut Recorder, earlier: usize) -> Result<(), Stop> {
    let began = recorder.ledger.now();
    while recorder.feed.wire.tap.connections() == earlier {
        if recorder.is_out_of_patience(began) {
            recorder.faults.missed.get_or_insert_with(|| {
                "the program did not connect while the fault lasted; if it waits that long by design, raise \
                 recovers_within"
                    .into()
            });
            break;
        }
        recorder.feed.pass(Duration::from_millis(20)).await?;
    }
    Ok(())
}

/// The outage goes on until the new life has surely tried to connect: it has refused an event or ended, or it has had three times
/// as long as the first life needed.
async fn start_in_outage(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    stop(recorder, context, true).await?;
    context.servers.go_down().await?;
    let began = recorder.ledger.now();
    recorder.faults.lasting = Some(Ongoing::new(LastingFault::OutageAtStart, began));
    let life = recorder.ledger.lock().record.lives.len();
    let first_event = recorder.given();
    recorder.feed.supervisor.start();
    recorder.feed.set_pace(Pace::Normal);
    let first_start = recorder.feed.first_start;
    let deadline =
        Instant::now() + first_start + (2 * first_start).clamp(Duration::from_secs(3), Duration::from_secs(10));
    while Instant::now() < deadline {
        recorder.feed.pass(Duration::from_millis(50)).await?;
        let shared = recorder.ledger.lock();
        if shared.record.lives[life].ended.is_some() || shared.closed > first_event {
            break;
        }
    }
    Ok(())
}

pub(super) async fn end(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    let Some(Ongoing { fault, began, undo, filler, first_connection }) = recorder.faults.lasting.take() else {
        return Ok(());
    };
    if let Some(undo) = undo {
        hold_everything(&context.servers).await;
        states::leave(&mut context.servers, undo).await?;
    }
    if let Some(filler) = filler {
        recorder.feed.during(restart::end_loading(context.servers.primary_mut(), filler)).await?;
    }
    if fault == LastingFault::ClusterDown {
        failover::bring_cluster_up(recorder, context).await?;
    }
    if fault == LastingFault::Impostor {
        end_impostor(recorder, context, first_connection)?;
    }
    context.servers.tap().heal();
    context.servers.come_up()?;
    // A program may rightly write nothing during a fault, so its time starts now even if a step gave up on it.
    note_fault(recorder, began, fault.traits().name);
    Ok(())
}

/// Notes the first write that went to the untrusted server, and gives the server a trusted certificate again.
fn end_impostor(recorder: &Recorder, context: &ScenarioContext, first_connection: u64) -> Result<(), Stop> {
    let tap = context.servers.tap();
    let writes = &recorder.feed.wire.writes;
    let sent = tap.inspect(|commands| {
        commands.iter().find(|command| command.connection > first_connection && writes.includes(command)).cloned()
    });
    if let Some(command) = sent {
        recorder.ledger.lock().record.sent_to_impostor.get_or_insert(command);
    }
    tap.require_tls(context.certificates()?.acceptor(Identity::Trusted).map_err(Stop::error)?);
    Ok(())
}

/// Ends an outage, and aims a fault at the middle of the events that have piled up. The server comes back only when the
/// rule is set, since a backlog may be written at once.
pub(crate) async fn end_outage_into(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    fault: BriefFault,
) -> Result<(), Stop> {
    if recorder.is_stuck() {
        return end(recorder, context).await;
    }
    let Some(outage) = recorder.faults.lasting.take() else { return Ok(()) };
    note_fault(recorder, outage.began, outage.fault.traits().name);
    recorder.faults.in_backlog = Some(recorder.feed.handled().midpoint(recorder.given()));
    inject(recorder, context, fault).await
}

/// That is no fault, but TCP may do it at any time.
pub(crate) async fn split_replies(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    recorder.learn(context).await?;
    context.servers.tap().inject(Rule::at_every("*", Effect::SplitReplies).optional().surviving_heal());
    Ok(())
}
