//! What an audit found, in words.

use std::fmt::Write;

use jiff::Timestamp;

use super::tally::Tally;
use super::{Findings, Id};
use crate::report::text::{BAD, GOOD, STRONG, WARY};
use crate::report::{Outcome, Report, StreamSummary};
use crate::text::{count, excerpt, printable};

/// How many of a stream's entities are named.
const ENTITIES: usize = 8;

pub(super) fn entries(number: u64) -> String {
    count(number as usize, "entry", "entries")
}

impl Findings {
    /// Labelled lines. `inferred` is whether the layout was.
    pub(super) fn summary(&self, inferred: bool) -> Vec<(&'static str, String)> {
        let Some((first, last)) = self.span else { return Vec::new() };
        let mut operations: Vec<_> = self.operations().map(|(name, number)| format!("{number} {name}")).collect();
        operations.push(format!("{} in a snapshot", self.snapshot));
        let named =
            self.entities.iter().take(ENTITIES).map(|(name, number)| format!("{} ({number})", excerpt(name, 80)));
        let more =
            self.entities.len().checked_sub(ENTITIES).filter(|more| *more > 0).map(|more| format!("{more} more"));
        let mut lines = vec![
            (if inferred { "inferred" } else { "given" }, self.layout.clone()),
            ("operations", operations.join(", ")),
            ("entities", named.chain(more).collect::<Vec<_>>().join(", ")),
            ("time span", format!("{} to {}", time(first), time(last))),
            ("repeats", format!("{} that a retry explains", self.repeats)),
        ];
        lines.extend(self.notes.iter().map(|note| ("note", note.clone())));
        lines
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = (&'static str, u64)> {
        ["insert", "update", "delete", "truncate"].into_iter().zip(self.operations)
    }
}

impl Tally {
    /// A line for each of the first entries.
    pub(super) fn lines(&self) -> Vec<String> {
        let named = self.first.iter().map(|(id, problem)| format!("{id}  {}", printable(problem)));
        let more = self.count - self.first.len() as u64;
        named.chain((more > 0).then(|| format!("and {more} more"))).collect()
    }
}

/// When the server took an entry, or the id itself if that is no date.
fn time(id: Id) -> String {
    let time = i64::try_from(id.ms).ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    time.map_or_else(|| id.to_string(), |time| format!("{time:.3}"))
}

/// The audit for a terminal. It carries colour codes, which the output stream strips where they are not wanted.
pub(crate) fn text(report: &Report) -> String {
    let (mut out, mut summaries) = (String::new(), report.streams.iter().peekable());
    for results in report.scenarios.chunk_by(|a, b| a.location == b.location) {
        let (first, summary) = (&results[0], summaries.next_if(|summary| summary.stream == results[0].location));
        let (read, faulty) = summary.map_or((0, 0), |summary| (summary.entries, summary.faulty));
        let state = match first.outcome {
            Outcome::Passed => format!("{}, {GOOD}no rule broken{GOOD:#}", entries(read)),
            Outcome::Failed => format!("{}, {BAD}{faulty} faulty{BAD:#}", entries(read)),
            Outcome::Unsupported => format!("{WARY}skipped{WARY:#}: {}", first.message),
            _ => format!("{WARY}could not be judged{WARY:#}: {}", printable(&first.message)),
        };
        let _ = writeln!(out, "{STRONG}{}{STRONG:#}: {state}", first.location);
        for (label, text) in summary.iter().flat_map(|summary| &summary.lines) {
            let _ = writeln!(out, "  {label:10}  {text}");
        }
        for result in results.iter().filter(|result| result.outcome == Outcome::Failed) {
            let mut lines = result.message.lines();
            let _ = writeln!(out, "\n  {BAD}{}{BAD:#}", lines.next().unwrap_or_default());
            out.extend(lines.map(|line| format!("    {line}\n")));
            out.extend(result.quoted_rules.iter().map(|rule| format!("    {}: {}\n", rule.id, rule.text)));
        }
        out.push('\n');
    }
    let style = [GOOD, BAD, WARY][usize::from(report.exit_status())];
    format!("{out}{style}{}{style:#}\n", verdict(report))
}

fn verdict(report: &Report) -> String {
    let total = |part: fn(&StreamSummary) -> u64| report.streams.iter().map(part).sum::<u64>();
    let (read, faulty) = (entries(total(|stream| stream.entries)), total(|stream| stream.faulty));
    let mut scope = format!("{read} in {}", count(report.streams.len(), "stream", "streams"));
    for (outcome, what) in [(Outcome::Unsupported, "skipped"), (Outcome::Error, "not judged")] {
        if let number @ 1.. = report.count(outcome) {
            let _ = write!(scope, ", {} {what}", count(number, "stream", "streams"));
        }
    }
    match report.exit_status() {
        0 => format!("conforms to cdc: {scope}"),
        1 => format!("does not conform to cdc: {faulty} faulty of {scope}"),
        _ if report.count(Outcome::Error) > 0 => format!("could not judge: {scope}"),
        _ => "could not judge: no stream of this database holds entries of the cdc contract".into(),
    }
}
