//! The arguments of `--key`. They remember whether they were used, so that a misspelled table can be reported.

use std::cell::Cell;
use std::collections::BTreeMap;

use sinkcheck_reference::cdc::Entity;

/// The key columns from `--key`, for changes that do not name their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys {
    of_any_table: Option<KeyColumns>,
    by_table: BTreeMap<String, KeyColumns>,
}

#[derive(Clone, Debug, Default)]
struct KeyColumns {
    names: Vec<String>,
    /// The `--key` arguments that named these columns.
    arguments: Vec<String>,
    is_used: Cell<bool>,
}

impl Keys {
    /// Each argument is `COLUMN`, `TABLE=COLUMN`, or `TABLE=` for a table with no key.
    pub(crate) fn new(arguments: &[String]) -> Self {
        let mut keys = Self::default();
        for argument in arguments {
            let (columns, name) = match argument.split_once('=') {
                Some((table, name)) => (keys.by_table.entry(table.to_owned()).or_default(), name),
                None => (keys.of_any_table.get_or_insert_default(), argument.as_str()),
            };
            columns.arguments.push(argument.clone());
            if !name.is_empty() && !columns.names.iter().any(|known| known == name) {
                columns.names.push(name.to_owned());
            }
        }
        keys
    }

    /// Whether an argument names this table.
    pub(super) fn names_table(&self, entity: &Entity) -> bool {
        self.of_table(entity).is_some()
    }

    fn of_table(&self, entity: &Entity) -> Option<&KeyColumns> {
        if self.by_table.is_empty() {
            return None;
        }
        if let Some(schema) = &entity.schema
            && let Some(columns) = self.by_table.get(&format!("{schema}.{}", entity.table))
        {
            return Some(columns);
        }
        self.by_table.get(&entity.table)
    }

    /// The key columns of an entity. Their arguments then count as used.
    pub(super) fn of(&self, entity: &Entity) -> Option<&Vec<String>> {
        let of_any_table = self.of_any_table.as_ref().filter(|columns| !columns.names.is_empty());
        let columns = self.of_table(entity).or(of_any_table)?;
        columns.is_used.set(true);
        Some(&columns.names)
    }

    /// The arguments that applied to no change.
    pub(super) fn unused(&self) -> Vec<String> {
        let all = self.of_any_table.iter().chain(self.by_table.values());
        all.filter(|columns| !columns.is_used.get()).flat_map(|columns| columns.arguments.clone()).collect()
    }
}
