//! Turns an audit into a `ReportData`. It has a result for each broken rule of each stream, and one for each stream that
//! breaks no rule or was not judged.

use std::sync::Arc;

use sinkcheck_reference::connection::Error;

use super::findings::{AuditedStream, Status};
use super::summary::{Summary, entries};
use super::tally::Tally;
use crate::contract::Registered;
use crate::model::escape::{printable, show};
use crate::model::redact::redact;
use crate::report::{Entries, Outcome, ReportData, ScenarioResult, StreamSummary};

pub(crate) struct Results {
    report: ReportData,
    summary: Summary,
    contract: Arc<Registered>,
    /// Whether the layouts are inferred.
    inferred: bool,
    /// Whether a report will be written. Otherwise only the streams that the summary shows are kept, which are enough
    /// for the exit status.
    keeps_all: bool,
}

impl Results {
    /// `named` is how many streams the user named. The summary shows all of them.
    pub(crate) fn new(
        report: ReportData,
        contract: Arc<Registered>,
        inferred: bool,
        keeps_all: bool,
        named: usize,
    ) -> Self {
        Self { report, summary: Summary::new(named), contract, inferred, keeps_all }
    }

    pub(super) fn add(&mut self, stream: &AuditedStream) {
        let (name, findings) = (redact(&show(&stream.key)).into_owned(), &stream.findings);
        let whole = |outcome, message: &str| {
            let title = format!("The entries of {name} conform to the contract");
            ScenarioResult::plain(format!("audit/{name}"), title, name.clone(), outcome, message.into())
        };
        let mut results = Vec::from_iter(match &stream.status {
            Status::Judged if findings.broken.is_empty() => Some(whole(Outcome::Passed, "")),
            Status::Judged => None,
            Status::Skipped(reason) => Some(whole(Outcome::Unsupported, reason)),
            Status::Unread(cause) => Some(whole(Outcome::Error, cause)),
        });
        results.extend(findings.broken.iter().map(|(rule, tally)| broken(&name, rule, tally, &self.contract)));
        let stream_summary = self.stream_summary(&name, stream);
        if self.summary.add(&results, stream_summary.as_ref()) || self.keeps_all {
            self.report.scenarios.extend(results);
            self.report.warnings.extend(findings.notes.iter().map(|note| format!("{name}: {note}")));
            self.report.streams.extend(stream_summary);
        }
    }

    fn stream_summary(&self, name: &str, AuditedStream { findings, .. }: &AuditedStream) -> Option<StreamSummary> {
        let (first, last) = findings.span?;
        let lines = findings.summary(self.inferred).into_iter();
        Some(StreamSummary {
            stream: name.into(),
            entries: findings.entries,
            faulty: findings.faulty,
            layout: findings.layout.clone(),
            inferred: self.inferred,
            operations: findings.operations().collect(),
            snapshot: findings.snapshot,
            entities: findings.entities.clone(),
            first_id: first.to_string(),
            last_id: last.to_string(),
            repeats: findings.repeats,
            notes: findings.notes.clone(),
            lines: lines.map(|(label, text)| (label, printable(&text).into_owned())).collect(),
        })
    }

    /// Records that `--follow` could no longer search for new streams.
    pub(super) fn add_scan_error(&mut self, error: &Error) {
        let (title, location) = ("New streams are found".into(), "new streams".into());
        let result = [ScenarioResult::plain("audit".into(), title, location, Outcome::Error, error.to_string())];
        self.summary.add(&result, None);
        self.report.scenarios.extend(result);
    }

    /// The report, and the text for a terminal.
    pub(crate) fn finish(self) -> (ReportData, String) {
        let text = self.summary.text(self.report.exit_status());
        (self.report, text)
    }
}

fn broken(stream: &str, rule: &str, tally: &Tally, contract: &Registered) -> ScenarioResult {
    let message = format!("{rule} is broken by {}\n{}", entries(tally.count), tally.lines().join("\n"));
    let (id, title) = (format!("audit/{stream}/{rule}"), format!("The entries of {stream} conform to {rule}"));
    let first_ids = tally.first.iter().map(|(id, _)| id.to_string()).collect();
    ScenarioResult {
        rules: vec![rule.into()],
        broken_rule: Some(rule.into()),
        quoted_rules: contract.rules().iter().filter(|known| known.id == rule).cloned().collect(),
        entries: Some(Entries { stream: stream.into(), count: tally.count, first_ids }),
        ..ScenarioResult::plain(id, title, stream.into(), Outcome::Failed, message)
    }
}
