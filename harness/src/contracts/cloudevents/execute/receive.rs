//! Taking events from a subscription. Each function polls `next`, and passes each delivery to the comparison.

use std::time::Instant;

use super::client::Client;
use super::timing::{MAX_POLL, QUIET_PERIOD, wait_limit};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::delivery::DeliveryJudge;
use crate::contracts::cloudevents::compare::order::AwaitedEvents;
use crate::contracts::cloudevents::record::{Events, Subscriber, Subscribers};
use crate::contracts::cloudevents::scenario::{Arrival, EventName};
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::model::wording::count;

/// A client may need a round trip for each event, and each answer has a time limit.
const MAX_TAKEN: usize = 128;

/// The `takers` take turns until together they have received the named events.
pub(super) async fn listed(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    events: &Events,
    subscribers: &mut Subscribers,
    takers: &[&str],
    names: &[EventName],
    arrival: Arrival,
) -> Result<(), Stop> {
    let judge = DeliveryJudge::new(client.settings(), events, context.strict);
    let mut awaited = AwaitedEvents::new(events, names, arrival, context.strict);
    let is_shared = takers.len() > 1;
    let wait = if is_shared { MAX_POLL / 10 } else { MAX_POLL };
    let most_in_a_turn = if is_shared { 1 } else { MAX_TAKEN };
    let mut last_progress = Instant::now();
    for who in takers.iter().cycle() {
        let missing = awaited.required().count();
        if missing == 0 {
            break;
        }
        let is_last_try = last_progress.elapsed() > wait_limit(context);
        for delivery in client.next(who, missing.min(most_in_a_turn), wait).await? {
            awaited.take(judge, subscribers.named_mut(who), delivery)?;
        }
        if awaited.required().count() < missing {
            last_progress = Instant::now();
        } else if is_last_try {
            return Err(timed_out(context, events, takers, &awaited));
        }
    }
    if arrival == Arrival::Claimed {
        let has_claimed = context.servers.tap().inspect(|sent| sent.iter().any(|command| command.is("XAUTOCLAIM")));
        if !has_claimed {
            return Err(Stop::broke("CEG-6", "the client claimed entries, but not with XAUTOCLAIM"));
        }
    }
    Ok(())
}

fn timed_out(context: &ScenarioContext, events: &Events, takers: &[&str], awaited: &AwaitedEvents) -> Stop {
    let waited = wait_limit(context);
    let who = takers.join(" or ");
    let missing = events.list(awaited.required());
    let origin = awaited.required().next().map(|index| quote(events[index].origin()));
    let origin = excerpt(&origin.unwrap_or_default(), 80);
    Stop::fail(format!("waited {waited:.1?} for {who} to receive {missing}; the first is from {origin}"))
}

/// Receives those of the named events that no subscriber has received yet.
pub(super) async fn the_rest(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    events: &Events,
    subscribers: &mut Subscribers,
    who: &str,
    names: &[EventName],
) -> Result<(), Stop> {
    let mut rest = names.to_vec();
    rest.retain(|name| !subscribers.any_has_received(events.find(name)));
    listed(client, context, events, subscribers, &[who], &rest, Arrival::New).await
}

/// Two subscriptions have one consumer name. The second was refused, or has replaced the first (CEO-25).
pub(super) async fn alone(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    events: &Events,
    subscribers: &mut Subscribers,
    first: &str,
    second: &str,
    names: &[EventName],
) -> Result<(), Stop> {
    if !subscribers.named(second).is_open() {
        return listed(client, context, events, subscribers, &[first], names, Arrival::New).await;
    }
    let reply = client.try_next(first, 1, QUIET_PERIOD).await?;
    if reply.is_ok_and(|deliveries| !deliveries.is_empty()) {
        let message = format!("{second} subscribed with {first}'s consumer name, and {first} still receives events");
        return Err(Stop::broke("CEO-25", message));
    }
    listed(client, context, events, subscribers, &[second], names, Arrival::Unordered).await
}

pub(super) async fn nothing(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    events: &Events,
    subscriber: &mut Subscriber,
) -> Result<(), Stop> {
    let judge = DeliveryJudge::new(client.settings(), events, context.strict);
    for delivery in client.next(subscriber.name(), 1, QUIET_PERIOD).await? {
        let index = events.identify(&delivery.event, &[]);
        judge.unexpected(subscriber, index, delivery, "nothing")?;
    }
    Ok(())
}

/// Takes any events that the subscriber has not received yet.
pub(super) async fn take(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    events: &Events,
    subscriber: &mut Subscriber,
    wanted: usize,
) -> Result<(), Stop> {
    let who = subscriber.name();
    let deliveries = client.next(who, wanted, wait_limit(context)).await?;
    let taken = deliveries.len();
    require!(taken == wanted, "{who} received {}, not {wanted}", count(taken, "event", "events"));
    let judge = DeliveryJudge::new(client.settings(), events, context.strict);
    for delivery in deliveries {
        judge.any_new(subscriber, delivery)?;
    }
    Ok(())
}

/// Tries until an event arrives, the request is refused, or the fault fires.
pub(super) async fn try_to_take(
    client: &mut Client<'_>,
    context: &ScenarioContext,
    events: &Events,
    subscriber: &mut Subscriber,
) -> Result<(), Stop> {
    let began = Instant::now();
    while subscriber.is_open() && began.elapsed() < wait_limit(context) {
        let fault_had_fired = context.servers.tap().faults_fired() > 0;
        let Ok(mut deliveries) = client.try_next(subscriber.name(), 1, QUIET_PERIOD).await? else { break };
        if let Some(delivery) = deliveries.pop() {
            return DeliveryJudge::new(client.settings(), events, context.strict).any_new(subscriber, delivery);
        }
        if fault_had_fired {
            break;
        }
    }
    Ok(())
}
