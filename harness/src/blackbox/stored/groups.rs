//! The consumer groups of a stream: how far each has read, and which entries are pending.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use redis::{FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::{Connection, Error};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EntryId {
    pub(crate) time: u64,
    pub(crate) sequence: u64,
}

impl From<&str> for EntryId {
    fn from(text: &str) -> Self {
        let (time, sequence) = text.split_once('-').unwrap_or_default();
        Self { time: time.parse().unwrap_or(0), sequence: sequence.parse().unwrap_or(0) }
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.time, self.sequence)
    }
}

#[derive(Clone, Default)]
pub(crate) struct StreamState {
    /// Of each entry, in order.
    pub(crate) ids: Vec<EntryId>,
    pub(crate) groups: Vec<Group>,
}

#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) name: Vec<u8>,
    /// The last entry that it has handed out.
    pub(crate) position: EntryId,
    pub(crate) pending: BTreeMap<EntryId, Pending>,
}

#[derive(Clone)]
pub(crate) struct Pending {
    pub(crate) consumer: Vec<u8>,
    pub(crate) idle_milliseconds: u64,
    pub(crate) deliveries: u64,
}

/// The worker may be running, so a stream or a group that has gone meanwhile is no error.
pub(in crate::blackbox) async fn read(connection: &mut Connection, key: &[u8]) -> Result<Vec<Group>, Error> {
    let listed: Vec<HashMap<String, Value>> = or_empty(connection.call(cmd("XINFO").arg("GROUPS").arg(key)).await)?;
    let mut groups = Vec::new();
    for mut about in listed {
        let name: Vec<u8> = member(&mut about, "name")?;
        let position: String = member(&mut about, "last-delivered-id")?;
        let all = connection.call(cmd("XPENDING").arg(key).arg(&name).arg("-").arg("+").arg(i32::MAX)).await;
        let mut pending = BTreeMap::new();
        for row in or_empty::<Value>(all)? {
            let (id, consumer, idle_milliseconds, deliveries): (String, _, _, _) = parse(row)?;
            pending.insert(id.as_str().into(), Pending { consumer, idle_milliseconds, deliveries });
        }
        groups.push(Group { name, position: position.as_str().into(), pending });
    }
    Ok(groups)
}

fn or_empty<T>(reply: Result<Vec<T>, Error>) -> Result<Vec<T>, Error> {
    match reply {
        Err(Error::Reply(_)) => Ok(Vec::new()),
        reply => reply,
    }
}

fn member<T: FromRedisValue>(map: &mut HashMap<String, Value>, name: &str) -> Result<T, Error> {
    parse(map.remove(name).unwrap_or(Value::Nil))
}

fn parse<T: FromRedisValue>(value: Value) -> Result<T, Error> {
    T::from_redis_value(value).map_err(|error| Error::Unexpected(error.to_string()))
}
