//! One write: set its faults, send the request to the sink, and check the answer.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::faults::{self, WriteEnded};
use super::{Cdc, RECOVERY, WriteResult, pacing};
use crate::contract::ScenarioContext;
use crate::contract::shared::batch::Batches;
use crate::contract::shared::clock::Window;
use crate::contracts::cdc::scenario::{Expectation, InputChange, Setup, Write, WriteFault};
use crate::model::error::Stop;
use crate::model::wording::count;
use crate::subject::Answer;
use crate::subject::Session;
use crate::system::runtime::now_ms;
use crate::tap::{self, Command, FaultKind};

/// A deeper value makes a request of more than 64 levels, which some JSON parsers refuse by default.
const READABLE_DEPTH: usize = 29;

/// A write that the sink has answered.
pub(crate) struct Attempt {
    /// The tap's ticks at its start and at its answer.
    pub(super) began: u64,
    answered: u64,
    answer: Answer,
    pub(super) xadds: Vec<Command>,
    /// What it must come to, given the faults that fired.
    expectation: Expectation,
    /// Whether it met a fault that DLV-5 covers.
    pub(super) may_retry: bool,
    timed_out: bool,
}

impl Cdc {
    pub(super) async fn write(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        write: &Write,
    ) -> Result<(), Stop> {
        let attempted = attempt(session, context, &self.plan.setup, write).await;
        let (attempt, result) = attempted.map_err(|stop| self.unanswered(session, write, stop))?;
        self.write_results.push(result);
        let is_slow = write.faults.iter().any(|fault| matches!(fault, WriteFault::SlowReplies(_)));
        match (&attempt.answer, attempt.expectation) {
            (Ok(_), Expectation::Fails) => Err(self.wrongly_succeeded(context, write, &attempt)),
            (Ok(_), _) => check_accepted(write, &attempt.xadds, attempt.answered),
            (Err(why), Expectation::Fails) => self.check_error_words(write, why),
            (Err(_), Expectation::EitherEvenIfStrict) => Ok(()),
            (Err(_), Expectation::Either) if !context.strict => Ok(()),
            (Err(_), _) if is_slow && attempt.timed_out => {
                Err(Stop::Unsupported("the machine was too busy to keep each reply within the timeout".into()))
            }
            (Err(why), _) => {
                let stop = self.wrongly_failed(context, write, &attempt, why);
                Err(self.unless_it_never_writes(session, context, why, stop).await)
            }
        }
    }
}

async fn attempt(
    session: &mut Session,
    context: &mut ScenarioContext,
    setup: &Setup,
    write: &Write,
) -> Result<(Attempt, WriteResult), Stop> {
    let owner = context.servers.owner_of(write.stream.as_bytes()).await?;
    faults::set(context, owner, write).await?;
    let began = tap::tick();
    let (started, started_ms) = (Instant::now(), now_ms());
    let (answer, answered) = request_write(session, context, owner, began, setup, write).await?;
    let window = Window::new(started_ms, now_ms(), context.clock_skew);
    // On a busy machine a short timeout can expire with no fault set, and the sink is right to retry. Each batch has
    // the whole timeout, so the time for which the other batches were held does not count.
    let slow = write.faults.iter().find(|fault| matches!(fault, WriteFault::SlowReplies(_)));
    let held = slow.map_or(Duration::ZERO, |fault| fault.duration(setup, batch_count(setup, write).saturating_sub(1)));
    let timed_out = started.elapsed() >= setup.command_timeout() + held;
    if answer.is_err() {
        let batches = Batches { began, names: &["XADD"], size: setup.batch_size(&write.entity), total: write.entries };
        batches.await_rest(&context.servers.node(owner).tap).await;
    }
    let is_swept = matches!(write.faults[..], [WriteFault::Sweep { .. }]);
    let swept = context.servers.nodes().iter().enumerate().filter(|(index, _)| is_swept || *index == owner);
    swept.for_each(|(_, node)| node.tap.heal());
    context.settle().await?;

    let xadds: Vec<_> = context.commands_since(began).into_iter().filter(|command| command.is("XADD")).collect();
    let (expectation, may_retry) =
        if is_swept { after_schedule(context, write, &xadds) } else { (write.expectation, write.may_repeat(setup)) };
    let may_repeat = may_retry || timed_out || (setup.cluster.is_some() && xadds.iter().any(is_redirected));
    let unreached = unreached(write, xadds.len());
    let result = WriteResult { began, ended: answered, window, succeeded: answer.is_ok(), may_repeat, unreached };
    Ok((Attempt { began, answered, answer, xadds, expectation, may_retry, timed_out }, result))
}

/// What a swept write must come to, given the faults that fired, and whether it had a reason to send changes again.
fn after_schedule(context: &ScenarioContext, write: &Write, xadds: &[Command]) -> (Expectation, bool) {
    let (errors, losses): (Vec<_>, Vec<_>) =
        context.schedule.fired().into_iter().partition(|fired| fired.kind == FaultKind::Error);
    let losses = losses.len() + usize::from(write.follows_fault);
    let expectation = match (&errors[..], losses) {
        ([], 0 | 1) => Expectation::Succeeds,
        ([], _) => Expectation::Either,
        // O-21: a connection that is lost after the error may take the error with it.
        ([only], _)
            if only.command == "XADD"
                && context.schedule.fired().last().is_some_and(|last| last.kind == FaultKind::Error)
                && !is_refused_after_redirection(xadds) =>
        {
            Expectation::Fails
        }
        _ => Expectation::EitherEvenIfStrict,
    };
    (expectation, losses > 0 || expectation == Expectation::EitherEvenIfStrict)
}

/// No rule is about speed, so a large write gets up to ten times the timeout.
pub(super) fn more_time_for_size(timeout: Duration, setup: &Setup, write: &Write) -> Duration {
    let bytes: usize = write.changes.iter().map(InputChange::size).sum();
    timeout * (bytes / 100_000 + batch_count(setup, write) / 100).min(9) as u32
}

fn batch_count(setup: &Setup, write: &Write) -> usize {
    write.entries.div_ceil(setup.batch_size(&write.entity))
}

/// Why the write's batches could not be checked, if its steps ask for that.
fn unreached(write: &Write, sent: usize) -> Option<String> {
    if write.batches.is_empty() || sent >= write.entries {
        return None;
    }
    Some(format!("the batches could not be checked: the sink sent {}", count(sent, "XADD", "XADDs")))
}

/// Waits for the sink's answer while controlling the write's faults. The number is the tap's tick when the answer came.
async fn request_write(
    session: &mut Session,
    context: &mut ScenarioContext,
    owner: usize,
    began: u64,
    setup: &Setup,
    write: &Write,
) -> Result<(Answer, u64), Stop> {
    let limit = context.deadline(setup.command_timeout() + RECOVERY);
    let limits = pacing::Limits { answer: context.timeout, command_timeout: context.deadline(setup.command_timeout()) };
    let waits = write.faults.iter().map(|fault| fault.duration(setup, batch_count(setup, write))).sum::<Duration>();
    let request = request(write);
    let request =
        session.request_with_more_time("write", request, waits + more_time_for_size(context.timeout, setup, write));
    let is_bounded = match write.faults[..] {
        [WriteFault::Sweep { .. }] => !write.follows_fault && context.schedule.len() == 1,
        _ => write.fault_count() == 1 && write.may_repeat(setup) && write.expectation == Expectation::Succeeds,
    };
    // A stall ends as soon as the sink gives up waiting.
    let late_rule = if matches!(write.faults[..], [WriteFault::Stall { .. }]) { "CONN-6" } else { "DLV-5" };
    let ended = WriteEnded::default();
    let asking = async {
        let answer = tokio::time::timeout(if is_bounded { limit } else { Duration::MAX }, request).await;
        ended.announce();
        let late = format!(
            "the write did not recover from one fault within {limit:?} (its command timeout plus {RECOVERY:?})"
        );
        Ok::<_, Stop>((
            answer.map_err(|_| Stop::broke(late_rule, late))?.map_err(|stop| unless_too_deep(stop, write))?,
            tap::tick(),
        ))
    };
    let controlling = async {
        let controlled = faults::steer(&mut context.servers, owner, began, write, &ended, limits).await;
        if controlled.is_err() {
            context.servers.node(owner).tap.heal();
        }
        controlled
    };
    let (answer, controlled) = tokio::join!(asking, controlling);
    controlled.and(answer)
}

/// An adapter that cannot read a request says nothing about its sink.
fn unless_too_deep(stop: Stop, write: &Write) -> Stop {
    match write.changes.iter().map(InputChange::depth).max() {
        Some(depth) if depth > READABLE_DEPTH && matches!(stop, Stop::Fail(_)) => Stop::Unsupported(format!(
            "the adapter gave no answer to a request with a value of {depth} levels; does its JSON parser limit the depth?"
        )),
        _ => stop,
    }
}

pub(super) fn is_redirected(xadd: &Command) -> bool {
    xadd.reply.as_ref().is_some_and(|reply| reply.starts_with(b"-MOVED ") || reply.starts_with(b"-ASK "))
}

/// O-21: a sink that meets a redirection may drop the later replies of that connection, and retry.
fn is_refused_after_redirection(xadds: &[Command]) -> bool {
    let refused = xadds.iter().find(|xadd| xadd.error().is_some() && !is_redirected(xadd));
    refused.is_some_and(|refused| {
        let is_earlier = |xadd: &&Command| xadd.connection == refused.connection && xadd.arrived < refused.arrived;
        xadds.iter().filter(is_earlier).any(is_redirected)
    })
}

/// DLV-4. A change that was never sent is reported by the comparison instead, which can show the change.
fn check_accepted(write: &Write, xadds: &[Command], answered: u64) -> Result<(), Stop> {
    let is_confirmed = |xadd: &&Command| xadd.succeeded() && xadd.answered.is_some_and(|at| at < answered);
    let confirmed = xadds.iter().filter(is_confirmed).count();
    let was_held = !write.batches.is_empty() || write.faults.iter().any(WriteFault::is_delay);
    if confirmed < write.entries && (confirmed < xadds.len() || was_held) {
        let entries = count(write.entries, "entry", "entries");
        return Err(Stop::broke(
            "DLV-4",
            format!("the write succeeded when Redis had confirmed only {confirmed} of its {entries}"),
        ));
    }
    Ok(())
}

/// The members of a `write` request.
pub(super) fn request(write: &Write) -> impl Serialize {
    #[derive(Serialize)]
    struct Members<E, C> {
        entity: E,
        changes: C,
    }
    Members { entity: &write.entity, changes: &write.changes }
}
