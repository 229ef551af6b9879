//! The commands that judge no written scenario.

pub(crate) mod audit;
pub(crate) mod controls;
pub(crate) mod diff;
pub(crate) mod fuzz;
pub(crate) mod generate;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod streams;
