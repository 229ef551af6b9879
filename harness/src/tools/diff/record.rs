//! One entry of either side. Most entries equal their partner byte for byte, so an entry is decoded only when needed.

use std::cell::OnceCell;
use std::fmt;
use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;
use sinkcheck_reference::cdc::{DecodeError, Decoded, Decoder, Layout, Nulls, Op, Settings};
use sinkcheck_reference::json::Tape;

use super::fingerprint::Fingerprint;
use super::source::Source;
use crate::model::escape::{excerpt, show};
use crate::tools::streams::{Fields, Id};

/// Where a record is on its side.
#[derive(Clone, Copy, Debug)]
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

/// How an entry is read.
pub(super) struct Format {
    pub(super) decoder: Decoder,
    /// The settings of `--config`, if the entry has their layout.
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

pub(super) struct Record {
    /// The entity's name, and then each field's name and value. Each follows its length, in four bytes.
    bytes: Vec<u8>,
    /// None if it is no cdc entry.
    pub(super) format: Option<Arc<Format>>,
    /// A hash of its bytes, except for `ts_ms` and the before image.
    pub(super) content: u64,
    /// A hash of the before image, or zero if there is none.
    pub(super) before: u64,
    pub(super) place: Place,
    /// How many records of its side came before it in the comparison.
    pub(super) ordinal: u64,
    /// Whether it was appended after `diff` began. Then the other side need not have it yet.
    pub(super) is_late: bool,
    /// What a file says about the change, and its entry does not.
    pub(super) source: Option<Source>,
    fingerprint: OnceCell<Fingerprint>,
}

impl Record {
    fn strings(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || {
            let (length, later) = rest.split_first_chunk()?;
            let (string, later) = later.split_at(u32::from_ne_bytes(*length) as usize);
            rest = later;
            Some(string)
        })
    }

    /// Empty if the entry names none.
    pub(super) fn entity(&self) -> &[u8] {
        self.strings().next().unwrap_or_default()
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn fields(&self) -> Vec<(&[u8], &[u8])> {
        let (mut strings, mut fields) = (self.strings().skip(1), Vec::with_capacity(24));
        while let (Some(name), Some(value)) = (strings.next(), strings.next()) {
            fields.push((name, value));
        }
        fields
    }

    /// Decodes `fields`, which are this record's, and adds the rules that they break to `errors`.
    pub(super) fn decode<'a>(&self, fields: &'a Fields<'_>, errors: &mut Vec<DecodeError>) -> Option<Decoded<'a>> {
        self.format.as_ref()?.decoder.inspect(fields, errors)
    }

    /// Equal for an entry and its repeat by the same sink.
    pub(super) fn exact(&self) -> u64 {
        self.content ^ self.before.rotate_left(1)
    }

    pub(super) fn fingerprint(&self) -> &Fingerprint {
        self.fingerprint.get_or_init(|| match self.decode(&self.fields(), &mut Vec::new()) {
            Some(decoded) => Fingerprint::of(&decoded),
            None => Fingerprint { loose: self.content, op: None, row: None, transaction: None },
        })
    }

    pub(super) fn loose(&self) -> u64 {
        self.fingerprint().loose
    }

    pub(super) fn is_marker(&self) -> bool {
        self.fingerprint().op == Some(Op::Truncate)
    }

    /// Such as `update of shop.orders id=7`.
    pub(super) fn describe(&self) -> String {
        let (fields, mut errors) = (self.fields(), Vec::new());
        let Some(decoded) = self.decode(&fields, &mut errors) else {
            let start: Vec<_> = fields.iter().take(4).flat_map(|(name, value)| [show(name), show(value)]).collect();
            let cause = errors.first().map_or_else(|| start.join(" "), ToString::to_string);
            return format!("an entry that cannot be decoded ({})", excerpt(&cause, 100));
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

/// Makes records, and remembers the layout of the last one.
pub(super) struct Recorder {
    given: Option<Arc<Format>>,
    last: Option<Arc<Format>>,
    tape: Tape,
}

impl Recorder {
    pub(super) fn new(settings: Option<&Settings>) -> Self {
        let format = |settings: &Settings| Format { decoder: Decoder::new(settings), settings: Some(settings.clone()) };
        let given = settings.map(format).map(Arc::new);
        Self { last: given.clone(), given, tape: Tape::default() }
    }

    pub(super) fn record(&mut self, fields: &Fields<'_>, place: Place) -> Record {
        let size: usize = fields.iter().map(|(name, value)| 8 + name.len() + value.len()).sum();
        let mut bytes = Vec::with_capacity(size + 32);
        let mut hashes = self.skim(fields, &mut bytes);
        let mut format = self.last.clone();
        if hashes.is_none() {
            format = Decoder::infer(fields).map(|decoder| match &self.given {
                Some(given) if given.decoder.has_layout_of(&decoder) => given.clone(),
                _ => Arc::new(Format { decoder, settings: None }),
            });
            self.last = format.clone().or(self.last.take());
            hashes = self.skim(fields, &mut bytes);
        }
        let (content, before) = hashes.unwrap_or_else(|| {
            push(&mut bytes, b"");
            (FixedState::default().hash_one(fields), 0)
        });
        for (name, value) in fields {
            push(&mut bytes, name);
            push(&mut bytes, value);
        }
        let (source, fingerprint) = Default::default();
        Record { bytes, format, content, before, place, ordinal: 0, is_late: false, source, fingerprint }
    }

    /// Adds the entity's name to `bytes`, and gives the two hashes. None if the entry does not have the last layout.
    fn skim(&mut self, fields: &Fields<'_>, bytes: &mut Vec<u8>) -> Option<(u64, u64)> {
        let (is_json, name) = self.last.as_ref()?.decoder.layout();
        let (state, mut before) = (FixedState::default(), 0);
        let mut content = state.build_hasher();
        if is_json {
            let [(field, text)] = fields else { return None };
            let text = str::from_utf8(text).ok().filter(|_| *field == name.as_bytes())?;
            let mut entity = None;
            content.write(field);
            for (member, value) in self.tape.read(text).ok()?.members() {
                match &*member.text() {
                    "ts_ms" => {}
                    "before" if value.raw() == "null" => {}
                    "before" => before = state.hash_one(value.raw()),
                    other => {
                        entity = entity.or_else(|| (other == "entity").then(|| value.text()));
                        content.write(&text.as_bytes()[member.start()..value.end()]);
                    }
                }
            }
            push(bytes, entity?.as_bytes());
        } else {
            let (mut entity, mut has_clock) = (None, false);
            for (field, value) in fields {
                match field.strip_prefix(name.as_bytes()) {
                    Some(b"ts_ms") if !has_clock => has_clock = true,
                    Some(b"before") if before == 0 && value.starts_with(b"{") => before = state.hash_one(value),
                    bare => {
                        entity = entity.or((bare == Some(b"entity")).then_some(value));
                        content.write_u64((field.len() as u64) << 32 | value.len() as u64);
                        content.write(field);
                        content.write(value);
                    }
                }
            }
            push(bytes, entity.filter(|_| has_clock)?);
        }
        Some((content.finish(), before))
    }
}

/// A string of Redis is 512 MB at most.
fn push(bytes: &mut Vec<u8>, string: &[u8]) {
    bytes.extend((string.len() as u32).to_ne_bytes());
    bytes.extend_from_slice(string);
}
