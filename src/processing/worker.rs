//! The worker's loop: take one event, handle it, and only then acknowledge it.
//!
//! Until then the event is pending in Redis. So whatever goes wrong, there is one remedy: leave the event there, and
//! claim it later. That covers a handler that fails, a lost reply, and a worker that is killed.

use std::fmt::Display;
use std::pin::pin;
use std::time::{Duration, Instant, UNIX_EPOCH};

use futures_util::FutureExt;
use redis::{Value, cmd};

use super::entry::Entry;
use super::servers::{Client, Servers};
use crate::connection::Error;

const GROUP: &str = "workers";
/// It must be longer than any handler takes, or a second worker would claim an event that the first still handles.
const CLAIM_AFTER_MS: u64 = 2000;
const MAX_DELIVERIES: u64 = 4;
/// How long a read blocks, how often held events are looked for, and the pause after an error.
const TICK: Duration = Duration::from_millis(200);

/// A consumer in the group `workers`. The event is the field `text` of an entry.
pub struct Worker {
    client: Client,
    stream: String,
    consumer: String,
    next_claim: Instant,
}

impl Worker {
    /// A worker for this stream. It does not connect yet.
    pub fn new(servers: Servers, stream: &str) -> Self {
        // In a container every worker may have the same process id.
        let consumer = format!("{}-{}", std::process::id(), UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos());
        Self { client: Client::new(servers), stream: stream.into(), consumer, next_claim: Instant::now() }
    }

    /// The stream that gets each entry that is malformed, or was delivered four times in vain.
    pub fn dead_letters(stream: &str) -> String {
        format!("{stream}:dead")
    }

    /// Handles events until `stop` completes, and then finishes the one in hand. It logs each error, and never gives up.
    /// A handler must take less than two seconds, or another worker may handle its event too.
    pub async fn run<E: Display>(
        mut self,
        mut handler: impl AsyncFnMut(&str) -> Result<(), E>,
        stop: impl Future<Output = ()>,
        log: impl Fn(&str),
    ) {
        let mut stop = pin!(stop);
        while stop.as_mut().now_or_never().is_none() {
            let mut result = self.take_turn(&mut handler, &log).await;
            // The group is missing at the first start, and again whenever Redis has lost its data.
            if result.as_ref().is_err_and(|error| error.code() == Some("NOGROUP")) {
                result = self.create_group().await;
            }
            if let Err(error) = result {
                log(&error.to_string());
                tokio::time::sleep(TICK).await;
            }
        }
    }

    async fn take_turn<E: Display>(
        &mut self,
        handler: &mut impl AsyncFnMut(&str) -> Result<(), E>,
        log: &impl Fn(&str),
    ) -> Result<(), Error> {
        // Held events go first, so that a steady flow of new ones does not strand them.
        let entry = match self.claim().await? {
            Some(entry) => Some(entry),
            None => self.read().await?,
        };
        let Some(entry) = entry else { return Ok(()) };
        let Some(text) = entry.text() else { return self.park(&entry).await };
        if let Err(error) = handler(text).await {
            log(&format!("the handler failed on {}: {error}", entry.id));
            return Ok(());
        }
        self.acknowledge(&entry.id).await
    }

    /// Only one: the rest of a batch would grow idle while it waits, and be claimed by another worker.
    async fn read(&mut self) -> Result<Option<Entry>, Error> {
        let mut read = cmd("XREADGROUP");
        read.arg("GROUP").arg(GROUP).arg(&self.consumer).arg("COUNT").arg(1).arg("BLOCK").arg(TICK.as_millis() as u64);
        read.arg("STREAMS").arg(&self.stream).arg(">");
        let reply: Option<((Value, Vec<Entry>),)> = self.client.call(&self.stream, &read).await?;
        Ok(reply.and_then(|((_stream, mut entries),)| entries.pop()))
    }

    /// Only one: if an event kills the worker, no other must have a delivery counted against it.
    async fn claim(&mut self) -> Result<Option<Entry>, Error> {
        if Instant::now() < self.next_claim {
            return Ok(None);
        }
        let mut find = cmd("XPENDING");
        find.arg(&self.stream).arg(GROUP).arg("IDLE").arg(CLAIM_AFTER_MS).arg("-").arg("+").arg(1);
        let mut held: Vec<(String, Value, Value, u64)> = self.client.call(&self.stream, &find).await?;
        let Some((id, _consumer, _idle, deliveries)) = held.pop() else {
            self.next_claim = Instant::now() + TICK;
            return Ok(None);
        };
        let mut claim = cmd("XCLAIM");
        claim.arg(&self.stream).arg(GROUP).arg(&self.consumer).arg(CLAIM_AFTER_MS).arg(&id);
        let mut claimed: Vec<Option<Entry>> = self.client.call(&self.stream, &claim).await?;
        match claimed.pop() {
            Some(Some(entry)) if deliveries < MAX_DELIVERIES => return Ok(Some(entry)),
            Some(Some(entry)) => self.park(&entry).await?,
            // It was trimmed away. Redis 6.2 keeps it pending.
            Some(None) => self.acknowledge(&id).await?,
            // Another worker was faster, or Redis 7 has dropped an entry that was trimmed away.
            None => {}
        }
        Ok(None)
    }

    async fn park(&mut self, entry: &Entry) -> Result<(), Error> {
        let key = Self::dead_letters(&self.stream);
        self.client.call::<()>(&key, cmd("XADD").arg(&key).arg("*").arg(&entry.fields)).await?;
        self.acknowledge(&entry.id).await
    }

    async fn acknowledge(&mut self, id: &str) -> Result<(), Error> {
        self.client.call(&self.stream, cmd("XACK").arg(&self.stream).arg(GROUP).arg(id)).await
    }

    /// At 0, since `$` would skip the events that were written while there was no group.
    async fn create_group(&mut self) -> Result<(), Error> {
        let mut create = cmd("XGROUP");
        create.arg("CREATE").arg(&self.stream).arg(GROUP).arg(0).arg("MKSTREAM");
        match self.client.call(&self.stream, &create).await {
            Err(error) if error.code() == Some("BUSYGROUP") => Ok(()),
            result => result,
        }
    }
}
