//! One entry of either side, as it comes back from the spool.

use std::fmt;

use sinkcheck_reference::cdc::{DecodeError, Decoded, Decoder, Layout, Nulls, Settings};

use super::source::{Source, Table};
use super::spool::{Parts, put};
use crate::model::escape::{excerpt, show};
use crate::tools::streams::{Fields, Id};

/// Where a record is on its side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Entry(Id),
    /// The number of a change in the file, from 1.
    Change(u64),
}

impl Place {
    /// For a message that also has ids of the actual side.
    pub(super) fn as_expected(self) -> String {
        match self {
            Self::Entry(id) => format!("expected {id}"),
            Self::Change(_) => self.to_string(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(id) => id.fmt(f),
            Self::Change(number) => write!(f, "change {number}"),
        }
    }
}

/// How a cdc entry is read.
pub(super) struct Format {
    pub(super) decoder: Decoder,
    /// The settings that it was written with, if they are known.
    pub(super) settings: Option<Settings>,
}

impl Format {
    pub(super) fn is_json(&self) -> bool {
        self.decoder.layout().0
    }

    pub(super) fn sentinel(&self) -> Option<&str> {
        match self.settings.as_ref()?.layout() {
            Layout::Flat { nulls: Nulls::Sentinel(sentinel), .. } => Some(sentinel),
            _ => None,
        }
    }
}

pub(super) struct Record<'s> {
    bytes: Vec<u8>,
    fields_start: usize,
    /// None if it is no cdc entry.
    pub(super) format: Option<&'s Format>,
    pub(super) place: Place,
    /// Set if the fields are the reference's entry for a change of a file, or for an event of Debezium Server.
    pub(super) source: Option<Source<'s>>,
    /// False if its stream holds no changes at all, so that another format is no fault.
    pub(super) is_among_changes: bool,
}

/// Writes a record for the spool. `format` is an index into the side's formats, and `source` is empty if there is none.
pub(super) fn write(out: &mut Vec<u8>, place: Place, format: Option<usize>, source: &[u8], fields: &Fields<'_>) {
    match place {
        Place::Change(number) => {
            out.push(0);
            out.extend(number.to_ne_bytes());
        }
        Place::Entry(id) => {
            out.push(1);
            out.extend(id.ms.to_ne_bytes());
            out.extend(id.sequence.to_ne_bytes());
        }
    }
    out.extend(format.map_or(0, |index| index as u32 + 1).to_ne_bytes());
    put(out, source);
    for (name, value) in fields {
        put(out, name);
        put(out, value);
    }
}

impl<'s> Record<'s> {
    pub(super) fn read(bytes: Vec<u8>, formats: &'s [Format], tables: &'s [Table]) -> Self {
        let mut parts = Parts(&bytes);
        let place = match parts.byte() {
            0 => Place::Change(parts.u64()),
            _ => Place::Entry(Id { ms: parts.u64(), sequence: parts.u64() }),
        };
        let format = (parts.u32() as usize).checked_sub(1).and_then(|index| formats.get(index));
        let source = Source::read(parts.string(), tables);
        let fields_start = bytes.len() - parts.0.len();
        Self { bytes, fields_start, format, place, source, is_among_changes: true }
    }

    pub(super) fn fields(&self) -> Vec<(&[u8], &[u8])> {
        let mut parts = Parts(&self.bytes[self.fields_start..]);
        let mut fields = Vec::with_capacity(24);
        while !parts.is_empty() {
            fields.push((parts.string(), parts.string()));
        }
        fields
    }

    /// Decodes `fields`, which are this record's, and adds the rules that they break to `errors`.
    pub(super) fn decode<'a>(&self, fields: &'a Fields<'_>, errors: &mut Vec<DecodeError>) -> Option<Decoded<'a>> {
        self.format?.decoder.inspect(fields, errors)
    }

    /// Whether it stands for an entry of Debezium Server.
    pub(super) fn is_event(&self) -> bool {
        self.source.is_some() && matches!(self.place, Place::Entry(_))
    }

    /// Such as `update of shop.orders id=7`.
    pub(super) fn describe(&self) -> String {
        let fields = self.fields();
        let mut errors = Vec::new();
        let Some(decoded) = self.decode(&fields, &mut errors) else {
            let start: Vec<_> = fields.iter().take(4).flat_map(|(name, value)| [show(name), show(value)]).collect();
            let cause = errors.first().map_or_else(|| start.join(" "), ToString::to_string);
            let what = if self.is_among_changes { "an entry that cannot be decoded" } else { "an entry" };
            return format!("{what} ({})", excerpt(&cause, 100));
        };
        // A row with no key is known by its first columns.
        let row = decoded.after.as_ref().or(decoded.before.as_ref()).filter(|_| decoded.keys.is_empty());
        let columns = row.unwrap_or(&decoded.keys).iter().take(4).map(|column| {
            let value = column.value.text().map_or("null".into(), |text| show(excerpt(text, 40)));
            format!(" {}={value}", excerpt(&column.name, 30))
        });
        format!("{} of {}{}", decoded.op.name(), excerpt(&decoded.entity, 60), columns.collect::<String>())
    }
}
