//! A real Redis Cluster of three nodes, each of which advertises its tap.

use std::ops::RangeInclusive;

use redis::{FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::Error;
use tokio::net::TcpSocket;

use super::node::no_tap;
use super::{CLUSTER_ARGS, Node, START_LIMIT, info_field, poll_until};
use crate::tap::{Tap, reserve_port};

pub(super) const SIZE: u16 = 3;
const SLOTS_OF_A_NODE: u16 = 16_384u16.div_ceil(SIZE);

/// The node that serves a slot when a scenario starts.
fn initial_owner(slot: u16) -> usize {
    usize::from(slot / SLOTS_OF_A_NODE)
}

/// The port of a node's tap. It is chosen before the node starts, because Redis 6.2 keeps giving its own port in
/// `CLUSTER SLOTS` if the advertised port is set later.
pub(super) struct AdvertisedPort(TcpSocket);

impl AdvertisedPort {
    /// Also returns the arguments that start a server as a cluster node that advertises this port.
    pub(super) fn reserve() -> Result<(Self, Vec<String>), String> {
        let reserved = reserve_port(0).and_then(|socket| Ok((socket.local_addr()?.port().to_string(), socket)));
        let (port, socket) = reserved.map_err(|error| no_tap(error).to_string())?;
        let args = CLUSTER_ARGS.into_iter().chain(["--cluster-announce-port", &port]);
        Ok((Self(socket), args.map(String::from).collect()))
    }

    pub(super) fn attach(self, node: &mut Node) -> Result<(), String> {
        node.tap = Tap::start_on(self.0, node.owner.clone()).map_err(|error| no_tap(error).to_string())?;
        Ok(())
    }
}

/// Joins new nodes into a cluster. Each node comes with the port that the other nodes reach it on.
pub(super) async fn form(members: Vec<(Node, u16)>) -> Result<Vec<Node>, Error> {
    let (mut nodes, ports): (Vec<Node>, Vec<u16>) = members.into_iter().unzip();
    for (index, node) in nodes.iter_mut().enumerate() {
        let bus_port = ports[index] + 10_000;
        node.call_unchecked::<()>(cmd("CONFIG").arg("SET").arg("cluster-announce-bus-port").arg(bus_port)).await?;
        let slots: Vec<u16> = (0..16_384).filter(|slot| initial_owner(*slot) == index).collect();
        node.call_unchecked::<()>(cmd("CLUSTER").arg("ADDSLOTS").arg(slots)).await?;
        node.call_unchecked::<()>(cmd("CLUSTER").arg("SET-CONFIG-EPOCH").arg(index + 1)).await?;
        for port in &ports[..index] {
            node.call_unchecked::<()>(cmd("CLUSTER").arg("MEET").arg("127.0.0.1").arg(port)).await?;
        }
        node.inner_port = ports[index];
    }
    wait_for_agreement(&mut nodes).await?;
    Ok(nodes)
}

/// Waits until every node is up, has the same epoch, and names the same taps for the same slots.
async fn wait_for_agreement(nodes: &mut [Node]) -> Result<(), Error> {
    let taps: Vec<u16> = nodes.iter().map(|node| node.tap.address().port()).collect();
    let agreed = poll_until(async || {
        let mut views = Vec::new();
        for node in nodes.iter_mut() {
            let info: String = node.call_unchecked(cmd("CLUSTER").arg("INFO")).await.ok()?;
            let slots = slots(node).await.ok()?;
            if info_field(&info, "cluster_state")? != "ok" || slots.iter().any(|(_, port)| !taps.contains(port)) {
                return None;
            }
            views.push((info_field(&info, "cluster_current_epoch")?.to_owned(), slots));
        }
        views.iter().all(|view| *view == views[0]).then_some(())
    });
    agreed.await.ok_or(Error::Timeout(START_LIMIT))
}

/// Each range of slots, with the advertised port of its owner.
async fn slots(node: &mut Node) -> Result<Vec<(RangeInclusive<u16>, u16)>, Error> {
    let ranges: Vec<Value> = node.call_unchecked(cmd("CLUSTER").arg("SLOTS")).await?;
    let read = |range: &Value| {
        let number = |value: &Value| u16::from_redis_value_ref(value).ok();
        let [first, last, owner, ..] = range.as_sequence()? else { return None };
        Some((number(first)?..=number(last)?, number(owner.as_sequence()?.get(1)?)?))
    };
    let ranges = ranges.iter().map(read).collect::<Option<Vec<_>>>();
    let mut ranges = ranges.ok_or_else(|| Error::Unexpected("a malformed answer to CLUSTER SLOTS".into()))?;
    ranges.sort_by_key(|(range, _)| *range.start());
    Ok(ranges)
}

async fn slot_and_owner(nodes: &mut [Node], key: &[u8]) -> Result<(u16, usize), Error> {
    let slot = nodes[0].call_unchecked(cmd("CLUSTER").arg("KEYSLOT").arg(key)).await?;
    let port = slots(&mut nodes[0]).await?.into_iter().find(|(range, _)| range.contains(&slot)).map(|(_, port)| port);
    let owner = nodes.iter().position(|node| Some(node.tap.address().port()) == port);
    Ok((slot, owner.ok_or_else(|| Error::Unexpected(format!("no node serves the slot {slot}")))?))
}

/// Which of a context's nodes holds a key. Outside a cluster it is the first.
pub(crate) async fn owner(nodes: &mut [Node], key: &[u8]) -> Result<usize, Error> {
    if nodes[0].inner_port == 0 { Ok(0) } else { Ok(slot_and_owner(nodes, key).await?.1) }
}

/// A slot whose keys have gone to another node. Until the migration is finished, the slot's owner answers `ASK`.
pub(crate) struct Migration {
    slot: u16,
    from: usize,
    to: usize,
}

impl Migration {
    /// Starts to move the slot of this key to the next node.
    pub(crate) async fn begin(nodes: &mut [Node], key: &[u8]) -> Result<Self, Error> {
        let migration = Self::begin_with_one_key(nodes, key).await?;
        migration.move_keys(nodes).await?;
        Ok(migration)
    }

    /// The same, but the slot's other keys stay with its owner until [`Migration::move_keys`].
    pub(crate) async fn begin_with_one_key(nodes: &mut [Node], key: &[u8]) -> Result<Self, Error> {
        let (slot, from) = slot_and_owner(nodes, key).await?;
        let migration = Self { slot, from, to: (from + 1) % nodes.len() };
        migration.open(nodes).await?;
        migration.move_key(nodes, key).await?;
        Ok(migration)
    }

    async fn open(&self, nodes: &mut [Node]) -> Result<(), Error> {
        self.set_slot(nodes, self.to, "IMPORTING", self.from).await?;
        self.set_slot(nodes, self.from, "MIGRATING", self.to).await
    }

    pub(crate) async fn move_keys(&self, nodes: &mut [Node]) -> Result<(), Error> {
        for key in self.keys(&mut nodes[self.from]).await? {
            self.move_key(nodes, &key).await?;
        }
        Ok(())
    }

    /// A key that a client has created on the new owner, though the old one still has it.
    pub(crate) async fn key_on_both_nodes(&self, nodes: &mut [Node]) -> Result<Option<Vec<u8>>, Error> {
        let moved = self.keys(&mut nodes[self.to]).await?;
        Ok(self.keys(&mut nodes[self.from]).await?.into_iter().find(|key| moved.contains(key)))
    }

    async fn keys(&self, node: &mut Node) -> Result<Vec<Vec<u8>>, Error> {
        node.call_unchecked(cmd("CLUSTER").arg("GETKEYSINSLOT").arg(self.slot).arg(100_000)).await
    }

    async fn move_key(&self, nodes: &mut [Node], key: &[u8]) -> Result<(), Error> {
        let port = nodes[self.to].inner_port;
        nodes[self.from].call_unchecked(cmd("MIGRATE").arg("127.0.0.1").arg(port).arg(key).arg(0).arg(10_000)).await
    }

    /// Hands the slot over, after which its old owner answers `MOVED`.
    pub(crate) async fn finish(self, nodes: &mut [Node]) -> Result<(), Error> {
        let others = (0..nodes.len()).filter(|node| ![self.to, self.from].contains(node));
        for node in [self.to, self.from].into_iter().chain(others) {
            self.set_slot(nodes, node, "NODE", self.to).await?;
        }
        wait_for_agreement(nodes).await
    }

    async fn set_slot(&self, nodes: &mut [Node], on: usize, state: &str, other: usize) -> Result<(), Error> {
        let id: String = nodes[other].call_unchecked(cmd("CLUSTER").arg("MYID")).await?;
        nodes[on].call_unchecked(cmd("CLUSTER").arg("SETSLOT").arg(self.slot).arg(state).arg(id)).await
    }
}

/// Undoes a scenario, and returns the slots that it moved to their initial owners.
pub(super) async fn reset(nodes: &mut [Node]) -> Result<(), Error> {
    for node in nodes.iter_mut() {
        node.reset().await?;
        let listing: String = node.call_unchecked(cmd("CLUSTER").arg("NODES")).await?;
        // An unfinished move is listed as `[slot->-id]` or `[slot-<-id]`.
        for slot in listing.split('[').skip(1).filter_map(|open| open.split('-').next()) {
            node.call_unchecked::<()>(cmd("CLUSTER").arg("SETSLOT").arg(slot).arg("STABLE")).await?;
        }
    }
    for (range, port) in slots(&mut nodes[0]).await? {
        let Some(from) = nodes.iter().position(|node| node.tap.address().port() == port) else { continue };
        for slot in range.filter(|slot| initial_owner(*slot) != from) {
            let migration = Migration { slot, from, to: initial_owner(slot) };
            migration.open(nodes).await?;
            migration.move_keys(nodes).await?;
            migration.finish(nodes).await?;
        }
    }
    Ok(())
}
