//! Reading and editing a list in place. A list that becomes empty loses its key.

use std::ops::Range;

use bytes::Bytes;

use super::{Call, Command};
use crate::sim::arguments::{Words, integer, is};
use crate::sim::database::List;
use crate::sim::reply::{Error, Outcome, Reply};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("llen", 2, "read list fast", length).keyed(),
    Command::new("lrange", 4, "read list slow", range).keyed(),
    Command::new("lindex", 3, "read list slow", index).keyed(),
    Command::new("lset", 4, "write list slow", set).keyed(),
    Command::new("linsert", 5, "write list slow", insert).keyed(),
    Command::new("ltrim", 4, "write list slow", trim).keyed(),
    Command::new("lrem", 4, "write list slow", remove).keyed(),
];

/// Changes the list at `key`, if there is one.
pub(super) fn edit<T>(call: &mut Call, key: &[u8], change: impl FnOnce(&mut List) -> T) -> Result<Option<T>, Error> {
    let Some(list) = call.database().list(key)? else { return Ok(None) };
    let result = change(list);
    if list.is_empty() {
        call.database().remove(key);
    }
    Ok(Some(result))
}

/// A negative index counts from the tail.
fn from_head(list: &List, index: i64) -> i64 {
    if index < 0 { index + list.len() as i64 } else { index }
}

fn span(list: &List, first: i64, last: i64) -> Range<usize> {
    let end = from_head(list, last).saturating_add(1).clamp(0, list.len() as i64);
    from_head(list, first).clamp(0, end) as usize..end as usize
}

fn element<'a>(list: &'a mut List, index: &[u8]) -> Result<Option<&'a mut Bytes>, Error> {
    Ok(usize::try_from(from_head(list, integer(index)?)).ok().and_then(|index| list.get_mut(index)))
}

fn length(call: &mut Call, words: Words) -> Outcome {
    Ok(Reply::count(call.database().list(words[0])?.map_or(0, |list| list.len())))
}

fn range(call: &mut Call, words: Words) -> Outcome {
    let (first, last) = (integer(words[1])?, integer(words[2])?);
    let Some(list) = call.database().list(words[0])? else { return Ok(Reply::array([])) };
    Ok(Reply::array(list.range(span(list, first, last)).cloned().map(Reply::Bulk)))
}

fn index(call: &mut Call, words: Words) -> Outcome {
    let Some(list) = call.database().list(words[0])? else { return Ok(Reply::Null) };
    Ok(element(list, words[1])?.map_or(Reply::Null, |element| Reply::Bulk(element.clone())))
}

fn set(call: &mut Call, words: Words) -> Outcome {
    let list = call.database().list(words[0])?.ok_or_else(Error::no_such_key)?;
    *element(list, words[1])?.ok_or_else(|| Error::new("ERR index out of range"))? = Bytes::copy_from_slice(words[2]);
    Ok(Reply::OK)
}

fn insert(call: &mut Call, words: Words) -> Outcome {
    let offset = ["BEFORE", "AFTER"].iter().position(|side| is(words[1], side)).ok_or_else(Error::syntax)?;
    let Some(list) = call.database().list(words[0])? else { return Ok(Reply::Integer(0)) };
    let Some(pivot) = list.iter().position(|element| element == words[2]) else { return Ok(Reply::Integer(-1)) };
    list.insert(pivot + offset, Bytes::copy_from_slice(words[3]));
    Ok(Reply::count(list.len()))
}

fn trim(call: &mut Call, words: Words) -> Outcome {
    let (first, last) = (integer(words[1])?, integer(words[2])?);
    edit(call, words[0], |list| {
        let kept = span(list, first, last);
        list.truncate(kept.end);
        list.drain(..kept.start);
    })?;
    Ok(Reply::OK)
}

fn remove(call: &mut Call, words: Words) -> Outcome {
    let count = integer(words[1])?;
    let most = if count == 0 { usize::MAX } else { count.unsigned_abs() as usize };
    let removed = edit(call, words[0], |list| {
        // Only the part up to the last match is touched, so that removing near an end of a long list is quick.
        let (mut passed, mut removed) = (Vec::new(), 0);
        while removed < most {
            match if count < 0 { list.pop_back() } else { list.pop_front() } {
                Some(element) if element == words[2] => removed += 1,
                Some(element) => passed.push(element),
                None => break,
            }
        }
        for element in passed.into_iter().rev() {
            if count < 0 { list.push_back(element) } else { list.push_front(element) }
        }
        removed
    })?;
    Ok(Reply::count(removed.unwrap_or(0)))
}
