//! The body of a golden page: what the client published, and what each subscription received.
//!
//! A value that depends on an open point is written `<CEO-7: orders>`. The steps have already done the default
//! check of that value, so only `--strict` compares it with the page.

use std::fmt::Write;

use sinkcheck_reference::json::{self, Ordered};

use super::delivery::{REDELIVERED, is_marked_redelivered};
use super::entry::is_content_type_field;
use crate::contract::Golden;
use crate::contract::shared::golden;
use crate::contracts::cloudevents::event::{self, Data, REQUIRED};
use crate::contracts::cloudevents::record::{EventKind, Events, Received, Subscriber, Subscribers, TrackedEvent};
use crate::contracts::cloudevents::scenario::{Arrival, Settings};
use crate::model::error::Stop;
use crate::model::escape::{show, show_word};
use crate::model::unescape::read_bytes;

const OPEN_POINT: &str = "<CEO-";

/// A field or an attribute, as the page shows it.
struct Line {
    name: String,
    value: String,
}

fn open_point(number: u8, shown: &str) -> String {
    format!("{OPEN_POINT}{number}: {shown}>")
}

/// The body that describes this run.
pub(crate) fn body(settings: &Settings, events: &Events, subscribers: &Subscribers) -> String {
    let mut body = String::new();
    let mut published: Vec<_> = events.all().iter().filter(|tracked| is_from_client(tracked)).collect();
    published.sort_by_key(|tracked| tracked.origin());
    let kind = if settings.uses_streams() { "stream" } else { "channel" };
    for same_origin in published.chunk_by(|one, other| one.origin() == other.origin()) {
        let _ = writeln!(body, "{kind} {}", show_word(same_origin[0].origin()));
        for tracked in same_origin {
            write_block(&mut body, tracked.name(), published_lines(tracked, settings.data_field()));
        }
    }
    let has_fixed_ids = !events.all().iter().any(TrackedEvent::has_clock_id);
    for subscriber in subscribers.all().iter().filter(|subscriber| !subscriber.received().is_empty()) {
        let mut deliveries: Vec<_> = subscriber.received().iter().filter(|it| it.arrival.is_some()).collect();
        // The steps have already checked the order, where the contract requires one.
        deliveries.sort_by_key(|received| received.index);
        let _ = writeln!(body, "{} received", show_word(subscriber.name()));
        let has_fixed_tokens = has_fixed_ids && subscriber.sources().len() == 1;
        for received in deliveries {
            let tracked = &events[received.index];
            let mut lines = received_lines(tracked, subscriber, received);
            if has_fixed_tokens && let Some(token) = &received.token {
                lines.push(Line { name: "(token)".into(), value: open_point(17, &show(token)) });
            }
            write_block(&mut body, tracked.name(), lines);
        }
    }
    body
}

fn is_from_client(tracked: &TrackedEvent) -> bool {
    tracked.sent().is_some() || tracked.kind() == EventKind::Opaque
}

fn published_lines(tracked: &TrackedEvent, data_field: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for (field, value) in tracked.sent().into_iter().flatten() {
        if field.is_empty() {
            lines.push(Line { name: "payload".into(), value: open_point(2, &show(sorted_json(tracked, value))) });
            continue;
        }
        let name = String::from_utf8_lossy(field);
        let value = if name == data_field {
            data_value(tracked, value)
        } else if is_content_type_field(&name) {
            open_point(3, &show(value))
        } else {
            show(value)
        };
        lines.push(Line { name: show_word(field), value });
    }
    lines.sort_by_cached_key(|Line { name, .. }| (rank(name.strip_prefix("ce_").unwrap_or(name)), name.clone()));
    lines
}

fn received_lines(tracked: &TrackedEvent, subscriber: &Subscriber, received: &Received) -> Vec<Line> {
    let event = &received.event;
    let mut lines = Vec::new();
    for (name, value) in event::attributes(event) {
        let shown = show(event::text(value));
        let was_published = tracked.members().contains_key(name);
        let value = match name {
            REDELIVERED if received.arrival == Some(Arrival::Claimed) => shown,
            REDELIVERED if is_marked_redelivered(event) => open_point(14, &shown),
            REDELIVERED => open_point(7, &shown),
            "redisid" if tracked.has_clock_id() => open_point(7, "(the entry's id)"),
            "redisconsumer" if subscriber.consumer().is_none() => open_point(7, "(a name of its own)"),
            _ if name.starts_with("redis") && !was_published => open_point(7, &shown),
            _ if tracked.kind() == EventKind::Foreign => open_point(15, &shown),
            _ if tracked.kind() == EventKind::Malformed => open_point(16, &shown),
            _ if !was_published => open_point(7, &shown),
            _ if tracked.entry_id().is_none() => open_point(2, &shown),
            _ => shown,
        };
        lines.push(Line { name: show_word(name), value });
    }
    lines.sort_by_cached_key(|Line { name, .. }| (rank(name), name.starts_with("redis"), name.clone()));
    if let Some(member) = ["data_base64", "data"].into_iter().find(|name| event::member(event, name).is_some()) {
        // The steps have already checked that the event holds these bytes in some form.
        let raw = match tracked.data() {
            Data::Json(json) => json.to_string().into(),
            Data::Bytes(bytes) => bytes.clone(),
            _ => event::raw_data(event).unwrap_or_default(),
        };
        lines.push(Line { name: "data".into(), value: data_value(tracked, &raw) });
        lines.push(Line { name: "(member)".into(), value: open_point(5, member) });
    }
    lines
}

fn data_value(tracked: &TrackedEvent, raw: &[u8]) -> String {
    let shown = match Ordered::parse(raw) {
        Ok(data) if data.to_string().as_bytes() == raw => show(in_written_order(tracked, data).to_string()),
        _ => show(raw),
    };
    if matches!(tracked.data(), Data::Json(_) | Data::Bytes(_)) { shown } else { open_point(4, &shown) }
}

/// The contract does not fix the order of an event's members.
fn sorted_json(tracked: &TrackedEvent, payload: &[u8]) -> Vec<u8> {
    let Ok(Ordered::Object(mut members)) = Ordered::parse(payload) else { return payload.to_vec() };
    members.sort_by_cached_key(|(name, _)| (rank(name), name.clone()));
    if let Some((_, data)) = members.iter_mut().find(|(name, _)| name == "data") {
        *data = in_written_order(tracked, std::mem::take(data));
    }
    Ordered::Object(members).to_string().into()
}

/// A request does not keep the order of the data's members, so a page takes that order from the scenario.
fn in_written_order(tracked: &TrackedEvent, data: Ordered) -> Ordered {
    let Some(written) = tracked.written_data() else { return data };
    let value = data.clone().into_value();
    // The payload of a message may be a whole event, with the data inside it.
    for candidate in [Some(written), written.get("data")].into_iter().flatten() {
        if candidate.clone().into_value() == value {
            return candidate.clone();
        }
    }
    data
}

/// The required attributes come first, in their usual order.
fn rank(name: &str) -> usize {
    REQUIRED.iter().position(|required| *required == name).unwrap_or(REQUIRED.len())
}

/// Widths are fixed, so that a long name in one line does not change the other lines.
fn write_block(body: &mut String, title: &str, lines: Vec<Line>) {
    let _ = writeln!(body, "  {title}");
    for Line { name, value } in lines {
        let _ = writeln!(body, "    {name:18}  {value}");
    }
}

/// Without `--strict`, open points are left out, and values are compared by their meaning.
pub(crate) fn compare(page: &Golden, actual: &str, is_strict: bool) -> Result<(), Stop> {
    if is_strict {
        return golden::compare("events", page, &page.body, actual);
    }
    let expected = required_lines(&page.body);
    let mut actual = required_lines(actual);
    for (actual_line, expected_line) in actual.iter_mut().zip(&expected) {
        if means_the_same(&read_line(expected_line), &read_line(actual_line)) {
            *actual_line = expected_line;
        }
    }
    golden::compare("events", page, &joined(&expected), &joined(&actual))
}

fn required_lines(body: &str) -> Vec<&str> {
    body.lines().filter(|line| !read_line(line).value.starts_with(OPEN_POINT)).collect()
}

fn joined(lines: &[&str]) -> String {
    lines.iter().flat_map(|line| [*line, "\n"]).collect()
}

/// A heading has a name and no value.
fn read_line(line: &str) -> Line {
    match line.trim().split_once("  ") {
        Some((name, value)) => Line { name: name.to_owned(), value: value.trim().to_owned() },
        None => Line { name: line.to_owned(), value: String::new() },
    }
}

/// A time may be written in another zone, and JSON in another form.
fn means_the_same(expected: &Line, actual: &Line) -> bool {
    if expected.name != actual.name {
        return false;
    }
    let Ok(expected_value) = read_bytes(&expected.value) else { return false };
    let Ok(actual_value) = read_bytes(&actual.value) else { return false };
    if expected_value == actual_value {
        return true;
    }
    let attribute = expected.name.trim_start_matches("ce_");
    let expected_text = String::from_utf8_lossy(&expected_value);
    let actual_text = String::from_utf8_lossy(&actual_value);
    if attribute.ends_with("time") && event::same_attribute(attribute, &expected_text, &actual_text) {
        return true;
    }
    json::parse(&expected_value).is_ok_and(|json| event::parses_as(&actual_value, &json))
}
