//! Timing a process, and `redis-cli` for the Redis that it runs against.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::servers::Redis;

/// A comparison runs each side this many times and takes the best time, because the other runs had a busier machine.
pub(crate) const ROUNDS: usize = 5;

pub(crate) fn sinkcheck(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("SINKCHECK").unwrap_or(env!("CARGO_BIN_EXE_sinkcheck").into()));
    command.args(arguments);
    command
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// User and system time, in seconds. Like the peak of memory, it is known on Linux only.
    pub(crate) processor: Option<f64>,
    peak_kib: Option<u64>,
}

impl Cost {
    /// Runs a command that must succeed, and discards its output.
    pub(crate) fn of(command: &mut Command) -> Self {
        Self::with_status(command, 0)
    }

    /// The same for a command that must exit with this status.
    pub(crate) fn with_status(command: &mut Command, expected: i32) -> Self {
        Self::try_with_status(command, expected).unwrap_or_else(|cause| panic!("{cause}"))
    }

    pub(crate) fn try_with_status(command: &mut Command, expected: i32) -> Result<Self, String> {
        let (used, start, ended) = (processor_time_of_children(), Instant::now(), AtomicBool::new(false));
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let child = child.map_err(|error| format!("cannot start {command:?}: {error}"))?;
        let status = format!("/proc/{}/status", child.id());
        std::thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let mut peak = None;
                while !ended.load(Ordering::Relaxed) {
                    std::thread::sleep(Duration::from_millis(20));
                    peak = peak.max(high_water_mark(&status));
                }
                peak
            });
            let (output, seconds) = (child.wait_with_output(), start.elapsed().as_secs_f64());
            ended.store(true, Ordering::Relaxed);
            let output = output.expect("the child can be waited for");
            if output.status.code() != Some(expected) {
                let log = String::from_utf8_lossy(&output.stderr);
                return Err(format!(
                    "{command:?} should exit with {expected}, and ended with {}: {log}",
                    output.status
                ));
            }
            let processor = processor_time_of_children().zip(used).map(|(now, before)| now - before);
            Ok(Self { seconds, processor, peak_kib: watcher.join().expect("the watcher does not panic") })
        })
    }

    /// The best time and the worst memory of each side, over alternating runs.
    pub(crate) fn best<const N: usize>(mut turn: impl FnMut() -> [Self; N]) -> [Self; N] {
        let mut best = turn();
        for _ in 1..ROUNDS {
            for (best, cost) in best.iter_mut().zip(turn()) {
                let processor = best.processor.zip(cost.processor).map(|(best, own)| best.min(own));
                *best = Self {
                    seconds: best.seconds.min(cost.seconds),
                    processor,
                    peak_kib: best.peak_kib.max(cost.peak_kib),
                };
            }
        }
        best
    }

    pub(crate) fn processor_time(self) -> String {
        self.processor.map_or("not measured".into(), |seconds| format!("{seconds:.2} s"))
    }

    pub(crate) fn memory(self) -> String {
        self.peak_kib.map_or("not measured".into(), |kib| format!("{:.1} MB", kib as f64 * 1024.0 / 1e6))
    }
}

/// Of the children that have been waited for: `cutime` and `cstime`, which are in hundredths of a second.
fn processor_time_of_children() -> Option<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(13).take(2).map(|ticks| ticks.parse::<f64>().ok());
    Some(ticks.sum::<Option<f64>>()? / 100.0)
}

fn high_water_mark(status: &str) -> Option<u64> {
    let status = std::fs::read_to_string(status).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// A table row: the cost of some work, and of ten times as much.
pub(crate) fn print_growth(work: &str, small: Cost, large: Cost) {
    let (times, growth) = (format!("{:.2} s, {:.2} s", small.seconds, large.seconds), large.seconds / small.seconds);
    println!("| {work} | {times} | {growth:.1}x | {}, {} |", small.memory(), large.memory());
}

pub(crate) const GROWTH_HEADER: &str = "\n| Work | Time | Growth | Peak memory |\n|---|---|---|---|";

pub(crate) fn redis_cli(redis: &Redis, arguments: &[&str]) -> Command {
    let mut command = Command::new("redis-cli");
    command.args(["-p", &redis.port.to_string()]).args(arguments);
    command
}

/// Empties the server, and returns how many entries it held.
pub(crate) fn drain(redis: &Redis) -> u64 {
    let script = "local n = 0 for _, key in ipairs(redis.call('KEYS', '*')) do n = n + redis.call('XLEN', key) end \
                  redis.call('FLUSHALL') return n";
    let output = redis_cli(redis, &["EVAL", script, "0"]).output().expect("redis-cli is on the PATH");
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("the script gives a number")
}

/// A file for `--config`.
pub(crate) fn config(settings: &str) -> (tempfile::NamedTempFile, String) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, settings).expect("the file can be written");
    let path = file.path().to_string_lossy().into_owned();
    (file, path)
}
