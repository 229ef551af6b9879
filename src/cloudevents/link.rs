//! A connection that is made again when it has been lost.

use redis::{Cmd, FromRedisValue};

use crate::connection::{Connection, Endpoint, Error};

/// The connection is taken out for the length of a call. So a call that fails or is cancelled half way drops it, and no
/// later call reads a reply that is not its own.
pub(super) struct Link {
    endpoint: Endpoint,
    idle: Option<Connection>,
}

impl Link {
    pub(super) fn new(endpoint: &Endpoint) -> Self {
        Self { endpoint: endpoint.clone(), idle: None }
    }

    pub(super) async fn take(&mut self) -> Result<Connection, Error> {
        match self.idle.take() {
            Some(connection) => Ok(connection),
            None => self.endpoint.connect().await,
        }
    }

    /// Keeps a connection on which no reply is outstanding.
    pub(super) fn put_back(&mut self, connection: Connection) {
        self.idle = Some(connection);
    }

    pub(super) async fn call_once<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, Error> {
        let mut connection = self.take().await?;
        let reply = connection.call(command).await;
        if matches!(reply, Ok(_) | Err(Error::Reply(_))) {
            self.put_back(connection);
        }
        reply
    }

    /// Tries once more after a lost connection (CEO-20), so the command must be safe to repeat.
    pub(super) async fn call<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, Error> {
        match self.call_once(command).await {
            Err(error) if error.is_transient() => self.call_once(command).await,
            reply => reply,
        }
    }
}
