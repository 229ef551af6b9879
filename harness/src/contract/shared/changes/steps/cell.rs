//! A typed value as a table's cell writes it, read into the adapter protocol's JSON.
//!
//! The cell's exact text is kept, so that a sink which copies `23.50` without parsing it is caught.

use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{ColumnType, Value};
use strsim::damerau_levenshtein;

use super::sql_types::sql_type;
use crate::model::escape::excerpt;
use crate::model::unescape::{into_text, read_quoted, read_text};
use crate::model::wording::nearest;

/// Each level becomes two levels of JSON, and the total must stay within the limits of common parsers.
const MAX_DEPTH: usize = 50;

pub(super) fn column_type(name: &str) -> Result<ColumnType, String> {
    name.parse().map_err(|_| format!("unknown type \"{}\"; {}", excerpt(name, 80), suggest_type(name)))
}

/// Only a typing mistake gets the nearest name. Any other word may look like a type that it has nothing to do with.
fn suggest_type(written: &str) -> String {
    if let Some(kind) = sql_type(written) {
        return format!("the type for that is \"{kind}\"");
    }
    let names: Vec<_> = ColumnType::ALL.iter().map(|kind| kind.name()).collect();
    match nearest(written, names.iter().copied()) {
        Some(name) if damerau_levenshtein(&excerpt(written, 80).to_uppercase(), name) <= 1 + name.len() / 6 => {
            format!("the nearest is \"{name}\"")
        }
        _ => format!("the types are {}", names.join(", ")),
    }
}

/// The protocol's `value` for a cell of this type.
pub(crate) fn read(kind: ColumnType, cell: &str) -> Result<Json, String> {
    match (kind, cell) {
        (_, "null") => Ok(Json::Null),
        (_, "") => Err("the cell is empty; write null, \"\" for empty text, or (absent)".into()),
        (ColumnType::Array | ColumnType::Map, _) => {
            let mut reader = CellParser { rest: cell };
            let value = reader.value(kind, MAX_DEPTH)?;
            if reader.rest.trim().is_empty() { Ok(value) } else { Err(reader.expected("the end of the cell")) }
        }
        _ => scalar(kind, read_text(cell)?),
    }
}

fn scalar(kind: ColumnType, text: String) -> Result<Json, String> {
    let value = Value::parse(kind, &text).map_err(|error| error.to_string())?;
    // The reference reads more than the protocol promises an adapter.
    let clock = text.rsplit('T').next().unwrap_or_default();
    let unsigned = text.trim_start_matches('-');
    let problem = match value {
        Value::String(_) | Value::Other(_) | Value::ByteArray(_) | Value::Boolean(_) | Value::LocalDate(_) => None,
        Value::LocalTime(_) | Value::LocalDateTime(_) | Value::OffsetTime(..) | Value::OffsetDateTime(..) => {
            (clock.as_bytes().get(5) != Some(&b':')).then_some("has no seconds")
        }
        _ => unsigned.starts_with(['+', '.']).then_some("must start with a digit or a minus"),
    };
    if let Some(problem) = problem {
        return Err(format!("the {kind} {} {problem}", excerpt(&text, 60)));
    }
    if kind.name().contains("DATE") && text.starts_with("0000-") {
        return Err(format!("the {kind} {} is before the year 1", excerpt(&text, 60)));
    }
    Ok(text.into())
}

struct Token {
    text: String,
    is_quoted: bool,
}

/// `[INT 1, "a"]` and `{name: LONG 7}`. A value without a type is a STRING, BOOLEAN, LONG, DOUBLE, ARRAY or MAP.
struct CellParser<'a> {
    rest: &'a str,
}

impl<'a> CellParser<'a> {
    fn expected(&self, what: &str) -> String {
        let place = if self.rest.is_empty() { "the end".into() } else { excerpt(self.rest, 30) };
        format!("expected {what} at {place}")
    }

    fn take(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_start();
        let Some(rest) = self.rest.strip_prefix(sign) else { return false };
        self.rest = rest;
        true
    }

    /// Quoted text, or the unquoted text up to one of `ends`.
    fn token(&mut self, ends: &[char]) -> Result<Token, String> {
        self.rest = self.rest.trim_start();
        if self.rest.starts_with('"') {
            let (bytes, rest) = read_quoted(self.rest)?;
            self.rest = rest;
            return Ok(Token { text: into_text(bytes)?, is_quoted: true });
        }
        let (token, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        if token.trim().is_empty() {
            return Err(self.expected("a value"));
        }
        self.rest = rest;
        Ok(Token { text: token.trim().to_owned(), is_quoted: false })
    }

    fn member_name(&mut self) -> Result<String, String> {
        let name = self.token(&[':', ',', '}'])?;
        if !self.take(':') {
            return Err(self.expected(":"));
        }
        Ok(name.text)
    }

    fn element(&mut self, levels_left: usize) -> Result<(ColumnType, Json), String> {
        self.rest = self.rest.trim_start();
        let word: &'a str = &self.rest[..self.rest.find([' ', ',', ']', '}']).unwrap_or(self.rest.len())];
        let kind = match word {
            _ if word.starts_with('[') => ColumnType::Array,
            _ if word.starts_with('{') => ColumnType::Map,
            _ if word.starts_with('"') || word == "null" => ColumnType::String,
            "true" | "false" => ColumnType::Boolean,
            _ if word.parse::<i64>().is_ok() => ColumnType::Long,
            _ if word.contains(['.', 'e', 'E']) && word.parse::<f64>().is_ok() => ColumnType::Double,
            _ if !word.starts_with(|first: char| first.is_ascii_alphabetic()) => {
                return Err(self.expected("a type and a value"));
            }
            _ => {
                self.rest = &self.rest[word.len()..];
                column_type(word)?
            }
        };
        Ok((kind, self.value(kind, levels_left)?))
    }

    fn value(&mut self, kind: ColumnType, levels_left: usize) -> Result<Json, String> {
        let close = match kind {
            ColumnType::Array if self.take('[') => ']',
            ColumnType::Map if self.take('{') => '}',
            _ => {
                let token = self.token(&[',', ']', '}'])?;
                return match kind {
                    _ if !token.is_quoted && token.text == "null" => Ok(Json::Null),
                    ColumnType::Array => Err("an ARRAY is written [INT 1, STRING \"a\"]".into()),
                    ColumnType::Map => Err("a MAP is written {name: INT 1}".into()),
                    _ => scalar(kind, token.text),
                };
            }
        };
        let levels_left =
            levels_left.checked_sub(1).ok_or_else(|| format!("the value nests deeper than {MAX_DEPTH} levels"))?;
        let mut items: Vec<Json> = Vec::new();
        while !self.take(close) {
            if !items.is_empty() && !self.take(',') {
                return Err(self.expected(&format!(", or {close}")));
            }
            let name = if kind == ColumnType::Map { Some(self.member_name()?) } else { None };
            let (kind, value) = self.element(levels_left)?;
            items.push(match name {
                Some(name) => json!({"name": name, "type": kind.name(), "value": value}),
                None => json!({"type": kind.name(), "value": value}),
            });
        }
        Ok(items.into())
    }
}
