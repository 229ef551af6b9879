//! A case as a feature file, with the same steps that people write.

use std::fmt::Write as _;

use serde_json::{Map, Value as Json, json};
use sinkcheck_reference::cdc::{self, ColumnType, Entity, Op, Settings, Transaction};

use super::trial::{Change, Datum, Fault, Row, Size, Trial, Write};
use crate::contract::shared::changes::Setup;
use crate::contract::shared::changes::steps::CONTROLS;
use crate::model::escape::{quote, show_word};
use crate::suite::page;

/// Far more than a case writes, so that no trim depends on how much a retry repeats.
const LARGE_MAX_LEN: i64 = 1000;
const ABSENT: &str = "(absent)";

/// A write, and the result that the reference predicts for it.
struct PredictedWrite<'a> {
    write: &'a Write,
    entries: usize,
    fails: bool,
    /// Its fault, if the write has an `XADD` at which it can fire.
    fault: Option<(Fault, usize)>,
}

/// The steps of the scenario. None if a write is refused but has nothing to append, since its result is not specified.
pub(super) fn steps(trial: &Trial) -> Option<String> {
    let is_large = trial.writes.iter().any(|write| write.size.is_some());
    if is_large { steps_without_page(trial) } else { steps_up_to(trial, "the streams match the golden file") }
}

pub(super) fn steps_without_page(trial: &Trial) -> Option<String> {
    steps_up_to(trial, "the streams match the reference encoder")
}

fn steps_up_to(trial: &Trial, comparison: &str) -> Option<String> {
    let mut setup = Setup { configuration: trial.settings.clone(), ..Setup::default() };
    let blocked = trial.writes.first().map(|write| setup.stream_key(&write.entity));
    let blocked = blocked.filter(|key| trial.key_holds_string && !key.trim().is_empty());
    let writes = trial.writes.iter().map(|write| predict(write, &setup, blocked.as_deref()));
    let mut writes: Vec<_> = writes.collect::<Option<_>>()?;
    // A scenario has one sweep.
    let swept = writes.iter_mut().filter(|write| matches!(write.fault, Some((Fault::Pair(..), _))));
    swept.skip(1).for_each(|write| write.fault = None);
    if writes.iter().any(|write| write.fails || write.fault.is_some())
        && setup.trim().is_some_and(|trim| !trim.by_age && (1..LARGE_MAX_LEN).contains(&trim.number))
    {
        setup.configuration["trimMaxLen"] = LARGE_MAX_LEN.into();
    }

    let mut out = Steps::default();
    out.members("the settings", &setup.configuration);
    if writes.iter().any(|write| matches!(write.fault, Some((Fault::StallBefore | Fault::StallAfter, _)))) {
        out.step("Given", "the connection setting commandTimeoutSeconds is 1");
    }
    if let Some(index) = trial.database.filter(|_| blocked.is_none()) {
        out.step("Given", format!("the connection setting databaseName is \"{index}\""));
    }
    if let Some((user, password)) = trial.sign_in {
        let (name, password) = (quote(user), quote(password));
        match user {
            "" => out.step("Given", format!("the server requires the password {password}")),
            _ => out.step("Given", format!("the server has only the user {name} with the password {password}")),
        }
        out.step("Given", format!("the connection setting username is {name}"));
        out.step("Given", format!("the connection setting password is {password}"));
    }
    if trial.uses_tls {
        out.step("Given", "the server uses TLS with a certificate from the known authority");
        out.step("Given", "the sink is given the trust store");
        out.step("Given", "the connection setting enableTls is true");
    }
    if trial.splits_replies {
        out.step("Given", "replies arrive one byte at a time");
    }
    if let Some(key) = blocked {
        out.step("Given", format!("the key {} holds a string", quote(key)));
    }
    let mut last_entity = None;
    for predicted in &writes {
        let entity = &predicted.write.entity;
        if last_entity != Some(entity) {
            out.entity(entity);
        }
        out.write(predicted, setup.batch_size(entity), last_entity.replace(entity).is_none());
    }
    out.step("Then", comparison);
    Some(out.text)
}

fn predict<'a>(write: &'a Write, setup: &Setup, blocked: Option<&str>) -> Option<PredictedWrite<'a>> {
    let has_markers = setup.flag("emitMarkerEvents", true);
    let entries = write.changes.iter().filter(|change| has_markers || change.op != Op::Truncate).count();
    let is_refused = !Settings::from_json(&setup.configuration).is_ok_and(|settings| {
        write.changes.iter().all(|change| cdc::encode(&settings, &write.entity, &change.typed(), 0).is_ok())
    });
    if is_refused && entries == 0 {
        return None;
    }
    let cannot_append = is_refused || (entries > 0 && blocked == Some(&setup.stream_key(&write.entity)));
    let is_possible =
        |fault| fault != Fault::CheckBatches || write.changes.iter().all(|change| change.op == Op::Insert);
    let fault = write.fault.filter(|(fault, _)| entries > 0 && !cannot_append && is_possible(*fault));
    Some(PredictedWrite {
        write,
        entries,
        fails: cannot_append || matches!(fault, Some((Fault::Error(_), _))),
        fault: fault.map(|(fault, at)| (fault, at.min(entries))),
    })
}

#[derive(Default)]
struct Steps {
    text: String,
    keyword: &'static str,
}

impl Steps {
    fn step(&mut self, keyword: &'static str, text: impl AsRef<str>) {
        let shown = if std::mem::replace(&mut self.keyword, keyword) == keyword { "And" } else { keyword };
        let _ = writeln!(self.text, "    {shown} {}", text.as_ref());
    }

    fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.into_iter().map(|cells| crate::contract::Row { line: 0, cells }).collect();
        let mut table = String::new();
        page::write_table(&mut table, &rows);
        // Columns help only while a row fits on a screen.
        if table.lines().any(|line| line.len() > 200) {
            table = table.lines().map(|line| format!("  {}\n", unaligned(line))).collect();
        }
        table.lines().for_each(|line| self.text.extend(["    ", line, "\n"]));
    }

    fn members(&mut self, step: &str, members: &Map<String, Json>) {
        if !members.is_empty() {
            self.step("Given", step);
            self.table(members.iter().map(|(name, value)| vec![name.clone(), setting(value)]));
        }
    }

    fn entity(&mut self, entity: &Entity) {
        let keys = match &entity.keys[..] {
            [] => "no key".into(),
            [key] => format!("the key {}", quote(key)),
            keys => format!("the keys {}", keys.iter().map(quote).collect::<Vec<_>>().join(", ")),
        };
        self.step("Given", format!("the entity {} with {keys}", quote(&entity.table)));
        let members = json!(entity);
        for name in ["schema", "streamKey", "pipelineBatchSize"] {
            if let Some(value) = members.get(name) {
                self.step("Given", format!("the entity's {name} is {}", setting(value)));
            }
        }
        if let Some(mapping) = members["keyMapping"].as_object() {
            self.members("the key mapping", mapping);
        }
    }

    fn write(&mut self, predicted: &PredictedWrite<'_>, batch_size: usize, is_first: bool) {
        if let Some((fault, at)) = predicted.fault {
            self.fault(fault, at, is_first);
        }
        match predicted.write.size {
            Some((size, count)) => self.step("When", large_input(size, count)),
            None => self.changes(&predicted.write.changes),
        }
        if predicted.fails {
            self.step("Then", "the write fails");
        } else if let Some((Fault::CheckBatches, _)) = predicted.fault {
            let starts = (0..predicted.entries).step_by(batch_size);
            let sizes: Vec<_> = starts.map(|start| batch_size.min(predicted.entries - start).to_string()).collect();
            self.step("Then", format!("the write goes out in batches of {}", sizes.join(", ")));
        }
    }

    fn fault(&mut self, fault: Fault, at: usize, is_first: bool) {
        let text = match fault {
            Fault::CutBefore => format!("the connection is cut before XADD {at}"),
            Fault::CutAfter => format!("the connection is cut after XADD {at}"),
            Fault::StallBefore => format!("the connection stalls before XADD {at}"),
            Fault::StallAfter => format!("the connection stalls after XADD {at}"),
            Fault::Error(error) => format!("XADD {at} is answered with the error {}", quote(error)),
            Fault::Delay => format!("the reply to XADD {at} is held for 30 ms"),
            Fault::Pair(first, second) => {
                self.step("Given", format!("each command in turn meets {first}"));
                format!("each command of the recovery in turn meets {second}")
            }
            Fault::CheckBatches => return,
            Fault::CloseIdle => {
                if is_first {
                    self.step("When", "the sink connects");
                }
                return self.step("When", "the server closes the idle connections");
            }
        };
        self.step("Given", text);
    }

    fn changes(&mut self, changes: &[Change]) {
        let headings = headings(changes);
        let mut rows = vec![CONTROLS.map(str::to_owned).to_vec()];
        rows[0].extend(headings.iter().map(|(name, kind)| format!("{}: {kind}", word(name))));
        for change in changes {
            if let Some(old) = &change.old {
                let controls = CONTROLS.map(|control| if control == "op" { "before".into() } else { String::new() });
                rows.push([controls.to_vec(), cells(old, &headings)].concat());
            }
            rows.push([controls(change), cells(&change.row, &headings)].concat());
        }
        let only_inserts = !headings.is_empty() && rows[1..].iter().all(|row| row[0] == "insert");
        let is_used = |column: usize| rows[1..].iter().any(|row| !row[column].is_empty());
        let used: Vec<_> = (usize::from(only_inserts)..rows[0].len()).filter(|column| is_used(*column)).collect();
        self.step("When", if only_inserts { "the source inserts" } else { "the source sends" });
        self.table(rows.iter().map(|row| used.iter().map(|column| row[*column].clone()).collect()));
    }
}

fn large_input(size: Size, count: usize) -> String {
    match size {
        Size::Rows => format!("the source inserts {count} rows"),
        Size::Columns => format!("the source inserts, updates and deletes a row of {count} columns"),
        Size::Characters => format!("the source inserts a text of {count} characters"),
        Size::Bytes => format!("the source inserts {count} bytes"),
        Size::Elements => format!("the source inserts an array of {count} elements"),
        Size::Members => format!("the source inserts a map of {count} members"),
        Size::Levels => format!("the source inserts a value that nests {count} levels deep"),
    }
}

fn controls(change: &Change) -> Vec<String> {
    let transaction = |transaction: &Option<Transaction>| match transaction {
        Some(Transaction { id, ts_ms }) => [quote(id), ts_ms.map(|ms| ms.to_string()).unwrap_or_default()],
        None => Default::default(),
    };
    let start = [change.op.name().to_owned(), if change.snapshot { "true".into() } else { String::new() }];
    [start, transaction(&change.transaction), transaction(&change.snapshot_transaction)].concat()
}

/// Headings for all rows, ordered so that each row keeps the order of its columns.
fn headings(changes: &[Change]) -> Vec<(&str, ColumnType)> {
    let mut rows: Vec<&Row> = changes.iter().flat_map(Change::rows).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.len()));
    let mut headings = Vec::new();
    for row in rows {
        let mut next = 0;
        for heading in row.iter().map(|(name, datum)| (name.as_str(), datum.kind())) {
            match headings[next..].iter().position(|own| *own == heading) {
                Some(skipped) => next += skipped,
                None => headings.insert(next, heading),
            }
            next += 1;
        }
    }
    headings
}

fn cells(row: &Row, headings: &[(&str, ColumnType)]) -> Vec<String> {
    let mut columns = row.iter().peekable();
    let under = |heading: &(&str, ColumnType)| {
        let column = columns.next_if(|(name, datum)| (name.as_str(), datum.kind()) == *heading);
        column.map_or_else(|| ABSENT.to_owned(), |(_, datum)| cell(datum))
    };
    headings.iter().map(under).collect()
}

fn cell(datum: &Datum) -> String {
    let typed = |datum: &Datum| match datum {
        Datum::Array(_) | Datum::Map(_) => cell(datum),
        _ => format!("{} {}", datum.kind(), cell(datum)),
    };
    match datum {
        Datum::Null(_) => "null".into(),
        Datum::Scalar(ColumnType::String | ColumnType::Other | ColumnType::ByteArray, text) => quote_briefly(text),
        Datum::Scalar(_, text) => text.clone(),
        Datum::Array(elements) => format!("[{}]", elements.iter().map(typed).collect::<Vec<_>>().join(", ")),
        Datum::Map(members) => {
            let members: Vec<_> =
                members.iter().map(|(name, datum)| format!("{}: {}", word(name), typed(datum))).collect();
            format!("{{{}}}", members.join(", "))
        }
    }
}

fn unaligned(row: &str) -> String {
    Vec::from_iter(row.trim().split(" | ").map(str::trim_end)).join(" | ")
}

/// A long text that repeats a short one is written with a count.
fn quote_briefly(text: &str) -> String {
    let mut pieces = (1..20).filter(|_| text.len() > 200).filter_map(|length| text.get(..length));
    match pieces.find(|piece| piece.repeat(text.len() / piece.len()) == text) {
        Some(piece) => format!("{}*{}", quote(piece), text.len() / piece.len()),
        None => quote(text),
    }
}

fn setting(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), word)
}

/// Quotes the text unless it is a simple name.
fn word(text: &str) -> String {
    if text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') { show_word(text) } else { quote(text) }
}
