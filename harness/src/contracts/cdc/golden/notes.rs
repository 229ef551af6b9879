//! The sentences above a page's result: what Redis held before, what was refused, and what was trimmed.

use std::time::SystemTime;

use sinkcheck_reference::cdc::{self, Settings};

use crate::contract::shared::changes::execute::Prepared;
use crate::contract::shared::changes::{Expectation, Plan, Trim, Write, WriteFault};
use crate::model::escape::quote;
use crate::model::wording::count;

/// A stream, with the numbers of the changes that were appended to it.
pub(super) struct Appended {
    pub(super) key: String,
    pub(super) changes: Vec<usize>,
}

pub(super) fn of_prepared(prepared: &Prepared) -> Vec<String> {
    let mut notes = Vec::new();
    for key in prepared.all_strings() {
        notes.push(format!("Before: the key {} holds a string.", quote(key)));
    }
    for old in prepared.old_entries() {
        notes.push(format!("Before: the stream {} holds an entry with the id {}.", quote(&old.stream), old.id));
    }
    notes
}

/// What becomes of a write, unless it simply succeeds. `number` counts from 1.
pub(super) fn of_write(plan: &Plan, number: usize, write: &Write, prepared: &Prepared) -> Vec<String> {
    let name = match write.changes.len() {
        0 => format!("Write {number}"),
        length => format!("Write {number} ({})", changes(write.first_number, write.first_number + length - 1)),
    };
    let mut notes = Vec::new();
    match write.expectation {
        Expectation::Fails => notes.push(format!("{name} is refused: {}.", cause(plan, write, prepared))),
        Expectation::Succeeds if write.entries == 0 && write.changes.is_empty() => {
            notes.push(format!("{name} succeeds and appends nothing, because it has no changes."));
        }
        Expectation::Succeeds if write.entries < write.changes.len() => {
            notes.push(format!("{name} succeeds. A truncate gives no entry, because `emitMarkerEvents` is false."));
        }
        Expectation::Succeeds => {}
        _ => notes.push(format!("{name} may succeed or fail: {}.", cause(plan, write, prepared))),
    }
    if write.may_repeat(&plan.setup) {
        notes.push(format!("{name} may be sent again, so its entries may repeat (DLV-5). Each is shown once."));
    }
    notes
}

fn changes(first: usize, last: usize) -> String {
    if first == last { format!("change {first}") } else { format!("changes {first} to {last}") }
}

fn cause(plan: &Plan, write: &Write, prepared: &Prepared) -> String {
    let settings = match Settings::from_json(&plan.setup.configuration) {
        Ok(settings) => settings,
        Err(error) => return error.to_string(),
    };
    let refused = write.changes.iter().find_map(|sent| cdc::encode(&settings, &write.entity, &sent.change, 0).err());
    let fault = write.faults.iter().find_map(|fault| match fault {
        WriteFault::Error { at, text } => Some(format!("Redis answers XADD {at} with the error {}", quote(text))),
        WriteFault::Outage(time) => Some(format!("the server is down for {} ms", time.as_millis())),
        WriteFault::UntrustedServer(_) => Some("the server's certificate is not trusted".into()),
        WriteFault::EveryAttempt { time, .. } => Some(format!("no attempt gets through for {} ms", time.as_millis())),
        WriteFault::Sweep { .. } => Some("that depends on the faults of the run".into()),
        _ => None,
    });
    refused.map(|error| error.to_string()).or(fault).unwrap_or_else(|| {
        if prepared.all_strings().any(|key| *key == write.stream) {
            format!("Redis answers WRONGTYPE, because the key {} holds a string", quote(&write.stream))
        } else if write.fault_count() > 0 {
            "the sink has lost its connection to the server".into()
        } else {
            "the server, as the steps above set it up, does not accept the XADD".into()
        }
    })
}

/// The trim clause, and what it does to each stream and to each old entry.
pub(super) fn of_trimming(plan: &Plan, streams: &[Appended], prepared: &Prepared) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(trim) = plan.setup.trim()
        && !streams.is_empty()
    {
        notes = of_clause(trim, streams);
    }
    let old_entries = prepared.old_entries();
    for (position, old) in old_entries.iter().enumerate() {
        let appended = streams.iter().find(|stream| stream.key == old.stream).map_or(0, |stream| stream.changes.len());
        let newer = appended + old_entries[position + 1..].iter().filter(|other| other.stream == old.stream).count();
        let fate = match plan.setup.trim().filter(|trim| appended > 0 && removes(trim, &old.id, newer)) {
            Some(trim) if trim.approximate => "may be gone",
            Some(_) => "is gone",
            None => "is still there, before the entries below",
        };
        notes.push(format!("Afterwards: the old entry {} of {} {fate}.", old.id, quote(&old.stream)));
    }
    notes
}

fn of_clause(Trim { by_age, approximate, number }: Trim, streams: &[Appended]) -> Vec<String> {
    let operator = if approximate { "~" } else { "=" };
    let removes = if approximate { "may remove" } else { "removes" };
    if by_age {
        return vec![format!(
            "Every XADD carries `MINID {operator} T-0`, where T is the sink's clock less {number} s, in milliseconds \
             and at least 0. Redis {removes} the entries with a lower id."
        )];
    }
    let mut notes = vec![format!(
        "Every XADD carries `MAXLEN {operator} {number}`. Redis {removes} all but the newest {number} of a stream's entries."
    )];
    for Appended { key, changes } in streams {
        let surplus = changes.len().saturating_sub(usize::try_from(number).unwrap_or(usize::MAX));
        let what = match surplus {
            0 => "keeps every one".to_owned(),
            1 => format!("{removes} the first, that of change {}", changes[0]),
            _ => format!("{removes} the first {surplus}, up to that of change {}", changes[surplus - 1]),
        };
        let appended = count(changes.len(), "entry", "entries");
        notes.push(format!("Afterwards: the stream {} got {appended}, and Redis {what}.", quote(key)));
    }
    notes
}

/// Whether the clause covers an old entry that has this many entries after it.
fn removes(trim: &Trim, id: &str, newer: usize) -> bool {
    if !trim.by_age {
        return newer as i64 >= trim.number;
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i128;
    id.split('-')
        .next()
        .and_then(|ms| ms.parse::<i128>().ok())
        .is_some_and(|ms| ms < now - i128::from(trim.number) * 1000)
}
