//! One stream of the actual server against the lanes that are expected in it: makes their tracks, and has them judged.

use std::collections::{BTreeMap, HashSet};

use sinkcheck_reference::cdc::Op;

use super::canonical::{Hashes, Shared, of_names};
use super::judge::Judge;
use super::lane::{Lane, Sequence};
use super::ledger::{Ledger, Sides, Unpaired};
use super::route::Target;
use super::side::{Side, Trimmed};
use super::spool::Spot;
use super::track::{Context, Level, Track};
use super::{growth, partitions};
use crate::model::escape::{excerpt, show};
use crate::tools::input::{Partition, Tool};

const NO_TRUNCATES: &str = "wal2json's format 1 leaves truncates out; capture with format-version=2";
const NO_PARTITIONS: &str = "each row's changes are in order, but the order between rows differs, and the dump does \
                             not show whether the rows share a partition; print the partitions, \
                             as kcat -J or print.partition=true do";

/// The lanes of one entity. Either may be empty.
#[derive(Default)]
struct Lanes {
    expected: Lane,
    actual: Lane,
}

/// Takes the lanes out of the sides. An error means that the stream cannot be compared.
pub(super) fn compare(expected: &mut Side, actual: &mut Side, key: &[u8], target: &Target) -> Result<Ledger, String> {
    let holds_changes = actual.held(key).has_changes() || target.lanes.iter().any(|lane| !lane.name.is_empty());
    let mut entities = take_lanes(expected, actual, key, target);
    let sequences: Vec<_> = entities.values_mut().map(Lanes::take_entries).collect();
    let sides = Sides { expected, actual, holds_changes };
    let mut ledger = Ledger::default();
    let mut tracks = Vec::new();
    let mut unordered = None;
    for (lanes, [expected, actual]) in entities.values().zip(sequences) {
        let context = Context {
            expected: sides.expected,
            actual: sides.actual,
            expected_lane: &lanes.expected,
            actual_lane: &lanes.actual,
            holds_changes,
            is_shared: entities.len() > 1 && target.sources.len() == 1 && lanes.expected.partition == Partition::None,
        };
        let mut track = Track::new(context, expected, actual);
        check_keys(&track)?;
        if sides.expected.lacks_truncates && lanes.expected.markers.is_empty() {
            set_markers_aside(&mut track, &mut ledger);
        }
        if lanes.expected.has_two_partitions {
            ledger.is_partitioned = true;
            tracks.extend(partitions::split(&track));
        } else if let Some(spot) = misplaced_in_a_dump(&track) {
            unordered = Some(spot);
            tracks.extend(partitions::split(&track));
        } else {
            tracks.push(track);
        }
    }
    let mut expected_trimmed = Trimmed::default();
    for trimmed in target.sources.iter().map(|source| sides.expected.streams[source].trimmed) {
        expected_trimmed.at_most = expected_trimmed.at_most.saturating_add(trimmed.at_most);
        expected_trimmed.is_guessed |= trimmed.is_guessed;
    }
    let actual_trimmed = sides.actual.streams[key].trimmed;
    let mut ledger = Judge { sides, expected_trimmed, actual_trimmed, ledger }.judge(tracks);
    if let Some(spot) = unordered.filter(|_| ledger.is_clean()) {
        ledger.undecided(sides, spot, Unpaired::Extra, NO_PARTITIONS);
    }
    Ok(ledger)
}

fn take_lanes(expected: &mut Side, actual: &mut Side, key: &[u8], target: &Target) -> BTreeMap<Vec<u8>, Lanes> {
    let mut entities = BTreeMap::<Vec<u8>, Lanes>::new();
    for lane in &mut actual.held(key).lanes {
        let name = lane.name.clone();
        entities.entry(name).or_default().actual = std::mem::take(lane);
    }
    for own in &target.lanes {
        let mut lane = std::mem::take(&mut expected.held(&own.stream).lanes[own.index]);
        let lanes = entities.entry(own.name.clone()).or_default();
        let without_before = std::mem::take(&mut lane.without_before);
        if !without_before.is_empty() && !lanes.actual.shown.before.some_have && lanes.actual.tool != Tool::Debezium {
            lane.entries.hashes = without_before;
        }
        if lanes.expected.entries.is_empty() {
            lanes.expected = lane;
        } else {
            lanes.expected.merge(lane);
        }
    }
    entities
}

impl Lanes {
    fn take_entries(&mut self) -> [Sequence; 2] {
        [std::mem::take(&mut self.expected.entries), std::mem::take(&mut self.actual.entries)]
    }
}

/// Where nobody named the file's key columns, a sink with other ones is not wrong: the file lacks them.
fn check_keys(track: &Track<'_>) -> Result<(), String> {
    let Context { expected, expected_lane, actual_lane, .. } = track.context;
    let tables = expected_lane.unnamed_keys.iter().map(|table| &expected.tables[*table]);
    // Debezium's events are compared without their keys if the file has none.
    let tables =
        tables.filter(|table| expected.is_file && !(table.keys.is_empty() && actual_lane.tool == Tool::Debezium));
    let mut seen = HashSet::new();
    let mut unread = 0..track.actual.len();
    for table in tables {
        let names = of_names(table.keys.iter().map(String::as_str));
        while !seen.contains(&names) {
            let Some(index) = unread.next() else { break };
            let entry = Hashes::of(&track.actual_record(index), &Shared::default(), &Default::default());
            seen.extend(entry.op.filter(|op| *op != Op::Truncate).map(|_| entry.key_names));
        }
        if seen.is_empty() || seen.contains(&names) {
            continue;
        }
        if table.keys.is_empty() {
            return Err("its entries have key columns, and the file names none: give --key".into());
        }
        let guess = excerpt(&table.keys.join(", "), 80);
        let entity = show(&expected_lane.name);
        return Err(format!(
            "the file does not name the key columns of {entity}, and those of its entries differ from the replica \
             identity ({guess}): give --key"
        ));
    }
    Ok(())
}

/// The file cannot say whether these truncates happened.
fn set_markers_aside(track: &mut Track<'_>, ledger: &mut Ledger) {
    let Context { actual, actual_lane, .. } = track.context;
    let is_marker: Vec<_> =
        track.actual.spots.iter().map(|spot| actual_lane.markers.binary_search(spot).is_ok()).collect();
    for (spot, _) in track.actual.spots.iter().zip(&is_marker).filter(|(spot, is)| **is && **spot < actual.late_from) {
        ledger.undecided(track.context.into(), *spot, Unpaired::Extra, NO_TRUNCATES);
    }
    track.actual.retain(|index| !is_marker[index]);
}

/// An entry that breaks the order of a Kafka dump which does not print its partitions.
fn misplaced_in_a_dump(track: &Track<'_>) -> Option<Spot> {
    if track.context.expected_lane.partition != Partition::Unknown {
        return None;
    }
    let mut whole = Track::new(track.context, track.expected.clone(), track.actual.clone());
    whole.remove_repeats(&mut Ledger::default());
    growth::cut(&mut whole);
    let misfit = whole.fit(whole.expected.len(), &whole.actual.hashes, Level::Decoded).err()?;
    Some(whole.actual.spots[misfit.actual])
}

/// Whether one side seems not to have reached the other's last change. It is only a reason to look again.
pub(super) fn is_behind(expected: &Side, actual: &Side, key: &[u8], target: &Target) -> bool {
    let Some(held) = actual.streams.get(key) else { return true };
    let mut written = held.trimmed.at_most;
    let mut due = 0;
    for own in &target.lanes {
        let lane = &expected.streams[&own.stream].lanes[own.index];
        let Some(other) = held.find(&own.name) else { return true };
        let context = Context {
            expected,
            actual,
            expected_lane: lane,
            actual_lane: other,
            holds_changes: true,
            is_shared: false,
        };
        let last = Track::new(context, lane.entries.last(), other.entries.last());
        if last.expected.is_empty() || last.actual.is_empty() || !last.compare(0, 0).is_same() {
            return true;
        }
        written += other.entries.len() as u64;
        due += lane.entries.len() as u64;
    }
    written < due || held.lanes.len() > target.lanes.len()
}
