//! What a scenario's `Given` steps make: the file, and where each list is.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::net::SocketAddr;
use std::path::Path;

use serde_json::json;

use super::lint;
use super::process::{PID_FILE, STATUS_FILE, Signal};
use super::steps::{Action, Event, PushFault, RelayCheck, Setup};
use crate::contract::{Problem, Validation};
use crate::model::escape::quote;
use crate::model::wording::unknown;

/// What steps call the root's list.
pub(super) const SOURCE: &str = "source";
#[rustfmt::skip]
pub(super) const ROOT_KEYS: &[&str] = &[
    "channel", "children", "mode", "filter", "filter_until", "filter_limit", "filter_replace",
    "ordering", "ordering_buffer_time", "ordering_limit",
];
#[rustfmt::skip]
pub(super) const CLIENT_KEYS: &[&str] = &[
    "channel", "filter", "filter_until", "filter_limit", "filter_replace",
    "timelimit", "checklimit", "softlimit", "hardlimit", "deleteblock",
];

pub(super) type Keys = BTreeMap<String, String>;

pub(crate) struct Plan {
    /// The source, then the clients.
    pub(super) lists: Vec<List>,
    pub(super) servers: Vec<Server>,
    /// The lists whose first package a step times.
    pub(super) timed: BTreeSet<String>,
    file_source: FileSource,
    has_pid_file: bool,
    has_status_file: bool,
}

enum FileSource {
    Generated,
    Given(String),
    Absent,
}

#[derive(Clone, Default)]
pub(super) struct List {
    pub(super) name: String,
    pub(super) server: usize,
    keys: Keys,
}

#[derive(Default)]
pub(super) struct Server {
    pub(super) password: Option<String>,
    pub(super) tls: bool,
}

impl List {
    pub(super) fn key(&self) -> &str {
        self.keys.get("channel").unwrap_or(&self.name)
    }

    pub(super) fn number(&self, key: &str) -> Option<u64> {
        self.keys.get(key)?.parse().ok()
    }
}

impl Plan {
    pub(super) fn new(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        let keys = [("children", "1"), ("mode", "replicant")].map(|(key, value)| (key.into(), value.into())).into();
        let mut plan = Self {
            lists: vec![List { name: SOURCE.into(), server: 0, keys }],
            servers: vec![Server::default()],
            timed: BTreeSet::new(),
            file_source: FileSource::Generated,
            has_pid_file: false,
            has_status_file: false,
        };
        lint::check(actions, validation)?;
        for (step, action) in actions.iter().enumerate() {
            let outcome = match action {
                Action::Given(setup) => plan.apply(setup),
                Action::When(event) => plan.validate_event(event),
                Action::Then(check) => plan.validate_check(check),
            };
            outcome.map_err(|cause| validation.problem(step, cause))?;
            match action {
                Action::When(Event::Signal(Signal::Kill) | Event::NextPush(_, PushFault::Kill)) => {
                    validation.needs_strict(step, "RLO-3")?;
                }
                Action::When(Event::Pause(_) | Event::TimeLimit) | Action::Then(RelayCheck::Status(_)) => {
                    validation.needs.slow = true;
                }
                Action::Then(RelayCheck::Golden) => drop(validation.golden(step)?),
                _ => {}
            }
        }
        validation.needs.layout = crate::server::Layout::Separate(plan.servers.len());
        validation.needs.loopback = true;
        validation.needs.managed_server = plan.servers.iter().any(|server| server.password.is_some());
        validation.needs.tls = plan.servers.iter().any(|server| server.tls);
        Ok(plan)
    }

    fn apply(&mut self, setup: &Setup) -> Result<(), String> {
        match setup {
            Setup::Clients(names, keys) => {
                for name in names {
                    if self.position(name).is_ok() {
                        return Err(format!("there is already a list called {}", quote(name)));
                    }
                    self.lists.push(List { name: name.clone(), server: 0, keys: keys.clone() });
                }
            }
            Setup::Keys(name, keys) => self.list_mut(name)?.keys.extend(keys.clone()),
            Setup::OwnServer(name) if name == SOURCE => {
                return Err("give the clients servers of their own instead".into());
            }
            Setup::OwnServer(name) => {
                self.list_mut(name)?.server = self.servers.len();
                self.servers.push(Server::default());
            }
            Setup::Password(name, password) => self.server_mut(name)?.password = Some(password.clone()),
            Setup::Tls(name) => self.server_mut(name)?.tls = true,
            Setup::PidFile => self.has_pid_file = true,
            Setup::StatusFile => self.has_status_file = true,
            Setup::Text(text) => {
                self.file_source = text.clone().map_or(FileSource::Absent, FileSource::Given);
                // This also replaces a background's steps about these files.
                (self.has_pid_file, self.has_status_file) = (false, false);
            }
        }
        Ok(())
    }

    /// Checks that the file has what the step needs.
    fn validate_event(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Fill(name, _) | Event::Consume(name, _) => self.mention(name),
            Event::NextPush(name, _) if self.lists[self.position(name)?].server == 0 => Err(format!(
                "{} must be on a server of its own, so that the fault affects only its pushes",
                quote(name)
            )),
            Event::TimeLimit if self.longest_time_limit().is_none_or(|seconds| seconds > 60) => {
                Err("this step needs a `timelimit`, and none above 60".into())
            }
            _ => Ok(()),
        }
    }

    fn validate_check(&mut self, check: &RelayCheck) -> Result<(), String> {
        let lacking = match check {
            RelayCheck::Lists(names, _) => return names.iter().try_for_each(|name| self.mention(name)),
            RelayCheck::FirstAfter(name, _) => {
                self.timed.insert(name.clone());
                return self.mention(name);
            }
            RelayCheck::PidFileHolds | RelayCheck::PidFileGone if !self.has_pid_file => "pid",
            RelayCheck::Status(_) if !self.has_status_file => "status",
            _ => return Ok(()),
        };
        Err(format!("this step needs the step: the file names a {lacking} file"))
    }

    /// A file that is given as text has whatever lists the steps name.
    fn mention(&mut self, name: &str) -> Result<(), String> {
        if matches!(self.file_source, FileSource::Given(_)) && self.position(name).is_err() {
            self.lists.push(List { name: name.to_owned(), ..List::default() });
        }
        self.position(name).map(drop)
    }

    fn position(&self, name: &str) -> Result<usize, String> {
        let names = || self.lists.iter().map(|list| list.name.as_str());
        names().position(|own| own == name).ok_or_else(|| unknown("list", name, names()))
    }

    fn list_mut(&mut self, name: &str) -> Result<&mut List, String> {
        self.position(name).map(|position| &mut self.lists[position])
    }

    fn server_mut(&mut self, name: &str) -> Result<&mut Server, String> {
        let server = self.list_mut(name)?.server;
        Ok(&mut self.servers[server])
    }

    pub(super) fn list(&self, name: &str) -> &List {
        &self.lists[self.position(name).expect("the linter has checked each name")]
    }

    pub(super) fn longest_time_limit(&self) -> Option<u64> {
        self.lists.iter().filter_map(|list| list.number("timelimit")).max()
    }

    /// The file's text, for servers at these addresses.
    pub(super) fn file(&self, addresses: &[SocketAddr], folder: &Path) -> Option<String> {
        match &self.file_source {
            FileSource::Absent => return None,
            FileSource::Given(text) => {
                let text = text.replace("{host}", &addresses[0].ip().to_string());
                let text = text.replace("{folder}", &folder.to_string_lossy());
                return Some(text.replace("{port}", &addresses[0].port().to_string()) + "\n");
            }
            FileSource::Generated => {}
        }
        let mut sections = self.lists.iter().map(|list| self.section(list, addresses[list.server]));
        let mut text = sections.next()?.join("\n") + "\n";
        for (key, file, _) in [("pid", PID_FILE, self.has_pid_file), ("status", STATUS_FILE, self.has_status_file)]
            .into_iter()
            .filter(|(.., wanted)| *wanted)
        {
            let _ = writeln!(text, "{key}: {}", json!(folder.join(file).to_string_lossy()));
        }
        text += if self.lists.len() == 1 { "clients: []\n" } else { "clients:\n" };
        text.extend(sections.map(|lines| format!("  - {}\n", lines.join("\n    "))));
        Some(text)
    }

    /// A JSON string is also a YAML string.
    fn section(&self, list: &List, address: SocketAddr) -> Vec<String> {
        let server = &self.servers[list.server];
        let mut values = vec![
            ("name", json!(list.name)),
            ("hostname", json!(address.ip().to_string())),
            ("port", json!(address.port())),
            ("password", json!(server.password.as_deref().unwrap_or_default())),
            ("channel", json!(list.key())),
        ];
        values.extend(server.tls.then_some(("ssl", json!(true))));
        for (key, value) in list.keys.iter().filter(|(key, _)| *key != "channel") {
            let is_text = ["mode", "filter", "filter_until", "filter_replace", "ordering"].contains(&key.as_str());
            values.push((key, value.parse::<i64>().ok().filter(|_| !is_text).map_or(json!(value), Into::into)));
        }
        values.iter().map(|(key, value)| format!("{key}: {value}")).collect()
    }
}
