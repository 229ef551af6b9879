//! The relay as a child process, with the folder that holds its files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::str::FromStr;

use tokio::process::Command;

use super::CONFIG;
use super::plan::Plan;
use crate::contract::ScenarioContext;
use crate::model::error::{Stop, require};
use crate::model::escape::excerpt;
use crate::model::wording::unknown;
use crate::system::child::Child;

pub(super) const CONFIG_FILE: &str = "relay.yaml";
pub(super) const PID_FILE: &str = "relay.pid";
pub(super) const STATUS_FILE: &str = "relay.status";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signal {
    Interrupt,
    Terminate,
    Kill,
}

const SIGNALS: [(&str, Signal); 3] =
    [("SIGINT", Signal::Interrupt), ("SIGTERM", Signal::Terminate), ("SIGKILL", Signal::Kill)];

impl FromStr for Signal {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = SIGNALS.iter().find(|(known, _)| *known == name);
        found.map(|(_, signal)| *signal).ok_or_else(|| unknown("signal", name, SIGNALS.map(|(known, _)| known)))
    }
}

pub(super) struct Process {
    child: Child,
    /// Set once the process has ended at a point where the scenario expects that.
    pub(super) status: Option<ExitStatus>,
    folder: PathBuf,
}

impl Process {
    pub(super) fn spawn(
        words: &[OsString],
        context: &mut ScenarioContext,
        plan: &Plan,
        folder: &Path,
    ) -> Result<Self, Stop> {
        let path = folder.join(CONFIG_FILE);
        let fill = |word: &OsString| {
            word.to_str().map_or(word.clone(), |word| word.replace(CONFIG, &path.to_string_lossy()).into())
        };
        let (program, args) = words.split_first().ok_or_else(|| Stop::error("the command is empty"))?;
        let mut command = Command::new(program);
        command.args(args.iter().map(fill));
        if plan.servers.iter().any(|server| server.tls) {
            command.env("SSL_CERT_FILE", context.certificates()?.pem_path());
        }
        let child = Child::spawn(&mut command)
            .map_err(|error| Stop::error(format!("cannot start {}: {error}", program.display())))?;
        context.log = child.log().clone();
        Ok(Self { child, status: None, folder: folder.to_owned() })
    }

    pub(super) fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// Waits for an exit that the scenario expects.
    pub(super) async fn end(&mut self) -> Result<(), Stop> {
        self.status = Some(self.child.wait().await.map_err(Stop::error)?);
        Ok(())
    }

    /// Completes only if the relay ends when it should be running. Returns that failure.
    pub(super) async fn failure(&mut self) -> Stop {
        if self.status.is_some() {
            return std::future::pending().await;
        }
        match self.child.wait().await {
            Ok(status) => Stop::fail(format!("the relay ended by itself ({status})")),
            Err(error) => Stop::error(error),
        }
    }

    /// The number in the pid file. If a wrapper did not `exec`, it is the id of another process in the same group.
    pub(super) fn pid_from_file(&self) -> Result<u32, Stop> {
        let text = std::fs::read(self.path(PID_FILE));
        let text = text.map_err(|error| Stop::broke("PROC-1", format!("cannot read the pid file: {error}")))?;
        let text = String::from_utf8_lossy(&text);
        let id = text.trim().parse().ok().filter(|id| self.child.group().has(*id));
        id.ok_or_else(|| {
            let message =
                format!("the pid file holds \"{}\", but the relay is process {}", excerpt(&text, 40), self.child.id());
            Stop::broke("PROC-1", message)
        })
    }

    pub(super) async fn signal(&mut self, signal: Signal) -> Result<(), Stop> {
        if signal == Signal::Kill {
            self.child.kill().await;
            return Ok(());
        }
        send(self.pid_from_file().unwrap_or(self.child.id()), signal)
    }

    pub(super) fn check_printed_error(&self) -> Result<(), Stop> {
        require!(self.status.is_some_and(|status| !status.success()), "the relay ended with the status 0");
        require!(
            self.child.log().lines().iter().any(|line| !line.trim().is_empty()),
            "the relay ended without a message"
        );
        Ok(())
    }
}

#[cfg(unix)]
fn send(id: u32, signal: Signal) -> Result<(), Stop> {
    use rustix::process::{Pid, Signal as Raw, kill_process};
    let raw = if signal == Signal::Interrupt { Raw::INT } else { Raw::TERM };
    let process = Pid::from_raw(id as i32).ok_or_else(|| Stop::error("the relay has no process id"))?;
    kill_process(process, raw).map_err(|error| Stop::fail(format!("the relay cannot be signalled: {error}")))
}

#[cfg(not(unix))]
fn send(_: u32, _: Signal) -> Result<(), Stop> {
    Err(Stop::Unsupported("this system has no such signal".into()))
}
