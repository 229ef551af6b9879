//! A custom contract: one that a suite declares, for a format of its own. It has `cdc`'s adapter protocol, none of its rules,
//! and no reference. Its pages are written by hand, or from two runs of a sink.
//!
//! `steps` lists its steps, most of which are in `contract/shared/changes`, and `run` executes them. `stored` reads the
//! server, `page` and `pattern` read and write a result, and `checks` and `compare` judge it. `bless` and `draft` make a new
//! page. `clock` and `present` find the sink's clock in what it stored.

mod bless;
mod checks;
mod clock;
mod compare;
mod draft;
mod member;
mod page;
mod pattern;
mod present;
mod run;
mod steps;
mod stored;
#[cfg(test)]
mod tests;

pub(super) use run::Custom;
