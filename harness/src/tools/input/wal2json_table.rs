//! What the earlier events of wal2json have shown of one table. It fills in what a later event leaves out.

use std::collections::HashSet;

use sinkcheck_reference::cdc::{Change, Column, Op, Value};

#[derive(Default)]
pub(super) struct Table {
    /// The columns of its last whole row.
    columns: Vec<String>,
    /// The columns of its replica identity, unless that is the whole row.
    identity: Vec<String>,
    has_full_identity: bool,
    /// The columns that have been null, and so may be missing from a whole old row.
    nullable: HashSet<String>,
    /// The columns that have held a number in quotes, and so would show NaN.
    quoted: HashSet<String>,
}

impl Table {
    pub(super) fn add_quoted(&mut self, column: &str) {
        self.quoted.insert(column.to_owned());
    }

    pub(super) fn was_quoted(&self, column: &str) -> bool {
        self.quoted.contains(column)
    }

    /// An update leaves out each large column that did not change. This takes those that the old row has from there,
    /// adds their names to `restored`, and returns the names of the others, as far as earlier rows have shown them.
    pub(super) fn complete(&mut self, change: &mut Change, restored: &mut Vec<String>) -> Vec<String> {
        let old = change.before.as_deref().unwrap_or_default();
        let mut left_out = Vec::new();
        if let Some(row) = &mut change.after {
            if change.op == Op::Update && !is_subsequence(names(old), names(row)) {
                self.restore(row, old, restored);
            }
            if !names(row).eq(&self.columns) {
                if change.op == Op::Update && is_subsequence(names(row), self.columns.iter()) {
                    left_out.extend(self.columns.iter().filter(|name| find(row, name).is_none()).cloned());
                } else {
                    self.columns = names(row).cloned().collect();
                }
            }
        }
        left_out
    }

    /// The columns that identify a row, if this change or an earlier one shows them.
    pub(super) fn identity(&mut self, change: &Change, omits_old_nulls: bool) -> &[String] {
        let nulls = change.after.iter().flatten().filter(|column| omits_old_nulls && column.value.is_null());
        self.nullable.extend(nulls.map(|column| column.name.clone()));
        if let Some(old) = &change.before {
            self.identity = names(old).cloned().collect();
        }
        // A delete may have come before the first whole row. One column is more likely to be the key than all of a row.
        self.has_full_identity |= self.identity.len() > 1
            && !self.columns.is_empty()
            && self.columns.iter().all(|name| self.identity.contains(name) || self.nullable.contains(name));
        // A column of the identity may have been renamed or dropped since.
        let is_outdated =
            change.after.as_ref().is_some_and(|row| self.identity.iter().any(|key| find(row, key).is_none()));
        if self.has_full_identity || is_outdated {
            self.identity.clear();
        }
        &self.identity
    }

    fn restore(&self, row: &mut Vec<Column>, old: &[Column], restored: &mut Vec<String>) {
        let mut next = 0;
        for column in old {
            let found = names(row).position(|name| *name == column.name);
            if found.is_none() {
                row.insert(next, column.clone());
                restored.push(column.name.clone());
            }
            next = found.unwrap_or(next) + 1;
        }
        // The old row of format 1 has no nulls, so it does not always show where a column belongs.
        if names(row).all(|name| self.columns.contains(name)) {
            row.sort_by_cached_key(|column| self.columns.iter().position(|name| *name == column.name));
        }
    }
}

fn names(row: &[Column]) -> impl Iterator<Item = &String> {
    row.iter().map(|column| &column.name)
}

pub(super) fn find<'r>(row: &'r [Column], name: &str) -> Option<&'r Value> {
    row.iter().find(|column| column.name == name).map(|column| &column.value)
}

fn is_subsequence<'n>(mut part: impl Iterator<Item = &'n String>, mut whole: impl Iterator<Item = &'n String>) -> bool {
    part.all(|name| whole.any(|other| other == name))
}
