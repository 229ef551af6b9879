//! Whether a signal would reach the process that writes to Redis. Behind `docker run` or `ssh` it reaches only a client.
//! And whether the socket at the program's input port is its own.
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

/// True only if a socket of `"tcp"` or `"udp"` listens on the port, and it is certain that none of these processes holds one.
pub(super) fn has_only_other_listeners(protocol: &str, port: u16, processes: impl FnOnce() -> Vec<u32>) -> bool {
    let before = listeners(protocol, port);
    if before.is_empty() {
        return false;
    }
    let processes = processes();
    let may_listen =
        processes.iter().any(|process| held_sockets(*process).is_none_or(|held| !held.is_disjoint(&before)));
    // A socket that was closed meanwhile proves nothing.
    !processes.is_empty() && !may_listen && listeners(protocol, port) == before
}

fn listeners(protocol: &str, port: u16) -> HashSet<u64> {
    let sockets = proc_net::entries("self", protocol);
    sockets.filter(|socket| socket.local_port == port && socket.remote_port == 0).map(|socket| socket.inode).collect()
}

fn may_be_connected(process: u32, port: u16) -> bool {
    let Some(held) = held_sockets(process) else { return true };
    sockets(&process.to_string()).iter().any(|socket| socket.remote_port == port && held.contains(&socket.inode))
}

/// The inodes of a process's sockets. None if it does not show them.
fn held_sockets(process: u32) -> Option<HashSet<u64>> {
    let files = match fs::read_dir(format!("/proc/{process}/fd")) {
        Ok(files) => files,
        Err(error) => return (error.kind() == std::io::ErrorKind::NotFound).then(HashSet::new),
    };
    let mut inodes = HashSet::new();
    for file in files.flatten() {
        match fs::read_link(file.path()) {
            Ok(target) => inodes.extend(socket_inode(&target.to_string_lossy())),
            // The file has been closed meanwhile.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {}
            Err(_) => return None,
        }
    }
    Some(inodes)
}

fn socket_inode(target: &str) -> Option<u64> {
    target.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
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
