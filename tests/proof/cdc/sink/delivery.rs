//! The DLV rules, and the commands that TRIM-6 forbids.

use std::ops::Range;
use std::time::Duration;

use redis::Value as Reply;
use tokio::time::{Instant, sleep};

use super::Sink;
use super::link::{Address, ConnectionError};
use super::settings::Settings;
use super::write::{Entry, enter};
use crate::cdc::switches::{Bug::*, Corner::*, Habit, refuse_if};

/// O-17.
const RETRY_LIMIT: Duration = Duration::from_secs(10);

/// Why a batch was not stored.
enum BatchError {
    Lost(ConnectionError),
    Redirected { slot: u16, to: Address, is_permanent: bool },
    Refused(String),
}

/// A write under way.
struct Delivery<'a> {
    settings: &'a Settings,
    entries: Vec<Entry>,
    /// The node that answered `ASK` named this one.
    asking: Option<Address>,
    /// How many entries of the current batch were accepted before its first error.
    accepted: usize,
}

impl Sink {
    pub(super) async fn deliver(
        &mut self,
        settings: &Settings,
        entries: Vec<Entry>,
        size: usize,
    ) -> Result<(), String> {
        let s = self.s.clone();
        refuse_if(self.history.has_failed && s.has(FailureIsPermanent), "the sink has failed")?;
        let carried = if s.has(BufferIsNotCleared) {
            self.history.last_write.clone()
        } else {
            std::mem::take(&mut self.history.unsent)
        };
        let asking = self.history.asked.take().filter(|_| s.has(AskIsRemembered));
        let mut delivery = Delivery { settings, entries: [carried, entries.clone()].concat(), asking, accepted: 0 };
        if s.has(MemoryEstimateOnlyGrows) {
            self.history.bytes += entries.iter().map(bytes).sum::<usize>();
            refuse_if(self.history.bytes > self.servers.memory_limit().await?, "Redis is short of memory")?;
        }
        let outcome = self.send_all(&mut delivery, size).await;
        self.history.asked = delivery.asking;
        self.history.has_failed = outcome.is_err();
        s.set(AfterFailure, outcome.is_err() || s.is_in(AfterFailure));
        if outcome.is_err() && s.has(FailedWriteStaysBuffered) {
            self.history.unsent = entries.clone();
        }
        self.history.last_write = entries;
        if s.has_habit(Habit::ConnectionPerWrite) {
            self.servers.disconnect();
        }
        outcome
    }

    async fn send_all(&mut self, delivery: &mut Delivery<'_>, size: usize) -> Result<(), String> {
        let s = self.s.clone();
        let (mut next, mut retries, mut first_error_at, mut failure) = (0, 0, None, None);
        let started = Instant::now();
        while next < delivery.entries.len() {
            refuse_if(s.has(OneDeadlineForAllBatches) && started.elapsed() > self.servers.timeout(), "timed out")?;
            s.set(Retry, retries > 0);
            s.set(SecondRetry, retries > 1);
            s.set(Asking, delivery.asking.is_some());
            s.set(LongWrite, delivery.entries.len().min(next + size) > 1024);
            let left = delivery.entries.len() - next;
            s.set(LaterBatch, next >= size);
            let count = match s.bug() {
                Some(PartialLastBatchIsDropped) if next > 0 && left < size => break,
                Some(PartialLastBatchJoinsThePrevious) if left < 2 * size => left,
                Some(EachReplyIsAwaited) => 1,
                Some(LateBatchesAreDropped) if next / size >= 1024 => break,
                Some(GivingUpCountsAsSuccess) if retries > 3 => break,
                Some(BatchEndsAtEightMegabytes) => left.min(size).min(1 + 8_000_000 / bytes(&delivery.entries[next])),
                _ => left.min(size),
            };
            let batch = next..next + count;
            let Err(batch_error) = self.send_batch(delivery, batch.clone()).await else {
                next = match s.bug() {
                    Some(RetryEndsTheWrite) if retries > 0 => break,
                    Some(BatchesOverlap) if count > 1 && count < left => batch.end - 1,
                    Some(BatchesLeaveAGap) => batch.end + 1,
                    Some(BatchesChangeConnection) => {
                        self.servers.disconnect();
                        batch.end
                    }
                    _ => batch.end,
                };
                continue;
            };
            retries += 1;
            self.history.retries += 1;
            refuse_if(s.has(RetriesRunOut) && self.history.retries > 100, "no retries are left")?;
            refuse_if(first_error_at.get_or_insert_with(Instant::now).elapsed() > RETRY_LIMIT, "gave up")?;
            let unanswered = batch.start + delivery.accepted;
            next = match batch_error {
                BatchError::Refused(_) if s.has(ErrorIsRetried) && retries == 1 => unanswered,
                BatchError::Refused(why) if s.has(BatchesGoOnAfterAnError) => {
                    failure = Some(why);
                    batch.end
                }
                BatchError::Refused(why) => return Err(why),
                BatchError::Redirected { slot, to, is_permanent } => {
                    refuse_if(s.has(if is_permanent { MovedFailsTheWrite } else { AskFailsTheWrite }), "redirected")?;
                    delivery.asking = (!is_permanent).then(|| to.clone());
                    if is_permanent {
                        self.servers.moved(slot, to);
                    }
                    self.resume(delivery, batch, unanswered)
                }
                BatchError::Lost(error) => {
                    if self.recover(error, retries).await? {
                        failure = s.has(SuccessfulRetryStillFails).then(|| "the connection was lost".into());
                        self.resume(delivery, batch, unanswered)
                    } else {
                        batch.end
                    }
                }
            };
        }
        failure.map_or(Ok(()), Err)
    }

    /// Gets ready to send again. False means that the batch counts as stored.
    async fn recover(&mut self, error: ConnectionError, retries: u32) -> Result<bool, String> {
        let s = self.s.clone();
        let is_silent = matches!(error, ConnectionError::Silent);
        s.set(AfterTimeout, is_silent || s.is_in(AfterTimeout));
        if matches!(error, ConnectionError::Final(_))
            || s.has(if is_silent { TimeoutIsNotRetried } else { CutIsNotRetried })
            || s.has_habit(Habit::SingleRetry) && retries > 1 && !s.is_in(Cluster)
        {
            self.servers.disconnect();
            return Err(error.into());
        }
        let is_ignored = s.has(if is_silent { TimeoutCountsAsSuccess } else { CutCountsAsSuccess });
        if !(is_silent
            && (s.has_habit(Habit::KeepsConnectionAfterTimeout)
                || s.has(LateRepliesMatchNewCommands)
                || s.has(SilentConnectionIsKept)))
        {
            self.servers.disconnect();
            s.set(Reconnected, true);
        }
        // Only at first, or a long life would take minutes.
        let pause = if (s.has_habit(Habit::SlowRetry) || s.has_habit(Habit::SingleRetry)) && self.history.retries <= 5 {
            1500
        } else {
            25 * (retries - 1).min(8)
        };
        sleep(Duration::from_millis(pause.into())).await;
        let _ = self.servers.discover().await;
        Ok(!is_ignored)
    }

    /// The entry from which a write continues after an error.
    fn resume(&self, delivery: &mut Delivery, batch: Range<usize>, unanswered: usize) -> usize {
        let (s, entries) = (&self.s, &mut delivery.entries);
        match s.bug() {
            Some(RetrySkipsTheBatch) => return batch.end,
            Some(RetrySkipsOneChange) => return unanswered + 1,
            Some(RetryIsReversed) => entries[unanswered..batch.end].reverse(),
            Some(RetryGoesLast) => entries[unanswered..].rotate_left(batch.end - unanswered),
            Some(RetryIsMarked) => {
                entries[unanswered..].iter_mut().for_each(|entry| entry.fields.push(("_retry".into(), "1".into())))
            }
            Some(RetryRepeatsThePreviousWrite) => {
                drop(entries.splice(unanswered..unanswered, self.history.last_write.clone()))
            }
            _ if s.has_habit(Habit::RetriesWholeWrite) => return 0,
            _ if s.has_habit(Habit::RetriesOnlyUnanswered) => {}
            _ => return batch.start,
        }
        unanswered
    }

    async fn send_batch(&mut self, delivery: &mut Delivery<'_>, batch: Range<usize>) -> Result<(), BatchError> {
        let s = self.s.clone();
        let (is_last, stream) = (batch.end == delivery.entries.len(), delivery.entries[batch.start].stream.clone());
        let address = delivery.asking.clone().unwrap_or_else(|| self.servers.owner(&stream));
        let mut commands = self.commands(delivery, batch);
        delivery.accepted = 0;
        if s.has(BatchIsATransaction) {
            commands = [vec![words(&["MULTI"])], commands, vec![words(&["EXEC"])]].concat();
        }
        let link = self.servers.link(&address).await.map_err(BatchError::Lost)?;
        link.send(&commands).await.map_err(BatchError::Lost)?;
        let awaited = match s.bug() {
            Some(RepliesAreNotAwaited) => 0,
            Some(LastBatchIsNotAwaited) if is_last => 0,
            Some(NextBatchLeavesEarly) if !is_last => 1,
            Some(LastReplyIsNotAwaited) if is_last && commands.len() > 1 => commands.len() - 1,
            _ => commands.len(),
        };

        let (mut batch_error, mut ids, mut read) = (None, Vec::new(), 0);
        while read < awaited {
            let reply = match link.receive().await {
                Ok(reply) => reply,
                Err(error) => {
                    link.abandoned += if s.has(LateRepliesMatchNewCommands) { 0 } else { commands.len() - read };
                    s.unexercised(matches!(batch_error, Some(BatchError::Refused(_))), "O-21")
                        .map_err(BatchError::Refused)?;
                    return Err(BatchError::Lost(error));
                }
            };
            read += 1;
            if !commands[read - 1][0].starts_with("XADD") {
                continue;
            }
            let Reply::ServerError(error) = reply else {
                delivery.accepted += usize::from(batch_error.is_none());
                ids.extend(redis::from_redis_value::<String>(reply));
                continue;
            };
            let codes = [
                (Oom, "OOM"),
                (ReadOnly, "READONLY"),
                (NoPerm, "NOPERM"),
                (WrongType, "WRONGTYPE"),
                (Loading, "LOADING"),
            ];
            codes.into_iter().for_each(|(corner, code)| s.set(corner, error.code() == code));
            let is_ignored = s.has(ErrorIsIgnored)
                || s.has(OnlyTheFirstReplyIsChecked) && read > 1
                || s.has(OnlyTheLastReplyIsChecked) && read < awaited
                || s.has(OnlyTheEndsAreChecked) && read > 1 && read < awaited;
            if batch_error.is_none() && !is_ignored {
                batch_error = Some(classify(
                    error.code(),
                    error.details().unwrap_or_default(),
                    s.is_in(Cluster) && !s.has_habit(Habit::FailsOnTransientClusterErrors),
                ));
                if s.has_habit(Habit::StopsAtFirstError) || s.has(RepliesAfterAnErrorStayUnread) {
                    break;
                }
            }
        }
        link.abandoned += if s.has(RepliesAfterAnErrorStayUnread) { 0 } else { commands.len() - read };

        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let cleanup = match (&batch_error, s.bug()) {
            (Some(BatchError::Refused(_)), Some(FailedBatchIsRolledBack)) if !ids.is_empty() => {
                [&["XDEL", &stream], &ids[..]].concat()
            }
            (Some(BatchError::Refused(_)), Some(FailedBatchIsDeadLettered)) => {
                vec!["XADD", "dead-letters", "*", "stream", &stream]
            }
            (Some(BatchError::Refused(_)), Some(WrongKeyIsDeleted)) if s.is_in(WrongType) => vec!["DEL", &stream],
            _ => Vec::new(),
        };
        if !cleanup.is_empty() {
            link.call(&cleanup).await.map_err(BatchError::Lost)?;
        }
        if batch_error.is_some() && s.has_habit(Habit::StopsAtFirstError) {
            self.servers.disconnect();
        }
        batch_error.map_or(Ok(()), Err)
    }

    /// A batch's `XADD`s, and whatever this sink sends among them.
    fn commands(&self, delivery: &Delivery, batch: Range<usize>) -> Vec<Vec<String>> {
        let (s, mut commands) = (&self.s, Vec::new());
        for index in batch.clone() {
            let entry = &delivery.entries[index];
            enter(s, &entry.change, index);
            if s.has(StreamIsDeleted) {
                commands.push(words(&["DEL", &entry.stream]));
            } else if s.has(StreamIsEmptied) {
                commands.push(words(&["XTRIM", &entry.stream, "MAXLEN", "0"]));
            }
            if s.has_habit(Habit::ExtraCommands) && index % 2 == 1 {
                commands.push(words(&["PING"]));
            }
            if delivery.asking.is_some() && (index == batch.start || !s.has(AskingIsSentOncePerBatch)) {
                commands.push(words(&["ASKING"]));
            }
            commands.push(self.xadd(delivery.settings, entry, index + 1 == batch.end));
        }
        let stream = &delivery.entries[batch.start].stream;
        let clause = delivery.settings.trim_clause(s, super::now());
        commands.extend(match s.bug() {
            Some(TrimmingIsAnXtrim | XtrimFollowsToo) if !clause.is_empty() => {
                Some([words(&["XTRIM", stream]), clause].concat())
            }
            Some(StreamGetsAnExpiry) => Some(words(&["EXPIRE", stream, "86400"])),
            Some(GroupIsCreated) => Some(words(&["XGROUP", "CREATE", stream, "readers", "0"])),
            Some(CheckpointIsKept) => Some(words(&["SET", "sink:offset", "1"])),
            Some(StreamIsIndexed) => Some(words(&["XADD", "sink:streams", "*", "name", stream])),
            Some(WriteIsPublished) => Some(words(&["PUBLISH", "changes", stream])),
            Some(ScriptIsRun) => Some(words(&["EVAL", "return 1", "0"])),
            _ => None,
        });
        commands
    }
}

fn bytes(entry: &Entry) -> usize {
    entry.fields.iter().map(|(name, value)| name.len() + value.len()).sum()
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).into()).collect()
}

fn classify(code: &str, details: &str, waits_for_the_cluster: bool) -> BatchError {
    let target = details.split_once(' ').and_then(|(slot, address)| {
        let (host, port) = address.rsplit_once(':')?;
        Some((slot.parse().ok()?, (host.to_owned(), port.parse().ok()?)))
    });
    match (code, target) {
        ("MOVED" | "ASK", Some((slot, to))) => BatchError::Redirected { slot, to, is_permanent: code == "MOVED" },
        ("CLUSTERDOWN" | "TRYAGAIN" | "LOADING" | "READONLY", _) if waits_for_the_cluster => {
            BatchError::Lost(ConnectionError::Closed)
        }
        _ => BatchError::Refused(format!("{code} {details}")),
    }
}
