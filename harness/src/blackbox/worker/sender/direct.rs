//! Adding events to a stream or a list, on a connection of the harness.

use std::sync::Arc;

use redis::{Pipeline, Value};
use sinkcheck_reference::connection::{Connection, Error};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::blackbox::program::{Installation, Target};
use crate::model::error::Stop;
use crate::server::Topology;

pub(super) struct Direct {
    key: String,
    /// None for a list.
    field: Option<String>,
    pub(super) pushes_to_head: bool,
    database: u32,
    installation: Arc<Installation>,
    ledger: Ledger,
    /// None until it has connected.
    bursts: Option<mpsc::UnboundedSender<Burst>>,
    task: JoinSet<()>,
}

/// It is one transaction, so that a worker which reads in batches gets it as one.
struct Burst {
    events: Vec<usize>,
    commands: Pipeline,
}

impl Direct {
    pub(super) fn new(
        key: &str,
        field: Option<&String>,
        installation: &Arc<Installation>,
        target: &Target,
        ledger: &Ledger,
    ) -> Self {
        ledger.lock().work.sender_shows_events = true;
        Self {
            key: installation.fill(key),
            field: field.cloned(),
            pushes_to_head: false,
            database: target.database,
            installation: installation.clone(),
            ledger: ledger.clone(),
            bursts: None,
            task: JoinSet::new(),
        }
    }

    pub(super) async fn connect(&mut self, servers: &mut Topology) -> Result<(), Stop> {
        let owner = servers.owner_of(self.key.as_bytes()).await?;
        let mut connection = servers.node(owner).connect().await?;
        if self.database != 0 {
            connection.call::<()>(redis::cmd("SELECT").arg(self.database)).await?;
        }
        let (sender, bursts) = mpsc::unbounded_channel();
        self.bursts = Some(sender);
        self.task = JoinSet::new();
        self.task.spawn(write_bursts(connection, bursts, self.ledger.clone()));
        Ok(())
    }

    pub(super) fn offer(&mut self, count: usize) {
        let Some(bursts) = &self.bursts else { return };
        let events = self.ledger.take(count);
        let mut commands = redis::pipe();
        commands.atomic();
        for event in &events {
            match &self.field {
                Some(field) => commands.cmd("XADD").arg(&self.key).arg("*").arg(field),
                None if self.pushes_to_head => commands.cmd("LPUSH").arg(&self.key),
                None => commands.cmd("RPUSH").arg(&self.key),
            };
            commands.arg(self.installation.event(&self.ledger.tokens.of(*event)));
        }
        let _ = bursts.send(Burst { events, commands });
    }
}

async fn write_bursts(mut connection: Connection, mut bursts: mpsc::UnboundedReceiver<Burst>, ledger: Ledger) {
    while let Some(burst) = bursts.recv().await {
        let written = write(&mut connection, &burst).await;
        let now = ledger.now();
        for event in burst.events {
            match &written {
                Ok(()) => {
                    ledger.lock().record.events[event].accepted = Some(now);
                    ledger.answer(event, Answer::Acknowledged, String::new);
                }
                Err(error) => ledger.answer(event, Answer::Refused, || format!("failed: {error}")),
            }
        }
    }
}

async fn write(connection: &mut Connection, burst: &Burst) -> Result<(), Error> {
    connection.send(&burst.commands.get_packed_pipeline()).await?;
    let mut result = Ok(());
    // MULTI and EXEC have replies too.
    for _ in 0..burst.events.len() + 2 {
        let reply = match connection.receive().await? {
            Value::Array(replies) => replies.into_iter().next().unwrap_or(Value::Nil),
            reply => reply,
        };
        if let Value::ServerError(error) = reply {
            result = result.and(Err(Error::Reply(error)));
        }
    }
    result
}
