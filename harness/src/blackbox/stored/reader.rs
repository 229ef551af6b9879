//! Finding the events in every key of a server.

use redis::cmd;
use sinkcheck_reference::connection::Connection;

use super::Finder;
use super::groups::{self, StreamState};
use super::snapshot::{Element, KeyBuilder};
use crate::model::error::Stop;
use crate::server::Node;
use crate::server::keyspace::{self, StoredItem, StoredKey};

const KEYS_AT_ONCE: usize = 200;
const SET_ASIDE: &[u8] = b"sinkcheck:set-aside:{";

/// The name under which a key's value is kept while the key holds the wrong type. Its hash tag keeps it in the key's slot.
pub(in crate::blackbox) fn set_aside_name(key: &[u8]) -> Vec<u8> {
    let before_end = key.split(|byte| *byte == b'}').next().unwrap_or_default();
    let has_end = before_end.len() < key.len();
    let start = before_end.iter().position(|byte| *byte == b'{').filter(|_| has_end).map_or(0, |brace| brace + 1);
    [SET_ASIDE, &before_end[start..], b"}", key].concat()
}

fn name_before_set_aside(name: &[u8]) -> &[u8] {
    let after_tag = name.strip_prefix(SET_ASIDE).and_then(|rest| rest.splitn(2, |byte| *byte == b'}').nth(1));
    after_tag.unwrap_or(name)
}

/// Every key, with the events that it holds.
pub(super) async fn read(node: &Node, finder: &mut Finder) -> Result<Vec<KeyBuilder>, Stop> {
    let mut connection = node.connect().await?;
    let databases = match connection.call::<String>(cmd("INFO").arg("keyspace")).await {
        Ok(info) => keyspace::databases_in(&info),
        // A Redis-compatible server may lack INFO.
        Err(_) => (0..16).collect(),
    };
    let mut all = Vec::new();
    for database in databases {
        if connection.call::<()>(cmd("SELECT").arg(database)).await.is_err() {
            continue;
        }
        let names = keyspace::scan(async |command| connection.call(&command).await).await?;
        for names in Vec::from_iter(names).chunks(KEYS_AT_ONCE) {
            for key in keyspace::read(&mut connection, names).await? {
                all.push(find_events(&mut connection, database, key, finder).await?);
            }
        }
    }
    Ok(all)
}

/// Only one page of the key is in memory at a time.
async fn find_events(
    connection: &mut Connection,
    database: u32,
    mut key: StoredKey,
    finder: &mut Finder,
) -> Result<KeyBuilder, Stop> {
    let mut built = KeyBuilder::new(Some(database), &key.kind, name_before_set_aside(&key.name));
    if let Some(seconds) = key.time_to_live {
        built.set_time_to_live(seconds);
    }
    let has_groups = finder.reads_groups && key.kind == "stream";
    let mut ids = Vec::new();
    loop {
        for item in key.items.drain(..) {
            if has_groups && let StoredItem::Entry(entry) = &item {
                ids.push(entry.id.as_str().into());
            }
            let element = element(item);
            let events = finder.events_in(&element).await?;
            built.add(element, events);
        }
        if !key.read_more(connection).await? {
            break;
        }
    }
    if has_groups {
        built.key.stream = Some(StreamState { ids, groups: groups::read(connection, &key.name).await? }.into());
    }
    Ok(built.finish(finder.tokens.find(&[&key.name])))
}

fn element(item: StoredItem) -> Element {
    match item {
        StoredItem::Entry(entry) => {
            Element::Fields(entry.fields.into_iter().flat_map(|(name, value)| [name, value]).collect())
        }
        StoredItem::Field { name, value } => Element::Fields(vec![name, value]),
        StoredItem::Member { value, .. } | StoredItem::Value(value) => Element::Value(value),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("events", "events")]
    #[case("queue:{app}:high", "app")]
    #[case("half{open", "half{open")]
    fn a_key_is_set_aside_under_its_own_hash_tag(#[case] key: &str, #[case] tag: &str) {
        let name = set_aside_name(key.as_bytes());
        assert_eq!(name, format!("sinkcheck:set-aside:{{{tag}}}{key}").as_bytes());
        assert_eq!(name_before_set_aside(&name), key.as_bytes());
    }
}
