//! Judging one delivered event.

use serde_json::Value;

use super::CloudEvents;
use super::answers::Delivery;
use super::subscribe::Subscriber;
use super::tracked::{EventKind, TrackedEvent};
use crate::contracts::cloudevents::event::{self, Data, Members, brief, same_json};
use crate::contracts::cloudevents::scenario::{Arrival, EventName};
use crate::model::error::{Stop, require};
use crate::model::escape::excerpt;
use crate::tap::tick;

pub(super) const REDELIVERED: &str = "redisredelivered";

/// An event that a subscription has delivered.
pub(super) struct Received {
    /// Its index among the tracked events.
    pub(super) index: usize,
    pub(super) event: Members,
    pub(super) token: Option<String>,
    /// None for a repeat, which a member may get by claiming its own entries (CEO-13).
    pub(super) arrival: Option<Arrival>,
    pub(super) tick: u64,
}

pub(super) fn is_marked_redelivered(event: &Members) -> bool {
    event.get(REDELIVERED).is_some_and(|mark| event::text(mark) == "true")
}

impl CloudEvents {
    /// Checks a delivery against the tracked event at `index`, and records it.
    pub(super) fn accept(
        &mut self,
        who: &str,
        index: usize,
        delivery: Delivery,
        arrival: Option<Arrival>,
        strict: bool,
    ) -> Result<(), Stop> {
        let (at, tracked, Delivery { event, token }) = (self.position(who), &self.tracked[index], delivery);
        let subscriber = &self.subscribers[at];
        let flaw = content_flaw(tracked, &event)
            .or_else(|| time_flaw(tracked, &event))
            .or_else(|| event::forbidden_value(&event).filter(|_| strict))
            .or_else(|| mark_flaw(tracked, &event, arrival, strict))
            .or_else(|| extension_flaw(tracked, subscriber, &event))
            .or_else(|| self.identity_flaw(subscriber, index, &event))
            .or_else(|| token_flaw(tracked, token.as_deref()));
        if let Some((rule, flaw)) = flaw {
            let is_unidentified = tracked.kind == EventKind::Event && self.tracked.identify(&event, &[index]).is_none();
            let what = if is_unidentified {
                format!("an event when {} was expected", tracked.name)
            } else {
                tracked.name.clone()
            };
            let message = format!("{who} received {what}, but {}: {}", excerpt(&flaw, 400), brief(&event.into()));
            return Err(if rule.is_empty() { Stop::fail(message) } else { Stop::broke(rule, message) });
        }
        self.subscribers[at].received.push(Received { index, event, token, arrival, tick: tick() });
        Ok(())
    }

    /// A consumer finds duplicates by source and id, so it would drop the second of two events that share both.
    fn identity_flaw(&self, subscriber: &Subscriber, index: usize, event: &Members) -> Option<Flaw> {
        let has_same_identity = |other: &&Received| {
            other.index != index && ["id", "source"].iter().all(|it| other.event[*it] == event[*it])
        };
        let earlier = (self.tracked[index].kind == EventKind::Foreign)
            .then(|| subscriber.received.iter().find(has_same_identity))??;
        Some(("CEF-1", format!("it has the source and id of {}", self.tracked[earlier.index].name)))
    }

    /// The last delivery of one event, or of any event.
    pub(super) fn last_delivery(&self, of: Option<&EventName>) -> Result<&Received, Stop> {
        let all = self.subscribers.iter().flat_map(|subscriber| &subscriber.received);
        let last = all.filter(|it| of.is_none_or(|name| it.index == self.tracked.find(name))).max_by_key(|it| it.tick);
        last.ok_or_else(|| Stop::error("this step needs an event that no subscription has received"))
    }

    pub(super) fn check_came_with(&self, name: &EventName, members: &[(String, Option<Value>)]) -> Result<(), Stop> {
        let event = &self.last_delivery(Some(name))?.event;
        for (member, expected) in members {
            let holds = match (expected, event.get(member).filter(|value| !value.is_null())) {
                (Some(json), _) if member == "data" => Data::Json(json.clone()).is_in(event, None),
                (Some(one), Some(other)) => {
                    same_json(one, other) || event::same_attribute(member, &event::text(one), &event::text(other))
                }
                (expected, actual) => expected.is_none() && actual.is_none(),
            };
            let wanted = expected.as_ref().map_or("absent".into(), brief);
            require!(holds, "the {member} of {} is not {wanted}: {}", name.text, brief(&event.clone().into()));
        }
        Ok(())
    }
}

/// The broken rule, which is empty if only an open point applies, and what is wrong.
type Flaw = (&'static str, String);

fn content_flaw(tracked: &TrackedEvent, event: &Members) -> Option<Flaw> {
    let rule = match (tracked.kind, &tracked.data) {
        (EventKind::Event | EventKind::Opaque, _) => "CEV-7",
        (EventKind::Foreign, Data::Json(_)) => "CEF-1",
        (EventKind::Foreign, _) => "CEF-2",
        (EventKind::Malformed, _) => "CEF-3",
    };
    let flaw = event::flaw(event)
        .map(|(_, flaw)| flaw)
        .or_else(|| event::lost_attribute(&tracked.members, event).filter(|_| tracked.kind == EventKind::Event))
        .or_else(|| (!tracked.has_its_data_in(event)).then(|| format!("its data is not {}", tracked.data.shown())));
    Some((rule, flaw?))
}

fn time_flaw(tracked: &TrackedEvent, event: &Members) -> Option<Flaw> {
    let time = event::text(event.get("time").filter(|time| !time.is_null())?);
    let is_made_up = tracked.time.as_ref() != Some(&time);
    (is_made_up && !event::is_timestamp(&time)).then(|| ("CEV-3", "its time is not RFC 3339".into()))
}

fn mark_flaw(tracked: &TrackedEvent, event: &Members, arrival: Option<Arrival>, strict: bool) -> Option<Flaw> {
    match (arrival?, is_marked_redelivered(event)) {
        (Arrival::New, true) if is_marked_redelivered(&tracked.members) && !strict => None,
        (Arrival::New, true) => Some(("CEG-7", format!("its first delivery is marked with {REDELIVERED}"))),
        (Arrival::Claimed, false) => Some(("CEG-7", format!("it was claimed and {REDELIVERED} is not true"))),
        (Arrival::Returned, false) if strict => {
            Some(("", format!("it was pending and {REDELIVERED} is not true (CEO-14)")))
        }
        _ => None,
    }
}

/// The `redis*` attributes are optional, but one that is present must be correct (CEO-7).
fn extension_flaw(tracked: &TrackedEvent, subscriber: &Subscriber, event: &Members) -> Option<Flaw> {
    let (id, group) = (tracked.entry_id(), subscriber.option("group"));
    let (name, _) = event::attributes(event).find(|(name, value)| {
        let value = event::text(value);
        let is_correct = match *name {
            _ if tracked.members.contains_key(*name) => true,
            "redisstream" => id.is_some() && value == tracked.origin,
            "redisid" => id == Some(&value),
            "redisgroup" => group == Some(&value),
            "redisconsumer" => group.is_some() && subscriber.option("consumer").is_none_or(|named| named == value),
            "redischannel" => id.is_none() && value == tracked.origin,
            "redispattern" => id.is_none() && subscriber.sources.contains(&value),
            _ => true,
        };
        !is_correct
    })?;
    Some(("", format!("its {name} is not correct (CEO-7)")))
}

fn token_flaw(tracked: &TrackedEvent, token: Option<&str>) -> Option<Flaw> {
    tracked.entry_id()?;
    match token {
        None | Some("") => Some(("CET-1", "it has no token".into())),
        Some(token) if token.contains(['\r', '\n', '\0']) => {
            Some(("CET-1", "its token is not one line of text".into()))
        }
        Some(_) => None,
    }
}
