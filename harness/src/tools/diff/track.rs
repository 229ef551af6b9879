//! The expected and the actual entries that have one order: those of an entity, or of one partition of it.

use std::cell::OnceCell;

use super::canonical::{self, Hashes, Shared};
use super::compare::compare;
use super::lane::{Lane, Sequence, retain};
use super::ledger::Ledger;
use super::record::Record;
use super::repeats::{self, Proofs};
use super::rule::{self, Copies, Fit, Matcher, Misfit};
use super::side::Side;
use super::spool::Spot;
use super::unchanged::{Earlier, Senders, Survey};
use super::verdict::Verdict;
use crate::tools::input::Tool;

/// How far ahead an entry with the same bytes is looked for. It only affects the speed.
const TWIN_SEARCH: usize = 32;

/// What the tracks of one entity have in common. The lanes have given up their entries.
#[derive(Clone, Copy)]
pub(super) struct Context<'s> {
    pub(super) expected: &'s Side,
    pub(super) actual: &'s Side,
    pub(super) expected_lane: &'s Lane,
    pub(super) actual_lane: &'s Lane,
    /// False if the streams are of another format.
    pub(super) holds_changes: bool,
    /// Whether the stream has other entities, whose order among each other gets a note.
    pub(super) is_shared: bool,
}

pub(super) struct Track<'s> {
    pub(super) context: Context<'s>,
    pub(super) expected: Sequence,
    pub(super) actual: Sequence,
    survey: OnceCell<Survey>,
    senders: OnceCell<Senders>,
}

/// How closely entries are looked at. Each level accepts all that those before it do, and takes longer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    /// Two entries are the same change only if they have the same bytes.
    Bytes,
    /// They are decoded and compared.
    Decoded,
    /// And a repeat may be spelled in another way than its original.
    Canonical,
}

/// The canonical hashes of one side of a track.
#[derive(Default)]
pub(super) struct Canonical {
    pub(super) identities: Vec<u64>,
    pub(super) symbols: Vec<u64>,
}

impl Canonical {
    fn add(&mut self, side: &Side, spot: Spot, shared: &Shared) {
        let hashes = Hashes::of(&side.record(spot), shared, &side.options.ignored);
        self.identities.push(hashes.identity);
        self.symbols.push(hashes.symbol);
    }
}

/// A track that follows the rule, and what its pairs were found to be.
pub(super) struct Fitted {
    pub(super) fit: Fit,
    pub(super) ledger: Ledger,
}

impl<'s> Track<'s> {
    pub(super) fn new(context: Context<'s>, expected: Sequence, actual: Sequence) -> Self {
        Self { context, expected, actual, survey: OnceCell::new(), senders: OnceCell::new() }
    }

    pub(super) fn expected_record(&self, index: usize) -> Record<'s> {
        let mut record = self.context.expected.record(self.expected.spots[index]);
        record.is_among_changes = self.context.holds_changes;
        record
    }

    pub(super) fn actual_record(&self, index: usize) -> Record<'s> {
        let mut record = self.context.actual.record(self.actual.spots[index]);
        record.is_among_changes = self.context.holds_changes;
        record
    }

    pub(super) fn has_same_bytes(&self, expected: usize, actual: usize) -> bool {
        self.expected.hashes[expected] == self.actual.hashes[actual]
    }

    pub(super) fn compare(&self, expected: usize, actual: usize) -> Verdict {
        if self.has_same_bytes(expected, actual) {
            return Verdict::default();
        }
        let options = &self.context.actual.options;
        compare(&self.expected_record(expected), &self.actual_record(actual), options, &|name| {
            self.earlier(expected, name)
        })
    }

    fn survey(&self) -> &Survey {
        self.survey.get_or_init(|| Survey::of(self.context.expected, &self.expected.spots))
    }

    fn earlier(&self, expected: usize, column: &str) -> Earlier<'s> {
        let side = self.context.expected;
        if self.survey().rules_out(column) {
            return Earlier::NoSuchColumn;
        }
        let senders = self.senders.get_or_init(|| Senders::of(side, &self.expected.spots, self.survey()));
        let sender = senders.get(self.expected.spots[expected], column);
        sender.map_or(Earlier::Unknown, |spot| Earlier::Value(Box::new(side.record(spot))))
    }

    /// Which parts of the entries can find their partners.
    pub(super) fn shared(&self) -> Shared {
        let Context { expected_lane, actual_lane, expected, .. } = self.context;
        let mut shared = Shared::of(&expected_lane.shown, &actual_lane.shown);
        let from_debezium = [expected_lane.tool == Tool::Debezium, actual_lane.tool == Tool::Debezium];
        let is_across_tools = from_debezium == [false, true] || from_debezium == [true, false] && !expected.is_file;
        shared.position = from_debezium == [true; 2];
        shared.before &= !is_across_tools && !expected_lane.has_gaps;
        if expected_lane.has_gaps {
            shared.uncertain.extend(self.survey().unsent().chain(&self.survey().doubtful).cloned());
        }
        if is_across_tools {
            shared.uncertain.extend(self.survey().typed.iter().cloned());
        }
        shared
    }

    /// The canonical hashes of the expected side and of the actual side.
    pub(super) fn canonical(&self) -> [Canonical; 2] {
        let Context { expected: expected_side, actual: actual_side, expected_lane, .. } = self.context;
        // With nothing to pair, or in another format, the bytes say all that matters.
        if expected_lane.name.is_empty() || self.expected.is_empty() || self.actual.is_empty() {
            let sides = [&self.expected.hashes, &self.actual.hashes];
            return sides.map(|hashes| Canonical { identities: hashes.clone(), symbols: hashes.clone() });
        }
        let shared = self.shared();
        let mut expected = Canonical::default();
        self.expected.spots.iter().for_each(|spot| expected.add(expected_side, *spot, &shared));
        let mut actual = Canonical::default();
        // Another server's entry with the same bytes has the same hashes, which saves decoding. A file's change has
        // parts that its bytes do not show.
        let mut unused = if expected_side.is_file { 0..0 } else { 0..self.expected.len() };
        for (hash, spot) in self.actual.hashes.iter().zip(&self.actual.spots) {
            let Some(twin) = unused.clone().take(TWIN_SEARCH).find(|index| self.expected.hashes[*index] == *hash)
            else {
                actual.add(actual_side, *spot, &shared);
                continue;
            };
            actual.identities.push(expected.identities[twin]);
            actual.symbols.push(expected.symbols[twin]);
            unused.start = twin + 1;
        }
        [expected, actual]
    }

    /// Takes out the entries of either side that are provably repeats, and counts them.
    pub(super) fn remove_repeats(&mut self, ledger: &mut Ledger) {
        let Context { expected, actual, expected_lane, actual_lane, .. } = self.context;
        let hashes = &self.expected.hashes;
        let is_captured = expected_lane.tool != Tool::Own;
        if !expected.is_file {
            let repeats = provable(expected, &self.expected, hashes, true, Proofs::Rows);
            ledger.repeats += remove(&mut self.expected, &repeats);
        } else if is_captured {
            let repeats = provable(expected, &self.expected, hashes, false, Proofs::Resumption);
            ledger.resent += remove(&mut self.expected, &repeats);
        }
        // A position, or a transaction that the file lacks, is not compared. So a repeat that only those reveal could
        // stand in for an equal change that was lost.
        let has_transactions = actual_lane.shown.transaction.some_have;
        let may_lack_them = expected.is_file && (is_captured || !expected_lane.shown.transaction.some_have);
        if actual_lane.tool == Tool::Debezium || has_transactions && may_lack_them {
            let repeats = provable(actual, &self.actual, &self.actual.hashes, true, Proofs::Order);
            ledger.repeats += remove(&mut self.actual, &repeats);
        }
    }

    /// The same for an expected server's repeats that are spelled in another way than their originals.
    pub(super) fn remove_respelled_repeats(&mut self, canonical: &mut Canonical, ledger: &mut Ledger) {
        if !self.context.expected.is_file {
            let repeats = provable(self.context.expected, &self.expected, &canonical.identities, true, Proofs::Rows);
            ledger.repeats += remove(&mut self.expected, &repeats);
            retain(&mut canonical.identities, |index| !repeats[index]);
            retain(&mut canonical.symbols, |index| !repeats[index]);
        }
    }

    /// Applies the rule to the first `expected` changes, and to the actual entries that have these identities.
    pub(super) fn fit(&self, expected: usize, identities: &[u64], level: Level) -> Result<Fitted, Misfit> {
        let mut pairs = Pairs { track: self, level, ledger: Ledger::default() };
        let fit = rule::fit(expected, &Copies::of(identities), &mut pairs)?;
        Ok(Fitted { fit, ledger: pairs.ledger })
    }
}

/// `identities` belong to the entries of `sequence`.
pub(super) fn provable(
    side: &Side,
    sequence: &Sequence,
    identities: &[u64],
    from_end: bool,
    proofs: Proofs,
) -> Vec<bool> {
    repeats::provable(identities, from_end, proofs, |index| {
        canonical::step(&side.record(sequence.spots[index]), side.has_real_positions())
    })
}

fn remove(sequence: &mut Sequence, repeats: &[bool]) -> u64 {
    let before = sequence.len();
    sequence.retain(|index| !repeats[index]);
    (before - sequence.len()) as u64
}

struct Pairs<'t, 's> {
    track: &'t Track<'s>,
    level: Level,
    ledger: Ledger,
}

impl Matcher for Pairs<'_, '_> {
    fn is_same(&mut self, expected: usize, actual: usize, is_kept: bool) -> bool {
        if self.level == Level::Bytes && !self.track.has_same_bytes(expected, actual) {
            return false;
        }
        let verdict = self.track.compare(expected, actual);
        let is_same = verdict.is_same();
        if is_same && is_kept {
            self.ledger.paired(self.track, expected, actual, verdict);
        }
        is_same
    }
}
