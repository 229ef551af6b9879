//! Reading all that the sink stored, in keys of any type, and all that it published.

use std::collections::HashMap;

use redis::cmd;

use super::page::{Item, KINDS, Key, STREAM};
use crate::contract::ScenarioContext;
use crate::contracts::cdc::Cdc;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::server::Node;
use crate::tap::Command;

type Bytes = Vec<u8>;

pub(super) struct Stored {
    /// In the order in which the sink first named them. Unlike the order of names, that holds when names are random.
    pub(super) keys: Vec<Key<Bytes>>,
    /// The last entry of the stream that the sink named last.
    pub(super) last_entry: Option<Item<Bytes>>,
    /// The old entries of the harness that are still there, by stream and id. `keys` leaves them out.
    pub(super) old_entries: Vec<(String, String)>,
}

pub(super) async fn read(context: &mut ScenarioContext, cdc: &Cdc) -> Result<Stored, Stop> {
    context.settle().await?;
    let commands = context.commands();
    // Where each argument first and last occurs.
    let mut places: HashMap<&[u8], (usize, usize)> = HashMap::new();
    for (at, argument) in commands.iter().flat_map(|command| &command.args).enumerate() {
        places.entry(argument).or_insert((at, at)).1 = at;
    }
    let place = |bytes: &[u8]| places.get(bytes).copied();

    let (mut keys, mut old_entries) = (Vec::new(), Vec::new());
    for node in context.servers.nodes_mut() {
        for database in node.databases() {
            node.select(database).await?;
            for name in node.keys().await? {
                let Some(mut key) = read_key(node, name, database).await? else { continue };
                key.expires |= is_simulator(node) && was_set_to_expire(&commands, &key.name);
                let old = || cdc.old_entries.iter().filter(|(stream, _)| stream.as_bytes() == key.name);
                let is_it = |item: &Item<Bytes>, id: &str| item.id.as_deref() == Some(id.as_bytes());
                old_entries.extend(old().filter(|(_, id)| key.items.iter().any(|item| is_it(item, id))).cloned());
                key.items.retain(|item| !old().any(|(_, id)| is_it(item, id)));
                let is_our_string = key.kind == "string" && cdc.strings.iter().any(|own| own.as_bytes() == key.name);
                let is_untouched = is_our_string && place(&key.items[0].fields[0].1).is_none();
                if is_untouched || (key.items.is_empty() && old().next().is_some()) {
                    continue;
                }
                key.items.iter_mut().for_each(|item| drop(item.id.take_if(|id| place(id).is_none())));
                match key.kind {
                    "hash" => {
                        key.items.sort_by_key(|item| (place(&item.fields[0].0).map(|it| it.0), item.fields.clone()))
                    }
                    "set" => {
                        key.items.sort_by_key(|item| (place(&item.fields[0].1).map(|it| it.0), item.fields.clone()))
                    }
                    _ => {}
                }
                keys.push(key);
            }
        }
    }
    for command in commands.iter().filter(|it| (it.is("PUBLISH") || it.is("SPUBLISH")) && it.succeeded()) {
        let [_, name, message] = &command.args[..] else { continue };
        let item = plain(b"value".to_vec(), message.to_vec());
        match keys.iter_mut().find(|key| key.kind == "channel" && key.name == *name) {
            Some(channel) => channel.items.push(item),
            None => {
                keys.push(Key { kind: "channel", name: name.to_vec(), database: 0, expires: false, items: vec![item] })
            }
        }
    }
    keys.sort_by_key(|key| place(&key.name).map(|(first, _)| first));
    let last = keys.iter().filter(|key| key.kind == STREAM).max_by_key(|key| place(&key.name).map(|(_, last)| last));
    Ok(Stored { last_entry: last.and_then(|key| key.items.last().cloned()), keys, old_entries })
}

/// The simulator has no `PTTL`, and only `SET` can give a key an expiry there.
fn was_set_to_expire(commands: &[Command], key: &[u8]) -> bool {
    let has = |command: &Command, option| (3..command.args.len()).any(|at| command.arg_is(at, option));
    let mut sets =
        commands.iter().filter(|it| it.is("SET") && it.succeeded() && it.args.get(1).is_some_and(|own| own == key));
    sets.rfind(|set| !has(set, "KEEPTTL"))
        .is_some_and(|set| ["EX", "PX", "EXAT", "PXAT"].iter().any(|option| has(set, option)))
}

/// The simulator has no hashes, sets or scripts. A sink that needs them is not wrong, and cannot be judged there.
pub(super) fn require_commands(context: &ScenarioContext) -> Result<(), Stop> {
    if !context.servers.nodes().iter().any(is_simulator) {
        return Ok(());
    }
    let is_lacking = |command: &&Command| {
        let error = command.error().filter(|_| !command.is("CLIENT") && !command.is("HELLO"));
        error.is_some_and(|error| error.contains("unknown command"))
    };
    context.commands().iter().find(is_lacking).map_or(Ok(()), |command| {
        let shown = excerpt(&command.shown(), 80);
        Err(Stop::error(format!("the simulator cannot run {shown}; use --server local or --server docker")))
    })
}

fn is_simulator(node: &Node) -> bool {
    node.is_managed() && !node.is_real()
}

/// None if the key has expired since it was listed.
async fn read_key(node: &mut Node, name: Bytes, database: u32) -> Result<Option<Key<Bytes>>, Stop> {
    let kind: String = node.call(cmd("TYPE").arg(&name)).await?;
    let values = |values: Vec<Bytes>| values.into_iter().map(|value| plain(b"value".to_vec(), value)).collect();
    let items: Vec<_> = match kind.as_str() {
        STREAM => {
            let entries = node.entries(&name).await?.unwrap_or_default().into_iter();
            entries.map(|entry| Item { id: Some(entry.id.into()), fields: entry.fields }).collect()
        }
        "string" => match node.call::<Option<Bytes>>(cmd("GET").arg(&name)).await? {
            Some(value) => values(vec![value]),
            None => return Ok(None),
        },
        "list" => values(node.call(cmd("LRANGE").arg(&name).arg(0).arg(-1)).await?),
        "set" => values(node.call(cmd("SMEMBERS").arg(&name)).await?),
        "hash" => {
            let fields: Vec<(Bytes, Bytes)> = node.call(cmd("HGETALL").arg(&name)).await?;
            fields.into_iter().map(|(field, value)| plain(field, value)).collect()
        }
        "zset" => {
            let members: Vec<(Bytes, f64)> =
                node.call(cmd("ZRANGE").arg(&name).arg(0).arg(-1).arg("WITHSCORES")).await?;
            // Releases of Redis print one score with different digits.
            members.into_iter().map(|(member, score)| plain(score.to_string().into(), member)).collect()
        }
        "none" => return Ok(None),
        _ => return Err(Stop::error(format!("the key {} is a {kind}, which a page cannot show", quote(&name)))),
    };
    let expires = !is_simulator(node) && node.call::<i64>(cmd("PTTL").arg(&name)).await? >= 0;
    Ok(KINDS.into_iter().find(|own| *own == kind).map(|kind| Key { kind, name, database, expires, items }))
}

fn plain(name: Bytes, value: Bytes) -> Item<Bytes> {
    Item { id: None, fields: vec![(name, value)] }
}
