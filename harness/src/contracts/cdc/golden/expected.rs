//! What one field or member may hold, and how a page writes that.

use crate::contracts::cdc::json;
use crate::model::escape::{excerpt, is_unprintable, quote, show};
use crate::model::unescape::{read_bytes, read_quoted};

const NOW: &str = "<now>";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expected {
    /// The sink's clock, within the write.
    Now,
    One(Reading),
    /// An open point and its readings, the reference's first.
    Open(String, Vec<Reading>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reading {
    /// Flat text, or JSON text for a member.
    Text(Vec<u8>),
    Absent,
    /// Any value, but not a missing one.
    Any,
}

impl Reading {
    fn into_json(self, is_string: bool) -> Self {
        match self {
            Self::Absent => Self::Text(b"null".into()),
            Self::Text(text) if is_string => Self::Text(json::string(&String::from_utf8_lossy(&text)).into()),
            other => other,
        }
    }

    fn show(&self, literal: impl Fn(&[u8]) -> String) -> String {
        match self {
            Self::Text(text) => literal(text),
            Self::Absent => "absent".to_owned(),
            Self::Any => "any".to_owned(),
        }
    }
}

impl Expected {
    pub(crate) fn absent() -> Self {
        Self::One(Reading::Absent)
    }

    /// The readings that pass.
    pub(crate) fn readings(&self, strict: bool) -> &[Reading] {
        match self {
            Self::Now => &[],
            Self::One(reading) => std::slice::from_ref(reading),
            Self::Open(_, readings) if strict => &readings[..1],
            Self::Open(_, readings) => readings,
        }
    }

    /// The same in the JSON layout: what is absent is null there, and some metadata is a string.
    pub(crate) fn into_json(self, is_string: bool) -> Self {
        match self {
            Self::Now => Self::Now,
            Self::One(reading) => Self::One(reading.into_json(is_string)),
            Self::Open(point, readings) => {
                Self::Open(point, readings.into_iter().map(|reading| reading.into_json(is_string)).collect())
            }
        }
    }

    pub(crate) fn read_flat(written: &str) -> Result<Self, String> {
        Self::read(written, read_bytes)
    }

    pub(crate) fn read_json(written: &str) -> Result<Self, String> {
        Self::read(written, |written| {
            let text = unescape_json(written)?;
            json::parse(&text).map_err(|cause| format!("{} {cause}", excerpt(written, 60)))?;
            Ok(text.into())
        })
    }

    fn read(written: &str, literal: impl Fn(&str) -> Result<Vec<u8>, String>) -> Result<Self, String> {
        if written == NOW {
            return Ok(Self::Now);
        }
        if !written.starts_with('<') {
            return Ok(Self::One(Reading::Text(literal(written)?)));
        }
        let inside = written[1..].strip_suffix('>').and_then(|inside| inside.split_once(": "));
        let (point, readings) = inside.filter(|(point, _)| point.starts_with("O-")).ok_or_else(|| {
            format!(
                "{} is neither {NOW} nor readings such as <O-1: a | b>; quote text that starts with <",
                excerpt(written, 40)
            )
        })?;
        let readings = split(readings, '|', false).into_iter().map(|reading| match reading.trim() {
            "absent" => Ok(Reading::Absent),
            "any" => Ok(Reading::Any),
            "" => Err("a reading is empty".into()),
            text => literal(text).map(Reading::Text),
        });
        Ok(Self::Open(point.to_owned(), readings.collect::<Result<_, _>>()?))
    }

    pub(crate) fn show_flat(&self) -> String {
        self.show(|text, among_readings| {
            let shown = show(text);
            let is_ambiguous = matches!(shown.as_str(), "absent" | "any")
                || shown.contains(['|', '\\'])
                || shown.matches('"').count() % 2 == 1;
            if among_readings && is_ambiguous { quote(text) } else { shown }
        })
    }

    pub(crate) fn show_json(&self) -> String {
        self.show(|text, _| escape_json(&String::from_utf8_lossy(text)))
    }

    fn show(&self, literal: impl Fn(&[u8], bool) -> String) -> String {
        match self {
            Self::Now => NOW.to_owned(),
            Self::One(reading) => reading.show(|text| literal(text, false)),
            Self::Open(point, all) => {
                let shown: Vec<_> = all.iter().map(|reading| reading.show(|text| literal(text, true))).collect();
                format!("<{point}: {}>", shown.join(" | "))
            }
        }
    }
}

/// The JSON layout's object, in which a member's value may be a placeholder.
pub(super) fn read_document(written: &str) -> Result<Vec<(Vec<u8>, Expected)>, String> {
    let inside = written
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
        .ok_or("expected a JSON object on one line")?;
    let mut members = Vec::new();
    for member in split(inside, ',', true) {
        let (name, rest) = read_quoted(member.trim())?;
        let value = rest.trim_start().strip_prefix(':').ok_or_else(|| format!("expected : after {}", quote(&name)))?;
        members.push((name, Expected::read_json(value.trim())?));
    }
    Ok(members)
}

pub(super) fn show_document(members: &[(Vec<u8>, Expected)]) -> String {
    let members: Vec<_> =
        members.iter().map(|(name, value)| format!("{}:{}", quote(name), value.show_json())).collect();
    format!("{{{}}}", members.join(","))
}

/// Splits at a character that is outside quotes, and also outside brackets if `brackets_count`.
fn split(text: &str, sign: char, brackets_count: bool) -> Vec<&str> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let mut depth = 0i64;
    let parts = text.split(|character| {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' if is_quoted => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '{' | '<' if brackets_count => depth += 1,
            ']' | '}' | '>' if brackets_count => depth -= 1,
            _ => return character == sign && depth == 0,
        }
        false
    });
    parts.collect()
}

/// JSON may hold unprintable characters as they are. A page writes them `\u{...}`, which JSON itself never does.
fn escape_json(json: &str) -> String {
    let mut out = String::new();
    for character in json.chars() {
        if is_unprintable(character) { out.extend(character.escape_unicode()) } else { out.push(character) }
    }
    out
}

fn unescape_json(written: &str) -> Result<String, String> {
    let mut out = String::new();
    let mut rest = written;
    while let Some(at) = rest.find('\\') {
        out.push_str(&rest[..at]);
        if let Some((code, after)) = rest[at..].strip_prefix("\\u{").and_then(|escape| escape.split_once('}')) {
            out.push(u32::from_str_radix(code, 16).ok().and_then(char::from_u32).ok_or("bad \\u{...} escape")?);
            rest = after;
        } else {
            let length = 1 + rest[at + 1..].chars().next().map_or(0, char::len_utf8);
            out.push_str(&rest[at..at + length]);
            rest = &rest[at + length..];
        }
    }
    Ok(out + rest)
}
