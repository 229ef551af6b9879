//! Connecting to a Redis server: TLS, authentication, database, name and timeouts.
//!
//! Commands are built and replies parsed by the `redis` crate. Its managed connections are not used, because they
//! reconnect and resend by themselves and drop the replies of a pipeline that is cut, and the contracts have rules for
//! exactly those moments.

mod crypto;
mod endpoint;
mod lazy;
mod reply;
mod router;
mod slots;
mod tls;
mod url;

use std::time::Duration;

use redis::{Cmd, FromRedisValue, Parser, ServerError, Value};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

#[doc(hidden)]
pub use crypto::crypto_provider;
pub use endpoint::Endpoint;
pub(crate) use lazy::LazyConnection;
#[doc(hidden)]
pub use reply::read_reply;
pub(crate) use router::{Recovery, Router};
pub use tls::Tls;

/// A byte stream to a server, with or without TLS.
pub trait Transport: AsyncRead + AsyncWrite + Send + Sync + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Transport for T {}

/// Why a server could not be reached, or why a command failed. No message holds a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A URL, certificate or other setting cannot be used.
    #[error("{0}")]
    Setting(String),
    /// The connection could not be made, or was lost.
    #[error("{0}")]
    Lost(String),
    /// The server sent no reply for this long.
    #[error("no reply from Redis within {0:?}")]
    Timeout(Duration),
    /// The TLS handshake was refused by either side.
    #[error("TLS failed: {0}")]
    Tls(String),
    /// The server answered with an error, which is also the `source`.
    #[error("Redis answered {} {}", .0.code(), .0.details().unwrap_or_default())]
    Reply(#[source] ServerError),
    /// The server answered with a reply that is not valid for the command.
    #[error("unexpected reply from Redis: {0}")]
    Unexpected(String),
    /// Not every key of a cluster can be found: the user may not list the slots, or some slots have no node.
    #[error("{0}")]
    Cluster(String),
}

impl Error {
    /// Whether a retry on a new connection may succeed.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Timeout(_))
    }

    /// The first word of the server's error reply, such as `WRONGTYPE`.
    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Reply(error) => Some(error.code()),
            _ => None,
        }
    }
}

/// One plain RESP2 connection. It never reconnects or resends; after a transient error, drop it.
pub struct Connection {
    stream: Box<dyn Transport>,
    parser: Parser,
    timeout: Duration,
}

impl Connection {
    /// Sends one command and converts its reply, within the endpoint's timeout. An error reply is an error.
    pub async fn call<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, Error> {
        let timeout = self.timeout;
        let reply = within(timeout, async {
            self.send(&command.get_packed_command()).await?;
            self.receive().await
        });
        match reply.await? {
            Value::ServerError(error) => Err(Error::Reply(error)),
            value => T::from_redis_value(value).map_err(|error| Error::Unexpected(error.to_string())),
        }
    }

    /// Writes packed commands without waiting for their replies.
    pub async fn send(&mut self, packed: &[u8]) -> Result<(), Error> {
        self.stream.write_all(packed).await.map_err(lost)?;
        self.stream.flush().await.map_err(lost)
    }

    /// Waits for the next reply or message, however long it takes. An error reply is a [`Value::ServerError`].
    pub async fn receive(&mut self) -> Result<Value, Error> {
        read_reply(&mut self.parser, &mut self.stream)
            .await
            .map_err(|error| if error.is_io_error() { lost(error) } else { Error::Unexpected(error.to_string()) })
    }

    /// The bare stream, for a caller that speaks RESP itself. No reply may be outstanding.
    pub fn into_transport(self) -> Box<dyn Transport> {
        self.stream
    }
}

fn lost(cause: impl std::fmt::Display) -> Error {
    Error::Lost(format!("the connection to Redis was lost: {cause}"))
}

pub(crate) async fn within<T>(timeout: Duration, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::time::timeout(timeout, work).await.map_err(|_| Error::Timeout(timeout))?
}
