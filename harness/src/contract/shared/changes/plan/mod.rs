//! Reading a whole scenario ahead, so that its mistakes are found before anything runs.
//!
//! `reader` builds the plan of `whole` step by step. It asks `conflicts` whether a step contradicts an earlier one, and
//! `server` whether the server is in a state that allows the step.

mod conflicts;
mod needs;
mod reader;
mod server;
mod whole;
pub(super) mod wide;
mod write;

pub(crate) use needs::declare_needs;
pub(crate) use reader::PlanReader;
pub(crate) use server::KeyNames;
pub(crate) use whole::Plan;
pub(crate) use write::Write;
