//! Telling replies from the frames that answer nothing: those of pub/sub and `MONITOR`.

use std::collections::HashSet;

use super::Command;

const SUBSCRIBES: [&str; 3] = ["subscribe", "psubscribe", "ssubscribe"];
const UNSUBSCRIBES: [&str; 3] = ["unsubscribe", "punsubscribe", "sunsubscribe"];
const MESSAGES: [&str; 3] = ["message", "pmessage", "smessage"];

/// The state of one connection.
#[derive(Default)]
pub(super) struct Messages {
    /// The subscribed channels, patterns and shard channels.
    subscriptions: [HashSet<Vec<u8>>; 3],
    /// How many confirmations the first unanswered command has had.
    confirmed: usize,
    /// Whether the connection uses RESP3, in which messages have a type of their own.
    has_pushes: bool,
    is_monitoring: bool,
}

impl Messages {
    /// Notes a command that the server has run without a reply.
    pub(super) fn note_silent(&mut self, command: &Command) {
        if command.is("RESET") {
            *self = Self::default();
        }
        self.is_monitoring |= command.is("MONITOR");
    }

    /// Whether this frame leaves the first unanswered command unanswered. That command is None if the tap sent it.
    pub(super) fn is_message(&mut self, frame: &[u8], command: Option<&Command>) -> bool {
        let is_push = frame[0] == b'>';
        self.has_pushes |= is_push;
        let words = if is_push || frame[0] == b'*' { first_two(frame) } else { None };
        let (word, channel) = words.unwrap_or_default();
        let position = |names: [&str; 3]| names.iter().position(|name| name.as_bytes() == word);
        let asked = command.filter(|command| str::from_utf8(word).is_ok_and(|word| command.is(word)));
        // In RESP2 a message is a plain array, as the reply to `LRANGE` is; but a subscriber cannot send that.
        let is_subscriber = !self.has_pushes && self.subscriptions.iter().any(|names| !names.is_empty());
        let is_pubsub = is_push || is_subscriber || asked.is_some();
        let kind = match (position(SUBSCRIBES), position(UNSUBSCRIBES)) {
            (Some(kind), _) if is_pubsub => {
                self.subscriptions[kind].insert(channel.to_vec());
                kind
            }
            (_, Some(kind)) if is_pubsub => {
                self.subscriptions[kind].remove(channel);
                kind
            }
            _ if is_push || (is_subscriber && position(MESSAGES).is_some()) => return true,
            _ => return self.is_monitored(frame, command),
        };
        let Some(asked) = asked else { return true };
        // The server confirms each name separately. A command with no name unsubscribes from everything of that kind.
        self.confirmed += 1;
        let is_last = match asked.args.len() - 1 {
            0 => self.subscriptions[kind].is_empty(),
            names => self.confirmed == names,
        };
        if is_last {
            self.confirmed = 0;
        }
        !is_last
    }

    /// Whether a frame that is not of pub/sub is a line of `MONITOR`. If not, it is a reply, which may change the mode.
    fn is_monitored(&mut self, frame: &[u8], command: Option<&Command>) -> bool {
        if self.is_monitoring && frame[0] == b'+' && frame[1].is_ascii_digit() {
            return true;
        }
        match command {
            Some(command) if command.is("MONITOR") => self.is_monitoring |= frame.starts_with(b"+OK"),
            Some(command) if command.is("HELLO") && frame[0] == b'*' => self.has_pushes = false,
            Some(_) if frame.starts_with(b"+RESET") => *self = Self::default(),
            _ => {}
        }
        false
    }
}

/// The first two elements of an array, if the first is a bulk string. The second is empty if it is not a bulk string.
fn first_two(frame: &[u8]) -> Option<(&[u8], &[u8])> {
    fn line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let end = memchr::memchr(b'\r', bytes)?;
        Some((&bytes[..end], bytes.get(end + 2..)?))
    }
    fn bulk(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = line(bytes.strip_prefix(b"$")?)?;
        let (value, rest) = rest.split_at_checked(str::from_utf8(length).ok()?.parse().ok()?)?;
        Some((value, rest.get(2..)?))
    }
    let (first, rest) = bulk(line(frame)?.1)?;
    Some((first, bulk(rest).unwrap_or_default().0))
}
