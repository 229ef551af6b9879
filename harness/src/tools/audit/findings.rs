//! What `audit` has found in one stream, as numbers and as lines for the user.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::tally::Tally;
use crate::model::escape::excerpt;
use crate::tools::streams::Id;

/// How many of a stream's entities are named.
const ENTITIES: usize = 8;

/// The result for one stream.
pub(super) struct AuditedStream {
    pub(super) key: Vec<u8>,
    pub(super) findings: Findings,
    pub(super) status: Status,
}

#[derive(PartialEq)]
pub(super) enum Status {
    Judged,
    /// Found by `SCAN`, but empty or written by another program.
    Skipped(&'static str),
    /// Not read to its end. The findings cover only the entries that were read.
    Unread(String),
}

#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub(crate) entries: u64,
    /// How many entries break a rule.
    pub(crate) faulty: u64,
    /// The layout that the entries were judged by, in words.
    pub(crate) layout: String,
    /// The number of entries for each `Op`.
    pub(crate) operations: [u64; 4],
    pub(crate) snapshot: u64,
    pub(crate) entities: BTreeMap<String, u64>,
    /// The first and the last id.
    pub(crate) span: Option<(Id, Id)>,
    pub(crate) repeats: u64,
    pub(crate) broken: BTreeMap<&'static str, Tally>,
    /// Things that may be wrong, but that a correct sink can also cause.
    pub(crate) notes: Vec<String>,
}

impl Findings {
    /// Labelled lines. `inferred` says whether the layout was inferred or given.
    pub(super) fn summary(&self, inferred: bool) -> Vec<(&'static str, String)> {
        let Some((first, last)) = self.span else { return Vec::new() };
        let mut operations: Vec<_> = self.operations().map(|(name, number)| format!("{number} {name}")).collect();
        operations.push(format!("{} in a snapshot", self.snapshot));
        let mut entities = Vec::new();
        for (name, number) in self.entities.iter().take(ENTITIES) {
            entities.push(format!("{} ({number})", excerpt(name, 80)));
        }
        if self.entities.len() > ENTITIES {
            entities.push(format!("{} more", self.entities.len() - ENTITIES));
        }
        let mut lines = vec![
            (if inferred { "inferred" } else { "given" }, self.layout.clone()),
            ("operations", operations.join(", ")),
            ("entities", entities.join(", ")),
            ("time span", format!("{} to {}", time(first), time(last))),
            ("repeats", format!("{} that a retry explains", self.repeats)),
        ];
        lines.extend(self.notes.iter().map(|note| ("note", note.clone())));
        lines
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = (&'static str, u64)> {
        ["insert", "update", "delete", "truncate"].into_iter().zip(self.operations)
    }
}

/// The time in an entry's id, or the id itself if it is not a valid time.
fn time(id: Id) -> String {
    if let Ok(ms) = i64::try_from(id.ms)
        && let Ok(time) = Timestamp::from_millisecond(ms)
    {
        return format!("{time:.3}");
    }
    id.to_string()
}
