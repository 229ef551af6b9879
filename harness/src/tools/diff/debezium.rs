//! The entries of Debezium Server's Redis sink. Each event becomes the cdc entry of its change, as one in a file does.
//!
//! In the `compact` layout an entry has one field: the record's key is its name, and the event its value. In the
//! `extended` layout they are the fields `key` and `value`, and each header is another field. A null key or value, as in
//! a tombstone, is the text of a setting, which is `default` unless it was changed.

use std::borrow::Cow;

use sinkcheck_reference::cdc::{Change, Op, Settings};
use sinkcheck_reference::json::Tape;

use super::record::Place;
use super::side::Side;
use super::transcriber::{Captured, Transcriber, in_json_layout};
use crate::tools::input::{Event, EventReader, Keys};
use crate::tools::streams::{Fields, Id};

const DEFAULT_NULL: &str = "default";

/// The settings with which events become entries. The JSON layout keeps a number apart from a text.
pub(super) fn settings(given: Option<&Settings>) -> Settings {
    let mut settings = in_json_layout(Settings::default()).with_before_image(true);
    if let Some(given) = given {
        settings =
            settings.with_binary_encoding(given.binary_encoding()).with_marker_events(given.emits_marker_events());
    }
    settings
}

/// A row of a snapshot has the time and the transaction in which its connector read it, so no two connectors agree.
pub(super) fn without_snapshot_clock(change: &Change) -> Cow<'_, Change> {
    let mut change = Cow::Borrowed(change);
    if change.snapshot {
        change.to_mut().transaction = None;
    }
    change
}

/// The key and the value of a Kafka record.
#[derive(Clone, Copy)]
struct Message<'a> {
    key: &'a str,
    value: &'a str,
}

impl<'a> Message<'a> {
    fn of(fields: &Fields<'a>) -> Option<Self> {
        let (key, value) = match fields {
            [only] => *only,
            _ => (field(fields, b"key")?, field(fields, b"value")?),
        };
        Some(Self { key: str::from_utf8(key).ok()?, value: str::from_utf8(value).ok()? })
    }

    fn has_json_key(self) -> bool {
        self.key.starts_with('{')
    }
}

fn field<'a>(fields: &Fields<'a>, wanted: &[u8]) -> Option<&'a [u8]> {
    fields.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
}

/// A tape that holds only the value of the entry's record.
pub(super) fn parse(fields: &Fields<'_>) -> Option<Tape> {
    let mut tape = Tape::default();
    tape.append(Message::of(fields)?.value).ok()?;
    Some(tape)
}

/// Whether an entry is a change event, or a message that Debezium writes between those.
pub(super) fn is_event(fields: &Fields<'_>) -> bool {
    Message::of(fields).is_some_and(|message| {
        match EventReader::default().read(message.key, message.value, None, &mut |_, _, _, _, _| Ok(())) {
            Event::Change | Event::Refused(_) => true,
            Event::Control => message.has_json_key(),
            Event::Other(_) => message.has_json_key() && message.value == DEFAULT_NULL,
        }
    })
}

pub(super) struct Events<'a> {
    transcriber: Transcriber<'a>,
    reader: EventReader,
    /// The key of the last entry, if that was a delete, which a tombstone may follow.
    deleted: Option<String>,
    /// The value of a tombstone.
    null_value: String,
}

impl<'a> Events<'a> {
    /// `keys` are for the events whose records have no key.
    pub(super) fn new(settings: &'a Settings, keys: Keys) -> Self {
        let transcriber = Transcriber::new(settings);
        Self { transcriber, reader: EventReader::new(keys), deleted: None, null_value: DEFAULT_NULL.into() }
    }

    /// Adds an entry if it is Debezium Server's, and returns whether it is.
    pub(super) fn add(
        &mut self,
        side: &mut Side,
        stream: &[u8],
        id: Id,
        fields: &Fields<'_>,
        parsed: Option<Tape>,
    ) -> bool {
        let deleted = self.deleted.take();
        let Some(message) = Message::of(fields) else { return false };
        let Message { key, value } = message;
        let event =
            self.reader.read(key, value, parsed.as_ref(), &mut |entity, change, gaps, origin, has_wrong_key| {
                self.deleted = (change.op == Op::Delete).then(|| key.into());
                let change = &*without_snapshot_clock(change);
                let captured = Captured { entity, change, gaps, origin, place: Place::Entry(id), has_wrong_key };
                self.transcriber.add(side, Some(stream), captured).map_err(|error| error.to_string())
            });
        let held = side.held(stream);
        let may_be_control = held.has_events || message.has_json_key();
        let is_text = !value.trim_start().starts_with(['{', '[']);
        // Trimming may have removed the delete.
        let is_first = held.has_events && held.trimmed.at_most > 0 && held.is_empty() && held.controls == 0;
        match event {
            Event::Change => held.has_events = true,
            Event::Control if may_be_control => held.controls += 1,
            Event::Other(_) if may_be_control && value == self.null_value => held.controls += 1,
            Event::Other(_) if is_text && (deleted.as_deref() == Some(key) || is_first && message.has_json_key()) => {
                self.null_value = value.into();
                held.controls += 1;
            }
            Event::Refused(cause) => {
                held.refusal.get_or_insert_with(|| format!("entry {id} cannot be read: {cause}"));
                add_as_fields(side, stream, id, message);
            }
            Event::Control => return false,
            Event::Other(cause) => {
                held.foreign = held.foreign.take().or(cause);
                if fields.len() > 1 || !message.has_json_key() {
                    return false;
                }
                add_as_fields(side, stream, id, message);
            }
        }
        true
    }
}

/// With the names of the extended layout, `--ignore` can reach into a record whose field has its key as a name.
fn add_as_fields(side: &mut Side, stream: &[u8], id: Id, message: Message<'_>) {
    side.add_other(stream, id, &[(b"key", message.key.as_bytes()), (b"value", message.value.as_bytes())], None);
}
