//! Files of changes in any of their forms, and the settings file.
//!
//! `pieces` reads the input and `documents` splits it, with `dump` for lines that hold more than JSON. `form` tells the form of each document,
//! and `foreign` names a format that is not read. To add a form, add a file like `debezium.rs`, a variant of `Form`, and
//! a line in `ChangeReader::document`.

pub(crate) mod config;
mod connect;
mod debezium;
mod documents;
mod dump;
mod event;
mod foreign;
mod form;
mod kafka;
mod members;
mod native;
mod notes;
mod origin;
mod pieces;
mod postgres;
mod times;
mod wal2json;
mod window;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::rc::Rc;

use sinkcheck_reference::cdc::{Change, Entity, Op};
use sinkcheck_reference::json::{Json, Kind};

pub(crate) use debezium::is_placeholder_text;
use dump::Envelope;
pub(crate) use event::{Event, EventReader};
use form::{BOUNDARY, Form, has};
use members::Problem;
use notes::Caveat;
pub(crate) use notes::Notes;
pub(crate) use origin::{Gaps, Origin, Partition, Tool};

/// Why reading stopped.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InputError {
    #[error("line {line}, column {column}: {cause}")]
    At { line: u64, column: usize, cause: String },
    #[error("{0}")]
    Read(#[from] std::io::Error),
}

/// The key columns from `--key`, for changes that do not name their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    of_any_table: Option<KeyColumns>,
    by_table: BTreeMap<String, KeyColumns>,
}

#[derive(Clone, Debug, Default)]
struct KeyColumns {
    names: Vec<String>,
    /// The `--key` arguments that named these columns.
    arguments: Vec<String>,
    is_used: Cell<bool>,
}

impl Keys {
    /// Each argument is `COLUMN`, `TABLE=COLUMN`, or `TABLE=` for a table with no key.
    pub(crate) fn new(arguments: &[String]) -> Self {
        let mut keys = Self::default();
        for argument in arguments {
            let (columns, name) = match argument.split_once('=') {
                Some((table, name)) => (keys.by_table.entry(table.to_owned()).or_default(), name),
                None => (keys.of_any_table.get_or_insert_default(), argument.as_str()),
            };
            columns.arguments.push(argument.clone());
            if !name.is_empty() && !columns.names.iter().any(|known| known == name) {
                columns.names.push(name.to_owned());
            }
        }
        keys
    }

    fn own(&self, entity: &Entity) -> Option<&KeyColumns> {
        let qualified = || self.by_table.get(&format!("{}.{}", entity.schema.as_ref()?, entity.table));
        if self.by_table.is_empty() { None } else { qualified().or(self.by_table.get(&entity.table)) }
    }

    fn of(&self, entity: &Entity) -> Option<&Vec<String>> {
        let columns = self.own(entity).or(self.of_any_table.as_ref().filter(|columns| !columns.names.is_empty()))?;
        columns.is_used.set(true);
        Some(&columns.names)
    }

    fn unused(&self) -> Vec<String> {
        let all = self.of_any_table.iter().chain(self.by_table.values());
        all.filter(|columns| !columns.is_used.get()).flat_map(|columns| columns.arguments.clone()).collect()
    }
}

type Accept<'a> = dyn FnMut(&Entity, &Change, &Gaps, Origin) -> Result<(), String> + 'a;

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
    documents::each_record(source, |document, Envelope { key, partition }| {
        reader.partition = partition;
        reader.document(document, key)
    })?;
    Ok(Notes { unused_keys: keys.unused(), ..reader.notes })
}

struct ChangeReader<'a> {
    keys: &'a Keys,
    accept: &'a mut Accept<'a>,
    notes: Notes,
    /// The entities of the protocol's form that name their keys, by their JSON text.
    entities: HashMap<String, Rc<Entity>, foldhash::fast::RandomState>,
    /// The last change in the protocol's form. The next one reuses its allocations.
    previous: Option<Change>,
    history: wal2json::History,
    /// The Kafka partition of the document that is being read.
    partition: Partition,
}

impl<'a> ChangeReader<'a> {
    fn new(keys: &'a Keys, accept: &'a mut Accept<'_>) -> Self {
        Self {
            keys,
            accept,
            notes: Notes::default(),
            entities: HashMap::default(),
            previous: None,
            history: wal2json::History::default(),
            partition: Partition::None,
        }
    }

    /// `key` is the key of the Kafka record whose value this is.
    fn document(&mut self, document: Json<'_, '_>, key: Option<&str>) -> Result<(), Problem> {
        if let Some(string) = document.broken_string() {
            return Err(Problem::at(string, "the string holds half a surrogate pair, which is not a character"));
        }
        match Form::of(document) {
            Form::Protocol => self.protocol(document),
            Form::Short => self.short(document),
            Form::Debezium { event, schema } => self.debezium(event, schema, key),
            Form::Wal2jsonTransaction(list) => self.wal2json_transaction(document, list),
            Form::Wal2jsonKind => self.wal2json_kind(document),
            Form::Wal2jsonAction => self.wal2json_action(document),
            Form::KafkaRecord => self.kafka_record(document),
            Form::Skipped(kind) => self.skip(kind),
            Form::Unknown => self.refuse(document),
        }
    }

    fn skip(&mut self, kind: &'static str) -> Result<(), Problem> {
        if kind == BOUNDARY {
            self.history.begin();
        }
        *self.notes.skipped.entry(kind).or_default() += 1;
        Ok(())
    }

    #[cold]
    fn refuse(&mut self, document: Json<'_, '_>) -> Result<(), Problem> {
        if document.kind() != Kind::Object {
            return Err(Problem::expected(document, "a change", "an object"));
        }
        match foreign::object(document) {
            Some(cause) => Err(Problem::at(document, cause)),
            // The readers of our own forms name the member that is missing or misspelled.
            None if has(document, "entity") || has(document, "changes") => self.protocol(document),
            None if has(document, "table") || has(document, "keys") => self.short(document),
            None => Err(Problem::at(document, foreign::unknown_object())),
        }
    }

    /// `--key TABLE=COLUMN` replaces the key columns that a capture names, and `--key COLUMN` does not.
    /// Returns whether anything names them.
    fn set_keys_or_named(&mut self, entity: &mut Entity, change: &Change, named: Option<Vec<String>>) -> bool {
        let Some(names) = named.filter(|_| self.keys.own(entity).is_none()) else {
            return self.set_keys(entity, change);
        };
        entity.keys = names;
        true
    }

    /// Returns whether `--key` names the key columns, or the change needs none.
    fn set_keys(&mut self, entity: &mut Entity, change: &Change) -> bool {
        if let Some(keys) = self.keys.of(entity) {
            entity.keys.clone_from(keys);
        } else if change.op != Op::Truncate {
            self.notes.keyless.get_or_insert_with(|| entity.table.clone());
            return false;
        }
        true
    }

    fn emit(&mut self, place: Json<'_, '_>, entity: &Entity, change: &Change, has_keys: bool) -> Result<(), Problem> {
        let gaps = Gaps { has_unnamed_keys: !has_keys, ..Gaps::default() };
        let origin = Origin { partition: self.partition, ..Origin::default() };
        (self.accept)(entity, change, &gaps, origin).map_err(|cause| Problem::at(place, cause))
    }

    /// Emits a change that was captured from a database, whose settings decide what a delete holds.
    fn emit_captured(
        &mut self,
        place: Json<'_, '_>,
        entity: &Entity,
        change: &Change,
        gaps: &Gaps,
        origin: Origin,
    ) -> Result<(), Problem> {
        if change.op == Op::Delete {
            let advice =
                "in PostgreSQL, give the table a primary key and REPLICA IDENTITY DEFAULT, or REPLICA IDENTITY FULL";
            let Some(row) = change.before.as_ref().filter(|row| !row.is_empty()) else {
                return Err(Problem::at(
                    place,
                    format!("the delete has no \"before\" row, so it names no row; {advice}"),
                ));
            };
            for key in &entity.keys {
                let Some(column) = row.iter().find(|column| column.name == *key) else {
                    let other = "or name other key columns with --key TABLE=COLUMN";
                    return Err(Problem::at(
                        place,
                        format!("the delete lacks the key column {key:?}; {advice}, {other}"),
                    ));
                };
                if column.value.is_null() {
                    self.notes.add(Caveat::NullKey, entity, key);
                }
            }
        }
        let origin = Origin { partition: self.partition, ..origin };
        (self.accept)(entity, change, gaps, origin).map_err(|cause| Problem::at(place, cause))
    }
}
