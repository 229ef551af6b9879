//! Pairs the equal symbols of two sequences, in order. It only explains a difference: `rule` has already found it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use foldhash::fast::RandomState;
use similar::DiffOp;
use similar::algorithms::{Capture, myers};

/// An index of each side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Link {
    pub(super) expected: u32,
    pub(super) actual: u32,
}

/// `is_trimmed` says that the actual side may start later. Each link has the latest actual entry that it can have.
pub(super) fn align(expected: &[u64], actual: &[u64], is_trimmed: bool) -> Vec<Link> {
    let mut aligner = Aligner { expected, actual, is_trimmed, links: Vec::new() };
    let shortest = expected.len().min(actual.len());
    let prefix =
        if is_trimmed { 0 } else { expected.iter().zip(actual).take_while(|(one, other)| one == other).count() };
    let from_end = expected.iter().rev().zip(actual.iter().rev()).take(shortest - prefix);
    let suffix = from_end.take_while(|(one, other)| one == other).count();
    aligner.link_run(0, 0, prefix);
    aligner.middle(prefix..expected.len() - suffix, prefix..actual.len() - suffix);
    aligner.link_run(expected.len() - suffix, actual.len() - suffix, suffix);
    aligner.move_to_end();
    aligner.links
}

struct Aligner<'a> {
    expected: &'a [u64],
    actual: &'a [u64],
    is_trimmed: bool,
    links: Vec<Link>,
}

impl Aligner<'_> {
    fn link(&mut self, expected: usize, actual: usize) {
        self.links.push(Link { expected: expected as u32, actual: actual as u32 });
    }

    fn link_run(&mut self, expected: usize, actual: usize, length: usize) {
        (0..length).for_each(|offset| self.link(expected + offset, actual + offset));
    }

    fn middle(&mut self, mut expected: Range<usize>, mut actual: Range<usize>) {
        for anchor in self.anchors(expected.clone(), actual.clone()) {
            self.between(expected.start..anchor.expected as usize, actual.start..anchor.actual as usize);
            self.links.push(anchor);
            expected.start = anchor.expected as usize + 1;
            actual.start = anchor.actual as usize + 1;
        }
        self.between(expected, actual);
    }

    /// The longest chain of the symbols that are expected only once. A retry of any length costs it nothing, and would
    /// exhaust the search of a general algorithm.
    fn anchors(&self, expected: Range<usize>, actual: Range<usize>) -> Vec<Link> {
        let mut only = HashMap::<u64, Option<u32>, RandomState>::default();
        for index in expected {
            only.entry(self.expected[index]).and_modify(|known| *known = None).or_insert(Some(index as u32));
        }
        let candidates: Vec<_> = actual
            .filter_map(|index| Some(Link { expected: (*only.get(&self.actual[index])?)?, actual: index as u32 }))
            .collect();
        drop(only);
        // `starts[n]` is the candidate that starts the best chain of n + 1 links. Built from the end, the chain leaves
        // out the later of two entries that have changed places.
        let mut starts = Vec::<u32>::new();
        let mut next = vec![None; candidates.len()];
        for (index, link) in candidates.iter().enumerate().rev() {
            let length = starts.partition_point(|start| candidates[*start as usize].expected > link.expected);
            next[index] = length.checked_sub(1).map(|shorter| starts[shorter]);
            match starts.get_mut(length) {
                Some(start) => *start = index as u32,
                None => starts.push(index as u32),
            }
        }
        let chain = std::iter::successors(starts.last().copied(), |index| next[*index as usize]);
        chain.map(|index| candidates[index as usize]).collect()
    }

    fn between(&mut self, expected: Range<usize>, actual: Range<usize>) {
        if expected.is_empty() || actual.is_empty() {
            return;
        }
        let old = Common::of(self.expected, expected.clone(), &self.actual[actual.clone()]);
        let new = Common::of(self.actual, actual, &self.expected[expected]);
        // Where changes were only lost or only repeated, this is exact and takes one pass.
        if let Some(places) = embed(&new.symbols, &old.symbols) {
            let links = places.into_iter().zip(new.indexes);
            self.links.extend(links.map(|(place, actual)| Link { expected: old.indexes[place], actual }));
        } else if let Some(places) = embed(&old.symbols, &new.symbols) {
            let links = places.into_iter().zip(old.indexes);
            self.links.extend(links.map(|(place, expected)| Link { expected, actual: new.indexes[place] }));
        } else {
            let mut edits = Capture::new();
            let Ok(()) =
                myers::diff(&mut edits, &old.symbols, 0..old.symbols.len(), &new.symbols, 0..new.symbols.len());
            for edit in edits.into_ops() {
                let DiffOp::Equal { old_index, new_index, len } = edit else { continue };
                let links = old.indexes[old_index..].iter().zip(&new.indexes[new_index..]).take(len);
                self.links.extend(links.map(|(&expected, &actual)| Link { expected, actual }));
            }
        }
    }

    /// The earlier copies are the repeats, and the earliest changes are the ones that were trimmed away.
    fn move_to_end(&mut self) {
        let mut expected_end = self.expected.len();
        let mut actual_end = self.actual.len();
        for link in self.links.iter_mut().rev() {
            let symbol = self.actual[link.actual as usize];
            actual_end = self.actual[..actual_end].iter().rposition(|own| *own == symbol).unwrap_or(0);
            link.actual = actual_end as u32;
            if self.is_trimmed {
                expected_end = self.expected[..expected_end].iter().rposition(|own| *own == symbol).unwrap_or(0);
                link.expected = expected_end as u32;
            }
        }
    }
}

/// The symbols in a range of one side that the other side has too, and their indexes.
struct Common {
    symbols: Vec<u64>,
    indexes: Vec<u32>,
}

impl Common {
    fn of(side: &[u64], range: Range<usize>, other: &[u64]) -> Self {
        let mut known = HashSet::<u64, RandomState>::default();
        other.iter().for_each(|symbol| _ = known.insert(*symbol));
        let indexes: Vec<_> = range.filter(|index| known.contains(&side[*index])).map(|index| index as u32).collect();
        Self { symbols: indexes.iter().map(|index| side[*index as usize]).collect(), indexes }
    }
}

/// Where each symbol of `part` is in `whole`, if it is a subsequence.
fn embed(part: &[u64], whole: &[u64]) -> Option<Vec<usize>> {
    let mut places = 0..whole.len();
    part.iter().map(|symbol| places.find(|place| whole[*place] == *symbol)).collect()
}
