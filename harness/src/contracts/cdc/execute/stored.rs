//! Checks on what the server holds, read with `XRANGE`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sinkcheck_reference::cdc::{Op, Value};

use super::Cdc;
use super::blame::Unmet;
use crate::contract::ScenarioContext;
use crate::contracts::cdc::compare::sequence::{self, Presence, Slot};
use crate::contracts::cdc::compare::{EntryChecker, json, show_fields};
use crate::contracts::cdc::golden::{self, Expected, Page, Reading};
use crate::contracts::cdc::scenario::{Assertion, Write, is_blank};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show};
use crate::model::wording::count;
use crate::server::StoredEntry;

pub(super) type Streams = BTreeMap<Vec<u8>, Vec<StoredEntry>>;

impl Cdc {
    pub(super) async fn check_stored(&self, context: &mut ScenarioContext, check: &Assertion) -> Result<(), Stop> {
        let mut streams = self.read_streams(context).await?;
        let mut old_entry = Ok(());
        if let Assertion::OldEntry { stream, id, is_kept } = check {
            let is_there =
                streams.get(stream.as_bytes()).is_some_and(|entries| entries.iter().any(|entry| entry.id == *id));
            if is_there != *is_kept {
                let state = if is_there { "still there" } else { "gone" };
                old_entry = Err(Unmet::new(format!("the old entry {id} is {state}")));
            }
        }
        streams.retain(|key, entries| {
            entries.retain(|entry| {
                !self.old_entries.iter().any(|(stream, id)| stream.as_bytes() == key && *id == entry.id)
            });
            !entries.is_empty() || self.old_entries.iter().all(|(stream, _)| stream.as_bytes() != key)
        });
        match check {
            Assertion::Field(..)
            | Assertion::Member(..)
            | Assertion::MemberOfField { .. }
            | Assertion::Metadata(..)
            | Assertion::WholeValue => {
                let checked = self.check_last_entry(check, &streams, context.strict);
                checked.map_err(|stop| self.blame_entry(context, &streams, stop))
            }
            Assertion::Fields(names) => {
                let last = self.last_entry(&streams, context.strict);
                let (checker, entry) = last.map_err(|stop| self.blame_entry(context, &streams, stop))?;
                check_field_names(&checker, names, entry).map_err(|found| self.blame_fields(context, &streams, found))
            }
            Assertion::Golden | Assertion::Encoder => {
                let page = self.page(context, check)?;
                self.check_page(&page, &streams, context.strict).map_err(|stop| self.blame_page(context, stop))
            }
            _ => {
                let checked = old_entry.and_then(|()| self.check_streams(check, &streams));
                checked.map_err(|found| self.blame_streams(context, &streams, found))?;
                if let Assertion::DifferentNodes(keys) = check {
                    require_different_nodes(context, keys).await
                } else {
                    Ok(())
                }
            }
        }
    }

    fn page(&self, context: &mut ScenarioContext, check: &Assertion) -> Result<Page, Stop> {
        let writes = &self.plan.writes[..self.write_results.len()];
        if matches!(check, Assertion::Encoder) {
            return Ok(golden::expected_page(&self.plan, writes));
        }
        let golden = context.golden(|| {
            let before = golden::Before {
                strings: &[&self.strings[..], &self.removed].concat(),
                old_entries: &self.old_entries,
            };
            Ok(golden::draft(&self.plan, writes, &before))
        })?;
        Page::read(&golden, &self.plan).map_err(Stop::error)
    }

    fn check_last_entry(&self, check: &Assertion, streams: &Streams, strict: bool) -> Result<(), Stop> {
        let (checker, entry) = self.last_entry(streams, strict)?;
        match check {
            Assertion::Field(name, expected) => checker.check_field(name, expected, &entry.fields),
            Assertion::Member(path, expected) => checker.check_member(path, expected, &entry.fields),
            Assertion::MemberOfField { field, path, expected } => {
                checker.check_member_of(field, path, expected, &entry.fields)
            }
            Assertion::Metadata(name, expected) if self.plan.setup.is_json() => {
                let expected = expected.clone().into_json(matches!(*name, "op" | "entity" | "key" | "transaction"));
                checker.check_member(name, &expected, &entry.fields)
            }
            Assertion::Metadata(name, expected) => {
                checker.check_field(&[self.plan.setup.metadata_prefix(), name].concat(), expected, &entry.fields)
            }
            _ => whole_value(&checker, entry),
        }
    }

    /// The steps about which streams there are, and which entries they hold.
    fn check_streams(&self, check: &Assertion, streams: &Streams) -> Result<(), Unmet> {
        match check {
            Assertion::Streams(keys) => same_names("the server", "stream", BTreeSet::from_iter(keys), streams.keys()),
            Assertion::NothingAppended => match streams.iter().next() {
                Some((key, entries)) => {
                    Err(Unmet::new(unwanted_message(key, entries)).with_diff(String::new(), first_entry(entries)))
                }
                None => Ok(()),
            },
            Assertion::Length { stream, count: wanted } if entries_of(streams, stream).len() != *wanted => {
                let found = count(entries_of(streams, stream).len(), "entry", "entries");
                Err(Unmet::new(format!("the stream {} has {found}, not {wanted}", quote(stream))))
            }
            Assertion::Rows { stream, rows } => self.check_rows(stream, rows, entries_of(streams, stream)),
            Assertion::DifferentNodes(keys) => match keys.iter().find(|key| entries_of(streams, key).is_empty()) {
                Some(key) => Err(Unmet::new(format!("there is no stream {}", quote(key)))),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// Every stream on every node. A key of another type, or in another database, fails here.
    async fn read_streams(&self, context: &mut ScenarioContext) -> Result<Streams, Stop> {
        context.settle().await?;
        let (mut streams, own_database) = (Streams::new(), self.plan.setup.database());
        for node in context.servers.nodes_mut() {
            for database in node.databases() {
                node.select(database).await?;
                for key in node.keys().await? {
                    if database != own_database {
                        let message = format!("the key {} is in database {database}, not {own_database}", quote(key));
                        return Err(Stop::broke("CONN-4", message));
                    }
                    match node.entries(&key).await? {
                        Some(entries) => drop(streams.insert(key, entries)),
                        None if self.strings.iter().any(|own| own.as_bytes() == key) => {}
                        None => {
                            return Err(Stop::broke(
                                "TRIM-6",
                                format!("the sink created the key {}, which is not a stream", quote(key)),
                            ));
                        }
                    }
                }
            }
        }
        Ok(streams)
    }

    pub(super) fn context(&self, change: usize, strict: bool) -> Option<(usize, EntryChecker<'_>)> {
        let (write, sent) = self.plan.change(change)?;
        Some((
            write,
            EntryChecker {
                setup: &self.plan.setup,
                focus: &self.plan.focus,
                entity: &self.plan.writes[write].entity,
                sent,
                window: self.write_results.get(write)?.window,
                strict,
            },
        ))
    }

    /// The entry of the last change that a successful write should have appended.
    fn last_entry<'a>(&self, streams: &'a Streams, strict: bool) -> Result<(EntryChecker<'_>, &'a StoredEntry), Stop> {
        let has_markers = self.plan.setup.flag("emitMarkerEvents", true);
        let found =
            self.plan.writes.iter().zip(&self.write_results).rev().filter(|(_, written)| written.succeeded).find_map(
                |(write, _)| {
                    let position =
                        write.changes.iter().rposition(|sent| has_markers || sent.change.op != Op::Truncate)?;
                    Some((write, self.context(write.first_number + position, strict)?.1))
                },
            );
        let (write, context) =
            found.ok_or_else(|| Stop::error("no write of this scenario has appended an entry yet"))?;
        let entry = streams.get(write.stream.as_bytes()).and_then(|entries| entries.last());
        Ok((context, entry.ok_or_else(|| self.missing_stream(write.stream.as_bytes(), streams))?))
    }

    pub(super) fn missing_stream(&self, key: &[u8], streams: &Streams) -> Stop {
        let is_expected = |other: &[u8]| self.plan.writes.iter().any(|write| write.stream.as_bytes() == other);
        let Some(other) = streams.keys().find(|other| !is_expected(other)) else {
            return Stop::broke("OP-1", format!("the stream {} has no entry", quote(key)));
        };
        let write = self.plan.writes.iter().find(|write| write.stream.as_bytes() == key);
        let rule = write.map_or("KEY-3", |write| self.key_rule(write, other));
        Stop::broke(rule, format!("the entries are in the stream {}, not {}", quote(other), quote(key)))
            .with_diff(show(key), show(other))
    }

    /// The rule that a write breaks by going to this other key.
    pub(super) fn key_rule(&self, write: &Write, other: &[u8]) -> &'static str {
        let mut own_keys = self.plan.writes.iter().filter_map(|write| write.entity.stream_key.as_ref());
        let has_own_key = write.entity.stream_key.as_deref().is_some_and(|key| !is_blank(key));
        if has_own_key || own_keys.any(|key| key.as_bytes() == other) {
            "KEY-1"
        } else if is_blank(self.plan.setup.text("streamKeyTemplate", "")) {
            "KEY-3"
        } else {
            "KEY-2"
        }
    }

    fn check_rows(&self, stream: &str, rows: &[(String, bool)], stored: &[StoredEntry]) -> Result<(), Unmet> {
        let repeats = self.write_results.iter().any(|written| written.may_repeat);
        let slot = |(_, is_optional): &(String, bool)| Slot {
            write: 0,
            repeats,
            presence: if *is_optional { Presence::Optional } else { Presence::Required },
        };
        let found: Vec<String> =
            stored.iter().map(|entry| self.row_of(entry).unwrap_or_else(|| "another entry".into())).collect();
        if sequence::align(&rows.iter().map(slot).collect::<Vec<_>>(), found.len(), |slot, entry| {
            rows[slot].0 == found[entry]
        })
        .is_ok()
        {
            return Ok(());
        }
        let listed =
            if found.is_empty() { "no row".into() } else { format!("the rows {}", excerpt(&found.join(", "), 100)) };
        let wanted =
            rows.iter().filter(|(row, is_optional)| !is_optional || found.contains(row)).map(|(row, _)| row.clone());
        let described: Vec<_> = rows
            .iter()
            .map(|(row, is_optional)| format!("{}{row}", if *is_optional { "maybe " } else { "" }))
            .collect();
        let allowance = if repeats { ", with repeats allowed" } else { "" };
        let message = format!(
            "the stream {} holds {listed}, but should hold {}{allowance}",
            quote(stream),
            excerpt(&described.join(", "), 100)
        );
        Err(Unmet::new(message).with_diff(lines(wanted), lines(found.iter().cloned())))
    }

    /// The text of a metadata field, or the JSON text of that member.
    pub(super) fn metadata_of<'e>(&self, entry: &'e StoredEntry, name: &str) -> Option<&'e str> {
        let setup = &self.plan.setup;
        match setup.is_json() {
            true => json::member(str::from_utf8(&entry.fields.first()?.1).ok()?, name),
            false => {
                str::from_utf8(&entry.fields.iter().find(|(field, _)| setup.metadata(field) == Some(name))?.1).ok()
            }
        }
    }

    /// An entry's key `id`, or `truncate`.
    fn row_of(&self, entry: &StoredEntry) -> Option<String> {
        let metadata = |name| self.metadata_of(entry, name);
        let row = if metadata("op")?.trim_matches('"') == "truncate" {
            "truncate"
        } else {
            json::member(metadata("keys")?, "id")?
        };
        Some(row.to_owned())
    }
}

fn entries_of<'a>(streams: &'a Streams, key: &str) -> &'a [StoredEntry] {
    streams.get(key.as_bytes()).map_or(&[], Vec::as_slice)
}

async fn require_different_nodes(context: &mut ScenarioContext, keys: &[String]) -> Result<(), Stop> {
    let mut owners = HashSet::new();
    for key in keys {
        if !owners.insert(context.servers.owner_of(key.as_bytes()).await?) {
            return Err(Stop::error(format!("the scenario's stream {} shares its node with another", quote(key))));
        }
    }
    Ok(())
}

fn check_field_names(checker: &EntryChecker<'_>, names: &[String], entry: &StoredEntry) -> Result<(), Unmet> {
    let found = entry.fields.iter().map(|(name, _)| &name[..]);
    if !checker.strict && checker.is_same_but_for_key_order(names.iter().map(String::as_bytes), found.clone()) {
        return Ok(());
    }
    same_names("the last entry", "field", names, found)
}

fn whole_value(context: &EntryChecker<'_>, entry: &StoredEntry) -> Result<(), Stop> {
    let text = match context.sent.row().iter().find(|column| column.name == "v").map(|column| &column.value) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::ByteArray(bytes)) if context.setup.is("binaryEncoding", "BASE64") => STANDARD.encode(bytes),
        Some(Value::ByteArray(bytes)) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        _ => return Err(Stop::error("the last change has no STRING or BYTE_ARRAY named v")),
    };
    let expected = Expected::One(Reading::Text(text.into()));
    match context.setup.is_json() {
        true => context.check_member("after.v", &expected.into_json(true), &entry.fields),
        false => context.check_field("v", &expected, &entry.fields),
    }
}

pub(super) fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| line + "\n").collect()
}

fn same_names(
    holder: &str,
    noun: &str,
    wanted: impl IntoIterator<Item = impl AsRef<[u8]>>,
    found: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<(), Unmet> {
    let wanted: Vec<_> = wanted.into_iter().map(|name| name.as_ref().to_vec()).collect();
    let found: Vec<_> = found.into_iter().map(|name| name.as_ref().to_vec()).collect();
    let only_in = |own: &[Vec<u8>], other: &[Vec<u8>]| own.iter().find(|name| !other.contains(name)).map(quote);
    let message = match (only_in(&wanted, &found), only_in(&found, &wanted)) {
        _ if wanted == found => return Ok(()),
        (Some(missing), Some(other)) => format!("{holder} is missing the {noun} {missing}, and has {other} instead"),
        (Some(missing), None) => format!("{holder} is missing the {noun} {missing}"),
        (None, Some(other)) => format!("{holder} has the unexpected {noun} {other}"),
        (None, None) if wanted.len() != found.len() => format!("{holder} has a {noun} twice"),
        (None, None) => format!("{holder} has its {noun}s in the wrong order"),
    };
    Err(Unmet::new(message).with_diff(lines(wanted.iter().map(show)), lines(found.iter().map(show))))
}

pub(super) fn unwanted_stream(key: &[u8], entries: &[StoredEntry]) -> Stop {
    Stop::broke("OP-1", unwanted_message(key, entries)).with_diff("", first_entry(entries))
}

fn unwanted_message(key: &[u8], entries: &[StoredEntry]) -> String {
    format!("the stream {} should not be there; it has {}", quote(key), count(entries.len(), "entry", "entries"))
}

fn first_entry(entries: &[StoredEntry]) -> String {
    entries.first().map(|entry| show_fields(&entry.fields)).unwrap_or_default()
}
