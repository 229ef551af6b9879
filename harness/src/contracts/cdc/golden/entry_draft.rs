//! Drafting one entry: the reference's fields, with the other readings of each open point beside them.

use std::collections::HashSet;

use sinkcheck_reference::cdc::{self, Change, Column, Entity, Op, Settings, Value};

use super::expected::{Expected, Reading};
use super::page::Entry;
use crate::contract::shared::changes::{InputChange, METADATA, Setup};
use crate::contracts::cdc::json::{self, Node};
use crate::contracts::cdc::text::{has_padded_content, is_padded};

pub(super) struct EntryDrafter<'a> {
    setup: &'a Setup,
    settings: &'a Settings,
    entity: &'a Entity,
    sent: &'a InputChange,
}

impl<'a> EntryDrafter<'a> {
    pub(super) fn new(setup: &'a Setup, settings: &'a Settings, entity: &'a Entity, sent: &'a InputChange) -> Self {
        Self { setup, settings, entity, sent }
    }

    pub(super) fn entry(&self, number: usize, encoded: &cdc::Entry) -> Entry {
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
        let change = &self.sent.change;
        let is_json = self.setup.is_json();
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
        has_padded_content(scope) || is_padded(&self.entity.table) || self.entity.table.is_empty()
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
        names.iter().any(|name| printed(before, name) != printed(self.sent.row(), name))
    }
}

fn text(value: &str) -> Reading {
    Reading::Text(value.into())
}

/// The value as it prints.
fn printed(row: &[Column], name: &str) -> Option<String> {
    row.iter().find(|column| column.name == name).map(|column| format!("{:?}", column.value))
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
