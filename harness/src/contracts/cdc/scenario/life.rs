//! A long life: many writes to one sink, always the same ones, made to bring out state that a sink should not keep.
//!
//! Entities share names and streams, columns come and go and change their types, keys change, and values of different types look
//! alike. So a cache that is keyed too loosely gives a wrong entry, and a budget that is never refilled runs out.

use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{ColumnType, Entity};

use super::{Expectation, InputChange, Setup, WriteFault, cell};
use crate::contract::Problem;

pub(super) struct LifeWrite {
    pub(super) entity: Entity,
    pub(super) changes: Vec<InputChange>,
    pub(super) faults: Vec<WriteFault>,
    pub(super) expectation: Expectation,
}

const NAMES: [&str; 8] = ["name", "Name", "amount", "data", "flag", "at", "tags", "n"];
/// Each type's values, as a table's cells.
#[rustfmt::skip]
const VALUES: [(ColumnType, &[&str]); 13] = [
    (ColumnType::String, &["1", "1.0", "true", "\"null\"", "\"\"", "naïve \"x\"", "2024-02-29"]),
    (ColumnType::Int, &["1", "0", "-1"]),
    (ColumnType::Long, &["1", "9007199254740993"]),
    (ColumnType::Boolean, &["true", "false"]),
    (ColumnType::Double, &["1.0", "0.0", "-0.0", "0.10000000149011612", "NaN"]),
    (ColumnType::Float, &["1.0", "0.1", "-0.0", "Infinity"]),
    (ColumnType::BigDecimal, &["1.0", "1", "0.10", "100"]),
    (ColumnType::BigInteger, &["1", "18446744073709551616"]),
    (ColumnType::ByteArray, &["true", "MQ==", "\"\""]),
    (ColumnType::LocalDate, &["2024-02-29"]),
    (ColumnType::OffsetDateTime, &["2024-02-29T10:15:00Z", "2024-02-29T11:15:00+01:00"]),
    (ColumnType::Array, &["[]", "[INT 1]", "[true]", "[1.0, null]", "[BIG_DECIMAL 1.0]"]),
    (ColumnType::Map, &["{}", "{a: INT 1}", "{a: true}", "{a: \"1\", b: [null]}"]),
];
const OPS: [&str; 8] = ["insert", "insert", "insert", "update", "update", "delete", "delete", "truncate"];
const ID_TYPES: [ColumnType; 4] = [ColumnType::Int, ColumnType::String, ColumnType::Long, ColumnType::BigInteger];
const ERRORS: [&str; 3] = [
    "OOM command not allowed when used memory > 'maxmemory'.",
    "WRONGTYPE Operation against a key holding the wrong kind of value",
    "NOPERM this user has no permissions to run the 'xadd' command",
];

struct Table {
    entity: Entity,
    id_type: ColumnType,
    /// Each with its place in `VALUES`.
    columns: Vec<(&'static str, usize)>,
}

/// Not a library's generator, whose numbers may change from one version to the next.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

fn tables() -> Result<Vec<Table>, Problem> {
    let entities = json!([
        {"table": "items", "keys": ["id"], "keyMapping": {"prefix": "IT", "separator": "-", "keys": ["id"]}},
        {"schema": "shop", "table": "orders", "keys": ["id"]},
        {"schema": "crm", "table": "orders", "keys": ["tenant", "id"]},
        {"table": "orders", "keys": ["id"], "pipelineBatchSize": 2},
        {"table": "audit", "keys": ["id"], "streamKey": "shared", "pipelineBatchSize": 1},
        {"schema": "shop", "table": "Orders", "keys": ["tenant", "id"], "streamKey": "shared"},
    ]);
    let entities: Vec<Entity> = serde_json::from_value(entities).map_err(|error| error.to_string())?;
    let table = |entity| Table { entity, id_type: ColumnType::Int, columns: vec![("name", 0), ("amount", 6)] };
    Ok(entities.into_iter().map(table).collect())
}

pub(super) fn writes(count: usize, setup: &Setup) -> Result<Vec<LifeWrite>, Problem> {
    let (mut random, mut tables, mut writes) = (Random(15), tables()?, Vec::new());
    for number in 0..count {
        // An unbroken run of refusals on one stream, a third with each error, for a sink that stops trying after so many.
        let run =
            number.checked_sub(count / 2).filter(|since| *since < count / 10).map(|since| 3 * since / (count / 10));
        // Only the first table has a mapping, whose column a change can lack in either layout.
        let lacks_key = number % 10 == 8 && (setup.is_json() || number % 20 == 8);
        let table = &mut tables[if lacks_key || run.is_some() { 0 } else { random.below(6) }];
        table.alter(&mut random);
        let mut changes = Vec::new();
        for position in 0..1 + random.below(4) {
            let repeated = changes.last().filter(|_| random.below(8) == 0).cloned();
            changes.push(repeated.map_or_else(
                || table.change(&mut random, number, &OPS[..OPS.len() - usize::from(position == 0)]),
                Ok,
            )?);
        }
        // The first change is no marker, so this XADD is sent whatever the settings are.
        let is_marker = |change: &&Json| change["op"] == "truncate";
        let at = 1 + random.below(changes.iter().filter(|change| !is_marker(change)).count());
        let cut = |at, applied| WriteFault::Cut { at, applied };
        let error = WriteFault::Error { at, text: ERRORS[run.unwrap_or_else(|| random.below(3))].into() };
        let (faults, expectation) = match (number % 10, number / 10 % 5) {
            _ if run.is_some() => (vec![error], Expectation::Fails),
            (8, _) => {
                // It is like any other change up to its flaw, so that a sink is halfway through it when it refuses.
                let mut refused = table.change(&mut random, number, &OPS[..5])?;
                let row = refused["after"].as_array_mut().ok_or("an insert or update has a row")?;
                row.push(column("unset", ColumnType::Int, Json::Null));
                if lacks_key {
                    row.retain(|column| column["name"] != "id");
                } else {
                    let name = [setup.metadata_prefix(), random.pick(&["op", "entity", "key", "ts_ms"])].concat();
                    row.insert(random.below(row.len() + 1), column(&name, ColumnType::String, "refused".into()));
                }
                changes.insert(random.below(changes.len() + 1), refused);
                (Vec::new(), Expectation::Fails)
            }
            (5, _) => (vec![error], Expectation::Fails),
            (3, 0) => (vec![WriteFault::CloseIdle], Expectation::Succeeds),
            (3, 1) => (vec![cut(at, true), cut(at + 1, false)], Expectation::Either),
            (3, turn) => (vec![cut(at, turn == 2)], Expectation::Succeeds),
            _ => (Vec::new(), Expectation::Succeeds),
        };
        let changes = changes.into_iter().map(InputChange::new).collect::<Result<_, _>>()?;
        writes.push(LifeWrite { entity: table.entity.clone(), changes, faults, expectation });
    }
    Ok(writes)
}

fn column(name: &str, kind: ColumnType, value: Json) -> Json {
    json!({"name": name, "type": kind.name(), "value": value})
}

impl Table {
    /// What `ALTER TABLE` does, to about half of the writes.
    fn alter(&mut self, random: &mut Random) {
        let (at, name, kind) = (random.below(self.columns.len()), random.pick(&NAMES), random.below(VALUES.len()));
        let is_new = self.columns.iter().all(|(own, _)| *own != name);
        match random.below(12) {
            0 if is_new => self.columns.insert(at, (name, kind)),
            1 if self.columns.len() > 2 => drop(self.columns.remove(at)),
            2 if is_new => self.columns[at].0 = name,
            3 | 4 => self.columns[at].1 = kind,
            5 => self.columns.swap(0, at),
            6 => self.id_type = random.pick(&ID_TYPES),
            7 => self.redefine(random),
            _ => {}
        }
    }

    /// The entity keeps its name, and gets another mapping or other key columns.
    fn redefine(&mut self, random: &mut Random) {
        match &mut self.entity.key_mapping {
            Some(mapping) => mapping.prefix = Some(random.pick(&["IT", "ITEM"]).into()),
            None => self.entity.keys = ["tenant", "id"][random.below(2)..].iter().map(|key| (*key).into()).collect(),
        }
    }

    /// There are few ids, so that rows come again.
    fn keys(&self, random: &mut Random) -> Vec<Json> {
        self.entity.keys.iter().map(|name| column(name, self.id_type, random.below(12).to_string().into())).collect()
    }

    fn row(&self, keys: &[Json], random: &mut Random) -> Result<Json, Problem> {
        let mut row = keys.to_vec();
        for (name, kind) in &self.columns {
            let (kind, cells) = VALUES[*kind];
            match random.below(12) {
                0 => {}
                1 | 2 => row.push(column(name, kind, Json::Null)),
                _ => row.push(column(name, kind, cell::read(kind, random.pick(cells))?)),
            }
        }
        Ok(row.into())
    }

    fn change(&self, random: &mut Random, write: usize, ops: &[&str]) -> Result<Json, Problem> {
        let op = random.pick(ops);
        let (mut change, keys) = (json!({"op": op, "snapshot": random.below(5) == 0}), self.keys(random));
        if matches!(op, "update" | "delete") {
            change["before"] = self.row(&keys, random)?;
        }
        if matches!(op, "insert" | "update") {
            change["after"] = self.row(&keys, random)?;
        }
        let id = format!("tx-{}", write / 3);
        match random.below(6) {
            0 | 1 => change["transaction"] = json!({"id": id, "ts_ms": 1_700_000_000_000 + random.below(1000) as u64}),
            2 => change["transaction"] = json!({"id": id}),
            3 => change["snapshotTransaction"] = json!({"id": format!("snapshot-{}", write / 50)}),
            _ => {}
        }
        Ok(change)
    }
}
