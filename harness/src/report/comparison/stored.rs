//! The members of a JSON report that a comparison reads. Those that the first release did not write have a default.

use serde::Deserialize;

use crate::model::deployment::Deployment;
use crate::model::measurement::EventCounts;
use crate::model::symptom::SymptomKind;
use crate::report::data::{Filtered, SubjectInfo};
use crate::report::outcome::Outcome;
use crate::server::ServerInfo;

#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
pub(super) struct StoredReport {
    pub(super) command: Option<String>,
    pub(super) subject: SubjectInfo,
    pub(super) server: ServerInfo,
    #[serde(flatten)]
    pub(super) deployment: Deployment,
    pub(super) contracts: Vec<String>,
    pub(super) not_run: usize,
    pub(super) filtered: Option<Filtered>,
    pub(super) findings: Option<Vec<String>>,
    pub(super) scenarios: Vec<StoredScenario>,
}

#[derive(Deserialize)]
pub(super) struct StoredScenario {
    pub(super) id: String,
    pub(super) outcome: Outcome,
    pub(super) message: String,
    pub(super) broken_rule: Option<String>,
    pub(super) events: Option<EventCounts>,
    pub(super) recovery_seconds: Option<f64>,
    #[serde(default)]
    pub(super) not_judged: Vec<String>,
    pub(super) faults: Option<Vec<String>>,
    pub(super) symptoms: Option<Vec<StoredSymptom>>,
}

#[derive(Deserialize)]
pub(super) struct StoredSymptom {
    pub(super) kind: SymptomKind,
    pub(super) events: usize,
}

impl StoredReport {
    /// The error says why the text is no report of `check`.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        const ADVICE: &str = "write one with sinkcheck check --report json=PATH";
        let report: Self = serde_json::from_str(text).map_err(|error| {
            let what = if error.is_data() { "it is not a report of sinkcheck" } else { "it is not a JSON report" };
            format!("{what}: {error}; {ADVICE}")
        })?;
        match &report.command {
            Some(command) if command != "check" => Err(format!("it is a report of {command}, not of check; {ADVICE}")),
            _ => Ok(report),
        }
    }
}
