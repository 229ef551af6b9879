//! Judging the entries that a sink has already written. `audit` only reads from the server.
//!
//! The reference's `Decoder` checks the rules about a single entry. This module checks those that need several entries.

mod findings;
mod ids;
mod repeats;
mod results;
mod stream;
mod summary;
mod tally;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use sinkcheck_reference::cdc::{DecodeError, Decoder, Settings};
use sinkcheck_reference::connection::{Endpoint, Error};

use findings::{AuditedStream, Findings, Status};
pub(crate) use ids::{after_entity, has_open_key, may_change_key};
use repeats::RecentEntries;
pub(crate) use results::Results;
use stream::StreamJudge;

use crate::tools::streams::{Cursor, Id, Page, StreamReader};

const POLL: Duration = Duration::from_millis(200);
const RESCAN: Duration = Duration::from_secs(2);

/// Called for each broken rule as soon as it is found, with the stream's key and the entry's id.
pub(crate) type OnBrokenRule<'a> = &'a mut dyn FnMut(&[u8], Id, &DecodeError);

pub(crate) struct Audit {
    reader: StreamReader,
    /// The decoder for the settings of `--config`, if there are any.
    given: Option<Decoder>,
    /// Whether the user named the streams. Then each is judged, whatever it holds.
    named: bool,
    /// The streams that have not been read yet. Only their keys take memory.
    waiting: BTreeSet<Vec<u8>>,
    open: BTreeMap<Vec<u8>, Box<OpenStream>>,
    recent: RecentEntries,
    /// Why the server is unreachable. No further stream is tried then, because each would wait just as long.
    outage: Option<String>,
    /// Why the last search for new streams failed.
    scan_error: Option<Error>,
}

struct OpenStream {
    cursor: Cursor,
    judge: StreamJudge,
    error: Option<Error>,
    /// Whether its end has been reached at least once.
    is_read: bool,
}

impl Audit {
    /// Without `settings` the layout is inferred. Without `names` the streams are found with `SCAN`.
    pub(crate) async fn connect(
        endpoint: &Endpoint,
        settings: Option<&Settings>,
        names: &[String],
    ) -> Result<Self, Error> {
        let mut audit = Self {
            reader: StreamReader::connect(endpoint, names.is_empty()).await?,
            given: settings.map(Decoder::new),
            named: !names.is_empty(),
            waiting: names.iter().map(|name| name.as_str().into()).collect(),
            open: BTreeMap::new(),
            recent: RecentEntries::default(),
            outage: None,
            scan_error: None,
        };
        if !audit.named {
            audit.scan().await?;
        }
        Ok(audit)
    }

    async fn scan(&mut self) -> Result<(), Error> {
        let keys = self.reader.scan().await?;
        self.waiting.extend(keys.into_iter().filter(|key| !self.open.contains_key(key)));
        Ok(())
    }

    /// False when no stream is waiting.
    fn open_next(&mut self) -> bool {
        let Some(key) = self.waiting.pop_first() else { return false };
        let (cursor, judge) = (self.reader.cursor(), StreamJudge::new(self.given.as_ref()));
        self.open.insert(key, Box::new(OpenStream { cursor, judge, error: None, is_read: false }));
        true
    }

    /// Judges the streams one at a time, so that only `results` grows with their number.
    pub(crate) async fn read_once(&mut self, results: &mut Results) {
        while self.open_next() {
            self.catch_up(&mut |_, _, _| {}).await;
            self.close(results);
        }
    }

    /// Judges each open stream from its cursor to its end.
    async fn catch_up(&mut self, on_broken_rule: OnBrokenRule<'_>) {
        let (named, recent) = (self.named, &mut self.recent);
        for (key, stream) in &mut self.open {
            let OpenStream { cursor, judge, error, is_read } = &mut **stream;
            if error.is_some() || !named && judge.is_foreign() {
                continue;
            }
            if let Some(cause) = &self.outage {
                *error = Some(Error::Lost(format!("not read, because of an earlier error: {cause}")));
                continue;
            }
            let mut visit = |page: &Page| {
                judge.recognise(page);
                let is_ours = named || judge.is_recognised();
                let mut on_broken_rule = |id, error: &DecodeError| {
                    if is_ours {
                        on_broken_rule(key, id, error);
                    }
                };
                judge.page(key, page, recent, &mut on_broken_rule);
                named || !judge.is_foreign()
            };
            *error = self.reader.read(key, cursor, &mut visit).await.err();
            *is_read |= error.is_none();
            let is_outage =
                |error: &&Error| error.is_transient() || matches!(error.code(), Some("LOADING" | "CLUSTERDOWN"));
            self.outage = error.as_ref().filter(is_outage).map(Error::to_string);
        }
    }

    /// Judges new entries and new streams as they come. It ends only when nothing more can be read.
    pub(crate) async fn follow(&mut self, on_broken_rule: OnBrokenRule<'_>) {
        let (mut scan_due, mut failed_scans) = (Instant::now() + RESCAN, 0);
        while failed_scans <= 5 {
            while self.open_next() {}
            self.catch_up(on_broken_rule).await;
            if self.outage.is_some() || self.named && self.open.values().all(|stream| stream.error.is_some()) {
                break;
            }
            tokio::time::sleep(POLL).await;
            let now = Instant::now();
            if now >= scan_due && !self.named {
                self.scan_error = async {
                    self.reader.refresh().await?;
                    self.scan().await
                }
                .await
                .err();
                failed_scans = if self.scan_error.is_some() { failed_scans + 1 } else { 0 };
                // A large keyspace is scanned for a twentieth of the time at most.
                scan_due = now + RESCAN.max(now.elapsed() * 20);
            }
        }
    }

    /// Adds the remaining streams to `results`, read or not. So it also works after `read_once` or `follow` was
    /// cancelled.
    pub(crate) fn finish(mut self, results: &mut Results) {
        self.close(results);
        while self.open_next() {
            self.close(results);
        }
        self.scan_error.iter().for_each(|error| results.add_scan_error(error));
    }

    fn close(&mut self, results: &mut Results) {
        while let Some((key, stream)) = self.open.pop_first() {
            let (is_ours, findings) = (self.named || stream.judge.is_recognised(), stream.judge.finish());
            let status = match (stream.error, findings.entries) {
                (Some(error), _) => Status::Unread(error.to_string()),
                _ if !stream.is_read => Status::Unread("the audit was stopped before the end of this stream".into()),
                (None, 0) if self.named => Status::Unread("there is no such stream, or it is empty".into()),
                (None, 0) => Status::Skipped("it is empty"),
                _ if is_ours => Status::Judged,
                _ => Status::Skipped("its entries do not look like cdc entries; name the stream to judge it anyway"),
            };
            results.add(&AuditedStream { key, findings: if is_ours { findings } else { Findings::default() }, status });
        }
    }
}
