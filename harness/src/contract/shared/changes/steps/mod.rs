//! The step definitions, in groups. A contract lists the groups that it offers, and adds its own checks.

mod arguments;
pub(crate) mod cell;
pub(crate) mod checks;
pub(crate) mod connection;
pub(crate) mod faults;
pub(crate) mod input;
pub(crate) mod members;
pub(crate) mod outcomes;
pub(crate) mod sizes;
mod sql_types;
mod table;

pub(crate) use arguments::{ABSENT, MAX_ROWS, MAX_WRITES};
pub(crate) use sql_types::{POSTGRES_TYPES, postgres_type};
pub(crate) use table::CONTROLS;
