//! Where an event must be, learnt from the start with no fault.
//!
//! A place is a family of keys that holds every event of the start. Families that each hold only some, as shards do, are
//! one place together. If any place is a stream, a list or a sorted set, those places bind. Otherwise all do.

use std::collections::{BTreeMap, BTreeSet};

use globset::{GlobBuilder, GlobMatcher};

use super::family::{Families, Family};
use super::{Key, Snapshot, Trimming};

/// Beside a place that holds every event, keys with fewer than this share of them are a sample, and no place.
const MOST_PERCENT: usize = 80;

/// What is known before the first fault.
#[derive(Clone, Default)]
pub(crate) struct Start {
    pub(crate) snapshot: Snapshot,
    /// The database that the program was given.
    pub(crate) database: u32,
    /// The keys that the user has named as the place, if any.
    pub(crate) named: Vec<KeyPattern>,
    /// Whether the profile has a `decode` command.
    pub(crate) has_decode: bool,
    /// Whether a message on a primary that has become a replica counts as published. A publisher gets no error there.
    pub(crate) counts_old_primary: bool,
}

/// A glob as Redis has them, or a key that is written out.
#[derive(Clone)]
pub(crate) struct KeyPattern {
    text: String,
    /// None if the text is no valid glob.
    glob: Option<GlobMatcher>,
}

impl KeyPattern {
    pub(crate) fn new(text: &str) -> Self {
        // In a key, braces are a hash tag and not a choice.
        let escaped = text.replace('{', r"\{").replace('}', r"\}");
        let glob = GlobBuilder::new(&escaped).backslash_escape(true).build();
        Self { text: text.to_owned(), glob: glob.ok().map(|glob| glob.compile_matcher()) }
    }

    pub(super) fn matches(&self, name: &[u8]) -> bool {
        name == self.text.as_bytes()
            || self.glob.as_ref().is_some_and(|it| it.is_match(&*String::from_utf8_lossy(name)))
    }
}

impl Start {
    /// Whether events in this key count at all.
    pub(crate) fn allows(&self, key: &Key) -> bool {
        self.named.is_empty() || self.named.iter().any(|pattern| pattern.matches(&key.name))
    }
}

/// Some keys, at the start and in a later snapshot.
#[derive(Clone, Default)]
pub(super) struct Keys<'a> {
    pub(super) at_start: Vec<&'a Key>,
    pub(super) now: Vec<&'a Key>,
}

impl<'a> Keys<'a> {
    pub(super) fn all(&self) -> impl Iterator<Item = &'a Key> {
        self.at_start.iter().chain(&self.now).copied()
    }

    fn extend(&mut self, other: &Self) {
        self.at_start.extend(&other.at_start);
        self.now.extend(&other.now);
    }

    fn are_queues(&self) -> bool {
        self.all().any(Key::is_queue)
    }

    /// Which of these events they hold, or held. The later snapshot counts too, since a place may lag behind another.
    fn share_of(&self, events: &BTreeSet<usize>) -> BTreeSet<usize> {
        let end = events.last().map_or(0, |last| last + 1);
        self.all().flat_map(Key::events).filter(|event| *event < end && events.contains(event)).collect()
    }
}

pub(super) struct Place<'a> {
    pub(super) binds: bool,
    /// Its keys, family by family.
    pub(super) families: Vec<(Family, Keys<'a>)>,
    /// The keys that its elements name.
    pub(super) bodies: Keys<'a>,
}

impl<'a> Place<'a> {
    fn of(families: Vec<(Family, Keys<'a>)>) -> Self {
        Self { binds: true, families, bodies: Keys::default() }
    }

    pub(super) fn keys(&self) -> Keys<'a> {
        let mut keys = Keys::default();
        for (_, members) in &self.families {
            keys.extend(members);
        }
        keys
    }
}

pub(super) fn learn<'a>(start: &'a Start, now: &'a Snapshot, trimming: &Trimming) -> Vec<Place<'a>> {
    let families = Families::learn(start.snapshot.keys.iter().chain(&now.keys));
    let mut groups = BTreeMap::<Family, Keys<'a>>::new();
    for key in &start.snapshot.keys {
        groups.entry(families.of(key)).or_default().at_start.push(key);
    }
    for key in &now.keys {
        groups.entry(families.of(key)).or_default().now.push(key);
    }
    let mut places = if start.named.is_empty() { find(start, &groups, trimming) } else { vec![named(start, &groups)] };
    for place in &mut places {
        let keys = place.keys();
        let bodies_at_start =
            keys.at_start.iter().filter_map(|key| Some(&start.snapshot.keys[key.naming.as_ref()?.body]));
        let bodies_now = keys.now.iter().filter_map(|key| Some(&now.keys[key.naming.as_ref()?.body]));
        if let Some(body) = bodies_at_start.chain(bodies_now).next() {
            place.bodies = groups[&families.of(body)].clone();
        }
    }
    places
}

fn named<'a>(start: &Start, groups: &BTreeMap<Family, Keys<'a>>) -> Place<'a> {
    let mut families = Vec::new();
    for (family, keys) in groups {
        let mut keys = keys.clone();
        keys.at_start.retain(|key| start.allows(key));
        keys.now.retain(|key| start.allows(key));
        if keys.all().next().is_some() {
            families.push((family.clone(), keys));
        }
    }
    Place::of(families)
}

fn find<'a>(start: &Start, groups: &BTreeMap<Family, Keys<'a>>, trimming: &Trimming) -> Vec<Place<'a>> {
    let events: BTreeSet<usize> = start.snapshot.keys.iter().flat_map(Key::events).collect();
    let mut places = Vec::new();
    let mut queues = Vec::new();
    let mut others = Vec::new();
    let mut capped = Vec::new();
    for (family, keys) in groups {
        let share = keys.share_of(&events);
        let member = (family.clone(), keys.clone());
        if share.is_empty() {
            continue;
        } else if share.len() == events.len() {
            places.push(Place::of(vec![member]));
        } else if share.first() != events.first() && keys.all().all(|key| trimming.covers(key)) {
            capped.push(member);
        } else if keys.are_queues() {
            queues.push(member);
        } else {
            others.push(member);
        }
    }
    // Beside a full place, one short list of the latest events is no shard.
    if places.is_empty() || !queues.is_empty() {
        queues.append(&mut capped);
    }
    let has_full_queue = places.iter().any(|place| place.keys().are_queues());
    let queues = Place::of(queues);
    let least_percent = if has_full_queue { MOST_PERCENT } else { 51 };
    if holds_percent(&queues, &events, least_percent) {
        places.push(with_new_keys(queues, groups, &events));
    } else if places.is_empty() {
        others.extend(queues.families);
        return vec![with_new_keys(Place::of(others), groups, &events)];
    }
    let others = Place::of(others);
    if holds_percent(&others, &events, MOST_PERCENT) {
        places.push(with_new_keys(others, groups, &events));
    }
    let has_queue = places.iter().any(|place| place.keys().are_queues());
    let has_queue_of_names = places.iter().any(|place| place.keys().all().all(|key| key.holds_only_names));
    for place in &mut places {
        let keys = place.keys();
        let is_named_by_queue = has_queue_of_names && keys.at_start.iter().any(|key| key.is_named_record);
        place.binds = !has_queue || keys.are_queues() || is_named_by_queue;
    }
    places
}

fn holds_percent(place: &Place<'_>, events: &BTreeSet<usize>, percent: usize) -> bool {
    !place.families.is_empty() && 100 * place.keys().share_of(events).len() >= percent * events.len()
}

/// If new families were still appearing in the second half of the start, more will come. Those of the same types then
/// belong to the place too.
fn with_new_keys<'a>(mut place: Place<'a>, groups: &BTreeMap<Family, Keys<'a>>, events: &BTreeSet<usize>) -> Place<'a> {
    let middle = events.iter().nth(events.len() / 2);
    let mut kinds = BTreeSet::new();
    for (family, keys) in &place.families {
        if place.families.len() > 1 && keys.share_of(events).first() >= middle {
            kinds.insert(family.kind.clone());
        }
    }
    for (family, keys) in groups {
        if kinds.contains(&family.kind) && keys.share_of(events).is_empty() {
            place.families.push((family.clone(), keys.clone()));
        }
    }
    place
}
