//! A golden page and its input as JSON, for unit tests in other languages. `docs/reference/pages.md` gives the form.

use serde::Serialize;
use sinkcheck_reference::cdc::{ColumnType, Entity, Op};
use sinkcheck_reference::json::{Ordered, Tape};

use super::expected::{Expected, Reading};
use super::page::{Entry, MayBeMissing, Page};
use crate::contract::Golden;
use crate::contract::shared::changes::{Action, Expectation, InputChange, Plan, Setup, Write};

pub(crate) fn vector<C>(actions: &[Action<C>], plan: &Plan, golden: &Golden) -> Option<Ordered> {
    let page = Page::read(golden, plan).ok()?;
    let writes = plan.writes.iter().map(|one| write(one, &page, &plan.setup));
    Some(Ordered::object([
        ("needsServer", needs_server(actions, plan).into()),
        ("configuration", plan.setup.written_configuration.clone()),
        ("writes", writes.collect::<Option<_>>()?),
    ]))
}

fn write(write: &Write, page: &Page, setup: &Setup) -> Option<Ordered> {
    let mut entries = Vec::new();
    for (number, sent) in (write.first_number..).zip(&write.changes) {
        entries.push(match find_entry(page, number) {
            Some((key, found)) => entry(key, found, setup, &write.entity, sent),
            None => ().into(),
        });
    }
    let outcome = match write.expectation {
        Expectation::Succeeds => "succeeds",
        Expectation::Fails => "fails",
        Expectation::Either | Expectation::EitherEvenIfStrict => "either",
    };
    Some(Ordered::object([
        ("entity", as_sent(&write.entity)?),
        ("changes", as_sent(&write.changes)?),
        ("outcome", outcome.into()),
        ("entries", Ordered::Array(entries)),
    ]))
}

/// The entry of the change with this number, after the key of its stream.
fn find_entry(page: &Page, change: usize) -> Option<(&[u8], &Entry)> {
    for (key, entries) in &page.streams {
        if let Some(entry) = entries.iter().find(|entry| entry.change == change) {
            return Some((key, entry));
        }
    }
    None
}

/// The JSON that an adapter gets for a part of a request.
fn as_sent(part: &impl Serialize) -> Option<Ordered> {
    let text = serde_json::to_string(part).ok()?;
    Tape::default().read(&text).and_then(Ordered::of).ok()
}

/// Whether the result depends on more than the settings, the entities and the changes.
fn needs_server<C>(actions: &[Action<C>], plan: &Plan) -> bool {
    let entries = plan.writes.iter().map(|write| write.entries as i64).sum();
    actions.iter().any(|action| matches!(action, Action::Server(_)))
        || plan.connecting != Expectation::Succeeds
        || plan.writes.iter().any(|write| !write.faults.is_empty())
        || plan.setup.trim().is_some_and(|trim| !trim.by_age && (1..entries).contains(&trim.number))
}

fn entry(stream: &[u8], entry: &Entry, setup: &Setup, entity: &Entity, sent: &InputChange) -> Ordered {
    let mut members = vec![("stream", text(stream))];
    if let Some(MayBeMissing { reason, is_in_reference }) = entry.optional {
        let optional = [("point", reason.point().into()), ("inReference", is_in_reference.into())];
        members.push(("optional", Ordered::object(optional)));
    }
    if entry.has_open_row {
        members.push(("openRow", true.into()));
    }
    if entry.document.is_none() && sent.change.op == Op::Delete && entity.keys.len() > 1 {
        members.push(("openOrder", true.into()));
    }
    let fields = entry.fields.iter().map(|(name, expected)| {
        let compare = if entry.document.is_some() { "json" } else { comparison(name, setup, sent) };
        field(name, compare, expected)
    });
    let fields = fields.collect();
    match &entry.document {
        Some(name) => members.extend([("jsonField", text(name)), ("members", fields)]),
        None => members.push(("fields", fields)),
    }
    Ordered::object(members)
}

fn field(name: &[u8], compare: &str, expected: &Expected) -> Ordered {
    let mut field =
        Ordered::object([("name", text(name)), ("compare", compare.into()), ("readings", readings(expected))]);
    if let Expected::Open(point, _) = expected {
        field.set("point", Some(point.as_str().into()));
    }
    field
}

fn readings(expected: &Expected) -> Ordered {
    if *expected == Expected::Now {
        Ordered::Array(vec![Ordered::object([("kind", "now".into())])])
    } else {
        expected.readings(false).iter().map(reading).collect()
    }
}

fn reading(reading: &Reading) -> Ordered {
    match reading {
        Reading::Text(bytes) => Ordered::object([("kind", "text".into()), ("text", text(bytes))]),
        Reading::Absent => Ordered::object([("kind", "absent".into())]),
        Reading::Any => Ordered::object([("kind", "any".into())]),
    }
}

/// Which other formats of a flat field pass (O-2, O-3, O-4).
fn comparison(name: &[u8], setup: &Setup, sent: &InputChange) -> &'static str {
    use ColumnType as T;
    let column = sent.row().iter().find(|column| column.name.as_bytes() == name && !column.value.is_null());
    match (setup.metadata(name), column.map(|column| column.value.column_type())) {
        (Some("keys" | "before" | "nulls"), _) | (None, Some(T::Array | T::Map)) => "json",
        (None, Some(T::Float)) => "float",
        (None, Some(T::Double)) => "double",
        (None, Some(T::LocalTime | T::LocalDateTime | T::OffsetTime | T::OffsetDateTime)) => "time",
        _ => "exact",
    }
}

/// The protocol carries only text, so a page for its input holds only text.
fn text(bytes: &[u8]) -> Ordered {
    String::from_utf8_lossy(bytes).into()
}
