//! Passing over the changes that the other side has trimmed away, without keeping them.
//!
//! This only saves memory. It stops a margin short of where the trimmed side starts, and the lanes find the exact place.

use std::collections::{HashSet, VecDeque};

use super::MARGIN;
use super::history::WINDOW;
use crate::tools::diff::record::Record;

/// This many records in a row that the trimmed side has too show that its start has been reached.
const RUN: usize = 8;

pub(super) struct Start {
    /// The side whose start is gone.
    pub(super) trimmed: usize,
    /// The records that wait. Those of the trimmed side are its first.
    pub(super) queues: [VecDeque<Record>; 2],
    /// The hashes of those first records, and how many records each hash covers.
    first: Option<(HashSet<u64>, usize)>,
    /// Whether they are enough, or all that there are.
    pub(super) has_first: bool,
    /// How many records of the other side's queue have been looked at, and how many of the last were among `first`.
    examined: usize,
    run: usize,
    pub(super) passed: Passed,
}

/// The `exact` hashes of the entries that were passed over lately, in two generations.
#[derive(Default)]
pub(super) struct Passed([HashSet<u64>; 2]);

impl Passed {
    /// Whether the same entry was passed over before.
    pub(super) fn repeats(&mut self, record: &Record) -> bool {
        // A file has no repeats.
        if record.source.is_some() {
            return false;
        }
        if self.0[0].len() == WINDOW {
            self.0.swap(0, 1);
            self.0[0].clear();
        }
        !self.0[0].insert(record.exact()) || self.0[1].contains(&record.exact())
    }
}

pub(super) enum Next {
    /// A record that was trimmed away on the other side, and whether the same was passed over before.
    Trimmed(Box<Record>, bool),
    NeedsMore,
    Reached,
}

impl Start {
    pub(super) fn new(trimmed: usize) -> Self {
        let (queues, first, passed) = Default::default();
        Self { trimmed, queues, first, has_first: false, examined: 0, run: 0, passed }
    }

    pub(super) fn push(&mut self, side: usize, record: Record) {
        self.queues[side].push_back(record);
        self.has_first |= self.queues[self.trimmed].len() == MARGIN;
    }

    /// The side whose records are needed next.
    pub(super) fn needs(&self) -> usize {
        if self.has_first { 1 - self.trimmed } else { self.trimmed }
    }

    /// `has_ended` is about the other side, and `budget` is how many more changes can have been trimmed away.
    pub(super) fn next(&mut self, has_ended: bool, budget: u64) -> Next {
        let full = 1 - self.trimmed;
        if !self.has_first {
            return Next::NeedsMore;
        }
        while self.run < RUN && budget > MARGIN as u64 {
            if self.examined > MARGIN
                && let Some(record) = self.queues[full].pop_front()
            {
                self.examined -= 1;
                // Repeats are not changes, and use up no budget.
                let is_repeat = self.passed.repeats(&record);
                return Next::Trimmed(Box::new(record), is_repeat);
            }
            if self.examined == self.queues[full].len() {
                return if has_ended { Next::Reached } else { Next::NeedsMore };
            }
            let (first, width) = self.first.get_or_insert_with(|| hashes(&self.queues[self.trimmed]));
            self.run = if first.contains(&hash(&self.queues[full], self.examined, *width)) { self.run + 1 } else { 0 };
            self.examined += 1;
        }
        Next::Reached
    }
}

fn hashes(first: &VecDeque<Record>) -> (HashSet<u64>, usize) {
    let all = |width| HashSet::from_iter((0..first.len()).map(|index| hash(first, index, width)));
    // The more often a change recurs, the more of those before it are needed to know it again.
    let width = match 100 * all(1).len() / first.len().max(1) {
        99.. => 1,
        50.. => 4,
        _ => 24,
    };
    (all(width), width)
}

/// Of the `width` records that end at `index`.
fn hash(queue: &VecDeque<Record>, index: usize, width: usize) -> u64 {
    queue.range((index + 1).saturating_sub(width)..=index).fold(0, |hash, record| hash.rotate_left(7) ^ record.loose())
}
