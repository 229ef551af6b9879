//! What has been found in one stream: counts, and the first examples.

use std::collections::BTreeMap;

use super::align::Link;
use super::record::{Place, Record};
use super::side::Side;
use super::spool::Spot;
use super::track::{Context, Track};
use super::verdict::{Remark, Verdict};
use crate::report::Example;

/// How many examples of each kind are kept, and how many parts of each.
const EXAMPLES: usize = 10;
/// How many different changed parts are counted.
const PARTS: usize = 1000;
pub(super) const MAY_BE_A_RETRY: &str =
    "the expected stream has equal entries there, which may be separate changes or a retry of its sink";

#[derive(Default)]
pub(super) struct Tally {
    pub(super) count: u64,
    /// How many come after the last pair of their entity.
    pub(super) at_end: u64,
    /// The earliest, each after its spot.
    pub(super) first: Vec<(Spot, Example)>,
}

impl Tally {
    fn add(&mut self, spot: Spot, example: impl FnOnce() -> Example) {
        self.count += 1;
        let place = self.first.partition_point(|(earlier, _)| *earlier <= spot);
        if place < EXAMPLES {
            self.first.insert(place, (spot, example()));
            self.first.truncate(EXAMPLES);
        }
    }
}

/// An entry that has no partner.
#[derive(Clone, Copy)]
pub(super) struct Stray {
    pub(super) spot: Spot,
    pub(super) kind: Unpaired,
    /// False if the expected stream's own retries could explain it.
    pub(super) is_certain: bool,
    pub(super) is_at_end: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unpaired {
    Missing,
    Extra,
    /// An extra entry that equals an earlier one.
    StaleCopy,
}

/// Where the records of strays are.
#[derive(Clone, Copy)]
pub(super) struct Sides<'s> {
    pub(super) expected: &'s Side,
    pub(super) actual: &'s Side,
    pub(super) holds_changes: bool,
}

impl<'s> From<Context<'s>> for Sides<'s> {
    fn from(context: Context<'s>) -> Self {
        Self { expected: context.expected, actual: context.actual, holds_changes: context.holds_changes }
    }
}

impl Sides<'_> {
    pub(super) fn is_late(&self, stray: Stray) -> bool {
        stray.spot >= if stray.kind == Unpaired::Missing { self.expected.late_from } else { self.actual.late_from }
    }

    fn example(&self, kind: &'static str, spot: Spot, unpaired: Unpaired) -> Example {
        let is_expected = unpaired == Unpaired::Missing;
        let mut record = if is_expected { self.expected.record(spot) } else { self.actual.record(spot) };
        record.is_among_changes = self.holds_changes;
        if is_expected {
            example(kind, &record, Some(&record), None)
        } else {
            example(kind, &record, None, Some(&record))
        }
    }
}

pub(super) struct Remarked {
    pub(super) count: u64,
    /// Of the first entry.
    pub(super) part: String,
    pub(super) place: Place,
    spot: Spot,
}

pub(super) struct ChangedPart {
    pub(super) count: u64,
    /// What `--ignore` calls it.
    pub(super) path: Option<String>,
}

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) same: u64,
    pub(super) missing: Tally,
    pub(super) extra: Tally,
    pub(super) changed: Tally,
    pub(super) out_of_order: Tally,
    /// The entries that the evidence cannot judge. The detail of each example says why.
    pub(super) undecided: Tally,
    pub(super) changed_parts: BTreeMap<String, ChangedPart>,
    /// How many expected changes the actual side has trimmed away, and the reverse.
    pub(super) expected_not_verified: u64,
    pub(super) actual_not_verified: u64,
    pub(super) repeats: u64,
    /// How many changes a capture holds again, because they were sent again.
    pub(super) resent: u64,
    /// Whether the changes came through several Kafka partitions.
    pub(super) is_partitioned: bool,
    pub(super) remarks: BTreeMap<Remark, Remarked>,
    /// The first entry that has changed places with one of another entity.
    pub(super) interleaved: Option<Place>,
    /// In a stream of several entities: the spots of each pair.
    pairs: Vec<[Spot; 2]>,
}

impl Ledger {
    pub(super) fn tallies(&self) -> [(&'static str, &Tally); 4] {
        [
            ("missing", &self.missing),
            ("extra", &self.extra),
            ("changed", &self.changed),
            ("out of order", &self.out_of_order),
        ]
    }

    /// Whether it has neither a difference nor a doubt.
    pub(super) fn is_clean(&self) -> bool {
        self.undecided.count == 0 && self.tallies().iter().all(|(_, tally)| tally.count == 0)
    }

    pub(super) fn paired(&mut self, track: &Track<'_>, expected: usize, actual: usize, verdict: Verdict) {
        let spots = [track.expected.spots[expected], track.actual.spots[actual]];
        self.pairs.extend(track.context.is_shared.then_some(spots));
        let Verdict { mut differences, remarks, doubt } = verdict;
        if differences.is_empty() && doubt.is_none() {
            self.same += 1;
            remarks.into_iter().for_each(|(remark, part)| self.remark(remark, part, track, actual));
            return;
        }
        if differences.is_empty() {
            self.undecided.add(spots[0], || Example { detail: doubt, ..of_pair("undecided", track, expected, actual) });
            return;
        }
        for difference in &differences {
            if let Some(part) = self.changed_parts.get_mut(&difference.part) {
                part.count += 1;
            } else if self.changed_parts.len() < PARTS {
                let part = ChangedPart { count: 1, path: difference.path.clone() };
                self.changed_parts.insert(difference.part.clone(), part);
            }
        }
        let more = differences.drain(differences.len().min(EXAMPLES)..).count();
        let detail = (more > 0).then(|| format!("and {more} more"));
        self.changed.add(spots[0], || Example {
            values: differences,
            detail,
            ..of_pair("changed", track, expected, actual)
        });
    }

    fn remark(&mut self, remark: Remark, part: String, track: &Track<'_>, actual: usize) {
        let spot = track.actual.spots[actual];
        // The place is looked up at the end, when it is known which entry is the first.
        self.add_remarked(remark, Remarked { count: 1, part, place: Place::Change(0), spot });
    }

    fn add_remarked(&mut self, remark: Remark, mut new: Remarked) {
        let Some(known) = self.remarks.get_mut(&remark) else {
            self.remarks.insert(remark, new);
            return;
        };
        if new.spot < known.spot {
            std::mem::swap(known, &mut new);
        }
        known.count += new.count;
    }

    pub(super) fn out_of_order(&mut self, track: &Track<'_>, pair: Link, detail: impl FnOnce() -> Option<String>) {
        let expected = pair.expected as usize;
        self.out_of_order.add(track.expected.spots[expected], || Example {
            detail: detail(),
            ..of_pair("out of order", track, expected, pair.actual as usize)
        });
    }

    pub(super) fn stray(&mut self, sides: Sides<'_>, stray: Stray) {
        let Stray { spot, kind, is_certain, is_at_end } = stray;
        if sides.is_late(stray) {
            return;
        }
        if !is_certain {
            return self.undecided(sides, spot, kind, MAY_BE_A_RETRY);
        }
        let (name, tally) =
            if kind == Unpaired::Missing { ("missing", &mut self.missing) } else { ("extra", &mut self.extra) };
        let is_copy = kind == Unpaired::StaleCopy;
        tally.at_end += u64::from(is_at_end && !is_copy);
        tally.add(spot, || Example {
            detail: is_copy.then(|| "it repeats an earlier entry, and a retry does not explain that".into()),
            ..sides.example(name, spot, kind)
        });
    }

    /// `kind` says which side the entry is on.
    pub(super) fn undecided(&mut self, sides: Sides<'_>, spot: Spot, kind: Unpaired, reason: &str) {
        self.undecided.add(spot, || Example { detail: Some(reason.into()), ..sides.example("undecided", spot, kind) });
    }

    /// Adds the pairs of a track that follows the rule.
    pub(super) fn absorb(&mut self, mut other: Self) {
        self.same += other.same;
        self.pairs.append(&mut other.pairs);
        self.undecided.count += other.undecided.count - other.undecided.first.len() as u64;
        other.undecided.first.into_iter().for_each(|(spot, example)| self.undecided.add(spot, || example));
        other.remarks.into_iter().for_each(|(remark, remarked)| self.add_remarked(remark, remarked));
    }

    /// Looks up the places that the notes name.
    pub(super) fn finish(&mut self, actual: &Side) {
        self.remarks.values_mut().for_each(|remarked| remarked.place = actual.record(remarked.spot).place);
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.sort_unstable();
        let crossing = pairs.windows(2).find(|two| two[0][1] > two[1][1]);
        self.interleaved = crossing.map(|two| actual.record(two[1][1]).place);
    }
}

fn of_pair(kind: &'static str, track: &Track<'_>, expected: usize, actual: usize) -> Example {
    let expected = track.expected_record(expected);
    example(kind, &expected, Some(&expected), Some(&track.actual_record(actual)))
}

fn example(
    kind: &'static str,
    change: &Record<'_>,
    expected: Option<&Record<'_>>,
    actual: Option<&Record<'_>>,
) -> Example {
    let [expected_at, actual_at] = [expected, actual].map(|record| record.map(|record| record.place.to_string()));
    Example { kind, change: change.describe(), expected_at, actual_at, values: Vec::new(), detail: None }
}
