//! One reply to `XRANGE`, read in place: a general RESP parser would allocate for each name and value.

use std::fmt;
use std::ops::Range;

use sinkcheck_reference::connection::Error;
use tokio::io::{AsyncRead, AsyncReadExt};

/// An entry's id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Id {
    pub(crate) ms: u64,
    pub(crate) sequence: u64,
}

impl Id {
    fn parse(bytes: &[u8]) -> Option<Self> {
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

pub(super) type Fields<'a> = [(&'a [u8], &'a [u8])];

#[derive(Default)]
pub(super) struct Page {
    bytes: Vec<u8>,
    /// Each name and value, as a range of `bytes`.
    strings: Vec<Range<usize>>,
    /// Each entry, as a range of `strings`.
    entries: Vec<(Id, Range<usize>)>,
}

enum Halt {
    Incomplete,
    Malformed,
}

impl Page {
    /// Reads the reply to the one command that is outstanding.
    pub(super) async fn receive(&mut self, source: &mut (impl AsyncRead + Unpin)) -> Result<(), Error> {
        self.bytes.clear();
        self.strings.clear();
        self.entries.clear();
        let (mut at, mut count) = (0, None);
        loop {
            self.bytes.reserve(1 << 16);
            match source.read_buf(&mut self.bytes).await {
                Ok(0) => return Err(Error::Lost("the server closed the connection".into())),
                Err(error) => return Err(Error::Lost(format!("the connection to Redis was lost: {error}"))),
                Ok(_) => {}
            }
            // The answer to ASKING.
            if at == 0 && self.bytes.starts_with(b"+OK\r\n") {
                self.bytes.drain(..5);
            }
            match self.parse(&mut at, &mut count) {
                Ok(()) => return Ok(()),
                Err(Halt::Malformed) => return Err(self.unexpected()),
                Err(Halt::Incomplete) => {}
            }
        }
    }

    /// Goes on from the first entry that was not whole.
    fn parse(&mut self, at: &mut usize, count: &mut Option<usize>) -> Result<(), Halt> {
        if let [b'-' | b'+', ..] = self.bytes[..] {
            return Err(if self.bytes.contains(&b'\n') { Halt::Malformed } else { Halt::Incomplete });
        }
        let count = match count {
            Some(count) => *count,
            None => *count.insert(length(&self.bytes, at, b'*')?),
        };
        while self.entries.len() < count {
            let first = self.entries.last().map_or(0, |(_, strings)| strings.end);
            self.strings.truncate(first);
            let (bytes, mut cursor) = (self.bytes.as_slice(), *at);
            let pair = length(bytes, &mut cursor, b'*')?;
            let id = Id::parse(&bytes[string(bytes, &mut cursor)?]).filter(|_| pair == 2).ok_or(Halt::Malformed)?;
            for _ in 0..length(bytes, &mut cursor, b'*')? {
                self.strings.push(string(bytes, &mut cursor)?);
            }
            self.entries.push((id, first..self.strings.len()));
            *at = cursor;
        }
        Ok(())
    }

    fn unexpected(&self) -> Error {
        match redis::parse_redis_value(&self.bytes) {
            Ok(redis::Value::ServerError(error)) => Error::Reply(error),
            _ => Error::Unexpected("a malformed answer to XRANGE".into()),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn last_id(&self) -> Option<Id> {
        self.entries.last().map(|(id, _)| *id)
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(Id, &Fields<'_>)) {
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
fn length(bytes: &[u8], at: &mut usize, kind: u8) -> Result<usize, Halt> {
    let (&first, rest) = bytes[*at..].split_first().ok_or(Halt::Incomplete)?;
    let mut number = 0;
    for (index, byte) in rest.iter().enumerate() {
        match byte {
            b'0'..=b'9' if index < 9 => number = number * 10 + usize::from(byte - b'0'),
            b'\r' if index + 1 == rest.len() => break,
            b'\r' if first == kind => {
                *at += index + 3;
                return Ok(number);
            }
            _ => return Err(Halt::Malformed),
        }
    }
    Err(Halt::Incomplete)
}

#[inline]
fn string(bytes: &[u8], at: &mut usize) -> Result<Range<usize>, Halt> {
    let length = length(bytes, at, b'$')?;
    let start = *at;
    *at += length + 2;
    if *at <= bytes.len() { Ok(start..start + length) } else { Err(Halt::Incomplete) }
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
    async fn a_reply_may_be_cut_anywhere() {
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
