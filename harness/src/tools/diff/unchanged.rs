//! What the expected changes of an entity show of the columns that some of them do not send.
//!
//! PostgreSQL does not log a large value that an update left alone. A sink may still write it, from a cache or a query.

use std::collections::{BTreeSet, HashMap};

use sinkcheck_reference::cdc::{Field, Op};

use super::canonical::{hash, of_columns, row_of};
use super::record::Record;
use super::side::Side;
use super::source::Source;
use super::spool::Spot;
use crate::tools::input::is_placeholder_text;

/// PostgreSQL keeps a value of up to 24 bytes in the row, and four of those are its header.
const ALWAYS_LOGGED_BYTES: usize = 20;

pub(super) enum Earlier<'s> {
    NoSuchColumn,
    /// The table may have the column, and no change shows its value in this row.
    Unknown,
    /// The last change of this row that has the column.
    Value(Box<Record<'s>>),
}

/// Whether PostgreSQL could have left this value out. JSON and arrays take more room than their text.
pub(super) fn could_be_large(text: &str) -> bool {
    text.len() > ALWAYS_LOGGED_BYTES || text.starts_with(['[', '{'])
}

/// The columns of an entity's changes.
#[derive(Default)]
pub(super) struct Survey {
    /// For each column, how many inserts and updates have its value.
    sent: HashMap<String, usize>,
    rows: usize,
    has_whole_row: bool,
    /// Those whose null may stand for NaN, or that an update may have taken from its old row.
    pub(super) doubtful: BTreeSet<String>,
    /// Those that can be spelled in more than one way.
    pub(super) typed: BTreeSet<String>,
}

impl Survey {
    pub(super) fn of(side: &Side, spots: &[Spot]) -> Self {
        let mut survey = Self::default();
        for spot in spots {
            let record = side.record(*spot);
            let fields = record.fields();
            let (Some(entry), Some(source)) = (record.decode(&fields, &mut Vec::new()), &record.source) else {
                continue;
            };
            survey.doubtful.extend(source.gaps.null_or_not_finite.iter().chain(&source.gaps.unchanged).cloned());
            survey.typed.extend(source.row_types().into_iter().map(|column| column.name));
            survey.has_whole_row |= entry.after.is_some() && !source.gaps.may_lack_columns;
            survey.rows += usize::from(entry.after.is_some());
            for column in entry.after.iter().flatten() {
                let is_sent = usize::from(is_sent(column, source));
                match survey.sent.get_mut(&*column.name) {
                    Some(count) => *count += is_sent,
                    None => drop(survey.sent.insert(column.name.to_string(), is_sent)),
                }
            }
        }
        survey
    }

    /// The columns that some change does not send.
    pub(super) fn unsent(&self) -> impl Iterator<Item = &String> {
        self.sent.iter().filter(|(_, count)| **count < self.rows).map(|(name, _)| name)
    }

    pub(super) fn rules_out(&self, column: &str) -> bool {
        self.has_whole_row && !self.sent.contains_key(column)
    }
}

fn is_sent(column: &Field<'_>, source: &Source<'_>) -> bool {
    let is_unchanged = source.gaps.unchanged.iter().any(|name| *name == column.name);
    !(is_unchanged && column.value.text().is_some_and(is_placeholder_text))
}

/// For each change and each column that it does not send, the last change of its row that sent it.
pub(super) struct Senders(HashMap<u64, Spot>);

impl Senders {
    pub(super) fn of(side: &Side, spots: &[Spot], survey: &Survey) -> Self {
        let unsent: Vec<_> = survey.unsent().collect();
        let mut senders = HashMap::new();
        // By the hash of a row and a column.
        let mut latest = HashMap::new();
        for spot in spots {
            let record = side.record(*spot);
            let fields = record.fields();
            let Some(entry) = record.decode(&fields, &mut Vec::new()) else { continue };
            let (Some(row), Some(source)) = (row_of(&entry), &record.source) else { continue };
            let key_names = entry.keys.iter().map(|key| &*key.name);
            let old_row = entry.before.as_ref().map_or(row, |before| of_columns(before, key_names));
            for name in &unsent {
                let earlier = latest.remove(&hash((old_row, name))).filter(|_| entry.op == Op::Update);
                let column = entry.after.iter().flatten().find(|column| column.name == **name);
                if column.is_some_and(|column| is_sent(column, source)) {
                    latest.insert(hash((row, name)), *spot);
                } else if let Some(earlier) = earlier {
                    latest.insert(hash((row, name)), earlier);
                    senders.insert(hash((spot, name.as_str())), earlier);
                }
            }
        }
        Self(senders)
    }

    pub(super) fn get(&self, change: Spot, column: &str) -> Option<Spot> {
        self.0.get(&hash((change, column))).copied()
    }
}
