//! What other producers and consumers do. They are connected directly to the server, not through the tap.

use std::collections::{BTreeSet, HashSet};

use redis::cmd;
use sinkcheck_reference::connection::Connection;

use super::entries;
use super::faults::Faults;
use super::pending::pending_entries;
use crate::contract::shared::faults::store_string;
use crate::contracts::cloudevents::record::{EventKind, Events, Outcome, Subscribers, TrackedEvent};
use crate::contracts::cloudevents::scenario::{EventName, OtherClientStep, Settings};
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::server::Node;

#[derive(Default)]
pub(super) struct OtherClients {
    /// Connections that stay subscribed until the scenario ends.
    listeners: Vec<Connection>,
    keys: BTreeSet<String>,
}

impl OtherClients {
    /// The keys that were created without adding an entry: strings, and the streams of groups.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(String::as_str)
    }

    pub(super) async fn run(
        &mut self,
        node: &mut Node,
        settings: &Settings,
        faults: &mut Faults,
        events: &mut Events,
        subscribers: &Subscribers,
        step: &OtherClientStep,
    ) -> Result<(), Stop> {
        match step {
            OtherClientStep::AddEvents { stream, events: names } => {
                for name in names {
                    entries::add_event(node, settings, events, name, stream).await?;
                }
            }
            OtherClientStep::AddEntry { stream, name, fields, is_malformed } => {
                let kind = if *is_malformed { EventKind::Malformed } else { EventKind::Foreign };
                entries::add_entry(node, settings, events, name, stream, fields, kind).await?;
            }
            OtherClientStep::Send { channel, name, payload } => {
                let receivers = node.call(cmd("PUBLISH").arg(channel).arg(payload)).await?;
                events.add(TrackedEvent::from_message(&name.text, channel, payload, Outcome::Receivers(receivers)));
            }
            OtherClientStep::Listen { channel, count } => {
                for _ in 0..*count {
                    let mut listener = node.connect().await?;
                    listener.call::<()>(cmd("SUBSCRIBE").arg(channel)).await?;
                    self.listeners.push(listener);
                }
            }
            OtherClientStep::HoldString(key) => {
                store_string(node, key).await?;
                self.keys.insert(key.clone());
            }
            OtherClientStep::CreateGroup { group, id, stream } => {
                let is_new = self.create_group(node, stream, group, id).await?;
                if !is_new {
                    return Err(Stop::error(format!("the group {} exists already in {}", quote(group), quote(stream))));
                }
            }
            OtherClientStep::Read { consumer, count, stream } => {
                self.create_group(node, stream, &consumer.group, "0").await?;
                entries::read(node, events, stream, consumer, *count).await?;
            }
            OtherClientStep::ReadAsAdded { consumer, name, stream } => {
                entries::add_and_read(node, settings, events, name, stream, consumer).await?;
            }
            OtherClientStep::Age { name, group, idle_ms } => {
                set_idle_time(node, events.named(name), group, *idle_ms).await?;
            }
            OtherClientStep::Acknowledge { group, events: names } => {
                acknowledge(node, events, subscribers, group, names).await?;
            }
            OtherClientStep::Delete(names) => {
                for index in events.find_all(names) {
                    let tracked = &mut events[index];
                    node.call::<()>(cmd("XDEL").arg(tracked.origin()).arg(entry_id(tracked)?)).await?;
                    tracked.set_deleted(true);
                }
            }
            OtherClientStep::Destroy { stream, group } => {
                destroy(node, subscribers, stream, group.as_deref()).await?;
                faults.note_destroyed_group();
            }
            OtherClientStep::Trim { stream, length } => trim(node, events, stream, *length).await?,
        }
        Ok(())
    }

    /// False if the group was there already.
    async fn create_group(&mut self, node: &mut Node, stream: &str, group: &str, id: &str) -> Result<bool, Stop> {
        self.keys.insert(stream.to_owned());
        match node.call::<()>(cmd("XGROUP").arg(&["CREATE", stream, group, id, "MKSTREAM"])).await {
            Ok(()) => Ok(true),
            Err(error) if error.code() == Some("BUSYGROUP") => Ok(false),
            Err(error) => Err(error.into()),
        }
    }
}

fn entry_id(tracked: &TrackedEvent) -> Result<&str, Stop> {
    tracked.entry_id().ok_or_else(|| Stop::error(format!("{} is not in a stream", tracked.name())))
}

fn not_pending(tracked: &TrackedEvent) -> Stop {
    Stop::error(format!("{} is not pending", tracked.name()))
}

/// The entry is claimed for the consumer that already has it, so only its idle time changes.
async fn set_idle_time(node: &mut Node, tracked: &TrackedEvent, group: &str, idle_ms: u64) -> Result<(), Stop> {
    let stream = tracked.origin();
    let id = entry_id(tracked)?;
    let pending = pending_entries(node, stream, group).await?;
    let entry = pending.iter().find(|entry| entry.id == id).ok_or_else(|| not_pending(tracked))?;
    let mut claim = cmd("XCLAIM");
    claim.arg(&[stream, group, &entry.consumer, "0", id, "IDLE"]).arg(idle_ms).arg("JUSTID");
    Ok(node.call(&claim).await?)
}

async fn acknowledge(
    node: &mut Node,
    events: &mut Events,
    subscribers: &Subscribers,
    group: &str,
    names: &[EventName],
) -> Result<(), Stop> {
    for index in events.find_all(names) {
        let tracked = &mut events[index];
        let was_pending: bool = node.call(cmd("XACK").arg(&[tracked.origin(), group, entry_id(tracked)?])).await?;
        // A member of the client may have acknowledged it as it fetched (CEO-11).
        if !was_pending && subscribers.members_of(group).is_empty() {
            return Err(not_pending(tracked));
        }
        tracked.note_acknowledgement(group, was_pending);
    }
    Ok(())
}

/// With no group the whole stream is deleted.
async fn destroy(node: &mut Node, subscribers: &Subscribers, stream: &str, group: Option<&str>) -> Result<(), Stop> {
    let existed: bool = match group {
        Some(group) => node.call(cmd("XGROUP").arg(&["DESTROY", stream, group])).await?,
        None => node.call(cmd("DEL").arg(stream)).await?,
    };
    if existed {
        return Ok(());
    }
    let cause = match group {
        Some(group) => format!("the group {} does not exist", quote(group)),
        None => format!("the stream {} does not exist", quote(stream)),
    };
    // A client that has joined a group must have created the group and its stream.
    let mut members = subscribers.all().iter().filter(|subscriber| subscriber.group().is_some());
    let has_joined = members.any(|member| member.sources().iter().any(|source| source == stream));
    if has_joined { Err(Stop::broke("CEG-1", cause)) } else { Err(Stop::error(cause)) }
}

async fn trim(node: &mut Node, events: &mut Events, stream: &str, length: usize) -> Result<(), Stop> {
    node.call::<()>(cmd("XTRIM").arg(stream).arg("MAXLEN").arg(length)).await?;
    let entries = node.entries(stream.as_bytes()).await?.unwrap_or_default();
    let ids_left: HashSet<_> = entries.iter().map(|entry| entry.id.as_str()).collect();
    for tracked in events.all_mut().iter_mut().filter(|tracked| tracked.origin() == stream) {
        let is_gone = tracked.entry_id().is_some_and(|id| !ids_left.contains(id));
        tracked.set_deleted(is_gone);
    }
    Ok(())
}
