//! Reads the streams of one server or cluster into a side, each as it was when `diff` began.

use std::collections::BTreeMap;
use std::sync::Arc;

use indicatif::ProgressBar;
use sinkcheck_reference::cdc::{Decoder, Keep, Settings};
use sinkcheck_reference::connection::{Endpoint, Error};

use super::debezium::{self, Events};
use super::file::Sink;
use super::prepared::{Guess, Prepared};
use super::side::{Key, Options, Side, Trimmed};
use crate::tools::streams::{Fields, Id, Page, StreamInfo, StreamReader};

/// More entries than any stream has, and few enough to add up.
const ANY_NUMBER: u64 = 1 << 48;

pub(super) struct Server<'a> {
    pub(super) side: Side,
    pub(super) sink: Sink,
    reader: StreamReader,
    events: Events<'a>,
    /// For messages.
    name: String,
    streams: BTreeMap<Key, Stream>,
    /// Why the server is unreachable. Nothing more is tried then, because each attempt would wait just as long.
    outage: Option<String>,
    progress: ProgressBar,
}

/// A stream at one moment. One that does not exist is empty.
#[derive(Clone, Copy, Default)]
struct Stream {
    exists: bool,
    length: u64,
    first: Option<Id>,
    last: Option<Id>,
    /// How many entries were trimmed from its start. Redis 6 does not say.
    removed: Option<u64>,
    /// Whether its first or last entry is a change.
    has_changes: bool,
}

impl<'a> Server<'a> {
    /// Looks at the named streams, or else at all that `SCAN` finds.
    pub(super) async fn connect(
        endpoint: &Endpoint,
        options: Arc<Options>,
        events: Events<'a>,
        progress: ProgressBar,
    ) -> Result<Self, String> {
        let mut keys = Vec::from_iter(options.named.iter().cloned());
        let reader =
            StreamReader::connect(endpoint, keys.is_empty()).await.map_err(|error| format!("{endpoint}: {error}"))?;
        if keys.is_empty() {
            keys = reader.scan().await.map_err(|error| format!("{endpoint}: {error}"))?;
        }
        let mut server = Self {
            side: Side::new(options, false),
            sink: Sink::default(),
            reader,
            events,
            name: endpoint.to_string(),
            streams: BTreeMap::new(),
            outage: None,
            progress,
        };
        for key in keys {
            server.find(&key).await;
        }
        Ok(server)
    }

    /// Looks at a stream, unless it is known. `SCAN` can miss a key that moves between the nodes of a cluster.
    pub(super) async fn find(&mut self, key: &[u8]) {
        if self.side.streams.contains_key(key) {
            return;
        }
        match self.look(key).await {
            Ok(stream) => {
                self.remember(key, stream);
                self.side.held(key).is_unread = stream.length > 0;
            }
            Err(cause) => self.side.held(key).error = Some(cause),
        }
    }

    /// When any of these streams last got an entry, in epoch milliseconds.
    pub(super) fn last_written<'k>(&self, keys: impl Iterator<Item = &'k Key>) -> u64 {
        keys.filter_map(|key| self.streams.get(key)?.last).map(|id| id.ms).max().unwrap_or(0)
    }

    /// Reads the streams that have not been read, and are wanted. `is_wanted` is told whether one's ends hold changes.
    pub(super) async fn read(&mut self, is_wanted: impl Fn(&Key, bool) -> bool) {
        let mut wanted = self.streams.clone();
        wanted.retain(|key, stream| self.side.streams[key].is_unread && is_wanted(key, stream.has_changes));
        self.progress.inc_length(wanted.values().map(|stream| stream.length).sum());
        for (key, stream) in wanted {
            self.side.held(&key).is_unread = false;
            self.side.held(&key).error = self.read_whole(&key, stream).await.err();
        }
    }

    /// Reads what has been appended to a stream since it was looked at.
    pub(super) async fn extend(&mut self, key: &[u8]) {
        let held = self.side.held(key);
        if held.error.is_none() && !held.is_unread {
            self.side.held(key).error = self.read_new(key).await.err();
        }
    }

    async fn read_whole(&mut self, key: &[u8], stream: Stream) -> Result<(), String> {
        let Some(last) = stream.last else { return Ok(()) };
        if self.read_range(key, None, last).await? < stream.length {
            let now = self.look(key).await?;
            self.forget_trimmed(key, stream, now).await?;
        }
        Ok(())
    }

    async fn read_new(&mut self, key: &[u8]) -> Result<(), String> {
        let known = self.streams.get(key).copied().unwrap_or_default();
        let grown = self.look(key).await?;
        let Some(last) = grown.last.filter(|last| Some(*last) > known.last) else { return Ok(()) };
        self.read_range(key, known.last, last).await?;
        let now = self.look(key).await?;
        if known.last.is_none() && now.first == grown.first {
            self.remember(key, grown);
        } else if now.first.is_none() || now.first > known.last {
            self.forget_trimmed(key, known, now).await?;
        }
        Ok(())
    }

    /// Trimming has overtaken the reader. Only the entries that are still there are sure to have no gap between them.
    async fn forget_trimmed(&mut self, key: &[u8], before: Stream, now: Stream) -> Result<(), String> {
        let has_moved = now.first.is_none() || now.first > before.first;
        if !now.exists || !has_moved || now.removed.is_some() && now.removed <= before.removed {
            return Err(format!("{}: the stream was deleted or changed while it was read", self.name));
        }
        self.side.forget_before(key, now.first);
        self.side.held(key).exists = true;
        self.side.held(key).trimmed =
            Trimmed { at_most: now.removed.unwrap_or(ANY_NUMBER), is_guessed: now.removed.is_none() };
        Ok(())
    }

    /// Reads the entries after one id, up to another. Returns how many there were.
    async fn read_range(&mut self, key: &[u8], after: Option<Id>, last: Id) -> Result<u64, String> {
        self.check_outage()?;
        let mut cursor = self.reader.cursor();
        if let Some(id) = after {
            cursor.move_after(id);
        }
        let has_changes = self.streams.get(key).is_none_or(|stream| stream.has_changes);
        let mut range =
            RangeReader { side: &mut self.side, events: &mut self.events, stream: key, has_changes, last, count: 0 };
        let result = self
            .reader
            .read(key, &mut cursor, &mut |page: &Page| {
                let before = range.count;
                range.add_page(page);
                self.progress.inc(range.count - before);
                page.last_id() <= Some(last)
            })
            .await;
        match result {
            Ok(()) => Ok(range.count),
            Err(error) => Err(self.failed(&error)),
        }
    }

    async fn look(&mut self, key: &[u8]) -> Result<Stream, String> {
        self.check_outage()?;
        let info = self.reader.info(key, &mut self.reader.cursor()).await.map_err(|error| self.failed(&error))?;
        Ok(info.map(|info| self.note_ends(key, &info)).unwrap_or_default())
    }

    fn note_ends(&mut self, key: &[u8], info: &StreamInfo) -> Stream {
        let layout = info.ends.iter().find_map(|fields| Decoder::infer(fields));
        let has_events = layout.is_none()
            && info.ends.iter().any(|fields| {
                debezium::is_event(&Vec::from_iter(fields.iter().map(|(name, value)| (&name[..], &value[..]))))
            });
        let has_changes = layout.is_some() || has_events;
        self.side.held(key).has_events |= has_events;
        self.sink.has_events |= has_events;
        self.sink.layout = self.sink.layout.take().or(layout);
        Stream {
            exists: true,
            length: info.length,
            first: info.span.map(|(first, _)| first),
            last: info.span.map(|(_, last)| last),
            // At least one entry went by `XDEL`, which no sink sends.
            removed: info.removed.map(|removed| removed.saturating_sub(info.has_deletions.into())),
            has_changes,
        }
    }

    fn remember(&mut self, key: &[u8], stream: Stream) {
        let at_most = stream.removed.unwrap_or_else(|| {
            match self.side.options.settings.as_ref().and_then(Settings::trim).map(|trim| trim.keep) {
                Some(Keep::Entries(kept)) if stream.length < kept => 0,
                Some(_) if stream.exists => ANY_NUMBER,
                _ => 0,
            }
        });
        let held = self.side.held(key);
        held.exists = stream.exists;
        held.trimmed = Trimmed { at_most, is_guessed: stream.removed.is_none() && at_most > 0 };
        held.hides_trimming = stream.exists && stream.removed.is_none();
        self.streams.insert(key.to_vec(), stream);
    }

    fn check_outage(&self) -> Result<(), String> {
        match &self.outage {
            Some(cause) => Err(format!("not read, because of an earlier error: {cause}")),
            None => Ok(()),
        }
    }

    fn failed(&mut self, error: &Error) -> String {
        let message = format!("{}: {error}", self.name);
        if error.is_transient() || matches!(error.code(), Some("LOADING" | "CLUSTERDOWN")) {
            self.outage = Some(message.clone());
        }
        message
    }
}

/// Adds the entries of one stream to a side, up to the id `last`.
struct RangeReader<'r, 'e> {
    side: &'r mut Side,
    events: &'r mut Events<'e>,
    stream: &'r [u8],
    /// Whether the stream's ends hold changes.
    has_changes: bool,
    last: Id,
    /// How many entries have been added.
    count: u64,
}

impl RangeReader<'_, '_> {
    fn add_page(&mut self, page: &Page) {
        // A second thread helps only where there is JSON to parse.
        match Guess::of(self.side, self.stream, self.has_changes) {
            Some(guess) => page.entries().for_each_prepared(
                |fields, tape| guess.prepare(fields, tape),
                |id, fields, prepared| self.add_entry(id, fields, prepared),
            ),
            None => page.for_each(|id, fields| self.add_entry(id, fields, None)),
        }
    }

    fn add_entry<'a>(&mut self, id: Id, fields: &Fields<'a>, prepared: Option<Prepared<'a>>) {
        if id <= self.last {
            add(self.side, self.events, self.stream, id, fields, prepared.unwrap_or_default());
            self.count += 1;
        }
    }
}

/// Adds an entry in whichever format it has.
pub(super) fn add<'a>(
    side: &mut Side,
    events: &mut Events<'_>,
    stream: &[u8],
    id: Id,
    fields: &Fields<'a>,
    prepared: Prepared<'a>,
) {
    // The format that the stream has shown is tried first.
    let has_events = side.held(stream).has_events;
    let is_added = has_events && events.add(side, stream, id, fields, prepared.event)
        || side.add_cdc(stream, id, fields, prepared.skim)
        || !has_events && events.add(side, stream, id, fields, None);
    if !is_added {
        side.add_other(stream, id, fields, prepared.canonical);
    }
}
