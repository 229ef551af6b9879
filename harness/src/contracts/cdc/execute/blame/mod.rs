//! Which rule a wrong result breaks, or else that the scenario is mistaken.
//!
//! A step says what it expects, but not why. These modules read the reason from the scenario's input and the sink's
//! commands. Where no rule gives one, the scenario ends with an error, and the sink is not accused.

mod connecting;
mod controls;
mod probe;
mod step;
mod writing;

pub(super) use connecting::ServerState;
pub(in crate::contracts::cdc) use controls::controls;
pub(super) use step::Unmet;
pub(super) use writing::{missing_word, refusal};

use crate::model::error::Stop;

/// A rule that requires connecting or a write to fail.
pub(super) struct Refusal {
    pub(super) rule: &'static str,
    /// Completes "because ...".
    pub(super) why: String,
    /// How many entries come before the change that is refused.
    pub(super) entries_before: usize,
}

impl Refusal {
    fn new(rule: &'static str, why: impl Into<String>) -> Self {
        Self { rule, why: why.into(), entries_before: 0 }
    }
}

pub(super) fn mistake(what: impl std::fmt::Display) -> Stop {
    Stop::Mistake(format!("a mistake in the scenario: {what}"))
}

/// Gives a failure this rule.
pub(super) fn under(rule: &'static str, mut stop: Stop) -> Stop {
    if let Stop::Fail(failure) = &mut stop {
        failure.rule = Some(rule);
    }
    stop
}
