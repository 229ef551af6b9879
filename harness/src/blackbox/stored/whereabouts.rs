//! Where an event is that a worker has not done.
//!
//! That a key holds its token proves little. A stream keeps acknowledged entries, and a job queue may keep results and
//! failed jobs. So an entry counts by its groups, and a family of keys that keeps the done events too does not count at all.

use std::collections::{BTreeMap, BTreeSet};

use super::family::{Families, Family};
use super::groups::{EntryId, StreamState};
use super::{Key, KeyPattern, Snapshot};
use crate::model::escape::{excerpt, quote};
use crate::model::wording::count;

/// A family that holds this share of the done events keeps them for the record.
const MOST_PERCENT: usize = 90;

/// An event has the last of these that any key gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    #[default]
    Gone,
    Skipped,
    Waiting,
    Held,
    Parked,
}

impl Fate {
    pub(crate) fn is_loss(self) -> bool {
        self <= Self::Skipped
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Location {
    pub(crate) fate: Fate,
    /// Completes "it is ...". Empty if Redis has no trace of it.
    pub(crate) place: String,
    /// Whether a key still has a record of it, from which a worker might bring it back in a way that does not show.
    pub(crate) has_record: bool,
    /// Whether a consumer group has it pending.
    pub(crate) is_pending: bool,
    /// How many keys hold it or name it.
    pub(crate) keys: usize,
    /// The ids of its entries and of its records, by which commands refer to it.
    pub(crate) ids: Vec<Vec<u8>>,
}

pub(crate) struct Locator<'a> {
    /// The read before the worker started, which shows where events wait.
    pub(crate) start: &'a Snapshot,
    pub(crate) parked: &'a [KeyPattern],
    /// The events that are done, since Redis last forgot its keys.
    pub(crate) done: &'a BTreeSet<usize>,
    /// Whether the worker lists keys, and so can find a job that no queue names.
    pub(crate) scans: bool,
    /// The lists that it moves events to. Done events there are still in flight, and not kept for the record.
    pub(crate) moved_to: &'a BTreeSet<Vec<u8>>,
}

/// What the keys of one family are for.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// The sender puts events, or their names, there.
    Queue,
    /// The sender stores the jobs there that the queue names.
    Bodies,
    /// It keeps done events.
    Log,
    /// The worker has put the event there.
    Other,
}

impl Locator<'_> {
    pub(crate) fn locate(&self, snapshot: &Snapshot, events: &BTreeSet<usize>) -> BTreeMap<usize, Location> {
        let families = Families::learn(self.start.keys.iter().chain(&snapshot.keys));
        let parts = self.parts(snapshot, &families);
        let mut locations: BTreeMap<_, _> = events.iter().map(|event| (*event, Location::default())).collect();
        for key in stored_keys(snapshot) {
            let part = parts.get(&families.of(key)).copied().unwrap_or(Part::Other);
            let is_parked = self.parked.iter().any(|pattern| pattern.matches(&key.name));
            let last_done = key.entries().filter(|(event, _)| self.done.contains(event)).map(|(_, id)| id).max();
            for sighting in &key.sightings {
                let event = sighting.event as usize;
                let Some(location) = locations.get_mut(&event) else { continue };
                let entry = key.stream.as_deref().and_then(|it| Some((it, *it.ids.get(sighting.position as usize)?)));
                let mut found = match entry {
                    _ if is_parked => found(Fate::Parked, format!("in {}", key.name_in_words())),
                    Some((stream, id)) if !stream.groups.is_empty() => in_groups(key, stream, id, part),
                    Some((_, id)) if self.is_at_start(key) => with_no_group(key, id, last_done),
                    _ => self.in_key(key, event, part),
                };
                if let Some((_, id)) = entry {
                    found.ids.push(id.to_string().into());
                } else if !key.has_items() {
                    found.ids.extend(families.ids_in(key).into_iter().map(<[u8]>::to_vec));
                }
                location.add(found);
            }
        }
        locations
    }

    /// The keys that a waiting event is fetched from.
    pub(crate) fn queues(start: &Snapshot) -> Vec<&Key> {
        let mut keys = Vec::from_iter(stored_keys(start));
        if keys.iter().any(|key| key.has_items()) {
            keys.retain(|key| key.has_items());
        }
        // Beside a list, a stream or a sorted set is more often a log or an index.
        keys.sort_by_key(|key| key.kind != "list");
        keys
    }

    fn is_at_start(&self, key: &Key) -> bool {
        self.start.keys.iter().any(|first| first.name == key.name && !first.sightings.is_empty())
    }

    fn parts<'k>(&'k self, snapshot: &'k Snapshot, families: &Families<'k>) -> BTreeMap<Family, Part> {
        let mut parts = BTreeMap::new();
        parts.extend(stored_keys(self.start).map(|key| (families.of(key), Part::Bodies)));
        parts.extend(Self::queues(self.start).into_iter().map(|key| (families.of(key), Part::Queue)));
        let mut kept = BTreeMap::<Family, BTreeSet<usize>>::new();
        for key in stored_keys(snapshot) {
            if self.moved_to.contains(&key.name) || key.stream.as_ref().is_some_and(|it| !it.groups.is_empty()) {
                continue;
            }
            kept.entry(families.of(key)).or_default().extend(key.events().filter(|event| self.done.contains(event)));
        }
        for (family, events) in kept {
            if !events.is_empty() && 100 * events.len() >= MOST_PERCENT * self.done.len() {
                parts.insert(family, Part::Log);
            }
        }
        parts
    }

    fn in_key(&self, key: &Key, event: usize, part: Part) -> Location {
        let place = format!("in {}", key.name_in_words());
        match part {
            // A worker may leave a job in a sorted set while it runs it, and pass over it meanwhile.
            Part::Queue if key.kind != "list" && self.done.last() > Some(&event) => found(Fate::Held, place),
            Part::Queue => found(Fate::Waiting, place),
            Part::Other => found(Fate::Held, place),
            Part::Bodies | Part::Log if self.scans && !key.has_items() => found(Fate::Held, place),
            Part::Bodies => record(Fate::Gone, format!("only {place}, and no queue names it")),
            Part::Log => record(Fate::Gone, format!("only {place}, where done events are too")),
        }
    }
}

impl Location {
    fn add(&mut self, mut other: Self) {
        self.keys += 1;
        self.ids.append(&mut other.ids);
        self.has_record |= other.has_record;
        if other.fate > self.fate || self.place.is_empty() {
            self.fate = other.fate;
            self.place = other.place;
            self.is_pending = other.is_pending;
        }
    }
}

/// Those that hold events. A channel keeps nothing.
fn stored_keys(snapshot: &Snapshot) -> impl Iterator<Item = &Key> {
    snapshot.keys.iter().filter(|key| key.database.is_some() && !key.sightings.is_empty())
}

fn found(fate: Fate, place: String) -> Location {
    Location { fate, place, ..Location::default() }
}

fn record(fate: Fate, place: String) -> Location {
    Location { has_record: true, ..found(fate, place) }
}

fn in_groups(key: &Key, stream: &StreamState, id: EntryId, part: Part) -> Location {
    let entry = format!("the entry {id} of {}", key.name_in_words());
    for group in &stream.groups {
        if let Some(pending) = group.pending.get(&id) {
            let deliveries = count(pending.deliveries as usize, "delivery", "deliveries");
            let consumer = name(&pending.consumer);
            let place =
                format!("{entry}, pending for {consumer} of the group {} after {deliveries}", name(&group.name));
            return Location { is_pending: true, ..found(Fate::Held, place) };
        }
    }
    if let Some(group) = stream.groups.iter().find(|group| group.position < id) {
        let fate = if part == Part::Queue { Fate::Waiting } else { Fate::Held };
        return found(fate, format!("{entry}, which the group {} has not reached", name(&group.name)));
    }
    let group = &stream.groups[0];
    found(Fate::Skipped, format!("{entry}, not pending, and the group {} is at {}", name(&group.name), group.position))
}

/// The worker keeps its position itself, so only the entries that it has done show where that is.
fn with_no_group(key: &Key, id: EntryId, last_done: Option<EntryId>) -> Location {
    let entry = format!("the entry {id} of {}, which has no group", key.name_in_words());
    if last_done > Some(id) {
        return record(Fate::Skipped, format!("{entry}; later entries are done"));
    }
    found(Fate::Waiting, entry)
}

fn name(bytes: &[u8]) -> String {
    excerpt(&quote(bytes), 60)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::blackbox::Tokens;
    use crate::blackbox::stored::groups::{Group, Pending};
    use crate::blackbox::stored::{Element, KeyBuilder};

    /// Events 0 to 2 are done, and this one is looked for.
    const MISSING: usize = 3;

    fn key(kind: &str, name: &str, values: impl IntoIterator<Item = String>, tokens: &Tokens) -> KeyBuilder {
        let mut key = KeyBuilder::new(Some(0), kind, name.as_bytes());
        for value in values {
            let events = tokens.find(&[&value]);
            key.add(Element::Value(value.into()), events);
        }
        key.finish(Vec::new())
    }

    fn fate(start: Vec<KeyBuilder>, now: Vec<KeyBuilder>) -> Fate {
        let start = Snapshot::new(start, 0);
        let locator = Locator {
            start: &start,
            parked: &[KeyPattern::new("dead*")],
            done: &[0, 1, 2].into(),
            scans: false,
            moved_to: &[b"moved".to_vec()].into(),
        };
        locator.locate(&Snapshot::new(now, 0), &[MISSING].into())[&MISSING].fate
    }

    #[rstest]
    #[case::in_the_queue("jobs", &[MISSING], Fate::Waiting)]
    #[case::in_flight("processing", &[2, MISSING], Fate::Held)]
    #[case::in_a_log("seen", &[0, 1, 2, MISSING], Fate::Gone)]
    #[case::never_removed("moved", &[0, 1, 2, MISSING], Fate::Held)]
    #[case::given_up("dead:1", &[MISSING], Fate::Parked)]
    #[case::nowhere("jobs", &[4], Fate::Gone)]
    fn a_list_holds_an_event_unless_it_keeps_done_ones(#[case] name: &str, #[case] events: &[usize], #[case] is: Fate) {
        let tokens = Tokens::new();
        let start = key("list", "jobs", (0..3).map(|event| tokens.of(event)), &tokens);
        assert_eq!(fate(vec![start], vec![key("list", name, events.iter().map(|it| tokens.of(*it)), &tokens)]), is);
    }

    #[rstest]
    #[case::named_by_the_queue(Some("queue"), Fate::Waiting)]
    #[case::named_by_an_index(Some("active"), Fate::Held)]
    #[case::named_by_nothing(None, Fate::Gone)]
    fn a_job_counts_only_if_something_names_it(#[case] index: Option<&str>, #[case] expected: Fate) {
        let tokens = Tokens::new();
        let body =
            |event: usize| key("string", &format!("job:{event}"), [format!("run {}", tokens.of(event))], &tokens);
        let start = vec![body(0), body(1), key("list", "queue", ["0".into(), "1".into()], &tokens)];
        let mut now = vec![body(MISSING), body(4)];
        now.extend(index.map(|name| key("list", name, [MISSING.to_string()], &tokens)));
        assert_eq!(fate(start, now), expected);
    }

    #[rstest]
    #[case(Some(2), false, Fate::Waiting)]
    #[case(Some(4), true, Fate::Held)]
    #[case(Some(4), false, Fate::Skipped)]
    #[case(None, false, Fate::Waiting)]
    fn an_entry_counts_by_its_group(#[case] position: Option<u64>, #[case] is_pending: bool, #[case] expected: Fate) {
        let tokens = Tokens::new();
        let id = |sequence| EntryId { time: 1, sequence };
        let start = key("stream", "events", (0..5).map(|event| tokens.of(event)), &tokens);
        let pending = Pending { consumer: b"c".into(), idle_milliseconds: 0, deliveries: 1 };
        let pending = BTreeMap::from_iter(is_pending.then_some((id(MISSING as u64), pending)));
        let groups = Vec::from_iter(position.map(|at| Group { name: b"g".into(), position: id(at), pending }));
        let mut now = start.clone();
        now.key.stream = Some(StreamState { ids: (0..5).map(id).collect(), groups }.into());
        assert_eq!(fate(vec![start], vec![now]), expected);
    }
}
