//! Reading what the server itself holds, in keys of any type.

use std::time::Duration;

use redis::{Cmd, FromRedisValue, Value, cmd};
use sinkcheck_reference::connection::{Connection, Error};

use super::Finder;
use super::snapshot::{Element, KeyBuilder};
use crate::model::error::Stop;
use crate::server::{Node, databases_in, scan};

const PAGE: usize = 1000;
const KEYS_AT_ONCE: usize = 200;
const ANSWER_LIMIT: Duration = Duration::from_secs(60);
/// While a key holds the wrong type, what it held is kept under its name with this in front.
pub(in crate::blackbox) const SET_ASIDE: &[u8] = b"sinkcheck:set-aside:";

/// Every key, with the events that it holds.
pub(super) async fn read(node: &Node, finder: &mut Finder) -> Result<Vec<KeyBuilder>, Stop> {
    let mut connection = node.connect().await?;
    // A look-alike may lack INFO.
    let info = connection.call::<String>(cmd("INFO").arg("keyspace")).await;
    let mut all = Vec::new();
    for database in info.map_or_else(|_| (0..16).collect(), |info| databases_in(&info)) {
        if connection.call::<()>(cmd("SELECT").arg(database)).await.is_err() {
            continue;
        }
        let keys = scan(async |command| connection.call(&command).await).await?;
        for keys in Vec::from_iter(keys).chunks(KEYS_AT_ONCE) {
            let kinds = pipeline(&mut connection, keys.iter().map(|key| cmd("TYPE").arg(key).clone())).await?;
            let kinds = kinds.into_iter().map(|kind| String::from_redis_value(kind).unwrap_or_default());
            let keys: Vec<_> = keys.iter().zip(kinds).filter(|(_, kind)| kind != "none").collect();
            let pages = pipeline(&mut connection, keys.iter().map(|(key, kind)| page(key, kind, 0, None))).await?;
            let lives = pipeline(&mut connection, keys.iter().map(|(key, _)| cmd("TTL").arg(key).clone())).await?;
            for (((key, kind), first_page), life) in keys.into_iter().zip(pages).zip(lives) {
                let mut built = KeyBuilder::new(Some(database), &kind, key.strip_prefix(SET_ASIDE).unwrap_or(key));
                // The simulator has no TTL.
                built.set_time_to_live(i64::from_redis_value(life).unwrap_or(-1));
                read_key(&mut connection, key, &mut built, first_page, finder).await?;
                all.push(built.finish(finder.tokens.find(&[key])));
            }
        }
    }
    Ok(all)
}

async fn pipeline(connection: &mut Connection, commands: impl Iterator<Item = Cmd>) -> Result<Vec<Value>, Error> {
    let packed: Vec<_> = commands.map(|command| command.get_packed_command()).collect();
    let exchange = async {
        connection.send(&packed.concat()).await?;
        let mut replies = Vec::new();
        for _ in &packed {
            replies.push(connection.receive().await?);
        }
        Ok(replies)
    };
    tokio::time::timeout(ANSWER_LIMIT, exchange).await.unwrap_or(Err(Error::Timeout(ANSWER_LIMIT)))
}

/// The command that reads a key from an element on, which for a stream is the one after `last_id`.
fn page(key: &[u8], kind: &str, from: usize, last_id: Option<&str>) -> Cmd {
    let read = |name: &str| cmd(name).arg(key).clone();
    match kind {
        "stream" => read("XRANGE")
            .arg(last_id.map_or("-".into(), |id| format!("({id}")))
            .arg("+")
            .arg("COUNT")
            .arg(PAGE)
            .clone(),
        "list" => read("LRANGE").arg(from).arg(from + PAGE - 1).clone(),
        "zset" => read("ZRANGE").arg(from).arg(from + PAGE - 1).clone(),
        "set" => read("SMEMBERS"),
        "hash" => read("HGETALL"),
        "string" => read("GET"),
        "ReJSON-RL" => read("JSON.GET"),
        _ => read("DUMP"),
    }
}

async fn read_key(
    connection: &mut Connection,
    key: &[u8],
    built: &mut KeyBuilder,
    mut reply: Value,
    finder: &mut Finder,
) -> Result<(), Stop> {
    let mut read = 0;
    let mut last_id = None;
    loop {
        let elements = match reply {
            // The program may have replaced the key since its type was asked for.
            Value::ServerError(error) if error.code() == "WRONGTYPE" => Vec::new(),
            Value::ServerError(error) => return Err(Error::Reply(error).into()),
            reply => elements(&built.key.kind, reply, &mut last_id),
        };
        read += elements.len();
        let is_full_page = elements.len() == PAGE && matches!(&built.key.kind[..], "stream" | "list" | "zset");
        for element in elements {
            let events = finder.events_in(&element).await?;
            built.add(element, events);
        }
        if !is_full_page {
            break;
        }
        reply =
            pipeline(connection, [page(key, &built.key.kind, read, last_id.as_deref())].into_iter()).await?.remove(0);
    }
    Ok(())
}

fn elements(kind: &str, reply: Value, last_id: &mut Option<String>) -> Vec<Element> {
    match kind {
        "stream" => {
            let mut entries = Vec::new();
            for entry in items(reply) {
                let Ok([id, pairs]) = <[Value; 2]>::try_from(items(entry)) else { continue };
                *last_id = String::from_utf8(bytes(id)).ok();
                entries.push(Element::Fields(items(pairs).into_iter().map(bytes).collect()));
            }
            entries
        }
        "hash" => {
            let parts = Vec::from_iter(items(reply).into_iter().map(bytes));
            parts.chunks_exact(2).map(|pair| Element::Fields(pair.to_vec())).collect()
        }
        _ => items(reply).into_iter().map(|value| Element::Value(bytes(value))).collect(),
    }
}

fn items(value: Value) -> Vec<Value> {
    if let Value::Array(items) = value { items } else { vec![value] }
}

fn bytes(value: Value) -> Vec<u8> {
    if let Value::BulkString(bytes) = value { bytes } else { Vec::new() }
}
