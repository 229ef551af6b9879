//! Keeps a program running as a supervisor would, and stops it when a scenario says so.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::adapter::Adapter;
use super::companions::Companions;
use super::process::{self, Process};
use super::{Installation, Target, reach};
use crate::blackbox::history::{Answer, Ending};
use crate::blackbox::ledger::Ledger;
use crate::model::error::Stop;
use crate::subject::{InputKind, Launch, Session};
use crate::system::child::Log;
use crate::system::processes::{ProcessGroup, Signal};

const RESTART_PAUSE: Duration = Duration::from_millis(250);
/// Output that stays open for this long after an exit belongs to a process that lives on.
const LAST_OUTPUT: Duration = Duration::from_secs(1);

enum State {
    /// It is being started, perhaps after a pause.
    Starting(Pin<Box<dyn Future<Output = Result<State, Stop>>>>),
    Process(Box<Process>),
    Adapter(Adapter),
    Stopped,
}

/// What each life is started from.
#[derive(Clone)]
struct Starter {
    launch: Launch,
    target: Target,
    /// None for an adapter.
    installation: Option<Arc<Installation>>,
    ledger: Ledger,
    log: Log,
    limit: Duration,
}

impl Starter {
    async fn start(self, pause: Duration) -> Result<State, Stop> {
        sleep(pause).await;
        if let Launch::Adapter(subject, reference, contract) = self.launch {
            let started = Session::start(&subject, || reference, self.limit, self.log.clone(), &[]).await;
            let (session, _) = started.map_err(Stop::Error)?;
            return Ok(State::Adapter(Adapter::start(session, contract, &self.target, &self.ledger, &self.log)));
        }
        let installation = self.installation.expect("a program has an installation");
        Ok(State::Process(Process::start(&installation, &self.ledger, &self.log)?.into()))
    }
}

pub(in crate::blackbox) struct Supervisor {
    state: State,
    companions: Companions,
    starter: Starter,
    /// Set once it has been asked to end: what its life is recorded as if it does.
    asked_to_end: Option<Ending>,
    has_had_signal: bool,
    exited_at: Option<Instant>,
    /// Whether it has left processes running when it exited.
    has_forked: bool,
}

impl Supervisor {
    /// Starts the services, the feed and the first life. `limit` is how long a service may take to get ready, and an
    /// adapter to say hello.
    pub(in crate::blackbox) async fn new(
        launch: &Launch,
        target: Target,
        ledger: &Ledger,
        log: &Log,
        limit: Duration,
    ) -> Result<Self, Stop> {
        let mut installation = None;
        let mut companions = Companions::default();
        if let Launch::Program(profile) = launch {
            let filled = Installation::new(profile, &target);
            let filled = Arc::new(filled.map_err(|error| Stop::Abort(format!("cannot fill {{work}}: {error}")))?);
            if let Some(obstacle) = filled.input_obstacle() {
                return Err(Stop::Abort(obstacle));
            }
            companions = Companions::start(&filled, ledger, limit).await?;
            installation = Some(filled);
        }
        let starter =
            Starter { launch: launch.clone(), target, installation, ledger: ledger.clone(), log: log.clone(), limit };
        let mut supervisor = Self {
            state: State::Stopped,
            companions,
            starter,
            asked_to_end: None,
            has_had_signal: false,
            exited_at: None,
            has_forked: false,
        };
        supervisor.start();
        Ok(supervisor)
    }

    /// None for an adapter.
    pub(in crate::blackbox) fn installation(&self) -> Option<&Arc<Installation>> {
        self.starter.installation.as_ref()
    }

    /// None for an adapter.
    pub(in crate::blackbox) fn input(&self) -> Option<InputKind> {
        self.installation().map(|installation| installation.profile.input)
    }

    /// Whether its last life has ended, and no other is to start.
    pub(in crate::blackbox) fn is_stopped(&self) -> bool {
        matches!(self.state, State::Stopped)
    }

    pub(in crate::blackbox) fn has_forked(&self) -> bool {
        self.has_forked
    }

    pub(in crate::blackbox) fn start(&mut self) {
        self.start_after(Duration::ZERO);
    }

    fn start_after(&mut self, pause: Duration) {
        self.asked_to_end = None;
        self.has_had_signal = false;
        self.exited_at = None;
        self.starter.ledger.begin_life(pause);
        self.state = State::Starting(Box::pin(self.starter.clone().start(pause)));
    }

    /// A file goes on growing while its reader is away, and so does a broker's queue. Other input has nowhere to go.
    pub(in crate::blackbox) fn offer(&mut self, count: usize) -> Result<(), Stop> {
        if let Some(feeder) = &mut self.companions.feeder {
            feeder.offer(count);
            return Ok(());
        }
        if let Some(installation) = self.installation().filter(|it| it.profile.input == InputKind::File) {
            return process::append(installation, &self.starter.ledger, count);
        }
        match &mut self.state {
            State::Process(process) if self.asked_to_end.is_none() => process.offer(count)?,
            State::Adapter(adapter) => adapter.offer(count),
            _ => {}
        }
        Ok(())
    }

    /// Whether events are known to wait for it to take them.
    pub(in crate::blackbox) fn has_unread(&self) -> bool {
        if let Some(feeder) = &self.companions.feeder {
            return feeder.has_unread();
        }
        match &self.state {
            State::Process(process) => process.has_unread(),
            State::Adapter(adapter) => adapter.has_unread(),
            State::Starting(_) | State::Stopped => false,
        }
    }

    /// Leaves out the events before the first that it has stored. A program that follows a file, listens on a port or
    /// subscribes to a broker may not have been ready for them.
    pub(in crate::blackbox) fn forget_early_events(&self, first_stored: usize) {
        let ledger = &self.starter.ledger;
        let mut early = Vec::from_iter(0..first_stored);
        if let Some(feeder) = &self.companions.feeder {
            feeder.stop_waiting(first_stored);
        } else if self.input().is_none_or(|input| input == InputKind::Stdin) {
            return;
        } else {
            early.retain(|event| ledger.lock().record.events[*event].answer != Answer::Acknowledged);
        }
        ledger.forget(early);
    }

    /// A message if the feed has stopped handing events over, so that the program has none to store.
    pub(in crate::blackbox) fn stalled_feed(&self) -> Option<String> {
        self.companions.feeder.as_ref()?.stall()
    }

    /// Completes a start, or starts the program again when it exits by itself. It can be cancelled and called again.
    pub(in crate::blackbox) async fn watch(&mut self) -> Result<(), Stop> {
        let mut is_success = false;
        let how = match &mut self.state {
            State::Starting(starting) => {
                let started = self.companions.during(starting).await?;
                self.state = State::Stopped;
                self.state = started?;
                return Ok(());
            }
            State::Stopped => self.companions.during(std::future::pending()).await?,
            _ if self.asked_to_end.is_some() => {
                self.ended().await;
                return Ok(());
            }
            State::Process(process) => {
                let status = self.companions.during(process.exited()).await?;
                is_success = status.as_ref().is_ok_and(|status| status.success());
                let deadline = *self.exited_at.get_or_insert_with(Instant::now) + LAST_OUTPUT;
                let has_output = timeout_at(deadline, process.output_closed()).await.is_err();
                let has_children = self.starter.installation.as_ref().is_some_and(|it| it.descendants.exist());
                // A program that crashes may leave its helpers behind too, but it is no daemon.
                self.has_forked |= is_success && (has_output || has_children);
                // An answer may be on its way still.
                let _ = timeout_at(deadline, process.finish_requests()).await;
                status.map_or_else(|error| error.to_string(), |status| status.to_string())
            }
            State::Adapter(adapter) => adapter.exited().await,
        };
        self.starter.log.push(format!("(the program ended by itself: {how})\n").as_bytes());
        self.end_life(Ending::Exited { is_success, how });
        self.start_after(RESTART_PAUSE);
        Ok(())
    }

    /// Waits until a program that was asked to end has ended, with its children. It can be cancelled and called again.
    pub(in crate::blackbox) async fn ended(&mut self) {
        match &mut self.state {
            State::Process(process) => {
                let _ = process.exited().await;
                // A shell does not pass a SIGTERM on, so its children get one when it has gone.
                if self.has_had_signal {
                    process.terminate_children();
                }
                process.children_ended().await;
                process.finish_requests().await;
            }
            State::Adapter(adapter) => drop(adapter.exited().await),
            State::Starting(_) | State::Stopped => {}
        }
        self.end_life(self.asked_to_end.clone().unwrap_or(Ending::Stopped));
    }

    /// Kills what is left of this life.
    pub(in crate::blackbox) fn end_life(&mut self, ending: Ending) {
        if let State::Process(process) = std::mem::replace(&mut self.state, State::Stopped) {
            process.end();
        }
        if let Some(feeder) =
            self.companions.feeder.as_ref().filter(|_| matches!(ending, Ending::Stopped | Ending::Killed))
        {
            // It may not be started again, to fetch the events that are still on their way.
            feeder.stop_waiting(self.starter.ledger.len());
        }
        self.starter.ledger.end_life(ending);
    }

    /// Waits until there is a process to signal.
    pub(in crate::blackbox) async fn started(&mut self) -> Result<(), Stop> {
        if matches!(self.state, State::Starting(_)) { self.watch().await } else { Ok(()) }
    }

    fn group(&self) -> Option<ProcessGroup> {
        match &self.state {
            State::Process(process) => Some(process.child.group()),
            State::Adapter(adapter) => adapter.process_group(),
            State::Starting(_) | State::Stopped => None,
        }
    }

    /// Whether it is certain that a process which no signal reaches holds the connections to the server.
    pub(in crate::blackbox) fn is_out_of_reach(&self, port: u16) -> bool {
        let mut processes = self.group().map(|group| group.members()).unwrap_or_default();
        processes.extend(self.installation().into_iter().flat_map(|installation| installation.descendants.ids()));
        // Docker reads ahead on standard input. So nothing shows which events such a program had when the signal came.
        if self.input() == Some(InputKind::Stdin) && !self.starter.ledger.acknowledges() {
            processes.retain(|process| {
                self.group().is_some_and(|group| group.has(*process)) || !reach::is_in_container(*process)
            });
        }
        reach::is_used_only_by_others(port, &processes)
    }

    /// A sink in this process is only closed.
    pub(in crate::blackbox) fn signal(&mut self, signal: Signal) {
        self.asked_to_end.get_or_insert(Ending::Signalled);
        self.has_had_signal = true;
        match &mut self.state {
            State::Process(process) => process.stop_requests(),
            State::Adapter(adapter) => adapter.close(),
            State::Starting(_) | State::Stopped => {}
        }
        if signal == Signal::Kill {
            self.crash();
        } else if let Some(group) = self.group() {
            group.signal_leader(signal);
        }
    }

    /// Kills all its processes. Unless it was asked to end, it is then started again.
    pub(in crate::blackbox) fn crash(&mut self) {
        let Some(group) = self.group() else { return };
        group.signal_once(Signal::Kill);
        if let Some(installation) = self.installation() {
            installation.descendants.kill();
        }
    }

    /// Ends its input, and says whether that should make it exit.
    pub(in crate::blackbox) async fn end_input(&mut self) -> bool {
        self.asked_to_end.get_or_insert(Ending::Stopped);
        match &mut self.state {
            State::Process(process) => {
                let _ = timeout(LAST_OUTPUT, process.finish_requests()).await;
                process.close_input()
            }
            State::Adapter(adapter) => {
                adapter.close();
                true
            }
            State::Starting(_) | State::Stopped => true,
        }
    }
}
