//! Seeded changes of a database.

use std::collections::BTreeMap;

use fastrand::Rng;
use sinkcheck_reference::cdc::{Change, Column, ColumnType, Entity, KeyMapping, Op, Transaction, Value};

use super::Changes;
use crate::tools::generate::Workload;

pub(super) fn any(rng: &mut Rng) -> Changes {
    let count = rng.usize(2..40);
    if rng.u8(..4) == 0 { shop(rng.u64(..), count) } else { hot_rows(rng, count) }
}

/// The shop of `generate`: every type, transactions and a snapshot.
pub(super) fn shop(seed: u64, count: usize) -> Changes {
    let mut workload = Workload::new(seed, count as u64);
    let mut all = Vec::new();
    while let Some((entity, changes)) = workload.next_write() {
        all.extend(changes.into_iter().map(|change| (entity.clone(), change)));
    }
    all
}

/// Few rows and two values, so that equal changes are common, also within a transaction. There may be a table with no
/// key and one with a mapping, and transactions or none.
pub(super) fn hot_rows(rng: &mut Rng, count: usize) -> Changes {
    let mut mapping = KeyMapping::default();
    mapping.prefix = Some("P".into());
    mapping.suffix = Some("S".into());
    mapping.separator = Some("-".into());
    let mut entities =
        [Entity::new("keyed", ["id", "on"]), Entity::new("keyless", [""; 0]), Entity::new("mapped", ["id"])];
    entities[2].key_mapping = Some(mapping);
    rng.shuffle(&mut entities);
    let tables = rng.usize(1..=3);
    let has_transactions = rng.bool();
    let transaction_size = rng.u8(1..6);
    let mut database = Database { rows: BTreeMap::new(), ids: rng.i32(1..4), only_toggles: rng.u8(..3) == 0 };
    let mut transaction = 1;
    let mut changes = Vec::new();
    for _ in 0..count {
        let table = rng.usize(..tables);
        let mut change = database.change(table, rng);
        transaction += i64::from(rng.u8(..transaction_size) == 0);
        change.transaction =
            has_transactions.then(|| Transaction { id: transaction.to_string(), ts_ms: Some(transaction) });
        if change.op == Op::Insert && entities[table].keys.is_empty() && rng.bool() {
            // With no key, a row can be inserted again.
            database.rows.retain(|(own, _), _| *own != table);
        }
        changes.push((entities[table].clone(), change));
    }
    changes
}

struct Database {
    /// The value of each row, by its table and its id.
    rows: BTreeMap<(usize, i32), bool>,
    ids: i32,
    only_toggles: bool,
}

impl Database {
    fn change(&mut self, table: usize, rng: &mut Rng) -> Change {
        let id = rng.i32(..).rem_euclid(self.ids);
        let mut value = rng.bool();
        let Some(old) = self.rows.remove(&(table, id)) else {
            self.rows.insert((table, id), value);
            return Change::new(Op::Insert, None, row(id, value));
        };
        let mut new_id = id;
        match rng.u8(..12) {
            _ if self.only_toggles => value = !old,
            0 => {
                self.rows.retain(|(own, _), _| *own != table);
                return Change::new(Op::Truncate, None, None);
            }
            1..4 => return Change::new(Op::Delete, row(id, old), None),
            4 if !self.rows.contains_key(&(table, (id + 1) % self.ids)) => new_id = (id + 1) % self.ids,
            _ => {}
        }
        self.rows.insert((table, new_id), value);
        Change::new(Op::Update, row(id, old), row(new_id, value))
    }
}

fn row(id: i32, value: bool) -> Option<Vec<Column>> {
    let value = if value { Value::Double(1e7) } else { Value::Null(ColumnType::Double) };
    Some(vec![Column::new("id", Value::Int(id)), Column::new("on", Value::Boolean(true)), Column::new("v", value)])
}
