//! Replies, and how RESP2 and RESP3 encode them.

use bytes::{BufMut, Bytes, BytesMut};

use super::stream::{Entry, Id};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Protocol {
    Resp2,
    Resp3,
}

/// The text of an error reply, beginning with its code.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Error(Vec<u8>);

impl Error {
    pub(super) fn new(text: impl Into<Vec<u8>>) -> Self {
        Self(text.into())
    }

    /// Puts a client's words, which need not be UTF-8, in place of each `{}`. Redis shows them up to a NUL.
    pub(super) fn quoting(template: &str, words: &[&[u8]]) -> Self {
        let mut text = Vec::new();
        for (index, part) in template.split("{}").enumerate() {
            text.extend_from_slice(part.as_bytes());
            text.extend(words.get(index).into_iter().flat_map(|word| word.iter().take_while(|&&byte| byte != 0)));
        }
        Self(text)
    }

    pub(super) fn syntax() -> Self {
        Self::new("ERR syntax error")
    }

    pub(super) fn wrong_type() -> Self {
        Self::new("WRONGTYPE Operation against a key holding the wrong kind of value")
    }

    pub(super) fn no_such_key() -> Self {
        Self::new("ERR no such key")
    }

    pub(super) fn arity(command: &str) -> Self {
        Self::new(format!("ERR wrong number of arguments for '{command}' command"))
    }

    pub(super) fn followed_by(self, more: &str) -> Self {
        Self([&self.0, more.as_bytes()].concat())
    }

    /// The text without a leading `ERR`.
    pub(super) fn reason(&self) -> &[u8] {
        self.0.strip_prefix(b"ERR ").unwrap_or(&self.0)
    }
}

pub(super) type Outcome = Result<Reply, Error>;

pub(super) enum Reply {
    Status(&'static str),
    Error(Error),
    Integer(i64),
    Bulk(Bytes),
    /// Text for people, which RESP3 marks as such.
    Verbatim(String),
    Null,
    NullArray,
    Array(Vec<Reply>),
    /// In RESP2, an array of keys and values in turn.
    Map(Vec<(Reply, Reply)>),
    /// A map that in RESP2 is an array of pairs.
    Pairs(Vec<(Reply, Reply)>),
    Push(Vec<Reply>),
    Id(Id),
    Entry(Entry),
    /// Any number of replies to one command: one for each channel, or none yet.
    Several(Vec<Reply>),
}

impl Reply {
    pub(super) const OK: Self = Self::Status("OK");

    pub(super) fn bulk(bytes: impl AsRef<[u8]>) -> Self {
        Self::Bulk(Bytes::copy_from_slice(bytes.as_ref()))
    }

    pub(super) fn count(count: usize) -> Self {
        Self::Integer(count as i64)
    }

    pub(super) fn array(items: impl IntoIterator<Item = Reply>) -> Self {
        Self::Array(items.into_iter().collect())
    }

    pub(super) fn record(fields: impl IntoIterator<Item = (&'static str, Reply)>) -> Self {
        Self::Map(fields.into_iter().map(|(name, value)| (Self::Bulk(name.into()), value)).collect())
    }

    pub(super) fn encode(&self, protocol: Protocol, out: &mut BytesMut) {
        let resp3 = protocol == Protocol::Resp3;
        let all = |items: &[Reply], out: &mut BytesMut| items.iter().for_each(|item| item.encode(protocol, out));
        match self {
            Self::Status(text) => put_line(out, b'+', text.as_bytes()),
            Self::Error(Error(text)) => {
                let one_line = text.iter().map(|&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte });
                put_line(out, b'-', &one_line.collect::<Vec<_>>());
            }
            Self::Integer(number) => put_number(out, b':', *number),
            Self::Bulk(bytes) => put_bulk(out, bytes),
            Self::Verbatim(text) if resp3 => {
                put_number(out, b'=', text.len() + 4);
                out.extend_from_slice(format!("txt:{text}\r\n").as_bytes());
            }
            Self::Verbatim(text) => put_bulk(out, text.as_bytes()),
            Self::Null | Self::NullArray if resp3 => out.extend_from_slice(b"_\r\n"),
            Self::Null => out.extend_from_slice(b"$-1\r\n"),
            Self::NullArray => out.extend_from_slice(b"*-1\r\n"),
            Self::Array(items) | Self::Push(items) => {
                put_number(out, if resp3 && matches!(self, Self::Push(_)) { b'>' } else { b'*' }, items.len());
                all(items, out);
            }
            Self::Map(pairs) | Self::Pairs(pairs) => {
                let nested = !resp3 && matches!(self, Self::Pairs(_));
                let length = if resp3 || nested { pairs.len() } else { pairs.len() * 2 };
                put_number(out, if resp3 { b'%' } else { b'*' }, length);
                for (key, value) in pairs {
                    if nested {
                        put_number(out, b'*', 2);
                    }
                    key.encode(protocol, out);
                    value.encode(protocol, out);
                }
            }
            Self::Id(id) => put_id(out, *id),
            Self::Entry(entry) => {
                put_number(out, b'*', 2);
                put_id(out, entry.id);
                out.extend_from_slice(&entry.fields);
            }
            Self::Several(replies) => all(replies, out),
        }
    }
}

/// An array of bulk strings, which both protocols encode in the same way.
pub(super) fn encode_strings(strings: &[&[u8]]) -> Bytes {
    let header = |length: usize| length.checked_ilog10().unwrap_or(0) as usize + 4;
    let size: usize = strings.iter().map(|string| header(string.len()) + string.len() + 2).sum();
    let mut out = BytesMut::with_capacity(header(strings.len()) + size);
    put_number(&mut out, b'*', strings.len());
    strings.iter().for_each(|string| put_bulk(&mut out, string));
    out.freeze()
}

fn put_line(out: &mut BytesMut, marker: u8, text: &[u8]) {
    out.put_u8(marker);
    out.extend_from_slice(text);
    out.extend_from_slice(b"\r\n");
}

fn put_number(out: &mut BytesMut, marker: u8, number: impl itoa::Integer) {
    put_line(out, marker, itoa::Buffer::new().format(number).as_bytes());
}

fn put_bulk(out: &mut BytesMut, bytes: &[u8]) {
    put_number(out, b'$', bytes.len());
    out.extend_from_slice(bytes);
    out.extend_from_slice(b"\r\n");
}

fn put_id(out: &mut BytesMut, id: Id) {
    let (mut first, mut second) = (itoa::Buffer::new(), itoa::Buffer::new());
    let (time, sequence) = (first.format(id.time), second.format(id.sequence));
    put_number(out, b'$', time.len() + 1 + sequence.len());
    out.extend_from_slice(time.as_bytes());
    put_line(out, b'-', sequence.as_bytes());
}
