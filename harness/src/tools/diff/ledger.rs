//! What has been found in one stream: counts, and the first examples.

use std::collections::BTreeMap;
use std::sync::Arc;

use sinkcheck_reference::cdc::Settings;

use super::align::{ACTUAL, EXPECTED};
use super::compare::{KEY_COLUMNS, Remark, Verdict, compare};
use super::record::{Place, Record};
use crate::report::Example;

/// How many examples of each kind are kept, and how many parts of each.
const EXAMPLES: usize = 10;
/// How many different changed parts are counted.
const PARTS: usize = 1000;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) count: u64,
    /// How many come after the last pair of their entity.
    pub(super) at_end: u64,
    /// The earliest, each after its ordinal.
    pub(super) first: Vec<(u64, Example)>,
}

impl Tally {
    fn add(&mut self, ordinal: u64, example: impl FnOnce() -> Example) {
        self.count += 1;
        let place = self.first.partition_point(|(earlier, _)| *earlier <= ordinal);
        if place < EXAMPLES {
            self.first.insert(place, (ordinal, example()));
            self.first.truncate(EXAMPLES);
        }
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Those of `--config`.
    settings: Option<Arc<Settings>>,
    /// Whether the expected side is a file of changes.
    pub(super) is_file: bool,
    /// For each side, how many entries may have been trimmed from its start.
    pub(super) trimmed: [u64; 2],
    pub(super) same: u64,
    pub(super) missing: Tally,
    pub(super) extra: Tally,
    pub(super) changed: Tally,
    pub(super) out_of_order: Tally,
    /// Entries that may be a difference, or a retry among equal changes.
    pub(super) undecided: Tally,
    pub(super) changed_parts: BTreeMap<String, u64>,
    /// For each side, how many of its changes the other side has trimmed away.
    pub(super) not_verified: [u64; 2],
    pub(super) repeats: u64,
    /// For each remark: how many entries, and the first one's part and place.
    pub(super) remarks: BTreeMap<Remark, (u64, String, Place)>,
    /// The ordinals of the last pair.
    last_pair: Option<[u64; 2]>,
    /// The first entry that has changed places with one of another entity.
    pub(super) interleaved: Option<Place>,
}

impl Ledger {
    pub(super) fn new(settings: Option<Arc<Settings>>, is_file: bool, trimmed: [u64; 2]) -> Self {
        Self { settings, is_file, trimmed, ..Self::default() }
    }

    pub(super) fn compare(&self, expected: &Record, actual: &Record) -> Verdict {
        compare(expected, actual, self.settings.as_deref())
    }

    /// An entity may have a size of its own, so it is never taken to be below the default.
    pub(super) fn batch_size(&self) -> u64 {
        self.settings.as_ref().map_or(0, |settings| settings.batch_size() as u64).max(1000)
    }

    pub(super) fn tallies(&self) -> [(&'static str, &Tally); 4] {
        [
            ("missing", &self.missing),
            ("extra", &self.extra),
            ("changed", &self.changed),
            ("out of order", &self.out_of_order),
        ]
    }

    /// Whether a file names no key columns for entries that all have them.
    pub(super) fn lacks_keys(&self) -> bool {
        self.is_file && self.changed_parts.get(KEY_COLUMNS).is_some_and(|count| *count == self.changed.count)
    }

    pub(super) fn paired(&mut self, expected: &Record, actual: &Record) {
        self.add(expected, actual, self.compare(expected, actual));
    }

    pub(super) fn add(&mut self, expected: &Record, actual: &Record, Verdict { mut differences, remarks }: Verdict) {
        if differences.is_empty() {
            self.same += 1;
            return remarks.into_iter().for_each(|(remark, part)| {
                self.remarks.entry(remark).or_insert((0, part, actual.place)).0 += 1;
            });
        }
        for difference in &differences {
            match self.changed_parts.get_mut(&difference.part) {
                Some(count) => *count += 1,
                None => {
                    self.changed_parts.extend((self.changed_parts.len() < PARTS).then(|| (difference.part.clone(), 1)))
                }
            }
        }
        let more = differences.drain(differences.len().min(EXAMPLES)..).count();
        let detail = (more > 0).then(|| format!("and {more} more"));
        self.changed.add(expected.ordinal, || Example {
            values: differences,
            detail,
            ..example("changed", expected, Some(expected), Some(actual))
        });
    }

    pub(super) fn out_of_order(&mut self, expected: &Record, actual: &Record, detail: impl FnOnce() -> Option<String>) {
        let example =
            || Example { detail: detail(), ..example("out of order", expected, Some(expected), Some(actual)) };
        self.out_of_order.add(expected.ordinal, example);
    }

    pub(super) fn unpaired(&mut self, side: usize, record: &Record, is_at_end: bool, is_copy: bool) {
        if record.is_late {
            return;
        }
        let tally = if side == EXPECTED { &mut self.missing } else { &mut self.extra };
        tally.at_end += u64::from(is_at_end && !is_copy);
        tally.add(record.ordinal, || Example {
            detail: (is_copy && side != EXPECTED)
                .then(|| "it repeats an earlier entry, but not as a retry does".into()),
            ..match side {
                EXPECTED => example("missing", record, Some(record), None),
                _ => example("extra", record, None, Some(record)),
            }
        });
    }

    pub(super) fn undecided(&mut self, side: usize, record: &Record) {
        let [expected, actual] = [EXPECTED, ACTUAL].map(|own| (own == side).then_some(record));
        if !record.is_late {
            self.undecided.add(record.ordinal, || example("undecided", record, expected, actual));
        }
    }

    pub(super) fn early(&mut self, record: &Record) {
        self.remarks.entry(Remark::Early).or_insert_with(|| (0, record.describe(), record.place)).0 += 1;
    }

    /// Each entity's pairs come in order, so two pairs that cross are of two entities.
    pub(super) fn note_order(&mut self, expected: &Record, actual: &Record) {
        let pair = [expected.ordinal, actual.ordinal];
        if self.last_pair.replace(pair).is_some_and(|last| (last[0] < pair[0]) != (last[1] < pair[1])) {
            self.interleaved.get_or_insert(actual.place);
        }
    }
}

fn example(kind: &'static str, change: &Record, expected: Option<&Record>, actual: Option<&Record>) -> Example {
    let [expected_at, actual_at] = [expected, actual].map(|record| record.map(|record| record.place.to_string()));
    Example { kind, change: change.describe(), expected_at, actual_at, values: Vec::new(), detail: None }
}
