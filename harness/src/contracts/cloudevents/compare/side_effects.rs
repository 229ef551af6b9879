//! Commands that no scenario allows. These checks read the tap's whole log, after the client is closed.

use std::collections::HashSet;
use std::ops::Range;

use super::commands::{StreamRead, broken_by, publishes, word};
use crate::contracts::cloudevents::record::{EventKind, Events, Subscribers};
use crate::contracts::cloudevents::scenario::Settings;
use crate::model::error::Stop;
use crate::tap::Command;

const DELETING_COMMANDS: [&str; 10] =
    ["XDEL", "XDELEX", "XACKDEL", "XTRIM", "XSETID", "DEL", "UNLINK", "RENAME", "FLUSHDB", "FLUSHALL"];

/// Each connection must authenticate and select its database. A client that forgets this after it reconnects may only
/// report errors, which CEC-6 allows, so no step would notice.
pub(crate) fn check_handshakes(commands: &[Command], settings: &Settings) -> Result<(), Stop> {
    let database = settings.database();
    let has_password = settings.has_password();
    let mut authenticated = HashSet::new();
    let mut selected = HashSet::new();
    for command in commands {
        let is_on_stream = command.args[0].first().is_some_and(|letter| letter.eq_ignore_ascii_case(&b'x'));
        let needs_user = is_on_stream || ["PUBLISH", "SUBSCRIBE", "PSUBSCRIBE"].iter().any(|name| command.is(name));
        if authenticates(command) {
            authenticated.insert(command.connection);
        } else if command.is("SELECT") && word(command, 1) == database.to_string() {
            selected.insert(command.connection);
        } else if needs_user && has_password && !authenticated.contains(&command.connection) {
            return Err(broken_by(command, "CEC-2", "a connection was used without authenticating"));
        } else if is_on_stream && database != 0 && !selected.contains(&command.connection) {
            let what = format!("a connection was used without selecting database {database}");
            return Err(broken_by(command, "CEC-1", &what));
        }
    }
    Ok(())
}

fn authenticates(command: &Command) -> bool {
    command.is("AUTH") || (command.is("HELLO") && (2..command.args.len()).any(|at| command.arg_is(at, "AUTH")))
}

/// The facts that decide whether a command was allowed.
pub(crate) struct AllowedCommands<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) events: &'a Events,
    pub(crate) subscribers: &'a Subscribers,
    /// The parts of the tap's log during which a `publish` call was running.
    pub(crate) publish_calls: &'a [Range<usize>],
    /// After a fault, the client may send an event again at any time.
    pub(crate) had_fault: bool,
    pub(crate) is_strict: bool,
}

impl AllowedCommands<'_> {
    pub(crate) fn check(&self, commands: &[Command]) -> Result<(), Stop> {
        for (position, command) in commands.iter().enumerate() {
            if publishes(command) && !self.may_publish_at(position) {
                return Err(broken_by(command, "CES-4", "the client published when no call asked it to"));
            }
            if let Some(rule) = destructive_rule(command) {
                return Err(broken_by(command, rule, "the client changed data that is not its own"));
            }
            if command.is("XREAD") && StreamRead::of(command).is_some_and(|read| read.asks_for("$")) {
                let what = "a read asks for $, so it misses what was added since the last read";
                return Err(broken_by(command, "CER-1", what));
            }
            if command.is("XAUTOCLAIM") {
                self.check_claim(command)?;
            }
            if command.is("XACK") {
                self.check_acknowledgement(command)?;
            }
        }
        Ok(())
    }

    fn may_publish_at(&self, position: usize) -> bool {
        self.had_fault || self.publish_calls.iter().any(|call| call.contains(&position))
    }

    fn check_claim(&self, command: &Command) -> Result<(), Stop> {
        let idle = self.settings.claim_min_idle_ms();
        if idle == 0 && self.is_strict {
            return Err(broken_by(command, "CEG-6", "the client claims, though claim_min_idle_ms is 0 (CEO-12)"));
        }
        if idle != 0 && word(command, 4) != idle.to_string() {
            return Err(broken_by(command, "CEG-6", &format!("a claim's idle time is not {idle} ms")));
        }
        Ok(())
    }

    /// Under at-least-once the client must wait for the caller's `ack`, unless the entry can never be delivered.
    fn check_acknowledgement(&self, command: &Command) -> Result<(), Stop> {
        let stream = word(command, 1);
        let members = self.subscribers.members_of(&word(command, 2));
        if members.iter().any(|member| !member.is_at_least_once()) {
            return Ok(());
        }
        for position in 3..command.args.len() {
            let Some(index) = self.events.at(&stream, &word(command, position)) else { continue };
            let tracked = &self.events[index];
            let mut requests = members.iter().filter_map(|member| member.ack_requested_at(index));
            let was_requested = requests.any(|tick| tick < command.arrived);
            if !was_requested && !tracked.is_deleted() && tracked.kind() != EventKind::Malformed {
                let what = format!("{} was acknowledged before the caller asked for that", tracked.name());
                return Err(broken_by(command, "CEG-5", &what));
            }
        }
        Ok(())
    }
}

/// The rule that a command breaks, if it destroys something that the client did not make.
fn destructive_rule(command: &Command) -> Option<&'static str> {
    if command.is("XGROUP SETID") || command.is("XGROUP DESTROY") {
        Some("CEG-2")
    } else if command.sets_expiry() || DELETING_COMMANDS.iter().any(|name| command.is(name)) {
        Some("CES-4")
    } else {
        None
    }
}
