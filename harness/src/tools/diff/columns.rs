//! The columns of one image of an expected entry against those of an actual entry.

use sinkcheck_reference::cdc::{Column, Datum, Field};

use super::record::{Format, Record};
use super::source::Source;
use super::spelling::{self, Spelled, Typed};
use super::unchanged::{Earlier, could_be_large};
use super::values::{self, DEFAULT_SENTINELS, Likeness};
use super::verdict::{Remark, Verdict, WIDTH, shown};
use crate::contracts::cdc::{Shape, same_flat};
use crate::model::escape::excerpt;
use crate::tools::input::{Tool, is_placeholder_text};

const MAY_KEEP_NAN: &str = "the file has null, which may stand for NaN or an infinity: wal2json writes those as null without \
                            numeric-data-types-as-string, and the file does not show whether that option was on";
const NEEDS_SCHEMA: &str =
    "Debezium writes this type in a form of its own, which cannot be compared with the other side's";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Image {
    Keys,
    After,
    Before,
}

#[derive(Clone, Copy)]
pub(super) struct Columns<'p, 's> {
    pub(super) records: [&'p Record<'s>; 2],
    pub(super) formats: [&'p Format; 2],
    pub(super) image: Image,
    pub(super) earlier: &'p dyn Fn(&str) -> Earlier<'s>,
}

/// How two values compare.
enum Outcome {
    Same,
    Remark(Remark),
    Doubt(&'static str),
    Different,
}

const NOT_VERIFIED: Outcome = Outcome::Remark(Remark::MoreThanExpected);

impl Columns<'_, '_> {
    pub(super) fn compare(&self, expected: &[Field<'_>], actual: &[Field<'_>], verdict: &mut Verdict) {
        let mut found = 0;
        for (index, Field { name, value }) in expected.iter().enumerate() {
            let other = find(actual, index, name);
            found += usize::from(other.is_some());
            if other != Some(value) {
                self.judge(name, [Some(value), other], verdict);
            }
        }
        for (index, Field { name, value }) in actual.iter().enumerate().filter(|_| found < actual.len()) {
            if find(expected, index, name).is_none() {
                self.judge(name, [None, Some(value)], verdict);
            }
        }
    }

    fn source(&self, side: usize) -> Option<&Source<'_>> {
        self.records[side].source.as_ref()
    }

    fn judge(&self, name: &str, values: [Option<&Datum<'_>>; 2], verdict: &mut Verdict) {
        match self.outcome(name, values) {
            Outcome::Same => {}
            Outcome::Remark(remark) => verdict.remark(remark, self.label(name)),
            Outcome::Doubt(reason) => verdict.doubt = Some(format!("{}: {reason}", self.label(name))),
            Outcome::Different => verdict.differ_at(self.label(name), name, shown(values.map(|value| value.cloned()))),
        }
    }

    fn label(&self, name: &str) -> String {
        let place = match self.image {
            Image::Keys => " in the keys",
            Image::After => "",
            Image::Before => " in the before image",
        };
        format!("{}{place}", excerpt(name, WIDTH))
    }

    fn outcome(&self, name: &str, [expected, actual]: [Option<&Datum<'_>>; 2]) -> Outcome {
        let Some(gaps) = self.source(0).map(|source| &source.gaps) else {
            return match (expected, actual) {
                // The expected sink may have looked the value up, or left it out.
                _ if self.records[1].is_event() && is_placeholder(actual) => NOT_VERIFIED,
                (Some(expected), Some(actual)) => self.value(name, expected, actual),
                _ => Outcome::Different,
            };
        };
        let is_unchanged = gaps.unchanged.iter().any(|listed| listed == name);
        let may_be_nan = gaps.null_or_not_finite.iter().any(|listed| listed == name) && expected == Some(&Datum::Null);
        match (expected, actual) {
            _ if is_unchanged && (actual.is_none() || is_placeholder(actual)) => NOT_VERIFIED,
            (_, Some(actual)) if is_unchanged && is_placeholder(expected) => self.unsent(name, actual),
            (None, Some(actual)) if gaps.may_lack_columns && self.image != Image::Keys => self.unsent(name, actual),
            (_, Some(actual)) if may_be_nan && matches!(actual.text(), Some("NaN" | "Infinity" | "-Infinity")) => {
                if gaps.may_keep_nan {
                    Outcome::Doubt(MAY_KEEP_NAN)
                } else {
                    NOT_VERIFIED
                }
            }
            (Some(expected), Some(actual)) => self.value(name, expected, actual),
            _ => Outcome::Different,
        }
    }

    /// The actual entry has a column that the expected change does not send. It must be the one that did not change.
    fn unsent(&self, name: &str, actual: &Datum<'_>) -> Outcome {
        match (self.earlier)(name) {
            Earlier::NoSuchColumn => Outcome::Different,
            // An old row may have the key alone.
            _ if self.image == Image::Before || is_placeholder(Some(actual)) => NOT_VERIFIED,
            Earlier::Unknown if actual.text().is_some_and(could_be_large) => NOT_VERIFIED,
            Earlier::Unknown => Outcome::Different,
            Earlier::Value(record) => {
                let fields = record.fields();
                let row = record.decode(&fields, &mut Vec::new()).and_then(|entry| entry.after).unwrap_or_default();
                let (Some(value), Some(format)) = (find(&row, 0, name), record.format) else { return NOT_VERIFIED };
                let records = [&*record, self.records[1]];
                let with_earlier = Columns { records, formats: [format, self.formats[1]], ..*self };
                if value == actual { Outcome::Same } else { with_earlier.value(name, value, actual) }
            }
        }
    }

    /// Two values that are not written alike.
    fn value(&self, name: &str, expected: &Datum<'_>, actual: &Datum<'_>) -> Outcome {
        let outcome = self.by_the_contract(name, expected, actual);
        let has_event = self.records.iter().any(|record| record.is_event());
        let (Outcome::Different, true, Some(one), Some(other)) = (&outcome, has_event, expected.text(), actual.text())
        else {
            return outcome;
        };
        // Either side may be the one that Debezium spelled.
        let forward = self.is_from_debezium(1).then(|| self.spelled(0, name, one, other));
        let backward = self.is_from_debezium(0).then(|| self.spelled(1, name, other, one));
        match forward.into_iter().chain(backward).min() {
            Some(Spelled::Same) => Outcome::Same,
            Some(Spelled::Unknown) => Outcome::Doubt(NEEDS_SCHEMA),
            _ => Outcome::Different,
        }
    }

    fn is_from_debezium(&self, side: usize) -> bool {
        self.source(side).is_some_and(|source| source.origin.tool == Tool::Debezium)
    }

    /// Whether `written` is Debezium's spelling of a side's `text`.
    fn spelled(&self, side: usize, name: &str, text: &str, written: &str) -> Spelled {
        let types = self.types(side);
        let typed = match &types {
            None => Typed::Unknown,
            Some(types) => {
                types.iter().find(|own| own.name == name).map_or(Typed::Plain, |own| Typed::Like(&own.value))
            }
        };
        spelling::compare(text, typed, written)
    }

    fn types(&self, side: usize) -> Option<Vec<Column>> {
        let source = self.source(side)?;
        Some(if self.image == Image::Before { source.before_types() } else { source.row_types() })
    }

    fn is_flat(&self, side: usize) -> bool {
        self.image == Image::After && !self.formats[side].is_json()
    }

    fn by_the_contract(&self, name: &str, expected: &Datum<'_>, actual: &Datum<'_>) -> Outcome {
        let (one, other) = match (expected.text(), actual.text()) {
            (Some(one), Some(other)) => (one, other),
            (None, Some(text)) => return self.null(0, text),
            (Some(text), None) => return self.null(1, text),
            (None, None) => return Outcome::Same,
        };
        let is_flat = [self.is_flat(0), self.is_flat(1)];
        let is_json = [expected, actual].map(|value| matches!(value, Datum::Json(_)));
        if is_flat == [false; 2] && is_json[0] != is_json[1] {
            return Outcome::Different;
        }
        if let Some(types) = self.types(0) {
            let is_same = same_flat(one, other, Shape::Row(&types).member(name)).is_ok();
            return if is_same { Outcome::Same } else { Outcome::Different };
        }
        if is_flat == [true; 2] && DEFAULT_SENTINELS.contains(&one) && DEFAULT_SENTINELS.contains(&other) {
            return Outcome::Remark(Remark::Sentinel);
        }
        let by_value = if is_json.contains(&true) && one != other { values::documents } else { values::texts };
        match by_value(one, other) {
            Likeness::Same => Outcome::Same,
            Likeness::Respelled => Outcome::Remark(Remark::Spelling),
            Likeness::Different => Outcome::Different,
        }
    }

    fn sentinel(&self, side: usize) -> Option<&str> {
        self.formats[side].sentinel().filter(|_| self.is_flat(side))
    }

    /// A null on one side, against a text on the other.
    fn null(&self, side: usize, text: &str) -> Outcome {
        let other = 1 - side;
        // The settings describe the actual side, and a file's entries are made with them.
        let is_known = if other == 0 { self.source(0).is_some() } else { self.formats[1].settings.is_some() };
        match self.sentinel(other) {
            // The value is the sentinel's own text, or a null with the other default (O-1).
            _ if self.sentinel(side) == Some(text) => Outcome::Same,
            Some(own) if [own, text] == DEFAULT_SENTINELS => Outcome::Same,
            _ if self.is_flat(other) && !is_known && DEFAULT_SENTINELS.contains(&text) => {
                Outcome::Remark(Remark::Sentinel)
            }
            _ => Outcome::Different,
        }
    }
}

/// The column is most likely at `index`.
fn find<'r, 'e>(row: &'r [Field<'e>], index: usize, name: &str) -> Option<&'r Datum<'e>> {
    let column = row.get(index).filter(|column| column.name == name);
    column.or_else(|| row.iter().find(|column| column.name == name)).map(|column| &column.value)
}

fn is_placeholder(value: Option<&Datum<'_>>) -> bool {
    value.and_then(Datum::text).is_some_and(is_placeholder_text)
}
