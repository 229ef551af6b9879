//! The lists of a scenario, and the server that each is on.

use crate::contracts::relay::action::{Keys, SOURCE};
use crate::model::escape::quote;
use crate::model::wording::unknown;

/// The position of the source's server. A client is there too, unless a step moves it.
pub(crate) const SOURCE_SERVER: usize = 0;

/// The source or a client.
pub(crate) struct List {
    name: String,
    server: usize,
    keys: Keys,
}

impl List {
    /// What steps call it.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Its key in Redis.
    pub(crate) fn key(&self) -> &str {
        self.keys.get("channel").unwrap_or(&self.name)
    }

    /// The position of its server.
    pub(crate) fn server(&self) -> usize {
        self.server
    }

    /// The settings that the steps have put in its part of the relay's configuration file. They are YAML keys, not Redis keys.
    pub(super) fn file_keys(&self) -> &Keys {
        &self.keys
    }

    /// The value of one of the file's keys, if it is a number.
    pub(crate) fn number(&self, key: &str) -> Option<u64> {
        self.keys.get(key)?.parse().ok()
    }
}

/// How a server must be reached.
#[derive(Default)]
pub(crate) struct Server {
    pub(crate) password: Option<String>,
    pub(crate) tls: bool,
}

pub(crate) struct Lists {
    /// The source, then the clients.
    lists: Vec<List>,
    servers: Vec<Server>,
}

impl Lists {
    /// Only the source, as a replicant with one worker.
    pub(super) fn new() -> Self {
        let keys = Keys::from([("children".into(), "1".into()), ("mode".into(), "replicant".into())]);
        let source = List { name: SOURCE.into(), server: SOURCE_SERVER, keys };
        Self { lists: vec![source], servers: vec![Server::default()] }
    }

    pub(super) fn add_client(&mut self, name: &str, keys: Keys) -> Result<(), String> {
        if self.contains(name) {
            return Err(format!("there is already a list called {}", quote(name)));
        }
        self.lists.push(List { name: name.to_owned(), server: SOURCE_SERVER, keys });
        Ok(())
    }

    pub(super) fn add_keys(&mut self, name: &str, keys: Keys) -> Result<(), String> {
        let position = self.position(name)?;
        self.lists[position].keys.extend(keys);
        Ok(())
    }

    pub(super) fn move_to_new_server(&mut self, name: &str) -> Result<(), String> {
        if name == SOURCE {
            return Err("the source cannot move; give the clients servers of their own instead".into());
        }
        let position = self.position(name)?;
        self.lists[position].server = self.servers.len();
        self.servers.push(Server::default());
        Ok(())
    }

    pub(super) fn server_of(&mut self, name: &str) -> Result<&mut Server, String> {
        let server = self.find(name)?.server;
        Ok(&mut self.servers[server])
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.lists.iter().any(|list| list.name == name)
    }

    pub(super) fn find(&self, name: &str) -> Result<&List, String> {
        Ok(&self.lists[self.position(name)?])
    }

    fn position(&self, name: &str) -> Result<usize, String> {
        let position = self.lists.iter().position(|list| list.name == name);
        position.ok_or_else(|| unknown("list", name, self.lists.iter().map(List::name)))
    }

    /// The list that a step names.
    pub(crate) fn get(&self, name: &str) -> &List {
        self.find(name).expect("the plan has checked each name")
    }

    pub(crate) fn source(&self) -> &List {
        &self.lists[0]
    }

    pub(super) fn clients(&self) -> &[List] {
        &self.lists[1..]
    }

    pub(crate) fn all(&self) -> &[List] {
        &self.lists
    }

    pub(crate) fn servers(&self) -> &[Server] {
        &self.servers
    }

    pub(crate) fn has_tls(&self) -> bool {
        self.servers.iter().any(|server| server.tls)
    }

    /// In seconds.
    pub(crate) fn longest_time_limit(&self) -> Option<u64> {
        self.lists.iter().filter_map(|list| list.number("timelimit")).max()
    }
}
