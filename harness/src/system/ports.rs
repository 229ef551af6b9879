//! Ports on this machine: reserving one, and finding one for a program that cannot be handed a bound socket.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::net::{TcpListener, TcpSocket};

/// Free ports come from here. That is below the range that systems choose from, even with the 10,000 that a cluster node
/// adds for its bus.
const FIRST_PORT: u16 = 10_000;
const PORTS: u32 = 10_000;

/// A port of loopback that is ours and refuses connections. With 0 the system chooses it.
pub(crate) fn reserve(port: u16) -> io::Result<TcpSocket> {
    reserve_address((Ipv4Addr::LOCALHOST, port).into())
}

pub(crate) fn reserve_address(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    // The port may still have connections in TIME_WAIT when it is bound again. On Windows this flag would mean sharing
    // the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    // While the flag is set, Linux lets another program listen on the port, such as Docker when it publishes one.
    socket.set_reuseaddr(false)?;
    Ok(socket)
}

/// Listens on a reserved port. It can be reserved again while its connections are still closing.
pub(crate) fn listen(socket: TcpSocket) -> io::Result<TcpListener> {
    socket.set_reuseaddr(cfg!(unix))?;
    socket.listen(1024)
}

/// A port that is free now, as is each port that lies one of `offsets` above it. Another process may still take it first.
/// This process goes round the range, so it does not choose a port that it has just given out.
pub(crate) fn free_port(offsets: &[u16]) -> io::Result<u16> {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| fastrand::u32(..PORTS).into());
    for _ in 0..1000 {
        let port = FIRST_PORT + (NEXT.fetch_add(1, Ordering::Relaxed) % PORTS) as u16;
        match reserve(port).and_then(|_| offsets.iter().try_for_each(|offset| reserve(port + offset).map(drop))) {
            Ok(()) => return Ok(port),
            Err(error) if matches!(error.kind(), io::ErrorKind::AddrInUse | io::ErrorKind::PermissionDenied) => {}
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("none is free"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn no_other_listener_gets_a_reserved_port() {
        let socket = reserve(0).unwrap();
        let address = socket.local_addr().unwrap();
        assert!(TcpListener::bind(address).await.is_err());
        assert_eq!(listen(socket).unwrap().local_addr().unwrap(), address);
    }
}
