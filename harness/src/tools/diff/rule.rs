//! The rule: whether a correct sink could have written the actual entries of an entity, given the expected ones.
//!
//! A retry goes back and then runs on to the end. So the last copies of a correct sink's entries are in the source's
//! order, and every other entry is followed by a copy of itself. Read from the end, that is one pass with no search:
//! each entry is either the next expected change, or an earlier copy of an entry that was already passed.

use std::collections::HashMap;

/// For each entry of a sequence, whether an equal one comes before it or after it.
pub(super) struct Copies(Vec<u8>);

const EARLIER: u8 = 1;
const LATER: u8 = 2;

impl Copies {
    pub(super) fn of(identities: &[u64]) -> Self {
        // Sorting takes less memory than a set of them all, and only those that recur need a map.
        let mut sorted = identities.to_vec();
        sorted.sort_unstable();
        let recurring = sorted.chunk_by(|one, other| one == other).filter(|equal| equal.len() > 1);
        let mut latest: HashMap<u64, Option<u32>, foldhash::fast::RandomState> =
            recurring.map(|equal| (equal[0], None)).collect();
        drop(sorted);
        let mut flags = vec![0; identities.len()];
        for (index, identity) in identities.iter().enumerate() {
            if let Some(earlier) = latest.get_mut(identity).and_then(|latest| latest.replace(index as u32)) {
                flags[earlier as usize] |= LATER;
                flags[index] |= EARLIER;
            }
        }
        Self(flags)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn has_earlier(&self, index: usize) -> bool {
        self.0[index] & EARLIER != 0
    }

    pub(super) fn has_later(&self, index: usize) -> bool {
        self.0[index] & LATER != 0
    }
}

/// Says whether an expected entry and an actual one, by their indexes, are the same change.
pub(super) trait Matcher {
    /// `is_kept` says that they become a pair if they are.
    fn is_same(&mut self, expected: usize, actual: usize, is_kept: bool) -> bool;
}

/// How the actual entries fit the expected ones. What is left at the start of a side is right only if the other side
/// has trimmed it away.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Fit {
    /// How many expected changes come before the first one that was found.
    pub(super) expected_left: usize,
    /// How many actual entries come before that one, and how many of those are no copy of a later entry.
    pub(super) actual_left: usize,
    pub(super) actual_left_distinct: usize,
    /// How many other actual entries are earlier copies.
    pub(super) repeats: usize,
    /// The repeats that could also be the neighbours of a lost change, if it is unknown where the sides start. Among
    /// the values T F T F, a lost T looks like a repeated F. A change that occurs only before that place rules it out.
    pub(super) unanchored: Vec<u32>,
}

/// The last actual entry that breaks the rule.
#[derive(Debug, PartialEq)]
pub(super) struct Misfit {
    pub(super) actual: usize,
}

/// Applies the rule to `expected` changes and the actual entries that `copies` describes.
pub(super) fn fit(expected: usize, copies: &Copies, matcher: &mut impl Matcher) -> Result<Fit, Misfit> {
    let mut fit = Fit { expected_left: expected, ..Fit::default() };
    // Entries that differ in a part which the expected side lacks are different changes, and each needs an expected
    // change of its own. Those from this index on are taken.
    let mut taken = expected;
    let mut follows_repeat = false;
    for actual in (0..copies.len()).rev() {
        let due = fit.expected_left.checked_sub(1);
        let is_due = due.is_some_and(|due| matcher.is_same(due, actual, true));
        let is_last_copy = !copies.has_later(actual);
        fit.expected_left -= usize::from(is_due);
        if is_last_copy {
            let mut free = (fit.expected_left..taken).rev();
            match (free.find(|index| Some(*index) == due || matcher.is_same(*index, actual, false)), due) {
                (Some(index), _) => taken = index,
                (None, Some(_)) => return Err(Misfit { actual }),
                (None, None) => {
                    taken = 0;
                    fit.actual_left_distinct += 1;
                }
            }
        }
        if due.is_none() {
            fit.actual_left += 1;
        } else if is_due {
            if is_last_copy && !follows_repeat {
                fit.unanchored.clear();
            }
            follows_repeat = false;
        } else {
            fit.repeats += 1;
            fit.unanchored.push(actual as u32);
            follows_repeat = true;
        }
    }
    Ok(fit)
}
