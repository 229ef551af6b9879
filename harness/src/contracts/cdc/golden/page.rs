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

use std::fmt;

use super::expected::{self, Expected};
use crate::contract::shared::changes::Plan;
use crate::contract::shared::golden::unfold;
use crate::contract::{Golden, Problem};
use crate::model::escape::{excerpt, quote, show, show_word};
use crate::model::unescape::{read_bytes, read_quoted};

const NO_ENTRIES: &str = "<no entries>";
pub(super) const FROM_CHANGE: &str = "from change ";
const PRESENT_FIRST: &str = "present | absent";
const ABSENT_FIRST: &str = "absent | present";
const OPEN_ROW: &str = "<O-10: the row's columns are not judged>";

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Page {
    pub(crate) streams: Vec<(Vec<u8>, Vec<Entry>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Entry {
    pub(crate) change: usize,
    pub(crate) optional: Option<MayBeMissing>,
    /// O-10.
    pub(crate) has_open_row: bool,
    /// In the JSON layout, the name of the one field. `fields` are then the members of its object.
    pub(crate) document: Option<Vec<u8>>,
    pub(crate) fields: Vec<(Vec<u8>, Expected)>,
}

/// The note on an entry that a correct sink need not have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MayBeMissing {
    pub(crate) reason: Optional,
    pub(crate) is_in_reference: bool,
}

impl MayBeMissing {
    fn read(line: &str) -> Option<Self> {
        for (reason, _) in Optional::ALL {
            for is_in_reference in [true, false] {
                let note = Self { reason, is_in_reference };
                if note.line() == line {
                    return Some(note);
                }
            }
        }
        None
    }

    fn line(self) -> String {
        format!("<{}: {}>", self.reason.point(), if self.is_in_reference { PRESENT_FIRST } else { ABSENT_FIRST })
    }
}

/// Why an entry may be missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Optional {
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

    pub(super) fn point(self) -> &'static str {
        Self::ALL.iter().find(|(own, _)| *own == self).map_or("", |(_, point)| point)
    }
}

impl Page {
    pub(crate) fn read(golden: &Golden, plan: &Plan) -> Result<Self, Problem> {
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
        if page.streams.is_empty() {
            return Err(Problem::in_golden(golden, last, format!("expected a stream's key, or {NO_ENTRIES}")));
        }
        page.check_last_entry(true).map_err(|cause| Problem::in_golden(golden, last, cause))?;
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

/// A field's name, and the rest of its line.
fn split_name(line: &str) -> Result<(Vec<u8>, &str), String> {
    if line.starts_with('"') {
        return read_quoted(line);
    }
    let (name, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    Ok((name.into(), rest))
}

impl Entry {
    fn read_line(&mut self, line: &str, is_json: bool) -> Result<(), String> {
        if line == OPEN_ROW {
            self.has_open_row = true;
            return Ok(());
        }
        if line.starts_with('<') {
            let note = MayBeMissing::read(line);
            self.optional = Some(note.ok_or_else(|| format!("unknown note {}", excerpt(line, 60)))?);
            return Ok(());
        }
        let (name, value) = split_name(line)?;
        let value = value.trim_start();
        if value.is_empty() {
            return Err(format!("the field {} has no value; empty text is written \"\"", show(name)));
        }
        if self.document.is_some() || self.fields.iter().any(|(other, _)| *other == name) {
            return Err(format!("the field {} is repeated, or is a second field in the JSON layout", show(name)));
        }
        if is_json {
            self.fields = expected::read_document(value)?;
            self.document = Some(name);
        } else {
            self.fields.push((name, Expected::read_flat(value)?));
        }
        Ok(())
    }

    /// Its notes and fields, without its number.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.optional.map(MayBeMissing::line));
        if self.has_open_row {
            lines.push(OPEN_ROW.to_owned());
        }
        let fields = match &self.document {
            Some(name) => vec![(show_name(name), expected::show_document(&self.fields))],
            None => self.fields.iter().map(|(name, value)| (show_name(name), value.show_flat())).collect(),
        };
        lines.extend(aligned(&fields, name_width(&fields)));
        lines
    }
}

/// A name that looks like an entry's number is quoted too.
pub(crate) fn show_name(name: &[u8]) -> String {
    let shown = show_word(name);
    if split_number(&shown).is_some() { quote(name) } else { shown }
}

pub(crate) fn name_width(fields: &[(String, String)]) -> usize {
    fields.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40)
}

pub(crate) fn aligned(fields: &[(String, String)], width: usize) -> impl Iterator<Item = String> {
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
