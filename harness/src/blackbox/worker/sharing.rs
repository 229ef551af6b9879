//! Two workers at once. Only one slow event is in flight at a time: in a batch of them, the last would be idle for so long
//! that the other worker may rightly claim it.

use std::time::Instant;

use super::history::SECOND_WORKER;
use super::moments::{await_work, await_worker, hold_events};
use super::workload;
use crate::blackbox::Recorder;
use crate::blackbox::faults::note_fault;
use crate::blackbox::ledger::Ledger;
use crate::blackbox::program::{Supervisor, Target};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::Writer;

/// How many slow events are sent once both workers run. A worker may look for idle events only every few seconds.
const ROUNDS: usize = 6;
const MANY_EXITS: usize = 3;

/// The second worker starts while the first is inside a handler, and runs until the scenario ends.
pub(crate) async fn add_second_worker(
    recorder: &mut Recorder,
    context: &ScenarioContext,
    writer: &Writer,
) -> Result<(), Stop> {
    if !await_work(recorder).await? {
        return Ok(());
    }
    hold_events(recorder).await?;
    let began = recorder.ledger.now();
    let earlier_connections = recorder.feed.wire.tap.connections();
    let target = Target { handler: Some(workload(recorder).handler.url(1)), ..recorder.target.clone() };
    let lives = Ledger::new(true, false);
    let second = Supervisor::new(&writer.launch, target, &lives, &context.log, context.timeout).await?;
    let mut second = Some(second);
    let mut started = Instant::now();
    let mut rounds = 0;
    while rounds < ROUNDS {
        let event = recorder.given();
        recorder.ledger.lock().work.slow.insert(event);
        workload(recorder).sender.store(1).await?;
        if !await_worker(recorder, |it| it.ledger.lock().work.calls_of(event).next().is_some()).await? {
            return Ok(());
        }
        if let Some(second) = second.take() {
            workload(recorder).second = Some(second);
            started = Instant::now();
        }
        let has_connected = recorder.feed.wire.tap.connections() > earlier_connections;
        let is_ready = has_connected && started.elapsed() >= recorder.feed.first_start;
        if !await_worker(recorder, |it| it.ledger.lock().work.calls_of(event).all(|call| call.end.is_some())).await? {
            return Ok(());
        }
        workload(recorder).is_held = true;
        workload(recorder).sender.finish().await?;
        rounds += usize::from(is_ready);
        let has_failed = lives.lock().record.exits().len() >= MANY_EXITS;
        if has_failed || (!has_connected && started.elapsed() > recorder.timeout) {
            // What both have run so far is still judged.
            let what = if has_failed { "does not keep running" } else { "never connected" };
            recorder.faults.missed = Some(format!(
                "a second worker {what} beside the first. If only one may run, leave this scenario out with --tags 'not @SHARE-1'"
            ));
            workload(recorder).second = None;
            break;
        }
    }
    note_fault(recorder, began, SECOND_WORKER);
    Ok(())
}
