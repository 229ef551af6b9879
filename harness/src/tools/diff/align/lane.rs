//! Walks through one entity's records on both sides, and pairs those that are in the same order.

use std::collections::{HashMap, HashSet, VecDeque};

use super::anchor::{Finder, Skip};
use super::doubt::Doubt;
use super::history::{History, Replay, Search};
use super::leftovers::{Leftover, Leftovers};
use super::{ACTUAL, EXPECTED, MARGIN};
use crate::tools::diff::ledger::Ledger;
use crate::tools::diff::record::Record;

/// How far ahead a search for an anchor looks at first. The distance doubles until one is found.
const FIRST_HORIZON: usize = 16;
/// With no equal records this far ahead, the sink is taken to change every entry, and records are paired by their keys.
const FAR_HORIZON: usize = 8192;
/// How far ahead the start of a trimmed stream is looked for.
const START_HORIZON: usize = 4 * MARGIN;
/// How often a replay may go back further than before. Changes that merely recur do so at nearly every step, so the
/// search that precedes each pair gives up early.
const FEW_RETRIES: usize = 4;
const MANY_RETRIES: usize = 256;
/// With this many leftovers, what is plainly changed, missing or extra is counted at once and not kept.
const CROWD: usize = 10_000;

#[derive(Default)]
struct Side {
    history: History,
    /// Leftovers that may have come early, by their `exact` hash: a batch that failed in part is sent again.
    early: HashMap<u64, Vec<usize>>,
    /// Leftovers that were written before, by their `exact` hash. A later replay may explain them.
    strays: HashMap<u64, Vec<usize>>,
    /// A replay that new entries interrupt, as when a connection that timed out is still being read: the position that
    /// it has reached, and its leftovers.
    interrupted: Option<(u64, Vec<usize>)>,
}

#[derive(Default)]
pub(super) struct Lane {
    queues: [VecDeque<Record>; 2],
    sides: [Side; 2],
    leftovers: Leftovers,
    doubt: Doubt,
    /// Pairs that differ in little, each with its gap. Among equal changes they may be the wrong partners.
    alike: Vec<(u64, [Record; 2])>,
    /// How many pairs have been made. It also numbers the gaps between them.
    pairs: u64,
    /// How many records each queue needs before the next step.
    horizon: usize,
    /// No anchor is near for this many more pairs, and whether they may be made by key alone.
    unanchored: (usize, bool),
    /// The `loose` hashes of the paired records, while they may still belong later in a trimmed stream.
    opening: Option<HashSet<u64>>,
}

/// What a step did.
enum Step {
    Done,
    Waits(usize),
}

impl Lane {
    pub(super) fn new(is_trimmed: bool) -> Self {
        let mut lane = Self { opening: is_trimmed.then(HashSet::new), ..Self::default() };
        // A trimmed stream may start in the middle of a retry.
        if is_trimmed {
            lane.doubt.retry_at(0);
        }
        lane
    }

    pub(super) fn push(&mut self, side: usize, record: Record) {
        self.queues[side].push_back(record);
    }

    /// Notes a record of `side` that the other side has trimmed away.
    pub(super) fn push_trimmed(&mut self, side: usize, record: &Record) {
        self.sides[1 - side].history.push_trimmed(record);
    }

    pub(super) fn waiting(&self) -> [usize; 2] {
        self.queues.each_ref().map(VecDeque::len)
    }

    pub(super) fn take_queues(&mut self) -> [VecDeque<Record>; 2] {
        std::mem::take(&mut self.queues)
    }

    /// Whether both queues end with the same change, so that neither side is behind.
    pub(super) fn is_level(&self, ledger: &Ledger) -> bool {
        match self.queues.each_ref().map(VecDeque::back) {
            [Some(expected), Some(actual)] => ledger.compare(expected, actual).is_same(),
            [expected, actual] => expected.is_none() && actual.is_none(),
        }
    }

    pub(super) fn advance(&mut self, ended: [bool; 2], ledger: &mut Ledger) {
        while self.has(self.horizon.max(1), ended) && self.waiting() != [0, 0] {
            self.horizon = match self.step(ended, ledger) {
                Step::Done => 0,
                Step::Waits(horizon) => horizon,
            };
        }
    }

    fn has(&self, records: usize, ended: [bool; 2]) -> bool {
        (0..2).all(|side| ended[side] || self.queues[side].len() >= records)
    }

    fn step(&mut self, ended: [bool; 2], ledger: &mut Ledger) -> Step {
        if self.pairs == 0 && self.opening.is_some() && !self.waiting().contains(&0) {
            if !self.has(START_HORIZON, ended) {
                return Step::Waits(START_HORIZON);
            }
            if self.horizon <= START_HORIZON && self.skip_start(START_HORIZON, ledger) {
                return Step::Done;
            }
        }
        // A file says which changes really happened twice, so its order comes first. Two servers may both hold replays,
        // even the same one in part, so each is first rid of its own.
        if !ledger.is_file
            && let Some(step) = self.take_replay(FEW_RETRIES, ended, ledger)
        {
            return step;
        }
        if self.pair_if_same(ledger) {
            return Step::Done;
        }
        if let Some(step) = self.take_replay(MANY_RETRIES, ended, ledger) {
            return step;
        }
        match self.waiting().iter().position(|waiting| *waiting == 0) {
            Some(empty) => self.pass_tail(1 - empty, ledger),
            None => return self.resolve(ended, ledger),
        }
        Step::Done
    }

    /// None if neither queue starts with a replay.
    fn take_replay(&mut self, retries: usize, ended: [bool; 2], ledger: &mut Ledger) -> Option<Step> {
        for side in [EXPECTED, ACTUAL].into_iter().skip(usize::from(ledger.is_file)) {
            let replay = match self.search(side, retries, ended[side], ledger) {
                Search::NotFound => continue,
                Search::NeedsMore => return Some(Step::Waits(2 * self.queues[side].len())),
                Search::Found(replay) => replay,
            };
            if !self.has(replay.length.max(FIRST_HORIZON), ended) {
                return Some(Step::Waits(replay.length.max(FIRST_HORIZON)));
            }
            if !ledger.is_file {
                self.doubt.retry_at(self.pairs);
            }
            // A replay that brings a change which its side still lacks is no mere recurrence.
            let mut other_fills = || {
                let other = self.search(1 - side, retries, ended[1 - side], ledger);
                matches!(other, Search::Found(other) if !other.fills.is_empty())
            };
            if ledger.is_file || !replay.fills.is_empty() || other_fills() || !self.pair_all(replay.length, ledger) {
                match self.after_dropped(side, ended, ledger) {
                    Some(skip) => self.skip(skip, false, ledger),
                    None => self.absorb(side, replay, ledger),
                }
            }
            return Some(Step::Done);
        }
        None
    }

    fn search(&mut self, side: usize, retries: usize, has_ended: bool, ledger: &Ledger) -> Search {
        let fits = |record: &Record, leftover| {
            let other = self.leftovers.get(1 - side, leftover);
            other.is_none_or(|other| {
                if side == ACTUAL { ledger.compare(other, record) } else { ledger.compare(record, other) }.is_same()
            })
        };
        self.sides[side].history.search(&self.queues[side], retries, has_ended, fits)
    }

    fn after_dropped(&mut self, side: usize, ended: [bool; 2], ledger: &Ledger) -> Option<Skip> {
        // The first records of a trimmed stream may belong further on, which `resolve` finds out.
        if side != ACTUAL || self.opening.as_ref().is_some_and(|opening| opening.len() < FIRST_HORIZON) {
            return None;
        }
        let is_same = |expected: &Record, actual: &Record| ledger.compare(expected, actual).is_same();
        let finder = Finder {
            queues: self.queues.each_ref(),
            horizon: FIRST_HORIZON,
            is_file: ledger.is_file,
            is_same: &is_same,
        };
        let history = &mut self.sides[ACTUAL].history;
        finder.after_dropped(ended[ACTUAL], |record| history.position_of(record, None).is_none())
    }

    /// Both queues have a first record, and those differ.
    fn resolve(&mut self, ended: [bool; 2], ledger: &mut Ledger) -> Step {
        let horizon = self.horizon.max(if self.opening.is_some() { START_HORIZON } else { FIRST_HORIZON });
        if !self.has(horizon, ended) {
            return Step::Waits(horizon);
        }
        if self.skip_start(horizon, ledger) {
            return Step::Done;
        }
        let is_same = |expected: &Record, actual: &Record| ledger.compare(expected, actual).is_same();
        let finder = Finder { queues: self.queues.each_ref(), horizon, is_file: ledger.is_file, is_same: &is_same };
        let is_alike = self.queues[EXPECTED][0].loose() == self.queues[ACTUAL][0].loose();
        let guess = |by_row: bool| if is_alike { Some([0, 0]) } else { by_row.then(|| finder.by_row()).flatten() };
        let mut found = Some(self.unanchored).filter(|(pairs, _)| *pairs > 0).and_then(|(_, by_row)| guess(by_row));
        found = found.or_else(|| finder.nearest());
        if found.is_none() {
            found = guess(horizon >= FAR_HORIZON);
            self.unanchored = (if found.is_some() { horizon / 2 } else { 0 }, horizon >= FAR_HORIZON);
        }
        let sees_all = ended == [true; 2] && self.waiting().iter().all(|waiting| *waiting <= horizon);
        match found.or(sees_all.then(|| self.waiting())) {
            Some(skip) => self.skip(skip, false, ledger),
            None => return Step::Waits(2 * horizon),
        }
        Step::Done
    }

    /// Goes on to where a trimmed side starts, if that can be found.
    fn skip_start(&mut self, horizon: usize, ledger: &mut Ledger) -> bool {
        let is_same = |expected: &Record, actual: &Record| ledger.compare(expected, actual).is_same();
        let finder = Finder { queues: self.queues.each_ref(), horizon, is_file: ledger.is_file, is_same: &is_same };
        let trimmed = ledger.trimmed.into_iter().enumerate().filter(|(_, removed)| *removed > 0);
        let starts = trimmed.filter_map(|(side, removed)| finder.start(side, removed, self.opening.as_ref()?));
        let start = starts.max().map(|(_, skip)| skip);
        start.map(|skip| self.skip(skip, true, ledger)).is_some()
    }

    /// Passes over a gap, and pairs the records after it. `is_start` says that the gap may have been trimmed away.
    fn skip(&mut self, skip: Skip, is_start: bool, ledger: &mut Ledger) {
        let is_like =
            |index: usize| self.queues[EXPECTED][index].fingerprint().is_like(self.queues[ACTUAL][index].fingerprint());
        if self.leftovers.len() > CROWD && !is_start && skip[0] > 0 && skip[0] == skip[1] && (0..skip[0]).all(is_like) {
            return (0..skip[0]).for_each(|_| self.pair(ledger));
        }
        let is_start = is_start || self.pairs == 0;
        let left = [0, 1].map(|side| self.queues[side].len() - skip[side]);
        // A side's own replays are taken out before the other side's records become holes in its history.
        let passed = [0, 1].map(|side| {
            let first = self.leftovers.count(side);
            while self.queues[side].len() > left[side] {
                let may_repeat = side == ACTUAL || !ledger.is_file;
                match may_repeat.then(|| self.search(side, MANY_RETRIES, true, ledger)) {
                    Some(Search::Found(replay)) if self.queues[side].len() - replay.length >= left[side] => {
                        self.absorb(side, replay, ledger);
                    }
                    _ => self.pass(side, is_start, ledger),
                }
            }
            first..self.leftovers.count(side)
        });
        for (side, passed) in passed.into_iter().enumerate().filter(|(side, _)| *side == EXPECTED || !ledger.is_file) {
            for (index, record) in passed.filter_map(|index| Some((index, self.leftovers.get(side, index)?))) {
                self.sides[1 - side].history.push_hole(record, index);
            }
        }
        if !is_start {
            self.opening = None;
        }
        if !left.contains(&0) {
            if skip != [0, 0] {
                self.leftovers.close_gap(self.pairs, &self.queues[EXPECTED][0]);
            }
            self.pair(ledger);
        }
    }

    /// The other side has ended.
    fn pass_tail(&mut self, side: usize, ledger: &mut Ledger) {
        let record = &self.queues[side][0];
        let may_be_trimmed = record.ordinal < ledger.trimmed[1 - side].saturating_add(CROWD as u64);
        if self.leftovers.count(side) < CROWD || may_be_trimmed || self.leftovers.may_pair(side, record) {
            return self.pass(side, self.pairs == 0, ledger);
        }
        if let Some(record) = self.queues[side].pop_front() {
            self.sides[side].history.push_unpaired(&record);
            ledger.unpaired(side, &record, true, false);
        }
    }

    /// Makes a leftover of the first record.
    fn pass(&mut self, side: usize, is_at_start: bool, ledger: &Ledger) {
        let Some(record) = self.queues[side].pop_front() else { return };
        if record.fingerprint().transaction.is_none() {
            let was_seen = self.sides[side].history.position_of(&record, None).is_some()
                || self.sides.iter_mut().any(|own| own.history.hole_for(&record).is_some())
                || self.doubt.was_just_copied(side, &record);
            self.doubt.left_over(side, &record, was_seen);
        }
        let (own, index, mut is_copy) = (&mut self.sides[side], self.leftovers.count(side), false);
        if side == EXPECTED || ledger.trimmed[EXPECTED] > 0 {
            self.doubt.happened(side, &record, self.pairs);
        }
        if side == ACTUAL || !ledger.is_file {
            let reached = own.interrupted.as_ref().map(|(reached, _)| *reached);
            let position = own.history.position_of(&record, reached);
            if let Some(position) = position.or_else(|| own.history.hole_for(&record)) {
                let earlier = own.interrupted.take().filter(|(reached, _)| own.history.continues(*reached, position));
                own.interrupted.insert((position + 1, earlier.unwrap_or_default().1)).1.push(index);
            }
            is_copy = position.is_some();
            if is_copy {
                self.doubt.retry_at(self.pairs);
            }
            match is_copy {
                true => own.strays.entry(record.exact()).or_default().push(index),
                false => own.history.push_unpaired(&record),
            }
            // A truncate is a write of its own, so no retry brings its marker early. One before the other side's
            // start may still be the first of two.
            if (!record.is_marker() || is_at_start && ledger.trimmed[1 - side] > 0)
                && position.is_none_or(|position| own.history.is_optional(position))
            {
                own.early.entry(record.exact()).or_default().push(index);
            }
        }
        let leftover = Leftover { record, gap: self.pairs, is_at_start, is_copy, is_in_doubt: false, excuse: None };
        self.leftovers.push(side, leftover);
    }

    /// Excuses the start of an interrupted replay, if the next `length` records go on with it at the position `from`.
    fn resume(&mut self, side: usize, from: u64, length: usize) {
        let own = &mut self.sides[side];
        let Some((_, members)) = own.interrupted.take_if(|(reached, _)| own.history.continues(*reached, from)) else {
            return;
        };
        // One that this replay writes again is in its wrong place again, or else it is among the strays.
        let again: HashSet<_> = self.queues[side].range(..length).map(Record::exact).collect();
        for index in members {
            if self.leftovers.get(side, index).is_some_and(|member| !again.contains(&member.exact())) {
                self.leftovers.replayed(side, index);
            }
        }
    }

    fn absorb(&mut self, side: usize, replay: Replay, ledger: &mut Ledger) {
        self.doubt.retry_at(self.pairs);
        self.resume(side, replay.from, replay.length);
        let own = &mut self.sides[side];
        // A replay may have begun before the start of a trimmed stream.
        if ledger.trimmed[side] > 0 && replay.from == 0 && !own.history.is_optional(0) {
            self.leftovers.replayed_gap(side, self.pairs);
        }
        let mut fills = replay.fills.into_iter().peekable();
        for (index, record) in self.queues[side].drain(..replay.length).enumerate() {
            self.doubt.replayed(side, &record);
            own.strays
                .remove(&record.exact())
                .into_iter()
                .flatten()
                .for_each(|index| self.leftovers.replayed(side, index));
            let hole = fills.next_if(|(filler, _)| *filler == index);
            match hole.and_then(|(_, leftover)| self.leftovers.take(1 - side, leftover)) {
                Some(other) if side == ACTUAL => ledger.paired(&other.record, &record),
                Some(other) => ledger.paired(&record, &other.record),
                None => ledger.repeats += 1,
            }
        }
    }

    fn pair_if_same(&mut self, ledger: &mut Ledger) -> bool {
        let [Some(expected), Some(actual)] = self.queues.each_ref().map(VecDeque::front) else { return false };
        let verdict = ledger.compare(expected, actual);
        if !verdict.is_same() {
            return false;
        }
        ledger.add(expected, actual, verdict);
        self.pop_pair(ledger).is_some()
    }

    /// Pairs what looks like a replay, if both sides have it. Then it may as well be changes that really recurred.
    fn pair_all(&mut self, length: usize, ledger: &mut Ledger) -> bool {
        let pairs = || self.queues[EXPECTED].iter().zip(&self.queues[ACTUAL]).take(length);
        if pairs().take_while(|(expected, actual)| ledger.compare(expected, actual).is_same()).count() < length {
            return false;
        }
        for (expected, actual) in pairs() {
            ledger.paired(expected, actual);
            self.doubt.happened(EXPECTED, expected, self.pairs);
            self.doubt.replayed(EXPECTED, expected);
            self.doubt.replayed(ACTUAL, actual);
        }
        for side in [EXPECTED, ACTUAL] {
            if let Some(from) = self.sides[side].history.position_of(&self.queues[side][0], None) {
                self.resume(side, from, length);
            }
            self.queues[side].drain(..length);
        }
        true
    }

    fn pair(&mut self, ledger: &mut Ledger) {
        let (gap, Some([expected, actual])) = (self.pairs, self.pop_pair(ledger)) else { return };
        let verdict = ledger.compare(&expected, &actual);
        let is_alike = || actual.fingerprint().transaction.is_none() && expected.loose() == actual.loose();
        match !verdict.is_same() && self.alike.len() < CROWD && is_alike() {
            true => self.alike.push((gap, [expected, actual])),
            false => ledger.add(&expected, &actual, verdict),
        }
        self.opening.take_if(|_| ledger.changed.count + self.alike.len() as u64 > FIRST_HORIZON as u64);
    }

    fn pop_pair(&mut self, ledger: &mut Ledger) -> Option<[Record; 2]> {
        let [Some(expected), Some(actual)] = self.queues.each_mut().map(VecDeque::pop_front) else { return None };
        ledger.note_order(&expected, &actual);
        self.doubt.paired([&expected, &actual], ledger.is_file, self.pairs);
        for (side, record) in [&expected, &actual].into_iter().enumerate() {
            let own = &mut self.sides[side];
            self.doubt.happened(side, record, self.pairs);
            self.doubt.seen(side, record);
            own.history.push_paired(record);
            if !own.early.is_empty() {
                for index in own.early.remove(&record.exact()).unwrap_or_default() {
                    self.leftovers.came_again(side, index, self.pairs.saturating_sub(ledger.batch_size()));
                }
            }
        }
        self.opening.take_if(|opening| opening.insert(expected.loose()) && opening.len() > START_HORIZON);
        (self.pairs, self.unanchored.0) = (self.pairs + 1, self.unanchored.0.saturating_sub(1));
        Some([expected, actual])
    }

    /// Classifies the leftovers. Those that may have been trimmed away on the other side are added to `at_start`.
    pub(super) fn finish(mut self, ledger: &mut Ledger, at_start: &mut [Vec<(Leftover, bool)>; 2]) {
        self.opening.iter().for_each(|opening| self.leftovers.mark_start(self.pairs, opening));
        for (gap, [expected, actual]) in &self.alike {
            match self.doubt.covers(*gap) {
                true => ledger.undecided(ACTUAL, actual),
                false => ledger.paired(expected, actual),
            }
        }
        self.leftovers.mark_doubt(&self.doubt, ledger.trimmed);
        self.leftovers.mark_tangles(&self.doubt);
        self.leftovers.mark_strays();
        self.leftovers.finish(self.pairs, ledger, at_start);
    }
}
