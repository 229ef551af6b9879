//! Moving a slot from one node of a cluster to another, in steps between which a client can be watched.

use redis::cmd;
use sinkcheck_reference::connection::Error;

use super::{Layout, Topology, cluster};
use crate::server::Node;
use crate::server::ownership::HarnessUser;

/// A slot that is on its way. Until the migration is finished, its owner answers `ASK` for the keys that have moved.
pub(crate) struct Migration {
    slot: u16,
    from: usize,
    to: usize,
}

impl Migration {
    /// Starts to move the slot of this key to the next node, and moves all its keys.
    pub(crate) async fn begin(cluster: &mut Topology, key: &[u8]) -> Result<Self, Error> {
        let migration = Self::begin_with_one_key(cluster, key).await?;
        migration.move_keys(cluster).await?;
        Ok(migration)
    }

    /// The same, but the slot's other keys stay with its owner until [`Migration::move_keys`].
    pub(crate) async fn begin_with_one_key(cluster: &mut Topology, key: &[u8]) -> Result<Self, Error> {
        let primaries = cluster.primaries();
        let location = cluster::locate(&mut cluster.nodes, primaries[0], key).await?;
        let owner = primaries.iter().position(|primary| *primary == location.owner).unwrap_or_default();
        let migration =
            Self { slot: location.slot, from: location.owner, to: primaries[(owner + 1) % primaries.len()] };
        migration.open(cluster).await?;
        migration.move_key(cluster, key).await?;
        Ok(migration)
    }

    async fn open(&self, cluster: &mut Topology) -> Result<(), Error> {
        self.set_slot(cluster, self.to, "IMPORTING", self.from).await?;
        self.set_slot(cluster, self.from, "MIGRATING", self.to).await
    }

    pub(crate) async fn move_keys(&self, cluster: &mut Topology) -> Result<(), Error> {
        for key in self.keys(cluster.node_mut(self.from)).await? {
            self.move_key(cluster, &key).await?;
        }
        Ok(())
    }

    /// A key that a client has created on the new owner, though the old one still has it.
    pub(crate) async fn key_on_both_nodes(&self, cluster: &mut Topology) -> Result<Option<Vec<u8>>, Error> {
        let moved = self.keys(cluster.node_mut(self.to)).await?;
        let left = self.keys(cluster.node_mut(self.from)).await?;
        Ok(left.into_iter().find(|key| moved.contains(key)))
    }

    async fn keys(&self, node: &mut Node) -> Result<Vec<Vec<u8>>, Error> {
        node.call_unchecked(cmd("CLUSTER").arg("GETKEYSINSLOT").arg(self.slot).arg(100_000)).await
    }

    async fn move_key(&self, cluster: &mut Topology, key: &[u8]) -> Result<(), Error> {
        let mut migrate = cmd("MIGRATE");
        migrate.arg("127.0.0.1").arg(cluster.node(self.to).peer_port).arg(key).arg(0).arg(10_000);
        if cluster.layout == Layout::ReplicatedCluster {
            // The default user is the program's, and may have a password.
            let user = HarnessUser::get();
            migrate.arg("AUTH2").arg(user.name).arg(&user.password);
        }
        cluster.node_mut(self.from).call_unchecked(&migrate).await
    }

    /// Hands the slot over, after which its old owner answers `MOVED`.
    pub(crate) async fn finish(self, cluster: &mut Topology) -> Result<(), Error> {
        let others = cluster.primaries().into_iter().filter(|node| ![self.to, self.from].contains(node));
        for node in [self.to, self.from].into_iter().chain(others) {
            self.set_slot(cluster, node, "NODE", self.to).await?;
        }
        cluster::wait_for_agreement(&mut cluster.nodes, &cluster.shards).await
    }

    async fn set_slot(&self, cluster: &mut Topology, on: usize, state: &str, other: usize) -> Result<(), Error> {
        let id: String = cluster.node_mut(other).call_unchecked(cmd("CLUSTER").arg("MYID")).await?;
        cluster.node_mut(on).call_unchecked(cmd("CLUSTER").arg("SETSLOT").arg(self.slot).arg(state).arg(id)).await
    }

    /// Cancels the migrations that a scenario has left open, and returns each slot to its initial owner.
    pub(in crate::server) async fn undo_all(cluster: &mut Topology) -> Result<(), Error> {
        for node in cluster.nodes_mut() {
            let listing: String = node.call_unchecked(cmd("CLUSTER").arg("NODES")).await?;
            // An unfinished move is listed as `[slot->-id]` or `[slot-<-id]`.
            for slot in listing.split('[').skip(1).filter_map(|open| open.split('-').next()) {
                node.call_unchecked::<()>(cmd("CLUSTER").arg("SETSLOT").arg(slot).arg("STABLE")).await?;
            }
        }
        for range in cluster::slot_ranges(cluster.primary_mut()).await? {
            let Some(from) = cluster::position_of(cluster.nodes(), range.port) else { continue };
            for slot in range.slots.filter(|slot| cluster::initial_owner(*slot) != from) {
                let migration = Self { slot, from, to: cluster::initial_owner(slot) };
                migration.open(cluster).await?;
                migration.move_keys(cluster).await?;
                migration.finish(cluster).await?;
            }
        }
        Ok(())
    }
}
