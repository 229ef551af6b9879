//! What a change says and its entry does not: its types, its origin, and which open points it reaches.

use sinkcheck_reference::cdc::{Change, Column, Entity, KeyMapping, Op, Value};

use super::spool::{Parts, put};
use super::types;
use crate::tools::input::{Gaps, Origin, Partition, Tool};

pub(super) struct Table {
    pub(super) keys: Vec<String>,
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

pub(super) struct Source<'s> {
    pub(super) table: &'s Table,
    pub(super) origin: Origin,
    pub(super) gaps: Gaps,
    /// Whether any document id is right.
    pub(super) has_open_id: bool,
    /// O-15: the source time may be the snapshot's, or none.
    pub(super) has_open_time: bool,
    /// Whether it is an event of Debezium Server whose key is not that of its row.
    pub(super) has_wrong_key: bool,
    /// O-11: the old keys of an update that changes them, as a JSON object. Otherwise it is empty.
    pub(super) old_keys: String,
    row_types: Vec<u8>,
    before_types: Vec<u8>,
}

/// A source on its way to the spool.
pub(super) struct Draft<'a> {
    pub(super) table_index: usize,
    pub(super) table: &'a Table,
    pub(super) change: &'a Change,
    pub(super) gaps: &'a Gaps,
    pub(super) origin: Origin,
    pub(super) has_wrong_key: bool,
    pub(super) old_keys: &'a str,
}

impl Draft<'_> {
    /// `scratch` only saves an allocation.
    pub(super) fn write(&self, out: &mut Vec<u8>, scratch: &mut Vec<u8>) {
        let Self { table, change, gaps, origin, .. } = self;
        let before = change.before.as_deref().unwrap_or_default();
        let row = if change.op == Op::Delete { before } else { change.after.as_deref().unwrap_or_default() };
        let id_columns = row.iter().filter(|column| table.id_columns.contains(&column.name));
        let has_open_id = table.has_open_ids
            || !id_columns.clone().all(|column| is_judged_in_an_id(&column.value))
            || !id_columns.map(|column| &column.name).eq(&table.id_columns)
            || changes_any(change, &table.id_columns);
        let has_open_time = change.snapshot && change.transaction.as_ref().is_none_or(|own| own.ts_ms <= Some(0));
        let flags = [
            has_open_id,
            has_open_time,
            self.has_wrong_key,
            gaps.may_lack_columns,
            gaps.may_keep_nan,
            gaps.has_unnamed_keys,
            origin.has_own_position,
        ];
        out.extend((self.table_index as u32).to_ne_bytes());
        out.push(flags.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(*flag)));
        write_origin(out, origin);
        for names in [&gaps.unchanged, &gaps.null_or_not_finite] {
            scratch.clear();
            names.iter().for_each(|name| put(scratch, name.as_bytes()));
            put(out, scratch);
        }
        put(out, self.old_keys.as_bytes());
        for columns in [row, before] {
            scratch.clear();
            types::pack(scratch, columns);
            put(out, scratch);
        }
    }
}

impl<'s> Source<'s> {
    /// Reads what `Draft::write` wrote.
    pub(super) fn read(bytes: &[u8], tables: &'s [Table]) -> Option<Self> {
        let mut parts = Parts(bytes);
        let table = tables.get(parts.u32() as usize).filter(|_| !bytes.is_empty())?;
        let bits = parts.byte();
        let [has_open_id, has_open_time, has_wrong_key, may_lack_columns, may_keep_nan, has_unnamed_keys, is_own] =
            std::array::from_fn(|index| bits >> index & 1 == 1);
        let origin = read_origin(&mut parts, is_own);
        let unchanged = read_names(parts.string());
        let null_or_not_finite = read_names(parts.string());
        Some(Self {
            table,
            origin,
            gaps: Gaps { may_lack_columns, unchanged, null_or_not_finite, may_keep_nan, has_unnamed_keys },
            has_open_id,
            has_open_time,
            has_wrong_key,
            old_keys: parts.text().into(),
            row_types: parts.string().into(),
            before_types: parts.string().into(),
        })
    }

    /// The columns of the row that can be spelled in more than one way, each with a value of its type.
    pub(super) fn row_types(&self) -> Vec<Column> {
        types::unpack(&self.row_types)
    }

    pub(super) fn before_types(&self) -> Vec<Column> {
        types::unpack(&self.before_types)
    }
}

fn write_origin(out: &mut Vec<u8>, origin: &Origin) {
    out.push(origin.tool as u8);
    if origin.tool == Tool::Own {
        return;
    }
    out.extend(origin.position.unwrap_or(0).to_ne_bytes());
    out.extend(origin.begun.to_ne_bytes());
    let partition = match origin.partition {
        Partition::None => 0,
        Partition::Unknown => 1,
        Partition::Number(number) => u64::from(number) + 2,
    };
    out.extend(partition.to_ne_bytes());
}

fn read_origin(parts: &mut Parts<'_>, has_own_position: bool) -> Origin {
    let tool = match parts.byte() {
        byte if byte == Tool::Wal2json as u8 => Tool::Wal2json,
        byte if byte == Tool::Debezium as u8 => Tool::Debezium,
        _ => return Origin::default(),
    };
    let position = Some(parts.u64()).filter(|position| *position != 0);
    let begun = parts.u32();
    let partition = match parts.u64() {
        0 => Partition::None,
        1 => Partition::Unknown,
        number => Partition::Number((number - 2) as u32),
    };
    Origin { tool, position, has_own_position, begun, partition }
}

fn read_names(bytes: &[u8]) -> Vec<String> {
    let mut parts = Parts(bytes);
    std::iter::from_fn(|| (!parts.is_empty()).then(|| parts.text().into())).collect()
}

/// Whether it is an update that gives one of these columns another value.
pub(super) fn changes_any(change: &Change, names: &[String]) -> bool {
    let (Op::Update, Some(before), Some(after)) = (change.op, &change.before, &change.after) else { return false };
    names.iter().any(|name| value_of(before, name).is_some_and(|old| is_other(old, value_of(after, name))))
}

impl Table {
    pub(super) fn new(entity: &Entity) -> Self {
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
        let keys = entity.keys.clone();
        Self { keys, mapping, has_open_name, has_other_keys, id_columns, has_open_ids }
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

/// O-11.
fn is_judged_in_an_id(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim_matches(|edge: char| edge.is_whitespace() || edge.is_control()) == text,
        Value::Null(_) | Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_) => true,
        Value::BigInteger(_) => true,
        _ => false,
    }
}
