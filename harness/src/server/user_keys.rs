//! Which keys on an external server belong to the run. Only those are removed or overwritten.
//!
//! A key is ours if the server's `MONITOR` shows that the run wrote it and that nobody else did. On a server without
//! `MONITOR`, a key is ours if it did not exist before a command of ours created it, and holds only what we sent to it.

mod access;
mod connection;
mod monitor;
mod sent;
mod writers;

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

use bytes::Bytes;
use connection::Asker;
pub(super) use connection::{Badge, Sender};
use monitor::Monitor;
use redis::{Cmd, Value, cmd};
use sent::Sent;
use sinkcheck_reference::connection::{Endpoint, Error};

use super::commands::{self, SCRIPTS, is_one_of};
use super::keyspace::{databases_in, scan};
use crate::model::escape::{excerpt, quote};
use crate::tap::{Command, Tap};

/// A longer argument is looked up as a key only if it is in a key's position.
const MAX_NAME_BYTES: usize = 1024;
const KEYS_AT_ONCE: usize = 1000;
/// How often a transaction is tried while its keys keep changing.
const ATTEMPTS: usize = 100;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    database: u32,
    name: Bytes,
}

fn fingerprint(value: impl Hash) -> u64 {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    HASHER.hash_one(value)
}

pub(super) struct UserKeys {
    asker: Asker,
    /// The connection for transactions. The other one checks the keys meanwhile.
    writer: Asker,
    /// The error says why there is none.
    monitor: Result<Monitor, String>,
    sent: Sent,
    /// The keys that the harness has renamed and not yet renamed back, each with its new name.
    set_aside: HashMap<Key, Key>,
    is_harness_in_transaction: bool,
    /// The database of each connection of the subject that has chosen one.
    selected: HashMap<u64, u32>,
}

impl UserKeys {
    pub(super) fn new(endpoint: Endpoint, badge: Badge) -> Self {
        let asker = Asker::new(endpoint, badge);
        Self {
            writer: asker.another(),
            asker,
            monitor: Err("it was not started".into()),
            sent: Sent::default(),
            set_aside: HashMap::new(),
            is_harness_in_transaction: false,
            selected: HashMap::new(),
        }
    }

    /// Starts to follow who writes. Returns the command that a connection which is already open must send.
    pub(super) async fn start_monitor(&mut self) -> Cmd {
        self.monitor = Monitor::start(self.asker.another()).await.map_err(|error| excerpt(&error.to_string(), 100));
        self.asker.badge.command(Sender::Harness)
    }

    async fn catch_up(&mut self) -> Result<(), Error> {
        match &mut self.monitor {
            Ok(monitor) => monitor.catch_up().await,
            Err(_) => Ok(()),
        }
    }

    /// Why `MONITOR` cannot prove that a key is ours.
    fn why_unmonitored(&self) -> Option<String> {
        match &self.monitor {
            Ok(monitor) => monitor.writers().gap.clone(),
            Err(cause) => Some(cause.clone()),
        }
    }

    fn was_written_by_us_alone(&self, key: &Key) -> bool {
        self.monitor.as_ref().is_ok_and(|monitor| monitor.writers().is_ours(key))
    }

    fn was_written_by_others(&self, key: &Key) -> bool {
        self.monitor.as_ref().is_ok_and(|monitor| monitor.writers().is_foreign(key))
    }

    fn first_foreign_write(&self) -> Option<Key> {
        self.monitor.as_ref().ok()?.writers().first_foreign.clone()
    }

    pub(super) async fn admit_from_subject(&mut self, commands: &[Command]) -> Result<(), String> {
        // An error is the server's state, so the commands will get the same error.
        let _ = self.catch_up().await;
        for command in commands {
            if command.is("RESET") {
                self.selected.remove(&command.connection);
            } else if command.is("SELECT") {
                let index = command.args.get(1).and_then(|index| str::from_utf8(index).ok()?.parse().ok());
                // If the server refuses the index, the subject's connection stays where it was.
                if let Some(index) = index
                    && self.asker.ask::<Value>(index, &cmd("DBSIZE")).await.is_ok()
                {
                    self.selected.insert(command.connection, index);
                }
            } else {
                let database = self.selected.get(&command.connection).copied().unwrap_or(0);
                self.admit(database, &command.args, Some(command.arrived)).await?;
                if let Ok(monitor) = &self.monitor {
                    monitor.writers().expect(&command.args);
                }
            }
        }
        Ok(())
    }

    /// Checks a command of the harness. One that would overwrite a key is also run here, so that no other client can
    /// write between the check and the command. Then this returns its reply.
    pub(super) async fn admit_from_harness(&mut self, database: u32, args: &[Bytes]) -> Result<Option<Value>, Error> {
        let _ = self.catch_up().await;
        self.admit(database, args, None).await.map_err(Error::Setting)?;
        if is_one_of(args, &["MULTI", "EXEC", "DISCARD"]) {
            self.is_harness_in_transaction = is_one_of(args, &["MULTI"]);
        }
        let keys: Vec<_> = args[1..].iter().map(|name| Key { database, name: name.clone() }).collect();
        let is_rename = is_one_of(args, &["RENAME"]) && keys.len() == 2;
        let overwritten = if is_rename {
            &keys[1..]
        } else if is_one_of(args, &["SET"]) {
            &keys[..keys.len().min(1)]
        } else if is_one_of(args, &["DEL"]) {
            &keys[..]
        } else {
            &[]
        };
        let is_way_back = is_rename && self.set_aside.get(&keys[1]) == Some(&keys[0]);
        if is_rename && !is_way_back {
            if !self.may_overwrite(&keys[0]).await? {
                return Err(Error::Setting(self.foreign(&keys[0])));
            }
            // Noted first, since the scenario may be abandoned while the command runs.
            self.set_aside.insert(keys[0].clone(), keys[1].clone());
        }
        if overwritten.is_empty() || self.is_harness_in_transaction {
            return Ok(None);
        }
        let command = Cmd::new().arg(Vec::from_iter(args.iter().map(|arg| &arg[..]))).take();
        let reply = self.overwrite(overwritten, &command).await?;
        let reply = reply.ok_or_else(|| Error::Setting(self.foreign(&overwritten[0])))?;
        if is_way_back {
            self.set_aside.remove(&keys[1]);
        }
        Ok(Some(reply))
    }

    /// Refuses a command that names a key of someone else, and notes what it may store.
    async fn admit(&mut self, database: u32, args: &[Bytes], arrived: Option<u64>) -> Result<(), String> {
        if is_one_of(args, &["AUTH", "HELLO"]) {
            return Ok(());
        }
        // A script may overwrite keys that it does not name.
        if let Some(key) = self.first_foreign_write().filter(|_| is_one_of(args, SCRIPTS)) {
            return Err(self.foreign(&key));
        }
        let created: Vec<_> = commands::creates(args).into_iter().map(|name| Key { database, name }).collect();
        let short = args[1..].iter().enumerate().filter(|(at, arg)| *at == 0 || arg.len() <= MAX_NAME_BYTES);
        let mut named: Vec<_> = short.map(|(_, name)| Key { database, name: name.clone() }).collect();
        named.extend(created.iter().cloned());
        if let Some(key) = named.iter().find(|key| self.was_written_by_others(key)) {
            return Err(self.foreign(key));
        }
        named.retain(|key| !self.sent.has(key) && !self.was_written_by_us_alone(key));
        // An error is the server's state or a permission, so the command itself will get the same error.
        if !named.is_empty() && self.any_exists(&named).await.unwrap_or(false) {
            for key in named {
                if self.any_exists(std::slice::from_ref(&key)).await.unwrap_or(false) {
                    // A script of ours may have made it just now.
                    let _ = self.catch_up().await;
                    if !self.was_written_by_us_alone(&key) {
                        return Err(self.foreign(&key));
                    }
                }
            }
        }
        self.sent.note(&created, args, arrived);
        Ok(())
    }

    /// The keys are in one database.
    async fn any_exists(&mut self, keys: &[Key]) -> Result<bool, Error> {
        let found: u64 = self.asker.ask(keys[0].database, &with_keys("EXISTS", keys)).await?;
        Ok(found > 0)
    }

    fn foreign(&self, key: &Key) -> String {
        let start = format!("another client is using the server at {}", self.asker.endpoint);
        let advice = "give a server that nothing else uses";
        let place = format!("the key {} in database {}", excerpt(&quote(&key.name[..]), 200), key.database);
        match self.why_unmonitored().filter(|_| self.first_foreign_write().is_none()) {
            None if key.name.is_empty() => format!("{start}: it has flushed or swapped a database; {advice}"),
            None => format!("{start}: {place} was written by that client, so it was left in place; {advice}"),
            Some(cause) => format!(
                "{start}, or the subject writes with a script or a rare command: {place} holds data that this run \
                 cannot prove to be its own, so it was left in place. MONITOR would show who wrote it, but cannot be \
                 used ({cause}); {advice}, and that allows MONITOR and COMMAND"
            ),
        }
    }

    /// Call [`UserKeys::catch_up`] first.
    async fn is_ours(&mut self, key: &Key) -> Result<bool, Error> {
        if self.why_unmonitored().is_none() {
            return Ok(self.was_written_by_us_alone(key));
        }
        Ok(!self.was_written_by_others(key) && self.sent.explains(key, &mut self.asker).await?)
    }

    /// Whether nothing of another client is lost with this key.
    async fn may_overwrite(&mut self, key: &Key) -> Result<bool, Error> {
        if self.is_ours(key).await? || !self.any_exists(std::slice::from_ref(key)).await? {
            return Ok(true);
        }
        // `MONITOR` also lists the commands that failed, as they do on the string that stands in for a key.
        let kind: String = self.asker.ask(key.database, &with_keys("TYPE", std::slice::from_ref(key))).await?;
        Ok(kind == "string" && self.set_aside.contains_key(key) && self.sent.explains(key, &mut self.asker).await?)
    }

    /// Runs a command that destroys these keys of one database. None, and nothing is run, unless all are ours.
    async fn overwrite(&mut self, keys: &[Key], command: &Cmd) -> Result<Option<Value>, Error> {
        let database = keys[0].database;
        for _ in 0..ATTEMPTS {
            // This replaces a connection that was closed while it was idle.
            self.writer.ask::<Value>(database, &cmd("PING")).await?;
            let mut connection = self.writer.take(database).await?;
            // A server or an account may lack transactions.
            let is_watched = connection.call::<()>(&with_keys("WATCH", keys)).await.is_ok();
            self.catch_up().await?;
            for key in keys {
                if !self.may_overwrite(key).await? {
                    return Ok(None);
                }
            }
            let replies: Option<Vec<Value>> = if is_watched && connection.call::<()>(&cmd("MULTI")).await.is_ok() {
                connection.call::<()>(command).await?;
                connection.call(&cmd("EXEC")).await?
            } else {
                Some(vec![connection.call(command).await?])
            };
            self.writer.give_back(connection, database);
            match replies.and_then(|mut replies| replies.pop()) {
                Some(Value::ServerError(error)) => return Err(Error::Reply(error)),
                Some(reply) => return Ok(Some(reply)),
                None => {}
            }
        }
        Ok(None)
    }

    /// The run's keys in the order of their databases, and a message if another client has written.
    async fn classify_keys(&mut self) -> Result<(Vec<Key>, Option<String>), Error> {
        // A Redis-compatible server may not have INFO.
        let info: String = self.asker.ask(0, cmd("INFO").arg("keyspace")).await.unwrap_or_default();
        let databases: BTreeSet<u32> =
            databases_in(&info).into_iter().chain(self.sent.databases()).chain([0]).collect();
        let mut keys = Vec::new();
        for database in databases {
            let names = scan(async |command| self.asker.ask(database, &command).await).await?;
            keys.extend(names.into_iter().map(|name| Key { database, name: name.into() }));
        }
        self.catch_up().await?;
        let mut ours = Vec::new();
        // Another client's write spoils the result even if its key is gone, as when it has deleted one of ours.
        let mut foreign = self.first_foreign_write();
        for key in keys {
            if self.is_ours(&key).await? {
                ours.push(key);
            } else {
                foreign.get_or_insert(key);
            }
        }
        Ok((ours, foreign.map(|key| self.foreign(&key))))
    }

    /// Returns a message if another client has written to the server.
    pub(super) async fn find_foreign(&mut self, tap: &Tap) -> Result<Option<String>, Error> {
        tap.inspect(|commands| self.sent.note_replies(commands));
        Ok(self.classify_keys().await?.1)
    }

    /// Gives another client's data its own name back, if a scenario ended while the key was set aside. Returns a note
    /// about a key whose name that client has used again.
    async fn restore_names(&mut self) -> Result<String, Error> {
        let mut note = String::new();
        for (key, aside) in self.set_aside.clone() {
            self.catch_up().await?;
            if self.may_overwrite(&aside).await? {
                continue;
            }
            let rename = with_keys("RENAME", &[aside.clone(), key.clone()]);
            if self.overwrite(std::slice::from_ref(&key), &rename).await?.is_none() {
                let name = excerpt(&quote(&key.name[..]), 200);
                note = format!(". What {name} held before is now in {}", excerpt(&quote(&aside.name[..]), 200));
            }
        }
        self.set_aside.clear();
        Ok(note)
    }

    /// Removes the run's keys, and returns a message if another client has written to the server.
    pub(super) async fn remove_ours(&mut self, tap: &Tap) -> Result<Option<String>, Error> {
        tap.inspect(|commands| self.sent.note_replies(commands));
        let note = self.restore_names().await?;
        let (ours, mut message) = self.classify_keys().await?;
        let by_database = ours.chunk_by(|one, other| one.database == other.database);
        for keys in by_database.flat_map(|keys| keys.chunks(KEYS_AT_ONCE)) {
            if self.overwrite(keys, &with_keys("DEL", keys)).await?.is_some() {
                continue;
            }
            // Another client has just written to one of them.
            for key in keys.chunks(1) {
                if self.overwrite(key, &with_keys("DEL", key)).await?.is_none() {
                    message.get_or_insert_with(|| self.foreign(&key[0]));
                }
            }
        }
        self.catch_up().await?;
        if let Ok(monitor) = &self.monitor {
            monitor.writers().forget_ours();
        }
        self.sent = Sent::default();
        self.selected.clear();
        self.is_harness_in_transaction = false;
        Ok(message.map(|message| message + &note))
    }
}

fn with_keys(name: &str, keys: &[Key]) -> Cmd {
    cmd(name).arg(Vec::from_iter(keys.iter().map(|key| &key.name[..]))).take()
}
