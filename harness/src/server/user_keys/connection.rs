//! The run's connections to the user's server. Each starts with a `PING` that holds a secret, so that `MONITOR` shows
//! which addresses are the run's.

use bytes::Bytes;
use redis::{Cmd, FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::{Connection, Endpoint, Error};

/// Whose commands a connection of the run carries.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sender {
    Harness,
    Subject,
}

/// The secret by which the run's connections are recognised.
#[derive(Clone)]
pub(crate) struct Badge(String);

impl Badge {
    pub(crate) fn new() -> Self {
        Self(format!("sinkcheck-{:032x}", fastrand::u128(..)))
    }

    pub(super) fn ping(&self, word: &str) -> Cmd {
        cmd("PING").arg(format!("{}:{word}", self.0)).take()
    }

    /// The word that [`Badge::ping`] put in this command.
    pub(super) fn word_in<'a>(&self, args: &'a [Bytes]) -> Option<&'a str> {
        str::from_utf8(args.get(1)?).ok()?.strip_prefix(&self.0)?.strip_prefix(':')
    }

    /// The command that marks a connection as the run's.
    pub(crate) fn command(&self, sender: Sender) -> Cmd {
        self.ping(if sender == Sender::Harness { "harness" } else { "subject" })
    }

    pub(crate) async fn show(&self, connection: &mut Connection, sender: Sender) -> Result<(), Error> {
        match connection.call::<Value>(&self.command(sender)).await {
            // The server's state is reported by the commands that follow.
            Ok(_) | Err(Error::Reply(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

/// A connection of the harness that is opened when it is needed.
pub(super) struct Asker {
    pub(super) endpoint: Endpoint,
    pub(super) badge: Badge,
    /// A connection, and the database that it has selected.
    open: Option<(Connection, u32)>,
}

impl Asker {
    pub(super) fn new(endpoint: Endpoint, badge: Badge) -> Self {
        Self { endpoint, badge, open: None }
    }

    /// Another connection to the same server.
    pub(super) fn another(&self) -> Self {
        Self::new(self.endpoint.clone(), self.badge.clone())
    }

    /// Runs a command that is safe to repeat. The server may have closed an idle connection, so a lost one is replaced.
    pub(super) async fn ask<T: FromRedisValue>(&mut self, database: u32, command: &Cmd) -> Result<T, Error> {
        match self.ask_once(database, command).await {
            Err(Error::Lost(_)) => self.ask_once(database, command).await,
            reply => reply,
        }
    }

    async fn ask_once<T: FromRedisValue>(&mut self, database: u32, command: &Cmd) -> Result<T, Error> {
        let mut connection = self.take(database).await?;
        let reply = connection.call(command).await;
        if !reply.as_ref().is_err_and(Error::is_transient) {
            self.give_back(connection, database);
        }
        reply
    }

    /// For commands that must share one connection.
    pub(super) async fn take(&mut self, database: u32) -> Result<Connection, Error> {
        let (mut connection, current) = match self.open.take() {
            Some(open) => open,
            None => {
                let mut connection = self.endpoint.connect().await?;
                self.badge.show(&mut connection, Sender::Harness).await?;
                (connection, 0)
            }
        };
        if current != database {
            connection.call::<()>(cmd("SELECT").arg(database)).await?;
        }
        Ok(connection)
    }

    pub(super) fn give_back(&mut self, connection: Connection, database: u32) {
        self.open = Some((connection, database));
    }
}
