//! Checks on the commands that the tap recorded, and on side effects that no scenario allows.

use std::borrow::Cow;
use std::collections::HashSet;

use bytes::Bytes;

use super::CloudEvents;
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::scenario::Fields;
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::tap::Command;

/// The rule that a command breaks, if it destroys something that the client did not make.
fn destructive_rule(command: &Command) -> Option<&'static str> {
    let deletes = ["XDEL", "XDELEX", "XACKDEL", "XTRIM", "XSETID", "DEL", "UNLINK", "RENAME", "FLUSHDB", "FLUSHALL"];
    if command.is("XGROUP SETID") || command.is("XGROUP DESTROY") {
        Some("CEG-2")
    } else {
        (command.sets_expiry() || deletes.iter().any(|name| command.is(name))).then_some("CES-4")
    }
}

fn word(command: &Command, position: usize) -> Cow<'_, str> {
    command.args.get(position).map(|arg| String::from_utf8_lossy(arg)).unwrap_or_default()
}

pub(super) struct Xadd {
    /// Everything between the key and the id, in upper case and with `=` added if there is no operator.
    pub(super) trim: String,
    pub(super) id: String,
    pub(super) fields: Fields,
}

impl Xadd {
    pub(super) fn read(command: &Command) -> Self {
        let (mut at, mut trim) = (2, Vec::new());
        while let Some(option) = ["MAXLEN", "MINID", "LIMIT", "NOMKSTREAM"].iter().find(|it| command.arg_is(at, it)) {
            trim.push((*option).to_owned());
            at += 1;
            if matches!(*option, "MAXLEN" | "MINID") {
                let operator = ["~", "="].into_iter().find(|operator| command.arg_is(at, operator));
                at += usize::from(operator.is_some());
                trim.push(operator.unwrap_or("=").to_owned());
            }
            if *option != "NOMKSTREAM" {
                trim.push(word(command, at).into_owned());
                at += 1;
            }
        }
        let pairs = command.args.get(at + 1..).unwrap_or_default().chunks_exact(2);
        let fields = pairs.map(|pair| (pair[0].to_vec(), pair[1].to_vec())).collect();
        Self { trim: trim.join(" "), id: word(command, at).into_owned(), fields }
    }
}

/// An `XREAD` or `XREADGROUP`.
struct StreamRead<'a> {
    count: Option<Cow<'a, str>>,
    ids: &'a [Bytes],
}

impl<'a> StreamRead<'a> {
    fn of(command: &'a Command) -> Option<Self> {
        let first = [("XREAD", 1), ("XREADGROUP", 4)].into_iter().find(|(name, _)| command.is(name))?.1;
        let streams = (first..command.args.len()).find(|at| command.arg_is(*at, "STREAMS"))?;
        let count = (first..streams).find(|at| command.arg_is(*at, "COUNT")).map(|at| word(command, at + 1));
        let rest = &command.args[streams + 1..];
        Some(Self { count, ids: &rest[rest.len() / 2..] })
    }

    fn asks_for(&self, id: &str) -> bool {
        self.ids.iter().any(|own| own == id)
    }
}

fn broke(rule: &'static str, what: &str, command: &Command) -> Stop {
    Stop::broke(rule, format!("{what}: {}", excerpt(&command.shown(), 300)))
}

pub(super) fn check_trim_clause(commands: &[Command], expected: &str) -> Result<(), Stop> {
    let mut adds = commands.iter().filter(|command| command.is("XADD")).peekable();
    require!(adds.peek().is_some(), "the client sent no XADD");
    let wrong = adds.find(|command| Xadd::read(command).trim != expected);
    wrong.map_or(Ok(()), |command| Err(broke("CEA-3", &format!("the trim clause is not {}", quote(expected)), command)))
}

/// A read of a consumer's own entries, or of the last entry (`+`), does not count as a read for new entries.
pub(super) fn check_read_count(commands: &[Command], expected: usize) -> Result<(), Stop> {
    let reads = commands.iter().filter_map(|command| Some((command, StreamRead::of(command)?)));
    let mut reads =
        reads.filter(|(command, read)| read.asks_for(">") || (command.is("XREAD") && !read.asks_for("+"))).peekable();
    require!(reads.peek().is_some(), "the client sent no XREAD or XREADGROUP");
    let wrong = reads.find(|(_, read)| read.count.as_deref() != Some(&expected.to_string()));
    wrong.map_or(Ok(()), |(command, _)| Err(broke("CER-7", &format!("a read's COUNT is not {expected}"), command)))
}

impl CloudEvents {
    /// Runs in every scenario, after the client is closed.
    pub(super) async fn check_side_effects(&self, context: &mut ScenarioContext) -> Result<(), Stop> {
        let may_resend = self.faults(context) > 0;
        let node = context.servers.primary_mut();
        node.tap.inspect(|commands| {
            self.check_handshakes(commands)?;
            commands.iter().enumerate().try_for_each(|(at, command)| {
                let is_asked = may_resend || self.publishing.iter().any(|window| window.contains(&at));
                if (command.is("XADD") || command.is("PUBLISH")) && !is_asked {
                    return Err(broke("CES-4", "the client published when no call asked it to", command));
                }
                self.check_command(command)
            })
        })?;
        for database in node.databases() {
            node.select(database).await?;
            let is_ours = |key: &[u8]| str::from_utf8(key).is_ok_and(|key| self.keys.contains(key));
            if let Some(key) = node.keys().await?.iter().find(|key| database != self.plan.database() || !is_ours(key)) {
                return Err(Stop::broke(
                    "CES-4",
                    format!("the client made the key {} in database {database}", quote(key)),
                ));
            }
        }
        Ok(())
    }

    /// A client that forgets these on a new connection may only report errors, which CEC-6 allows.
    fn check_handshakes(&self, commands: &[Command]) -> Result<(), Stop> {
        let (mut signed_in, mut selected) = (HashSet::new(), HashSet::new());
        let (database, has_password) = (self.plan.database(), self.plan.has_password());
        for command in commands {
            let is_on_stream = command.args[0].first().is_some_and(|letter| letter.eq_ignore_ascii_case(&b'x'));
            let needs_user = is_on_stream || ["PUBLISH", "SUBSCRIBE", "PSUBSCRIBE"].iter().any(|name| command.is(name));
            if command.is("AUTH")
                || (command.is("HELLO") && (2..command.args.len()).any(|at| command.arg_is(at, "AUTH")))
            {
                signed_in.insert(command.connection);
            } else if command.is("SELECT") && word(command, 1) == database.to_string() {
                selected.insert(command.connection);
            } else if needs_user && has_password && !signed_in.contains(&command.connection) {
                return Err(broke("CEC-2", "a connection was used without signing in", command));
            } else if is_on_stream && database != 0 && !selected.contains(&command.connection) {
                return Err(broke(
                    "CEC-1",
                    &format!("a connection was used without selecting database {database}"),
                    command,
                ));
            }
        }
        Ok(())
    }

    fn check_command(&self, command: &Command) -> Result<(), Stop> {
        let idle = self.plan.claim_min_idle_ms();
        if let Some(rule) = destructive_rule(command) {
            Err(broke(rule, "the client changed data that is not its own", command))
        } else if command.is("XREAD") && StreamRead::of(command).is_some_and(|read| read.asks_for("$")) {
            Err(broke("CER-1", "a read asks for $, so it misses what was added since the last one", command))
        } else if command.is("XAUTOCLAIM") && idle == 0 && !self.is_strict {
            Ok(())
        } else if command.is("XAUTOCLAIM") && idle == 0 {
            Err(broke("CEG-6", "the client claims, though claim_min_idle_ms is 0 (CEO-12)", command))
        } else if command.is("XAUTOCLAIM") && word(command, 4) != idle.to_string() {
            Err(broke("CEG-6", &format!("a claim's idle time is not {idle} ms"), command))
        } else if command.is("XACK") {
            self.check_acknowledgement(command)
        } else {
            Ok(())
        }
    }

    /// Under at-least-once the client must wait for the caller's `ack`, unless the entry can never be delivered.
    fn check_acknowledgement(&self, command: &Command) -> Result<(), Stop> {
        let (stream, group) = (word(command, 1), word(command, 2));
        let members: Vec<_> = self.subscribers.iter().filter(|it| it.option("group") == Some(&group)).collect();
        if members.iter().any(|member| !member.is_at_least_once()) {
            return Ok(());
        }
        for index in (3..command.args.len()).filter_map(|at| self.tracked.at(&stream, &word(command, at))) {
            let tracked = &self.tracked[index];
            let was_requested =
                members.iter().any(|it| it.ack_requested.get(&index).is_some_and(|tick| *tick < command.arrived));
            if !was_requested && !tracked.is_deleted && tracked.kind != super::tracked::EventKind::Malformed {
                return Err(broke(
                    "CEG-5",
                    &format!("{} was acknowledged before it had been handed over", tracked.name),
                    command,
                ));
            }
        }
        Ok(())
    }
}
