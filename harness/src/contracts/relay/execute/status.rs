//! The status file. A relay rewrites it every ten seconds, with the counts and the rates of those seconds.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

use super::servers::POLL;
use crate::contracts::relay::action::StatusCounts;
use crate::model::error::{Stop, require};
use crate::model::escape::excerpt;

/// Any interval between these two counts as ten seconds. That is wide enough for a busy machine.
const MIN_INTERVAL: Duration = Duration::from_secs(7);
const MAX_INTERVAL: Duration = Duration::from_secs(16);
/// A file that is written in place is incomplete for a moment.
const MAX_WRITE_TIME: Duration = Duration::from_secs(2);
/// The packages of one step may be split over this many rewrites.
const MAX_REWRITES: usize = 3;

#[derive(Default)]
pub(super) struct StatusFile {
    last: Option<Rewrite>,
}

struct Rewrite {
    status: Value,
    written_at: SystemTime,
}

impl StatusFile {
    /// Adds up the counts of the next rewrites, until they reach `expected`.
    pub(super) async fn wait_for(&mut self, path: &Path, expected: StatusCounts) -> Result<(), Stop> {
        let mut sums = StatusCounts::default();
        for _ in 0..MAX_REWRITES {
            let status = self.next_rewrite(path).await?;
            sums.add(read_counts(&status)?);
            if sums == expected {
                return Ok(());
            }
            if sums.exceeds(expected) {
                break;
            }
        }
        Err(Stop::fail(format!("the status file counts {sums}, but should count {expected}")))
    }

    async fn next_rewrite(&mut self, path: &Path) -> Result<Value, Stop> {
        let status = self.wait_for_change(path).await?;
        let written_at = std::fs::metadata(path).and_then(|metadata| metadata.modified()).map_err(Stop::error)?;
        if let Some(last) = &self.last {
            let interval = written_at.duration_since(last.written_at).unwrap_or_default();
            require!(interval >= MIN_INTERVAL, "the status file was rewritten after {interval:.1?}, not 10s");
        }
        require!(!status["date"].is_null(), "the status file has no `date`: {}", excerpt(&status.to_string(), 300));
        self.last = Some(Rewrite { status: status.clone(), written_at });
        Ok(status)
    }

    async fn wait_for_change(&self, path: &Path) -> Result<Value, Stop> {
        let start = Instant::now();
        let mut invalid_since = None;
        loop {
            // The file is missing before the first write, and may be empty during any write.
            let bytes = std::fs::read(path).unwrap_or_default();
            match serde_json::from_slice::<Value>(&bytes) {
                Ok(status) if self.last.as_ref().is_none_or(|last| last.status != status) => return Ok(status),
                Ok(_) => invalid_since = None,
                Err(_) if bytes.is_empty() => {}
                Err(error) => {
                    let since = invalid_since.get_or_insert_with(Instant::now);
                    let text = excerpt(&String::from_utf8_lossy(&bytes), 200);
                    require!(since.elapsed() < MAX_WRITE_TIME, "the status file is not JSON ({error}): {text}");
                }
            }
            let waited = start.elapsed();
            require!(waited <= MAX_INTERVAL, "the status file was not rewritten in {waited:.0?}");
            tokio::time::sleep(POLL).await;
        }
    }
}

fn read_counts(status: &Value) -> Result<StatusCounts, Stop> {
    Ok(StatusCounts {
        incoming: read_count(status, "in")?,
        outgoing: read_count(status, "out")?,
        dropped: read_count(status, "drop")?,
        deleted: read_count(status, "deleted")?,
    })
}

/// The member `total_NAME`. Fails if the rate, which is the member `NAME`, does not agree with it.
fn read_count(status: &Value, name: &str) -> Result<u64, Stop> {
    let total = format!("total_{name}");
    let rate = read_number(status, name)?;
    let count = read_number(status, &total)?;
    require!(count >= 0.0 && count.fract() == 0.0, "the status file's `{total}` is {count}, which is not a count");
    let possible_rates = count / MAX_INTERVAL.as_secs_f64()..=count / MIN_INTERVAL.as_secs_f64();
    require!(
        possible_rates.contains(&rate),
        "the status file's `{name}` is {rate}, which is not the rate per second for a count of {count} in ten seconds"
    );
    Ok(count as u64)
}

fn read_number(status: &Value, member: &str) -> Result<f64, Stop> {
    status[member].as_f64().ok_or_else(|| {
        Stop::fail(format!("the status file has no number `{member}`: {}", excerpt(&status.to_string(), 300)))
    })
}
