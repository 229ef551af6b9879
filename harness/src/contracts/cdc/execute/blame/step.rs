//! Why a step that checks the streams or the commands has failed.
//!
//! A step's own words do not decide the rule: a stream may have too few entries for many reasons. So the commands and
//! the streams are checked against the whole contract. If they keep it, the step expects something else.

use super::mistake;
use crate::contract::ScenarioContext;
use crate::contracts::cdc::execute::Cdc;
use crate::contracts::cdc::execute::stored::Streams;
use crate::contracts::cdc::golden;
use crate::contracts::cdc::scenario::CommandAssertion;
use crate::model::diff::Diff;
use crate::model::error::{Failure, Stop};

/// What a step has found, before a rule is known. It is no [`Stop`], so it cannot fail a scenario as it is.
pub(crate) struct Unmet {
    message: String,
    diff: Option<Diff>,
}

impl Unmet {
    pub(crate) fn new(message: String) -> Self {
        Self { message, diff: None }
    }

    pub(crate) fn with_diff(self, expected: String, actual: String) -> Self {
        Self { diff: Some(Diff { expected, actual }), ..self }
    }
}

/// The cause's rule, with both messages.
pub(super) fn caused_by(message: &str, mut cause: Stop) -> Stop {
    if let Stop::Fail(failure) = &mut cause {
        failure.message = format!("{message}\nThe cause: {}", failure.message);
    }
    cause
}

/// What the step has found, under the cause's rule. `rule` is the one that the step's check has named.
fn explained(found: Unmet, rule: Option<&'static str>, mut cause: Failure) -> Stop {
    // Under --strict a sink may differ on several open points, and the step is about one of them.
    if [rule, cause.rule].iter().all(|rule| rule.is_some_and(|rule| rule.starts_with("O-"))) {
        cause.rule = rule;
    }
    let is_same = rule == cause.rule || cause.message.contains(&found.message);
    let message = if is_same { found.message } else { format!("{}\nThe cause: {}", found.message, cause.message) };
    Stop::Fail(Box::new(Failure { message, rule: cause.rule, diff: found.diff.or(cause.diff) }))
}

fn failure_of(checked: Result<(), Stop>) -> Option<Failure> {
    match checked {
        Err(Stop::Fail(failure)) => Some(*failure),
        _ => None,
    }
}

impl Cdc {
    /// A step has found the wrong streams, or the wrong entries in one.
    pub(crate) fn blame_streams(&self, context: &ScenarioContext, streams: &Streams, found: Unmet) -> Stop {
        let cause = self.cause_in_commands(context).or_else(|| self.cause_in_streams(context, streams));
        let repeats = self.write_results.iter().any(|written| written.may_repeat);
        self.blame(found, None, cause, if repeats { "DLV-5" } else { "DLV-1" })
    }

    /// A step has found the wrong fields in an entry.
    pub(crate) fn blame_fields(&self, context: &ScenarioContext, streams: &Streams, found: Unmet) -> Stop {
        let rule = if self.plan.setup.is_json() { "JSON-1" } else { "FLAT-1" };
        self.blame(found, None, self.cause_of_entry(context, streams), rule)
    }

    /// A step has found a wrong value in an entry, or no entry.
    pub(crate) fn blame_entry(&self, context: &ScenarioContext, streams: &Streams, stop: Stop) -> Stop {
        let Stop::Fail(failure) = stop else { return stop };
        let Failure { message, rule, diff } = *failure;
        self.blame(Unmet { message, diff }, rule, self.cause_of_entry(context, streams), rule.unwrap_or("OP-1"))
    }

    /// The streams differ from a page. A page is the contract's word, so only the rule may change.
    pub(crate) fn blame_page(&self, context: &ScenarioContext, stop: Stop) -> Stop {
        let Stop::Fail(failure) = stop else { return stop };
        match self.cause_behind(context, &failure) {
            Some(cause) => explained(Unmet { message: failure.message, diff: failure.diff }, failure.rule, cause),
            None => Stop::Fail(failure),
        }
    }

    /// A step about the commands has failed. Its check has named the rule, if the step agrees with the settings.
    pub(crate) fn blame_commands(&self, check: &CommandAssertion, stop: Stop) -> Stop {
        let setup = &self.plan.setup;
        let agrees = match check {
            CommandAssertion::Trim(trim) => *trim == setup.trim(),
            CommandAssertion::Database(index) => *index == setup.database(),
            CommandAssertion::User(user) => Some(user.as_str()) == setup.user(),
            CommandAssertion::Name(name) => name.as_deref() == setup.client_name(),
            CommandAssertion::NoCredentials => setup.user().is_none(),
            CommandAssertion::Pinged => true,
        };
        if agrees { stop } else { mistake(format!("its settings ask for something else than this step; {stop}")) }
    }

    /// `usual` is the rule of such a step, for a scenario that has more right results than a page can hold.
    fn blame(&self, found: Unmet, rule: Option<&'static str>, cause: Option<Failure>, usual: &'static str) -> Stop {
        match cause {
            Some(cause) => explained(found, rule, cause),
            None if self.plan.can_have_a_page().is_ok() => mistake(format!(
                "what is stored keeps every rule, but this step expects something else: {}",
                found.message
            )),
            None => Stop::Fail(Box::new(Failure { message: found.message, rule: Some(usual), diff: found.diff })),
        }
    }

    fn cause_of_entry(&self, context: &ScenarioContext, streams: &Streams) -> Option<Failure> {
        match self.cause_in_streams(context, streams) {
            Some(cause) => self.cause_behind(context, &cause).or(Some(cause)),
            None => self.cause_in_commands(context),
        }
    }

    /// Any wrong command may explain entries that are missing, extra or misplaced. A wrong field is explained only by a
    /// wrong number of entries, which makes the comparison pair the wrong ones.
    fn cause_behind(&self, context: &ScenarioContext, difference: &Failure) -> Option<Failure> {
        if matches!(difference.rule, Some("DLV-1" | "DLV-5" | "OP-1" | "KEY-1" | "KEY-2" | "KEY-3")) {
            return self.cause_in_commands(context);
        }
        failure_of(self.check_number_of_xadds(&context.commands()))
    }

    fn cause_in_commands(&self, context: &ScenarioContext) -> Option<Failure> {
        failure_of(self.check_wire(&context.commands()))
    }

    /// A rule that binds every sink comes before an open point.
    fn cause_in_streams(&self, context: &ScenarioContext, streams: &Streams) -> Option<Failure> {
        self.plan.can_have_a_page().ok()?;
        let page = golden::expected_page(&self.plan, &self.plan.writes[..self.write_results.len()]);
        let cause = failure_of(self.check_page(&page, streams, false));
        if cause.is_none() && context.strict { failure_of(self.check_page(&page, streams, true)) } else { cause }
    }
}
