//! Values in PostgreSQL's text form, read by the name or the OID of their type.

use sinkcheck_reference::cdc::{ColumnType, Value};

use super::times;
use crate::contract::shared::changes::steps::{POSTGRES_TYPES, postgres_type};
use crate::model::escape::excerpt;

/// PostgreSQL's own limit.
const MAX_DIMENSIONS: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Type {
    kind: ColumnType,
    /// What separates the elements, if this is an array of `kind`.
    delimiter: Option<char>,
}

impl Type {
    /// A name such as `timestamp(3) with time zone[]`, or `_timestamptz` as the catalog has it.
    pub(super) fn named(name: &str) -> Self {
        let name = name.strip_prefix("pg_catalog.").unwrap_or(name);
        let element = name.strip_suffix("[]").or(name.strip_prefix('_'));
        let name = element.unwrap_or(name);
        let delimiter = match name.split('(').next().unwrap_or(name) {
            "box" => ';',
            "geometry" | "geography" => ':',
            _ => ',',
        };
        Self { kind: postgres_type(name).unwrap_or(ColumnType::Other), delimiter: element.map(|_| delimiter) }
    }

    pub(super) fn with_oid(oid: u32) -> Self {
        match POSTGRES_TYPES.iter().find(|(own, array, ..)| oid == *own || oid == *array) {
            Some((_, array, _, kind)) => Self { kind: *kind, delimiter: (oid == *array).then_some(',') },
            None => Self { kind: ColumnType::Other, delimiter: None },
        }
    }

    pub(super) fn column_type(self) -> ColumnType {
        if self.delimiter.is_some() { ColumnType::Array } else { self.kind }
    }

    pub(super) fn read(self, text: &str) -> Result<Value, String> {
        let Some(delimiter) = self.delimiter else {
            // wal2json removes the `\x` of a column, but not of an array's element.
            let is_bare = self.kind == ColumnType::ByteArray && !text.starts_with("\\x");
            return if is_bare { bytes(Some(text)) } else { scalar(self.kind, text) };
        };
        // An array whose first index is not 1 starts with its bounds: `[0:1]={1,2}`.
        let mut rest = text.strip_prefix('[').and_then(|text| text.split_once('=')).map_or(text, |(_, rest)| rest);
        match self.array(&mut rest, delimiter, MAX_DIMENSIONS).filter(|_| rest.is_empty()) {
            Some(array) => array,
            // The name of a user's type may start with `_` too.
            None if self.kind == ColumnType::Other => Ok(Value::Other(text.into())),
            None => Err(format!("\"{}\" is not an array as PostgreSQL writes one", excerpt(text, 60))),
        }
    }

    /// Takes an array from the start of `rest`. `None` means that its syntax is wrong.
    fn array(self, rest: &mut &str, delimiter: char, dimensions: usize) -> Option<Result<Value, String>> {
        *rest = rest.strip_prefix('{')?;
        let mut elements = Vec::new();
        while !rest.starts_with('}') {
            if !elements.is_empty() {
                *rest = rest.strip_prefix(delimiter)?;
            }
            elements.push(match rest.chars().next()? {
                '{' => self.array(rest, delimiter, dimensions.checked_sub(1)?)?,
                '"' => scalar(self.kind, &quoted(rest)?),
                _ => {
                    let word;
                    (word, *rest) = rest.split_at(rest.find([delimiter, '}'])?);
                    if word == "NULL" { Ok(Value::Null(self.kind)) } else { scalar(self.kind, word) }
                }
            });
        }
        *rest = &rest[1..];
        Some(elements.into_iter().collect::<Result<_, _>>().map(Value::Array))
    }
}

/// Takes a quoted element from the start of `rest`.
fn quoted(rest: &mut &str) -> Option<String> {
    let (mut text, mut characters) = (String::new(), rest[1..].chars());
    loop {
        match characters.next()? {
            '"' => break,
            '\\' => text.push(characters.next()?),
            character => text.push(character),
        }
    }
    *rest = characters.as_str();
    Some(text)
}

fn scalar(kind: ColumnType, text: &str) -> Result<Value, String> {
    use ColumnType as T;
    match (kind, text) {
        (T::Boolean, "t" | "f") => Ok(Value::Boolean(text == "t")),
        (T::BigDecimal, "NaN" | "Infinity" | "-Infinity") => Ok(Value::Other(text.into())),
        (T::ByteArray, _) => bytes(text.strip_prefix("\\x")),
        (T::LocalDate | T::LocalTime | T::LocalDateTime | T::OffsetTime | T::OffsetDateTime, _) => time(kind, text),
        _ => Value::parse(kind, text).map_err(|error| error.to_string()),
    }
}

fn bytes(hex: Option<&str>) -> Result<Value, String> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    let byte = |pair: &[u8]| Some(digit(&pair[0])? * 16 + digit(pair.get(1)?)?);
    let bytes = hex.and_then(|hex| hex.as_bytes().chunks(2).map(byte).collect());
    bytes.map(Value::ByteArray).ok_or_else(|| "this bytea is not hexadecimal; capture with bytea_output=hex".into())
}

/// `2024-01-02 03:04:05.6+02`, or a part of that. It may end with ` BC`.
fn time(kind: ColumnType, text: &str) -> Result<Value, String> {
    let before_christ = |text: &str| {
        let (year, rest) = text.strip_suffix(" BC")?.split_once('-')?;
        // 1 BC is the year 0 of ISO-8601.
        let year = year.parse::<u16>().ok()?.checked_sub(1)?;
        Some(format!("{}{year:04}-{rest}", if year == 0 { "" } else { "-" }))
    };
    let mut iso = before_christ(text).as_deref().unwrap_or(text).replacen(' ', "T", 1);
    let has_offset = matches!(kind, ColumnType::OffsetTime | ColumnType::OffsetDateTime);
    if has_offset && matches!(iso.as_bytes(), [.., b'+' | b'-', _, _]) {
        iso.push_str(":00");
    }
    Value::parse(kind, &iso).or_else(|_| match times::is_out_of_range(text) {
        true => Ok(Value::Other(text.into())),
        false => Err(format!("\"{}\" is not a {kind} in the ISO style; capture with DateStyle=ISO", excerpt(text, 60))),
    })
}
