//! Gives each document to the reader of its form. A Kafka record and a transaction of wal2json hold further documents.

use std::io::Read;

use sinkcheck_reference::cdc::{Change, Entity};
use sinkcheck_reference::json::{Cause, Json, Kind, MAX_DEPTH, Tape};

use super::emitter::{Accept, Emitter};
use super::error::InputError;
use super::form::{BOUNDARY, Form, TOMBSTONE, has};
use super::keys::Keys;
use super::members::Problem;
use super::notes::Notes;
use super::{debezium, documents, foreign, kafka, native, wal2json};

/// Passes each change of the input to `accept`, which may refuse it with a reason.
pub(crate) fn read(
    source: impl Read + Send + 'static,
    keys: &Keys,
    accept: &mut dyn FnMut(&Entity, &Change) -> Result<(), String>,
) -> Result<Notes, InputError> {
    read_with_gaps(source, keys, &mut |entity, change, _, _| accept(entity, change))
}

/// Like [`read`], for a caller that compares the changes with what a sink wrote.
pub(crate) fn read_with_gaps(
    source: impl Read + Send + 'static,
    keys: &Keys,
    accept: &mut Accept<'_>,
) -> Result<Notes, InputError> {
    let mut reader = ChangeReader::new(keys, accept);
    documents::each_record(source, |document, envelope| {
        reader.emitter.set_partition(envelope.partition);
        reader.document(document, envelope.key)
    })?;
    Ok(reader.emitter.finish())
}

pub(super) struct ChangeReader<'a> {
    emitter: Emitter<'a>,
    protocol: native::ProtocolReader,
    wal2json: wal2json::Reader,
}

impl<'a> ChangeReader<'a> {
    pub(super) fn new(keys: &'a Keys, accept: &'a mut Accept<'_>) -> Self {
        Self {
            emitter: Emitter::new(keys, accept),
            protocol: native::ProtocolReader::default(),
            wal2json: wal2json::Reader::default(),
        }
    }

    /// `key` is the key of the Kafka record whose value this is.
    pub(super) fn document(&mut self, document: Json<'_, '_>, key: Option<&str>) -> Result<(), Problem> {
        if let Some(string) = document.broken_string() {
            return Err(Problem::at(string, "the string holds half a surrogate pair, which is not a character"));
        }
        match Form::of(document) {
            Form::Protocol => self.protocol.read(document, &mut self.emitter),
            Form::Short => native::read_short(document, &mut self.emitter),
            Form::Debezium { event, schema } => debezium::read(event, schema, key, &mut self.emitter),
            Form::Wal2jsonTransaction(list) => {
                self.wal2json.open_transaction(document, &mut self.emitter)?;
                list.elements().try_for_each(|change| self.document(change, None))
            }
            Form::Wal2jsonKind => self.wal2json.read_format_1(document, &mut self.emitter),
            Form::Wal2jsonAction => self.wal2json.read_format_2(document, &mut self.emitter),
            Form::KafkaRecord => self.kafka_record(document),
            Form::Skipped(kind) => {
                if kind == BOUNDARY {
                    self.wal2json.count_boundary();
                }
                self.emitter.count_skipped(kind);
                Ok(())
            }
            Form::Unknown => self.refuse(document),
        }
    }

    fn kafka_record(&mut self, json: Json<'_, '_>) -> Result<(), Problem> {
        let record = kafka::Record::read(json)?;
        self.emitter.set_partition(record.partition);
        let key = record.key.as_deref();
        let Some(value) = record.value else {
            self.emitter.count_skipped(TOMBSTONE);
            return Ok(());
        };
        if value.kind() != Kind::String {
            return self.document(value, key);
        }
        self.document_in_string(&value.text(), key)
            .map_err(|cause| Problem::at(value, format!("in this record's value: {cause}")))
    }

    /// The error has no position, because one in the unescaped text is not one in the file.
    fn document_in_string(&mut self, text: &str, key: Option<&str>) -> Result<(), String> {
        let mut tape = Tape::default();
        let cause = match tape.read_first(text, MAX_DEPTH) {
            Ok(json) if text[json.end()..].trim().is_empty() => {
                return self.document(json, key).map_err(|problem| problem.cause);
            }
            Ok(_) => Cause::MoreText,
            Err(error) => error.cause,
        };
        Err(foreign::text(text).unwrap_or_else(|| format!("not JSON: {cause}")))
    }

    #[cold]
    fn refuse(&mut self, document: Json<'_, '_>) -> Result<(), Problem> {
        if document.kind() != Kind::Object {
            return Err(Problem::expected(document, "a change", "an object"));
        }
        if let Some(cause) = foreign::object(document) {
            return Err(Problem::at(document, cause));
        }
        // The readers of sinkcheck's forms name the member that is missing or misspelled.
        if has(document, "entity") || has(document, "changes") {
            self.protocol.read(document, &mut self.emitter)
        } else if has(document, "table") || has(document, "keys") {
            native::read_short(document, &mut self.emitter)
        } else {
            Err(Problem::at(document, foreign::unknown_object()))
        }
    }
}
