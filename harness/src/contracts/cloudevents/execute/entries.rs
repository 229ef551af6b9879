//! Adding stream entries as another producer, and reading them as another consumer. The commands go directly to the
//! server, not through the tap.

use redis::{Cmd, Value, cmd};

use crate::contracts::cloudevents::event::{self, CONTENT_TYPE, Members};
use crate::contracts::cloudevents::record::{EventKind, Events, Outcome, TrackedEvent};
use crate::contracts::cloudevents::scenario::{Consumer, EventName, Fields, Settings};
use crate::model::error::Stop;
use crate::model::escape::quote;
use crate::server::Node;

/// With this id, Redis takes the entry's id from the clock.
const CLOCK_ID: &str = "*";

pub(super) async fn add_event(
    node: &mut Node,
    settings: &Settings,
    events: &mut Events,
    name: &EventName,
    stream: &str,
) -> Result<(), Stop> {
    let draft = events.take_draft(name);
    let requested_id = id_for(events, name, stream);
    let id = node.call(&xadd(stream, &requested_id, &fields_of(draft.members(), settings))).await?;
    track(events, TrackedEvent::from_draft(draft, stream, Outcome::Entry(id)), &requested_id);
    Ok(())
}

/// Adds an entry with any fields, which need not be an event.
pub(super) async fn add_entry(
    node: &mut Node,
    settings: &Settings,
    events: &mut Events,
    name: &EventName,
    stream: &str,
    fields: &Fields,
    kind: EventKind,
) -> Result<(), Stop> {
    let requested_id = id_for(events, name, stream);
    let id = node.call(&xadd(stream, &requested_id, fields)).await?;
    let tracked = TrackedEvent::from_entry(&name.text, stream, kind, fields, settings.data_field(), Outcome::Entry(id));
    track(events, tracked, &requested_id);
    Ok(())
}

/// Adds an event and reads it in one transaction, so that no other member of the group gets it first.
pub(super) async fn add_and_read(
    node: &mut Node,
    settings: &Settings,
    events: &mut Events,
    name: &EventName,
    stream: &str,
    consumer: &Consumer,
) -> Result<(), Stop> {
    let draft = events.take_draft(name);
    let requested_id = id_for(events, name, stream);
    let add = xadd(stream, &requested_id, &fields_of(draft.members(), settings));
    for command in [cmd("MULTI"), add, xreadgroup(stream, consumer, 1)] {
        node.call::<()>(&command).await?;
    }
    let (id, read): (String, Value) = node.call(&cmd("EXEC")).await?;
    if !ids_in(read).contains(&id) {
        let group = quote(&consumer.group);
        return Err(Stop::error(format!("the group {group} has an older entry to read before {}", name.text)));
    }
    let mut tracked = TrackedEvent::from_draft(draft, stream, Outcome::Entry(id));
    tracked.mark_read_by(&consumer.name);
    track(events, tracked, &requested_id);
    Ok(())
}

/// Reads exactly `count` new entries, which stay pending.
pub(super) async fn read(
    node: &mut Node,
    events: &mut Events,
    stream: &str,
    consumer: &Consumer,
    count: usize,
) -> Result<(), Stop> {
    node.call::<()>(cmd("XGROUP").arg(&["CREATECONSUMER", stream, &consumer.group, &consumer.name])).await?;
    if count == 0 {
        return Ok(());
    }
    let ids = ids_in(node.call(&xreadgroup(stream, consumer, count)).await?);
    for id in &ids {
        if let Some(index) = events.at(stream, id) {
            events[index].mark_read_by(&consumer.name);
        }
    }
    let found = ids.len();
    if found < count {
        let group = quote(&consumer.group);
        let stream = quote(stream);
        return Err(Stop::error(format!("the group {group} has {found} left to read in {stream}, not {count}")));
    }
    Ok(())
}

/// An event as CEA-2 stores it. Its content type is in both fields that a client may read (CEO-3).
fn fields_of(members: &Members, settings: &Settings) -> Fields {
    let mut fields = Fields::new();
    for (name, value) in event::attributes(members) {
        fields.push((format!("ce_{name}").into(), event::text(value).into()));
    }
    if let Some(content_type) = members.get(CONTENT_TYPE) {
        fields.push(("content-type".into(), event::text(content_type).into()));
    }
    fields.push((settings.data_field().into(), event::raw_data(members).unwrap_or_default()));
    fields
}

/// Ids are fixed and a second apart, so that golden pages can show them. An id from the clock is followed by another.
fn id_for(events: &Events, name: &EventName, stream: &str) -> String {
    if let Some(id) = &name.entry_id {
        return id.clone();
    }
    let last = events.all().iter().rfind(|tracked| tracked.origin() == stream && tracked.entry_id().is_some());
    if last.is_some_and(TrackedEvent::has_clock_id) {
        return CLOCK_ID.into();
    }
    let last_millis = last.and_then(millis_of).unwrap_or(0);
    format!("{}-0", last_millis.saturating_add(1000))
}

fn millis_of(tracked: &TrackedEvent) -> Option<u64> {
    tracked.entry_id()?.split('-').next()?.parse().ok()
}

fn track(events: &mut Events, mut tracked: TrackedEvent, requested_id: &str) {
    if requested_id == CLOCK_ID {
        tracked.mark_clock_id();
    }
    events.add(tracked);
}

fn xadd(stream: &str, id: &str, fields: &Fields) -> Cmd {
    cmd("XADD").arg(stream).arg(id).arg(fields).take()
}

fn xreadgroup(stream: &str, consumer: &Consumer, count: usize) -> Cmd {
    let mut command = cmd("XREADGROUP");
    command.arg("GROUP").arg(&consumer.group).arg(&consumer.name);
    command.arg("COUNT").arg(count).arg(&["STREAMS", stream, ">"]);
    command
}

/// The entry ids in the reply to a read, which has the form `[[stream, [[id, fields], ...]]]`.
fn ids_in(reply: Value) -> Vec<String> {
    let entries = items(reply).into_iter().filter_map(|stream| items(stream).pop()).flat_map(items);
    let ids = entries.filter_map(|entry| items(entry).into_iter().next());
    ids.filter_map(|id| redis::from_redis_value(id).ok()).collect()
}

fn items(array: Value) -> Vec<Value> {
    array.into_sequence().unwrap_or_default()
}
