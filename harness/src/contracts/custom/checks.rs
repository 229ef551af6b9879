//! The steps that check which keys there are, and what the last entry holds.

use std::collections::BTreeSet;

use super::clock::Clock;
use super::page::{CHANNEL, Item, STREAM};
use super::pattern::Pattern;
use super::steps::EntryCheck;
use super::stored::Stored;
use super::{compare, member};
use crate::contract::shared::changes::StreamCheck;
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::model::wording::count;

pub(super) fn streams(check: &StreamCheck, stored: &Stored) -> Result<(), Stop> {
    let keys = &stored.keys;
    match check {
        StreamCheck::OnlyStreams(names) => {
            let found: BTreeSet<_> = keys.iter().filter(|key| key.kind != CHANNEL).map(|key| &key.name[..]).collect();
            require!(!found.is_empty(), "there is no key");
            let wanted: BTreeSet<_> = names.iter().map(String::as_bytes).collect();
            require!(found == wanted, "the keys are {}", list(found));
        }
        StreamCheck::NothingAppended => {
            require!(keys.is_empty(), "the sink wrote to {}", list(keys.iter().map(|key| &key.name[..])));
        }
        StreamCheck::Length { stream, count: wanted } => {
            let key = keys.iter().find(|key| key.kind == STREAM && key.name == stream.as_bytes());
            let found = key.map_or(0, |key| key.items.len());
            let entries = count(found, "entry", "entries");
            require!(found == *wanted, "the stream {} has {entries}, not {wanted}", quote(stream));
        }
        StreamCheck::OldEntry { entry, is_kept } => {
            let is_there = stored.old_entries.contains(entry);
            let state = if is_there { "still there" } else { "gone" };
            require!(is_there == *is_kept, "the old entry {} is {state}", entry.id);
        }
    }
    Ok(())
}

pub(super) fn last_entry(check: &EntryCheck, stored: &Stored, clock: &Clock) -> Result<(), Stop> {
    let entry = stored.last_entry.as_ref().ok_or_else(|| Stop::fail("no stream has an entry"))?;
    match check {
        EntryCheck::FieldNames(names) => field_names(entry, names),
        EntryCheck::Field { name, wanted } => {
            let found = entry.fields.iter().find(|(field, _)| field == name.as_bytes());
            let what = format!("field {}", quote(name));
            value(&what, wanted.as_ref(), found, |wanted, (_, bytes)| compare::value(wanted, bytes, clock))
        }
        EntryCheck::Member { field, path, wanted } => {
            let found = member::find(entry, field.as_deref(), path).map_err(Stop::fail)?;
            let what = match field {
                Some(field) => format!("member {} of the field {}", quote(path), quote(field)),
                None => format!("member {}", quote(path)),
            };
            value(&what, wanted.as_ref(), found, |wanted, found| compare::json(wanted, &found, "", clock))
        }
    }
}

fn field_names(entry: &Item<Vec<u8>>, wanted: &[String]) -> Result<(), Stop> {
    let found: Vec<_> = entry.fields.iter().map(|(name, _)| &name[..]).collect();
    let wanted: Vec<_> = wanted.iter().map(String::as_bytes).collect();
    require!(found == wanted, "the last entry's fields are {}", list(found));
    Ok(())
}

/// `what` names a field or a member. If `wanted` is None, it must not be there.
fn value<T>(
    what: &str,
    wanted: Option<&Pattern>,
    found: Option<T>,
    compare: impl FnOnce(&Pattern, T) -> Result<(), String>,
) -> Result<(), Stop> {
    match (wanted, found) {
        (Some(wanted), Some(found)) => {
            compare(wanted, found).map_err(|difference| Stop::fail(format!("the last entry's {what}{difference}")))
        }
        (None, Some(_)) => Err(Stop::fail(format!("the last entry should have no {what}"))),
        (Some(_), None) => Err(Stop::fail(format!("the last entry has no {what}"))),
        (None, None) => Ok(()),
    }
}

fn list<'a>(names: impl IntoIterator<Item = &'a [u8]>) -> String {
    let quoted: Vec<_> = names.into_iter().map(quote).collect();
    excerpt(&quoted.join(", "), 200)
}
