//! The tap: a proxy between the subject and a server that records commands, terminates TLS and injects faults.
//!
//! `plan` says when a fault fires, and `state` applies it. `link` is one connection, in which `frames` finds the commands
//! and replies, `pairing` matches them, and `replies` keeps them in order. `sockets` moves the bytes.

mod certificates;
mod frames;
mod history;
mod link;
mod messages;
mod pairing;
mod peers;
mod plan;
mod proxy;
mod record;
mod replies;
mod sockets;
mod stall;
mod state;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::BoxFuture;
use sinkcheck_reference::connection::{Connection, Endpoint, Error};
use tokio::net::TcpSocket;
use tokio::sync::{Notify, oneshot};
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;

pub(crate) use certificates::{Certificates, Identity, PlatformStore};
pub(crate) use history::Watcher;
pub(crate) use peers::PEER_ADDRESS;
pub(crate) use plan::{Effect, FaultKind, MissedFault, Plan, Rule, Schedule, ScheduleRun, SharedPlan};
pub(crate) use proxy::proxy;
pub(crate) use record::{Command, Fate, Focus, show_command, tick};
use state::State;

use crate::system::ports;

/// The server behind a tap.
pub(crate) trait Upstream: Send + Sync {
    /// A connection that is signed in where that is needed, so the subject never learns the user's password.
    fn connect(&self) -> BoxFuture<'_, Result<Connection, Error>>;

    /// How [`Upstream::connect`] signs in. The tap does that again after the subject's `RESET`.
    fn endpoint(&self) -> &Endpoint;

    /// Whether others may use the server, so that [`Upstream::admit`] must check commands first.
    fn is_shared(&self) -> bool;

    /// Returns an error if these commands must not reach the server.
    fn admit<'a>(&'a self, commands: &'a [Command]) -> BoxFuture<'a, Result<(), String>>;
}

/// `--tap-host` and `--tap-bind`.
#[derive(Clone)]
pub(crate) struct TapPlace {
    pub(crate) host: String,
    pub(crate) bind: Ipv4Addr,
}

/// A tap, on a loopback port unless the user says otherwise. Its waits have no limit of their own: bound them with `ScenarioContext::within`.
pub(crate) struct Tap {
    address: SocketAddr,
    /// The name or address by which the subject reaches it.
    host: String,
    server: Arc<dyn Upstream>,
    shared: Arc<Shared>,
    port: Mutex<Option<Port>>,
}

enum Port {
    Accepting(JoinHandle<()>),
    /// Bound but not listening, so that connections are refused and nobody else takes the port.
    Refusing(TcpSocket),
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// Wakes the steps that wait. Each connection has a waker of its own.
    changed: Notify,
}

impl Shared {
    fn read<T>(&self, read: impl FnOnce(&mut State) -> T) -> T {
        read(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn update<T>(&self, update: impl FnOnce(&mut State) -> T) -> T {
        let result = self.read(update);
        self.changed.notify_waiters();
        result
    }

    fn note_error(&self, cause: String) {
        self.update(|state| state.error = state.error.take().or(Some(cause)));
    }

    async fn wait<T>(&self, ready: impl FnMut(&mut State) -> Option<T>) -> T {
        self.wait_on(&self.changed, ready).await
    }

    async fn wait_on<T>(&self, waker: &Notify, mut ready: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = waker.notified();
            if let Some(result) = self.read(&mut ready) {
                return result;
            }
            changed.await;
        }
    }
}

impl Tap {
    pub(crate) fn start(server: Arc<dyn Upstream>) -> io::Result<Self> {
        Self::start_on(ports::reserve(0)?, server)
    }

    /// [`Tap::start`] on a port from [`ports::reserve`].
    pub(crate) fn start_on(socket: TcpSocket, server: Arc<dyn Upstream>) -> io::Result<Self> {
        let address = socket.local_addr()?;
        let tap = Self {
            address,
            host: address.ip().to_string(),
            server,
            shared: Arc::default(),
            port: Mutex::new(Some(Port::Refusing(socket))),
        };
        tap.come_up()?;
        Ok(tap)
    }

    /// Makes this a further port of another tap. The two then have one log and one plan, and every method that
    /// does not speak of a port acts on both. It must not have had a connection of the subject.
    pub(crate) async fn join(&mut self, other: &Self) -> io::Result<()> {
        self.go_down().await?;
        self.shared = other.shared.clone();
        self.come_up()
    }

    /// A new tap for the same server, where a subject outside this machine's loopback can reach it.
    pub(crate) fn moved(&self, place: &TapPlace) -> io::Result<Self> {
        let mut tap = Self::start_on(ports::reserve_address((place.bind, 0).into())?, self.server.clone())?;
        tap.host.clone_from(&place.host);
        let plan = self.shared.read(|state| state.plan.clone());
        tap.shared.update(|state| state.plan = plan);
        Ok(tap)
    }

    /// What the subject is told to connect to, with the port of [`Tap::address`].
    pub(crate) fn host(&self) -> &str {
        &self.host
    }

    /// A failure's trace shows this text at each later connection to this port.
    pub(crate) fn label(&self, text: &'static str) {
        self.shared.update(|state| state.labels.insert(self.address.port(), text));
    }

    /// Adds a line to a failure's trace, for something that has happened to the servers.
    pub(crate) fn note(&self, text: &'static str) {
        self.shared.update(|state| state.note(record::NO_CONNECTION, text));
    }

    /// Prints each command, reply and fault on standard error as it happens.
    pub(crate) fn show_live(&self) {
        self.shared.update(|state| state.is_live = true);
    }

    /// Where it listens.
    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    #[cfg(test)]
    pub(crate) fn commands(&self) -> Vec<Command> {
        self.inspect(<[Command]>::to_vec)
    }

    pub(crate) fn inspect<T>(&self, look: impl FnOnce(&[Command]) -> T) -> T {
        self.shared.read(|state| look(&state.log))
    }

    /// Waits until the commands so far satisfy a condition.
    pub(crate) async fn until(&self, mut holds: impl FnMut(&[Command]) -> bool) {
        self.shared.wait(|state| holds(&state.log).then_some(())).await;
    }

    /// Waits until the server has answered every command that it was given. A blocking read keeps this waiting.
    pub(crate) async fn settled(&self) {
        self.shared.wait(|state| state.is_settled().then_some(())).await;
    }

    /// How many commands the server has yet to answer, if each is a blocking read.
    pub(crate) fn blocking_reads(&self) -> Option<usize> {
        self.shared.read(|state| state.blocking_reads())
    }

    /// Waits until the subject has closed every connection.
    pub(crate) async fn all_disconnected(&self) {
        self.shared.wait(|state| state.links.values().all(|link| link.client_gone).then_some(())).await;
    }

    /// Waits until an [`Effect::Pause`] holds a command.
    pub(crate) async fn paused(&self) {
        self.shared.wait(|state| state.has_paused().then_some(())).await;
    }

    pub(crate) fn resume(&self) {
        self.shared.update(State::resume);
    }

    /// Sets a rule that counts only the commands of this tap.
    pub(crate) fn inject(&self, rule: Rule) {
        self.shared.read(|state| state.plan.add(rule));
    }

    /// Sets a rule, and gives a future that ends when that rule has fired.
    pub(crate) fn inject_and_watch(&self, mut rule: Rule) -> impl Future<Output = ()> + use<> {
        let fired = rule.watch();
        self.inject(rule);
        fired
    }

    /// The same, after closing every connection, so that the rule meets the subject's next one.
    pub(crate) fn cut_all_and_watch(&self, mut rule: Rule) -> impl Future<Output = ()> + use<> {
        let fired = rule.watch();
        self.shared.update(|state| {
            state.close_all();
            state.plan.add(rule);
        });
        fired
    }

    /// New connections go to another server. Open ones stay where they are.
    pub(crate) fn redirect(&self, server: Arc<dyn Upstream>) {
        self.shared.update(|state| state.redirect = Some(server));
    }

    /// How many times a rule has fired on this tap. A sweep's rules and [`Rule::forbid`] do not count.
    pub(crate) fn faults_fired(&self) -> usize {
        self.shared.read(|state| state.fired)
    }

    /// Lets this many more replies pass that [`Effect::LateReply`] holds, now or later.
    pub(crate) fn release(&self, count: usize) {
        self.shared.update(|state| state.release(count));
    }

    /// Ends this tap's rules, and lets paused commands and slow or late replies go on.
    pub(crate) fn heal(&self) {
        self.shared.update(State::heal);
    }

    /// New connections must speak TLS.
    pub(crate) fn require_tls(&self, acceptor: TlsAcceptor) {
        self.shared.update(|state| state.tls = Some(acceptor));
    }

    /// Closes every connection, and the next one in its TLS handshake. The future ends when that has happened.
    pub(crate) fn cut_all_and_next_handshake(&self) -> impl Future<Output = ()> + use<> {
        let (sender, cut) = oneshot::channel();
        self.shared.update(|state| {
            state.close_all();
            state.handshake_to_cut = Some(sender);
        });
        async move { cut.await.unwrap_or_default() }
    }

    /// Why the subject's last TLS handshake failed, if one has.
    pub(crate) fn handshake_failure(&self) -> Option<Arc<io::Error>> {
        self.shared.read(|state| state.handshake_failure.clone())
    }

    /// New connections to this port get this certificate instead, until [`Tap::heal`].
    pub(crate) fn impersonate(&self, acceptor: TlsAcceptor) {
        self.shared.update(|state| state.tls_of_port.insert(self.address.port(), acceptor));
    }

    /// Closes every connection with a FIN, and waits until each FIN has been sent.
    pub(crate) async fn cut_all(&self) {
        self.await_fins(self.shared.update(State::close_all)).await;
    }

    /// The same, except for these connections.
    pub(crate) async fn cut_all_but(&self, spared: &BTreeSet<u64>) {
        self.await_fins(self.shared.update(|state| state.close_where(|id, _| !spared.contains(&id)))).await;
    }

    async fn await_fins(&self, connections: Vec<u64>) {
        for id in connections {
            self.shared.wait(|state| state.links.get(&id).is_none_or(|link| link.fin_sent).then_some(())).await;
        }
    }

    /// Closes every connection to this port and refuses new ones, like a server that has stopped.
    pub(crate) async fn go_down(&self) -> io::Result<()> {
        let port = match self.replace_port(None) {
            Some(Port::Accepting(acceptor)) => {
                acceptor.abort();
                let _ = acceptor.await;
                self.reserve_again().await?
            }
            Some(Port::Refusing(socket)) => socket,
            None => self.reserve_again().await?,
        };
        self.replace_port(Some(Port::Refusing(port)));
        let closed = self.shared.update(|state| state.close_where(|_, link| link.port == self.address.port()));
        self.await_fins(closed).await;
        Ok(())
    }

    /// Retries, because a child process that is being started holds a copy of the listener for a moment.
    async fn reserve_again(&self) -> io::Result<TcpSocket> {
        for _ in 0..200 {
            match ports::reserve_address(self.address) {
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
                reserved => return reserved,
            }
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        ports::reserve_address(self.address)
    }

    /// Accepts connections to this port again.
    pub(crate) fn come_up(&self) -> io::Result<()> {
        let listen = |socket: TcpSocket| {
            io::Result::Ok(tokio::spawn(sockets::accept(
                ports::listen(socket)?,
                self.shared.clone(),
                self.server.clone(),
            )))
        };
        let acceptor = match self.replace_port(None) {
            Some(Port::Accepting(acceptor)) => acceptor,
            Some(Port::Refusing(socket)) => listen(socket)?,
            None => listen(ports::reserve_address(self.address)?)?,
        };
        self.replace_port(Some(Port::Accepting(acceptor)));
        Ok(())
    }

    fn replace_port(&self, port: Option<Port>) -> Option<Port> {
        std::mem::replace(&mut self.port.lock().unwrap_or_else(PoisonError::into_inner), port)
    }

    /// Why the tap stopped serving the subject, if it went past a limit.
    pub(crate) fn exceeded_limit(&self) -> Option<String> {
        self.shared.read(|state| state.exceeded_limit.clone())
    }

    /// Why the tap could not serve the subject, if that was not the subject's fault.
    pub(crate) fn error(&self) -> Option<String> {
        self.shared.read(|state| state.error.clone())
    }

    /// Drops every connection and forgets everything, but keeps the port.
    pub(crate) fn reset(&self) -> io::Result<()> {
        self.shared.update(State::clear);
        self.come_up()
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        if let Some(Port::Accepting(acceptor)) = self.replace_port(None) {
            acceptor.abort();
        }
        self.shared.update(State::clear);
    }
}

/// What these taps saw, in order, as lines for a failure.
pub(crate) fn trace<'a>(taps: impl Iterator<Item = &'a Tap>, focus: Focus) -> Vec<String> {
    let mut commands = Vec::new();
    let mut notes = Vec::new();
    for tap in taps {
        tap.shared.read(|state| {
            commands.extend_from_slice(&state.log);
            notes.extend_from_slice(&state.notes);
        });
    }
    record::trace(&commands, &notes, focus)
}
