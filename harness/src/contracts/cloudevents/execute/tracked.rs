//! The events that a scenario has published or added.

use std::collections::HashMap;
use std::ops::Index;

use serde_json::Value;

use crate::contracts::cloudevents::event::{self, Data, Members};
use crate::contracts::cloudevents::scenario::{EventName, Fields};
use crate::model::escape::excerpt;
use crate::tap::tick;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum EventKind {
    /// Its attributes and its data must arrive.
    Event,
    /// The client published it in its own format (CEO-2), so only its data must arrive.
    Opaque,
    /// Another producer's entry: its data must arrive, in an event with a unique source and id.
    Foreign,
    /// Whatever arrives for it must be valid.
    Malformed,
}

/// The result of publishing or adding an event.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Outcome {
    Entry(String),
    Receivers(u64),
    Failed(String),
}

pub(super) struct TrackedEvent {
    pub(super) name: String,
    /// Its stream or channel.
    pub(super) origin: String,
    pub(super) kind: EventKind,
    /// Empty unless it began as an event.
    pub(super) members: Members,
    /// The `time` that its producer gave it, which a client may pass on unchecked (CEO-23).
    pub(super) time: Option<String>,
    pub(super) data: Data,
    pub(super) outcome: Outcome,
    /// The fields that the client sent for this event. A pub/sub payload is kept as one field with an empty name.
    pub(super) sent: Option<Fields>,
    /// Redis took its id from the clock, so a golden page cannot show the id.
    pub(super) has_clock_id: bool,
    pub(super) is_deleted: bool,
    /// The tap's tick once it was in Redis, and how many faults had come before it was sent.
    pub(super) added_at: u64,
    pub(super) faults_before: usize,
    /// The client met a fault while publishing it, so it may have sent it twice (CEO-20).
    pub(super) may_be_repeated: bool,
    /// The consumer for which a step has read it.
    pub(super) read_by: Option<String>,
    /// The group in which a step has acknowledged it, and the tap's tick after that.
    pub(super) acknowledged: Option<(String, u64)>,
}

impl TrackedEvent {
    pub(super) fn new(name: &str, origin: &str, kind: EventKind, data: Data, outcome: Outcome) -> Self {
        let (name, origin, members) = (name.to_owned(), origin.to_owned(), Members::new());
        Self {
            name,
            origin,
            kind,
            members,
            time: None,
            data,
            outcome,
            sent: None,
            has_clock_id: false,
            is_deleted: false,
            added_at: 0,
            faults_before: 0,
            may_be_repeated: false,
            read_by: None,
            acknowledged: None,
        }
    }

    pub(super) fn event(name: &str, origin: &str, members: Members, outcome: Outcome) -> Self {
        let time = members.get("time").map(event::text);
        Self {
            members: members.clone(),
            time,
            ..Self::new(name, origin, EventKind::Event, Data::of(&members), outcome)
        }
    }

    pub(super) fn entry_id(&self) -> Option<&str> {
        if let Outcome::Entry(id) = &self.outcome { Some(id) } else { None }
    }

    pub(super) fn has_its_data_in(&self, event: &Members) -> bool {
        let content_type = self.members.get(event::CONTENT_TYPE).filter(|_| self.kind == EventKind::Event);
        self.data.is_in(event, content_type.and_then(Value::as_str))
    }
}

/// Other code refers to an event by its index in `all`.
#[derive(Default)]
pub(super) struct TrackedEvents {
    pub(super) all: Vec<TrackedEvent>,
    by_name: HashMap<String, usize>,
    by_id: HashMap<String, Vec<usize>>,
    by_entry: HashMap<(String, String), usize>,
    /// Becomes `faults_before` of the events that are added.
    pub(super) faults_so_far: usize,
}

impl TrackedEvents {
    pub(super) fn add(&mut self, tracked: TrackedEvent) -> usize {
        let index = self.all.len();
        self.by_name.insert(tracked.name.clone(), index);
        if let Some(id) = tracked.members.get("id") {
            self.by_id.entry(event::text(id)).or_default().push(index);
        }
        if let Some(id) = tracked.entry_id() {
            self.by_entry.entry((tracked.origin.clone(), id.to_owned())).or_insert(index);
        }
        self.all.push(TrackedEvent { added_at: tick(), faults_before: self.faults_so_far, ..tracked });
        index
    }

    /// The linter has checked that the name exists.
    pub(super) fn find(&self, name: &EventName) -> usize {
        self.by_name[&name.text]
    }

    pub(super) fn named(&self, name: &EventName) -> &TrackedEvent {
        &self.all[self.find(name)]
    }

    pub(super) fn with_id(&self, id: &str) -> Option<usize> {
        self.by_id.get(id)?.last().copied()
    }

    pub(super) fn at(&self, stream: &str, entry_id: &str) -> Option<usize> {
        self.by_entry.get(&(stream.to_owned(), entry_id.to_owned())).copied()
    }

    /// Which event this is, by its id or else its data. Events may share both, so those in `likely` are tried first.
    pub(super) fn identify(&self, event: &Members, likely: &[usize]) -> Option<usize> {
        let (id, is_event) = (event.get("id")?, |index: &usize| self.all[*index].kind == EventKind::Event);
        let by_id = self.by_id.get(&event::text(id)).and_then(|sharing| match sharing[..] {
            [only] => Some(only),
            _ => {
                let fits = |index: &usize| sharing.contains(index) && self.all[*index].has_its_data_in(event);
                likely.iter().copied().find(fits).or(sharing.last().copied())
            }
        });
        let by_id = by_id.filter(is_event);
        by_id.or_else(|| {
            likely.iter().copied().chain(0..self.all.len()).find(|index| {
                let tracked = &self.all[*index];
                !matches!(tracked.data, Data::Nothing | Data::Unjudged) && tracked.has_its_data_in(event)
            })
        })
    }

    /// Names, for a message.
    pub(super) fn list(&self, indices: impl IntoIterator<Item = usize>) -> String {
        let names: Vec<_> = indices.into_iter().map(|index| self.all[index].name.as_str()).collect();
        if names.is_empty() { "nothing".into() } else { excerpt(&names.join(", "), 120) }
    }
}

impl Index<usize> for TrackedEvents {
    type Output = TrackedEvent;

    fn index(&self, index: usize) -> &TrackedEvent {
        &self.all[index]
    }
}
