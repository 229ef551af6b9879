//! Rows with many columns, which are named `c1`, `c2` and so on.

use sinkcheck_reference::cdc::{Change, Column, ColumnType, Entity, Op, Value};

use crate::contract::shared::changes::InputChange;

pub(crate) fn name(number: usize) -> String {
    format!("c{number}")
}

pub(crate) fn cell(number: usize, version: usize) -> Value {
    match number % 3 {
        0 => Value::Null(ColumnType::String),
        1 => Value::Int((number + version) as i32),
        _ => Value::String(format!("v{}", number + version)),
    }
}

/// `version` changes the values, except in the first `keys` columns.
pub(crate) fn wide_row(columns: usize, keys: usize, version: usize) -> Vec<Column> {
    let mut row = Vec::new();
    for number in 1..=columns {
        let version = if number > keys { version } else { 0 };
        row.push(Column::new(name(number), cell(number, version)));
    }
    row
}

/// An insert, an update and a delete of one row.
pub(super) fn wide_changes(columns: usize, entity: &Entity) -> Vec<InputChange> {
    let old = wide_row(columns, entity.keys.len(), 0);
    let new = wide_row(columns, entity.keys.len(), 1);
    vec![
        Change::new(Op::Insert, None, Some(old.clone())).into(),
        Change::new(Op::Update, Some(old), Some(new.clone())).into(),
        Change::new(Op::Delete, Some(new), None).into(),
    ]
}
