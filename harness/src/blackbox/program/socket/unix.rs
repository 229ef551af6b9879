//! Events for a unix socket, which may take a stream or datagrams.

use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::sync::Arc;

use super::{Link, discard_replies};
use crate::blackbox::program::Installation;

pub(super) async fn connect(installation: &Arc<Installation>, line_length: usize) -> io::Result<Box<dyn Link>> {
    let path = &installation.input_path();
    let far_end = FarEnd::new(installation);
    if let Ok(stream) = tokio::net::UnixStream::connect(path).await {
        return Ok(Box::new(Stream { stream: stream.into_std()?, far_end, was_reset: false }));
    }
    let socket = UnixDatagram::unbound()?;
    socket.connect(path)?;
    socket.set_nonblocking(true)?;
    let limit = std::fs::read_to_string("/proc/sys/net/unix/max_dgram_qlen").unwrap_or_default();
    let capacity = limit.trim().parse::<usize>().ok().map(|limit| (limit + 1) * line_length);
    Ok(Box::new(Datagrams { socket, far_end, capacity }))
}

/// The program's end of the socket.
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux shows the queue"))]
struct FarEnd {
    installation: Arc<Installation>,
    #[cfg(target_os = "linux")]
    queue: Option<super::unix_queue::Queue>,
    /// Whether the last question had an answer.
    is_shown: bool,
}

impl FarEnd {
    fn new(installation: &Arc<Installation>) -> Self {
        Self {
            installation: installation.clone(),
            #[cfg(target_os = "linux")]
            queue: None,
            is_shown: false,
        }
    }

    /// The unread bytes of a stream, or the length of the next datagram.
    #[cfg(target_os = "linux")]
    fn bytes(&mut self) -> Option<usize> {
        if !self.is_shown {
            self.queue = super::unix_queue::Queue::find(&self.installation);
        }
        let bytes = self.queue.as_ref().and_then(|queue| queue.bytes());
        self.is_shown = bytes.is_some();
        bytes
    }

    #[cfg(not(target_os = "linux"))]
    fn bytes(&mut self) -> Option<usize> {
        None
    }
}

struct Stream {
    stream: UnixStream,
    far_end: FarEnd,
    /// The system reports a reset only once.
    was_reset: bool,
}

impl Stream {
    fn note_reset<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        self.was_reset |= result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::ConnectionReset);
        result
    }

    fn has_ended(&mut self) -> io::Result<bool> {
        let has_ended = discard_replies(&mut self.stream);
        self.note_reset(has_ended)
    }
}

impl Link for Stream {
    fn send(&mut self, line: &[u8]) -> io::Result<usize> {
        let sent = self.stream.write(line);
        self.note_reset(sent)
    }

    fn check(&mut self) -> io::Result<()> {
        self.has_ended().map(drop)
    }

    /// Linux resets a stream that is closed with bytes unread. So one that is closed and not reset was read to its end.
    fn unread(&mut self) -> Option<usize> {
        if let Some(bytes) = self.far_end.bytes() {
            return Some(bytes);
        }
        // An empty write tells a closed socket from one whose owner only sends no more.
        let is_closed = self.has_ended().ok()? && self.send(&[]).is_err() && self.has_ended().ok()?;
        (cfg!(target_os = "linux") && is_closed && !self.was_reset).then_some(0)
    }

    fn shows_queue(&self) -> bool {
        self.far_end.is_shown
    }

    fn finish(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Write);
    }
}

/// Unlike UDP, these are never dropped: a full socket makes the sender wait.
struct Datagrams {
    socket: UnixDatagram,
    far_end: FarEnd,
    /// The most bytes that the program's socket can hold.
    capacity: Option<usize>,
}

impl Link for Datagrams {
    fn send(&mut self, line: &[u8]) -> io::Result<usize> {
        self.socket.send(line)
    }

    fn check(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn unread(&mut self) -> Option<usize> {
        self.far_end.bytes().filter(|bytes| *bytes == 0).or(self.capacity)
    }

    fn shows_queue(&self) -> bool {
        self.far_end.is_shown
    }
}
