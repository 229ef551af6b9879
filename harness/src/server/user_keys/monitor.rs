//! Who wrote each key, as the server itself reports it.
//!
//! `MONITOR` lists every command in the order in which it ran, with its client's address, and the commands of a script
//! after the script.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use redis::{Value, cmd};
use sinkcheck_reference::connection::{Connection, Error};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::access::Access;
use super::connection::{Asker, Sender};
use super::writers::{Line, Writers};
use crate::server::CommandTable;

pub(super) struct Monitor {
    writers: Arc<Mutex<Writers>>,
    asker: Asker,
    /// The number of the last `PING` that [`Monitor::catch_up`] sent, and of the last that the reader has seen.
    sent: u64,
    seen: watch::Receiver<u64>,
    _reader: JoinSet<()>,
}

impl Monitor {
    /// Fails if the server, or the user's account, lacks `MONITOR` or `COMMAND`.
    pub(super) async fn start(mut asker: Asker) -> Result<Self, Error> {
        let table = CommandTable::read(&asker.ask(0, &cmd("COMMAND")).await?);
        let mut feed = asker.endpoint.connect().await?;
        feed.call::<()>(&cmd("MONITOR")).await?;
        let writers = Arc::new(Mutex::new(Writers::default()));
        let (progress, seen) = watch::channel(0);
        let mut reader = JoinSet::new();
        reader.spawn(Reader { feed, table, asker: asker.another(), writers: writers.clone(), progress }.run());
        let mut monitor = Self { writers, asker, sent: 0, seen, _reader: reader };
        monitor.catch_up().await?;
        Ok(monitor)
    }

    pub(super) fn writers(&self) -> MutexGuard<'_, Writers> {
        lock(&self.writers)
    }

    /// Waits until [`Monitor::writers`] knows of every command that the server has run so far, or has a gap.
    pub(super) async fn catch_up(&mut self) -> Result<(), Error> {
        if self.writers().gap.is_some() {
            return Ok(());
        }
        self.sent += 1;
        let number = self.sent;
        let ping = self.asker.badge.ping(&number.to_string());
        self.asker.ask::<Value>(0, &ping).await?;
        let limit = self.asker.endpoint.timeout;
        // If the reader ends instead, it has noted a gap.
        let waited = tokio::time::timeout(limit, self.seen.wait_for(|seen| *seen >= number)).await;
        waited.map(drop).map_err(|_| Error::Timeout(limit))
    }
}

fn lock(writers: &Mutex<Writers>) -> MutexGuard<'_, Writers> {
    writers.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The task that reads what `MONITOR` sends.
struct Reader {
    feed: Connection,
    table: CommandTable,
    asker: Asker,
    writers: Arc<Mutex<Writers>>,
    progress: watch::Sender<u64>,
}

impl Reader {
    async fn run(mut self) {
        loop {
            if let Err(cause) = self.read_line().await {
                lock(&self.writers).gap = Some(cause);
                return;
            }
        }
    }

    async fn read_line(&mut self) -> Result<(), String> {
        let line = match self.feed.receive().await.map_err(|error| error.to_string())? {
            Value::SimpleString(text) => Line::parse(&text),
            _ => None,
        };
        let line = line.ok_or("its output has an unknown form")?;
        match self.asker.badge.word_in(&line.args) {
            Some("harness") => lock(&self.writers).introduce(&line.client, Sender::Harness),
            Some("subject") => lock(&self.writers).introduce(&line.client, Sender::Subject),
            Some(number) => {
                self.progress.send_replace(number.parse().unwrap_or(0));
                Ok(())
            }
            None => {
                let access = Access::of(&line.args, &self.table, &mut self.asker).await;
                lock(&self.writers).note(&line, access)
            }
        }
    }
}
