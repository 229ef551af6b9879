//! Batches, replies and retries of one write.

use std::time::Duration;

use redis::{Cmd, Value};

use super::{SinkError, now_ms};
use crate::cdc::{Entry, Settings};
use crate::connection::{Connection, Error, Recovery, Router, within};

/// The pauses between attempts that store nothing, in milliseconds: about five seconds in all (O-17).
const BACK_OFF: [u64; 11] = [0, 10, 25, 50, 100, 200, 400, 800, 1000, 1200, 1200];
/// A timeout is a long wait already, so fewer of them are sat out.
const MAX_TIMEOUTS: usize = 3;

/// Appends entries of one stream. A retry starts at the first entry that is not known to be stored (DLV-5).
pub(super) async fn append(
    router: &mut Router,
    settings: &Settings,
    entries: &[Entry],
    batch_size: usize,
) -> Result<(), SinkError> {
    let mut stored = 0;
    for batch in entries.chunks(batch_size) {
        let (mut rest, mut pauses, mut timeouts) = (batch, BACK_OFF.iter(), 0);
        let mut recovery = None;
        while !rest.is_empty() {
            let mut replies = Replies::default();
            let lost = attempt(router, recovery.take(), settings, rest, &mut replies).await.err();
            stored += replies.accepted;
            rest = &rest[replies.accepted..];
            // A refusal outranks a cut or a redirection in the same batch (DLV-6, O-21).
            let mut errors: Vec<_> = replies.errors.into_iter().chain(lost).collect();
            if let Some(fatal) = errors.iter().position(|error| router.recovery(error).is_none()) {
                return Err(SinkError::Redis { stored, cause: errors.swap_remove(fatal) });
            }
            let Some(cause) = errors.into_iter().next() else { continue };
            if replies.accepted > 0 {
                (pauses, timeouts) = (BACK_OFF.iter(), 0);
            }
            timeouts += usize::from(matches!(cause, Error::Timeout(_)));
            match pauses.next().filter(|_| timeouts < MAX_TIMEOUTS) {
                Some(pause) => tokio::time::sleep(Duration::from_millis(*pause)).await,
                None => return Err(SinkError::Redis { stored, cause }),
            }
            recovery = router.recovery(&cause);
        }
    }
    Ok(())
}

#[derive(Default)]
struct Replies {
    /// How many entries were accepted before the first error.
    accepted: usize,
    errors: Vec<Error>,
}

async fn attempt(
    router: &mut Router,
    recovery: Option<Recovery>,
    settings: &Settings,
    batch: &[Entry],
    replies: &mut Replies,
) -> Result<(), Error> {
    let asking = matches!(recovery, Some(Recovery::Ask(_)));
    let timeout = router.timeout();
    // The connection is handed back only with no reply outstanding, so replies never shift (DLV-7).
    let mut lease = router.lease(batch[0].stream().as_bytes(), recovery).await?;
    let packed = pack(batch, &settings.trim_clause(now_ms()), asking);
    within(timeout, exchange(&mut lease.connection, &packed, batch.len(), asking, replies)).await?;
    router.release(lease);
    Ok(())
}

fn pack(batch: &[Entry], trim_clause: &[String], asking: bool) -> Vec<u8> {
    let (mut packed, mut command) = (Vec::new(), Cmd::new());
    for entry in batch {
        if asking {
            redis::cmd("ASKING").write_packed_command(&mut packed);
        }
        command.clear();
        command.arg("XADD").arg(entry.stream()).arg(trim_clause).arg("*");
        for (name, value) in entry.fields() {
            command.arg(name).arg(value);
        }
        command.write_packed_command(&mut packed);
    }
    packed
}

async fn exchange(
    connection: &mut Connection,
    packed: &[u8],
    count: usize,
    asking: bool,
    replies: &mut Replies,
) -> Result<(), Error> {
    connection.send(packed).await?;
    for _ in 0..count {
        if asking {
            connection.receive().await?;
        }
        match connection.receive().await? {
            Value::BulkString(_) => replies.accepted += usize::from(replies.errors.is_empty()),
            Value::ServerError(error) => replies.errors.push(Error::Reply(error)),
            other => replies.errors.push(Error::Unexpected(format!("{other:?} to XADD"))),
        }
    }
    Ok(())
}
