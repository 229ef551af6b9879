//! A write that the sink has answered, and what the rules require of it, given the faults that fired.

use std::time::Duration;

use crate::contract::ScenarioContext;
use crate::contract::shared::changes::execute::AnsweredWrite;
use crate::contract::shared::changes::wire::is_redirected;
use crate::contract::shared::changes::{Expectation, Setup, Write, WriteFault};
use crate::model::error::Stop;
use crate::model::wording::count;
use crate::tap::{Command, FaultKind};

pub(crate) struct Attempt<'a> {
    write: &'a Write,
    /// The tap's tick at its start.
    began: u64,
    /// The tap's tick at its answer.
    answered: u64,
    xadds: Vec<Command>,
    expectation: Expectation,
    may_retry: bool,
    timed_out: bool,
}

impl<'a> Attempt<'a> {
    /// The servers must have answered all of the write's commands.
    pub(crate) fn new(context: &ScenarioContext, setup: &Setup, write: &'a Write, answered: &AnsweredWrite) -> Self {
        let mut xadds = context.commands_since(answered.result.began);
        xadds.retain(|command| command.is("XADD"));
        let mut expectation = write.expectation;
        let mut may_retry = write.may_repeat(setup);
        if write.is_swept() {
            let losses = lost_connections(context, write);
            expectation = after_schedule(context, losses, &xadds);
            may_retry = losses > 0 || expectation == Expectation::EitherEvenIfStrict;
        }
        let timed_out = answered.elapsed >= setup.command_timeout() + time_of_other_batches(setup, write);
        Self {
            write,
            began: answered.result.began,
            answered: answered.result.ended,
            xadds,
            expectation,
            may_retry,
            timed_out,
        }
    }

    pub(crate) fn write(&self) -> &'a Write {
        self.write
    }

    pub(crate) fn began(&self) -> u64 {
        self.began
    }

    pub(crate) fn xadds(&self) -> &[Command] {
        &self.xadds
    }

    pub(crate) fn expectation(&self) -> Expectation {
        self.expectation
    }

    /// Whether it met a fault that DLV-5 covers.
    pub(crate) fn may_retry(&self) -> bool {
        self.may_retry
    }

    /// Whether it took so long that the sink's command timeout may have expired.
    pub(crate) fn timed_out(&self) -> bool {
        self.timed_out
    }

    /// On a busy machine a short timeout can expire with no fault set, and the sink is then right to retry.
    pub(crate) fn may_repeat(&self, setup: &Setup) -> bool {
        self.may_retry || self.timed_out || (setup.cluster.is_some() && self.xadds.iter().any(is_redirected))
    }

    /// Why the write's batches could not be checked, if its steps ask for that.
    pub(crate) fn unchecked_batches(&self) -> Option<String> {
        if self.write.batches.is_empty() || self.xadds.len() >= self.write.entries {
            return None;
        }
        Some(format!("the batches could not be checked: the sink sent {}", count(self.xadds.len(), "XADD", "XADDs")))
    }

    /// DLV-4. A change that was never sent is reported by the comparison instead, which can show the change.
    pub(crate) fn check_confirmed(&self) -> Result<(), Stop> {
        let write = self.write;
        let in_time = self.xadds.iter().filter(|xadd| xadd.answered.is_some_and(|at| at < self.answered));
        let confirmed = in_time.filter(|xadd| xadd.succeeded()).count();
        let was_held = !write.batches.is_empty() || write.faults.iter().any(WriteFault::is_delay);
        if confirmed < write.entries && (confirmed < self.xadds.len() || was_held) {
            let entries = count(write.entries, "entry", "entries");
            return Err(Stop::broke(
                "DLV-4",
                format!("the write succeeded when Redis had confirmed only {confirmed} of its {entries}"),
            ));
        }
        Ok(())
    }
}

/// Each batch has the whole timeout, so the time for which the tap holds the other batches does not count.
fn time_of_other_batches(setup: &Setup, write: &Write) -> Duration {
    match write.faults.iter().find(|fault| matches!(fault, WriteFault::SlowReplies(_))) {
        Some(fault) => fault.duration(setup, write.batch_count(setup).saturating_sub(1)),
        None => Duration::ZERO,
    }
}

/// How often a write of a sweep has lost its connection.
fn lost_connections(context: &ScenarioContext, write: &Write) -> usize {
    let in_sweep = context.schedule.fired().iter().filter(|fired| fired.kind != FaultKind::Error).count();
    in_sweep + usize::from(write.follows_fault)
}

/// How a write of a sweep must end, given the faults that fired.
fn after_schedule(context: &ScenarioContext, losses: usize, xadds: &[Command]) -> Expectation {
    let fired = context.schedule.fired();
    let errors: Vec<_> = fired.iter().filter(|fired| fired.kind == FaultKind::Error).collect();
    // O-21: if the connection is lost after the error, the sink may never see the error.
    let ends_with_error = fired.last().is_some_and(|last| last.kind == FaultKind::Error);
    match errors[..] {
        [] if losses <= 1 => Expectation::Succeeds,
        [] => Expectation::Either,
        [only] if only.command == "XADD" && ends_with_error && !is_refused_after_redirection(xadds) => {
            Expectation::Fails
        }
        _ => Expectation::EitherEvenIfStrict,
    }
}

/// O-21: a sink that meets a redirection may drop the later replies of that connection, and retry.
fn is_refused_after_redirection(xadds: &[Command]) -> bool {
    let Some(refused) = xadds.iter().find(|xadd| xadd.error().is_some() && !is_redirected(xadd)) else { return false };
    xadds
        .iter()
        .any(|xadd| xadd.connection == refused.connection && xadd.arrived < refused.arrived && is_redirected(xadd))
}
