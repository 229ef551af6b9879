//! What the server remembers about one connection.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::BytesMut;

use super::acl::DEFAULT_USER;
use super::blocking::Blocked;
use super::commands::{Command, Transaction};
use super::reply::Protocol;
use super::request::Requests;

pub(super) type ClientId = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ClientState {
    Open,
    /// Takes no more commands, and is closed once its output has been sent.
    Closing,
}

pub(super) struct Client {
    pub(super) peer: SocketAddr,
    pub(super) local: SocketAddr,
    pub(super) state: ClientState,
    pub(super) input: Requests,
    pub(super) output: BytesMut,
    pub(super) protocol: Protocol,
    pub(super) database: usize,
    pub(super) user: Vec<u8>,
    pub(super) signed_in: bool,
    pub(super) name: String,
    pub(super) library_name: String,
    pub(super) library_version: String,
    pub(super) transaction: Option<Transaction>,
    pub(super) blocked: Option<Blocked>,
    /// A command that waits until the faults are healed.
    pub(super) paused: Option<Vec<Vec<u8>>>,
    pub(super) channels: BTreeSet<Vec<u8>>,
    pub(super) patterns: BTreeSet<Vec<u8>>,
    pub(super) connected_at: Duration,
    pub(super) active_at: Duration,
    pub(super) last_command: Option<&'static Command>,
}

impl Client {
    pub(super) fn new(peer: SocketAddr, local: SocketAddr, signed_in: bool, now: Duration) -> Self {
        Self {
            peer,
            local,
            state: ClientState::Open,
            input: Requests::default(),
            output: BytesMut::new(),
            protocol: Protocol::Resp2,
            database: 0,
            user: DEFAULT_USER.to_vec(),
            signed_in,
            name: String::new(),
            library_name: String::new(),
            library_version: String::new(),
            transaction: None,
            blocked: None,
            paused: None,
            channels: BTreeSet::new(),
            patterns: BTreeSet::new(),
            connected_at: now,
            active_at: now,
            last_command: None,
        }
    }

    pub(super) fn subscriptions(&self) -> usize {
        self.channels.len() + self.patterns.len()
    }

    /// In RESP2 a reply looks the same as a pub/sub message, so a subscriber may send only a few commands.
    pub(super) fn in_subscriber_mode(&self) -> bool {
        self.protocol == Protocol::Resp2 && self.subscriptions() > 0
    }

    /// A command was refused before it ran. If it is `EXEC`, the transaction ends. Otherwise it will fail at `EXEC`.
    pub(super) fn fail_transaction(&mut self, is_exec: bool) {
        if is_exec {
            self.transaction = None;
        } else if let Some(transaction) = &mut self.transaction {
            transaction.mark_failed();
        }
    }

    /// The memory used by commands that the client has sent and the server has not run yet.
    pub(super) fn backlog(&self) -> usize {
        self.input.size() + self.transaction.as_ref().map_or(0, Transaction::size)
    }
}
