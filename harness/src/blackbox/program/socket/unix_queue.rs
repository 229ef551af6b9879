//! How much waits in the program's end of a unix socket. `/proc/net` does not show that.
//!
//! Linux lets a process borrow a descriptor of its own child, as it lets a debugger. The copy is closed again at once.
//! Where that is not allowed, as in some containers, the queue is not known.

use std::fs::{self, File};
use std::os::fd::{OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use crate::blackbox::program::Installation;

pub(super) struct Queue {
    process: OwnedFd,
    descriptor: RawFd,
    inode: u64,
}

impl Queue {
    pub(super) fn find(installation: &Installation) -> Option<Self> {
        let inode = receiving_socket(&installation.input_path())?;
        let target = PathBuf::from(format!("socket:[{inode}]"));
        installation.descendants.ids().find_map(|id| {
            let mut files = fs::read_dir(format!("/proc/{id}/fd")).ok()?.flatten();
            let file = files.find(|file| fs::read_link(file.path()).is_ok_and(|link| link == target))?;
            let process = pidfd_open(Pid::from_raw(id.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
            Some(Self { process, descriptor: file.file_name().to_str()?.parse().ok()?, inode })
        })
    }

    /// The unread bytes of a stream, or the length of the next datagram.
    pub(super) fn bytes(&self) -> Option<usize> {
        let socket = File::from(pidfd_getfd(&self.process, self.descriptor, PidfdGetfdFlags::empty()).ok()?);
        // The program may have closed the socket, and used its number again.
        if socket.metadata().ok()?.ino() != self.inode {
            return None;
        }
        rustix::io::ioctl_fionread(&socket).ok()?.try_into().ok()
    }
}

/// The inode of the socket that has this address and is no listener. None if there are several, since only one is ours.
fn receiving_socket(path: &Path) -> Option<u64> {
    const LISTENING: &str = "00010000";
    let table = fs::read("/proc/self/net/unix").ok()?;
    let mut inodes = Vec::new();
    for line in table.split(|byte| *byte == b'\n') {
        let Some(columns) = line.strip_suffix(path.as_os_str().as_bytes()) else { continue };
        let columns = Vec::from_iter(str::from_utf8(columns).ok()?.split_whitespace());
        if let [_, _, _, flags, _, _, inode] = columns[..]
            && flags != LISTENING
        {
            inodes.push(inode.parse().ok()?);
        }
    }
    if let [only] = inodes[..] { Some(only) } else { None }
}
