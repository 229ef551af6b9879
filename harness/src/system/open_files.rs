//! The limit on this process's open files, which is the only bound on a subject's connections.

#[cfg(unix)]
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpStream;

#[cfg(unix)]
pub(crate) fn limit() -> Option<u64> {
    getrlimit(Resource::Nofile).current
}

/// The usual soft limits, 1,024 and 256, are too low for a sink with a connection for each stream. Subjects inherit the
/// new one.
#[cfg(unix)]
pub(crate) fn raise_limit() {
    /// Some programs start slowly under a far higher limit. macOS may refuse more than the second.
    const WANTED: [u64; 2] = [65_536, 10_240];
    let Rlimit { current: Some(current), maximum } = getrlimit(Resource::Nofile) else { return };
    for wanted in WANTED {
        let wanted = wanted.min(maximum.unwrap_or(u64::MAX));
        if current >= wanted || setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok() {
            return;
        }
    }
}

/// The limit, if this new socket has left only the few files that it takes to end a scenario. A new file gets the lowest
/// free number, so its number says how many are open, for all the jobs of this process together.
#[cfg(unix)]
pub(crate) fn nearly_reached_by(socket: &TcpStream) -> Option<u64> {
    use std::os::fd::AsRawFd;

    const SPARE_FILES: u64 = 32;
    let limit = limit()?;
    let open = u64::try_from(socket.as_raw_fd()).ok()?;
    (open + SPARE_FILES.min(limit / 8) >= limit).then_some(limit)
}

#[cfg(not(unix))]
pub(crate) fn limit() -> Option<u64> {
    None
}

#[cfg(not(unix))]
pub(crate) fn raise_limit() {}

#[cfg(not(unix))]
pub(crate) fn nearly_reached_by(_: &TcpStream) -> Option<u64> {
    None
}
