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

/// How one stream compares with what is expected of it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct StreamComparison {
    pub(crate) stream: String,
    pub(crate) same: u64,
    pub(crate) missing: u64,
    pub(crate) extra: u64,
    pub(crate) changed: u64,
    pub(crate) out_of_order: u64,
    /// How many changes of one side were trimmed away on the other.
    pub(crate) not_verified: u64,
    /// How many entries the evidence cannot judge.
    pub(crate) undecided: u64,
    /// How many entries a retry explains, on both sides together.
    pub(crate) repeats: u64,
    /// In how many entries each column or piece of metadata is changed.
    pub(crate) changed_parts: BTreeMap<String, u64>,
    /// The first differences of each kind.
    pub(crate) examples: Vec<Example>,
    pub(crate) notes: Vec<String>,
}

/// One change that differs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Example {
    pub(crate) kind: &'static str,
    /// Its operation, entity and key.
    pub(crate) change: String,
    /// Where it is on each side: an entry's id, or `change N` of a file.
    pub(crate) expected_at: Option<String>,
    pub(crate) actual_at: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) values: Vec<ValueDifference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) detail: Option<String>,
}

/// A column or a piece of metadata, and what each side holds there, shortened and safe to print.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ValueDifference {
    pub(crate) part: String,
    /// What `--ignore` calls the part, if it can leave it out.
    #[serde(skip)]
    pub(crate) path: Option<String>,
    pub(crate) expected: String,
    pub(crate) actual: String,
}
