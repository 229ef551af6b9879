//! JSON read in place, for the decoder and for the harness's input. Not part of the stable interface.
//!
//! `serde_json` rounds long numbers, hides repeated members and forgets where a value stood, and all three matter
//! here. A [`Tape`] lists the values of a text in order, each as a range of that text, and allocates nothing for them.

mod parse;

use std::borrow::Cow;
use std::collections::HashSet;

pub use parse::SyntaxError;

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
    /// How many nodes the value takes, itself included. A member is two values: its name, then its own.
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
    /// Its type.
    #[inline]
    pub fn kind(self) -> Kind {
        self.nodes[0].kind
    }

    /// Where it starts in the text, in bytes.
    #[inline]
    pub fn start(self) -> usize {
        self.nodes[0].start as usize
    }

    /// Where it ends in the text, in bytes.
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
    #[inline]
    pub fn text(self) -> Cow<'text, str> {
        let node = &self.nodes[0];
        let quote = u32::from(node.kind == Kind::String);
        let inner = &self.text[(node.start + quote) as usize..(node.end - quote) as usize];
        if node.escaped { parse::unescape(inner).0.into() } else { inner.into() }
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

    /// The first member of this name, unless it is null.
    pub fn get(self, name: &str) -> Option<Self> {
        let (_, value) = self.members().find(|(given, _)| given.text() == name)?;
        (value.kind() != Kind::Null).then_some(value)
    }

    /// A name that some object holds twice, at any depth.
    pub fn repeated_name(self) -> Option<Cow<'text, str>> {
        let mut objects = self.descendants(|node| node.kind == Kind::Object && node.size > 3);
        objects.find_map(|object| {
            let mut marks = Marks::default();
            let may_repeat = |(name, _): (Self, Self)| {
                let Node { start, end, escaped, .. } = name.nodes[0];
                escaped || marks.add(&self.text.as_bytes()[start as usize + 1..end as usize - 1])
            };
            object.members().any(may_repeat).then(|| first_repeat(object.members().map(|(name, _)| name.text())))?
        })
    }

    /// A string that holds half a surrogate pair, which no UTF-8 text can, at any depth.
    pub fn broken_string(self) -> Option<Self> {
        let mut escaped = self.descendants(|node| node.escaped);
        escaped.find(|string| string.raw().contains("\\u") && !parse::unescape(string.raw()).1)
    }

    /// What it is, for a message: a scalar's first characters, or "an array" or "an object".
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

/// How many of the first bytes may stand in a JSON string as they are.
#[inline]
pub fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        // Eight bytes at once: a subtraction sets the top bit of each byte that was below what is subtracted. Flipping
        // bit 1 puts the quote (0x22) next to the control characters, which only trade places.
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

/// Most names differ in their length or near an end, which a small set of bits shows without comparing any two.
#[derive(Default)]
struct Marks([u64; 16]);

impl Marks {
    /// False when the name has certainly not been added before.
    #[inline]
    fn add(&mut self, name: &[u8]) -> bool {
        let mark = match *name {
            [_, second, .., last] => usize::from(second) * 7 + usize::from(last) * 31 + name.len() * 67,
            [.., last] => usize::from(last) + name.len() * 256,
            [] => 0,
        };
        let (word, bit) = (&mut self.0[mark / 64 % 16], 1 << (mark % 64));
        std::mem::replace(word, *word | bit) & bit != 0
    }
}

/// The first name that has come before.
pub(crate) fn first_repeat<N: AsRef<str>>(names: impl Iterator<Item = N> + Clone) -> Option<N> {
    const FEW: usize = 128;
    let mut marks = Marks::default();
    for (index, name) in names.clone().enumerate() {
        if index == FEW {
            let mut seen = HashSet::new();
            return names.clone().find(|name| !seen.insert(name.as_ref().to_owned()));
        }
        let text = name.as_ref();
        if marks.add(text.as_bytes()) && names.clone().take(index).any(|earlier| earlier.as_ref() == text) {
            return Some(name);
        }
    }
    None
}
