//! One event of a scenario: first a [`Draft`], and a [`TrackedEvent`] once a step has published or added it.

use serde_json::Value;
use sinkcheck_reference::json::{self, Ordered};

use crate::contracts::cloudevents::event::{self, Data, Members};
use crate::contracts::cloudevents::scenario::Fields;
use crate::tap::tick;

/// An event that is not published yet.
pub(crate) struct Draft {
    name: String,
    members: Members,
    written_data: Option<Ordered>,
}

impl Draft {
    pub(super) fn standard(name: &str) -> Self {
        Self { name: name.to_owned(), members: event::standard(name), written_data: None }
    }

    /// With no value the member is removed.
    pub(super) fn set(&mut self, member: &str, value: Option<&Ordered>) {
        let Some(value) = value else {
            self.members.remove(member);
            return;
        };
        self.members.insert(member.to_owned(), value.clone().into_value());
        if member == "data" {
            self.written_data = Some(value.clone());
        }
    }

    pub(crate) fn members(&self) -> &Members {
        &self.members
    }
}

/// What a subscription must deliver for an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EventKind {
    /// Its attributes and its data must arrive.
    Event,
    /// The client published it in its own format (CEO-2), so only its data must arrive.
    Opaque,
    /// Another producer's entry: its data must arrive, in an event with a unique source and id.
    Foreign,
    /// Whatever arrives for it must be valid.
    Malformed,
}

/// The result of publishing or adding an event.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Entry(String),
    Receivers(u64),
    Failed(String),
}

struct Acknowledgement {
    group: String,
    /// The tap's tick after the `XACK`.
    tick: u64,
}

pub(crate) struct TrackedEvent {
    name: String,
    origin: String,
    kind: EventKind,
    members: Members,
    time: Option<String>,
    data: Data,
    written_data: Option<Ordered>,
    outcome: Outcome,
    added_at: u64,
    sent: Option<Fields>,
    has_clock_id: bool,
    is_deleted: bool,
    may_be_repeated: bool,
    read_by: Option<String>,
    acknowledgement: Option<Acknowledgement>,
}

impl TrackedEvent {
    fn new(name: &str, origin: &str, kind: EventKind, data: Data, outcome: Outcome) -> Self {
        Self {
            name: name.to_owned(),
            origin: origin.to_owned(),
            kind,
            members: Members::new(),
            time: None,
            data,
            written_data: None,
            outcome,
            added_at: tick(),
            sent: None,
            has_clock_id: false,
            is_deleted: false,
            may_be_repeated: false,
            read_by: None,
            acknowledgement: None,
        }
    }

    pub(crate) fn from_draft(draft: Draft, origin: &str, outcome: Outcome) -> Self {
        let mut tracked = Self::new(&draft.name, origin, EventKind::Event, Data::of(&draft.members), outcome);
        tracked.time = draft.members.get("time").map(event::text);
        tracked.members = draft.members;
        tracked.written_data = draft.written_data;
        tracked
    }

    /// Another producer's entry, which is `Foreign` (CEF-1, CEF-2) or `Malformed`.
    pub(crate) fn from_entry(
        name: &str,
        stream: &str,
        kind: EventKind,
        fields: &Fields,
        data_field: &str,
        outcome: Outcome,
    ) -> Self {
        let data = match event::field(fields, data_field) {
            _ if kind == EventKind::Malformed => Data::Unjudged,
            Some(raw) => Data::Bytes(raw.to_vec()),
            None => Data::Json(as_object(fields).into_value()),
        };
        let written_data = match fields.iter().rfind(|(field, _)| field == data_field.as_bytes()) {
            Some((_, raw)) => Ordered::parse(raw).unwrap_or_default(),
            None => as_object(fields),
        };
        let mut tracked = Self::new(name, stream, kind, data, outcome);
        tracked.written_data = Some(written_data);
        tracked.time = event::field(fields, "ce_time").map(|time| String::from_utf8_lossy(time).into_owned());
        tracked
    }

    /// Another producer's pub/sub message, with any payload.
    pub(crate) fn from_message(name: &str, channel: &str, payload: &[u8], outcome: Outcome) -> Self {
        let mut tracked = Self::new(name, channel, EventKind::Malformed, Data::Unjudged, outcome);
        tracked.written_data = Some(Ordered::parse(payload).unwrap_or_default());
        if let Ok(json) = json::parse(payload) {
            tracked.time = json.get("time").map(event::text);
        }
        tracked
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Its stream or channel.
    pub(crate) fn origin(&self) -> &str {
        &self.origin
    }

    pub(crate) fn kind(&self) -> EventKind {
        self.kind
    }

    /// Empty unless it began as a draft.
    pub(crate) fn members(&self) -> &Members {
        &self.members
    }

    /// The `time` that its producer gave it, which a client may pass on unchecked (CEO-23).
    pub(crate) fn time(&self) -> Option<&str> {
        self.time.as_deref()
    }

    pub(crate) fn data(&self) -> &Data {
        &self.data
    }

    /// Its JSON data or payload, with the members in the scenario's order.
    pub(crate) fn written_data(&self) -> Option<&Ordered> {
        self.written_data.as_ref()
    }

    pub(crate) fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    pub(crate) fn entry_id(&self) -> Option<&str> {
        if let Outcome::Entry(id) = &self.outcome { Some(id) } else { None }
    }

    /// Why publishing it failed.
    pub(crate) fn error(&self) -> Option<&str> {
        if let Outcome::Failed(why) = &self.outcome { Some(why) } else { None }
    }

    /// The tap's tick once it was in Redis.
    pub(crate) fn added_at(&self) -> u64 {
        self.added_at
    }

    pub(crate) fn has_its_data_in(&self, event: &Members) -> bool {
        let content_type = self.members.get(event::CONTENT_TYPE).filter(|_| self.kind == EventKind::Event);
        self.data.is_in(event, content_type.and_then(Value::as_str))
    }

    /// The fields that the client sent for it. A pub/sub payload is one field with an empty name.
    pub(crate) fn sent(&self) -> Option<&Fields> {
        self.sent.as_ref()
    }

    pub(crate) fn mark_sent(&mut self, fields: Fields) {
        self.sent = Some(fields);
    }

    pub(crate) fn mark_opaque(&mut self) {
        self.kind = EventKind::Opaque;
    }

    pub(crate) fn accept_any_data(&mut self) {
        self.data = Data::Unjudged;
    }

    /// Whether Redis took its id from the clock. A golden page cannot show such an id.
    pub(crate) fn has_clock_id(&self) -> bool {
        self.has_clock_id
    }

    pub(crate) fn mark_clock_id(&mut self) {
        self.has_clock_id = true;
    }

    pub(crate) fn is_deleted(&self) -> bool {
        self.is_deleted
    }

    pub(crate) fn set_deleted(&mut self, is_deleted: bool) {
        self.is_deleted = is_deleted;
    }

    /// Whether a fault fired while the client published it. The client may then have sent it twice (CEO-20).
    pub(crate) fn may_be_repeated(&self) -> bool {
        self.may_be_repeated
    }

    pub(crate) fn allow_repeats(&mut self) {
        self.may_be_repeated = true;
    }

    /// The consumer for which a step has read it.
    pub(crate) fn read_by(&self) -> Option<&str> {
        self.read_by.as_deref()
    }

    pub(crate) fn mark_read_by(&mut self, consumer: &str) {
        self.read_by = Some(consumer.to_owned());
    }

    /// The tap's tick after a step acknowledged it in this group.
    pub(crate) fn acknowledged_at(&self, group: &str) -> Option<u64> {
        self.acknowledgement.as_ref().filter(|it| it.group == group).map(|it| it.tick)
    }

    /// Records the result of a step's `XACK`.
    pub(crate) fn note_acknowledgement(&mut self, group: &str, was_pending: bool) {
        self.acknowledgement = was_pending.then(|| Acknowledgement { group: group.to_owned(), tick: tick() });
    }
}

fn as_object(fields: &Fields) -> Ordered {
    let members = fields.iter().map(|(name, value)| (String::from_utf8_lossy(name), String::from_utf8_lossy(value)));
    Ordered::object(members.map(|(name, value)| (name, value.into())))
}
