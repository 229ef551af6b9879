//! A real Redis Cluster of three primaries. Each advertises its tap, so a client that follows a redirection stays behind
//! a tap.

use std::ops::RangeInclusive;

use redis::{FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::Error;

use crate::server::{Node, START_LIMIT, info_field, poll_until};

pub(super) const SIZE: usize = 3;
const SLOTS: u16 = 16_384;
/// A node's cluster bus listens this far above its port.
pub(in crate::server) const BUS_OFFSET: u16 = 10_000;

/// The position of the node that serves a slot when a scenario starts.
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

pub(super) async fn form(nodes: &mut [Node]) -> Result<(), Error> {
    let ports = Vec::from_iter(nodes.iter().map(|node| node.peer_port));
    for (position, node) in nodes.iter_mut().enumerate() {
        let bus_port = node.peer_port + BUS_OFFSET;
        node.call_unchecked::<()>(cmd("CONFIG").arg("SET").arg("cluster-announce-bus-port").arg(bus_port)).await?;
        let slots = Vec::from_iter((0..SLOTS).filter(|slot| initial_owner(*slot) == position));
        node.call_unchecked::<()>(cmd("CLUSTER").arg("ADDSLOTS").arg(slots)).await?;
        node.call_unchecked::<()>(cmd("CLUSTER").arg("SET-CONFIG-EPOCH").arg(position + 1)).await?;
        for port in &ports[..position] {
            node.call_unchecked::<()>(cmd("CLUSTER").arg("MEET").arg("127.0.0.1").arg(port)).await?;
        }
    }
    wait_for_agreement(nodes).await
}

/// Waits until every node is up, has the same epoch, and names the same taps for the same slots.
pub(super) async fn wait_for_agreement(nodes: &mut [Node]) -> Result<(), Error> {
    let agreed = poll_until(async || {
        let mut views = Vec::new();
        for node in nodes.iter_mut() {
            views.push(view_if_up(node).await?);
        }
        let names_taps = views[0].ranges.iter().all(|range| position_of(nodes, range.port).is_some());
        (names_taps && views.iter().all(|view| *view == views[0])).then_some(())
    });
    agreed.await.ok_or(Error::Timeout(START_LIMIT))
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

pub(super) async fn locate(nodes: &mut [Node], key: &[u8]) -> Result<Location, Error> {
    let slot = nodes[0].call_unchecked(cmd("CLUSTER").arg("KEYSLOT").arg(key)).await?;
    let ranges = slot_ranges(&mut nodes[0]).await?;
    let range = ranges.iter().find(|range| range.slots.contains(&slot));
    let owner = range.and_then(|range| position_of(nodes, range.port));
    let owner = owner.ok_or_else(|| Error::Unexpected(format!("no node serves the slot {slot}")))?;
    Ok(Location { slot, owner })
}
