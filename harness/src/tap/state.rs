//! The tap without its sockets: bytes in, bytes out, and the faults between them.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use tokio_rustls::TlsAcceptor;

use super::fault::{Effect, Fault, fingerprint};
use super::frames::{Frame, Splitter};
use super::history::Forgetting;
use super::pairing::Pairing;
use super::proxy::Steering;
use super::record::{Command, Fate, Note, tick};
use super::{ScheduleRun, Upstream};
use crate::system::note;

/// What a subject may send to one tap in one scenario, and how many connections it may open.
const MAX_RECORDED_BYTES: usize = 256 << 20;
const MAX_OPEN_CONNECTIONS: usize = 200;
const MAX_CONNECTIONS: usize = 10_000;
/// With this much waiting for a side that does not read, the tap stops reading from the other.
const MAX_QUEUED_BYTES: usize = 4 << 20;
const KEPT_REPLY_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct State {
    pub(super) links: BTreeMap<u64, ProxiedConnection>,
    pub(super) log: Vec<Command>,
    pub(super) notes: Vec<Note>,
    pub(super) faults: Vec<Fault>,
    /// With the length of the log when it began.
    pub(super) schedule: Option<(ScheduleRun, usize)>,
    pub(super) steering: Option<Steering>,
    pub(super) is_live: bool,
    pub(super) read_pause: Option<Duration>,
    pub(super) forbidden: &'static [&'static str],
    /// How many faults have fired.
    pub(super) fired: usize,
    /// The command whose replies are held, and how many of them may pass.
    pub(super) hold: Option<(String, usize)>,
    pub(super) splits_replies: bool,
    pub(super) tls: Option<TlsAcceptor>,
    /// Replaces `tls` until the faults are cleared.
    pub(super) tls_override: Option<TlsAcceptor>,
    /// The limit on bytes or connections that the subject exceeded, as a message.
    pub(super) exceeded_limit: Option<String>,
    /// Why the tap could not serve the subject, through no fault of the subject.
    pub(super) error: Option<String>,
    /// The faults that were cleared before they fired.
    pub(super) cleared_unfired: Vec<Fault>,
    /// Each fault that has fired, as a message names it.
    pub(super) fired_faults: HashSet<String>,
    /// How long each reply waits.
    pub(super) reply_delay: Duration,
    /// Where new connections go instead of the tap's own server.
    pub(super) redirect: Option<Arc<dyn Upstream>>,
    /// Connections that have been removed, and whose sockets are still to be reset.
    pub(super) to_reset: HashSet<u64>,
    pub(super) forgetting: Option<Forgetting>,
    pub(super) recorded_bytes: usize,
    pub(super) connections: usize,
}

/// One connection of the subject, and the matching connection to the server.
#[derive(Default)]
pub(super) struct ProxiedConnection {
    /// Counted from 1 on its tap.
    number: usize,
    commands: Splitter,
    replies: Splitter,
    /// Commands that have not been acted on, by their place in the log.
    inbox: VecDeque<(usize, Bytes)>,
    /// Commands whose replies have not been passed on, in order.
    awaiting: VecDeque<usize>,
    /// The commands in `awaiting` that the server has not answered yet.
    unanswered: VecDeque<usize>,
    ready: BTreeMap<usize, Bytes>,
    ready_bytes: usize,
    pub(super) to_server: BytesMut,
    pub(super) to_client: BytesMut,
    mode: Mode,
    pairing: Pairing,
    is_in_transaction: bool,
    /// Whether to cut the connection when its transaction ends.
    is_cut_due: bool,
    /// The commands in `to_server`, by their place in the log.
    pub(super) outgoing: Vec<usize>,
    pub(super) client_gone: bool,
    pub(super) server_gone: bool,
    pub(super) fin_sent: bool,
}

#[derive(Default)]
enum Mode {
    #[default]
    Open,
    Paused,
    Silent,
    /// Silent from this command on, until one with a known fingerprint comes.
    Stalled {
        from: usize,
        sent: HashSet<u64>,
    },
    /// To be closed once the server has answered what it was given.
    Closing {
        loses_replies: bool,
    },
    Closed,
}

impl ProxiedConnection {
    pub(super) fn is_closed(&self) -> bool {
        matches!(self.mode, Mode::Closed)
    }

    pub(super) fn is_paused(&self) -> bool {
        matches!(self.mode, Mode::Paused)
    }

    pub(super) fn is_settled(&self) -> bool {
        self.server_gone || self.unanswered.is_empty()
    }

    /// Whether it refers to no command in the log.
    pub(super) fn is_idle(&self) -> bool {
        self.inbox.is_empty() && self.awaiting.is_empty() && self.outgoing.is_empty()
    }

    /// The earliest command in the log that this connection may still look at.
    pub(super) fn first_in_use(&self) -> Option<usize> {
        let is_live = !matches!(self.mode, Mode::Silent | Mode::Closed);
        self.awaiting.front().or(self.inbox.front().map(|(index, _)| index)).copied().filter(|_| is_live)
    }

    pub(super) fn can_take_commands(&self) -> bool {
        self.to_server.len() < MAX_QUEUED_BYTES || self.is_closed()
    }

    pub(super) fn can_take_replies(&self) -> bool {
        self.to_client.len() + self.ready_bytes < MAX_QUEUED_BYTES || self.is_closed()
    }

    /// The command that a frame from the server answers, if any.
    fn answered_by(&mut self, frame: &[u8], log: &[Command]) -> Option<usize> {
        let first = self.unanswered.front().map(|index| &log[*index]);
        self.pairing.completes(frame, first).then(|| self.unanswered.pop_front())?
    }

    fn set_ready(&mut self, index: usize, reply: Bytes, log: &mut [Command]) {
        log[index].reply = Some(Bytes::copy_from_slice(&reply[..reply.len().min(KEPT_REPLY_BYTES)]));
        if !self.is_closed() {
            self.ready_bytes += reply.len();
            self.ready.insert(index, reply);
        }
    }
}

impl State {
    /// None when the subject has opened too many.
    pub(super) fn open(&mut self) -> Option<u64> {
        self.connections += 1;
        if self.links.len() >= MAX_OPEN_CONNECTIONS || (self.connections > MAX_CONNECTIONS && self.forgetting.is_none())
        {
            let limits = format!("{MAX_OPEN_CONNECTIONS} connections at once, or {MAX_CONNECTIONS} in all");
            self.exceeded_limit.get_or_insert(format!("the subject opened more than {limits}"));
            return None;
        }
        let id = tick();
        self.links.insert(id, ProxiedConnection { number: self.connections, ..Default::default() });
        Some(id)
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
            self.note(id, why);
        }
    }

    /// Gives the connections that it has closed.
    pub(super) fn close_all(&mut self) -> Vec<u64> {
        let ids: Vec<_> = self.links.keys().copied().collect();
        ids.iter().for_each(|id| self.close(*id, "cut by the tap"));
        ids
    }

    pub(super) fn on_client_bytes(&mut self, id: u64, bytes: &[u8]) {
        self.forget_if_full();
        self.forget_if_idle();
        self.recorded_bytes += bytes.len();
        if self.recorded_bytes > MAX_RECORDED_BYTES {
            self.exceeded_limit.get_or_insert(format!("the subject sent more than {} MiB", MAX_RECORDED_BYTES >> 20));
            return self.close(id, "closed by the tap: too much was sent");
        }
        let Some(link) = self.links.get_mut(&id) else { return };
        link.commands.feed(bytes);
        while let Some(link) = self.links.get_mut(&id) {
            match link.commands.command() {
                Ok(Some(frame)) if frame.args.is_empty() => {}
                Ok(Some(frame)) => self.record(id, frame),
                Ok(None) => break,
                Err(_) => {
                    link.commands = Splitter::default();
                    if !link.is_closed() {
                        link.to_client.extend_from_slice(b"-ERR Protocol error: these bytes are not RESP\r\n");
                    }
                    self.close(id, "closed by the tap: the subject sent bytes that are not RESP");
                }
            }
        }
    }

    fn record(&mut self, id: u64, Frame { raw, args }: Frame) {
        self.recorded_bytes += size_of::<Command>() + size_of_val(&args[..]);
        let command = Command::new(id, args);
        self.end_stalls(&command);
        if let Some(link) = self.links.get_mut(&id) {
            if self.is_live {
                note(&format!("#{} > {}", link.number, command.shown()));
            }
            link.inbox.push_back((self.log.len(), raw));
        }
        self.log.push(command);
        self.advance(id);
    }

    fn end_stalls(&mut self, command: &Command) {
        let mut ended = Vec::new();
        for (id, link) in &mut self.links {
            if let Mode::Stalled { from, sent } = &mut link.mode
                && command.args[0].eq_ignore_ascii_case(&self.log[*from].args[0])
                && !sent.insert(fingerprint(command))
            {
                link.mode = Mode::Open;
                ended.push(*id);
            }
        }
        for id in ended {
            if id == command.connection {
                self.note(id, "the stall ends: the subject retries on this connection");
            } else {
                self.close(id, "closed by the tap: the subject retries on another connection");
            }
        }
    }

    pub(super) fn on_server_bytes(&mut self, id: u64, bytes: &[u8]) {
        let Some(link) = self.links.get_mut(&id) else { return };
        link.replies.feed(bytes);
        loop {
            match link.replies.reply() {
                Ok(Some(Frame { raw, .. })) => match link.answered_by(&raw, &self.log) {
                    Some(index) => link.set_ready(index, raw, &mut self.log),
                    // A message that answers nothing keeps its place behind the replies before it.
                    None => match link.ready.last_entry() {
                        _ if matches!(link.mode, Mode::Closed) => {}
                        Some(mut last) => {
                            link.ready_bytes += raw.len();
                            last.insert([&last.get()[..], &raw].concat().into());
                        }
                        None => link.to_client.extend_from_slice(&raw),
                    },
                },
                Ok(None) => return self.advance(id),
                Err(_) => {
                    link.replies = Splitter::default();
                    return self.close(id, "closed by the tap: the server sent bytes that are not RESP");
                }
            }
        }
    }

    /// Resumes paused connections. The command that triggered the pause is not counted again.
    pub(super) fn resume(&mut self) {
        for link in self.links.values_mut().filter(|link| link.is_paused()) {
            link.mode = Mode::Open;
            forward(link, &mut self.log);
        }
        self.advance_all();
    }

    /// Ends every fault. A stalled connection is closed, since its subject has stopped waiting.
    pub(super) fn heal(&mut self) {
        self.cleared_unfired.extend(self.faults.drain(..).filter(Fault::is_missed));
        (self.hold, self.tls_override, self.schedule) = (None, None, None);
        let stalled = self.links.iter().filter(|(_, link)| matches!(link.mode, Mode::Stalled { .. }));
        for id in stalled.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.close(id, "closed by the tap: the subject never retried the stalled command");
        }
        self.resume();
    }

    pub(super) fn advance_all(&mut self) {
        for id in self.links.keys().copied().collect::<Vec<_>>() {
            self.advance(id);
        }
    }

    /// Does all that a connection can do now.
    pub(super) fn advance(&mut self, id: u64) {
        while self.dispatch(id).is_some() {}
        let Some(link) = self.links.get_mut(&id) else { return };
        while let Some(&index) = link.awaiting.front().filter(|index| link.ready.contains_key(index)) {
            match link.mode {
                Mode::Closed | Mode::Silent | Mode::Closing { loses_replies: true } => break,
                Mode::Stalled { from, .. } if index >= from => break,
                _ => {}
            }
            match &mut self.hold {
                Some((name, 0)) if self.log[index].is(name) => break,
                Some((name, may_pass)) if self.log[index].is(name) => *may_pass -= 1,
                _ => {}
            }
            let reply = link.ready.remove(&index).unwrap_or_default();
            link.awaiting.pop_front();
            link.ready_bytes -= reply.len();
            link.to_client.extend_from_slice(&reply);
            self.log[index].answered = Some(tick());
            if self.is_live {
                note(&format!("#{} < {}", link.number, self.log[index].outcome()));
            }
        }
        if matches!(link.mode, Mode::Closing { .. }) && link.is_settled() {
            self.close(id, "cut by the tap");
        }
    }

    /// Counts the command at this place in the log, and returns the effect of the fault that it meets. For a stall it
    /// also returns the fingerprints of the commands whose return ends it.
    fn fire(&mut self, index: usize) -> Option<(Effect, Vec<u64>)> {
        let command = &self.log[index];
        if let Some(steering) = &self.steering {
            return Some((steering.meet(command)?, Vec::new()));
        }
        let due: Vec<_> = self.faults.iter_mut().map(|fault| fault.is_due(command)).collect();
        let (effect, set_at, connection) = match due.iter().position(|due| *due) {
            Some(position) => {
                if !std::mem::replace(&mut self.faults[position].has_fired, true) {
                    self.fired_faults.insert(self.faults[position].to_string());
                }
                let fault = self.faults[position].clone();
                if !fault.repeats {
                    self.faults.remove(position);
                }
                self.fired += 1;
                (fault.effect, fault.set_at, None)
            }
            // A scheduled stall may meet a retry, whose commands have all come once on an earlier connection.
            None => {
                let (schedule, set_at) = self.schedule.as_ref()?;
                (schedule.meet(command)?, *set_at, Some(command.connection))
            }
        };
        let since = if matches!(effect, Effect::Stall { .. }) { &self.log[set_at.min(index)..] } else { &[] };
        let since = since.iter().filter(|earlier| connection.is_none_or(|own| earlier.connection == own));
        Some((effect, since.map(fingerprint).collect()))
    }

    /// Acts on the next command of an open connection, if there is one.
    fn dispatch(&mut self, id: u64) -> Option<()> {
        let link = self.links.get_mut(&id).filter(|link| matches!(link.mode, Mode::Open) && !link.client_gone)?;
        let index = link.inbox.front()?.0;
        if self.forbidden.iter().any(|name| self.log[index].is(name)) {
            intercept(link, &mut self.log, "-NOPERM sinkcheck does not pass this command to your own server");
            return Some(());
        }
        let Some((effect, since)) = self.fire(index) else {
            forward(self.links.get_mut(&id)?, &mut self.log);
            return Some(());
        };
        let link = self.links.get_mut(&id)?;
        match effect {
            Effect::CutBefore => link.mode = Mode::Closing { loses_replies: false },
            Effect::CutAfterTransaction if link.is_in_transaction => {
                link.is_cut_due = true;
                forward(link, &mut self.log);
            }
            Effect::Reset => {
                self.links.remove(&id);
                self.to_reset.insert(id);
                self.note(id, "reset by the tap");
            }
            Effect::Silence => {
                link.mode = Mode::Silent;
                self.note(id, "silenced by the tap");
            }
            Effect::CutAfter | Effect::CutAfterTransaction => {
                forward(link, &mut self.log);
                link.mode = Mode::Closing { loses_replies: true };
            }
            Effect::Reply(line) => intercept(link, &mut self.log, &line),
            Effect::Stall { applied } => {
                if applied {
                    forward(link, &mut self.log);
                }
                link.mode = Mode::Stalled { from: index, sent: since.into_iter().collect() };
                self.note(id, "stalled by the tap");
            }
            Effect::Pause => link.mode = Mode::Paused,
        }
        Some(())
    }
}

fn intercept(link: &mut ProxiedConnection, log: &mut [Command], reply: &str) {
    let Some((index, _)) = link.inbox.pop_front() else { return };
    log[index].fate = Fate::Intercepted;
    link.awaiting.push_back(index);
    link.set_ready(index, format!("{reply}\r\n").into(), log);
}

fn forward(link: &mut ProxiedConnection, log: &mut [Command]) {
    let Some((index, raw)) = link.inbox.pop_front() else { return };
    log[index].fate = Fate::Forwarded;
    link.to_server.extend_from_slice(&raw);
    link.outgoing.push(index);
    if link.pairing.expects_reply(&log[index]) {
        link.awaiting.push_back(index);
        link.unanswered.push_back(index);
    }
    let ends_transaction = ["EXEC", "DISCARD", "RESET"].iter().any(|name| log[index].is(name));
    link.is_in_transaction = log[index].is("MULTI") || (link.is_in_transaction && !ends_transaction);
    if link.is_cut_due && ends_transaction {
        link.mode = Mode::Closing { loses_replies: true };
    }
}
