//! An expected value: text or JSON, in which `<now>` and `<any>` may stand. This file reads and writes one.

use std::fmt::Write;

use sinkcheck_reference::json::{Json, Kind, Tape};

use super::clock::Form;
use crate::model::escape::{excerpt, is_unprintable, quote, show};
use crate::model::unescape::{read_bytes, read_quoted};

const NOW: &str = "<now>";
const ANY: &str = "<any>";
/// JSON that is longer than this is spread over lines.
const WIDTH: usize = 72;
/// JSON that nests deeper counts as text.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Exact(Vec<u8>),
    /// With no form, a time in any form matches.
    Now(Option<Form>),
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pattern {
    /// A whole name or value, or a string inside JSON.
    Text(Vec<Piece>),
    /// Inside JSON: a number, `true`, `false`, `null`, or a placeholder with no quotes.
    Literal(Piece),
    Array(Vec<Pattern>),
    Object(Vec<(String, Pattern)>),
}

impl Pattern {
    pub(super) fn text(bytes: &[u8]) -> Self {
        Self::Text(vec![Piece::Exact(bytes.to_vec())])
    }

    /// A stored value, with no placeholders. It counts as JSON if it is an object or an array that has one meaning.
    pub(super) fn of(bytes: &[u8]) -> Self {
        let mut tape = Tape::default();
        let text = str::from_utf8(bytes).ok().filter(|text| text.trim_start().starts_with(['{', '[']));
        let json = text.and_then(|text| parse(&mut tape, text).ok());
        let json = json.filter(|json| json.repeated_name().is_none() && json.broken_string().is_none());
        json.and_then(|json| Self::from_json(json, &Self::stored_scalar).ok()).unwrap_or_else(|| Self::text(bytes))
    }

    fn stored_scalar(json: Json<'_, '_>) -> Result<Self, String> {
        match json.kind() {
            Kind::String => Ok(Self::text(json.text().as_bytes())),
            _ => Ok(Self::Literal(Piece::Exact(json.raw().into()))),
        }
    }

    fn from_json(json: Json<'_, '_>, scalar: &dyn Fn(Json<'_, '_>) -> Result<Self, String>) -> Result<Self, String> {
        match json.kind() {
            Kind::Array => {
                let elements = json.elements().map(|element| Self::from_json(element, scalar));
                Ok(Self::Array(elements.collect::<Result<_, _>>()?))
            }
            Kind::Object => {
                let mut members = Vec::new();
                for (name, value) in json.members() {
                    members.push((name.text().into_owned(), Self::from_json(value, scalar)?));
                }
                Ok(Self::Object(members))
            }
            _ => scalar(json),
        }
    }

    /// A field's value, as a page writes it.
    pub(super) fn read(written: &str) -> Result<Self, String> {
        if written.starts_with(['{', '[']) { Self::read_json(written) } else { Self::read_text(written) }
    }

    pub(super) fn read_text(written: &str) -> Result<Self, String> {
        let is_quoted = written.starts_with('"');
        if is_quoted {
            read_bytes(written)?;
        } else if written.starts_with('<') && written.ends_with('>') && !written.contains(NOW) && !written.contains(ANY)
        {
            let shown = excerpt(written, 40);
            return Err(format!("{shown} is neither {NOW} nor {ANY}; if it is text, put it in double quotes"));
        }
        let mut rest = if is_quoted { &written[1..written.len() - 1] } else { written };
        let mut pieces = Vec::new();
        while let Some((at, _)) = rest.match_indices('<').find(|(at, _)| starts_with_placeholder(&rest[*at..])) {
            pieces.push(read_exact(&rest[..at], is_quoted)?);
            pieces.push(if rest[at..].starts_with(NOW) { Piece::Now(None) } else { Piece::Any });
            rest = &rest[at + NOW.len()..];
        }
        pieces.push(read_exact(rest, is_quoted)?);
        Ok(Self::joined(pieces))
    }

    pub(super) fn read_json(written: &str) -> Result<Self, String> {
        // A number of the same length takes each placeholder's place, so that every value keeps its position.
        let valid = written.replace(NOW, "-0e01").replace(ANY, "-0e02");
        let mut tape = Tape::default();
        let json = parse(&mut tape, &valid).map_err(|error| {
            format!("this is not JSON ({error}); text that starts with {{ or [ goes in double quotes")
        })?;
        if let Some(name) = json.repeated_name() {
            return Err(format!("the member {} is there twice", quote(&*name)));
        }
        let pattern = Self::from_json(json, &|json| match &written[json.start()..json.end()] {
            NOW => Ok(Self::Literal(Piece::Now(None))),
            ANY => Ok(Self::Literal(Piece::Any)),
            string if string.starts_with('"') => Self::read_text(string),
            literal => Ok(Self::Literal(Piece::Exact(literal.into()))),
        })?;
        if pattern.has_placeholder_in_name() && !written.contains("-0e0") {
            return Err("a member's name cannot hold a placeholder".into());
        }
        Ok(pattern)
    }

    fn has_placeholder_in_name(&self) -> bool {
        match self {
            Self::Array(elements) => elements.iter().any(Self::has_placeholder_in_name),
            Self::Object(members) => {
                members.iter().any(|(name, value)| name.contains("-0e0") || value.has_placeholder_in_name())
            }
            Self::Text(_) | Self::Literal(_) => false,
        }
    }

    /// Text with no empty piece, and no two neighbours that could be one.
    pub(super) fn joined(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut all = Vec::new();
        for piece in pieces {
            match (all.last_mut(), piece) {
                (_, Piece::Exact(bytes)) if bytes.is_empty() => {}
                (Some(Piece::Exact(last)), Piece::Exact(bytes)) => last.extend(bytes),
                (Some(Piece::Any), Piece::Any) => {}
                (_, piece) => all.push(piece),
            }
        }
        Self::Text(all)
    }

    /// Its texts and literals, in the order in which they are written.
    pub(super) fn leaves(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Array(elements) => elements.iter_mut().flat_map(Self::leaves).collect(),
            Self::Object(members) => members.iter_mut().flat_map(|(_, value)| value.leaves()).collect(),
            leaf => vec![leaf],
        }
    }

    /// The form of each `<now>`, in the same order.
    pub(super) fn forms(&mut self) -> impl Iterator<Item = &mut Option<Form>> {
        let pieces = self.leaves().into_iter().flat_map(|leaf| match leaf {
            Self::Text(pieces) => &mut pieces[..],
            Self::Literal(piece) => std::slice::from_mut(piece),
            Self::Array(_) | Self::Object(_) => &mut [],
        });
        pieces.filter_map(|piece| if let Piece::Now(form) = piece { Some(form) } else { None })
    }

    /// Whether every value in it is `<any>`.
    pub(super) fn is_all_any(&self) -> bool {
        match self {
            Self::Text(pieces) => pieces[..] == [Piece::Any],
            Self::Literal(piece) => *piece == Piece::Any,
            Self::Array(elements) => !elements.is_empty() && elements.iter().all(Self::is_all_any),
            Self::Object(members) => !members.is_empty() && members.iter().all(|(_, value)| value.is_all_any()),
        }
    }

    /// As a page writes it. Lines after the first start with `indent`.
    pub(super) fn write(&self, indent: &str) -> String {
        let Self::Text(pieces) = self else { return self.json(Some(indent)) };
        let bare = join(pieces, |bytes| String::from_utf8_lossy(bytes).into_owned());
        let starts_with_placeholder = !matches!(pieces.first(), Some(Piece::Exact(_)) | None);
        let checked = if starts_with_placeholder { &bare[1..] } else { &bare };
        let is_clear = show(checked) == checked
            && !bare.starts_with(['{', '[', '#'])
            && Self::read_text(&bare).is_ok_and(|read| read.quoted() == self.quoted());
        if is_clear { bare } else { self.quoted() }
    }

    /// A name, which ends at the first space unless it is quoted.
    pub(super) fn word(&self) -> String {
        Some(self.write("")).filter(|word| !word.contains(' ')).unwrap_or_else(|| self.quoted())
    }

    /// The name that starts a text, and what follows it.
    pub(super) fn read_word(text: &str) -> Result<(Self, &str), String> {
        let end = if text.starts_with('"') {
            let (_, rest) = read_quoted(text)?;
            text.len() - rest.len()
        } else {
            text.find(char::is_whitespace).unwrap_or(text.len())
        };
        Ok((Self::read_text(&text[..end])?, text[end..].trim_start()))
    }

    pub(super) fn quoted(&self) -> String {
        let Self::Text(pieces) = self else { return self.json(None) };
        format!("\"{}\"", join(pieces, escaped))
    }

    /// With no indent, it stays on one line.
    pub(super) fn json(&self, indent: Option<&str>) -> String {
        let (open, close) = match self {
            Self::Text(pieces) => return format!("\"{}\"", join(pieces, json_escaped)),
            Self::Literal(piece) => {
                return join(std::slice::from_ref(piece), |bytes| String::from_utf8_lossy(bytes).into_owned());
            }
            Self::Array(_) => ('[', ']'),
            Self::Object(_) => ('{', '}'),
        };
        let line = format!("{open}{}{close}", self.json_items(None).join(", "));
        let Some(indent) = indent.filter(|_| line.chars().count() > WIDTH) else { return line };
        let inner = format!("{indent}  ");
        format!("{open}\n{inner}{}\n{indent}{close}", self.json_items(Some(&inner)).join(&format!(",\n{inner}")))
    }

    /// Its elements or members, each as JSON.
    fn json_items(&self, indent: Option<&str>) -> Vec<String> {
        match self {
            Self::Array(elements) => elements.iter().map(|element| element.json(indent)).collect(),
            Self::Object(members) => members
                .iter()
                .map(|(name, value)| format!("\"{}\": {}", json_escaped(name.as_bytes()), value.json(indent)))
                .collect(),
            Self::Text(_) | Self::Literal(_) => Vec::new(),
        }
    }
}

fn parse<'tape, 'text>(tape: &'tape mut Tape, text: &'text str) -> Result<Json<'tape, 'text>, &'static str> {
    let json = tape.read_first(text, MAX_DEPTH).map_err(|error| error.cause.text())?;
    if text[json.end()..].trim_ascii().is_empty() { Ok(json) } else { Err("more text follows the value") }
}

fn join(pieces: &[Piece], exact: impl Fn(&[u8]) -> String) -> String {
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Exact(bytes) => text += &exact(bytes),
            Piece::Now(_) => text += NOW,
            Piece::Any => text += ANY,
        }
    }
    text
}

fn starts_with_placeholder(text: &str) -> bool {
    text.starts_with(NOW) || text.starts_with(ANY)
}

/// A part of a written text that has no placeholder. Only quoted text has escapes.
fn read_exact(text: &str, is_quoted: bool) -> Result<Piece, String> {
    let bytes = if is_quoted { read_bytes(&format!("\"{text}\""))? } else { text.into() };
    Ok(Piece::Exact(bytes))
}

/// As it is written between double quotes.
fn escaped(bytes: &[u8]) -> String {
    let quoted = quote(bytes);
    hide_placeholders(&quoted[1..quoted.len() - 1])
}

fn hide_placeholders(escaped: &str) -> String {
    escaped.replace(NOW, r"\u003cnow>").replace(ANY, r"\u003cany>")
}

fn json_escaped(bytes: &[u8]) -> String {
    let string = serde_json::Value::from(String::from_utf8_lossy(bytes)).to_string();
    let mut out = String::new();
    for character in string[1..string.len() - 1].chars() {
        if !is_unprintable(character) {
            out.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            let _ = write!(out, "\\u{unit:04x}");
        }
    }
    hide_placeholders(&out)
}
