//! An event that the handler fails on, one that kills the worker, and entries that are no events. Each comes inside a batch.

use redis::{Cmd, cmd};

use super::history::{ALWAYS_FAILS, BadEvent, Badness, FAILS_ONCE, MALFORMED};
use super::moments::{BATCH, IN_BATCH, await_worker, prepare_batch};
use super::workload;
use crate::blackbox::Recorder;
use crate::blackbox::faults::note_fault;
use crate::blackbox::stored::{Key, Locator};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;

const NOT_AN_EVENT: &[u8] = b"{sinkcheck put this here, and it is no event";
const NOT_TEXT: &[u8] = b"\xff\xfe\x00 sinkcheck put this here, and it is not text";

pub(crate) async fn send_bad_event(
    recorder: &mut Recorder,
    context: &ScenarioContext,
    badness: Badness,
) -> Result<(), Stop> {
    if !prepare_batch(recorder, context).await? {
        return Ok(());
    }
    let began = recorder.ledger.now();
    let number = recorder.given() + IN_BATCH;
    recorder.ledger.lock().work.bad_event = Some(BadEvent { number, badness, calls: 0 });
    workload(recorder).sender.store(BATCH).await?;
    context.servers.tap().heal();
    if await_worker(recorder, |it| it.ledger.lock().work.bad_event.is_some_and(|bad| bad.calls > 0)).await? {
        let name = match badness {
            Badness::AlwaysFails => ALWAYS_FAILS,
            Badness::FailsOnce => FAILS_ONCE,
            Badness::KillsWorker => "crashing event",
        };
        note_fault(recorder, began, name);
    }
    Ok(())
}

/// Adds entries to the queue that another program might have put there.
pub(crate) async fn send_malformed(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    is_text: bool,
) -> Result<(), Stop> {
    if !prepare_batch(recorder, context).await? {
        return Ok(());
    }
    let began = recorder.ledger.now();
    let queue = Locator::queues(&recorder.start.snapshot)[0].clone();
    let at_head = queue.grows_at_head() || workload(recorder).sender.pushes_to_head();
    let mut entries = vec![entry(&queue, at_head, if is_text { NOT_AN_EVENT } else { NOT_TEXT })];
    if queue.kind == "stream" && is_text {
        entries.insert(0, cmd("XADD").arg(&queue.name).arg("*").arg("sinkcheck").arg(NOT_AN_EVENT).clone());
    }
    // A read that is blocked already takes the first events, so that the rest come as one batch.
    workload(recorder).sender.store(1).await?;
    for entry in entries {
        workload(recorder).sender.store(IN_BATCH).await?;
        let owner = context.servers.owner_of(&queue.name).await?;
        let node = context.servers.node_mut(owner);
        node.select(queue.database.unwrap_or(0)).await?;
        node.call::<()>(&entry).await?;
    }
    workload(recorder).sender.store(IN_BATCH).await?;
    context.servers.tap().heal();
    note_fault(recorder, began, MALFORMED);
    Ok(())
}

/// The command that adds a value where the sender adds an event.
fn entry(queue: &Key, at_head: bool, value: &[u8]) -> Cmd {
    let mut command = Cmd::new();
    match &queue.kind[..] {
        "stream" => {
            command.arg("XADD").arg(&queue.name).arg("*");
            let fields = queue.fields_at(0);
            for field in fields {
                command.arg(field).arg(value);
            }
            if fields.is_empty() {
                command.arg("text").arg(value);
            }
            return command;
        }
        "list" => command.arg(if at_head { "LPUSH" } else { "RPUSH" }).arg(&queue.name),
        "zset" => command.arg("ZADD").arg(&queue.name).arg(1),
        "set" => command.arg("SADD").arg(&queue.name),
        "hash" => command.arg("HSET").arg(&queue.name).arg("sinkcheck"),
        _ => command.arg("SET").arg(&queue.name),
    };
    command.arg(value);
    command
}
