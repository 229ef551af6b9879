//! One subscription of the client: its options, what it has delivered, and what it was told to acknowledge.

use std::collections::HashMap;

use serde::Deserialize;

use super::recovery::Recovery;
use crate::contracts::cloudevents::event::Members;
use crate::contracts::cloudevents::scenario::Arrival;
use crate::tap::tick;

/// One element of the answer to `next`.
#[derive(Deserialize)]
pub(crate) struct Delivery {
    pub(crate) event: Members,
    pub(crate) token: Option<String>,
}

/// A delivery that has been identified and has passed the checks.
pub(crate) struct Received {
    /// Its index among the scenario's events.
    pub(crate) index: usize,
    pub(crate) event: Members,
    pub(crate) token: Option<String>,
    /// None for a repeat, which a member may get by claiming its own entries (CEO-13).
    pub(crate) arrival: Option<Arrival>,
    pub(crate) tick: u64,
}

pub(crate) struct Subscriber {
    name: String,
    sources: Vec<String>,
    options: Members,
    is_open: bool,
    received: Vec<Received>,
    ack_requested_at: HashMap<usize, u64>,
    recovery: Recovery,
}

impl Subscriber {
    pub(crate) fn new(name: &str, sources: Vec<String>, options: Members, is_open: bool) -> Self {
        Self {
            name: name.to_owned(),
            sources,
            options,
            is_open,
            received: Vec::new(),
            ack_requested_at: HashMap::new(),
            recovery: Recovery::default(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Its channels, patterns or streams.
    pub(crate) fn sources(&self) -> &[String] {
        &self.sources
    }

    pub(crate) fn group(&self) -> Option<&str> {
        self.option("group")
    }

    pub(crate) fn consumer(&self) -> Option<&str> {
        self.option("consumer")
    }

    pub(crate) fn is_at_least_once(&self) -> bool {
        self.option("delivery") == Some("at-least-once")
    }

    fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name)?.as_str()
    }

    /// False once it has left, and when it was refused.
    pub(crate) fn is_open(&self) -> bool {
        self.is_open
    }

    pub(crate) fn mark_closed(&mut self) {
        self.is_open = false;
    }

    /// A position in this list is the delivery number that `ack` uses.
    pub(crate) fn received(&self) -> &[Received] {
        &self.received
    }

    pub(crate) fn has_received(&self, index: usize) -> bool {
        self.received.iter().any(|received| received.index == index)
    }

    pub(crate) fn add_delivery(&mut self, index: usize, delivery: Delivery, arrival: Option<Arrival>) {
        self.received.push(Received { index, event: delivery.event, token: delivery.token, arrival, tick: tick() });
    }

    /// The tap's tick when it was first told to acknowledge this event.
    pub(crate) fn ack_requested_at(&self, index: usize) -> Option<u64> {
        self.ack_requested_at.get(&index).copied()
    }

    pub(crate) fn note_ack_request(&mut self, index: usize) {
        self.ack_requested_at.entry(index).or_insert_with(tick);
    }

    pub(crate) fn recovery(&self) -> &Recovery {
        &self.recovery
    }

    pub(crate) fn recovery_mut(&mut self) -> &mut Recovery {
        &mut self.recovery
    }
}
