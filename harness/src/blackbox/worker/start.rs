//! The warm-up. Some events are stored before the worker starts: they show that the sender works, and where events wait.
//! Then the worker does events with no fault, which shows its commands.

use std::time::{Duration, Instant};

use super::history::CallEnd;
use super::steps::Steps;
use super::{diagnosis, workload};
use crate::blackbox::stored::Locator;
use crate::blackbox::writes::{self, Writes};
use crate::blackbox::{Pace, Recorder};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::tap::Command;

/// More than most workers fetch at once, so that the first fetch shows which end of a list they take from.
const FIRST_EVENTS: usize = 12;
const MORE_EVENTS: usize = 10;
const MOMENT: Duration = Duration::from_millis(20);
/// How long a driver may take to write events that it has acknowledged.
const FLUSHING: Duration = Duration::from_secs(3);

/// Starts the worker, and waits until it has done an event.
pub(in crate::blackbox) async fn await_first_event(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
) -> Result<(), Stop> {
    recorder.feed.set_pace(Pace::Paused);
    store_first_events(recorder, context).await?;
    // A worker may skip what is in a stream already. In a list, new events must wait until it is known where they go.
    let is_list = Locator::queues(&recorder.start.snapshot)[0].kind == "list";
    let head_start = Duration::from_millis(if is_list { 3000 } else { 300 });
    let earlier_connections = recorder.feed.wire.tap.connections();
    let began = Instant::now();
    let mut connected = None;
    loop {
        recorder.feed.pass(MOMENT).await?;
        if recorder.ledger.lock().work.done_count > 0 {
            break;
        }
        if recorder.feed.wire.tap.connections() > earlier_connections
            && connected.get_or_insert_with(Instant::now).elapsed() > head_start
        {
            recorder.feed.set_pace(Pace::Steady { rate: 10, until: usize::MAX });
        }
        if began.elapsed() > recorder.timeout || diagnosis::is_pointless_to_wait(recorder, context, began) {
            diagnosis::require_event(recorder, context, connected.is_some()).await?;
        }
    }
    if recorder.feed.supervisor.has_forked() {
        diagnosis::require_event(recorder, context, true).await?;
    }
    if takes_from_tail(recorder) {
        workload(recorder).sender.push_to_head();
    }
    let work = &mut recorder.ledger.lock().work;
    work.first_owed = work.calls.iter().find(|call| call.ended_as(CallEnd::Done)).map_or(0, |call| call.event as usize);
    recorder.feed.first_start = began.elapsed();
    recorder.feed.pacer.begin_normal_pace(0);
    Ok(())
}

/// It does not use the feed, which would start the worker.
async fn store_first_events(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    workload(recorder).sender.connect(context).await?;
    let more = FIRST_EVENTS.saturating_sub(recorder.given());
    workload(recorder).sender.store(more).await?;
    let began = Instant::now();
    loop {
        recorder.start.snapshot = recorder.observer.read(&mut context.servers, recorder.start.database).await?;
        if !Locator::queues(&recorder.start.snapshot).is_empty() {
            return Ok(());
        }
        if began.elapsed() > FLUSHING {
            let what = if recorder.start.snapshot.keys.iter().all(|key| key.database.is_none()) {
                "acknowledges events, but stores nothing"
            } else {
                "stores nothing that holds an event's token (if it compresses or encodes them, give the profile a decode command)"
            };
            return Err(workload(recorder).sender.failure(what));
        }
        tokio::time::sleep(10 * MOMENT).await;
    }
}

/// Whether the first reply with events began later than the first event, and held the last.
fn takes_from_tail(recorder: &Recorder) -> bool {
    let last = recorder.given() - 1;
    recorder.feed.wire.tap.inspect(|commands| {
        let replies = commands.iter().filter_map(|command| command.reply.as_ref());
        let first = replies.map(|reply| recorder.ledger.tokens.find(&[reply])).find(|events| !events.is_empty());
        first
            .is_some_and(|events| events[0] > 0 && events.iter().any(|event| (FIRST_EVENTS - 1..=last).contains(event)))
    })
}

/// Lets the worker do more events, and learns the commands that they take.
pub(in crate::blackbox) async fn warm_up(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    recorder.has_learnt = true;
    let began = Instant::now();
    let first = recorder.given();
    recorder.send_while(|recorder| recorder.feed.handled() <= first).await?;
    recorder.latency = if recorder.is_stuck() { Duration::ZERO } else { began.elapsed() };
    recorder.send_while(|recorder| recorder.feed.handled() < first + MORE_EVENTS).await?;
    recorder.feed.pass(3 * MOMENT).await?;
    learn_steps(recorder, context).await;
    if workload(recorder).steps.others.is_empty() {
        // It may acknowledge only now and then.
        recorder.feed.pass(Duration::from_millis(2200)).await?;
        learn_steps(recorder, context).await;
    }
    Ok(())
}

async fn learn_steps(recorder: &mut Recorder, context: &mut ScenarioContext) {
    let senders = workload(recorder).sender.connections();
    let mut commands = recorder.feed.wire.tap.inspect(<[Command]>::to_vec);
    commands.retain(|command| !senders.contains(&command.connection));
    let write_names = writes::ask_for_write_names(context.servers.primary_mut(), &commands).await;
    let queues = Locator::queues(&recorder.start.snapshot);
    let steps = Steps::learn(&recorder.ledger, &commands, &write_names, &queues);
    recorder.feed.wire.writes = Writes::of_worker(&recorder.ledger.tokens, steps.signatures());
    workload(recorder).steps = steps;
}
