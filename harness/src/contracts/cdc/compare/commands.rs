//! The rules that hold for the commands of every scenario: a sink sends only the `XADD`s of its changes, and changes nothing else.

use std::collections::HashSet;

use sinkcheck_reference::cdc::Op;

use super::counts::{CountCheck, sent_in};
use super::rules::operation_rule;
use super::stream_key::key_rule;
use crate::contract::shared::changes::History;
use crate::contract::shared::changes::wire::{Xadd, check_database, check_trim, read_xadds};
use crate::contracts::cdc::scenario::Focus;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show_word};
use crate::tap::Command;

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

/// What a scenario does not mention must not happen.
pub(crate) fn check_all_commands(commands: &[Command], history: &History, focus: &Focus) -> Result<(), Stop> {
    if let Some(command) = commands.iter().find(|command| is_forbidden(command)) {
        let rule = rule_of_forbidden(command, commands, history).unwrap_or("TRIM-6");
        return Err(Stop::broke(rule, format!("the sink sent {}", excerpt(&command.shown(), 160))));
    }
    let xadds = read_xadds(commands);
    check_keys(&xadds, history)?;
    let setup = history.setup();
    for xadd in &xadds {
        // This comes first, since the rest of a clause that is malformed is read as the id.
        check_trim(xadd, setup.trim(), history)?;
        let id = xadd.arguments.id;
        if id != b"*" {
            return Err(xadd.broke("OP-1", format!("the id is {}, not *", show_word(id))));
        }
        check_options(xadd)?;
        check_database(xadd, setup.database())?;
    }
    CountCheck::new(history, focus).check(&xadds)
}

fn is_any(command: &Command, names: &[&str]) -> bool {
    names.iter().any(|name| command.is(name))
}

fn is_forbidden(command: &Command) -> bool {
    !command.is("XADD") && (!is_any(command, HARMLESS) || is_any(command, &HARMFUL))
}

/// The rule of a truncate, a delete or an error reply, if the command removes entries that this rule says must stay.
fn rule_of_forbidden(command: &Command, commands: &[Command], history: &History) -> Option<&'static str> {
    if history.setup().trim().is_some() || !is_any(command, &REMOVING) {
        return None;
    }
    let index = history.write_at(command.arrived)?;
    let write = &history.writes()[index];
    let is_flush = is_any(command, &["FLUSHDB", "FLUSHALL"]);
    if !is_flush && command.args[1..].iter().all(|key| key != write.stream.as_bytes()) {
        return None;
    }
    let since_write_began = history.results()[index].began..command.arrived;
    let mut earlier = commands.iter().filter(|other| since_write_began.contains(&other.arrived));
    if earlier.any(|other| other.is("XADD") && other.error().is_some()) {
        return Some("DLV-6");
    }
    let marker = write.changes.iter().find(|sent| sent.change.op == Op::Truncate);
    let delete = write.changes.iter().find(|sent| sent.change.op == Op::Delete);
    Some(operation_rule(&marker.or(delete)?.change))
}

/// An `XADD` to another key is an entry in the wrong stream, or else one that the sink has invented.
fn check_keys(xadds: &[Xadd<'_>], history: &History) -> Result<(), Stop> {
    let mut late = HashSet::new();
    for (write, result) in history.writes().iter().zip(history.results()) {
        if result.may_have_late_commands() {
            late.insert(write.stream.as_bytes());
        }
    }
    for xadd in xadds.iter().filter(|xadd| !late.contains(xadd.key())) {
        let key = xadd.key();
        let Some(index) = history.write_at(xadd.command.arrived) else {
            return Err(xadd.broke("TRIM-6", format!("the sink wrote to the key {} before any write", quote(key))));
        };
        let write = &history.writes()[index];
        if key == write.stream.as_bytes() {
            continue;
        }
        let right = sent_in(index, xadds, history).iter().filter(|xadd| xadd.key() == write.stream.as_bytes()).count();
        let is_misplaced = right == 0 || (right < write.entries && history.results()[index].succeeded);
        let rule = if is_misplaced { key_rule(history.plan(), write, key) } else { "TRIM-6" };
        let wanted = excerpt(&quote(&write.stream), 100);
        return Err(xadd.broke(rule, format!("the sink wrote to the key {}, not {wanted}", excerpt(&quote(key), 100))));
    }
    Ok(())
}

/// `KEEPREF` is what Redis does anyway. `IDMP` drops an entry only when the sink repeats an id, which the stream shows.
fn check_options(xadd: &Xadd<'_>) -> Result<(), Stop> {
    let trim_rule =
        xadd.arguments.trim_strategy().map(|strategy| if strategy == "MINID" { "TRIM-3" } else { "TRIM-2" });
    for option in xadd.arguments.options() {
        return Err(match (option.as_str(), trim_rule) {
            ("NOMKSTREAM", _) => xadd.broke("OP-1", "NOMKSTREAM stops the first entry from creating the stream"),
            ("IDMPAUTO", _) => xadd.broke("DLV-1", "IDMPAUTO drops a change that is sent twice in one millisecond"),
            ("ACKED", Some(rule)) => {
                xadd.broke(rule, "ACKED keeps the entries that a consumer group has not acknowledged")
            }
            ("DELREF", Some(_)) => xadd.broke("TRIM-6", "DELREF changes the pending entries of consumer groups"),
            _ => continue,
        });
    }
    Ok(())
}
