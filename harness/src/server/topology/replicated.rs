//! One primary with a replica, behind one address, as a managed service has them. A failover moves the address.

use redis::cmd;

use super::shard::{Shard, allow_replication};
use crate::model::error::Stop;
use crate::server::Node;

pub(super) async fn start(nodes: &mut [Node], shard: &mut Shard) -> Result<(), Stop> {
    const REPLICA: usize = 1;
    for node in nodes.iter_mut() {
        allow_replication(node).await?;
    }
    shard.attach(nodes, REPLICA).await?;
    shard.replicas.push(REPLICA);
    shard.catch_up(nodes).await
}

/// The replica must have caught up. Returns the new primary.
///
/// Redis's `FAILOVER` would wait a second or more for news of that, in which a program whose commands are held may time out.
pub(super) async fn hand_over(nodes: &mut [Node], shard: &Shard) -> Result<usize, Stop> {
    // A restart has made the primary forget its settings.
    allow_replication(&mut nodes[shard.primary]).await?;
    let successor = replace_primary(nodes, shard).await?;
    Shard::new(successor, &[]).attach(nodes, shard.primary).await?;
    Ok(move_address(nodes, shard))
}

/// The address moves first, so that it is not left to chance whether the program finds it closed.
pub(super) async fn kill_primary(nodes: &mut [Node], shard: &Shard) -> Result<(), Stop> {
    move_address(nodes, shard);
    nodes[0].tap.cut_all().await;
    nodes[shard.primary].stop().await
}

/// Returns the new primary.
pub(super) async fn replace_primary(nodes: &mut [Node], shard: &Shard) -> Result<usize, Stop> {
    let successor = shard.replicas[0];
    nodes[successor].administer(cmd("REPLICAOF").arg("NO").arg("ONE")).await?;
    Ok(successor)
}

fn move_address(nodes: &[Node], shard: &Shard) -> usize {
    let successor = shard.replicas[0];
    nodes[0].tap.redirect(nodes[successor].owner.clone());
    successor
}
