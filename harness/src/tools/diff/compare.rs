//! One expected entry against one actual entry, with every reading of the contract's open points.

use sinkcheck_reference::cdc::{Column, Datum, DecodeError, Decoded, Field, Op, Settings};

use super::document_id;
use super::record::{Format, Record};
use super::source::Source;
use super::values::{self, DEFAULT_SENTINELS, Likeness};
use crate::contracts::cdc::{Shape, same_flat};
use crate::model::escape::{excerpt, quote};
use crate::report::ValueDifference;

/// The part that differs when only one side has key columns.
pub(super) const KEY_COLUMNS: &str = "the key columns";
const NOTHING: &str = "nothing";
/// How many characters of a value are shown.
const WIDTH: usize = 48;

/// Something that differs, but that a correct sink can also cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remark {
    Spelling,
    Layout,
    Sentinel,
    DocumentId,
    KeyChange,
    ColumnOrder,
    MoreThanExpected,
    Early,
}

impl Remark {
    /// It follows a count of entries.
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Spelling => {
                "with another spelling of a number, a time or JSON, which is wrong only for a string or a decimal"
            }
            Self::Layout => "in another layout, which is right only if the sink's settings say so",
            Self::Sentinel => "with a default sentinel for a null, which is right only if the sink's settings say so",
            Self::DocumentId => "with another document id, in a way that the contract may leave open (O-8 to O-12)",
            Self::KeyChange => "with other keys, which is right only if the update changed them (O-11)",
            Self::ColumnOrder => "with the columns in another order, though a sink must keep the source's (FLAT-1)",
            Self::MoreThanExpected => "with a part that the expected side does not know, so it is not verified",
            Self::Early => "on one side only, and soon after on both, which is right only if a batch failed in part",
        }
    }
}

/// How two entries compare. They are the same change if there is no difference.
#[derive(Default)]
pub(super) struct Verdict {
    pub(super) differences: Vec<ValueDifference>,
    /// Each with the part that it is about.
    pub(super) remarks: Vec<(Remark, String)>,
}

impl Verdict {
    pub(super) fn is_same(&self) -> bool {
        self.differences.is_empty()
    }

    fn differ(&mut self, part: impl Into<String>, expected: impl Into<String>, actual: impl Into<String>) {
        self.differences.push(ValueDifference { part: part.into(), expected: expected.into(), actual: actual.into() });
    }

    fn differ_in_text(&mut self, part: &str, expected: Option<&str>, actual: Option<&str>) {
        let [expected, actual] = shown([expected, actual].map(|text| text.map(|text| Datum::Text(text.into()))));
        self.differ(part, expected, actual);
    }

    fn remark(&mut self, remark: Remark, part: impl Into<String>) {
        if self.remarks.iter().all(|(known, _)| *known != remark) {
            self.remarks.push((remark, part.into()));
        }
    }
}

/// `settings` are those of `--config`, which describe the actual side.
pub(super) fn compare(expected: &Record, actual: &Record, settings: Option<&Settings>) -> Verdict {
    let mut verdict = Verdict::default();
    let source = expected.source.as_ref();
    // A file has its old rows whatever the sink's settings are.
    let needs_before = settings.map_or(source.is_none(), Settings::includes_before_image);
    if expected.content == actual.content && (expected.before == actual.before || actual.before == 0 && !needs_before) {
        return verdict;
    }
    let (fields, mut errors) = ([expected.fields(), actual.fields()], [Vec::new(), Vec::new()]);
    let decoded = (expected.decode(&fields[0], &mut errors[0]), actual.decode(&fields[1], &mut errors[1]));
    let ((Some(one), Some(other)), Some(first), Some(second)) = (&decoded, &expected.format, &actual.format) else {
        verdict.differ("the entry", expected.describe(), actual.describe());
        return verdict;
    };
    let mut pair = Pair { expected: one, actual: other, formats: [first, second], source, verdict };
    pair.metadata();
    let has_open_keys = pair.keys();
    pair.images(needs_before);
    if !first.decoder.has_layout_of(&second.decoder) {
        match (settings, &second.settings) {
            (Some(_), Some(_)) => {}
            (Some(_), None) => pair.verdict.differ("the layout", first.decoder.to_string(), second.decoder.to_string()),
            (None, _) => pair.verdict.remark(Remark::Layout, second.decoder.to_string()),
        }
    }
    // A broken rule is a difference of its own only if it is not the result of another one.
    let is_new = |error: &&DecodeError| {
        errors[0].iter().all(|own| own.rule != error.rule)
            && !(has_open_keys && ["META-4", "FLAT-4"].contains(&error.rule))
    };
    if let Some(error) = errors[1].iter().find(is_new).filter(|_| pair.verdict.is_same()) {
        pair.verdict.differ("the form", format!("one that follows {}", error.rule), excerpt(&error.problem, 100));
    }
    pair.verdict
}

struct Pair<'p, 'e> {
    expected: &'p Decoded<'e>,
    actual: &'p Decoded<'e>,
    formats: [&'p Format; 2],
    /// None between two servers, where either side may have taken any reading.
    source: Option<&'p Source>,
    verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq)]
enum Image {
    Keys,
    After,
    Before,
}

impl Pair<'_, '_> {
    fn metadata(&mut self) {
        let (expected, actual, source) = (self.expected, self.actual, self.source);
        if expected.op != actual.op {
            self.verdict.differ("the operation", expected.op.name(), actual.op.name());
        }
        if expected.snapshot != actual.snapshot {
            self.verdict.differ("the snapshot flag", expected.snapshot.to_string(), actual.snapshot.to_string());
        }
        if expected.entity != actual.entity && source.is_some_and(|source| !source.table.has_open_name) {
            self.verdict.differ_in_text("the entity", Some(&expected.entity), Some(&actual.entity));
        }
        // O-20 and O-15.
        let is_delete = expected.op == Op::Delete;
        self.optional("the transaction", expected.transaction.as_deref(), actual.transaction.as_deref(), is_delete);
        if expected.source_ts_ms != actual.source_ts_ms {
            let [one, other] = [expected, actual].map(|entry| entry.source_ts_ms.map(|ms| ms.to_string()));
            let is_open = is_delete || source.map_or(expected.snapshot, |source| source.has_open_time);
            self.optional("the source time", one.as_deref(), other.as_deref(), is_open);
        }
    }

    fn optional(&mut self, part: &str, expected: Option<&str>, actual: Option<&str>, may_be_absent: bool) {
        match (expected, actual) {
            _ if expected == actual => {}
            (None, _) | (_, None) if may_be_absent => {}
            (None, _) if self.source.is_some() => self.verdict.remark(Remark::MoreThanExpected, part),
            _ => self.verdict.differ_in_text(part, expected, actual),
        }
    }

    /// Compares the keys and the document id. True if an open point lets the keys differ from the row.
    fn keys(&mut self) -> bool {
        let (expected, actual) = (self.expected, self.actual);
        if expected.id != actual.id && expected.op == actual.op {
            match self.source {
                Some(source) if document_id::is_allowed(source, expected, actual) => {}
                None if document_id::may_be_allowed(expected, actual) => {
                    self.verdict.remark(Remark::DocumentId, "the document id");
                }
                _ => self.verdict.differ_in_text("the document id", expected.id.as_deref(), actual.id.as_deref()),
            }
        }
        if self.source.is_some_and(|source| source.table.has_other_keys) {
            return true;
        }
        if expected.keys == actual.keys {
            return false;
        }
        let names = |entry: &Decoded<'_>| {
            let mut names: Vec<_> = entry.keys.iter().map(|key| excerpt(&key.name, WIDTH)).collect();
            names.sort();
            if names.is_empty() { NOTHING.into() } else { names.join(", ") }
        };
        if names(expected) != names(actual) {
            // O-10: ids that neither side made of its keys in the default way come from a mapping.
            if self.source.is_none() && expected.id == actual.id && document_id::is_mapped(expected, actual) {
                self.verdict.remark(Remark::DocumentId, KEY_COLUMNS);
                return true;
            }
            self.verdict.differ(KEY_COLUMNS, names(expected), names(actual));
            return false;
        }
        let known = self.verdict.differences.len();
        self.columns(Image::Keys, &expected.keys, &actual.keys);
        if self.verdict.differences.len() == known || expected.op != Op::Update {
            return false;
        }
        // O-11: an update that changes a key may be named by the old one.
        let differences = self.verdict.differences.split_off(known);
        match self.source.map(|source| source.old_row.as_deref()) {
            None => self.verdict.remark(Remark::KeyChange, "the keys"),
            Some(None) => self.verdict.differences.extend(differences),
            Some(Some(old)) => {
                let fields = old.fields();
                let keys = old.decode(&fields, &mut Vec::new()).map(|old| old.keys).unwrap_or_default();
                self.columns(Image::Keys, &keys, &actual.keys);
            }
        }
        true
    }

    fn images(&mut self, needs_before: bool) {
        if let (Some(expected), Some(actual)) = (&self.expected.after, &self.actual.after) {
            self.columns(Image::After, expected, actual);
            let names = |row| written(row).map(|column| &column.name);
            let is_flat = !self.formats[0].is_json() && !self.formats[1].is_json();
            if is_flat && written(expected).count() == written(actual).count() && !names(expected).eq(names(actual)) {
                self.verdict.remark(Remark::ColumnOrder, "the row");
            }
        }
        match (&self.expected.before, &self.actual.before) {
            (Some(expected), Some(actual)) => self.columns(Image::Before, expected, actual),
            (Some(_), None) if needs_before => self.verdict.differ("the before image", "a row", NOTHING),
            (None, Some(_)) => self.verdict.remark(Remark::MoreThanExpected, "the before image"),
            _ => {}
        }
    }

    fn columns(&mut self, image: Image, expected: &[Field<'_>], actual: &[Field<'_>]) {
        let label = |name: &str| {
            let place = [" in the keys", "", " in the before image"][image as usize];
            format!("{}{place}", excerpt(name, WIDTH))
        };
        let find = |row: &'_ [Field<'_>], index: usize, name: &str| match row.get(index) {
            Some(column) if column.name == name => Some(index),
            _ => row.iter().position(|column| column.name == name),
        };
        let (gaps, mut found) = (self.source.map(|source| &source.gaps), 0);
        for (index, Field { name, value }) in expected.iter().enumerate() {
            let other = find(actual, index, name).map(|index| &actual[index].value);
            found += usize::from(other.is_some());
            let is_listed = |names: &[String]| names.iter().any(|listed| listed == name);
            let is_not_finite = || matches!(other.and_then(Datum::text), Some("NaN" | "Infinity" | "-Infinity"));
            let result = match other {
                Some(other) if other == value => Ok(None),
                _ if gaps.is_some_and(|gaps| is_listed(&gaps.unchanged)) => Ok(Some(Remark::MoreThanExpected)),
                _ if gaps.is_some_and(|gaps| is_listed(&gaps.null_or_not_finite)) && is_not_finite() => {
                    Ok(Some(Remark::MoreThanExpected))
                }
                Some(other) => self.value(image, name, value, other),
                None => Err(()),
            };
            match result {
                Ok(remark) => remark.into_iter().for_each(|remark| self.verdict.remark(remark, label(name))),
                Err(()) => {
                    let [expected, actual] = shown([Some(value.clone()), other.cloned()]);
                    self.verdict.differ(label(name), expected, actual);
                }
            }
        }
        for (index, Field { name, value }) in actual.iter().enumerate().filter(|_| found < actual.len()) {
            match find(expected, index, name) {
                Some(_) => {}
                None if gaps.is_some_and(|gaps| gaps.may_lack_columns) => {
                    self.verdict.remark(Remark::MoreThanExpected, label(name));
                }
                None => {
                    let [expected, actual] = shown([None, Some(value.clone())]);
                    self.verdict.differ(label(name), expected, actual);
                }
            }
        }
    }

    /// Two values that are not written alike.
    fn value(&self, image: Image, name: &str, expected: &Datum<'_>, actual: &Datum<'_>) -> Result<Option<Remark>, ()> {
        let is_flat = self.formats.map(|format| image == Image::After && !format.is_json());
        let (one, other) = match (expected.text(), actual.text()) {
            (Some(one), Some(other)) => (one, other),
            (None, Some(text)) => return self.null(0, text, is_flat),
            (Some(text), None) => return self.null(1, text, is_flat),
            (None, None) => return Ok(None),
        };
        let is_json = [expected, actual].map(|value| matches!(value, Datum::Json(_)));
        if is_flat == [false; 2] && is_json[0] != is_json[1] {
            return Err(());
        }
        let Some(source) = self.source else {
            if is_flat == [true; 2] && DEFAULT_SENTINELS.contains(&one) && DEFAULT_SENTINELS.contains(&other) {
                return Ok(Some(Remark::Sentinel));
            }
            let by_value = if is_json.contains(&true) && one != other { values::documents } else { values::texts };
            return match by_value(one, other) {
                Likeness::Same => Ok(None),
                Likeness::Respelled => Ok(Some(Remark::Spelling)),
                Likeness::Different => Err(()),
            };
        };
        let types: &[Column] = if image == Image::Before { &source.before } else { &source.row };
        same_flat(one, other, Shape::Row(types).member(name)).map(|()| None).map_err(drop)
    }

    /// A null on one side, against a text on the other.
    fn null(&self, side: usize, text: &str, is_flat: [bool; 2]) -> Result<Option<Remark>, ()> {
        let sentinel = |side: usize| self.formats[side].sentinel().filter(|_| is_flat[side]);
        // The settings describe the actual side, and a file's entries are made with them.
        let is_known = [self.source.is_some(), self.formats[1].settings.is_some()][1 - side];
        match sentinel(1 - side) {
            // The value is the sentinel's own text, or a null with the other default (O-1).
            _ if sentinel(side) == Some(text) => Ok(None),
            Some(own) if [own, text] == DEFAULT_SENTINELS => Ok(None),
            _ if is_flat[1 - side] && !is_known && DEFAULT_SENTINELS.contains(&text) => Ok(Some(Remark::Sentinel)),
            _ => Err(()),
        }
    }
}

/// The columns that have a field in a flat entry.
fn written<'r, 'e>(row: &'r [Field<'e>]) -> impl Iterator<Item = &'r Field<'e>> {
    row.iter().filter(|column| column.value.text().is_some_and(|text| !DEFAULT_SENTINELS.contains(&text)))
}

/// Two values for a message. Long ones are shown from just before the first character that differs.
fn shown(values: [Option<Datum<'_>>; 2]) -> [String; 2] {
    let [one, other] = values.each_ref().map(|value| value.as_ref().and_then(Datum::text).unwrap_or_default());
    let shared = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared < WIDTH * 3 / 4 { 0 } else { shared - WIDTH / 4 };
    let cut = |text: &str| {
        let mut rest = text.chars().skip(skipped);
        let part: String = rest.by_ref().take(WIDTH).collect();
        [if skipped > 0 { "..." } else { "" }, &part, if rest.next().is_some() { "..." } else { "" }].concat()
    };
    values.each_ref().map(|value| match value {
        None => NOTHING.into(),
        Some(Datum::Null) => "null".into(),
        Some(Datum::Text(text)) => quote(cut(text)),
        Some(Datum::Json(text)) => excerpt(&cut(text), 2 * WIDTH),
    })
}
