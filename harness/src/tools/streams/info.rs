//! The reply to `XINFO STREAM`.

use std::collections::HashMap;

use redis::{FromRedisValue, Value};

use super::Id;

type Entry = (String, Vec<(Vec<u8>, Vec<u8>)>);

pub(crate) struct StreamInfo {
    pub(crate) length: u64,
    /// The ids of the first and the last entry, unless the stream is empty.
    pub(crate) span: Option<(Id, Id)>,
    /// The fields of those two entries.
    pub(crate) ends: Vec<Vec<(Vec<u8>, Vec<u8>)>>,
    /// How many entries were trimmed or deleted in the stream's life. Redis 6 does not say.
    pub(crate) removed: Option<u64>,
    /// Whether `XDEL` removed any of them.
    pub(crate) has_deletions: bool,
}

impl StreamInfo {
    pub(super) fn parse(reply: Value) -> Option<Self> {
        let mut members = HashMap::<String, Value>::from_redis_value(reply).ok()?;
        let length = take::<u64>(&mut members, "length")?;
        let ends = ["first-entry", "last-entry"].map(|name| take::<Entry>(&mut members, name));
        let span = match &ends {
            _ if length == 0 => None,
            [Some((first, _)), Some((last, _))] => Some((Id::parse(first.as_bytes())?, Id::parse(last.as_bytes())?)),
            _ => return None,
        };
        Some(Self {
            length,
            span,
            ends: ends.into_iter().flatten().map(|(_, fields)| fields).collect(),
            removed: take::<u64>(&mut members, "entries-added").map(|added| added.saturating_sub(length)),
            has_deletions: take::<String>(&mut members, "max-deleted-entry-id").is_some_and(|id| id != "0-0"),
        })
    }
}

fn take<T: FromRedisValue>(members: &mut HashMap<String, Value>, name: &str) -> Option<T> {
    T::from_redis_value(members.remove(name)?).ok()
}
