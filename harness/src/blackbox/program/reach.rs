//! Whether a signal would reach the process that writes to Redis. Behind `docker run` or `ssh` it reaches only a client.
//!
//! Linux shows who holds each end of a connection. Elsewhere this finds nothing.

use std::collections::HashSet;
use std::fs;

/// An open TCP connection, as one of its ends sees it.
struct Socket {
    local_port: u16,
    remote_port: u16,
    inode: String,
}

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
fn sockets(process: &str) -> Vec<Socket> {
    const ESTABLISHED: &str = "01";
    let mut sockets = Vec::new();
    for table in ["tcp", "tcp6"] {
        for line in fs::read_to_string(format!("/proc/{process}/net/{table}")).unwrap_or_default().lines() {
            let columns = Vec::from_iter(line.split_whitespace().take(10));
            if let [_, local, remote, ESTABLISHED, _, _, _, _, _, inode] = columns[..]
                && let Some(local_port) = port_of(local)
                && let Some(remote_port) = port_of(remote)
            {
                sockets.push(Socket { local_port, remote_port, inode: inode.to_owned() });
            }
        }
    }
    sockets
}

fn port_of(address: &str) -> Option<u16> {
    u16::from_str_radix(address.rsplit_once(':')?.1, 16).ok()
}
