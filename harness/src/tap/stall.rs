//! A stall, which lasts until the subject sends a command again.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};

use super::Command;
use super::plan::{Firing, Rank};

pub(super) struct Stall {
    /// The place in the log of the command at which the connection went silent.
    pub(super) from: usize,
    /// The fingerprints of the commands whose return ends it.
    sent: HashSet<u64>,
}

impl Stall {
    pub(super) fn new(from: usize, firing: &Firing, log: &[Command]) -> Self {
        let first = log.partition_point(|command| command.arrived < firing.set_at).min(from);
        // A sweep's stall may meet a retry, whose commands have all come once on an earlier connection.
        let counted = log[first..]
            .iter()
            .filter(|earlier| firing.rank != Rank::Sweep || earlier.connection == log[from].connection);
        Self { from, sent: counted.map(fingerprint).collect() }
    }

    /// Notes a command on any connection, and returns whether it is a retry.
    pub(super) fn is_ended_by(&mut self, command: &Command, log: &[Command]) -> bool {
        command.args[0].eq_ignore_ascii_case(&log[self.from].args[0]) && !self.sent.insert(fingerprint(command))
    }
}

/// A hash that is the same for a command and its retry, even if the retry has a new timestamp or reordered JSON
/// members. A collision only ends a stall early, which cannot fail a correct subject.
fn fingerprint(command: &Command) -> u64 {
    const TIMESTAMP_DIGITS: usize = 13;
    let mut counts = [0u32; 256];
    for run in command.args.iter().flat_map(|arg| arg.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())) {
        if !(run[0].is_ascii_digit() && run.len() == TIMESTAMP_DIGITS) {
            run.iter().for_each(|byte| counts[usize::from(*byte)] += 1);
        }
    }
    let mut hasher = DefaultHasher::new();
    counts.into_iter().for_each(|count| hasher.write_u32(count));
    hasher.finish()
}
