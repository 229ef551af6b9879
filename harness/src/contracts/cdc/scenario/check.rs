//! The checks that depend on `cdc`'s format.

use crate::contracts::cdc::golden::Expected;

pub(crate) enum Check {
    LastEntry(EntryCheck),
    /// The names of the last entry's fields, in order.
    FieldNames(Vec<String>),
    Rows {
        stream: String,
        rows: Vec<ExpectedRow>,
    },
    DifferentNodes(Vec<String>),
    Golden,
    /// As `Golden`, with a page that is drafted for this run and not stored.
    Encoder,
}

/// A check of one value in the last entry.
pub(crate) enum EntryCheck {
    Field {
        name: String,
        expected: Expected,
    },
    /// In the JSON layout, by a dotted path, with JSON text.
    Member {
        path: String,
        expected: Expected,
    },
    /// The same, in a field of either layout that holds JSON.
    MemberOfField {
        field: String,
        path: String,
        expected: Expected,
    },
    /// One of the metadata names, in either layout, with flat text.
    Metadata {
        name: &'static str,
        expected: Expected,
    },
    /// The column `v` is as it was sent.
    WholeValue,
}

pub(crate) struct ExpectedRow {
    /// The value of its key `id`, or `truncate`.
    pub(crate) id: String,
    pub(crate) is_optional: bool,
}
