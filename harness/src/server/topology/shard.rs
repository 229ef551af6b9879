//! A primary with its replicas, and the replication between them.

use redis::cmd;

use crate::model::error::Stop;
use crate::server::ownership::HarnessUser;
use crate::server::{Node, START_LIMIT, info_field, poll_until};

/// Its servers are given by their positions in the topology.
#[derive(Clone, Default)]
pub(super) struct Shard {
    pub(super) primary: usize,
    pub(super) replicas: Vec<usize>,
    /// Former primaries that were killed, and can be started again.
    pub(super) killed: Vec<usize>,
}

impl Shard {
    pub(super) fn new(primary: usize, replicas: &[usize]) -> Self {
        Self { primary, replicas: replicas.to_vec(), killed: Vec::new() }
    }

    /// Records that a replica has become the primary. The old primary is a replica, unless it has stopped.
    pub(super) fn promote(&mut self, replica: usize, nodes: &[Node]) {
        self.replicas.retain(|other| *other != replica);
        if !nodes[self.primary].is_stopped() {
            self.replicas.push(self.primary);
        }
        self.primary = replica;
    }

    /// Tells a server to replicate the primary. In a cluster, the nodes arrange that themselves.
    pub(super) async fn attach(&self, nodes: &mut [Node], replica: usize) -> Result<(), Stop> {
        let port = nodes[self.primary].replication_port();
        nodes[replica].administer(cmd("REPLICAOF").arg("127.0.0.1").arg(port)).await
    }

    /// Waits until each replica follows the primary, and has every write that the primary has now.
    pub(super) async fn catch_up(&self, nodes: &mut [Node]) -> Result<(), Stop> {
        let caught_up = poll_until(async || self.is_caught_up(nodes).await.filter(|is_caught_up| *is_caught_up));
        match caught_up.await {
            Some(_) => Ok(()),
            None => Err(Stop::error(format!("the replicas did not catch up within {START_LIMIT:?}"))),
        }
    }

    async fn is_caught_up(&self, nodes: &mut [Node]) -> Option<bool> {
        let port = nodes[self.primary].replication_port().to_string();
        let of_primary = nodes[self.primary].info("replication").await.ok()?;
        let goal: u64 = info_field(&of_primary, "master_repl_offset")?.parse().ok()?;
        let mut is_caught_up = of_primary.matches("state=online").count() >= self.replicas.len();
        for replica in &self.replicas {
            let info = nodes[*replica].info("replication").await.ok()?;
            is_caught_up &= info_field(&info, "master_port")? == port
                && info_field(&info, "master_link_status")? == "up"
                && info_field(&info, "master_failover_state")? == "no-failover"
                && info_field(&info, "slave_repl_offset")?.parse::<u64>().ok()? >= goal;
        }
        Some(is_caught_up)
    }

    /// The replicas lose their link, and cannot sign in again until [`allow_replication`].
    pub(super) async fn cut_replication(&self, nodes: &mut [Node]) -> Result<(), Stop> {
        for replica in &self.replicas {
            nodes[*replica].set("masterauth", "wrong").await?;
            nodes[*replica].administer(cmd("CLIENT").arg("KILL").arg("TYPE").arg("master")).await?;
        }
        Ok(())
    }
}

/// Lets a server sign in to a primary as the harness, whatever is done to the program's user. A restart forgets this.
pub(super) async fn allow_replication(node: &mut Node) -> Result<(), Stop> {
    let HarnessUser { name, password } = HarnessUser::get();
    node.set("masteruser", name).await?;
    node.set("masterauth", password).await
}

pub(super) async fn is_primary(node: &mut Node) -> bool {
    node.info("replication").await.is_ok_and(|info| info_field(&info, "role") == Some("master"))
}
