//! Hashes that find an entry's partner on the other side. They only propose: `compare` decides.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use sinkcheck_reference::cdc::{Decoded, Field, Op};
use sinkcheck_reference::json::{Json, Kind, Tape};

use super::values::{DEFAULT_SENTINELS, MAX_DEPTH};

pub(super) struct Fingerprint {
    /// Of the operation and the row. It is the same in both layouts, and for each spelling of a value.
    pub(super) loose: u64,
    /// None if the entry cannot be decoded.
    pub(super) op: Option<Op>,
    /// Of the key columns, if there are any.
    pub(super) row: Option<u64>,
    pub(super) transaction: Option<u64>,
}

impl Fingerprint {
    pub(super) fn of(entry: &Decoded<'_>) -> Self {
        // The row's own values, since `keys` may hold the old ones (O-11).
        let columns = entry.after.as_deref().unwrap_or(&entry.keys);
        let (mut all, mut keys) = (0u64, 0u64);
        for Field { name, value } in columns {
            let Some(text) = value.text().filter(|text| !DEFAULT_SENTINELS.contains(text)) else { continue };
            let is_key = entry.keys.iter().any(|key| key.name == *name);
            // As floats of 32 bits, large keys that are close together would all be alike.
            let long = if is_key { text.parse::<i64>().ok().filter(|key| key.unsigned_abs() > 1 << 24) } else { None };
            let column = hash((name, long.map_or_else(|| of_text(text), hash)));
            // Sums do not depend on the order.
            all = all.wrapping_add(column);
            keys = keys.wrapping_add(if is_key { column } else { 0 });
        }
        Self {
            loose: hash((entry.op, all)),
            op: Some(entry.op),
            row: (!entry.keys.is_empty()).then_some(keys),
            transaction: entry.transaction.as_ref().map(hash),
        }
    }

    /// Whether an equal change is likely to happen soon, as when a value goes back.
    pub(super) fn may_recur(&self) -> bool {
        self.transaction.is_none() && (self.op == Some(Op::Update) || self.row.is_none())
    }

    /// Whether both do the same to the same row, as far as the key shows.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.op.is_some() && (self.op, self.row) == (other.op, other.row)
    }
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn of_text(text: &str) -> u64 {
    if text.trim_start().starts_with(['[', '{'])
        && let Ok(json) = Tape::default().read_first(text, MAX_DEPTH)
    {
        return of_json(json);
    }
    of_scalar(text)
}

fn of_scalar(text: &str) -> u64 {
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == '-' || first == '+' || first == '.') {
        return hash(text);
    }
    if let Ok(number) = text.parse::<f64>() {
        return hash((number as f32).to_bits());
    }
    match text.find(':') {
        // A time, without its offset and its trailing zeros.
        Some(colon @ (2 | 13)) => {
            let end = text[colon..].find(['Z', '+', '-']).map_or(text.len(), |offset| colon + offset);
            let digits = text[..end].trim_end_matches(['0', ':', '.', ',']).bytes().filter(u8::is_ascii_digit);
            hash(digits.fold(0u128, |number, digit| number.wrapping_mul(11).wrapping_add(u128::from(digit - 47))))
        }
        _ => hash(text),
    }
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
