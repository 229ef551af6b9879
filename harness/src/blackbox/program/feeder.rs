//! A profile's `feed`: a driver that hands each event to a broker, from which the program fetches it.
//!
//! One feed serves all lives of the program, and meets no signal. An event counts as given only when the feed has
//! acknowledged it. So what the feed refuses or leaves unanswered is not held against the program. A worker's
//! `send` is run in the same way, and hands its events to Redis.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::process::Command;
use tokio::task::JoinSet;

use super::services::{does_not_start, has_ended, with_log};
use super::stdin::Stdin;
use super::{Installation, Target, answers};
use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::model::error::Stop;
use crate::subject::SideCommand;
use crate::system::child::{Child, Log};
use crate::system::processes::Descendants;

/// A feed that has not acknowledged an event after this long is holding the program up.
const ANSWER_TIME: Duration = Duration::from_secs(1);

pub(in crate::blackbox) struct Feeder {
    label: String,
    child: Child,
    _descendants: Descendants,
    stdin: Stdin,
    _output: JoinSet<()>,
    /// Acknowledgements of the events before this one come too late to count.
    first_awaited: Arc<AtomicUsize>,
    ledger: Ledger,
    installation: Arc<Installation>,
}

impl Feeder {
    pub(super) fn start(feed: &SideCommand, installation: &Arc<Installation>, ledger: &Ledger) -> Result<Self, Stop> {
        Self::spawn(feed, installation.command(&feed.words), installation, ledger)
    }

    /// A worker's `send`, which writes to this target.
    pub(in crate::blackbox) fn start_for(
        target: &Target,
        send: &SideCommand,
        installation: &Arc<Installation>,
        ledger: &Ledger,
    ) -> Result<Self, Stop> {
        Self::spawn(send, installation.command_for(&send.words, target), installation, ledger)
    }

    fn spawn(
        feed: &SideCommand,
        mut command: Command,
        installation: &Arc<Installation>,
        ledger: &Ledger,
    ) -> Result<Self, Stop> {
        let descendants = Descendants::new();
        descendants.mark(&mut command);
        let log = Log::default();
        let spawned = Stdin::spawn(&mut command, log.clone(), installation.lines(ledger, &[0]).len());
        let (child, stdin, stdout) = spawned.map_err(|error| Stop::Abort(does_not_start(feed, &error)))?;
        let first_awaited = Arc::new(AtomicUsize::new(0));
        let speaker = if installation.is_worker {
            answers::Speaker::Program
        } else {
            answers::Speaker::Feed { first_awaited: first_awaited.clone() }
        };
        let mut output = JoinSet::new();
        output.spawn(answers::read(stdout, speaker, ledger.clone(), log));
        Ok(Self {
            label: feed.label.clone(),
            child,
            _descendants: descendants,
            stdin,
            _output: output,
            first_awaited,
            ledger: ledger.clone(),
            installation: installation.clone(),
        })
    }

    pub(in crate::blackbox) fn log(&self) -> &Log {
        self.child.log()
    }

    pub(in crate::blackbox) fn offer(&mut self, count: usize) {
        if self.stdin.has_room() {
            let events = self.ledger.take(count);
            self.ledger.take_back(events.iter().copied());
            self.stdin.push(&events, &self.installation.lines(&self.ledger, &events));
        }
    }

    pub(super) fn has_unread(&self) -> bool {
        self.stdin.has_unread()
    }

    /// From now on, an acknowledgement of an event before this one does not count.
    pub(super) fn stop_waiting(&self, before: usize) {
        self.first_awaited.fetch_max(before, Ordering::Relaxed);
    }

    /// Keeps writing to the feed until it ends. It can be cancelled and called again.
    pub(in crate::blackbox) async fn failure(&mut self) -> Stop {
        let status = tokio::select! {
            status = self.child.wait() => status,
            never = self.stdin.keep_writing() => match never {},
        };
        let message = has_ended(&self.label, status, self.child.log());
        // One that has never worked would end in every scenario.
        if self.ledger.lock().acknowledged == 0 { Stop::Abort(message) } else { Stop::Error(message) }
    }

    /// A message if the feed has stopped handing events over, so that the program has none to store.
    pub(super) fn stall(&self) -> Option<String> {
        let now = self.ledger.now();
        let events = &self.ledger.lock().record.events;
        let last_due = events.iter().rfind(|event| now.since(event.given) > ANSWER_TIME)?;
        let message = format!("{} does not acknowledge the events that it is given", self.label);
        (last_due.answer != Answer::Acknowledged).then(|| with_log(message, self.child.log()))
    }
}
