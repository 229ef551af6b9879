//! Judging one delivered event. A delivery that passes is added to its subscriber.

use serde_json::Value;

use crate::contracts::cloudevents::event::{self, Data, Flaw, Members, brief, same_json};
use crate::contracts::cloudevents::record::{Delivery, EventKind, Events, Received, Subscriber, TrackedEvent};
use crate::contracts::cloudevents::scenario::{Arrival, Settings};
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};

pub(super) const REDELIVERED: &str = "redisredelivered";

/// With an idle time below this, a group member may claim its own entries during a scenario.
const SHORT_IDLE_MS: u64 = 30_000;

pub(super) fn is_marked_redelivered(event: &Members) -> bool {
    event.get(REDELIVERED).is_some_and(|mark| event::text(mark) == "true")
}

#[derive(Clone, Copy)]
pub(crate) struct DeliveryJudge<'a> {
    settings: &'a Settings,
    events: &'a Events,
    is_strict: bool,
}

impl<'a> DeliveryJudge<'a> {
    pub(crate) fn new(settings: &'a Settings, events: &'a Events, is_strict: bool) -> Self {
        Self { settings, events, is_strict }
    }

    pub(super) fn events(&self) -> &'a Events {
        self.events
    }

    fn lenient(self) -> Self {
        Self { is_strict: false, ..self }
    }

    /// A delivery of the event at `index`, which the step was waiting for.
    pub(crate) fn expected(
        &self,
        subscriber: &mut Subscriber,
        index: usize,
        delivery: Delivery,
        arrival: Arrival,
    ) -> Result<(), Stop> {
        self.accept(subscriber, index, delivery, Some(arrival))
    }

    /// A delivery that the contract allows but does not require, such as a repeat after a fault.
    pub(crate) fn allowed(&self, subscriber: &mut Subscriber, index: usize, delivery: Delivery) -> Result<(), Stop> {
        self.lenient().accept(subscriber, index, delivery, None)
    }

    /// A delivery for a step that takes any event which the subscriber has not received yet.
    pub(crate) fn any_new(&self, subscriber: &mut Subscriber, delivery: Delivery) -> Result<(), Stop> {
        match self.events.identify(&delivery.event, &[]) {
            Some(index) if !subscriber.has_received(index) => {
                self.lenient().expected(subscriber, index, delivery, Arrival::Unordered)
            }
            index => self.unexpected(subscriber, index, delivery, "another event"),
        }
    }

    /// An unexpected event is a failure, unless a group member has claimed its own entry. `expected` completes
    /// "... was expected".
    pub(crate) fn unexpected(
        &self,
        subscriber: &mut Subscriber,
        index: Option<usize>,
        delivery: Delivery,
        expected: &str,
    ) -> Result<(), Stop> {
        let who = subscriber.name();
        let Some(index) = index else { return Err(unknown_event(who, delivery.event)) };
        let tracked = &self.events[index];
        let name = tracked.name();
        let earlier: Vec<_> = subscriber.received().iter().filter(|received| received.index == index).collect();
        let Some(previous) = earlier.last() else {
            return Err(Stop::fail(format!("{who} received {name}, when {expected} was expected")));
        };
        // No claim finds an acknowledged entry, so both deliveries were waiting in the subscription by then.
        if let Some(group) = subscriber.group()
            && let Some(acknowledged_at) = tracked.acknowledged_at(group)
            && previous.tick > acknowledged_at
        {
            let message =
                format!("{who} received {name} twice after it had been acknowledged, so the client held two copies");
            return Err(Stop::broke("CEG-12", message));
        }
        // A claim can overtake an acknowledgement that the client does not wait for (CEO-24).
        let may_be_pending =
            subscriber.is_at_least_once() || (subscriber.group().is_some() && earlier.len() == 1 && !self.is_strict);
        let may_be_claimed = may_be_pending && self.settings.claim_min_idle_ms() < SHORT_IDLE_MS;
        if may_be_claimed && is_marked_redelivered(&delivery.event) {
            return self.allowed(subscriber, index, delivery);
        }
        Err(Stop::fail(format!("{who} received {name} a second time, when {expected} was expected")))
    }

    fn accept(
        &self,
        subscriber: &mut Subscriber,
        index: usize,
        delivery: Delivery,
        arrival: Option<Arrival>,
    ) -> Result<(), Stop> {
        let tracked = &self.events[index];
        let event = &delivery.event;
        let flaw = content_flaw(tracked, event)
            .or_else(|| time_flaw(tracked, event))
            .or_else(|| if self.is_strict { event::forbidden_value(event) } else { None })
            .or_else(|| self.mark_flaw(tracked, event, arrival))
            .or_else(|| extension_flaw(tracked, subscriber, event))
            .or_else(|| self.identity_flaw(subscriber, index, event))
            .or_else(|| token_flaw(tracked, delivery.token.as_deref()));
        let Some(flaw) = flaw else {
            subscriber.add_delivery(index, delivery, arrival);
            return Ok(());
        };
        let what = if tracked.kind() == EventKind::Event && self.events.identify(event, &[index]).is_none() {
            format!("an event when {} was expected", tracked.name())
        } else {
            tracked.name().to_owned()
        };
        let cause = excerpt(&flaw.cause, 400);
        let shown = brief(&delivery.event.into());
        Err(flaw.stop(format!("{} received {what}, but {cause}: {shown}", subscriber.name())))
    }

    fn mark_flaw(&self, tracked: &TrackedEvent, event: &Members, arrival: Option<Arrival>) -> Option<Flaw> {
        let is_marked = is_marked_redelivered(event);
        let may_keep_old_mark = is_marked_redelivered(tracked.members()) && !self.is_strict;
        match arrival? {
            Arrival::New if is_marked && !may_keep_old_mark => {
                Some(Flaw::new("CEG-7", format!("its first delivery is marked with {REDELIVERED}")))
            }
            Arrival::Claimed if !is_marked => {
                Some(Flaw::new("CEG-7", format!("it was claimed and {REDELIVERED} is not true")))
            }
            Arrival::Returned if !is_marked && self.is_strict => {
                Some(Flaw::without_rule(format!("it was pending and {REDELIVERED} is not true (CEO-14)")))
            }
            _ => None,
        }
    }

    /// A consumer finds duplicates by source and id, so it would drop the second of two events that share both.
    fn identity_flaw(&self, subscriber: &Subscriber, index: usize, event: &Members) -> Option<Flaw> {
        if self.events[index].kind() != EventKind::Foreign {
            return None;
        }
        let earlier = subscriber.received().iter().find(|other| {
            other.index != index && other.event["id"] == event["id"] && other.event["source"] == event["source"]
        })?;
        Some(Flaw::new("CEF-1", format!("it has the source and id of {}", self.events[earlier.index].name())))
    }
}

pub(crate) fn unknown_event(who: &str, event: Members) -> Stop {
    Stop::fail(format!("{who} received an event that nobody published: {}", brief(&event.into())))
}

fn content_flaw(tracked: &TrackedEvent, event: &Members) -> Option<Flaw> {
    let rule = match tracked.kind() {
        EventKind::Event | EventKind::Opaque => "CEV-7",
        EventKind::Foreign if matches!(tracked.data(), Data::Json(_)) => "CEF-1",
        EventKind::Foreign => "CEF-2",
        EventKind::Malformed => "CEF-3",
    };
    if let Some(invalid) = event::flaw(event) {
        return Some(Flaw::new(rule, invalid.cause));
    }
    if tracked.kind() == EventKind::Event
        && let Some(cause) = event::lost_attribute(tracked.members(), event)
    {
        return Some(Flaw::new(rule, cause));
    }
    if !tracked.has_its_data_in(event) {
        return Some(Flaw::new(rule, format!("its data is not {}", tracked.data().shown())));
    }
    None
}

/// A time that the client adds must be valid. It may pass on the producer's time unchecked.
fn time_flaw(tracked: &TrackedEvent, event: &Members) -> Option<Flaw> {
    let time = event::text(event::member(event, "time")?);
    if tracked.time() == Some(&time) || event::is_timestamp(&time) {
        return None;
    }
    Some(Flaw::new("CEV-3", "its time is not RFC 3339"))
}

/// The `redis*` attributes are optional, but one that is present must be correct (CEO-7).
fn extension_flaw(tracked: &TrackedEvent, subscriber: &Subscriber, event: &Members) -> Option<Flaw> {
    let id = tracked.entry_id();
    let group = subscriber.group();
    for (name, value) in event::attributes(event) {
        if tracked.members().contains_key(name) {
            continue;
        }
        let value = event::text(value);
        let is_correct = match name {
            "redisstream" => id.is_some() && value == tracked.origin(),
            "redisid" => id == Some(&value),
            "redisgroup" => group == Some(&value),
            "redisconsumer" => group.is_some() && subscriber.consumer().is_none_or(|named| named == value),
            "redischannel" => id.is_none() && value == tracked.origin(),
            "redispattern" => id.is_none() && subscriber.sources().contains(&value),
            _ => true,
        };
        if !is_correct {
            return Some(Flaw::without_rule(format!("its {name} is not correct (CEO-7)")));
        }
    }
    None
}

/// Only an event from a stream needs a token.
fn token_flaw(tracked: &TrackedEvent, token: Option<&str>) -> Option<Flaw> {
    let is_from_stream = tracked.entry_id().is_some();
    let token = token.unwrap_or_default();
    if is_from_stream && token.is_empty() {
        Some(Flaw::new("CET-1", "it has no token"))
    } else if is_from_stream && token.contains(['\r', '\n', '\0']) {
        Some(Flaw::new("CET-1", "its token is not one line of text"))
    } else {
        None
    }
}

/// Compares a delivered event with a step's table. A member with no value must be absent.
pub(crate) fn check_members(name: &str, event: &Members, members: &[(String, Option<Value>)]) -> Result<(), Stop> {
    for (member, expected) in members {
        let actual = event::member(event, member);
        let holds = match expected {
            None => actual.is_none(),
            Some(expected) if member == "data" => Data::Json(expected.clone()).is_in(event, None),
            Some(expected) => actual.is_some_and(|actual| {
                same_json(expected, actual)
                    || event::same_attribute(member, &event::text(expected), &event::text(actual))
            }),
        };
        let wanted = expected.as_ref().map_or("absent".into(), brief);
        require!(holds, "the {member} of {name} is not {wanted}: {}", brief(&event.clone().into()));
    }
    Ok(())
}

pub(crate) fn check_token(received: &Received, expected: &str) -> Result<(), Stop> {
    let token = received.token.as_deref().unwrap_or_default();
    if token != expected {
        return Err(Stop::fail("the token differs (CEO-17)").with_diff(quote(expected), quote(token)));
    }
    Ok(())
}
