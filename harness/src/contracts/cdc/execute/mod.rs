//! Running a `cdc` scenario.
//!
//! `run` has the state of one scenario, and takes each step to the part that executes or judges it. `write` makes a write
//! under `cdc`'s rules, and `stored` reads the streams. `probe` and `skew` ask the sink more, to explain a failure.

mod probe;
mod run;
mod skew;
mod stored;
mod write;

pub(crate) use run::Cdc;
