//! What a run must know about a worker, beyond how to start it.

use std::time::Duration;

use super::SideCommand;
use crate::system::processes::Signal;

/// The field of a stream's entry that holds the event, unless the profile names another.
pub(super) const DEFAULT_FIELD: &str = "text";

/// How events are put where the worker fetches them.
#[derive(Clone)]
pub(crate) enum Queue {
    Stream {
        key: String,
        field: String,
    },
    List {
        key: String,
    },
    /// The profile's `send`: a delivery driver, which writes a library's own format.
    Driver(SideCommand),
}

#[derive(Clone)]
pub(crate) struct WorkerSettings {
    pub(crate) queue: Queue,
    pub(crate) stop_signal: Signal,
    pub(crate) redelivers_within: Option<Duration>,
    pub(crate) at_most_once: bool,
    /// Globs for the keys where the worker puts the events that it gives up on.
    pub(crate) parked: Vec<String>,
}

impl WorkerSettings {
    pub(super) fn new(queue: Queue) -> Self {
        Self { queue, stop_signal: Signal::Terminate, redelivers_within: None, at_most_once: false, parked: Vec::new() }
    }

    /// Each option that is given replaces its setting. The queue is settled earlier, since there must be one.
    pub(super) fn with_options(mut self, options: &WorkerOptions) -> Self {
        self.redelivers_within = options.redelivers_within.or(self.redelivers_within);
        self.at_most_once |= options.at_most_once;
        if !options.parked.is_empty() {
            self.parked.clone_from(&options.parked);
        }
        self
    }
}

/// The options of a run that apply only to a worker.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct WorkerOptions {
    pub(crate) stream: Option<String>,
    pub(crate) list: Option<String>,
    pub(crate) redelivers_within: Option<Duration>,
    pub(crate) at_most_once: bool,
    pub(crate) parked: Vec<String>,
}

impl WorkerOptions {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn has_queue(&self) -> bool {
        self.stream.is_some() || self.list.is_some()
    }

    pub(super) fn queue(&self, field: &str) -> Option<Queue> {
        match &self.stream {
            Some(key) => Some(Queue::Stream { key: key.clone(), field: field.into() }),
            None => self.list.clone().map(|key| Queue::List { key }),
        }
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        if self.stream.is_some() && self.list.is_some() {
            return Err("--stream and --list both say where the events go; give only one");
        }
        if self.stream.iter().chain(&self.list).any(String::is_empty) {
            return Err("--stream and --list take a key, such as events");
        }
        if !self.parked.iter().all(|glob| is_key_glob(glob)) {
            return Err("--parked takes a key or a glob, such as dead or 'failed:*'");
        }
        Ok(())
    }
}

/// Whether it can name keys for all events.
pub(super) fn is_key_glob(glob: &str) -> bool {
    !glob.is_empty() && !glob.contains("{token}")
}
