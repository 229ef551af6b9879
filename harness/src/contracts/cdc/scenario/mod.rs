//! What a `cdc` scenario says: its steps as actions, and the plan that is built from them.

mod check;
mod focus;
mod life;
mod open_points;
mod plan;
mod steps;

pub(super) use check::{Check, EntryCheck, ExpectedRow};
pub(super) use focus::Focus;
pub(super) use plan::{CdcPlan, validate};
pub(super) use steps::steps;
