//! The tables of what became of the events under each fault. Writers have one table, and workers another.

use std::fmt::Write;
use std::mem::discriminant;

use anstyle::Style;

use super::data::ReportData;
use super::outcome::Outcome;
use super::result::ScenarioResult;
use super::style::{BAD, STRONG, WARNING};
use crate::model::escape::{excerpt, printable};
use crate::model::measurement::{EventCounts, EventFate, Measurement, Recovery};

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

/// Rows that have the same columns. There is at least one.
pub(super) struct Table<'a> {
    pub(super) rows: Vec<Row<'a>>,
}

pub(super) fn tables(report: &ReportData) -> Vec<Table<'_>> {
    let mut tables: Vec<Table<'_>> = Vec::new();
    for row in rows(report) {
        let kind = discriminant(&row.measurement.events);
        match tables.iter_mut().find(|table| discriminant(&table.first().events) == kind) {
            Some(table) => table.rows.push(row),
            None => tables.push(Table { rows: vec![row] }),
        }
    }
    tables
}

impl Table<'_> {
    fn first(&self) -> &Measurement {
        self.rows[0].measurement
    }

    pub(super) fn headings(&self) -> Vec<&'static str> {
        cells(self.first()).iter().map(|cell| cell.heading).collect()
    }

    /// The fates that a timeline can show.
    pub(super) fn fates(&self) -> Vec<EventFate> {
        cells(self.first()).iter().filter_map(|cell| cell.fate).collect()
    }

    /// The words that come before [`Table::places`].
    pub(super) fn lead(&self) -> &'static str {
        match self.first().events {
            EventCounts::Delivery(_) => "The events are in",
            EventCounts::Processing(_) => "The events were sent to",
        }
    }

    pub(super) fn places(&self) -> String {
        self.first().stored_in.join("; ")
    }

    /// How to read the columns.
    pub(super) fn explanation(&self) -> &'static str {
        match self.first().events {
            EventCounts::Delivery(_) => {
                "Each event that was sent is stored, lost, lost by Redis, refused (the program reported an error) or \
                 pending (no answer). Repeated and reordered events are among the stored, and so are those in a wrong \
                 database."
            }
            EventCounts::Processing(_) => {
                "Each event that was sent is done, gone (Redis has nothing to deliver), skipped (the group has passed it), \
                 held (fetched, and not done), parked (the library gave up), waiting (never fetched) or lost by Redis. \
                 Repeated events are among the done. An event whose handler always fails need not be done."
            }
        }
    }
}

pub(super) struct Cell {
    pub(super) heading: &'static str,
    pub(super) text: String,
    /// What it counts, if it counts one fate.
    fate: Option<EventFate>,
}

impl Cell {
    fn of(fate: EventFate, number: usize) -> Self {
        Self { heading: fate.name(), text: number.to_string(), fate: Some(fate) }
    }

    fn plain(heading: &'static str, text: String) -> Self {
        Self { heading, text, fate: None }
    }

    fn style(&self) -> Style {
        match self.fate {
            _ if self.text == "0" => Style::new(),
            Some(EventFate::Lost | EventFate::Gone | EventFate::Skipped | EventFate::Held) => BAD,
            Some(EventFate::LostByRedis | EventFate::Parked | EventFate::Waiting) => WARNING,
            _ => Style::new(),
        }
    }
}

/// The cells after `sent` and before `repeated` add up to `sent`.
pub(super) fn cells(measurement: &Measurement) -> Vec<Cell> {
    let mut cells = match &measurement.events {
        EventCounts::Delivery(events) => vec![
            Cell::plain("sent", events.sent.to_string()),
            Cell::of(EventFate::Stored, events.stored),
            Cell::of(EventFate::Lost, events.lost),
            Cell::of(EventFate::LostByRedis, events.lost_by_redis),
            Cell::of(EventFate::Refused, events.only_refused),
            Cell::of(EventFate::Pending, events.pending),
            Cell::of(EventFate::Repeated, events.repeated),
            match events.reordered {
                Some(number) => Cell::of(EventFate::Reordered, number),
                None => Cell::plain(EventFate::Reordered.name(), "-".into()),
            },
        ],
        EventCounts::Processing(events) => vec![
            Cell::plain("sent", events.sent.to_string()),
            Cell::of(EventFate::Done, events.done),
            Cell::of(EventFate::Gone, events.gone),
            Cell::of(EventFate::Skipped, events.skipped),
            Cell::of(EventFate::Held, events.held),
            Cell::of(EventFate::Parked, events.parked),
            Cell::of(EventFate::Waiting, events.waiting),
            Cell::of(EventFate::LostByRedis, events.lost_by_redis),
            Cell::of(EventFate::Repeated, events.repeated),
        ],
    };
    let recovery = match measurement.recovery {
        Recovery::NoFault => "-".into(),
        Recovery::After(time) => format!("{:.1} s", time.as_secs_f64()),
        Recovery::NotWithin(limit) => format!("over {} s", limit.as_secs_f64()),
    };
    cells.push(Cell::plain("recovery", recovery));
    cells
}

/// A row in words: `sent 120, stored 118, ...`.
pub(super) fn sentence(measurement: &Measurement) -> String {
    let parts = Vec::from_iter(cells(measurement).iter().map(|cell| format!("{} {}", cell.heading, cell.text)));
    parts.join(", ")
}

/// The outcome, with the rule if one is broken.
pub(super) fn outcome_with_rule(result: &ScenarioResult) -> String {
    match &result.broken_rule {
        Some(rule) => format!("{} {rule}", result.outcome.label()),
        None => result.outcome.label().into(),
    }
}

/// For a terminal. Empty if no result has events.
pub(super) fn text(report: &ReportData) -> String {
    let mut out = String::new();
    for table in tables(report) {
        write_table(&mut out, &table);
    }
    out
}

fn write_table(out: &mut String, table: &Table<'_>) {
    let headings = table.headings();
    let mut title_width = 0;
    let mut widths = Vec::from_iter(headings.iter().map(|heading| heading.len()));
    for row in &table.rows {
        title_width = title_width.max(short_title(row.result).chars().count());
        for (width, cell) in widths.iter_mut().zip(cells(row.measurement)) {
            *width = cell.text.len().max(*width);
        }
    }
    let _ = write!(out, "{} {}.\n\n{STRONG}{:title_width$}", table.lead(), printable(&table.places()), "");
    for (heading, width) in headings.iter().zip(&widths) {
        let _ = write!(out, "  {heading:>width$}");
    }
    let _ = writeln!(out, "{STRONG:#}");
    for row in &table.rows {
        let _ = write!(out, "{:title_width$}", short_title(row.result));
        for (cell, width) in cells(row.measurement).iter().zip(&widths) {
            let style = cell.style();
            let _ = write!(out, "  {style}{:>width$}{style:#}", cell.text);
        }
        let style = match row.result.outcome {
            Outcome::Passed => Style::new(),
            outcome if outcome.fails_the_run() => BAD,
            _ => WARNING,
        };
        let _ = writeln!(out, "  {style}{}{style:#}", outcome_with_rule(row.result));
    }
    out.push('\n');
}

fn short_title(result: &ScenarioResult) -> String {
    excerpt(&result.title, 60)
}
