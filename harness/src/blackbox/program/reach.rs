//! Whether a signal would reach the process that writes to Redis. Behind `docker run` or `ssh` it reaches only a client.
//!
//! Linux shows who holds each end of a connection. Elsewhere this finds nothing.

use std::collections::HashSet;
use std::fs;

use super::proc_net::{self, Entry};

/// True only if the port has a connection, and it is certain that none of these processes holds one to it.
pub(super) fn is_used_only_by_others(port: u16, processes: &[u32]) -> bool {
    let clients_before = clients_of(port);
    if processes.is_empty() || processes.iter().any(|process| may_be_connected(*process, port)) {
        return false;
    }
    // A connection that was closed meanwhile proves nothing.
    !clients_before.is_disjoint(&clients_of(port))
}

/// The ports from which a port of this process is connected to.
fn clients_of(port: u16) -> HashSet<u16> {
    sockets("self").into_iter().filter(|socket| socket.local_port == port).map(|socket| socket.remote_port).collect()
}

fn may_be_connected(process: u32, port: u16) -> bool {
    let files = match fs::read_dir(format!("/proc/{process}/fd")) {
        Ok(files) => files,
        Err(error) => return error.kind() != std::io::ErrorKind::NotFound,
    };
    let targets: HashSet<_> = files.flatten().filter_map(|file| fs::read_link(file.path()).ok()).collect();
    let open = sockets(&process.to_string());
    let mut to_port = open.iter().filter(|socket| socket.remote_port == port);
    to_port.any(|socket| targets.contains(std::path::Path::new(&format!("socket:[{}]", socket.inode))))
}

/// The connections in a process's network namespace.
fn sockets(process: &str) -> Vec<Entry> {
    proc_net::entries(process, "tcp").filter(|socket| socket.is_established).collect()
}

/// Whether the process is in another pid namespace than this one.
pub(super) fn is_in_container(process: u32) -> bool {
    let theirs = fs::read_link(format!("/proc/{process}/ns/pid"));
    theirs.is_ok_and(|theirs| fs::read_link("/proc/self/ns/pid").is_ok_and(|ours| ours != theirs))
}
