//! Noticing that the machine is so busy that a timeout says nothing about the program.
//!
//! A task wakes at short intervals, on the threads that run the taps, and notes how late it is.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

const INTERVAL: Duration = Duration::from_millis(100);
/// Clients time out after a few seconds. So twenty intervals must not take this much longer than they should.
const INTERVALS: u32 = 20;
const TOO_LATE: Duration = Duration::from_secs(3);

pub(super) struct Overload {
    has_happened: Arc<AtomicBool>,
    _task: JoinSet<()>,
}

impl Overload {
    pub(super) fn watch() -> Self {
        let has_happened = Arc::<AtomicBool>::default();
        let mut task = JoinSet::new();
        task.spawn(note_lateness(has_happened.clone()));
        Self { has_happened, _task: task }
    }

    pub(super) fn has_happened(&self) -> bool {
        self.has_happened.load(Ordering::Relaxed)
    }
}

/// Whether many more threads want a processor than there are. Only Linux shows that.
pub(super) fn has_long_queue() -> bool {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let runnable = load.split([' ', '/']).nth(3).and_then(|count| count.parse::<usize>().ok());
    runnable > Some(2 * std::thread::available_parallelism().map_or(2, usize::from))
}

async fn note_lateness(has_happened: Arc<AtomicBool>) {
    loop {
        let began = Instant::now();
        for intervals in 1..=INTERVALS {
            tokio::time::sleep(INTERVAL).await;
            if began.elapsed() > intervals * INTERVAL + TOO_LATE {
                return has_happened.store(true, Ordering::Relaxed);
            }
        }
    }
}
