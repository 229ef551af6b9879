//! Events as UDP datagrams, paced so that the program's socket drops none.
//!
//! After a batch, no more go until Linux shows that the socket is empty. If the socket's count of drops rises all the same,
//! because its buffer is small, the link ends and that batch is taken back.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};

use super::Link;
use crate::blackbox::program::proc_net;

/// How many datagrams fill less than half of Linux's usual buffer of 208 KiB, with what it adds to each.
pub(super) fn batch_size(line_length: usize) -> usize {
    ((96 << 10) / (2 * line_length + 1024)).max(1)
}

pub(super) struct Udp {
    socket: UdpSocket,
    port: u16,
    /// The program's sockets when the link was made.
    listeners: Listeners,
    batch_size: usize,
    /// What was sent since the program's socket was last seen empty.
    queued_lines: usize,
    queued_bytes: usize,
    /// How many lines were sent since the count of drops was last seen unchanged.
    unchecked: usize,
    is_broken: bool,
}

/// The sockets on a port. A program may have several, with `SO_REUSEPORT`.
#[derive(Default)]
struct Listeners {
    inodes: Vec<u64>,
    drops: u64,
    has_unread: bool,
}

impl Listeners {
    fn on(port: u16) -> Self {
        let mut listeners = Self::default();
        for entry in proc_net::entries("self", "udp").filter(|entry| entry.local_port == port) {
            listeners.inodes.push(entry.inode);
            listeners.drops += entry.drops;
            listeners.has_unread |= entry.unread > 0;
        }
        listeners.inodes.sort_unstable();
        listeners
    }
}

impl Udp {
    pub(super) fn connect(port: u16, batch_size: usize) -> io::Result<Self> {
        let listeners = Listeners::on(port);
        if listeners.inodes.is_empty() || listeners.has_unread {
            return Err(io::ErrorKind::NotConnected.into());
        }
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.connect((Ipv4Addr::LOCALHOST, port))?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            socket,
            port,
            listeners,
            batch_size,
            queued_lines: 0,
            queued_bytes: 0,
            unchecked: 0,
            is_broken: false,
        })
    }

    fn look(&mut self) -> io::Result<()> {
        let now = Listeners::on(self.port);
        let is_refused = self.socket.take_error()?.is_some();
        self.is_broken |= is_refused || now.inodes != self.listeners.inodes || now.drops != self.listeners.drops;
        if self.is_broken {
            return Err(io::ErrorKind::ConnectionReset.into());
        }
        self.unchecked = 0;
        if !now.has_unread {
            self.queued_lines = 0;
            self.queued_bytes = 0;
        }
        Ok(())
    }
}

impl Link for Udp {
    fn send(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.queued_lines >= self.batch_size {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let sent =
            self.socket.send(line).inspect_err(|error| self.is_broken |= error.kind() != io::ErrorKind::WouldBlock)?;
        self.queued_lines += 1;
        self.queued_bytes += sent;
        self.unchecked += 1;
        Ok(sent)
    }

    fn check(&mut self) -> io::Result<()> {
        if self.queued_lines == 0 { Ok(()) } else { self.look() }
    }

    fn unread(&mut self) -> Option<usize> {
        // What earlier looks have shown holds even if this one fails.
        let _ = self.check();
        Some(self.queued_bytes)
    }

    fn shows_queue(&self) -> bool {
        true
    }

    fn maybe_dropped(&self) -> usize {
        self.unchecked
    }
}
