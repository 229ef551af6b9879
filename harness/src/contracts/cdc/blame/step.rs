//! Why a step that checks the streams or the commands has failed.
//!
//! A step's own words do not decide the rule: a stream may have too few entries for many reasons. So the commands and
//! the streams are checked against the whole contract. If they keep it, the step expects something else.

use super::stops::mistake;
use crate::contract::ScenarioContext;
use crate::contract::shared::changes::wire::read_xadds;
use crate::contract::shared::changes::{CommandCheck, History};
use crate::contracts::cdc::compare::{CountCheck, PageCheck, Streams, Unmet, check_all_commands};
use crate::contracts::cdc::golden;
use crate::contracts::cdc::scenario::Focus;
use crate::model::error::{Failure, Stop};

pub(crate) struct StepBlame<'a> {
    context: &'a ScenarioContext,
    history: &'a History,
    focus: &'a Focus,
}

impl<'a> StepBlame<'a> {
    pub(crate) fn new(context: &'a ScenarioContext, history: &'a History, focus: &'a Focus) -> Self {
        Self { context, history, focus }
    }

    /// A step has found the wrong streams, or the wrong entries in one.
    pub(crate) fn streams(&self, streams: &Streams, found: Unmet) -> Stop {
        let cause = self.cause_in_commands().or_else(|| self.cause_in_streams(streams));
        let repeats = self.history.may_have_repeats();
        self.blame(found, None, cause, if repeats { "DLV-5" } else { "DLV-1" })
    }

    /// A step has found the wrong fields in an entry.
    pub(crate) fn field_names(&self, streams: &Streams, found: Unmet) -> Stop {
        let rule = if self.history.setup().is_json() { "JSON-1" } else { "FLAT-1" };
        self.blame(found, None, self.cause_of_entry(streams), rule)
    }

    /// A step has found a wrong value in an entry, or no entry.
    pub(crate) fn entry(&self, streams: &Streams, stop: Stop) -> Stop {
        let Stop::Fail(failure) = stop else { return stop };
        let Failure { message, rule, diff } = *failure;
        self.blame(Unmet { message, diff }, rule, self.cause_of_entry(streams), rule.unwrap_or("OP-1"))
    }

    /// The streams differ from a page. A page is always right, so only the rule may change.
    pub(crate) fn page(&self, stop: Stop) -> Stop {
        let Stop::Fail(failure) = stop else { return stop };
        match self.cause_behind(&failure) {
            Some(cause) => explained(Unmet { message: failure.message, diff: failure.diff }, failure.rule, cause),
            None => Stop::Fail(failure),
        }
    }

    /// A step about the commands has failed. Its check has named the rule, if the step agrees with the settings.
    pub(crate) fn commands(&self, check: &CommandCheck, stop: Stop) -> Stop {
        let setup = self.history.setup();
        let agrees = match check {
            CommandCheck::Trim(trim) => *trim == setup.trim(),
            CommandCheck::Database(index) => *index == setup.database(),
            CommandCheck::User(user) => Some(user.as_str()) == setup.user(),
            CommandCheck::Name(name) => name.as_deref() == setup.client_name(),
            CommandCheck::NoCredentials => setup.user().is_none(),
            CommandCheck::Pinged => true,
        };
        if agrees { stop } else { mistake(format!("its settings do not agree with this step; {stop}")) }
    }

    /// `usual` is the rule of such a step, for a scenario that has more right results than a page can hold.
    fn blame(&self, found: Unmet, rule: Option<&'static str>, cause: Option<Failure>, usual: &'static str) -> Stop {
        match cause {
            Some(cause) => explained(found, rule, cause),
            None if golden::can_describe(self.history.plan()) => mistake(format!(
                "what is stored keeps every rule, but this step expects something else: {}",
                found.message
            )),
            None => Stop::Fail(Box::new(Failure { message: found.message, rule: Some(usual), diff: found.diff })),
        }
    }

    fn cause_of_entry(&self, streams: &Streams) -> Option<Failure> {
        match self.cause_in_streams(streams) {
            Some(cause) => self.cause_behind(&cause).or(Some(cause)),
            None => self.cause_in_commands(),
        }
    }

    /// Any wrong command may explain entries that are missing, extra or misplaced. A wrong field is explained only by a
    /// wrong number of entries, which makes the comparison pair the wrong ones.
    fn cause_behind(&self, difference: &Failure) -> Option<Failure> {
        if matches!(difference.rule, Some("DLV-1" | "DLV-5" | "OP-1" | "KEY-1" | "KEY-2" | "KEY-3")) {
            return self.cause_in_commands();
        }
        let commands = self.context.commands();
        failure_of(CountCheck::new(self.history, self.focus).check(&read_xadds(&commands)))
    }

    fn cause_in_commands(&self) -> Option<Failure> {
        failure_of(check_all_commands(&self.context.commands(), self.history, self.focus))
    }

    /// A rule that binds every sink comes before an open point.
    fn cause_in_streams(&self, streams: &Streams) -> Option<Failure> {
        if !golden::can_describe(self.history.plan()) {
            return None;
        }
        let page = golden::expected_page(self.history.plan(), self.history.writes());
        let cause = failure_of(PageCheck::new(self.history, self.focus, false).check(&page, streams));
        if cause.is_some() || !self.context.strict {
            return cause;
        }
        failure_of(PageCheck::new(self.history, self.focus, true).check(&page, streams))
    }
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
