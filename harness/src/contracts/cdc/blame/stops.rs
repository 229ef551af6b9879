//! Making and changing the result with which a scenario stops.

use crate::model::error::Stop;

pub(super) fn mistake(what: impl std::fmt::Display) -> Stop {
    Stop::Mistake(format!("a mistake in the scenario: {what}"))
}

/// Gives a failure this rule.
pub(crate) fn under(rule: &'static str, mut stop: Stop) -> Stop {
    if let Stop::Fail(failure) = &mut stop {
        failure.rule = Some(rule);
    }
    stop
}

/// The cause's rule, with both messages.
pub(super) fn caused_by(message: &str, mut cause: Stop) -> Stop {
    if let Stop::Fail(failure) = &mut cause {
        failure.message = format!("{message}\nThe cause: {}", failure.message);
    }
    cause
}
