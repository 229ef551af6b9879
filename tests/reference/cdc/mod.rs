//! The `cdc` encoder, through its public interface. The Gherkin suite judges its entries rule by rule.

mod properties;
pub(crate) mod strategies;
mod tables;

use serde_json::Value as Json;
use sinkcheck_reference::cdc::{Change, Column, EncodeError, Entity, Entry, Settings, Value, encode};

pub(crate) const NOW: u64 = 1_700_000_000_000;

fn settings(configuration: Json) -> Settings {
    Settings::from_json(configuration.as_object().unwrap()).unwrap()
}

/// The entry for the insert of a row with the one column `v`.
fn entry_of(settings: &Settings, value: Value) -> Result<Entry, EncodeError> {
    encode(settings, &Entity::new("t", [""; 0]), &Change::insert(vec![Column::new("v", value)]), NOW)
        .map(Option::unwrap)
}
