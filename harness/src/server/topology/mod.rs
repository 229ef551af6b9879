//! The servers of one scenario, and how they are joined.
//!
//! A step asks a [`Topology`] for a server by its part: the one that the subject is told of, the primary, or the owner of
//! a key. A new topology is a [`Layout`] and a file in this folder. The pool starts its members and stops them again.

pub(super) mod cluster;
mod failover;
mod migration;
mod replicated;
mod replicated_cluster;
mod sentinel;
mod shard;

use sinkcheck_reference::connection::Error;

use failover::Failover;
pub(crate) use migration::Migration;
use sentinel::SENTINELS;
pub(crate) use sentinel::SERVICE;
use shard::Shard;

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
            Self::Cluster => vec![Purpose::Cluster; cluster::SIZE],
            Self::ReplicatedCluster => vec![Purpose::ReplicatedCluster; 2 * cluster::SIZE],
            Self::Sentinel => [[Purpose::Sentinel; SENTINELS], [Purpose::Watched; 3]].concat(),
        }
    }

    /// The parts of its members at the start.
    fn shards(self) -> Vec<Shard> {
        match self {
            Self::Single | Self::Separate(_) | Self::Replicated { .. } => vec![Shard::default()],
            Self::Cluster => (0..cluster::SIZE).map(|primary| Shard::new(primary, &[])).collect(),
            // The first address is a replica's. So it outlives a failover, and every client has to follow a redirection.
            Self::ReplicatedCluster => {
                (0..cluster::SIZE).map(|replica| Shard::new(cluster::SIZE + replica, &[replica])).collect()
            }
            Self::Sentinel => vec![Shard::new(SENTINELS, &[SENTINELS + 1, SENTINELS + 2])],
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
    shards: Vec<Shard>,
    /// The shard that [`Topology::primary`] is of.
    focus: usize,
    is_first_address_closed: bool,
}

impl Topology {
    /// Starts servers that can reach each other, and joins them. A single server gets its replica only from
    /// [`Topology::start_replication`].
    pub(super) async fn start(backend: &Backend, layout: Layout) -> Result<Self, String> {
        let mut topology = Self::empty(layout);
        topology.nodes = backend.start_together(&layout.members()).await?;
        topology.form().await.map_err(|cause| format!("the servers could not be joined: {cause}"))?;
        topology.label_taps();
        Ok(topology)
    }

    /// So that a failure says which server each connection went to.
    fn label_taps(&self) {
        if !self.has_several_addresses() {
            return;
        }
        for (position, node) in self.nodes.iter().enumerate() {
            node.tap.label(if self.shards.iter().any(|shard| shard.primary == position) {
                "connected to a primary"
            } else if self.shards.iter().any(|shard| shard.replicas.contains(&position)) {
                "connected to a replica"
            } else if node.is_stopped() {
                "connected to the old primary"
            } else {
                "connected to a Sentinel"
            });
        }
    }

    async fn form(&mut self) -> Result<(), Stop> {
        if self.has_several_addresses() {
            let (first, others) = self.nodes.split_at_mut(1);
            for node in others {
                node.tap.join(&first[0].tap).await.map_err(Stop::error)?;
            }
            for node in self.data_nodes_mut() {
                node.separate_users(None).await?;
                shard::allow_replication(node).await?;
            }
        }
        let Self { nodes, shards, .. } = self;
        match self.layout {
            Layout::Single | Layout::Separate(_) | Layout::Replicated { .. } => Ok(()),
            Layout::Cluster => {
                cluster::join(nodes, shards).await?;
                Ok(cluster::wait_for_agreement(nodes, shards).await?)
            }
            Layout::ReplicatedCluster => replicated_cluster::form(nodes, shards).await,
            Layout::Sentinel => sentinel::form(nodes, &shards[0]).await,
        }
    }

    /// Standalone servers are added to this one by one.
    pub(super) fn empty(layout: Layout) -> Self {
        Self { layout, shards: layout.shards(), ..Self::default() }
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

    /// The tap whose address the subject is given. It stays the same after a failover. Where a
    /// program has several addresses, their taps are joined, and this one stands for all.
    pub(crate) fn tap(&self) -> &Tap {
        &self.nodes[0].tap
    }

    /// The taps that have a log of their own.
    pub(crate) fn taps(&self) -> impl Iterator<Item = &Tap> {
        let distinct = if self.has_several_addresses() { 1 } else { self.nodes.len() };
        self.nodes.iter().take(distinct).map(|node| &node.tap)
    }

    /// The server that takes writes. In a cluster it is the one that [`Topology::focus_on`] has chosen.
    pub(crate) fn primary(&self) -> &Node {
        &self.nodes[self.shards[self.focus].primary]
    }

    pub(crate) fn primary_mut(&mut self) -> &mut Node {
        &mut self.nodes[self.shards[self.focus].primary]
    }

    /// The server behind the one address, once a failover has made it a replica.
    pub(crate) fn old_primary_mut(&mut self) -> Option<&mut Node> {
        if self.shards[0].replicas.contains(&0) && !self.has_several_addresses() {
            self.nodes.first_mut()
        } else {
            None
        }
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
        let primary = self.shards[self.focus].primary;
        if self.is_cluster() {
            return Ok(cluster::locate(&mut self.nodes, primary, key).await?.owner);
        }
        Ok(primary)
    }

    pub(crate) async fn is_on_primary(&mut self, key: &[u8]) -> Result<bool, Error> {
        Ok(self.owner_of(key).await? == self.shards[self.focus].primary)
    }

    /// Makes the owner of this key the [`Topology::primary`].
    pub(crate) async fn focus_on(&mut self, key: &[u8]) -> Result<(), Error> {
        let owner = self.owner_of(key).await?;
        self.focus = self.shards.iter().position(|shard| shard.primary == owner).unwrap_or(self.focus);
        Ok(())
    }

    /// The positions of all the servers that take writes.
    pub(crate) fn primaries(&self) -> Vec<usize> {
        self.shards.iter().map(|shard| shard.primary).collect()
    }

    /// Every server but the Sentinels.
    pub(crate) fn data_nodes_mut(&mut self) -> &mut [Node] {
        let sentinels = self.sentinel_ports().len();
        &mut self.nodes[sentinels..]
    }

    pub(crate) fn is_cluster(&self) -> bool {
        matches!(self.layout, Layout::Cluster | Layout::ReplicatedCluster)
    }

    /// Whether a program is given several addresses, and finds the primary by itself.
    pub(crate) fn has_several_addresses(&self) -> bool {
        matches!(self.layout, Layout::Sentinel | Layout::ReplicatedCluster)
    }

    /// Empty without Sentinel.
    pub(crate) fn sentinel_ports(&self) -> Vec<u16> {
        if self.layout == Layout::Sentinel { self.ports() } else { Vec::new() }
    }

    /// Those of the Sentinels, or of all nodes of a cluster. Empty where a program has one address.
    pub(crate) fn ports(&self) -> Vec<u16> {
        let count = match self.layout {
            Layout::Sentinel => SENTINELS,
            Layout::ReplicatedCluster => self.nodes.len(),
            _ => 0,
        };
        self.nodes[..count].iter().map(|node| node.tap.address().port()).collect()
    }

    /// The taps at which a program can reach a server.
    fn open_taps(&self) -> Vec<&Tap> {
        if !self.has_several_addresses() {
            return vec![self.tap()];
        }
        let nodes = self.nodes.iter().skip(usize::from(self.is_first_address_closed));
        nodes.filter(|node| !node.is_stopped()).map(|node| &node.tap).collect()
    }

    /// Closes the program's connections to every server, and refuses new ones. The servers keep their links to each other.
    pub(crate) async fn go_down(&self) -> Result<(), Stop> {
        for tap in self.open_taps() {
            tap.go_down().await.map_err(Stop::error)?;
        }
        Ok(())
    }

    pub(crate) fn come_up(&self) -> Result<(), Stop> {
        self.open_taps().into_iter().try_for_each(Tap::come_up).map_err(Stop::error)
    }

    /// The first address refuses connections for the rest of the scenario.
    pub(crate) async fn close_first_address(&mut self) -> Result<(), Stop> {
        self.is_first_address_closed = true;
        self.tap().go_down().await.map_err(Stop::error)
    }

    /// Kills the Sentinel that got the program's last command to any of them.
    pub(crate) async fn kill_sentinel_in_use(&mut self) -> Result<(), Stop> {
        let ports = self.sentinel_ports();
        let in_use = self.tap().inspect(|commands| {
            commands.iter().rev().find_map(|command| ports.iter().position(|port| *port == command.port))
        });
        self.tap().note("a Sentinel is killed");
        self.nodes[in_use.unwrap_or_default()].kill().await
    }

    /// Makes the spare server a replica, in a layout that has one. Both must have had [`Node::prepare_for_program`].
    pub(crate) async fn start_replication(&mut self) -> Result<(), Stop> {
        if !matches!(self.layout, Layout::Replicated { .. }) {
            return Ok(());
        }
        replicated::start(&mut self.nodes, &mut self.shards[0]).await
    }

    /// The [`Topology::primary`] with its replicas.
    pub(crate) fn shard(&mut self) -> Failover<'_> {
        Failover { shard: self.focus, topology: self }
    }

    /// In a cluster, another primary with its replicas.
    pub(crate) fn another_shard(&mut self) -> Failover<'_> {
        Failover { shard: (self.focus + 1) % self.shards.len(), topology: self }
    }

    /// Starts the primaries that were killed again. Each is a replica before the program can reach it. `password` is that of
    /// the program's user.
    pub(crate) async fn bring_back(&mut self, password: Option<&str>) -> Result<(), Stop> {
        for shard in 0..self.shards.len() {
            Failover { shard, topology: self }.bring_back(password).await?;
        }
        Ok(())
    }

    /// Fails if Sentinel or the cluster has made a failover that no step asked for.
    pub(crate) async fn check_failovers(&mut self) -> Result<(), Stop> {
        if self.has_several_addresses() && !failover::is_as_planned(self).await {
            return Err(Stop::error(
                "the servers made a failover that was not planned; on a busy machine, lower --jobs",
            ));
        }
        Ok(())
    }
}
