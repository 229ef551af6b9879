//! The events, subscriptions, groups and channels that a step refers to must exist.

use std::collections::{HashMap, HashSet};
use std::slice::from_ref;

use serde_json::Value;

use crate::contracts::cloudevents::scenario::{
    Action, ClientStep, EventCheck, EventName, ExpectedOutcome, ManySubscriptions, OtherClientStep, Resume,
    ServerCheck, Settings, SubscriberStep,
};
use crate::model::escape::{excerpt, quote};
use crate::model::wording::unknown;

struct Event<'a> {
    entry_id: Option<&'a String>,
    is_from_client: bool,
}

struct Subscription {
    is_open: bool,
    has_group: bool,
    acknowledges: bool,
}

/// What a scenario has introduced so far.
#[derive(Default)]
pub(super) struct Names<'a> {
    events: HashMap<&'a str, Event<'a>>,
    subscriptions: HashMap<&'a str, Subscription>,
    groups: Vec<&'a str>,
    channels: Vec<&'a str>,
    streams: Vec<&'a str>,
    default_destination: Option<&'a str>,
    has_started: bool,
    is_strict: bool,
}

impl<'a> Names<'a> {
    pub(super) fn new(settings: &'a Settings, is_strict: bool) -> Self {
        let channels = settings.default_channel().into_iter().collect();
        Self { channels, default_destination: settings.default_destination(), is_strict, ..Self::default() }
    }

    pub(super) fn follow(&mut self, action: &'a Action) -> Result<(), String> {
        self.has_started |= matches!(action, Action::Client(_) | Action::Subscriber(..));
        match action {
            Action::Setting(..) if self.has_started => {
                return Err("settings come before the client's first step".into());
            }
            Action::Define(name, _) if self.events.contains_key(name.as_str()) => {
                return Err(format!("\"{name}\" has been published already"));
            }
            Action::Client(ClientStep::Restart) => self.subscriptions.values_mut().for_each(|it| it.is_open = false),
            Action::Subscriber(who, step) => self.follow_subscriber(who, step)?,
            _ => {}
        }
        self.follow_events(action)?;
        self.follow_groups_and_keys(action)
    }

    fn follow_subscriber(&mut self, who: &'a str, step: &'a SubscriberStep) -> Result<(), String> {
        let shown = excerpt(who, 40);
        if let SubscriberStep::Subscribe { options, expect, .. } = step {
            if self.subscriptions.contains_key(who) {
                return Err(format!("{shown} has subscribed already; use another name"));
            } else if *expect != ExpectedOutcome::Refusal {
                let acknowledges = options.get("delivery").is_some_and(|delivery| delivery == "at-least-once");
                let has_group = options.contains_key("group");
                self.subscriptions.insert(who, Subscription { is_open: true, has_group, acknowledges });
            }
            return Ok(());
        }
        if let SubscriberStep::Share { with: other, .. } | SubscriberStep::ReceiveAlone { rival: other, .. } = step {
            if other == who {
                return Err(format!("this step takes two subscriptions, and both are {shown}"));
            } else if !self.subscriptions.get(other.as_str()).is_some_and(|other| other.is_open) {
                return Err(format!("{} has no subscription here", excerpt(other, 40)));
            }
        }
        match (self.subscriptions.get_mut(who), step) {
            (Some(Subscription { has_group: false, .. }), SubscriberStep::HasNothingPending) => {
                return Err(format!("{shown} has no group, so nothing can be pending"));
            }
            (Some(Subscription { acknowledges: false, .. }), SubscriberStep::HasLostNothing) => {
                return Err(format!("{shown} leaves entries pending only with delivery=at-least-once"));
            }
            (Some(_), SubscriberStep::HasNothingPending | SubscriberStep::HasLostNothing) => {}
            (None | Some(Subscription { is_open: false, .. }), _) => {
                return Err(format!("{shown} has no subscription here"));
            }
            (Some(Subscription { acknowledges: false, .. }), SubscriberStep::Acknowledge { .. }) => {
                return Err(format!("{shown} can only acknowledge with delivery=at-least-once"));
            }
            (Some(subscription), SubscriberStep::Leave(_)) => subscription.is_open = false,
            _ => {}
        }
        Ok(())
    }

    fn follow_events(&mut self, action: &'a Action) -> Result<(), String> {
        let (names, usage) = events(action);
        let mut seen = HashSet::new();
        for EventName { text, entry_id, is_optional } in names {
            let entry_id = entry_id.as_ref();
            let problem = match (usage, self.events.get(text.as_str())) {
                _ if *is_optional && usage != EventUse::Received => {
                    format!("\"{text}?\" is only for a step that receives")
                }
                (EventUse::Published | EventUse::Added | EventUse::Sent, Some(_)) => {
                    format!("there is an event \"{text}\" already")
                }
                (EventUse::Published | EventUse::Sent, None) if entry_id.is_some() => {
                    format!("this step cannot give \"{text}\" an entry id; only another producer's entry takes one")
                }
                (EventUse::Published | EventUse::Added | EventUse::Sent, None) => {
                    self.events.insert(text, Event { entry_id, is_from_client: usage == EventUse::Published });
                    continue;
                }
                (_, None) => format!("no earlier step publishes or adds \"{text}\""),
                (_, Some(event)) if entry_id.is_some() && entry_id != event.entry_id => {
                    format!("no step adds \"{text}\" with this entry id")
                }
                (EventUse::Result, Some(event)) if !event.is_from_client => {
                    format!("the client did not publish \"{text}\"")
                }
                (EventUse::Received, _) if !seen.insert(text) => {
                    format!("\"{text}\" is listed twice; give each delivery its own step")
                }
                _ => continue,
            };
            return Err(problem);
        }
        if usage == EventUse::Received && !self.is_strict && names.iter().all(|name| name.is_optional) {
            return Err(
                "every event here is optional, so the step waits for nothing; end it with one that must come".into()
            );
        }
        Ok(())
    }

    /// A check on a misspelt group or channel would always pass: nothing is pending there, and nobody listens.
    fn follow_groups_and_keys(&mut self, action: &'a Action) -> Result<(), String> {
        match action {
            Action::Subscriber(_, SubscriberStep::Subscribe { sources, options, .. }) => {
                self.groups.extend(options.get("group").and_then(Value::as_str));
                self.channels.extend(sources.iter().map(String::as_str));
            }
            Action::Client(ClientStep::SubscribeMany(ManySubscriptions { source, options, .. })) => {
                self.groups.extend(options.get("group").and_then(Value::as_str));
                self.channels.push(source);
            }
            Action::Client(ClientStep::Publish { destination, .. }) => {
                self.streams.extend(destination.as_deref().or(self.default_destination));
            }
            Action::OtherClient(OtherClientStep::Listen { channel, .. }) => self.channels.push(channel),
            Action::OtherClient(
                OtherClientStep::AddEvents { stream, .. } | OtherClientStep::AddEntry { stream, .. },
            ) => self.streams.push(stream),
            Action::OtherClient(OtherClientStep::CreateGroup { group, stream, .. }) => {
                self.groups.push(group);
                self.streams.push(stream);
            }
            Action::OtherClient(OtherClientStep::Read { consumer, stream, .. }) => {
                self.groups.push(&consumer.group);
                self.streams.push(stream);
            }
            Action::OtherClient(OtherClientStep::ReadAsAdded { consumer, stream, .. }) => {
                among("group", &consumer.group, &self.groups)?;
                self.streams.push(stream);
            }
            Action::OtherClient(OtherClientStep::Trim { stream, .. }) => among("stream", stream, &self.streams)?,
            Action::OtherClient(OtherClientStep::HoldString(key)) if self.streams.contains(&key.as_str()) => {
                return Err(format!("this step replaces the stream {} of an earlier step", quote(key)));
            }
            Action::Check(EventCheck::Server(ServerCheck::NobodyListens(channel)))
                if channel.contains(['*', '?', '[']) =>
            {
                return Err("Redis counts the subscribers of a channel, and not those of a pattern".into());
            }
            Action::Check(EventCheck::Server(ServerCheck::NobodyListens(channel))) => {
                among("channel", channel, &self.channels)?
            }
            Action::OtherClient(OtherClientStep::Age { group, .. } | OtherClientStep::Acknowledge { group, .. })
            | Action::OtherClient(OtherClientStep::Destroy { group: Some(group), .. })
            | Action::Check(EventCheck::Server(
                ServerCheck::Pending { group, .. } | ServerCheck::NotPending { group, .. },
            ))
            | Action::Check(EventCheck::Server(
                ServerCheck::DifferentOwners { group, .. } | ServerCheck::Consumers { group, .. },
            )) => {
                among("group", group, &self.groups)?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn among(what: &str, name: &str, known: &[&str]) -> Result<(), String> {
    if known.contains(&name) { Ok(()) } else { Err(unknown(what, name, known.iter().copied())) }
}

/// What a step does with the events that it names. The first three introduce the events.
#[derive(Clone, Copy, PartialEq)]
enum EventUse {
    Published,
    Added,
    Sent,
    Received,
    /// The step checks the result of the client's publish.
    Result,
    Mentioned,
}

fn events(action: &Action) -> (&[EventName], EventUse) {
    use SubscriberStep::{
        Acknowledge, Receive, ReceiveAlone, ReceiveOrReport, ReceiveTheRest, Share, Subscribe, TakeUntil,
    };
    match action {
        Action::Client(ClientStep::Publish { events, .. }) => (events, EventUse::Published),
        Action::OtherClient(OtherClientStep::AddEvents { events, .. }) => (events, EventUse::Added),
        Action::OtherClient(OtherClientStep::AddEntry { name, .. } | OtherClientStep::ReadAsAdded { name, .. }) => {
            (from_ref(name), EventUse::Added)
        }
        Action::OtherClient(OtherClientStep::Send { name, .. }) => (from_ref(name), EventUse::Sent),
        Action::Subscriber(_, Receive(events, _) | ReceiveTheRest(events))
        | Action::Subscriber(_, Share { events, .. } | ReceiveAlone { events, .. }) => (events, EventUse::Received),
        Action::Check(EventCheck::Published { events, .. }) => (events, EventUse::Result),
        Action::Check(EventCheck::Receivers(name, _) | EventCheck::Entry(name, _)) => {
            (from_ref(name), EventUse::Result)
        }
        Action::Subscriber(_, ReceiveOrReport(events)) => (events, EventUse::Mentioned),
        Action::OtherClient(OtherClientStep::Age { name, .. })
        | Action::Subscriber(_, TakeUntil { event: name, .. })
        | Action::Subscriber(_, Subscribe { resume: Some(Resume::Event(name)), .. })
        | Action::Check(EventCheck::CameWith(name, _) | EventCheck::Token(name, _)) => {
            (from_ref(name), EventUse::Mentioned)
        }
        Action::OtherClient(OtherClientStep::Acknowledge { events, .. } | OtherClientStep::Delete(events))
        | Action::Subscriber(_, Acknowledge { events, .. })
        | Action::Check(EventCheck::Server(
            ServerCheck::Pending { events, .. } | ServerCheck::NotPending { events, .. },
        )) => (events, EventUse::Mentioned),
        Action::Check(EventCheck::Server(ServerCheck::DifferentOwners { events, .. })) => (events, EventUse::Mentioned),
        _ => (&[], EventUse::Mentioned),
    }
}
