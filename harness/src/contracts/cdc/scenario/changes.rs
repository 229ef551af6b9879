//! Tables of changes. A heading `name: TYPE` is a column of the row; one without a type is metadata.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{Change, Column, ColumnType, Op, Value};
use sinkcheck_reference::json::Ordered;

use super::{ABSENT, cell};
use crate::contract::{Problem, Row};
use crate::model::escape::{excerpt, quote};
use crate::model::unescape::read_text;
use crate::model::wording::unknown;

/// A change, both as the JSON that the adapter gets and with typed values.
#[derive(Clone)]
pub(crate) struct InputChange {
    /// None for a generated change, whose values have no spelling of their own to keep.
    written: Option<Ordered>,
    pub(crate) change: Change,
}

impl From<Change> for InputChange {
    fn from(change: Change) -> Self {
        Self { written: None, change }
    }
}

impl Serialize for InputChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.written {
            Some(json) => json.serialize(serializer),
            None => self.change.serialize(serializer),
        }
    }
}

impl InputChange {
    pub(super) fn new(json: Json) -> Result<Self, Problem> {
        let change = Change::deserialize(&json).map_err(|error| error.to_string())?;
        let Json::Object(members) = json else { return Err("a change is an object".into()) };
        // The change's own image comes last.
        let other_image = if change.op == Op::Delete { "after" } else { "before" };
        let first = ["op", "snapshot", "transaction", "snapshotTransaction", other_image];
        Ok(Self { written: Some(Ordered::starting_with(&first, members)), change })
    }

    /// The insert of a row that has an `id`, and maybe a `v`.
    pub(crate) fn numbered(id: usize, value: Option<Value>) -> Self {
        let id = Column::new("id", Value::Int(id as i32));
        Change::insert([id].into_iter().chain(value.map(|value| Column::new("v", value))).collect()).into()
    }

    /// Roughly how many bytes it takes in a request.
    pub(crate) fn size(&self) -> usize {
        fn size(value: &Value) -> usize {
            50 + match value {
                Value::Array(elements) => elements.iter().map(size).sum(),
                Value::Map(members) => members.iter().map(|member| member.name.len() + size(&member.value)).sum(),
                Value::String(text) | Value::Other(text) => text.len(),
                Value::ByteArray(bytes) => bytes.len(),
                _ => 0,
            }
        }
        50 + self.columns().map(|column| column.name.len() + size(&column.value)).sum::<usize>()
    }

    /// Those of both images.
    fn columns(&self) -> impl Iterator<Item = &Column> {
        [&self.change.before, &self.change.after].into_iter().flatten().flatten()
    }

    /// How many levels its deepest value has.
    pub(crate) fn depth(&self) -> usize {
        fn depth(value: &Value) -> usize {
            match value {
                Value::Array(elements) => 1 + elements.iter().map(depth).max().unwrap_or(0),
                Value::Map(members) => 1 + members.iter().map(|member| depth(&member.value)).max().unwrap_or(0),
                _ => 0,
            }
        }
        self.columns().map(|column| depth(&column.value)).max().unwrap_or(0)
    }

    /// The row that its key columns come from. A marker has none.
    pub(crate) fn row(&self) -> &[Column] {
        let row = match self.change.op {
            Op::Insert | Op::Update => &self.change.after,
            Op::Delete => &self.change.before,
            Op::Truncate => &None,
        };
        row.as_deref().unwrap_or_default()
    }
}

/// The headings that are not columns.
pub(crate) const CONTROLS: [&str; 6] =
    ["op", "snapshot", "transaction", "ts_ms", "snapshot transaction", "snapshot ts_ms"];
const OPS: [&str; 6] = ["insert", "update", "delete", "truncate", "before", "after"];

enum Heading {
    Control(&'static str),
    Column(String, ColumnType),
}

fn heading(cell: &str) -> Result<Heading, String> {
    if let Some((name, kind)) = cell.rsplit_once(':') {
        return Ok(Heading::Column(read_text(name.trim())?, cell::column_type(kind.trim())?));
    }
    let control = CONTROLS.into_iter().find(|control| control.eq_ignore_ascii_case(cell));
    control.map(Heading::Control).ok_or_else(|| {
        let cell = excerpt(cell, 40);
        format!(
            "the heading \"{cell}\" needs a type, as in \"{cell}: STRING\", unless it is one of: {}",
            CONTROLS.join(", ")
        )
    })
}

/// `ops` gives the operation of each row in turn, unless the table has its own `op` column.
pub(super) fn read(table: &[Row], ops: &[&'static str]) -> Result<Vec<InputChange>, Problem> {
    let (header, rows) = (&table[0], &table[1..]);
    let headings = header.cells.iter().map(|cell| heading(cell)).collect::<Result<Vec<_>, _>>();
    let headings = headings.map_err(|cause| Problem::at(header.line, cause))?;
    let count = |name: &str| headings.iter().filter(|own| matches!(own, Heading::Control(own) if *own == name)).count();
    if let Some(twice) = CONTROLS.into_iter().find(|control| count(control) > 1) {
        return Err(Problem::at(header.line, format!("the heading \"{twice}\" appears twice")));
    }
    let has_op = count("op") > 0;
    if has_op != ops.is_empty() {
        return Err(Problem::at(header.line, "an \"op\" column belongs to \"the source sends\", which needs one"));
    }
    let (mut changes, mut image) = (Vec::new(), None);
    for (position, row) in rows.iter().enumerate() {
        let op = (!has_op).then(|| ops[position % ops.len()]);
        let follows_image = image.is_some();
        let sent = read_row(&headings, row, op, &mut image).map_err(|problem| problem.or_at(row.line))?;
        if follows_image {
            check_image(&headings, &rows[position - 1], row)?;
        }
        changes.extend(sent);
    }
    match (image, rows.last()) {
        (_, None) => Err(Problem::at(header.line, "the table has no row under its headings")),
        (Some(_), Some(last)) => {
            Err(Problem::at(last.line, "this image has no change after it; an update is two rows"))
        }
        (None, _) => Ok(changes),
    }
}

fn control<'a>(headings: &[Heading], row: &'a Row, name: &str) -> Option<&'a str> {
    let found =
        headings.iter().zip(&row.cells).find(|(heading, _)| matches!(heading, Heading::Control(own) if *own == name));
    found.map(|(_, cell)| cell.as_str()).filter(|cell| !cell.is_empty() && *cell != ABSENT)
}

/// A change's metadata is read from its own row. The row of its other image may only repeat that metadata.
fn check_image(headings: &[Heading], image: &Row, change: &Row) -> Result<(), Problem> {
    let differs = |name: &&str| {
        let own = control(headings, change, name).or((*name == "snapshot").then_some("false"));
        control(headings, image, name).is_some_and(|cell| Some(cell) != own)
    };
    match CONTROLS.into_iter().filter(|name| *name != "op").find(differs) {
        Some(name) => {
            Err(Problem::at(image.line, format!("this row is only an image; \"{name}\" is read from the next row")))
        }
        None => Ok(()),
    }
}

/// A `before` or `after` row gives no change. It waits in `image`, to be the next change's other image.
fn read_row(
    headings: &[Heading],
    row: &Row,
    op: Option<&'static str>,
    image: &mut Option<(&'static str, Json)>,
) -> Result<Option<InputChange>, Problem> {
    let control = |name: &str| control(headings, row, name);
    let written = control("op").unwrap_or_default();
    let op = op
        .or(OPS.into_iter().find(|op| op.eq_ignore_ascii_case(written)))
        .ok_or_else(|| unknown("op", written, OPS))?;
    let mut columns = Vec::new();
    for (heading, cell) in headings.iter().zip(&row.cells) {
        if let Heading::Column(name, kind) = heading
            && cell != ABSENT
            && !(op == "truncate" && cell.is_empty())
        {
            let value = cell::read(*kind, cell).map_err(|cause| format!("column {}: {cause}", quote(name)))?;
            columns.push(json!({"name": name, "type": kind.name(), "value": value}));
        }
    }
    let (own_image, is_image) = (if op == "delete" { "before" } else { "after" }, matches!(op, "before" | "after"));
    if image.as_ref().is_some_and(|(name, _)| is_image || *name == own_image) {
        return Err("a before row is followed by an insert, update or truncate, and an after row by a delete".into());
    }
    if is_image {
        *image = Some((op, columns.into()));
        return Ok(None);
    }
    let snapshot =
        control("snapshot").map_or(Ok(false), |flag| flag.parse().map_err(|_| "snapshot is true or false"))?;
    let mut change = json!({"op": op, "snapshot": snapshot});
    for (member, id, time) in
        [("transaction", "transaction", "ts_ms"), ("snapshotTransaction", "snapshot transaction", "snapshot ts_ms")]
    {
        let ms =
            control(time).map(|ms| ms.parse::<i64>().map_err(|_| format!("{time} must be an integer"))).transpose()?;
        match (control(id), ms) {
            (Some(id), Some(ms)) => change[member] = json!({"id": read_text(id)?, "ts_ms": ms}),
            (Some(id), None) => change[member] = json!({"id": read_text(id)?}),
            (None, Some(_)) => return Err(format!("{time} needs a {id}").into()),
            (None, None) => {}
        }
    }
    if let Some((name, row)) = image.take() {
        change[name] = row;
    }
    if op != "truncate" || !columns.is_empty() {
        change[own_image] = columns.into();
    }
    InputChange::new(change).map(Some)
}
