//! All that the sink stored, in keys of any type, and all that it published, in the form of a page.

use std::collections::HashMap;

use super::page::{CHANNEL, Item, KINDS, Key, STREAM};
use crate::contract::ScenarioContext;
use crate::contract::shared::changes::OldEntry;
use crate::contract::shared::changes::execute::Prepared;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::server::Node;
use crate::server::keyspace::{StoredItem, StoredKey};
use crate::tap::Command;

type Bytes = Vec<u8>;

pub(super) struct Stored {
    /// In the order in which the sink first named them. Unlike the order of names, that holds when names are random.
    pub(super) keys: Vec<Key<Bytes>>,
    /// The last entry of the stream that the sink named last.
    pub(super) last_entry: Option<Item<Bytes>>,
    /// The old entries of the harness that are still there. `keys` leaves them out.
    pub(super) old_entries: Vec<OldEntry>,
}

pub(super) async fn read(context: &mut ScenarioContext, prepared: &Prepared) -> Result<Stored, Stop> {
    context.settle().await?;
    let commands = context.commands();
    let sent = SentArguments::of(&commands);
    let mut keys = Vec::new();
    let mut old_entries = Vec::new();
    for node in context.servers.nodes_mut() {
        for database in node.databases() {
            node.select(database).await?;
            for stored in node.contents().await? {
                let mut key = as_key(stored, database)?;
                key.expires |= is_simulator(node) && was_set_to_expire(&commands, &key.name);
                old_entries.extend(take_old_entries(&mut key, prepared));
                if !is_only_prepared(&key, prepared, &sent) {
                    remove_servers_choices(&mut key, &sent);
                    keys.push(key);
                }
            }
        }
    }
    add_channels(&mut keys, &commands);
    keys.sort_by_key(|key| sent.first(&key.name));
    let last_stream = keys.iter().filter(|key| key.kind == STREAM).max_by_key(|key| sent.last(&key.name));
    let last_entry = last_stream.and_then(|key| key.items.last().cloned());
    Ok(Stored { keys, last_entry, old_entries })
}

/// Where each argument first and last occurs among all that the sink has sent.
struct SentArguments<'a>(HashMap<&'a [u8], Occurrences>);

struct Occurrences {
    first: usize,
    last: usize,
}

impl<'a> SentArguments<'a> {
    fn of(commands: &'a [Command]) -> Self {
        let mut all: HashMap<&[u8], _> = HashMap::new();
        for (at, argument) in commands.iter().flat_map(|command| &command.args).enumerate() {
            all.entry(argument).or_insert(Occurrences { first: at, last: at }).last = at;
        }
        Self(all)
    }

    fn contains(&self, bytes: &[u8]) -> bool {
        self.0.contains_key(bytes)
    }

    fn first(&self, bytes: &[u8]) -> Option<usize> {
        Some(self.0.get(bytes)?.first)
    }

    fn last(&self, bytes: &[u8]) -> Option<usize> {
        Some(self.0.get(bytes)?.last)
    }
}

fn as_key(stored: StoredKey, database: u32) -> Result<Key<Bytes>, Stop> {
    let Some(kind) = KINDS.into_iter().find(|kind| *kind == stored.kind) else {
        return Err(Stop::error(format!(
            "the key {} is a {}, which a page cannot show",
            quote(&stored.name),
            stored.kind
        )));
    };
    let items = stored.items.into_iter().map(as_item).collect();
    Ok(Key { kind, name: stored.name, database, expires: stored.time_to_live.is_some(), items })
}

fn as_item(stored: StoredItem) -> Item<Bytes> {
    match stored {
        StoredItem::Entry(entry) => Item { id: Some(entry.id.into()), fields: entry.fields },
        StoredItem::Field { name, value } => one_field(name, value),
        // Releases of Redis print one score with different digits.
        StoredItem::Member { score, value } => one_field(score.to_string().into(), value),
        StoredItem::Value(value) => one_field(b"value".to_vec(), value),
    }
}

fn one_field(name: Bytes, value: Bytes) -> Item<Bytes> {
    Item { id: None, fields: vec![(name, value)] }
}

fn take_old_entries(key: &mut Key<Bytes>, prepared: &Prepared) -> Vec<OldEntry> {
    let mut taken = Vec::new();
    key.items.retain(|item| {
        let old = item.id.as_ref().and_then(|id| prepared.old_entry(&key.name, id));
        taken.extend(old.cloned());
        old.is_none()
    });
    taken
}

/// Whether the harness has made this key, and the sink has added nothing to it.
fn is_only_prepared(key: &Key<Bytes>, prepared: &Prepared, sent: &SentArguments<'_>) -> bool {
    let Some(item) = key.items.first() else { return prepared.has_old_entries(&key.name) };
    key.kind == "string" && prepared.is_string(&key.name) && !sent.contains(&item.fields[0].1)
}

/// The server chooses most entry ids, and the order in a hash or a set. A page has the sink's ids and the sink's order.
fn remove_servers_choices(key: &mut Key<Bytes>, sent: &SentArguments<'_>) {
    for item in &mut key.items {
        if item.id.as_ref().is_some_and(|id| !sent.contains(id)) {
            item.id = None;
        }
    }
    match key.kind {
        "hash" => key.items.sort_by_key(|item| (sent.first(&item.fields[0].0), item.fields.clone())),
        "set" => key.items.sort_by_key(|item| (sent.first(&item.fields[0].1), item.fields.clone())),
        _ => {}
    }
}

fn add_channels(keys: &mut Vec<Key<Bytes>>, commands: &[Command]) {
    for command in commands.iter().filter(|it| (it.is("PUBLISH") || it.is("SPUBLISH")) && it.succeeded()) {
        let [_, name, message] = &command.args[..] else { continue };
        let item = as_item(StoredItem::Value(message.to_vec()));
        match keys.iter_mut().find(|key| key.kind == CHANNEL && key.name == *name) {
            Some(channel) => channel.items.push(item),
            None => {
                keys.push(Key { kind: CHANNEL, name: name.to_vec(), database: 0, expires: false, items: vec![item] })
            }
        }
    }
}

/// The simulator has no `TTL`, and only `SET` can give a key an expiry there.
fn was_set_to_expire(commands: &[Command], key: &[u8]) -> bool {
    let mut sets =
        commands.iter().filter(|it| it.is("SET") && it.succeeded() && it.args.get(1).is_some_and(|name| name == key));
    let Some(last) = sets.rfind(|set| !has_option(set, "KEEPTTL")) else { return false };
    ["EX", "PX", "EXAT", "PXAT"].iter().any(|option| has_option(last, option))
}

fn has_option(set: &Command, option: &str) -> bool {
    (3..set.args.len()).any(|at| set.arg_is(at, option))
}

/// The simulator has no hashes, sets or scripts. A sink that needs them is not wrong, and cannot be judged there.
pub(super) fn require_commands(context: &ScenarioContext) -> Result<(), Stop> {
    if !context.servers.nodes().iter().any(is_simulator) {
        return Ok(());
    }
    let commands = context.commands();
    let Some(unknown) = commands.iter().find(|command| is_unknown(command)) else { return Ok(()) };
    let shown = excerpt(&unknown.shown(), 80);
    Err(Stop::error(format!("the simulator cannot run {shown}; use --server local or --server docker")))
}

/// A client goes on if a server does not know the commands of its handshake.
fn is_unknown(command: &Command) -> bool {
    !command.is("CLIENT")
        && !command.is("HELLO")
        && command.error().is_some_and(|error| error.contains("unknown command"))
}

fn is_simulator(node: &Node) -> bool {
    node.is_managed() && !node.is_real()
}
