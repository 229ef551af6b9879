//! A comparison as the parts that every format shows: tables, their legends, notes, and each run's findings.

use std::collections::BTreeSet;

use super::differences::{self, Note};
use super::grid::{Cell, Grid, Tone, Word};
use super::run::Run;
use crate::model::escape::excerpt;
use crate::model::wording::count;

/// With more runs than this, each is a row.
const MAX_COLUMNS: usize = 4;

pub(super) struct Layout {
    pub(super) title: String,
    /// The server, if all runs had the same.
    pub(super) server: Option<String>,
    pub(super) tables: Vec<Table>,
    pub(super) notes: Vec<Note>,
    pub(super) runs: Vec<Run>,
}

pub(super) struct Table {
    pub(super) contract: String,
    /// How to read it.
    pub(super) caption: &'static str,
    pub(super) columns: Vec<Heading>,
    pub(super) rows: Vec<Row>,
    /// The words that its cells use.
    pub(super) legend: BTreeSet<Word>,
}

pub(super) struct Row {
    pub(super) heading: Heading,
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Heading {
    pub(super) text: String,
    pub(super) description: String,
    /// The position of the run that it names. The text is then a user's.
    pub(super) run: Option<usize>,
}

pub(super) struct Entry {
    pub(super) text: String,
    /// All that is known, where the text is only the worst of it.
    pub(super) in_full: String,
    pub(super) tone: Tone,
}

impl Layout {
    pub(super) fn of(mut runs: Vec<Run>) -> Result<Self, String> {
        tell_apart(&mut runs);
        let measured = runs.iter().flat_map(|run| &run.scenarios).filter(|scenario| scenario.is_measured);
        let contracts = Vec::from_iter(BTreeSet::from_iter(measured.map(|scenario| scenario.contract())));
        if contracts.is_empty() {
            return Err("no report counts events under faults; compare is for runs of delivery and processing".into());
        }
        let has_one_server = runs.iter().all(|run| run.server == runs[0].server);
        Ok(Self {
            title: format!("What becomes of events under faults: {}", count(runs.len(), "run", "runs")),
            server: has_one_server.then(|| runs[0].server.clone()),
            tables: contracts.iter().map(|contract| table(&runs, contract)).collect(),
            notes: differences::notes(&runs, &contracts),
            runs,
        })
    }
}

/// Runs with the same name and version get the names of their files too, or their paths if those are the same as well.
fn tell_apart(runs: &mut [Run]) {
    let mut labels = Vec::new();
    for run in runs.iter() {
        let namesakes = Vec::from_iter(runs.iter().filter(|other| other.label == run.label));
        let same_files = namesakes.iter().filter(|other| other.path.file_name() == run.path.file_name()).count();
        let file = if same_files > 1 { run.path.as_os_str() } else { run.path.file_name().unwrap_or_default() };
        let file = excerpt(&file.to_string_lossy(), 100);
        labels.push(if namesakes.len() > 1 { format!("{} ({file})", run.label) } else { run.label.clone() });
    }
    for (run, label) in runs.iter_mut().zip(labels) {
        run.label = label;
    }
}

fn table(all: &[Run], contract: &str) -> Table {
    let grid = Grid::of(all, contract);
    let has_many = grid.runs.len() > MAX_COLUMNS;
    let words_shown = if has_many { 1 } else { usize::MAX };
    let mut columns = Vec::new();
    for class in &grid.classes {
        columns.push(Heading { text: class.heading().into(), description: class.description(), run: None });
    }
    columns.push(Heading { text: "Conforms".into(), description: "to the rules of the contract".into(), run: None });
    let mut rows = Vec::new();
    for (run, cells) in grid.runs.iter().zip(&grid.cells) {
        let position = all.iter().position(|other| std::ptr::eq(other, *run));
        let heading = Heading { text: run.label.clone(), description: run.server.clone(), run: position };
        let entries = cells.iter().map(|cell| entry(cell, has_many)).chain([verdict(run)]).collect();
        rows.push(Row { heading, entries });
    }
    let table = Table {
        contract: contract.into(),
        caption: "Each row is a run, because there are many, and each column is a kind of fault. A cell shows the worst \
                  that was seen.",
        columns,
        rows,
        legend: grid.cells.iter().flatten().flat_map(|cell| cell.keys().take(words_shown)).copied().collect(),
    };
    if has_many { table } else { with_runs_as_columns(table) }
}

fn with_runs_as_columns(table: Table) -> Table {
    let mut rows = Vec::from_iter(table.columns.into_iter().map(|heading| Row { heading, entries: Vec::new() }));
    let mut columns = Vec::new();
    for run in table.rows {
        columns.push(run.heading);
        for (row, entry) in rows.iter_mut().zip(run.entries) {
            row.entries.push(entry);
        }
    }
    let caption = "Each row is a kind of fault, and each column is a run. Numbers count events, or exits.";
    Table { contract: table.contract, caption, columns, rows, legend: table.legend }
}

fn entry(cell: &Cell, is_brief: bool) -> Entry {
    let mut parts = Vec::new();
    for (word, events) in cell {
        parts.push(if *events > 0 { format!("{} {events}", word.text()) } else { word.text().to_owned() });
    }
    let in_full = parts.join(", ");
    let worst = cell.keys().next().copied().unwrap_or(Word::NotRun);
    Entry { text: if is_brief { worst.text().into() } else { in_full.clone() }, in_full, tone: worst.tone() }
}

fn verdict(run: &Run) -> Entry {
    let (text, tone) = match run.exit_status {
        0 if run.has_known_failures() => ("known failures", Tone::Wary),
        0 => ("yes", Tone::Good),
        1 => ("no", Tone::Bad),
        _ => (Word::Undecided.text(), Tone::Wary),
    };
    Entry { text: text.into(), in_full: run.verdict().into(), tone }
}
