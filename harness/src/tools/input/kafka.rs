//! Kafka records as `kcat -J` and `rpk` print them, and the key columns that a record's key names.

use sinkcheck_reference::cdc::Column;
use sinkcheck_reference::json::{Json, Kind, Tape};

use super::documents::MAX_DEPTH;
use super::form::{TOMBSTONE, has};
use super::members::{Member, Problem};
use super::{ChangeReader, Partition, foreign};

impl ChangeReader<'_> {
    pub(super) fn kafka_record(&mut self, record: Json<'_, '_>) -> Result<(), Problem> {
        if let Some(error) = record.get("payload_error") {
            return Err(Problem::at(error, format!("kcat could not decode this record's value: {}", error.describe())));
        }
        let number = Member::of(record, "partition").integer().ok().flatten().and_then(|own| own.try_into().ok());
        self.partition = number.map_or(Partition::Unknown, Partition::Number);
        let key = record.get("key").map(Json::text);
        match record.get("payload").or(record.get("value")).filter(|value| value.raw() != "\"\"") {
            Some(value) if value.kind() == Kind::String => self
                .value_in_string(&value.text(), key.as_deref())
                .map_err(|cause| Problem::at(value, format!("in this record's value: {cause}"))),
            Some(value) => self.document(value, key.as_deref()),
            None if has(record, "value_size") => {
                Err(Problem::at(record, "this record was saved without its value: run rpk without --meta-only"))
            }
            None => self.skip(TOMBSTONE),
        }
    }

    fn value_in_string(&mut self, text: &str, key: Option<&str>) -> Result<(), String> {
        let not_json = |cause| foreign::text(text).unwrap_or_else(|| format!("not JSON: {cause}"));
        match Tape::default().read_first(text, MAX_DEPTH) {
            Ok(json) if text[json.end()..].trim().is_empty() => {
                self.document(json, key).map_err(|problem| problem.cause)
            }
            Ok(_) => Err(not_json("more text follows the value")),
            Err(error) => Err(not_json(error.cause)),
        }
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
    let (Ok(key), Some(row)) = (tape.read_first(key, MAX_DEPTH), event.get("after").or(event.get("before"))) else {
        return false;
    };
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
