//! Setting the faults of one write, and steering those that take time.

use std::cell::Cell;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::sleep;

use super::pacing;
use crate::contract::ScenarioContext;
use crate::contract::shared::faults::cut_connections;
use crate::contracts::cdc::scenario::{Write, WriteFault};
use crate::model::error::Stop;
use crate::server::{Migration, Topology};
use crate::tap::{Command, Effect, Fate, Identity, Rule};

/// How long a slot that has started to move is answered with `ASK`.
const ASK_PERIOD: Duration = Duration::from_millis(500);
/// A sink that retries with no pause would otherwise reach the tap's limit on connections.
const MAX_ATTEMPTS: usize = 300;

pub(super) async fn set(context: &ScenarioContext, owner: usize, write: &Write) -> Result<(), Stop> {
    let tap = &context.servers.node(owner).tap;
    if !write.batches.is_empty() {
        tap.inject(Rule::at_every("XADD", Effect::LateReply).optional());
    }
    let at_xadd = |at, effect| tap.inject(Rule::at(at, "XADD", effect).required());
    for fault in &write.faults {
        match fault.clone() {
            WriteFault::Cut { at, applied } => at_xadd(at, if applied { Effect::CutAfter } else { Effect::CutBefore }),
            WriteFault::Stall { at, applied } => at_xadd(at, Effect::Stall { applied }),
            WriteFault::Error { at, text } => at_xadd(at, Effect::Reply(format!("-{text}"))),
            WriteFault::SlotMove { at, .. } => at_xadd(at, Effect::Pause),
            WriteFault::Delay { at, .. } => tap.inject(Rule::at(at, "XADD", Effect::LateReply).repeating().required()),
            WriteFault::SlowReplies(_) => tap.inject(Rule::at_every("XADD", Effect::LateReply).optional()),
            WriteFault::UntrustedServer(impostor) => {
                tap.impersonate(context.certificates()?.acceptor(impostor.identity).map_err(Stop::error)?);
                tap.cut_all().await;
            }
            WriteFault::Outage(_) => tap.go_down().await.map_err(Stop::error)?,
            WriteFault::EveryAttempt { stalls, .. } => {
                let effect = if stalls { Effect::Stall { applied: false } } else { Effect::CutBefore };
                tap.inject(Rule::at_every("XADD", effect));
            }
            WriteFault::CloseIdle => cut_connections(context, "sink").await?,
            WriteFault::Sweep { .. } => context.start_schedule(),
        }
    }
    Ok(())
}

/// Tells [`steer`] that the write is over.
#[derive(Default)]
pub(super) struct WriteEnded {
    has_ended: Cell<bool>,
    signal: Notify,
}

impl WriteEnded {
    pub(super) fn announce(&self) {
        self.has_ended.set(true);
        self.signal.notify_waiters();
    }

    /// None when the write ends first.
    async fn unless<T>(&self, event: impl Future<Output = T>) -> Option<T> {
        if self.has_ended.get() {
            return None;
        }
        tokio::select! {
            () = self.signal.notified() => None,
            result = event => Some(result),
        }
    }
}

pub(super) async fn steer(
    servers: &mut Topology,
    owner: usize,
    began: u64,
    write: &Write,
    ended: &WriteEnded,
    limits: pacing::Limits,
) -> Result<(), Stop> {
    if !write.batches.is_empty() {
        ended.unless(pacing::watch(&servers.node(owner).tap, began, &write.batches, limits)).await.transpose()?;
    }
    for fault in &write.faults {
        let tap = &servers.node(owner).tap;
        let xadds = |count| tap.until(move |commands| pacing::xadds(commands, began).count() >= count);
        match *fault {
            WriteFault::Delay { at, time } => {
                let delay = async {
                    xadds(at).await;
                    sleep(time).await;
                    tap.release(usize::MAX);
                };
                ended.unless(delay).await;
            }
            WriteFault::SlowReplies(time) => {
                let delays = async {
                    let mut released = 0;
                    while released < usize::MAX {
                        xadds(released + 1).await;
                        sleep(time).await;
                        let sent = tap.inspect(|commands| pacing::xadds(commands, began).count());
                        tap.release(sent - std::mem::replace(&mut released, sent));
                    }
                };
                ended.unless(delays).await;
            }
            WriteFault::Outage(time) => {
                ended.unless(sleep(time)).await;
                tap.come_up().map_err(Stop::error)?;
            }
            WriteFault::EveryAttempt { time, .. } => {
                let attempts = async {
                    xadds(1).await;
                    tokio::time::timeout(time, xadds(MAX_ATTEMPTS * write.entries)).await
                };
                ended.unless(attempts).await;
                tap.heal();
            }
            WriteFault::UntrustedServer(impostor) => {
                ended.unless(sleep(impostor.time)).await;
                let was_forwarded = |command: &Command| command.arrived > began && command.fate == Fate::Forwarded;
                if tap.inspect(|commands| commands.iter().any(was_forwarded)) {
                    let flaw =
                        if impostor.identity == Identity::WrongHost { "for another host" } else { "not trusted" };
                    return Err(Stop::broke(
                        "CONN-7",
                        format!("the sink reconnected to a server whose certificate is {flaw}"),
                    ));
                }
                tap.heal();
            }
            WriteFault::SlotMove { answers_ask, .. } => {
                if ended.unless(tap.paused()).await.is_none() {
                    continue;
                }
                tap.settled().await;
                let migration = Migration::begin(servers, write.stream.as_bytes()).await?;
                if answers_ask {
                    servers.node(owner).tap.resume();
                    ended.unless(sleep(ASK_PERIOD)).await;
                }
                migration.finish(servers).await?;
                servers.node(owner).tap.resume();
            }
            WriteFault::Cut { .. } | WriteFault::Stall { .. } | WriteFault::Error { .. } => {}
            WriteFault::CloseIdle | WriteFault::Sweep { .. } => {}
        }
    }
    Ok(())
}
