//! A `write` of the adapter protocol. Values stay as the source's text, so that none passes through the reference.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    pub(super) schema: Option<String>,
    pub(super) table: String,
    pub(super) keys: Vec<String>,
    pub(super) stream_key: Option<String>,
    pub(super) pipeline_batch_size: Option<i64>,
    pub(super) key_mapping: Option<Mapping>,
}

#[derive(Clone, Default, Deserialize)]
pub(super) struct Mapping {
    pub(super) prefix: Option<String>,
    pub(super) suffix: Option<String>,
    pub(super) separator: Option<String>,
    pub(super) keys: Option<Vec<String>>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Change {
    pub(super) op: String,
    pub(super) snapshot: bool,
    pub(super) transaction: Option<Transaction>,
    pub(super) snapshot_transaction: Option<Transaction>,
    pub(super) before: Option<Vec<Column>>,
    pub(super) after: Option<Vec<Column>>,
}

impl Change {
    /// The image that holds its key columns.
    pub(super) fn row(&self) -> &[Column] {
        if self.op == "delete" { &self.before } else { &self.after }.as_deref().unwrap_or_default()
    }

    pub(super) fn source_time(&self) -> Option<i64> {
        self.transaction.as_ref()?.ts_ms
    }
}

#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct Transaction {
    pub(super) id: String,
    pub(super) ts_ms: Option<i64>,
}

/// A row's column, a map's member or, with no name, an array's element.
#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct Column {
    #[serde(default)]
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) value: Value,
}

impl Column {
    pub(super) fn is_null(&self) -> bool {
        self.value.is_null()
    }

    pub(super) fn text(&self) -> &str {
        self.value.as_str().unwrap_or_default()
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_matches([' ', '\t', '\r', '\n']).is_empty()
}
