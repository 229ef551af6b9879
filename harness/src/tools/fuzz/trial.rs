//! One fuzz case. It holds only input. The expected result is computed when the case is written as Gherkin, so an
//! edited case is still valid.

use serde_json::{Map, Value as Json};
use sinkcheck_reference::cdc::{self, Column, ColumnType, Entity, Op, Transaction, Value};

#[derive(Clone, Debug, Default)]
pub(super) struct Trial {
    pub(super) settings: Map<String, Json>,
    pub(super) database: Option<u8>,
    /// A user's name, which is empty for the default user, and the password.
    pub(super) sign_in: Option<(&'static str, &'static str)>,
    pub(super) uses_tls: bool,
    pub(super) splits_replies: bool,
    /// Whether the key of the first write's stream holds a string.
    pub(super) key_holds_string: bool,
    pub(super) writes: Vec<Write>,
}

#[derive(Clone, Debug)]
pub(super) struct Write {
    pub(super) entity: Entity,
    pub(super) changes: Vec<Change>,
    /// With the number of the `XADD` at which it fires. With fewer `XADD`s, it fires at the last.
    pub(super) fault: Option<(Fault, usize)>,
    /// Input of this size goes in place of `changes`, which then only stand for it.
    pub(super) size: Option<(Size, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Size {
    Rows,
    Columns,
    Characters,
    Bytes,
    Elements,
    Members,
    Levels,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    CutBefore,
    CutAfter,
    StallBefore,
    StallAfter,
    Error(&'static str),
    Delay,
    CloseIdle,
    /// The replies are held to see the batches.
    CheckBatches,
    /// A sweep of the first fault over each command, and of the second over each command of the recovery.
    Pair(&'static str, &'static str),
}

#[derive(Clone, Debug)]
pub(super) struct Change {
    pub(super) op: Op,
    pub(super) snapshot: bool,
    pub(super) transaction: Option<Transaction>,
    pub(super) snapshot_transaction: Option<Transaction>,
    /// The after image, or what the source sent for a delete.
    pub(super) row: Row,
    /// The before image of anything but a delete.
    pub(super) old: Option<Row>,
}

pub(super) type Row = Vec<(String, Datum)>;

/// A value as the source's exact text, which a typed [`Value`] would lose.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Datum {
    Null(ColumnType),
    Scalar(ColumnType, String),
    Array(Vec<Datum>),
    Map(Row),
}

impl Trial {
    pub(super) fn changes_mut(&mut self) -> impl Iterator<Item = &mut Change> {
        self.writes.iter_mut().flat_map(|write| &mut write.changes)
    }

    /// Every column of every image.
    pub(super) fn cells(&self) -> impl Iterator<Item = &(String, Datum)> {
        self.writes.iter().flat_map(|write| &write.changes).flat_map(Change::rows).flatten()
    }

    /// Renames a column wherever it is named.
    pub(super) fn rename(&mut self, old: &str, new: &str) {
        for write in &mut self.writes {
            let mapped = write.entity.key_mapping.iter_mut().flat_map(|mapping| mapping.keys.iter_mut().flatten());
            let columns = write.changes.iter_mut().flat_map(Change::rows_mut).flatten().map(|(name, _)| name);
            for name in write.entity.keys.iter_mut().chain(mapped).chain(columns).filter(|name| *name == old) {
                new.clone_into(name);
            }
        }
    }
}

impl Change {
    /// The old row, if there is one, and then its own.
    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.old.iter().chain([&self.row])
    }

    pub(super) fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.old.iter_mut().chain([&mut self.row])
    }

    pub(super) fn typed(&self) -> cdc::Change {
        let (row, old) = (Some(columns(&self.row)), self.old.as_ref().map(columns));
        let (before, after) = if self.op == Op::Delete { (row, None) } else { (old, row) };
        let mut change = cdc::Change::new(self.op, before, after);
        change.snapshot = self.snapshot;
        change.transaction.clone_from(&self.transaction);
        change.snapshot_transaction.clone_from(&self.snapshot_transaction);
        change
    }
}

fn columns(row: &Row) -> Vec<Column> {
    row.iter().map(|(name, datum)| Column::new(name, datum.typed())).collect()
}

impl Datum {
    pub(super) fn one() -> Self {
        Self::Scalar(ColumnType::Int, "1".into())
    }

    pub(super) fn kind(&self) -> ColumnType {
        match self {
            Self::Null(kind) | Self::Scalar(kind, _) => *kind,
            Self::Array(_) => ColumnType::Array,
            Self::Map(_) => ColumnType::Map,
        }
    }

    fn typed(&self) -> Value {
        match self {
            Self::Null(kind) => Value::Null(*kind),
            Self::Scalar(kind, text) => Value::parse(*kind, text).expect("only valid values are generated"),
            Self::Array(elements) => Value::Array(elements.iter().map(Self::typed).collect()),
            Self::Map(members) => Value::Map(columns(members)),
        }
    }
}
