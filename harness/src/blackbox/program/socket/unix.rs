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
        return Ok(Box::new(Stream { stream: stream.into_std()?, far_end }));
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
}

impl Link for Stream {
    fn send(&mut self, line: &[u8]) -> io::Result<usize> {
        self.stream.write(line)
    }

    fn check(&mut self) -> io::Result<()> {
        discard_replies(&mut self.stream).map(drop)
    }

    fn unread(&mut self) -> Option<usize> {
        self.far_end.bytes()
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
