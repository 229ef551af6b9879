//! PostgreSQL's changes as wal2json writes them, in its formats 1 and 2.

use std::collections::HashMap;

use sinkcheck_reference::cdc::{Change, Column, ColumnType, Entity, Op, Transaction, Value};
use sinkcheck_reference::json::{Json, Kind};

use super::emitter::Emitter;
use super::members::{Member, Problem};
use super::native::inferred;
use super::notes::Caveat;
use super::origin::{self, Gaps, Origin, Partition, Tool};
use super::postgres::Type;
use super::wal2json_table::{Table, find};

const OPS: [(&str, Op); 4] = [("I", Op::Insert), ("U", Op::Update), ("D", Op::Delete), ("T", Op::Truncate)];
/// Limits the memory used for an input that never repeats a table.
const MAX_TABLES: usize = 16_384;
/// PostgreSQL allows 1,600.
const MAX_COLUMNS: usize = 4096;

/// An event does not say all, so the reader remembers what earlier events have shown.
#[derive(Default)]
pub(super) struct Reader {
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

/// One column of an event, in either format.
struct Cell<'t, 'a> {
    name: String,
    type_name: Option<Json<'t, 'a>>,
    type_oid: Option<Json<'t, 'a>>,
    value: Json<'t, 'a>,
}

impl Cell<'_, '_> {
    fn postgres_type(&self) -> Option<Type> {
        if let Some(name) = self.type_name {
            return Some(Type::named(&name.text()));
        }
        let oid = self.type_oid?.text().parse().ok()?;
        Some(Type::with_oid(oid))
    }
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

impl Reader {
    /// Format 1: `{"xid":7,"change":[...]}`
    pub(super) fn open_transaction(
        &mut self,
        document: Json<'_, '_>,
        emitter: &mut Emitter<'_>,
    ) -> Result<(), Problem> {
        emitter.note(Caveat::NoTruncates, &Entity::default(), "");
        self.transaction = transaction(document)?;
        self.position = origin::position(document, &["nextlsn", "timestamp"]);
        self.count_boundary();
        Ok(())
    }

    /// Counts the start or the end of a transaction.
    pub(super) fn count_boundary(&mut self) {
        self.begun = self.begun.wrapping_add(1);
    }

    /// Format 1: `{"kind":"insert","table":"t","columnnames":[...],"columntypes":[...],"columnvalues":[...]}`
    pub(super) fn read_format_1(&mut self, json: Json<'_, '_>, emitter: &mut Emitter<'_>) -> Result<(), Problem> {
        let event = Event {
            op: op(json, "kind", "insert, update or delete", |(_, op)| op.name())?,
            transaction: self.transaction.clone(),
            position: self.position,
            has_lsn: false,
            columns: parallel_lists(json, ["columnnames", "columntypes", "columntypeoids", "columnvalues"])?,
            identity: match json.get("oldkeys") {
                Some(keys) => parallel_lists(keys, ["keynames", "keytypes", "keytypeoids", "keyvalues"])?,
                None => None,
            },
            primary_key: match json.get("pk") {
                Some(key) => Member::of(key, "pknames").names()?,
                None => None,
            },
            omits_old_nulls: true,
        };
        self.read_event(json, event, emitter)
    }

    /// Format 2: `{"action":"I","table":"t","columns":[{"name":"id","type":"integer","value":7}]}`
    pub(super) fn read_format_2(&mut self, json: Json<'_, '_>, emitter: &mut Emitter<'_>) -> Result<(), Problem> {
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
        self.read_event(json, event, emitter)
    }

    fn read_event(
        &mut self,
        json: Json<'_, '_>,
        event: Event<'_, '_>,
        emitter: &mut Emitter<'_>,
    ) -> Result<(), Problem> {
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
        let before = self.row(&entity, event.identity, emitter)?;
        let after = self.row(&entity, event.columns, emitter)?;
        let mut change = Change::new(event.op, before, after);
        change.transaction = event.transaction;

        let mut gaps = Gaps { may_lack_columns: change.op == Op::Update, ..Gaps::default() };
        let table = self.table(&entity);
        let left_out = table.complete(&mut change, &mut gaps.unchanged);
        let primary_key = event.primary_key.filter(|names| !names.is_empty());
        let identity =
            if primary_key.is_none() { table.identity(&change, event.omits_old_nulls).to_vec() } else { Vec::new() };
        for name in &left_out {
            emitter.note(Caveat::LeftOut, &entity, name);
        }
        self.find_doubtful_nulls(&entity, &change, &mut gaps, emitter);

        if !identity.is_empty() && !emitter.has_keys_for(&entity) {
            emitter.note(Caveat::KeyFromIdentity, &entity, &identity.join(", "));
            entity.keys = identity;
            gaps.has_unnamed_keys = true;
        } else {
            gaps.has_unnamed_keys = !emitter.set_keys_or_named(&mut entity, &change, primary_key);
        }
        if let Some(name) = changed_key(&entity, &change) {
            emitter.note(Caveat::ChangedKey, &entity, name);
        }
        let origin = Origin {
            tool: Tool::Wal2json,
            position: event.position,
            // PostgreSQL logs several rows of a `COPY` at one position.
            has_own_position: event.has_lsn && (change.op != Op::Insert || !entity.keys.is_empty()),
            begun: self.begun,
            partition: Partition::None,
        };
        // What stands before a change on its line is psql's, unless it names a partition.
        if emitter.partition() == Partition::Unknown {
            emitter.set_partition(Partition::None);
        }
        emitter.emit_captured(json, &entity, &change, &gaps, origin)
    }

    fn row(
        &mut self,
        entity: &Entity,
        cells: Option<Vec<Cell<'_, '_>>>,
        emitter: &mut Emitter<'_>,
    ) -> Result<Option<Vec<Column>>, Problem> {
        let Some(cells) = cells else { return Ok(None) };
        let mut row = Vec::with_capacity(cells.len());
        for cell in cells {
            let value = self.value(entity, &cell, emitter).map_err(|problem| problem.in_column(&cell.name))?;
            row.push(Column::new(cell.name, value));
        }
        Ok(Some(row))
    }

    fn value(&mut self, entity: &Entity, cell: &Cell<'_, '_>, emitter: &mut Emitter<'_>) -> Result<Value, Problem> {
        let Some(kind) = cell.postgres_type() else {
            emitter.note(Caveat::NoType, entity, &cell.name);
            return inferred(cell.value);
        };
        self.has_bare_number |= cell.value.kind() == Kind::Number;
        match (cell.value.kind(), kind.column_type()) {
            (Kind::Null, kind) => return Ok(Value::Null(kind)),
            (Kind::String, ColumnType::Short | ColumnType::Int | ColumnType::Long) => {
                self.has_quoted_number = true;
            }
            (Kind::String, kind) if may_be_nan(kind) => {
                self.has_quoted_number = true;
                self.table(entity).add_quoted(&cell.name);
            }
            (Kind::String, _) => {}
            (_, ColumnType::Other) | (Kind::Array, ColumnType::Array) => return inferred(cell.value),
            _ => {}
        }
        kind.read(&cell.value.text()).map_err(|cause| Problem::at(cell.value, cause))
    }

    fn find_doubtful_nulls(&mut self, entity: &Entity, change: &Change, gaps: &mut Gaps, emitter: &mut Emitter<'_>) {
        gaps.may_keep_nan = self.has_quoted_number && !self.has_bare_number;
        let row = change.after.iter().chain(&change.before).flatten();
        for column in row.filter(|column| column.value.is_null() && may_be_nan(column.value.column_type())) {
            if gaps.null_or_not_finite.contains(&column.name) || self.table(entity).was_quoted(&column.name) {
                continue;
            }
            if !gaps.may_keep_nan {
                emitter.note(Caveat::NullOrNotFinite, entity, &column.name);
            }
            gaps.null_or_not_finite.push(column.name.clone());
        }
    }

    fn table(&mut self, entity: &Entity) -> &mut Table {
        if self.tables.len() == MAX_TABLES && !self.tables.contains_key(entity) {
            self.tables.clear();
        }
        self.tables.entry(entity.clone()).or_default()
    }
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
