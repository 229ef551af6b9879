//! One connection of the subject, and the matching connection to the server, without their sockets.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::frames::{NotResp, Splitter};
use super::pairing::{Paired, Pairing};
use super::record::{Command, Fate, tick};
use super::replies::{Replies, Wait};
use super::stall::Stall;

/// With this much waiting for a side that does not read, the tap stops reading from the other.
const MAX_QUEUED_BYTES: usize = 4 << 20;
const KEPT_REPLY_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct Link {
    /// Counted from 1 on its tap.
    pub(super) number: usize,
    /// The port that it came to. Taps that share their state have one each.
    pub(super) port: u16,
    /// Wakes the task of this connection, and no other.
    pub(super) waker: Arc<Notify>,
    pub(super) mode: Mode,
    pub(super) from_client: Splitter,
    from_server: Splitter,
    /// Commands that have not been acted on.
    pub(super) inbox: VecDeque<Received>,
    pub(super) pairing: Pairing,
    replies: Replies,
    to_server: BytesMut,
    /// The commands in `to_server`, by their place in the log.
    outgoing: Vec<usize>,
    pub(super) to_client: BytesMut,
    /// When the next reply may pass, if it waits for nothing but the time.
    next_due: Option<Instant>,
    pub(super) splits_replies: bool,
    /// Set if replies are recorded whole: the commands whose replies the plan has yet to see, by their place in the log.
    pub(super) just_answered: Option<Vec<usize>>,
    /// Whether to cut the connection when its transaction ends.
    pub(super) is_cut_due: bool,
    /// What the subject has sent that is not a command. The connection ends with an error about it.
    pub(super) bad_input: Option<NotResp>,
    pub(super) client_gone: bool,
    pub(super) server_gone: bool,
    pub(super) fin_sent: bool,
}

pub(super) struct Received {
    /// Its place in the log.
    pub(super) index: usize,
    pub(super) raw: Bytes,
    pub(super) wait: Wait,
}

#[derive(Default)]
pub(super) enum Mode {
    #[default]
    Open,
    Paused,
    Silent,
    Stalled(Stall),
    /// To be closed once the server has answered what it was given.
    Closing {
        loses_replies: bool,
    },
    Closed,
}

/// What to do next on the subject's socket.
pub(super) enum Output {
    Send { bytes: BytesMut, is_split: bool },
    WaitUntil(Instant),
    Close,
}

impl Link {
    pub(super) fn new(number: usize) -> Self {
        Self { number, ..Self::default() }
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self.mode, Mode::Closed)
    }

    pub(super) fn is_paused(&self) -> bool {
        matches!(self.mode, Mode::Paused)
    }

    pub(super) fn is_settled(&self) -> bool {
        self.server_gone || self.pairing.is_settled()
    }

    pub(super) fn is_ready_to_close(&self) -> bool {
        matches!(self.mode, Mode::Closing { .. }) && self.is_settled() && self.next_due.is_none()
    }

    /// Whether it is open, and owes the subject no reply.
    pub(super) fn has_answered_all(&self) -> bool {
        matches!(self.mode, Mode::Open) && self.inbox.is_empty() && self.replies.first_index().is_none()
    }

    /// Whether it refers to no command in the log.
    pub(super) fn is_idle(&self) -> bool {
        self.inbox.is_empty() && self.replies.first_index().is_none() && self.outgoing.is_empty()
    }

    /// The earliest command in the log that this connection may still look at.
    pub(super) fn first_in_use(&self) -> Option<usize> {
        if matches!(self.mode, Mode::Silent | Mode::Closed) {
            return None;
        }
        self.replies.first_index().or(self.inbox.front().map(|received| received.index))
    }

    pub(super) fn can_take_commands(&self) -> bool {
        self.to_server.len() < MAX_QUEUED_BYTES || self.is_closed()
    }

    pub(super) fn can_take_replies(&self) -> bool {
        self.to_client.len() + self.replies.bytes() < MAX_QUEUED_BYTES || self.is_closed()
    }

    /// Passes the first command of the inbox to the server.
    pub(super) fn forward(&mut self, log: &mut [Command]) {
        let Some(Received { index, raw, wait }) = self.inbox.pop_front() else { return };
        log[index].fate = Fate::Forwarded;
        self.outgoing.push(index);
        self.replies.expect(index, wait);
        self.pairing.forward(index, &log[index], &raw, &mut self.to_server);
        self.after_command(log);
    }

    /// Answers the first command of the inbox with this line, in place of the server.
    pub(super) fn intercept(&mut self, line: &str, log: &mut [Command]) {
        let Some(Received { index, wait, .. }) = self.inbox.pop_front() else { return };
        log[index].fate = Fate::Intercepted;
        self.replies.expect(index, wait);
        let reply = Bytes::from(format!("{line}\r\n"));
        if line.starts_with('-') && self.pairing.needs_stand_in(&log[index]) {
            self.pairing.stand_in(index, &log[index], reply, &mut self.to_server);
        } else {
            self.answer(index, Some(reply), log);
        }
        self.after_command(log);
    }

    fn after_command(&mut self, log: &mut [Command]) {
        self.finish_silent(log);
        if self.is_cut_due && !self.pairing.is_in_transaction() {
            self.mode = Mode::Closing { loses_replies: true };
        }
    }

    pub(super) fn on_server_bytes(&mut self, bytes: &[u8], log: &mut [Command]) -> Result<(), NotResp> {
        self.from_server.feed(bytes);
        while let Some(frame) = self.from_server.reply().inspect_err(|_| self.from_server = Splitter::default())? {
            match self.pairing.pair(frame.raw, log) {
                Paired::Answer(index, reply) => self.answer(index, reply, log),
                Paired::Message(message) => self.pass_message(&message),
                Paired::Hidden => {}
            }
            self.finish_silent(log);
        }
        Ok(())
    }

    fn finish_silent(&mut self, log: &mut [Command]) {
        while let Some(index) = self.pairing.take_silent(log) {
            self.answer(index, None, log);
        }
    }

    fn answer(&mut self, index: usize, reply: Option<Bytes>, log: &mut [Command]) {
        let mut kept = KEPT_REPLY_BYTES;
        if let Some(just_answered) = &mut self.just_answered {
            just_answered.push(index);
            kept = usize::MAX;
        }
        log[index].reply = reply.as_ref().map(|reply| Bytes::copy_from_slice(&reply[..reply.len().min(kept)]));
        if !self.is_closed() {
            self.replies.fill(index, reply.unwrap_or_default());
        }
    }

    fn pass_message(&mut self, message: &[u8]) {
        if !self.is_closed() && !self.replies.append_message(message, self.pairing.first_unanswered()) {
            self.to_client.extend_from_slice(message);
        }
    }

    /// Passes the next reply on to the subject if nothing holds it back, and returns its command's place in the log.
    /// `released` is how many late replies may pass.
    pub(super) fn deliver(&mut self, released: &mut usize, log: &mut [Command]) -> Option<usize> {
        self.next_due = None;
        let next = self.replies.next()?;
        let index = next.index;
        match &self.mode {
            Mode::Closed | Mode::Silent | Mode::Closing { loses_replies: true } => return None,
            Mode::Stalled(stall) if index >= stall.from => return None,
            _ => {}
        }
        if next.due.is_some_and(|due| due > Instant::now()) {
            self.next_due = next.due;
            return None;
        }
        if next.wait.is_late {
            *released = released.checked_sub(1)?;
        }
        self.replies.pass_next(&mut self.to_client);
        if log[index].reply.is_some() {
            log[index].answered = Some(tick());
        }
        Some(index)
    }

    /// Lets slow and late replies pass, also those of the commands that are paused.
    pub(super) fn end_waits(&mut self) {
        self.replies.end_waits();
        if let Some(paused) = self.inbox.front_mut() {
            paused.wait = Wait::default();
        }
    }

    /// The bytes for the server, and the commands in them. No bytes means that no more will come.
    pub(super) fn take_for_server(&mut self) -> Option<(BytesMut, Vec<usize>)> {
        if self.to_server.is_empty() && !self.client_gone && !self.is_closed() {
            return None;
        }
        if !self.can_take_commands() {
            // The reader waits for the room that this makes.
            self.waker.notify_waiters();
        }
        Some((self.to_server.split(), std::mem::take(&mut self.outgoing)))
    }

    pub(super) fn take_output(&mut self) -> Option<Output> {
        if !self.to_client.is_empty() {
            if !self.can_take_replies() {
                // The reader waits for the room that this makes.
                self.waker.notify_waiters();
            }
            return Some(Output::Send { bytes: self.to_client.split(), is_split: self.splits_replies });
        }
        if self.is_closed() {
            return Some(Output::Close);
        }
        if let Some(due) = self.next_due {
            return Some(Output::WaitUntil(due));
        }
        // The server's close comes behind its replies, as after `QUIT`.
        let owes_late_reply = !self.client_gone && self.replies.next().is_some_and(|next| next.wait.is_late);
        (self.server_gone && !owes_late_reply).then_some(Output::Close)
    }
}
