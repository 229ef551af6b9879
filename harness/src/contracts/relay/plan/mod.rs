//! Checks a scenario before anything runs, and collects what its `Given` steps say.
//!
//! `conflicts` and `sequence` find steps that could have no effect. The [`Plan`] then holds the `lists` and the `file`,
//! and refuses a step that needs something which they lack.

mod conflicts;
mod file;
mod lists;
mod sequence;

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use file::File;
pub(super) use file::{PID_FILE, STATUS_FILE};
pub(super) use lists::{List, Lists, SOURCE_SERVER};

use super::action::{Action, Event, Keys, PushFault, RelayCheck, Setup};
use crate::contract::{Problem, Validation};
use crate::model::escape::quote;
use crate::server::Layout;
use crate::system::processes::Signal;

/// In seconds. A scenario does not wait for a longer `timelimit`.
const MAX_TIME_LIMIT: u64 = 60;
/// In seconds. A step does not wait for a longer `ordering_buffer_time`.
pub(super) const MAX_BUFFER_TIME: u64 = 60;
/// In seconds. A relay rewrites its status file this often.
const STATUS_INTERVAL: u64 = 10;

pub(crate) struct Plan {
    lists: Lists,
    file: File,
    /// The names of the lists whose first package a step times.
    timed: BTreeSet<String>,
}

impl Plan {
    pub(super) fn new(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        conflicts::check(actions, validation)?;
        sequence::check(actions, validation)?;

        let file = File::Generated { has_pid_file: false, has_status_file: false };
        let mut plan = Self { lists: Lists::new(), file, timed: BTreeSet::new() };
        for (step, action) in actions.iter().enumerate() {
            let outcome = match action {
                Action::Given(setup) => plan.add_setup(setup),
                Action::When(event) => plan.add_event(event),
                Action::Then(check) => plan.add_check(check),
            };
            outcome.map_err(|cause| validation.problem(step, cause))?;
            add_needs(step, action, validation)?;
        }

        let servers = plan.lists.servers();
        validation.needs.layout = Layout::Separate(servers.len());
        validation.needs.loopback = true;
        validation.needs.managed_server = servers.iter().any(|server| server.password.is_some());
        validation.needs.tls = plan.lists.has_tls();
        validation.needs.wait = plan.wait(actions);
        validation.needs.slow = !validation.needs.wait.is_zero();
        Ok(plan)
    }

    /// About how long the scenario waits for a correct relay.
    fn wait(&self, actions: &[Action]) -> Duration {
        let buffer_time = self.lists.source().number("ordering_buffer_time");
        let mut seconds = buffer_time.filter(|seconds| *seconds <= MAX_BUFFER_TIME).unwrap_or(0);
        for action in actions {
            seconds += match action {
                Action::When(Event::Pause { seconds }) => *seconds as u64,
                Action::When(Event::TimeLimit) => self.lists.longest_time_limit().unwrap_or(0) + 1,
                Action::Then(RelayCheck::Status(_)) => STATUS_INTERVAL,
                _ => 0,
            };
        }
        Duration::from_secs(seconds)
    }

    pub(super) fn lists(&self) -> &Lists {
        &self.lists
    }

    /// The lists whose first package a step times.
    pub(super) fn timed_lists(&self) -> impl Iterator<Item = &List> {
        self.timed.iter().map(|name| self.lists.get(name))
    }

    /// The text of the relay's file, for servers at these addresses. None if the file must not exist.
    pub(super) fn file_text(&self, addresses: &[SocketAddr], folder: &Path) -> Option<String> {
        self.file.text(&self.lists, addresses, folder)
    }

    fn add_setup(&mut self, setup: &Setup) -> Result<(), String> {
        match setup {
            Setup::Clients { names, keys } => {
                for name in names {
                    self.lists.add_client(name, keys.clone())?;
                }
            }
            Setup::Keys { list, keys } => self.lists.add_keys(list, keys.clone())?,
            Setup::SeparateServer(list) => self.lists.move_to_new_server(list)?,
            Setup::Password { list, password } => self.lists.server_of(list)?.password = Some(password.clone()),
            Setup::Tls(list) => self.lists.server_of(list)?.tls = true,
            Setup::PidFile => {
                if let File::Generated { has_pid_file, .. } = &mut self.file {
                    *has_pid_file = true;
                }
            }
            Setup::StatusFile => {
                if let File::Generated { has_status_file, .. } = &mut self.file {
                    *has_status_file = true;
                }
            }
            Setup::Text(Some(text)) => self.file = File::Given(text.clone()),
            Setup::Text(None) => self.file = File::Absent,
        }
        Ok(())
    }

    fn add_event(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Fill { list, .. } | Event::Consume { list, .. } => self.require_list(list),
            Event::NextPush { list, .. } if self.lists.find(list)?.server() == SOURCE_SERVER => Err(format!(
                "{} must be on a server of its own, so that the fault affects only its pushes",
                quote(list)
            )),
            Event::TimeLimit => match self.lists.longest_time_limit() {
                Some(..=MAX_TIME_LIMIT) => Ok(()),
                _ => Err(format!("this step needs a `timelimit`, and no `timelimit` may be above {MAX_TIME_LIMIT}")),
            },
            _ => Ok(()),
        }
    }

    fn add_check(&mut self, check: &RelayCheck) -> Result<(), String> {
        let has_pid_file = matches!(self.file, File::Generated { has_pid_file: true, .. });
        let has_status_file = matches!(self.file, File::Generated { has_status_file: true, .. });
        match check {
            RelayCheck::Lists(check) => check.names.iter().try_for_each(|name| self.require_list(name)),
            RelayCheck::FirstPackage { list, .. } => {
                self.timed.insert(list.clone());
                self.require_list(list)
            }
            RelayCheck::PidFileHolds | RelayCheck::PidFileGone if !has_pid_file => {
                Err("this step needs the step: the file names a pid file".into())
            }
            RelayCheck::Status(_) if !has_status_file => {
                Err("this step needs the step: the file names a status file".into())
            }
            _ => Ok(()),
        }
    }

    /// The plan does not read a file that is given as text. It assumes that the file has each list that a step names.
    fn require_list(&mut self, name: &str) -> Result<(), String> {
        if matches!(self.file, File::Given(_)) && !self.lists.contains(name) {
            return self.lists.add_client(name, Keys::new());
        }
        self.lists.find(name)?;
        Ok(())
    }
}

/// Tells the runner what one step needs.
fn add_needs(step: usize, action: &Action, validation: &mut Validation<'_>) -> Result<(), Problem> {
    match action {
        Action::When(Event::Signal(Signal::Kill) | Event::NextPush { fault: PushFault::Kill, .. }) => {
            validation.needs_strict(step, "RLO-3")?;
        }
        Action::Then(RelayCheck::Golden) => {
            validation.golden(step)?;
        }
        _ => {}
    }
    Ok(())
}
