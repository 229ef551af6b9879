//! Setting the faults of one write, and controlling those that take time.

use std::cell::Cell;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::sleep;

use super::pacing::{self, Limits};
use crate::contract::ScenarioContext;
use crate::contract::shared::changes::fault::Impostor;
use crate::contract::shared::changes::wire::{count_xadds, wait_for_xadds};
use crate::contract::shared::changes::{Write, WriteFault};
use crate::contract::shared::faults::cut_connections;
use crate::model::error::Stop;
use crate::server::{Migration, Topology};
use crate::tap::{Command, Effect, Fate, Identity, Rule, Tap};

/// How long a slot that has started to move is answered with `ASK`.
const ASK_PERIOD: Duration = Duration::from_millis(500);
/// A sink that retries with no pause would otherwise reach the tap's limit on connections.
const MAX_ATTEMPTS: usize = 300;

pub(super) async fn set(context: &ScenarioContext, owner: usize, write: &Write) -> Result<(), Stop> {
    let tap = &context.servers.node(owner).tap;
    if !write.batches.is_empty() {
        tap.inject(Rule::at_every("XADD", Effect::LateReply).optional());
    }
    for fault in &write.faults {
        match fault.clone() {
            WriteFault::Cut { at, applied } => {
                inject_at(tap, at, if applied { Effect::CutAfter } else { Effect::CutBefore })
            }
            WriteFault::Stall { at, applied } => inject_at(tap, at, Effect::Stall { applied }),
            WriteFault::Error { at, text } => inject_at(tap, at, Effect::Reply(format!("-{text}"))),
            WriteFault::SlotMove { at, .. } => inject_at(tap, at, Effect::Pause),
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

fn inject_at(tap: &Tap, xadd: usize, effect: Effect) {
    tap.inject(Rule::at(xadd, "XADD", effect).required());
}

/// Tells a [`Controller`] that the write is over.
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

    /// Waits for the event or for the end of the write. None if the write ends first.
    async fn or<T>(&self, event: impl Future<Output = T>) -> Option<T> {
        if self.has_ended.get() {
            return None;
        }
        tokio::select! {
            () = self.signal.notified() => None,
            result = event => Some(result),
        }
    }
}

/// Runs beside a write, and does what its faults need: it releases replies, ends outages and moves slots.
pub(super) struct Controller<'a> {
    servers: &'a mut Topology,
    /// The position of the stream's server when the write began.
    owner: usize,
    /// The tap's tick when the write began.
    began: u64,
    ended: &'a WriteEnded,
}

impl<'a> Controller<'a> {
    pub(super) fn new(servers: &'a mut Topology, owner: usize, began: u64, ended: &'a WriteEnded) -> Self {
        Self { servers, owner, began, ended }
    }

    /// After an error the faults are ended, so that the sink can finish its write.
    pub(super) async fn run(mut self, write: &Write, limits: Limits) -> Result<(), Stop> {
        let controlled = self.control_all(write, limits).await;
        if controlled.is_err() {
            self.tap().heal();
        }
        controlled
    }

    fn tap(&self) -> &Tap {
        &self.servers.node(self.owner).tap
    }

    async fn control_all(&mut self, write: &Write, limits: Limits) -> Result<(), Stop> {
        if !write.batches.is_empty()
            && let Some(checked) = self.ended.or(pacing::watch(self.tap(), self.began, &write.batches, limits)).await
        {
            checked?;
        }
        for fault in &write.faults {
            match *fault {
                WriteFault::Delay { at, time } => {
                    self.ended.or(self.delay_reply(at, time)).await;
                }
                WriteFault::SlowReplies(time) => {
                    self.ended.or(self.delay_each_batch(time)).await;
                }
                WriteFault::Outage(time) => {
                    self.ended.or(sleep(time)).await;
                    self.tap().come_up().map_err(Stop::error)?;
                }
                WriteFault::EveryAttempt { time, .. } => {
                    self.ended.or(self.wait_for_attempts(time, MAX_ATTEMPTS * write.entries)).await;
                    self.tap().heal();
                }
                WriteFault::UntrustedServer(impostor) => self.end_impostor(impostor).await?,
                WriteFault::SlotMove { answers_ask, .. } => self.move_slot(&write.stream, answers_ask).await?,
                WriteFault::Cut { .. } | WriteFault::Stall { .. } | WriteFault::Error { .. } => {}
                WriteFault::CloseIdle | WriteFault::Sweep { .. } => {}
            }
        }
        Ok(())
    }

    async fn delay_reply(&self, xadd: usize, time: Duration) {
        wait_for_xadds(self.tap(), self.began, xadd).await;
        sleep(time).await;
        self.tap().release(usize::MAX);
    }

    /// Never returns.
    async fn delay_each_batch(&self, time: Duration) {
        let mut released = 0;
        loop {
            wait_for_xadds(self.tap(), self.began, released + 1).await;
            sleep(time).await;
            let sent = count_xadds(self.tap(), self.began);
            self.tap().release(sent - released);
            released = sent;
        }
    }

    /// Waits this long from the first `XADD`, or until the sink has sent too many.
    async fn wait_for_attempts(&self, time: Duration, max_xadds: usize) {
        wait_for_xadds(self.tap(), self.began, 1).await;
        let _ = tokio::time::timeout(time, wait_for_xadds(self.tap(), self.began, max_xadds)).await;
    }

    async fn end_impostor(&self, impostor: Impostor) -> Result<(), Stop> {
        self.ended.or(sleep(impostor.time)).await;
        if self.tap().inspect(|commands| was_any_forwarded(commands, self.began)) {
            let flaw = if impostor.identity == Identity::WrongHost { "for another host" } else { "not trusted" };
            return Err(Stop::broke("CONN-7", format!("the sink reconnected to a server whose certificate is {flaw}")));
        }
        self.tap().heal();
        Ok(())
    }

    async fn move_slot(&mut self, stream: &str, answers_ask: bool) -> Result<(), Stop> {
        if self.ended.or(self.tap().paused()).await.is_none() {
            return Ok(());
        }
        self.tap().settled().await;
        let migration = Migration::begin(self.servers, stream.as_bytes()).await?;
        if answers_ask {
            self.tap().resume();
            self.ended.or(sleep(ASK_PERIOD)).await;
        }
        migration.finish(self.servers).await?;
        self.tap().resume();
        Ok(())
    }
}

fn was_any_forwarded(commands: &[Command], since: u64) -> bool {
    commands.iter().any(|command| command.arrived > since && command.fate == Fate::Forwarded)
}
