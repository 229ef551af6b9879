//! A dump of a Kafka topic has the source's order only within each partition. This splits a track accordingly.

use std::collections::{BTreeMap, HashMap};

use super::canonical::{Hashes, Shared, hash, of_columns};
use super::lane::Sequence;
use super::record::Record;
use super::track::Track;
use crate::tools::input::Partition;

/// The entries that keep their order among each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Partition(u32),
    /// A row, if the dump does not name its partition.
    Row(u64),
    /// The equal changes of a row that is in several partitions. They have no order, and only their number counts.
    Content(u64),
    Unexpected,
}

pub(super) fn split<'s>(track: &Track<'s>) -> Vec<Track<'s>> {
    let context = track.context;
    let keys = context.expected_lane.first_table.map_or(&[][..], |table| &context.expected.tables[table].keys);
    let rows = Rows { keys, shared: track.shared(), track };
    // None for a row that is in several.
    let mut partitions = HashMap::<u64, Option<Partition>>::new();
    for index in 0..track.expected.len() {
        let record = track.expected_record(index);
        let own = record.source.as_ref().map(|source| source.origin.partition);
        let known = partitions.entry(rows.row(&record)).or_insert(own);
        known.take_if(|known| Some(*known) != own);
    }
    let mut groups = BTreeMap::<Group, [Sequence; 2]>::new();
    for (number, (side, sequence)) in
        [(context.expected, &track.expected), (context.actual, &track.actual)].iter().enumerate()
    {
        for (own, spot) in sequence.hashes.iter().zip(&sequence.spots) {
            let record = side.record(*spot);
            let row = rows.row(&record);
            let group = match partitions.get(&row) {
                Some(Some(Partition::Number(partition))) => Group::Partition(*partition),
                Some(Some(_)) => Group::Row(row),
                Some(None) => Group::Content(rows.content(&record)),
                None => Group::Unexpected,
            };
            groups.entry(group).or_default()[number].push(*own, *spot);
        }
    }
    groups.into_values().map(|[expected, actual]| Track::new(context, expected, actual)).collect()
}

struct Rows<'a, 's> {
    /// The key columns of the expected side.
    keys: &'a [String],
    shared: Shared,
    track: &'a Track<'s>,
}

impl Rows<'_, '_> {
    /// A hash of an entry's key, or of its content if it has none.
    fn row(&self, record: &Record<'_>) -> u64 {
        let fields = record.fields();
        let Some(entry) = record.decode(&fields, &mut Vec::new()) else { return 0 };
        let row = entry.after.as_ref().or(entry.before.as_ref()).unwrap_or(&entry.keys);
        if self.keys.is_empty() || row.is_empty() {
            return self.content(record);
        }
        of_columns(row, self.keys.iter().map(String::as_str))
    }

    fn content(&self, record: &Record<'_>) -> u64 {
        let hashes = Hashes::of(record, &self.shared, &self.track.context.actual.options.ignored);
        hash((hashes.content, hashes.transaction))
    }
}
