//! The results of a run, and their formats. This module knows no contract.

mod causes;
mod events;
mod formats;
mod html;
mod junit;
mod markdown;
mod markup;
mod matrix;
mod streams;
#[cfg(test)]
mod tests;
pub(crate) mod text;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};

pub(crate) use formats::Destination;
pub use formats::ReportFormat;
pub(crate) use streams::{Entries, Example, StreamComparison, StreamSummary, ValueDifference};

use crate::contract::rules::Rule;
use crate::contract::{Registered, Step};
use crate::model::diff::Diff;
use crate::model::error::Stop;
use crate::model::measurement::Measurement;
use crate::server::ServerInfo;
use crate::suite::Case;

/// How a scenario ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// The subject did what the contract says.
    Passed,
    /// The subject broke the contract.
    Failed,
    /// The subject or the server lacks what the scenario needs, so it was not judged.
    Unsupported,
    /// The scenario failed, and is on the list of known failures.
    KnownFailure,
    /// The scenario passed, but is on the list of known failures. This fails the run.
    UnexpectedPass,
    /// The harness or the server went wrong. The list of known failures does not apply to errors.
    Error,
}

impl Outcome {
    const WORST_FIRST: [Self; 6] =
        [Self::Failed, Self::Error, Self::UnexpectedPass, Self::KnownFailure, Self::Unsupported, Self::Passed];

    fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unsupported => "unsupported",
            Self::KnownFailure => "known failure",
            Self::UnexpectedPass => "unexpected pass",
            Self::Error => "error",
        }
    }

    pub(crate) fn fails_the_run(self) -> bool {
        matches!(self, Self::Failed | Self::UnexpectedPass | Self::Error)
    }
}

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
    /// How much there is to read in it. The plainest scenario of a contract has 0.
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
    /// For a failure: that rule and the tagged ones, with their text.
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
        let (scenario, rules) = (&case.scenario, case.compiled.rules.clone());
        let is_mistake = matches!(stop, Some(Stop::Mistake(_)));
        let (outcome, message, broken_rule, diff) = match stop {
            None => (Outcome::Passed, String::new(), None, None),
            Some(Stop::Fail(failure)) => (
                Outcome::Failed,
                failure.message,
                failure.rule.or(case.contract.protocol_rule).map(str::to_owned),
                failure.diff,
            ),
            Some(Stop::Error(cause) | Stop::Mistake(cause) | Stop::Abort(cause)) => (Outcome::Error, cause, None, None),
            Some(Stop::Unsupported(reason)) => (Outcome::Unsupported, reason, None, None),
        };
        let others = rules.iter().filter(|id| broken_rule.as_ref() != Some(id));
        // A long scenario may be tagged with a dozen rules, which would bury the one that broke.
        let most = if broken_rule.is_some() { 4 } else { usize::MAX };
        let quoted = broken_rule.iter().chain(others).take(most).filter(|_| outcome == Outcome::Failed);
        let location = format!("{}:{}", scenario.file, scenario.line);
        Self {
            quoted_rules: quoted
                .filter_map(|id| case.contract.rules().iter().find(|rule| rule.id == *id))
                .cloned()
                .collect(),
            rules,
            complexity: complexity(case),
            file_hint: (case.is_builtin && outcome == Outcome::Failed)
                .then(|| format!("It is built in. `sinkcheck export DIR` writes it to DIR/{}", scenario.file)),
            step: step.map(|step| format!("{}:{}: {}", scenario.file, step.line, step.text)),
            broken_rule,
            is_mistake,
            diff,
            ..Self::plain(scenario.id.clone(), scenario.title.clone(), location, outcome, message)
        }
    }

    /// Names another rule for this failure, and quotes it first.
    pub(crate) fn blame(&mut self, case: &Case, id: &str) {
        self.quoted_rules.retain(|rule| rule.id != id);
        self.quoted_rules.splice(..0, case.contract.rules().iter().find(|rule| rule.id == id).cloned());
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

    /// The same text for all the failures that have one cause.
    pub(crate) fn cause(&self) -> String {
        causes::kind(self)
    }

    /// The rule that its failure names, and those that it is tagged with.
    fn all_rules(&self) -> impl Iterator<Item = &String> {
        self.broken_rule.iter().filter(|id| !self.rules.contains(id)).chain(&self.rules)
    }

    pub(crate) fn apply_known_failure(&mut self, is_listed: bool) {
        match self.outcome {
            Outcome::Failed if is_listed => self.outcome = Outcome::KnownFailure,
            Outcome::Error if is_listed && self.is_mistake => self.outcome = Outcome::KnownFailure,
            Outcome::Passed if is_listed => {
                self.outcome = Outcome::UnexpectedPass;
                self.message = "it passes, so remove it from the known failures".into();
            }
            _ => {}
        }
    }
}

fn complexity(Case { scenario, compiled, .. }: &Case) -> usize {
    let cells = scenario.steps.iter().flat_map(|step| &step.table).map(|row| row.cells.len()).sum::<usize>();
    let needs = &compiled.needs;
    // One step can stand for a cluster, a wait, or a thousand changes.
    let burdens =
        [needs.is_cluster(), needs.tls, needs.slow, !compiled.has_page].into_iter().filter(|has| *has).count();
    if needs.goes_first { 0 } else { 5 * scenario.steps.len() + cells + 1000 * burdens }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SubjectInfo {
    pub(crate) name: String,
    pub(crate) version: String,
}

impl fmt::Display for SubjectInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.name, self.version).trim())
    }
}

/// The results of a run. It serialises as the JSON report, and displays as the text one.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub(crate) suite: &'static str,
    /// `check`, `audit` or `diff`.
    pub(crate) command: &'static str,
    pub(crate) subject: SubjectInfo,
    pub(crate) server: ServerInfo,
    pub(crate) contracts: Vec<String>,
    /// The rules of each of those contracts.
    #[serde(skip)]
    pub(crate) rules: HashMap<String, Vec<Rule>>,
    pub(crate) strict: bool,
    /// Whether each scenario ran as a test, so that its reader has no command to give options to.
    #[serde(skip)]
    pub(crate) is_test: bool,
    /// Why the run ended early, and how many selected scenarios it left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stopped: Option<String>,
    pub(crate) not_run: usize,
    pub(crate) warnings: Vec<String>,
    #[serde(rename = "seconds", serialize_with = "as_seconds")]
    pub(crate) duration: Duration,
    pub(crate) scenarios: Vec<ScenarioResult>,
    /// In an audit: each stream that was read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) streams: Vec<StreamSummary>,
    /// In a diff: each stream that was compared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) comparisons: Vec<StreamComparison>,
}

impl Report {
    pub(crate) fn new(subject: SubjectInfo, server: ServerInfo, contracts: &[Arc<Registered>], strict: bool) -> Self {
        Self {
            suite: env!("CARGO_PKG_VERSION"),
            command: "check",
            subject,
            server,
            contracts: contracts.iter().map(|contract| contract.name.clone()).collect(),
            rules: contracts.iter().map(|contract| (contract.name.clone(), contract.rules().to_vec())).collect(),
            strict,
            is_test: false,
            stopped: None,
            not_run: 0,
            warnings: Vec::new(),
            duration: Duration::ZERO,
            scenarios: Vec::new(),
            streams: Vec::new(),
            comparisons: Vec::new(),
        }
    }

    /// Puts the results in the suite's order, and counts what is missing.
    pub(crate) fn conclude(&mut self, selected: &[Arc<Case>], stopped: Option<String>) {
        let order: HashMap<_, _> = selected.iter().enumerate().map(|(position, case)| (case.id(), position)).collect();
        self.scenarios.sort_by_key(|result| order.get(result.id.as_str()).copied());
        self.contracts.retain(|name| selected.iter().any(|case| case.contract.name == *name));
        self.not_run = selected.len() - self.scenarios.len();
        self.stopped = stopped.filter(|_| self.not_run > 0);
    }

    /// Each scenario that ran, in the suite's order.
    pub fn scenarios(&self) -> &[ScenarioResult] {
        &self.scenarios
    }

    /// Whether something was judged, and there was no failure, unexpected pass or error.
    pub fn conforms(&self) -> bool {
        self.exit_status() == 0
    }

    /// Whether its results are scenarios, and not the findings of a command that reads a server.
    fn is_check(&self) -> bool {
        self.command == "check"
    }

    fn is_audit(&self) -> bool {
        self.command == "audit"
    }

    fn is_diff(&self) -> bool {
        self.command == "diff"
    }

    pub(crate) fn count(&self, outcome: Outcome) -> usize {
        self.scenarios.iter().filter(|result| result.outcome == outcome).count()
    }

    /// Why rules that bind were not judged, in scenarios that judged others.
    fn unjudged_rules(&self) -> BTreeSet<&String> {
        self.scenarios.iter().filter_map(|result| result.measurement.as_ref()).flat_map(|it| &it.not_judged).collect()
    }

    /// Whether every scenario was unsupported, and nothing else is amiss.
    pub(crate) fn is_all_unsupported(&self) -> bool {
        self.count(Outcome::Unsupported) == self.scenarios.len() + self.not_run && self.unjudged_rules().is_empty()
    }

    /// The status that `sinkcheck check` exits with: 0 if the subject conforms, 1 if it does not, and 2 if it could not
    /// be judged. One failure gives 1, whatever else went wrong.
    pub fn exit_status(&self) -> u8 {
        if self.count(Outcome::Failed) + self.count(Outcome::UnexpectedPass) > 0 {
            1
        } else if self.count(Outcome::Error) + self.not_run > 0
            || !self.unjudged_rules().is_empty()
            || self.count(Outcome::Unsupported) == self.scenarios.len()
        {
            2
        } else {
            0
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&text::report(self)).fmt(f)
    }
}

fn as_seconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_millis() as f64 / 1000.0)
}
