//! Runs a scenario's steps against the relay.
//!
//! [`Relay`] hands each step to the part that owns its data: the `process`, its `folder`, the `faults`, the `watch` on
//! the lists, the timing of a `first_package`, or the `status` file. A step that waits does so inside
//! [`Process::watch_during`], so it fails at once if the relay dies.

mod faults;
mod first_package;
mod folder;
mod probe;
mod process;
mod reservations;
mod servers;
mod status;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use faults::Faults;
use first_package::{CLOCK_TOLERANCE, FirstPackages};
use folder::Folder;
use process::Process;
use status::StatusFile;
use watch::{ListWatch, RelayState};

use super::action::{Action, Arrival, Event, Expected, ListCheck, RelayCheck, SOURCE};
use super::package::Numbering;
use super::plan::Plan;
use super::steps;
use crate::contract::kinds::{Program, ProgramKind};
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::Stop;

/// The placeholder for the file's path in the subject's command line.
const CONFIG: &str = "{config}";

pub(crate) struct Relay {
    plan: Arc<Plan>,
    /// Declared before the folder, so that the relay is killed before its files are removed.
    process: Process,
    /// It is made at the first start.
    folder: Option<Folder>,
    faults: Faults,
    lists: ListWatch,
    first_packages: FirstPackages,
    status_file: StatusFile,
    /// For the packages that arrive in the source.
    new_packages: Numbering,
    /// For the packages that another program pushes.
    old_packages: Numbering,
}

impl Contract for Relay {
    const NAME: &str = "relay";
    const SUBJECT: ProgramKind = ProgramKind { reference_args: &["reference", "relay", CONFIG] };
    /// Nearly all of a scenario is waiting.
    const JOBS: usize = 12;

    type Subject = ProgramKind;
    type Action = Action;
    type Plan = Arc<Plan>;

    fn steps() -> Vec<Definition<Action>> {
        steps::all()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Arc<Plan>, Problem> {
        Plan::new(actions, validation).map(Arc::new)
    }

    fn start(plan: &Arc<Plan>) -> Self {
        Self {
            plan: plan.clone(),
            process: Process::default(),
            folder: None,
            faults: Faults::default(),
            lists: ListWatch::new(plan.clone()),
            first_packages: FirstPackages::default(),
            status_file: StatusFile::default(),
            new_packages: Numbering::new("p"),
            old_packages: Numbering::new("old-"),
        }
    }

    async fn execute(
        &mut self,
        program: &mut Program,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        match action {
            Action::Given(_) => Ok(()),
            Action::When(event) => {
                self.recheck(context).await?;
                self.apply(program, context, event).await
            }
            Action::Then(check) => self.check(context, check).await,
        }
    }

    async fn finish(&mut self, _: &mut Program, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.recheck(context).await?;
        for list in self.plan.lists().all() {
            servers::require_no_expiry(context, list).await?;
        }
        self.faults.require_all_fired(context)
    }
}

impl Relay {
    async fn apply(&mut self, program: &Program, context: &mut ScenarioContext, event: &Event) -> Result<(), Stop> {
        let lists = self.plan.lists();
        match event {
            Event::Start => self.start_and_wait_for_command(program, context).await,
            Event::Try => self.start_and_wait_for_exit(program, context).await,
            Event::Signal(signal) => self.process.stop(context, *signal).await,
            Event::Arrive(arrival) => self.arrive(context, arrival).await,
            Event::Taken => {
                let is_empty = ListCheck { names: vec![SOURCE.into()], expected: Expected::Exactly(Vec::new()) };
                let relay = self.state();
                self.process.watch_during(self.lists.wait_for(context, &is_empty, relay)).await
            }
            Event::Fill { list, count } => {
                servers::push(context, lists.get(list), &self.old_packages.take(*count)).await
            }
            Event::Consume { list, count } => servers::remove_from_head(context, lists.get(list), *count).await,
            Event::Pause { seconds } => self.process.watch_for(Duration::from_secs(*seconds as u64)).await,
            Event::TimeLimit => {
                // The contract allows one second more.
                let seconds = lists.longest_time_limit().unwrap_or(0) + 1;
                self.process.watch_for(Duration::from_secs(seconds) + CLOCK_TOLERANCE * 3).await
            }
            Event::NextPush { list, fault } => {
                self.faults.set(context, lists.get(list), fault);
                Ok(())
            }
        }
    }

    async fn check(&mut self, context: &mut ScenarioContext, check: &RelayCheck) -> Result<(), Stop> {
        let relay = self.state();
        match check {
            RelayCheck::Lists(check) => self.process.watch_during(self.lists.check(context, check, relay)).await,
            RelayCheck::FirstPackage { list, seconds } => {
                self.process.watch_during(self.first_packages.require_after(list, seconds)).await
            }
            RelayCheck::Golden => {
                self.recheck(context).await?;
                self.process.watch_during(self.lists.wait_for_golden(context, relay)).await
            }
            RelayCheck::Refused => probe::require_untouched(context, self.plan.lists().source()).await,
            RelayCheck::PrintedError => self.process.require_exit_with_error(),
            RelayCheck::ExitedWithZero => self.process.require_exit_with_zero(),
            RelayCheck::PidFileHolds => self.process.read_pid_file().map(drop),
            RelayCheck::PidFileGone => self.process.require_no_pid_file(),
            RelayCheck::Status(counts) => {
                let path = self.folder().status_file();
                self.process.watch_during(self.status_file.wait_for(&path, *counts)).await
            }
        }
    }

    async fn recheck(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        if !self.lists.needs_recheck() {
            return Ok(());
        }
        let relay = self.state();
        self.process.watch_during(self.lists.recheck(context, relay)).await
    }

    fn state(&self) -> RelayState {
        RelayState { is_running: self.process.should_be_running(), has_had_fault: self.faults.has_had_any() }
    }

    fn folder(&self) -> &Folder {
        self.folder.as_ref().expect("the plan has checked that the relay was started")
    }

    async fn start_and_wait_for_command(
        &mut self,
        program: &Program,
        context: &mut ScenarioContext,
    ) -> Result<(), Stop> {
        let earlier_commands = context.servers.tap().inspect(|commands| commands.len());
        self.spawn(program, context).await?;
        let new_command = context.servers.tap().until(|commands| commands.len() > earlier_commands);
        self.process.watch_during(context.within("the relay to connect to its source", new_command)).await
    }

    async fn start_and_wait_for_exit(&mut self, program: &Program, context: &mut ScenarioContext) -> Result<(), Stop> {
        probe::push(context, self.plan.lists().source()).await?;
        self.spawn(program, context).await?;
        probe::wait_for_exit(context, self.plan.lists().source(), &mut self.process).await
    }

    async fn spawn(&mut self, program: &Program, context: &mut ScenarioContext) -> Result<(), Stop> {
        if self.folder.is_none() {
            self.prepare_first_start(context).await?;
        }
        let mut command = program.command(CONFIG, &self.folder().config_file().to_string_lossy())?;
        if self.plan.lists().has_tls() {
            command.env("SSL_CERT_FILE", context.certificates()?.pem_path());
        }
        let pid_file = self.folder().pid_file();
        context.log = self.process.start(command, pid_file)?;
        Ok(())
    }

    async fn prepare_first_start(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        // These connect before a server asks for a password.
        for list in self.plan.timed_lists() {
            self.first_packages.watch(context, list).await?;
        }
        servers::restrict_access(context, self.plan.lists()).await?;
        let taps: Vec<_> = context.servers.taps().map(|tap| tap.address()).collect();
        self.folder = Some(Folder::create(&self.plan, &taps)?);
        Ok(())
    }

    async fn arrive(&mut self, context: &mut ScenarioContext, arrival: &Arrival) -> Result<(), Stop> {
        let packages = match arrival {
            Arrival::Packages(packages) => packages.clone(),
            Arrival::Numbered { count } => self.new_packages.take(*count),
            Arrival::Large { bytes } => vec![(b'a'..=b'w').cycle().take(*bytes).collect()],
        };
        self.first_packages.note_arrival();
        servers::push(context, self.plan.lists().source(), &packages).await?;
        self.lists.add_arrived(packages);
        self.faults.complete(context, &mut self.process).await
    }
}
