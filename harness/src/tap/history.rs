//! The log of a scenario that may send any number of commands: reading it from elsewhere, and keeping it small.

use std::sync::Arc;

use bytes::Bytes;

use super::state::State;
use super::{Command, Shared, Tap};

/// After this much traffic, older commands lose their arguments.
const KEPT_BYTES: usize = 32 << 20;
/// An attempt looks at every connection, so it is not made for each command.
const BYTES_BETWEEN_ATTEMPTS: usize = 1 << 20;
/// Commands that were refused or never answered explain a failure, so the first of them stay whole.
const KEPT_FAILURES: usize = 20_000;

#[derive(Default)]
pub(super) struct Forgetting {
    /// The commands before this one have been shortened.
    pub(super) done: usize,
    kept_failures: usize,
    /// After an attempt that shortened nothing, the amount of traffic at which to try again.
    retry_at: usize,
}

/// Reads a tap's log without borrowing the tap.
#[derive(Clone)]
pub(crate) struct Watcher(Arc<Shared>);

impl Watcher {
    pub(crate) fn inspect<T>(&self, look: impl FnOnce(&[Command]) -> T) -> T {
        self.0.read(|state| look(&state.log))
    }

    /// How many connections the subject has opened.
    pub(crate) fn connections(&self) -> usize {
        self.0.read(|state| state.connections)
    }

    /// Whether a blocked read of a connection that has ended could still take an element from the server.
    pub(crate) fn has_abandoned_command(&self) -> bool {
        self.0.read(|state| state.has_abandoned_command())
    }

    pub(crate) fn has_forgotten(&self) -> bool {
        self.0.read(|state| state.forgetting.as_ref().is_some_and(|forgetting| forgetting.done > 0))
    }
}

impl Tap {
    pub(crate) fn watcher(&self) -> Watcher {
        Watcher(self.shared.clone())
    }

    /// Records all of each reply on later connections, and not only its start.
    pub(crate) fn keep_whole_replies(&self) {
        self.shared.update(|state| state.keeps_whole_replies = true);
    }

    /// Lifts the limits on a scenario's total bytes and connections. Old commands keep only their names instead, and
    /// only the limit on open files bounds the connections.
    pub(crate) fn forget_old_commands(&self) {
        self.shared.update(|state| state.forgetting = Some(Forgetting::default()));
    }
}

impl State {
    /// A proxy's connection needs its commands only until they are answered.
    pub(super) fn forget_if_idle(&mut self) {
        if self.steering.is_some() && self.links.values().all(|link| link.is_idle()) {
            self.log.clear();
            self.recorded_bytes = 0;
        }
    }

    pub(super) fn forget_if_full(&mut self) {
        let Some(forgetting) = &mut self.forgetting else { return };
        if self.recorded_bytes <= KEPT_BYTES.max(forgetting.retry_at) {
            return;
        }
        // The later half stays, and with it every command that a connection has yet to deal with.
        let in_use = self.links.values().filter_map(|link| link.first_in_use()).min().unwrap_or(usize::MAX);
        let end = in_use.min(forgetting.done.midpoint(self.log.len())).max(forgetting.done);
        for command in &mut self.log[forgetting.done..end] {
            let is_plain = command.succeeded() && command.answered.is_some();
            // A copy, since a slice would keep the whole buffer that it was read into.
            let kept = if is_plain || forgetting.kept_failures >= KEPT_FAILURES { 1 } else { command.args.len() };
            forgetting.kept_failures += usize::from(!is_plain);
            command.args = command.args[..kept].iter().map(|arg| Bytes::copy_from_slice(arg)).collect();
            if is_plain {
                command.reply = Some(Bytes::from_static(b"+(no longer kept)\r\n"));
            }
        }
        // If nothing could be shortened, the count goes on towards the limit.
        if end > forgetting.done {
            self.recorded_bytes /= 2;
            forgetting.retry_at = 0;
        } else {
            forgetting.retry_at = self.recorded_bytes + BYTES_BETWEEN_ATTEMPTS;
        }
        forgetting.done = end;
    }
}
