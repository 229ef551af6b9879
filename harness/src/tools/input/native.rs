//! sinkcheck's own two forms of input: the adapter protocol's form, and the short form, whose types are inferred.
//!
//! `generate` prints the protocol's form, and reading it takes much of the time of `encode --to`. So each change reuses
//! the allocations of the one before, which the functions here get as `old`.

use std::collections::HashMap;
use std::rc::Rc;

use sinkcheck_reference::cdc::{Change, Column, ColumnType, Entity, KeyMapping, Op, Transaction, Value};
use sinkcheck_reference::json::{Json, Kind};

use super::emitter::Emitter;
use super::members::{Member, Problem, members};

const OPS: [Op; 4] = [Op::Insert, Op::Update, Op::Delete, Op::Truncate];
/// Limits on the cache of entities: how many it holds, and the length of one entity's JSON.
const MAX_ENTITIES: usize = 4096;
const MAX_ENTITY_BYTES: usize = 1024;

/// Reads the protocol's form.
#[derive(Default)]
pub(super) struct ProtocolReader {
    /// The entities that name their keys, by their JSON text.
    entities: HashMap<String, Rc<Entity>, foldhash::fast::RandomState>,
    /// The last change. The next one reuses its allocations.
    previous: Option<Change>,
}

impl ProtocolReader {
    /// `{"entity":{...},"changes":[...]}`
    pub(super) fn read(&mut self, document: Json<'_, '_>, emitter: &mut Emitter<'_>) -> Result<(), Problem> {
        let [entity, changes] = members(document, "a document", ["entity", "changes"])?;
        let (mut entity, names_keys) = self.nested_entity(entity.required()?)?;
        let list = changes.read("a list", |list| (list.kind() == Kind::Array).then_some(list))?;
        for json in list.ok_or_else(|| changes.missing())?.elements() {
            let names = ["op", "snapshot", "transaction", "snapshotTransaction", "before", "after"];
            let change = change(members(json, "a change", names)?, self.previous.take())?;
            let has_keys = names_keys || emitter.set_keys(Rc::make_mut(&mut entity), &change);
            emitter.emit(json, &entity, &change, has_keys)?;
            self.previous = Some(change);
        }
        Ok(())
    }

    /// The protocol's `entity`, and whether it names its keys.
    fn nested_entity(&mut self, json: Json<'_, '_>) -> Result<(Rc<Entity>, bool), Problem> {
        if let Some(entity) = self.entities.get(json.raw()) {
            return Ok((Rc::clone(entity), true));
        }
        let names = ["schema", "table", "keys", "streamKey", "keyMapping", "pipelineBatchSize"];
        let [schema, table, keys, stream_key, mapping, _] = members(json, "\"entity\"", names)?;
        let entity = Rc::new(entity([schema, table, keys, stream_key, mapping])?);
        if keys.value.is_some() && json.raw().len() <= MAX_ENTITY_BYTES {
            if self.entities.len() == MAX_ENTITIES {
                self.entities.clear();
            }
            self.entities.insert(json.raw().to_owned(), Rc::clone(&entity));
        }
        Ok((entity, keys.value.is_some()))
    }
}

/// `{"table":"customers","keys":["id"],"op":"insert","after":{"id":7}}`
pub(super) fn read_short(document: Json<'_, '_>, emitter: &mut Emitter<'_>) -> Result<(), Problem> {
    #[rustfmt::skip]
    let [schema, table, keys, stream_key, mapping, change @ ..] = members(document, "a change", [
        "schema", "table", "keys", "streamKey", "keyMapping",
        "op", "snapshot", "transaction", "snapshotTransaction", "before", "after",
    ])?;
    let mut entity = entity([schema, table, keys, stream_key, mapping])?;
    let change = self::change(change, None)?;
    let has_keys = keys.value.is_some() || emitter.set_keys(&mut entity, &change);
    emitter.emit(document, &entity, &change, has_keys)
}

#[inline(always)]
fn change(
    [op, snapshot, own, starting, before, after]: [Member<'_, '_>; 6],
    old: Option<Change>,
) -> Result<Change, Problem> {
    let known = op.read("insert, update, delete or truncate", |op| {
        let op = op.text();
        OPS.into_iter().find(|known| known.name().eq_ignore_ascii_case(&op))
    })?;
    let (old_before, old_after) = old.map(|old| (old.before, old.after)).unwrap_or_default();
    let mut change = Change::new(known.ok_or_else(|| op.missing())?, row(before, old_before)?, row(after, old_after)?);
    change.snapshot = snapshot.read("true or false", |flag| flag.text().parse().ok())?.unwrap_or_default();
    change.transaction = own.value.map(transaction).transpose()?;
    change.snapshot_transaction = starting.value.map(transaction).transpose()?;
    Ok(change)
}

/// A list of typed columns, or an object whose types are inferred.
fn row(row: Member<'_, '_>, old: Option<Vec<Column>>) -> Result<Option<Vec<Column>>, Problem> {
    let read = row.read("an object or a list of columns", |json| match json.kind() {
        Kind::Array => Some(columns(json, old.unwrap_or_default())),
        Kind::Object => Some(columns_of(json, |_, value| inferred(value))),
        _ => None,
    });
    read?.transpose()
}

fn entity([schema, table, keys, stream_key, mapping]: [Member<'_, '_>; 5]) -> Result<Entity, Problem> {
    let mut entity = Entity::default();
    entity.schema = schema.owned_text()?;
    entity.table = table.owned_text()?.ok_or_else(|| table.missing())?;
    entity.keys = keys.names()?.unwrap_or_default();
    entity.stream_key = stream_key.owned_text()?;
    entity.key_mapping = mapping.value.map(key_mapping).transpose()?;
    Ok(entity)
}

fn key_mapping(json: Json<'_, '_>) -> Result<KeyMapping, Problem> {
    let [prefix, suffix, separator, keys] = members(json, "\"keyMapping\"", ["prefix", "suffix", "separator", "keys"])?;
    let mut mapping = KeyMapping::default();
    mapping.prefix = prefix.owned_text()?;
    mapping.suffix = suffix.owned_text()?;
    mapping.separator = separator.owned_text()?;
    mapping.keys = keys.names()?;
    Ok(mapping)
}

/// A transaction is an object, or only its id.
fn transaction(json: Json<'_, '_>) -> Result<Transaction, Problem> {
    if let Some(id) = as_id(json) {
        return Ok(Transaction { id, ts_ms: None });
    }
    let [id, ts_ms] = members(json, "a transaction", ["id", "ts_ms"])?;
    Ok(Transaction { id: id.read("a string", as_id)?.unwrap_or_default(), ts_ms: ts_ms.integer()? })
}

fn as_id(json: Json<'_, '_>) -> Option<String> {
    matches!(json.kind(), Kind::String | Kind::Number).then(|| json.text().into_owned())
}

pub(super) fn inferred(json: Json<'_, '_>) -> Result<Value, Problem> {
    Value::infer(json).map_err(|cause| Problem::at(json, cause))
}

/// The members of an object as columns.
pub(super) fn columns_of<'t, 'a>(
    object: Json<'t, 'a>,
    mut read: impl FnMut(&str, Json<'t, 'a>) -> Result<Value, Problem>,
) -> Result<Vec<Column>, Problem> {
    let columns = object.members().map(|(name, value)| {
        let name = name.text();
        let value = read(&name, value).map_err(|problem| problem.in_column(&name))?;
        Ok(Column::new(name, value))
    });
    columns.collect()
}

/// `[{"name":"id","type":"INT","value":"7"},...]`
fn columns(list: Json<'_, '_>, mut old: Vec<Column>) -> Result<Vec<Column>, Problem> {
    old.resize_with(list.elements().count(), || Column::new(String::new(), Value::Boolean(false)));
    for (json, column) in list.elements().zip(&mut old) {
        let [name, kind, value] = members(json, "a column", ["name", "type", "value"])?;
        (*name.text()?.ok_or_else(|| name.missing())?).clone_into(&mut column.name);
        read_typed(json, kind, value, &mut column.value).map_err(|problem| problem.in_column(&column.name))?;
    }
    Ok(old)
}

fn element(json: Json<'_, '_>) -> Result<Value, Problem> {
    let [kind, value] = members(json, "an element", ["type", "value"])?;
    let mut element = Value::Boolean(false);
    read_typed(json, kind, value, &mut element).map(|()| element)
}

/// Overwrites `old` with the value that the members `type` and `value` of `owner` describe.
#[inline(always)]
fn read_typed(
    owner: Json<'_, '_>,
    kind: Member<'_, '_>,
    value: Member<'_, '_>,
    old: &mut Value,
) -> Result<(), Problem> {
    let kind = kind.required()?;
    let kind = kind.text().parse().map_err(|cause| Problem::at(kind, cause))?;
    let Some(json) = value.value else {
        // This is the only member for which null differs from absent.
        *old = Value::Null(kind);
        let is_null = owner.members().any(|(name, _)| name.text() == "value");
        return if is_null { Ok(()) } else { Err(value.missing()) };
    };
    let expected = |form| Problem::expected(json, &format!("a value of {kind}"), form);
    match (kind, json.kind(), old) {
        (ColumnType::Array, Kind::Array, old) => {
            *old = Value::Array(json.elements().map(element).collect::<Result<_, _>>()?);
        }
        (ColumnType::Map, Kind::Array, old) => *old = Value::Map(columns(json, Vec::new())?),
        (ColumnType::Array | ColumnType::Map, ..) => return Err(expected("a list")),
        (_, Kind::Array | Kind::Object, _) => return Err(expected("a string")),
        (ColumnType::String, _, Value::String(old)) => (*json.text()).clone_into(old),
        (_, _, old) => *old = Value::parse(kind, &json.text()).map_err(|cause| Problem::at(json, cause))?,
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::{Keys, read};
    use crate::tools::generate::Workload;

    /// As text, because NaN equals nothing.
    fn changes(input: &str) -> Vec<String> {
        let mut seen = Vec::new();
        let result = read(std::io::Cursor::new(input.to_owned()), &Keys::default(), &mut |entity, change| {
            seen.push(format!("{entity:?}{change:?}"));
            Ok(())
        });
        result.unwrap();
        seen
    }

    #[test]
    fn a_change_keeps_nothing_of_the_one_before_it() {
        let (mut workload, mut lines) = (Workload::new(1, 500), Vec::new());
        while let Some((entity, changes)) = workload.next_write() {
            let line = |change| serde_json::json!({"entity": entity, "changes": [change]}).to_string();
            lines.extend(changes.iter().map(line));
        }
        let together = changes(&lines.join("\n"));
        assert_eq!(together.len(), 500);
        for (line, change) in lines.iter().zip(together) {
            assert_eq!(changes(line), [change]);
        }
    }
}
