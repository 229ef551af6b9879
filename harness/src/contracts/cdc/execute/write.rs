//! Making one write under `cdc`'s rules: it has a time to recover from a fault, and its faults end with it.

use crate::contract::ScenarioContext;
use crate::contract::shared::batch::Batches;
use crate::contract::shared::changes::execute::{Deadline, RECOVERY, send};
use crate::contract::shared::changes::{Expectation, Setup, Write, WriteFault, WriteResult};
use crate::contracts::cdc::compare::Attempt;
use crate::model::error::Stop;
use crate::subject::{Answer, Session};

pub(super) struct Made<'a> {
    pub(super) answer: Answer,
    pub(super) result: WriteResult,
    pub(super) attempt: Attempt<'a>,
}

pub(super) async fn make<'a>(
    session: &mut Session,
    context: &mut ScenarioContext,
    setup: &Setup,
    write: &'a Write,
) -> Result<Made<'a>, Stop> {
    let deadline = recovery_deadline(context, setup, write);
    let answered = send(session, context, setup, write, deadline).await?;
    let tap = &context.servers.node(answered.owner).tap;
    if answered.answer.is_err() {
        let size = setup.batch_size(&write.entity);
        Batches { began: answered.result.began, names: &["XADD"], size, total: write.entries }.await_rest(tap).await;
    }
    if write.is_swept() {
        for tap in context.servers.taps() {
            tap.heal();
        }
    } else {
        tap.heal();
    }
    context.settle().await?;

    let attempt = Attempt::new(context, setup, write, &answered);
    let result = WriteResult { may_repeat: attempt.may_repeat(setup), ..answered.result };
    Ok(Made { answer: answered.answer, result, attempt })
}

/// Only a write that must survive exactly one fault has a deadline (O-17).
fn recovery_deadline(context: &ScenarioContext, setup: &Setup, write: &Write) -> Option<Deadline> {
    let has_one_fault = if write.is_swept() {
        !write.follows_fault && context.schedule.len() == 1
    } else {
        write.fault_count() == 1 && write.may_repeat(setup) && write.expectation == Expectation::Succeeds
    };
    if !has_one_fault {
        return None;
    }
    let limit = context.deadline(setup.command_timeout() + RECOVERY);
    // A stall ends as soon as the sink gives up waiting.
    let rule = if matches!(write.faults[..], [WriteFault::Stall { .. }]) { "CONN-6" } else { "DLV-5" };
    let message =
        format!("the write did not recover from one fault within {limit:?} (its command timeout plus {RECOVERY:?})");
    Some(Deadline { limit, missed: Stop::broke(rule, message) })
}
