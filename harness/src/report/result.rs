//! The result of one scenario, with the evidence for a failure. Its fields are the members of a scenario in the JSON
//! report.

use std::time::Duration;

use serde::{Serialize, Serializer};

use super::outcome::Outcome;
use super::streams::Entries;
use crate::contract::Step;
use crate::contract::rules::Rule;
use crate::model::diff::Diff;
use crate::model::error::{Failure, Stop};
use crate::model::measurement::Measurement;
use crate::suite::Case;

/// The result of one scenario.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScenarioResult {
    /// Its id, such as `cdc/nulls/a-null-column-is-listed`.
    pub id: String,
    /// The rules that it is tagged with.
    pub rules: Vec<String>,
    /// How it ended.
    pub outcome: Outcome,
    /// The reason for the outcome. Empty if the scenario passed.
    pub message: String,
    pub(crate) title: String,
    /// `file:line`, or in an audit the stream.
    pub(crate) location: String,
    /// How much there is to read in it. The simplest scenario of a contract has 0.
    #[serde(skip)]
    pub(crate) complexity: usize,
    /// For a failure in a built-in scenario: how to get at its file.
    #[serde(skip)]
    pub(crate) file_hint: Option<String>,
    /// The step that stopped it, after its `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) step: Option<String>,
    /// The rule that the failing check names, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) broken_rule: Option<String>,
    /// Whether its error is a mistake in the scenario.
    #[serde(skip)]
    pub(crate) is_mistake: bool,
    /// For a failure: that rule with its text, or the tagged ones if it names none.
    #[serde(skip)]
    pub(crate) quoted_rules: Vec<Rule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<Diff>,
    /// In an audit: the entries that break the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) entries: Option<Entries>,
    #[serde(flatten)]
    pub(crate) measurement: Option<Measurement>,
    /// What the tap saw.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) trace: Vec<String>,
    /// The subject's last log lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) log: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rerun: Option<String>,
    #[serde(rename = "seconds", serialize_with = "as_seconds")]
    pub(crate) duration: Duration,
}

impl ScenarioResult {
    /// The rule that the failure names, such as `FLAT-5`. None if the scenario did not fail, or the failure names no
    /// rule.
    pub fn broken_rule(&self) -> Option<&str> {
        self.broken_rule.as_deref()
    }

    /// The `file:line` of the scenario.
    pub fn location(&self) -> &str {
        &self.location
    }

    /// What was expected and what was found, if the failure is a difference between the two.
    pub fn diff(&self) -> Option<&Diff> {
        self.diff.as_ref()
    }

    /// `step` is the step that the scenario had reached when it ended. `stop` is None if the scenario passed.
    pub(crate) fn new(case: &Case, step: Option<&Step>, stop: Option<Stop>) -> Self {
        let scenario = &case.scenario;
        let location = format!("{}:{}", scenario.file, scenario.line);
        let mut result = Self {
            rules: case.compiled.rules.clone(),
            complexity: complexity(case),
            step: step.map(|step| format!("{}:{}: {}", scenario.file, step.line, step.text)),
            is_mistake: matches!(stop, Some(Stop::Mistake(_))),
            ..Self::plain(scenario.id.clone(), scenario.title.clone(), location, Outcome::Passed, String::new())
        };
        match stop {
            None => {}
            Some(Stop::Fail(failure)) => result.fail(case, *failure),
            Some(Stop::Error(cause) | Stop::Mistake(cause) | Stop::Abort(cause)) => {
                result.outcome = Outcome::Error;
                result.message = cause;
            }
            Some(Stop::Unsupported(reason)) => {
                result.outcome = Outcome::Unsupported;
                result.message = reason;
            }
        }
        result
    }

    fn fail(&mut self, case: &Case, failure: Failure) {
        self.outcome = Outcome::Failed;
        self.message = failure.message;
        self.diff = failure.diff;
        self.broken_rule = failure.rule.or(case.contract.protocol_rule).map(str::to_owned);
        let quoted = if self.broken_rule.is_some() { self.broken_rule.as_slice() } else { &self.rules };
        self.quoted_rules = quoted.iter().filter_map(|id| find_rule(case, id)).collect();
        if case.is_builtin {
            let file = &case.scenario.file;
            self.file_hint = Some(format!("It is built in. `sinkcheck export DIR` writes it to DIR/{file}"));
        }
    }

    /// Names another rule for this failure, and quotes it instead.
    pub(crate) fn blame(&mut self, case: &Case, id: &str) {
        self.quoted_rules = Vec::from_iter(find_rule(case, id));
        self.broken_rule = Some(id.to_owned());
    }

    /// A result with no rules and no details.
    pub(crate) fn plain(id: String, title: String, location: String, outcome: Outcome, message: String) -> Self {
        Self {
            id,
            rules: Vec::new(),
            outcome,
            message,
            title,
            location,
            complexity: usize::MAX,
            file_hint: None,
            step: None,
            broken_rule: None,
            is_mistake: false,
            quoted_rules: Vec::new(),
            diff: None,
            entries: None,
            measurement: None,
            trace: Vec::new(),
            log: Vec::new(),
            rerun: None,
            duration: Duration::ZERO,
        }
    }

    /// The first line of its message.
    pub(crate) fn first_line(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// The rule that its failure names, and those that it is tagged with.
    pub(super) fn all_rules(&self) -> impl Iterator<Item = &String> {
        self.broken_rule.iter().filter(|id| !self.rules.contains(id)).chain(&self.rules)
    }

    /// For a scenario that is on the list of known failures.
    pub(crate) fn mark_as_known_failure(&mut self) {
        match self.outcome {
            Outcome::Failed => self.outcome = Outcome::KnownFailure,
            Outcome::Error if self.is_mistake => self.outcome = Outcome::KnownFailure,
            Outcome::Passed => {
                self.outcome = Outcome::UnexpectedPass;
                self.message = "it passes, so remove it from the known failures".into();
            }
            _ => {}
        }
    }
}

fn find_rule(case: &Case, id: &str) -> Option<Rule> {
    case.contract.rules().iter().find(|rule| rule.id == id).cloned()
}

fn complexity(Case { scenario, compiled, .. }: &Case) -> usize {
    let cells = scenario.steps.iter().flat_map(|step| &step.table).map(|row| row.cells.len()).sum::<usize>();
    let needs = &compiled.needs;
    // One step can stand for a cluster, a wait, or a thousand changes.
    let burdens =
        [needs.is_cluster(), needs.tls, needs.slow, !compiled.has_page].into_iter().filter(|has| *has).count();
    if needs.goes_first { 0 } else { 5 * scenario.steps.len() + cells + 1000 * burdens }
}

pub(super) fn as_seconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_millis() as f64 / 1000.0)
}
