//! One server or cluster of a comparison: its streams as they were when `diff` began, and their entries on demand.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use sinkcheck_reference::cdc::{Decoder, Keep, Settings};
use sinkcheck_reference::connection::{Endpoint, Error};

use super::align::unpadded;
use super::record::{Place, Record, Recorder};
use crate::tools::streams::{Cursor, Id, Page, StreamInfo, StreamReader};

/// The pages of all streams that are read side by side take about this much.
const BUFFERED_BYTES: usize = 8 << 20;

pub(super) struct Server {
    reader: StreamReader,
    /// For messages.
    name: String,
    settings: Option<Settings>,
    pub(super) streams: BTreeMap<Vec<u8>, Result<Stream, String>>,
    /// The layout of the first stream that holds cdc entries.
    pub(super) layout: Option<Decoder>,
    /// Why the server is unreachable. Nothing more is tried then, because each attempt would wait just as long.
    outage: Option<String>,
    /// How many streams are being read.
    pub(super) open: usize,
}

/// A stream at one moment. One that does not exist is empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Stream {
    pub(super) exists: bool,
    pub(super) length: u64,
    span: Option<(Id, Id)>,
    /// Whether its first or last entry is a cdc entry.
    pub(super) is_cdc: bool,
    /// How many entries may have been trimmed from its start. Redis 6 does not say.
    pub(super) trimmed: Option<u64>,
}

impl Stream {
    fn of(info: &StreamInfo, is_cdc: bool) -> Self {
        // At least one entry went by `XDEL`, which no sink sends.
        let trimmed = info.removed.map(|removed| removed.saturating_sub(info.has_deletions.into()));
        Self { exists: true, length: info.length, span: info.span, is_cdc, trimmed }
    }

    /// When its last entry was added, in epoch milliseconds.
    pub(super) fn last_written(&self) -> u64 {
        self.span.map_or(0, |(_, last)| last.ms)
    }
}

/// Reads one stream, a page at a time.
pub(super) struct Feed {
    key: Vec<u8>,
    cursor: Cursor,
    recorder: Recorder,
    page: VecDeque<Record>,
    /// The stream when `diff` began, and when it was last looked at.
    pub(super) first_seen: Stream,
    last_seen: Stream,
    /// The id of the last entry that was read, and of the last one to read.
    reached: Option<Id>,
    end: Option<Id>,
    pub(super) is_extended: bool,
}

#[allow(clippy::large_enum_variant, reason = "nearly every item is a record, and a box would cost an allocation each")]
pub(super) enum Item {
    Record(Record),
    /// Trimming has overtaken the reader, and has removed this many more entries.
    Overtaken(u64),
    End,
}

impl Server {
    /// Without `names` the streams are found with `SCAN`.
    pub(super) async fn connect(
        endpoint: &Endpoint,
        settings: Option<&Settings>,
        names: &BTreeSet<Vec<u8>>,
    ) -> Result<Self, String> {
        let failed = |error| format!("{endpoint}: {error}");
        let reader = StreamReader::connect(endpoint, names.is_empty()).await.map_err(failed)?;
        let keys =
            if names.is_empty() { reader.scan().await.map_err(failed)? } else { names.iter().cloned().collect() };
        let (name, settings, streams) = (endpoint.to_string(), settings.cloned(), BTreeMap::new());
        let mut server = Self { reader, name, settings, streams, layout: None, outage: None, open: 0 };
        for key in keys {
            let stream = server.look(&key, &mut server.reader.cursor()).await;
            server.streams.insert(key, stream);
        }
        Ok(server)
    }

    async fn look(&mut self, key: &[u8], cursor: &mut Cursor) -> Result<Stream, String> {
        self.check_outage()?;
        let Some(info) = self.reader.info(key, cursor).await.map_err(|error| self.failed(&error))? else {
            return Ok(Stream::default());
        };
        let layout = info.ends.iter().find_map(|fields| Decoder::infer(fields));
        let stream = Stream::of(&info, layout.is_some());
        self.layout = self.layout.take().or(layout);
        Ok(stream)
    }

    fn check_outage(&self) -> Result<(), String> {
        self.outage.as_ref().map_or(Ok(()), |cause| Err(format!("not read, because of an earlier error: {cause}")))
    }

    fn failed(&mut self, error: &Error) -> String {
        let message = format!("{}: {error}", self.name);
        if error.is_transient() || matches!(error.code(), Some("LOADING" | "CLUSTERDOWN")) {
            self.outage = Some(message.clone());
        }
        message
    }

    /// How many entries may have been trimmed from a stream's start. If Redis does not say, the settings do.
    pub(super) fn trimmed(&self, stream: &Stream) -> u64 {
        stream.trimmed.unwrap_or_else(|| match self.settings.as_ref().and_then(Settings::trim).map(|trim| trim.keep) {
            Some(Keep::Entries(kept)) if stream.length < kept => 0,
            Some(_) if stream.exists => u64::MAX / 2,
            _ => 0,
        })
    }

    pub(super) async fn feed(&mut self, key: &[u8]) -> Result<Feed, String> {
        let mut cursor = self.reader.cursor();
        // `SCAN` can miss a key that moves between the nodes of a cluster.
        let stream = match self.streams.get(key) {
            Some(stream) => stream.clone()?,
            None => self.look(key, &mut cursor).await?,
        };
        Ok(Feed {
            key: key.to_vec(),
            cursor,
            recorder: Recorder::new(self.settings.as_ref()),
            page: VecDeque::new(),
            first_seen: stream,
            last_seen: stream,
            reached: None,
            end: stream.span.map(|(_, last)| last),
            is_extended: false,
        })
    }

    /// Lets the feed go on to what has been appended since `diff` began.
    pub(super) async fn extend(&mut self, feed: &mut Feed) -> Result<(), String> {
        let stream = self.look(&feed.key, &mut feed.cursor).await?;
        (feed.end, feed.is_extended) = (feed.end.max(stream.span.map(|(_, last)| last)), true);
        Ok(())
    }

    pub(super) async fn next(&mut self, feed: &mut Feed) -> Result<Item, String> {
        loop {
            if let Some(record) = feed.page.pop_front() {
                return Ok(Item::Record(record));
            }
            if feed.reached >= feed.end {
                return Ok(Item::End);
            }
            if !self.fetch(feed).await? {
                return self.overtaken(feed).await.map(Item::Overtaken);
            }
        }
    }

    /// Reads a page that starts at the last entry read. False if that entry is gone, and so perhaps later ones.
    async fn fetch(&mut self, feed: &mut Feed) -> Result<bool, String> {
        self.check_outage()?;
        let Feed { key, cursor, recorder, page, first_seen, last_seen, reached, end, .. } = feed;
        let (from, late_after) = (*reached, first_seen.span.map(|(_, last)| last));
        let (mut first, mut is_beyond_end) = (None, false);
        cursor.one_page(from.unwrap_or_default(), BUFFERED_BYTES / self.open.max(1));
        let mut visit = |part: &Page| {
            part.for_each(|id, fields| {
                first.get_or_insert(id);
                is_beyond_end = Some(id) > *end;
                if Some(id) > *reached && !is_beyond_end {
                    let mut record = recorder.record(fields, Place::Entry(id));
                    (record.is_late, *reached) = (Some(id) > late_after, Some(id));
                    page.push_back(record);
                }
            });
            true
        };
        self.reader.read(key, cursor, &mut visit).await.map_err(|error| self.failed(&error))?;
        // The last entry may have been deleted meanwhile.
        if is_beyond_end || *reached == from {
            *end = *reached;
        }
        Ok(from.or(last_seen.span.map(|(first, _)| first)).is_none_or(|wanted| first == Some(wanted)))
    }

    async fn overtaken(&mut self, feed: &mut Feed) -> Result<u64, String> {
        let stream = self.look(&feed.key, &mut feed.cursor).await?;
        let (before, now) = (self.trimmed(&feed.last_seen), self.trimmed(&stream));
        if now <= before && (stream.trimmed.is_some() || now == 0) {
            return Err(format!("{}: the stream was deleted or changed while it was read", self.name));
        }
        feed.last_seen = stream;
        Ok(now - before)
    }

    /// For each entity, which of these streams holds most of its entries. This reads them all.
    pub(super) async fn entities(&mut self, keys: Vec<Vec<u8>>) -> HashMap<Vec<u8>, Vec<u8>> {
        let mut best = HashMap::<Vec<u8>, (u64, Vec<u8>)>::new();
        for key in keys {
            // An error shows when the stream itself is compared.
            let Ok(mut feed) = self.feed(&key).await else { continue };
            let mut counts = HashMap::<Vec<u8>, u64>::new();
            while let Ok(item @ (Item::Record(_) | Item::Overtaken(_))) = self.next(&mut feed).await {
                let Item::Record(record) = item else { continue };
                match counts.get_mut(record.entity()) {
                    Some(count) => *count += 1,
                    None => drop(counts.insert(record.entity().to_vec(), 1)),
                }
            }
            for (entity, count) in counts {
                let known = best.entry(unpadded(&entity)).or_default();
                if count > known.0 {
                    *known = (count, key.clone());
                }
            }
        }
        best.into_iter().filter(|(entity, _)| !entity.is_empty()).map(|(entity, (_, key))| (entity, key)).collect()
    }
}
