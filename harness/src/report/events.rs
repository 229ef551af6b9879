//! The table of what became of the events under each fault.

use std::fmt::Write;

use anstyle::Style;

use super::data::ReportData;
use super::outcome::Outcome;
use super::result::ScenarioResult;
use super::style::{BAD, STRONG, WARNING};
use crate::model::escape::{excerpt, printable};
use crate::model::measurement::{Measurement, Recovery};
use crate::model::wording::count;

pub(super) const HEADINGS: [&str; 8] =
    ["sent", "stored", "lost", "lost by Redis", "repeated", "reordered", "refused", "recovery"];

/// A result that has events.
pub(super) struct Row<'a> {
    /// Its position in the report.
    pub(super) position: usize,
    pub(super) result: &'a ScenarioResult,
    pub(super) measurement: &'a Measurement,
}

pub(super) fn rows(report: &ReportData) -> impl Iterator<Item = Row<'_>> {
    report.numbered().filter_map(|numbered| {
        let measurement = numbered.result.measurement.as_ref()?;
        Some(Row { position: numbered.position, result: numbered.result, measurement })
    })
}

/// One for each heading.
pub(super) fn cells(Measurement { events, recovery, .. }: &Measurement) -> [String; 8] {
    let recovery = match recovery {
        Recovery::NoFault => "-".into(),
        Recovery::After(time) => format!("{:.1} s", time.as_secs_f64()),
        Recovery::NotWithin(limit) => format!("over {} s", limit.as_secs_f64()),
    };
    let reordered = events.reordered.map_or("-".into(), |number| number.to_string());
    [
        events.sent.to_string(),
        events.stored.to_string(),
        events.lost.to_string(),
        events.lost_by_redis.to_string(),
        events.repeated.to_string(),
        reordered,
        events.refused.to_string(),
        recovery,
    ]
}

/// A row in words: `sent 120, stored 118, ...`.
pub(super) fn sentence(measurement: &Measurement) -> String {
    let parts = HEADINGS.iter().zip(cells(measurement)).map(|(heading, cell)| format!("{heading} {cell}"));
    parts.collect::<Vec<_>>().join(", ")
}

/// What Redis itself lost in the whole run, if anything. A scenario passes with such a loss, so it is easy to overlook.
pub(super) fn lost_by_redis(report: &ReportData) -> Option<String> {
    let losses = Vec::from_iter(rows(report).map(|row| &row.measurement.events).filter(|it| it.lost_by_redis > 0));
    if losses.is_empty() {
        return None;
    }
    let total = losses.iter().map(|events| events.lost_by_redis).sum();
    let events = if losses.iter().all(|events| events.acknowledged > 0) {
        count(total, "acknowledged event", "acknowledged events")
    } else {
        count(total, "event", "events")
    };
    let scenarios = count(losses.len(), "scenario", "scenarios");
    Some(format!(
        "Redis itself lost {events} in {scenarios}, which is not the program's failure. A failover loses what no replica has yet, \
         unless the program uses WAIT. Eviction loses keys, unless maxmemory-policy is noeviction."
    ))
}

/// Where the first scenario found the events.
pub(super) fn stored_in(report: &ReportData) -> Option<String> {
    rows(report).next().map(|row| row.measurement.stored_in.join("; "))
}

/// The outcome, with the rule if one is broken.
pub(super) fn finding(result: &ScenarioResult) -> String {
    match (result.outcome, &result.broken_rule) {
        (Outcome::Unsupported, _) => "not judged".into(),
        (outcome, Some(rule)) => format!("{} {rule}", outcome.label()),
        (outcome, None) => outcome.label().into(),
    }
}

/// For a terminal. Empty if no result has events.
pub(super) fn table(report: &ReportData) -> String {
    let Some(places) = stored_in(report) else { return String::new() };
    let mut title_width = 0;
    let mut widths = HEADINGS.map(str::len);
    for row in rows(report) {
        title_width = title_width.max(short_title(row.result).chars().count());
        for (width, cell) in widths.iter_mut().zip(cells(row.measurement)) {
            *width = cell.len().max(*width);
        }
    }
    let mut out = format!("The events are in {}.\n\n{STRONG}{:title_width$}", printable(&places), "");
    for (heading, width) in HEADINGS.iter().zip(widths) {
        let _ = write!(out, "  {heading:>width$}");
    }
    let _ = writeln!(out, "{STRONG:#}");
    for row in rows(report) {
        let _ = write!(out, "{:title_width$}", short_title(row.result));
        for (column, cell) in cells(row.measurement).iter().enumerate() {
            let style = match HEADINGS[column] {
                "lost" if cell != "0" => BAD,
                "lost by Redis" if cell != "0" => WARNING,
                _ => Style::new(),
            };
            let _ = write!(out, "  {style}{cell:>0$}{style:#}", widths[column]);
        }
        let style = match row.result.outcome {
            Outcome::Passed => Style::new(),
            outcome if outcome.fails_the_run() => BAD,
            _ => WARNING,
        };
        let _ = writeln!(out, "  {style}{}{style:#}", finding(row.result));
    }
    if let Some(sentence) = lost_by_redis(report) {
        let _ = writeln!(out, "\n{WARNING}{sentence}{WARNING:#}");
    }
    out + "\n"
}

fn short_title(result: &ScenarioResult) -> String {
    excerpt(&result.title, 60)
}
