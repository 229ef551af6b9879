//! Checks on what the server holds, read with `XRANGE`.

use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sinkcheck_reference::cdc::{Op, Value};

use super::Cdc;
use crate::contract::ScenarioContext;
use crate::contracts::cdc::compare::sequence::{self, Presence, Slot};
use crate::contracts::cdc::compare::{EntryChecker, json, show_fields};
use crate::contracts::cdc::golden::{self, Expected, Page, Reading};
use crate::contracts::cdc::scenario::Assertion;
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote, show};
use crate::model::wording::count;
use crate::server::{StoredEntry, cluster};

pub(super) type Streams = BTreeMap<Vec<u8>, Vec<StoredEntry>>;

impl Cdc {
    pub(super) async fn check_stored(&self, context: &mut ScenarioContext, check: &Assertion) -> Result<(), Stop> {
        let mut streams = self.read_streams(context).await?;
        if let Assertion::OldEntry { stream, id, is_kept } = check {
            let is_there =
                streams.get(stream.as_bytes()).is_some_and(|entries| entries.iter().any(|entry| entry.id == *id));
            require!(is_there == *is_kept, "the old entry {id} is {}", if is_there { "still there" } else { "gone" });
        }
        streams.retain(|key, entries| {
            entries.retain(|entry| {
                !self.old_entries.iter().any(|(stream, id)| stream.as_bytes() == key && *id == entry.id)
            });
            !entries.is_empty() || self.old_entries.iter().all(|(stream, _)| stream.as_bytes() != key)
        });
        let entries_of = |stream: &str| streams.get(stream.as_bytes()).map_or(&[][..], Vec::as_slice);
        let last = || self.last_entry(&streams, context.strict);
        match check {
            Assertion::Field(name, expected) => {
                last().and_then(|(context, entry)| context.check_field(name, expected, &entry.fields))?
            }
            Assertion::Member(path, expected) => {
                last().and_then(|(context, entry)| context.check_member(path, expected, &entry.fields))?
            }
            Assertion::Metadata(name, expected) if self.plan.setup.is_json() => {
                let expected = expected.clone().into_json(matches!(*name, "op" | "entity" | "key" | "transaction"));
                last().and_then(|(context, entry)| context.check_member(name, &expected, &entry.fields))?;
            }
            Assertion::Metadata(name, expected) => {
                let name = [self.plan.setup.metadata_prefix(), name].concat();
                last().and_then(|(context, entry)| context.check_field(&name, expected, &entry.fields))?;
            }
            Assertion::WholeValue => last().and_then(|(context, entry)| whole_value(&context, entry))?,
            Assertion::Fields(names) => {
                let (context, entry) = last()?;
                let found = || entry.fields.iter().map(|(name, _)| &name[..]);
                if context.strict || !context.is_same_but_for_key_order(names.iter().map(String::as_bytes), found()) {
                    same_names("the last entry", "field", names, found())?
                }
            }
            Assertion::Streams(keys) => {
                let is_listed = |other: &Vec<u8>| keys.iter().any(|key| key.as_bytes() == other);
                let missing = keys.iter().find(|key| !streams.contains_key(key.as_bytes()));
                if let Some(key) = missing.filter(|_| !streams.keys().all(is_listed)) {
                    return Err(self.missing_stream(key.as_bytes(), &streams));
                }
                same_names("the server", "stream", std::collections::BTreeSet::from_iter(keys), streams.keys())?
            }
            Assertion::NothingAppended => {
                if let Some((key, entries)) = streams.iter().next() {
                    return Err(unwanted_stream(key, entries));
                }
            }
            Assertion::Length { stream, count: wanted } => {
                let found = entries_of(stream).len();
                require!(
                    found == *wanted,
                    "the stream {} has {}, not {wanted}",
                    quote(stream),
                    count(found, "entry", "entries")
                );
            }
            Assertion::Rows { stream, rows } => self.check_rows(stream, rows, entries_of(stream))?,
            Assertion::DifferentNodes(keys) => {
                let mut owners = HashSet::new();
                for key in keys {
                    require!(!entries_of(key).is_empty(), "there is no stream {}", quote(key));
                    if !owners.insert(cluster::owner(&mut context.nodes, key.as_bytes()).await?) {
                        return Err(Stop::error(format!(
                            "the scenario's stream {} shares its node with another",
                            quote(key)
                        )));
                    }
                }
            }
            Assertion::Golden => {
                let golden = context.golden(|| {
                    let before = golden::Before {
                        strings: &[&self.strings[..], &self.removed].concat(),
                        old_entries: &self.old_entries,
                    };
                    Ok(golden::draft(&self.plan, &self.plan.writes[..self.write_results.len()], &before))
                })?;
                let page = Page::read(&golden, &self.plan).map_err(Stop::error)?;
                self.check_page(&page, &streams, context.strict)?;
            }
            Assertion::Encoder => {
                let page = golden::expected_page(&self.plan, &self.plan.writes[..self.write_results.len()]);
                self.check_page(&page, &streams, context.strict)?;
            }
            Assertion::OldEntry { .. } | Assertion::Wire(_) | Assertion::Own(_) => {}
        }
        Ok(())
    }

    /// Every stream on every node. A key of another type, or in another database, fails here.
    async fn read_streams(&self, context: &mut ScenarioContext) -> Result<Streams, Stop> {
        context.settle().await?;
        let (mut streams, own_database) = (Streams::new(), self.plan.setup.database());
        for node in context.nodes.iter_mut() {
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
        let entity = self.plan.writes.iter().find(|write| write.stream.as_bytes() == key).map(|write| &write.entity);
        let rule = match entity.and_then(|entity| entity.stream_key.as_deref()) {
            Some(own) if !own.trim().is_empty() => "KEY-1",
            _ if !self.plan.setup.text("streamKeyTemplate", "").trim().is_empty() => "KEY-2",
            _ => "KEY-3",
        };
        Stop::broke(rule, format!("the entries are in the stream {}, not {}", quote(other), quote(key)))
            .with_diff(show(key), show(other))
    }

    fn check_rows(&self, stream: &str, rows: &[(String, bool)], stored: &[StoredEntry]) -> Result<(), Stop> {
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
        let stop = match (repeats, self.write_results.iter().all(|written| written.succeeded)) {
            (true, _) => Stop::broke("DLV-5", message),
            (false, true) if !self.plan.setup.flag("emitMarkerEvents", true) => Stop::broke("OP-7", message),
            (false, true) if self.plan.setup.trim().is_none() => Stop::broke("DLV-1", message),
            (false, _) => Stop::fail(message),
        };
        Err(stop.with_diff(lines(wanted), lines(found.iter().cloned())))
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
) -> Result<(), Stop> {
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
    Err(Stop::fail(message).with_diff(lines(wanted.iter().map(show)), lines(found.iter().map(show))))
}

pub(super) fn unwanted_stream(key: &[u8], entries: &[StoredEntry]) -> Stop {
    let message =
        format!("the stream {} should not be there; it has {}", quote(key), count(entries.len(), "entry", "entries"));
    Stop::fail(message).with_diff("", entries.first().map(|entry| show_fields(&entry.fields)).unwrap_or_default())
}
