//! The records of one entity that have no partner in their place. In the end each is out of order, changed, or alone.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::doubt::{Doubt, NEAR};
use super::{ACTUAL, EXPECTED};
use crate::tools::diff::ledger::Ledger;
use crate::tools::diff::record::Record;

/// How many records with one hash are tried as a partner.
const TRIED: usize = 16;

pub(super) struct Leftover {
    pub(super) record: Record,
    /// How many pairs came before it.
    pub(super) gap: u64,
    /// Whether it comes before the other side's first record.
    pub(super) is_at_start: bool,
    /// Whether its side had the same entry earlier.
    pub(super) is_copy: bool,
    pub(super) is_in_doubt: bool,
    pub(super) excuse: Option<Excuse>,
}

/// How a retry explains a leftover.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Excuse {
    /// Its side has the same entry soon after, in the right place.
    Early,
    /// It is part of a replay that came up to the newest change later.
    Replayed,
}

#[derive(Default)]
pub(super) struct Leftovers {
    /// In order. One that has been explained leaves a None, so that indexes stay valid.
    sides: [Vec<Option<Box<Leftover>>>; 2],
    /// The change after each gap, in words.
    after_gap: BTreeMap<u64, String>,
    /// The hashes of the leftovers of a side that has ended.
    hashes: Option<HashSet<u64>>,
}

impl Leftovers {
    pub(super) fn count(&self, side: usize) -> usize {
        self.sides[side].len()
    }

    pub(super) fn len(&self) -> usize {
        self.count(EXPECTED) + self.count(ACTUAL)
    }

    pub(super) fn push(&mut self, side: usize, leftover: Leftover) {
        self.sides[side].push(Some(Box::new(leftover)));
    }

    pub(super) fn get(&self, side: usize, index: usize) -> Option<&Record> {
        self.sides[side][index].as_ref().map(|leftover| &leftover.record)
    }

    pub(super) fn take(&mut self, side: usize, index: usize) -> Option<Box<Leftover>> {
        self.sides[side][index].take()
    }

    pub(super) fn close_gap(&mut self, gap: u64, next: &Record) {
        self.after_gap.insert(gap, format!("{} ({})", next.describe(), next.place.as_expected()));
    }

    pub(super) fn came_again(&mut self, side: usize, index: usize, earliest_gap: u64) {
        let Some(own) = self.sides[side][index].as_mut().filter(|own| own.gap >= earliest_gap) else { return };
        // An expected change that can recur may as well have happened twice, and be missing once.
        if side == EXPECTED && own.record.fingerprint().may_recur() {
            own.is_in_doubt = true;
        } else {
            own.excuse = own.excuse.or(Some(Excuse::Early));
        }
    }

    pub(super) fn replayed(&mut self, side: usize, index: usize) {
        self.sides[side][index].iter_mut().for_each(|leftover| leftover.excuse = Some(Excuse::Replayed));
    }

    pub(super) fn replayed_gap(&mut self, side: usize, gap: u64) {
        let last = self.sides[side].iter_mut().rev().flatten().take_while(|leftover| leftover.gap == gap);
        last.for_each(|leftover| leftover.excuse = Some(Excuse::Replayed));
    }

    /// Whether a leftover of the other side, which has ended, could be this record's partner.
    pub(super) fn may_pair(&mut self, side: usize, record: &Record) -> bool {
        let hashes = |record: &Record| [Some(record.loose()), record.fingerprint().row].into_iter().flatten();
        let others = self.sides[1 - side].iter().flatten();
        let known = self.hashes.get_or_insert_with(|| others.flat_map(|other| hashes(&other.record)).collect());
        !known.is_empty() && hashes(record).any(|hash| known.contains(&hash))
    }

    /// If all that was paired comes again in the last gap, then a trimmed stream may hold those later changes.
    pub(super) fn mark_start(&mut self, last_gap: u64, opening: &HashSet<u64>) {
        for side in &mut self.sides {
            let tail = || side.iter().flatten().filter(|leftover| leftover.gap == last_gap);
            let mut unseen = opening.clone();
            let has_opening = tail().any(|leftover| unseen.remove(&leftover.record.loose()) && unseen.is_empty());
            let last = tail().next_back().filter(|last| has_opening && opening.contains(&last.record.loose()));
            if last.is_some() {
                side.iter_mut().flatten().for_each(|leftover| leftover.is_at_start |= leftover.gap == last_gap);
            }
        }
    }

    /// A change that only one side has, and only once, is a difference in every reading, unless it was trimmed away.
    pub(super) fn mark_doubt(&mut self, doubt: &Doubt, trimmed: [u64; 2]) {
        if !self.sides.iter().flatten().flatten().any(|own| doubt.covers(own.gap)) {
            return;
        }
        let held = self.sides.each_ref().map(|side| side.iter().flatten().map(|own| own.record.loose()));
        let held = held.map(HashSet::<_>::from_iter);
        for (side, leftovers) in self.sides.iter_mut().enumerate() {
            for own in leftovers.iter_mut().flatten().filter(|own| doubt.covers(own.gap)) {
                let may_be_trimmed = own.gap <= NEAR && trimmed[1 - side] > 0;
                let has_twin = doubt.has_twin(side, &own.record);
                let is_unclear = |twin| twin || may_be_trimmed || held[1 - side].contains(&own.record.loose());
                own.is_in_doubt |= has_twin.map_or(own.is_copy, is_unclear);
            }
        }
    }

    /// Where the retries of two servers were paired with each other, only a change that one lacks is a difference.
    pub(super) fn mark_tangles(&mut self, doubt: &Doubt) {
        let [expected, actual] = &mut self.sides;
        let held = actual.iter().flatten().filter(|own| doubt.is_tangled(own.gap));
        let held: HashSet<_> = held.map(|own| own.record.loose()).collect();
        for own in expected.iter_mut().flatten().filter(|own| doubt.is_tangled(own.gap)) {
            own.is_in_doubt |= own.is_copy || held.contains(&own.record.loose());
        }
    }

    /// Where an expected stream has a change in two places, and no replay explains either, it does not say in which
    /// the other side must have it.
    pub(super) fn mark_strays(&mut self) {
        let [expected, actual] = &mut self.sides;
        let copies = expected.iter().flatten().filter(|own| own.is_copy && own.excuse.is_none());
        let mut strays: HashSet<_> = copies.map(|own| own.record.loose()).collect();
        if !strays.is_empty() {
            strays = actual.iter().flatten().map(|own| own.record.loose()).filter(|own| strays.contains(own)).collect();
            expected.iter_mut().flatten().for_each(|own| own.is_in_doubt |= strays.contains(&own.record.loose()));
        }
    }

    /// `at_start` gets those that may have been trimmed away on the other side, each with whether it is at the end too.
    pub(super) fn finish(mut self, last_gap: u64, ledger: &mut Ledger, at_start: &mut [Vec<(Leftover, bool)>; 2]) {
        let is_trimmed = ledger.trimmed != [0, 0];
        // Most alike first. Rows with no key can be told apart by their place alone.
        let gap = |leftover: &Leftover| leftover.gap;
        let row = |leftover: &Leftover| (leftover.record.fingerprint().op, leftover.record.fingerprint().row);
        let mut pairs = self.pair(ledger, true, |own| Some((own.record.loose(), gap(own))));
        // A retry or trimming explains a record better than a partner in another place does.
        let may_be_trimmed = |own: &Leftover| own.is_at_start && is_trimmed;
        pairs.extend(self.pair(ledger, true, |own| (!may_be_trimmed(own)).then(|| own.record.loose())));
        for leftover in self.sides.iter_mut().flatten().filter_map(|own| own.take_if(|own| own.excuse.is_some())) {
            ledger.repeats += 1;
            // With its transaction, an entry cannot be a change that happened twice.
            if leftover.excuse == Some(Excuse::Early) && leftover.record.fingerprint().transaction.is_none() {
                ledger.early(&leftover.record);
            }
        }
        pairs.extend(self.pair(ledger, true, |own| (!own.is_copy).then(|| own.record.loose())));
        pairs.extend(self.pair(ledger, false, |own| row(own).0.map(|_| (row(own), gap(own)))));
        let in_place = |own: &Leftover| !own.is_copy && !may_be_trimmed(own);
        let transaction = |own: &Leftover| own.record.fingerprint().transaction;
        pairs.extend(
            self.pair(ledger, false, |own| row(own).1.filter(|_| in_place(own)).map(|_| (row(own), transaction(own)))),
        );
        pairs.extend(self.pair(ledger, false, |own| row(own).1.filter(|_| in_place(own)).map(|key| (key, gap(own)))));
        let last_paired = [EXPECTED, ACTUAL].map(|side| pairs.iter().map(|pair| pair[side].record.ordinal).max());
        self.report(pairs, ledger);
        for (side, leftovers) in self.sides.into_iter().enumerate() {
            for leftover in leftovers.into_iter().flatten() {
                let is_at_end = leftover.gap == last_gap && Some(leftover.record.ordinal) > last_paired[side];
                match leftover.is_at_start && ledger.trimmed[1 - side] > 0 {
                    true => at_start[side].push((*leftover, is_at_end)),
                    false if leftover.is_in_doubt => ledger.undecided(side, &leftover.record),
                    false => ledger.unpaired(side, &leftover.record, is_at_end, leftover.is_copy),
                }
            }
        }
    }

    /// Takes out pairs with an equal `key`. Each actual record gets the expected one with the fewest differences.
    fn pair<K: Eq + Hash>(
        &mut self,
        ledger: &Ledger,
        must_be_same: bool,
        key: impl Fn(&Leftover) -> Option<K>,
    ) -> Vec<[Box<Leftover>; 2]> {
        let [expected, actual] = &mut self.sides;
        if expected.iter().all(Option::is_none) || actual.iter().all(Option::is_none) {
            return Vec::new();
        }
        let mut by_key = HashMap::<K, VecDeque<usize>>::new();
        for (index, key) in expected.iter().enumerate().filter_map(|(index, own)| Some((index, key(own.as_ref()?)?))) {
            by_key.entry(key).or_default().push_back(index);
        }
        let partner = |slot: &mut Option<Box<Leftover>>| {
            let own = slot.as_ref()?;
            let candidates = by_key.get_mut(&key(own)?)?;
            let mut best = None;
            for (place, index) in candidates.iter().enumerate().take(TRIED) {
                let differences = ledger.compare(&expected[*index].as_ref()?.record, &own.record).differences.len();
                best = best.filter(|(fewest, _)| *fewest <= differences).or(Some((differences, place)));
                if differences <= usize::from(!must_be_same) {
                    break;
                }
            }
            let (_, place) = best.filter(|(differences, _)| *differences == 0 || !must_be_same)?;
            Some([expected[candidates.remove(place)?].take()?, slot.take()?])
        };
        actual.iter_mut().filter_map(partner).collect()
    }

    fn report(&self, mut pairs: Vec<[Box<Leftover>; 2]>, ledger: &mut Ledger) {
        pairs.sort_by_key(|[expected, _]| expected.record.ordinal);
        let same_gap =
            pairs.iter().map(|[expected, actual]| (expected.gap == actual.gap).then_some(actual.record.ordinal));
        let is_in_order = longest_rise(same_gap);
        for ([expected, actual], is_in_order) in pairs.into_iter().zip(is_in_order) {
            let verdict = ledger.compare(&expected.record, &actual.record);
            let is_replayed = [&expected, &actual].iter().any(|own| own.excuse == Some(Excuse::Replayed));
            let is_right = verdict.is_same() && (is_in_order || is_replayed);
            // A change of place takes one record in doubt, and a change of value two.
            let in_doubt = [&expected, &actual].iter().filter(|own| own.is_in_doubt).count();
            if !is_right && in_doubt > usize::from(!verdict.is_same()) {
                ledger.undecided(EXPECTED, &expected.record);
                continue;
            }
            if is_right || !verdict.is_same() {
                ledger.add(&expected.record, &actual.record, verdict);
                continue;
            }
            let detail = || {
                let next = self.after_gap.get(&expected.gap.min(actual.gap)).filter(|_| expected.gap != actual.gap)?;
                let (is, belongs) = if expected.gap < actual.gap { ("after", "before") } else { ("before", "after") };
                Some(format!("it comes {is} the {next}, and belongs {belongs} it"))
            };
            ledger.out_of_order(&expected.record, &actual.record, detail);
        }
    }
}

/// For each number, whether it is in one longest rising subsequence.
fn longest_rise(numbers: impl Iterator<Item = Option<u64>>) -> Vec<bool> {
    // The last of the best subsequence of each length, and for each number the one before it.
    let (mut ends, mut previous) = (Vec::<(u64, usize)>::new(), Vec::new());
    for (index, number) in numbers.enumerate() {
        previous.push(None);
        let Some(number) = number else { continue };
        let length = ends.partition_point(|(end, _)| *end < number);
        previous[index] = length.checked_sub(1).map(|shorter| ends[shorter].1);
        ends.resize(ends.len().max(length + 1), (number, index));
        ends[length] = (number, index);
    }
    let mut is_in = vec![false; previous.len()];
    let chain = std::iter::successors(ends.last().map(|(_, index)| *index), |index| previous[*index]);
    chain.for_each(|index| is_in[index] = true);
    is_in
}
