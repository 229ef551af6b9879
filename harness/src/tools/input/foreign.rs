//! Names the formats that are not read, and says what to do about each.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use sinkcheck_reference::json::{Json, Kind};

use super::form::has;

const CONVERT: &str = r#"convert each change to {"table":...,"keys":[...],"op":...,"before":{...},"after":{...}}"#;
const JSON_CONVERTER: &str =
    "have the connector write JSON, with value.converter=org.apache.kafka.connect.json.JsonConverter";
const UNFLATTEN: &str = "capture the events without the ExtractNewRecordState transform";
const IDENTITY: &str = "give the table a primary key or REPLICA IDENTITY FULL";
const FROM_POSTGRES: &str = "capture from a slot that uses wal2json";

/// Each format, with the members that together identify it.
const OBJECTS: &[(&str, &[&str])] = &[
    ("Canal's format", &["isDdl", "type"]),
    ("Canal's format", &["pkNames", "type"]),
    ("Canal's format", &["es", "type", "data"]),
    ("Maxwell's format", &["database", "type", "data"]),
    ("Maxwell's format", &["database", "type", "sql"]),
    ("Oracle GoldenGate's format", &["op_type", "op_ts"]),
    ("Oracle GoldenGate's format", &["op_type", "table"]),
    ("an event of a MongoDB change stream", &["operationType", "_id"]),
    ("an event of a MongoDB change stream", &["operationType", "ns"]),
    ("an entry of MongoDB's oplog", &["op", "ns", "o"]),
    ("a record of DynamoDB Streams", &["eventName", "dynamodb"]),
    ("a batch of AWS event records", &["Records"]),
    ("the format of AWS DMS", &["data", "metadata"]),
    ("the format of AWS DMS", &["control", "metadata"]),
    ("Google Datastream's format", &["source_metadata", "payload"]),
    ("the format of Alibaba's DataWorks", &["sequenceId", "op"]),
    ("a CockroachDB changefeed", &["after", "updated"]),
    ("a CockroachDB changefeed", &["after", "key"]),
    ("a Supabase event", &["type", "table", "record"]),
    ("an Airbyte or Singer message", &["type", "record"]),
    ("a Singer message", &["type", "stream", "schema"]),
    ("an Airbyte record", &["_airbyte_data"]),
];

/// Each kind of text: its pattern, its name and what to do.
const TEXTS: &[(&str, &str, &str)] = &[
    (r"^Obj\x01", "an Avro container file", JSON_CONVERTER),
    (r"^(PAR1|ORC[\x00-\x1f])", "a Parquet or ORC file", CONVERT),
    (r"^(\x1f$|\($|BZh\d1AY|PK\x03\x04)", "a compressed file or an archive", "unpack it first"),
    (r"\x00\x00", "binary data, such as Avro or Protobuf from a schema registry", JSON_CONVERTER),
    (
        r"^(BEGIN( \d+)?$|COMMIT \d|table \S.*: (INSERT|UPDATE|DELETE|TRUNCATE):)",
        "test_decoding's output",
        FROM_POSTGRES,
    ),
    (r"^[0-9A-F]+/[0-9A-F]+ *\| *\d+ *\| *(BEGIN|COMMIT|table )", "test_decoding's output", FROM_POSTGRES),
    (r"^([0-9A-F]+/[0-9A-F]+ *\| *\d+ *\| *)?\\x42[0-9a-f]{40}$|^B\x00", "pgoutput's binary protocol", FROM_POSTGRES),
    (r"Struct\{(before|after|source)=", "the text of Kafka Connect's StringConverter", JSON_CONVERTER),
    (
        r#"(^|[,;\t])"\{ *(""|$)|^lsn,xid,data$"#,
        "JSON inside CSV",
        "save the JSON alone; for psql, use -At and not --csv",
    ),
    (r#"^"\{\\""#, "JSON inside a JSON string", "take it out of the string, as `jq -r .` does"),
    (
        r"^(/\*!|# at \d+$|# The proper term|### (INSERT|UPDATE|DELETE))",
        "the output of mysqlbinlog or mysqldump",
        CONVERT,
    ),
    (r"^(#|//|/\*|--( |$))", "a comment", "remove it, because JSON has no comments"),
    (r"(?i)^(INSERT INTO|UPDATE \S+ SET|DELETE FROM|CREATE TABLE|COPY \S+|BEGIN;)", "SQL", CONVERT),
    (
        r"^WARNING: +(no tuple identifier|table .* without primary key)",
        "a warning that wal2json left a change out",
        IDENTITY,
    ),
    (r"^```", "Markdown", "remove the lines around the JSON"),
    (r"^<[?!A-Za-z]", "XML or HTML", CONVERT),
];

fn refusal(format: &str, advice: &str) -> String {
    format!("this is {format}, which sinkcheck does not read: {advice}")
}

/// The refusal of a document of no known form, if its format can be named.
pub(super) fn object(document: Json<'_, '_>) -> Option<String> {
    let payload = document.get("payload").filter(|payload| has(document, "schema") || has(*payload, "op"));
    let row = payload.unwrap_or(document);
    if let Some((format, _)) = OBJECTS.iter().find(|(_, members)| members.iter().all(|name| has(row, name))) {
        return Some(refusal(format, CONVERT));
    }
    if is_from_pgcopydb(document) {
        let advice = "take wal2json's changes out, as `jq -c '.message // empty'` does";
        return Some(refusal("pgcopydb's wrapper around a change", advice));
    }
    let schema_name = payload.and_then(|_| document.get("schema")?.get("name"));
    if ["__op", "__deleted", "__table", "__source_ts_ms"].iter().any(|name| has(row, name))
        || schema_name.is_some_and(|name| name.text().ends_with(".Value"))
    {
        Some(refusal("a flattened Debezium event (a row without its envelope)", UNFLATTEN))
    } else if has(row, "specversion") {
        Some(refusal("a CloudEvent", JSON_CONVERTER))
    } else if has(row, "stream") && has(row, "fields") {
        Some(refusal("an entry as `encode --format json` prints it", "give the changes that it was made from"))
    } else if is_avro(row) {
        Some(avro())
    } else if has(row, "op") && (has(row, "after") || has(row, "before")) && !has(row, "table") {
        Some(r#"this change names no table: it needs Debezium's "source", which Flink leaves out, or "table""#.into())
    } else {
        None
    }
}

/// pgcopydb puts the plugin's output in `message`. Its own lines, such as a keepalive (`K`), have none.
fn is_from_pgcopydb(document: Json<'_, '_>) -> bool {
    let Some(action) = document.get("action") else { return false };
    has(document, "lsn") && (has(document, "message") || matches!(&*action.text(), "K" | "X" | "E"))
}

/// The cause of a syntax error between `read` and `unread`, if it is a type's name that wal2json did not escape.
pub(super) fn unescaped_type(read: &str, unread: &str) -> Option<String> {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#""(type|columntypes|keytypes|pktypes)":\s*(\[("[^"]*",\s*)*)?"[^"]*"$"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let cause = "not JSON: wal2json does not escape the name of a type that starts with a quoted part; \
                 capture with include-types=0 and include-type-oids=1";
    (unread.starts_with(['.', '[', '(', '"']) && TYPE.is_match(read)).then(|| cause.into())
}

pub(super) fn unknown_object() -> String {
    let forms =
        r#""table" and "op", "entity" and "changes", Debezium's "op" and "source", or wal2json's "action" or "change""#;
    format!(
        "this is not a change: it needs the members {forms}. If it is a flattened row, {UNFLATTEN}. \
         If it is a Kafka record's key, print it just before its value"
    )
}

/// The refusal of an event that has Debezium's envelope, but whose rows are not plain columns.
pub(super) fn debezium_event(event: Json<'_, '_>) -> Option<String> {
    let source = event.get("source")?;
    let connector = source.get("connector").map(Json::text).unwrap_or_default();
    let rows = || ["after", "before"].into_iter().filter_map(|image| event.get(image));
    let is_cell = |(_, value): (Json<'_, '_>, Json<'_, '_>)| has(value, "value") && !has(value, "scale");
    if connector == "mongodb" || (has(source, "rs") && has(source, "collection")) {
        Some(refusal("an event of Debezium's MongoDB connector, with documents and not rows", CONVERT))
    } else if is_avro(event) {
        Some(avro())
    } else if matches!(&*connector, "cassandra" | "scylla" | "yugabytedb")
        && rows().flat_map(Json::members).any(is_cell)
    {
        Some(refusal(&format!("an event of the {connector} connector, with an object around each value"), CONVERT))
    } else {
        None
    }
}

/// Avro's JSON encoding puts each optional value in an object whose one member is named after the value's type.
fn is_avro(event: Json<'_, '_>) -> bool {
    let is_wrapped = |owner: Json<'_, '_>, member, is_type: fn(&str) -> bool| {
        let mut names = owner.get(member).into_iter().flat_map(Json::members);
        matches!((names.next(), names.next()), (Some((name, _)), None) if is_type(&name.text()))
    };
    let is_row_wrapped = |image| {
        is_wrapped(event, image, |name| name == "Value" || name.ends_with(".Value"))
            && event.get(image).is_some_and(|row| row.members().all(|(_, value)| value.kind() == Kind::Object))
    };
    is_row_wrapped("after")
        || is_row_wrapped("before")
        || is_wrapped(event, "ts_ms", |name| name == "long")
        || event.get("source").is_some_and(|source| {
            is_wrapped(source, "snapshot", |name| matches!(name, "string" | "boolean"))
                || is_wrapped(source, "table", |name| name == "string")
        })
}

fn avro() -> String {
    refusal("Avro's JSON encoding, as kafka-avro-console-consumer prints it", JSON_CONVERTER)
}

/// The refusal of a line that does not start as JSON, if its format can be named.
pub(super) fn text(line: &str) -> Option<String> {
    static PATTERNS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(TEXTS.iter().map(|(pattern, ..)| pattern)).expect("the patterns are valid"));
    let (_, format, advice) = TEXTS[PATTERNS.matches(line).iter().next()?];
    Some(refusal(format, advice))
}

/// The refusal of a line with no JSON in it, if it has fields.
pub(super) fn table(line: &str) -> Option<String> {
    let has_fields = line.trim_end().contains([',', ';', '\t', '|'])
        && !line.contains(['{', '}'])
        && !line.contains(", ")
        && !line.contains(": ");
    has_fields
        .then(|| format!("not JSON: this looks like CSV or another table, which sinkcheck does not read: {CONVERT}"))
}
