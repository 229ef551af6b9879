//! One run in a comparison.

use std::path::{Path, PathBuf};

use super::inferred;
use super::stored::{StoredReport, StoredScenario};
use crate::model::escape::excerpt;
use crate::model::fault_kind::FaultKind;
use crate::model::symptom::Symptom;
use crate::report::data::{exit_status_of, server_in_words};
use crate::report::findings::{Findings, Observation, Occasion};
use crate::report::outcome::Outcome;

pub(crate) struct Run {
    pub(super) path: PathBuf,
    /// The program's name and version.
    pub(super) label: String,
    pub(super) server: String,
    pub(super) contracts: Vec<String>,
    /// Such as `3 of 57`.
    pub(super) filtered: Option<String>,
    pub(super) not_run: usize,
    pub(super) exit_status: u8,
    pub(super) findings: Vec<String>,
    /// Whether its findings come from its counts, because the report has none.
    pub(super) is_inferred: bool,
    pub(super) scenarios: Vec<Scenario>,
}

pub(super) struct Scenario {
    pub(super) id: String,
    pub(super) outcome: Outcome,
    /// Whether its events were counted.
    pub(super) is_measured: bool,
    /// Whether it was left out for another reason than a promise that the program has not made.
    pub(super) is_gap: bool,
    /// None if it is not known which faults it has.
    pub(super) occasion: Option<Occasion>,
    pub(super) symptoms: Vec<Symptom>,
    /// Whether it had faults, and no recovery from them was seen.
    pub(super) lacks_recovery: bool,
}

impl Run {
    /// `text` is that of the file at `path`.
    pub(crate) fn read(path: &Path, text: &str) -> Result<Self, String> {
        let report = StoredReport::parse(text).map_err(|cause| format!("{}: {cause}", path.display()))?;
        let scenarios = Vec::from_iter(report.scenarios.iter().map(Scenario::new));
        let outcomes = Vec::from_iter(scenarios.iter().map(|scenario| scenario.outcome));
        let is_incomplete = report.not_run > 0 || report.scenarios.iter().any(|it| !it.not_judged.is_empty());
        Ok(Self {
            path: path.to_owned(),
            label: excerpt(&report.subject.to_string(), 80),
            server: server_in_words(&report.server, report.deployment),
            contracts: report.contracts,
            filtered: report.filtered.map(|filter| format!("{} of {}", filter.selected, filter.of)),
            not_run: report.not_run,
            exit_status: exit_status_of(&outcomes, is_incomplete),
            is_inferred: report.scenarios.iter().any(|it| it.events.is_some() && it.symptoms.is_none()),
            findings: report.findings.unwrap_or_else(|| findings_of(&scenarios)),
            scenarios,
        })
    }

    pub(super) fn has_known_failures(&self) -> bool {
        self.scenarios.iter().any(|scenario| scenario.outcome == Outcome::KnownFailure)
    }

    pub(super) fn verdict(&self) -> &'static str {
        match self.exit_status {
            0 if self.has_known_failures() => "has known failures",
            0 => "conforms",
            1 => "does not conform",
            _ => "could not be judged",
        }
    }

    /// Its scenarios of one contract.
    pub(super) fn scenarios_of<'a>(&'a self, contract: &'a str) -> impl Iterator<Item = &'a Scenario> {
        self.scenarios.iter().filter(move |scenario| scenario.contract() == contract)
    }
}

impl Scenario {
    fn new(stored: &StoredScenario) -> Self {
        let occasion = match &stored.faults {
            Some(names) => Some(names.iter().map(|name| FaultKind::of(name)).collect()),
            None => inferred::occasion(&stored.id),
        };
        let symptoms = match &stored.symptoms {
            _ if stored.outcome == Outcome::Error => Vec::new(),
            Some(own) => own.iter().map(|it| Symptom { kind: it.kind, events: it.events, cause: None }).collect(),
            None => inferred::symptoms(stored),
        };
        let is_measured = stored.events.is_some();
        let has_faults = occasion.as_ref().is_none_or(|kinds: &Occasion| !kinds.is_empty());
        Self {
            id: stored.id.clone(),
            outcome: stored.outcome,
            is_measured,
            is_gap: stored.outcome == Outcome::Unsupported
                && !is_measured
                && !stored.message.contains("does not promise"),
            occasion,
            symptoms,
            lacks_recovery: is_measured && has_faults && stored.recovery_seconds.is_none(),
        }
    }

    pub(super) fn contract(&self) -> &str {
        self.id.split('/').next().unwrap_or_default()
    }
}

fn findings_of(scenarios: &[Scenario]) -> Vec<String> {
    let mut observations = Vec::new();
    for (position, scenario) in scenarios.iter().enumerate() {
        if scenario.is_measured && scenario.outcome != Outcome::Error {
            observations.push(Observation {
                position,
                occasion: scenario.occasion.clone().unwrap_or([FaultKind::Other].into()),
                fault_names: Vec::new(),
                symptoms: scenario.symptoms.clone(),
                lacks_recovery: scenario.lacks_recovery,
                waited: None,
                has_failed: scenario.outcome.is_failure(),
            });
        }
    }
    Findings::from_observations(&observations).sentences()
}
