//! Restarting a server from its own append-only file.

use redis::cmd;
use tokio::process::Command;

use super::node::Host;
use super::{Node, START_LIMIT, poll_until};
use crate::model::error::Stop;
use crate::system::child::Child;

impl Node {
    /// The scenario needs `Layout::Replicated`. `SHUTDOWN` writes the file out, so every write is kept. It returns once the
    /// server answers, which may be with `LOADING`. The arguments hold for this start only.
    pub(crate) async fn restart(&mut self, more_args: &[&str]) -> Result<(), Stop> {
        match self.call_unchecked::<()>(&cmd("SHUTDOWN")).await {
            Err(error) if error.is_transient() => {}
            refused => return Err(failed(format!("{refused:?}"))),
        }
        match &mut self.host {
            Host::Process { child, command, .. } => {
                child.wait().await.map_err(failed)?;
                let mut again = Command::new(command.as_std().get_program());
                again.args(command.as_std().get_args()).args(more_args);
                **child = Child::spawn(&mut again).map_err(failed)?;
            }
            Host::Container(Some(start)) => start(more_args).await.map_err(failed)?,
            _ => return Err(failed("it was not started for that")),
        }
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
