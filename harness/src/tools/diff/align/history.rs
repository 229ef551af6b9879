//! What one side has written of one entity so far, in order to recognise the repeats of a retry (DLV-5).
//!
//! A retry goes back to an earlier change, and writes it and all that followed it again. It may itself be retried. So
//! entries that were seen before are a replay only if they come up to the newest change: A B C B C is one, A B A is not.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use foldhash::fast::RandomState;

use crate::tools::diff::record::Record;

/// A replay is recognised when it goes back this many entries or fewer.
pub(super) const WINDOW: usize = 100_000;

#[derive(Default)]
pub(super) struct History {
    /// The `exact` hash of each own entry, and the `loose` hash of each hole.
    hashes: VecDeque<u64>,
    /// The position of the first hash.
    start: u64,
    /// The positions that a replay need not write, in order: holes, and entries that have no partner.
    optional: Vec<Range<u64>>,
    /// Changes that only the other side has here, by position, each with its index in that side's leftovers. A retry
    /// can still bring them.
    holes: HashMap<u64, usize, RandomState>,
    /// The positions below this are holes too: changes that were trimmed away.
    trimmed: u64,
    /// It exists only while it is used, since most streams never need it.
    index: Option<Index>,
    /// A search for a replay failed before the record with this ordinal, and never passed this position. Searches that
    /// start before both would fail too.
    dead_end: (u64, u64),
}

#[derive(Default)]
struct Index {
    last: HashMap<u64, u64, RandomState>,
    /// For each position, the distance to the previous one with the same hash, or zero.
    previous: VecDeque<u32>,
    used_at: u64,
}

impl Index {
    fn add(&mut self, hash: u64, position: u64) {
        self.previous.push_back(self.last.insert(hash, position).map_or(0, |last| (position - last) as u32));
    }
}

pub(super) enum Search {
    Found(Replay),
    NotFound,
    NeedsMore,
}

pub(super) struct Replay {
    pub(super) length: usize,
    /// The earliest position that it writes again.
    pub(super) from: u64,
    /// The holes that it fills: an index in the queue, and one in the other side's leftovers.
    pub(super) fills: Vec<(usize, usize)>,
}

impl History {
    fn end(&self) -> u64 {
        self.start + self.hashes.len() as u64
    }

    fn push(&mut self, hash: u64) {
        let position = self.end();
        if self.hashes.len() == WINDOW {
            let oldest = self.hashes.pop_front().unwrap_or_default();
            if let Some(index) = &mut self.index {
                index.previous.pop_front();
                if index.last.get(&oldest) == Some(&self.start) {
                    index.last.remove(&oldest);
                }
            }
            if !self.holes.is_empty() {
                self.holes.remove(&self.start);
            }
            self.start += 1;
        }
        self.hashes.push_back(hash);
        self.index.take_if(|index| position - index.used_at > WINDOW as u64);
        self.index.iter_mut().for_each(|index| index.add(hash, position));
    }

    fn push_optional(&mut self, hash: u64) {
        let position = self.end();
        match self.optional.last_mut().filter(|run| run.end == position) {
            Some(run) => run.end += 1,
            None => self.optional.push(position..position + 1),
        }
        self.push(hash);
    }

    pub(super) fn push_paired(&mut self, record: &Record) {
        self.push(record.exact());
    }

    pub(super) fn push_unpaired(&mut self, record: &Record) {
        self.push_optional(record.exact());
    }

    pub(super) fn push_hole(&mut self, of_other_side: &Record, leftover: usize) {
        self.holes.insert(self.end(), leftover);
        self.push_optional(of_other_side.loose());
    }

    /// Before any other.
    pub(super) fn push_trimmed(&mut self, of_other_side: &Record) {
        self.push_optional(of_other_side.loose());
        self.trimmed = self.end();
    }

    fn is_hole(&self, position: u64) -> bool {
        position < self.trimmed || self.holes.contains_key(&position)
    }

    /// The first position from this one on that a replay must write, or the end.
    fn next_required(&self, position: u64) -> u64 {
        let run = self.optional.get(self.optional.partition_point(|run| run.end <= position));
        run.filter(|run| run.start <= position).map_or(position, |run| run.end)
    }

    pub(super) fn is_optional(&self, position: u64) -> bool {
        self.next_required(position) > position
    }

    fn holds(&self, position: u64, hash: u64) -> bool {
        position.checked_sub(self.start).and_then(|index| self.hashes.get(index as usize)) == Some(&hash)
    }

    /// The last position up to `limit` that has this hash.
    fn find(&mut self, hash: u64, limit: u64) -> Option<u64> {
        if self.holds(limit, hash) {
            return Some(limit);
        }
        let (start, end) = (self.start, self.end());
        let index = self.index.get_or_insert_with(|| {
            let mut index = Index::default();
            (start..).zip(&self.hashes).for_each(|(position, hash)| index.add(*hash, position));
            index
        });
        index.used_at = end;
        let mut position = *index.last.get(&hash)?;
        while position > limit {
            let distance = Some(index.previous[(position - start) as usize]).filter(|distance| *distance > 0)?;
            position = Some(position - u64::from(distance)).filter(|position| *position >= start)?;
        }
        Some(position)
    }

    /// Where this side wrote the same entry, at `near` or else last.
    pub(super) fn position_of(&mut self, record: &Record, near: Option<u64>) -> Option<u64> {
        let near = near.and_then(|near| self.find(record.exact(), self.next_required(near)));
        near.or_else(|| self.find(record.exact(), self.end()))
    }

    /// A change of the other side that this record may be.
    pub(super) fn hole_for(&mut self, record: &Record) -> Option<u64> {
        self.find(record.loose(), self.end())
    }

    /// Whether nothing that a replay must write lies between two positions.
    pub(super) fn continues(&self, from: u64, at: u64) -> bool {
        at <= self.next_required(from)
    }

    /// Whether the queue starts with a replay that goes back further at most `retries` times. `fits` says whether a
    /// record is the same as a leftover.
    ///
    /// Each record is taken for the latest change that it can be, since the sink can go back from there to any other.
    pub(super) fn search(
        &mut self,
        queue: &VecDeque<Record>,
        mut retries: usize,
        has_ended: bool,
        fits: impl Fn(&Record, usize) -> bool,
    ) -> Search {
        let (end, has_holes) = (self.end(), self.trimmed > self.start || !self.holes.is_empty());
        let (mut next, mut from, mut reach, mut fills) = (end, end, 0, Vec::<(u64, usize)>::new());
        let mut seen = 0;
        for (index, record) in queue.iter().enumerate().take(2 * WINDOW) {
            let limit = self.next_required(next);
            let own = self.find(record.exact(), limit);
            let hole = match has_holes && (own != Some(limit) || next < limit) {
                true if self.holds(next, record.loose()) => Some(next),
                true => self.find(record.loose(), limit).filter(|hole| Some(*hole) > own),
                false => None,
            };
            let hole = hole.filter(|hole| self.holes.get(hole).is_none_or(|leftover| fits(record, *leftover)));
            let Some(position) = hole.or(own) else { break };
            if index == 0 && record.ordinal < self.dead_end.0 && position < self.dead_end.1 {
                return Search::NotFound;
            }
            let Some(left) = retries.checked_sub(usize::from(position < from)) else { break };
            retries = left;
            fills.truncate(fills.partition_point(|(filled, _)| *filled < position));
            fills.extend(self.holes.contains_key(&position).then_some((position, index)));
            (next, from, seen) = (position + 1, from.min(position), index + 1);
            reach = reach.max(position);
            if self.next_required(next) == end && (hole.is_none() || !self.is_hole(position)) {
                let fills = fills.into_iter().map(|(position, index)| (index, self.holes[&position]));
                return Search::Found(Replay { length: seen, from, fills: fills.collect() });
            }
        }
        if seen == queue.len() && seen > 0 && seen < 2 * WINDOW && !has_ended {
            return Search::NeedsMore;
        }
        // Short searches are cheap, and are not remembered.
        if seen > 64 {
            self.dead_end = (queue[seen - 1].ordinal, reach);
        }
        Search::NotFound
    }
}
