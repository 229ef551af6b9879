//! The servers of one scenario, and how they are joined.
//!
//! A step asks a [`Topology`] for a server by its part: the one that the subject is told of, the primary, or the owner of
//! a key. A new topology is a [`Layout`] and a file in this folder. The pool starts its members and stops them again.

pub(super) mod cluster;
mod migration;
mod replicated;

use sinkcheck_reference::connection::Error;

pub(crate) use migration::Migration;

use super::Node;
use super::backend::Backend;
use super::purpose::Purpose;
use crate::model::error::Stop;
use crate::tap::Tap;

/// The servers that a scenario asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Layout {
    #[default]
    Single,
    /// This many servers, which know nothing of each other.
    Separate(usize),
    /// A primary that can be restarted, and a server that can become its replica.
    Replicated {
        /// Every snapshot that the primary tries to save fails.
        has_failing_disk: bool,
    },
    /// A Redis Cluster of three primaries.
    Cluster,
    /// The same, with a replica for each primary.
    ReplicatedCluster,
    /// A primary, two replicas and three Sentinels.
    Sentinel,
}

impl Layout {
    /// What each server is started for. The subject is told of the first.
    pub(super) fn members(self) -> Vec<Purpose> {
        match self {
            Self::Single => vec![Purpose::Alone],
            Self::Separate(count) => vec![Purpose::Alone; count],
            Self::Replicated { has_failing_disk: false } => vec![Purpose::Restart, Purpose::Alone],
            Self::Replicated { has_failing_disk: true } => vec![Purpose::FailingDisk, Purpose::Alone],
            Self::Cluster | Self::ReplicatedCluster | Self::Sentinel => vec![Purpose::Cluster; cluster::SIZE],
        }
    }

    /// Whether its servers know nothing of each other, so that any idle ones will do.
    pub(super) fn is_standalone(self) -> bool {
        matches!(self, Self::Single | Self::Separate(_))
    }
}

#[derive(Default)]
pub(crate) struct Topology {
    layout: Layout,
    nodes: Vec<Node>,
    /// The position of the server that takes writes.
    primary: usize,
}

impl Topology {
    /// Starts servers that can reach each other, and joins them.
    pub(super) async fn start(backend: &Backend, layout: Layout) -> Result<Self, String> {
        let mut nodes = backend.start_together(&layout.members()).await?;
        match layout {
            Layout::Cluster => {
                cluster::form(&mut nodes).await.map_err(|error| format!("the cluster did not form: {error}"))?;
            }
            _ => {}
        }
        Ok(Self { layout, nodes, primary: 0 })
    }

    /// Standalone servers are added to this one by one.
    pub(super) fn empty(layout: Layout) -> Self {
        Self { layout, ..Self::default() }
    }

    pub(super) fn add(&mut self, node: Node) -> &mut Node {
        self.nodes.push(node);
        self.nodes.last_mut().expect("one was just added")
    }

    pub(super) fn remove_last(&mut self) {
        self.nodes.pop();
    }

    pub(super) fn layout(&self) -> Layout {
        self.layout
    }

    pub(super) fn into_nodes(self) -> Vec<Node> {
        self.nodes
    }

    /// The tap whose address the subject is given. It stays the same after a failover.
    pub(crate) fn tap(&self) -> &Tap {
        &self.nodes[0].tap
    }

    pub(crate) fn taps(&self) -> impl Iterator<Item = &Tap> {
        self.nodes.iter().map(|node| &node.tap)
    }

    /// The server that takes writes. In a cluster, use [`Topology::owner_of`].
    pub(crate) fn primary(&self) -> &Node {
        &self.nodes[self.primary]
    }

    pub(crate) fn primary_mut(&mut self) -> &mut Node {
        &mut self.nodes[self.primary]
    }

    /// The server that was the primary before a failover.
    pub(crate) fn old_primary_mut(&mut self) -> Option<&mut Node> {
        if self.primary == 0 { None } else { self.nodes.first_mut() }
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub(crate) fn nodes_mut(&mut self) -> &mut [Node] {
        &mut self.nodes
    }

    /// The server at a position that [`Topology::owner_of`] gave, or one of several separate servers.
    pub(crate) fn node(&self, position: usize) -> &Node {
        &self.nodes[position]
    }

    pub(crate) fn node_mut(&mut self, position: usize) -> &mut Node {
        &mut self.nodes[position]
    }

    /// The position of the server that takes writes to this key.
    pub(crate) async fn owner_of(&mut self, key: &[u8]) -> Result<usize, Error> {
        if self.layout == Layout::Cluster {
            return Ok(cluster::locate(&mut self.nodes, key).await?.owner);
        }
        Ok(self.primary)
    }

    /// Makes the second server a replica of the first. Both must have had [`Node::separate_users`].
    pub(crate) async fn start_replication(&mut self) -> Result<(), Stop> {
        replicated::start(&mut self.nodes).await
    }

    /// Makes the replica the primary, and loses no write. New connections through [`Topology::tap`] then reach it.
    pub(crate) async fn fail_over(&mut self) -> Result<(), Stop> {
        self.primary = replicated::fail_over(&mut self.nodes).await?;
        Ok(())
    }
}
