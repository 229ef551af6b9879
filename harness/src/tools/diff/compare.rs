//! One expected entry against one actual entry, with every reading of the contract's open points.

use sinkcheck_reference::cdc::{DecodeError, Decoded, Field, Op, Settings};
use sinkcheck_reference::json::Tape;

use super::columns::{Columns, Image};
use super::record::{Format, Record};
use super::side::Options;
use super::source::Source;
use super::unchanged::Earlier;
use super::values::DEFAULT_SENTINELS;
use super::verdict::{NOTHING, Remark, Verdict, WIDTH, shown_texts};
use super::{document_id, other};
use crate::model::escape::excerpt;
use crate::tools::input::Tool;

const KEY_COLUMNS: &str = "the key columns";

/// `earlier` says what the expected side has shown of a column that this change does not send.
pub(super) fn compare<'s>(
    expected: &Record<'s>,
    actual: &Record<'s>,
    options: &Options,
    earlier: &dyn Fn(&str) -> Earlier<'s>,
) -> Verdict {
    let fields = [expected.fields(), actual.fields()];
    if expected.format.is_none() && actual.format.is_none() {
        return other::compare(&fields[0], &fields[1]);
    }
    let mut errors = [Vec::new(), Vec::new()];
    let decoded = (expected.decode(&fields[0], &mut errors[0]), actual.decode(&fields[1], &mut errors[1]));
    let ((Some(mut one), Some(mut other)), Some(first), Some(second)) = (decoded, expected.format, actual.format)
    else {
        let mut verdict = Verdict::default();
        verdict.differ("the entry", expected.describe(), actual.describe());
        return verdict;
    };
    let is_before_ignored = options.ignored.apply(&mut one, &first.decoder);
    options.ignored.apply(&mut other, &second.decoder);
    let mut pair = Pair {
        records: [expected, actual],
        expected: &one,
        actual: &other,
        formats: [first, second],
        source: expected.source.as_ref(),
        earlier,
        verdict: Verdict::default(),
    };
    pair.metadata();
    let has_open_keys = pair.keys();
    pair.after();
    if !is_before_ignored {
        pair.before(options.settings.as_ref());
    }
    pair.layout(options.settings.as_ref());
    // The entry of an event is the reference's own.
    if !actual.is_event() {
        pair.form(&errors, has_open_keys);
    }
    pair.verdict
}

struct Pair<'p, 's, 'e> {
    records: [&'p Record<'s>; 2],
    expected: &'p Decoded<'e>,
    actual: &'p Decoded<'e>,
    formats: [&'p Format; 2],
    /// None if the expected entry is a sink's, which may have taken any reading.
    source: Option<&'p Source<'s>>,
    earlier: &'p dyn Fn(&str) -> Earlier<'s>,
    verdict: Verdict,
}

impl Pair<'_, '_, '_> {
    /// Whether either entry is Debezium Server's, which has no layout and no document id.
    fn has_event(&self) -> bool {
        self.records.iter().any(|record| record.is_event())
    }

    /// Whether one entry is Debezium Server's, and the other does not come from Debezium.
    fn is_across_tools(&self) -> bool {
        let tools = self.records.map(|record| record.source.as_ref().map(|source| source.origin.tool));
        self.has_event() && tools != [Some(Tool::Debezium); 2]
    }

    fn columns(&mut self, image: Image, expected: &[Field<'_>], actual: &[Field<'_>]) {
        let columns = Columns { records: self.records, formats: self.formats, image, earlier: self.earlier };
        columns.compare(expected, actual, &mut self.verdict);
    }

    fn metadata(&mut self) {
        let Self { expected, actual, source, .. } = *self;
        if expected.op != actual.op {
            self.verdict.differ("the operation", expected.op.name(), actual.op.name());
        }
        if expected.snapshot != actual.snapshot {
            let flags = [expected.snapshot.to_string(), actual.snapshot.to_string()];
            self.verdict.differ_at("the snapshot flag", "snapshot", flags);
        }
        if expected.entity != actual.entity && source.is_some_and(|source| !source.table.has_open_name) {
            let [one, other] = shown_texts([Some(&expected.entity), Some(&actual.entity)]);
            self.verdict.differ("the entity", one, other);
        }
        // An event of a snapshot has neither a transaction nor a source time.
        if self.has_event() && expected.snapshot {
            return;
        }
        // O-20 and O-15.
        let is_delete = expected.op == Op::Delete;
        let transactions = [expected.transaction.as_deref(), actual.transaction.as_deref()];
        self.optional("the transaction", "transaction", transactions, is_delete);
        if expected.source_ts_ms != actual.source_ts_ms {
            let [one, other] = [expected, actual].map(|entry| entry.source_ts_ms.map(|ms| ms.to_string()));
            let is_open = is_delete || source.map_or(expected.snapshot, |source| source.has_open_time);
            self.optional("the source time", "source_ts_ms", [one.as_deref(), other.as_deref()], is_open);
        }
    }

    fn optional(&mut self, part: &str, path: &str, values: [Option<&str>; 2], may_be_absent: bool) {
        match values {
            [expected, actual] if expected == actual => {}
            [None, _] | [_, None] if may_be_absent => {}
            [None, _] if self.source.is_some() || self.has_event() => {
                self.verdict.remark(Remark::MoreThanExpected, part)
            }
            _ => self.verdict.differ_at(part, path, shown_texts(values)),
        }
    }

    fn document_id(&mut self) {
        let Self { expected, actual, .. } = *self;
        if expected.id == actual.id || expected.op != actual.op || self.has_event() {
            return;
        }
        match self.source {
            Some(source) if document_id::is_allowed(source, expected, actual) => {}
            None if document_id::may_be_allowed(expected, actual) => {
                self.verdict.remark(Remark::DocumentId, "the document id");
            }
            _ => {
                let ids = shown_texts([expected.id.as_deref(), actual.id.as_deref()]);
                self.verdict.differ_at("the document id", "key", ids);
            }
        }
    }

    /// Compares the keys and the document id. True if an open point lets the keys differ from the row.
    fn keys(&mut self) -> bool {
        let Self { expected, actual, .. } = *self;
        self.document_id();
        if self.records[1].source.as_ref().is_some_and(|source| source.has_wrong_key) {
            self.verdict.differ("the key", "that of the row", "another");
        }
        if self.source.is_some_and(|source| source.table.has_other_keys) {
            return true;
        }
        if expected.keys == actual.keys {
            return false;
        }
        if key_names(expected) != key_names(actual) {
            return self.other_key_columns();
        }
        let known = self.verdict.differences.len();
        self.columns(Image::Keys, &expected.keys, &actual.keys);
        if self.verdict.differences.len() == known || expected.op != Op::Update {
            return false;
        }
        // O-11: an update that changes a key may be named by the old one.
        let differences = self.verdict.differences.split_off(known);
        match self.source {
            None => self.verdict.remark(Remark::KeyChange, "the keys"),
            Some(source) if source.old_keys.is_empty() => self.verdict.differences.extend(differences),
            Some(source) => self.columns(Image::Keys, &members(&source.old_keys), &actual.keys),
        }
        true
    }

    /// Judges two entries whose key columns have other names.
    fn other_key_columns(&mut self) -> bool {
        let Self { expected, actual, .. } = *self;
        // A file of Debezium's events need not have their keys.
        if self.records[1].is_event() && !self.records[0].is_event() && expected.keys.is_empty() {
            return false;
        }
        // O-10: ids that neither side made of its keys in the default way come from a mapping.
        if self.source.is_none() && expected.id == actual.id && document_id::is_mapped(expected, actual) {
            self.verdict.remark(Remark::DocumentId, KEY_COLUMNS);
            return true;
        }
        self.verdict.differ(KEY_COLUMNS, key_names(expected), key_names(actual));
        false
    }

    fn after(&mut self) {
        let (Some(expected), Some(actual)) = (&self.expected.after, &self.actual.after) else { return };
        self.columns(Image::After, expected, actual);
        let is_flat = !self.formats[0].is_json() && !self.formats[1].is_json();
        if is_flat && written(expected).count() == written(actual).count() && !written(expected).eq(written(actual)) {
            self.verdict.remark(Remark::ColumnOrder, "the row");
        }
    }

    fn before(&mut self, settings: Option<&Settings>) {
        let is_needed = if self.records[1].is_event() {
            !self.is_across_tools()
        } else {
            // A file and Debezium have their old rows whatever the sink's settings are.
            settings.map_or(self.source.is_none(), Settings::includes_before_image)
        };
        match (&self.expected.before, &self.actual.before) {
            (Some(expected), Some(actual)) if self.is_across_tools() => {
                // Debezium fills in the columns that the database did not send.
                let expected = also_in(expected, actual);
                self.columns(Image::Before, &expected, &also_in(actual, &expected));
            }
            (Some(expected), Some(actual)) => self.columns(Image::Before, expected, actual),
            (Some(_), None) if is_needed => {
                self.verdict.differ_at("the before image", "before", ["a row".into(), NOTHING.into()]);
            }
            (None, Some(_)) => self.verdict.remark(Remark::MoreThanExpected, "the before image"),
            _ => {}
        }
    }

    fn layout(&mut self, settings: Option<&Settings>) {
        let [first, second] = self.formats;
        if self.has_event() || first.decoder.has_layout_of(&second.decoder) {
            return;
        }
        match (settings, &second.settings) {
            (Some(_), Some(_)) => {}
            (Some(_), None) => self.verdict.differ("the layout", first.decoder.to_string(), second.decoder.to_string()),
            (None, _) => self.verdict.remark(Remark::Layout, second.decoder.to_string()),
        }
    }

    /// A broken rule is a difference of its own only if it is not the result of another one.
    fn form(&mut self, [expected, actual]: &[Vec<DecodeError>; 2], has_open_keys: bool) {
        let new = actual.iter().find(|error| {
            expected.iter().all(|own| own.rule != error.rule)
                && !(has_open_keys && ["META-4", "FLAT-4"].contains(&error.rule))
        });
        if let Some(error) = new.filter(|_| self.verdict.is_same()) {
            self.verdict.differ("the form", format!("one that follows {}", error.rule), excerpt(&error.problem, 100));
        }
    }
}

fn key_names(entry: &Decoded<'_>) -> String {
    let mut names: Vec<_> = entry.keys.iter().map(|key| excerpt(&key.name, WIDTH)).collect();
    names.sort();
    if names.is_empty() { NOTHING.into() } else { names.join(", ") }
}

/// The names of the columns that have a field in a flat entry.
fn written<'r>(row: &'r [Field<'_>]) -> impl Iterator<Item = &'r str> {
    let columns =
        row.iter().filter(|column| column.value.text().is_some_and(|text| !DEFAULT_SENTINELS.contains(&text)));
    columns.map(|column| &*column.name)
}

fn also_in<'e>(row: &[Field<'e>], other: &[Field<'_>]) -> Vec<Field<'e>> {
    row.iter().filter(|column| other.iter().any(|own| own.name == column.name)).cloned().collect()
}

/// The members of a JSON object that the reference wrote.
fn members(object: &str) -> Vec<Field<'_>> {
    Tape::default().read(object).map(Field::list).unwrap_or_default()
}
