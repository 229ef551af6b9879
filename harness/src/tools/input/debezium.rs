//! Debezium's change events, with or without their schema.

use std::collections::BTreeSet;

use sinkcheck_reference::cdc::{Change, Column, Entity, Op, Transaction, Value};
use sinkcheck_reference::json::{Json, Kind, Tape};

use super::emitter::Emitter;
use super::members::{Member, Problem};
use super::notes::Caveat;
use super::origin::{self, Gaps, Origin, Tool};
use super::{connect, foreign, kafka};

const OPS: [(&str, Op); 5] =
    [("c", Op::Insert), ("r", Op::Insert), ("u", Op::Update), ("d", Op::Delete), ("t", Op::Truncate)];

/// The members of `source` that give a position in the log: PostgreSQL's, MySQL's, and those of SQL Server and Db2.
const POSITION: [&str; 7] = ["lsn", "file", "pos", "row", "change_lsn", "commit_lsn", "event_serial_no"];

/// `key` is the key of the Kafka record whose value the event is.
pub(super) fn read(
    event: Json<'_, '_>,
    schema: Option<Json<'_, '_>>,
    key: Option<&str>,
    emitter: &mut Emitter<'_>,
) -> Result<(), Problem> {
    let letter = Member::of(event, "op").required()?;
    let source = Member::of(event, "source").required()?;
    if let Some(cause) = foreign::debezium_event(event) {
        return Err(Problem::at(event, cause));
    }
    if let Some(name) = event.repeated_name() {
        return Err(Problem::at(event, format!("an object has the member \"{name}\" twice")));
    }
    let known = OPS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&letter.text()));
    let (letter, op) = known.ok_or_else(|| Problem::expected(letter, "Debezium's \"op\"", "c, r, u, d, t or m"))?;
    let mut change = Change::new(op, row(event, schema, "before")?, row(event, schema, "after")?);
    // The flag may also be "first", "last", "incremental" and the like.
    let flagged = source.get("snapshot").is_some_and(|flag| !flag.text().eq_ignore_ascii_case("false"));
    change.snapshot = letter == "r" || flagged;
    change.transaction = Some(transaction(event, source)?);
    let mut entity = entity(source)?;
    let row = if op == Op::Delete { &change.before } else { &change.after };
    let named = key.zip(row.as_ref()).and_then(|(key, row)| kafka::key_columns(key, row));
    let has_unnamed_keys = !emitter.set_keys_or_named(&mut entity, &change, named);
    let columns = change.after.iter().chain(&change.before).flatten();
    let unchanged: BTreeSet<_> =
        columns.filter(|column| is_placeholder(&column.value)).map(|column| &column.name).collect();
    for name in &unchanged {
        emitter.note(Caveat::Placeholder, &entity, name);
    }
    let gaps = Gaps { unchanged: unchanged.into_iter().cloned().collect(), has_unnamed_keys, ..Gaps::default() };
    let origin = Origin {
        tool: Tool::Debezium,
        // The rows of a snapshot are not in the log.
        position: origin::position(source, &POSITION).filter(|_| !change.snapshot),
        // PostgreSQL logs several rows of a `COPY` at one position. MySQL numbers them.
        has_own_position: op != Op::Insert || !entity.keys.is_empty() || source.get("row").is_some(),
        ..Origin::default()
    };
    emitter.emit_captured(event, &entity, &change, &gaps, origin)
}

/// Whether a value, as an entry shows it, is the placeholder.
pub(crate) fn is_placeholder_text(text: &str) -> bool {
    let mut tape = Tape::default();
    let parsed = tape.read(text).ok().and_then(|json| Value::infer(json).ok());
    is_placeholder(&Value::String(text.into())) || parsed.is_some_and(|value| is_placeholder(&value))
}

/// Whether this is what Debezium sends for a large column that did not change. Each type has its own form of it.
fn is_placeholder(value: &Value) -> bool {
    use connect::PLACEHOLDER;
    let is_byte =
        |(element, byte): (&Value, u8)| *element == Value::Int(byte.into()) || *element == Value::Long(byte.into());
    match value {
        Value::String(text) | Value::Other(text) => matches!(
            text.as_str(),
            PLACEHOLDER
                // As bytes in Base64 and in hexadecimal, as an `hstore`, and as a UUID.
                | "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="
                | "5f5f646562657a69756d5f756e617661696c61626c655f76616c7565"
                | r#"{"__debezium_unavailable_value":"__debezium_unavailable_value"}"#
                | "b68a35a7-17ad-35b3-af2a-ae46edb4545a"
        ),
        Value::ByteArray(bytes) => bytes == PLACEHOLDER.as_bytes(),
        Value::Array(elements) => match &elements[..] {
            [only] => is_placeholder(only),
            _ => elements.len() == PLACEHOLDER.len() && elements.iter().zip(PLACEHOLDER.bytes()).all(is_byte),
        },
        Value::Map(members) => matches!(&members[..], [only] if only.name == PLACEHOLDER),
        _ => false,
    }
}

/// The scope is the schema where the database has schemas, and otherwise the database.
fn entity(source: Json<'_, '_>) -> Result<Entity, Problem> {
    let mut entity = Entity::default();
    let table = first_given(source, &["table", "collection"])?;
    entity.table = table.ok_or_else(|| Member::of(source, "table").missing())?;
    entity.schema = first_given(source, &["schema", "keyspace", "db"])?;
    Ok(entity)
}

/// The text of the first of these members that is neither null nor empty.
fn first_given(source: Json<'_, '_>, names: &[&'static str]) -> Result<Option<String>, Problem> {
    for name in names {
        let member = Member::of(source, name);
        if member.value.is_some_and(|value| value.raw() != "\"\"") {
            return member.owned_text();
        }
    }
    Ok(None)
}

/// If the event names no transaction, the id is empty and the entry shows only the source's time.
fn transaction(event: Json<'_, '_>, source: Json<'_, '_>) -> Result<Transaction, Problem> {
    // PostgreSQL's connector adds each change's own position to the id in the block.
    let in_block = event.get("transaction").and_then(|block| block.get("id"));
    let id = source.get("txId").or(in_block).or(source.get("gtid"));
    Ok(Transaction { id: id.map(Json::text).unwrap_or_default().into(), ts_ms: Member::of(source, "ts_ms").integer()? })
}

fn row(event: Json<'_, '_>, schema: Option<Json<'_, '_>>, image: &'static str) -> Result<Option<Vec<Column>>, Problem> {
    let object = Member::of(event, image).read("an object", |row| (row.kind() == Kind::Object).then_some(row))?;
    let Some(object) = object else { return Ok(None) };
    // Both images have one schema, which some tools write only once.
    let fields = connect::fields(schema);
    let schema = [image, "after", "before"].iter().find_map(|name| fields.get(*name).copied());
    Ok(Some(connect::columns(object, schema)?))
}
