//! Why a worker has done no event, so that nothing can be judged. The message says what to change.

use std::time::{Duration, Instant};

use super::history::{CallEnd, WorkRecord};
use super::steps::events_in_reply;
use crate::blackbox::stored::{Key, Locator};
use crate::blackbox::{Recorder, diagnosis, wrong_client};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::model::escape::excerpt;

/// A worker that has called the handler this often in vain will not do better.
const USELESS_CALLS: usize = 10;

pub(super) fn is_pointless_to_wait(recorder: &Recorder, context: &ScenarioContext, began: Instant) -> bool {
    let shared = recorder.ledger.lock();
    let calls = abandoned_calls(&shared.work) + shared.work.stray.as_ref().map_or(0, |(_, count)| *count);
    drop(shared);
    (calls >= USELESS_CALLS && began.elapsed() > Duration::from_secs(5))
        || diagnosis::cannot_start(recorder, context, began)
}

fn abandoned_calls(work: &WorkRecord) -> usize {
    work.calls.iter().filter(|call| call.ended_as(CallEnd::Abandoned)).count()
}

/// An error, unless the worker does an event meanwhile.
pub(super) async fn require_event(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    has_connected: bool,
) -> Result<(), Stop> {
    let queue = Locator::queues(&recorder.start.snapshot)[0].clone();
    let has_fetched = has_fetched(recorder, context, &queue).await?;
    if recorder.ledger.lock().work.done_count > 0 && !recorder.feed.supervisor.has_forked() {
        return Ok(());
    }
    let wrong_client = wrong_client::find(&context.servers).filter(|_| !has_fetched);
    let refusal = recorder.feed.wire.tap.inspect(|commands| {
        let refused = commands.last().filter(|command| command.error().is_some())?;
        Some(format!(". Its last command was {} -> {}", excerpt(&refused.shown(), 100), refused.outcome()))
    });
    let shared = recorder.ledger.lock();
    let waited = format!("within {} s (--timeout sets the limit)", recorder.timeout.as_secs_f64());
    let cause = if recorder.feed.supervisor.has_forked() {
        "it forks, and its first process exits; give it the option that keeps it in the foreground".into()
    } else if abandoned_calls(&shared.work) > 0 {
        "it calls the handler, but closes the connection without waiting for the answer".into()
    } else if let Some((stray, _)) = &shared.work.stray {
        format!("it calls the handler, but {stray}. It must post the event's text as it was sent")
    } else if let Some(wrong) = wrong_client {
        wrong.message
    } else if let Some(how) = shared.record.exits().last() {
        let progress = if has_fetched {
            "it fetched events, but never called the handler"
        } else if has_connected {
            "it connected, but never fetched an event"
        } else {
            "it never connected"
        };
        format!("it does not start, or does not keep running: {progress}, and ended ({how})")
    } else if !has_connected {
        format!("it never connected to the server that it was given {waited}")
    } else if has_fetched {
        format!("it fetched events, but never called the handler {waited}. It must post each to the URL {{handler}}")
    } else {
        format!(
            "it connected, but never fetched an event from {} {waited}{}",
            queue.name_in_words(),
            refusal.unwrap_or_default()
        )
    };
    Err(Stop::Abort(format!("the worker has done no event, so nothing can be judged: {cause}")))
}

/// Whether a reply has shown an event, or one has left its queue.
async fn has_fetched(recorder: &mut Recorder, context: &mut ScenarioContext, queue: &Key) -> Result<bool, Stop> {
    let snapshot = recorder.observer.read(&mut context.servers, recorder.start.database).await?;
    let now = snapshot.keys.iter().find(|key| key.name == queue.name && key.database == queue.database);
    let has_left = queue.events().any(|event| now.is_none_or(|key| key.events().all(|other| other != event)));
    let tokens = &recorder.ledger.tokens;
    let tap = &recorder.feed.wire.tap;
    Ok(has_left || tap.inspect(|commands| commands.iter().any(|it| !events_in_reply(it, tokens).is_empty())))
}
