//! The formats of a report file: their names, and the function that renders each.

use super::data::ReportData;
use super::{causes, html, json, junit, markdown};
use crate::model::wording::unknown;

/// A format of `--report`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportFormat {
    /// For programs.
    Json,
    /// For the test view of a CI system.
    Junit,
    /// One page for people, which loads nothing else.
    Html,
    /// For the summary of a CI job.
    Markdown,
    /// The scenarios that failed, as a file for `--known-failures`.
    KnownFailures,
}

const NAMES: &[(&str, ReportFormat)] = &[
    ("json", ReportFormat::Json),
    ("junit", ReportFormat::Junit),
    ("html", ReportFormat::Html),
    ("markdown", ReportFormat::Markdown),
    ("known-failures", ReportFormat::KnownFailures),
];

impl ReportFormat {
    pub(super) fn named(written: &str) -> Result<Self, String> {
        match NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) {
            Some((_, format)) => Ok(*format),
            None => Err(unknown("format", written, NAMES.iter().map(|(name, _)| *name))),
        }
    }

    pub(crate) fn render(self, report: &ReportData) -> String {
        match self {
            Self::Json => json::render(report),
            Self::Junit => junit::render(report),
            Self::Html => html::render(report),
            Self::Markdown => markdown::render(report),
            Self::KnownFailures => causes::known_failures(report),
        }
    }
}
