//! One Debezium event that is not in a file, such as the value of an entry of Debezium Server's Redis sink.

use sinkcheck_reference::cdc::{Change, Entity};
use sinkcheck_reference::json::{MAX_DEPTH, Tape};

use super::form::Form;
use super::keys::Keys;
use super::origin::{Gaps, Origin};
use super::reader::ChangeReader;
use super::{foreign, kafka};

/// What a text turned out to be.
#[derive(Debug, PartialEq)]
pub(crate) enum Event {
    /// A change, which was passed to `accept`.
    Change,
    /// A tombstone, a heartbeat or another message that holds no change.
    Control,
    /// An event of Debezium that cannot be read, and why.
    Refused(String),
    /// No event of Debezium. If its format has a name, this says what to do about it.
    Other(Option<String>),
}

#[derive(Default)]
pub(crate) struct EventReader {
    tape: Tape,
    keys: Keys,
}

/// Takes a change, and whether the record's key gives a column another value than the row does.
type AcceptEvent<'a> = dyn FnMut(&Entity, &Change, &Gaps, Origin, bool) -> Result<(), String> + 'a;

impl EventReader {
    pub(crate) fn new(keys: Keys) -> Self {
        Self { tape: Tape::default(), keys }
    }

    /// `parsed` may hold the value already, and nothing else.
    pub(crate) fn read(
        &mut self,
        key: &str,
        value: &str,
        parsed: Option<&Tape>,
        accept: &mut AcceptEvent<'_>,
    ) -> Event {
        let json = match parsed {
            Some(tape) => Some(tape.get(0, value)),
            None => self.tape.read_first(value, MAX_DEPTH).ok(),
        };
        let json = json.filter(|json| value[json.end()..].trim().is_empty());
        let Some(json) = json else { return Event::Other(None) };
        let has_wrong_key = match Form::of(json) {
            Form::Debezium { event, .. } => kafka::contradicts(key, event),
            Form::Skipped(_) => return Event::Control,
            _ => return Event::Other(foreign::object(json)),
        };
        let result = ChangeReader::new(&self.keys, &mut |entity, change, gaps, origin| {
            accept(entity, change, gaps, origin, has_wrong_key)
        })
        .document(json, Some(key));
        result.map_or_else(|problem| Event::Refused(problem.cause), |()| Event::Change)
    }
}
