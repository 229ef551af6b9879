//! Counting entries, and remembering the first few.

use crate::model::escape::printable;
use crate::tools::streams::Id;

/// How many of the first entries a tally lists.
const NAMED: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    /// The earliest entries, each with its problem.
    pub(crate) first: Vec<(Id, String)>,
}

impl Tally {
    pub(super) fn add(&mut self, id: Id, problem: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < NAMED {
            self.first.push((id, problem()));
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.first.extend(other.first);
        self.first.sort();
        self.first.truncate(NAMED);
    }

    /// A line for each of the first entries.
    pub(super) fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> =
            self.first.iter().map(|(id, problem)| format!("{id}  {}", printable(problem))).collect();
        let more = self.count - self.first.len() as u64;
        if more > 0 {
            lines.push(format!("and {more} more"));
        }
        lines
    }
}
