//! What only the commands can show: trim clauses, authentication, names, databases, and commands that a sink must not send.

use std::collections::{HashMap, HashSet};

use super::Cdc;
use super::xadd::XaddArguments;
use crate::contracts::cdc::scenario::{CommandAssertion, Trim};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show_word};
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
            session.user = Some(if command.args.len() > 2 { arg(1) } else { b"default" });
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
            return Err(Stop::broke("TRIM-6", format!("the sink sent {}", excerpt(&command.shown(), 160))));
        }
        let (xadds, setup) = (xadds(commands), &self.plan.setup);
        let streams: HashSet<_> = self.plan.writes.iter().map(|write| write.stream.as_bytes()).collect();
        for xadd in &xadds {
            let key = xadd.command.args.get(1).map_or(&[][..], |key| key);
            if !streams.contains(key) {
                return Err(xadd.broke(
                    "TRIM-6",
                    format!("the sink wrote to the key {}, which is not the stream of any entity", quote(key)),
                ));
            }
            let id = xadd.arguments.id;
            if id != b"*" {
                return Err(xadd.broke("OP-1", format!("the id is {}, not *", show_word(id))));
            }
            if let Some((rule, how)) = xadd.arguments.harmful_option() {
                return Err(xadd.broke(rule, how));
            }
            self.check_trim(xadd, setup.trim())?;
            check_database(xadd, setup.database())?;
        }
        self.check_counts(&xadds)
    }

    pub(super) fn check_commands(&self, commands: &[Command], check: &CommandAssertion) -> Result<(), Stop> {
        let xadds = xadds(commands);
        let each = |check: &dyn Fn(&Xadd<'_>) -> Result<(), Stop>| match xadds.is_empty() {
            true => Err(Stop::fail("the sink sent no XADD")),
            false => xadds.iter().try_for_each(check),
        };
        match check {
            CommandAssertion::Trim(trim) => each(&|xadd| self.check_trim(xadd, *trim)),
            CommandAssertion::Database(index) => each(&|xadd| check_database(xadd, *index)),
            CommandAssertion::User(user) => each(&|xadd| match xadd.session.user {
                Some(own) if own == user.as_bytes() => Ok(()),
                Some(own) => Err(xadd.broke(
                    "CONN-2",
                    format!("the connection is authenticated as {}, not {}", quote(own), quote(user)),
                )),
                None => Err(xadd.broke("CONN-2", format!("the connection is not authenticated as {}", quote(user)))),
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
            CommandAssertion::NoCredentials => {
                let authenticates = |command: &&Command| {
                    command.is("AUTH") || (command.is("HELLO") && hello_options(command).0.is_some())
                };
                commands
                    .iter()
                    .find(authenticates)
                    .map_or(Ok(()), |command| Err(Stop::broke("CONN-3", format!("the sink sent {}", command.shown()))))
            }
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
            let end = self.write_results.get(index + 1).map_or(u64::MAX, |next| next.began);
            let before = |tick| xadds.partition_point(|xadd| xadd.command.arrived < tick);
            let sent = &xadds[before(written.began)..before(end)];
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
                    return Err(Stop::broke(
                        "OP-1",
                        format!("write {} sent {} XADDs, not {allowed}", index + 1, sent.len()),
                    ));
                }
                _ => {}
            }
            // `XADD`s of such a write that were still in transit may be counted with the next write.
            may_include_earlier_xadds = !written.succeeded || written.may_repeat;
        }
        Ok(())
    }
}

fn check_database(xadd: &Xadd<'_>, index: u32) -> Result<(), Stop> {
    match xadd.session.database {
        own if own == index => Ok(()),
        own => Err(xadd.broke("CONN-4", format!("the connection is in database {own}, not {index}"))),
    }
}
