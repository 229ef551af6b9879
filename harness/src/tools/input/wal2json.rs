//! PostgreSQL's changes as wal2json writes them, in its formats 1 and 2.

use std::collections::{HashMap, HashSet};

use sinkcheck_reference::cdc::{Change, Column, ColumnType, Entity, Op, Transaction, Value};
use sinkcheck_reference::json::{Json, Kind};

use super::members::{Member, Problem};
use super::native::inferred;
use super::notes::Caveat;
use super::postgres::Type;
use super::{ChangeReader, Gaps, Origin, Partition, Tool, origin};

const OPS: [(&str, Op); 4] = [("I", Op::Insert), ("U", Op::Update), ("D", Op::Delete), ("T", Op::Truncate)];
/// Limits the memory used for an input that never repeats a table.
const MAX_TABLES: usize = 16_384;
/// PostgreSQL allows 1,600.
const MAX_COLUMNS: usize = 4096;

/// What earlier events have shown.
#[derive(Default)]
pub(super) struct History {
    /// The transaction that format 1 has opened.
    transaction: Option<Transaction>,
    /// Its position in the log.
    position: Option<u64>,
    begun: u32,
    tables: HashMap<Entity, Table, foldhash::fast::RandomState>,
    /// Without `numeric-data-types-as-string`, NaN and the infinities are written as null. A number without quotes
    /// proves that the option is off. One with quotes proves nothing of other columns, because a domain always has them.
    has_bare_number: bool,
    has_quoted_number: bool,
}

#[derive(Default)]
struct Table {
    /// The columns of its last whole row.
    columns: Vec<String>,
    /// The columns of its replica identity, unless that is the whole row.
    identity: Vec<String>,
    has_full_identity: bool,
    /// The columns that have been null, and so may be missing from a whole old row.
    nullable: HashSet<String>,
    /// The columns that have held a number in quotes, and so would show NaN.
    quoted: HashSet<String>,
}

/// One column of an event, in either format.
struct Cell<'t, 'a> {
    name: String,
    type_name: Option<Json<'t, 'a>>,
    type_oid: Option<Json<'t, 'a>>,
    value: Json<'t, 'a>,
}

/// A change, in either format.
struct Event<'t, 'a> {
    op: Op,
    transaction: Option<Transaction>,
    position: Option<u64>,
    /// Whether that is the position of the change, and not of its transaction.
    has_lsn: bool,
    columns: Option<Vec<Cell<'t, 'a>>>,
    identity: Option<Vec<Cell<'t, 'a>>>,
    primary_key: Option<Vec<String>>,
    /// In format 1, the old row leaves out its nulls.
    omits_old_nulls: bool,
}

impl ChangeReader<'_> {
    /// Format 1: `{"xid":7,"change":[...]}`
    pub(super) fn wal2json_transaction(&mut self, document: Json<'_, '_>, list: Json<'_, '_>) -> Result<(), Problem> {
        self.notes.add(Caveat::NoTruncates, &Entity::default(), "");
        self.history.transaction = transaction(document)?;
        self.history.position = origin::position(document, &["nextlsn", "timestamp"]);
        self.history.begin();
        list.elements().try_for_each(|change| self.document(change, None))
    }

    /// Format 1: `{"kind":"insert","table":"t","columnnames":[...],"columntypes":[...],"columnvalues":[...]}`
    pub(super) fn wal2json_kind(&mut self, json: Json<'_, '_>) -> Result<(), Problem> {
        let old_keys = |keys| parallel_lists(keys, ["keynames", "keytypes", "keytypeoids", "keyvalues"]);
        let event = Event {
            op: op(json, "kind", "insert, update or delete", |(_, op)| op.name())?,
            transaction: self.history.transaction.clone(),
            position: self.history.position,
            has_lsn: false,
            columns: parallel_lists(json, ["columnnames", "columntypes", "columntypeoids", "columnvalues"])?,
            identity: json.get("oldkeys").map_or(Ok(None), old_keys)?,
            primary_key: json.get("pk").map_or(Ok(None), |key| Member::of(key, "pknames").names())?,
            omits_old_nulls: true,
        };
        self.wal2json_event(json, event)
    }

    /// Format 2: `{"action":"I","table":"t","columns":[{"name":"id","type":"integer","value":7}]}`
    pub(super) fn wal2json_action(&mut self, json: Json<'_, '_>) -> Result<(), Problem> {
        let event = Event {
            op: op(json, "action", "I, U, D, T, B, C or M", |(letter, _)| letter)?,
            transaction: transaction(json)?,
            position: origin::position(json, &["lsn", "timestamp"]),
            has_lsn: json.get("lsn").is_some(),
            columns: each_of(json, "columns", cell)?,
            identity: each_of(json, "identity", cell)?,
            primary_key: each_of(json, "pk", column_name)?,
            omits_old_nulls: false,
        };
        self.wal2json_event(json, event)
    }

    fn wal2json_event(&mut self, json: Json<'_, '_>, event: Event<'_, '_>) -> Result<(), Problem> {
        if let Some(name) = json.repeated_name() {
            return Err(Problem::at(json, format!("an object has the member \"{name}\" twice")));
        }
        if event.columns.iter().chain(&event.identity).any(|row| row.len() > MAX_COLUMNS) {
            return Err(Problem::at(json, format!("the row has more than {MAX_COLUMNS} columns")));
        }
        let mut entity = Entity::default();
        let table = Member::of(json, "table");
        entity.table = table.owned_text()?.ok_or_else(|| table.missing())?;
        entity.schema = Member::of(json, "schema").owned_text()?;
        let mut change = Change::new(event.op, self.row(&entity, event.identity)?, self.row(&entity, event.columns)?);
        change.transaction = event.transaction;

        let mut gaps = Gaps { may_lack_columns: change.op == Op::Update, ..Gaps::default() };
        let table = self.history.table(&entity);
        let left_out = table.complete(&mut change, &mut gaps.unchanged);
        let primary_key = event.primary_key.filter(|names| !names.is_empty());
        let identity =
            if primary_key.is_none() { table.identity(&change, event.omits_old_nulls).to_vec() } else { Vec::new() };
        left_out.iter().for_each(|name| self.notes.add(Caveat::LeftOut, &entity, name));
        self.find_doubtful_nulls(&entity, &change, &mut gaps);

        if !identity.is_empty() && self.keys.of(&entity).is_none() {
            self.notes.add(Caveat::KeyFromIdentity, &entity, &identity.join(", "));
            entity.keys = identity;
            gaps.has_unnamed_keys = true;
        } else {
            gaps.has_unnamed_keys = !self.set_keys_or_named(&mut entity, &change, primary_key);
        }
        if let Some(name) = changed_key(&entity, &change) {
            self.notes.add(Caveat::ChangedKey, &entity, name);
        }
        let origin = Origin {
            tool: Tool::Wal2json,
            position: event.position,
            // PostgreSQL logs several rows of a `COPY` at one position.
            has_own_position: event.has_lsn && (change.op != Op::Insert || !entity.keys.is_empty()),
            begun: self.history.begun,
            partition: Partition::None,
        };
        // What stands before a change on its line is psql's, unless it names a partition.
        if self.partition == Partition::Unknown {
            self.partition = Partition::None;
        }
        self.emit_captured(json, &entity, &change, &gaps, origin)
    }

    fn row(&mut self, entity: &Entity, cells: Option<Vec<Cell<'_, '_>>>) -> Result<Option<Vec<Column>>, Problem> {
        let column = |cell: Cell<'_, '_>| {
            let value = self.value(entity, &cell).map_err(|problem| problem.in_column(&cell.name))?;
            Ok(Column::new(cell.name, value))
        };
        cells.map(|cells| cells.into_iter().map(column).collect()).transpose()
    }

    fn value(&mut self, entity: &Entity, cell: &Cell<'_, '_>) -> Result<Value, Problem> {
        let by_oid = || cell.type_oid?.text().parse().ok().map(Type::with_oid);
        let Some(kind) = cell.type_name.map(|name| Type::named(&name.text())).or_else(by_oid) else {
            self.notes.add(Caveat::NoType, entity, &cell.name);
            return inferred(cell.value);
        };
        self.history.has_bare_number |= cell.value.kind() == Kind::Number;
        match (cell.value.kind(), kind.column_type()) {
            (Kind::Null, kind) => return Ok(Value::Null(kind)),
            (Kind::String, ColumnType::Short | ColumnType::Int | ColumnType::Long) => {
                self.history.has_quoted_number = true;
            }
            (Kind::String, kind) if may_be_nan(kind) => {
                self.history.has_quoted_number = true;
                self.history.table(entity).quoted.insert(cell.name.clone());
            }
            (Kind::String, _) => {}
            (_, ColumnType::Other) | (Kind::Array, ColumnType::Array) => return inferred(cell.value),
            _ => {}
        }
        kind.read(&cell.value.text()).map_err(|cause| Problem::at(cell.value, cause))
    }

    fn find_doubtful_nulls(&mut self, entity: &Entity, change: &Change, gaps: &mut Gaps) {
        gaps.may_keep_nan = self.history.has_quoted_number && !self.history.has_bare_number;
        let row = change.after.iter().chain(&change.before).flatten();
        for column in row.filter(|column| column.value.is_null() && may_be_nan(column.value.column_type())) {
            if gaps.null_or_not_finite.contains(&column.name)
                || self.history.table(entity).quoted.contains(&column.name)
            {
                continue;
            }
            if !gaps.may_keep_nan {
                self.notes.add(Caveat::NullOrNotFinite, entity, &column.name);
            }
            gaps.null_or_not_finite.push(column.name.clone());
        }
    }
}

impl History {
    pub(super) fn begin(&mut self) {
        self.begun = self.begun.wrapping_add(1);
    }

    fn table(&mut self, entity: &Entity) -> &mut Table {
        if self.tables.len() == MAX_TABLES && !self.tables.contains_key(entity) {
            self.tables.clear();
        }
        self.tables.entry(entity.clone()).or_default()
    }
}

impl Table {
    /// An update leaves out each large column that did not change. This takes those that the old row has from there,
    /// adds their names to `restored`, and returns the names of the others, as far as earlier rows have shown them.
    fn complete(&mut self, change: &mut Change, restored: &mut Vec<String>) -> Vec<String> {
        let old = change.before.as_deref().unwrap_or_default();
        let mut left_out = Vec::new();
        if let Some(row) = &mut change.after {
            if change.op == Op::Update && !is_subsequence(names(old), names(row)) {
                self.restore(row, old, restored);
            }
            if !names(row).eq(&self.columns) {
                if change.op == Op::Update && is_subsequence(names(row), self.columns.iter()) {
                    left_out.extend(self.columns.iter().filter(|name| find(row, name).is_none()).cloned());
                } else {
                    self.columns = names(row).cloned().collect();
                }
            }
        }
        left_out
    }

    /// The columns that identify a row, if this change or an earlier one shows them.
    fn identity(&mut self, change: &Change, omits_old_nulls: bool) -> &[String] {
        let nulls = change.after.iter().flatten().filter(|column| omits_old_nulls && column.value.is_null());
        self.nullable.extend(nulls.map(|column| column.name.clone()));
        if let Some(old) = &change.before {
            self.identity = names(old).cloned().collect();
        }
        // A delete may have come before the first whole row. One column is more likely to be the key than all of a row.
        self.has_full_identity |= self.identity.len() > 1
            && !self.columns.is_empty()
            && self.columns.iter().all(|name| self.identity.contains(name) || self.nullable.contains(name));
        // A column of the identity may have been renamed or dropped since.
        let is_outdated =
            change.after.as_ref().is_some_and(|row| self.identity.iter().any(|key| find(row, key).is_none()));
        if self.has_full_identity || is_outdated {
            self.identity.clear();
        }
        &self.identity
    }

    fn restore(&self, row: &mut Vec<Column>, old: &[Column], restored: &mut Vec<String>) {
        let mut next = 0;
        for column in old {
            let found = names(row).position(|name| *name == column.name);
            if found.is_none() {
                row.insert(next, column.clone());
                restored.push(column.name.clone());
            }
            next = found.unwrap_or(next) + 1;
        }
        // The old row of format 1 has no nulls, so it does not always show where a column belongs.
        if names(row).all(|name| self.columns.contains(name)) {
            row.sort_by_cached_key(|column| self.columns.iter().position(|name| *name == column.name));
        }
    }
}

fn names(row: &[Column]) -> impl Iterator<Item = &String> {
    row.iter().map(|column| &column.name)
}

fn find<'r>(row: &'r [Column], name: &str) -> Option<&'r Value> {
    row.iter().find(|column| column.name == name).map(|column| &column.value)
}

fn is_subsequence<'n>(mut part: impl Iterator<Item = &'n String>, mut whole: impl Iterator<Item = &'n String>) -> bool {
    part.all(|name| whole.any(|other| other == name))
}

fn may_be_nan(kind: ColumnType) -> bool {
    matches!(kind, ColumnType::Float | ColumnType::Double | ColumnType::BigDecimal)
}

/// The first key column that an update changes.
fn changed_key<'e>(entity: &'e Entity, change: &Change) -> Option<&'e String> {
    let (before, after) = (change.before.as_ref()?, change.after.as_ref()?);
    entity.keys.iter().find(|name| find(before, name).is_some_and(|old| Some(old) != find(after, name)))
}

fn op(
    json: Json<'_, '_>,
    member: &'static str,
    form: &str,
    name: fn((&'static str, Op)) -> &'static str,
) -> Result<Op, Problem> {
    let member = Member::of(json, member);
    let known = member.read(form, |op| OPS.into_iter().find(|known| name(*known).eq_ignore_ascii_case(&op.text())))?;
    known.map(|(_, op)| op).ok_or_else(|| member.missing())
}

/// The options `include-xids` and `include-timestamp` give a transaction its id and its time.
fn transaction(json: Json<'_, '_>) -> Result<Option<Transaction>, Problem> {
    let id = Member::of(json, "xid").integer()?.map(|id| id.to_string());
    let time = Member::of(json, "timestamp")
        .read("a time such as 2024-01-02 03:04:05+00", |time| time.text().parse::<jiff::Timestamp>().ok())?;
    let ts_ms = time.map(jiff::Timestamp::as_millisecond);
    Ok((id.is_some() || ts_ms.is_some()).then(|| Transaction { id: id.unwrap_or_default(), ts_ms }))
}

fn each_of<'t, 'a, T>(
    owner: Json<'t, 'a>,
    name: &'static str,
    read: impl FnMut(Json<'t, 'a>) -> Result<T, Problem>,
) -> Result<Option<Vec<T>>, Problem> {
    let list = Member::of(owner, name).read("a list", |list| (list.kind() == Kind::Array).then_some(list))?;
    list.map(|list| list.elements().map(read).collect()).transpose()
}

fn column_name(json: Json<'_, '_>) -> Result<String, Problem> {
    let name = Member::of(json, "name");
    name.owned_text()?.ok_or_else(|| name.missing())
}

fn cell<'t, 'a>(json: Json<'t, 'a>) -> Result<Cell<'t, 'a>, Problem> {
    Ok(Cell {
        name: column_name(json)?,
        type_name: json.get("type"),
        type_oid: json.get("typeoid"),
        value: json.member("value").ok_or_else(|| Member::of(json, "value").missing())?,
    })
}

/// Format 1 has a list of names, one of types, one of their OIDs and one of values.
fn parallel_lists<'t, 'a>(
    owner: Json<'t, 'a>,
    [names, types, oids, values]: [&'static str; 4],
) -> Result<Option<Vec<Cell<'t, 'a>>>, Problem> {
    let Some(columns) = Member::of(owner, names).names()? else { return Ok(None) };
    let list = |name| match each_of(owner, name, Ok)? {
        Some(list) if list.len() != columns.len() => Err(Problem::at(
            owner,
            format!("\"{name}\" has {} elements, and \"{names}\" {}", list.len(), columns.len()),
        )),
        list => Ok(list),
    };
    let (mut types, mut oids) = (list(types)?.into_iter().flatten(), list(oids)?.into_iter().flatten());
    let values = list(values)?.ok_or_else(|| Member::of(owner, values).missing())?;
    let cell = |(name, value)| Cell { name, type_name: types.next(), type_oid: oids.next(), value };
    Ok(Some(columns.into_iter().zip(values).map(cell).collect()))
}
