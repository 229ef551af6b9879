//! The sockets that Linux lists in `/proc/net`. Elsewhere the lists are empty.

use std::fs::File;
use std::io::{BufRead, BufReader};

/// A TCP or UDP socket. A TCP connection on loopback is listed twice, once for each end.
pub(super) struct Entry {
    pub(super) local_port: u16,
    pub(super) remote_port: u16,
    pub(super) is_established: bool,
    /// The bytes that the other end's system has not confirmed.
    pub(super) unsent: usize,
    /// The bytes that the owner has not read. For UDP it is the memory that they take.
    pub(super) unread: usize,
    pub(super) inode: u64,
    /// For UDP: how many datagrams found no room.
    pub(super) drops: u64,
}

/// The sockets of `"tcp"` or `"udp"` in a process's network namespace. The lists are read only as far as needed.
pub(super) fn entries(process: &str, protocol: &str) -> impl Iterator<Item = Entry> + use<> {
    let tables = ["", "6"].map(|version| format!("/proc/{process}/net/{protocol}{version}"));
    let files = tables.into_iter().filter_map(|table| File::open(table).ok());
    files.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok)).filter_map(|line| parse(&line))
}

fn parse(line: &str) -> Option<Entry> {
    const ESTABLISHED: &str = "01";
    let columns = Vec::from_iter(line.split_ascii_whitespace().take(13));
    let [_, local, remote, state, queues, _, _, _, _, inode, ..] = columns[..] else { return None };
    let (unsent, unread) = queues.split_once(':')?;
    Some(Entry {
        local_port: port_of(local)?,
        remote_port: port_of(remote)?,
        is_established: state == ESTABLISHED,
        unsent: usize::from_str_radix(unsent, 16).ok()?,
        unread: usize::from_str_radix(unread, 16).ok()?,
        inode: inode.parse().ok()?,
        drops: columns.get(12).and_then(|drops| drops.parse().ok()).unwrap_or(0),
    })
}

fn port_of(address: &str) -> Option<u16> {
    u16::from_str_radix(address.rsplit_once(':')?.1, 16).ok()
}
