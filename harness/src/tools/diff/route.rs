//! Decides which stream of the actual server each expected entity is compared with, and which streams cannot be compared.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sinkcheck_reference::cdc::{Encoder, Entity, Settings};

use super::lane::Lane;
use super::side::{Held, Key, Side};

const NOT_UNDERSTOOD: &str = "entries are neither cdc entries nor Debezium Server's change events";

#[derive(Default)]
pub(super) struct Plan {
    /// By the key on the actual server, which need not exist.
    pub(super) targets: BTreeMap<Key, Target>,
    pub(super) errors: BTreeMap<Key, String>,
    /// The streams that hold no changes, and of which a file expects none.
    pub(super) skipped: Vec<Key>,
    /// How many changes of a file belong to streams that were not named.
    pub(super) left_out: u64,
}

/// What is expected of one stream.
#[derive(Default)]
pub(super) struct Target {
    pub(super) lanes: Vec<ExpectedLane>,
    /// The expected streams that those are in.
    pub(super) sources: BTreeSet<Key>,
    pub(super) moved: Vec<Moved>,
}

pub(super) struct ExpectedLane {
    pub(super) stream: Key,
    pub(super) index: usize,
    pub(super) name: Vec<u8>,
}

/// An entity that is in another stream than the expected one.
pub(super) struct Moved {
    pub(super) entity: String,
    pub(super) from: Key,
    /// Whether the settings show that to be wrong.
    pub(super) is_wrong: bool,
}

fn is_there(side: &Side, key: &[u8]) -> bool {
    side.streams.get(key).is_some_and(|held| held.exists || held.error.is_some())
}

pub(super) fn plan(expected: &Side, actual: &Side) -> Plan {
    let mut router = Router { expected, actual, holders: holders(expected, actual), plan: Plan::default() };
    let mut lost = Vec::new();
    for (key, held) in expected.streams.iter().filter(|(key, _)| is_there(expected, key)) {
        let unusable = why_nothing_to_compare(expected, held).map(|cause| format!("on the expected side, {cause}"));
        if let Some(error) = held.error.clone().or(unusable) {
            router.plan.errors.insert(key.clone(), error);
            continue;
        }
        if is_there(actual, key) || held.lanes.is_empty() {
            router.plan.targets.entry(key.clone()).or_default().sources.insert(key.clone());
        }
        for (index, lane) in held.lanes.iter().enumerate() {
            let own = ExpectedLane { stream: key.clone(), index, name: lane.name.clone() };
            lost.extend(router.route(own, lane));
        }
    }
    let is_any_found = router.plan.targets.keys().any(|key| actual.streams.get(key).is_some_and(Held::has_changes));
    lost.into_iter().for_each(|lane| router.route_lost(lane, is_any_found));
    router.add_unexpected();
    router.check_targets();
    router.plan
}

/// For each entity, the stream that holds most of its entries, among those that may stand in for an expected one.
fn holders<'a>(expected: &Side, actual: &'a Side) -> HashMap<&'a [u8], &'a Key> {
    let mut all = Vec::new();
    for (key, held) in actual.streams.iter().filter(|(key, _)| expected.is_file || !is_there(expected, key)) {
        all.extend(held.lanes.iter().filter(|lane| !lane.name.is_empty()).map(|lane| (lane, key)));
    }
    all.sort_by_key(|(lane, _)| lane.entries.len());
    all.into_iter().map(|(lane, key)| (lane.name.as_slice(), key)).collect()
}

struct Router<'a> {
    expected: &'a Side,
    actual: &'a Side,
    holders: HashMap<&'a [u8], &'a Key>,
    plan: Plan,
}

impl Router<'_> {
    fn add(&mut self, key: &[u8], lane: ExpectedLane) -> &mut Target {
        let target = self.plan.targets.entry(key.to_vec()).or_default();
        target.sources.insert(lane.stream.clone());
        target.lanes.push(lane);
        target
    }

    /// Returns the lane if no stream holds its entity.
    fn route(&mut self, own: ExpectedLane, lane: &Lane) -> Option<ExpectedLane> {
        if is_there(self.actual, &own.stream) {
            self.add(&own.stream.clone(), own);
            return None;
        }
        let Some(holder) = self.holders.get(lane.name.as_slice()).copied() else { return Some(own) };
        let entity = String::from_utf8_lossy(&lane.name).into_owned();
        let has_events = [self.expected.streams[&own.stream].has_events, self.actual.streams[holder].has_events];
        let options = &self.actual.options;
        let is_wrong = options.settings.as_ref().is_some_and(|settings| match lane.first_table {
            // A stream that the user names may be an entity's own `streamKey`, which no setting shows.
            _ if !options.named.is_empty() || has_events[1] => false,
            Some(table) if self.expected.is_file => !self.expected.tables[table].has_open_name,
            _ => !is_stream_of(holder, &entity, settings),
        });
        // Debezium Server has its own names for streams.
        let moved =
            (is_wrong || has_events[0] == has_events[1]).then(|| Moved { entity, from: own.stream.clone(), is_wrong });
        self.add(holder, own).moved.extend(moved);
        None
    }

    /// An entity that no stream shows is missing, unless it may be in a stream that shows no entity at all. That is one
    /// with its table's name, or any if the sink has written nothing that is understood.
    fn route_lost(&mut self, lane: ExpectedLane, is_any_found: bool) {
        let table = lane.name.rsplit(|byte| *byte == b'.').next().unwrap_or_default();
        let mut suspects = self.actual.streams.iter().filter(|(key, held)| {
            let has_name = has_word(key, table);
            let is_emptied = held.is_empty() && held.trimmed.at_most > 0 && key.ends_with(&lane.name);
            let is_dark =
                held.is_of_other_format() && (has_name || !is_any_found) || held.error.is_some() || is_emptied;
            is_dark && !table.is_empty() && !is_there(self.expected, key)
        });
        let named = &self.actual.options.named;
        let with_name = suspects.clone().find(|(key, _)| has_word(key, table));
        if let Some((key, _)) = with_name.or(suspects.next()) {
            self.add(key, lane);
        } else if named.is_empty() || named.contains(&lane.stream) {
            self.add(&lane.stream.clone(), lane);
        } else {
            self.plan.left_out += self.expected.streams[&lane.stream].lanes[lane.index].entries.len() as u64;
        }
    }

    /// The streams that only the actual server has.
    fn add_unexpected(&mut self) {
        let is_expected_unread = !self.plan.errors.is_empty();
        for (key, held) in &self.actual.streams {
            let is_named = self.actual.options.named.contains(key);
            if self.plan.targets.contains_key(key) || is_there(self.expected, key) {
                continue;
            }
            if !is_there(self.actual, key) {
                self.plan
                    .errors
                    .extend(is_named.then(|| (key.clone(), "there is no such stream on either side".into())));
            } else if self.expected.is_file && !is_named && !held.has_changes() && held.error.is_none() {
                self.plan.skipped.push(key.clone());
            } else if is_expected_unread && held.has_changes() {
                self.plan
                    .errors
                    .insert(key.clone(), "its changes may be in an expected stream that was not read".into());
            } else {
                self.plan.targets.insert(key.clone(), Target::default());
            }
        }
    }

    fn check_targets(&mut self) {
        for (key, target) in std::mem::take(&mut self.plan.targets) {
            match self.obstacle(&key, &target) {
                Some(cause) => drop(self.plan.errors.insert(key, cause)),
                None => drop(self.plan.targets.insert(key, target)),
            }
        }
    }

    /// Why a stream cannot be compared with what is expected of it.
    fn obstacle(&self, key: &[u8], target: &Target) -> Option<String> {
        let held = self.actual.streams.get(key)?;
        if held.error.is_some() {
            return held.error.clone();
        }
        if let Some(cause) = why_nothing_to_compare(self.actual, held).filter(|_| !target.lanes.is_empty()) {
            return Some(cause);
        }
        if self.expected.is_file {
            return why_not_understood(held, "its");
        }
        // Entries that neither side understands are compared field by field.
        let mut sources = target.sources.iter().map(|source| &self.expected.streams[source]);
        sources.find_map(|source| {
            match (why_not_understood(source, "the expected stream's"), why_not_understood(held, "its")) {
                (Some(cause), None) if held.has_changes() => Some(cause),
                (None, Some(cause)) if source.has_changes() => Some(cause),
                _ => None,
            }
        })
    }
}

fn has_word(key: &[u8], word: &[u8]) -> bool {
    memchr::memmem::find_iter(key, word).any(|start| {
        let neighbours = [key[..start].last(), key.get(start + word.len())];
        !neighbours.into_iter().flatten().any(u8::is_ascii_alphanumeric)
    })
}

/// Why a server's stream has entries, and none that shows anything. One such entry among others is only a difference.
fn why_nothing_to_compare(side: &Side, held: &Held) -> Option<String> {
    let spots = held.lanes.iter().flat_map(|lane| &lane.entries.spots);
    let mut records = spots.map(|spot| side.record(*spot));
    if side.is_file || held.is_empty() {
        None
    } else if records.clone().all(|record| record.fields().is_empty()) {
        Some("--ignore leaves no field of its entries to compare".into())
    } else if records
        .all(|record| record.format.is_some() && record.decode(&record.fields(), &mut Vec::new()).is_none())
    {
        Some("its entries look like cdc entries, but none can be decoded; `sinkcheck audit` says why".into())
    } else {
        None
    }
}

fn why_not_understood(held: &Held, whose: &str) -> Option<String> {
    if let Some(refusal) = &held.refusal {
        return Some(format!("{whose} {refusal}"));
    }
    let cause = held.foreign.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
    held.is_of_other_format().then(|| format!("{whose} {NOT_UNDERSTOOD}{cause}"))
}

/// Whether the settings give this key to an entity. Any dot of its name may end its scope, or none may.
fn is_stream_of(key: &[u8], name: &str, settings: &Settings) -> bool {
    let splits = name.match_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]));
    splits.chain([("", name)]).any(|(scope, collection)| {
        let mut entity = Entity::new(collection, [""; 0]);
        entity.schema = Some(scope.into());
        Encoder::new(settings, &entity).is_ok_and(|encoder| encoder.stream().as_bytes() == key)
    })
}
