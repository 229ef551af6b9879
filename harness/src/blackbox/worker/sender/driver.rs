//! Running a profile's `send`. It is not what is judged, so it is simply started again when it ends or refuses an event.
//!
//! It has a tap of its own, which shows what Redis has accepted. Sentinels and a cluster announce the worker's tap to every
//! client. There the driver's connections are known by the new events that they carry, and no rule meets them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::blackbox::program::{Feeder, Installation, Target, with_log};
use crate::blackbox::wire::Wire;
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::server::Topology;
use crate::subject::SideCommand;
use crate::system::child::Log;
use crate::tap::{Command, Identity, Rule, Tap};

pub(super) struct Driver {
    send: SideCommand,
    installation: Arc<Installation>,
    target: Target,
    ledger: Ledger,
    /// None until there is an event to send.
    feeder: Option<Feeder>,
    /// Of its last process.
    log: Log,
    /// The first event that this process was given, and how many events had been refused by then.
    first_event: usize,
    earlier_refusals: usize,
    own_tap: Option<Tap>,
    wire: Wire,
    connections: Arc<Mutex<BTreeSet<u64>>>,
}

impl Driver {
    pub(super) fn new(
        send: &SideCommand,
        installation: &Arc<Installation>,
        target: &Target,
        ledger: &Ledger,
        servers: &Topology,
    ) -> Self {
        let connections = Arc::default();
        if servers.has_several_addresses() {
            servers.tap().inject(Rule::spare(is_from_driver(ledger, Arc::clone(&connections))));
        }
        Self {
            send: send.clone(),
            installation: installation.clone(),
            target: target.clone(),
            ledger: ledger.clone(),
            feeder: None,
            log: Log::default(),
            first_event: 0,
            earlier_refusals: 0,
            own_tap: None,
            wire: Wire::new(servers.tap().watcher(), ledger),
            connections,
        }
    }

    pub(super) fn connect(&mut self, context: &ScenarioContext) -> Result<(), Stop> {
        self.end_process();
        if context.servers.has_several_addresses() {
            return Ok(());
        }
        let tap = context.servers.primary().another_tap()?;
        tap.forget_old_commands();
        if self.target.authority.is_some() {
            tap.require_tls(context.certificates()?.acceptor(Identity::Trusted).map_err(Stop::error)?);
        }
        self.target.host = tap.host().into();
        self.target.port = tap.address().port();
        self.wire = Wire::new(tap.watcher(), &self.ledger);
        self.own_tap = Some(tap);
        Ok(())
    }

    pub(super) fn connections(&self) -> BTreeSet<u64> {
        self.connections.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn offer(&mut self, count: usize) -> Result<(), Stop> {
        if self.ledger.lock().refusals > self.earlier_refusals {
            self.end_process();
        }
        let feeder = match &mut self.feeder {
            Some(feeder) => feeder,
            None => self.feeder.insert(Feeder::start_for(&self.target, &self.send, &self.installation, &self.ledger)?),
        };
        self.log = feeder.log().clone();
        feeder.offer(count);
        Ok(())
    }

    /// It can be cancelled and called again.
    pub(super) async fn watch(&mut self) -> Result<(), Stop> {
        let Some(feeder) = &mut self.feeder else { return std::future::pending().await };
        if let never_worked @ Stop::Abort(_) = feeder.failure().await {
            return Err(never_worked);
        }
        self.end_process();
        Ok(())
    }

    fn end_process(&mut self) {
        self.feeder = None;
        let given = self.ledger.len();
        for event in std::mem::replace(&mut self.first_event, given)..given {
            self.ledger.answer(event, Answer::Refused, || "ended without an answer".into());
        }
        self.earlier_refusals = self.ledger.lock().refusals;
    }

    pub(super) fn catch_up(&mut self) {
        self.wire.catch_up();
        self.ledger.lock().work.sender_shows_events |= self.wire.shows_events();
    }

    /// A message that begins with its place in the profile, and ends with what Redis last refused it and what it printed.
    pub(super) fn describe(&self, what: &str) -> String {
        let mut message = format!("{} {what}", self.send.label);
        if let Some(tap) = &self.own_tap {
            message += &tap.inspect(|commands| match commands.iter().rfind(|it| !it.succeeded()).or(commands.last()) {
                Some(command) => format!("\nIt sent: {} -> {}", command.shown(), command.outcome()),
                None => "\nIt sent no command to the server that it was given.".into(),
            });
        }
        with_log(message, &self.log)
    }
}

/// Only the driver can be the first to send an event's token.
fn is_from_driver(ledger: &Ledger, connections: Arc<Mutex<BTreeSet<u64>>>) -> impl FnMut(&Command) -> bool + use<> {
    let tokens = ledger.tokens.clone();
    let mut seen = BTreeSet::new();
    move |command| {
        let mut connections = connections.lock().unwrap_or_else(PoisonError::into_inner);
        for event in tokens.find(&command.args[1..]) {
            if seen.insert(event) {
                connections.insert(command.connection);
            }
        }
        connections.contains(&command.connection)
    }
}
