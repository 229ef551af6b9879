//! The relay's process: starting it, stopping it, and noticing when it ends by itself.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::process::Command;

use crate::contract::ScenarioContext;
use crate::model::error::{Stop, require};
use crate::model::escape::excerpt;
use crate::system::child::{Child, Log};
use crate::system::processes::Signal;

/// A scenario may start the relay several times. This holds the last start, if there has been one.
#[derive(Default)]
pub(super) struct Process(Option<Started>);

struct Started {
    child: Child,
    pid_file: PathBuf,
    /// Set once the process has ended at a point where the scenario expects that.
    exit_status: Option<ExitStatus>,
}

impl Process {
    /// Returns the log of what the relay prints.
    pub(super) fn start(&mut self, mut command: Command, pid_file: PathBuf) -> Result<Log, Stop> {
        let child = Child::spawn(&mut command).map_err(|error| {
            Stop::error(format!("cannot start {}: {error}", command.as_std().get_program().display()))
        })?;
        let log = child.log().clone();
        self.0 = Some(Started { child, pid_file, exit_status: None });
        Ok(log)
    }

    fn started(&mut self) -> &mut Started {
        self.0.as_mut().expect("the plan has checked that the relay was started")
    }

    /// Whether the steps have started the relay, and have not ended it.
    pub(super) fn should_be_running(&self) -> bool {
        self.0.as_ref().is_some_and(|started| started.exit_status.is_none())
    }

    /// Runs `work`, and fails if the relay ends by itself in that time.
    pub(super) async fn watch_during(&mut self, work: impl Future<Output = Result<(), Stop>>) -> Result<(), Stop> {
        if !self.should_be_running() {
            return work.await;
        }
        tokio::select! {
            biased;
            status = self.started().child.wait() => {
                let status = status.map_err(Stop::error)?;
                Err(Stop::fail(format!("the relay ended by itself ({status})")))
            }
            outcome = work => outcome,
        }
    }

    /// Waits, and fails if the relay ends by itself in that time.
    pub(super) async fn watch_for(&mut self, time: Duration) -> Result<(), Stop> {
        let pause = async {
            tokio::time::sleep(time).await;
            Ok(())
        };
        self.watch_during(pause).await
    }

    /// Waits for an exit that the scenario expects.
    pub(super) async fn wait_for_exit(&mut self) -> Result<(), Stop> {
        let started = self.started();
        started.exit_status = Some(started.child.wait().await.map_err(Stop::error)?);
        Ok(())
    }

    pub(super) async fn stop(&mut self, context: &ScenarioContext, signal: Signal) -> Result<(), Stop> {
        if signal == Signal::Kill {
            self.started().child.kill().await;
        } else {
            self.signal(signal)?;
        }
        context.within("the relay to end after the signal", self.wait_for_exit()).await?
    }

    /// The signal goes to the process that the pid file names, or else to the one that was started.
    fn signal(&mut self, signal: Signal) -> Result<(), Stop> {
        let id = self.read_pid_file().unwrap_or(self.started().child.id());
        match self.started().child.group().signal_member(id, signal) {
            Ok(()) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Err(Stop::Unsupported(error.to_string())),
            Err(error) => Err(Stop::fail(format!("cannot send the relay a signal: {error}"))),
        }
    }

    /// The number in the pid file. If a wrapper did not `exec`, it is the id of another process in the same group.
    pub(super) fn read_pid_file(&mut self) -> Result<u32, Stop> {
        let Started { child, pid_file, .. } = self.started();
        let bytes = std::fs::read(pid_file)
            .map_err(|error| Stop::broke("PROC-1", format!("cannot read the pid file: {error}")))?;
        let text = String::from_utf8_lossy(&bytes);
        if let Ok(id) = text.trim().parse()
            && child.group().has(id)
        {
            return Ok(id);
        }
        let message = format!("the pid file holds \"{}\", but the relay is process {}", excerpt(&text, 40), child.id());
        Err(Stop::broke("PROC-1", message))
    }

    pub(super) fn require_no_pid_file(&mut self) -> Result<(), Stop> {
        require!(!self.started().pid_file.exists(), "the pid file is still there");
        Ok(())
    }

    pub(super) fn require_exit_with_zero(&mut self) -> Result<(), Stop> {
        let status = self.started().exit_status.unwrap_or_default();
        require!(status.success(), "the relay did not exit with 0 ({status})");
        Ok(())
    }

    pub(super) fn require_exit_with_error(&mut self) -> Result<(), Stop> {
        let Started { child, exit_status, .. } = self.started();
        require!(exit_status.is_some_and(|status| !status.success()), "the relay ended with the status 0");
        let has_printed = child.log().lines().iter().any(|line| !line.trim().is_empty());
        require!(has_printed, "the relay ended without a message");
        Ok(())
    }
}
