//! Checking a write's batches, by holding back the replies (DLV-2).

use std::time::{Duration, Instant};

use tokio::time::timeout;

use crate::contract::shared::changes::wire::{count_xadds, wait_for_xadds, xadds_since};
use crate::model::error::Stop;
use crate::model::wording::count;
use crate::tap::Tap;

/// How long the tap waits for `XADD`s that a sink should not send yet. Too short a time could pass a wrong sink, never fail a right one.
const GRACE: Duration = Duration::from_millis(60);

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// How long one answer may take.
    pub(super) answer: Duration,
    /// After this long without a reply, the sink is right to send a batch again.
    pub(super) command_timeout: Duration,
}

impl Limits {
    /// A batch may come in pieces, but a pause this long inside a batch means that the sink waits for a reply.
    fn max_silence(self) -> Duration {
        let usual = (self.answer / 2).min(Duration::from_secs(5)).max(self.answer / 6);
        if usual < self.command_timeout { usual } else { self.command_timeout / 2 }
    }
}

/// The tap has held a reply for so long that the sink may time out. The rule was not judged, so the run must not pass.
pub(crate) fn held_too_long(command_timeout: Duration) -> Stop {
    Stop::error(format!(
        "sinkcheck held a reply for longer than the sink's command timeout of {command_timeout:?}, so it cannot judge this \
         write. The machine is probably too busy: run the scenario again, with a lower --jobs or with less other load"
    ))
}

/// Releases the replies, which the tap is holding, one batch at a time. `began` is the tap's tick when the write began.
pub(super) async fn watch(tap: &Tap, began: u64, sizes: &[usize], limits: Limits) -> Result<(), Stop> {
    let mut before = 0;
    for (number, &size) in (1..).zip(sizes) {
        let batch = Batch { tap, began, limits, number, before, size };
        let first_seen = batch.wait_until_whole().await?;
        // The sink must wait for the last reply too, and not only for the first.
        if size > 1 {
            batch.hold(size, first_seen).await?;
            tap.release(size - 1);
        }
        batch.hold(1, first_seen).await?;
        if number == sizes.len() {
            require_one_connection(tap, began)?;
        }
        tap.release(1);
        before += size;
    }
    tap.release(usize::MAX);
    Ok(())
}

struct Batch<'a> {
    tap: &'a Tap,
    began: u64,
    limits: Limits,
    /// From 1.
    number: usize,
    /// How many `XADD`s the earlier batches have.
    before: usize,
    size: usize,
}

impl Batch<'_> {
    /// Returns the time at which its first `XADD` arrived.
    async fn wait_until_whole(&self) -> Result<Instant, Stop> {
        self.wait_for(1).await;
        let first_seen =
            self.tap.inspect(|commands| xadds_since(commands, self.began).nth(self.before).map(|xadd| xadd.time));
        loop {
            let sent = self.sent();
            if sent >= self.size {
                return Ok(first_seen.unwrap_or_else(Instant::now));
            }
            if timeout(self.limits.max_silence(), self.wait_for(sent + 1)).await.is_err() {
                return Err(self.broke(format!("the sink waited for a reply after {sent}")));
            }
        }
    }

    /// Checks that the sink sends no more while the tap holds this many replies.
    async fn hold(&self, held: usize, first_seen: Instant) -> Result<(), Stop> {
        let has_sent_more = timeout(GRACE, self.wait_for(self.size + 1)).await.is_ok();
        if first_seen.elapsed() >= self.limits.command_timeout {
            return Err(held_too_long(self.limits.command_timeout));
        }
        if has_sent_more {
            let sent = self.sent();
            return Err(self
                .broke(format!("the sink had sent {sent} while {held} of that batch's replies had not arrived yet")));
        }
        Ok(())
    }

    /// How many `XADD`s have come since the batch before.
    fn sent(&self) -> usize {
        count_xadds(self.tap, self.began) - self.before
    }

    async fn wait_for(&self, xadds: usize) {
        wait_for_xadds(self.tap, self.began, self.before + xadds).await;
    }

    fn broke(&self, what: String) -> Stop {
        let wanted = count(self.size, "XADD", "XADDs");
        Stop::broke("DLV-2", format!("batch {} should have {wanted}, but {what}", self.number))
    }
}

fn require_one_connection(tap: &Tap, began: u64) -> Result<(), Stop> {
    let connections: Vec<_> =
        tap.inspect(|commands| xadds_since(commands, began).map(|xadd| xadd.connection).collect());
    if connections.iter().any(|connection| *connection != connections[0]) {
        return Err(Stop::broke("DLV-2", "the write's XADDs came on more than one connection"));
    }
    Ok(())
}
