//! Keeps a program running as a supervisor would, and stops it when a scenario says so.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::adapter::Adapter;
use super::launch::{Installation, Target};
use super::ledger::{Answer, Ledger};
use super::process::{self, Process};
use crate::model::error::Stop;
use crate::subject::{InputKind, Launch, Session};
use crate::system::child::Log;
use crate::system::processes::Signal;

const RESTART_PAUSE: Duration = Duration::from_millis(250);
/// Output that stays open for this long after an exit belongs to a process that lives on.
const LAST_OUTPUT: Duration = Duration::from_secs(1);
/// How long a program may take to notice that its input has ended, or a SIGTERM, when it has nothing to finish.
pub(super) const GRACE: Duration = Duration::from_secs(5);

enum State {
    /// It is being started, perhaps after a pause.
    Starting(Pin<Box<dyn Future<Output = Result<State, Stop>>>>),
    Process(Box<Process>),
    Adapter(Adapter),
    Stopped,
}

pub(super) struct Supervisor {
    state: State,
    launch: Launch,
    target: Target,
    /// None for an adapter.
    pub(super) installation: Option<Arc<Installation>>,
    ledger: Ledger,
    log: Log,
    start_limit: Duration,
    /// The first event of this life.
    first_event: usize,
    /// Whether a scenario has sent it a signal in this life.
    is_signalled: bool,
    exited_at: Option<Instant>,
    /// How each life ended that nobody asked to end.
    pub(super) exits: Vec<String>,
    /// Whether it has left processes running when it exited.
    pub(super) has_forked: bool,
}

impl Supervisor {
    pub(super) fn new(
        launch: &Launch,
        target: Target,
        ledger: &Ledger,
        log: &Log,
        start_limit: Duration,
    ) -> Result<Self, Stop> {
        let installation = match launch {
            Launch::Program(profile) => Some(Installation::new(profile, &target).map(Arc::new)),
            Launch::Adapter(..) => None,
        };
        let installation =
            installation.transpose().map_err(|error| Stop::Abort(format!("cannot fill {{work}}: {error}")))?;
        let mut supervisor = Self {
            state: State::Stopped,
            launch: launch.clone(),
            target,
            installation,
            ledger: ledger.clone(),
            log: log.clone(),
            start_limit,
            first_event: 0,
            is_signalled: false,
            exited_at: None,
            exits: Vec::new(),
            has_forked: false,
        };
        supervisor.start(Duration::ZERO);
        Ok(supervisor)
    }

    pub(super) fn start(&mut self, pause: Duration) {
        (self.first_event, self.is_signalled, self.exited_at) = (self.ledger.len(), false, None);
        let (launch, target, installation) = (self.launch.clone(), self.target.clone(), self.installation.clone());
        let (ledger, log, limit) = (self.ledger.clone(), self.log.clone(), self.start_limit);
        self.state = State::Starting(Box::pin(async move {
            sleep(pause).await;
            match (launch, installation) {
                (Launch::Adapter(subject, reference, contract), _) => {
                    let started = Session::start(&subject, || reference, limit, log.clone(), &[]).await;
                    Ok(State::Adapter(Adapter::start(
                        started.map_err(Stop::Error)?.0,
                        contract,
                        &target,
                        &ledger,
                        &log,
                    )))
                }
                (_, installation) => {
                    let installation = installation.expect("a program has an installation");
                    Ok(State::Process(Process::start(&installation, &ledger, &log)?.into()))
                }
            }
        }));
    }

    /// A file goes on growing while its reader is away. Other input has nowhere to go.
    pub(super) fn offer(&mut self, count: usize) -> Result<(), Stop> {
        let file = self.installation.as_ref().filter(|installation| installation.profile.input == InputKind::File);
        match (&mut self.state, file) {
            (State::Process(process), _) if !self.is_signalled => process.offer(count)?,
            (State::Adapter(adapter), _) => adapter.offer(count),
            (_, Some(file)) => process::append(&mut process::open_input(file)?, file, &self.ledger, count)?,
            _ => {}
        }
        Ok(())
    }

    /// How many events wait in its standard input.
    pub(super) fn unread(&self) -> usize {
        if let State::Process(process) = &self.state { process.unread() } else { 0 }
    }

    /// Completes a start, or starts the program again when it exits by itself. It can be cancelled and called again.
    pub(super) async fn watch(&mut self) -> Result<(), Stop> {
        let how = match &mut self.state {
            State::Starting(starting) => {
                let started = starting.await;
                self.state = State::Stopped;
                return started.map(|state| self.state = state);
            }
            _ if self.is_signalled => return self.exit_after_signal().await,
            State::Process(process) => {
                let how = process.exited().await;
                let deadline = *self.exited_at.get_or_insert_with(Instant::now) + LAST_OUTPUT;
                let is_alone = timeout_at(deadline, process.output_closed()).await.is_ok();
                let is_alone = is_alone && !self.installation.as_ref().is_some_and(|it| it.descendants.exist());
                // A program that crashes may leave its helpers behind too, but it is no daemon.
                self.has_forked |= !is_alone && process.child.exited().await.is_ok_and(|status| status.success());
                how
            }
            State::Adapter(adapter) => adapter.exited().await,
            State::Stopped => std::future::pending().await,
        };
        self.log.push(format!("(the program ended by itself: {how})\n").as_bytes());
        self.exits.push(how);
        self.end_life(Some(Answer::Exited));
        self.start(RESTART_PAUSE);
        Ok(())
    }

    async fn exit_after_signal(&mut self) -> Result<(), Stop> {
        if matches!(self.state, State::Stopped) {
            std::future::pending::<()>().await;
        }
        self.exited().await;
        self.end_signalled_life();
        Ok(())
    }

    /// What a program that does not acknowledge was given stays owed when it is told to stop.
    fn end_signalled_life(&mut self) {
        self.end_life(self.ledger.acknowledges.then_some(Answer::Exited));
    }

    /// Kills what is left, and gives `answer` to the events that have none.
    fn end_life(&mut self, answer: Option<Answer>) {
        let (total, unread) = (self.ledger.len(), self.unread());
        self.ledger.events().close(total - unread.min(total)..total, Answer::NotGiven);
        if let Some(answer) = answer {
            self.ledger.events().close(self.first_event..total, answer);
        }
        self.state = State::Stopped;
        self.installation.iter().for_each(|installation| installation.descendants.kill());
    }

    /// Waits for the program and its children. A shell does not pass a SIGTERM on, so they get one when it has gone.
    async fn exited(&mut self) {
        match &mut self.state {
            State::Process(process) => {
                process.exited().await;
                if self.is_signalled {
                    process.terminate_children();
                }
                process.children_ended().await;
                process.finish_requests().await;
            }
            State::Adapter(adapter) => drop(adapter.exited().await),
            State::Starting(_) | State::Stopped => {}
        }
    }

    /// Waits until there is a process to signal.
    pub(super) async fn started(&mut self) -> Result<(), Stop> {
        if matches!(self.state, State::Starting(_)) { self.watch().await } else { Ok(()) }
    }

    /// False if there is no process: the sink is in this one.
    pub(super) fn signal(&mut self, signal: Signal) -> bool {
        let group = match &mut self.state {
            State::Process(process) => {
                process.stop_requests();
                Some(process.child.group())
            }
            State::Adapter(adapter) => {
                adapter.close();
                adapter.process_group()
            }
            State::Starting(_) | State::Stopped => None,
        };
        self.is_signalled = true;
        let Some(group) = group else { return false };
        if signal == Signal::Kill {
            group.signal_once(signal);
            self.installation.iter().for_each(|installation| installation.descendants.kill());
        } else {
            group.signal_leader(signal);
        }
        true
    }

    /// Says whether the end of its input should make it exit.
    fn end_input(&mut self) -> bool {
        match &mut self.state {
            State::Process(process) => process.close_stdin(),
            State::Adapter(adapter) => {
                adapter.close();
                true
            }
            State::Starting(_) | State::Stopped => true,
        }
    }

    /// Waits for the end that a scenario's signal has asked for.
    pub(super) async fn await_signalled_end(&mut self, patience: Duration) -> Ending {
        let mut ending = Ending::Polite;
        if timeout(GRACE, self.exited()).await.is_err() {
            // It may be blocked in a read, and look at the signal only after that.
            ending = if self.end_input() { Ending::AfterInputEnded } else { Ending::Polite };
            if timeout(patience, self.exited()).await.is_err() {
                ending = Ending::Killed;
            }
        }
        self.end_signalled_life();
        ending
    }

    /// Ends its input, and then sends SIGTERM. `patience` is how long it may take after that.
    pub(super) async fn stop_politely(&mut self, patience: Duration) -> Ending {
        if let State::Process(process) = &mut self.state {
            let _ = timeout(Duration::from_secs(1), process.finish_requests()).await;
        }
        let mut has_ended = self.end_input() && timeout(GRACE, self.exited()).await.is_ok();
        if !has_ended {
            self.signal(Signal::Terminate);
            has_ended = timeout(patience, self.exited()).await.is_ok();
        }
        self.end_life(None);
        if has_ended { Ending::Polite } else { Ending::Killed }
    }

    pub(super) fn kill(&mut self) {
        self.end_life(None);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Polite,
    /// SIGTERM alone did not end it.
    AfterInputEnded,
    /// It ignored SIGTERM.
    Killed,
}
