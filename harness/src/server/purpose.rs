//! What a real server is started for, and the arguments that follow from that. They are the same in a container.

use sinkcheck_reference::connection::Error;
use tokio::net::TcpSocket;

use super::node::{Host, Node, no_tap};
use super::ownership::{Marker, Ownership};
use super::topology::cluster::BUS_OFFSET;
use crate::system::ports;
use crate::tap::Tap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Alone,
    Cluster,
    /// It keeps an append-only file, from which it can be restarted.
    Restart,
    /// The same, and every snapshot that it tries to save fails.
    FailingDisk,
    /// A node of a cluster that has replicas.
    ReplicatedCluster,
    /// A primary or a replica that Sentinels watch.
    Watched,
    Sentinel,
}

impl Purpose {
    /// Whether a scenario may stop it, and start it again.
    pub(super) fn can_restart(self) -> bool {
        !matches!(self, Self::Alone | Self::Cluster)
    }

    pub(super) fn is_in_cluster(self) -> bool {
        matches!(self, Self::Cluster | Self::ReplicatedCluster)
    }

    /// Whether it connects to the ports that other servers advertise.
    pub(super) fn uses_taps_of_peers(self) -> bool {
        matches!(self, Self::ReplicatedCluster | Self::Watched | Self::Sentinel)
    }
}

/// A server that is about to start.
pub(super) struct Member {
    pub(super) purpose: Purpose,
    /// The port that it listens on, which is inside its container if it has one.
    pub(super) port: u16,
    bus_port: u16,
    pub(super) marker: Marker,
    pub(super) args: Vec<String>,
    /// The port of its tap, if the server tells clients of it. It is chosen first, because Redis 6.2 keeps giving its own
    /// port in `CLUSTER SLOTS` if another is set later.
    advertised: Option<TcpSocket>,
}

impl Member {
    pub(super) fn new(purpose: Purpose, port: u16) -> Result<Self, Error> {
        Self::with_ports(purpose, port, port + BUS_OFFSET, reserve_tap(purpose)?)
    }

    /// Peers in a container cannot reach a tap. So a server whose tap they would use listens on that tap's port number,
    /// and not on `port`. That number may be too high to have the bus above it.
    #[cfg(feature = "docker")]
    pub(super) fn in_container(purpose: Purpose, port: u16) -> Result<Self, Error> {
        let tap = reserve_tap(purpose)?;
        let own_port = match &tap {
            Some(socket) if purpose.uses_taps_of_peers() => port_of(socket)?,
            _ => port,
        };
        Self::with_ports(purpose, own_port, port + BUS_OFFSET, tap)
    }

    fn with_ports(purpose: Purpose, port: u16, bus_port: u16, tap: Option<TcpSocket>) -> Result<Self, Error> {
        let marker = match purpose {
            Purpose::FailingDisk => Marker::too_long_for_a_file(),
            Purpose::Sentinel => Marker::for_sentinel(),
            _ => Marker::new(),
        };
        let mut member = Self { purpose, port, bus_port, args: Vec::new(), marker, advertised: None };
        member.set("port", port);
        member.args.extend(member.marker.args());
        member.set("save", "");
        member.set("appendonly", if matches!(purpose, Purpose::Restart | Purpose::FailingDisk) { "yes" } else { "no" });
        member.set("appendfsync", "no");
        // A replica gets its first copy sooner from a file, where one can be written.
        member.set("repl-diskless-sync", if purpose == Purpose::FailingDisk { "yes" } else { "no" });
        member.set("repl-diskless-sync-delay", 0);
        if let Some(socket) = tap {
            member.advertise(port_of(&socket)?);
            member.advertised = Some(socket);
        }
        Ok(member)
    }

    fn advertise(&mut self, tap_port: u16) {
        let purpose = self.purpose;
        if purpose == Purpose::Sentinel {
            self.args.extend(["--sentinel", "announce-ip", "127.0.0.1"].map(String::from));
            self.args.extend(["--sentinel", "announce-port", &tap_port.to_string()].map(String::from));
        }
        if matches!(purpose, Purpose::Watched | Purpose::ReplicatedCluster) {
            self.set("replica-announce-ip", "127.0.0.1");
            self.set("replica-announce-port", tap_port);
            // For `DEBUG SLEEP`.
            self.set("enable-debug-command", "yes");
        }
        if purpose.is_in_cluster() {
            self.set("cluster-enabled", "yes");
            self.set("cluster-config-file", format!("nodes-{}.conf", self.port));
            self.set("cluster-announce-ip", "127.0.0.1");
            self.set("cluster-announce-port", tap_port);
            self.set("cluster-announce-bus-port", self.bus_port);
        }
        if purpose == Purpose::ReplicatedCluster {
            self.set("cluster-port", self.bus_port);
            self.set("cluster-replica-no-failover", "yes");
            self.set("cluster-replica-validity-factor", 0);
            self.set("cluster-allow-replica-migration", "no");
        }
    }

    fn set(&mut self, setting: &str, value: impl ToString) {
        self.args.push(format!("--{setting}"));
        self.args.push(value.to_string());
    }

    /// The node, once its server answers on this port of our loopback.
    pub(super) async fn into_node(self, local_port: u16, host: Host) -> Result<Node, Error> {
        let mut node = Node::new(Ownership::started(local_port, self.marker), host).await?;
        node.peer_port = self.port;
        node.bus_port = self.bus_port;
        if let Some(socket) = self.advertised {
            node.tap = Tap::start_on(socket, node.owner.clone()).map_err(no_tap)?;
            node.is_tap_advertised = true;
        }
        Ok(node)
    }
}

/// The port of the tap, for a server that advertises one.
fn reserve_tap(purpose: Purpose) -> Result<Option<TcpSocket>, Error> {
    if purpose.is_in_cluster() || purpose.uses_taps_of_peers() {
        return Ok(Some(ports::reserve(0).map_err(no_tap)?));
    }
    Ok(None)
}

fn port_of(socket: &TcpSocket) -> Result<u16, Error> {
    Ok(socket.local_addr().map_err(no_tap)?.port())
}
