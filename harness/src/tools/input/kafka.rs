//! Kafka records as `kcat -J` and `rpk` print them, and the key columns that a record's key names.

use std::borrow::Cow;

use sinkcheck_reference::cdc::Column;
use sinkcheck_reference::json::{Json, Kind, MAX_DEPTH, Tape};

use super::form::has;
use super::members::{Member, Problem};
use super::origin::Partition;

pub(super) struct Record<'t, 'a> {
    pub(super) partition: Partition,
    pub(super) key: Option<Cow<'a, str>>,
    /// A document, or a string that holds one. A tombstone has no value.
    pub(super) value: Option<Json<'t, 'a>>,
}

impl<'t, 'a> Record<'t, 'a> {
    pub(super) fn read(record: Json<'t, 'a>) -> Result<Self, Problem> {
        if let Some(error) = record.get("payload_error") {
            return Err(Problem::at(error, format!("kcat could not decode this record's value: {}", error.describe())));
        }
        let value = record.get("payload").or(record.get("value")).filter(|value| value.raw() != "\"\"");
        if value.is_none() && has(record, "value_size") {
            return Err(Problem::at(record, "this record was saved without its value: run rpk without --meta-only"));
        }
        let partition = match Member::of(record, "partition").integer() {
            Ok(Some(number)) => number.try_into().map_or(Partition::Unknown, Partition::Number),
            _ => Partition::Unknown,
        };
        Ok(Self { partition, key: record.get("key").map(Json::text), value })
    }
}

/// The key columns that a record's key names. There are none if the key is a plain value, or names no column of the row.
pub(super) fn key_columns(key: &str, row: &[Column]) -> Option<Vec<String>> {
    let is_column = |name: &str| row.iter().any(|column| column.name == name);
    let names: Vec<String> = match key.strip_prefix("Struct{") {
        // Values are not escaped here, so only the row can tell a name from a part of a value.
        Some(fields) => {
            let names = fields.split(',').filter_map(|field| Some(field.split_once('=')?.0));
            names.filter(|name| is_column(name)).map(String::from).collect()
        }
        None => {
            let mut tape = Tape::default();
            fields(tape.read_first(key, MAX_DEPTH).ok()?).map(|(name, _)| name.text().into_owned()).collect()
        }
    };
    names.iter().any(|name| is_column(name)).then_some(names)
}

/// Whether each field of the key is a column of the event's row, with the same value.
pub(super) fn is_key_of(key: &str, event: Json<'_, '_>) -> bool {
    let mut tape = Tape::default();
    let Ok(key) = tape.read_first(key, MAX_DEPTH) else { return false };
    let Some(row) = event.get("after").or(event.get("before")) else { return false };
    fields(key).next().is_some()
        && fields(key).all(|(name, value)| row.get(&name.text()).is_some_and(|column| is_same(column, value)))
}

/// Whether a field of the key is a column of the event's row, with another value.
pub(super) fn contradicts(key: &str, event: Json<'_, '_>) -> bool {
    let mut tape = Tape::default();
    let Ok(key) = tape.read_first(key, MAX_DEPTH) else { return false };
    let Some(row) = event.get("after").or(event.get("before")) else { return false };
    fields(key).any(|(name, value)| row.member(&name.text()).is_some_and(|column| !is_same(column, value)))
}

fn is_same(one: Json<'_, '_>, other: Json<'_, '_>) -> bool {
    match one.kind() {
        kind if kind != other.kind() => false,
        Kind::Array | Kind::Object => {
            one.raw().split_whitespace().flat_map(str::chars).eq(other.raw().split_whitespace().flat_map(str::chars))
        }
        _ => one.text() == other.text(),
    }
}

fn fields<'t, 'a>(key: Json<'t, 'a>) -> impl Iterator<Item = (Json<'t, 'a>, Json<'t, 'a>)> {
    let key = key.get("payload").filter(|payload| payload.kind() == Kind::Object).unwrap_or(key);
    // Debezium adds `__dbz__physicalTableIdentifier` when several tables share a topic.
    key.members().filter(|(name, _)| !name.text().starts_with("__dbz__"))
}
