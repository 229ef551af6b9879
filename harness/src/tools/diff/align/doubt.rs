//! Which leftovers prove nothing against a sink.
//!
//! Changes with no transaction can be equal. Where such changes recur and a sink has retried too, the entries have more
//! than one reading, and the alignment may have taken the wrong one. What it leaves over there is undecided.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::RangeInclusive;

use super::history::WINDOW;
use super::{ACTUAL, EXPECTED};
use crate::tools::diff::record::Record;

/// A wrong reading of a retry leaves its leftovers within this many pairs.
pub(super) const NEAR: u64 = 64;
/// The same for entries with a transaction, which have fewer readings.
const TANGLE: u64 = 4;

/// The gaps that are near some event, in order.
#[derive(Default)]
struct Zones(Vec<RangeInclusive<u64>>);

impl Zones {
    fn add(&mut self, gap: u64) {
        let from = gap.saturating_sub(NEAR);
        let from = self.0.pop_if(|last| *last.end() >= from).map_or(from, |last| *last.start());
        self.0.push(from..=gap + NEAR);
    }

    fn contains(&self, gap: u64) -> bool {
        self.0.get(self.0.partition_point(|zone| *zone.end() < gap)).is_some_and(|zone| zone.contains(&gap))
    }
}

#[derive(Default)]
pub(super) struct Doubt {
    retries: Zones,
    recurrences: Zones,
    /// The gaps before pairs of two entries that both servers had written already, in order.
    paired_copies: Vec<u64>,
    /// The `loose` hash of the last pair, if its actual entry had been written already.
    last_copy: Option<u64>,
    /// For each side, the `exact` hashes of its last changes.
    recent: [VecDeque<u64>; 2],
    /// For each side, the `exact` hashes of its leftovers with no transaction, and whether the side has each twice.
    has_twice: [HashMap<u64, bool>; 2],
    /// For each side, the `loose` hashes of the records with no transaction that were lately taken for a replay.
    replayed: [HashSet<u64>; 2],
    /// For each side, the `loose` hashes of its leftovers with no transaction, and whether a replay of the other side
    /// had one too. That may have been the partner.
    was_replayed: [HashMap<u64, bool>; 2],
}

impl Doubt {
    /// Notes what looks like a retry.
    pub(super) fn retry_at(&mut self, gap: u64) {
        self.retries.add(gap);
    }

    /// Notes a pair, before its records have `happened`.
    pub(super) fn paired(&mut self, pair: [&Record; 2], is_file: bool, gap: u64) {
        let is_copy = |side: usize| self.recent[side].contains(&pair[side].exact());
        self.last_copy = is_copy(ACTUAL).then(|| pair[ACTUAL].loose());
        if self.last_copy.is_some()
            && !is_file
            && pair[EXPECTED].fingerprint().transaction.is_some()
            && is_copy(EXPECTED)
        {
            self.paired_copies.push(gap);
        }
    }

    /// Whether the last pair may have taken a retry in place of this record.
    pub(super) fn was_just_copied(&self, side: usize, record: &Record) -> bool {
        side == ACTUAL && self.last_copy == Some(record.loose())
    }

    /// Whether both servers retried so close to this gap that the retry of one was paired with that of the other.
    pub(super) fn is_tangled(&self, gap: u64) -> bool {
        let next = self.paired_copies.partition_point(|own| own + TANGLE < gap);
        self.paired_copies.get(next).is_some_and(|own| *own <= gap + TANGLE)
    }

    /// Notes a record that was not taken for part of a replay.
    pub(super) fn happened(&mut self, side: usize, record: &Record, gap: u64) {
        let recent = &mut self.recent[side];
        // A file has no retries, so there a change may recur within a transaction too.
        let may_recur = record.fingerprint().transaction.is_none() || record.source.is_some();
        if may_recur && recent.contains(&record.exact()) && !record.is_marker() {
            self.recurrences.add(gap);
        }
        if recent.len() == NEAR as usize {
            recent.pop_front();
        }
        recent.push_back(record.exact());
    }

    /// Notes a leftover that has no transaction.
    pub(super) fn left_over(&mut self, side: usize, record: &Record, was_seen: bool) {
        self.has_twice[side].entry(record.exact()).and_modify(|twice| *twice = true).or_insert(was_seen);
        *self.was_replayed[side].entry(record.loose()).or_default() |=
            self.replayed[1 - side].contains(&record.loose());
    }

    /// Notes a record that was taken for part of a replay.
    pub(super) fn replayed(&mut self, side: usize, record: &Record) {
        self.seen(side, record);
        if record.fingerprint().transaction.is_none() {
            if self.replayed[side].len() == WINDOW {
                self.replayed[side].clear();
            }
            self.replayed[side].insert(record.loose());
            self.was_replayed[1 - side].entry(record.loose()).and_modify(|was| *was = true);
        }
    }

    /// Notes a record that is no leftover.
    pub(super) fn seen(&mut self, side: usize, record: &Record) {
        if !self.has_twice[side].is_empty() {
            self.has_twice[side].entry(record.exact()).and_modify(|twice| *twice = true);
        }
    }

    pub(super) fn covers(&self, gap: u64) -> bool {
        self.retries.contains(gap) && self.recurrences.contains(gap)
    }

    /// Whether a leftover is not the only one of its kind. None if it has a transaction.
    pub(super) fn has_twin(&self, side: usize, record: &Record) -> Option<bool> {
        Some(*self.has_twice[side].get(&record.exact())? || self.was_replayed[side].get(&record.loose()) == Some(&true))
    }
}
