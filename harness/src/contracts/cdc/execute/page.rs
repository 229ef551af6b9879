//! The stored streams against a page: each entry, and their order.

use std::cell::LazyCell;
use std::ops::Range;

use super::Cdc;
use super::stored::{Streams, lines, unwanted_stream};
use crate::contracts::cdc::compare::sequence::{self, OrderError, Presence, Slot};
use crate::contracts::cdc::compare::show_fields;
use crate::contracts::cdc::golden::{Entry, Expected, Optional, Page, Reading};
use crate::contracts::cdc::scenario::Expectation;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::server::StoredEntry;

impl Cdc {
    pub(super) fn check_page(&self, page: &Page, streams: &Streams, strict: bool) -> Result<(), Stop> {
        for (key, expected) in &page.streams {
            match streams.get(key) {
                Some(stored) => self.check_stream(key, expected, stored, strict)?,
                None => self.check_stream(key, expected, &[], strict).map_err(|_| self.missing_stream(key, streams))?,
            }
        }
        match streams.iter().find(|(key, _)| page.streams.iter().all(|(listed, _)| listed != *key)) {
            Some((key, entries)) => Err(unwanted_stream(key, entries)),
            None => Ok(()),
        }
    }

    fn check_stream(&self, key: &[u8], listed: &[Entry], stored: &[StoredEntry], strict: bool) -> Result<(), Stop> {
        let (mut slots, mut expected) = (Vec::new(), Vec::new());
        for entry in listed {
            let (write, context) = self
                .context(entry.change, strict)
                .ok_or_else(|| Stop::error("the golden page lists a change whose write did not run"))?;
            let must_succeed = strict && self.plan.writes[write].expectation != Expectation::EitherEvenIfStrict;
            let presence = match entry.optional {
                Some((Optional::Trimmed, _)) => Presence::UnlessTrimmed,
                Some((_, false)) if strict => continue,
                Some(_) if must_succeed || self.write_results[write].succeeded => Presence::Required,
                Some((Optional::BeforeRefusal, _)) => Presence::UnlessWriteEndedEarly,
                Some(_) => Presence::Optional,
                None => Presence::Required,
            };
            slots.push(Slot { write, repeats: self.write_results[write].may_repeat, presence });
            expected.push((entry, context));
        }
        let check = |slot: usize, entry: usize| expected[slot].1.check_entry(expected[slot].0, &stored[entry].fields);
        // A retry of a long write compares each entry with many, and ids rule most of them out quickly.
        let ids = LazyCell::new(|| {
            let of_stored = |entry| self.metadata_of(entry, "key").and_then(|text| self.id_in(text));
            (
                Vec::from_iter(expected.iter().map(|(entry, _)| self.expected_id(entry))),
                Vec::from_iter(stored.iter().map(of_stored)),
            )
        });
        let has_other_id = |slot: usize, entry: usize| ids.0[slot].is_some() && ids.0[slot] != ids.1[entry];
        let fits =
            |slot: usize, entry: usize| (slot == entry || !has_other_id(slot, entry)) && check(slot, entry).is_ok();
        let Err(order_error) = sequence::align(&slots, stored.len(), fits) else {
            return Ok(());
        };

        let (at_slot, at_entry) = match order_error {
            OrderError::Missing(slot) => (slot, stored.len()),
            OrderError::Unexpected { entry, due } => (due.unwrap_or(slots.len()), entry),
        };
        let rule = if slots[around(at_slot, slots.len())].iter().any(|slot| slot.repeats) { "DLV-5" } else { "DLV-1" };
        let change = |slot: usize| format!("change {}", expected[slot].0.change);
        let which = |entry: usize| (0..slots.len()).find(|slot| fits(*slot, entry));
        let place = |entry: usize| format!("entry {} of the stream {}", entry + 1, excerpt(&quote(key), 100));
        let order = |stop: Stop| {
            let found = around(at_entry, stored.len())
                .map(|entry| which(entry).map_or_else(|| "another entry".to_owned(), change));
            stop.with_diff(lines(around(at_slot, slots.len()).map(change)), lines(found))
        };
        Err(match order_error {
            OrderError::Missing(slot) => order(Stop::broke(
                rule,
                format!("the stream {} is missing the entry for {} at its end", quote(key), change(slot)),
            )),
            OrderError::Unexpected { entry, due } => match (which(entry), due) {
                (Some(found), Some(due)) => order(Stop::broke(
                    rule,
                    format!("{} is {}, but should be {}", place(entry), change(found), change(due)),
                )),
                (Some(found), None) => order(Stop::broke(
                    rule,
                    format!("{} is {}, which should not be there", place(entry), change(found)),
                )),
                (None, Some(due)) => match check(due, entry) {
                    Err(Stop::Fail(mut failure)) => {
                        failure.message = format!("{} ({}): {}", place(entry), change(due), failure.message);
                        Stop::Fail(failure)
                    }
                    _ => Stop::broke(rule, format!("{} is not {}", place(entry), change(due))),
                },
                (None, None) => Stop::broke(rule, format!("{} should not be there", place(entry)))
                    .with_diff("", show_fields(&stored[entry].fields)),
            },
        })
    }

    /// The document id of an expected entry, if it has only one reading.
    fn expected_id(&self, entry: &Entry) -> Option<String> {
        let setup = &self.plan.setup;
        let is_id = |name: &[u8]| if setup.is_json() { name == b"key" } else { setup.metadata(name) == Some("key") };
        match entry.fields.iter().find(|(name, _)| is_id(name))? {
            (_, Expected::One(Reading::Text(text))) => self.id_in(str::from_utf8(text).ok()?),
            _ => None,
        }
    }

    fn id_in(&self, text: &str) -> Option<String> {
        if self.plan.setup.is_json() { serde_json::from_str(text).ok() } else { Some(text.to_owned()) }
    }
}

/// What a diff shows of this many entries: all of a short stream, and of a long one those around the difference.
fn around(position: usize, length: usize) -> Range<usize> {
    if length <= 200 { 0..length } else { position.saturating_sub(10)..length.min(position + 10) }
}
