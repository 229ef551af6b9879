//! The tasks that fill the test client's queues.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use redis::{Cmd, Value as Reply, cmd, from_redis_value};
use serde_json::Value;
use tokio::task::{JoinHandle, spawn_local};

use super::client::{Outcome, Shared};
use super::codec::{self, Fields};
use super::faults::Fault::*;
use super::faults::Variant;
use super::link::Link;
use super::subscription::{Item, Places, Queue};

pub(super) async fn listen(client: &Shared, names: Vec<String>, queue: Queue) -> Outcome<JoinHandle<Outcome<()>>> {
    let (is, mut link) = (client.is, Link::open(client).await?);
    subscribe(is, &mut link, &names).await?;
    Ok(spawn_local(async move {
        let (mut serial, mut last) = (0, Vec::new());
        loop {
            let mut frame = match link.connection.receive().await {
                Ok(Reply::ServerError(error)) => Err(error.to_string().into()),
                frame => frame.map_err(Into::into),
            };
            while let Err(error) = frame {
                link.recover(error).await?;
                frame = subscribe(is, &mut link, &names).await.map(|()| Reply::Nil);
            }
            let mut frame = items(frame?);
            let (Some(Reply::BulkString(payload)), Some(Reply::BulkString(channel))) = (frame.pop(), frame.pop())
            else {
                continue;
            };
            if is.has(PatternsStopAtALineBreak) && frame.len() == 2 && channel.contains(&b'\n') {
                continue;
            }
            if is.has(DropsARepeatedMessage) && std::mem::replace(&mut last, payload.clone()) == payload {
                continue;
            }
            (serial, link.failures_in_a_row) = (serial + 1, 0);
            let mut queue = queue.borrow_mut();
            queue.push_back(Item { event: codec::from_message(is, &payload, serial), entry: None });
            if queue.len() > if is.is_contrary() { 128 } else { 1024 } {
                queue.remove(if is.has(DropsTheNewest) { 1024 } else { 0 });
            }
        }
    }))
}

async fn subscribe(is: Variant, link: &mut Link, names: &[String]) -> Outcome<()> {
    let is_again = link.failures > 0;
    for name in names.iter().filter(|_| !(is_again && is.has(DeafAfterACut))) {
        let globs: &[char] = if is.has(OnlyStarIsAPattern) { &['*'] } else { &['*', '?', '['] };
        let is_pattern = name.contains(globs) || is.has(EverythingIsAPattern);
        let subscribe = cmd(if is_pattern { "PSUBSCRIBE" } else { "SUBSCRIBE" }).arg(name).take();
        if is.has(AnswersBeforeSubscribed) {
            link.connection.send(&subscribe.get_packed_command()).await?;
        } else if !(is_again && is_pattern && is.has(ForgetsPatternsAfterACut)) {
            match link.connection.call::<()>(&subscribe).await {
                Err(error) if error.code().is_some() && is.has(IgnoresARefusedSubscribe) => {}
                reply => reply?,
            }
        }
        if is_again && !is_pattern && is.has(SubscribesTwiceAfterACut) {
            link.connection.call::<()>(cmd("PSUBSCRIBE").arg(name)).await?;
        }
    }
    Ok(())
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
    link: Link,
    queue: Queue,
    places: Places,
    /// How far it has read its own pending entries, in the streams where it has not finished.
    backlog: Places,
    has_no_group: bool,
    has_stopped_claiming: bool,
    kept: usize,
    last_fields: Fields,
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
            link: Link::open(client).await?,
            backlog: Places::new(),
            has_no_group: false,
            has_stopped_claiming: false,
            kept: 0,
            last_fields: Fields::new(),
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
        let (is, start) = (self.is, self.places.clone());
        let from_zero: Places = start.keys().map(|stream| (stream.clone(), "0".into())).collect();
        if !(is.has(ReturnsNothingWithClaimsOff) && self.min_idle == 0) {
            self.backlog = from_zero.clone();
        }
        loop {
            let Err(error) = self.fetch().await;
            self.has_no_group = error.to_string().contains("NOGROUP");
            self.link.recover(error).await?;
            if is.has(RestartsFromTheStartAfterACut) {
                self.places = start.clone();
            } else if is.has(SkipsItsPendingEntriesAfterAFailure) {
                self.backlog.clear();
            } else if is == Variant::Resilient && self.link.failures.is_multiple_of(2) {
                // After its other failures it leaves the entries of a lost reply to a claim.
                self.backlog = from_zero.clone();
            }
        }
    }

    async fn fetch(&mut self) -> Outcome<Infallible> {
        let (is, is_again) = (self.is, self.link.failures > 0);
        let streams: Vec<_> = self.places.keys().cloned().collect();
        let group = self.group.clone();
        for stream in &streams {
            if let Some(group) = group.as_ref().filter(|_| self.has_no_group) {
                let created = self
                    .link
                    .connection
                    .call::<()>(cmd("XGROUP").arg(&["CREATE", stream, group, "$", "MKSTREAM"]))
                    .await;
                created.or_else(|error| if error.code() == Some("BUSYGROUP") { Ok(()) } else { Err(error) })?;
            } else if let Some(group) = group.as_ref().filter(|_| self.backlog.contains_key(stream)) {
                self.read_own(stream, group, true).await?;
                self.backlog.remove(stream);
            } else if is_again && is.has(RestartsFromNowAfterACut) {
                let last =
                    entries(self.link.connection.call(cmd("XREVRANGE").arg(&[stream, "+", "-", "COUNT", "1"])).await?)?;
                self.places.extend(last.into_iter().map(|(id, _)| (stream.clone(), id)));
            }
        }
        // Any claim has Redis 7 drop the deleted entries, which would hide that fault.
        let first_claim = Instant::now() + Duration::from_millis(self.min_idle);
        let waits_to_claim = is.is_contrary() || is.has(LeavesDeletedEntriesPending);
        // The contrary client takes an idle time of zero at its word.
        let is_off = self.min_idle == 0 && !is.has(ClaimsAtOnce) && !is.is_contrary();
        let has_stopped = (is.has(NamedConsumersNeverClaim) && !self.consumer.starts_with("member-"))
            || (is_again && is.has(StopsClaimingAfterAFailure));
        let claimer = group.filter(|_| !is_off && !has_stopped);
        let mut claims = !is.has(ClaimsOnlyWhenQuiet);
        if is.has(ClaimsOnlyOnJoining) {
            tokio::time::sleep(Duration::from_millis(60)).await;
        }
        loop {
            let mut waited = 0u32;
            while !self.queue.borrow().is_empty() && !is.has(QueuesAThousandEntries) {
                tokio::time::sleep(Duration::from_millis(1)).await;
                waited += 1;
                let is_due = waited.is_multiple_of(10) && (is == Variant::Resilient || is.has(ClaimsItsOwnBuffer));
                if let Some(group) = claimer.as_ref().filter(|_| is_due) {
                    self.claim(&streams[0], group).await?;
                }
            }
            if let Some(group) =
                claimer.as_ref().filter(|_| claims && (!waits_to_claim || Instant::now() > first_claim))
            {
                for stream in streams.iter().take(if is.has(ClaimsInOneStream) { 1 } else { usize::MAX }) {
                    self.claim(stream, group).await?;
                }
            }
            let found = match is.has(DrainsTheFirstStreamFirst) && self.read_new(&streams[..1]).await? {
                true => true,
                false => self.read_new(&streams).await?,
            };
            claims = !(is.has(ClaimsOnlyOnJoining) || (found && is.has(ClaimsOnlyWhenQuiet)));
            self.link.failures_in_a_row = 0;
        }
    }

    fn read(&self) -> Cmd {
        match &self.group {
            Some(group) => cmd("XREADGROUP").arg(&["GROUP", group, &self.consumer, "COUNT"]).arg(self.count).take(),
            None => cmd("XREAD").arg("COUNT").arg(self.count).take(),
        }
    }

    /// Whether there were any.
    async fn read_new(&mut self, streams: &[String]) -> Outcome<bool> {
        let ids: Vec<_> = streams.iter().map(|it| if self.group.is_some() { ">" } else { &self.places[it] }).collect();
        let mut has_found = false;
        let mut read = self.read();
        read.arg(&["BLOCK", "20"]).arg((self.no_ack && self.group.is_some()).then_some("NOACK"));
        for stream in items(self.link.connection.call(read.arg("STREAMS").arg(streams).arg(ids)).await?) {
            let (stream, found): (String, Reply) = from_redis_value(stream)?;
            for (id, fields) in entries(found)? {
                let moved = self.places.iter_mut().filter(|it| *it.0 == stream || self.is.has(OneLastIdForAllStreams));
                moved.for_each(|(_, place)| place.clone_from(&id));
                self.keep(&stream, id, &fields, self.is.has(AlwaysMarks))?;
                has_found = true;
            }
        }
        Ok(has_found)
    }

    async fn read_own(&mut self, stream: &str, group: &str, deliver: bool) -> Outcome<()> {
        let mut after = self.backlog.get(stream).filter(|_| deliver).map_or("0".into(), String::clone);
        loop {
            let reply = self.link.connection.call(self.read().arg(&["STREAMS", stream, &after])).await?;
            let page = entries(items(reply).pop().and_then(|stream| items(stream).pop()).unwrap_or_default())?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after.clone_from(last);
            for (id, mut fields) in page {
                if self.is.has(ReturnsEntriesWithTheDefaultField) && self.data_field != "data" {
                    fields.iter_mut().filter(|it| it.0 == self.data_field.as_bytes()).for_each(|it| it.0.push(b' '));
                }
                if fields.is_empty()
                    && !self.is.has(LeavesDeletedEntriesPending)
                    && !self.is.has(DeliversDeletedEntries)
                {
                    self.link.connection.call::<()>(cmd("XACK").arg(&[stream, group, &id])).await?;
                } else if deliver && (!fields.is_empty() || self.is.has(DeliversDeletedEntries)) {
                    self.keep(stream, id, &fields, !self.is.is_contrary())?;
                }
            }
            self.backlog.entry(stream.into()).and_modify(|place| place.clone_from(&after));
            if self.is.has(ReadsOnePageOfPending) || (self.is.has(ReturnsAThousandEntries) && self.kept >= 1000) {
                return Ok(());
            }
        }
    }

    async fn claim(&mut self, stream: &str, group: &str) -> Outcome<()> {
        if self.has_stopped_claiming || (self.is.has(Claims200Entries) && self.kept >= 200) {
            return Ok(());
        }
        let mut claim = cmd("XAUTOCLAIM");
        claim.arg(&[stream, group, &self.consumer]).arg(self.min_idle).arg("0");
        let reply = self.link.connection.call(&claim).await;
        // It takes the refusal for that of a Redis too old to have the command.
        self.has_stopped_claiming =
            self.is.has(StopsClaimingAfterARefusedClaim) && reply.as_ref().is_err_and(|error| error.code().is_some());
        let claimed = items(reply?).swap_remove(1);
        if claimed.as_sequence().is_some_and(|claimed| claimed.contains(&Reply::Nil)) {
            self.read_own(stream, group, false).await?;
        }
        entries(claimed)?.into_iter().try_for_each(|(id, fields)| self.keep(stream, id, &fields, true))
    }

    fn keep(&mut self, stream: &str, id: String, fields: &Fields, marked: bool) -> Outcome<()> {
        let entry = Some((stream.to_owned(), id.clone()));
        let is_waiting = || self.queue.borrow().iter().any(|item| item.entry == entry);
        if (self.is == Variant::Resilient && is_waiting())
            || (self.is.has(DropsARepeatedEntry) && std::mem::replace(&mut self.last_fields, fields.clone()) == *fields)
        {
            return Ok(());
        } else if self.is.has(QueuesAThousandEntries) && self.queue.borrow().len() == 1000 {
            self.queue.borrow_mut().pop_front();
        }
        if self.is.has(DiesOnDeepJson) && fields.iter().any(|(_, value)| value.starts_with(&[b'['; 1000])) {
            return Err("too deep a recursion".into());
        }
        self.kept += 1;
        match codec::from_fields(self.is, &format!("{id}@{stream}"), fields, &self.data_field) {
            Some(mut event) => {
                event["redisredelivered"] = (marked && !self.is.has(NeverMarks)).to_string().into();
                self.queue.borrow_mut().push_back(Item { event, entry });
            }
            None if self.is.has(DiesOnAMalformedEntry) => return Err("a malformed entry".into()),
            None => {}
        }
        Ok(())
    }
}
