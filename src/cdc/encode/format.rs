//! A value as flat text and as JSON (VAL rules).

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::jvm::{self, Seconds};
use crate::cdc::settings::Binary;
use crate::cdc::{Column, Value};
use crate::json::plain_length;

/// A null adds nothing, as a document id requires (ID-4).
pub(super) fn flat(out: &mut String, value: &Value, binary: Binary) {
    text(out, value, binary, Seconds::UnlessZero);
}

/// A scalar as the adapter protocol carries it, and an array or a map as JSON.
pub(in crate::cdc) fn source_text(value: &Value) -> String {
    let mut out = String::new();
    match value {
        Value::BigDecimal(decimal) => return decimal.to_string(),
        Value::Array(elements) => list(&mut out, ['[', ']'], elements, source_json),
        Value::Map(members) => list(&mut out, ['{', '}'], members, |out, member| {
            string(out, &member.name);
            out.push(':');
            source_json(out, &member.value);
        }),
        scalar => text(&mut out, scalar, Binary::Base64, Seconds::Always),
    }
    out
}

fn source_json(out: &mut String, value: &Value) {
    match value {
        Value::Null(_) => out.push_str("null"),
        Value::Array(_) | Value::Map(_) => out.push_str(&source_text(value)),
        scalar => string(out, &source_text(scalar)),
    }
}

fn text(out: &mut String, value: &Value, binary: Binary, seconds: Seconds) {
    match value {
        Value::Null(_) => {}
        Value::String(text) | Value::Other(text) => out.push_str(text),
        Value::Boolean(flag) => boolean(out, *flag),
        Value::Byte(number) => integer(out, *number),
        Value::Short(number) => integer(out, *number),
        Value::Int(number) => integer(out, *number),
        Value::Long(number) => integer(out, *number),
        Value::BigInteger(number) => out.push_str(&number.to_string()),
        Value::Float(number) => jvm::float(out, *number),
        Value::Double(number) => jvm::float(out, *number),
        Value::BigDecimal(number) => jvm::decimal(out, number),
        Value::ByteArray(bytes) => match binary {
            Binary::Hex => out.extend(bytes.iter().flat_map(|byte| [byte / 16, byte % 16]).map(hex_digit)),
            Binary::Base64 => STANDARD.encode_string(bytes, out),
        },
        Value::LocalDate(date) => jvm::date(out, *date),
        Value::LocalTime(time) => jvm::time(out, *time, seconds),
        Value::LocalDateTime(local) => jvm::date_time(out, *local, seconds),
        Value::OffsetTime(time, offset) => {
            jvm::time(out, *time, seconds);
            jvm::offset(out, *offset);
        }
        Value::OffsetDateTime(local, offset) => {
            jvm::date_time(out, *local, seconds);
            jvm::offset(out, *offset);
        }
        Value::Array(elements) => list(out, ['[', ']'], elements, |out, element| json(out, element, binary)),
        Value::Map(members) => object(out, members, binary),
    }
}

fn json(out: &mut String, value: &Value, binary: Binary) {
    let quoted = match value {
        Value::Null(_) => return out.push_str("null"),
        Value::String(text) | Value::Other(text) => return string(out, text),
        Value::Boolean(_) | Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_) => false,
        Value::Array(_) | Value::Map(_) => false,
        Value::Float(number) => !number.is_finite(),
        Value::Double(number) => !number.is_finite(),
        // The text of the remaining types never needs an escape.
        _ => true,
    };
    out.extend(quoted.then_some('"'));
    flat(out, value, binary);
    out.extend(quoted.then_some('"'));
}

pub(super) fn object<'a>(out: &mut String, members: impl IntoIterator<Item = &'a Column>, binary: Binary) {
    list(out, ['{', '}'], members, |out, member| {
        string(out, &member.name);
        out.push(':');
        json(out, &member.value, binary);
    });
}

pub(super) fn list<T>(
    out: &mut String,
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write(out, item);
    }
    out.push(close);
}

/// A JSON string with only the escapes that JSON requires (O-4).
pub(super) fn string(out: &mut String, text: &str) {
    out.push('"');
    let mut rest = text;
    while let Some(at) = Some(plain_length(rest.as_bytes())).filter(|at| *at < rest.len()) {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0c => out.push_str("\\f"),
            control => write!(out, "\\u{control:04x}").expect("a String accepts any text"),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
}

pub(super) fn boolean(out: &mut String, flag: bool) {
    out.push_str(if flag { "true" } else { "false" });
}

pub(super) fn integer(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

fn hex_digit(nibble: u8) -> char {
    b"0123456789abcdef"[usize::from(nibble)].into()
}
