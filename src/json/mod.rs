//! JSON with what a `serde_json::Value` loses. `serde_json` parses it. Not part of the stable interface.
//!
//! A [`Tape`] lists the values of a text in order, each as a range of that text, and allocates nothing for them. So
//! a number keeps every digit, a repeated member can be found, and an error can give the position of any value.
//! [`Ordered`] is for writing members in a given order, and [`parse`] gives a `serde_json::Value`.

mod error;
mod ordered;
mod read;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashSet;

pub use error::{Cause, SyntaxError};
pub use ordered::{Ordered, parse};
pub use read::MAX_DEPTH;

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "JSON's own types")]
pub enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    kind: Kind,
    /// Whether a string holds a backslash.
    escaped: bool,
    start: u32,
    end: u32,
    /// How many nodes the value takes, itself included. A member counts as two values: its name and its value.
    size: u32,
}

/// The values of the last text that was read. Reusing one saves its allocation.
#[derive(Debug, Default)]
pub struct Tape(Vec<Node>);

/// One value of a text.
#[derive(Clone, Copy, Debug)]
pub struct Json<'tape, 'text> {
    text: &'text str,
    nodes: &'tape [Node],
}

impl<'tape, 'text> Json<'tape, 'text> {
    /// The value's type.
    #[inline]
    pub fn kind(self) -> Kind {
        self.nodes[0].kind
    }

    /// Where the value starts in the text, in bytes.
    #[inline]
    pub fn start(self) -> usize {
        self.nodes[0].start as usize
    }

    /// Where the value ends in the text, in bytes.
    #[inline]
    pub fn end(self) -> usize {
        self.nodes[0].end as usize
    }

    /// The value as it was written.
    #[inline]
    pub fn raw(self) -> &'text str {
        &self.text[self.start()..self.end()]
    }

    /// A string's characters, or any other value as it was written. Half a surrogate pair reads as U+FFFD.
    #[inline(always)]
    pub fn text(self) -> Cow<'text, str> {
        let node = &self.nodes[0];
        let quote = u32::from(node.kind == Kind::String);
        let inner = &self.text[(node.start + quote) as usize..(node.end - quote) as usize];
        if node.escaped { read::unescape(self.raw()).unwrap_or_else(|lossy| lossy).into() } else { inner.into() }
    }

    /// An array's elements.
    #[inline]
    pub fn elements(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = &self.nodes[1..];
        std::iter::from_fn(move || {
            let (nodes, later) = rest.split_at(rest.first()?.size as usize);
            rest = later;
            Some(Self { text: self.text, nodes })
        })
    }

    /// An object's names and values, in order and with any repeats. Other values have none.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut rest = if self.kind() == Kind::Object { &self.nodes[1..] } else { &[] };
        std::iter::from_fn(move || {
            let (member, later) = rest.split_at(1 + rest.get(1)?.size as usize);
            let (name, value) = member.split_at(1);
            rest = later;
            Some((Self { text: self.text, nodes: name }, Self { text: self.text, nodes: value }))
        })
    }

    /// The values of an object's members, if it has only members of these names, in this order and without escapes. Any
    /// of them may be absent. This is the fast way to read the objects that a program prints.
    #[inline(always)]
    pub fn members_in_order<const N: usize>(self, names: [&str; N]) -> Option<[Option<Self>; N]> {
        if self.kind() != Kind::Object {
            return None;
        }
        let (mut rest, mut values) = (&self.nodes[1..], [None; N]);
        for (wanted, found) in names.iter().zip(&mut values) {
            if let [name, value, ..] = rest
                && self.text.as_bytes().get(name.start as usize + 1..name.end as usize - 1) == Some(wanted.as_bytes())
            {
                let (nodes, later) = rest[1..].split_at(value.size as usize);
                (*found, rest) = (Some(Self { text: self.text, nodes }), later);
            }
        }
        rest.is_empty().then_some(values)
    }

    /// The first member of this name, unless it is null.
    pub fn get(self, name: &str) -> Option<Self> {
        self.member(name).filter(|value| value.kind() != Kind::Null)
    }

    /// The first member of this name, even if it is null.
    #[inline]
    pub fn member(self, name: &str) -> Option<Self> {
        let mut rest = if self.kind() == Kind::Object { &self.nodes[1..] } else { &[] };
        while let [given, value, ..] = rest {
            let (member, later) = rest.split_at(1 + value.size as usize);
            // Most names differ in length, which needs no look at the text.
            let may_match = given.escaped || (given.end - given.start) as usize == name.len() + 2;
            if may_match && (Self { text: self.text, nodes: &member[..1] }).text() == name {
                return Some(Self { text: self.text, nodes: &member[1..] });
            }
            rest = later;
        }
        None
    }

    /// A name that some object holds twice, at any of the [`MAX_DEPTH`] levels.
    pub fn repeated_name(self) -> Option<Cow<'text, str>> {
        let mut objects = self.descendants(|node| node.kind == Kind::Object && node.size > 3);
        objects.find_map(|object| {
            let mut filter = NameFilter::default();
            let may_repeat = |(name, _): (Self, Self)| {
                let Node { start, end, escaped, .. } = name.nodes[0];
                escaped || filter.add(&self.text.as_bytes()[start as usize + 1..end as usize - 1])
            };
            object.members().any(may_repeat).then(|| first_repeat(object.members().map(|(name, _)| name.text())))?
        })
    }

    /// A string, at any depth, that holds half a surrogate pair, which UTF-8 cannot represent.
    pub fn broken_string(self) -> Option<Self> {
        // Most texts have no escape at all, and this search is faster than the next.
        memchr::memchr(b'\\', self.raw().as_bytes())?;
        let mut escaped = self.descendants(|node| node.escaped);
        escaped.find(|string| string.raw().contains("\\u") && read::unescape(string.raw()).is_err())
    }

    /// Describes the value for a message: a scalar's first characters, or "an array" or "an object".
    pub fn describe(self) -> String {
        match (self.kind(), self.raw().char_indices().nth(60)) {
            (Kind::Array, _) => "an array".into(),
            (Kind::Object, _) => "an object".into(),
            (_, Some((cut, _))) => format!("{}...", &self.raw()[..cut]),
            (_, None) => self.raw().into(),
        }
    }

    fn descendants(self, wanted: impl Fn(&Node) -> bool) -> impl Iterator<Item = Self> {
        let found = self.nodes.iter().enumerate().filter(move |(_, node)| wanted(node));
        found.map(move |(index, node)| Self { text: self.text, nodes: &self.nodes[index..index + node.size as usize] })
    }
}

/// The number of leading bytes that need no escape in a JSON string.
#[inline]
pub fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        // Eight bytes at once: a subtraction sets the top bit of each byte that was below what is subtracted. Flipping
        // bit 1 puts the quote (0x22) next to the control characters, which only swap with each other.
        let word = u64::from_le_bytes(*word);
        let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let found = (low | backslash) & !word & (ONES * 0x80);
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\')).count()
}

/// A Bloom filter of names, with one bit for each. It hashes only the length and two bytes, since most names differ
/// there.
#[derive(Default)]
struct NameFilter([u64; 16]);

impl NameFilter {
    /// False when the name has certainly not been added before.
    #[inline]
    fn add(&mut self, name: &[u8]) -> bool {
        let hash = match *name {
            [_, second, .., last] => usize::from(second) * 7 + usize::from(last) * 31 + name.len() * 67,
            [.., last] => usize::from(last) + name.len() * 256,
            [] => 0,
        };
        let (word, bit) = (&mut self.0[hash / 64 % 16], 1 << (hash % 64));
        std::mem::replace(word, *word | bit) & bit != 0
    }
}

/// The first name that repeats an earlier one.
pub(crate) fn first_repeat<N: AsRef<str>>(names: impl Iterator<Item = N> + Clone) -> Option<N> {
    const FEW: usize = 128;
    let mut filter = NameFilter::default();
    for (index, name) in names.clone().enumerate() {
        if index == FEW {
            let mut seen = HashSet::new();
            return names.clone().find(|name| !seen.insert(name.as_ref().to_owned()));
        }
        let text = name.as_ref();
        if filter.add(text.as_bytes()) && names.clone().take(index).any(|earlier| earlier.as_ref() == text) {
            return Some(name);
        }
    }
    None
}
