//! Writing a page: the reference's entries, with the other readings of each open point beside them.

use std::collections::HashSet;

use sinkcheck_reference::cdc::{self, Change, Column, Entity, Op, Settings, Value};

use super::{Before, Entry, Expected, Optional, Page, Reading, notes, repeats};
use crate::contract::Golden;
use crate::contract::shared::golden::fold;
use crate::contracts::cdc::compare::json::{self, Node};
use crate::contracts::cdc::scenario::{Expectation, InputChange, METADATA, Plan, Setup, Write, WriteFault, is_padded};
use crate::model::escape::printable;

/// The body of the page for a plan's writes, with its notes.
pub(crate) fn draft(plan: &Plan, writes: &[Write], before: &Before<'_>) -> String {
    let (mut page, mut notes) = (untrimmed(plan, writes), before.notes());
    if plan.connecting == Expectation::Fails {
        notes.push("Connecting fails, so nothing is written.".into());
    } else if writes.is_empty() {
        notes.push("Nothing is written.".into());
    }
    notes.extend((1..).zip(writes).flat_map(|(number, write)| notes::of_write(plan, number, write, before)));
    let appended = page.streams.iter().map(|(key, entries)| {
        (String::from_utf8_lossy(key).into_owned(), entries.iter().map(|entry| entry.change).collect())
    });
    notes.extend(notes::of_trimming(plan, &Vec::from_iter(appended), before));
    page.streams.iter_mut().for_each(|(_, entries)| trim(&plan.setup, entries));
    let notes = notes.iter().map(|note| format!("{}{}\n", Golden::NOTE, printable(note)));
    notes.chain([fold(&page.to_string()), repeats::afterword(plan, writes, &page)]).collect()
}

/// The same result, for a scenario that stores no page.
pub(in crate::contracts::cdc) fn expected_page(plan: &Plan, writes: &[Write]) -> Page {
    let mut page = untrimmed(plan, writes);
    page.streams.iter_mut().for_each(|(_, entries)| trim(&plan.setup, entries));
    page
}

fn untrimmed(plan: &Plan, writes: &[Write]) -> Page {
    let mut page = Page::default();
    let Ok(settings) = Settings::from_json(&plan.setup.configuration) else { return page };
    for write in writes {
        let (mut entries, mut is_refused) = (Vec::new(), false);
        for (number, sent) in (write.first_number..).zip(&write.changes) {
            match cdc::encode(&settings, &write.entity, &sent.change, 0) {
                Ok(entry) => {
                    let drafter = EntryDrafter { setup: &plan.setup, settings: &settings, entity: &write.entity, sent };
                    entries.extend(entry.map(|entry| (entry.stream().to_owned(), drafter.entry(number, &entry))));
                }
                Err(_) => {
                    is_refused = true;
                    break;
                }
            }
        }
        for (position, (key, mut entry)) in (1..).zip(entries) {
            match presence_of(&plan.setup, write, position, is_refused) {
                Some(optional) => entry.optional = optional,
                None => continue,
            }
            match page.streams.iter_mut().find(|(other, _)| other == key.as_bytes()) {
                Some((_, entries)) => entries.push(entry),
                None => page.streams.push((key.into(), vec![entry])),
            }
        }
    }
    page
}

/// None when the entry at this position of its write is never stored; else whether it is optional.
fn presence_of(setup: &Setup, write: &Write, position: usize, is_refused: bool) -> Option<Option<(Optional, bool)>> {
    let batch = |position: usize| (position - 1) / setup.batch_size(&write.entity);
    let mut errors = write.faults.iter().filter(|fault| matches!(fault, WriteFault::Error { .. }));
    let first_error = errors.clone().find_map(WriteFault::position);
    match (write.expectation, first_error) {
        _ if is_refused => Some(Some((Optional::BeforeRefusal, false))),
        (Expectation::Succeeds, _) => Some(None),
        (_, Some(at)) if position < at => Some(None),
        (Expectation::Fails, _) if errors.any(|error| error.position() == Some(position)) => None,
        (Expectation::Fails, Some(at)) if batch(position) == batch(at) => Some(Some((Optional::AfterError, true))),
        (Expectation::Fails, _) => None,
        (_, Some(_)) => Some(Some((Optional::ClusterError, true))),
        (_, None) => Some(Some((Optional::Outage, true))),
    }
}

fn trim(setup: &Setup, entries: &mut Vec<Entry>) {
    // No scenario lasts this long, so a longer retention trims nothing that it wrote.
    const LONGEST_SCENARIO_SECONDS: i64 = 600;
    let Some(trim) = setup.trim().filter(|trim| !trim.by_age || trim.number < LONGEST_SCENARIO_SECONDS) else { return };
    let kept = if trim.by_age { 1 } else { usize::try_from(trim.number).unwrap_or(usize::MAX) };
    let surplus = entries.len().saturating_sub(kept);
    if trim.by_age || trim.approximate {
        for entry in &mut entries[..surplus] {
            entry.optional.get_or_insert((Optional::Trimmed, true));
        }
    } else {
        entries.drain(..surplus);
    }
}

struct EntryDrafter<'a> {
    setup: &'a Setup,
    settings: &'a Settings,
    entity: &'a Entity,
    sent: &'a InputChange,
}

impl EntryDrafter<'_> {
    fn entry(&self, number: usize, encoded: &cdc::Entry) -> Entry {
        let mut entry = Entry { change: number, ..Entry::default() };
        let mut fields = self.fields(encoded);
        let nulls = self.sent.row().iter().filter(|column| column.value.is_null());
        let nulls: HashSet<_> = nulls.map(|column| column.name.as_str()).collect();
        if self.setup.is_json() {
            entry.document = encoded.fields().next().map(|(name, _)| name.into());
        } else {
            entry.has_open_row = self.sent.change.op == Op::Delete && self.has_other_keys();
            // An open point may allow a field that the reference lacks.
            for (position, name) in [(3, "key"), (4, "keys"), (6, "source_ts_ms")] {
                let field = [self.setup.metadata_prefix(), name].concat();
                if fields.get(position).is_none_or(|(other, _)| *other != field) {
                    fields.insert(position, (field, Reading::Absent));
                }
            }
        }
        for (name, own) in fields {
            let metadata = if self.setup.is_json() {
                METADATA.into_iter().find(|known| *known == name)
            } else {
                self.setup.metadata(name.as_bytes())
            };
            let expected = match (metadata, self.other_readings(&name, metadata, nulls.contains(name.as_str()))) {
                (Some("ts_ms"), _) => Expected::Now,
                (_, None) => Expected::One(own),
                (_, Some((point, others))) => open(point, own, others),
            };
            if expected != Expected::absent() {
                entry.fields.push((name.into(), expected));
            }
        }
        entry
    }

    /// The flat fields, or the JSON members.
    fn fields(&self, encoded: &cdc::Entry) -> Vec<(String, Reading)> {
        let text = |value: &str| Reading::Text(value.into());
        match encoded.fields().next().filter(|_| self.setup.is_json()).map(|(_, document)| json::parse(document)) {
            Some(Ok(Node::Object(members))) => members.into_iter().map(|(name, value)| (name, text(value))).collect(),
            _ => encoded.fields().map(|(name, value)| (name.to_owned(), text(value))).collect(),
        }
    }

    fn nothing(&self) -> Reading {
        if self.setup.is_json() { Reading::Text(b"null".into()) } else { Reading::Absent }
    }

    /// The open point that a field falls under, and its readings other than the reference's.
    fn other_readings(
        &self,
        name: &str,
        metadata: Option<&str>,
        is_null: bool,
    ) -> Option<(&'static str, Vec<Reading>)> {
        let (change, is_json) = (&self.sent.change, self.setup.is_json());
        let empty_object = Reading::Text(b"{}".into());
        match metadata {
            Some("entity") if self.has_open_name() => Some(("O-6", vec![Reading::Any])),
            Some("keys") if is_json && change.op == Op::Truncate => Some(("O-5", vec![empty_object])),
            _ if change.op == Op::Truncate => None,
            Some("key") => self.other_ids(),
            Some("keys") if self.has_other_keys() => Some(("O-10", vec![Reading::Any, self.nothing()])),
            Some("keys") if is_json && self.entity.keys.is_empty() => Some(("O-5", vec![empty_object])),
            Some("keys") if self.changes_a_key(&self.entity.keys) => {
                let old = Change::insert(change.before.clone()?);
                Some(("O-11", vec![self.value_of(name, self.entity, &old).unwrap_or(Reading::Any)]))
            }
            Some("source_ts_ms" | "transaction") if change.op == Op::Delete => Some(("O-20", vec![self.nothing()])),
            Some("source_ts_ms") if change.transaction.is_none() => Some(("O-15", vec![self.nothing()])),
            // The snapshot's time may also be used when the change's own transaction has no time.
            Some("source_ts_ms") if change.snapshot && change.transaction.as_ref()?.ts_ms <= Some(0) => {
                let ms = change.snapshot_transaction.as_ref()?.ts_ms.filter(|ms| *ms > 0)?;
                Some(("O-15", vec![Reading::Text(ms.to_string().into())]))
            }
            None if !is_json && !self.setup.configuration.contains_key("nullSentinel") => {
                is_null.then(|| ("O-1", vec![Reading::Text(b"NULL".into())]))
            }
            _ => None,
        }
    }

    fn other_ids(&self) -> Option<(&'static str, Vec<Reading>)> {
        let mapping = self.entity.key_mapping.clone().unwrap_or_default();
        let names = mapping.keys.as_ref().filter(|keys| !keys.is_empty()).unwrap_or(&self.entity.keys);
        let in_row_order: Vec<&Column> = self.sent.row().iter().filter(|column| names.contains(&column.name)).collect();
        let parts: Option<Vec<String>> = in_row_order.iter().map(|column| judged_in_an_id(&column.value)).collect();
        if names.is_empty() {
            return Some(("O-12", vec![Reading::Any, self.nothing()]));
        }
        if self.has_open_name() && mapping.prefix.is_none() {
            return Some(("O-6", vec![Reading::Any]));
        }
        let is_reordered = !in_row_order.iter().map(|column| &column.name).eq(names);
        let Some(parts) = parts.filter(|_| !is_reordered && !self.changes_a_key(names)) else {
            return Some(("O-11", vec![Reading::Any]));
        };
        let separator = mapping.separator.as_deref().unwrap_or("::");
        let starts = match mapping.prefix.as_deref() {
            Some("") => return None,
            Some(prefix) => vec![[prefix, separator].concat(), prefix.to_owned()],
            None if mapping.separator.is_some() => return None,
            None => {
                let scope = self.entity.schema.as_deref().filter(|scope| !scope.trim().is_empty());
                vec![scope.into_iter().chain([self.entity.table.as_str(), ""]).collect::<Vec<_>>().join("::")]
            }
        };
        let suffix = mapping.suffix.as_deref().filter(|suffix| !suffix.is_empty());
        let ends =
            suffix.map_or_else(|| vec![String::new()], |suffix| vec![[separator, suffix].concat(), suffix.to_owned()]);
        let ids = starts
            .iter()
            .flat_map(|start| ends.iter().map(|end| [start.as_str(), &parts.join(separator), end].concat()));
        // The first is the reference's own reading, which the page must take from the reference.
        let others =
            ids.skip(1).map(|id| Reading::Text(if self.setup.is_json() { json::string(&id) } else { id }.into()));
        Some(("O-8", others.collect()))
    }

    fn value_of(&self, name: &str, entity: &Entity, change: &Change) -> Option<Reading> {
        let encoded = cdc::encode(self.settings, entity, change, 0).ok()??;
        self.fields(&encoded).into_iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }

    /// O-6. A blank collection counts, since it may be kept, trimmed or skipped.
    fn has_open_name(&self) -> bool {
        let scope = self.entity.schema.as_deref().unwrap_or_default();
        (is_padded(scope) && !scope.trim().is_empty()) || is_padded(&self.entity.table) || self.entity.table.is_empty()
    }

    /// O-10.
    fn has_other_keys(&self) -> bool {
        let mapped = self.entity.key_mapping.as_ref().and_then(|mapping| mapping.keys.as_ref());
        mapped.is_some_and(|mapped| !mapped.is_empty() && *mapped != self.entity.keys)
    }

    /// O-11. Values are compared as they print, so that a NaN equals itself and the two zeros differ.
    fn changes_a_key(&self, names: &[String]) -> bool {
        let change = &self.sent.change;
        let Some(before) = change.before.as_deref().filter(|_| change.op == Op::Update) else { return false };
        let value = |row: &[Column], name: &String| {
            row.iter().find(|column| column.name == *name).map(|column| format!("{:?}", column.value))
        };
        names.iter().any(|name| value(before, name) != value(self.sent.row(), name))
    }
}

/// O-11: the text of a null, an unpadded string or an integer.
fn judged_in_an_id(value: &Value) -> Option<String> {
    match value {
        Value::Null(_) => Some(String::new()),
        Value::String(text) => (!is_padded(text) && text.trim_matches(char::is_control) == text).then(|| text.clone()),
        Value::Byte(number) => Some(number.to_string()),
        Value::Short(number) => Some(number.to_string()),
        Value::Int(number) => Some(number.to_string()),
        Value::Long(number) => Some(number.to_string()),
        Value::BigInteger(number) => Some(number.to_string()),
        _ => None,
    }
}

fn open(point: &str, own: Reading, others: Vec<Reading>) -> Expected {
    let mut readings = vec![own];
    for other in others {
        if !readings.contains(&other) {
            readings.push(other);
        }
    }
    if readings.len() == 1 { Expected::One(readings.remove(0)) } else { Expected::Open(point.to_owned(), readings) }
}
