//! Aligning the records of one stream with those that are expected of it. It does no I/O: the caller pushes records
//! of both sides, and asks which side is due.
//!
//! Each entity has a `Lane`. A lane pairs equal records and forgets them, so only what differs takes memory. Where its
//! next records differ, `history` says whether a retry explains it, `anchor` finds where the sides agree again, and the
//! records in between become `leftovers`. `start` passes over what was trimmed away, and `doubt` knows the
//! leftovers that prove nothing.

mod anchor;
mod doubt;
mod history;
mod lane;
mod leftovers;
mod start;

use std::collections::{HashMap, VecDeque};

use lane::Lane;
use leftovers::Leftover;
use start::{Next, Passed, Start};

use super::ledger::Ledger;
use super::record::Record;

/// The indexes of the two sides.
pub(super) const EXPECTED: usize = 0;
pub(super) const ACTUAL: usize = 1;
/// How many records before the start of a trimmed stream reach the lanes.
const MARGIN: usize = 500;

type Queues<'a> = [&'a VecDeque<Record>; 2];

pub(super) struct Alignment {
    lanes: Vec<Lane>,
    /// Each entity's lane, by its name as it is written and without padding (O-6).
    by_name: HashMap<Vec<u8>, usize, foldhash::fast::RandomState>,
    start: Option<Start>,
    /// For each side: how many records were pushed, how many wait in the lanes, and whether it has ended.
    pushed: [u64; 2],
    waiting: [usize; 2],
    ended: [bool; 2],
    /// For each side, how many changes were passed over because the other side has trimmed them away.
    passed: [u64; 2],
    /// The last of those, since a retry may begin among them and end in the lanes.
    last_passed: [Passed; 2],
    at_start: [Vec<(Leftover, bool)>; 2],
    pub(super) ledger: Ledger,
}

impl Alignment {
    /// `later` is the side that seems to start later, if both are trimmed.
    pub(super) fn new(ledger: Ledger, later: usize) -> Self {
        let start = [later, 1 - later].into_iter().find(|side| ledger.trimmed[*side] > 0).map(Start::new);
        let (lanes, by_name, pushed, waiting, ended, passed, last_passed, at_start) = Default::default();
        Self { lanes, by_name, start, pushed, waiting, ended, passed, last_passed, at_start, ledger }
    }

    pub(super) fn push(&mut self, side: usize, mut record: Record) {
        record.ordinal = self.pushed[side];
        self.pushed[side] += 1;
        self.route(side, record);
    }

    fn route(&mut self, side: usize, record: Record) {
        if let Some(start) = &mut self.start {
            start.push(side, record);
            return self.pass_start();
        }
        let lane = self.lane(record.entity());
        self.lanes[lane].push(side, record);
        self.waiting[side] += 1;
        self.advance(lane);
    }

    pub(super) fn end(&mut self, side: usize) {
        if !std::mem::replace(&mut self.ended[side], true) {
            self.pause(side);
            (0..self.lanes.len()).for_each(|lane| self.advance(lane));
        }
    }

    /// The side has no more records for now.
    pub(super) fn pause(&mut self, side: usize) {
        self.start.iter_mut().for_each(|start| start.has_first |= start.trimmed == side);
        self.pass_start();
    }

    pub(super) fn has_ended(&self, side: usize) -> bool {
        self.ended[side]
    }

    /// How many more expected records wait than actual ones. While it is above zero, the actual side is due.
    pub(super) fn lead(&self) -> isize {
        match &self.start {
            Some(start) if start.needs() == ACTUAL => start.queues[EXPECTED].len().max(1) as isize,
            Some(_) => -1,
            None => self.waiting[EXPECTED] as isize - self.waiting[ACTUAL] as isize,
        }
    }

    /// Whether neither side is behind the other.
    pub(super) fn is_level(&self) -> bool {
        match self.start.as_ref().map(|start| start.queues.each_ref().map(VecDeque::back)) {
            Some([Some(expected), Some(actual)]) => self.ledger.compare(expected, actual).is_same(),
            Some(_) => false,
            None => self.lanes.iter().all(|lane| lane.is_level(&self.ledger)),
        }
    }

    /// The trimming of a side has overtaken its reader, and has removed `more` entries since it was last asked. So the
    /// side starts anew, like a trimmed stream.
    pub(super) fn restart(&mut self, side: usize, more: u64) {
        let mut queues: Vec<_> = self.lanes.iter_mut().map(Lane::take_queues).collect();
        queues.extend(self.start.take().map(|start| start.queues));
        let mut others: Vec<_> = queues.iter_mut().flat_map(|queues| queues[1 - side].drain(..)).collect();
        others.sort_by_key(|record| record.ordinal);
        self.finish_lanes();
        self.ledger.trimmed[side] += more;
        (self.start, self.waiting) = (Some(Start::new(side)), [0, 0]);
        others.into_iter().for_each(|record| self.route(1 - side, record));
    }

    fn lane(&mut self, entity: &[u8]) -> usize {
        if let Some(lane) = self.by_name.get(entity) {
            return *lane;
        }
        let next = self.lanes.len();
        let lane = *self.by_name.entry(unpadded(entity)).or_insert(next);
        self.lanes.extend((lane == next).then(|| Lane::new(self.ledger.trimmed != [0, 0])));
        self.by_name.insert(entity.to_vec(), lane);
        lane
    }

    fn advance(&mut self, lane: usize) {
        let lane = &mut self.lanes[lane];
        let before = lane.waiting();
        lane.advance(self.ended, &mut self.ledger);
        let after = lane.waiting();
        self.waiting = [0, 1].map(|side| self.waiting[side] + after[side] - before[side]);
    }

    fn pass_start(&mut self) {
        while let Some(start) = &mut self.start {
            let (trimmed, full) = (start.trimmed, 1 - start.trimmed);
            match start.next(self.ended[full], self.ledger.trimmed[trimmed].saturating_sub(self.passed[full])) {
                Next::NeedsMore => return,
                Next::Trimmed(record, is_repeat) => {
                    let lane = self.lane(record.entity());
                    self.lanes[lane].push_trimmed(full, &record);
                    self.passed[full] += u64::from(!is_repeat);
                    self.ledger.not_verified[full] += 1;
                }
                Next::Reached => {
                    self.last_passed[full] = std::mem::take(&mut start.passed);
                    let queues = self.start.take().into_iter().flat_map(|start| start.queues).enumerate();
                    for (side, record) in queues.flat_map(|(side, queue)| queue.into_iter().map(move |own| (side, own)))
                    {
                        let lane = self.lane(record.entity());
                        self.lanes[lane].push(side, record);
                        self.waiting[side] += 1;
                    }
                    (0..self.lanes.len()).for_each(|lane| self.advance(lane));
                }
            }
        }
    }

    fn finish_lanes(&mut self) {
        self.by_name.clear();
        self.lanes.drain(..).for_each(|lane| lane.finish(&mut self.ledger, &mut self.at_start));
    }

    pub(super) fn finish(mut self) -> Ledger {
        self.end(EXPECTED);
        self.end(ACTUAL);
        self.finish_lanes();
        for (side, mut leftovers) in self.at_start.into_iter().enumerate() {
            // No more changes can have been trimmed away than the stream has removed, and those are the earliest.
            let mut budget = self.ledger.trimmed[1 - side].saturating_sub(self.passed[side]);
            leftovers.sort_by_key(|(leftover, _)| (leftover.is_in_doubt, leftover.record.ordinal));
            for (leftover, is_at_end) in leftovers {
                let is_repeat = self.last_passed[side].repeats(&leftover.record) || leftover.is_copy;
                if budget > 0 || is_repeat {
                    budget -= u64::from(!is_repeat);
                    self.ledger.not_verified[side] += 1;
                } else if leftover.is_in_doubt {
                    self.ledger.undecided(side, &leftover.record);
                } else {
                    self.ledger.unpaired(side, &leftover.record, is_at_end, false);
                }
            }
        }
        self.ledger
    }
}

/// An entity's name with no white space around its parts, and no blank part.
pub(super) fn unpadded(entity: &[u8]) -> Vec<u8> {
    let parts = entity.split(|byte| *byte == b'.').map(<[u8]>::trim_ascii).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(&b'.')
}
