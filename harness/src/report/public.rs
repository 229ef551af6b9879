//! The report that a user of the crate gets: the data, with the formats that show it.

use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use super::data::ReportData;
use super::destination::Destination;
use super::formats::ReportFormat;
use super::json::Json;
use super::result::ScenarioResult;
use super::text;
use crate::model::error::Error;

/// The results of a run. It serialises as the JSON report, and displays as the text one.
#[derive(Clone, Debug)]
pub struct Report {
    data: ReportData,
}

impl Report {
    pub(crate) fn new(data: ReportData) -> Self {
        Self { data }
    }

    /// Each scenario that ran, in the suite's order.
    pub fn scenarios(&self) -> &[ScenarioResult] {
        &self.data.scenarios
    }

    /// Whether something was judged, and there was no failure, unexpected pass or error.
    pub fn conforms(&self) -> bool {
        self.data.conforms()
    }

    /// The status that `sinkcheck check` exits with: 0 if the subject conforms, 1 if it does not, and 2 if it could not
    /// be judged. One failure gives 1, whatever else went wrong.
    pub fn exit_status(&self) -> u8 {
        self.data.exit_status()
    }

    /// The report as text in that format.
    pub fn render(&self, format: ReportFormat) -> String {
        format.render(&self.data)
    }

    /// Writes the report as `--report` does: the file's folder is made, and the file is replaced whole or not at all.
    /// A redirected standard output and the file that `GITHUB_STEP_SUMMARY` names are appended to instead.
    pub fn write(&self, format: ReportFormat, path: impl AsRef<Path>) -> Result<(), Error> {
        Destination::new(format, path.as_ref().to_owned()).write(&self.render(format))
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Json::of(&self.data).serialize(serializer)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&text::report(&self.data)).fmt(f)
    }
}
