//! Finding the connection for a key, on one server or in a cluster.
//!
//! The `redis` crate's cluster client resends whole pipelines by itself, so slots are routed here.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::time::Duration;

use redis::{FromRedisValue, Value, cmd};

use super::{Connection, Endpoint, Error};

type Address = (String, u16);

/// The nodes of a deployment, with at most one idle connection to each.
pub(crate) struct Router {
    /// Never empty. The first also says how to sign in to any node.
    seeds: Vec<Endpoint>,
    /// None for a single server.
    slots: Option<Vec<(RangeInclusive<u16>, Address)>>,
    idle: HashMap<Address, Connection>,
}

/// A connection that is out of the router's hands. Dropping it closes it.
pub(crate) struct Lease {
    address: Address,
    pub(crate) connection: Connection,
}

/// How a command that failed may be tried again.
pub(crate) enum Recovery {
    /// The slot has a new owner.
    Moved(Address),
    /// The slot is moving: send to this node, after `ASKING`, this once.
    Ask(Address),
    /// Look the owner up again, if there is a cluster to ask.
    Retry,
}

impl Router {
    pub(crate) async fn single(endpoint: Endpoint) -> Result<Self, Error> {
        let idle = HashMap::from([((endpoint.host.clone(), endpoint.port), ping(&endpoint).await?)]);
        Ok(Self { seeds: vec![endpoint], slots: None, idle })
    }

    pub(crate) async fn cluster(seeds: Vec<Endpoint>) -> Result<Self, Error> {
        let mut router = Self { seeds, slots: Some(Vec::new()), idle: HashMap::new() };
        router.read_slots().await?;
        Ok(router)
    }

    /// A cluster if the endpoint is a node of one, and otherwise a single server.
    pub(crate) async fn discover(endpoint: Endpoint) -> Result<Self, Error> {
        match Self::cluster(vec![endpoint.clone()]).await {
            // A server that is no cluster refuses the question. Any other refusal will come again.
            Err(Error::Reply(_)) => Self::single(endpoint).await,
            router => router,
        }
    }

    pub(crate) fn is_cluster(&self) -> bool {
        self.slots.is_some()
    }

    /// The nodes that serve slots, or the single server.
    pub(super) fn primaries(&self) -> Vec<Endpoint> {
        let Some(slots) = &self.slots else { return self.seeds.clone() };
        let addresses: BTreeSet<_> = slots.iter().map(|(_, address)| address).collect();
        addresses.into_iter().map(|(host, port)| self.seeds[0].at(host, *port)).collect()
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.seeds[0].timeout
    }

    /// None when the error is final.
    pub(crate) fn recovery(&self, error: &Error) -> Option<Recovery> {
        let Error::Reply(reply) = error else { return error.is_transient().then_some(Recovery::Retry) };
        self.slots.as_ref()?;
        let target = || {
            let (host, port) = reply.details()?.split(' ').nth(1)?.rsplit_once(':')?;
            Some((if host.is_empty() { &self.seeds[0].host } else { host }.to_owned(), port.parse().ok()?))
        };
        match reply.code() {
            "MOVED" => target().map(Recovery::Moved),
            "ASK" => target().map(Recovery::Ask),
            "CLUSTERDOWN" | "TRYAGAIN" | "LOADING" | "READONLY" => Some(Recovery::Retry),
            _ => None,
        }
    }

    /// A connection to the node that should take this key next.
    pub(crate) async fn lease(&mut self, key: &[u8], recovery: Option<Recovery>) -> Result<Lease, Error> {
        let slot = key_slot(key);
        let address = match (recovery, &mut self.slots) {
            (_, None) => (self.seeds[0].host.clone(), self.seeds[0].port),
            (Some(Recovery::Ask(address)), _) => address,
            (Some(Recovery::Moved(address)), Some(slots)) => {
                slots.retain(|(range, _)| *range != (slot..=slot));
                slots.insert(0, (slot..=slot, address.clone()));
                address
            }
            (Some(Recovery::Retry), _) => {
                self.read_slots().await?;
                self.owner(slot)?
            }
            (None, _) => self.owner(slot)?,
        };
        let connection = match self.idle.remove(&address) {
            Some(connection) => connection,
            None => self.seeds[0].at(&address.0, address.1).connect().await?,
        };
        Ok(Lease { address, connection })
    }

    /// Takes back a connection that has no reply outstanding.
    pub(crate) fn release(&mut self, lease: Lease) {
        self.idle.insert(lease.address, lease.connection);
    }

    fn owner(&self, slot: u16) -> Result<Address, Error> {
        let found = self.slots.iter().flatten().find(|(range, _)| range.contains(&slot));
        found.map(|(_, address)| address.clone()).ok_or_else(|| Error::Lost(format!("no node serves the slot {slot}")))
    }

    /// Asks the seeds and then the known nodes, until one answers.
    async fn read_slots(&mut self) -> Result<(), Error> {
        let mut nodes = self.seeds.clone();
        for (_, (host, port)) in self.slots.iter().flatten() {
            if !nodes.iter().any(|node| node.host == *host && node.port == *port) {
                nodes.push(self.seeds[0].at(host, *port));
            }
        }
        let mut failure = Error::Setting("a cluster needs a seed".into());
        for (index, node) in nodes.iter().enumerate() {
            match slots_of(node).await {
                Ok(slots) => {
                    self.slots = Some(slots);
                    return Ok(());
                }
                // A refusal says more than a dead seed does.
                Err(error) if index == 0 || failure.is_transient() => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }
}

async fn ping(endpoint: &Endpoint) -> Result<Connection, Error> {
    let mut connection = endpoint.connect().await?;
    match connection.call::<String>(&cmd("PING")).await? {
        reply if reply == "PONG" => Ok(connection),
        reply => Err(Error::Unexpected(format!("{reply:?} to PING"))),
    }
}

async fn slots_of(node: &Endpoint) -> Result<Vec<(RangeInclusive<u16>, Address)>, Error> {
    fn item<T: FromRedisValue>(list: &[Value], index: usize) -> Option<T> {
        T::from_redis_value_ref(list.get(index)?).ok()
    }
    let ranges: Vec<Value> = ping(node).await?.call(cmd("CLUSTER").arg("SLOTS")).await?;
    let parsed = ranges.iter().map(|range| {
        let range = range.as_sequence()?;
        let primary = range.get(2)?.as_sequence()?;
        // A node that does not know its own address is the one that was asked.
        let host = item::<String>(primary, 0).filter(|host| !host.is_empty()).unwrap_or_else(|| node.host.clone());
        Some((item(range, 0)?..=item(range, 1)?, (host, item(primary, 1)?)))
    });
    parsed.collect::<Option<_>>().ok_or_else(|| Error::Unexpected("a malformed answer to CLUSTER SLOTS".into()))
}

/// The cluster slot of a key, which a `{hash tag}` decides when there is one.
fn key_slot(key: &[u8]) -> u16 {
    let after_brace = memchr::memchr(b'{', key).map(|open| &key[open + 1..]);
    let tag = after_brace.and_then(|rest| Some(&rest[..memchr::memchr(b'}', rest)?])).filter(|tag| !tag.is_empty());
    crc16::State::<crc16::XMODEM>::calculate(tag.unwrap_or(key)) % 16384
}
