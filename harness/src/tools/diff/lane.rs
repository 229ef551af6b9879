//! The entries of one entity in one stream, in their order. Each takes twelve bytes of memory: a hash and a spot.

use super::skim::{Shown, Skim};
use super::spool::Spot;
use super::transcriber::Captured;
use crate::tools::input::{Partition, Tool};

#[derive(Clone, Default)]
pub(super) struct Sequence {
    /// Two entries have the same hash if they are the same byte for byte, apart from the sink's clock.
    pub(super) hashes: Vec<u64>,
    pub(super) spots: Vec<Spot>,
}

impl Sequence {
    pub(super) fn len(&self) -> usize {
        self.hashes.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    pub(super) fn push(&mut self, hash: u64, spot: Spot) {
        self.hashes.push(hash);
        self.spots.push(spot);
    }

    /// Its last entry alone, if it has one.
    pub(super) fn last(&self) -> Self {
        Self { hashes: Vec::from_iter(self.hashes.last().copied()), spots: Vec::from_iter(self.spots.last().copied()) }
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.hashes.truncate(length);
        self.spots.truncate(length);
    }

    /// Keeps the entries whose index is wanted.
    pub(super) fn retain(&mut self, is_wanted: impl Fn(usize) -> bool) {
        retain(&mut self.hashes, &is_wanted);
        retain(&mut self.spots, &is_wanted);
    }
}

/// Keeps the items whose index is wanted.
pub(super) fn retain<T>(items: &mut Vec<T>, is_wanted: impl Fn(usize) -> bool) {
    let mut indexes = 0..;
    items.retain(|_| indexes.next().is_some_and(&is_wanted));
}

#[derive(Default)]
pub(super) struct Lane {
    /// The entity's name, without padding. It is empty for the entries that name none.
    pub(super) name: Vec<u8>,
    pub(super) entries: Sequence,
    /// For a file: the hashes that its entries have if the sink writes no before images.
    pub(super) without_before: Vec<u64>,
    pub(super) markers: Vec<Spot>,
    pub(super) shown: Shown,
    /// The rest describes the changes of a file, and Debezium Server's events.
    pub(super) tool: Tool,
    /// The indexes of the tables whose key columns nobody named.
    pub(super) unnamed_keys: Vec<usize>,
    pub(super) first_table: Option<usize>,
    /// Whether a change does not show all that the database knew.
    pub(super) has_gaps: bool,
    /// The partition of the first change, and whether another change has another.
    pub(super) partition: Partition,
    pub(super) has_two_partitions: bool,
}

impl Lane {
    pub(super) fn add(&mut self, skim: &Skim<'_>, hash: u64, spot: Spot) {
        self.entries.push(hash, spot);
        self.shown.add(skim);
        if skim.is_marker {
            self.markers.push(spot);
        }
    }

    pub(super) fn add_source(&mut self, table: usize, captured: &Captured<'_>) {
        let Captured { gaps, origin, .. } = captured;
        if self.first_table.is_none() {
            self.first_table = Some(table);
            self.tool = origin.tool;
            self.partition = origin.partition;
        }
        self.has_two_partitions |= origin.partition != self.partition;
        self.has_gaps |= gaps.may_lack_columns || !gaps.unchanged.is_empty() || !gaps.null_or_not_finite.is_empty();
        if gaps.has_unnamed_keys && !self.unnamed_keys.contains(&table) {
            self.unnamed_keys.push(table);
        }
    }

    /// Adds the entries of a lane of the same side and entity.
    pub(super) fn merge(&mut self, other: Self) {
        let mut all = Vec::new();
        for sequence in [&self.entries, &other.entries] {
            all.extend(sequence.spots.iter().copied().zip(sequence.hashes.iter().copied()));
        }
        all.sort_unstable();
        self.entries = Sequence::default();
        all.into_iter().for_each(|(spot, hash)| self.entries.push(hash, spot));
        self.without_before.clear();
        self.has_gaps |= other.has_gaps;
    }
}

/// An entity's name with no white space around its parts, and no blank part.
pub(super) fn unpadded(entity: &[u8]) -> Vec<u8> {
    let parts = entity.split(|byte| *byte == b'.').map(<[u8]>::trim_ascii).filter(|part| !part.is_empty());
    let name = parts.collect::<Vec<_>>().join(&b'.');
    // An entity may be blank, and its entries are still changes.
    if name.is_empty() && !entity.is_empty() { b".".into() } else { name }
}
