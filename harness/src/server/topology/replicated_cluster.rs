//! A Redis Cluster whose three primaries have a replica each, and its failovers.
//!
//! On a busy machine, nodes with a short timeout take each other for dead. So the timeout is short only while the nodes
//! have something to find out, and only the replica that is meant to may fail over.

use redis::cmd;

use super::cluster;
use super::shard::{Shard, is_primary};
use crate::model::error::Stop;
use crate::server::{Node, START_LIMIT, info_field, poll_until};

const ALERT: &str = "1000";
const PATIENT: &str = "3600000";

pub(super) async fn form(nodes: &mut [Node], shards: &[Shard]) -> Result<(), Stop> {
    set_on_all(nodes, "cluster-node-timeout", ALERT).await?;
    cluster::join(nodes, shards).await?;
    for shard in shards {
        let id: String = nodes[shard.primary].call_unchecked(cmd("CLUSTER").arg("MYID")).await?;
        let replicate = cmd("CLUSTER").arg("REPLICATE").arg(id).clone();
        // It is refused until the two have met.
        let attached = poll_until(async || nodes[shard.replicas[0]].administer(&replicate).await.ok());
        attached.await.ok_or_else(|| too_slow("meet"))?;
    }
    settle(nodes, shards).await?;
    for shard in shards {
        shard.catch_up(nodes).await?;
    }
    Ok(())
}

/// Waits until every node knows the part of every other, and then makes them patient.
pub(super) async fn settle(nodes: &mut [Node], shards: &[Shard]) -> Result<(), Stop> {
    let settled = poll_until(async || {
        if !is_settled(nodes, shards).await? {
            set_on_all(nodes, "cluster-node-timeout", ALERT).await.ok()?;
            return None;
        }
        set_on_all(nodes, "cluster-node-timeout", PATIENT).await.ok()?;
        // A node that was taken for dead just now would stay so for hours.
        is_settled(nodes, shards).await?.then_some(())
    });
    settled.await.ok_or_else(|| too_slow("agree"))
}

async fn is_settled(nodes: &mut [Node], shards: &[Shard]) -> Option<bool> {
    let stopped = nodes.iter().filter(|node| node.is_stopped()).count();
    let replicas: usize = shards.iter().map(|shard| shard.replicas.len()).sum();
    for node in nodes.iter_mut().filter(|node| !node.is_stopped()) {
        let listing: String = node.call_unchecked(cmd("CLUSTER").arg("NODES")).await.ok()?;
        let mut known_replicas = 0;
        let mut doubted = 0;
        for flags in listing.lines().filter_map(|line| line.split(' ').nth(2)) {
            known_replicas += usize::from(flags.split(',').any(|flag| flag == "slave"));
            doubted += usize::from(flags.split(',').any(|flag| matches!(flag, "fail" | "fail?" | "handshake")));
        }
        if known_replicas != replicas || doubted != stopped {
            return Some(false);
        }
    }
    Some(cluster::is_agreed(nodes, shards).await)
}

/// Waits until every node has noticed that a primary has stopped, and so answers `CLUSTERDOWN`.
pub(super) async fn await_down(nodes: &mut [Node]) -> Result<(), Stop> {
    set_on_all(nodes, "cluster-node-timeout", ALERT).await?;
    let down = poll_until(async || {
        for node in nodes.iter_mut().filter(|node| !node.is_stopped()) {
            let info: String = node.call_unchecked(cmd("CLUSTER").arg("INFO")).await.ok()?;
            if info_field(&info, "cluster_state")? != "fail" {
                return None;
            }
        }
        Some(())
    });
    down.await.ok_or_else(|| too_slow("notice the failure"))
}

/// Lets the replica of a primary that has stopped be elected. Returns that replica.
pub(super) async fn replace_primary(nodes: &mut [Node], shard: &Shard) -> Result<usize, Stop> {
    let successor = shard.replicas[0];
    nodes[successor].set("cluster-replica-no-failover", "no").await?;
    set_on_all(nodes, "cluster-node-timeout", ALERT).await?;
    let elected = poll_until(async || is_primary(&mut nodes[successor]).await.then_some(()));
    elected.await.ok_or_else(|| too_slow("elect a primary"))?;
    set_on_all(nodes, "cluster-replica-no-failover", "yes").await?;
    Ok(successor)
}

/// `CLUSTER FAILOVER`. Returns the new primary.
pub(super) async fn hand_over(nodes: &mut [Node], shard: &Shard) -> Result<usize, Stop> {
    let successor = shard.replicas[0];
    nodes[successor].administer(cmd("CLUSTER").arg("FAILOVER")).await?;
    let elected = poll_until(async || is_primary(&mut nodes[successor]).await.then_some(()));
    elected.await.ok_or_else(|| too_slow("hand the slots over"))?;
    Ok(successor)
}

async fn set_on_all(nodes: &mut [Node], setting: &str, value: &str) -> Result<(), Stop> {
    for node in nodes.iter_mut().filter(|node| !node.is_stopped()) {
        node.set(setting, value).await?;
    }
    Ok(())
}

fn too_slow(what: &str) -> Stop {
    Stop::error(format!("the cluster's nodes did not {what} within {START_LIMIT:?}; on a busy machine, lower --jobs"))
}
