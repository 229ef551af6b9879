//! Steps that generate their own events: for many sources, many subscriptions, or a stream that is never quiet.

use std::slice::from_ref;
use std::time::{Duration, Instant};

use super::client::Client;
use super::faults::Faults;
use super::subscribe::{self, Subscription};
use super::timing::{MAX_POLL, wait_limit};
use super::{entries, publish, receive};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::delivery::DeliveryJudge;
use crate::contracts::cloudevents::record::{Events, Subscriber, Subscribers};
use crate::contracts::cloudevents::scenario::{Arrival, EventName, Exit, ExpectedOutcome, ManySubscriptions};
use crate::model::error::Stop;
use crate::model::escape::quote;

/// Fewer than a slow subscriber must keep (CEO-6).
const MAX_WAITING: usize = 50;

/// Adds a new event to a stream, or has the client try to publish one to a channel. Only the client knows the format
/// of its messages (CEO-2).
pub(super) async fn produce(
    client: &mut Client<'_>,
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &mut Events,
    destination: &str,
) -> Result<EventName, Stop> {
    let settings = client.settings();
    events.set_faults_so_far(faults.count(context));
    let name = events.generate_name();
    if settings.uses_streams() {
        entries::add_event(context.servers.primary_mut(), settings, events, &name, destination).await?;
    } else {
        publish::publish(client, context, faults, events, from_ref(&name), Some(destination)).await?;
    }
    Ok(name)
}

/// Produces one event for each destination. All must succeed.
async fn produce_all(
    client: &mut Client<'_>,
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &mut Events,
    destinations: &[String],
) -> Result<Vec<EventName>, Stop> {
    let mut names = Vec::new();
    for destination in destinations {
        names.push(produce(client, context, faults, events, destination).await?);
    }
    publish::check_outcomes(client, events, &names, ExpectedOutcome::Success)?;
    Ok(names)
}

pub(super) async fn receive_from_each(
    client: &mut Client<'_>,
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &mut Events,
    subscribers: &mut Subscribers,
    who: &str,
    sources: &[String],
) -> Result<(), Stop> {
    for batch in sources.chunks(MAX_WAITING) {
        let names = produce_all(client, context, faults, events, batch).await?;
        receive::listed(client, context, events, subscribers, &[who], &names, Arrival::New).await?;
    }
    Ok(())
}

pub(super) async fn subscribe_many(
    client: &mut Client<'_>,
    context: &mut ScenarioContext,
    faults: &mut Faults,
    events: &mut Events,
    subscribers: &mut Subscribers,
    many: &ManySubscriptions,
) -> Result<(), Stop> {
    let sources = from_ref(&many.source);
    let first = subscribers.all().len() + 1;
    let everyone: Vec<_> = (first..first + many.count).map(|number| format!("subscriber {number}")).collect();
    let batch_size = if many.at_once { many.count } else { 1 };
    for batch in everyone.chunks(batch_size) {
        for who in batch {
            let subscription = Subscription { name: who, sources, options: &many.options };
            subscribe::subscribe(client, context, faults, subscribers, subscription, ExpectedOutcome::Success).await?;
        }
        let names = produce_all(client, context, faults, events, sources).await?;
        for who in batch {
            receive::listed(client, context, events, subscribers, &[who], &names, Arrival::New).await?;
            subscribe::leave(client, context, subscribers, who, Exit::Clean).await?;
        }
    }
    Ok(())
}

/// The `busy` stream gets an entry for each event that is taken, so its number of unread entries stays the same.
pub(super) async fn take_until(
    client: &mut Client<'_>,
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &mut Events,
    subscriber: &mut Subscriber,
    last: &EventName,
    busy: Option<&str>,
) -> Result<(), Stop> {
    let began = Instant::now();
    let wanted = events.find(last);
    while !subscriber.has_received(wanted) {
        let is_last_try = began.elapsed() > wait_limit(context);
        for delivery in client.next(subscriber.name(), 1, MAX_POLL).await? {
            DeliveryJudge::new(client.settings(), events, context.strict).any_new(subscriber, delivery)?;
            if let Some(stream) = busy {
                produce(client, context, faults, events, stream).await?;
                // Limits the entries of a long wait to a few thousand.
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        }
        if is_last_try && !subscriber.has_received(wanted) {
            let waited = wait_limit(context);
            let mut message = format!("waited {waited:.1?} for {} to receive {}", subscriber.name(), last.text);
            if let Some(stream) = busy {
                message += &format!(", while {} always had a new entry", quote(stream));
            }
            return Err(Stop::fail(message));
        }
    }
    Ok(())
}
