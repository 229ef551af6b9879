//! The points that the default check must not exercise. A scenario that reaches one needs the tag `@strict`.

use std::collections::HashSet;

use serde_json::Value as Json;
use sinkcheck_reference::cdc::{Column, Entity, Op, Value};

use super::{Action, CHOICES, Expectation, InputChange, Plan, ServerStep, Setup, Write, WriteFault};
use crate::contract::shared::access::Access;
use crate::model::escape::{excerpt, quote};

const PLACEHOLDERS: [&str; 4] = ["{prefix}", "{scope}", "{collection}", "{entity}"];

pub(crate) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

pub(crate) fn is_padded(text: &str) -> bool {
    text.trim() != text
}

/// The first point whose condition holds.
fn first<const N: usize>(points: [(bool, &'static str); N]) -> Option<&'static str> {
    points.into_iter().find_map(|(is_reached, point)| is_reached.then_some(point))
}

pub(super) fn of_connection(plan: &Plan, actions: &[Action]) -> Option<&'static str> {
    let setup = &plan.setup;
    let server =
        |is: fn(&ServerStep) -> bool| actions.iter().any(|action| matches!(action, Action::Server(step) if is(step)));
    let text = |name| setup.credential(name).and_then(Json::as_str);
    let is_true = |name| setup.credential(name) == Some(&Json::Bool(true));
    let has_password = text("password").is_some_and(|password| !password.is_empty());
    let mentions = |name| setup.connection.iter().any(|(own, _)| *own == name);
    let authenticates = !is_true("disableAuth") && (mentions("disableAuth") || mentions("password"));
    let is_odd_index = |index: &str| (is_padded(index) && !is_blank(index)) || index.starts_with('+') || index == "-0";
    first([
        (authenticates && !has_password, "O-18: disableAuth false with no password"),
        (
            authenticates && !server(|step| matches!(step, ServerStep::Access(Access::User { .. }))),
            "O-18: a password for a server that has none",
        ),
        (text("databaseName").is_some_and(is_odd_index), "a databaseName that is padded or signed"),
        (
            text("certificatePassword").is_some() && setup.trust_store.is_some(),
            "another password for the trust store, which PEM does not have",
        ),
    ])
}

pub(super) fn of_write(setup: &Setup, write: &Write) -> Option<&'static str> {
    let is_open_fault = |fault: &WriteFault| {
        matches!(fault, WriteFault::Outage(_) | WriteFault::UntrustedServer(_) | WriteFault::EveryAttempt { .. })
            || fault.may_be_retried(setup)
    };
    let is_refused = write.expectation == Expectation::Fails;
    let has_error = write.faults.iter().any(|fault| matches!(fault, WriteFault::Error { .. }));
    first([
        (write.changes.is_empty(), "an empty list of changes"),
        (write.entries == 0 && is_refused, "whether a write that appends nothing fails"),
        (
            write.fault_count() > 1 && (has_error || !write.expectation.is_either()),
            "O-17 and O-21: more than one fault in a write",
        ),
        (
            write.follows_fault && is_refused && !has_error && setup.cluster.is_none() && write.entries > 1,
            "O-17: when a sink gives up",
        ),
        (
            !write.expectation.is_either() && write.faults.iter().any(is_open_fault),
            "O-17 and O-22: the write may succeed or fail",
        ),
    ])
    .or_else(|| of_settings(setup, &write.entity))
    .or_else(|| of_names(setup, &write.entity))
    .or_else(|| write.changes.iter().find_map(|sent| of_change(setup, &write.entity, sent)))
}

/// What is wrong with the columns of a write that should succeed. The contract leaves these cases open, but the
/// reference refuses them, so `@strict` would not help.
pub(super) fn mistake_in_table(write: &Write) -> Option<String> {
    for sent in write.changes.iter().filter(|sent| sent.change.op != Op::Truncate) {
        let mut names = HashSet::new();
        if let Some(column) = sent.row().iter().find(|column| !names.insert(&column.name)) {
            return Some(format!("the table has the column {} twice", quote(&column.name)));
        }
        if let Some(key) = write.entity.keys.iter().find(|key| !names.contains(key)) {
            let columns: Vec<_> = sent.row().iter().map(|column| quote(&column.name)).collect();
            return Some(format!(
                "the entity {} has the key column {}, but a row of this step lacks it (its columns: {}); \
                 add the column, or give the entity another key",
                quote(&write.entity.table),
                quote(key),
                excerpt(&columns.join(", "), 200)
            ));
        }
    }
    None
}

fn of_settings(setup: &Setup, entity: &Entity) -> Option<&'static str> {
    let null_mode = setup.text("nullValueMode", "OMIT_AND_LIST");
    let has_bad_nulls = match null_mode.to_uppercase().as_str() {
        "OMIT_AND_LIST" => false,
        "SENTINEL" => setup.text("nullSentinel", "NULL").is_empty(),
        _ => true,
    };
    let has_own_batch_size = entity.pipeline_batch_size.is_some_and(|size| size > 0);
    let numbers = setup.configuration.values().filter_map(Json::as_i64).chain(entity.pipeline_batch_size);
    let choices = CHOICES.map(|(name, _)| setup.text(name, ""));
    let field = setup.text("jsonFieldName", "payload");
    first([
        (setup.is_json() && has_bad_nulls, "O-16: a bad null mode in the JSON layout"),
        (!setup.is_json() && is_blank(field), "O-16: a blank jsonFieldName in the flat layout"),
        (
            has_own_batch_size && setup.number("pipelineBatchSize").is_some_and(|size| size <= 0),
            "O-16: a bad batch size that the entity replaces",
        ),
        (numbers.into_iter().any(|number| i32::try_from(number).is_err()), "O-24: a number beyond 32 bits"),
        (
            choices.into_iter().any(is_padded) || (setup.is_json() && is_padded(field) && !is_blank(field)),
            "a padded setting",
        ),
    ])
}

fn of_names(setup: &Setup, entity: &Entity) -> Option<&'static str> {
    let (prefix, template) = (setup.text("streamKeyPrefix", ""), setup.text("streamKeyTemplate", ""));
    let (scope, collection) = (entity.schema.as_deref().unwrap_or_default(), entity.table.as_str());
    let own_key = entity.stream_key.as_deref().unwrap_or_default();
    let (is_joined, is_expanded) = (is_blank(own_key) && is_blank(template), is_blank(own_key) && !is_blank(template));
    let has_padding = |text: &str| is_padded(text) && !is_blank(text);
    let has_placeholder = |text: &str| PLACEHOLDERS.iter().any(|placeholder| text.contains(placeholder));
    let has_odd_space = |text: &&str| {
        text.trim_matches([' ', '\t', '\r', '\n']) != text.trim()
            || text.trim_matches(char::is_control) != text.trim_matches(['\t', '\r', '\n'])
    };
    let mapping = entity.key_mapping.clone().unwrap_or_default();
    let is_empty = |part: &Option<String>| part.as_deref() == Some("");
    first([
        (
            is_joined && [prefix, scope, collection].into_iter().any(has_padding),
            "O-6: a padded name in a joined stream key",
        ),
        (is_expanded && template.contains("{prefix}") && is_padded(prefix), "O-6: a padded prefix"),
        (
            is_expanded && template.contains("{entity}") && (has_padding(scope) || is_padded(collection)),
            "O-6: a padded name in {entity}",
        ),
        (is_expanded && has_padding(template), "O-27: a padded template"),
        (
            is_expanded && [prefix, scope, collection, &setup.stream_key(entity)].into_iter().any(has_placeholder),
            "O-7: a placeholder inside a replaced value",
        ),
        (
            [prefix, template, scope, collection, own_key].iter().any(has_odd_space),
            "white space other than space, tab, CR and LF",
        ),
        (is_empty(&mapping.prefix) || is_empty(&mapping.suffix), "O-9: an empty prefix or suffix"),
        (mapping.prefix.is_none() && mapping.separator.is_some(), "O-9: a separator and no prefix"),
        (
            is_empty(&mapping.separator) || mapping.keys.is_some_and(|keys| keys.is_empty()),
            "an empty separator or list of mapped keys",
        ),
    ])
}

fn of_change(setup: &Setup, entity: &Entity, sent: &InputChange) -> Option<&'static str> {
    let change = &sent.change;
    if change.op == Op::Truncate {
        return None;
    }
    let lacks = |key: &String| sent.row().iter().all(|column| column.name != *key);
    let mapped = entity.key_mapping.as_ref().and_then(|mapping| mapping.keys.as_deref()).unwrap_or_default();
    let is_shown = |column: &&Column| {
        change.op != Op::Delete || entity.keys.contains(&column.name) || mapped.contains(&column.name)
    };
    let mut rows = [&change.before, &change.after].into_iter().flatten();
    let mut transactions = [&change.transaction, &change.snapshot_transaction].into_iter().flatten();
    first([
        (
            entity.keys.iter().any(lacks) && !mapped.iter().any(lacks),
            "O-12: a change that lacks an unmapped key column",
        ),
        (
            change.op == Op::Update && change.before.is_none() && setup.flag("includeBeforeImage", false),
            "O-19: an update with no before image",
        ),
        (transactions.any(|transaction| transaction.id.is_empty()), "an empty transaction id"),
        (
            rows.any(|row| repeats_a_name(row)) || !is_distinct(&entity.keys) || !is_distinct(mapped),
            "a repeated column name",
        ),
        (
            !setup.is_json()
                && sent.row().iter().filter(is_shown).any(|column| is_open_collision(setup, entity, sent, column)),
            "O-13: a column named like metadata that this entry may lack, or that is null",
        ),
    ])
}

fn is_distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    names.into_iter().all(|name| seen.insert(name))
}

fn repeats_a_name(columns: &[Column]) -> bool {
    fn inside(value: &Value) -> bool {
        match value {
            Value::Array(elements) => elements.iter().any(inside),
            Value::Map(members) => repeats_a_name(members),
            _ => false,
        }
    }
    !is_distinct(columns.iter().map(|column| &column.name)) || columns.iter().any(|column| inside(&column.value))
}

fn is_open_collision(setup: &Setup, entity: &Entity, sent: &InputChange, column: &Column) -> bool {
    let change = &sent.change;
    let is_row = change.op != Op::Delete;
    let is_specified = match setup.metadata(column.name.as_bytes()) {
        None => return false,
        // O-10 leaves open which columns a mapping gives `keys` and a delete's row.
        Some(_) if !is_row && entity.key_mapping.as_ref().is_some_and(|mapping| mapping.keys.is_some()) => false,
        Some("key" | "keys") => !entity.keys.is_empty(),
        Some("source_ts_ms") => is_row && change.transaction.as_ref().is_some_and(|own| own.ts_ms > Some(0)),
        Some("transaction") => {
            is_row && (change.transaction.is_some() || (change.snapshot && change.snapshot_transaction.is_some()))
        }
        Some("before") => setup.flag("includeBeforeImage", false) && change.op != Op::Insert,
        Some("nulls") => !setup.is("nullValueMode", "SENTINEL"),
        Some(_) => true,
    };
    !is_specified || column.value.is_null()
}
