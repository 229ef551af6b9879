//! A primary with a real replica, and a failover to it.

use redis::cmd;

use crate::model::error::Stop;
use crate::server::ownership::HarnessUser;
use crate::server::{Node, START_LIMIT, info_field, poll_until};

/// The positions of the two servers, by their parts before a failover.
const PRIMARY: usize = 0;
const REPLICA: usize = 1;

pub(super) async fn start(nodes: &mut [Node]) -> Result<(), Stop> {
    let port = nodes[PRIMARY].peer_port;
    allow_replication(nodes).await?;
    nodes[REPLICA].administer(cmd("REPLICAOF").arg("127.0.0.1").arg(port)).await?;
    wait_for_link(nodes, PRIMARY, REPLICA).await
}

/// Returns the position of the new primary. Redis's `FAILOVER` holds writes back until the replica has caught up.
pub(super) async fn fail_over(nodes: &mut [Node]) -> Result<usize, Stop> {
    // A restart has made the primary forget its settings.
    allow_replication(nodes).await?;
    wait_for_link(nodes, PRIMARY, REPLICA).await?;
    nodes[PRIMARY].administer(&cmd("FAILOVER")).await?;
    wait_for_link(nodes, REPLICA, PRIMARY).await?;
    nodes[PRIMARY].tap.redirect(nodes[REPLICA].owner.clone());
    Ok(REPLICA)
}

async fn allow_replication(nodes: &mut [Node]) -> Result<(), Stop> {
    let HarnessUser { name, password } = HarnessUser::get();
    for node in nodes {
        for (setting, value) in [("masteruser", *name), ("masterauth", password), ("repl-diskless-sync", "no")] {
            node.administer(cmd("CONFIG").arg("SET").arg(setting).arg(value)).await?;
        }
    }
    Ok(())
}

async fn wait_for_link(nodes: &mut [Node], primary: usize, replica: usize) -> Result<(), Stop> {
    let linked = poll_until(async || {
        let of_replica = nodes[replica].info("replication").await.ok()?;
        let of_primary = nodes[primary].info("replication").await.ok()?;
        let is_linked = info_field(&of_replica, "master_link_status")? == "up"
            && info_field(&of_replica, "master_failover_state")? == "no-failover"
            && info_field(&of_primary, "slave0")?.contains("state=online");
        is_linked.then_some(())
    });
    linked.await.ok_or_else(|| Stop::error(format!("the replica did not catch up within {START_LIMIT:?}")))
}
