//! The proof for a server without `MONITOR`: a key holds nothing but what the run's commands sent to it.
//!
//! A key is a collection of items, such as a stream's entries or a hash's fields with their values. Each item needs a
//! command of its own that sent it to this key, and that the server did not refuse. What a script stores has no proof.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use redis::{Cmd, FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::Error;

use super::connection::Asker;
use super::{Key, fingerprint};
use crate::server::commands::is_one_of;
use crate::tap::Command;

/// What a command adds to a key. The numbers are fingerprints, so that a long run needs little memory.
#[derive(Clone, Copy)]
enum Addition {
    Item(u64),
    /// A stream's entry, whose id is not known yet.
    Entry(u64),
    /// A step of a counter.
    Step(u64, f64),
}

#[derive(Clone, Default)]
struct Content {
    /// How often each item was sent.
    items: HashMap<u64, isize>,
    counters: HashMap<u64, f64>,
    /// The keys whose items were moved here.
    sources: HashSet<Key>,
}

impl Content {
    /// `times` is -1 to take the addition back.
    fn add(&mut self, addition: Addition, times: isize) {
        match addition {
            Addition::Item(item) | Addition::Entry(item) => *self.items.entry(item).or_default() += times,
            Addition::Step(counter, step) => *self.counters.entry(counter).or_default() += step * times as f64,
        }
    }

    /// Uses up one sending of the item, if there is one left.
    fn take(&mut self, item: u64) -> bool {
        let count = self.items.entry(item).or_default();
        *count -= 1;
        *count >= 0
    }

    fn has_counted(&self, counter: u64, value: &[u8]) -> bool {
        self.counters.get(&counter).is_some_and(|total| number(value) == Some(*total))
    }
}

#[derive(Default)]
pub(super) struct Sent {
    keys: HashMap<Key, Content>,
    /// The subject's commands whose replies have not been looked at, by [`Command::arrived`].
    unanswered: HashMap<u64, Vec<(Key, Addition)>>,
}

impl Sent {
    pub(super) fn has(&self, key: &Key) -> bool {
        self.keys.contains_key(key)
    }

    pub(super) fn databases(&self) -> impl Iterator<Item = u32> {
        self.keys.keys().map(|key| key.database)
    }

    /// `created` are the keys that the command may create. `arrived` is None for a command of the harness.
    pub(super) fn note(&mut self, created: &[Key], args: &[Bytes], arrived: Option<u64>) {
        const MOVES: &[&str] = &["RENAME", "RENAMENX", "LMOVE", "BLMOVE", "RPOPLPUSH", "BRPOPLPUSH", "SMOVE"];
        let mut all = Vec::new();
        for (position, key) in created.iter().enumerate() {
            let content = self.keys.entry(key.clone()).or_default();
            if is_one_of(args, MOVES) {
                content.sources.insert(Key { database: key.database, name: args[1].clone() });
            }
            for addition in additions(args, position).unwrap_or_default() {
                content.add(addition, 1);
                all.push((key.clone(), addition));
            }
        }
        if let Some(arrived) = arrived.filter(|_| !all.is_empty()) {
            self.unanswered.insert(arrived, all);
        }
    }

    /// A refused command has stored nothing, and the reply to `XADD` tells our entry from a copy of it.
    pub(super) fn note_replies(&mut self, commands: &[Command]) {
        for command in commands {
            let Some(reply) = &command.reply else { continue };
            for (key, addition) in self.unanswered.remove(&command.arrived).unwrap_or_default() {
                let content = self.keys.entry(key).or_default();
                if reply.starts_with(b"-") {
                    content.add(addition, -1);
                } else if matches!(addition, Addition::Entry(_))
                    && let Ok(Value::BulkString(id)) = redis::parse_redis_value(reply)
                {
                    content.add(addition, -1);
                    content.add(Addition::Item(item("id", &[id])), 1);
                }
            }
        }
    }

    /// What was sent to a key, and to the keys that were moved to it.
    fn reaching(&self, key: &Key) -> Content {
        let mut all = Content::default();
        let mut seen = HashSet::from([key]);
        let mut waiting = vec![key];
        while let Some(key) = waiting.pop() {
            let Some(content) = self.keys.get(key) else { continue };
            for (item, count) in &content.items {
                all.add(Addition::Item(*item), *count);
            }
            all.counters.extend(&content.counters);
            waiting.extend(content.sources.iter().filter(|source| seen.insert(source)));
        }
        all
    }

    /// Whether the key holds only what was sent to it.
    pub(super) async fn explains(&self, key: &Key, asker: &mut Asker) -> Result<bool, Error> {
        if !self.has(key) {
            return Ok(false);
        }
        let mut sent = self.reaching(key);
        let database = key.database;
        let kind: String = asker.ask(database, &read("TYPE", key, &[])).await?;
        Ok(match kind.as_str() {
            "none" => true,
            "string" => {
                let value: Option<Vec<u8>> = asker.ask(database, &read("GET", key, &[])).await?;
                value.is_none_or(|value| sent.take(item("string", &[&value])) || sent.has_counted(COUNTER, &value))
            }
            "list" => {
                let values: Vec<Vec<u8>> = asker.ask(database, &read("LRANGE", key, &["0", "-1"])).await?;
                values.iter().all(|value| sent.take(item("list", &[value])))
            }
            "set" => {
                let members: Vec<Vec<u8>> = asker.ask(database, &read("SMEMBERS", key, &[])).await?;
                members.iter().all(|member| sent.take(item("set", &[member])))
            }
            "hash" => {
                let fields: Vec<[Vec<u8>; 2]> = pairs(asker.ask(database, &read("HGETALL", key, &[])).await?);
                fields
                    .iter()
                    .all(|pair| sent.take(item("hash", pair)) || sent.has_counted(item("hash", &pair[..1]), &pair[1]))
            }
            "zset" => {
                let members = pairs(asker.ask(database, &read("ZRANGE", key, &["0", "-1", "WITHSCORES"])).await?);
                members.iter().all(|[member, score]| {
                    sent.take(scored(score, member)) || sent.has_counted(item("zset", &[member]), score)
                })
            }
            "stream" => explains_stream(&mut sent, key, asker).await?,
            _ => false,
        })
    }
}

async fn explains_stream(sent: &mut Content, key: &Key, asker: &mut Asker) -> Result<bool, Error> {
    let entries: Vec<Value> = asker.ask(key.database, &read("XRANGE", key, &["-", "+"])).await?;
    for entry in entries {
        let Ok((id, fields)) = <(Vec<u8>, Vec<Vec<u8>>)>::from_redis_value(entry) else { return Ok(false) };
        // An id that the server gave to a command of ours is proof enough, even if a faulty server changed the fields.
        if !sent.take(item("id", &[id])) && !sent.take(item("stream", &fields)) {
            return Ok(false);
        }
    }
    let groups =
        asker.ask::<Vec<HashMap<String, Value>>>(key.database, cmd("XINFO").arg("GROUPS").arg(&key.name[..])).await;
    // An account that may only add entries cannot list the groups.
    Ok(groups.unwrap_or_default().iter().all(|group| match group.get("name") {
        Some(Value::BulkString(name)) => sent.take(item("group", &[name])),
        _ => false,
    }))
}

fn read(name: &str, key: &Key, more: &[&str]) -> Cmd {
    cmd(name).arg(&key.name[..]).arg(more).take()
}

fn pairs(values: Vec<Vec<u8>>) -> Vec<[Vec<u8>; 2]> {
    values.chunks_exact(2).map(|pair| [pair[0].clone(), pair[1].clone()]).collect()
}

/// The counter that a string is. Those in a hash or a sorted set are known by their field or member.
const COUNTER: u64 = 0;

fn item(kind: &str, parts: &[impl AsRef<[u8]>]) -> u64 {
    fingerprint((kind, Vec::from_iter(parts.iter().map(AsRef::as_ref))))
}

/// Redis respells a score, so it is compared as a number.
fn scored(score: &[u8], member: &[u8]) -> u64 {
    fingerprint((number(score).map(f64::to_bits), member))
}

fn number(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// What a command adds to one of the keys that it may create. None if its arguments do not show that.
fn additions(args: &[Bytes], key_position: usize) -> Option<Vec<Addition>> {
    Some(match &args[0].to_ascii_uppercase()[..] {
        b"XADD" => vec![Addition::Entry(item("stream", entry_fields(args)?))],
        b"XGROUP" => items("group", args.get(3..4)?, 1),
        b"LPUSH" | b"RPUSH" | b"LPUSHX" | b"RPUSHX" => items("list", &args[2..], 1),
        b"LINSERT" | b"LSET" => items("list", &args[args.len() - 1..], 1),
        b"SET" | b"SETNX" | b"GETSET" => items("string", args.get(2..3)?, 1),
        b"SETEX" | b"PSETEX" => items("string", args.get(3..4)?, 1),
        b"MSET" | b"MSETNX" => items("string", args.get(2 * key_position + 2..2 * key_position + 3)?, 1),
        b"SADD" => items("set", &args[2..], 1),
        b"HSET" | b"HSETNX" | b"HMSET" => items("hash", &args[2..], 2),
        b"HSETEX" => {
            let fields = 2 + args[2..].iter().position(|arg| arg.eq_ignore_ascii_case(b"FIELDS"))?;
            items("hash", args.get(fields + 2..)?, 2)
        }
        b"ZADD" => {
            let first_score = 2 + args[2..].iter().position(|arg| number(arg).is_some())?;
            args[first_score..].chunks_exact(2).map(|pair| Addition::Item(scored(&pair[0], &pair[1]))).collect()
        }
        b"INCR" => vec![Addition::Step(COUNTER, 1.0)],
        b"DECR" => vec![Addition::Step(COUNTER, -1.0)],
        b"INCRBY" => vec![Addition::Step(COUNTER, number(args.get(2)?)?)],
        b"DECRBY" => vec![Addition::Step(COUNTER, -number(args.get(2)?)?)],
        b"HINCRBY" => vec![Addition::Step(item("hash", args.get(2..3)?), number(args.get(3)?)?)],
        b"ZINCRBY" => vec![Addition::Step(item("zset", args.get(3..4)?), number(&args[2])?)],
        _ => return None,
    })
}

/// Each item has `size` arguments.
fn items(kind: &str, args: &[Bytes], size: usize) -> Vec<Addition> {
    args.chunks_exact(size).map(|parts| Addition::Item(item(kind, parts))).collect()
}

/// The arguments of `XADD` after its options and its id.
fn entry_fields(args: &[Bytes]) -> Option<&[Bytes]> {
    let mut at = 2;
    loop {
        at += match &args.get(at)?.to_ascii_uppercase()[..] {
            b"NOMKSTREAM" | b"KEEPREF" | b"DELREF" | b"ACKED" => 1,
            b"MAXLEN" | b"MINID" if matches!(&args.get(at + 1)?[..], b"=" | b"~") => 3,
            b"MAXLEN" | b"MINID" | b"LIMIT" | b"IDMPAUTO" => 2,
            b"IDMP" => 3,
            _ => return args.get(at + 1..),
        };
    }
}
