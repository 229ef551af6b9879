//! The server as a state machine: bytes and a time go in, bytes come out. It has no socket and no clock.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BytesMut};

use super::acl::Users;
use super::client::{Client, ClientId, ClientState};
use super::commands::{Config, Subscribers};
use super::database::Database;
use super::intercept::{ClockChange, Interceptor};
use super::reply::Reply;
use super::request::Limits;

pub(super) const DATABASES: usize = 16;
/// A client with this much unread output waits before its next command runs. Redis would buffer without end.
const OUTPUT_PAUSE: usize = 16 << 20;
/// A subscriber that falls this far behind is dropped, as under Redis's default `client-output-buffer-limit`.
const SUBSCRIBER_LIMIT: usize = 32 << 20;

pub(super) struct Machine {
    pub(super) databases: [Database; DATABASES],
    pub(super) clients: BTreeMap<ClientId, Client>,
    pub(super) users: Users,
    pub(super) config: Config,
    pub(super) subscribers: Subscribers,
    /// When each blocked client gives up.
    pub(super) deadlines: BTreeSet<(Duration, ClientId)>,
    /// Clients that may have commands to run.
    pub(super) runnable: VecDeque<ClientId>,
    pub(super) connections_received: u64,
    pub(super) commands_processed: u64,
    pub(super) interceptor: Option<Arc<dyn Interceptor>>,
    /// What commands have done to the time, and the clock has yet to follow.
    pub(super) clock_changes: Vec<ClockChange>,
    to_wake: BTreeSet<ClientId>,
}

impl Machine {
    pub(super) fn new(port: u16, interceptor: Option<Arc<dyn Interceptor>>) -> Self {
        Self {
            databases: Default::default(),
            clients: BTreeMap::new(),
            users: Users::default(),
            config: Config::new(port),
            subscribers: Subscribers::default(),
            deadlines: BTreeSet::new(),
            runnable: VecDeque::new(),
            connections_received: 0,
            commands_processed: 0,
            interceptor,
            clock_changes: Vec::new(),
            to_wake: BTreeSet::new(),
        }
    }

    pub(super) fn connect(&mut self, peer: SocketAddr, local: SocketAddr, now: Duration) -> ClientId {
        self.connections_received += 1;
        self.clients.insert(self.connections_received, Client::new(peer, local, self.users.is_open(), now));
        self.connections_received
    }

    pub(super) fn disconnect(&mut self, id: ClientId) {
        self.close(id);
        self.clients.remove(&id);
    }

    pub(super) fn client(&mut self, id: ClientId) -> &mut Client {
        self.clients.get_mut(&id).expect("an id is forgotten everywhere when its client disconnects")
    }

    /// Takes bytes from a client, and runs the commands that they complete.
    pub(super) fn receive(&mut self, id: ClientId, bytes: &[u8], now: Duration) {
        let limit = self.config.query_buffer_limit;
        let client = self.client(id);
        if client.state != ClientState::Open {
            return;
        }
        client.input.extend(bytes);
        if client.backlog() > limit {
            return self.kill(id);
        }
        self.runnable.push_back(id);
        self.pass_time(now);
    }

    /// Notes that the first `count` bytes of a client's output were sent.
    pub(super) fn sent(&mut self, id: ClientId, count: usize, now: Duration) {
        let output = &mut self.client(id).output;
        let was_paused = output.len() >= OUTPUT_PAUSE;
        if count == output.len() && output.capacity() > 1 << 20 {
            *output = BytesMut::new();
        } else {
            output.advance(count);
        }
        if was_paused {
            self.runnable.push_back(id);
            self.pass_time(now);
        }
    }

    /// Does all that is due at `now`.
    pub(super) fn pass_time(&mut self, now: Duration) {
        self.expire(now);
        let mut now = now;
        while let Some(id) = self.runnable.pop_front() {
            self.run(id, &mut now);
        }
    }

    /// Ends the keys and the waits whose time is up.
    pub(super) fn expire(&mut self, now: Duration) {
        self.databases.iter_mut().for_each(|database| database.expire(now));
        self.time_out_blocked(now);
    }

    /// The clients whose output or state was changed by something other than their own command.
    pub(super) fn take_clients_to_wake(&mut self) -> impl Iterator<Item = ClientId> + use<> {
        mem::take(&mut self.to_wake).into_iter()
    }

    /// Sends a client something that is not the immediate reply to its command.
    pub(super) fn deliver(&mut self, id: ClientId, reply: &Reply) {
        self.to_wake.insert(id);
        let client = self.client(id);
        if client.state == ClientState::Open {
            reply.encode(client.protocol, &mut client.output);
            if client.subscriptions() > 0 && client.output.len() > SUBSCRIBER_LIMIT {
                self.kill(id);
            }
        }
    }

    /// Closes a connection once its output has been sent.
    pub(super) fn close(&mut self, id: ClientId) {
        self.stop_waiting(id);
        self.unsubscribe_all(id);
        self.client(id).paused = None;
        self.client(id).state = ClientState::Closing;
        self.to_wake.insert(id);
    }

    /// Closes a connection at once.
    pub(super) fn kill(&mut self, id: ClientId) {
        self.close(id);
        self.client(id).output = BytesMut::new();
    }

    pub(super) fn must_sign_in(&mut self, id: ClientId) -> bool {
        !self.client(id).signed_in && !self.users.is_open()
    }

    fn run(&mut self, id: ClientId, now: &mut Duration) {
        let interceptor = self.interceptor.clone();
        // Arguments borrow from the input while their command changes the machine.
        let mut input = mem::take(&mut self.client(id).input);
        loop {
            let client = self.client(id);
            let is_waiting = client.blocked.is_some() || client.paused.is_some();
            if client.state != ClientState::Open || is_waiting || client.output.len() >= OUTPUT_PAUSE {
                break;
            }
            let limits = Limits { unauthenticated: self.must_sign_in(id), longest_bulk: self.config.longest_bulk };
            let reply = match input.next(limits) {
                Ok(None) => break,
                Ok(Some(words)) => self.dispatch(interceptor.as_ref(), id, &words, now),
                Err(error) => {
                    self.close(id);
                    Reply::Error(error)
                }
            };
            let client = self.client(id);
            reply.encode(client.protocol, &mut client.output);
            self.serve_blocked(*now);
        }
        input.compact();
        self.client(id).input = input;
    }
}
