//! The body of a `cdc` golden page: streams, their entries, and what each field may hold.
//!
//! ```text
//! customers
//!   from change 1:
//!     _op     insert
//!     _ts_ms  <now>
//! ```
//!
//! An entry's number is that of its change in the scenario, which is how the comparison finds each field's type.
//! Format 1 wrote that number as `1)`, before the first field.

mod draft;
mod expected;
mod notes;
mod repeats;
mod vector;

use std::fmt;

pub(super) use draft::{draft, expected_page};
pub(crate) use expected::{Expected, Reading};
pub(super) use notes::Before;
pub(super) use vector::vector;

use super::scenario::Plan;
use crate::contract::shared::golden::unfold;
use crate::contract::{Golden, Problem};
use crate::model::escape::{excerpt, quote, show, show_word};
use crate::model::unescape::{read_bytes, read_quoted};

const NO_ENTRIES: &str = "<no entries>";
const FROM_CHANGE: &str = "from change ";
const PRESENT_FIRST: &str = "present | absent";
const ABSENT_FIRST: &str = "absent | present";
const OPEN_ROW: &str = "<O-10: the row's columns are not judged>";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Page {
    pub(super) streams: Vec<(Vec<u8>, Vec<Entry>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Entry {
    pub(super) change: usize,
    /// Why it may be missing, and whether the reference has it.
    pub(super) optional: Option<(Optional, bool)>,
    /// O-10.
    pub(super) has_open_row: bool,
    /// In the JSON layout, the name of the one field. `fields` are then the members of its object.
    pub(super) document: Option<Vec<u8>>,
    pub(super) fields: Vec<(Vec<u8>, Expected)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Optional {
    /// It comes before a refused change of its write.
    BeforeRefusal,
    /// It is in the batch of a refused `XADD`.
    AfterError,
    /// Its write may fail, on an outage or on a cluster's transient error.
    Outage,
    ClusterError,
    /// The server may have trimmed it.
    Trimmed,
}

impl Optional {
    const ALL: [(Self, &str); 5] = [
        (Self::BeforeRefusal, "O-14"),
        (Self::AfterError, "DLV-6"),
        (Self::Outage, "O-17"),
        (Self::ClusterError, "O-22"),
        (Self::Trimmed, "TRIM-5"),
    ];

    fn point(self) -> &'static str {
        Self::ALL.iter().find(|(own, _)| *own == self).map_or("", |(_, point)| point)
    }

    fn note(self, reference_has_it: bool) -> String {
        format!("<{}: {}>", self.point(), if reference_has_it { PRESENT_FIRST } else { ABSENT_FIRST })
    }
}

impl Page {
    pub(super) fn read(golden: &Golden, plan: &Plan) -> Result<Self, Problem> {
        let mut page = Self::default();
        let mut lines = unfold(&golden.body);
        lines.retain(|(_, line)| !line.is_empty() && !line.starts_with(Golden::NOTE));
        if matches!(&lines[..], [(_, only)] if only.trim() == NO_ENTRIES) {
            return Ok(page);
        }
        let mut last = 0;
        for (number, line) in lines {
            page.read_line(&line, plan).map_err(|cause| Problem::in_golden(golden, number, cause))?;
            last = number;
        }
        match page.streams.last() {
            None => Err(format!("expected a stream's key, or {NO_ENTRIES}")),
            Some(_) => page.check_last_entry(true),
        }
        .map_err(|cause| Problem::in_golden(golden, last, cause))?;
        Ok(page)
    }

    fn check_last_entry(&self, needs_entry: bool) -> Result<(), String> {
        match self.streams.last().map(|(_, entries)| entries.last()) {
            Some(None) if needs_entry => Err("a stream has no entry".into()),
            Some(Some(entry)) if entry.fields.is_empty() => Err(format!("entry {} has no field", entry.change)),
            _ => Ok(()),
        }
    }

    fn read_line(&mut self, line: &str, plan: &Plan) -> Result<(), String> {
        if !line.starts_with([' ', '\t']) {
            self.check_last_entry(true)?;
            let key = read_bytes(line)?;
            if self.streams.iter().any(|(other, _)| *other == key) {
                return Err(format!("the stream {} is listed twice", show(key)));
            }
            self.streams.push((key, Vec::new()));
            return Ok(());
        }
        let mut rest = line.trim_start();
        if let Some((change, after)) = split_label(rest).or_else(|| split_number(rest)) {
            self.check_last_entry(false)?;
            plan.change(change).ok_or_else(|| format!("the scenario has no change {change}"))?;
            let (_, entries) = self.streams.last_mut().ok_or("an entry comes before any stream's key")?;
            if entries.last().is_some_and(|last| last.change >= change) {
                return Err(format!("entry {change} is out of order"));
            }
            entries.push(Entry { change, ..Entry::default() });
            if rest.starts_with(FROM_CHANGE) {
                return Ok(());
            }
            rest = after.trim_start();
        }
        let entry = self.streams.last_mut().and_then(|(_, entries)| entries.last_mut());
        entry.ok_or("expected an entry's number, such as \"from change 1:\"")?.read_line(rest, plan.setup.is_json())
    }
}

fn split_label(line: &str) -> Option<(usize, &str)> {
    Some((line.strip_prefix(FROM_CHANGE)?.strip_suffix(':')?.parse().ok()?, ""))
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let (digits, rest) = line.split_once(')')?;
    Some((digits.parse().ok().filter(|_| !digits.starts_with('+'))?, rest))
}

impl Entry {
    fn read_line(&mut self, line: &str, is_json: bool) -> Result<(), String> {
        if line == OPEN_ROW {
            self.has_open_row = true;
            return Ok(());
        }
        if line.starts_with('<') {
            let mut notes = Optional::ALL.into_iter().flat_map(|(optional, _)| [(optional, true), (optional, false)]);
            let note = notes.find(|(optional, has_it)| optional.note(*has_it) == line);
            self.optional = Some(note.ok_or_else(|| format!("unknown note {}", excerpt(line, 60)))?);
            return Ok(());
        }
        let (name, value) = match line.starts_with('"') {
            true => read_quoted(line)?,
            false => line.split_once([' ', '\t']).map_or((line.into(), ""), |(name, value)| (name.into(), value)),
        };
        let value = value.trim_start();
        if value.is_empty() {
            return Err(format!("the field {} has no value; empty text is written \"\"", show(name)));
        }
        if self.document.is_some() || self.fields.iter().any(|(other, _)| *other == name) {
            return Err(format!("the field {} is repeated, or is a second field in the JSON layout", show(name)));
        }
        if is_json {
            (self.document, self.fields) = (Some(name), expected::read_document(value)?);
        } else {
            self.fields.push((name, Expected::read_flat(value)?));
        }
        Ok(())
    }

    /// Its notes and fields, without its number.
    pub(super) fn lines(&self) -> Vec<String> {
        let notes = self.optional.map(|(optional, has_it)| optional.note(has_it)).into_iter();
        let notes = notes.chain(self.has_open_row.then(|| OPEN_ROW.to_owned()));
        let fields = match &self.document {
            Some(name) => vec![(show_name(name), expected::show_document(&self.fields))],
            None => self.fields.iter().map(|(name, value)| (show_name(name), value.show_flat())).collect(),
        };
        notes.chain(aligned(&fields, name_width(&fields))).collect()
    }
}

/// A name that looks like an entry's number is quoted too.
pub(super) fn show_name(name: &[u8]) -> String {
    let shown = show_word(name);
    if split_number(&shown).is_some() { quote(name) } else { shown }
}

pub(super) fn name_width(fields: &[(String, String)]) -> usize {
    fields.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40)
}

pub(super) fn aligned(fields: &[(String, String)], width: usize) -> impl Iterator<Item = String> {
    fields.iter().map(move |(name, value)| format!("{name:width$}  {value}"))
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.streams.is_empty() {
            return writeln!(f, "{NO_ENTRIES}");
        }
        for (key, entries) in &self.streams {
            writeln!(f, "{}", show(key))?;
            for entry in entries {
                writeln!(f, "  {FROM_CHANGE}{}:", entry.change)?;
                entry.lines().iter().try_for_each(|line| writeln!(f, "    {line}"))?;
            }
        }
        Ok(())
    }
}
