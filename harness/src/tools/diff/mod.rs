//! Comparing the streams of a server with a file of changes, or with another server's. `diff` only reads.
//!
//! Both sides become `record`s: `source` makes a file's, and `server` a stream's. This module sends each expected record
//! to the `comparison` of its stream, where `align` pairs it and `compare` judges the pair. A `ledger` counts what is
//! found, and `results` and `summary` lay it out.

mod align;
mod compare;
mod comparison;
mod document_id;
mod file;
mod fingerprint;
mod ledger;
mod record;
mod results;
mod server;
mod source;
mod summary;
#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Read;
use std::sync::Arc;
use std::time::Instant;

use indicatif::ProgressBar;
use sinkcheck_reference::cdc::{Encoder, Entity, Settings};
use sinkcheck_reference::connection::Endpoint;

use align::unpadded;
use comparison::{Actual, Comparison};
use ledger::Ledger;
use record::Record;
pub(crate) use results::incomplete;
use results::{Compared, Moved, Results};
use server::{Feed, Item, Server, Stream};
pub(crate) use summary::summary;

use crate::report::Report;
use crate::tools::input::{Keys, Notes};

type Key = Vec<u8>;

pub(crate) struct Diff {
    /// Those of `--config`, which describe the sink of the actual server.
    settings: Option<Arc<Settings>>,
    /// The streams that the user named. Then no other is compared.
    named: BTreeSet<Key>,
    is_file: bool,
    actual: Actual,
    open: BTreeMap<Key, Open>,
    /// The streams of either side that have been dealt with.
    closed: BTreeSet<Key>,
    /// The actual streams that may hold an entity whose own stream is not there, and then the stream of each entity.
    spare: Vec<Key>,
    holders: Option<HashMap<Vec<u8>, Key>>,
    results: Results,
}

/// A stream of the actual server that is being compared.
struct Open {
    comparison: Result<Comparison, String>,
    stream: Stream,
    is_expected: bool,
    moved: Vec<Moved>,
}

impl Diff {
    /// Without `names` the streams are found with `SCAN`.
    pub(crate) async fn connect(
        actual: &Endpoint,
        settings: Option<Settings>,
        names: &[String],
        progress: ProgressBar,
    ) -> Result<Self, String> {
        let (began, named) = (Instant::now(), BTreeSet::from_iter(names.iter().map(|name| Key::from(name.as_str()))));
        let server = Server::connect(actual, settings.as_ref(), &named).await?;
        let streams = || server.streams.iter().filter_map(|(key, stream)| Some((key, stream.as_ref().ok()?)));
        let ours = || streams().filter(|(_, stream)| stream.is_cdc);
        progress.set_length(ours().map(|(_, stream)| stream.length).sum());
        let spare = ours().map(|(key, _)| key.clone()).collect();
        let (open, closed, holders, results) = Default::default();
        let (settings, actual) = (settings.map(Arc::new), Actual { server, began, progress, read: 0 });
        Ok(Self { settings, named, is_file: false, actual, open, closed, spare, holders, results })
    }

    /// Compares with a file of changes. An error means that the file could not be read to its end.
    pub(crate) async fn with_file(&mut self, source: Box<dyn Read + Send>, keys: Keys) -> Result<(Notes, u64), String> {
        self.is_file = true;
        let settings = self.settings.as_deref().cloned();
        let settings = settings.unwrap_or_else(|| file::assumed_settings(self.actual.server.layout.as_ref()));
        let (mut batches, end) = file::read(source, keys, settings);
        let (mut routes, mut left_out) = (Vec::new(), 0);
        while let Some(batch) = batches.recv().await {
            for record in batch {
                let Some(table) = record.source.as_ref().map(|source| &source.table) else { continue };
                routes.resize(routes.len().max(table.number + 1), None);
                let route = match &mut routes[table.number] {
                    Some(known) => known,
                    unknown => unknown.insert(self.route(table.stream.as_bytes(), &record, None).await),
                };
                match route {
                    Some(key) => self.expect(key, record).await,
                    None => left_out += 1,
                }
            }
        }
        let (notes, changes) = end.await.map_err(|_| "the file's reader stopped".to_owned())??;
        (self.results.left_out, self.results.has_keyless) = (left_out, notes.keyless.is_some());
        for key in Vec::from_iter(self.open.keys().cloned()) {
            self.wait_for_either(&key).await;
            self.close(&key).await;
        }
        self.read_the_rest().await;
        Ok((notes, changes))
    }

    /// Compares with another server. An error means that its streams could not be listed.
    pub(crate) async fn with_server(&mut self, expected: &Endpoint) -> Result<(), String> {
        let mut server = Server::connect(expected, self.settings.as_deref(), &self.named).await?;
        let is_absent = |stream: &Result<Stream, String>| stream.as_ref().is_ok_and(|stream| !stream.exists);
        server.streams.retain(|_, stream| !is_absent(stream));
        self.spare.retain(|key| !server.streams.contains_key(key));
        for (key, stream) in server.streams.clone() {
            let may_be_cdc =
                |stream: &Result<Stream, String>| stream.as_ref().is_ok_and(|own| own.is_cdc) || stream.is_err();
            if !self.named.is_empty()
                || may_be_cdc(&stream)
                || self.actual.server.streams.get(&key).is_some_and(may_be_cdc)
            {
                let mut targets = BTreeSet::new();
                if let Err(cause) = self.with_stream(&mut server, &key, &mut targets).await {
                    targets.iter().for_each(|target| drop(self.open.remove(target)));
                    self.closed.extend(targets);
                    self.results.add_error(&key, cause);
                }
            } else {
                self.results.add_skipped(&key);
            }
            self.closed.insert(key);
        }
        for key in Vec::from_iter(self.open.keys().cloned()) {
            self.close(&key).await;
        }
        self.read_the_rest().await;
        Ok(())
    }

    /// Compares one stream of the expected server. `targets` gets the actual streams that its entities are in.
    async fn with_stream(
        &mut self,
        server: &mut Server,
        key: &[u8],
        targets: &mut BTreeSet<Key>,
    ) -> Result<(), String> {
        let mut feed = server.feed(key).await?;
        let (trimmed, mut routes) = (server.trimmed(&feed.first_seen), HashMap::<Vec<u8>, Key>::new());
        let own = self.is_there(key).then(|| key.to_vec());
        if own.is_some() {
            self.open(key, Some((&feed, trimmed))).await;
            targets.insert(key.to_vec());
        }
        loop {
            match server.next(&mut feed).await? {
                Item::Record(record) => {
                    if own.is_none() && !routes.contains_key(record.entity()) {
                        let target = self.route(key, &record, Some((&feed, trimmed))).await.unwrap_or_default();
                        targets.insert(target.clone());
                        routes.insert(record.entity().to_vec(), target);
                    }
                    let target = own.as_ref().unwrap_or_else(|| &routes[record.entity()]);
                    self.expect(target, record).await;
                }
                Item::Overtaken(more) => {
                    let open = self.open.iter_mut().filter(|(target, _)| targets.contains(*target));
                    open.flat_map(|(_, open)| &mut open.comparison).for_each(|own| own.expected_overtaken(more));
                }
                Item::End if feed.is_extended => break,
                Item::End => {
                    let mut is_behind = false;
                    for target in targets.iter() {
                        is_behind |= self.wait_for_either(target).await;
                    }
                    if !is_behind {
                        break;
                    }
                    server.extend(&mut feed).await?;
                }
            }
        }
        for target in targets.iter() {
            // A stream of several entities may get more from other expected streams.
            if self.holders.iter().flat_map(HashMap::values).filter(|holder| *holder == target).count() < 2 {
                self.close(target).await;
            }
        }
        Ok(())
    }

    fn is_there(&self, key: &[u8]) -> bool {
        self.actual.server.streams.get(key).is_some_and(|stream| !stream.as_ref().is_ok_and(|stream| !stream.exists))
    }

    /// Opens the actual stream for an entity that is expected in `key`. None if that stream is not among those named.
    async fn route(&mut self, key: &[u8], first: &Record, expected: Option<(&Feed, u64)>) -> Option<Key> {
        if !self.is_there(key) && self.holders.is_none() {
            self.holders = Some(self.actual.server.entities(std::mem::take(&mut self.spare)).await);
        }
        let holders = self.holders.as_ref().filter(|_| !self.is_there(key));
        let holder = holders.and_then(|holders| holders.get(&unpadded(first.entity()))).cloned();
        let is_selected = self.named.is_empty() || self.named.contains(key);
        let target = holder.or(is_selected.then(|| key.to_vec()))?;
        let entity = String::from_utf8_lossy(first.entity()).into_owned();
        // A stream that the user names may be an entity's own `streamKey`, which no setting shows.
        let is_wrong = self.settings.as_deref().is_some_and(|settings| match &first.source {
            _ if !self.named.is_empty() => false,
            Some(source) => !source.table.has_open_name,
            None => !is_stream_of(&target, &entity, settings),
        });
        let moved = (target != key).then(|| Moved { entity, from: key.to_vec(), is_wrong });
        self.open(&target, expected).await.moved.extend(moved);
        Some(target)
    }

    /// `expected` is the other server's stream, and how many entries may have been trimmed from it.
    async fn open(&mut self, key: &[u8], expected: Option<(&Feed, u64)>) -> &mut Open {
        if !self.open.contains_key(key) {
            let server = &mut self.actual.server;
            let feed = server.feed(key).await;
            let stream = feed.as_ref().map(|feed| feed.first_seen).unwrap_or_default();
            let trimmed = [expected.map_or(0, |(_, trimmed)| trimmed), server.trimmed(&stream)];
            let ledger = Ledger::new(self.settings.clone(), self.is_file, trimmed);
            let comparison = feed.map(|feed| Comparison::new(feed, expected.map(|(feed, _)| feed), ledger));
            self.open.insert(key.to_vec(), Open { comparison, stream, is_expected: true, moved: Vec::new() });
            server.open = self.open.len();
        }
        self.open.get_mut(key).expect("it has just been opened")
    }

    async fn expect(&mut self, key: &[u8], record: Record) {
        let Some(Open { comparison: state, .. }) = self.open.get_mut(key) else { return };
        let Ok(comparison) = state else { return };
        if let Err(cause) = comparison.expect(record, &mut self.actual).await {
            *state = Err(cause);
        }
    }

    async fn wait_for_either(&mut self, key: &[u8]) -> bool {
        let Some(Open { comparison: state, .. }) = self.open.get_mut(key) else { return false };
        let Ok(comparison) = state else { return false };
        comparison.wait_for_either(&mut self.actual).await.map_err(|cause| *state = Err(cause)).unwrap_or(false)
    }

    async fn close(&mut self, key: &[u8]) {
        let Some(Open { comparison, stream, is_expected, moved }) = self.open.remove(key) else { return };
        self.closed.extend(moved.iter().map(|moved| moved.from.clone()).chain([key.to_vec()]));
        let ledger = async { comparison?.finish(&mut self.actual).await };
        match ledger.await {
            Ok(ledger) => self.results.add(key, Compared { ledger, stream, is_expected, moved }),
            Err(cause) => self.results.add_error(key, cause),
        }
    }

    /// The streams that only the actual server has.
    async fn read_the_rest(&mut self) {
        for (key, stream) in self.actual.server.streams.clone() {
            match stream {
                _ if self.closed.contains(&key) => {}
                Ok(stream) if !stream.exists && self.named.contains(&key) => {
                    self.results.add_error(&key, "there is no such stream on either side".into());
                }
                Ok(stream) if !stream.is_cdc && self.named.is_empty() => self.results.add_skipped(&key),
                _ => {
                    self.open(&key, None).await.is_expected = false;
                    self.close(&key).await;
                }
            }
        }
    }

    /// Adds the results to a report: those of the streams that were read to their end, or failed.
    pub(crate) fn finish(self, report: &mut Report) {
        self.results.finish(self.is_file && self.settings.is_none(), report);
    }
}

/// Whether the settings give this key to an entity. Any dot of its name may end its scope, or none may.
fn is_stream_of(key: &[u8], name: &str, settings: &Settings) -> bool {
    let splits = name.match_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]));
    splits.chain([("", name)]).any(|(scope, collection)| {
        let mut entity = Entity::new(collection, [""; 0]);
        entity.schema = Some(scope.into());
        Encoder::new(settings, &entity).is_ok_and(|encoder| encoder.stream().as_bytes() == key)
    })
}
