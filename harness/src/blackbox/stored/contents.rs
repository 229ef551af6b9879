//! What one place holds of each event, measured against what it held with no fault.

use std::collections::{BTreeMap, BTreeSet};

use super::Key;
use super::places::{Keys, Place};
use crate::model::escape::{excerpt, quote};

/// How often a place holds one event.
#[derive(Clone, Copy, Default)]
struct Count {
    keys: u8,
    elements: u8,
}

pub(super) struct Contents {
    counts: Vec<Count>,
    usual: Count,
    /// The most elements that held one event with no fault.
    most: u8,
    /// The events that one key holds too often, or too many keys of one family.
    too_often: BTreeSet<usize>,
    /// The events whose record lacks a field, with that field.
    lacking: BTreeMap<usize, Vec<u8>>,
    /// The events whose own keys expire soon, although none did with no fault.
    expiring: BTreeSet<usize>,
}

impl Contents {
    /// `events` is how many there are.
    pub(super) fn of(place: &Place<'_>, events: usize) -> Self {
        let keys = place.keys();
        let has_start = keys.at_start.iter().any(|key| !key.sightings.is_empty());
        let baseline = if has_start { &keys.at_start } else { &keys.now };
        let mut at_start = count(baseline, events);
        at_start.retain(|count| count.keys > 0);
        let entries = baseline.iter().filter_map(|key| Some(key.naming.as_ref()?.entries)).max().unwrap_or(1);
        // Only in a single hash, or in a stream that logs a job's steps, does each event have a fixed number of elements.
        let has_fixed_elements = matches!(baseline[..], [only] if only.kind == "hash" || entries > 1);
        let usual = Count {
            keys: what_most_reach(at_start.iter().map(|count| count.keys)),
            elements: if has_fixed_elements { what_most_reach(at_start.iter().map(|count| count.elements)) } else { 1 },
        };
        let mut too_often: BTreeSet<_> = keys.now.iter().flat_map(|key| too_often_in(key, entries as usize)).collect();
        for (_, family) in &place.families {
            too_often.extend(in_too_many_keys(family));
        }
        let mut lacking = BTreeMap::new();
        let mut expiring = BTreeSet::new();
        for records in place.families.iter().map(|(_, keys)| keys).chain([&place.bodies]) {
            lacking.append(&mut lacking_fields(records));
            expiring.append(&mut newly_expiring(records));
        }
        Self {
            counts: count(&keys.now, events),
            usual,
            most: at_start.iter().map(|count| count.elements).max().unwrap_or(1),
            too_often,
            lacking,
            expiring,
        }
    }

    pub(super) fn has_any_of(&self, event: usize) -> bool {
        self.counts[event].keys > 0
    }

    pub(super) fn is_whole(&self, event: usize) -> bool {
        let count = self.counts[event];
        !self.expiring.contains(&event)
            && count.keys >= self.usual.keys
            && count.elements >= self.usual.elements
            && !self.lacking.contains_key(&event)
    }

    /// How an event that is there, but not whole, falls short.
    pub(super) fn shortfall(&self, event: usize) -> String {
        let count = self.counts[event];
        if let Some(field) = self.lacking.get(&event) {
            format!("without the field {}", excerpt(&quote(field), 60))
        } else if self.expiring.contains(&event) {
            "it is about to expire, and with no fault it does not".into()
        } else if count.keys < self.usual.keys {
            format!("in {} of the usual {} keys", count.keys, self.usual.keys)
        } else {
            format!("in {} of the usual {} elements", count.elements, self.usual.elements)
        }
    }

    pub(super) fn is_repeated(&self, event: usize) -> bool {
        self.counts[event].elements > self.most || self.too_often.contains(&event)
    }
}

fn count(keys: &[&Key], events: usize) -> Vec<Count> {
    let mut counts = vec![Count::default(); events];
    let mut last_key = vec![u32::MAX; events];
    for (position, key) in keys.iter().enumerate() {
        for event in key.events().filter(|event| *event < events) {
            let count = &mut counts[event];
            count.elements = count.elements.saturating_add(1);
            if last_key[event] != position as u32 {
                last_key[event] = position as u32;
                count.keys = count.keys.saturating_add(1);
            }
        }
    }
    counts
}

/// The number that four in five of these reach. The last events of the start may be half written.
fn what_most_reach(numbers: impl Iterator<Item = u8>) -> u8 {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    numbers.get(numbers.len() / 5).copied().unwrap_or(1)
}

fn too_often_in(key: &Key, allowed: usize) -> Vec<usize> {
    if !key.has_items() {
        return Vec::new();
    }
    let mut events = Vec::from_iter(key.sightings.iter().map(|sighting| sighting.event));
    events.sort_unstable();
    let copies = events.chunk_by(|one, next| one == next);
    copies.filter(|copies| copies.len() > allowed).map(|copies| copies[0] as usize).collect()
}

/// The events that more keys of a family hold than held a quarter of the start's events. So repeats in the start show too.
fn in_too_many_keys(family: &Keys<'_>) -> Vec<usize> {
    if family.now.len() < 2 {
        return Vec::new();
    }
    let mut at_start = Vec::from_iter(keys_of_each_event(&family.at_start).into_values());
    at_start.sort_unstable();
    let Some(usual) = at_start.get(at_start.len() * 3 / 4) else { return Vec::new() };
    keys_of_each_event(&family.now)
        .into_iter()
        .filter(|(_, keys)| keys > usual)
        .map(|(event, _)| event as usize)
        .collect()
}

fn keys_of_each_event(keys: &[&Key]) -> BTreeMap<u32, u8> {
    let mut counts = BTreeMap::<_, u8>::new();
    for key in keys {
        for event in BTreeSet::from_iter(key.sightings.iter().map(|sighting| sighting.event)) {
            let count = counts.entry(event).or_default();
            *count = count.saturating_add(1);
        }
    }
    counts
}

/// A single key that holds all events does not count: its program may renew its time to live now and then.
fn newly_expiring(keys: &Keys<'_>) -> BTreeSet<usize> {
    if keys.at_start.len() < 2 || keys.at_start.iter().any(|key| key.expires_soon || key.has_items()) {
        return BTreeSet::new();
    }
    let mut events: BTreeSet<_> = keys.now.iter().filter(|key| key.expires_soon).flat_map(|key| key.events()).collect();
    for event in keys.now.iter().filter(|key| !key.expires_soon).flat_map(|key| key.events()) {
        events.remove(&event);
    }
    events
}

/// The events of which every record lacks a field that all had with no fault. A record with a field that is new is of
/// another form, and not a part of the usual one.
fn lacking_fields(keys: &Keys<'_>) -> BTreeMap<usize, Vec<u8>> {
    let shapes = keys.at_start.iter().flat_map(|key| &key.shapes).filter(|shape| !shape.fields.is_empty());
    let known: BTreeSet<_> = shapes.clone().flat_map(|shape| &shape.fields).collect();
    let mut required = known.clone();
    for shape in shapes {
        required.retain(|field| shape.fields.contains(field));
    }
    let mut lacking = BTreeMap::new();
    for key in
        keys.now.iter().filter(|key| key.shapes.iter().any(|it| missing(&it.fields, &known, &required).is_some()))
    {
        for sighting in &key.sightings {
            if let Some(field) = missing(key.fields_at(sighting.position), &known, &required) {
                lacking.insert(sighting.event as usize, field.clone());
            }
        }
    }
    for key in &keys.now {
        for sighting in &key.sightings {
            let event = sighting.event as usize;
            if lacking.contains_key(&event) && missing(key.fields_at(sighting.position), &known, &required).is_none() {
                lacking.remove(&event);
            }
        }
    }
    lacking
}

fn missing<'a>(
    fields: &[Vec<u8>],
    known: &BTreeSet<&Vec<u8>>,
    required: &BTreeSet<&'a Vec<u8>>,
) -> Option<&'a Vec<u8>> {
    if fields.is_empty() || !fields.iter().all(|field| known.contains(field)) {
        return None;
    }
    required.iter().copied().find(|field| !fields.contains(field))
}
