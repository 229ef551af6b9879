//! What a user must be told about the input: what was skipped, and where it says less than the database knew.

use std::collections::BTreeMap;

use sinkcheck_reference::cdc::Entity;

use crate::model::escape::excerpt;
use crate::model::wording::count;

/// What is reported on standard error once the input has been read.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    /// How many events of each kind held no change.
    pub(crate) skipped: BTreeMap<&'static str, usize>,
    /// The first table for which neither the input nor `--key` names key columns.
    pub(crate) keyless: Option<String>,
    /// The arguments of `--key` that applied to no change.
    pub(crate) unused_keys: Vec<String>,
    /// How often each caveat applied, and to which column first.
    pub(super) caveats: BTreeMap<Caveat, (usize, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Caveat {
    Placeholder,
    LeftOut,
    NullOrNotFinite,
    NullKey,
    ChangedKey,
    KeyFromIdentity,
    NoType,
    NoTruncates,
}

impl Notes {
    pub(super) fn add(&mut self, caveat: Caveat, entity: &Entity, column: &str) {
        let place = || excerpt(&format!("{}.{column}", entity.table), 80);
        self.caveats.entry(caveat).or_insert_with(|| (0, place())).0 += 1;
    }

    /// Whether the input is in a format that cannot show a truncate.
    pub(crate) fn lacks_truncates(&self) -> bool {
        self.caveats.contains_key(&Caveat::NoTruncates)
    }

    /// One line for each way in which the changes may differ from what the database did.
    pub(crate) fn caveats(&self) -> impl Iterator<Item = String> {
        self.caveats.iter().map(|(caveat, (number, place))| {
            let counted = |one, many, rest| format!("{} {rest} (first: {place})", count(*number, one, many));
            let (fact, advice) = match caveat {
                Caveat::Placeholder => (
                    counted("value is", "values are", "Debezium's placeholder for an unchanged large column, not data"),
                    "with REPLICA IDENTITY FULL, PostgreSQL sends the value",
                ),
                Caveat::LeftOut => (
                    counted("unchanged large value is", "unchanged large values are", "left out of updates"),
                    "with REPLICA IDENTITY FULL, PostgreSQL sends the value",
                ),
                Caveat::NullOrNotFinite => (
                    counted("null", "nulls", "may stand for NaN or an infinity"),
                    "wal2json tells them apart only with numeric-data-types-as-string, from version 2.6",
                ),
                Caveat::NullKey => (
                    counted("delete has", "deletes have", "a null key column"),
                    "PostgreSQL sends only the columns of the table's REPLICA IDENTITY",
                ),
                Caveat::ChangedKey => (
                    counted("update changes", "updates change", "a key"),
                    "an entry shows the old key only with includeBeforeImage",
                ),
                Caveat::KeyFromIdentity => (
                    format!("key columns were taken from the replica identity (first: {place})"),
                    "inserts do not have it, so capture with include-pk, or use --key",
                ),
                Caveat::NoType => (
                    counted("value has", "values have", "no type"),
                    "without wal2json's include-types, times, arrays and bytea stay text",
                ),
                Caveat::NoTruncates => {
                    ("wal2json's format 1 leaves out truncates".into(), "format-version 2 includes them")
                }
            };
            format!("note: {fact}; {advice}")
        })
    }
}
