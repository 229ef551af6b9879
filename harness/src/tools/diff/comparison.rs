//! One stream of the actual server, read in step with the records that are expected of it.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::align::{ACTUAL, Alignment, EXPECTED};
use super::ledger::Ledger;
use super::record::Record;
use super::server::{Feed, Item, Server};
use crate::system::runtime::now_ms;

/// A live side that is behind has this long from the start of `diff` to catch up.
const GRACE: Duration = Duration::from_secs(2);
/// A stream is live if it was written to this recently, in milliseconds.
const LIVE_MS: u64 = 10_000;
/// With this many records waiting for a side that has no more, that side is not waited for any longer.
const MAX_LEAD: isize = 10_000;

/// The actual server, and what all comparisons with it share.
pub(super) struct Actual {
    pub(super) server: Server,
    pub(super) began: Instant,
    pub(super) progress: ProgressBar,
    pub(super) read: u64,
}

pub(super) struct Comparison {
    feed: Feed,
    alignment: Alignment,
    is_live: bool,
}

impl Comparison {
    /// `expected` is the stream of the other server, if there is one.
    pub(super) fn new(feed: Feed, expected: Option<&Feed>, ledger: Ledger) -> Self {
        let streams = [expected.map(|feed| feed.first_seen).unwrap_or_default(), feed.first_seen];
        let is_live = streams.iter().any(|stream| now_ms().abs_diff(stream.last_written()) < LIVE_MS);
        // Both end at about the same change, so the shorter one starts later.
        let later =
            if expected.is_some() && streams[EXPECTED].length < streams[ACTUAL].length { EXPECTED } else { ACTUAL };
        Self { feed, alignment: Alignment::new(ledger, later), is_live }
    }

    /// Adds an expected record, and reads as many entries as it takes to keep up.
    pub(super) async fn expect(&mut self, record: Record, actual: &mut Actual) -> Result<(), String> {
        self.alignment.push(EXPECTED, record);
        while self.alignment.lead() > 0 && !self.alignment.has_ended(ACTUAL) {
            if self.pull(actual).await? {
                continue;
            }
            self.alignment.pause(ACTUAL);
            if self.feed.is_extended {
                self.alignment.end(ACTUAL);
            } else if self.alignment.lead() > MAX_LEAD {
                self.extend(actual).await?;
            } else {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn expected_overtaken(&mut self, more: u64) {
        self.alignment.restart(EXPECTED, more);
    }

    /// False at the end of the feed.
    async fn pull(&mut self, actual: &mut Actual) -> Result<bool, String> {
        match actual.server.next(&mut self.feed).await? {
            Item::Record(record) => {
                self.alignment.push(ACTUAL, record);
                actual.read += 1;
                if actual.read.is_multiple_of(1024) {
                    actual.progress.set_position(actual.read);
                }
            }
            Item::Overtaken(more) => self.alignment.restart(ACTUAL, more),
            Item::End => return Ok(false),
        }
        Ok(true)
    }

    async fn extend(&mut self, actual: &mut Actual) -> Result<(), String> {
        if self.feed.is_extended { Ok(()) } else { actual.server.extend(&mut self.feed).await }
    }

    /// After the last expected record. If a side is behind, waits a moment and returns true: both may have more then.
    pub(super) async fn wait_for_either(&mut self, actual: &mut Actual) -> Result<bool, String> {
        let mut more = MAX_LEAD;
        while more > 0 && !self.alignment.has_ended(ACTUAL) && self.pull(actual).await? {
            more -= 1;
        }
        if self.alignment.is_level() && more > 0 {
            return Ok(false);
        }
        if self.is_live {
            tokio::time::sleep(GRACE.saturating_sub(actual.began.elapsed())).await;
        }
        self.extend(actual).await.map(|()| true)
    }

    pub(super) async fn finish(mut self, actual: &mut Actual) -> Result<Ledger, String> {
        self.alignment.end(EXPECTED);
        while !self.alignment.has_ended(ACTUAL) && self.pull(actual).await? {}
        Ok(self.alignment.finish())
    }
}
