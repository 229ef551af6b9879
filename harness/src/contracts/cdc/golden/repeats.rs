//! The end of a page on a retry: the stream with its repeats.
//!
//! DLV-5 lets a sink start again at any earlier change, so a result shows each entry once. A consumer must expect the
//! repeats, so the page also shows what a sink leaves that sends the interrupted batch again. This part is never compared.

use std::fmt::Write as _;
use std::ops::Range;

use super::page::{Entry, FROM_CHANGE, Page};
use crate::contract::Golden;
use crate::contract::shared::changes::{Expectation, Plan, Write, WriteFault};
use crate::contract::shared::golden::fold;
use crate::model::escape::show;

const INTRODUCTION: &str = "
## With the repeats

Redis stored a part or all of a batch, but the sink did not get the replies. A sink that sends that batch again leaves the
entries below. Each copy has its own entry id, and no field marks it. This is one of the results that DLV-5 allows.

";

/// The lines for a drafted body. There are none unless a fault comes after an entry is stored.
pub(super) fn afterword(plan: &Plan, writes: &[Write], page: &Page) -> String {
    // Repeats would change what is trimmed.
    if plan.setup.trim().is_some() {
        return String::new();
    }
    let mut streams = String::new();
    for (key, entries) in &page.streams {
        let repeats: Vec<_> = writes.iter().filter_map(|write| sent_twice(plan, write, entries)).collect();
        if repeats.is_empty() {
            continue;
        }
        let _ = writeln!(streams, "{}", show(key));
        for (position, entry) in entries.iter().enumerate() {
            write_entry(&mut streams, entry, "");
            if let Some(repeat) = repeats.iter().find(|repeat| repeat.end == position + 1) {
                entries[repeat.clone()].iter().for_each(|entry| write_entry(&mut streams, entry, ", again"));
            }
        }
    }
    if streams.is_empty() {
        return streams;
    }
    // An indented block, because a page may have only one `text` block.
    let block: String = fold(&streams).lines().map(|line| format!("    {line}\n")).collect();
    INTRODUCTION.lines().chain(block.lines()).map(|line| format!("{}{line}\n", Golden::AFTERWORD)).collect()
}

/// The positions in a stream of the entries that a write stores before its one fault, from the start of their batch.
fn sent_twice(plan: &Plan, write: &Write, entries: &[Entry]) -> Option<Range<usize>> {
    let [WriteFault::Cut { at, applied: true } | WriteFault::Stall { at, applied: true }] = write.faults[..] else {
        return None;
    };
    if write.expectation != Expectation::Succeeds || write.follows_fault {
        return None;
    }
    let changes = write.first_number..write.first_number + write.changes.len();
    let first = entries.iter().position(|entry| changes.contains(&entry.change))?;
    let batch_size = plan.setup.batch_size(&write.entity);
    let in_earlier_batches = (at - 1) / batch_size * batch_size;
    Some(first + in_earlier_batches..first + at)
}

fn write_entry(out: &mut String, entry: &Entry, remark: &str) {
    let _ = writeln!(out, "  {FROM_CHANGE}{}{remark}:", entry.change);
    entry.lines().iter().for_each(|line| out.extend(["    ", line, "\n"]));
}
