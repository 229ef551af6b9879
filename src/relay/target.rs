//! A list that packages are pushed to. Clients that name the same list share one, so that it keeps their order.

use bytes::Bytes;
use redis::pipe;
use tokio::time::Instant;

use super::link::Link;

pub(super) struct Target<'a> {
    pub(super) link: Link<'a>,
    /// Each package that is yet to be pushed, with a mark of the caller's.
    queued: Vec<(Mark, Bytes)>,
    accepted: Vec<Mark>,
    length: u64,
    /// Once a push has failed, nothing may follow it in the same round, or it would overtake.
    failed: bool,
}

/// Which package of the round, for which client.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) parcel: usize,
    pub(super) client: usize,
}

impl<'a> Target<'a> {
    pub(super) fn new(link: Link<'a>) -> Self {
        Self { link, queued: Vec::new(), accepted: Vec::new(), length: 0, failed: false }
    }

    pub(super) fn begin_round(&mut self) {
        self.failed = self.link.retry_at().is_some_and(|time| time > Instant::now());
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failed
    }

    /// The last known length, with what is queued.
    pub(super) fn estimate(&self) -> u64 {
        self.length + self.queued.len() as u64
    }

    pub(super) fn queue(&mut self, mark: Mark, package: Bytes) {
        self.queued.push((mark, package));
    }

    /// Pushes what is queued, and gives the list's length.
    pub(super) async fn measure(&mut self) -> Option<u64> {
        let (marks, packages): (Vec<_>, Vec<_>) = self.queued.drain(..).unzip();
        let (key, mut command) = (&self.link.list.key, pipe());
        if packages.is_empty() {
            command.llen(key);
        } else {
            command.rpush(key, packages.iter().map(|package| &package[..]).collect::<Vec<_>>());
        }
        let reply = self.link.ask(&command).await.map(|(length,)| length);
        if reply.is_some() && !marks.is_empty() {
            self.link.note_write();
            self.accepted.extend(marks);
        }
        self.note(reply)
    }

    /// Deletes the oldest packages, and gives the length that is left.
    pub(super) async fn delete(&mut self, count: u64) -> Option<u64> {
        let key = &self.link.list.key;
        let reply = self.link.ask(pipe().cmd("LTRIM").arg((key, count, -1)).llen(key)).await;
        self.note(reply.map(|((), length)| length))
    }

    /// Pushes what is queued, and tells what Redis has accepted in this round.
    pub(super) async fn end_round(&mut self) -> Vec<Mark> {
        if !self.queued.is_empty() {
            self.measure().await;
        }
        std::mem::take(&mut self.accepted)
    }

    fn note(&mut self, length: Option<u64>) -> Option<u64> {
        self.failed |= length.is_none();
        self.length = length?;
        length
    }
}
