//! Judging the entries that a sink has already written, by reading alone.
//!
//! The reference's `Decoder` knows the rules that one entry can show. What takes several entries is here.

mod ids;
mod page;
mod reader;
mod repeats;
pub(crate) mod results;
mod stream;
pub(crate) mod summary;
mod tally;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use sinkcheck_reference::cdc::{DecodeError, Decoder, Settings};
use sinkcheck_reference::connection::{Endpoint, Error};

pub(crate) use page::Id;
use reader::{Cursor, Reader};
use repeats::Recent;
use stream::{Findings, Judge};

const POLL: Duration = Duration::from_millis(200);
const RESCAN: Duration = Duration::from_secs(2);

/// Hears of each broken rule as it is found, with the stream and the entry.
pub(crate) type Announce<'a> = &'a mut dyn FnMut(&[u8], Id, &DecodeError);

pub(crate) struct Audit {
    reader: Reader,
    given: Option<Decoder>,
    /// Whether the user named the streams. Then each is judged, whatever it holds.
    named: bool,
    streams: BTreeMap<Vec<u8>, Stream>,
    recent: Recent,
}

struct Stream {
    cursor: Cursor,
    judge: Judge,
    trouble: Option<Error>,
}

/// What became of one stream.
pub(crate) struct Audited {
    pub(crate) key: Vec<u8>,
    pub(crate) findings: Findings,
    pub(crate) status: Status,
}

#[derive(PartialEq)]
pub(crate) enum Status {
    Judged,
    /// Found by scanning, and empty or another program's.
    Skipped(&'static str),
    /// Not read to its end. The findings are those of what was read.
    Unread(String),
}

impl Audit {
    /// With no settings the layout is inferred, and with no names the streams are found.
    pub(crate) async fn connect(
        endpoint: &Endpoint,
        settings: Option<&Settings>,
        names: &[String],
    ) -> Result<Self, Error> {
        let mut audit = Self {
            reader: Reader::connect(endpoint).await?,
            given: settings.map(Decoder::new),
            named: !names.is_empty(),
            streams: BTreeMap::new(),
            recent: Recent::default(),
        };
        names.iter().for_each(|name| audit.add(name.as_str().into()));
        audit.scan().await?;
        Ok(audit)
    }

    fn add(&mut self, key: Vec<u8>) {
        let new = || Stream { cursor: self.reader.cursor(), judge: Judge::new(self.given.as_ref()), trouble: None };
        self.streams.entry(key).or_insert_with(new);
    }

    async fn scan(&mut self) -> Result<(), Error> {
        if !self.named {
            let keys = self.reader.scan().await?;
            keys.into_iter().for_each(|key| self.add(key));
        }
        Ok(())
    }

    /// Judges each stream from where it was left to its end. False when the server is out of reach.
    pub(crate) async fn catch_up(&mut self, announce: Announce<'_>) -> bool {
        let (named, recent, mut outage) = (self.named, &mut self.recent, None);
        for (key, Stream { cursor, judge, trouble }) in &mut self.streams {
            if trouble.is_some() || !named && judge.is_foreign() {
                continue;
            }
            // Each further stream would wait as long.
            if let Some(cause) = &outage {
                *trouble = Some(Error::Lost(format!("not tried, after: {cause}")));
                continue;
            }
            let mut visit = |page: &page::Page| {
                judge.recognise(page);
                let is_ours = named || judge.is_recognised();
                let mut announce = |id, error: &DecodeError| {
                    if is_ours {
                        announce(key, id, error);
                    }
                };
                page.for_each(|id, fields| judge.entry(key, id, fields, recent, &mut announce));
                named || !judge.is_foreign()
            };
            *trouble = self.reader.read(key, cursor, &mut visit).await.err();
            outage = trouble.as_ref().filter(|error| error.is_transient()).map(Error::to_string);
        }
        outage.is_none()
    }

    /// Judges new entries and new streams as they come. It ends only when nothing more can be read.
    pub(crate) async fn follow(&mut self, announce: Announce<'_>) -> Result<(), Error> {
        let (mut scan_due, mut failed_scans) = (Instant::now() + RESCAN, 0);
        while self.catch_up(announce).await {
            if self.named && self.streams.values().all(|stream| stream.trouble.is_some()) {
                break;
            }
            tokio::time::sleep(POLL).await;
            let now = Instant::now();
            if now >= scan_due && !self.named {
                match self.scan().await {
                    Ok(()) => failed_scans = 0,
                    Err(error) if failed_scans == 5 => return Err(error),
                    Err(_) => {
                        failed_scans += 1;
                        self.reader.refresh().await;
                    }
                }
                // A large keyspace is scanned for a twentieth of the time at most.
                scan_due = now + RESCAN.max(now.elapsed() * 20);
            }
        }
        Ok(())
    }

    pub(crate) fn finish(self) -> Vec<Audited> {
        let finish = |(key, stream): (_, Stream)| {
            let (is_ours, findings) = (self.named || stream.judge.is_recognised(), stream.judge.finish());
            let status = match (stream.trouble, findings.entries) {
                (Some(error), _) => Status::Unread(error.to_string()),
                (None, 0) if self.named => Status::Unread("there is no such stream, or it is empty".into()),
                (None, 0) => Status::Skipped("it is empty"),
                _ if is_ours => Status::Judged,
                _ => Status::Skipped("its entries are not of this contract; name the stream to judge it all the same"),
            };
            Audited { key, findings: if is_ours { findings } else { Findings::default() }, status }
        };
        self.streams.into_iter().map(finish).collect()
    }
}
