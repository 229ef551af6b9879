//! What only the commands can show: trim clauses, authentication, names, databases, and commands that a sink must not send.

use std::collections::{HashMap, HashSet};

use sinkcheck_reference::cdc::Op;

use super::xadd::XaddArguments;
use super::{Cdc, blame};
use crate::contracts::cdc::compare::operation_rule;
use crate::contracts::cdc::scenario::{CommandAssertion, Trim, Write, WriteFault};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show_word};
use crate::model::wording::count;
use crate::tap::{Command, Fate};

/// Commands that change no data (TRIM-6): what clients send on their own, and what only reads.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "PING", "ECHO", "INFO", "HELLO", "AUTH", "SELECT", "QUIT", "RESET", "CLIENT", "CLUSTER", "COMMAND", "ASKING",
    "READONLY", "READWRITE", "TIME", "ROLE", "LASTSAVE", "DBSIZE", "WAIT", "WAITAOF", "WATCH", "UNWATCH", "LOLWUT",
    "CONFIG GET", "ACL WHOAMI", "ACL GETUSER", "ACL LIST", "ACL USERS", "ACL CAT", "ACL DRYRUN", "MODULE LIST",
    "SENTINEL MASTERS", "SENTINEL PRIMARIES", "SCRIPT EXISTS", "FUNCTION LIST", "SLOWLOG GET", "SLOWLOG LEN", "LATENCY LATEST",
    "MEMORY USAGE", "MEMORY STATS", "OBJECT", "PUBSUB", "SUBSCRIBE", "UNSUBSCRIBE", "PSUBSCRIBE", "PUNSUBSCRIBE",
    "EXISTS", "TYPE", "TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME", "KEYS", "SCAN", "RANDOMKEY", "DUMP",
    "XLEN", "XINFO", "XRANGE", "XREVRANGE", "XREAD", "XPENDING", "GET", "MGET", "STRLEN", "GETRANGE",
    "HGET", "HMGET", "HGETALL", "HEXISTS", "HLEN", "HKEYS", "HVALS", "LLEN", "LRANGE", "LINDEX",
    "SCARD", "SMEMBERS", "SISMEMBER", "ZCARD", "ZRANGE", "ZSCORE",
];
const HARMFUL: [&str; 3] = ["CLUSTER RESET", "CLUSTER SETSLOT", "CLUSTER FLUSHSLOTS"];
const REMOVING: [&str; 6] = ["DEL", "UNLINK", "XDEL", "XTRIM", "FLUSHDB", "FLUSHALL"];

/// An `XADD`, with the state of its connection when it was sent.
struct Xadd<'a> {
    command: &'a Command,
    arguments: XaddArguments<'a>,
    session: Session<'a>,
}

#[derive(Clone, Copy, Default)]
struct Session<'a> {
    user: Option<&'a [u8]>,
    name: &'a [u8],
    database: u32,
    /// Whether the tap has refused a command of the handshake, and whether that was the one with the name.
    was_refused: bool,
    lost_name: bool,
}

/// The `XADD`s that reached a server or that the tap answered. An `XADD` that came after a cut is left out.
fn xadds(commands: &[Command]) -> Vec<Xadd<'_>> {
    let mut sessions: HashMap<u64, Session<'_>> = HashMap::new();
    let mut xadds = Vec::new();
    for command in commands.iter().filter(|command| command.fate != Fate::Withheld) {
        let session = sessions.entry(command.connection).or_default();
        let arg = |position: usize| command.args.get(position).map_or(&[][..], |arg| &arg[..]);
        if command.is("XADD") {
            // An XADD that was pipelined behind a refused handshake, and is refused in turn, has done no harm.
            if !(session.was_refused && command.error().is_some()) {
                xadds.push(Xadd { command, arguments: XaddArguments::of(command), session: *session });
            }
        } else if command.error().is_some() {
            let is_ours = command.fate == Fate::Intercepted;
            session.was_refused |= is_ours;
            session.lost_name |= is_ours && (command.is("CLIENT SETNAME") || command.is("HELLO"));
        } else if command.is("AUTH") {
            session.user = signed_in_as(command);
        } else if command.is("CLIENT SETNAME") {
            session.name = arg(2);
        } else if command.is("SELECT") {
            session.database = String::from_utf8_lossy(arg(1)).parse().unwrap_or(0);
        } else if command.is("RESET") {
            *session = Session::default();
        } else if command.is("HELLO") {
            let (user, name) = hello_options(command);
            *session = Session { user: user.or(session.user), name: name.unwrap_or(session.name), ..*session };
        }
    }
    xadds
}

/// The user and the name that a `HELLO` gives.
fn hello_options(hello: &Command) -> (Option<&[u8]>, Option<&[u8]>) {
    let (mut user, mut name, mut at) = (None, None, 2);
    while let Some(value) = hello.args.get(at + 1) {
        if hello.arg_is(at, "AUTH") {
            (user, at) = (Some(&value[..]), at + 3);
        } else {
            (name, at) = (Some(&value[..]), at + 2);
        }
    }
    (user, name)
}

impl Xadd<'_> {
    fn key(&self) -> &[u8] {
        self.command.args.get(1).map_or(&[], |key| key)
    }

    fn broke(&self, rule: &'static str, what: impl std::fmt::Display) -> Stop {
        Stop::broke(rule, format!("{what}, in: {}", excerpt(&self.command.shown(), 160)))
    }
}

impl Cdc {
    /// What a scenario does not mention must not happen.
    pub(super) fn check_wire(&self, commands: &[Command]) -> Result<(), Stop> {
        let is_any = |command: &Command, names: &[&str]| names.iter().any(|name| command.is(name));
        if let Some(command) = commands
            .iter()
            .find(|command| !command.is("XADD") && (!is_any(command, HARMLESS) || is_any(command, &HARMFUL)))
        {
            return Err(Stop::broke(
                self.rule_of_forbidden(command, commands),
                format!("the sink sent {}", excerpt(&command.shown(), 160)),
            ));
        }
        let (xadds, setup) = (xadds(commands), &self.plan.setup);
        self.check_keys(&xadds)?;
        for xadd in &xadds {
            // This comes first, since the rest of a clause that is malformed is read as the id.
            self.check_trim(xadd, setup.trim())?;
            let id = xadd.arguments.id;
            if id != b"*" {
                return Err(xadd.broke("OP-1", format!("the id is {}, not *", show_word(id))));
            }
            if let Some((rule, how)) = xadd.arguments.harmful_option() {
                return Err(xadd.broke(rule, how));
            }
            check_database(xadd, setup.database())?;
        }
        self.check_counts(&xadds)
    }

    pub(super) fn check_number_of_xadds(&self, commands: &[Command]) -> Result<(), Stop> {
        self.check_counts(&xadds(commands))
    }

    /// The position of the write that was the last to begin before a command.
    fn write_of(&self, command: &Command) -> Option<usize> {
        self.write_results.partition_point(|written| written.began < command.arrived).checked_sub(1)
    }

    /// Those of the `XADD`s that came from the start of one write to the start of the next.
    fn sent_in<'x, 'c>(&self, index: usize, xadds: &'x [Xadd<'c>]) -> &'x [Xadd<'c>] {
        let end = self.write_results.get(index + 1).map_or(u64::MAX, |next| next.began);
        let first = xadds.partition_point(|xadd| xadd.command.arrived < self.write_results[index].began);
        &xadds[first..xadds.partition_point(|xadd| xadd.command.arrived < end)]
    }

    /// TRIM-6, unless the command removes entries that the rule of a truncate, a delete or an error reply says must stay.
    fn rule_of_forbidden(&self, command: &Command, commands: &[Command]) -> &'static str {
        let removes = self.plan.setup.trim().is_none() && REMOVING.iter().any(|name| command.is(name));
        let Some(index) = self.write_of(command).filter(|_| removes) else { return "TRIM-6" };
        let stream = self.plan.writes[index].stream.as_bytes();
        let is_flush = command.is("FLUSHDB") || command.is("FLUSHALL");
        if !is_flush && command.args[1..].iter().all(|key| key != stream) {
            return "TRIM-6";
        }
        let since_write_began = self.write_results[index].began..command.arrived;
        let mut earlier = commands.iter().filter(|other| since_write_began.contains(&other.arrived));
        if earlier.any(|other| other.is("XADD") && other.error().is_some()) {
            return "DLV-6";
        }
        let changes = self.plan.writes[index].changes.iter().map(|sent| &sent.change);
        let marker = changes.clone().find(|change| change.op == Op::Truncate);
        marker.or(changes.clone().find(|change| change.op == Op::Delete)).map_or("TRIM-6", operation_rule)
    }

    /// An `XADD` to another key is an entry that has gone astray, or else one that the sink has made up.
    fn check_keys(&self, xadds: &[Xadd<'_>]) -> Result<(), Stop> {
        let writes = self.plan.writes.iter().zip(&self.write_results);
        // The rest of such a write may arrive during a later one.
        let unsettled = writes.filter(|(_, written)| !written.succeeded || written.may_repeat);
        let late: HashSet<_> = unsettled.map(|(write, _)| write.stream.as_bytes()).collect();
        for xadd in xadds.iter().filter(|xadd| !late.contains(xadd.key())) {
            let key = xadd.key();
            let Some(index) = self.write_of(xadd.command) else {
                return Err(xadd.broke("TRIM-6", format!("the sink wrote to the key {} before any write", quote(key))));
            };
            let write = &self.plan.writes[index];
            if key == write.stream.as_bytes() {
                continue;
            }
            let right = self.sent_in(index, xadds).iter().filter(|xadd| xadd.key() == write.stream.as_bytes()).count();
            let is_astray = right == 0 || (right < write.entries && self.write_results[index].succeeded);
            let rule = if is_astray { self.key_rule(write, key) } else { "TRIM-6" };
            let wanted = excerpt(&quote(&write.stream), 100);
            return Err(
                xadd.broke(rule, format!("the sink wrote to the key {}, not {wanted}", excerpt(&quote(key), 100)))
            );
        }
        Ok(())
    }

    pub(super) fn check_commands(&self, commands: &[Command], check: &CommandAssertion) -> Result<(), Stop> {
        let xadds = xadds(commands);
        let each = |check: &dyn Fn(&Xadd<'_>) -> Result<(), Stop>| match xadds.is_empty() {
            true => Err(Stop::broke("OP-1", "the sink sent no XADD")),
            false => xadds.iter().try_for_each(check),
        };
        match check {
            CommandAssertion::Trim(trim) => each(&|xadd| self.check_trim(xadd, *trim)),
            CommandAssertion::Database(index) => each(&|xadd| check_database(xadd, *index)),
            CommandAssertion::User(user) => each(&|xadd| {
                let message = match xadd.session.user {
                    Some(own) if own == user.as_bytes() => return Ok(()),
                    Some(own) => format!("the connection is authenticated as {}, not {}", quote(own), quote(user)),
                    None => format!("the connection is not authenticated as {}", quote(user)),
                };
                let has_forgotten = self.plan.setup.cluster.is_none() && has_signed_in_before(commands, user, xadd);
                Err(xadd.broke(if has_forgotten { "CONN-4" } else { "CONN-2" }, message))
            }),
            CommandAssertion::Name(name) => {
                each(&|xadd| match (xadd.session.name, name.as_deref().unwrap_or_default()) {
                    (own, wanted) if own == wanted.as_bytes() => Ok(()),
                    // CONN-9.
                    (b"", _) if xadd.session.lost_name => Ok(()),
                    (b"", wanted) => Err(xadd
                        .broke("CONN-5", format!("the connection has no name, but should be named {}", quote(wanted)))),
                    (own, "") => Err(xadd
                        .broke("CONN-5", format!("the connection is named {}, but should have no name", quote(own)))),
                    (own, wanted) => {
                        Err(xadd
                            .broke("CONN-5", format!("the connection is named {}, not {}", quote(own), quote(wanted))))
                    }
                })
            }
            CommandAssertion::Pinged if commands.iter().any(|command| command.is("PING")) => Ok(()),
            CommandAssertion::Pinged => Err(Stop::broke("CONN-1", "the sink has not sent PING")),
            CommandAssertion::NoCredentials => commands
                .iter()
                .find(|command| signed_in_as(command).is_some())
                .map_or(Ok(()), |command| Err(Stop::broke("CONN-3", format!("the sink sent {}", command.shown())))),
        }
    }

    fn check_trim(&self, xadd: &Xadd<'_>, trim: Option<Trim>) -> Result<(), Stop> {
        let words: Vec<&str> = xadd.arguments.trim.iter().map(String::as_str).collect();
        let Some(trim) = trim else {
            let is_plain = words.is_empty() && !xadd.arguments.has("LIMIT");
            return if is_plain { Ok(()) } else { Err(xadd.broke("TRIM-1", "there should be no trim clause")) };
        };
        let (strategy, rule) = if trim.by_age { ("MINID", "TRIM-3") } else { ("MAXLEN", "TRIM-2") };
        let (approximate, threshold) = match words[..] {
            [own, "~", threshold] if own == strategy => (true, threshold),
            [own, ""] if own == strategy => return Err(xadd.broke("TRIM-5", "the operator is an empty argument")),
            [own, "=", threshold] | [own, threshold] if own == strategy => (false, threshold),
            [] => return Err(xadd.broke(rule, format!("the {strategy} clause is missing"))),
            _ => return Err(xadd.broke(rule, format!("there should be one {strategy} clause, in separate arguments"))),
        };
        if approximate != trim.approximate {
            return Err(xadd.broke(
                "TRIM-5",
                if approximate {
                    "trimming should be exact, but the clause has ~"
                } else {
                    "trimming should be approximate, but the clause has no ~"
                },
            ));
        }
        if !trim.by_age {
            let is_right = threshold == trim.number.to_string();
            return if is_right {
                Ok(())
            } else {
                Err(xadd.broke(rule, format!("MAXLEN is {threshold}, not {}", trim.number)))
            };
        }
        // The rest of a failed write's batch may arrive after the next write has begun.
        let begun =
            &self.write_results[..self.write_results.partition_point(|written| written.began < xadd.command.arrived)];
        let owners =
            begun.iter().rev().enumerate().take_while(|(age, written)| *age == 0 || (*age == 1 && !written.succeeded));
        let windows: Vec<_> = owners.map(|(_, written)| written.window.earlier(trim.number)).collect();
        let ms = threshold.strip_suffix("-0").and_then(|ms| ms.parse::<u64>().ok());
        match windows.first() {
            _ if windows.iter().any(|window| ms.is_some_and(|ms| window.contains(ms))) => Ok(()),
            Some(window) if window.is_negative() => Err(xadd.broke("TRIM-4", format!("MINID is {threshold}, not 0-0"))),
            Some(window) => {
                let found = ms.map_or_else(|| threshold.to_owned(), |ms| window.miss(ms));
                let wanted = format!("the time {} s before the write, in epoch milliseconds, and -0", trim.number);
                Err(xadd.broke(rule, format!("MINID is {found}; it should be {wanted}")))
            }
            None => Err(xadd.broke("OP-1", "an XADD came before any write")),
        }
    }

    /// OP-1, which trimming could hide from the stream, and DLV-6.
    fn check_counts(&self, xadds: &[Xadd<'_>]) -> Result<(), Stop> {
        let mut may_include_earlier_xadds = false;
        for (index, (write, written)) in self.plan.writes.iter().zip(&self.write_results).enumerate() {
            let sent = self.sent_in(index, xadds);
            let first_error = sent.iter().position(|xadd| xadd.command.error().is_some());
            let batch = self.plan.setup.batch_size(&write.entity);
            let allowed =
                first_error.map_or(write.entries, |at| write.entries.min((at / batch + 1).saturating_mul(batch)));
            match first_error {
                _ if may_include_earlier_xadds || written.may_repeat => {}
                Some(_) if sent.len() > allowed => {
                    let message = format!(
                        "the sink kept sending after an error reply: it sent {} XADDs, but the failed batch ends at XADD {allowed}",
                        sent.len()
                    );
                    return Err(Stop::broke("DLV-6", message));
                }
                None if written.succeeded && sent.len() != allowed => {
                    let message =
                        format!("write {} sent {}, not {allowed}", index + 1, count(sent.len(), "XADD", "XADDs"));
                    return Err(Stop::broke(self.rule_of_count(write, sent.len()), message));
                }
                None if !written.succeeded && !sent.is_empty() => self.check_refused(index, sent.len())?,
                _ => {}
            }
            // `XADD`s of such a write that were still in transit may be counted with the next write.
            may_include_earlier_xadds = !written.succeeded || written.may_repeat;
        }
        Ok(())
    }

    /// The rule that a write breaks by succeeding with another number of `XADD`s than it has entries.
    fn rule_of_count(&self, write: &Write, sent: usize) -> &'static str {
        if sent > write.entries && write.faults.iter().any(WriteFault::is_delay) {
            return "CONN-6";
        }
        let changes = write.changes.iter().map(|sent| &sent.change);
        let deletes = changes.clone().filter(|change| change.op == Op::Delete).count();
        let markers: Vec<_> = changes.filter(|change| change.op == Op::Truncate).map(operation_rule).collect();
        let mut rules = Vec::new();
        if !self.plan.setup.flag("emitMarkerEvents", true) {
            rules.extend((sent < write.entries || !markers.is_empty()).then_some("OP-7"));
        } else if sent < write.entries && write.entries - sent <= markers.len() {
            rules = markers;
        }
        // Each extra entry may be a tombstone.
        rules.extend((sent > write.entries && sent - write.entries <= deletes).then_some("OP-4"));
        rules.extend(["DLV-1", "OP-1"]);
        self.plan.focus.choose(&rules)
    }

    /// Only the changes before a refused one may be appended (O-14).
    fn check_refused(&self, index: usize, sent: usize) -> Result<(), Stop> {
        let refusal = blame::refusal(&self.plan.setup, &self.plan.writes[index]);
        let Some(refusal) = refusal.filter(|refusal| sent > refusal.entries_before) else { return Ok(()) };
        let rule = if refusal.rule.starts_with("CFG") { "CFG-5" } else { refusal.rule };
        let sent = count(sent, "XADD", "XADDs");
        let allowed = refusal.entries_before;
        let message = format!(
            "write {} failed as it should, but sent {sent}, and may send {allowed}: {}",
            index + 1,
            refusal.why
        );
        Err(Stop::broke(rule, message))
    }
}

/// Whether the sink signed in as this user on a connection before that of the `XADD`.
fn has_signed_in_before(commands: &[Command], user: &str, xadd: &Xadd<'_>) -> bool {
    let earlier = commands.iter().take_while(|command| command.connection != xadd.command.connection);
    earlier.filter(|command| command.succeeded()).any(|command| signed_in_as(command) == Some(user.as_bytes()))
}

fn signed_in_as(command: &Command) -> Option<&[u8]> {
    if command.is("AUTH") {
        Some(if command.args.len() > 2 { &command.args[1] } else { b"default" })
    } else if command.is("HELLO") {
        hello_options(command).0
    } else {
        None
    }
}

fn check_database(xadd: &Xadd<'_>, index: u32) -> Result<(), Stop> {
    match xadd.session.database {
        own if own == index => Ok(()),
        own => Err(xadd.broke("CONN-4", format!("the connection is in database {own}, not {index}"))),
    }
}
