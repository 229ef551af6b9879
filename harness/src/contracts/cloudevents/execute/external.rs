//! What other producers and consumers do, connected directly to the server, not through the tap.

use std::collections::HashSet;

use redis::cmd;
use sinkcheck_reference::json::{self, Ordered};

use super::CloudEvents;
use super::inspect::pending;
use super::tracked::{EventKind, Outcome, TrackedEvent};
use crate::contract::shared::faults;
use crate::contracts::cloudevents::event::{self, CONTENT_TYPE, Data};
use crate::contracts::cloudevents::scenario::{EventName, ExternalClientStep, Fields};
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::server::Node;
use crate::tap::tick;

impl CloudEvents {
    pub(super) async fn execute_external_step(
        &mut self,
        node: &mut Node,
        step: &ExternalClientStep,
    ) -> Result<(), Stop> {
        match step {
            ExternalClientStep::AddEvents { stream, events } => {
                for name in events {
                    let (tracked, fields) = self.as_entry(name, stream);
                    self.add(node, name, tracked, &fields).await?;
                }
            }
            ExternalClientStep::AddEntry { stream, name, fields, is_malformed } => {
                let kind = if *is_malformed { EventKind::Malformed } else { EventKind::Foreign };
                let data = if *is_malformed { Data::Unjudged } else { foreign_data(fields, self.plan.data_field()) };
                let written = match fields.iter().rfind(|(field, _)| field == self.plan.data_field().as_bytes()) {
                    Some((_, raw)) => Ordered::parse(raw).unwrap_or_default(),
                    None => as_object(fields),
                };
                self.written_data.insert(name.text.clone(), written);
                let time = fields.iter().find(|(field, _)| field == b"ce_time");
                let time = time.map(|(_, time)| String::from_utf8_lossy(time).into_owned());
                let tracked =
                    TrackedEvent { time, ..TrackedEvent::new(&name.text, stream, kind, data, Outcome::Receivers(0)) };
                self.add(node, name, tracked, fields).await?;
            }
            ExternalClientStep::Send { channel, name, payload } => {
                let outcome = Outcome::Receivers(node.call(cmd("PUBLISH").arg(channel).arg(payload)).await?);
                self.written_data.insert(name.text.clone(), Ordered::parse(payload).unwrap_or_default());
                let time = json::parse(payload).ok().and_then(|it| it.get("time").map(event::text));
                let tracked = TrackedEvent::new(&name.text, channel, EventKind::Malformed, Data::Unjudged, outcome);
                self.tracked.add(TrackedEvent { time, ..tracked });
            }
            ExternalClientStep::Listen { channel, count } => {
                for _ in 0..*count {
                    let mut listener = node.connect().await?;
                    listener.call::<()>(cmd("SUBSCRIBE").arg(channel)).await?;
                    self.listeners.push(listener);
                }
            }
            ExternalClientStep::HoldString(key) => {
                faults::store_string(node, key).await?;
                self.keys.insert(key.clone());
            }
            ExternalClientStep::CreateGroup { group, id, stream } => {
                if !self.create_group(node, stream, group, id).await? {
                    return Err(Stop::error(format!("the group {} exists already in {}", quote(group), quote(stream))));
                }
            }
            ExternalClientStep::Read { consumer, group, count, stream } => {
                self.create_group(node, stream, group, "0").await?;
                node.call::<()>(cmd("XGROUP").arg(&["CREATECONSUMER", stream, group, consumer])).await?;
                if *count > 0 {
                    let ids = ids_read(node.call(&read(consumer, group, *count, stream)).await?);
                    for id in &ids {
                        if let Some(index) = self.tracked.at(stream, id) {
                            self.tracked.all[index].read_by = Some(consumer.clone());
                        }
                    }
                    let found = ids.len();
                    if found < *count {
                        let (group, stream) = (quote(group), quote(stream));
                        return Err(Stop::error(format!(
                            "the group {group} has {found} left to read in {stream}, not {count}"
                        )));
                    }
                }
            }
            ExternalClientStep::ReadAsAdded { consumer, group, name, stream } => {
                let (mut tracked, fields) = self.as_entry(name, stream);
                let add = self.xadd(name, &mut tracked, &fields);
                for command in [cmd("MULTI"), add, read(consumer, group, 1, stream)] {
                    node.call::<()>(&command).await?;
                }
                let (id, reply): (String, redis::Value) = node.call(&cmd("EXEC")).await?;
                if !ids_read(reply).contains(&id) {
                    let cause = format!("the group {} has an older entry to read before {}", quote(group), name.text);
                    return Err(Stop::error(cause));
                }
                self.tracked.add(TrackedEvent {
                    outcome: Outcome::Entry(id),
                    read_by: Some(consumer.clone()),
                    ..tracked
                });
            }
            ExternalClientStep::Age { name, group, idle_ms } => {
                let (stream, id) = self.entry_of(name)?;
                let entry = pending(node, stream, group).await?.into_iter().find(|(own, _)| own == id);
                let (_, owner) = entry.ok_or_else(|| Stop::error(format!("{} is not pending", name.text)))?;
                let mut claim = cmd("XCLAIM");
                node.call::<()>(claim.arg(&[stream, group, &owner, "0", id, "IDLE"]).arg(idle_ms).arg("JUSTID"))
                    .await?;
            }
            ExternalClientStep::Acknowledge { group, events } => {
                for name in events {
                    let (stream, id) = self.entry_of(name)?;
                    let was_pending: bool = node.call(cmd("XACK").arg(&[stream, group, id])).await?;
                    // A member of the client may have acknowledged it as it fetched (CEO-11).
                    if !was_pending && !self.subscribers.iter().any(|it| it.option("group") == Some(group)) {
                        return Err(Stop::error(format!("{} is not pending", name.text)));
                    }
                    let index = self.tracked.find(name);
                    self.tracked.all[index].acknowledged = was_pending.then(|| (group.clone(), tick()));
                }
            }
            ExternalClientStep::Delete(events) => {
                for name in events {
                    let (stream, id) = self.entry_of(name)?;
                    node.call::<()>(cmd("XDEL").arg(stream).arg(id)).await?;
                    let index = self.tracked.find(name);
                    self.tracked.all[index].is_deleted = true;
                }
            }
            ExternalClientStep::Destroy { stream, group } => {
                let (command, what) = match group {
                    Some(group) => (cmd("XGROUP").arg(&["DESTROY", stream, group]).take(), "group"),
                    None => (cmd("DEL").arg(stream).take(), "stream"),
                };
                if !node.call::<bool>(&command).await? {
                    // A client that has subscribed must have made its group.
                    let cause = format!("the {what} {} does not exist", quote(group.as_ref().unwrap_or(stream)));
                    let has_joined =
                        self.subscribers.iter().any(|it| it.sources.contains(stream) && it.option("group").is_some());
                    return Err(if has_joined { Stop::broke("CEG-1", cause) } else { Stop::error(cause) });
                }
                self.disruptions += 1;
                (self.has_lost_group, self.has_lasting_fault) = (true, true);
            }
            ExternalClientStep::Trim { stream, length } => {
                node.call::<()>(cmd("XTRIM").arg(stream).arg("MAXLEN").arg(length)).await?;
                let left = node.entries(stream.as_bytes()).await?.into_iter().flatten();
                let left: HashSet<_> = left.map(|entry| entry.id).collect();
                for tracked in self.tracked.all.iter_mut().filter(|tracked| tracked.origin == *stream) {
                    tracked.is_deleted = tracked.entry_id().is_some_and(|id| !left.contains(id));
                }
            }
        }
        Ok(())
    }

    fn entry_of(&self, name: &EventName) -> Result<(&str, &str), Stop> {
        let tracked = self.tracked.named(name);
        Ok((&tracked.origin, tracked.entry_id().ok_or_else(|| Stop::error(format!("{} is in no stream", name.text)))?))
    }

    /// An event as CEA-2 stores it. Its content type is in both fields that a client may read (CEO-3).
    fn as_entry(&mut self, name: &EventName, stream: &str) -> (TrackedEvent, Fields) {
        let members = self.event_named(&name.text);
        let attributes = event::attributes(&members).map(|(name, value)| (format!("ce_{name}"), event::text(value)));
        let content_type = members.get(CONTENT_TYPE).map(|value| ("content-type".to_owned(), event::text(value)));
        let mut fields: Fields =
            attributes.chain(content_type).map(|(name, value)| (name.into(), value.into())).collect();
        fields.push((self.plan.data_field().into(), event::raw_data(&members).unwrap_or_default()));
        (TrackedEvent::event(&name.text, stream, members, Outcome::Receivers(0)), fields)
    }

    async fn add(
        &mut self,
        node: &mut Node,
        name: &EventName,
        mut tracked: TrackedEvent,
        fields: &Fields,
    ) -> Result<(), Stop> {
        let id = node.call(&self.xadd(name, &mut tracked, fields)).await?;
        self.tracked.add(TrackedEvent { outcome: Outcome::Entry(id), ..tracked });
        Ok(())
    }

    /// Ids are fixed and a second apart, so that golden pages can show them. After an id from the clock, `*` is used.
    fn xadd(&mut self, name: &EventName, tracked: &mut TrackedEvent, fields: &Fields) -> redis::Cmd {
        let last = self.tracked.all.iter().rfind(|other| other.origin == tracked.origin && other.entry_id().is_some());
        tracked.has_clock_id = name.entry_id.is_none() && last.is_some_and(|last| last.has_clock_id);
        let millis = last.and_then(|last| last.entry_id()?.split('-').next()?.parse().ok()).unwrap_or(0u64);
        let next = if tracked.has_clock_id { "*".into() } else { format!("{}-0", millis.saturating_add(1000)) };
        self.keys.insert(tracked.origin.clone());
        cmd("XADD").arg(&tracked.origin).arg(name.entry_id.as_ref().unwrap_or(&next)).arg(fields).take()
    }

    /// False if the group was there already.
    async fn create_group(&mut self, node: &mut Node, stream: &str, group: &str, id: &str) -> Result<bool, Stop> {
        self.keys.insert(stream.to_owned());
        match node.call::<()>(cmd("XGROUP").arg(&["CREATE", stream, group, id, "MKSTREAM"])).await {
            Err(error) if error.code() != Some("BUSYGROUP") => Err(error.into()),
            reply => Ok(reply.is_ok()),
        }
    }
}

/// The entry ids in the reply to a read of one stream.
fn ids_read(reply: redis::Value) -> Vec<String> {
    let items = |value: redis::Value| value.into_sequence().unwrap_or_default();
    let entries = items(reply).into_iter().filter_map(|stream| items(stream).pop()).flat_map(items);
    entries.filter_map(|entry| redis::from_redis_value(items(entry).into_iter().next()?).ok()).collect()
}

fn read(consumer: &str, group: &str, count: usize, stream: &str) -> redis::Cmd {
    cmd("XREADGROUP").arg(&["GROUP", group, consumer, "COUNT"]).arg(count).arg(&["STREAMS", stream, ">"]).take()
}

fn as_object(fields: &Fields) -> Ordered {
    let members = fields.iter().map(|(name, value)| (String::from_utf8_lossy(name), String::from_utf8_lossy(value)));
    Ordered::object(members.map(|(name, value)| (name, value.into())))
}

/// CEF-1 and CEF-2.
fn foreign_data(fields: &Fields, data_field: &str) -> Data {
    match fields.iter().find(|(name, _)| name == data_field.as_bytes()) {
        Some((_, raw)) => Data::Bytes(raw.clone()),
        None => Data::Json(as_object(fields).into_value()),
    }
}
