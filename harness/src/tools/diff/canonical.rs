//! Hashes of a decoded entry in which neither its layout nor the spelling of a value shows.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use sinkcheck_reference::cdc::{Datum, Decoded, Field, Op};
use sinkcheck_reference::json::{Json, Kind, Tape};

use super::ignore::Ignored;
use super::record::Record;
use super::repeats::{Effect, Step};
use super::skim::{Presence, Shown};
use super::values::{DEFAULT_SENTINELS, MAX_DEPTH};

pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Which parts of an entity's entries both sides show. Only those can find an entry's partner.
#[derive(Default)]
pub(super) struct Shared {
    transaction: bool,
    time: bool,
    delete_transaction: bool,
    delete_time: bool,
    pub(super) before: bool,
    pub(super) position: bool,
    keys: bool,
    /// The columns that the expected side does not always know, or that the two sides spell in their own ways.
    pub(super) uncertain: BTreeSet<String>,
}

impl Shared {
    pub(super) fn of(expected: &Shown, actual: &Shown) -> Self {
        Self {
            transaction: expected.transaction == actual.transaction,
            time: expected.time == actual.time,
            delete_transaction: all_have(expected.delete_transaction, actual.delete_transaction),
            delete_time: all_have(expected.delete_time, actual.delete_time),
            before: expected.before == actual.before,
            position: false,
            keys: expected.keys.some_have && actual.keys.some_have,
            uncertain: BTreeSet::new(),
        }
    }
}

fn all_have(one: Presence, other: Presence) -> bool {
    !one.some_lack && !other.some_lack
}

#[derive(Default)]
pub(super) struct Hashes {
    /// Of all that the entry shows. It is the same for an entry and its repeat.
    pub(super) identity: u64,
    /// Of what both sides show. It is the same for an entry and its partner.
    pub(super) symbol: u64,
    /// None if the entry cannot be decoded.
    pub(super) op: Option<Op>,
    /// Of the operation and the row.
    pub(super) content: u64,
    /// Of the key, if both sides have keys.
    pub(super) row: Option<u64>,
    pub(super) transaction: Option<u64>,
    /// Of the names of its key columns.
    pub(super) key_names: u64,
}

impl Hashes {
    pub(super) fn of(record: &Record<'_>, shared: &Shared, ignored: &Ignored) -> Self {
        let fields = record.fields();
        let (Some(mut entry), Some(format)) = (record.decode(&fields, &mut Vec::new()), record.format) else {
            let identity = hash(&fields);
            return Self { identity, symbol: identity, ..Self::default() };
        };
        let key_names = of_names(entry.keys.iter().map(|key| &*key.name));
        ignored.apply(&mut entry, &format.decoder);
        let position = record.source.as_ref().and_then(|source| source.origin.position);
        let after = Sums::of(entry.after.as_deref(), shared);
        let before = Sums::of(entry.before.as_deref(), shared);
        let own_row = row_of(&entry);
        let row = own_row.filter(|_| shared.keys);
        let identity = hash((
            (entry.op, entry.snapshot, own_row, after.all, before.all),
            (&entry.transaction, entry.source_ts_ms, position),
        ));

        let is_delete = entry.op == Op::Delete;
        let has_transaction = !entry.snapshot && if is_delete { shared.delete_transaction } else { shared.transaction };
        // O-15.
        let has_time = !entry.snapshot && if is_delete { shared.delete_time } else { shared.time };
        let transaction = entry.transaction.as_ref().filter(|_| has_transaction).map(hash);
        let content = hash((entry.op, row, after.certain));
        let symbol = hash((
            (content, entry.snapshot, transaction, entry.source_ts_ms.filter(|_| has_time)),
            (shared.before.then_some(before.certain), position.filter(|_| shared.position)),
        ));
        Self { identity, symbol, op: Some(entry.op), content, row, transaction, key_names }
    }
}

/// Sums do not depend on the order of the columns.
#[derive(Default)]
struct Sums {
    all: u64,
    certain: u64,
}

impl Sums {
    fn of(row: Option<&[Field<'_>]>, shared: &Shared) -> Self {
        let mut sums = Self::default();
        for column in row.unwrap_or_default() {
            let own = of_column(column);
            sums.all = sums.all.wrapping_add(own);
            if !shared.uncertain.contains(&*column.name) {
                sums.certain = sums.certain.wrapping_add(own);
            }
        }
        sums
    }
}

pub(super) fn of_names<'a>(names: impl Iterator<Item = &'a str>) -> u64 {
    names.map(hash).fold(0, u64::wrapping_add)
}

/// A hash of the entry's key, if it has one. The values are the row's, since `keys` may hold the old ones (O-11).
pub(super) fn row_of(entry: &Decoded<'_>) -> Option<u64> {
    let columns = entry.after.as_deref().unwrap_or(&entry.keys);
    let names = entry.keys.iter().map(|key| &*key.name);
    (!entry.keys.is_empty()).then(|| of_columns(columns, names))
}

/// A hash of the columns of a row that have these names.
pub(super) fn of_columns<'a>(row: &[Field<'_>], names: impl Iterator<Item = &'a str> + Clone) -> u64 {
    let named = row.iter().filter(|column| names.clone().any(|name| name == column.name));
    named.map(of_column).fold(0, u64::wrapping_add)
}

/// `has_real_positions` is that of the record's side.
pub(super) fn step(record: &Record<'_>, has_real_positions: bool) -> Step {
    let fields = record.fields();
    let Some(entry) = record.decode(&fields, &mut Vec::new()) else { return Step::default() };
    let origin = record.source.as_ref().map(|source| source.origin).unwrap_or_default();
    let position = origin.position.filter(|_| has_real_positions);
    // The rows of a snapshot may come between other changes.
    let has_unit = !entry.snapshot && (entry.transaction.is_some() || position.is_some());
    let effect = match (row_of(&entry), entry.op) {
        (Some(row), Op::Insert) => Effect::Inserts(row),
        (Some(row), Op::Delete) => Effect::Deletes(row),
        (Some(row), Op::Update) if alters(&entry, row) => Effect::Alters(row),
        (Some(row), Op::Update) => Effect::Updates(row),
        _ => Effect::Unknown,
    };
    Step {
        unit: has_unit.then(|| hash((&entry.transaction, position))),
        is_single: position.is_some() && origin.has_own_position,
        begun: origin.begun,
        effect,
    }
}

/// Whether the before image shows that an update kept the row's key, and changed another column.
fn alters(entry: &Decoded<'_>, row: u64) -> bool {
    let (Some(before), Some(after)) = (&entry.before, &entry.after) else { return false };
    // Debezium pads a before image that has only the key with nulls.
    let mut known = before.iter().filter(|old| old.value != Datum::Null);
    of_columns(before, entry.keys.iter().map(|key| &*key.name)) == row
        && known.any(|old| after.iter().any(|new| new.name == old.name && of_column(new) != of_column(old)))
}

/// Zero for a null, which the flat layout may write as a sentinel.
fn of_column(column: &Field<'_>) -> u64 {
    let text = column.value.text().filter(|text| !DEFAULT_SENTINELS.contains(text));
    text.map_or(0, |text| hash((&column.name, of_text(text))))
}

fn of_text(text: &str) -> u64 {
    if text.trim_start().starts_with(['[', '{'])
        && let Ok(json) = Tape::default().read_first(text, MAX_DEPTH)
    {
        return hash((of_json(json), text[json.end()..].trim()));
    }
    of_scalar(text)
}

fn of_json(json: Json<'_, '_>) -> u64 {
    match json.kind() {
        Kind::Array => json.elements().fold(1, |sum, element| hash((sum, of_json(element)))),
        Kind::Object => {
            json.members().fold(2, |sum, (name, value)| hash((name.text(), of_json(value))).wrapping_add(sum))
        }
        _ => of_scalar(&json.text()),
    }
}

fn of_scalar(text: &str) -> u64 {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return hash(text);
    }
    match text.find(':') {
        Some(2 | 13) => of_time(text),
        Some(_) => hash(text),
        None => of_number(text).unwrap_or_else(|| hash(text)),
    }
}

/// O-2. None unless it is a number with no more digits than a float is written with. `007` is a code.
fn of_number(text: &str) -> Option<u64> {
    if matches!(text.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    if let Some(integer) = text.parse::<i64>().ok().filter(|_| text != "-0") {
        return Some(hash(integer));
    }
    let mut number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let digits =
        text.split(['e', 'E']).next()?.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    if digits > 17 {
        return None;
    }
    // A float of 32 bits may be written with the digits of one of 64, and the smallest have several short spellings.
    let narrow = number as f32;
    if digits > 9 && f64::from(narrow) == number || narrow.is_subnormal() {
        number = narrow.to_string().parse().ok()?;
    }
    if number.fract() == 0.0 && number.abs() < i64::MAX as f64 && number.to_bits() != (-0.0f64).to_bits() {
        return Some(hash(number as i64));
    }
    Some(hash((number.to_bits(), "float")))
}

/// O-3: without the zeros at its end, and with one spelling of UTC.
fn of_time(text: &str) -> u64 {
    let colon = text.find(':').unwrap_or(0);
    let end = text[colon..].find(['Z', '+', '-']).map_or(text.len(), |offset| colon + offset);
    let offset = match text[end..].trim_end_matches(['0', ':']) {
        "Z" | "+" | "-" => "Z",
        offset => offset,
    };
    hash((text[..end].trim_end_matches(['0', ':', '.', ',']), offset))
}
