//! A long life: many writes to one sink, always the same ones, made to reveal state that a sink should not keep.
//!
//! Entities share names and streams, columns come and go and change their types, keys change, and values of different types look
//! alike. So a cache that is keyed too loosely gives a wrong entry, and a budget that is never refilled runs out.

use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{ColumnType, Entity};

use crate::contract::Problem;
use crate::contract::shared::changes::steps::cell;
use crate::contract::shared::changes::{Expectation, GeneratedWrite, InputChange, Setup, WriteFault};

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
    Ok(entities.into_iter().map(Table::new).collect())
}

pub(super) fn writes(count: usize, setup: &Setup) -> Result<Vec<GeneratedWrite>, Problem> {
    let mut random = Random(15);
    let mut tables = tables()?;
    let mut writes = Vec::new();
    for number in 0..count {
        let run_error = error_in_run(number, count);
        // Only the first table has a mapping, whose column a change can lack in either layout.
        let lacks_key = number % 10 == 8 && (setup.is_json() || number % 20 == 8);
        let table = &mut tables[if lacks_key || run_error.is_some() { 0 } else { random.below(6) }];
        table.alter(&mut random);
        let mut changes = table.changes(&mut random, number)?;
        // The first change is no marker, so this XADD is sent whatever the settings are.
        let at = 1 + random.below(changes.iter().filter(|change| change["op"] != "truncate").count());
        let error = run_error.unwrap_or_else(|| random.pick(&ERRORS));

        let mut faults = Vec::new();
        let mut expectation = Expectation::Succeeds;
        if run_error.is_some() || number % 10 == 5 {
            faults.push(WriteFault::Error { at, text: error.into() });
            expectation = Expectation::Fails;
        } else if number % 10 == 8 {
            let refused = table.invalid_change(&mut random, number, lacks_key, setup)?;
            changes.insert(random.below(changes.len() + 1), refused);
            expectation = Expectation::Fails;
        } else if number % 10 == 3 {
            faults = lost_connection(number / 10 % 5, at);
            if faults.len() > 1 {
                expectation = Expectation::Either;
            }
        }
        let changes = changes.into_iter().map(InputChange::new).collect::<Result<_, _>>()?;
        writes.push(GeneratedWrite { entity: table.entity.clone(), changes, faults, expectation });
    }
    Ok(writes)
}

/// A tenth of the writes are refused one after the other, on one stream, a third of them with each error. This catches a
/// sink that stops trying after some number of errors.
fn error_in_run(number: usize, count: usize) -> Option<&'static str> {
    let length = count / 10;
    let position = number.checked_sub(count / 2)?;
    if position < length { Some(ERRORS[3 * position / length]) } else { None }
}

/// The ways to lose a connection take turns.
fn lost_connection(turn: usize, at: usize) -> Vec<WriteFault> {
    match turn {
        0 => vec![WriteFault::CloseIdle],
        1 => vec![WriteFault::Cut { at, applied: true }, WriteFault::Cut { at: at + 1, applied: false }],
        _ => vec![WriteFault::Cut { at, applied: turn == 2 }],
    }
}

fn column(name: &str, kind: ColumnType, value: Json) -> Json {
    json!({"name": name, "type": kind.name(), "value": value})
}

impl Table {
    fn new(entity: Entity) -> Self {
        Self { entity, id_type: ColumnType::Int, columns: vec![("name", 0), ("amount", 6)] }
    }

    /// The changes of one write. Some repeat the change before.
    fn changes(&self, random: &mut Random, write: usize) -> Result<Vec<Json>, Problem> {
        let mut changes: Vec<Json> = Vec::new();
        for _ in 0..1 + random.below(4) {
            let change = match changes.last() {
                None => self.change(random, write, &OPS[..OPS.len() - 1])?,
                Some(last) if random.below(8) == 0 => last.clone(),
                Some(_) => self.change(random, write, &OPS)?,
            };
            changes.push(change);
        }
        Ok(changes)
    }

    /// It is like any other change up to its flaw, so that a sink is halfway through it when it refuses.
    fn invalid_change(
        &self,
        random: &mut Random,
        write: usize,
        lacks_key: bool,
        setup: &Setup,
    ) -> Result<Json, Problem> {
        let mut refused = self.change(random, write, &OPS[..5])?;
        let row = refused["after"].as_array_mut().ok_or("an insert or update has a row")?;
        row.push(column("unset", ColumnType::Int, Json::Null));
        if lacks_key {
            row.retain(|column| column["name"] != "id");
        } else {
            let name = [setup.metadata_prefix(), random.pick(&["op", "entity", "key", "ts_ms"])].concat();
            row.insert(random.below(row.len() + 1), column(&name, ColumnType::String, "refused".into()));
        }
        Ok(refused)
    }

    /// What `ALTER TABLE` does, to about half of the writes.
    fn alter(&mut self, random: &mut Random) {
        let at = random.below(self.columns.len());
        let name = random.pick(&NAMES);
        let kind = random.below(VALUES.len());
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
        let mut change = json!({"op": op, "snapshot": random.below(5) == 0});
        let keys = self.keys(random);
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
