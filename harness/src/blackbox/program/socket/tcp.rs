//! Events as lines on a TCP connection. Linux shows the queue at each end of it.

use std::io::{self, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};

use super::{Link, discard_replies};
use crate::blackbox::program::proc_net::{self, Entry};

pub(super) struct Tcp {
    stream: TcpStream,
    our_port: u16,
    their_port: u16,
    shows_queue: bool,
}

impl Tcp {
    pub(super) async fn connect(port: u16) -> io::Result<Self> {
        let stream = tokio::net::TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?.into_std()?;
        stream.set_nodelay(true)?;
        Ok(Self { our_port: stream.local_addr()?.port(), their_port: port, stream, shows_queue: false })
    }
}

impl Link for Tcp {
    fn send(&mut self, line: &[u8]) -> io::Result<usize> {
        self.stream.write(line)
    }

    /// A program that has closed only its own side may go on reading. If it has closed both, the next send fails.
    fn check(&mut self) -> io::Result<()> {
        discard_replies(&mut self.stream).map(drop)
    }

    /// A socket that was closed with nothing unread stays in the list, with an empty queue. Any other is reset, and
    /// both ends leave the list.
    fn unread(&mut self) -> Option<usize> {
        self.shows_queue = false;
        // In this order, bytes that move on between the two looks are counted twice, and not missed.
        let ours = end(self.our_port, self.their_port)?;
        let theirs = end(self.their_port, self.our_port)?;
        self.shows_queue = true;
        Some(ours.unsent + theirs.unread)
    }

    fn shows_queue(&self) -> bool {
        self.shows_queue
    }

    fn finish(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Write);
    }
}

fn end(local_port: u16, remote_port: u16) -> Option<Entry> {
    proc_net::entries("self", "tcp").find(|entry| entry.local_port == local_port && entry.remote_port == remote_port)
}
