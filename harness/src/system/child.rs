//! Child processes that cannot outlive their owner, and the last lines of their logs.

use std::collections::VecDeque;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use regex::Regex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

use super::processes::{ProcessGroup, Signal};
use crate::model::escape::{excerpt, printable};
use crate::model::redact::redact;

/// A process in a group of its own. Dropping it kills the whole group.
pub(crate) struct Child {
    process: tokio::process::Child,
    id: u32,
    log: Log,
    drains: Vec<JoinHandle<()>>,
    group: ProcessGroup,
    _watchdog: Option<tokio::process::Child>,
}

impl Child {
    /// Starts a program with no input, and logs all that it prints.
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self::spawn_with_open_input(command)?.0)
    }

    /// [`Child::spawn`] for a program that may end when its input does.
    pub(crate) fn spawn_with_open_input(command: &mut Command) -> io::Result<(Self, ChildStdin)> {
        let (mut child, input, output) = Self::spawn_piped(command)?;
        child.drains.push(child.log.drain(output));
        Ok((child, input))
    }

    /// Starts a program to talk to, and logs its standard error.
    pub(crate) fn spawn_piped(command: &mut Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        Self::spawn_with_log(command, Log::default())
    }

    /// [`Child::spawn_piped`] with a log that several lives of a program share.
    pub(crate) fn spawn_with_log(command: &mut Command, log: Log) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let (child, input, output) = Self::spawn_with_input(command.stdin(Stdio::piped()), log)?;
        Ok((child, input.ok_or_else(no_pipes)?, output))
    }

    /// The same with the standard input that the command already has. It is returned only if it is piped.
    pub(crate) fn spawn_with_input(
        command: &mut Command,
        log: Log,
    ) -> io::Result<(Self, Option<ChildStdin>, ChildStdout)> {
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        super::processes::mark_with_run(command);
        let mut process = command.spawn()?;
        let id = process.id().ok_or_else(no_pipes)?;
        let input = process.stdin.take();
        let output = process.stdout.take().ok_or_else(no_pipes)?;
        let drains = vec![log.drain(process.stderr.take().ok_or_else(no_pipes)?)];
        Ok((Self { process, id, log, drains, group: ProcessGroup::led_by(id), _watchdog: watchdog(id) }, input, output))
    }

    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    pub(crate) fn log(&self) -> &Log {
        &self.log
    }

    pub(crate) fn group(&self) -> ProcessGroup {
        self.group.clone()
    }

    /// Waits for the process alone. It can be cancelled and called again.
    pub(crate) async fn exited(&mut self) -> io::Result<ExitStatus> {
        self.process.wait().await
    }

    /// Waits for the process to end, and for its last output to reach the log.
    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.process.wait().await?;
        for drain in self.drains.iter_mut().filter(|drain| !drain.is_finished()) {
            // A grandchild may hold the pipe open.
            let _ = tokio::time::timeout(Duration::from_millis(200), drain).await;
        }
        Ok(status)
    }

    /// Kills the group, and waits until the process is gone.
    pub(crate) async fn kill(&mut self) {
        self.group.signal_once(Signal::Kill);
        let _ = self.process.kill().await;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.group.signal_once(Signal::Kill);
        self.drains.iter().for_each(JoinHandle::abort);
    }
}

fn no_pipes() -> io::Error {
    io::Error::other("the process has no pipes")
}

/// Starts a shell that joins a process group and kills the group when sinkcheck dies, even from SIGKILL. While the
/// shell lives, the system cannot reuse the group id, so killing the group never hits an unrelated process. None if
/// there is no shell.
#[cfg(unix)]
fn watchdog(group: u32) -> Option<tokio::process::Child> {
    /// Nothing is written to this pipe, so a read from it ends only when this process exits.
    static EXIT_PIPE: std::sync::OnceLock<(io::PipeReader, io::PipeWriter)> = std::sync::OnceLock::new();
    let pipe = io::pipe().ok()?;
    let exit_pipe = EXIT_PIPE.get_or_init(|| pipe).0.try_clone().ok()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "trap '' HUP INT QUIT TERM; read line; kill -KILL 0", "sinkcheck-watchdog"]).current_dir("/");
    shell.stdin(exit_pipe).stdout(Stdio::null()).stderr(Stdio::null()).process_group(group as i32).spawn().ok()
}

#[cfg(not(unix))]
fn watchdog(_group: u32) -> Option<tokio::process::Child> {
    None
}

/// The end of what a process has printed, in bounded memory.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Tail>>);

#[derive(Default)]
struct Tail {
    kept: VecDeque<u8>,
    total: u64,
    /// Set if lines are also printed as they come: the start of a line whose end has not come.
    unprinted: Option<Vec<u8>>,
}

impl Log {
    const KEPT_BYTES: usize = 16 << 10;
    const FIRST_LINES: usize = 8;
    const LAST_LINES: usize = 20;
    const FLOOD_BYTES: u64 = 1 << 20;

    /// A live log also prints its lines on standard error.
    pub(crate) fn new(is_live: bool) -> Self {
        Self(Arc::new(Mutex::new(Tail { unprinted: is_live.then(Vec::new), ..Tail::default() })))
    }

    fn lock(&self) -> MutexGuard<'_, Tail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn drain(&self, mut pipe: impl AsyncRead + Send + Unpin + 'static) -> JoinHandle<()> {
        let log = self.clone();
        tokio::spawn(async move {
            let mut chunk = vec![0; Self::KEPT_BYTES];
            while let Ok(read @ 1..) = pipe.read(&mut chunk).await {
                log.push(&chunk[..read]);
            }
        })
    }

    pub(crate) fn push(&self, bytes: &[u8]) {
        let mut tail = self.lock();
        if let Some(unprinted) = &mut tail.unprinted {
            unprinted.extend_from_slice(bytes);
            let whole = if unprinted.len() > Self::KEPT_BYTES {
                unprinted.len()
            } else {
                memchr::memrchr(b'\n', unprinted).map_or(0, |at| at + 1)
            };
            for line in String::from_utf8_lossy(&Vec::from_iter(unprinted.drain(..whole))).lines() {
                super::note(&format!("log: {}", printable(&line.replace('\t', "    "))));
            }
        }
        tail.total += bytes.len() as u64;
        tail.kept.extend(&bytes[bytes.len().saturating_sub(Self::KEPT_BYTES)..]);
        let surplus = tail.kept.len().saturating_sub(Self::KEPT_BYTES);
        tail.kept.drain(..surplus);
    }

    pub(crate) fn clear(&self) {
        let mut tail = self.lock();
        *tail = Tail { unprinted: tail.unprinted.take(), ..Tail::default() };
    }

    /// A message, if the process has printed far more than anyone could read.
    pub(crate) fn flood(&self) -> Option<String> {
        let total = self.lock().total;
        (total > Self::FLOOD_BYTES).then(|| format!("flooded its log with {} MiB; only the end is kept", total >> 20))
    }

    /// The last lines, safe to print. The first few lines are included too, since many stack traces start with their
    /// cause.
    pub(crate) fn lines(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(self.lock().kept.make_contiguous()).into_owned();
        // Escaped, a program's colours would bury its words.
        static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("a valid pattern"));
        let text = COLOUR.replace_all(&text, "");
        let mut lines: Vec<_> = text.lines().map(|line| excerpt(&redact(line).replace('\t', "    "), 300)).collect();
        let flood = self.flood().map(|flood| format!("(the process {flood})"));
        let left_out = Self::FIRST_LINES..lines.len().saturating_sub(Self::LAST_LINES);
        if flood.is_some() {
            lines.splice(..left_out.end, flood);
        } else if left_out.len() > 1 {
            lines.splice(left_out.clone(), [format!("({} lines left out)", left_out.len())]);
        }
        lines
    }
}
