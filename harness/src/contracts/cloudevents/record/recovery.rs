//! What faults have done to one subscription.

use std::collections::HashSet;

use crate::tap::tick;

#[derive(Default)]
pub(crate) struct Recovery {
    has_ended: bool,
    last_error_at: Option<u64>,
    faults_survived: usize,
    excused: HashSet<usize>,
}

impl Recovery {
    /// Whether the subscription gives only errors.
    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub(crate) fn mark_ended(&mut self) {
        self.has_ended = true;
    }

    /// The tap's tick when the subscription last gave an error.
    pub(crate) fn last_error_at(&self) -> Option<u64> {
        self.last_error_at
    }

    pub(crate) fn note_error(&mut self) {
        self.last_error_at = Some(tick());
    }

    /// How many faults had fired when the subscription last showed that it works.
    pub(crate) fn faults_survived(&self) -> usize {
        self.faults_survived
    }

    pub(crate) fn set_faults_survived(&mut self, faults: usize) {
        self.faults_survived = faults;
    }

    /// The events that the subscription need not deliver, but still may.
    pub(crate) fn excused(&self) -> &HashSet<usize> {
        &self.excused
    }

    pub(crate) fn excuse(&mut self, index: usize) {
        self.excused.insert(index);
    }

    pub(crate) fn remove_excuse(&mut self, index: usize) {
        self.excused.remove(&index);
    }
}
