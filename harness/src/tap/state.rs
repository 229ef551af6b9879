//! The tap without its sockets: bytes in, bytes out, and the faults between them.
//!
//! A scenario may open thousands of connections, so the work for one command touches only that command's connection.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

use super::Upstream;
use super::frames::{Frame, NotResp, Splitter};
use super::history::Forgetting;
use super::link::{Link, Mode, Received};
use super::plan::{Effect, Firing, Rank, TapPlan};
use super::proxy::Steering;
use super::record::{Command, Note, tick};
use super::replies::Wait;
use super::stall::Stall;
use crate::system::note;

/// What a subject may send to one tap in one scenario.
const MAX_RECORDED_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct State {
    pub(super) links: BTreeMap<u64, Link>,
    /// The connections on which the server has yet to answer a command.
    unsettled: BTreeSet<u64>,
    paused: BTreeSet<u64>,
    stalled: BTreeSet<u64>,
    pub(super) log: Vec<Command>,
    pub(super) notes: Vec<Note>,
    /// The note for each new connection to a port.
    pub(super) labels: BTreeMap<u16, &'static str>,
    pub(super) plan: TapPlan,
    /// Under `serve`, it is asked in place of `plan`.
    pub(super) steering: Option<Steering>,
    pub(super) is_live: bool,
    pub(super) keeps_whole_replies: bool,
    /// How many times a step's rule has fired on this tap.
    pub(super) fired: usize,
    /// How many late replies may pass.
    released: usize,
    pub(super) tls: Option<TlsAcceptor>,
    /// Replaces `tls` on these ports, until the faults are cleared.
    pub(super) tls_of_port: BTreeMap<u16, TlsAcceptor>,
    /// Set while the next TLS handshake is to be cut. It is told when that has happened.
    pub(super) handshake_to_cut: Option<oneshot::Sender<()>>,
    /// Why the last TLS handshake failed.
    pub(super) handshake_failure: Option<Arc<std::io::Error>>,
    /// Says so if the subject has sent more than the tap records.
    pub(super) exceeded_limit: Option<String>,
    /// Why the tap could not serve the subject, through no fault of the subject.
    pub(super) error: Option<String>,
    /// Where new connections go instead of the tap's own server.
    pub(super) redirect: Option<Arc<dyn Upstream>>,
    /// Connections that have been removed, and whose sockets are still to be reset.
    pub(super) to_reset: BTreeSet<u64>,
    pub(super) forgetting: Option<Forgetting>,
    pub(super) recorded_bytes: usize,
    pub(super) connections: usize,
}

impl State {
    pub(super) fn open(&mut self) -> u64 {
        self.connections += 1;
        let id = tick();
        let mut link = Link::new(self.connections);
        link.just_answered = self.keeps_whole_replies.then(Vec::new);
        self.links.insert(id, link);
        id
    }

    pub(super) fn open_on(&mut self, port: u16) -> u64 {
        let id = self.open();
        self.links.entry(id).and_modify(|link| link.port = port);
        if let Some(label) = self.labels.get(&port) {
            self.note(id, label);
        }
        id
    }

    /// What a new connection must shake hands with, if anything.
    pub(super) fn tls_for(&self, id: u64) -> Option<TlsAcceptor> {
        let of_port = self.links.get(&id).and_then(|link| self.tls_of_port.get(&link.port));
        of_port.or(self.tls.as_ref()).cloned()
    }

    /// Forgets a connection, which ends its task.
    pub(super) fn remove(&mut self, id: u64) {
        if let Some(link) = self.links.remove(&id) {
            link.waker.notify_waiters();
        }
        self.unsettled.remove(&id);
        self.paused.remove(&id);
        self.stalled.remove(&id);
    }

    /// Forgets everything, and drops every connection.
    pub(super) fn clear(&mut self) {
        for link in std::mem::take(self).links.values() {
            link.waker.notify_waiters();
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    /// How many connections wait for the server, if each of them does so in a blocking read.
    pub(super) fn blocking_reads(&self) -> Option<usize> {
        let mut awaited = self.unsettled.iter().filter_map(|id| self.links.get(id)?.pairing.first_unanswered());
        awaited.all(|index| self.log[index].may_block()).then_some(self.unsettled.len())
    }

    /// Whether the server has yet to answer on a connection that the subject no longer reads.
    pub(super) fn has_abandoned_command(&self) -> bool {
        self.unsettled.iter().filter_map(|id| self.links.get(id)).any(|link| link.client_gone || link.is_closed())
    }

    pub(super) fn has_paused(&self) -> bool {
        !self.paused.is_empty()
    }

    pub(super) fn note(&mut self, connection: u64, text: &'static str) {
        if let Some(link) = self.links.get(&connection).filter(|_| self.is_live) {
            note(&format!("#{} -- {text}", link.number));
        }
        self.notes.push(Note { at: tick(), connection, text });
    }

    /// Closes a connection now. What it held is never delivered.
    pub(super) fn close(&mut self, id: u64, why: &'static str) {
        if let Some(link) = self.links.get_mut(&id).filter(|link| !link.is_closed()) {
            link.mode = Mode::Closed;
            link.waker.notify_waiters();
            self.paused.remove(&id);
            self.stalled.remove(&id);
            self.note(id, why);
        }
    }

    /// Gives the connections that it has closed.
    pub(super) fn close_all(&mut self) -> Vec<u64> {
        self.close_where(|_, _| true)
    }

    pub(super) fn close_where(&mut self, is_meant: impl Fn(u64, &Link) -> bool) -> Vec<u64> {
        let ids = Vec::from_iter(self.links.iter().filter(|(id, link)| is_meant(**id, link)).map(|(id, _)| *id));
        for id in &ids {
            self.close(*id, "cut by the tap");
        }
        ids
    }

    pub(super) fn on_client_bytes(&mut self, id: u64, bytes: &[u8]) {
        self.forget_if_full();
        self.forget_if_idle();
        self.recorded_bytes += bytes.len();
        if self.recorded_bytes > MAX_RECORDED_BYTES {
            let limit = MAX_RECORDED_BYTES >> 20;
            self.exceeded_limit
                .get_or_insert(format!("the subject sent more than {limit} MiB, which is all that the tap records"));
            return self.close(id, "closed by the tap: too much was sent");
        }
        let Some(link) = self.links.get_mut(&id).filter(|link| link.bad_input.is_none()) else { return };
        link.from_client.feed(bytes);
        while let Some(link) = self.links.get_mut(&id) {
            match link.from_client.command() {
                Ok(Some(frame)) if frame.args.is_empty() => {}
                Ok(Some(frame)) => self.record(id, frame),
                Ok(None) => break,
                Err(mistake) => {
                    link.from_client = Splitter::default();
                    link.bad_input = Some(mistake);
                    break;
                }
            }
        }
        self.advance(id);
    }

    fn record(&mut self, id: u64, Frame { raw, args }: Frame) {
        self.recorded_bytes += size_of::<Command>() + size_of_val(&args[..]);
        let port = self.links.get(&id).map_or(0, |link| link.port);
        let command = Command { port, ..Command::new(id, args) };
        self.end_stalls(&command);
        if let Some(link) = self.links.get_mut(&id) {
            if self.is_live {
                note(&format!("#{} > {}", link.number, command.shown()));
            }
            link.inbox.push_back(Received { index: self.log.len(), raw, wait: Wait::default() });
        }
        self.log.push(command);
        self.advance_quietly(id);
    }

    fn end_stalls(&mut self, command: &Command) {
        let mut ended = Vec::new();
        for id in &self.stalled {
            if let Some(link) = self.links.get_mut(id)
                && let Mode::Stalled(stall) = &mut link.mode
                && stall.is_ended_by(command, &self.log)
            {
                link.mode = Mode::Open;
                ended.push(*id);
            }
        }
        for id in ended {
            self.stalled.remove(&id);
            if id == command.connection {
                self.note(id, "the stall ends: the subject retries on this connection");
            } else {
                self.close(id, "closed by the tap: the subject retries on another connection");
            }
        }
    }

    pub(super) fn on_server_bytes(&mut self, id: u64, bytes: &[u8]) {
        let Some(link) = self.links.get_mut(&id) else { return };
        if link.on_server_bytes(bytes, &mut self.log).is_err() {
            self.close(id, "closed by the tap: the server sent bytes that are not RESP");
        } else if let Some(answered) = link.just_answered.as_mut().map(std::mem::take) {
            self.recorded_bytes += bytes.len();
            if answered.into_iter().any(|index| self.plan.meet_reply(&self.log[index])) {
                self.fired += 1;
                self.close(id, "cut by the tap, which keeps the reply back");
            }
        }
        self.advance(id);
    }

    /// Resumes paused connections. The command that triggered the pause is not counted again.
    pub(super) fn resume(&mut self) {
        let paused = std::mem::take(&mut self.paused);
        for id in &paused {
            if let Some(link) = self.links.get_mut(id).filter(|link| link.is_paused()) {
                link.mode = Mode::Open;
                link.forward(&mut self.log);
            }
        }
        for id in paused {
            self.advance(id);
        }
    }

    /// Lets this many more late replies pass.
    pub(super) fn release(&mut self, count: usize) {
        self.released = self.released.saturating_add(count);
        self.advance_all();
    }

    /// Ends every fault. A stalled connection is closed, since its subject has stopped waiting.
    pub(super) fn heal(&mut self) {
        self.plan.heal();
        self.released = 0;
        self.tls_of_port.clear();
        self.handshake_to_cut = None;
        for id in std::mem::take(&mut self.stalled) {
            self.close(id, "closed by the tap: the subject never retried the stalled command");
        }
        self.links.values_mut().for_each(Link::end_waits);
        self.resume();
        self.advance_all();
    }

    fn advance_all(&mut self) {
        for id in self.links.keys().copied().collect::<Vec<_>>() {
            self.advance(id);
        }
    }

    /// Does all that a connection can do now, and wakes its task.
    pub(super) fn advance(&mut self, id: u64) {
        self.advance_quietly(id);
        let Some(link) = self.links.get(&id) else { return };
        if link.is_settled() {
            self.unsettled.remove(&id);
        } else {
            self.unsettled.insert(id);
        }
        link.waker.notify_waiters();
    }

    fn advance_quietly(&mut self, id: u64) {
        while self.dispatch(id).is_some() {}
        let Some(link) = self.links.get_mut(&id) else { return };
        while let Some(index) = link.deliver(&mut self.released, &mut self.log) {
            if self.is_live {
                note(&format!("#{} < {}", link.number, self.log[index].outcome()));
            }
        }
        if link.is_ready_to_close() {
            self.close(id, "cut by the tap");
        } else if let Some(mistake) = link.bad_input
            && link.has_answered_all()
        {
            self.refuse_input(id, mistake);
        }
    }

    /// As in Redis, the error comes after the replies to the commands before it, and ends the connection.
    fn refuse_input(&mut self, id: u64, mistake: NotResp) {
        if let Some(link) = self.links.get_mut(&id) {
            link.to_client.extend_from_slice(mistake.reply());
        }
        self.close(id, "closed by the tap: the subject sent bytes that are not RESP");
    }

    /// Acts on the next command of an open connection, if there is one.
    fn dispatch(&mut self, id: u64) -> Option<()> {
        let link = self.links.get_mut(&id).filter(|link| matches!(link.mode, Mode::Open) && !link.client_gone)?;
        let received = link.inbox.front_mut()?;
        let index = received.index;
        let firings = match &self.steering {
            Some(steering) => Vec::from_iter(steering.meet(&self.log[index])),
            None => self.plan.meet(&self.log[index]),
        };
        let mut taking = None;
        for firing in firings {
            self.fired += usize::from(firing.rank == Rank::Step);
            match firing.effect {
                Effect::SlowReply(delay) => received.wait.delay = received.wait.delay.max(delay),
                Effect::LateReply => received.wait.is_late = true,
                Effect::SplitReplies => link.splits_replies = true,
                _ => taking = Some(firing),
            }
        }
        match taking {
            Some(firing) => self.apply(id, index, &firing),
            None => link.forward(&mut self.log),
        }
        Some(())
    }

    /// Applies the effect that decides what becomes of the command at this place in the log.
    fn apply(&mut self, id: u64, index: usize, firing: &Firing) {
        let Some(link) = self.links.get_mut(&id) else { return };
        match &firing.effect {
            Effect::CutBefore => link.mode = Mode::Closing { loses_replies: false },
            Effect::CutAfterTransaction if link.pairing.is_in_transaction() => {
                link.is_cut_due = true;
                link.forward(&mut self.log);
            }
            Effect::CutAfter | Effect::CutAfterTransaction => {
                link.forward(&mut self.log);
                link.mode = Mode::Closing { loses_replies: true };
            }
            Effect::Reset => {
                self.note(id, "reset by the tap");
                self.to_reset.insert(id);
                self.remove(id);
            }
            Effect::Silence => {
                link.mode = Mode::Silent;
                self.note(id, "silenced by the tap");
            }
            Effect::Reply(line) => link.intercept(line, &mut self.log),
            Effect::Stall { applied } => {
                if *applied {
                    link.forward(&mut self.log);
                }
                link.mode = Mode::Stalled(Stall::new(index, firing, &self.log));
                self.stalled.insert(id);
                self.note(id, "stalled by the tap");
            }
            Effect::Pause => {
                link.mode = Mode::Paused;
                self.paused.insert(id);
            }
            // The plan turns the first into a `Reply`, and the others leave the command alone.
            Effect::FinalError
            | Effect::Pass
            | Effect::SlowReply(_)
            | Effect::LateReply
            | Effect::SplitReplies
            | Effect::StopReading(_) => link.forward(&mut self.log),
        }
    }
}
