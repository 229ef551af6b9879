//! The one reader of what a server holds: its databases, the names of its keys, and the items of a key of any type.
//!
//! Keys are read in pipelines, and a long stream, list or sorted set in pages. The subject may be writing meanwhile, so a
//! key that has gone or changed its type since it was listed is no error.

use std::collections::BTreeSet;
use std::time::Duration;

use redis::{Cmd, FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::{Connection, Error};

const PAGE: usize = 1000;
const ANSWER_LIMIT: Duration = Duration::from_secs(60);

/// A stream entry as the server holds it. A map would hide order and repeats.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoredEntry {
    pub(crate) id: String,
    pub(crate) fields: Vec<(Vec<u8>, Vec<u8>)>,
}

pub(crate) enum StoredItem {
    Entry(StoredEntry),
    /// Of a hash.
    Field {
        name: Vec<u8>,
        value: Vec<u8>,
    },
    /// Of a sorted set.
    Member {
        score: f64,
        value: Vec<u8>,
    },
    /// An element of a list or a set, a string, a JSON document, or the `DUMP` of any other type.
    Value(Vec<u8>),
}

pub(crate) struct StoredKey {
    pub(crate) name: Vec<u8>,
    /// What `TYPE` says.
    pub(crate) kind: String,
    /// In seconds. None if it does not expire, or if the server has no `TTL`, as the simulator has not.
    pub(crate) time_to_live: Option<u64>,
    /// The items that have been read, and that the caller has not taken yet.
    pub(crate) items: Vec<StoredItem>,
    /// None once every item has been read.
    next_page: Option<Cursor>,
}

#[derive(Default)]
struct Cursor {
    items_read: usize,
    /// Of a stream.
    last_id: Option<String>,
}

impl StoredKey {
    /// Adds the next page to `items`. Returns false if there is none.
    pub(crate) async fn read_more(&mut self, connection: &mut Connection) -> Result<bool, Error> {
        let Some(cursor) = self.next_page.take() else { return Ok(false) };
        let reply = pipeline(connection, &[self.page_command(&cursor)]).await?.remove(0);
        self.add_page(cursor, reply)?;
        Ok(true)
    }

    fn page_command(&self, cursor: &Cursor) -> Cmd {
        let name = match &self.kind[..] {
            "stream" => "XRANGE",
            "list" => "LRANGE",
            "zset" => "ZRANGE",
            "set" => "SMEMBERS",
            "hash" => "HGETALL",
            "string" => "GET",
            "ReJSON-RL" => "JSON.GET",
            _ => "DUMP",
        };
        let mut command = cmd(name);
        command.arg(&self.name);
        let first = cursor.items_read;
        match (name, &cursor.last_id) {
            ("XRANGE", None) => command.arg("-").arg("+").arg("COUNT").arg(PAGE),
            ("XRANGE", Some(id)) => command.arg(format!("({id}")).arg("+").arg("COUNT").arg(PAGE),
            ("LRANGE", _) => command.arg(first).arg(first + PAGE - 1),
            ("ZRANGE", _) => command.arg(first).arg(first + PAGE - 1).arg("WITHSCORES"),
            _ => &mut command,
        };
        command
    }

    fn add_page(&mut self, cursor: Cursor, reply: Value) -> Result<(), Error> {
        let items = match reply {
            Value::ServerError(error) if error.code() == "WRONGTYPE" => Vec::new(),
            Value::ServerError(error) => return Err(Error::Reply(error)),
            reply => items(&self.kind, reply)?,
        };
        if items.len() == PAGE && matches!(&self.kind[..], "stream" | "list" | "zset") {
            let last_id = if let Some(StoredItem::Entry(last)) = items.last() { Some(last.id.clone()) } else { None };
            self.next_page = Some(Cursor { items_read: cursor.items_read + PAGE, last_id });
        }
        self.items.extend(items);
        Ok(())
    }
}

/// The databases that hold keys, by `INFO keyspace`.
pub(crate) fn databases_in(info: &str) -> BTreeSet<u32> {
    let listed = info.lines().filter_map(|line| line.strip_prefix("db")?.split_once(':'));
    listed.filter(|(_, counts)| !counts.starts_with("keys=0,")).filter_map(|(index, _)| index.parse().ok()).collect()
}

/// The name of every key in the database that `ask` sends its commands to.
pub(crate) async fn scan(
    mut ask: impl AsyncFnMut(Cmd) -> Result<(u64, Vec<Vec<u8>>), Error>,
) -> Result<BTreeSet<Vec<u8>>, Error> {
    let mut names = BTreeSet::new();
    let mut cursor = 0;
    loop {
        let (next, page) = ask(cmd("SCAN").arg(cursor).arg("COUNT").arg(PAGE).clone()).await?;
        names.extend(page);
        if next == 0 {
            return Ok(names);
        }
        cursor = next;
    }
}

/// Those of these keys that exist, each with its first page of items.
pub(crate) async fn read(connection: &mut Connection, names: &[Vec<u8>]) -> Result<Vec<StoredKey>, Error> {
    let questions = Vec::from_iter(names.iter().map(|name| cmd("TYPE").arg(name).clone()));
    let mut existing = Vec::new();
    for (name, kind) in names.iter().zip(pipeline(connection, &questions).await?) {
        let kind = String::from_redis_value(kind).unwrap_or_default();
        if kind != "none" {
            existing.push(StoredKey {
                name: name.clone(),
                kind,
                time_to_live: None,
                items: Vec::new(),
                next_page: None,
            });
        }
    }
    let mut questions = Vec::new();
    for key in &existing {
        questions.push(key.page_command(&Cursor::default()));
        questions.push(cmd("TTL").arg(&key.name).clone());
    }
    let mut replies = pipeline(connection, &questions).await?.into_iter();
    let mut keys = Vec::new();
    for mut key in existing {
        let page = replies.next().unwrap_or(Value::Nil);
        if let Some(Value::Int(seconds)) = replies.next() {
            key.time_to_live = u64::try_from(seconds).ok();
        }
        if page != Value::Nil {
            key.add_page(Cursor::default(), page)?;
            keys.push(key);
        }
    }
    Ok(keys)
}

/// The entries in a reply to `XRANGE`.
pub(super) fn entries(reply: Value) -> Result<Vec<StoredEntry>, Error> {
    let mut entries = Vec::new();
    for entry in parse::<Vec<Value>>(reply)? {
        let (id, fields) = parse(entry)?;
        entries.push(StoredEntry { id, fields });
    }
    Ok(entries)
}

fn items(kind: &str, reply: Value) -> Result<Vec<StoredItem>, Error> {
    Ok(match kind {
        "stream" => entries(reply)?.into_iter().map(StoredItem::Entry).collect(),
        "hash" => {
            let fields: Vec<(Vec<u8>, Vec<u8>)> = parse(reply)?;
            fields.into_iter().map(|(name, value)| StoredItem::Field { name, value }).collect()
        }
        "zset" => {
            let members: Vec<(Vec<u8>, f64)> = parse(reply)?;
            members.into_iter().map(|(value, score)| StoredItem::Member { score, value }).collect()
        }
        "list" | "set" => parse::<Vec<Vec<u8>>>(reply)?.into_iter().map(StoredItem::Value).collect(),
        _ => vec![StoredItem::Value(parse(reply)?)],
    })
}

fn parse<T: FromRedisValue>(reply: Value) -> Result<T, Error> {
    T::from_redis_value(reply).map_err(|error| Error::Unexpected(error.to_string()))
}

/// An error reply is a value here, so that it does not hide the other replies.
async fn pipeline(connection: &mut Connection, commands: &[Cmd]) -> Result<Vec<Value>, Error> {
    let packed = Vec::from_iter(commands.iter().map(Cmd::get_packed_command));
    let exchange = async {
        connection.send(&packed.concat()).await?;
        let mut replies = Vec::new();
        for _ in commands {
            replies.push(connection.receive().await?);
        }
        Ok(replies)
    };
    tokio::time::timeout(ANSWER_LIMIT, exchange).await.unwrap_or(Err(Error::Timeout(ANSWER_LIMIT)))
}
