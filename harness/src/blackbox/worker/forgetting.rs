//! The faults in which Redis forgets what a worker relies on: everything, or an entry that is pending.

use std::time::Duration;

use redis::cmd;
use tokio::time::timeout;

use super::moments::{await_work, hold_events, is_inside_handler};
use super::{BURST, stopping, workload};
use crate::blackbox::Recorder;
use crate::blackbox::faults::{hold_everything, note_fault, note_loss};
use crate::blackbox::history::RedisLoss;
use crate::blackbox::stored::groups::EntryId;
use crate::contract::ScenarioContext;
use crate::model::error::Stop;

/// Leaves the servers as a restart with no persistence does, and stores new events before the worker can send a command.
pub(crate) async fn restart_empty(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    if !is_inside_handler(recorder) && !await_work(recorder).await? {
        return Ok(());
    }
    hold_events(recorder).await?;
    hold_everything(&context.servers).await;
    let began = recorder.ledger.now();
    let tap = context.servers.tap();
    tap.cut_all_but(&workload(recorder).sender.connections()).await;
    let _ = timeout(Duration::from_secs(2), tap.settled()).await;
    for primary in context.servers.primaries() {
        let node = context.servers.node_mut(primary);
        node.administer(&cmd("FLUSHALL")).await?;
        for kind in ["SCRIPT", "FUNCTION"] {
            // A server that lacks the command has nothing to forget.
            let _ = node.administer(cmd(kind).arg("FLUSH")).await;
        }
    }
    context.servers.tap().note("the server has restarted, and is empty");
    note_loss(recorder, 0..recorder.given(), RedisLoss::EmptyRestart);
    send_after_loss(recorder).await?;
    context.servers.tap().heal();
    note_fault(recorder, began, "empty restart");
    Ok(())
}

/// Stores events before the worker can notice that keys have gone. Its commands must be held. It does nothing for a writer.
pub(in crate::blackbox) async fn send_after_loss(recorder: &mut Recorder) -> Result<(), Stop> {
    let first_kept = recorder.given();
    let Some(workload) = &mut recorder.feed.workload else { return Ok(()) };
    recorder.ledger.lock().work.first_kept = first_kept;
    workload.sender.store(2 * BURST).await
}

/// Trims each stream up to the oldest pending entry whose event is not done. Where there is none, that cannot hurt.
pub(crate) async fn trim_pending(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    stopping::await_signalled_end(recorder, context).await?;
    let began = recorder.ledger.now();
    for key in recorder.read(context).await?.keys {
        let groups = key.stream.as_ref().map_or(&[][..], |stream| &stream.groups);
        let mut pending = key.entries().filter(|(_, id)| groups.iter().any(|group| group.pending.contains_key(id)));
        let Some((_, oldest)) = pending.find(|(event, _)| !recorder.ledger.lock().work.is_done(*event)) else {
            continue;
        };
        let next = EntryId { sequence: oldest.sequence + 1, ..oldest };
        let owner = context.servers.owner_of(&key.name).await?;
        let node = context.servers.node_mut(owner);
        node.select(key.database.unwrap_or(0)).await?;
        node.call::<()>(cmd("XTRIM").arg(&key.name).arg("MINID").arg(next.to_string())).await?;
        note_loss(recorder, key.entries().filter(|(_, id)| *id < next).map(|(event, _)| event), RedisLoss::Trimming);
        note_fault(recorder, began, "trimmed entry");
        workload(recorder).is_held = true;
    }
    Ok(())
}
