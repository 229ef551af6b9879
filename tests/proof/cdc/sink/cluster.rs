//! Which server gets a key, and the connection to it: CONN-1 and CONN-8.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::time::Duration;

use redis::{FromRedisValue, Value as Reply};
use serde_json::Value;

use super::link::{Address, ConnectionError, NodeConnection, is_error};
use super::request::is_blank;
use crate::cdc::switches::{Bug::*, Corner::*, Habit, Switches, refuse_if};

pub(super) struct Servers {
    s: Rc<Switches>,
    request: Value,
    seeds: Vec<Address>,
    /// The first range that contains a slot gives its owner. A single server owns all slots.
    owners: Vec<(RangeInclusive<u16>, Address)>,
    links: HashMap<Address, NodeConnection>,
    /// Connections that stay open but carry no `XADD`.
    idle_connections: Vec<NodeConnection>,
    pub(super) knows_keepref: bool,
}

impl Servers {
    pub(super) async fn connect(s: Rc<Switches>, request: &Value) -> Result<Self, String> {
        let given = &request["hostCredentials"];
        let host = given["host"].as_str().filter(|host| !is_blank(host));
        let host = host.or(s.has(HostDefaultsToLoopback).then_some("127.0.0.1")).ok_or("host is required")?;
        let port_of = |seed: &Value| seed["port"].as_u64().map(|port| port as u16);
        // Someone's own Redis may be listening on the default port.
        let port = port_of(given).expect("no scenario uses the default port");
        let additional = given["additionalHosts"].as_array();
        s.set(Cluster, additional.is_some_and(|seeds| !seeds.is_empty() || s.has(EmptySeedListSelectsCluster)));
        let mut seeds = vec![(host.to_owned(), port)];
        for seed in additional.into_iter().flatten().filter(|_| !s.has(OnlyTheMainSeedIsTried)) {
            refuse_if(port_of(seed).is_none() && s.has(SeedNeedsAPort), "a seed has no port")?;
            seeds.push((seed["host"].as_str().unwrap_or_default().into(), port_of(seed).unwrap_or(port)));
        }
        match s.bug() {
            Some(MainHostIsNoSeed) if seeds.len() > 1 => drop(seeds.remove(0)),
            Some(OnlyTwoSeedsAreTried) => seeds.truncate(2),
            _ => {}
        }
        let owners = vec![(0..=u16::MAX, seeds[0].clone())];
        let mut servers = Self {
            s,
            request: request.clone(),
            seeds,
            owners,
            links: HashMap::new(),
            idle_connections: Vec::new(),
            knows_keepref: false,
        };
        if !servers.s.has(ConnectingIsDeferred) {
            servers.discover().await?;
            servers.probe().await?;
        }
        Ok(servers)
    }

    async fn probe(&mut self) -> Result<(), ConnectionError> {
        let (s, address) = (self.s.clone(), self.owners[0].1.clone());
        let is_separate = s.has_habit(Habit::UnnamedProbe) || s.has(OnlyTheProbeIsNamed);
        let mut link = NodeConnection::open(&s, &self.request, &address, !s.has_habit(Habit::UnnamedProbe)).await?;
        if !s.has(PingIsNotSent) {
            let reply = link.call(&["PING"]).await?;
            let is_fine = match s.bug() {
                Some(PingErrorIsIgnored) => true,
                Some(AnyPingReplyIsAccepted) => !is_error(&reply),
                _ => reply == Reply::SimpleString("PONG".into()),
            };
            refuse_if(!is_fine, "no PONG")?;
        }
        match s.bug() {
            Some(ProbeWritesAKey) => drop(link.call(&["SET", "sink:probe", "1"]).await?),
            Some(ProbeWritesAndDeletes) => {
                drop([link.call(&["SET", "sink:probe", "1"]).await?, link.call(&["DEL", "sink:probe"]).await?])
            }
            Some(ProbeNeedsMorePrivileges) => drop(link.call_expecting_success(&["DBSIZE"]).await?),
            _ if s.has_habit(Habit::ExtraCommands) => {
                for words in [
                    &["INFO"][..],
                    &["CLIENT", "ID"],
                    &["CLUSTER", "INFO"],
                    &["COMMAND", "COUNT"],
                    &["TIME"],
                    &["ECHO", "x"],
                ] {
                    link.call(words).await?;
                }
            }
            _ => {}
        }
        if s.has_habit(Habit::KeepsReferences) {
            self.knows_keepref = format!("{:?}", link.call(&["COMMAND", "DOCS", "XADD"]).await?).contains("KEEPREF");
        }
        if is_separate {
            self.idle_connections.push(link);
        } else {
            self.links.insert(address, link);
        }
        Ok(())
    }

    /// In a cluster, asks the first live seed who owns each slot.
    pub(super) async fn discover(&mut self) -> Result<(), ConnectionError> {
        let s = self.s.clone();
        if !s.is_in(Cluster) {
            return Ok(());
        }
        let mut outcome = Err(ConnectionError::Closed);
        for seed in &self.seeds {
            let asked = async {
                NodeConnection::open(&s, &self.request, seed, false)
                    .await?
                    .call_expecting_success(&["CLUSTER", "SLOTS"])
                    .await
            };
            match asked.await {
                Ok(ranges) if outcome.is_err() => outcome = Ok(ranges),
                Err(error @ ConnectionError::Silent) if s.has(SilentSeedIsFatal) => return Err(error),
                Err(error) if s.has(EverySeedMustBeLive) => return Err(error),
                Err(error) if outcome.is_err() => outcome = Err(error),
                _ => {}
            }
            if outcome.is_ok() && !s.has(EverySeedMustBeLive) {
                break;
            }
        }
        let range = |range: Vec<Reply>| {
            let node: Vec<Reply> = read(&range[2]);
            (read(&range[0])..=read(&range[1]), (read(&node[0]), read(&node[1])))
        };
        self.owners = read::<Vec<Vec<Reply>>>(&outcome?).into_iter().map(range).collect();
        if s.has_habit(Habit::TopologyConnections) {
            self.idle_connections.clear();
            for (_, address) in &self.owners {
                let Ok(mut link) = NodeConnection::open(&s, &self.request, address, false).await else { continue };
                for words in
                    [&["CLIENT", "SETNAME", "lettuce#ClusterTopologyRefresh"][..], &["CLUSTER", "NODES"], &["INFO"]]
                {
                    let _ = link.call(words).await;
                }
                self.idle_connections.push(link);
            }
        }
        Ok(())
    }

    pub(super) fn owner(&self, key: &str) -> Address {
        let tag = key.split_once('{').and_then(|(_, rest)| rest.split_once('}')).map(|(tag, _)| tag);
        let hashed = tag.filter(|tag| !tag.is_empty()).unwrap_or(key);
        let slot = crc16::State::<crc16::XMODEM>::calculate(hashed.as_bytes()) % 16_384;
        self.owners.iter().find(|(slots, _)| slots.contains(&slot)).unwrap_or(&self.owners[0]).1.clone()
    }

    pub(super) fn moved(&mut self, slot: u16, address: Address) {
        self.owners.insert(0, (slot..=slot, address));
    }

    pub(super) async fn link(&mut self, address: &Address) -> Result<&mut NodeConnection, ConnectionError> {
        if !self.links.contains_key(address) {
            let link = NodeConnection::open(&self.s, &self.request, address, !self.s.has(OnlyTheProbeIsNamed)).await?;
            self.links.insert(address.clone(), link);
        }
        Ok(self.links.get_mut(address).expect("it was just made"))
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.request["customHostCredentials"]["commandTimeoutSeconds"].as_u64().unwrap_or(60))
    }

    pub(super) async fn memory_limit(&mut self) -> Result<usize, ConnectionError> {
        let info: String = read(&self.link(&self.owner("")).await?.call(&["INFO", "memory"]).await?);
        let limit = info.lines().find_map(|line| line.strip_prefix("maxmemory:")?.parse().ok());
        Ok(limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX))
    }

    pub(super) fn disconnect(&mut self) {
        self.links.clear();
    }

    pub(super) async fn close(&mut self) {
        self.s.set(Closing, true);
        for link in self.links.values_mut() {
            if self.s.has(CheckpointIsKept) {
                let _ = link.call(&["SET", "sink:offset", "1"]).await;
            } else if self.s.has_habit(Habit::Quits) {
                let _ = link.call(&["QUIT"]).await;
            }
        }
    }
}

fn read<T: FromRedisValue>(reply: &Reply) -> T {
    T::from_redis_value_ref(reply).expect("CLUSTER SLOTS has this form")
}
