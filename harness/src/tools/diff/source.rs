//! Turns the changes of a file into records: the reference's entry, and which open points the change reaches.

use std::collections::HashMap;
use std::sync::Arc;

use sinkcheck_reference::cdc::{
    Change, Column, EncodeError, Encoder, Entity, Entry, KeyMapping, Layout, Op, Settings, Value, encode,
};

use super::record::{Place, Record, Recorder};
use crate::tools::input::Gaps;

pub(super) struct Table {
    /// Tables are numbered in the order of their first changes.
    pub(super) number: usize,
    pub(super) stream: String,
    pub(super) mapping: KeyMapping,
    /// O-6: a name is padded or blank.
    pub(super) has_open_name: bool,
    /// O-10: the mapping names other columns than the key's.
    pub(super) has_other_keys: bool,
    /// The columns of the id.
    id_columns: Vec<String>,
    /// O-6, O-9 and O-12.
    has_open_ids: bool,
}

pub(super) struct Source {
    pub(super) table: Arc<Table>,
    /// The columns of the row and of the before image that have more than one right spelling (O-2 to O-4).
    pub(super) row: Vec<Column>,
    pub(super) before: Vec<Column>,
    /// Whether any document id is right.
    pub(super) has_open_id: bool,
    /// O-11: the old row of an update that changes its key, as an insert.
    pub(super) old_row: Option<Box<Record>>,
    /// O-15: the source time may be the snapshot's, or none.
    pub(super) has_open_time: bool,
    pub(super) gaps: Gaps,
}

pub(super) struct Transcriber<'a> {
    settings: &'a Settings,
    tables: HashMap<Entity, (Arc<Table>, Encoder<'a>), foldhash::fast::RandomState>,
    recorder: Recorder,
    pub(super) changes: u64,
}

impl<'a> Transcriber<'a> {
    pub(super) fn new(settings: &'a Settings) -> Self {
        Self { settings, tables: HashMap::default(), recorder: Recorder::new(Some(settings)), changes: 0 }
    }

    /// None for a marker when markers are off.
    pub(super) fn record(
        &mut self,
        entity: &Entity,
        change: &Change,
        gaps: &Gaps,
    ) -> Result<Option<Record>, EncodeError> {
        self.changes += 1;
        let (table, encoder) = match self.tables.get(entity) {
            Some(known) => known,
            None => {
                let encoder = Encoder::new(self.settings, entity)?;
                let table = Arc::new(Table::new(self.tables.len(), encoder.stream(), entity));
                self.tables.entry(entity.clone()).or_insert((table, encoder))
            }
        };
        let entry_of = |change: &Change| match encoder.encode(change, 0) {
            // O-13: a sink may write such a column, and the JSON layout can hold any.
            Err(EncodeError::MetadataCollision(_)) => {
                let json = self.settings.clone().with_layout(Layout::Json { field: "payload".into() });
                encode(&json.expect("the field has a name"), entity, change, 0)
            }
            entry => entry,
        };
        let Some(entry) = entry_of(change)? else { return Ok(None) };
        let mut record_of = |entry: &Entry| {
            let fields: Vec<_> = entry.fields().map(|(name, value)| (name.as_bytes(), value.as_bytes())).collect();
            self.recorder.record(&fields, Place::Change(self.changes))
        };
        let before = change.before.as_deref().unwrap_or_default();
        let row = if change.op == Op::Delete { before } else { change.after.as_deref().unwrap_or_default() };
        let is_changed = |name: &String| {
            change.op == Op::Update && value_of(before, name).is_some_and(|old| is_other(old, value_of(row, name)))
        };
        let old_row = entity.keys.iter().any(is_changed).then(|| entry_of(&Change::insert(before.to_vec())));
        let id_columns = row.iter().filter(|column| table.id_columns.contains(&column.name));
        let source = Source {
            table: table.clone(),
            row: with_open_spelling(row),
            before: with_open_spelling(before),
            has_open_id: table.has_open_ids
                || !id_columns.clone().all(|column| is_judged_in_an_id(&column.value))
                || !id_columns.map(|column| &column.name).eq(&table.id_columns)
                || table.id_columns.iter().any(is_changed),
            old_row: old_row.and_then(|entry| Some(Box::new(record_of(&entry.ok()??)))),
            has_open_time: change.snapshot && change.transaction.as_ref().is_none_or(|own| own.ts_ms <= Some(0)),
            gaps: gaps.clone(),
        };
        let mut record = record_of(&entry);
        record.source = Some(source);
        Ok(Some(record))
    }
}

impl Table {
    fn new(number: usize, stream: &str, entity: &Entity) -> Self {
        let mapping = entity.key_mapping.clone().unwrap_or_default();
        let id_columns = mapping.keys.clone().filter(|keys| !keys.is_empty()).unwrap_or_else(|| entity.keys.clone());
        let is_padded = |name: &str| name.trim() != name;
        let has_open_name =
            entity.schema.as_deref().is_some_and(is_padded) || is_padded(&entity.table) || entity.table.is_empty();
        let parts = [&mapping.prefix, &mapping.suffix, &mapping.separator];
        let has_open_ids = id_columns.is_empty()
            || parts.iter().any(|part| part.as_deref() == Some(""))
            || mapping.prefix.is_none() && (has_open_name || mapping.separator.is_some());
        let has_other_keys = id_columns != entity.keys;
        Self { number, stream: stream.into(), mapping, has_open_name, has_other_keys, id_columns, has_open_ids }
    }
}

fn value_of<'c>(row: &'c [Column], name: &str) -> Option<&'c Value> {
    row.iter().find(|column| column.name == name).map(|column| &column.value)
}

/// Floats are compared as they print, so that a NaN equals itself and the two zeros differ.
fn is_other(old: &Value, new: Option<&Value>) -> bool {
    match old {
        Value::Float(_) | Value::Double(_) => format!("{:?}", Some(old)) != format!("{new:?}"),
        _ => Some(old) != new,
    }
}

fn with_open_spelling(row: &[Column]) -> Vec<Column> {
    use Value as V;
    let is_open = |column: &&Column| {
        matches!(column.value, V::Float(_) | V::Double(_) | V::Array(_) | V::Map(_))
            || matches!(column.value, V::LocalTime(_) | V::LocalDateTime(_) | V::OffsetTime(..) | V::OffsetDateTime(..))
    };
    row.iter().filter(is_open).cloned().collect()
}

/// O-11.
fn is_judged_in_an_id(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim_matches(|edge: char| edge.is_whitespace() || edge.is_control()) == text,
        Value::Null(_) | Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_) => true,
        Value::BigInteger(_) => true,
        _ => false,
    }
}
