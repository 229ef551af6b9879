//! What a snapshot says about each event, over all the places that bind.

use std::collections::BTreeSet;

use super::contents::Contents;
use super::places::{self, Place};
use super::{Key, Snapshot, Start, Trimming, order};
use crate::blackbox::history::Event;
use crate::model::escape::{excerpt, quote};
use crate::model::wording::count;

/// A cap of this many elements is a choice of retention. A smaller one would remove events before anyone could read them.
const RETENTION: u32 = 1000;

/// From the best to the worst. An event has the worst that any place gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Presence {
    Whole,
    /// Redis took it, and the program's own cap has removed it since.
    Trimmed,
    /// It was published on a primary that had become a replica, and that counts.
    OnOldPrimary,
    /// It is whole, but not in the right database.
    Misplaced,
    /// A short cap has removed it from the only queue, and other keys keep it. Which of them matters is not known.
    Ambiguous,
    /// It is not found, but may be in a value that could not be read.
    Unreadable,
    Partial,
    Missing,
}

impl Presence {
    pub(crate) fn is_stored(self) -> bool {
        self <= Self::Misplaced
    }
}

pub(crate) struct Survey<'a> {
    snapshot: &'a Snapshot,
    places: Vec<Surveyed<'a>>,
    presence: Vec<Presence>,
}

struct Surveyed<'a> {
    place: Place<'a>,
    contents: Contents,
    /// Whether the program's cap has removed its first events.
    is_cut: bool,
    /// The events that it holds only in a wrong database.
    misplaced: Vec<bool>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(start: &'a Start, snapshot: &'a Snapshot, trimming: &Trimming, events: &[Event]) -> Self {
        let learnt = places::learn(start, snapshot, trimming);
        let uses_database =
            learnt.iter().any(|place| place.keys().at_start.iter().any(|key| is_in(key, start.database)));
        let mut places = Vec::new();
        for place in learnt {
            let contents = Contents::of(&place, events.len());
            let keys = place.keys();
            let first = keys.at_start.iter().flat_map(|key| key.events()).filter(|it| *it < events.len()).min();
            let is_capped = keys.now.iter().any(|key| trimming.covers(key));
            let is_cut = is_capped && first.is_some_and(|first| !contents.is_whole(first));
            // Beside a place in the right database, another may be in a database of its own.
            let own_database = keys.at_start.iter().find_map(|key| key.database).filter(|_| uses_database);
            let misplaced =
                misplaced(&keys.now, [start.database, own_database.unwrap_or(start.database)], events.len());
            places.push(Surveyed { place, contents, is_cut, misplaced });
        }
        let mut survey = Self { snapshot, places, presence: vec![Presence::Whole; events.len()] };
        for position in 0..survey.places.len() {
            if survey.places[position].place.binds {
                survey.add_place(position, start, events);
            }
        }
        survey
    }

    fn add_place(&mut self, position: usize, start: &Start, events: &[Event]) {
        let Surveyed { place, contents, is_cut, misplaced } = &self.places[position];
        let keys = place.keys();
        let others = self.places.iter().filter(|other| !other.is_cut);
        let if_cut = if keys.now.iter().any(|key| key.elements >= RETENTION) || others.clone().any(|it| it.place.binds)
        {
            Presence::Trimmed
        } else if others.count() > 0 {
            Presence::Ambiguous
        } else {
            Presence::Missing
        };
        let unreadable_at_start: u32 =
            keys.at_start.iter().chain(&place.bodies.at_start).map(|key| key.unreadable).sum();
        let unreadable: u32 = keys.now.iter().chain(&place.bodies.now).map(|key| key.unreadable).sum();
        let is_dumped = keys.all().chain(place.bodies.all()).any(Key::is_dumped);
        // Some events of the start do not show, although nothing went wrong there.
        let shown_at_start: BTreeSet<_> = keys.at_start.iter().flat_map(|key| key.events()).collect();
        let has_gaps_at_start = shown_at_start.last().is_some_and(|last| last + 1 > shown_at_start.len());
        let is_partly_hidden = has_gaps_at_start && !start.has_decode && keys.all().any(|key| key.is_partly_hidden);
        let counts_old_primary = start.counts_old_primary && keys.all().all(|key| key.database.is_none());
        let are_commands_known = events.iter().any(|event| event.accepted.is_some());
        for (number, event) in events.iter().enumerate() {
            let may_be_written = event.seen.is_some() || event.accepted.is_some() || !are_commands_known;
            let presence = if contents.is_whole(number) {
                if misplaced[number] { Presence::Misplaced } else { Presence::Whole }
            } else if counts_old_primary && self.snapshot.on_old_primary.binary_search(&(number as u32)).is_ok() {
                Presence::OnOldPrimary
            } else if *is_cut && may_be_written {
                if_cut
            } else if contents.has_any_of(number) {
                Presence::Partial
            } else if unreadable > unreadable_at_start || is_partly_hidden || (is_dumped && may_be_written) {
                Presence::Unreadable
            } else {
                Presence::Missing
            };
            self.presence[number] = self.presence[number].max(presence);
        }
    }

    fn binding(&self) -> impl Iterator<Item = &Surveyed<'a>> {
        self.places.iter().filter(|surveyed| surveyed.place.binds)
    }

    /// The keys of the places that bind.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &'a Key> {
        self.binding().flat_map(|surveyed| surveyed.place.keys().now)
    }

    /// The same, and the bodies that they name.
    pub(crate) fn keys_and_bodies(&self) -> impl Iterator<Item = &'a Key> {
        self.keys().chain(self.binding().flat_map(|surveyed| surveyed.place.bodies.now.iter().copied()))
    }

    /// An event that was given after the survey is missing.
    pub(crate) fn presence(&self, event: usize) -> Presence {
        self.presence.get(event).copied().unwrap_or(Presence::Missing)
    }

    pub(crate) fn is_repeated(&self, event: usize) -> bool {
        self.binding().any(|surveyed| surveyed.contents.is_repeated(event))
    }

    /// The events that are out of order, sorted. None if no place has an order.
    pub(crate) fn reordered(&self, events: &[Event]) -> Option<Vec<usize>> {
        let mut reordered: Option<Vec<usize>> = None;
        // The last key in which each event was met, counted from 1.
        let mut met_in = vec![0; events.len()];
        for (key, mark) in self.keys().filter(|key| key.has_order() && key.holds_several_events()).zip(1u32..) {
            let late = order::out_of_order(key, |number| {
                events.get(number).is_some_and(|it| it.has_order)
                    && std::mem::replace(&mut met_in[number], mark) != mark
            });
            reordered.get_or_insert_default().extend(late);
        }
        if let Some(reordered) = &mut reordered {
            reordered.sort_unstable();
            reordered.dedup();
        }
        reordered
    }

    /// The places that bind and the bodies that they name, with one line for a whole family.
    pub(crate) fn describe(&self) -> Vec<String> {
        const MAX_LINES: usize = 5;
        let mut lines = Vec::new();
        for Surveyed { place, .. } in self.binding() {
            for keys in place.families.iter().map(|(_, keys)| keys).chain([&place.bodies]) {
                let line = match keys.now[..] {
                    [] => continue,
                    [only] => only.describe(),
                    [first, ref more @ ..] => {
                        format!("{}, and {} like it", first.describe(), count(more.len(), "other", "others"))
                    }
                };
                if lines.len() < MAX_LINES && !lines.contains(&line) {
                    lines.push(line);
                }
            }
        }
        lines
    }

    /// The first place that does not hold an event whole, and how: `is not in the list "jobs"`.
    pub(crate) fn describe_gap(&self, event: usize) -> String {
        let Some(Surveyed { place, contents, .. }) = self.binding().find(|it| !it.contents.is_whole(event)) else {
            return "is stored".into();
        };
        if contents.has_any_of(event) {
            format!("is in {}, but {}", name_of(place), contents.shortfall(event))
        } else if place.bodies.all().next().is_some() {
            format!("is not in {}, with the body that it would name", name_of(place))
        } else {
            format!("is not in {}", name_of(place))
        }
    }

    /// The keys that hold an event, in any database and whether they bind or not.
    pub(crate) fn copies(&self, event: usize) -> impl Iterator<Item = &'a Key> {
        self.snapshot.keys.iter().filter(move |key| key.events().any(|held| held == event))
    }

    /// The streams, lists and sorted sets that got something at the start, and are no place.
    fn other_queues(&self, start: &'a Start) -> impl Iterator<Item = &'a Key> {
        let in_places: BTreeSet<_> =
            self.places.iter().flat_map(|it| it.place.keys().at_start).map(|key| &key.name).collect();
        let queues = start.snapshot.keys.iter().filter(|key| key.is_queue() && start.named.is_empty());
        queues.filter(move |key| !in_places.contains(&key.name))
    }

    /// A queue that holds too few of the events to be a place. It may be a sample, or may lose many.
    pub(crate) fn sample(&self, start: &'a Start, trimming: &Trimming) -> Option<&'a Key> {
        self.other_queues(start).find(|key| key.holds_several_events() && !trimming.covers(key))
    }

    /// If no queue binds: one that grows, and whose elements cannot be read. It may be the place that matters.
    pub(crate) fn unreadable_queue(&self, start: &'a Start) -> Option<&'a Key> {
        if self.keys().any(Key::is_queue) {
            return None;
        }
        let mut unreadable = self.other_queues(start).filter(|key| key.unreadable > 0 && key.sightings.is_empty());
        unreadable
            .find(|key| self.snapshot.keys.iter().any(|now| now.name == key.name && now.unreadable > key.unreadable))
    }

    /// The places that do not bind, and lack an event for which `counts` is true.
    pub(crate) fn best_effort_gaps(&self, counts: impl Fn(usize) -> bool) -> Vec<String> {
        let mut names = Vec::new();
        for Surveyed { place, contents, .. } in self.places.iter().filter(|it| !it.place.binds) {
            if (0..self.presence.len()).any(|event| counts(event) && !contents.is_whole(event)) {
                names.push(name_of(place));
            }
        }
        names
    }
}

fn is_in(key: &Key, database: u32) -> bool {
    key.database == Some(database)
}

fn misplaced(keys: &[&Key], databases: [u32; 2], events: usize) -> Vec<bool> {
    let mut misplaced = vec![true; events];
    for key in keys.iter().filter(|key| key.database.is_none_or(|database| databases.contains(&database))) {
        for event in key.events().filter(|event| *event < events) {
            misplaced[event] = false;
        }
    }
    misplaced
}

/// The same in every scenario: `the list "jobs"`, or `the hash keys "job:*"`.
fn name_of(place: &Place<'_>) -> String {
    const MAX_NAMES: usize = 3;
    let mut names = Vec::new();
    for (family, keys) in place.families.iter().take(MAX_NAMES) {
        let Some(first) = keys.all().next() else { continue };
        if keys.all().all(|key| key.name == first.name) {
            names.push(format!("the {} {}", family.kind, excerpt(&quote(&first.name), 80)));
        } else {
            names.push(format!("the {} keys {}", family.kind, excerpt(&quote(&family.pattern), 80)));
        }
    }
    if place.families.len() > MAX_NAMES {
        names.push("others like them".into());
    }
    names.join(" or ")
}
