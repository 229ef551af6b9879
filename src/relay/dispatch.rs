//! Gives each package to the clients that should have it, in rounds, until no failed push is left.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use bytes::Bytes;
use futures_util::future::join_all;

use super::config::Mode;
use super::files::Counts;
use super::filter::pass;
use super::limits::Gate;
use super::link::Link;
use super::target::{Mark, Target};
use super::{Config, Log};

pub(super) struct Dispatcher<'a> {
    config: &'a Config,
    targets: Vec<Target<'a>>,
    /// For each client of the file, its place in `targets` and its gate.
    clients: Vec<(usize, Option<Gate>)>,
    turn: usize,
    counts: &'a Counts,
    log: &'a Log,
}

/// A package that has passed the root filter.
struct Parcel {
    package: Bytes,
    /// The clients that have neither declined it nor had it accepted by Redis.
    waiting: Vec<bool>,
    delivered: bool,
}

enum Answer {
    Queued,
    Declined,
    Unreachable,
}

impl<'a> Dispatcher<'a> {
    pub(super) fn new(config: &'a Config, counts: &'a Counts, log: &'a Log) -> Self {
        let mut targets: Vec<Target> = Vec::new();
        let clients = config.clients.iter().map(|client| {
            let shared = targets.iter().position(|target| target.link.list.is_same_as(&client.list));
            let place = shared.unwrap_or_else(|| {
                targets.push(Target::new(Link::new(&client.list, log)));
                targets.len() - 1
            });
            (place, client.limits.map(Gate::new))
        });
        Self { config, clients: clients.collect(), targets, turn: 0, counts, log }
    }

    /// Returns once each package is delivered or dropped by rule. With no packages it still applies the limits.
    pub(super) async fn dispatch(&mut self, packages: &[Bytes]) {
        let passed = packages.iter().filter_map(|package| pass(self.config.filter.as_ref(), package));
        let mut parcels: Vec<_> = passed
            .map(|package| Parcel { package, waiting: vec![true; self.clients.len()], delivered: false })
            .collect();
        self.counts.dropped.fetch_add((packages.len() - parcels.len()) as u64, Relaxed);
        loop {
            self.targets.iter_mut().for_each(Target::begin_round);
            let resting = self.failed().count();
            self.round(&mut parcels).await;
            parcels.retain(|parcel| {
                let settled =
                    !parcel.waiting.contains(&true) || (parcel.delivered && self.config.mode == Mode::Spreader);
                let count = if parcel.delivered { &self.counts.outgoing } else { &self.counts.dropped };
                count.fetch_add(settled.into(), Relaxed);
                !settled
            });
            if parcels.is_empty() {
                return;
            }
            // After a new failure a spreader can turn to its other clients at once.
            let retry_at = self.failed().filter_map(|target| target.link.retry_at()).min();
            if let Some(time) = retry_at.filter(|_| self.failed().count() == resting) {
                tokio::time::sleep_until(time).await;
            }
        }
    }

    fn failed(&self) -> impl Iterator<Item = &Target<'a>> {
        self.targets.iter().filter(|target| target.has_failed())
    }

    async fn round(&mut self, parcels: &mut [Parcel]) {
        for client in 0..self.clients.len() {
            self.apply_limits(client).await;
        }
        for (index, parcel) in parcels.iter_mut().enumerate() {
            match self.config.mode {
                Mode::Replicant => self.replicate(index, parcel).await,
                Mode::Spreader => self.spread(index, parcel).await,
            }
        }
        for Mark { parcel, client } in join_all(self.targets.iter_mut().map(Target::end_round)).await.concat() {
            parcels[parcel].waiting[client] = false;
            parcels[parcel].delivered = true;
        }
    }

    async fn replicate(&mut self, index: usize, parcel: &mut Parcel) {
        for (client, waiting) in parcel.waiting.iter_mut().enumerate().filter(|(_, waiting)| **waiting) {
            *waiting = !matches!(self.offer(Mark { parcel: index, client }, &parcel.package).await, Answer::Declined);
        }
    }

    async fn spread(&mut self, index: usize, parcel: &mut Parcel) {
        for _ in 0..self.clients.len() {
            let client = self.turn;
            self.turn = (client + 1) % self.clients.len();
            let answer = self.offer(Mark { parcel: index, client }, &parcel.package).await;
            parcel.waiting[client] = !matches!(answer, Answer::Declined);
            if matches!(answer, Answer::Queued) {
                return;
            }
        }
    }

    async fn offer(&mut self, mark: Mark, package: &Bytes) -> Answer {
        let Some(copy) = pass(self.config.clients[mark.client].filter.as_ref(), package) else {
            return Answer::Declined;
        };
        self.apply_limits(mark.client).await;
        let (place, gate) = &mut self.clients[mark.client];
        let target = &mut self.targets[*place];
        if target.has_failed() {
            Answer::Unreachable
        } else if gate.as_mut().is_none_or(Gate::offer) {
            target.queue(mark, copy);
            Answer::Queued
        } else {
            Answer::Declined
        }
    }

    /// Measures the client's list when that is due. A failure shows in the target.
    async fn apply_limits(&mut self, client: usize) {
        let (place, Some(gate)) = &mut self.clients[client] else { return };
        let target = &mut self.targets[*place];
        if target.has_failed() || !gate.is_due(Instant::now(), target.estimate()) {
            return;
        }
        let was_closed = gate.is_closed();
        let mut length = target.measure().await;
        while let Some(surplus @ 1..) = length.map(|length| gate.measure(Instant::now(), length)) {
            length = target.delete(surplus).await;
            self.counts.deleted.fetch_add(length.map_or(0, |_| surplus), Relaxed);
        }
        if gate.is_closed() != was_closed {
            let news =
                if was_closed { "is below its softlimit again" } else { "is at its hardlimit, and takes nothing" };
            (self.log)(&format!("{} {news}", self.config.clients[client].list));
        }
    }
}
