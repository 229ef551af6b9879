//! Where two queues of records agree again, after their first records differed.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};

use super::Queues;
use crate::tools::diff::record::Record;

/// How many records of each side to pass over.
pub(super) type Skip = [usize; 2];

/// Within this distance one pair of equal records is an anchor. Further away it could be chance, as with two markers.
const NEAR: usize = 8;
/// How many records with one hash are tried.
const TRIED: usize = 8;

pub(super) struct Finder<'a> {
    pub(super) queues: Queues<'a>,
    /// How many records of each queue are looked at.
    pub(super) horizon: usize,
    /// Whether the expected side is a file, which has no replays.
    pub(super) is_file: bool,
    /// Takes the expected record first.
    pub(super) is_same: &'a dyn Fn(&Record, &Record) -> bool,
}

impl Finder<'_> {
    fn pair(&self, [expected, actual]: Skip) -> Option<(&Record, &Record)> {
        self.queues[0].get(expected).zip(self.queues[1].get(actual))
    }

    /// How many pairs in a row pass a test, up to `limit`.
    fn run(&self, at: Skip, limit: usize, test: impl Fn(&Record, &Record) -> bool) -> usize {
        let pairs = (0..limit).map_while(|step| self.pair(at.map(|index| index + step)));
        pairs.take_while(|(expected, actual)| test(expected, actual)).count()
    }

    fn same_run(&self, at: Skip, limit: usize) -> usize {
        self.run(at, limit, |expected, actual| is_candidate(expected, actual) && (self.is_same)(expected, actual))
    }

    /// The nearest pair of equal records.
    pub(super) fn nearest(&self) -> Option<Skip> {
        let near = (1..=NEAR).find_map(|distance| {
            let runs = diagonal(distance).map(|at| (self.same_run(at, 4), at));
            runs.filter(|(run, _)| *run > 0).max()
        });
        near.map(|(_, at)| at).or_else(|| self.far())
    }

    fn far(&self) -> Option<Skip> {
        let mut actual: Vec<_> = self.queues[1].iter().take(self.horizon).map(Record::loose).zip(0..).collect();
        actual.sort_unstable();
        let mut best: Option<Skip> = None;
        for (index, record) in self.queues[0].iter().enumerate().take(self.horizon) {
            let limit = best.map_or(usize::MAX, |best| best[0] + best[1]);
            if index >= limit {
                break;
            }
            let alike = actual[actual.partition_point(|(hash, _)| *hash < record.loose())..].iter().take(TRIED);
            let mut tried = alike.take_while(|(hash, _)| *hash == record.loose()).map(|(_, other)| [index, *other]);
            best = tried.find(|at| at[0] + at[1] < limit && self.same_run(*at, 2) == 2).or(best);
        }
        best
    }

    /// The nearest place where the same rows get the same operations, for a sink that changes every entry.
    pub(super) fn by_row(&self) -> Option<Skip> {
        let is_like = |expected: &Record, actual: &Record| {
            let [one, other] = [expected, actual].map(Record::fingerprint);
            // Rows with neither a key nor a transaction are all alike.
            let is_known =
                one.transaction.zip(other.transaction).map_or(one.row.is_some(), |(one, other)| one == other);
            is_known && one.is_like(other)
        };
        (0..=NEAR).flat_map(diagonal).find(|at| self.run(*at, 4, is_like) == 4)
    }

    /// Where the `trimmed` side starts in the other side's queue. The records that have been paired already, which
    /// `opening` lists, must all come again before that place: then they were paired too early.
    ///
    /// The place comes after its rank. Of places that fit equally well, the best is the last that trimming can explain.
    pub(super) fn start(
        &self,
        trimmed: usize,
        removed: u64,
        opening: &HashSet<u64>,
    ) -> Option<(impl Ord + use<>, Skip)> {
        let (full, mut unseen) = (self.queues[1 - trimmed], opening.clone());
        let covered = full.iter().take(self.horizon).take_while(|record| {
            let was_empty = unseen.is_empty();
            unseen.remove(&record.loose());
            !was_empty
        });
        let earliest = covered.count();
        // The first few entries may themselves be wrong.
        self.queues[trimmed].iter().take(NEAR).enumerate().find_map(|(skipped, first)| {
            let alike = (earliest..full.len().min(self.horizon)).filter(|index| full[*index].loose() == first.loose());
            let places = alike.map(|index| if trimmed == 1 { [index, skipped] } else { [skipped, index] });
            let run = |at| self.run(at, 32, |expected, actual| expected.loose() == actual.loose());
            let rank = |at: Skip| {
                let index = at[1 - trimmed];
                let is_explained = index == 0 || full[index - 1].ordinal < removed;
                let run = run(at);
                // Repeats count as removed on one side only, so between servers the count may be too low.
                let ends_level = [0, 1].iter().all(|side| at[*side] + run == self.queues[*side].len());
                let fit = (self.same_run(at, 1), is_explained && self.is_file, run, ends_level && !self.is_file);
                (Reverse(skipped), fit, is_explained, if is_explained { index } else { usize::MAX - index })
            };
            places.map(|at| (rank(at), at)).max()
        })
    }

    /// Whether the actual queue, which starts like a replay, is rather what follows a few dropped changes, as when B is
    /// dropped from A B A C. The proof is a new change that comes sooner than a sink that retries could write it.
    pub(super) fn after_dropped(&self, has_ended: bool, mut is_new: impl FnMut(&Record) -> bool) -> Option<Skip> {
        let [expected, actual] = self.queues;
        (1..=NEAR / 2).map(|dropped| [dropped, 0]).find(|at| {
            let run = self.same_run(*at, self.horizon);
            let is_first = |index: usize| !has_like(expected, at[0] + index, &expected[at[0] + index]);
            // In a stream, the skipped records may be a change and the start of its replay.
            let is_replayed = || !self.is_file && has_like(actual, run, &expected[0]);
            run > 0
                && !is_replayed()
                && (has_ended && run == actual.len() || (0..run).any(|index| is_first(index) && is_new(&actual[index])))
        })
    }
}

/// Whether a comparison is worth its cost.
fn is_candidate(expected: &Record, actual: &Record) -> bool {
    let has_gaps = expected.source.as_ref().is_some_and(|source| source.gaps != Default::default());
    expected.loose() == actual.loose() || has_gaps && expected.fingerprint().is_like(actual.fingerprint())
}

fn has_like(queue: &VecDeque<Record>, before: usize, record: &Record) -> bool {
    queue.range(..before).any(|earlier| earlier.loose() == record.loose())
}

/// The skips of this many records in all.
fn diagonal(distance: usize) -> impl Iterator<Item = Skip> {
    (0..=distance).map(move |actual| [distance - actual, actual])
}
