//! What a real server is started for, and the arguments that follow from that. They are the same in a container.

use sinkcheck_reference::connection::Error;
use tokio::net::TcpSocket;

use super::node::{Host, Node, no_tap};
use super::ownership::{Marker, Ownership};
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
}

impl Purpose {
    pub(super) fn can_restart(self) -> bool {
        matches!(self, Self::Restart | Self::FailingDisk)
    }
}

/// A server that is about to start.
pub(super) struct Member {
    /// The port that it listens on, which is inside its container if it has one.
    pub(super) port: u16,
    pub(super) marker: Marker,
    pub(super) args: Vec<String>,
    /// The port of its tap, if the server tells clients of it. It is chosen first, because Redis 6.2 keeps giving its own
    /// port in `CLUSTER SLOTS` if another is set later.
    advertised: Option<TcpSocket>,
}

impl Member {
    pub(super) fn new(purpose: Purpose, port: u16) -> Result<Self, Error> {
        let marker = if purpose == Purpose::FailingDisk { Marker::too_long_for_a_file() } else { Marker::new() };
        let mut member = Self { port, marker, args: Vec::new(), advertised: None };
        member.set("port", port);
        member.set("save", "");
        member.set("appendonly", if purpose.can_restart() { "yes" } else { "no" });
        member.set("appendfsync", "no");
        if purpose == Purpose::Cluster {
            let socket = ports::reserve(0).map_err(no_tap)?;
            member.set("cluster-enabled", "yes");
            member.set("cluster-config-file", format!("nodes-{port}.conf"));
            member.set("cluster-announce-ip", "127.0.0.1");
            member.set("cluster-announce-port", socket.local_addr().map_err(no_tap)?.port());
            member.advertised = Some(socket);
        }
        member.args.extend(member.marker.args());
        Ok(member)
    }

    fn set(&mut self, setting: &str, value: impl ToString) {
        self.args.push(format!("--{setting}"));
        self.args.push(value.to_string());
    }

    /// The node, once its server answers on this port of our loopback.
    pub(super) async fn into_node(self, local_port: u16, host: Host) -> Result<Node, Error> {
        let mut node = Node::new(Ownership::started(local_port, self.marker), host).await?;
        node.peer_port = self.port;
        if let Some(socket) = self.advertised {
            node.tap = Tap::start_on(socket, node.owner.clone()).map_err(no_tap)?;
            node.is_tap_advertised = true;
        }
        Ok(node)
    }
}
