//! A whole scenario, read ahead: what the sink is opened with, and each write with its expected result.

use super::write::Write;
use crate::contract::shared::changes::{Expectation, InputChange, Setup};

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) setup: Setup,
    /// The position of the step that opens the sink.
    pub(crate) connecting_step: Option<usize>,
    pub(crate) connecting: Expectation,
    pub(crate) sweeps_connecting: bool,
    pub(crate) writes: Vec<Write>,
}

impl Plan {
    /// The change with this number, after the position of its write.
    pub(crate) fn change(&self, number: usize) -> Option<(usize, &InputChange)> {
        let index = self.writes.partition_point(|write| write.first_number <= number).checked_sub(1)?;
        Some((index, self.writes[index].changes.get(number - self.writes[index].first_number)?))
    }

    /// For a step that checks the last entry, while the plan has only the writes before that step.
    pub(crate) fn require_last_entry(&self) -> Result<(), &'static str> {
        if self.writes.iter().any(|write| write.entries > 0 && write.expectation != Expectation::Fails) {
            return Ok(());
        }
        Err("there is no last entry: no earlier write appends one")
    }

    /// The number of the change that would follow the last write.
    pub(super) fn next_number(&self) -> usize {
        self.writes.last().map_or(1, |write| write.first_number + write.changes.len())
    }
}
