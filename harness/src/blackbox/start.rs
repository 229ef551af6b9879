//! The start with no fault: servers that the program can be told of, and its first events.

use std::time::{Duration, Instant};

use super::program::{Authority, Target};
use super::recorder::DATABASE;
use super::stored::Snapshot;
use super::{Recorder, Setup, diagnosis, overload, worker};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::server::SERVICE;
use crate::subject::Writer;
use crate::tap::Identity;

/// A program that is slow to store its first event is waiting, not working, so the next may start beside it.
const STARTING_TURN: Duration = Duration::from_secs(3);
/// On a busy machine it may be waiting for a processor, and more starts would make all of them miss `--timeout`.
const LONGEST_TURN: Duration = Duration::from_secs(15);

/// Starts the program, and sends events until it stores them, or for a worker until it has done some.
pub(crate) async fn start(writer: &Writer, context: &mut ScenarioContext, setup: Setup) -> Result<Recorder, Stop> {
    let turn = writer.starting.acquire().await.map_err(Stop::error)?;
    let target = prepare_servers(context, writer, setup.has_replica).await?;
    let mut recorder = Recorder::new(context, writer, target, setup).await?;
    let giving_way = async {
        let began = Instant::now();
        while began.elapsed() < STARTING_TURN || (overload::has_long_queue() && began.elapsed() < LONGEST_TURN) {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        drop(turn);
        std::future::pending().await
    };
    let first_event = async {
        if recorder.is_for_worker() {
            worker::await_first_event(&mut recorder, context).await
        } else {
            await_first_event(&mut recorder, context).await
        }
    };
    tokio::select! {
        stored = first_event => match stored {
            // It has worked in another scenario, so the rest may well be judged.
            Err(Stop::Abort(cause)) if writer.has_worked.get() => return Err(Stop::Error(cause)),
            stored => stored?,
        },
        never = giving_way => never,
    }
    writer.has_worked.set(true);
    if recorder.is_for_worker() {
        worker::warm_up(&mut recorder, context).await?;
    } else {
        measure_latency(&mut recorder, context).await?;
    }
    Ok(recorder)
}

/// A database and a password are used only if the program can be told of them.
async fn prepare_servers(context: &mut ScenarioContext, writer: &Writer, has_replica: bool) -> Result<Target, Stop> {
    let servers = &mut context.servers;
    let has_sentinels = !servers.sentinel_ports().is_empty();
    let profile = writer.profile();
    // The URL of a Sentinel has neither.
    let url: &[&str] = if has_sentinels { &[] } else { &["url"] };
    let can_tell_database = profile.is_none_or(|profile| profile.all_use_one_of(&[url, &["db"]].concat()));
    let can_tell_password = profile.is_some_and(|profile| profile.all_use_one_of(&[url, &["password"]].concat()));
    let has_database =
        can_tell_database && !servers.is_cluster() && servers.primary_mut().select(DATABASE).await.is_ok();
    let password = (can_tell_password && servers.primary().is_managed()).then(crate::model::redact::new_password);
    for node in servers.data_nodes_mut().iter_mut().filter(|node| node.is_managed()) {
        node.prepare_for_program(password.as_deref()).await?;
    }
    if has_replica || writer.deployment.has_replica {
        servers.start_replication().await?;
    }
    let tap = context.servers.tap();
    tap.forget_old_commands();
    let mut authority = None;
    if writer.deployment.tls {
        let certificates = context.certificates()?;
        tap.require_tls(certificates.acceptor(Identity::Trusted).map_err(Stop::error)?);
        authority = Some(Authority { pem: certificates.pem_path(), store: certificates.store_path() });
    }
    Ok(Target {
        host: tap.host().into(),
        port: tap.address().port(),
        database: if has_database { DATABASE } else { 0 },
        password,
        node_ports: context.servers.ports(),
        service: has_sentinels.then_some(SERVICE),
        authority,
        handler: None,
    })
}

async fn await_first_event(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    let began = Instant::now();
    let first = loop {
        let snapshot = recorder.wait_and_read(context).await?;
        if let Some(first) = events_in(recorder, &snapshot).min().filter(|_| !recorder.feed.supervisor.has_forked()) {
            break first;
        }
        if began.elapsed() > recorder.timeout || diagnosis::cannot_start(recorder, context, began) {
            return Err(diagnosis::no_events(recorder, context, &snapshot));
        }
    };
    recorder.feed.supervisor.forget_early_events(first);
    recorder.feed.first_start = began.elapsed();
    recorder.feed.pacer.begin_normal_pace(recorder.ledger.len());
    Ok(())
}

async fn measure_latency(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    let began = Instant::now();
    let next = recorder.ledger.len();
    loop {
        let snapshot = recorder.wait_and_read(context).await?;
        if events_in(recorder, &snapshot).any(|event| event >= next) {
            break;
        }
        if began.elapsed() > recorder.timeout {
            recorder.faults.skip_the_rest(recorder.ledger.time_of(began), next);
            break;
        }
    }
    recorder.latency = began.elapsed();
    Ok(())
}

fn events_in(recorder: &Recorder, snapshot: &Snapshot) -> impl Iterator<Item = usize> {
    let given = recorder.ledger.len();
    let keys = snapshot.keys.iter().filter(|key| recorder.start.allows(key));
    keys.flat_map(|key| key.events()).filter(move |event| *event < given)
}
