//! A profile's services: other processes that the program needs, such as a broker.
//!
//! They start before the program, one after another, and live as long as the scenario. They meet no fault and no signal.
//! Whatever goes wrong with one is an error, and never the program's failure.

use std::io;
use std::net::Ipv4Addr;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
use tokio::net::TcpStream;
use tokio::process::{ChildStdin, Command};
use tokio::time::{sleep, timeout};

use super::Installation;
use crate::model::error::Stop;
use crate::subject::{Service, SideCommand};
use crate::system::child::{Child, Log};
use crate::system::processes::Descendants;

const CHECK_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Services {
    running: Vec<Running>,
    descendants: Descendants,
    /// Last, so that its folder is removed when no service can write in it.
    installation: Arc<Installation>,
}

struct Running {
    label: String,
    child: Child,
    /// Kept open, since many programs end when it closes.
    _stdin: ChildStdin,
}

impl Services {
    /// Each has `limit` to get ready.
    pub(super) async fn start(installation: &Arc<Installation>, limit: Duration) -> Result<Self, Stop> {
        let mut services =
            Self { running: Vec::new(), descendants: Descendants::new(), installation: installation.clone() };
        for service in &installation.profile.services {
            services.add(service, limit).await.map_err(Stop::Abort)?;
        }
        Ok(services)
    }

    async fn add(&mut self, service: &Service, limit: Duration) -> Result<(), String> {
        let label = &service.command.label;
        let spawned = Child::spawn_with_open_input(&mut self.command(&service.command));
        let (mut child, stdin) = spawned.map_err(|error| does_not_start(&service.command, &error))?;
        let mut obstacle = "its ready command did not end".to_owned();
        tokio::select! {
            biased;
            status = child.wait() => return Err(has_ended(label, status, child.log())),
            ready = timeout(limit, self.await_ready(service, &mut obstacle)) => {
                let Ok(checked) = ready else {
                    let waited = format!("within {} s (--timeout sets the limit)", limit.as_secs_f64());
                    return Err(with_log(format!("{label} did not get ready {waited}: {obstacle}"), child.log()));
                };
                checked?;
            }
        }
        self.running.push(Running { label: label.clone(), child, _stdin: stdin });
        Ok(())
    }

    /// Keeps in `obstacle` why the last check failed.
    async fn await_ready(&self, service: &Service, obstacle: &mut String) -> Result<(), String> {
        loop {
            let found = match &service.ready {
                Some(ready) => self.run_check(ready).await?,
                None => self.try_port(&service.ports[0]).await,
            };
            let Some(found) = found else { return Ok(()) };
            *obstacle = found;
            sleep(CHECK_INTERVAL).await;
        }
    }

    /// None if the command succeeds, and otherwise how it failed.
    async fn run_check(&self, ready: &SideCommand) -> Result<Option<String>, String> {
        let mut check = Child::spawn(&mut self.command(ready)).map_err(|error| does_not_start(ready, &error))?;
        let status = check.wait().await.map_err(|error| format!("{}: {error}", ready.label))?;
        let last_words = check.log().lines().pop().map(|line| format!(": {line}")).unwrap_or_default();
        Ok((!status.success()).then(|| format!("its ready command failed ({status}{last_words})")))
    }

    /// None if the port accepts a connection.
    async fn try_port(&self, placeholder: &str) -> Option<String> {
        let port = self.installation.service_ports[placeholder];
        let error = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.err()?;
        Some(format!("nothing listens on 127.0.0.1:{{{placeholder}}} ({error})"))
    }

    fn command(&self, side: &SideCommand) -> Command {
        let mut command = self.installation.command(&side.words);
        self.descendants.mark(&mut command);
        command
    }

    /// Waits until one of them ends. It can be cancelled and called again.
    pub(super) async fn failure(&mut self) -> Stop {
        let exits = self.running.iter_mut().map(|service| Box::pin(service.child.exited()));
        let (status, position, _) = select_all(exits).await;
        let service = &self.running[position];
        Stop::Error(has_ended(&service.label, status, service.child.log()))
    }
}

pub(super) fn does_not_start(command: &SideCommand, error: &io::Error) -> String {
    format!("{} does not start: {:?}: {error}", command.label, command.words[0])
}

pub(super) fn has_ended(label: &str, status: io::Result<ExitStatus>, log: &Log) -> String {
    let how = status.map_or_else(|error| error.to_string(), |status| status.to_string());
    with_log(format!("{label} ended ({how}), but it must keep running in the foreground"), log)
}

pub(in crate::blackbox) fn with_log(mut message: String, log: &Log) -> String {
    let lines = log.lines();
    if !lines.is_empty() {
        message += "\nIt printed:\n  ";
        message += &lines.join("\n  ");
    }
    message
}
