//! Reading a scenario into its plan, and refusing one that `cdc`'s rules cannot judge.

use std::sync::Arc;

use sinkcheck_reference::cdc::Op;

use super::check::{Check, EntryCheck};
use super::focus::Focus;
use super::open_points;
use crate::contract::shared::changes::{
    Action, Declaration, Expectation, KeyNames, Plan, PlanReader, Write, declare_needs,
};
use crate::contract::{Problem, Validation};
use crate::contracts::cdc::golden::{self, Page};
use crate::tap::FaultKind;

pub(crate) struct CdcPlan {
    pub(crate) changes: Arc<Plan>,
    pub(crate) focus: Focus,
}

pub(crate) fn validate(actions: &[Action<Check>], validation: &mut Validation<'_>) -> Result<CdcPlan, Problem> {
    let mut reader = PlanReader::new(validation.scenario, KeyNames::Known);
    for (step, action) in actions.iter().enumerate() {
        reader.read(step, action)?;
        match action {
            Action::Check(check) => validate_check(check, step, reader.plan(), validation)?,
            Action::Declare(Declaration::Sweep(stage)) => {
                validation.add_stage(step, stage)?;
                if stage.kinds.contains(&FaultKind::Silence) {
                    validation.needs_strict(step, "O-26: a connection that hangs")?;
                }
            }
            _ => {}
        }
    }
    let plan = reader.finish()?;
    if let Some(step) = plan.connecting_step
        && let Some(point) = open_points::of_connection(&plan.setup, actions)
    {
        validation.needs_strict(step, point)?;
    }
    for write in &plan.writes {
        validate_batches(write).map_err(|cause| validation.problem(write.step, cause))?;
        let Some(point) = open_points::of_write(&plan.setup, write) else { continue };
        let is_meant = write.expectation != Expectation::Succeeds || validation.scenario.has_tag("strict");
        if !is_meant && let Some(mistake) = open_points::mistake_in_table(write) {
            return Err(validation.problem(write.step, mistake));
        }
        validation.needs_strict(write.step, point)?;
    }
    declare_needs(&plan, actions, &mut validation.needs);
    Ok(CdcPlan { changes: Arc::new(plan), focus: Focus::new(&validation.scenario.tags) })
}

/// `plan` has the steps before this one.
fn validate_check(check: &Check, step: usize, plan: &Plan, validation: &mut Validation<'_>) -> Result<(), Problem> {
    match check {
        Check::LastEntry(EntryCheck::Member { .. }) if !plan.setup.is_json() => Err(validation.problem(
            step,
            "only the JSON layout has members; in the flat layout name the field, as in: its member \"id\" of the field \"_keys\" is 1",
        )),
        Check::LastEntry(_) | Check::FieldNames(_) => {
            plan.require_last_entry().map_err(|cause| validation.problem(step, cause))
        }
        Check::DifferentNodes(keys) if keys.len() < 2 || plan.setup.cluster.is_none() => {
            Err(validation.problem(step, "this step needs a cluster, and two streams or more"))
        }
        Check::Golden | Check::Encoder if !golden::can_describe(plan) => Err(validation.problem(
            step,
            "with a fault or a failed write, a golden page needs trimMaxLen to be at least ten times the number of entries",
        )),
        Check::Golden => {
            if let Some(golden) = validation.golden(step)? {
                Page::read(golden, plan)?;
            }
            Ok(())
        }
        Check::DifferentNodes(_) | Check::Encoder | Check::Rows { .. } => Ok(()),
    }
}

fn validate_batches(write: &Write) -> Result<(), String> {
    if write.batches.is_empty() {
        Ok(())
    } else if write.batches.iter().sum::<usize>() != write.entries {
        Err(format!("the batches do not add up to this write's {} entries", write.entries))
    } else if write.follows_fault
        || !write.faults.is_empty()
        || write.changes.iter().any(|sent| sent.change.op != Op::Insert)
    {
        Err("DLV-2 is judged only within a write of inserts with no fault".into())
    } else if write.expectation == Expectation::Fails && write.batches.len() > 1 {
        Err("a write that fails stops early, so its later batches cannot be judged".into())
    } else {
        Ok(())
    }
}
