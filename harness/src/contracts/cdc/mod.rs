//! The `cdc` contract: database changes appended to Redis Streams.
//!
//! The steps that send changes are in `contract/shared/changes`. This folder adds what depends on `cdc`'s format and rules.
//! Each part uses only the parts above it in this list:
//!
//! - `golden` reads and writes pages. The reference encoder drafts them.
//! - `scenario` lists the steps, and finds a scenario's mistakes and open points.
//! - `compare` judges the stored entries and the sink's commands.
//! - `blame` finds the rule behind a wrong result, or finds that the scenario is mistaken.
//! - `execute` runs the steps, and calls those two.

mod blame;
mod compare;
mod execute;
mod golden;
mod json;
mod scenario;
mod text;

pub(crate) use compare::value::{Shape, same_flat};
pub(crate) use execute::Cdc;
