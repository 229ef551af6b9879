//! The points that the default check must not exercise. A scenario that reaches one needs the tag `@strict`.

use std::collections::HashSet;

use serde_json::Value as Json;
use sinkcheck_reference::cdc::{Column, Entity, Op, Value};

use crate::contract::shared::access::Access;
use crate::contract::shared::changes::{
    Action, CHOICES, Expectation, InputChange, ServerStep, Setup, Write, WriteFault,
};
use crate::contracts::cdc::text::{has_padded_content, is_blank, is_padded};
use crate::model::escape::{excerpt, quote};

const PLACEHOLDERS: [&str; 4] = ["{prefix}", "{scope}", "{collection}", "{entity}"];

/// The first point whose condition holds.
fn first<const N: usize>(points: [(bool, &'static str); N]) -> Option<&'static str> {
    points.into_iter().find_map(|(is_reached, point)| is_reached.then_some(point))
}

pub(super) fn of_connection<C>(setup: &Setup, actions: &[Action<C>]) -> Option<&'static str> {
    let has_password = setup.credential_text("password").is_some_and(|password| !password.is_empty());
    let mentions_password = setup.connection.iter().any(|(name, _)| matches!(*name, "disableAuth" | "password"));
    let authenticates = mentions_password && !setup.is_on("disableAuth");
    let has_user =
        actions.iter().any(|action| matches!(action, Action::Server(ServerStep::Access(Access::User { .. }))));
    let database = setup.credential_text("databaseName").unwrap_or_default();
    first([
        (authenticates && !has_password, "O-18: disableAuth false with no password"),
        (authenticates && !has_user, "O-18: a password for a server that has none"),
        (
            has_padded_content(database) || database.starts_with('+') || database == "-0",
            "a databaseName that is padded or signed",
        ),
        (
            setup.credential_text("certificatePassword").is_some() && setup.trust_store.is_some(),
            "another password for the trust store, which PEM does not have",
        ),
    ])
}

/// Whether a correct sink may either survive this fault or fail on it.
fn is_open_fault(fault: &WriteFault, setup: &Setup) -> bool {
    matches!(fault, WriteFault::Outage(_) | WriteFault::UntrustedServer(_) | WriteFault::EveryAttempt { .. })
        || fault.may_be_retried(setup)
}

pub(super) fn of_write(setup: &Setup, write: &Write) -> Option<&'static str> {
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
            !write.expectation.is_either() && write.faults.iter().any(|fault| is_open_fault(fault, setup)),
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
        (choices.into_iter().any(is_padded) || (setup.is_json() && has_padded_content(field)), "a padded setting"),
    ])
}

fn has_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|placeholder| text.contains(placeholder))
}

/// Languages differ on which other characters count as white space.
fn has_odd_space(text: &str) -> bool {
    text.trim_matches([' ', '\t', '\r', '\n']) != text.trim()
        || text.trim_matches(char::is_control) != text.trim_matches(['\t', '\r', '\n'])
}

fn is_empty(part: &Option<String>) -> bool {
    part.as_deref() == Some("")
}

fn lacks_a_column(sent: &InputChange, names: &[String]) -> bool {
    names.iter().any(|name| sent.row().iter().all(|column| column.name != *name))
}

fn of_names(setup: &Setup, entity: &Entity) -> Option<&'static str> {
    let prefix = setup.text("streamKeyPrefix", "");
    let template = setup.text("streamKeyTemplate", "");
    let scope = entity.schema.as_deref().unwrap_or_default();
    let collection = entity.table.as_str();
    let own_key = entity.stream_key.as_deref().unwrap_or_default();
    let is_joined = is_blank(own_key) && is_blank(template);
    let is_expanded = is_blank(own_key) && !is_blank(template);
    let mapping = entity.key_mapping.clone().unwrap_or_default();
    first([
        (
            is_joined && [prefix, scope, collection].into_iter().any(has_padded_content),
            "O-6: a padded name in a joined stream key",
        ),
        (is_expanded && template.contains("{prefix}") && is_padded(prefix), "O-6: a padded prefix"),
        (
            is_expanded && template.contains("{entity}") && (has_padded_content(scope) || is_padded(collection)),
            "O-6: a padded name in {entity}",
        ),
        (is_expanded && has_padded_content(template), "O-27: a padded template"),
        (
            is_expanded && [prefix, scope, collection, &setup.stream_key(entity)].into_iter().any(has_placeholder),
            "O-7: a placeholder inside a replaced value",
        ),
        (
            [prefix, template, scope, collection, own_key].into_iter().any(has_odd_space),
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
    let mapped = entity.key_mapping.as_ref().and_then(|mapping| mapping.keys.as_deref()).unwrap_or_default();
    // A flat delete shows only its key columns.
    let mut shown = sent.row().iter().filter(|column| {
        change.op != Op::Delete || entity.keys.contains(&column.name) || mapped.contains(&column.name)
    });
    let mut rows = [&change.before, &change.after].into_iter().flatten();
    let mut transactions = [&change.transaction, &change.snapshot_transaction].into_iter().flatten();
    first([
        (
            lacks_a_column(sent, &entity.keys) && !lacks_a_column(sent, mapped),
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
            !setup.is_json() && shown.any(|column| is_open_collision(setup, entity, sent, column)),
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
