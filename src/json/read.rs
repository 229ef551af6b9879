//! Fills a [`Tape`] with what `serde_json` parses, in one pass.
//!
//! serde gives neither the position of a value nor the digits of a number. So the `Filler` follows the parser through the
//! text, and notes where each value is. Only the parser decides what is valid. `RawValue` would give positions too, but it
//! parses each value twice, and its Cargo feature changes how a user's crate reads an object with a certain name in it.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Cause, Json, Kind, Node, SyntaxError, Tape};

/// A tape lists the values of this many levels. The adapter protocol needs two for each of the 128 levels of a value.
pub const MAX_DEPTH: usize = 300;
/// One parser of `serde_json` enters 127 levels, so a new one takes over before that.
const LEVELS_OF_A_PARSER: usize = 120;

impl Tape {
    /// A tape with room for the values of a usual text of this many bytes.
    pub fn for_bytes(length: usize) -> Self {
        Self(Vec::with_capacity(length / 6))
    }

    /// Reads a text that holds one value and nothing else. An array or an object that is below [`MAX_DEPTH`] levels must
    /// be valid too, but it seems to have nothing inside.
    pub fn read<'text>(&mut self, text: &'text str) -> Result<Json<'_, 'text>, SyntaxError> {
        self.fill(text, usize::MAX).and_then(alone)
    }

    /// Like [`Tape::read`], but refuses more than `max_depth` levels.
    pub fn read_within<'text>(&mut self, text: &'text str, max_depth: usize) -> Result<Json<'_, 'text>, SyntaxError> {
        self.read_first(text, max_depth).and_then(alone)
    }

    /// Reads the first value of a text, and refuses more than `max_depth` levels.
    pub fn read_first<'text>(&mut self, text: &'text str, max_depth: usize) -> Result<Json<'_, 'text>, SyntaxError> {
        self.fill(text, max_depth.min(MAX_DEPTH))
    }

    /// Like [`Tape::read_first`], but keeps what the tape holds already. Returns the value's index and its end.
    pub fn append(&mut self, text: &str) -> Result<(usize, usize), SyntaxError> {
        let index = self.0.len();
        self.add(text, MAX_DEPTH)?;
        Ok((index, self.0[index].end as usize))
    }

    /// A value that was appended. `text` must start as it did then.
    #[inline]
    pub fn get<'text>(&self, index: usize, text: &'text str) -> Json<'_, 'text> {
        Json { text, nodes: &self.0[index..][..self.0[index].size as usize] }
    }

    fn fill<'text>(&mut self, text: &'text str, max_depth: usize) -> Result<Json<'_, 'text>, SyntaxError> {
        self.0.clear();
        self.add(text, max_depth)?;
        Ok(Json { text, nodes: &self.0 })
    }

    fn add(&mut self, text: &str, max_depth: usize) -> Result<(), SyntaxError> {
        if u32::try_from(text.len()).is_err() {
            return Err(SyntaxError { at: 0, cause: Cause::TooLong });
        }
        self.0.reserve(64);
        match Filler::run(&mut self.0, text, max_depth, Strings::AsText) {
            Err(error) if error.cause == Cause::HalfAPair => {
                Filler::run(&mut self.0, text, max_depth, Strings::AsBytes)
            }
            result => result,
        }
    }
}

fn alone<'tape, 'text>(json: Json<'tape, 'text>) -> Result<Json<'tape, 'text>, SyntaxError> {
    let rest = json.text[json.end()..].trim_start_matches([' ', '\t', '\n', '\r']);
    if rest.is_empty() {
        Ok(json)
    } else {
        Err(SyntaxError { at: json.text.len() - rest.len(), cause: Cause::MoreText })
    }
}

/// The length of the number that the parser has accepted at the start of these bytes. More may follow, as in `2024-01-05`.
#[inline(always)]
fn number_length(bytes: &[u8]) -> usize {
    // Each part starts with a sign, a point or a digit.
    let mut end = end_of_digits(bytes, 1);
    if bytes.get(end) == Some(&b'.') {
        end = end_of_digits(bytes, end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        end = end_of_digits(bytes, end + 2);
    }
    end
}

#[inline(always)]
fn end_of_digits(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// How the parser is asked for a string.
#[derive(Clone, Copy, PartialEq)]
enum Strings {
    /// This is faster, but refuses half a surrogate pair, which JSON allows.
    AsText,
    AsBytes,
}

struct Filler<'a> {
    text: &'a str,
    nodes: &'a mut Vec<Node>,
    strings: Strings,
    /// The end of the last value, name or bracket.
    at: usize,
    depth: usize,
    max_depth: usize,
    /// The depth at which the current parser started.
    base: usize,
    /// Why the parser was told to stop.
    failure: Option<SyntaxError>,
}

impl Filler<'_> {
    fn run(nodes: &mut Vec<Node>, text: &str, max_depth: usize, strings: Strings) -> Result<(), SyntaxError> {
        let length = nodes.len();
        let result = Filler { text, nodes, strings, at: 0, depth: 0, max_depth, base: 0, failure: None }.parse_from(0);
        result.inspect_err(|_| nodes.truncate(length))
    }

    fn parse_from(&mut self, start: usize) -> Result<(), SyntaxError> {
        let text = self.text;
        let outer_base = std::mem::replace(&mut self.base, self.depth);
        let result = (&mut *self).deserialize(&mut serde_json::Deserializer::from_str(&text[start..]));
        self.base = outer_base;
        result.map_err(|error| self.failure.unwrap_or_else(|| SyntaxError::new(&error, text, start)))
    }

    /// Where the next value, name or closing bracket is. Only separators can come before it.
    #[inline(always)]
    fn next_position(&self) -> usize {
        let mut at = self.at;
        while matches!(self.text.as_bytes().get(at), Some(b':' | b',' | b' ' | b'\t' | b'\n' | b'\r')) {
            at += 1;
        }
        at
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, end: usize, escaped: bool) {
        self.at = end;
        self.nodes.push(Node { kind, escaped, start: start as u32, end: end as u32, size: 1 });
    }

    /// Adds the next string, array or object with nothing inside. A parser of its own finds where it ends.
    #[cold]
    fn push_whole<E: de::Error>(&mut self, kind: Kind) -> Result<(), E> {
        let start = self.next_position();
        let mut values = serde_json::Deserializer::from_str(&self.text[start..]).into_iter::<IgnoredAny>();
        if let Some(Err(error)) = values.next() {
            return Err(self.stop(SyntaxError::new(&error, self.text, start)));
        }
        let end = start + values.byte_offset();
        self.push(kind, start, end, kind == Kind::String && self.text[start..end].contains('\\'));
        Ok(())
    }

    #[inline(always)]
    fn string<'de, D: Deserializer<'de>>(&mut self, parser: D) -> Result<(), D::Error> {
        if self.strings == Strings::AsText {
            return parser.deserialize_str(self);
        }
        self.push_whole(Kind::String)?;
        parser.deserialize_bytes(IgnoredAny).map(drop)
    }

    /// Null, a boolean or a number.
    fn literal<'de, D: Deserializer<'de>>(&mut self, start: usize, parser: D) -> Result<(), D::Error> {
        IgnoredAny::deserialize(parser)?;
        let rest = &self.text.as_bytes()[start..];
        match rest[0] {
            b'n' => self.push(Kind::Null, start, start + "null".len(), false),
            b't' => self.push(Kind::Boolean, start, start + "true".len(), false),
            b'f' => self.push(Kind::Boolean, start, start + "false".len(), false),
            _ => self.push(Kind::Number, start, start + number_length(rest), false),
        }
        Ok(())
    }

    #[inline(never)]
    fn container<'de, D: Deserializer<'de>>(&mut self, kind: Kind, start: usize, parser: D) -> Result<(), D::Error> {
        if self.depth == self.max_depth {
            return Err(self.stop(SyntaxError { at: start, cause: Cause::TooDeep }));
        }
        if self.depth == MAX_DEPTH {
            self.push_whole(kind)?;
            return IgnoredAny::deserialize(parser).map(drop);
        }
        if self.depth - self.base == LEVELS_OF_A_PARSER {
            self.parse_from(start).map_err(|error| self.stop(error))?;
            return IgnoredAny::deserialize(parser).map(drop);
        }
        let index = self.nodes.len();
        self.push(kind, start, start + 1, false);
        self.depth += 1;
        if kind == Kind::Object {
            parser.deserialize_map(&mut *self)?;
        } else {
            parser.deserialize_seq(&mut *self)?;
        }
        self.depth -= 1;
        self.at = self.next_position() + 1;
        self.nodes[index].end = self.at as u32;
        self.nodes[index].size = (self.nodes.len() - index) as u32;
        Ok(())
    }

    #[cold]
    fn stop<E: de::Error>(&mut self, failure: SyntaxError) -> E {
        self.failure = Some(failure);
        E::custom(failure.cause)
    }
}

/// Reads a value.
impl<'de> DeserializeSeed<'de> for &mut Filler<'_> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        let start = self.next_position();
        match self.text.as_bytes().get(start) {
            Some(b'"') => self.string(parser),
            Some(b'{') => self.container(Kind::Object, start, parser),
            Some(b'[') => self.container(Kind::Array, start, parser),
            _ => self.literal(start, parser),
        }
    }
}

/// Reads the name of a member.
struct Name<'f, 'a>(&'f mut Filler<'a>);

impl<'de> DeserializeSeed<'de> for Name<'_, '_> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        self.0.string(parser)
    }
}

impl<'de> Visitor<'de> for &mut Filler<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, an array or an object")
    }

    /// A string with no escape is a part of the text, so its address shows its position.
    #[inline(always)]
    fn visit_borrowed_str<E>(self, string: &'de str) -> Result<(), E> {
        let start = string.as_ptr().addr() - self.text.as_ptr().addr();
        self.push(Kind::String, start - 1, start + string.len() + 1, false);
        Ok(())
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        self.push_whole(Kind::String)
    }

    #[inline(always)]
    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        while elements.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    #[inline(always)]
    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while members.next_key_seed(Name(self))?.is_some() {
            members.next_value_seed(&mut *self)?;
        }
        Ok(())
    }
}

/// The characters of a valid string, which is given with its quotes. Fails if it holds half a surrogate pair, with a
/// text that has U+FFFD there.
pub(super) fn unescape(string: &str) -> Result<String, String> {
    // As bytes, `serde_json` gives half a pair in three bytes that are not UTF-8, of which only the first is 0xED.
    let bytes = serde_json::Deserializer::from_str(string).deserialize_bytes(Bytes).unwrap_or_default();
    String::from_utf8(bytes).map_err(|error| {
        let mut text = String::new();
        for chunk in error.as_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid().starts_with(&[0xed]) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        text
    })
}

struct Bytes;

impl Visitor<'_> for Bytes {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}
