//! A primary and two replicas, which three real Sentinels watch. Each is known to the others by the port of its tap.
//!
//! On a busy machine, Sentinels with a short timeout fail over when nothing is wrong, and split their votes. So they wait
//! for an hour. For a planned fault only, one of them gets a short timeout, and the others vote for it.

use std::collections::HashMap;

use redis::{Cmd, cmd};

use super::shard::{Shard, is_primary};
use crate::model::error::Stop;
use crate::server::ownership::HarnessUser;
use crate::server::{Node, START_LIMIT, info_field, poll_until};

/// The name under which the Sentinels know the primary.
pub(crate) const SERVICE: &str = "sinkcheck";
/// They are the first servers of the topology.
pub(super) const SENTINELS: usize = 3;

const PATIENT: &str = "quorum 2 down-after-milliseconds 3600000";
/// Sentinel learns of a change only as often as it asks. Asking this often all the time would slow the taps down.
const QUICK_PERIODS: &str = "info-period 200 ping-period 200 publish-period 200 ask-period 100";
const USUAL_PERIODS: &str = "info-period 10000 ping-period 1000 publish-period 2000 ask-period 1000";

pub(super) async fn form(nodes: &mut [Node], shard: &Shard) -> Result<(), Stop> {
    for replica in &shard.replicas {
        shard.attach(nodes, *replica).await?;
    }
    shard.catch_up(nodes).await?;
    let port = nodes[shard.primary].replication_port();
    let HarnessUser { name, password } = HarnessUser::get();
    // A Sentinel that has not run for two seconds would otherwise do nothing for thirty.
    tell_all(nodes, &format!("DEBUG tilt-trigger 3600000 {QUICK_PERIODS}")).await?;
    tell_all(nodes, &format!("MONITOR {SERVICE} 127.0.0.1 {port} 2")).await?;
    tell_all(nodes, &format!("SET {SERVICE} auth-user {name} auth-pass {password}")).await?;
    tell_all(nodes, &format!("SET {SERVICE} {PATIENT} failover-timeout 4000 parallel-syncs 2")).await?;
    let formed = poll_until(async || {
        for sentinel in &mut nodes[..SENTINELS] {
            let view = view(sentinel).await?;
            if view.get("num-slaves")? != "2" || view.get("num-other-sentinels")? != "2" {
                return None;
            }
        }
        Some(())
    });
    formed.await.ok_or_else(|| too_slow("find each other"))?;
    tell_all(nodes, &format!("DEBUG {USUAL_PERIODS}")).await
}

/// Has the Sentinels notice that the primary has stopped. Returns the replica that they have promoted.
pub(super) async fn replace_primary(nodes: &mut [Node], shard: &Shard) -> Result<usize, Stop> {
    let leader = wake_leader(nodes).await?;
    let old_port = nodes[shard.primary].replication_port();
    // Sentinel promotes no replica whose link has been down for ten times the timeout.
    let info = nodes[shard.replicas[0]].info("replication").await?;
    let seconds_down: u64 =
        info_field(&info, "master_link_down_since_seconds").and_then(|it| it.parse().ok()).unwrap_or(0);
    let timeout = 700 + 150 * seconds_down;
    nodes[leader].administer(&command(&format!("SET {SERVICE} quorum 1 down-after-milliseconds {timeout}"))).await?;
    let promoted = poll_until(async || primary_port(&mut nodes[leader]).await.filter(|port| *port != old_port));
    promoted.await.ok_or_else(|| too_slow("promote a replica"))?;
    nodes[leader].administer(&command(&format!("SET {SERVICE} {PATIENT}"))).await?;
    await_switch(nodes, shard).await
}

/// `SENTINEL FAILOVER`. It loses what the old primary takes meanwhile, so writes must be held. Returns the new primary.
pub(super) async fn hand_over(nodes: &mut [Node], shard: &Shard) -> Result<usize, Stop> {
    let leader = wake_leader(nodes).await?;
    let old_port = nodes[shard.primary].replication_port().to_string();
    let promoted = poll_until(async || {
        let view = view(&mut nodes[leader]).await?;
        if *view.get("port")? != old_port {
            return Some(());
        }
        // A Sentinel with no fresh news of a replica refuses this, or gives it up and does not try again.
        if !view.get("flags")?.contains("failover_in_progress") {
            let _ = nodes[leader].administer(&command(&format!("FAILOVER {SERVICE}"))).await;
        }
        None
    });
    promoted.await.ok_or_else(|| too_slow("promote a replica"))?;
    await_switch(nodes, shard).await
}

/// Waits until every Sentinel names the same replica as the primary, and no other server takes writes.
async fn await_switch(nodes: &mut [Node], shard: &Shard) -> Result<usize, Stop> {
    let switched = poll_until(async || {
        let successor = agreed_primary(nodes).await.filter(|node| shard.replicas.contains(node))?;
        let old = &mut nodes[shard.primary];
        if !old.is_stopped() && !old.info("replication").await.ok()?.contains("role:slave") {
            return None;
        }
        is_primary(&mut nodes[successor]).await.then_some(successor)
    });
    let Some(successor) = switched.await else {
        return Err(too_slow(&format!("agree on a new primary ({})", describe(nodes).await)));
    };
    tell_all(nodes, &format!("DEBUG {USUAL_PERIODS}")).await?;
    Ok(successor)
}

/// The server that every Sentinel names, unless one of them is in the middle of a failover.
pub(super) async fn agreed_primary(nodes: &mut [Node]) -> Option<usize> {
    let mut ports = Vec::new();
    for sentinel in nodes[..SENTINELS].iter_mut().filter(|sentinel| !sentinel.is_stopped()) {
        let view = view(sentinel).await?;
        if view.get("flags")?.contains("failover_in_progress") {
            return None;
        }
        ports.push(view.get("port")?.parse::<u16>().ok()?);
    }
    ports.dedup();
    nodes.iter().position(|node| ports == [node.replication_port()])
}

/// Whom each server takes for the primary.
async fn describe(nodes: &mut [Node]) -> String {
    let mut beliefs = Vec::new();
    for (position, node) in nodes.iter_mut().enumerate().filter(|(_, node)| !node.is_stopped()) {
        if position < SENTINELS {
            beliefs.push(format!("a Sentinel names {}", primary_port(node).await.unwrap_or_default()));
        } else {
            let info = node.info("replication").await.unwrap_or_default();
            beliefs.push(format!(
                "{} follows {}",
                node.replication_port(),
                info_field(&info, "master_port").unwrap_or("none")
            ));
        }
    }
    beliefs.join(", ")
}

/// What a client would be told.
async fn primary_port(sentinel: &mut Node) -> Option<u16> {
    let question = command(&format!("GET-MASTER-ADDR-BY-NAME {SERVICE}"));
    let (_, port): (String, u16) = sentinel.call_unchecked(&question).await.ok()?;
    Some(port)
}

async fn view(sentinel: &mut Node) -> Option<HashMap<String, String>> {
    sentinel.call_unchecked(&command(&format!("MASTER {SERVICE}"))).await.ok()
}

/// Chooses the Sentinel that makes a failover. It is not the first, which most clients ask, so they have to wait for the news.
///
/// Only it gets short periods. A Sentinel undoes a promotion that it has not heard of within four of its periods.
async fn wake_leader(nodes: &mut [Node]) -> Result<usize, Stop> {
    let leader = nodes[..SENTINELS].iter().rposition(|sentinel| !sentinel.is_stopped()).unwrap_or_default();
    nodes[leader].administer(&command(&format!("DEBUG {QUICK_PERIODS}"))).await?;
    Ok(leader)
}

async fn tell_all(nodes: &mut [Node], words: &str) -> Result<(), Stop> {
    for sentinel in nodes[..SENTINELS].iter_mut().filter(|sentinel| !sentinel.is_stopped()) {
        sentinel.administer(&command(words)).await?;
    }
    Ok(())
}

fn command(words: &str) -> Cmd {
    cmd("SENTINEL").arg(Vec::from_iter(words.split(' '))).clone()
}

fn too_slow(what: &str) -> Stop {
    Stop::error(format!("the Sentinels did not {what} within {START_LIMIT:?}; on a busy machine, lower --jobs"))
}
