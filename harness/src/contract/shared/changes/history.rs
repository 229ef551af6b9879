//! The writes of a plan that have been made, and the result of each.

use std::ops::Range;
use std::sync::Arc;

use super::plan::{Plan, Write};
use super::setup::Setup;
use crate::contract::shared::clock::Window;

pub(crate) struct WriteResult {
    /// The tap's tick at the start of the write.
    pub(crate) began: u64,
    /// The tap's tick when the sink answered.
    pub(crate) ended: u64,
    pub(crate) window: Window,
    pub(crate) succeeded: bool,
    /// Whether DLV-5 allows the write to repeat entries.
    pub(crate) may_repeat: bool,
}

impl WriteResult {
    /// Whether some of its commands may arrive during the next write.
    pub(crate) fn may_have_late_commands(&self) -> bool {
        !self.succeeded || self.may_repeat
    }
}

pub(crate) struct History {
    plan: Arc<Plan>,
    results: Vec<WriteResult>,
}

impl History {
    pub(crate) fn new(plan: Arc<Plan>) -> Self {
        Self { plan, results: Vec::new() }
    }

    pub(crate) fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.plan.setup
    }

    /// Adds the result of the plan's next write.
    pub(crate) fn record(&mut self, result: WriteResult) {
        self.results.push(result);
    }

    /// The writes that have been made.
    pub(crate) fn writes(&self) -> &[Write] {
        &self.plan.writes[..self.results.len()]
    }

    /// One for each of [`History::writes`].
    pub(crate) fn results(&self) -> &[WriteResult] {
        &self.results
    }

    /// The positions in the plan of the writes that the next sending step makes.
    pub(crate) fn next_step(&self) -> Range<usize> {
        let first = self.results.len();
        let rest = &self.plan.writes[first..];
        let count = rest.iter().take_while(|write| write.step == rest[0].step).count();
        first..first + count
    }

    /// The position of the last write that began before this tick.
    pub(crate) fn write_at(&self, tick: u64) -> Option<usize> {
        self.results.partition_point(|result| result.began < tick).checked_sub(1)
    }

    pub(crate) fn may_have_repeats(&self) -> bool {
        self.results.iter().any(|result| result.may_repeat)
    }

    /// The numbers, from 1, of the writes that the sink has refused.
    pub(crate) fn refused_writes(&self) -> Vec<usize> {
        (1..).zip(&self.results).filter(|(_, result)| !result.succeeded).map(|(number, _)| number).collect()
    }
}
