//! The last stage of reading, which is the same for every form: key columns, notes for the user, and the caller.

use sinkcheck_reference::cdc::{Change, Entity, Op};
use sinkcheck_reference::json::Json;

use super::keys::Keys;
use super::members::Problem;
use super::notes::{Caveat, Notes};
use super::origin::{Gaps, Origin, Partition};

const IDENTITY_ADVICE: &str =
    "in PostgreSQL, give the table a primary key and REPLICA IDENTITY DEFAULT, or REPLICA IDENTITY FULL";

/// Takes a change, or refuses it with a message for the user.
pub(super) type Accept<'a> = dyn FnMut(&Entity, &Change, &Gaps, Origin) -> Result<(), String> + 'a;

pub(super) struct Emitter<'a> {
    keys: &'a Keys,
    accept: &'a mut Accept<'a>,
    notes: Notes,
    /// The Kafka partition of the document that is being read.
    partition: Partition,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(keys: &'a Keys, accept: &'a mut Accept<'_>) -> Self {
        Self { keys, accept, notes: Notes::default(), partition: Partition::None }
    }

    pub(super) fn partition(&self) -> Partition {
        self.partition
    }

    pub(super) fn set_partition(&mut self, partition: Partition) {
        self.partition = partition;
    }

    pub(super) fn note(&mut self, caveat: Caveat, entity: &Entity, column: &str) {
        self.notes.add(caveat, entity, column);
    }

    /// Counts a message that holds no change.
    pub(super) fn count_skipped(&mut self, kind: &'static str) {
        *self.notes.skipped.entry(kind).or_default() += 1;
    }

    /// Whether `--key` names the key columns of this entity.
    pub(super) fn has_keys_for(&self, entity: &Entity) -> bool {
        self.keys.of(entity).is_some()
    }

    /// `--key TABLE=COLUMN` replaces the key columns that a capture names, and `--key COLUMN` does not.
    /// Returns whether anything names them.
    pub(super) fn set_keys_or_named(
        &mut self,
        entity: &mut Entity,
        change: &Change,
        named: Option<Vec<String>>,
    ) -> bool {
        match named {
            Some(names) if !self.keys.names_table(entity) => {
                entity.keys = names;
                true
            }
            _ => self.set_keys(entity, change),
        }
    }

    /// Returns whether `--key` names the key columns, or the change needs none.
    pub(super) fn set_keys(&mut self, entity: &mut Entity, change: &Change) -> bool {
        if let Some(keys) = self.keys.of(entity) {
            entity.keys.clone_from(keys);
        } else if change.op != Op::Truncate {
            self.notes.keyless.get_or_insert_with(|| entity.table.clone());
            return false;
        }
        true
    }

    /// Emits a change in one of sinkcheck's forms. A refusal points at `place`.
    pub(super) fn emit(
        &mut self,
        place: Json<'_, '_>,
        entity: &Entity,
        change: &Change,
        has_keys: bool,
    ) -> Result<(), Problem> {
        let gaps = Gaps { has_unnamed_keys: !has_keys, ..Gaps::default() };
        let origin = Origin { partition: self.partition, ..Origin::default() };
        (self.accept)(entity, change, &gaps, origin).map_err(|cause| Problem::at(place, cause))
    }

    /// Emits a change that was captured from a database, whose settings decide what a delete holds.
    pub(super) fn emit_captured(
        &mut self,
        place: Json<'_, '_>,
        entity: &Entity,
        change: &Change,
        gaps: &Gaps,
        origin: Origin,
    ) -> Result<(), Problem> {
        if change.op == Op::Delete {
            self.check_delete(place, entity, change)?;
        }
        let origin = Origin { partition: self.partition, ..origin };
        (self.accept)(entity, change, gaps, origin).map_err(|cause| Problem::at(place, cause))
    }

    /// A delete must say which row it deletes.
    fn check_delete(&mut self, place: Json<'_, '_>, entity: &Entity, delete: &Change) -> Result<(), Problem> {
        let Some(row) = delete.before.as_ref().filter(|row| !row.is_empty()) else {
            let cause = format!("the delete has no \"before\" row, so it names no row; {IDENTITY_ADVICE}");
            return Err(Problem::at(place, cause));
        };
        for key in &entity.keys {
            let Some(column) = row.iter().find(|column| column.name == *key) else {
                let other = "or name other key columns with --key TABLE=COLUMN";
                let cause = format!("the delete lacks the key column {key:?}; {IDENTITY_ADVICE}, {other}");
                return Err(Problem::at(place, cause));
            };
            if column.value.is_null() {
                self.notes.add(Caveat::NullKey, entity, key);
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Notes {
        Notes { unused_keys: self.keys.unused(), ..self.notes }
    }
}
