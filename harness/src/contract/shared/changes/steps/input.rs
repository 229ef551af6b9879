//! Steps that give the sink its input: settings, entities, keys that exist already, and changes.

use serde_json::{Map, json};
use sinkcheck_reference::cdc::Entity;
use sinkcheck_reference::json::Ordered;

use super::arguments::{MAX_ROWS, declare, milliseconds, old_entry, server};
use super::{members, table};
use crate::contract::Problem;
use crate::contract::shared::changes::setup::{CONFIGURATION, ENTITY, KEY_MAPPING};
use crate::contract::shared::changes::{Action, Declaration, InputChange, NamedValues, ServerStep, Source};
use crate::contract::shared::faults::string_key_step;
use crate::contract::vocabulary::{Args, Definition, given, when};

/// Settings whose names and types are those of `cdc`.
#[rustfmt::skip]
pub(crate) fn known_settings<C>() -> Vec<Definition<Action<C>>> {
    vec![
        given("the settings", "A table of configuration names and values. (absent) leaves one out.",
            |args| settings(members::table(args, CONFIGURATION)?)),
        given("the setting {word} is {text}", "One member of the configuration.",
            |args| settings(members::one(args, CONFIGURATION)?)),
    ]
}

#[rustfmt::skip]
pub(crate) fn entities<C>() -> Vec<Definition<Action<C>>> {
    vec![
        given("the entity {string} with the key(s) {strings}", "The collection of the next changes, and its key columns.",
            |args| declare(Declaration::Entity(Entity::new(args.string()?, args.strings()?)))),
        given("the entity {string} with no key", "A collection that has no key column.",
            |args| declare(Declaration::Entity(Entity::new(args.string()?, [""; 0])))),
        given("the entity's {word} is {text}", "Its table, schema, keys (names with commas), streamKey or pipelineBatchSize.",
            |args| declare(Declaration::EntityMembers(members::one(args, ENTITY)?))),
        given("the key mapping", "A table with any of prefix, suffix, separator and keys (names with commas).", key_mapping),
    ]
}

/// Keys that the harness stores.
#[rustfmt::skip]
pub(crate) fn existing_keys<C>() -> Vec<Definition<Action<C>>> {
    vec![
        string_key_step(|args| server(ServerStep::SetString(args.string()?))),
        given("the stream {string} has an old entry {string}", "An entry with this id, which other checks ignore.",
            |args| server(ServerStep::AddOldEntry(old_entry(args)?))),
    ]
}

#[rustfmt::skip]
pub(crate) fn writes<C>() -> Vec<Definition<Action<C>>> {
    vec![
        when("the source inserts", "One write. Headings are \"name: TYPE\", or snapshot, transaction, ts_ms, snapshot transaction, snapshot ts_ms.",
            |args| send(args, &["insert"])),
        when("the source updates", "One write, with two rows for each change: the old one, then the new.",
            |args| send(args, &["before", "update"])),
        when("the source deletes", "One write, with the row that the source sends for each.",
            |args| send(args, &["delete"])),
        when("the source truncates", "One write that holds only a truncate.",
            |_| Ok(Action::Send(Source::Changes(vec![InputChange::new(json!({"op": "truncate", "snapshot": false}))?])))),
        when("the source sends", "One write, with an op column: insert, update, delete, truncate, or before or after for the next row's other image.",
            |args| send(args, &[])),
        when("the source inserts {int} row(s)", "One write of rows with an INT id, which is each change's number in the scenario.",
            |args| Ok(Action::Send(Source::Rows(args.int_in(0..=MAX_ROWS)?)))),
    ]
}

#[rustfmt::skip]
pub(crate) fn between_writes<C>() -> Vec<Definition<Action<C>>> {
    vec![
        when("the key {string} is removed", "The harness deletes the key between writes.",
            |args| server(ServerStep::Remove(args.string()?))),
        when("{int} ms pass", "The harness waits this long.",
            |args| server(ServerStep::Wait(milliseconds(args)?))),
    ]
}

fn settings<C>(given: NamedValues) -> Result<Action<C>, Problem> {
    let settings = given.into_iter().map(|(name, value)| (name.to_owned(), value.map(Ordered::Plain)));
    declare(Declaration::Settings(settings.collect()))
}

fn key_mapping<C>(args: &mut Args<'_>) -> Result<Action<C>, Problem> {
    let mut mapping = Map::new();
    for (name, value) in members::table(args, KEY_MAPPING)? {
        if let Some(value) = value {
            mapping.insert(name.to_owned(), value);
        }
    }
    declare(Declaration::EntityMembers(vec![("keyMapping", Some(mapping.into()))]))
}

fn send<C>(args: &mut Args<'_>, ops: &[&'static str]) -> Result<Action<C>, Problem> {
    Ok(Action::Send(Source::Changes(table::read(args.table()?, ops)?)))
}
