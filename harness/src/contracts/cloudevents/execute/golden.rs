//! The body of a golden page: what the client published, and what each subscription received.
//!
//! A value that depends on an open point is written `<CEO-7: orders>`. The steps have already done the default
//! check of that value, so only `--strict` compares it with the page.

use std::fmt::Write;

use serde_json::Value;
use sinkcheck_reference::json::{self, Ordered};

use super::CloudEvents;
use super::delivery::{REDELIVERED, Received, is_marked_redelivered};
use super::publish::is_content_type_field;
use super::subscribe::Subscriber;
use super::tracked::{EventKind, TrackedEvent};
use crate::contract::ScenarioContext;
use crate::contract::shared::golden;
use crate::contracts::cloudevents::event::{self, Data, REQUIRED};
use crate::contracts::cloudevents::scenario::Arrival;
use crate::model::error::Stop;
use crate::model::escape::{show, show_word};
use crate::model::unescape::read_bytes;

const OPEN: &str = "<CEO-";

/// A name, and its value as the page shows it.
type Line = (String, String);

fn open(point: u8, shown: &str) -> String {
    format!("{OPEN}{point}: {shown}>")
}

impl CloudEvents {
    pub(super) fn check_golden(&self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let actual = self.page();
        let page = golden::unfolded(context.golden(|| Ok(golden::fold(&actual)))?);
        let (expected, actual) =
            if context.strict { (page.body.clone(), actual) } else { required_parts(&page.body, &actual) };
        golden::compare("events", &page, &expected, &actual)
    }

    fn page(&self) -> String {
        let mut page = String::new();
        let mut published: Vec<_> =
            self.tracked.all.iter().filter(|tracked| tracked.has_clock_id && self.is_own(tracked)).collect();
        published.sort_by_key(|tracked| &tracked.origin);
        for same in published.chunk_by(|one, other| one.origin == other.origin) {
            let kind = if self.plan.uses_streams() { "stream" } else { "channel" };
            let _ = writeln!(page, "{kind} {}", show_word(&same[0].origin));
            same.iter().for_each(|tracked| write_block(&mut page, &tracked.name, self.published_lines(tracked)));
        }
        for subscriber in self.subscribers.iter().filter(|subscriber| !subscriber.received.is_empty()) {
            let mut received: Vec<_> = subscriber.received.iter().filter(|it| it.arrival.is_some()).collect();
            // The steps have already checked the order, where the contract requires one.
            received.sort_by_key(|received| received.index);
            let _ = writeln!(page, "{} received", show_word(&subscriber.name));
            for one in received {
                write_block(&mut page, &self.tracked[one.index].name, self.received_lines(subscriber, one));
            }
        }
        page
    }

    fn is_own(&self, tracked: &TrackedEvent) -> bool {
        tracked.sent.is_some() || tracked.kind == EventKind::Opaque
    }

    fn published_lines(&self, tracked: &TrackedEvent) -> Vec<Line> {
        let line = |(field, value): &(Vec<u8>, Vec<u8>)| match &*String::from_utf8_lossy(field) {
            "" => ("payload".into(), open(2, &show(self.sorted_json(tracked, value)))),
            name if name == self.plan.data_field() => (show_word(field), self.data_value(tracked, value)),
            name if is_content_type_field(name) => (show_word(field), open(3, &show(value))),
            _ => (show_word(field), show(value)),
        };
        let mut lines: Vec<Line> = tracked.sent.iter().flatten().map(line).collect();
        lines.sort_by_cached_key(|(name, _)| (rank(name.strip_prefix("ce_").unwrap_or(name)), name.clone()));
        lines
    }

    fn received_lines(&self, subscriber: &Subscriber, received: &Received) -> Vec<Line> {
        let (tracked, event) = (&self.tracked[received.index], &received.event);
        let line = |(name, value): (&str, &Value)| {
            let shown = show(event::text(value));
            let value = match name {
                REDELIVERED if received.arrival == Some(Arrival::Claimed) => shown,
                REDELIVERED => open(if is_marked_redelivered(event) { 14 } else { 7 }, &shown),
                "redisid" if tracked.has_clock_id => open(7, "(the entry's id)"),
                "redisconsumer" if subscriber.option("consumer").is_none() => open(7, "(a name of its own)"),
                _ if name.starts_with("redis") && !tracked.members.contains_key(name) => open(7, &shown),
                _ if tracked.kind == EventKind::Foreign => open(15, &shown),
                _ if tracked.kind == EventKind::Malformed => open(16, &shown),
                _ if !tracked.members.contains_key(name) => open(7, &shown),
                _ if tracked.entry_id().is_none() => open(2, &shown),
                _ => shown,
            };
            (show_word(name), value)
        };
        let mut lines: Vec<Line> = event::attributes(event).map(line).collect();
        lines.sort_by_cached_key(|(name, _)| (rank(name), name.starts_with("redis"), name.clone()));
        if let Some(member) =
            ["data_base64", "data"].into_iter().find(|it| event.get(*it).is_some_and(|it| !it.is_null()))
        {
            // The steps have already checked that the event holds these bytes in some form.
            let raw = match &tracked.data {
                Data::Json(json) => json.to_string().into(),
                Data::Bytes(bytes) => bytes.clone(),
                _ => event::raw_data(event).unwrap_or_default(),
            };
            lines.extend([("data".into(), self.data_value(tracked, &raw)), ("(member)".into(), open(5, member))]);
        }
        let is_fixed = !self.tracked.all.iter().any(|tracked| tracked.has_clock_id) && subscriber.sources.len() == 1;
        lines
            .extend(received.token.iter().filter(|_| is_fixed).map(|token| ("(token)".into(), open(17, &show(token)))));
        lines
    }

    fn data_value(&self, tracked: &TrackedEvent, raw: &[u8]) -> String {
        let shown = match Ordered::parse(raw) {
            Ok(data) if data.to_string().as_bytes() == raw => show(self.in_written_order(tracked, data).to_string()),
            _ => show(raw),
        };
        if matches!(tracked.data, Data::Json(_) | Data::Bytes(_)) { shown } else { open(4, &shown) }
    }

    /// The contract does not fix the order of an event's members.
    fn sorted_json(&self, tracked: &TrackedEvent, payload: &[u8]) -> Vec<u8> {
        let Ok(Ordered::Object(mut members)) = Ordered::parse(payload) else { return payload.to_vec() };
        members.sort_by_cached_key(|(name, _)| (rank(name), name.clone()));
        if let Some((_, data)) = members.iter_mut().find(|(name, _)| name == "data") {
            *data = self.in_written_order(tracked, std::mem::take(data));
        }
        Ordered::Object(members).to_string().into()
    }

    /// A request does not keep the order of the data's members, so a page takes that order from the scenario.
    fn in_written_order(&self, tracked: &TrackedEvent, data: Ordered) -> Ordered {
        let Some(written) = self.written_data.get(&tracked.name) else { return data };
        let value = data.clone().into_value();
        let mut candidates = [written].into_iter().chain(written.get("data"));
        candidates.find(|written| (*written).clone().into_value() == value).cloned().unwrap_or(data)
    }
}

/// The required attributes come first, in their usual order.
fn rank(name: &str) -> usize {
    REQUIRED.iter().position(|required| *required == name).unwrap_or(REQUIRED.len())
}

/// Widths are fixed, so that a long name in one line does not change the other lines.
fn write_block(page: &mut String, title: &str, lines: Vec<Line>) {
    let _ = writeln!(page, "  {title}");
    for (name, value) in lines {
        let _ = writeln!(page, "    {name:18}  {value}");
    }
}

/// Both pages without their open points. An actual line with the expected value is replaced by the expected line.
fn required_parts(expected: &str, actual: &str) -> (String, String) {
    fn split(line: &str) -> (&str, &str) {
        line.trim().split_once("  ").map_or((line, ""), |(name, value)| (name, value.trim()))
    }
    let required = |page| str::lines(page).filter(|line| !split(line).1.starts_with(OPEN));
    let means_the_same = |one: &str, other: &str| {
        let ((name, one), (other_name, other)) = (split(one), split(other));
        let same_value = read_bytes(one).ok().zip(read_bytes(other).ok()).is_some_and(|(one, other)| {
            let (one_text, other_text) = (String::from_utf8_lossy(&one), String::from_utf8_lossy(&other));
            event::same_attribute(name.trim_start_matches("ce_"), &one_text, &other_text)
                && (one == other || name.ends_with("time"))
                || json::parse(&one).is_ok_and(|json| event::parses_as(&other, &json))
        });
        name == other_name && same_value
    };
    let mut wanted = required(expected);
    let normalised =
        required(actual).map(|line| wanted.next().filter(|wanted| means_the_same(wanted, line)).unwrap_or(line));
    let actual = normalised.flat_map(|line| [line, "\n"]).collect();
    (required(expected).flat_map(|line| [line, "\n"]).collect(), actual)
}
