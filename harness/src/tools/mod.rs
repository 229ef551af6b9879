//! The commands about `cdc` data that judge no written scenario.

pub(crate) mod audit;
pub(crate) mod diff;
pub(crate) mod fuzz;
pub(crate) mod generate;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod streams;
