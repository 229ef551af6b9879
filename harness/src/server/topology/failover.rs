//! Taking a primary away, and replacing it. Each layout does that in its own way, and this file chooses it.

use super::shard::{allow_replication, is_primary};
use super::{Layout, Topology, replicated, replicated_cluster, sentinel};
use crate::model::error::Stop;

/// One primary with its replicas, as [`Topology::shard`] and [`Topology::another_shard`] give it.
pub(crate) struct Failover<'a> {
    pub(super) topology: &'a mut Topology,
    pub(super) shard: usize,
}

impl Failover<'_> {
    pub(crate) fn replicas(&self) -> usize {
        self.topology.shards[self.shard].replicas.len()
    }

    /// Waits until the replicas have every write. The program's writes must be held.
    pub(crate) async fn catch_up(&mut self) -> Result<(), Stop> {
        self.topology.shards[self.shard].catch_up(&mut self.topology.nodes).await
    }

    /// From now on the replicas fall behind, until the primary is killed.
    pub(crate) async fn cut_replication(&mut self) -> Result<(), Stop> {
        self.topology.tap().note("the replicas lose their link to the primary");
        self.topology.shards[self.shard].cut_replication(&mut self.topology.nodes).await
    }

    /// Its connections are closed, and new ones are refused. Behind one address they reach the replica, so the program's
    /// commands must be held until that has taken over.
    pub(crate) async fn kill_primary(&mut self) -> Result<(), Stop> {
        self.topology.tap().note("a primary is killed");
        let Topology { nodes, shards, layout, .. } = self.topology;
        let shard = &mut shards[self.shard];
        if matches!(layout, Layout::Replicated { .. }) {
            replicated::kill_primary(nodes, shard).await?;
        } else {
            nodes[shard.primary].kill().await?;
        }
        shard.killed.push(shard.primary);
        for replica in &shard.replicas {
            allow_replication(&mut nodes[*replica]).await?;
        }
        Ok(())
    }

    /// It keeps its connections and accepts new ones, but never answers again.
    pub(crate) async fn freeze_primary(&mut self) -> Result<(), Stop> {
        let primary = self.topology.shards[self.shard].primary;
        self.topology.tap().note("the primary freezes");
        self.topology.nodes[primary].freeze().await
    }

    /// In a cluster, waits until the stopped primary has made every node refuse commands.
    pub(crate) async fn await_cluster_down(&mut self) -> Result<(), Stop> {
        replicated_cluster::await_down(&mut self.topology.nodes).await
    }

    /// Lets a replica take the place of a primary that has stopped, and waits until every server knows.
    pub(crate) async fn replace_primary(&mut self) -> Result<(), Stop> {
        let Topology { nodes, shards, layout, .. } = self.topology;
        let shard = &shards[self.shard];
        let successor = match layout {
            Layout::Sentinel => sentinel::replace_primary(nodes, shard).await?,
            Layout::ReplicatedCluster => replicated_cluster::replace_primary(nodes, shard).await?,
            _ => replicated::replace_primary(nodes, shard).await?,
        };
        self.promote(successor).await
    }

    /// A planned failover, after which the old primary is a replica. The program's writes must be held.
    pub(crate) async fn hand_over(&mut self) -> Result<(), Stop> {
        self.catch_up().await?;
        let Topology { nodes, shards, layout, .. } = self.topology;
        let shard = &shards[self.shard];
        let successor = match layout {
            Layout::Sentinel => sentinel::hand_over(nodes, shard).await?,
            Layout::ReplicatedCluster => replicated_cluster::hand_over(nodes, shard).await?,
            _ => replicated::hand_over(nodes, shard).await?,
        };
        self.promote(successor).await
    }

    async fn promote(&mut self, successor: usize) -> Result<(), Stop> {
        self.topology.shards[self.shard].promote(successor, &self.topology.nodes);
        self.topology.tap().note("a replica has become the primary");
        self.settle().await
    }

    async fn settle(&mut self) -> Result<(), Stop> {
        self.topology.label_taps();
        let Topology { nodes, shards, layout, .. } = self.topology;
        if *layout == Layout::ReplicatedCluster {
            replicated_cluster::settle(nodes, shards).await?;
        }
        shards[self.shard].catch_up(nodes).await?;
        // A Sentinel closes every connection of a server whose part it changes.
        for node in nodes {
            node.disconnect();
        }
        Ok(())
    }

    /// Whether the server at the program's first address is one that was killed.
    pub(crate) fn has_killed_first_address(&self) -> bool {
        self.topology.shards[self.shard].killed.contains(&0) && self.topology.has_several_addresses()
    }

    pub(super) async fn bring_back(&mut self, password: Option<&str>) -> Result<(), Stop> {
        while let Some(killed) = self.topology.shards[self.shard].killed.pop() {
            let Topology { nodes, shards, layout, .. } = self.topology;
            nodes[killed].start_again(&[]).await?;
            nodes[killed].wait_until_loaded().await?;
            nodes[killed].prepare_for_program(password).await?;
            allow_replication(&mut nodes[killed]).await?;
            // Otherwise it would be chance whether Sentinel's next failover leads back to an address that a client has kept.
            nodes[killed].set("replica-priority", 200).await?;
            if *layout != Layout::ReplicatedCluster {
                shards[self.shard].attach(nodes, killed).await?;
            }
            shards[self.shard].replicas.push(killed);
            self.settle().await?;
            self.topology.nodes[killed].tap.come_up().map_err(Stop::error)?;
        }
        Ok(())
    }
}

/// Whether the servers have made exactly the failovers that were planned. After any other, a loss proves nothing.
pub(super) async fn is_as_planned(topology: &mut Topology) -> bool {
    let Topology { nodes, shards, layout, .. } = topology;
    for shard in shards.iter() {
        if !nodes[shard.primary].is_stopped() && !is_primary(&mut nodes[shard.primary]).await {
            return false;
        }
    }
    *layout != Layout::Sentinel || sentinel::agreed_primary(nodes).await == Some(shards[0].primary)
}
