//! Checking a write's batches, by holding back the replies (DLV-2).

use std::time::{Duration, Instant};

use tokio::time::timeout;

use crate::model::error::Stop;
use crate::model::wording::count;
use crate::tap::{Command, Tap};

/// How long the tap waits for `XADD`s that a sink should not send yet. Too short a time could pass a wrong sink, never fail a right one.
const GRACE: Duration = Duration::from_millis(60);

/// The `XADD`s since a tick.
pub(super) fn xadds(commands: &[Command], since: u64) -> impl Iterator<Item = &Command> {
    commands[commands.partition_point(|command| command.arrived < since)..].iter().filter(|command| command.is("XADD"))
}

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

/// Releases the replies, which the tap is holding, one batch at a time.
pub(super) async fn watch(tap: &Tap, began: u64, batches: &[usize], limits: Limits) -> Result<(), Stop> {
    let max_silence = limits.max_silence();
    let seen = || tap.inspect(|commands| xadds(commands, began).count());
    let more_than = |count: usize| tap.until(move |commands| xadds(commands, began).count() > count);
    let mut before = 0;
    for (number, &size) in (1..).zip(batches) {
        let wanted = count(size, "XADD", "XADDs");
        let broke = |what: String| Stop::broke("DLV-2", format!("batch {number} should have {wanted}, but {what}"));
        more_than(before).await;
        let first_seen =
            tap.inspect(|commands| xadds(commands, began).nth(before).map_or_else(Instant::now, |xadd| xadd.time));
        while let sent = seen() - before
            && sent < size
        {
            timeout(max_silence, more_than(before + sent))
                .await
                .map_err(|_| broke(format!("the sink waited for a reply after {sent}")))?;
        }
        for (held, release) in [(size, size - 1), (1, 1)].into_iter().skip(usize::from(size == 1)) {
            let has_sent_more = timeout(GRACE, more_than(before + size)).await.is_ok();
            if first_seen.elapsed() >= limits.command_timeout {
                return Err(Stop::Unsupported("the machine was too busy to answer a batch within the timeout".into()));
            }
            if has_sent_more {
                return Err(broke(format!(
                    "the sink had sent {} while {held} of that batch's replies had not arrived yet",
                    seen() - before
                )));
            }
            if before + size == batches.iter().sum::<usize>() && release == 1 {
                one_connection(tap, began)?;
            }
            tap.release(release);
        }
        before += size;
    }
    tap.release(usize::MAX);
    Ok(())
}

fn one_connection(tap: &Tap, began: u64) -> Result<(), Stop> {
    let connections: Vec<_> = tap.inspect(|commands| xadds(commands, began).map(|xadd| xadd.connection).collect());
    match connections.iter().all(|connection| *connection == connections[0]) {
        true => Ok(()),
        false => Err(Stop::broke("DLV-2", "the write's XADDs came on more than one connection")),
    }
}
