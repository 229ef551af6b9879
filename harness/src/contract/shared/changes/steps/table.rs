//! Tables of changes. A heading `name: TYPE` is a column of the row; one without a type is metadata.

use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::ColumnType;

use super::arguments::ABSENT;
use super::cell;
use crate::contract::shared::changes::InputChange;
use crate::contract::{Problem, Row};
use crate::model::escape::{excerpt, quote};
use crate::model::unescape::read_text;
use crate::model::wording::unknown;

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

/// A `before` or `after` row. It gives no change, but is the other image of the change in the next row.
struct Image<'a> {
    /// `before` or `after`.
    name: &'static str,
    columns: Vec<Json>,
    row: TableRow<'a>,
}

/// `ops` gives the operation of each row in turn, unless the table has its own `op` column.
pub(super) fn read(table: &[Row], ops: &[&'static str]) -> Result<Vec<InputChange>, Problem> {
    let header = &table[0];
    let headings = read_headings(header, ops.is_empty()).map_err(|cause| Problem::at(header.line, cause))?;
    if table.len() == 1 {
        return Err(Problem::at(header.line, "the table has no row under its headings"));
    }
    let mut changes = Vec::new();
    let mut image = None;
    let mut ops = ops.iter().copied().cycle();
    for row in &table[1..] {
        let row = TableRow { headings: &headings, row };
        let change = read_row(row, ops.next(), &mut image).map_err(|problem| problem.or_at(row.line()))?;
        changes.extend(change);
    }
    if let Some(image) = image {
        return Err(Problem::at(image.row.line(), "this image has no change after it; an update is two rows"));
    }
    Ok(changes)
}

fn read_headings(header: &Row, needs_op: bool) -> Result<Vec<Heading>, String> {
    let headings = header.cells.iter().map(|cell| heading(cell)).collect::<Result<Vec<_>, _>>()?;
    for control in CONTROLS {
        if headings.iter().filter(|heading| is_control(heading, control)).count() > 1 {
            return Err(format!("the heading \"{control}\" appears twice"));
        }
    }
    let has_op = headings.iter().any(|heading| is_control(heading, "op"));
    if has_op != needs_op {
        return Err("an \"op\" column belongs to \"the source sends\", which needs one".into());
    }
    Ok(headings)
}

fn is_control(heading: &Heading, name: &str) -> bool {
    matches!(heading, Heading::Control(control) if *control == name)
}

/// A row that is only an image gives no change. It waits in `image` for the next row.
fn read_row<'a>(
    row: TableRow<'a>,
    op: Option<&'static str>,
    image: &mut Option<Image<'a>>,
) -> Result<Option<InputChange>, Problem> {
    let op = match op {
        Some(op) => op,
        None => row.op()?,
    };
    let columns = row.columns(op)?;
    let own_image = if op == "delete" { "before" } else { "after" };
    let is_image = matches!(op, "before" | "after");
    if image.as_ref().is_some_and(|waiting| is_image || waiting.name == own_image) {
        return Err("a before row is followed by an insert, update or truncate, and an after row by a delete".into());
    }
    if is_image {
        *image = Some(Image { name: op, columns, row });
        return Ok(None);
    }
    let mut change = row.metadata(op)?;
    if op != "truncate" || !columns.is_empty() {
        change[own_image] = columns.into();
    }
    let Some(image) = image.take() else { return InputChange::new(change).map(Some) };
    change[image.name] = image.columns.into();
    let change = InputChange::new(change)?;
    check_image(image.row, row)?;
    Ok(Some(change))
}

/// A change's metadata is read from its own row. The row of its other image may only repeat that metadata.
fn check_image(image: TableRow<'_>, change: TableRow<'_>) -> Result<(), Problem> {
    for name in CONTROLS.into_iter().filter(|name| *name != "op") {
        let Some(repeated) = image.control(name) else { continue };
        let default = if name == "snapshot" { Some("false") } else { None };
        if change.control(name).or(default) != Some(repeated) {
            let message = format!("this row is only an image; \"{name}\" is read from the next row");
            return Err(Problem::at(image.line(), message));
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct TableRow<'a> {
    headings: &'a [Heading],
    row: &'a Row,
}

impl<'a> TableRow<'a> {
    fn line(self) -> usize {
        self.row.line
    }

    /// The cell under one of the [`CONTROLS`], if it has a value.
    fn control(self, name: &str) -> Option<&'a str> {
        let position = self.headings.iter().position(|heading| is_control(heading, name))?;
        let cell = self.row.cells.get(position)?;
        if cell.is_empty() || cell == ABSENT { None } else { Some(cell) }
    }

    fn op(self) -> Result<&'static str, String> {
        let written = self.control("op").unwrap_or_default();
        OPS.into_iter().find(|op| op.eq_ignore_ascii_case(written)).ok_or_else(|| unknown("op", written, OPS))
    }

    fn columns(self, op: &str) -> Result<Vec<Json>, String> {
        let mut columns = Vec::new();
        for (heading, cell) in self.headings.iter().zip(&self.row.cells) {
            let Heading::Column(name, kind) = heading else { continue };
            if cell == ABSENT || (op == "truncate" && cell.is_empty()) {
                continue;
            }
            let value = cell::read(*kind, cell).map_err(|cause| format!("column {}: {cause}", quote(name)))?;
            columns.push(json!({"name": name, "type": kind.name(), "value": value}));
        }
        Ok(columns)
    }

    /// The change without its images.
    fn metadata(self, op: &str) -> Result<Json, String> {
        let snapshot = self.control("snapshot").unwrap_or("false");
        let snapshot: bool = snapshot.parse().map_err(|_| "snapshot is true or false")?;
        let mut change = json!({"op": op, "snapshot": snapshot});
        if let Some(transaction) = self.transaction("transaction", "ts_ms")? {
            change["transaction"] = transaction;
        }
        if let Some(transaction) = self.transaction("snapshot transaction", "snapshot ts_ms")? {
            change["snapshotTransaction"] = transaction;
        }
        Ok(change)
    }

    fn transaction(self, id_heading: &str, time_heading: &str) -> Result<Option<Json>, String> {
        let id = self.control(id_heading);
        let Some(time) = self.control(time_heading) else {
            let Some(id) = id else { return Ok(None) };
            return Ok(Some(json!({"id": read_text(id)?})));
        };
        let ms: i64 = time.parse().map_err(|_| format!("{time_heading} must be an integer"))?;
        let id = id.ok_or_else(|| format!("{time_heading} needs a {id_heading}"))?;
        Ok(Some(json!({"id": read_text(id)?, "ts_ms": ms})))
    }
}
