//! Tells which form a document has, by its members.
//!
//! A document is skipped only when every member fits a control message. Otherwise a table's row, which may have a
//! column such as `payload` or `status`, could be lost.

use sinkcheck_reference::json::{Json, Kind};

pub(super) const TOMBSTONE: &str = "tombstone";
pub(super) const BOUNDARY: &str = "transaction boundary event";
const MESSAGE: &str = "message";

#[derive(Clone, Copy)]
pub(super) enum Form<'t, 'a> {
    Protocol,
    Short,
    Debezium {
        event: Json<'t, 'a>,
        schema: Option<Json<'t, 'a>>,
    },
    /// wal2json's format 1: a transaction, with its list of changes.
    Wal2jsonTransaction(Json<'t, 'a>),
    /// One change of that list.
    Wal2jsonKind,
    /// wal2json's format 2.
    Wal2jsonAction,
    /// A Kafka record with its metadata, as `kcat -J` and `rpk` print it.
    KafkaRecord,
    /// A control message of this kind, which holds no change.
    Skipped(&'static str),
    Unknown,
}

impl<'t, 'a> Form<'t, 'a> {
    #[inline]
    pub(super) fn of(document: Json<'t, 'a>) -> Self {
        if has(document, "entity") && has(document, "changes") {
            Self::Protocol
        } else if has(document, "op") && (has(document, "table") || has(document, "keys")) {
            Self::Short
        } else {
            let other = || wal2json(document).or_else(|| is_kafka_record(document).then_some(Self::KafkaRecord));
            debezium(document).or_else(other).unwrap_or(Self::Unknown)
        }
    }
}

/// Whether the object has this member, even if it is null.
#[inline]
pub(super) fn has(object: Json<'_, '_>, wanted: &str) -> bool {
    object.member(wanted).is_some()
}

fn has_only(object: Json<'_, '_>, allowed: &[&str]) -> bool {
    object.members().all(|(name, _)| allowed.contains(&&*name.text()))
}

fn member_of_kind<'t, 'a>(object: Json<'t, 'a>, name: &str, kind: Kind) -> Option<Json<'t, 'a>> {
    object.get(name).filter(|value| value.kind() == kind)
}

fn debezium<'t, 'a>(document: Json<'t, 'a>) -> Option<Form<'t, 'a>> {
    let payload = document.member("payload");
    let (event, schema) = payload.map_or((document, None), |payload| (payload, document.get("schema")));
    let has_source = member_of_kind(event, "source", Kind::Object).is_some();
    if let Some(op) = event.get("op").filter(|_| has_source) {
        return Some(match op.text().eq_ignore_ascii_case("m") {
            true => Form::Skipped(MESSAGE),
            // The record around the event has the key.
            false if payload.is_some() && has(document, "key") => Form::KafkaRecord,
            false => Form::Debezium { event, schema },
        });
    }
    let is_envelope = has_only(document, &["schema", "schemaId", "payload"])
        && schema.is_none_or(|schema| schema.kind() == Kind::Object);
    // The schema of a table's row is named `TOPIC.Value`.
    let is_row = schema.and_then(|schema| schema.get("name")).is_some_and(|name| name.text().ends_with(".Value"));
    let is_boundary = || {
        #[rustfmt::skip]
        let members = [
            "status", "id", "event_count", "data_collections", "ts_ms", "ts_us", "ts_ns",
            "transaction_epoch", "transaction_rank",
        ];
        event.get("status").is_some_and(|status| matches!(&*status.text(), "BEGIN" | "END"))
            && member_of_kind(event, "id", Kind::String).is_some()
            && has_only(event, &members)
    };
    Some(Form::Skipped(match event.kind() {
        _ if payload.is_some() && !is_envelope => return None,
        Kind::Null => TOMBSTONE,
        _ if is_row => return None,
        _ if has(event, "ts_ms") && has_only(event, &["ts_ms", "ts_us", "ts_ns"]) => "heartbeat",
        _ if has_source && (has(event, "ddl") || has(event, "tableChanges")) => "schema change",
        _ if is_boundary() => BOUNDARY,
        _ => return None,
    }))
}

fn wal2json<'t, 'a>(document: Json<'t, 'a>) -> Option<Form<'t, 'a>> {
    let is_message = || {
        let members = ["action", "kind", "xid", "timestamp", "origin", "lsn", "transactional", "prefix", "content"];
        has(document, "prefix") && has_only(document, &members)
    };
    if let Some(action) = document.get("action").filter(|action| action.text().len() == 1) {
        return match action.text().to_ascii_uppercase().as_str() {
            "B" | "C" => has_only(document, &["action", "xid", "timestamp", "origin", "lsn", "nextlsn"])
                .then_some(Form::Skipped(BOUNDARY)),
            "M" => is_message().then_some(Form::Skipped(MESSAGE)),
            _ => has(document, "table").then_some(Form::Wal2jsonAction),
        };
    }
    if let Some(list) = member_of_kind(document, "change", Kind::Array) {
        let is_transaction = match list.elements().next() {
            Some(first) => has(first, "kind"),
            None => has_only(document, &["xid", "nextlsn", "timestamp", "origin", "change"]),
        };
        return is_transaction.then_some(Form::Wal2jsonTransaction(list));
    }
    match document.get("kind")?.text().to_ascii_lowercase().as_str() {
        "message" => is_message().then_some(Form::Skipped(MESSAGE)),
        "truncate" => has(document, "table").then_some(Form::Wal2jsonKind),
        _ => (has(document, "columnnames") || has(document, "oldkeys")).then_some(Form::Wal2jsonKind),
    }
}

fn is_kafka_record(document: Json<'_, '_>) -> bool {
    let place = ["topic", "partition", "offset"];
    let has_place = place.iter().all(|name| has(document, name));
    match document.get("payload").or(document.get("value")).filter(|value| value.raw() != "\"\"") {
        Some(value) => {
            let is_json = value.kind() == Kind::Object || value.raw().starts_with("\"{");
            has_place || (is_json && (has(document, "key") || place.iter().any(|name| has(document, name))))
        }
        // `rpk` leaves out the value of a tombstone.
        None => {
            #[rustfmt::skip]
            let members = [
                "topic", "partition", "offset", "key", "payload", "value", "headers", "timestamp", "ts", "tstype",
                "broker", "key_schema_id", "key_error", "payload_error", "value_size",
            ];
            has_place
                && ["key", "payload", "value_size"].iter().any(|name| has(document, name))
                && has_only(document, &members)
        }
    }
}
