//! Moving bytes between the sockets and the tap's state.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use redis::cmd;
use sinkcheck_reference::connection::{Endpoint, Transport};
use tokio::io::{AsyncReadExt, AsyncWriteExt, ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;

use super::link::{Link, Output};
use super::peers::{self, PEER_ADDRESS};
use super::{Shared, Upstream};
use crate::system::open_files;

const MORE_THAN_A_HANDSHAKE: usize = 4096;

type Stream<'a> = Box<dyn Transport + 'a>;

pub(super) async fn accept(listener: TcpListener, shared: Arc<Shared>, server: Arc<dyn Upstream>) {
    let port = listener.local_addr().map_or(0, |address| address.port());
    loop {
        let mut client = match listener.accept().await {
            Ok((peer, from)) if from.ip() == PEER_ADDRESS => {
                tokio::spawn(peers::pass_on(peer, server.clone()));
                continue;
            }
            Ok((client, _)) => client,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(error) => {
                shared.note_error(format!("the tap cannot accept a connection: {error}"));
                // Out of descriptors, most likely: let some connections end.
                tokio::time::sleep(Duration::from_millis(10)).await;
                continue;
            }
        };
        if let Some(limit) = open_files::nearly_reached_by(&client) {
            shared.note_error(format!(
                "the tap cannot take more connections, because sinkcheck may have only {limit} open files; raise that \
                 with `ulimit -n`, or lower --jobs"
            ));
            continue;
        }
        let id = shared.update(|state| state.open_on(port));
        let server = shared.read(|state| state.redirect.clone()).unwrap_or(server.clone());
        let shared = shared.clone();
        tokio::spawn(async move {
            let _ = serve(&mut client, id, &shared, &*server).await;
            shared.update(|state| state.remove(id));
            if shared.read(|state| state.to_reset.remove(&id)) {
                let _ = client.set_zero_linger();
            }
        });
    }
}

/// Serves a connection until both sides have closed it, or the tap has removed it.
pub(super) async fn serve(client: &mut TcpStream, id: u64, shared: &Shared, server: &dyn Upstream) -> io::Result<()> {
    let Some(waker) = shared.read(|state| Some(state.links.get(&id)?.waker.clone())) else { return Ok(()) };
    let pump = Pump { id, shared, server, waker };
    tokio::select! {
        served = pump.run(client) => served,
        () = pump.removed() => Ok(()),
    }
}

/// The commands with which [`Endpoint::connect`] has prepared the connection, and which `RESET` undoes.
fn sign_in(endpoint: &Endpoint) -> Vec<Vec<u8>> {
    let mut commands = Vec::new();
    if let Some(password) = &endpoint.password {
        commands.push(cmd("AUTH").arg(&endpoint.username).arg(password).get_packed_command());
    }
    if endpoint.database != 0 {
        commands.push(cmd("SELECT").arg(endpoint.database).get_packed_command());
    }
    commands
}

struct Pump<'a> {
    id: u64,
    shared: &'a Shared,
    server: &'a dyn Upstream,
    waker: Arc<Notify>,
}

impl Pump<'_> {
    async fn run(&self, client: &mut TcpStream) -> io::Result<()> {
        client.set_nodelay(true)?;
        let tls = self.shared.read(|state| state.tls_for(self.id));
        let client: Stream<'_> = match tls {
            Some(tls) => self.shake_hands(&tls, client).await?,
            None => Box::new(client),
        };
        let connection = self.server.connect().await.inspect_err(|error| {
            self.note("the tap cannot reach the server");
            self.shared.note_error(format!("the tap cannot reach the server: {error}"));
        });
        let (from_server, to_server) = tokio::io::split(connection.map_err(io::Error::other)?.into_transport());
        let (from_client, to_client) = tokio::io::split(client);
        self.change(|link| link.pairing.sign_in_after_reset(sign_in(self.server.endpoint())));
        tokio::join!(
            self.read_client(from_client),
            self.write_server(to_server),
            self.read_server(from_server),
            self.write_client(to_client),
        );
        Ok(())
    }

    async fn shake_hands<'s>(&self, tls: &TlsAcceptor, client: &'s mut TcpStream) -> io::Result<Stream<'s>> {
        if let Some(cut) = self.shared.update(|state| state.handshake_to_cut.take()) {
            // The client's first message is read, so that the connection ends with a FIN and not a reset.
            let _ = client.read(&mut [0; 4 * MORE_THAN_A_HANDSHAKE]).await;
            self.note("cut by the tap during the TLS handshake");
            let _ = cut.send(());
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        match tls.accept(client).await {
            Ok(stream) => Ok(Box::new(stream)),
            Err(error) => {
                self.note("the TLS handshake failed");
                self.shared.update(|state| state.handshake_failure = Some(error.into()));
                Err(io::ErrorKind::ConnectionAborted.into())
            }
        }
    }

    fn note(&self, text: &'static str) {
        self.shared.update(|state| state.note(self.id, text));
    }

    async fn removed(&self) {
        self.shared.wait_on(&self.waker, |state| (!state.links.contains_key(&self.id)).then_some(())).await;
    }

    async fn wait<T>(&self, mut ready: impl FnMut(&mut Link) -> Option<T>) -> T {
        self.shared.wait_on(&self.waker, |state| ready(state.links.get_mut(&self.id)?)).await
    }

    fn change(&self, change: impl FnOnce(&mut Link)) {
        self.shared.update(|state| {
            state.links.get_mut(&self.id).map(change);
            state.advance(self.id);
        });
    }

    /// Keeps reading after a cut, since closing a socket with unread input would send a TCP reset.
    async fn read_client(&self, mut socket: ReadHalf<Stream<'_>>) {
        let mut chunk = vec![0; 64 << 10];
        while let Ok(read @ 1..) = socket.read(&mut chunk).await {
            self.shared.update(|state| state.on_client_bytes(self.id, &chunk[..read]));
            if read > MORE_THAN_A_HANDSHAKE
                && let Some(pause) = self.shared.read(|state| state.plan.meet_large_read())
            {
                tokio::time::sleep(pause).await;
            }
            self.wait(|link| link.can_take_commands().then_some(())).await;
        }
        self.change(|link| link.client_gone = true);
    }

    async fn read_server(&self, mut socket: ReadHalf<Stream<'_>>) {
        let mut chunk = vec![0; 64 << 10];
        while let Ok(read @ 1..) = socket.read(&mut chunk).await {
            self.shared.update(|state| state.on_server_bytes(self.id, &chunk[..read]));
            self.wait(|link| link.can_take_replies().then_some(())).await;
        }
        self.change(|link| link.server_gone = true);
    }

    async fn write_server(&self, mut socket: WriteHalf<Stream<'_>>) {
        loop {
            let (bytes, commands) = self.wait(Link::take_for_server).await;
            if bytes.is_empty() || !self.is_admitted(&commands).await || send(&mut socket, &bytes).await.is_err() {
                break;
            }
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
            let changed = self.waker.notified();
            match self.wait(Link::take_output).await {
                Output::Send { bytes, is_split } => {
                    let sent = if is_split {
                        send_byte_by_byte(&mut socket, &bytes).await
                    } else {
                        send(&mut socket, &bytes).await
                    };
                    if sent.is_err() {
                        self.shared.update(|state| state.close(self.id, "closed by the subject"));
                    }
                }
                Output::WaitUntil(due) => {
                    if tokio::time::timeout_at(due, changed).await.is_err() {
                        self.change(|_| ());
                    }
                }
                Output::Close => break,
            }
        }
        let _ = socket.shutdown().await;
        self.change(|link| link.fin_sent = true);
    }
}

async fn send(socket: &mut WriteHalf<Stream<'_>>, bytes: &[u8]) -> io::Result<()> {
    socket.write_all(bytes).await?;
    socket.flush().await
}

async fn send_byte_by_byte(socket: &mut WriteHalf<Stream<'_>>, bytes: &[u8]) -> io::Result<()> {
    // Without a pause the reader would find the bytes together again. A long reply gets at most 100 pauses.
    let pause_every = bytes.len().div_ceil(100);
    // On a busy machine each pause is long, and together they would use up the subject's time.
    let last_pause = tokio::time::Instant::now() + Duration::from_millis(200);
    for (position, byte) in bytes.iter().enumerate() {
        send(socket, &[*byte]).await?;
        if position % pause_every == 0 && tokio::time::Instant::now() < last_pause {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
    Ok(())
}
