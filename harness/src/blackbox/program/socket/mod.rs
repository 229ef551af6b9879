//! Events for a program that listens on a socket, and which of them it has read.
//!
//! An event that was still in a socket's buffer when the socket closed was never given. The system throws that buffer
//! away, so each event is in doubt until something proves that the program has read it:
//!
//! - the system says so, in a way that each kind of [`Link`] knows;
//! - or the program has written or answered this event, or a later one on the same link.
//!
//! When a link ends, the events that are still in doubt are taken back. Then a new link is made.

mod tcp;
mod udp;
#[cfg(unix)]
mod unix;
#[cfg(target_os = "linux")]
mod unix_queue;

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io::{self, Read};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::{Installation, reach};
use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::model::error::Stop;
use crate::subject::InputKind;
use crate::system::processes::ProcessGroup;

/// How often a socket is looked at while events wait for room in it, and otherwise.
const BUSY_INTERVAL: Duration = Duration::from_millis(2);
const IDLE_INTERVAL: Duration = Duration::from_millis(20);
/// Asking the system about a link may take up to one part in so many of the time.
const ASKING_SHARE: u32 = 20;

/// A connection to the program's socket. No method blocks.
trait Link {
    /// Sends a line or what is left of it, and returns how many bytes went. With `WouldBlock` there is no room now.
    /// After any other error the link is useless.
    fn send(&mut self, line: &[u8]) -> io::Result<usize>;

    /// Ends a series of sends, and reads what the program has sent. After an error the link is useless.
    fn check(&mut self) -> io::Result<()>;

    /// At most how many of the bytes that were sent the program has not read. None if that is not known.
    fn unread(&mut self) -> Option<usize>;

    /// Whether `unread` comes down to zero when a running program has read everything.
    fn shows_queue(&self) -> bool {
        false
    }

    /// How many of the last lines may not have arrived, although later ones have.
    fn maybe_dropped(&self) -> usize {
        0
    }

    /// Tells the program that no more events will come.
    fn finish(&mut self) {}
}

type Attempt = Pin<Box<dyn Future<Output = io::Result<Box<dyn Link>>>>>;

pub(super) struct Socket {
    installation: Arc<Installation>,
    group: ProcessGroup,
    ledger: Ledger,
    link: Option<Box<dyn Link>>,
    /// Kept between calls, since a program that takes only one connection must not get one that was given up.
    connecting: Option<Attempt>,
    /// The events that the link has had no room for, oldest first.
    waiting: VecDeque<usize>,
    /// How many bytes of the first of them have gone.
    partly_sent: usize,
    /// The events that were sent and may be unread, oldest first.
    in_doubt: VecDeque<usize>,
    /// Every event's line has this length.
    line_length: usize,
    /// The most datagrams that go to a UDP socket at once. It shrinks whenever a link breaks.
    udp_batch: usize,
    is_sending: bool,
    /// Whether another process has the program's port. It may have taken it while the program was away.
    is_port_taken: bool,
    next_turn: Instant,
    next_question: Instant,
}

impl Socket {
    pub(super) fn new(installation: &Arc<Installation>, group: ProcessGroup, ledger: &Ledger) -> Self {
        let line_length = installation.lines(ledger, &[0]).len();
        Self {
            installation: installation.clone(),
            group,
            ledger: ledger.clone(),
            link: None,
            connecting: None,
            waiting: VecDeque::new(),
            partly_sent: 0,
            in_doubt: VecDeque::new(),
            line_length,
            udp_batch: udp::batch_size(line_length),
            is_sending: true,
            is_port_taken: false,
            next_turn: Instant::now(),
            next_question: Instant::now(),
        }
    }

    /// A program that is not listening is given nothing.
    pub(super) fn offer(&mut self, count: usize) -> Result<(), Stop> {
        if self.is_port_taken {
            let port = self.installation.input_port;
            return Err(Stop::error(format!(
                "a process that is not the program's listens on {{input_port}}, which is {port}"
            )));
        }
        if self.link.is_some() && self.is_sending && self.waiting.is_empty() {
            self.waiting.extend(self.ledger.take(count));
            self.take_turn();
        }
        Ok(())
    }

    /// Whether the program is known to have input that it has not read. This only sets the pace.
    pub(super) fn has_unread(&self) -> bool {
        !self.waiting.is_empty() || (!self.in_doubt.is_empty() && self.link.as_ref().is_some_and(|it| it.shows_queue()))
    }

    /// Connects, sends what waits, and follows what the program reads. It can be cancelled and called again.
    pub(super) async fn keep_sending(&mut self) -> Infallible {
        loop {
            sleep_until(self.next_turn).await;
            if self.link.is_none() && self.is_sending {
                let attempt = self.connecting.get_or_insert_with(|| {
                    Box::pin(connect(self.installation.clone(), self.line_length, self.udp_batch))
                });
                self.link = attempt.await.ok();
                self.connecting = None;
                if self.link.is_some() && self.leads_to_another_process() {
                    self.link = None;
                    self.is_sending = false;
                    self.is_port_taken = true;
                }
            }
            self.take_turn();
            if Instant::now() >= self.next_question {
                self.note_what_was_read();
            }
        }
    }

    fn leads_to_another_process(&self) -> bool {
        let protocol = match self.installation.profile.input {
            InputKind::Tcp => "tcp",
            InputKind::Udp => "udp",
            _ => return false,
        };
        reach::has_only_other_listeners(protocol, self.installation.input_port, || {
            self.installation.descendants.ids().chain(self.group.members()).collect()
        })
    }

    fn take_turn(&mut self) {
        if self.send_waiting().is_err() {
            self.udp_batch = self.udp_batch.div_ceil(2);
            self.end_link();
        }
        self.next_turn = Instant::now() + if self.waiting.is_empty() { IDLE_INTERVAL } else { BUSY_INTERVAL };
    }

    fn send_waiting(&mut self) -> io::Result<()> {
        let Some(link) = &mut self.link else { return Ok(()) };
        while let Some(&event) = self.waiting.front().filter(|_| self.is_sending) {
            match link.send(&self.installation.lines(&self.ledger, &[event])[self.partly_sent..]) {
                Ok(sent) => self.partly_sent += sent,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
            if self.partly_sent == self.line_length {
                self.partly_sent = 0;
                self.in_doubt.extend(self.waiting.pop_front());
            }
        }
        link.check()
    }

    /// A program that has written or answered an event has read those before it too.
    fn note_what_was_handled(&mut self) {
        let Some(link) = &self.link else { return };
        let arrived = self.in_doubt.len().saturating_sub(link.maybe_dropped());
        let events = &self.ledger.lock().record.events;
        let last_handled = self.in_doubt.range(..arrived).rposition(|number| {
            let event = &events[*number];
            event.times_written > 0 || event.seen.is_some() || event.answer != Answer::None
        });
        self.in_doubt.drain(..last_handled.map_or(0, |position| position + 1));
    }

    fn note_what_was_read(&mut self) {
        self.note_what_was_handled();
        let Some(link) = self.link.as_mut().filter(|_| !self.in_doubt.is_empty()) else { return };
        let asked = Instant::now();
        if let Some(bytes) = link.unread() {
            let unread = bytes.saturating_sub(self.partly_sent).div_ceil(self.line_length);
            self.in_doubt.drain(..self.in_doubt.len().saturating_sub(unread));
        }
        self.next_question = asked + asked.elapsed() * ASKING_SHARE;
    }

    /// Sends no more, because the program is about to get a signal. It may close its socket at once.
    pub(super) fn stop_sending(&mut self) {
        self.is_sending = false;
        self.note_what_was_read();
    }

    /// Also lets a program end that waits for its clients to leave.
    pub(super) fn finish(&mut self) {
        self.stop_sending();
        if let Some(link) = &mut self.link {
            link.finish();
        }
    }

    /// Takes back each event that the program may not have read.
    pub(super) fn end_link(&mut self) {
        self.note_what_was_read();
        self.link = None;
        self.ledger.take_back(self.in_doubt.drain(..).chain(self.waiting.drain(..)));
        self.partly_sent = 0;
    }
}

#[cfg_attr(not(unix), allow(unused_variables, reason = "only a unix socket needs the line's length"))]
async fn connect(installation: Arc<Installation>, line_length: usize, udp_batch: usize) -> io::Result<Box<dyn Link>> {
    match installation.profile.input {
        InputKind::Tcp => Ok(Box::new(tcp::Tcp::connect(installation.input_port).await?)),
        InputKind::Udp => Ok(Box::new(udp::Udp::connect(installation.input_port, udp_batch)?)),
        #[cfg(unix)]
        InputKind::Unix => unix::connect(&installation, line_length).await,
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// Reads what the program has sent, so that it never waits for us. Returns whether it has closed its side.
fn discard_replies(stream: &mut impl Read) -> io::Result<bool> {
    const MAX_BYTES: u64 = 1 << 20;
    match io::copy(&mut stream.take(MAX_BYTES), &mut io::sink()) {
        Ok(bytes) => Ok(bytes < MAX_BYTES),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
        Err(error) => Err(error),
    }
}
