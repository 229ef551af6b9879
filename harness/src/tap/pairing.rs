//! Which command a frame from the server answers.
//!
//! Most commands get one reply, in order. Some get none: those under `CLIENT REPLY OFF` or `SKIP`, a second `MONITOR`, and
//! `REPLCONF ACK`. But the server may also refuse any of these with an error, so the tap does not guess. It adds a harmless
//! command, whose reply tells it which happened. The subject never sees the replies to the tap's own commands.

use std::collections::VecDeque;

use bytes::{Bytes, BytesMut};

use super::Command;
use super::messages::Messages;

/// No server knows this command. Its error is easy to recognise, and inside `MULTI` it makes `EXEC` fail.
const UNKNOWN: &[u8] = b"*1\r\n$14\r\nSINKCHECK.NOOP\r\n";
const UNKNOWN_NAME: &[u8] = b"SINKCHECK.NOOP";
/// Redis discards the transaction whenever it refuses an `EXEC`, here for its extra argument.
const REFUSED_EXEC: &[u8] = b"*2\r\n$4\r\nEXEC\r\n$7\r\nrefused\r\n";
/// The server accepts this exactly when it accepts `OFF` and `SKIP`, and answers it either way.
const REPLY_ON: &[u8] = b"*3\r\n$6\r\nCLIENT\r\n$5\r\nREPLY\r\n$2\r\nON\r\n";

/// The state of one connection.
#[derive(Default)]
pub(super) struct Pairing {
    /// What the server was sent and has not answered, in order.
    unanswered: VecDeque<Sent>,
    /// The state that the server will be in if it accepts all that it was sent.
    asked: Muting,
    /// The state that it is in at the first unanswered command.
    actual: Muting,
    /// Whether the server refused the last `CLIENT REPLY ON`.
    refuses_muting: bool,
    is_in_transaction: bool,
    /// The commands that sign in again after `RESET`.
    sign_in: Vec<Vec<u8>>,
    messages: Messages,
}

struct Sent {
    kind: Kind,
    sender: Sender,
}

/// How a command bears on replies.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    /// It may get no reply, so [`UNKNOWN`] follows it.
    MaybeSilent,
    ReplyOn,
    ReplyOff,
    ReplySkip,
    Reset,
}

enum Sender {
    /// With the command's place in the log.
    Subject(usize),
    /// The tap, in place of a command that it answers with this error.
    StandIn(usize, Bytes),
    Tap,
}

#[derive(Default)]
struct Muting {
    is_off: bool,
    skips_next: bool,
}

/// What a frame from the server is.
pub(super) enum Paired {
    /// The command at this place in the log is over, with this reply or with none.
    Answer(usize, Option<Bytes>),
    /// It answers nothing, or only a part of a command.
    Message(Bytes),
    /// It answers a command of the tap.
    Hidden,
}

impl Pairing {
    pub(super) fn sign_in_after_reset(&mut self, commands: Vec<Vec<u8>>) {
        self.sign_in = commands;
    }

    pub(super) fn is_in_transaction(&self) -> bool {
        self.is_in_transaction
    }

    pub(super) fn is_settled(&self) -> bool {
        self.unanswered.is_empty()
    }

    /// The place in the log of the first command that the server has yet to answer.
    pub(super) fn first_unanswered(&self) -> Option<usize> {
        self.unanswered.iter().find_map(|sent| sent.sender.index())
    }

    /// Writes a command of the subject for the server, with the commands of the tap that it needs.
    pub(super) fn forward(&mut self, index: usize, command: &Command, raw: &[u8], output: &mut BytesMut) {
        let kind = Kind::of(command, self.is_in_transaction);
        // While replies are off, `SKIP` must leave them off.
        if kind == Kind::ReplyOff || (kind == Kind::ReplySkip && !self.asked.is_off) {
            self.send(Kind::ReplyOn, Sender::Tap, REPLY_ON, output);
        }
        self.send(kind, Sender::Subject(index), raw, output);
        if kind == Kind::MaybeSilent {
            self.send(Kind::Plain, Sender::Tap, UNKNOWN, output);
        }
        if kind == Kind::Reset {
            for packed in self.sign_in.clone() {
                self.send(Kind::Plain, Sender::Tap, &packed, output);
            }
        }
        if command.arg_is(0, "MULTI") {
            self.is_in_transaction = true;
        } else if kind == Kind::Reset || command.arg_is(0, "EXEC") || command.arg_is(0, "DISCARD") {
            self.is_in_transaction = false;
        }
    }

    /// Whether the server must learn that the tap has refused this command: it has a transaction to abort, or it decides
    /// whether the subject gets the error at all.
    pub(super) fn needs_stand_in(&self, command: &Command) -> bool {
        self.is_in_transaction || command.arg_is(0, "EXEC") || self.asked.is_off || self.asked.skips_next
    }

    /// Writes a command that the server will refuse, in place of one that the tap refuses with `error`.
    pub(super) fn stand_in(&mut self, index: usize, command: &Command, error: Bytes, output: &mut BytesMut) {
        let is_exec = command.arg_is(0, "EXEC");
        let packed = if is_exec { REFUSED_EXEC } else { UNKNOWN };
        self.send(Kind::Plain, Sender::StandIn(index, error), packed, output);
        self.is_in_transaction &= !is_exec;
    }

    fn send(&mut self, kind: Kind, sender: Sender, packed: &[u8], output: &mut BytesMut) {
        output.extend_from_slice(packed);
        self.asked.pass(kind);
        self.unanswered.push_back(Sent { kind, sender });
    }

    /// The next command that is over because it gets no reply. Take all of them before each [`Pairing::pair`].
    pub(super) fn take_silent(&mut self, log: &[Command]) -> Option<usize> {
        while self.is_silent(self.unanswered.front()?.kind) {
            let sent = self.finish_first()?;
            if let Sender::Subject(index) = sent.sender {
                self.messages.note_silent(&log[index]);
            }
            if let Some(index) = sent.sender.index() {
                return Some(index);
            }
        }
        None
    }

    fn is_silent(&self, kind: Kind) -> bool {
        match kind {
            Kind::ReplyOn => false,
            Kind::ReplyOff | Kind::ReplySkip if !self.refuses_muting => true,
            // It turns replies on before it answers, but does not undo a `SKIP`.
            Kind::Reset => self.actual.skips_next,
            _ => self.actual.is_off || self.actual.skips_next,
        }
    }

    pub(super) fn pair(&mut self, frame: Bytes, log: &[Command]) -> Paired {
        let first = self.unanswered.front();
        let kind = first.map(|sent| sent.kind);
        let command = match first {
            Some(Sent { sender: Sender::Subject(index), .. }) => Some(&log[*index]),
            _ => None,
        };
        if self.messages.is_message(&frame, command) {
            return Paired::Message(frame);
        }
        if kind == Some(Kind::ReplyOn) {
            self.refuses_muting = frame[0] == b'-';
        }
        let was_silent = kind == Some(Kind::MaybeSilent) && memchr::memmem::find(&frame, UNKNOWN_NAME).is_some();
        match self.finish_first().map(|sent| sent.sender) {
            Some(Sender::Subject(index)) if was_silent => {
                self.finish_first();
                Paired::Answer(index, None)
            }
            Some(Sender::Subject(index)) => Paired::Answer(index, Some(frame)),
            Some(Sender::StandIn(index, error)) => Paired::Answer(index, Some(error)),
            Some(Sender::Tap) => Paired::Hidden,
            None => Paired::Message(frame),
        }
    }

    fn finish_first(&mut self) -> Option<Sent> {
        let sent = self.unanswered.pop_front()?;
        let is_refused = self.refuses_muting && matches!(sent.kind, Kind::ReplyOff | Kind::ReplySkip);
        self.actual.pass(if is_refused { Kind::Plain } else { sent.kind });
        Some(sent)
    }
}

impl Kind {
    fn of(command: &Command, is_in_transaction: bool) -> Self {
        let words = command.args.len();
        let is_client_reply = words == 3 && command.arg_is(0, "CLIENT") && command.arg_is(1, "REPLY");
        if words == 1 && command.arg_is(0, "RESET") {
            Self::Reset
        } else if is_in_transaction {
            // The server only queues it.
            Self::Plain
        } else if command.arg_is(0, "MONITOR") || command.arg_is(0, "REPLCONF") {
            Self::MaybeSilent
        } else if is_client_reply && command.arg_is(2, "ON") {
            Self::ReplyOn
        } else if is_client_reply && command.arg_is(2, "OFF") {
            Self::ReplyOff
        } else if is_client_reply && command.arg_is(2, "SKIP") {
            Self::ReplySkip
        } else {
            Self::Plain
        }
    }
}

impl Sender {
    fn index(&self) -> Option<usize> {
        match self {
            Self::Subject(index) | Self::StandIn(index, _) => Some(*index),
            Self::Tap => None,
        }
    }
}

impl Muting {
    /// The server runs a command of this kind.
    fn pass(&mut self, kind: Kind) {
        self.skips_next = kind == Kind::ReplySkip && !self.is_off;
        match kind {
            Kind::ReplyOff => self.is_off = true,
            Kind::ReplyOn | Kind::Reset => self.is_off = false,
            _ => {}
        }
    }
}
