//! The connections of other servers. A server that announces its tap's port gets its replicas and Sentinels through that
//! tap. They are passed on as they are: no fault meets them, and nothing is recorded.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use tokio::net::TcpStream;

use super::Upstream;

/// The address from which our servers connect to each other. It is on loopback, and no program uses it by default.
pub(crate) const PEER_ADDRESS: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 77);

pub(super) async fn pass_on(mut peer: TcpStream, server: Arc<dyn Upstream>) -> io::Result<()> {
    peer.set_nodelay(true)?;
    let mut server = server.connect().await.map_err(io::Error::other)?.into_transport();
    tokio::io::copy_bidirectional(&mut peer, &mut server).await.map(drop)
}
