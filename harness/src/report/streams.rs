//! What a report holds when entries were judged, and not scenarios.

use std::collections::BTreeMap;

use serde::Serialize;

/// The entries of one stream that break one rule.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Entries {
    pub(crate) stream: String,
    pub(crate) count: u64,
    pub(crate) first_ids: Vec<String>,
}

/// What one stream holds.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct StreamSummary {
    pub(crate) stream: String,
    pub(crate) entries: u64,
    /// How many of them break a rule.
    pub(crate) faulty: u64,
    pub(crate) layout: String,
    /// Whether the layout was inferred, and not given.
    pub(crate) inferred: bool,
    pub(crate) operations: BTreeMap<&'static str, u64>,
    pub(crate) snapshot: u64,
    pub(crate) entities: BTreeMap<String, u64>,
    pub(crate) first_id: String,
    pub(crate) last_id: String,
    /// How many entries a retry explains.
    pub(crate) repeats: u64,
    pub(crate) notes: Vec<String>,
    /// The same for people: labels and texts, which are safe to print.
    #[serde(skip)]
    pub(crate) lines: Vec<(&'static str, String)>,
}
