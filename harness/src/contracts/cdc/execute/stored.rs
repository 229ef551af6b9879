//! Reading the streams from the servers.

use std::collections::HashSet;

use crate::contract::ScenarioContext;
use crate::contract::shared::changes::execute::Prepared;
use crate::contracts::cdc::compare::Streams;
use crate::model::error::Stop;
use crate::model::escape::quote;

/// Every stream on every node. A key of another type, or in another database than the sink's, fails here.
pub(super) async fn read_streams(
    context: &mut ScenarioContext,
    sink_database: u32,
    prepared: &Prepared,
) -> Result<Streams, Stop> {
    context.settle().await?;
    let mut streams = Streams::default();
    for node in context.servers.nodes_mut() {
        for database in node.databases() {
            node.select(database).await?;
            for key in node.keys().await? {
                if database != sink_database {
                    let message = format!("the key {} is in database {database}, not {sink_database}", quote(key));
                    return Err(Stop::broke("CONN-4", message));
                }
                if let Some(entries) = node.entries(&key).await? {
                    streams.add(key, entries, prepared);
                } else if !prepared.is_string(&key) {
                    let message = format!("the sink created the key {}, which is not a stream", quote(key));
                    return Err(Stop::broke("TRIM-6", message));
                }
            }
        }
    }
    Ok(streams)
}

pub(super) async fn require_different_nodes(context: &mut ScenarioContext, keys: &[String]) -> Result<(), Stop> {
    let mut owners = HashSet::new();
    for key in keys {
        if !owners.insert(context.servers.owner_of(key.as_bytes()).await?) {
            return Err(Stop::error(format!("the scenario's stream {} shares its node with another", quote(key))));
        }
    }
    Ok(())
}
