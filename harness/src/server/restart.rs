//! Stopping a server, and starting it again.

use std::time::Duration;

use redis::{Cmd, cmd};
use tokio::process::Command;

use super::node::Host;
use super::{Node, START_LIMIT, poll_until};
use crate::model::error::Stop;
use crate::system::child::Child;
use crate::system::ports;

impl Node {
    /// For a server with an append-only file. `SHUTDOWN` writes the file out, so every write is kept. The result is that of
    /// [`Node::start_again`].
    pub(crate) async fn restart(&mut self, more_args: &[&str]) -> Result<(), Stop> {
        self.shut_down(&cmd("SHUTDOWN")).await?;
        self.start_again(more_args).await
    }

    /// Has the tap refuse connections, and stops the server.
    pub(super) async fn kill(&mut self) -> Result<(), Stop> {
        self.tap.go_down().await.map_err(Stop::error)?;
        self.stop().await
    }

    /// Its replicas must have caught up or lost their link, or Redis would wait for them.
    pub(super) async fn stop(&mut self) -> Result<(), Stop> {
        self.shut_down(cmd("SHUTDOWN").arg("NOSAVE")).await?;
        if matches!(self.host, Host::Process { .. }) {
            self.held_ports = [self.peer_port, self.bus_port].into_iter().flat_map(ports::reserve).collect();
        }
        Ok(())
    }

    async fn shut_down(&mut self, command: &Cmd) -> Result<(), Stop> {
        // On a connection that was closed meanwhile, the command would seem to have worked.
        self.disconnect();
        self.call_unchecked::<()>(&cmd("PING")).await?;
        match self.call_unchecked::<()>(command).await {
            Err(error) if error.is_transient() => {}
            refused => return Err(Stop::error(format!("the server did not stop: {refused:?}"))),
        }
        self.is_stopped = true;
        if let Host::Process { child, .. } = &mut self.host {
            child.wait().await.map_err(Stop::error)?;
        }
        Ok(())
    }

    /// The server stops answering until the scenario ends. Its system still accepts connections.
    pub(super) async fn freeze(&mut self) -> Result<(), Stop> {
        const NO_ANSWER: Duration = Duration::from_millis(200);
        let mut connection = self.connect().await?;
        connection.send(&cmd("DEBUG").arg("SLEEP").arg(86_400).get_packed_command()).await?;
        if let Ok(reply) = tokio::time::timeout(NO_ANSWER, connection.receive()).await {
            return Err(Stop::error(format!("the server did not freeze: {reply:?}")));
        }
        self.is_stopped = true;
        Ok(())
    }

    /// Returns once the server answers, which may be with `LOADING`. The arguments hold for this start only.
    pub(super) async fn start_again(&mut self, more_args: &[&str]) -> Result<(), Stop> {
        self.held_ports.clear();
        match &mut self.host {
            Host::Process { child, command, .. } => {
                let mut again = Command::new(command.as_std().get_program());
                again.args(command.as_std().get_args()).args(more_args);
                **child = Child::spawn(&mut again).map_err(failed)?;
            }
            Host::Container { start_again: Some(start), .. } => start(more_args).await.map_err(failed)?,
            _ => return Err(failed("it was not started for that")),
        }
        self.is_stopped = false;
        self.owner.use_harness_user(false);
        let answers = poll_until(async || self.info("server").await.ok());
        answers.await.map(drop).ok_or_else(|| failed(format!("it did not answer within {START_LIMIT:?}")))
    }

    pub(crate) async fn wait_until_loaded(&mut self) -> Result<(), Stop> {
        let has_loaded = poll_until(async || self.call_unchecked::<u64>(&cmd("DBSIZE")).await.ok());
        has_loaded.await.map(drop).ok_or_else(|| failed(format!("it did not load its data within {START_LIMIT:?}")))
    }
}

fn failed(cause: impl std::fmt::Display) -> Stop {
    Stop::error(format!("the server could not be restarted: {cause}"))
}
