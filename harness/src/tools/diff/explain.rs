//! Names the differences of a track that breaks the rule: what is missing, extra, changed or out of order.

use super::align::{Link, align};
use super::canonical::{Hashes, Shared, hash};
use super::ledger::{Ledger, Stray, Unpaired};
use super::record::Record;
use super::rule::{self, Copies, Matcher};
use super::track::{Canonical, Track};

/// Adds the track's differences to the ledger, and to `at_start` the entries that trimming may explain.
pub(super) fn explain(
    track: &Track<'_>,
    [expected, actual]: [Canonical; 2],
    is_trimmed: [bool; 2],
    ledger: &mut Ledger,
    at_start: &mut Vec<Stray>,
) {
    let is_file = track.context.expected.is_file;
    // The copies in a file are all changes.
    let expected_copies = (!is_file).then(|| Copies::of(&expected.identities));
    let actual_copies = Copies::of(&actual.identities);
    drop((expected.identities, actual.identities));
    let absent = if is_file { None } else { absent_if_retried(track, &expected.symbols, &actual.symbols) };
    let links = align(&expected.symbols, &actual.symbols, is_trimmed[1]);
    let mut explanation = Explanation {
        track,
        ledger,
        expected_copies,
        actual_copies,
        missing: unlinked(track.expected.len(), links.iter().map(|link| link.expected)),
        extra: unlinked(track.actual.len(), links.iter().map(|link| link.actual)),
        first: links.first().copied(),
        last: links.last().copied(),
        is_trimmed,
    };
    for link in &links {
        let verdict = track.compare(link.expected as usize, link.actual as usize);
        if verdict.is_same() || absent.is_none() {
            explanation.ledger.paired(track, link.expected as usize, link.actual as usize, verdict);
        } else {
            explanation.missing.push(link.expected);
        }
    }
    explanation.take_repeats();
    if absent.is_none() {
        explanation.pair_moved(&expected.symbols, &actual.symbols, &links);
        drop((expected.symbols, actual.symbols));
        explanation.pair_changed(&links);
    }
    explanation.finish(absent, at_start);
}

/// How many entries at the start of each side hold the last copies that the other side lacks.
#[derive(Clone, Copy)]
struct Absent {
    expected: usize,
    actual: usize,
}

/// Between servers, the sides differ for certain only if they do when every copy on the expected side is a repeat.
/// None if all that differs is certain: it has no copies, or they then differ anywhere but at the start.
fn absent_if_retried(track: &Track<'_>, expected: &[u64], actual: &[u64]) -> Option<Absent> {
    struct LastCopies<'t, 's> {
        track: &'t Track<'s>,
        indexes: Vec<u32>,
    }
    impl Matcher for LastCopies<'_, '_> {
        fn is_same(&mut self, expected: usize, actual: usize, _: bool) -> bool {
            self.track.compare(self.indexes[expected] as usize, actual).is_same()
        }
    }
    let copies = Copies::of(expected);
    let indexes = (0..expected.len()).filter(|index| !copies.has_later(*index)).map(|index| index as u32);
    let mut last_copies = LastCopies { track, indexes: indexes.collect() };
    if last_copies.indexes.len() == expected.len() {
        return None;
    }
    let fit = rule::fit(last_copies.indexes.len(), &Copies::of(actual), &mut last_copies).ok()?;
    let last_absent = fit.expected_left.checked_sub(1).map(|last| last_copies.indexes[last] as usize);
    Some(Absent { expected: last_absent.map_or(0, |last| last + 1), actual: fit.actual_left })
}

/// The indexes below `length` that the rising `linked` lacks.
fn unlinked(length: usize, linked: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut linked = linked.peekable();
    (0..length as u32).filter(|index| linked.next_if_eq(index).is_none()).collect()
}

struct Explanation<'a, 's> {
    track: &'a Track<'s>,
    ledger: &'a mut Ledger,
    expected_copies: Option<Copies>,
    actual_copies: Copies,
    /// The indexes of each side that have no partner yet.
    missing: Vec<u32>,
    extra: Vec<u32>,
    /// The first and the last pair that are in order.
    first: Option<Link>,
    last: Option<Link>,
    is_trimmed: [bool; 2],
}

/// An entry with no partner, and the ways in which one can be like it, from the closest to the loosest.
struct Candidate {
    index: u32,
    keys: [u64; LIKENESSES],
}

const LIKENESSES: usize = 4;
/// The key of a way in which an entry is like no other.
const NO_KEY: u64 = 0;

impl Explanation<'_, '_> {
    /// Whether an expected entry may be a repeat, and so needs no partner.
    fn may_be_repeat(&self, expected: u32) -> bool {
        self.expected_copies.as_ref().is_some_and(|copies| copies.has_later(expected as usize))
    }

    fn take_repeats(&mut self) {
        let before = self.extra.len();
        self.extra.retain(|index| !self.actual_copies.has_later(*index as usize));
        self.ledger.repeats += (before - self.extra.len()) as u64;
    }

    fn remove(&mut self, pairs: &[Link]) {
        let mut expected: Vec<_> = pairs.iter().map(|pair| pair.expected).collect();
        let mut actual: Vec<_> = pairs.iter().map(|pair| pair.actual).collect();
        expected.sort_unstable();
        actual.sort_unstable();
        self.missing.retain(|index| expected.binary_search(index).is_err());
        self.extra.retain(|index| actual.binary_search(index).is_err());
    }

    fn pair_moved(&mut self, expected: &[u64], actual: &[u64], links: &[Link]) {
        let missing = self.missing.iter().filter(|index| !self.may_be_repeat(**index));
        let missing = missing.map(|index| Keyed { key: expected[*index as usize], index: *index }).collect();
        let extra = self.extra.iter().map(|index| Keyed { key: actual[*index as usize], index: *index }).collect();
        let pairs = pair_by_key(missing, extra, self.is_trimmed[1]);
        for pair in &pairs {
            let verdict = self.track.compare(pair.expected as usize, pair.actual as usize);
            if verdict.is_same() {
                self.ledger.out_of_order(self.track, *pair, || passed(self.track, *pair, links));
            } else {
                self.ledger.paired(self.track, pair.expected as usize, pair.actual as usize, verdict);
            }
        }
        self.remove(&pairs);
    }

    /// Pairs the entries that lie between the same two links, and are alike.
    fn pair_changed(&mut self, links: &[Link]) {
        if self.missing.is_empty() || self.extra.is_empty() {
            return;
        }
        let shared = self.track.shared();
        let mut gaps: Vec<_> =
            self.extra.iter().map(|index| links.partition_point(|link| link.actual < *index)).collect();
        let mut extra = Vec::with_capacity(self.extra.len());
        for (index, gap) in self.extra.iter().zip(&gaps) {
            extra.push(self.candidate(*index, &self.track.actual_record(*index as usize), *gap, &shared));
        }
        gaps.dedup();
        let mut missing = Vec::new();
        for index in self.missing.iter().filter(|index| !self.may_be_repeat(**index)) {
            let gap = links.partition_point(|link| link.expected < *index);
            if gaps.binary_search(&gap).is_ok() {
                missing.push(self.candidate(*index, &self.track.expected_record(*index as usize), gap, &shared));
            }
        }
        for likeness in 0..LIKENESSES {
            let pairs =
                pair_by_key(keyed(&missing, likeness), keyed(&extra, likeness), self.is_trimmed.contains(&true));
            for pair in &pairs {
                let verdict = self.track.compare(pair.expected as usize, pair.actual as usize);
                self.ledger.paired(self.track, pair.expected as usize, pair.actual as usize, verdict);
                self.widen(*pair);
            }
            self.remove(&pairs);
            missing.retain(|candidate| self.missing.binary_search(&candidate.index).is_ok());
            extra.retain(|candidate| self.extra.binary_search(&candidate.index).is_ok());
        }
    }

    fn candidate(&self, index: u32, record: &Record<'_>, gap: usize, shared: &Shared) -> Candidate {
        let entry = Hashes::of(record, shared, &self.track.context.actual.options.ignored);
        let keys = match entry.op {
            Some(op) => [
                entry.transaction.map_or(NO_KEY, |transaction| hash((gap, op, entry.row, transaction))),
                hash((gap, entry.content)),
                hash((gap, op, entry.row)),
                entry.row.map_or(NO_KEY, |row| hash((gap, row))),
            ],
            None if record.format.is_none() => [NO_KEY, NO_KEY, NO_KEY, hash(gap)],
            None => [NO_KEY; LIKENESSES],
        };
        Candidate { index, keys }
    }

    fn widen(&mut self, pair: Link) {
        let first = self.first.get_or_insert(pair);
        first.expected = first.expected.min(pair.expected);
        first.actual = first.actual.min(pair.actual);
        let last = self.last.get_or_insert(pair);
        last.expected = last.expected.max(pair.expected);
        last.actual = last.actual.max(pair.actual);
    }

    fn finish(self, absent: Option<Absent>, at_start: &mut Vec<Stray>) {
        let Self { track, first, last, .. } = self;
        let mut starts = [
            first.map_or(track.expected.len(), |link| link.expected as usize),
            first.map_or(track.actual.len(), |link| link.actual as usize),
        ];
        if let Some(absent) = absent {
            starts = [starts[0].max(absent.expected), starts[1].max(absent.actual)];
        } else if self.is_trimmed == [true; 2] {
            // Only the side that starts earlier can have entries that the other has trimmed away.
            let missing = self.missing.iter().filter(|index| (**index as usize) < starts[0]).count();
            let extra = self.extra.iter().filter(|index| (**index as usize) < starts[1]).count();
            starts[usize::from(extra < missing)] = 0;
        }
        let mut strays = Vec::with_capacity(self.missing.len() + self.extra.len());
        for index in &self.missing {
            let is_certain =
                !self.may_be_repeat(*index) && absent.is_none_or(|absent| (*index as usize) < absent.expected);
            let stray = Stray {
                spot: track.expected.spots[*index as usize],
                kind: Unpaired::Missing,
                is_certain,
                is_at_end: last.is_none_or(|link| *index > link.expected),
            };
            if (*index as usize) < starts[0] { at_start.push(stray) } else { strays.push(stray) }
        }
        for index in self.extra.iter().map(|index| *index as usize) {
            let is_copy = self.actual_copies.has_earlier(index) && index >= starts[1];
            let stray = Stray {
                spot: track.actual.spots[index],
                kind: if is_copy { Unpaired::StaleCopy } else { Unpaired::Extra },
                is_certain: absent.is_none_or(|absent| index < absent.actual),
                is_at_end: last.is_none_or(|link| index > link.actual as usize),
            };
            if index < starts[1] { at_start.push(stray) } else { strays.push(stray) }
        }
        strays.into_iter().for_each(|stray| self.ledger.stray(track.context.into(), stray));
    }
}

/// Says which change an entry that is out of order has passed.
fn passed(track: &Track<'_>, pair: Link, links: &[Link]) -> Option<String> {
    let in_expected = links.partition_point(|link| link.expected < pair.expected);
    let in_actual = links.partition_point(|link| link.actual < pair.actual);
    let (link, found, belongs) = if in_actual > in_expected {
        (links.get(in_expected)?, "after", "before")
    } else {
        (links.get(in_expected.checked_sub(1)?)?, "before", "after")
    };
    let other = track.expected_record(link.expected as usize);
    Some(format!("it comes {found} the {} ({}), and belongs {belongs} it", other.describe(), other.place.as_expected()))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Keyed {
    key: u64,
    index: u32,
}

fn keyed(candidates: &[Candidate], likeness: usize) -> Vec<Keyed> {
    let all = candidates.iter().map(|candidate| Keyed { key: candidate.keys[likeness], index: candidate.index });
    all.filter(|keyed| keyed.key != NO_KEY).collect()
}

/// Pairs the entries that have one key, in their order from the start or from the end.
fn pair_by_key(mut expected: Vec<Keyed>, mut actual: Vec<Keyed>, from_end: bool) -> Vec<Link> {
    for side in [&mut expected, &mut actual] {
        side.sort_unstable_by_key(|own| (own.key, if from_end { !own.index } else { own.index }));
    }
    let mut actual = actual.into_iter().peekable();
    let mut pairs = Vec::new();
    for one in expected {
        while actual.next_if(|other| other.key < one.key).is_some() {}
        if let Some(other) = actual.next_if(|other| other.key == one.key) {
            pairs.push(Link { expected: one.index, actual: other.index });
        }
    }
    // The spool is fast only if it is read in order.
    pairs.sort_unstable_by_key(|pair| pair.expected);
    pairs
}
