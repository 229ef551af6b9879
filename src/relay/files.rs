//! The pid file and the status file.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use super::{Error, Log};
use crate::json::Ordered;

const STATUS_INTERVAL: Duration = Duration::from_secs(10);

/// Holds the process id until it is dropped.
pub(super) struct PidFile(PathBuf);

impl PidFile {
    pub(super) fn create(path: &Path) -> Result<Self, Error> {
        match replace(path, &std::process::id().to_string()) {
            Ok(()) => Ok(Self(path.to_owned())),
            Err(cause) => Err(Error::File { action: "write the `pid` file", path: path.to_owned(), cause }),
        }
    }
}

impl Drop for PidFile {
    fn drop(&mut self) {
        // The path may be a device, or another relay may have written its own pid there.
        if self.0.is_file() && fs::read_to_string(&self.0).is_ok_and(|text| text == std::process::id().to_string()) {
            let _ = fs::remove_file(&self.0);
        }
    }
}

/// Packages since the start.
#[derive(Default)]
pub(super) struct Counts {
    pub(super) incoming: AtomicU64,
    pub(super) outgoing: AtomicU64,
    pub(super) dropped: AtomicU64,
    pub(super) deleted: AtomicU64,
}

impl Counts {
    pub(super) fn finished(&self) -> u64 {
        self.outgoing.load(Relaxed) + self.dropped.load(Relaxed)
    }
}

/// Rewrites the status file every ten seconds, with the counts of that interval.
pub(super) async fn keep_status(path: Option<&Path>, counts: &Counts, log: &Log) -> Infallible {
    let Some(path) = path else { return std::future::pending().await };
    let counters =
        [("in", &counts.incoming), ("out", &counts.outgoing), ("drop", &counts.dropped), ("deleted", &counts.deleted)];
    let mut earlier = [0; 4];
    loop {
        let start = Instant::now();
        tokio::time::sleep(STATUS_INTERVAL).await;
        let date = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let mut status = Ordered::object([("date", date.into())]);
        for ((name, counter), earlier) in counters.iter().zip(&mut earlier) {
            let count = counter.load(Relaxed) - *earlier;
            *earlier += count;
            status.set(name, Some((count as f64 / start.elapsed().as_secs_f64()).into()));
            status.set(&format!("total_{name}"), Some(count.into()));
        }
        if let Err(error) = replace(path, &status.to_string()) {
            log(&format!("cannot write the `status` file {}: {error}", path.display()));
        }
    }
}

/// Writes a file so that no reader sees half of it. A symbolic link or a device is written in place instead, and so is
/// a file in a folder where no file can be created.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    if fs::symlink_metadata(path).ok().is_none_or(|metadata| metadata.is_file()) {
        let mut draft = path.as_os_str().to_owned();
        draft.push(format!(".{}.tmp", std::process::id()));
        if fs::write(&draft, text).and_then(|()| fs::rename(&draft, path)).is_ok() {
            return Ok(());
        }
        let _ = fs::remove_file(&draft);
    }
    fs::write(path, text)
}
