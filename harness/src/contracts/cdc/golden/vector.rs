//! A golden page and its input as JSON, for unit tests in other languages. `docs/vectors.md` gives the form.

use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{ColumnType, Entity, Op};

use super::{Entry, Expected, Page, Reading};
use crate::contract::Golden;
use crate::contracts::cdc::scenario::{Action, Expectation, InputChange, Plan, Setup};

pub(crate) fn vector(actions: &[Action], plan: &Plan, golden: &Golden) -> Option<Json> {
    let page = Page::read(golden, plan).ok()?;
    let stored = |number: usize| {
        let mut entries = page.streams.iter().flat_map(|(key, entries)| entries.iter().map(move |entry| (key, entry)));
        entries.find(|(_, entry)| entry.change == number)
    };
    let writes = plan.writes.iter().map(|write| {
        let entries = (write.first_number..)
            .zip(&write.changes)
            .map(|(number, sent)| stored(number).map(|(key, own)| entry(key, own, &plan.setup, &write.entity, sent)));
        let outcome = match write.expectation {
            Expectation::Succeeds => "succeeds",
            Expectation::Fails => "fails",
            Expectation::Either | Expectation::EitherEvenIfStrict => "either",
        };
        json!({"entity": write.entity, "changes": write.changes, "outcome": outcome, "entries": Vec::from_iter(entries)})
    });
    Some(json!({
        "needsServer": needs_server(actions, plan),
        "configuration": plan.setup.configuration,
        "writes": Vec::from_iter(writes),
    }))
}

/// Whether the result depends on more than the settings, the entities and the changes.
fn needs_server(actions: &[Action], plan: &Plan) -> bool {
    let entries = plan.writes.iter().map(|write| write.entries as i64).sum();
    actions.iter().any(|action| matches!(action, Action::Server(_)))
        || plan.connecting != Expectation::Succeeds
        || plan.writes.iter().any(|write| !write.faults.is_empty())
        || plan.setup.trim().is_some_and(|trim| !trim.by_age && (1..entries).contains(&trim.number))
}

fn entry(stream: &[u8], entry: &Entry, setup: &Setup, entity: &Entity, sent: &InputChange) -> Json {
    let field = |(name, expected): &(Vec<u8>, Expected)| {
        let compare = if entry.document.is_some() { "json" } else { comparison(name, setup, sent) };
        let mut field = json!({"name": text(name), "compare": compare, "readings": readings(expected)});
        if let Expected::Open(point, _) = expected {
            field["point"] = point.as_str().into();
        }
        field
    };
    let (mut out, fields) = (json!({"stream": text(stream)}), entry.fields.iter().map(field).collect());
    if let Some((optional, reference_has_it)) = entry.optional {
        out["optional"] = json!({"point": optional.point(), "inReference": reference_has_it});
    }
    if entry.has_open_row {
        out["openRow"] = true.into();
    }
    if entry.document.is_none() && sent.change.op == Op::Delete && entity.keys.len() > 1 {
        out["openOrder"] = true.into();
    }
    match &entry.document {
        Some(name) => (out["jsonField"], out["members"]) = (text(name), fields),
        None => out["fields"] = fields,
    }
    out
}

fn readings(expected: &Expected) -> Json {
    let reading = |reading: &Reading| match reading {
        Reading::Text(bytes) => json!({"kind": "text", "text": text(bytes)}),
        Reading::Absent => json!({"kind": "absent"}),
        Reading::Any => json!({"kind": "any"}),
    };
    if *expected == Expected::Now {
        json!([{"kind": "now"}])
    } else {
        expected.readings(false).iter().map(reading).collect()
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
fn text(bytes: &[u8]) -> Json {
    String::from_utf8_lossy(bytes).into()
}
