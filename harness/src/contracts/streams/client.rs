//! A connection to the server that is judged. Any error on this connection fails the scenario.

use std::time::Duration;

use redis::Value;
use sinkcheck_reference::connection::{Connection, Endpoint};
use tokio::time::timeout;

use super::steps::Request;
use crate::contract::ScenarioContext;
use crate::model::error::Stop;

/// How long a server may hold back the reply to the `PING` that goes before a blocking command.
const PONG_LIMIT: Duration = Duration::from_secs(1);

pub(super) struct Client {
    connection: Connection,
    /// The last command, for messages.
    pub(super) asked: String,
    /// Whether the next reply is the reply to a `PING`.
    pong_due: bool,
}

impl Client {
    /// Connects through the tap, which records the commands and guards a user's own server.
    pub(super) async fn open(context: &ScenarioContext) -> Result<Self, Stop> {
        let address = context.servers.tap().address();
        let connection = Endpoint::new(address.ip().to_string(), address.port()).connect().await?;
        Ok(Self { connection, asked: String::new(), pong_due: false })
    }

    pub(super) async fn ask(&mut self, context: &ScenarioContext, request: &Request) -> Result<Value, Stop> {
        self.send(context, std::slice::from_ref(request)).await?;
        self.receive(context).await
    }

    pub(super) async fn send(&mut self, context: &ScenarioContext, requests: &[Request]) -> Result<(), Stop> {
        let bytes: Vec<u8> = requests.iter().flat_map(|request| request.command.get_packed_command()).collect();
        self.asked = requests.last().map(|request| request.text.clone()).unwrap_or_default();
        let sent = context.within("the server to take a command", self.connection.send(&bytes)).await?;
        sent.map_err(|error| Stop::fail(format!("`{}` could not be sent: {error}", self.asked)))
    }

    /// Sends a command that blocks. A `PING` goes before it, whose reply shows that the server has reached the command.
    pub(super) async fn block(&mut self, context: &ScenarioContext, request: &Request) -> Result<(), Stop> {
        let ping = Request { text: "PING".into(), command: redis::cmd("PING"), is_safe_on_any_server: true };
        self.send(context, &[ping, request.clone()]).await?;
        self.pong_due = timeout(PONG_LIMIT, self.next()).await.ok().transpose()?.is_none();
        Ok(())
    }

    pub(super) async fn receive(&mut self, context: &ScenarioContext) -> Result<Value, Stop> {
        context.within(&format!("the reply to `{}`", self.asked), self.next()).await?
    }

    /// The reply, if it comes within `limit`.
    pub(super) async fn receive_within(&mut self, limit: Duration) -> Result<Option<Value>, Stop> {
        timeout(limit, self.next()).await.ok().transpose()
    }

    async fn next(&mut self) -> Result<Value, Stop> {
        loop {
            let reply = self.connection.receive().await;
            let reply = reply.map_err(|error| Stop::fail(format!("`{}` got no reply: {error}", self.asked)))?;
            if !std::mem::take(&mut self.pong_due) {
                return Ok(reply);
            }
        }
    }
}
