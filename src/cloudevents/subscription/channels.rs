//! Reading pub/sub channels and patterns.

use std::time::Duration;

use redis::{Value, cmd};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::broadcast::{self, Receiver, Sender};
use tokio::task::JoinHandle;

use super::Delivery;
use crate::cloudevents::{Error, Event, reply};
use crate::connection::{self, Connection, Endpoint, within};

/// How many messages wait for a slow subscriber (CEO-6). A broadcast channel overwrites its oldest (CEP-5).
const BACKLOG: usize = 1024;

#[derive(Clone)]
struct Message {
    pattern: Option<String>,
    channel: String,
    payload: Vec<u8>,
}

pub(super) struct Channels {
    endpoint: Endpoint,
    names: Vec<String>,
    /// `None` when subscribing again has failed, and the caller got an error.
    listener: Option<Listener>,
    pub(super) dropped: u64,
}

/// A task that reads all the time, since Redis disconnects a subscriber that lets its output pile up.
struct Listener {
    messages: Receiver<Message>,
    task: JoinHandle<connection::Error>,
}

impl Channels {
    pub(super) async fn open(endpoint: &Endpoint, names: Vec<String>) -> Result<Self, Error> {
        let listener = Some(Listener::start(endpoint, &names).await?);
        Ok(Self { endpoint: endpoint.clone(), names, listener, dropped: 0 })
    }

    pub(super) async fn next(&mut self, block: Duration) -> Result<Option<Delivery>, Error> {
        let listener = match &mut self.listener {
            Some(listener) => listener,
            lost => {
                *lost = Some(Listener::start(&self.endpoint, &self.names).await?);
                // The gap went on after the last error, so it is reported again now that it has ended.
                return Err(connection::Error::Lost("messages may have been missed until now".into()).into());
            }
        };
        loop {
            match tokio::time::timeout(block, listener.messages.recv()).await {
                Err(_) => return Ok(None),
                Ok(Ok(message)) => return Ok(Some(message.into())),
                Ok(Err(RecvError::Lagged(count))) => self.dropped += count,
                Ok(Err(RecvError::Closed)) => {
                    let error = (&mut listener.task).await;
                    // A finished task must not be awaited again, even if this call is cancelled.
                    self.listener = None;
                    // Subscribe first, so that nothing published after the report is lost with no sign.
                    self.listener = Listener::start(&self.endpoint, &self.names).await.ok();
                    return Err(error.unwrap_or_else(|error| connection::Error::Lost(error.to_string())).into());
                }
            }
        }
    }
}

impl Listener {
    async fn start(endpoint: &Endpoint, names: &[String]) -> Result<Self, connection::Error> {
        let mut connection = endpoint.connect().await?;
        let (sender, messages) = broadcast::channel(BACKLOG);
        for name in names {
            let verb = if name.contains(['*', '?', '[']) { "PSUBSCRIBE" } else { "SUBSCRIBE" };
            let confirmed = async {
                connection.send(&cmd(verb).arg(name).get_packed_command()).await?;
                // Messages for the earlier names may come first.
                while forward(&mut connection, &sender).await? {}
                Ok(())
            };
            within(endpoint.timeout, confirmed).await?;
        }
        let patience = endpoint.timeout / 2;
        let task = tokio::spawn(async move {
            loop {
                if let Err(error) = forward_or_ping(&mut connection, &sender, patience).await {
                    return error;
                }
            }
        });
        Ok(Self { messages, task })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A quiet channel and a dead connection look the same, so a `PING` tells them apart (CEC-6).
async fn forward_or_ping(
    connection: &mut Connection,
    sender: &Sender<Message>,
    patience: Duration,
) -> Result<(), connection::Error> {
    let frame = match tokio::time::timeout(patience, forward(connection, sender)).await {
        Ok(frame) => frame,
        Err(_) => {
            connection.send(&cmd("PING").get_packed_command()).await?;
            within(patience, forward(connection, sender)).await
        }
    };
    match frame {
        // The user may not be allowed to ping, and a refusal is an answer too.
        Ok(_) | Err(connection::Error::Reply(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Reads one frame, and says whether it was a message rather than a confirmation.
async fn forward(connection: &mut Connection, sender: &Sender<Message>) -> Result<bool, connection::Error> {
    let mut items = match connection.receive().await? {
        Value::ServerError(error) => return Err(connection::Error::Reply(error)),
        frame => reply::list(frame)?.into_iter(),
    };
    let mut next = || items.next().unwrap_or_default();
    let pattern = match reply::text(next())?.as_str() {
        "message" => None,
        "pmessage" => Some(reply::text(next())?),
        _ => return Ok(false),
    };
    // Sending fails only once the subscription is gone, and then this task is about to be aborted.
    let _ = sender.send(Message { pattern, channel: reply::text(next())?, payload: reply::bytes(next())? });
    Ok(true)
}

impl From<Message> for Delivery {
    fn from(Message { pattern, channel, payload }: Message) -> Self {
        let event = Event::from_message(&channel, payload, super::unique);
        let pattern = pattern.map(|pattern| ("redispattern", pattern.into()));
        Self { event: event.delivered([("redischannel", channel.into())].into_iter().chain(pattern)), origin: None }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_connection_that_stops_answering_is_reported() {
        let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut endpoint = Endpoint::new("127.0.0.1", server.local_addr().unwrap().port());
        endpoint.timeout = Duration::from_secs(1);
        let mut answers: Vec<&[u8]> = vec![
            b"*3\r\n$7\r\nmessage\r\n$6\r\norders\r\n$1\r\n7\r\n",
            b"-NOPERM no ping\r\n",
            b"*3\r\n$9\r\nsubscribe\r\n$6\r\norders\r\n:1\r\n",
        ];
        tokio::spawn(async move {
            let (mut socket, mut line) = (BufReader::new(server.accept().await.unwrap().0), String::new());
            drop(server);
            while socket.read_line(&mut line).await.unwrap() > 0 {
                if let Some(answer) = answers.pop_if(|_| line.starts_with('*')) {
                    socket.write_all(answer).await.unwrap();
                }
                line.clear();
            }
        });
        let mut channels = Channels::open(&endpoint, vec!["orders".into()]).await.unwrap();
        let wait = Duration::from_secs(30);
        assert!(channels.next(wait).await.unwrap().is_some());
        assert!(matches!(channels.next(wait).await, Err(Error::Redis(connection::Error::Timeout(_)))));
    }
}
