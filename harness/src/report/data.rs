//! The results of a run, as plain data that every format reads. Its fields are the members of the JSON report, so a new
//! member is a field here and its value in [`ReportData::new`].

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::result::{ScenarioResult, as_seconds};
use super::streams::{StreamComparison, StreamSummary};
use crate::contract::Registered;
use crate::contract::rules::Rule;
use crate::model::deployment::{Deployment, TopologyKind};
use crate::server::ServerInfo;
use crate::suite::Case;

/// The command that made a report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ReportKind {
    /// Its results are scenarios. The others have the findings of reading a server.
    Check,
    Audit,
    Diff,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SubjectInfo {
    pub(crate) name: String,
    pub(crate) version: String,
}

impl fmt::Display for SubjectInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.name, self.version).trim())
    }
}

/// How much of its contracts a run took, if filters, tags, a shard or the names of tests left scenarios out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Filtered {
    pub(super) selected: usize,
    pub(super) of: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct ReportData {
    pub(crate) suite: &'static str,
    pub(crate) command: ReportKind,
    pub(crate) subject: SubjectInfo,
    pub(crate) server: ServerInfo,
    /// The servers that a writer was judged on.
    #[serde(flatten)]
    pub(crate) deployment: Deployment,
    pub(crate) contracts: Vec<String>,
    /// The rules of each of those contracts.
    #[serde(skip)]
    pub(crate) rules: HashMap<String, Vec<Rule>>,
    pub(crate) strict: bool,
    /// Whether each scenario ran as a test, so that its reader has no command to give options to.
    #[serde(skip)]
    pub(crate) is_test: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) filtered: Option<Filtered>,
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

/// A result with its position in the report, by which the HTML page links to it.
#[derive(Clone, Copy)]
pub(super) struct Numbered<'a> {
    pub(super) position: usize,
    pub(super) result: &'a ScenarioResult,
}

impl ReportData {
    pub(crate) fn new(subject: SubjectInfo, server: ServerInfo, contracts: &[Arc<Registered>], strict: bool) -> Self {
        Self {
            suite: env!("CARGO_PKG_VERSION"),
            command: ReportKind::Check,
            subject,
            server,
            deployment: Deployment::default(),
            contracts: contracts.iter().map(|contract| contract.name.clone()).collect(),
            rules: contracts.iter().map(|contract| (contract.name.clone(), contract.rules().to_vec())).collect(),
            strict,
            is_test: false,
            filtered: None,
            stopped: None,
            not_run: 0,
            warnings: Vec::new(),
            duration: Duration::ZERO,
            scenarios: Vec::new(),
            streams: Vec::new(),
            comparisons: Vec::new(),
        }
    }

    /// Puts the results in the suite's order, and counts what is missing. `unfiltered` are the scenarios of a run with no
    /// filter.
    pub(crate) fn conclude(&mut self, selected: &[Arc<Case>], unfiltered: &[Arc<Case>], stopped: Option<String>) {
        let order: HashMap<_, _> = selected.iter().enumerate().map(|(position, case)| (case.id(), position)).collect();
        self.scenarios.sort_by_key(|result| order.get(result.id.as_str()).copied());
        self.contracts.retain(|name| selected.iter().any(|case| case.contract.name == *name));
        if !selected.iter().any(|case| case.contract.judges_writers()) {
            self.deployment = Deployment::default();
        }
        let of = unfiltered.iter().filter(|case| self.contracts.contains(&case.contract.name)).count();
        self.filtered = (selected.len() < of).then_some(Filtered { selected: selected.len(), of });
        self.not_run = selected.len() - self.scenarios.len();
        self.stopped = stopped.filter(|_| self.not_run > 0);
    }

    pub(super) fn server_in_words(&self) -> String {
        server_in_words(&self.server, self.deployment)
    }

    pub(super) fn numbered(&self) -> impl Iterator<Item = Numbered<'_>> {
        self.scenarios.iter().enumerate().map(|(position, result)| Numbered { position, result })
    }

    /// Whether something was judged, and there was no failure, unexpected pass or error.
    pub(crate) fn conforms(&self) -> bool {
        self.exit_status() == 0
    }

    pub(super) fn is_check(&self) -> bool {
        self.command == ReportKind::Check
    }

    pub(super) fn is_audit(&self) -> bool {
        self.command == ReportKind::Audit
    }

    pub(super) fn is_diff(&self) -> bool {
        self.command == ReportKind::Diff
    }

    pub(crate) fn count(&self, outcome: Outcome) -> usize {
        self.scenarios.iter().filter(|result| result.outcome == outcome).count()
    }

    /// Why required rules were not judged, in scenarios that judged others.
    pub(super) fn unjudged_rules(&self) -> BTreeSet<&String> {
        self.scenarios.iter().filter_map(|result| result.measurement.as_ref()).flat_map(|it| &it.not_judged).collect()
    }

    /// Whether every scenario was unsupported, and nothing else is wrong.
    pub(crate) fn is_all_unsupported(&self) -> bool {
        self.count(Outcome::Unsupported) == self.scenarios.len() + self.not_run && self.unjudged_rules().is_empty()
    }

    /// 0 if the subject conforms, 1 if it does not, and 2 if it could not be judged.
    pub(crate) fn exit_status(&self) -> u8 {
        let outcomes = Vec::from_iter(self.scenarios.iter().map(|result| result.outcome));
        exit_status_of(&outcomes, self.not_run > 0 || !self.unjudged_rules().is_empty())
    }
}

/// `is_incomplete` says whether a scenario was not run, or a rule that binds was not judged.
pub(super) fn exit_status_of(outcomes: &[Outcome], is_incomplete: bool) -> u8 {
    if outcomes.contains(&Outcome::Failed) || outcomes.contains(&Outcome::UnexpectedPass) {
        1
    } else if is_incomplete
        || outcomes.contains(&Outcome::Error)
        || outcomes.iter().all(|it| *it == Outcome::Unsupported)
    {
        2
    } else {
        0
    }
}

/// Such as `Redis 8.8.0`, or `Redis 8.8.0 with Sentinel and TLS`.
pub(super) fn server_in_words(server: &ServerInfo, deployment: Deployment) -> String {
    let setup = match (deployment.topology, deployment.tls) {
        (TopologyKind::Single, false) => "",
        (TopologyKind::Single, true) => " with TLS",
        (TopologyKind::Sentinel, false) => " with Sentinel",
        (TopologyKind::Sentinel, true) => " with Sentinel and TLS",
        (TopologyKind::Cluster, false) => " as a cluster",
        (TopologyKind::Cluster, true) => " as a cluster with TLS",
    };
    format!("{server}{setup}")
}
