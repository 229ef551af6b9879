//! The streams that the sink has written, and the steps about which streams there are and which rows they hold.

use std::collections::{BTreeMap, BTreeSet};

use super::mismatch::show_fields;
use super::sequence::{self, Presence, Slot};
use super::stream_key::key_rule;
use crate::contract::shared::changes::execute::Prepared;
use crate::contract::shared::changes::{History, OldEntry, Plan, Setup, StreamCheck};
use crate::contracts::cdc::json;
use crate::contracts::cdc::scenario::ExpectedRow;
use crate::model::diff::Diff;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show};
use crate::model::wording::count;
use crate::server::StoredEntry;

/// What a step has found, before a rule is known. It is no [`Stop`], so it cannot fail a scenario as it is.
pub(crate) struct Unmet {
    pub(crate) message: String,
    pub(crate) diff: Option<Diff>,
}

impl Unmet {
    fn new(message: String) -> Self {
        Self { message, diff: None }
    }

    fn with_diff(self, expected: String, actual: String) -> Self {
        Self { diff: Some(Diff { expected, actual }), ..self }
    }
}

#[derive(Default)]
pub(crate) struct Streams {
    /// Without the harness's old entries.
    by_key: BTreeMap<Vec<u8>, Vec<StoredEntry>>,
    /// The old entries that are still there.
    old_entries: Vec<OldEntry>,
}

impl Streams {
    /// A stream that has only old entries does not count as the sink's.
    pub(crate) fn add(&mut self, key: Vec<u8>, mut entries: Vec<StoredEntry>, prepared: &Prepared) {
        entries.retain(|entry| {
            let old = prepared.old_entry(&key, entry.id.as_bytes());
            self.old_entries.extend(old.cloned());
            old.is_none()
        });
        if !entries.is_empty() || !prepared.has_old_entries(&key) {
            self.by_key.insert(key, entries);
        }
    }

    pub(super) fn get(&self, key: &[u8]) -> Option<&[StoredEntry]> {
        self.by_key.get(key).map(Vec::as_slice)
    }

    /// Empty if there is no such stream.
    pub(super) fn entries(&self, key: &str) -> &[StoredEntry] {
        self.get(key.as_bytes()).unwrap_or_default()
    }

    pub(crate) fn check(&self, check: &StreamCheck) -> Result<(), Unmet> {
        match check {
            StreamCheck::OnlyStreams(keys) => {
                let wanted = BTreeSet::from_iter(keys.iter().map(String::as_bytes));
                let found = Vec::from_iter(self.by_key.keys().map(Vec::as_slice));
                same_names("the server", "stream", &Vec::from_iter(wanted), &found)
            }
            StreamCheck::NothingAppended => self.require_only(|_| false),
            StreamCheck::Length { stream, count: wanted } => {
                let found = self.entries(stream).len();
                if found == *wanted {
                    return Ok(());
                }
                let found = count(found, "entry", "entries");
                Err(Unmet::new(format!("the stream {} has {found}, not {wanted}", quote(stream))))
            }
            StreamCheck::OldEntry { entry, is_kept } => {
                if self.old_entries.contains(entry) == *is_kept {
                    return Ok(());
                }
                let state = if *is_kept { "gone" } else { "still there" };
                Err(Unmet::new(format!("the old entry {} is {state}", entry.id)))
            }
        }
    }

    pub(super) fn require_only(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<(), Unmet> {
        let Some((key, entries)) = self.by_key.iter().find(|(key, _)| !is_wanted(key)) else { return Ok(()) };
        let length = count(entries.len(), "entry", "entries");
        let first = entries.first().map(|entry| show_fields(&entry.fields)).unwrap_or_default();
        let message = format!("the stream {} should not be there; it has {length}", quote(key));
        Err(Unmet::new(message).with_diff(String::new(), first))
    }

    pub(crate) fn require_all(&self, keys: &[String]) -> Result<(), Unmet> {
        match keys.iter().find(|key| self.entries(key).is_empty()) {
            Some(key) => Err(Unmet::new(format!("there is no stream {}", quote(key)))),
            None => Ok(()),
        }
    }

    /// The failure for a stream that should have entries. They may be under another key.
    pub(super) fn missing(&self, key: &[u8], plan: &Plan) -> Stop {
        let other = self.by_key.keys().find(|other| plan.writes.iter().all(|write| write.stream.as_bytes() != *other));
        let Some(other) = other else {
            return Stop::broke("OP-1", format!("the stream {} has no entry", quote(key)));
        };
        let write = plan.writes.iter().find(|write| write.stream.as_bytes() == key);
        let rule = write.map_or("KEY-3", |write| key_rule(plan, write, other));
        Stop::broke(rule, format!("the entries are in the stream {}, not {}", quote(other), quote(key)))
            .with_diff(show(key), show(other))
    }

    pub(crate) fn check_rows(&self, stream: &str, rows: &[ExpectedRow], history: &History) -> Result<(), Unmet> {
        let repeats = history.may_have_repeats();
        let mut slots = Vec::new();
        for row in rows {
            let presence = if row.is_optional { Presence::Optional } else { Presence::Required };
            slots.push(Slot { write: 0, repeats, presence });
        }
        let stored = self.entries(stream).iter();
        let found: Vec<&str> = stored.map(|entry| row_of(entry, history.setup()).unwrap_or("another entry")).collect();
        if sequence::align(&slots, found.len(), |slot, entry| rows[slot].id == found[entry]).is_ok() {
            return Ok(());
        }
        let listed =
            if found.is_empty() { "no row".into() } else { format!("the rows {}", excerpt(&found.join(", "), 100)) };
        let described: Vec<_> =
            rows.iter().map(|row| format!("{}{}", if row.is_optional { "maybe " } else { "" }, row.id)).collect();
        let allowance = if repeats { ", with repeats allowed" } else { "" };
        let message = format!(
            "the stream {} holds {listed}, but should hold {}{allowance}",
            quote(stream),
            excerpt(&described.join(", "), 100)
        );
        let wanted = rows.iter().filter(|row| !row.is_optional || found.contains(&row.id.as_str()));
        Err(Unmet::new(message).with_diff(lines(wanted.map(|row| &row.id)), lines(found.iter())))
    }
}

/// The text of a metadata field, or the JSON text of that member.
pub(super) fn metadata_of<'a>(entry: &'a StoredEntry, name: &str, setup: &Setup) -> Option<&'a str> {
    if setup.is_json() {
        let (_, document) = entry.fields.first()?;
        return json::member(str::from_utf8(document).ok()?, name);
    }
    let (_, value) = entry.fields.iter().find(|(field, _)| setup.metadata(field) == Some(name))?;
    str::from_utf8(value).ok()
}

/// An entry's key `id`, or `truncate`.
fn row_of<'a>(entry: &'a StoredEntry, setup: &Setup) -> Option<&'a str> {
    if metadata_of(entry, "op", setup)?.trim_matches('"') == "truncate" {
        return Some("truncate");
    }
    json::member(metadata_of(entry, "keys", setup)?, "id")
}

pub(super) fn lines(lines: impl Iterator<Item = impl AsRef<str>>) -> String {
    lines.map(|line| format!("{}\n", line.as_ref())).collect()
}

/// `holder` and `noun` are for the message, as in "the server is missing the stream ...".
pub(super) fn same_names(holder: &str, noun: &str, wanted: &[&[u8]], found: &[&[u8]]) -> Result<(), Unmet> {
    if wanted == found {
        return Ok(());
    }
    let missing = wanted.iter().find(|name| !found.contains(name)).map(quote);
    let unexpected = found.iter().find(|name| !wanted.contains(name)).map(quote);
    let message = match (missing, unexpected) {
        (Some(missing), Some(other)) => format!("{holder} is missing the {noun} {missing}, and has {other} instead"),
        (Some(missing), None) => format!("{holder} is missing the {noun} {missing}"),
        (None, Some(other)) => format!("{holder} has the unexpected {noun} {other}"),
        (None, None) if wanted.len() != found.len() => format!("{holder} has a {noun} twice"),
        (None, None) => format!("{holder} has its {noun}s in the wrong order"),
    };
    Err(Unmet::new(message).with_diff(lines(wanted.iter().map(show)), lines(found.iter().map(show))))
}
