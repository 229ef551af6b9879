//! Reading as a member of a consumer group: pending entries, claims and acknowledgements.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use redis::{Cmd, Value, cmd};
use tokio::time::Instant;

use super::names::Name;
use super::streams::Reader;
use super::{Delivery, LONGEST_BLOCK};
use crate::cloudevents::reply::{self, Entry};
use crate::cloudevents::{EntryId, Error, Group};

/// How far a scan has got in each stream that it has yet to finish.
type Cursors = BTreeMap<String, EntryId>;

pub(super) struct Member {
    reader: Reader,
    group: Group,
    consumer: Name,
    /// The scan of this consumer's own pending entries.
    backlog: Cursors,
    /// The greatest id that a read of new or own entries has returned, by stream.
    last_read: Cursors,
    /// Redis may have given this consumer entries in a reply that never arrived.
    read_unanswered: bool,
    /// Redis may have an acknowledgement of the oldest fetched entry, whose reply never arrived.
    acknowledgement_unanswered: bool,
    claim_min_idle: Option<Duration>,
    /// The scan for anyone's idle entries, and when the next one starts.
    claims: Cursors,
    next_claims: Instant,
    /// Keeps a slow caller, for whom a scan is always due, from never getting new entries.
    scanned_since_read: bool,
}

impl Member {
    pub(super) async fn join(
        mut reader: Reader,
        group: &Group,
        consumer: Name,
        claim_min_idle: Option<Duration>,
    ) -> Result<Self, Error> {
        for (stream, place) in &reader.places.0 {
            let mut create = cmd("XGROUP");
            create.arg(&["CREATE", stream, &group.name, &place.to_string(), "MKSTREAM"]);
            match reader.link.call::<()>(&create).await {
                Err(error) if error.code() != Some("BUSYGROUP") => return Err(error.into()),
                _ => {}
            }
        }
        let beginning = from_the_beginning(&reader);
        Ok(Self {
            reader,
            group: group.clone(),
            consumer,
            backlog: if group.consumer.is_some() { beginning.clone() } else { Cursors::new() },
            last_read: beginning,
            read_unanswered: false,
            acknowledgement_unanswered: false,
            claim_min_idle,
            claims: Cursors::new(),
            next_claims: Instant::now(),
            scanned_since_read: false,
        })
    }

    pub(super) fn group(&self) -> &str {
        &self.group.name
    }

    pub(super) async fn next(&mut self, block: Duration) -> Result<Option<Delivery>, Error> {
        if self.reader.fetched.is_empty() {
            self.fetch(block).await?;
        }
        while !self.group.at_least_once && !self.take_oldest().await? {
            self.reader.fetched.pop_front();
        }
        Ok(self.reader.pass_on(Some((&self.group.name, &self.consumer.text))))
    }

    /// Acknowledges the oldest fetched entry (CEG-4). False when another member has claimed and delivered it (CEO-11).
    async fn take_oldest(&mut self) -> Result<bool, Error> {
        let Some(oldest) = self.reader.fetched.front() else { return Ok(true) };
        let (command, fetched_at) = (self.xack(&oldest.stream, &[oldest.id]), oldest.at);
        let mut repeated = mem::replace(&mut self.acknowledgement_unanswered, true);
        let count: u64 = match self.reader.link.call_once(&command).await {
            Err(error) if error.is_transient() => {
                repeated = true;
                self.reader.link.call_once(&command).await?
            }
            count => count?,
        };
        self.acknowledgement_unanswered = false;
        // A repeated XACK counts none if the first one arrived. That is the only cause while nobody can have claimed.
        Ok(count > 0 || (repeated && self.claim_min_idle.is_none_or(|idle| fetched_at.elapsed() < idle)))
    }

    pub(super) async fn acknowledge(&mut self, stream: &str, id: EntryId) -> Result<(), Error> {
        let command = self.xack(stream, &[id]);
        Ok(self.reader.link.call(&command).await?)
    }

    /// Own pending entries come first (CEG-10), then idle ones (CEG-6), then new ones.
    async fn fetch(&mut self, mut block: Duration) -> Result<(), Error> {
        let second_try = mem::take(&mut self.read_unanswered);
        if second_try {
            self.backlog = self.last_read.clone();
        }
        while self.reader.fetched.is_empty() && self.fetch_own().await? {}
        if let Some(idle) = self.claim_min_idle {
            if !self.scanned_since_read && Instant::now() >= self.next_claims {
                self.scanned_since_read = true;
                self.claims = from_the_beginning(&self.reader);
                self.next_claims = Instant::now() + (idle / 2).min(LONGEST_BLOCK);
            }
            while self.reader.fetched.is_empty() && self.claim(idle).await? {}
            block = block.min(self.next_claims.saturating_duration_since(Instant::now()));
        }
        if !self.reader.fetched.is_empty() {
            return Ok(());
        }
        match self.fetch_new(block).await {
            Err(Error::Redis(error)) if error.is_transient() && !second_try => Box::pin(self.fetch(block)).await,
            fetched => fetched,
        }
    }

    async fn fetch_new(&mut self, block: Duration) -> Result<(), Error> {
        let mut read = self.reader.with_streams(self.xreadgroup(), block);
        read.arg(vec![">"; self.last_read.len()]);
        (self.read_unanswered, self.scanned_since_read) = (true, false);
        let entries = reply::read(self.reader.link.call_once(&read).await?)?;
        self.read_unanswered = false;
        for (stream, entry) in entries {
            self.last_read.insert(stream.clone(), entry.id);
            self.reader.keep(stream, entry, false);
        }
        Ok(())
    }

    /// Reads one page of the backlog. False when there is none left.
    async fn fetch_own(&mut self) -> Result<bool, Error> {
        let Some((stream, after)) = first(&self.backlog) else { return Ok(false) };
        let page = self.own_page(&stream, after).await?;
        match page.last() {
            Some(last) => {
                self.last_read.insert(stream.clone(), last.id);
                self.backlog.insert(stream.clone(), last.id)
            }
            None => self.backlog.remove(&stream),
        };
        page.into_iter().for_each(|entry| self.reader.keep(stream.clone(), entry, true));
        Ok(true)
    }

    /// Reads this consumer's pending entries after an id, and acknowledges those that were deleted (CEG-8).
    async fn own_page(&mut self, stream: &str, after: EntryId) -> Result<Vec<Entry>, Error> {
        let mut read = self.xreadgroup();
        read.arg("COUNT").arg(self.reader.prefetch).arg(&["STREAMS", stream, &after.to_string()]);
        let page: Vec<_> = reply::read(self.reader.link.call(&read).await?)?.into_iter().map(|read| read.1).collect();
        let deleted: Vec<_> = page.iter().filter(|entry| entry.fields.is_none()).map(|entry| entry.id).collect();
        if !deleted.is_empty() {
            let command = self.xack(stream, &deleted);
            self.reader.link.call::<()>(&command).await?;
        }
        Ok(page)
    }

    /// Claims one page of idle entries. False when the scan is over.
    async fn claim(&mut self, idle: Duration) -> Result<bool, Error> {
        let Some((stream, from)) = first(&self.claims) else { return Ok(false) };
        let mut claim = cmd("XAUTOCLAIM");
        claim.arg(&[&stream, &self.group.name, &self.consumer.text, &idle.as_millis().to_string(), &from.to_string()]);
        let (cursor, entries) =
            reply::pair(self.reader.link.call(claim.arg("COUNT").arg(self.reader.prefetch)).await?)?;
        let (deleted, entries): (Vec<_>, _) = reply::list(entries)?.into_iter().partition(|entry| *entry == Value::Nil);
        if !deleted.is_empty() {
            // Redis 7 forgets a deleted entry by itself. Redis 6.2 makes it ours, and does not say which it is.
            let mut after = EntryId::default();
            while let Some(last) = self.own_page(&stream, after).await?.last() {
                after = last.id;
            }
        }
        for entry in entries {
            self.reader.keep(stream.clone(), reply::entry(entry)?, true);
        }
        match reply::id(cursor)? {
            end if end == EntryId::default() => self.claims.remove(&stream),
            cursor => self.claims.insert(stream, cursor),
        };
        Ok(true)
    }

    /// CEG-9. Only this consumer's own reads give it entries, and a cancelled one has closed its connection. So none
    /// comes between the look and the removal.
    pub(super) async fn leave(mut self) -> Result<(), Error> {
        if self.group.consumer.is_some() {
            return Ok(());
        }
        let (group, consumer) = (self.group.name.as_str(), self.consumer.text.as_str());
        for stream in &self.reader.streams() {
            let link = &mut self.reader.link;
            let pending = link.call(cmd("XPENDING").arg(&[stream, group, "-", "+", "1", consumer])).await?;
            if reply::list(pending)?.is_empty() {
                link.call::<()>(cmd("XGROUP").arg(&["DELCONSUMER", stream, group, consumer])).await?;
            }
        }
        Ok(())
    }

    fn xreadgroup(&self) -> Cmd {
        cmd("XREADGROUP").arg("GROUP").arg(&self.group.name).arg(&self.consumer.text).take()
    }

    fn xack(&self, stream: &str, ids: &[EntryId]) -> Cmd {
        cmd("XACK").arg(stream).arg(&self.group.name).arg(ids.iter().map(EntryId::to_string).collect::<Vec<_>>()).take()
    }
}

fn from_the_beginning(reader: &Reader) -> Cursors {
    reader.streams().into_iter().map(|stream| (stream, EntryId::default())).collect()
}

fn first(cursors: &Cursors) -> Option<(String, EntryId)> {
    cursors.first_key_value().map(|(stream, id)| (stream.clone(), *id))
}
