//! The replies of one connection on their way to the subject. They keep their order, whatever makes one of them wait.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::Instant;

/// What a reply waits for, besides the replies before it.
#[derive(Clone, Copy, Default)]
pub(super) struct Wait {
    /// `Effect::LateReply`.
    pub(super) is_late: bool,
    /// `Effect::SlowReply`.
    pub(super) delay: Duration,
}

#[derive(Default)]
pub(super) struct Replies {
    queue: VecDeque<Awaited>,
    /// The size of the replies in the queue.
    bytes: usize,
}

pub(super) struct Awaited {
    /// The place of its command in the log.
    pub(super) index: usize,
    /// None until it has come. It is empty for a command that gets no reply.
    reply: Option<Bytes>,
    /// Messages that came after the reply and answer nothing.
    messages: Vec<u8>,
    pub(super) wait: Wait,
    /// When a slow reply may pass.
    pub(super) due: Option<Instant>,
}

impl Replies {
    /// Keeps a place for the reply to a command.
    pub(super) fn expect(&mut self, index: usize, wait: Wait) {
        self.queue.push_back(Awaited { index, reply: None, messages: Vec::new(), wait, due: None });
    }

    pub(super) fn fill(&mut self, index: usize, reply: Bytes) {
        let Ok(position) = self.queue.binary_search_by_key(&index, |awaited| awaited.index) else { return };
        let awaited = &mut self.queue[position];
        self.bytes += reply.len();
        awaited.reply = Some(reply);
        if !awaited.wait.delay.is_zero() {
            awaited.due = Some(Instant::now() + awaited.wait.delay);
        }
    }

    /// Puts a message behind the replies that the server sent before it. `unanswered` is the first command whose reply
    /// is still to come. False if no such reply is waiting.
    pub(super) fn append_message(&mut self, message: &[u8], unanswered: Option<usize>) -> bool {
        let answered = self.queue.partition_point(|awaited| unanswered.is_none_or(|index| awaited.index < index));
        let Some(last) = answered.checked_sub(1) else { return false };
        self.queue[last].messages.extend_from_slice(message);
        self.bytes += message.len();
        true
    }

    /// The next reply, if it has come.
    pub(super) fn next(&self) -> Option<&Awaited> {
        self.queue.front().filter(|awaited| awaited.reply.is_some())
    }

    /// Moves the next reply to the subject's output.
    pub(super) fn pass_next(&mut self, output: &mut bytes::BytesMut) {
        let Some(awaited) = self.queue.pop_front() else { return };
        let reply = awaited.reply.unwrap_or_default();
        self.bytes -= reply.len() + awaited.messages.len();
        output.extend_from_slice(&reply);
        output.extend_from_slice(&awaited.messages);
    }

    pub(super) fn end_waits(&mut self) {
        for awaited in &mut self.queue {
            awaited.wait = Wait::default();
            awaited.due = None;
        }
    }

    pub(super) fn first_index(&self) -> Option<usize> {
        self.queue.front().map(|awaited| awaited.index)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}
