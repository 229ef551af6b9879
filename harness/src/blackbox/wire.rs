//! What the tap shows of the events. It sets the pace and times the faults.

use std::collections::HashMap;
use std::time::Instant;

use super::ledger::Ledger;
use super::stored::Trimming;
use super::writes::Writes;
use crate::tap::{Command, Watcher};

pub(super) struct Wire {
    pub(super) tap: Watcher,
    pub(super) writes: Writes,
    pub(super) trimming: Trimming,
    pub(super) progress: Progress,
    ledger: Ledger,
    /// A worker's progress is that of its handler, whatever its commands are.
    pub(super) follows_handler: bool,
    /// How many commands have been looked at.
    seen: usize,
    /// The commands that carry events and have no reply yet, and the `EXEC`s among them.
    unanswered: Vec<Carrier>,
    /// The events in each connection's open transaction.
    queued: HashMap<u64, Vec<usize>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The number after the last event that a command has carried. It stays 0 if the program encodes its events.
    pub(super) written: usize,
    /// How many events have been written as the latest so far.
    pub(super) count: usize,
    pub(super) last_write: Option<Instant>,
    /// How many different events Redis has accepted.
    pub(super) accepted: usize,
    /// When Redis last accepted an event that it had not accepted before.
    pub(super) last_accepted: Option<Instant>,
}

struct Carrier {
    /// The command's position in the tap's log.
    index: usize,
    events: Vec<usize>,
}

impl Wire {
    pub(super) fn new(tap: Watcher, ledger: &Ledger) -> Self {
        Self {
            tap,
            writes: Writes::unknown(&ledger.tokens),
            trimming: Trimming::default(),
            progress: Progress::default(),
            ledger: ledger.clone(),
            follows_handler: false,
            seen: 0,
            unanswered: Vec::new(),
            queued: HashMap::new(),
        }
    }

    pub(super) fn shows_events(&self) -> bool {
        self.progress.written > 0
    }

    /// Takes in the commands and replies that have come since the last call.
    pub(super) fn catch_up(&mut self) {
        if self.follows_handler {
            let work = &self.ledger.lock().work;
            self.progress = Progress {
                written: work.after_last_done(),
                count: work.done_count,
                last_write: work.last_call,
                accepted: work.done_count,
                last_accepted: work.last_call,
            };
            return;
        }
        // A copy, so that the tap is not locked during the search for tokens.
        let new = self.tap.inspect(|commands| commands[self.seen..].to_vec());
        let given = self.ledger.len();
        for command in new {
            self.trimming.observe(&command);
            let mut events = self.ledger.tokens.find(&command.args[1..]);
            events.retain(|event| *event < given);
            for event in &events {
                let times = &mut self.ledger.lock().record.events[*event].times_written;
                *times = times.saturating_add(1);
                if *event >= self.progress.written {
                    self.progress.written = event + 1;
                    self.progress.count += 1;
                }
            }
            if !events.is_empty() || (!self.shows_events() && self.writes.includes(&command)) {
                self.progress.last_write = Some(command.time);
            }
            if !events.is_empty() || command.is("EXEC") {
                self.unanswered.push(Carrier { index: self.seen, events });
            }
            self.seen += 1;
        }
        self.tap.clone().inspect(|commands| {
            for carrier in std::mem::take(&mut self.unanswered) {
                self.take_reply(&commands[carrier.index], carrier);
            }
        });
    }

    fn take_reply(&mut self, command: &Command, carrier: Carrier) {
        let Some(reply) = &command.reply else { return self.unanswered.push(carrier) };
        let mut events = carrier.events;
        if reply.starts_with(b"+QUEUED") {
            return self.queued.entry(command.connection).or_default().append(&mut events);
        }
        if command.is("EXEC") {
            events = self.queued.remove(&command.connection).unwrap_or_default();
            let is_aborted = reply.starts_with(b"*-1") || reply.starts_with(b"_");
            if is_aborted || memchr::memmem::find(reply, b"\r\n-").is_some() {
                return;
            }
        }
        if !command.succeeded() {
            return;
        }
        let time = self.ledger.time_of(command.time);
        let record = &mut self.ledger.lock().record;
        for event in events {
            if record.events[event].accepted.is_none() {
                record.events[event].accepted = Some(time);
                self.progress.accepted += 1;
                self.progress.last_accepted = Some(command.time);
            }
        }
    }
}
