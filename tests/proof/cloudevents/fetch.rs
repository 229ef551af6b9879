//! The tasks that fill the test client's queues.

use std::time::{Duration, Instant};

use redis::{Cmd, Value as Reply, cmd, from_redis_value};
use serde_json::Value;
use sinkcheck_reference::connection::Connection;
use tokio::task::{JoinHandle, spawn_local};

use super::client::{Outcome, Shared};
use super::codec::{self, Fields};
use super::faults::Fault::*;
use super::faults::Variant;
use super::subscription::{Item, Places, Queue};

pub(super) async fn listen(client: &Shared, names: Vec<String>, queue: Queue) -> Outcome<JoinHandle<Outcome<()>>> {
    let (is, mut connection) = (client.is, client.connect().await?);
    for name in names {
        let globs: &[char] = if is.has(OnlyStarIsAPattern) { &['*'] } else { &['*', '?', '['] };
        let verb = if name.contains(globs) || is.has(EverythingIsAPattern) { "PSUBSCRIBE" } else { "SUBSCRIBE" };
        let subscribe = cmd(verb).arg(name).take();
        if is.has(AnswersBeforeSubscribed) {
            connection.send(&subscribe.get_packed_command()).await?;
        } else {
            connection.call::<()>(&subscribe).await?;
        }
    }
    Ok(spawn_local(async move {
        for serial in 0.. {
            let Some(Reply::BulkString(payload)) = items(connection.receive().await?).pop() else { continue };
            let mut queue = queue.borrow_mut();
            queue.push_back(Item { event: codec::from_message(is, &payload, serial), entry: None });
            if queue.len() > if is.is_contrary() { 128 } else { 1024 } {
                queue.remove(if is.has(DropsTheNewest) { 1024 } else { 0 });
            }
        }
        Ok(())
    }))
}

fn items(reply: Reply) -> Vec<Reply> {
    reply.into_sequence().unwrap_or_default()
}

/// A deleted entry has no fields.
pub(super) fn entries(reply: Reply) -> Outcome<Vec<(String, Fields)>> {
    items(reply).into_iter().filter(|entry| *entry != Reply::Nil).map(|entry| Ok(from_redis_value(entry)?)).collect()
}

pub(super) struct Fetcher {
    is: Variant,
    connection: Connection,
    queue: Queue,
    places: Places,
    group: Option<String>,
    consumer: String,
    no_ack: bool,
    count: u64,
    min_idle: u64,
    data_field: String,
}

impl Fetcher {
    pub(super) async fn new(
        client: &Shared,
        options: &Value,
        name: &str,
        places: &Places,
        queue: &Queue,
    ) -> Outcome<Self> {
        let is = client.is;
        let min_idle = client.settings["streams"]["claim_min_idle_ms"].as_u64().unwrap_or(60_000);
        Ok(Self {
            is,
            connection: client.connect().await?,
            queue: queue.clone(),
            places: places.clone(),
            group: options["group"].as_str().filter(|_| !is.has(RereadsForEachMember)).map(Into::into),
            consumer: name.into(),
            no_ack: is.is_contrary() && options["delivery"] == "at-most-once",
            count: options["prefetch"].as_u64().filter(|_| !is.has(IgnoresPrefetch)).unwrap_or(100),
            min_idle: if is.has(ClaimsAtOnce) { 0 } else { min_idle },
            data_field: client.data_field().into(),
        })
    }

    pub(super) async fn run(mut self) -> Outcome<()> {
        let streams: Vec<_> = self.places.keys().cloned().collect();
        let group = self.group.clone();
        if let Some(group) = &group {
            for stream in &streams {
                self.read_own(stream, group, true).await?;
            }
        }
        // Any claim has Redis 7 drop the deleted entries, which would hide that fault.
        let first_claim = Instant::now() + Duration::from_millis(self.min_idle);
        let waits_to_claim = self.is.is_contrary() || self.is.has(LeavesDeletedEntriesPending);
        let may_claim = !self.is.has(NamedConsumersNeverClaim) || self.consumer.starts_with("member-");
        let mut claims = may_claim;
        if self.is.has(ClaimsOnlyOnJoining) {
            tokio::time::sleep(Duration::from_millis(60)).await;
        }
        loop {
            while !self.queue.borrow().is_empty() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            if let Some(group) = group.as_ref().filter(|_| claims && (!waits_to_claim || Instant::now() > first_claim))
            {
                for stream in streams.iter().take(if self.is.has(ClaimsInOneStream) { 1 } else { usize::MAX }) {
                    self.claim(stream, group).await?;
                }
            }
            claims = may_claim && !self.is.has(ClaimsOnlyOnJoining);
            self.read_new(&streams).await?;
        }
    }

    fn read(&self) -> Cmd {
        match &self.group {
            Some(group) => cmd("XREADGROUP").arg(&["GROUP", group, &self.consumer, "COUNT"]).arg(self.count).take(),
            None => cmd("XREAD").arg("COUNT").arg(self.count).take(),
        }
    }

    async fn read_new(&mut self, streams: &[String]) -> Outcome<()> {
        let ids: Vec<_> = self.places.values().map(|id| if self.group.is_some() { ">" } else { id }).collect();
        let mut read = self.read();
        read.arg(&["BLOCK", "20"]).arg((self.no_ack && self.group.is_some()).then_some("NOACK"));
        for stream in items(self.connection.call(read.arg("STREAMS").arg(streams).arg(ids)).await?) {
            let (stream, found): (String, Reply) = from_redis_value(stream)?;
            for (id, fields) in entries(found)? {
                let moved = self.places.iter_mut().filter(|it| *it.0 == stream || self.is.has(OneLastIdForAllStreams));
                moved.for_each(|(_, place)| place.clone_from(&id));
                self.keep(&stream, id, &fields, self.is.has(AlwaysMarks))?;
            }
        }
        Ok(())
    }

    async fn read_own(&mut self, stream: &str, group: &str, deliver: bool) -> Outcome<()> {
        let mut after = "0".to_owned();
        loop {
            let reply = self.connection.call(self.read().arg(&["STREAMS", stream, &after])).await?;
            let page = entries(items(reply).pop().and_then(|stream| items(stream).pop()).unwrap_or_default())?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after.clone_from(last);
            for (id, fields) in page {
                if fields.is_empty()
                    && !self.is.has(LeavesDeletedEntriesPending)
                    && !self.is.has(DeliversDeletedEntries)
                {
                    self.connection.call::<()>(cmd("XACK").arg(&[stream, group, &id])).await?;
                } else if deliver && (!fields.is_empty() || self.is.has(DeliversDeletedEntries)) {
                    self.keep(stream, id, &fields, !self.is.is_contrary())?;
                }
            }
            if self.is.has(ReadsOnePageOfPending) {
                return Ok(());
            }
        }
    }

    async fn claim(&mut self, stream: &str, group: &str) -> Outcome<()> {
        let mut claim = cmd("XAUTOCLAIM");
        claim.arg(&[stream, group, &self.consumer]).arg(self.min_idle).arg("0");
        let claimed = items(self.connection.call(&claim).await?).swap_remove(1);
        if claimed.as_sequence().is_some_and(|claimed| claimed.contains(&Reply::Nil)) {
            self.read_own(stream, group, false).await?;
        }
        entries(claimed)?.into_iter().try_for_each(|(id, fields)| self.keep(stream, id, &fields, true))
    }

    fn keep(&self, stream: &str, id: String, fields: &Fields, marked: bool) -> Outcome<()> {
        match codec::from_fields(self.is, &format!("{id}@{stream}"), fields, &self.data_field) {
            Some(mut event) => {
                event["redisredelivered"] = (marked && !self.is.has(NeverMarks)).to_string().into();
                self.queue.borrow_mut().push_back(Item { event, entry: Some((stream.into(), id)) });
            }
            None if self.is.has(DiesOnAMalformedEntry) => return Err("a malformed entry".into()),
            None => {}
        }
        Ok(())
    }
}
