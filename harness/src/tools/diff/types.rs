//! The types of a row's columns, packed for the spool. An entry has no types, and they decide which spellings are right.
//!
//! A type comes back as a value of that type whose content means nothing, which is what `same_flat` takes.

use bigdecimal::BigDecimal;
use jiff::civil::Time;
use sinkcheck_reference::cdc::{Column, Value};

use super::spool::{Parts, put};

/// Columns that every format spells in one way are left out.
pub(super) fn pack(out: &mut Vec<u8>, row: &[Column]) {
    for column in row.iter().filter(|column| tag(&column.value) != PLAIN) {
        put(out, column.name.as_bytes());
        pack_value(out, &column.value);
    }
}

pub(super) fn unpack(bytes: &[u8]) -> Vec<Column> {
    let mut parts = Parts(bytes);
    let mut row = Vec::new();
    while !parts.is_empty() {
        row.push(unpack_column(&mut parts));
    }
    row
}

const PLAIN: u8 = b'-';

fn tag(value: &Value) -> u8 {
    match value {
        Value::Float(_) => b'f',
        Value::Double(_) => b'd',
        Value::BigDecimal(_) => b'n',
        Value::LocalDate(_) | Value::LocalTime(_) | Value::LocalDateTime(_) => b't',
        Value::OffsetTime(..) | Value::OffsetDateTime(..) => b't',
        Value::ByteArray(_) => b'b',
        Value::Other(_) => b'o',
        Value::Array(_) => b'[',
        Value::Map(_) => b'{',
        _ => PLAIN,
    }
}

fn pack_value(out: &mut Vec<u8>, value: &Value) {
    out.push(tag(value));
    match value {
        Value::BigDecimal(decimal) => out.extend(decimal.fractional_digit_count().to_ne_bytes()),
        Value::Array(elements) => {
            out.extend((elements.len() as u32).to_ne_bytes());
            elements.iter().for_each(|element| pack_value(out, element));
        }
        Value::Map(members) => {
            out.extend((members.len() as u32).to_ne_bytes());
            for member in members {
                put(out, member.name.as_bytes());
                pack_value(out, &member.value);
            }
        }
        _ => {}
    }
}

fn unpack_column(parts: &mut Parts<'_>) -> Column {
    Column::new(parts.text(), unpack_value(parts))
}

fn unpack_value(parts: &mut Parts<'_>) -> Value {
    match parts.byte() {
        b'f' => Value::Float(0.0),
        b'd' => Value::Double(0.0),
        b'n' => Value::BigDecimal(BigDecimal::new(0.into(), i64::from_ne_bytes(parts.array()))),
        b't' => Value::LocalTime(Time::MIN),
        b'b' => Value::ByteArray(Vec::new()),
        b'o' => Value::Other(String::new()),
        b'[' => Value::Array((0..parts.u32()).map(|_| unpack_value(parts)).collect()),
        b'{' => Value::Map((0..parts.u32()).map(|_| unpack_column(parts)).collect()),
        _ => Value::String(String::new()),
    }
}
