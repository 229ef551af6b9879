//! A real Redis Cluster of three primaries. Each advertises its tap, so a client that follows a redirection stays behind
//! a tap.

use std::ops::RangeInclusive;

use redis::{FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::Error;

use super::shard::Shard;
use crate::server::{Node, START_LIMIT, info_field, poll_until};

pub(super) const SIZE: usize = 3;
const SLOTS: u16 = 16_384;
/// A node's cluster bus listens this far above its port.
pub(in crate::server) const BUS_OFFSET: u16 = 10_000;

/// The number of the primary that serves a slot when a scenario starts.
pub(super) fn initial_owner(slot: u16) -> usize {
    usize::from(slot) / usize::from(SLOTS).div_ceil(SIZE)
}

/// One item of `CLUSTER SLOTS`.
#[derive(PartialEq)]
pub(super) struct SlotRange {
    pub(super) slots: RangeInclusive<u16>,
    /// The port that the owner advertises, which is its tap's.
    pub(super) port: u16,
}

/// Where a key is.
pub(super) struct Location {
    pub(super) slot: u16,
    pub(super) owner: usize,
}

/// What one node believes.
#[derive(PartialEq)]
struct View {
    epoch: String,
    ranges: Vec<SlotRange>,
}

/// Gives each primary its slots, and introduces the nodes to each other.
pub(super) async fn join(nodes: &mut [Node], shards: &[Shard]) -> Result<(), Error> {
    for (number, shard) in shards.iter().enumerate() {
        let slots = Vec::from_iter((0..SLOTS).filter(|slot| initial_owner(*slot) == number));
        nodes[shard.primary].call_unchecked::<()>(cmd("CLUSTER").arg("ADDSLOTS").arg(slots)).await?;
    }
    let peers = Vec::from_iter(nodes.iter().map(|node| [node.peer_port, node.bus_port]));
    for (position, node) in nodes.iter_mut().enumerate() {
        node.call_unchecked::<()>(cmd("CLUSTER").arg("SET-CONFIG-EPOCH").arg(position + 1)).await?;
        for ports in &peers[..position] {
            node.call_unchecked::<()>(cmd("CLUSTER").arg("MEET").arg("127.0.0.1").arg(ports)).await?;
        }
    }
    Ok(())
}

pub(super) async fn wait_for_agreement(nodes: &mut [Node], shards: &[Shard]) -> Result<(), Error> {
    let agreed = poll_until(async || is_agreed(nodes, shards).await.then_some(()));
    agreed.await.ok_or(Error::Timeout(START_LIMIT))
}

/// Whether every node that runs is up, has the same epoch, and names the same primaries' taps for the same slots.
pub(super) async fn is_agreed(nodes: &mut [Node], shards: &[Shard]) -> bool {
    let mut views = Vec::new();
    for node in nodes.iter_mut().filter(|node| !node.is_stopped()) {
        let Some(view) = view_if_up(node).await else { return false };
        views.push(view);
    }
    let primaries = Vec::from_iter(shards.iter().map(|shard| nodes[shard.primary].tap.address().port()));
    views[0].ranges.iter().all(|range| primaries.contains(&range.port)) && views.iter().all(|view| *view == views[0])
}

async fn view_if_up(node: &mut Node) -> Option<View> {
    let info: String = node.call_unchecked(cmd("CLUSTER").arg("INFO")).await.ok()?;
    if info_field(&info, "cluster_state")? != "ok" {
        return None;
    }
    let epoch = info_field(&info, "cluster_current_epoch")?.to_owned();
    Some(View { epoch, ranges: slot_ranges(node).await.ok()? })
}

/// The node that advertises this port.
pub(super) fn position_of(nodes: &[Node], port: u16) -> Option<usize> {
    nodes.iter().position(|node| node.tap.address().port() == port)
}

pub(super) async fn slot_ranges(node: &mut Node) -> Result<Vec<SlotRange>, Error> {
    let reply: Vec<Value> = node.call_unchecked(cmd("CLUSTER").arg("SLOTS")).await?;
    let ranges: Option<Vec<_>> = reply.iter().map(read_range).collect();
    let mut ranges = ranges.ok_or_else(|| Error::Unexpected("a malformed answer to CLUSTER SLOTS".into()))?;
    ranges.sort_by_key(|range| *range.slots.start());
    Ok(ranges)
}

fn read_range(range: &Value) -> Option<SlotRange> {
    let [first, last, owner, ..] = range.as_sequence()? else { return None };
    let first = u16::from_redis_value_ref(first).ok()?;
    let last = u16::from_redis_value_ref(last).ok()?;
    let port = u16::from_redis_value_ref(owner.as_sequence()?.get(1)?).ok()?;
    Some(SlotRange { slots: first..=last, port })
}

/// `asked` is the position of a node that runs.
pub(super) async fn locate(nodes: &mut [Node], asked: usize, key: &[u8]) -> Result<Location, Error> {
    let slot = nodes[asked].call_unchecked(cmd("CLUSTER").arg("KEYSLOT").arg(key)).await?;
    let ranges = slot_ranges(&mut nodes[asked]).await?;
    let range = ranges.iter().find(|range| range.slots.contains(&slot));
    let owner = range.and_then(|range| position_of(nodes, range.port));
    let owner = owner.ok_or_else(|| Error::Unexpected(format!("no node serves the slot {slot}")))?;
    Ok(Location { slot, owner })
}
