//! Moving bytes between the sockets and the tap's state.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use sinkcheck_reference::connection::Transport;
use tokio::io::{AsyncReadExt, AsyncWriteExt, ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};

use super::state::ProxiedConnection;
use super::{Shared, Upstream};

const MORE_THAN_A_HANDSHAKE: usize = 4096;

type Stream<'a> = Box<dyn Transport + 'a>;

pub(super) async fn accept(listener: TcpListener, shared: Arc<Shared>, server: Arc<dyn Upstream>) {
    loop {
        let mut client = match listener.accept().await {
            Ok((client, _)) => client,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(error) => {
                shared.note_error(format!("the tap cannot accept a connection: {error}"));
                // Out of descriptors, most likely: let some connections end.
                tokio::time::sleep(Duration::from_millis(10)).await;
                continue;
            }
        };
        let Some(id) = shared.update(|state| state.open()) else { continue };
        let (shared, server) = (shared.clone(), shared.read(|state| state.redirect.clone()).unwrap_or(server.clone()));
        tokio::spawn(async move {
            tokio::select! {
                _ = serve(&mut client, id, &shared, &*server) => {}
                () = shared.wait(|state| (!state.links.contains_key(&id)).then_some(())) => {}
            }
            shared.update(|state| state.links.remove(&id));
            if shared.read(|state| state.to_reset.remove(&id)) {
                let _ = client.set_zero_linger();
            }
        });
    }
}

pub(super) async fn serve(client: &mut TcpStream, id: u64, shared: &Shared, server: &dyn Upstream) -> io::Result<()> {
    client.set_nodelay(true)?;
    let noted = |text| shared.update(|state| state.note(id, text));
    let client: Stream<'_> = match shared.read(|state| state.tls_override.clone().or_else(|| state.tls.clone())) {
        Some(tls) => Box::new(tls.accept(client).await.inspect_err(|_| noted("the TLS handshake failed"))?),
        None => Box::new(client),
    };
    let connection = server.connect().await.inspect_err(|error| {
        noted("the tap cannot reach the server");
        shared.note_error(format!("the tap cannot reach the server: {error}"));
    });
    let (from_server, to_server) = tokio::io::split(connection.map_err(io::Error::other)?.into_transport());
    let (from_client, to_client) = tokio::io::split(client);
    let pump = Pump { id, shared, server };
    tokio::join!(
        pump.read_client(from_client),
        pump.write_server(to_server),
        pump.read_server(from_server),
        pump.write_client(to_client),
    );
    Ok(())
}

struct Pump<'a> {
    id: u64,
    shared: &'a Shared,
    server: &'a dyn Upstream,
}

impl Pump<'_> {
    async fn wait<T>(&self, mut ready: impl FnMut(&mut ProxiedConnection) -> Option<T>) -> T {
        self.shared.wait(|state| ready(state.links.get_mut(&self.id)?)).await
    }

    fn mark(&self, mark: fn(&mut ProxiedConnection)) {
        self.shared.update(|state| {
            state.links.get_mut(&self.id).map(mark);
            state.advance(self.id);
        });
    }

    /// Keeps reading after a cut, since closing a socket with unread input would send a TCP reset.
    async fn read_client(&self, mut socket: ReadHalf<Stream<'_>>) {
        let mut chunk = vec![0; 64 << 10];
        while let Ok(read @ 1..) = socket.read(&mut chunk).await {
            self.shared.update(|state| state.on_client_bytes(self.id, &chunk[..read]));
            if let Some(pause) = self.shared.read(|state| state.read_pause.take_if(|_| read > MORE_THAN_A_HANDSHAKE)) {
                tokio::time::sleep(pause).await;
            }
            self.wait(|link| link.can_take_commands().then_some(())).await;
        }
        self.mark(|link| link.client_gone = true);
    }

    async fn read_server(&self, mut socket: ReadHalf<Stream<'_>>) {
        let mut chunk = vec![0; 64 << 10];
        while let Ok(read @ 1..) = socket.read(&mut chunk).await {
            self.shared.update(|state| state.on_server_bytes(self.id, &chunk[..read]));
            self.wait(|link| link.can_take_replies().then_some(())).await;
        }
        self.mark(|link| link.server_gone = true);
    }

    async fn write_server(&self, mut socket: WriteHalf<Stream<'_>>) {
        loop {
            let is_last = |link: &ProxiedConnection| link.client_gone || link.is_closed();
            let take = |link: &mut ProxiedConnection| (link.to_server.split(), std::mem::take(&mut link.outgoing));
            let (bytes, commands) =
                self.wait(|link| (!link.to_server.is_empty() || is_last(link)).then(|| take(link))).await;
            if bytes.is_empty() || !self.is_admitted(&commands).await || send(&mut socket, &bytes).await.is_err() {
                break;
            }
            self.shared.update(|_| ());
        }
        let _ = socket.shutdown().await;
    }

    async fn is_admitted(&self, places: &[usize]) -> bool {
        if !self.server.is_shared() {
            return true;
        }
        let commands: Vec<_> =
            self.shared.read(|state| places.iter().filter_map(|at| state.log.get(*at).cloned()).collect());
        self.server.admit(&commands).await.map_err(|refusal| self.shared.note_error(refusal)).is_ok()
    }

    async fn write_client(&self, mut socket: WriteHalf<Stream<'_>>) {
        loop {
            let is_last = |link: &ProxiedConnection| link.server_gone || link.is_closed();
            let bytes =
                self.wait(|link| (!link.to_client.is_empty() || is_last(link)).then(|| link.to_client.split())).await;
            if bytes.is_empty() {
                break;
            }
            let delay = self.shared.read(|state| state.reply_delay);
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            let sent = match self.shared.read(|state| state.splits_replies) {
                true => send_byte_by_byte(&mut socket, &bytes).await,
                false => send(&mut socket, &bytes).await,
            };
            self.shared.update(|state| sent.map_err(|_| state.close(self.id, "closed by the subject")).ok());
        }
        let _ = socket.shutdown().await;
        self.mark(|link| link.fin_sent = true);
    }
}

async fn send(socket: &mut WriteHalf<Stream<'_>>, bytes: &[u8]) -> io::Result<()> {
    socket.write_all(bytes).await?;
    socket.flush().await
}

async fn send_byte_by_byte(socket: &mut WriteHalf<Stream<'_>>, bytes: &[u8]) -> io::Result<()> {
    // Without a pause the reader would find the bytes together again. A long reply gets at most 100 pauses.
    let pause_every = bytes.len().div_ceil(100);
    for (position, byte) in bytes.iter().enumerate() {
        send(socket, &[*byte]).await?;
        if position % pause_every == 0 {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
    Ok(())
}
