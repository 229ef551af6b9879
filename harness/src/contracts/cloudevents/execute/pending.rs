//! Asking Redis what a group has pending.

use std::collections::BTreeMap;

use redis::cmd;

use crate::contracts::cloudevents::record::Events;
use crate::model::error::Stop;
use crate::server::Node;

pub(super) struct PendingEntry {
    pub(super) id: String,
    pub(super) consumer: String,
}

/// A key with no such group has no pending entries.
pub(super) async fn pending_entries(node: &mut Node, stream: &str, group: &str) -> Result<Vec<PendingEntry>, Stop> {
    let rows: Vec<Vec<String>> = match node.call(cmd("XPENDING").arg(&[stream, group, "-", "+", "1000000"])).await {
        Err(error) if matches!(error.code(), Some("NOGROUP" | "WRONGTYPE")) => Vec::new(),
        rows => rows?,
    };
    let mut entries = Vec::new();
    for row in rows {
        if let [id, consumer, ..] = &row[..] {
            entries.push(PendingEntry { id: id.clone(), consumer: consumer.clone() });
        }
    }
    Ok(entries)
}

/// The consumer of each event that the group has pending in any stream, by the event's index.
pub(super) async fn pending_events(
    node: &mut Node,
    events: &Events,
    group: &str,
) -> Result<BTreeMap<usize, String>, Stop> {
    let mut consumers = BTreeMap::new();
    for stream in events.streams() {
        for entry in pending_entries(node, stream, group).await? {
            if let Some(index) = events.at(stream, &entry.id) {
                consumers.insert(index, entry.consumer);
            }
        }
    }
    Ok(consumers)
}
