//! A program's standard input, and which events it has not read from it.
//!
//! The harness keeps the pipe's reading end too. When the program has ended, what can still be read there is exactly
//! what the program never read.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io::{self, PipeReader};

use bytes::{Buf, BytesMut};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout, Command};

use crate::system::child::{Child, Log};

/// More than a pipe can hold.
const REMEMBERED_EVENTS: usize = 100_000;

pub(super) struct Stdin {
    /// None once it is closed.
    writer: Option<ChildStdin>,
    /// None where a pipe cannot be shared in this way.
    reader: Option<PipeReader>,
    /// What the pipe has had no room for.
    waiting: BytesMut,
    /// The last events that were written, oldest first.
    events: VecDeque<u32>,
    /// Every event's line has this length.
    line_length: usize,
}

impl Stdin {
    /// Starts the program with this as its input.
    pub(super) fn spawn(command: &mut Command, log: Log, line_length: usize) -> io::Result<(Child, Self, ChildStdout)> {
        let (writer, reader) = attach_pipe(command)?;
        let (child, piped, stdout) = Child::spawn_with_input(command, log)?;
        let stdin =
            Self { writer: writer.or(piped), reader, waiting: BytesMut::new(), events: VecDeque::new(), line_length };
        Ok((child, stdin, stdout))
    }

    pub(super) fn has_room(&self) -> bool {
        self.writer.is_some() && self.waiting.is_empty()
    }

    pub(super) fn push(&mut self, events: &[usize], lines: &[u8]) {
        self.events.drain(..self.events.len().saturating_sub(REMEMBERED_EVENTS));
        self.events.extend(events.iter().map(|event| *event as u32));
        self.waiting.extend_from_slice(lines);
    }

    /// Writes what is waiting. It can be cancelled and called again.
    pub(super) async fn keep_writing(&mut self) -> Infallible {
        while let Some(writer) = self.writer.as_mut().filter(|_| !self.waiting.is_empty()) {
            let Ok(written) = writer.write(&self.waiting).await else { break };
            self.waiting.advance(written);
        }
        std::future::pending().await
    }

    /// Whether the program is known to have input that it has not read. This only sets the pace.
    pub(super) fn has_unread(&self) -> bool {
        !self.waiting.is_empty() || self.reader.as_ref().is_some_and(has_bytes)
    }

    pub(super) fn close(&mut self) {
        self.writer = None;
    }

    /// The events that the program has not read in full. Its processes must have ended.
    pub(super) fn into_unread(mut self) -> impl Iterator<Item = usize> {
        self.close();
        let left = self.reader.and_then(|mut reader| io::copy(&mut reader, &mut io::sink()).ok());
        let bytes = self.waiting.len() + left.unwrap_or(0) as usize;
        self.events.into_iter().rev().take(bytes.div_ceil(self.line_length)).map(|event| event as usize)
    }
}

#[cfg(unix)]
fn attach_pipe(command: &mut Command) -> io::Result<(Option<ChildStdin>, Option<PipeReader>)> {
    let (reader, writer) = io::pipe()?;
    command.stdin(reader.try_clone()?);
    let writer = ChildStdin::from_std(std::os::fd::OwnedFd::from(writer).into())?;
    Ok((Some(writer), Some(reader)))
}

#[cfg(not(unix))]
fn attach_pipe(command: &mut Command) -> io::Result<(Option<ChildStdin>, Option<PipeReader>)> {
    command.stdin(std::process::Stdio::piped());
    Ok((None, None))
}

#[cfg(unix)]
fn has_bytes(pipe: &PipeReader) -> bool {
    rustix::io::ioctl_fionread(pipe).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
fn has_bytes(_pipe: &PipeReader) -> bool {
    false
}
