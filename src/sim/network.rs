//! Carries bytes between sockets and the machine, and tells it the time.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::client::{ClientId, ClientState};
use super::clock::Clock;
use super::intercept::{ClockChange, Interceptor};
use super::machine::Machine;

const READ_SIZE: usize = 32 * 1024;
/// How long a closed client may keep sending before its socket is dropped.
const LINGER: Duration = Duration::from_secs(1);
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

/// What the connections, the timer and the [`Simulator`](super::Simulator) have in common.
pub(super) struct Shared {
    state: Mutex<State>,
    deadline_moved: Notify,
    stop: Notify,
}

struct State {
    machine: Machine,
    clock: Clock,
    wakers: HashMap<ClientId, Arc<Notify>>,
}

impl Shared {
    pub(super) fn new(port: u16, interceptor: Option<Arc<dyn Interceptor>>) -> Self {
        let state = State { machine: Machine::new(port, interceptor), clock: Clock::default(), wakers: HashMap::new() };
        Self { state: Mutex::new(state), deadline_moved: Notify::new(), stop: Notify::new() }
    }

    pub(super) fn stop(&self) {
        self.stop.notify_one();
    }

    pub(super) fn adjust_clock<T>(&self, adjust: impl FnOnce(&mut Clock) -> T) -> T {
        let result = adjust(&mut self.lock().clock);
        self.drive(Machine::pass_time);
        self.deadline_moved.notify_one();
        result
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `act` on the machine, and wakes the tasks that now have work to do.
    fn drive<T>(&self, act: impl FnOnce(&mut Machine, Duration) -> T) -> T {
        let State { machine, clock, wakers } = &mut *self.lock();
        let deadline = machine.next_deadline();
        let result = act(machine, clock.now());
        for change in machine.clock_changes.drain(..) {
            match change {
                ClockChange::Advance(by) => clock.set(clock.now() + by),
                ClockChange::Freeze => clock.freeze(),
                ClockChange::Resume => clock.resume(),
            }
            self.deadline_moved.notify_one();
        }
        machine.take_clients_to_wake().filter_map(|id| wakers.get(&id)).for_each(|waker| waker.notify_one());
        if machine.next_deadline() != deadline {
            self.deadline_moved.notify_one();
        }
        result
    }
}

/// Serves `listener` on a new thread until [`Shared::stop`].
pub(super) fn spawn(listener: std::net::TcpListener, shared: Arc<Shared>) -> io::Result<JoinHandle<()>> {
    listener.set_nonblocking(true)?;
    let (report, failure) = mpsc::channel();
    // The runtime is made on its thread, because dropping one inside the caller's runtime would panic.
    let thread = std::thread::Builder::new().name("redis-simulator".into()).spawn(move || {
        let prepared = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
            let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
            Ok((runtime, listener))
        });
        match prepared {
            Err(error) => drop(report.send(error)),
            Ok((runtime, listener)) => {
                drop(report);
                runtime.spawn(accept(listener, Arc::clone(&shared)));
                runtime.spawn(keep_time(Arc::clone(&shared)));
                runtime.block_on(shared.stop.notified());
            }
        }
    })?;
    failure.recv().map_or(Ok(thread), Err)
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => drop(tokio::spawn(serve_client(socket, Arc::clone(&shared)))),
            // Most likely out of file descriptors, which ends when a client disconnects.
            Err(_) => sleep(Duration::from_millis(20)).await,
        }
    }
}

async fn keep_time(shared: Arc<Shared>) {
    loop {
        let wait = {
            let state = shared.lock();
            state.machine.next_deadline().and_then(|deadline| state.clock.until(deadline))
        };
        let _ = timeout(wait.unwrap_or(LONGEST_SLEEP).min(LONGEST_SLEEP), shared.deadline_moved.notified()).await;
        shared.drive(Machine::pass_time);
    }
}

/// Removes a client from the machine when its task ends, for any reason.
struct ClientGuard {
    id: ClientId,
    waker: Arc<Notify>,
    shared: Arc<Shared>,
}

impl Drop for ClientGuard {
    fn drop(&mut self) {
        self.shared.lock().wakers.remove(&self.id);
        self.shared.drive(|machine, _| machine.disconnect(self.id));
    }
}

async fn serve_client(mut socket: TcpStream, shared: Arc<Shared>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let (peer, local) = (socket.peer_addr()?, socket.local_addr()?);
    let id = shared.drive(|machine, now| machine.connect(peer, local, now));
    let guard = ClientGuard { id, waker: Arc::default(), shared };
    guard.shared.lock().wakers.insert(id, Arc::clone(&guard.waker));

    let (mut reader, mut writer) = socket.split();
    let mut buffer = vec![0; READ_SIZE];
    loop {
        let (state, unsent) = guard.shared.drive(|machine, now| {
            let output = &machine.client(id).output;
            if !output.is_empty() {
                match writer.try_write(output) {
                    Ok(count) => machine.sent(id, count, now),
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    Err(error) => return Err(error),
                }
            }
            let client = machine.client(id);
            Ok((client.state, !client.output.is_empty()))
        })?;
        if state != ClientState::Open && !unsent {
            break;
        }
        tokio::select! {
            count = reader.read(&mut buffer) => match count? {
                0 => return Ok(()),
                count => {
                    guard.shared.drive(|machine, now| machine.receive(id, &buffer[..count], now));
                    if count == READ_SIZE {
                        tokio::task::yield_now().await;
                    }
                }
            },
            ready = writer.writable(), if unsent => {
                ready?;
                tokio::task::yield_now().await;
            }
            () = guard.waker.notified() => {}
        }
    }
    drop(guard);
    // Closing a socket with unread input sends a TCP reset, and the client may then never read the error reply.
    writer.shutdown().await?;
    let _ = timeout(LINGER, tokio::io::copy(&mut reader, &mut tokio::io::sink())).await;
    Ok(())
}
