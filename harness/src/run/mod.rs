//! Running scenarios on a subject. It knows no contract: it is handed a registry.

pub(crate) mod bless;
mod check;
mod control;
mod engine;
mod libtest;
mod root_cause;
mod runner;
mod scenario_run;
mod selection;
mod sweep;

pub use check::Check;
pub(crate) use runner::{Progress, Runner, Verdict};
