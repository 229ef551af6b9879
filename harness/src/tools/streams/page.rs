//! One reply to `XRANGE`, read in place: a general RESP parser would allocate for each name and value.
//!
//! `XRANGE` can limit only the number of entries, so a reply may be of any size. A large one is read in parts.

use std::fmt;
use std::ops::Range;

use sinkcheck_reference::connection::Error;
use tokio::io::{AsyncRead, AsyncReadExt};

use super::parallel::Entries;

/// A part ends with the entry that reaches this size.
const PART_BYTES: usize = 1 << 20;

/// An entry's id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id {
    pub(crate) ms: u64,
    pub(crate) sequence: u64,
}

impl Id {
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let (ms, sequence) = str::from_utf8(bytes).ok()?.split_once('-')?;
        Some(Self { ms: ms.parse().ok()?, sequence: sequence.parse().ok()? })
    }

    /// None after the greatest id.
    pub(super) fn next(self) -> Option<Self> {
        match self.sequence.checked_add(1) {
            Some(sequence) => Some(Self { sequence, ..self }),
            None => Some(Self { ms: self.ms.checked_add(1)?, sequence: 0 }),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.ms, self.sequence)
    }
}

pub(crate) type Fields<'a> = [(&'a [u8], &'a [u8])];

#[derive(Default)]
pub(crate) struct Page {
    bytes: Vec<u8>,
    /// Each name and value, as a range of `bytes`.
    strings: Vec<Range<usize>>,
    /// Each entry, as a range of `strings`.
    entries: Vec<(Id, Range<usize>)>,
    /// Where the last complete entry ends in `bytes`.
    end: usize,
    /// How many entries the reply has, once that is known, and how many of them are still to come.
    total: Option<usize>,
    left: usize,
}

enum ParseError {
    Incomplete,
    Malformed,
}

impl Page {
    /// Reads the reply to the one command that is outstanding, or its first part.
    pub(super) async fn receive(&mut self, source: &mut (impl AsyncRead + Unpin)) -> Result<(), Error> {
        (self.end, self.total) = (self.bytes.len(), None);
        self.receive_more(source).await
    }

    /// Reads the next part, which replaces this one.
    pub(super) async fn receive_more(&mut self, source: &mut (impl AsyncRead + Unpin)) -> Result<(), Error> {
        self.bytes.drain(..std::mem::take(&mut self.end));
        self.strings.clear();
        self.entries.clear();
        loop {
            match self.parse() {
                Ok(()) => return Ok(()),
                Err(ParseError::Malformed) => return Err(self.unexpected()),
                Err(ParseError::Incomplete) => {}
            }
            self.bytes.reserve(1 << 16);
            match source.take(PART_BYTES as u64).read_buf(&mut self.bytes).await {
                Ok(0) => return Err(Error::Lost("the server closed the connection".into())),
                Err(error) => return Err(Error::Lost(format!("the connection to Redis was lost: {error}"))),
                Ok(_) => {}
            }
        }
    }

    /// Continues at the first entry that was incomplete.
    fn parse(&mut self) -> Result<(), ParseError> {
        if self.total.is_none() {
            // The answer to ASKING.
            if self.bytes.starts_with(b"+OK\r\n") {
                self.bytes.drain(..5);
            }
            if let [b'-' | b'+', ..] = self.bytes[..] {
                return Err(if self.bytes.contains(&b'\n') { ParseError::Malformed } else { ParseError::Incomplete });
            }
            self.left = length(&self.bytes, &mut self.end, b'*')?;
            self.total = Some(self.left);
        }
        while self.left > 0 && self.end < PART_BYTES {
            let first = self.entries.last().map_or(0, |(_, strings)| strings.end);
            self.strings.truncate(first);
            let (bytes, mut cursor) = (self.bytes.as_slice(), self.end);
            let pair = length(bytes, &mut cursor, b'*')?;
            let id =
                Id::parse(&bytes[string(bytes, &mut cursor)?]).filter(|_| pair == 2).ok_or(ParseError::Malformed)?;
            for _ in 0..length(bytes, &mut cursor, b'*')? {
                self.strings.push(string(bytes, &mut cursor)?);
            }
            self.entries.push((id, first..self.strings.len()));
            (self.end, self.left) = (cursor, self.left - 1);
        }
        Ok(())
    }

    fn unexpected(&self) -> Error {
        match redis::parse_redis_value(&self.bytes) {
            Ok(redis::Value::ServerError(error)) => Error::Reply(error),
            _ => Error::Unexpected("a malformed answer to XRANGE".into()),
        }
    }

    /// Whether another part of the reply follows.
    pub(super) fn has_more(&self) -> bool {
        self.left > 0
    }

    /// How many entries the whole reply has.
    pub(super) fn total(&self) -> usize {
        self.total.unwrap_or(0)
    }

    /// The mean size of this part's entries, in bytes.
    pub(super) fn entry_size(&self) -> usize {
        self.end / self.entries.len().max(1)
    }

    pub(crate) fn last_id(&self) -> Option<Id> {
        self.entries.last().map(|(id, _)| *id)
    }

    pub(crate) fn entries(&self) -> Entries<'_> {
        let mut entries = Entries::default();
        for (id, strings) in &self.entries {
            let (pairs, _) = self.strings[strings.clone()].as_chunks();
            entries
                .push(*id, pairs.iter().map(|[name, value]| (&self.bytes[name.clone()], &self.bytes[value.clone()])));
        }
        entries
    }

    pub(crate) fn for_each(&self, mut visit: impl FnMut(Id, &Fields<'_>)) {
        let mut fields = Vec::new();
        for (id, strings) in &self.entries {
            let (pairs, _) = self.strings[strings.clone()].as_chunks();
            fields.clear();
            fields.extend(pairs.iter().map(|[name, value]| (&self.bytes[name.clone()], &self.bytes[value.clone()])));
            visit(*id, &fields);
        }
    }
}

/// The number in a line such as `*3` or `$12`.
#[inline(always)]
fn length(bytes: &[u8], at: &mut usize, kind: u8) -> Result<usize, ParseError> {
    let (&first, rest) = bytes[*at..].split_first().ok_or(ParseError::Incomplete)?;
    let mut number = 0;
    for (index, byte) in rest.iter().enumerate() {
        match byte {
            b'0'..=b'9' if index < 9 => number = number * 10 + usize::from(byte - b'0'),
            b'\r' if index + 1 == rest.len() => break,
            b'\r' if first == kind => {
                *at += index + 3;
                return Ok(number);
            }
            _ => return Err(ParseError::Malformed),
        }
    }
    Err(ParseError::Incomplete)
}

#[inline]
fn string(bytes: &[u8], at: &mut usize) -> Result<Range<usize>, ParseError> {
    let length = length(bytes, at, b'$')?;
    let start = *at;
    *at += length + 2;
    if *at <= bytes.len() { Ok(start..start + length) } else { Err(ParseError::Incomplete) }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn receive_in_two(reply: &[u8], cut: usize) -> Result<String, Error> {
        let (mut page, mut seen) = (Page::default(), String::new());
        page.receive(&mut reply[..cut].chain(&reply[cut..])).await?;
        page.for_each(|id, fields| seen += &format!("{id} {fields:?};"));
        Ok(seen)
    }

    #[tokio::test]
    async fn a_large_reply_is_never_held_whole() {
        let value = "x".repeat(300_000);
        let entry = |id| format!("*2\r\n$4\r\n{id}-0\r\n*2\r\n$1\r\na\r\n$300000\r\n{value}\r\n");
        let reply = format!("*90\r\n{}", (10..100).map(entry).collect::<String>());
        let (mut source, mut page, mut ids) = (reply.as_bytes(), Page::default(), Vec::new());
        page.receive(&mut source).await.unwrap();
        loop {
            page.for_each(|id, fields| ids.extend((fields[0].1 == value.as_bytes()).then_some(id.ms)));
            if !page.has_more() {
                break;
            }
            page.receive_more(&mut source).await.unwrap();
        }
        assert_eq!(ids, Vec::from_iter(10..100));
        assert!(page.bytes.capacity() < 5 * PART_BYTES, "{}", page.bytes.capacity());
    }

    #[tokio::test]
    async fn a_reply_may_be_split_anywhere() {
        let entries = b"+OK\r\n*2\r\n*2\r\n$3\r\n1-0\r\n*2\r\n$1\r\na\r\n$2\r\n\r\n\r\n*2\r\n$3\r\n1-1\r\n*2\r\n$0\r\n\r\n$1\r\nb\r\n";
        for cut in 1..entries.len() {
            assert_eq!(receive_in_two(entries, cut).await.unwrap(), "1-0 [([97], [13, 10])];1-1 [([], [98])];");
            assert!(receive_in_two(&entries[..cut], 1).await.unwrap_err().is_transient());
        }
        let moved = b"-MOVED 1 127.0.0.1:1\r\n";
        for cut in 1..moved.len() {
            assert_eq!(receive_in_two(moved, cut).await.unwrap_err().code(), Some("MOVED"));
        }
    }
}
