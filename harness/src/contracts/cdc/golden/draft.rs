//! Drafting a page: which entries each stream has, and which of them may be missing.

use sinkcheck_reference::cdc::{self, Settings};

use super::entry_draft::EntryDrafter;
use super::notes::{self, Appended};
use super::page::{Entry, MayBeMissing, Optional, Page};
use super::repeats;
use crate::contract::Golden;
use crate::contract::shared::changes::execute::Prepared;
use crate::contract::shared::changes::{Expectation, Plan, Setup, Write, WriteFault};
use crate::contract::shared::golden::fold;
use crate::model::escape::printable;

/// Whether one page can hold every correct result. After repeats or a partial write, trimming has more than one.
pub(crate) fn can_describe(plan: &Plan) -> bool {
    let entries: usize = plan.writes.iter().map(|write| write.entries).sum();
    let may_trim =
        plan.setup.trim().is_some_and(|trim| !trim.by_age && (1..10 * entries as i64).contains(&trim.number));
    !may_trim || !plan.writes.iter().any(has_uncertain_length)
}

fn has_uncertain_length(write: &Write) -> bool {
    write.fault_count() > 0 || (write.expectation != Expectation::Succeeds && write.entries > 1)
}

/// The body of the page for a plan's writes, with its notes.
pub(crate) fn draft(plan: &Plan, writes: &[Write], prepared: &Prepared) -> String {
    let page = untrimmed(plan, writes);
    let mut notes = notes::of_prepared(prepared);
    if plan.connecting == Expectation::Fails {
        notes.push("Connecting fails, so nothing is written.".into());
    } else if writes.is_empty() {
        notes.push("Nothing is written.".into());
    }
    for (number, write) in (1..).zip(writes) {
        notes.extend(notes::of_write(plan, number, write, prepared));
    }
    let mut appended = Vec::new();
    for (key, entries) in &page.streams {
        let changes = entries.iter().map(|entry| entry.change).collect();
        appended.push(Appended { key: String::from_utf8_lossy(key).into_owned(), changes });
    }
    notes.extend(notes::of_trimming(plan, &appended, prepared));

    let page = trimmed(page, &plan.setup);
    let mut body: String = notes.iter().map(|note| format!("{}{}\n", Golden::NOTE, printable(note))).collect();
    body += &fold(&page.to_string());
    body + &repeats::afterword(plan, writes, &page)
}

/// The same result, for a scenario that stores no page.
pub(crate) fn expected_page(plan: &Plan, writes: &[Write]) -> Page {
    trimmed(untrimmed(plan, writes), &plan.setup)
}

fn untrimmed(plan: &Plan, writes: &[Write]) -> Page {
    let mut page = Page::default();
    let Ok(settings) = Settings::from_json(&plan.setup.configuration) else { return page };
    for write in writes {
        let mut entries = Vec::new();
        let mut is_refused = false;
        for (number, sent) in (write.first_number..).zip(&write.changes) {
            let Ok(encoded) = cdc::encode(&settings, &write.entity, &sent.change, 0) else {
                is_refused = true;
                break;
            };
            if let Some(encoded) = encoded {
                let drafter = EntryDrafter::new(&plan.setup, &settings, &write.entity, sent);
                entries.push((encoded.stream().to_owned(), drafter.entry(number, &encoded)));
            }
        }
        for (position, (key, mut entry)) in (1..).zip(entries) {
            entry.optional = match presence_of(&plan.setup, write, position) {
                _ if is_refused => Some(MayBeMissing { reason: Optional::BeforeRefusal, is_in_reference: false }),
                Stored::Always => None,
                Stored::Maybe(reason) => Some(MayBeMissing { reason, is_in_reference: true }),
                Stored::Never => continue,
            };
            match page.streams.iter_mut().find(|(other, _)| other == key.as_bytes()) {
                Some((_, entries)) => entries.push(entry),
                None => page.streams.push((key.into(), vec![entry])),
            }
        }
    }
    page
}

enum Stored {
    Always,
    Maybe(Optional),
    Never,
}

/// What the faults of a write do to its entry at this position, from 1.
fn presence_of(setup: &Setup, write: &Write, position: usize) -> Stored {
    let batch_size = setup.batch_size(&write.entity);
    let errors = write.faults.iter().filter(|fault| matches!(fault, WriteFault::Error { .. }));
    let errors: Vec<usize> = errors.filter_map(WriteFault::position).collect();
    match (write.expectation, errors.first()) {
        (Expectation::Succeeds, _) => Stored::Always,
        (_, Some(at)) if position < *at => Stored::Always,
        (Expectation::Fails, _) if errors.contains(&position) => Stored::Never,
        (Expectation::Fails, Some(at)) if (position - 1) / batch_size == (at - 1) / batch_size => {
            Stored::Maybe(Optional::AfterError)
        }
        (Expectation::Fails, _) => Stored::Never,
        (_, Some(_)) => Stored::Maybe(Optional::ClusterError),
        (_, None) => Stored::Maybe(Optional::Outage),
    }
}

fn trimmed(mut page: Page, setup: &Setup) -> Page {
    for (_, entries) in &mut page.streams {
        trim(setup, entries);
    }
    page
}

fn trim(setup: &Setup, entries: &mut Vec<Entry>) {
    // No scenario lasts this long, so a longer retention trims nothing that it wrote.
    const LONGEST_SCENARIO_SECONDS: i64 = 600;
    let Some(trim) = setup.trim().filter(|trim| !trim.by_age || trim.number < LONGEST_SCENARIO_SECONDS) else { return };
    let kept = if trim.by_age { 1 } else { usize::try_from(trim.number).unwrap_or(usize::MAX) };
    let surplus = entries.len().saturating_sub(kept);
    if trim.by_age || trim.approximate {
        for entry in &mut entries[..surplus] {
            entry.optional.get_or_insert(MayBeMissing { reason: Optional::Trimmed, is_in_reference: true });
        }
    } else {
        entries.drain(..surplus);
    }
}
