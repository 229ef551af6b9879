//! Acknowledging events, and checking that Redis has pending just those that a subscriber has not acknowledged.

use std::collections::BTreeMap;

use super::client::Client;
use super::faults::Faults;
use super::pending::pending_events;
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::compare::results::refused;
use crate::contracts::cloudevents::record::{Events, Subscriber};
use crate::contracts::cloudevents::scenario::EventName;
use crate::model::error::Stop;

pub(super) async fn acknowledge(
    client: &mut Client<'_>,
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &Events,
    subscriber: &mut Subscriber,
    names: &[EventName],
    must_succeed: bool,
) -> Result<(), Stop> {
    let mut indices = events.find_all(names);
    // After a fault, the subscriber may have missed some of these events.
    if !must_succeed && faults.count(context) > 0 {
        indices.retain(|index| subscriber.has_received(*index));
        if indices.is_empty() {
            return Ok(());
        }
    }
    let mut delivery_numbers = Vec::new();
    for &index in &indices {
        let Some(number) = subscriber.received().iter().rposition(|received| received.index == index) else {
            return Err(Stop::error(format!("{} has not received all of these events", subscriber.name())));
        };
        delivery_numbers.push(number);
    }
    for &index in &indices {
        subscriber.note_ack_request(index);
    }

    let who = subscriber.name();
    if let Err(why) = client.acknowledge(who, &delivery_numbers).await? {
        if must_succeed {
            return Err(refused(&format!("{who}'s acknowledgement"), &why));
        }
        client.set_last_error(Some(why));
        return Ok(());
    }
    let pending = pending_in_group(context, events, subscriber).await?;
    if let Some(&index) = indices.iter().find(|index| pending.contains_key(index)) {
        let message = format!("{} was reported as acknowledged, but Redis still has it pending", events[index].name());
        return Err(Stop::broke("CEG-5", message));
    }
    Ok(())
}

pub(super) async fn check_nothing_pending(
    context: &mut ScenarioContext,
    events: &Events,
    subscriber: &Subscriber,
) -> Result<(), Stop> {
    let pending = pending_in_group(context, events, subscriber).await?;
    if let Some(received) = subscriber.received().iter().find(|received| pending.contains_key(&received.index)) {
        let message = format!("{} was delivered, but Redis still has it pending", events[received.index].name());
        return Err(Stop::broke("CEO-24", message));
    }
    Ok(())
}

/// What the subscriber has received or missed, and has not acknowledged, must still be pending.
pub(super) async fn check_nothing_lost(
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &Events,
    subscriber: &Subscriber,
) -> Result<(), Stop> {
    let mut unacknowledged: Vec<_> = subscriber.received().iter().map(|received| received.index).collect();
    unacknowledged.retain(|index| subscriber.ack_requested_at(*index).is_none());
    unacknowledged.extend(subscriber.recovery().excused());
    check_still_pending(context, faults, events, subscriber, &unacknowledged).await
}

pub(super) async fn check_still_pending(
    context: &mut ScenarioContext,
    faults: &Faults,
    events: &Events,
    subscriber: &Subscriber,
    indices: &[usize],
) -> Result<(), Stop> {
    if faults.has_destroyed_group() {
        return Ok(());
    }
    let pending = pending_in_group(context, events, subscriber).await?;
    for index in indices {
        let tracked = &events[*index];
        if tracked.entry_id().is_some() && !pending.contains_key(index) {
            let who = subscriber.name();
            let message = format!("{} is lost: {who} did not acknowledge it, and it is not pending", tracked.name());
            return Err(Stop::broke("CEG-5", message));
        }
    }
    Ok(())
}

async fn pending_in_group(
    context: &mut ScenarioContext,
    events: &Events,
    subscriber: &Subscriber,
) -> Result<BTreeMap<usize, String>, Stop> {
    pending_events(context.servers.primary_mut(), events, subscriber.group().unwrap_or_default()).await
}
