//! The JSON report: the findings, and then the results as they are.

use serde::Serialize;

use super::data::ReportData;
use super::findings::Findings;

#[derive(Serialize)]
pub(super) struct Json<'a> {
    /// None if no scenario counts events.
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<Vec<String>>,
    #[serde(flatten)]
    data: &'a ReportData,
}

impl<'a> Json<'a> {
    pub(super) fn of(data: &'a ReportData) -> Self {
        let has_events = data.scenarios.iter().any(|result| result.measurement.is_some());
        Self { findings: has_events.then(|| Findings::of(data).sentences()), data }
    }
}

pub(super) fn render(report: &ReportData) -> String {
    serde_json::to_string_pretty(&Json::of(report)).expect("a report has only text keys") + "\n"
}
