//! All the events of a scenario. Other code refers to an event by its index, which is its place in the order of adding.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, IndexMut};

use sinkcheck_reference::json::Ordered;

use super::tracked::{Draft, EventKind, TrackedEvent};
use crate::contracts::cloudevents::event::{self, Data, Members};
use crate::contracts::cloudevents::scenario::EventName;
use crate::model::escape::excerpt;

#[derive(Default)]
pub(crate) struct Events {
    drafts: HashMap<String, Draft>,
    all: Vec<TrackedEvent>,
    by_name: HashMap<String, usize>,
    by_id: HashMap<String, Vec<usize>>,
    /// By stream, and then by entry id.
    by_entry: HashMap<String, HashMap<String, usize>>,
    /// For each event, the value of `faults_so_far` when it was added.
    faults_before: Vec<usize>,
    faults_so_far: usize,
    generated_names: usize,
}

impl Events {
    /// Changes or removes members of an event that is not published yet.
    pub(crate) fn define(&mut self, name: &str, changes: &[(String, Option<Ordered>)]) {
        let draft = self.drafts.entry(name.to_owned()).or_insert_with(|| Draft::standard(name));
        for (member, value) in changes {
            draft.set(member, value.as_ref());
        }
    }

    /// The event as the steps have defined it, or else the default event for this name.
    pub(crate) fn take_draft(&mut self, name: &EventName) -> Draft {
        self.drafts.remove(&name.text).unwrap_or_else(|| Draft::standard(&name.text))
    }

    /// A new name, which no scenario can write.
    pub(crate) fn generate_name(&mut self) -> EventName {
        self.generated_names += 1;
        EventName { text: format!("probe-{}", self.generated_names), entry_id: None, is_optional: false }
    }

    /// The events that are added from here on come after this many faults.
    pub(crate) fn set_faults_so_far(&mut self, faults: usize) {
        self.faults_so_far = faults;
    }

    /// How many faults had fired before this event was sent.
    pub(crate) fn faults_before(&self, index: usize) -> usize {
        self.faults_before[index]
    }

    pub(crate) fn add(&mut self, tracked: TrackedEvent) -> usize {
        let index = self.all.len();
        self.by_name.insert(tracked.name().to_owned(), index);
        if let Some(id) = tracked.members().get("id") {
            self.by_id.entry(event::text(id)).or_default().push(index);
        }
        if let Some(id) = tracked.entry_id() {
            let stream = self.by_entry.entry(tracked.origin().to_owned()).or_default();
            stream.entry(id.to_owned()).or_insert(index);
        }
        self.faults_before.push(self.faults_so_far);
        self.all.push(tracked);
        index
    }

    pub(crate) fn all(&self) -> &[TrackedEvent] {
        &self.all
    }

    pub(crate) fn all_mut(&mut self) -> &mut [TrackedEvent] {
        &mut self.all
    }

    /// The streams that have had an entry for an event.
    pub(crate) fn streams(&self) -> BTreeSet<&str> {
        self.by_entry.keys().map(String::as_str).collect()
    }

    /// The linter has checked that the name exists.
    pub(crate) fn find(&self, name: &EventName) -> usize {
        self.by_name[&name.text]
    }

    pub(crate) fn find_all(&self, names: &[EventName]) -> Vec<usize> {
        names.iter().map(|name| self.find(name)).collect()
    }

    pub(crate) fn named(&self, name: &EventName) -> &TrackedEvent {
        &self.all[self.find(name)]
    }

    /// The last event that has this `id` attribute.
    pub(crate) fn with_id(&self, id: &str) -> Option<usize> {
        self.by_id.get(id)?.last().copied()
    }

    pub(crate) fn at(&self, stream: &str, entry_id: &str) -> Option<usize> {
        self.by_entry.get(stream)?.get(entry_id).copied()
    }

    /// Which event this is, by its id or else its data. Events may share both, so those in `likely` are tried first.
    pub(crate) fn identify(&self, event: &Members, likely: &[usize]) -> Option<usize> {
        let id = event::text(event.get("id")?);
        if let Some(index) = self.identify_by_id(&id, event, likely)
            && self.all[index].kind() == EventKind::Event
        {
            return Some(index);
        }
        likely.iter().copied().chain(0..self.all.len()).find(|index| {
            let tracked = &self.all[*index];
            !matches!(tracked.data(), Data::Nothing | Data::Unjudged) && tracked.has_its_data_in(event)
        })
    }

    fn identify_by_id(&self, id: &str, event: &Members, likely: &[usize]) -> Option<usize> {
        let with_this_id = self.by_id.get(id)?;
        if with_this_id.len() > 1 {
            for index in likely {
                if with_this_id.contains(index) && self.all[*index].has_its_data_in(event) {
                    return Some(*index);
                }
            }
        }
        with_this_id.last().copied()
    }

    /// Names, for a message.
    pub(crate) fn list(&self, indices: impl IntoIterator<Item = usize>) -> String {
        let names: Vec<_> = indices.into_iter().map(|index| self.all[index].name()).collect();
        if names.is_empty() { "nothing".into() } else { excerpt(&names.join(", "), 120) }
    }
}

impl Index<usize> for Events {
    type Output = TrackedEvent;

    fn index(&self, index: usize) -> &TrackedEvent {
        &self.all[index]
    }
}

impl IndexMut<usize> for Events {
    fn index_mut(&mut self, index: usize) -> &mut TrackedEvent {
        &mut self.all[index]
    }
}
