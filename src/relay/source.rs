//! The source list, and the working list that holds each package from when it is taken until it is settled.

use std::collections::HashMap;
use std::time::Duration;

use bytes::Bytes;
use redis::{Value, pipe};

use super::link::Link;

/// The most packages in one round trip.
pub(super) const BATCH: usize = 512;
/// Batches shrink to about this size when packages are large.
const BATCH_BYTES: usize = 4 << 20;

pub(super) struct Source<'a> {
    pub(super) link: Link<'a>,
    working: String,
    /// The source's length at the last look.
    backlog: usize,
    batch: usize,
    /// The working list's length at the last look, if nothing has failed since.
    in_transit: Option<usize>,
    /// Delivered or dropped, but perhaps still in the working list.
    settled: Vec<Bytes>,
}

impl<'a> Source<'a> {
    pub(super) fn new(link: Link<'a>, working: String) -> Self {
        Self { link, working, backlog: 0, batch: 1, in_transit: None, settled: Vec::new() }
    }

    /// Whether the working list is known to hold just as many packages as the relay does.
    pub(super) fn agrees_with(&self, held: usize) -> bool {
        self.in_transit == Some(held) && self.settled.is_empty()
    }

    /// Finds what the working list has beyond `held`: what an earlier run left, or what was moved there by a command
    /// whose reply was lost.
    pub(super) async fn recover(&mut self, held: impl ExactSizeIterator<Item = &Bytes>) -> Option<Vec<Bytes>> {
        let (listed,): (Vec<Vec<u8>>,) = self.link.ask(pipe().lrange(&self.working, 0, -1)).await?;
        let count = held.len();
        let (_, beyond) = split(listed.into_iter().map(Bytes::from), held);
        let (settled, found) = split(beyond, &self.settled);
        self.in_transit = Some(count + settled.len() + found.len());
        self.settled.clear();
        self.settle(settled).await?;
        Some(found)
    }

    /// Moves up to `room` packages to the working list. With none at hand it waits up to `wait` for one.
    pub(super) async fn take(&mut self, room: usize, wait: Duration) -> Option<Vec<Bytes>> {
        let (source, mut commands) = (&self.link.list.key, pipe());
        let lists = (source, &self.working, "LEFT", "RIGHT");
        if self.backlog == 0 && !wait.is_zero() {
            // Redis reads a timeout that rounds to 0 as for ever.
            commands.cmd("BLMOVE").arg(lists).arg(format!("{:.3}", wait.as_secs_f64().max(0.01)));
        } else {
            for _ in 0..self.backlog.clamp(1, self.batch).min(room) {
                commands.cmd("LMOVE").arg(lists);
            }
        }
        self.in_transit = None;
        let replies: Vec<Value> = self.link.ask(commands.llen(source).llen(&self.working)).await?;
        self.link.note_write();
        if let [.., Value::Int(backlog), Value::Int(in_transit)] = replies[..] {
            (self.backlog, self.in_transit) = (backlog as usize, Some(in_transit as usize));
        }
        let packages = replies.into_iter().filter_map(|reply| match reply {
            Value::BulkString(package) => Some(Bytes::from(package)),
            _ => None,
        });
        let packages: Vec<_> = packages.collect();
        if let Some(largest) = packages.iter().map(Bytes::len).max() {
            self.batch = (BATCH_BYTES / largest.max(1)).clamp(1, BATCH.min(self.batch * 2));
        }
        Some(packages)
    }

    /// Removes packages from the working list. By value and not by place, so that nothing else can go with them.
    pub(super) async fn settle(&mut self, packages: Vec<Bytes>) -> Option<()> {
        self.settled.extend(packages);
        let in_transit = self.in_transit.take()?;
        let mut removed = 0;
        for batch in self.settled.chunks(BATCH) {
            let mut commands = pipe();
            for package in batch {
                commands.lrem(&self.working, 1, &package[..]);
            }
            removed += self.link.ask::<Vec<usize>>(&commands).await?.iter().sum::<usize>();
        }
        self.in_transit = Some(in_transit.saturating_sub(removed));
        self.settled.clear();
        Some(())
    }

    /// Returns the whole working list to the head of the source, in order, and gives its length.
    pub(super) async fn give_back(&mut self) -> Option<usize> {
        let (count,): (usize,) = self.link.ask(pipe().llen(&self.working)).await?;
        for done in (0..count).step_by(BATCH) {
            let mut commands = pipe();
            for _ in done..count.min(done + BATCH) {
                commands.cmd("LMOVE").arg((&self.working, &self.link.list.key, "RIGHT", "LEFT"));
            }
            self.link.ask::<()>(&commands).await?;
        }
        Some(count)
    }
}

/// Splits `packages` into those that `known` accounts for, one for one, and the rest.
fn split<'a>(
    packages: impl IntoIterator<Item = Bytes>,
    known: impl IntoIterator<Item = &'a Bytes>,
) -> (Vec<Bytes>, Vec<Bytes>) {
    let mut counts = HashMap::<&[u8], usize>::new();
    known.into_iter().for_each(|package| *counts.entry(package).or_default() += 1);
    packages.into_iter().partition(|package| match counts.get_mut(&package[..]) {
        Some(count @ 1..) => {
            *count -= 1;
            true
        }
        _ => false,
    })
}
