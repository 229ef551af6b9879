//! Watching a worker. Its events go to Redis, and its progress is what it posts to the handler.
//!
//! The [`Recorder`] is the one that watches a writer, with a [`Workload`] in its feed. So the faults of `blackbox::faults`
//! meet a worker too. While one is put in place no event is sent, or Redis itself could lose it.
//!
//! | Modules | Job |
//! |---|---|
//! | `history` | What is recorded besides, as plain data |
//! | `handler`, `sender` | The endpoint that the worker posts to, and what stores its events |
//! | `start`, `steps`, `diagnosis` | The warm-up, the commands that it shows, and why no event was done |
//! | `moments` | Keeping events back, and bringing the worker to a moment, such as inside a handler |
//! | `lost_messages`, `bad_events`, `forgetting`, `sharing`, `stopping` | The faults that only a worker can meet |
//! | `recovery`, `settle`, `ageing` | The wait for new events, that for events which are not done, and shortening long timeouts |

mod ageing;
pub(crate) mod bad_events;
mod diagnosis;
pub(crate) mod forgetting;
mod handler;
pub(crate) mod history;
pub(crate) mod lost_messages;
pub(crate) mod moments;
mod recovery;
mod sender;
pub(crate) mod settle;
pub(crate) mod sharing;
mod start;
mod steps;
pub(crate) mod stopping;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use forgetting::send_after_loss;
pub(super) use handler::Handler;
pub(super) use moments::{hold_events, is_inside_handler, leave_events_waiting, let_handler_answer, set_before_batch};
pub(crate) use recovery::Patience;
use sender::Sender;
pub(super) use start::{await_first_event, warm_up};
use steps::Steps;
pub(crate) use steps::{events_in_reply, is_removal};
use stopping::Signalled;
pub(super) use stopping::stop_politely;

use super::Recorder;
use super::ledger::Ledger;
use super::program::{Installation, Supervisor, Target};
use super::stored::KeyPattern;
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::subject::WorkerSettings;
use crate::system::processes::Signal;
use crate::tap::Watcher;

/// Each event costs a worker an HTTP request, so it gets fewer at a time than a writer.
pub(super) const BURST: usize = 5;
/// A frozen server never closes a connection, so events do not wait for that for ever.
const CLOSING: Duration = Duration::from_secs(2);

/// What runs beside a worker, through all its lives.
pub(super) struct Workload {
    sender: Sender,
    handler: Handler,
    /// Another worker, while a scenario has two.
    second: Option<Supervisor>,
    /// Whether events are kept back, until the fault is over.
    pub(super) is_held: bool,
    /// Since when a read of a connection that has ended could take an event.
    closing_since: Option<Instant>,
    steps: Steps,
    signalled: Option<Signalled>,
    stop_signal: Signal,
    parked: Vec<KeyPattern>,
}

#[derive(PartialEq)]
pub(super) enum News {
    Nothing,
    /// The handler has been given the event that kills the worker.
    Crash,
}

impl Workload {
    pub(super) fn new(
        handler: Handler,
        settings: &WorkerSettings,
        installation: &Arc<Installation>,
        target: &Target,
        ledger: &Ledger,
        context: &ScenarioContext,
    ) -> Self {
        context.servers.tap().keep_whole_replies();
        Self {
            sender: Sender::new(&settings.queue, installation, target, ledger, context),
            handler,
            second: None,
            is_held: false,
            closing_since: None,
            steps: Steps::default(),
            signalled: None,
            stop_signal: settings.stop_signal,
            parked: settings.parked.iter().map(|glob| KeyPattern::new(&installation.fill(glob))).collect(),
        }
    }

    /// Keeps the sender and a second worker running. It can be cancelled and called again.
    pub(super) async fn watch(&mut self) -> Result<News, Stop> {
        tokio::select! {
            biased;
            () = self.handler.wants_crash() => Ok(News::Crash),
            watched = self.sender.watch() => watched.map(|()| News::Nothing),
            Some(watched) = async { Some(self.second.as_mut()?.watch().await) } => watched.map(|()| News::Nothing),
        }
    }

    /// Sends so many events, unless they are held, or a dying worker's blocked read would take them.
    pub(super) fn offer(&mut self, count: usize, tap: &Watcher) -> Result<(), Stop> {
        self.sender.catch_up();
        if !tap.has_abandoned_command() {
            self.closing_since = None;
        } else if self.closing_since.get_or_insert_with(Instant::now).elapsed() < CLOSING {
            return Ok(());
        }
        if self.is_held || count == 0 { Ok(()) } else { self.sender.offer(count) }
    }
}

fn workload(recorder: &mut Recorder) -> &mut Workload {
    recorder.feed.workload.as_mut().expect("the recorder of a worker has a workload")
}

/// Sends so many events. If the worker is stopped or inside a handler, they are all stored at once.
pub(crate) async fn send(recorder: &mut Recorder, context: &mut ScenarioContext, count: usize) -> Result<(), Stop> {
    if workload(recorder).signalled.is_some() {
        stopping::await_signalled_end(recorder, context).await?;
    } else if !is_inside_handler(recorder) {
        return recorder.send(count).await;
    }
    workload(recorder).sender.store(count).await
}

/// Gives the sender a new connection, after a fault that may have moved or restarted the primary.
pub(crate) async fn reconnect_sender(recorder: &mut Recorder, context: &mut ScenarioContext) -> Result<(), Stop> {
    workload(recorder).sender.connect(context).await?;
    // The time that a driver takes to start is not the worker's.
    recorder.faults.begin_recovery_at(recorder.ledger.now());
    Ok(())
}
