//! Finds the copies in a sequence that are provably repeats, and so no changes of their own.
//!
//! The expected side may hold repeats too: a server its sink's retries, and a capture the transactions that were sent
//! again after a restart. A copy that is not proved here stays, and the other side must have it.
//!
//! A stream is read from its end, since a retry runs on to the end. A capture is read from its start, since it may have
//! been stopped at any point. Below, "before" and "next" follow the direction of reading.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use super::rule::Copies;

/// What the proofs need to know of one entry.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    /// A hash of its transaction and its position in the log. The changes of one unit follow each other.
    pub(super) unit: Option<u64>,
    /// Whether its unit cannot hold two equal changes.
    pub(super) is_single: bool,
    /// It changes when a capture begins a transaction.
    pub(super) begun: u32,
    pub(super) effect: Effect,
}

/// What a change does to a row, which is given as the hash of its key.
#[derive(Clone, Copy, Default)]
pub(super) enum Effect {
    Inserts(u64),
    Deletes(u64),
    /// An update whose before image shows that it gave the row another value.
    Alters(u64),
    Updates(u64),
    /// A truncate, or a change with no key.
    #[default]
    Unknown,
}

/// Which proofs are used. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Proofs {
    /// A copy that lies among the changes of another transaction, or has the position of its original.
    Order,
    /// A transaction that was begun twice, and has the same changes both times.
    Resumption,
    /// A change that cannot happen twice in a row, such as the insert of one key.
    Rows,
}

/// For each entry, whether it is a repeat. `step` is called only between two copies.
pub(super) fn provable(
    identities: &[u64],
    from_end: bool,
    proofs: Proofs,
    mut step: impl FnMut(usize) -> Step,
) -> Vec<bool> {
    let copies = Copies::of(identities);
    let mut repeats = vec![false; identities.len()];
    let mut units = Units::default();
    let mut rows = Rows::default();
    // How many of the entries that were read have a copy still to come.
    let mut open = 0;
    for count in 0..identities.len() {
        let index = if from_end { identities.len() - 1 - count } else { count };
        let is_copy = if from_end { copies.has_later(index) } else { copies.has_earlier(index) };
        let recurs = if from_end { copies.has_earlier(index) } else { copies.has_later(index) };
        if open == 0 && !recurs {
            continue;
        }
        open = open + usize::from(recurs) - usize::from(is_copy);
        let entry = Entry { identity: identities[index], is_copy, recurs, step: step(index) };
        repeats[index] = units.is_repeat(&entry, proofs) || proofs >= Proofs::Rows && rows.is_repeat(&entry);
        if open == 0 {
            units = Units::default();
            rows = Rows::default();
        }
    }
    repeats
}

struct Entry {
    identity: u64,
    /// Whether an equal entry was read before it, and whether one is still to come.
    is_copy: bool,
    recurs: bool,
    step: Step,
}

#[derive(Default)]
struct Units {
    current: Option<u64>,
    begun: u32,
    /// The entries of the current unit that are not proved to be repeats.
    kept: Vec<u64>,
    passed: HashSet<u64, RandomState>,
    /// Whether repeats of a passed unit have come since the last entry of the current one.
    is_interrupted: bool,
    /// While the current unit is read for a second time, the entries of `kept` that it has not repeated yet.
    unrepeated: std::ops::Range<usize>,
}

impl Units {
    fn is_repeat(&mut self, entry: &Entry, proofs: Proofs) -> bool {
        let may_resume = entry.is_copy && proofs >= Proofs::Resumption;
        let Some(unit) = entry.step.unit else { return may_resume && self.is_interrupted };
        if self.current != Some(unit) {
            self.is_interrupted = entry.is_copy && self.passed.contains(&unit);
            if self.is_interrupted {
                return true;
            }
            self.passed.extend(self.current.replace(unit));
            self.kept.clear();
        }
        if self.is_interrupted || self.begun != entry.step.begun || self.kept.is_empty() {
            self.unrepeated = 0..self.kept.len();
            self.is_interrupted = false;
            self.begun = entry.step.begun;
        }
        if entry.step.is_single && self.kept == [entry.identity] {
            return true;
        }
        if may_resume && self.unrepeated.any(|index| self.kept[index] == entry.identity) {
            return true;
        }
        self.unrepeated = 0..0;
        self.kept.push(entry.identity);
        false
    }
}

#[derive(Default)]
struct Rows {
    /// The last change of each row, if a copy of it is still to come.
    last: HashMap<u64, Last, RandomState>,
    /// How many changes may have removed a row without naming it. An update can, by changing its key.
    removals: u64,
}

struct Last {
    identity: u64,
    removals: u64,
}

impl Rows {
    fn is_repeat(&mut self, entry: &Entry) -> bool {
        let effect = entry.step.effect;
        self.removals += u64::from(!matches!(effect, Effect::Inserts(_) | Effect::Deletes(_)));
        let (Effect::Inserts(row) | Effect::Deletes(row) | Effect::Alters(row) | Effect::Updates(row)) = effect else {
            return false;
        };
        let last = self.last.remove(&row).filter(|last| last.identity == entry.identity);
        if entry.recurs {
            self.last.insert(row, Last { identity: entry.identity, removals: self.removals });
        }
        last.is_some_and(|last| match effect {
            Effect::Inserts(_) => last.removals == self.removals,
            Effect::Deletes(_) | Effect::Alters(_) => true,
            Effect::Updates(_) | Effect::Unknown => false,
        })
    }
}
