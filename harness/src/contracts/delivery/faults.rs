//! Bringing faults about. Each begins at a write in the middle of a burst, and each refusal is the server's own.

use std::time::{Duration, Instant};

use redis::cmd;
use tokio::time::timeout;

use super::feed::Pace;
use super::refusals::{self, Refusal};
use super::steps::{BriefFault, LastingFault};
use super::supervisor::Ending;
use super::trial::Trial;
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::server::replication;
use crate::system::processes::Signal;
use crate::tap::{Command, Effect, Rule, Tap};

/// A blocking read never settles, so the wait for the server's replies has a limit.
const SETTLING: Duration = Duration::from_secs(2);
/// How long events pile up in the program before it gets a signal.
const PILING_UP: Duration = Duration::from_millis(250);
/// A restart lasts at least this long, so that whether the program finds the server away is not left to chance.
const RESTART: Duration = Duration::from_millis(700);
/// After SIGTERM, a program that has stored an event this recently is still emptying its buffer.
const FLUSHING: Duration = Duration::from_secs(1);
/// A retry may begin with an event that is already stored, so refusing only its first write would test nothing.
const REFUSING_RETRY: Duration = Duration::from_millis(300);
const IDLE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Faults {
    /// The start, the end and the name of each that is over.
    pub(super) past: Vec<(Instant, Instant, &'static str)>,
    lasting: Option<(Instant, LastingFault, Option<Refusal>)>,
    signalled: Option<(Instant, Signal)>,
    /// When the last one ended, and the first event that was sent after that.
    pub(super) calm: Option<(Instant, usize)>,
    /// Why a fault has not tested the program.
    pub(super) missed: Option<String>,
    pub(super) ignored_sigterm: bool,
}

impl Faults {
    pub(super) fn is_empty(&self) -> bool {
        self.past.is_empty() && self.lasting.is_none() && self.signalled.is_none()
    }

    pub(super) fn is_lasting(&self) -> bool {
        self.lasting.is_some()
    }
}

impl LastingFault {
    fn name(self) -> &'static str {
        match self {
            Self::OutOfMemory => "out of memory",
            Self::ReadOnly => "read-only",
            Self::TooFewReplicas => "too few replicas",
            Self::WrongType => "wrong type",
            Self::NoPermission => "no permission",
            Self::Outage => "outage",
            Self::SlowReplies(_) => "slow replies",
        }
    }
}

impl BriefFault {
    fn name(self) -> &'static str {
        match self {
            Self::OneWriteRefused => "one refusal",
            Self::ScriptsFlushed => "scripts flushed",
            Self::CutBefore | Self::CutAfter => "cut",
            Self::Reset => "reset",
            Self::ClosedWhileIdle => "closed while idle",
            Self::Silence => "silence",
            Self::CutAndRefusal => "cut and refusal",
            Self::CutAtFirstCommand | Self::CutAtSelect => "two cuts",
            Self::Restart => "restart",
            Self::Failover { .. } => "failover",
        }
    }
}

/// Keeps every further command from the server until the tap is healed, and waits for the replies to earlier ones.
async fn hold_everything(tap: &Tap) {
    tap.inject(Rule::at_every("*", Effect::Pause).optional());
    let _ = timeout(SETTLING, tap.settled()).await;
}

impl Trial {
    fn note_fault(&mut self, began: Instant, name: &'static str) {
        self.faults.past.push((began, Instant::now(), name));
        if !self.is_stuck {
            self.faults.calm = Some((Instant::now(), self.ledger.len()));
        }
    }

    /// Waits for something that the program should do. False if it does not, and then it counts as stuck.
    async fn await_program(&mut self, tap: &Tap, event: impl Future<Output = ()>) -> Result<bool, Stop> {
        let (began, next, patience) = (Instant::now(), self.ledger.len(), self.patience());
        let has_happened = self.feed.during(async { Ok(timeout(patience, event).await.is_ok()) }).await?;
        if !has_happened {
            tap.heal();
            self.give_up(began, next);
        }
        Ok(has_happened)
    }

    /// Sets a fault for a command, and waits until it fires.
    async fn fire_at(
        &mut self,
        tap: &Tap,
        nth: usize,
        test: fn(&Command) -> bool,
        effect: Effect,
    ) -> Result<bool, Stop> {
        let mut seen = 0;
        let is_due = move |command: &Command| {
            seen += usize::from(test(command));
            test(command) && seen >= nth
        };
        let fired = tap.inject_and_watch(Rule::when(is_due, effect).optional());
        self.await_program(tap, fired).await
    }

    /// The same for a write. Where each event has its own command, it is one inside a pipeline and not the first.
    async fn fire_at_write(&mut self, tap: &Tap, effect: Effect) -> Result<bool, Stop> {
        let nth = if self.has_command_per_event { 3 } else { 1 };
        self.fire_at(tap, nth, self.feed.wire.write_test(), effect).await
    }

    /// Lets held commands go, and waits until the server has answered them.
    async fn release(&mut self, tap: &Tap) -> Result<(), Stop> {
        tap.heal();
        self.feed.during(async { Ok(timeout(SETTLING, tap.settled()).await) }).await.map(drop)
    }

    async fn refuse(
        &mut self,
        context: &mut ScenarioContext,
        fault: LastingFault,
        since: Instant,
    ) -> Result<Refusal, Stop> {
        Refusal::begin(&mut context.nodes[self.primary], fault, &self.first_census, since).await
    }

    async fn accept_again(&mut self, context: &mut ScenarioContext, refusal: Refusal) -> Result<(), Stop> {
        let code = refusal.code();
        if !refusal.end(&mut context.nodes[self.primary], &self.feed.wire).await? {
            self.faults.missed = Some(format!("Redis refused none of the program's commands with {code}"));
        }
        Ok(())
    }

    pub(super) async fn begin_fault(&mut self, context: &mut ScenarioContext, fault: LastingFault) -> Result<(), Stop> {
        refusals::check_applies(fault, &self.first_census)?;
        let since = Instant::now();
        if !self.fire_at_write(&context.nodes[0].tap, Effect::Pause).await? {
            return Ok(());
        }
        let (began, tap) = (Instant::now(), &context.nodes[0].tap);
        let mut refusal = None;
        match fault {
            LastingFault::Outage => tap.go_down().await.map_err(Stop::error)?,
            LastingFault::SlowReplies(delay) => {
                tap.inject(Rule::at_every("*", Effect::SlowReply(delay)).optional());
                tap.resume();
                self.faults.lasting = Some((began, fault, None));
                return Ok(());
            }
            _ => {
                hold_everything(tap).await;
                refusal = Some(self.refuse(context, fault, since).await?);
            }
        }
        self.faults.lasting = Some((began, fault, refusal));
        self.release(&context.nodes[0].tap).await
    }

    pub(super) async fn end_fault(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let Some((began, fault, refusal)) = self.faults.lasting.take() else { return Ok(()) };
        if let Some(refusal) = refusal {
            hold_everything(&context.nodes[0].tap).await;
            self.accept_again(context, refusal).await?;
        }
        let tap = &context.nodes[0].tap;
        tap.heal();
        tap.come_up().map_err(Stop::error)?;
        self.note_fault(began, fault.name());
        // A program may rightly write nothing during a fault, so its time starts now even if a step gave up on it.
        self.faults.calm = Some((Instant::now(), self.ledger.len()));
        Ok(())
    }

    pub(super) async fn inject(&mut self, context: &mut ScenarioContext, fault: BriefFault) -> Result<(), Stop> {
        let (since, tap) = (Instant::now(), &context.nodes[0].tap);
        let effect = match fault {
            BriefFault::ClosedWhileIdle => return self.close_while_idle(tap).await,
            BriefFault::ScriptsFlushed if !self.uses_scripts() => {
                return Err(Stop::Unsupported("the program calls no script by its hash".into()));
            }
            BriefFault::CutBefore => Effect::CutBefore,
            BriefFault::CutAfter => Effect::CutAfterTransaction,
            BriefFault::Reset => Effect::Reset,
            BriefFault::Silence => Effect::Silence,
            _ => Effect::Pause,
        };
        if !self.fire_at_write(tap, effect).await? {
            return Ok(());
        }
        let began = Instant::now();
        match fault {
            BriefFault::OneWriteRefused => {
                hold_everything(tap).await;
                let refusal = self.refuse(context, LastingFault::OutOfMemory, since).await?;
                context.nodes[0].tap.resume();
                hold_everything(&context.nodes[0].tap).await;
                self.accept_again(context, refusal).await?;
            }
            BriefFault::ScriptsFlushed => context.nodes[self.primary].administer(cmd("SCRIPT").arg("FLUSH")).await?,
            BriefFault::CutAndRefusal => {
                // Memory runs out only once the event is held. Otherwise Redis would refuse a write that comes before
                // it, such as a job queue's SADD, and the event would never be sent.
                self.cut_and_fire_at(tap, self.feed.wire.write_test(), Effect::Pause).await?;
                if !self.is_stuck {
                    let refusal = self.refuse(context, LastingFault::OutOfMemory, since).await?;
                    self.release(&context.nodes[0].tap).await?;
                    self.feed.pass(REFUSING_RETRY).await?;
                    self.accept_again(context, refusal).await?;
                }
            }
            BriefFault::CutAtFirstCommand => self.cut_and_fire_at(tap, |_| true, Effect::CutBefore).await?,
            BriefFault::CutAtSelect => {
                self.cut_and_fire_at(
                    tap,
                    |command| command.is("SELECT") || super::wire::is_write(command),
                    Effect::CutBefore,
                )
                .await?;
            }
            BriefFault::Restart => self.restart_server(context).await?,
            BriefFault::Failover { keeps_connections } => {
                hold_everything(tap).await;
                self.feed.during(replication::fail_over(&mut context.nodes)).await?;
                self.primary = 1;
                if !keeps_connections {
                    context.nodes[0].tap.cut_all().await;
                }
            }
            _ => {}
        }
        context.nodes[0].tap.heal();
        self.note_fault(began, fault.name());
        Ok(())
    }

    pub(super) fn uses_scripts(&self) -> bool {
        self.feed.wire.any(|command| command.is("EVALSHA"))
    }

    /// Closes every connection, and sets a fault for the program's next one.
    async fn cut_and_fire_at(&mut self, tap: &Tap, test: fn(&Command) -> bool, effect: Effect) -> Result<(), Stop> {
        let began = Instant::now();
        let fired = tap.cut_all_and_watch(Rule::when(test, effect).optional());
        // The first cut is a fault of its own, from which the program may fail to recover.
        self.note_fault(began, "cut");
        self.await_program(tap, fired).await.map(drop)
    }

    async fn close_while_idle(&mut self, tap: &Tap) -> Result<(), Stop> {
        let (pace, paused) = (std::mem::replace(&mut self.feed.pace, Pace::Paused), Instant::now());
        let is_idle = |trial: &Self| trial.feed.wire.last_write().unwrap_or(paused).max(paused).elapsed() > IDLE;
        while !is_idle(self) && paused.elapsed() < self.patience() {
            self.feed.pass(IDLE / 4).await?;
        }
        if timeout(Duration::ZERO, tap.all_disconnected()).await.is_ok() {
            self.faults.missed = Some("the program keeps no connection open while it is idle".into());
        }
        let began = Instant::now();
        tap.cut_all().await;
        self.feed.pass(IDLE / 4).await?;
        self.feed.pace = pace;
        self.note_fault(began, BriefFault::ClosedWhileIdle.name());
        Ok(())
    }

    /// The program can connect again only when the password and the harness's subscriber are back.
    async fn restart_server(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let restarting = async {
            let node = &mut context.nodes[0];
            hold_everything(&node.tap).await;
            node.tap.go_down().await.map_err(Stop::error)?;
            let down_for_long_enough = tokio::time::sleep(RESTART);
            self.subscriber.catch_up(node, &mut self.finder).await?;
            node.restart().await?;
            node.separate_users(self.target.password.as_deref()).await?;
            self.subscriber.listen(node).await?;
            down_for_long_enough.await;
            node.tap.heal();
            node.tap.come_up().map_err(Stop::error)
        };
        self.feed.during(restarting).await
    }

    pub(super) async fn signal(&mut self, context: &mut ScenarioContext, signal: Signal) -> Result<(), Stop> {
        let tap = &context.nodes[0].tap;
        if !self.faults.is_lasting() {
            if !self.fire_at_write(tap, Effect::Pause).await? {
                return Ok(());
            }
            self.feed.pass(PILING_UP).await?;
        }
        self.feed.supervisor.started().await?;
        // What the program has sent reaches the server, as it would with no tap between them.
        tap.heal();
        self.feed.supervisor.signal(signal);
        self.faults.signalled = Some((Instant::now(), signal));
        Ok(())
    }

    /// A program that is still storing its backlog has not ignored SIGTERM.
    async fn let_it_flush(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let pace = std::mem::replace(&mut self.feed.pace, Pace::Paused);
        let (mut most_stored, mut last_progress) = (0, Instant::now());
        while last_progress.elapsed() < FLUSHING {
            let census = self.wait_and_look(context).await?;
            let stored = (0..self.ledger.len()).filter(|event| census.has(*event)).count();
            if stored > most_stored {
                (most_stored, last_progress) = (stored, Instant::now());
            }
        }
        self.feed.pace = pace;
        Ok(())
    }

    pub(super) async fn start_again(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let Some((began, signal)) = self.faults.signalled.take() else { return Ok(()) };
        if signal == Signal::Terminate {
            self.let_it_flush(context).await?;
        }
        match self.feed.supervisor.await_signalled_end(self.writer.recovers_within).await {
            Ending::Polite => {}
            Ending::AfterInputEnded => {
                context.warnings.push("the program ignored SIGTERM until its standard input was closed".into());
            }
            Ending::Killed => {
                self.faults.ignored_sigterm = true;
                self.faults.missed = Some(super::verdict::ignored_sigterm(self));
            }
        }
        self.feed.supervisor.start(Duration::ZERO);
        self.note_fault(began, if signal == Signal::Kill { "SIGKILL" } else { "SIGTERM" });
        Ok(())
    }
}
