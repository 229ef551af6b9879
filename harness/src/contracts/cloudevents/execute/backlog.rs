//! A pub/sub subscriber that falls behind must keep the newest messages (CEP-5).
//!
//! The client publishes numbered messages while the subscriber takes none. The harness cannot see when the client has
//! read all the messages in transit, and until then the client seems to keep more than its limit. So a round in which
//! it keeps too many is repeated, with a longer pause.

use std::time::Instant;

use serde_json::Value;

use super::client::Client;
use super::timing::{MAX_POLL, QUIET_PERIOD, wait_limit};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::delivery::unknown_event;
use crate::contracts::cloudevents::compare::results::refused;
use crate::contracts::cloudevents::event::{self, Members};
use crate::contracts::cloudevents::record::Outcome;
use crate::contracts::cloudevents::scenario::Backlog;
use crate::model::error::{Stop, require};

/// A client need not pipeline, and each answer has a time limit.
const EVENTS_IN_A_CALL: usize = 100;

pub(super) async fn fall_behind(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    who: &str,
    backlog: &Backlog,
) -> Result<(), Stop> {
    let Backlog { kept, is_exact, published, .. } = *backlog;
    let messages: Vec<_> = (0..published).map(|number| event::standard(&number.to_string())).collect();
    let mut pause = QUIET_PERIOD;
    loop {
        publish_all(client, context, &messages, &backlog.channel).await?;
        tokio::time::sleep(pause).await;
        let numbers = take_all(client, context, who, published).await?;
        let received = numbers.len();
        let from_the_end = numbers.iter().copied().rev().zip((0..published).rev());
        let newest = from_the_end.take_while(|(actual, expected)| actual == expected).count();
        let summary = format!("{who} received {received} of {published} messages, ending with the newest {newest}");
        if !numbers.is_sorted_by(|one, next| one < next) {
            return Err(Stop::broke("CEP-2", format!("{summary}, out of order or with repeats")));
        }
        if newest < kept {
            return Err(Stop::broke("CEP-5", format!("{summary}, not {kept}")));
        }
        if !is_exact || received == kept {
            return Ok(());
        }
        pause *= 2;
        require!(pause < wait_limit(context), "{summary}; it should keep {kept} (CEO-6)");
    }
}

async fn publish_all(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    messages: &[Members],
    channel: &str,
) -> Result<(), Stop> {
    for call in messages.chunks(EVENTS_IN_A_CALL) {
        let call: Vec<_> = call.iter().collect();
        let published = client.publish(context.servers.tap(), &call, Some(channel)).await?;
        for outcome in published.outcomes {
            if let Outcome::Failed(why) = outcome {
                return Err(refused("publishing", &why));
            }
        }
    }
    Ok(())
}

/// The numbers of the messages that arrive, up to the last one or until they stop.
async fn take_all(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    who: &str,
    published: usize,
) -> Result<Vec<usize>, Stop> {
    let mut numbers = Vec::new();
    let mut last_progress = Instant::now();
    while numbers.last() != Some(&(published - 1))
        && numbers.len() <= published
        && last_progress.elapsed() < wait_limit(context)
    {
        for delivery in client.next(who, published, MAX_POLL / 10).await? {
            let Some(number) = number_in(&delivery.event) else { return Err(unknown_event(who, delivery.event)) };
            numbers.push(number);
            last_progress = Instant::now();
        }
    }
    Ok(numbers)
}

/// The message's number, read from `data` or `data_base64`.
fn number_in(event: &Members) -> Option<usize> {
    let raw = match event::decoded(event) {
        Some(bytes) => bytes,
        None => event::text(event.get("data")?).into_bytes(),
    };
    let data: Value = serde_json::from_slice(&raw).ok()?;
    data["name"].as_str()?.parse().ok()
}
