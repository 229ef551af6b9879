//! The stored streams against a page: each entry, and their order.

use std::cell::OnceCell;
use std::ops::Range;

use super::entry::EntryChecker;
use super::mismatch::show_fields;
use super::sequence::{self, OrderError, Presence, Slot};
use super::streams::{Streams, lines, metadata_of};
use crate::contract::shared::changes::{Expectation, History, Setup};
use crate::contracts::cdc::golden::{Entry, Expected, MayBeMissing, Optional, Page, Reading};
use crate::contracts::cdc::scenario::Focus;
use crate::model::error::{Failure, Stop};
use crate::model::escape::{excerpt, quote};
use crate::server::StoredEntry;

pub(crate) struct PageCheck<'a> {
    history: &'a History,
    focus: &'a Focus,
    strict: bool,
}

impl<'a> PageCheck<'a> {
    pub(crate) fn new(history: &'a History, focus: &'a Focus, strict: bool) -> Self {
        Self { history, focus, strict }
    }

    pub(crate) fn check(&self, page: &Page, streams: &Streams) -> Result<(), Stop> {
        for (key, listed) in &page.streams {
            match streams.get(key) {
                Some(stored) => self.check_stream(key, listed, stored)?,
                None => self.check_stream(key, listed, &[]).map_err(|_| streams.missing(key, self.history.plan()))?,
            }
        }
        let only_listed = streams.require_only(|key| page.streams.iter().any(|(listed, _)| listed == key));
        only_listed.map_err(|found| {
            Stop::Fail(Box::new(Failure { message: found.message, rule: Some("OP-1"), diff: found.diff }))
        })
    }

    fn check_stream(&self, key: &[u8], listed: &[Entry], stored: &[StoredEntry]) -> Result<(), Stop> {
        let mut slots = Vec::new();
        let mut expected = Vec::new();
        for entry in listed {
            let Some(checker) = EntryChecker::new(self.history, self.focus, entry.change, self.strict) else {
                return Err(Stop::error("the golden page lists a change whose write did not run"));
            };
            if let Some(slot) = self.slot(entry) {
                slots.push(slot);
                expected.push(ExpectedEntry { entry, checker });
            }
        }
        StreamComparison { key, setup: self.history.setup(), slots, expected, stored, ids: OnceCell::new() }.check()
    }

    /// None if the entry must not be there, because under `--strict` only the reference's entries may.
    fn slot(&self, entry: &Entry) -> Option<Slot> {
        let (write, _) = self.history.plan().change(entry.change)?;
        let result = &self.history.results()[write];
        let must_succeed = self.strict && self.history.writes()[write].expectation != Expectation::EitherEvenIfStrict;
        let presence = match entry.optional {
            None => Presence::Required,
            Some(MayBeMissing { reason: Optional::Trimmed, .. }) => Presence::UnlessTrimmed,
            Some(MayBeMissing { is_in_reference: false, .. }) if self.strict => return None,
            Some(_) if must_succeed || result.succeeded => Presence::Required,
            Some(MayBeMissing { reason: Optional::BeforeRefusal, .. }) => Presence::UnlessWriteEndedEarly,
            Some(_) => Presence::Optional,
        };
        Some(Slot { write, repeats: result.may_repeat, presence })
    }
}

struct ExpectedEntry<'a> {
    entry: &'a Entry,
    checker: EntryChecker<'a>,
}

/// The document id of each entry, if it has one.
struct Ids {
    expected: Vec<Option<String>>,
    stored: Vec<Option<String>>,
}

/// One stream. In its methods `slot` is a position among the expected entries, and `entry` one among the stored.
struct StreamComparison<'a> {
    key: &'a [u8],
    setup: &'a Setup,
    slots: Vec<Slot>,
    /// One for each slot.
    expected: Vec<ExpectedEntry<'a>>,
    stored: &'a [StoredEntry],
    ids: OnceCell<Ids>,
}

impl StreamComparison<'_> {
    fn check(&self) -> Result<(), Stop> {
        match sequence::align(&self.slots, self.stored.len(), |slot, entry| self.fits(slot, entry)) {
            Ok(()) => Ok(()),
            Err(OrderError::Missing(slot)) => {
                let message =
                    format!("the stream {} is missing the entry for {} at its end", quote(self.key), self.change(slot));
                Err(self.wrong_order(slot, self.stored.len(), message))
            }
            Err(OrderError::Unexpected { entry, due }) => Err(self.unexpected(entry, due)),
        }
    }

    fn compare(&self, slot: usize, entry: usize) -> Result<(), Stop> {
        let expected = &self.expected[slot];
        expected.checker.check_entry(expected.entry, &self.stored[entry].fields)
    }

    fn fits(&self, slot: usize, entry: usize) -> bool {
        (slot == entry || !self.has_other_id(slot, entry)) && self.compare(slot, entry).is_ok()
    }

    /// A retry of a long write compares each entry with many, and ids rule most of them out quickly.
    fn has_other_id(&self, slot: usize, entry: usize) -> bool {
        let ids = self.ids.get_or_init(|| Ids {
            expected: self.expected.iter().map(|expected| expected_id(expected.entry, self.setup)).collect(),
            stored: self.stored.iter().map(|entry| stored_id(entry, self.setup)).collect(),
        });
        ids.expected[slot].is_some() && ids.expected[slot] != ids.stored[entry]
    }

    /// The first slot that this entry would fit.
    fn slot_of(&self, entry: usize) -> Option<usize> {
        (0..self.slots.len()).find(|slot| self.fits(*slot, entry))
    }

    /// `due` is the slot that had to come next, if one had to.
    fn unexpected(&self, entry: usize, due: Option<usize>) -> Stop {
        let place = format!("entry {} of the stream {}", entry + 1, excerpt(&quote(self.key), 100));
        let end = self.slots.len();
        match (self.slot_of(entry), due) {
            (Some(found), Some(due)) => {
                let message = format!("{place} is {}, but should be {}", self.change(found), self.change(due));
                self.wrong_order(due, entry, message)
            }
            (Some(found), None) => {
                self.wrong_order(end, entry, format!("{place} is {}, which should not be there", self.change(found)))
            }
            (None, Some(due)) => match self.compare(due, entry) {
                Err(Stop::Fail(mut failure)) => {
                    failure.message = format!("{place} ({}): {}", self.change(due), failure.message);
                    Stop::Fail(failure)
                }
                _ => Stop::broke(self.rule_at(due), format!("{place} is not {}", self.change(due))),
            },
            (None, None) => Stop::broke(self.rule_at(end), format!("{place} should not be there"))
                .with_diff("", show_fields(&self.stored[entry].fields)),
        }
    }

    /// A failure whose diff lists the changes around this slot and this entry.
    fn wrong_order(&self, slot: usize, entry: usize, message: String) -> Stop {
        let wanted = around(slot, self.slots.len()).map(|slot| self.change(slot));
        let found = around(entry, self.stored.len()).map(|entry| match self.slot_of(entry) {
            Some(slot) => self.change(slot),
            None => "another entry".to_owned(),
        });
        Stop::broke(self.rule_at(slot), message).with_diff(lines(wanted), lines(found))
    }

    fn rule_at(&self, slot: usize) -> &'static str {
        let nearby = &self.slots[around(slot, self.slots.len())];
        if nearby.iter().any(|slot| slot.repeats) { "DLV-5" } else { "DLV-1" }
    }

    fn change(&self, slot: usize) -> String {
        format!("change {}", self.expected[slot].entry.change)
    }
}

/// The document id of an expected entry, if it has only one reading.
fn expected_id(entry: &Entry, setup: &Setup) -> Option<String> {
    let name = if setup.is_json() { "key".to_owned() } else { format!("{}key", setup.metadata_prefix()) };
    match entry.fields.iter().find(|(field, _)| field == name.as_bytes())? {
        (_, Expected::One(Reading::Text(text))) => id_in(str::from_utf8(text).ok()?, setup),
        _ => None,
    }
}

fn stored_id(entry: &StoredEntry, setup: &Setup) -> Option<String> {
    id_in(metadata_of(entry, "key", setup)?, setup)
}

fn id_in(text: &str, setup: &Setup) -> Option<String> {
    if setup.is_json() { serde_json::from_str(text).ok() } else { Some(text.to_owned()) }
}

/// What a diff shows of this many entries: all of a short stream, and of a long one those around the difference.
fn around(position: usize, length: usize) -> Range<usize> {
    if length <= 200 { 0..length } else { position.saturating_sub(10)..length.min(position + 10) }
}
