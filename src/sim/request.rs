//! Splits a client's bytes into commands: arrays of bulk strings, or lines as typed into telnet.
//!
//! A request cannot nest, and a declared length reserves nothing, so memory use grows only with the bytes received.

use std::ops::Range;

use super::arguments::parse_integer;
use super::reply::Error;

const LONGEST_LINE: usize = 64 * 1024;
const UNAUTHENTICATED_WORDS: i64 = 10;
const UNAUTHENTICATED_BULK: usize = 16 * 1024;
/// A buffer that grew past this is freed when it is empty.
const KEPT_CAPACITY: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// Whether the client has not authenticated yet, and so may send only short commands.
    pub(super) unauthenticated: bool,
    pub(super) longest_bulk: usize,
}

#[derive(Default)]
pub(super) struct Requests {
    buffer: Vec<u8>,
    /// Where the unfinished command begins.
    start: usize,
    /// Where parsing continues, so that a command that comes in pieces is read once.
    position: usize,
    /// The command's words so far, counted from `start`.
    words: Vec<Range<usize>>,
    missing: usize,
}

impl Requests {
    pub(super) fn extend(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    pub(super) fn size(&self) -> usize {
        self.buffer.len() - self.start + size_of_val(self.words.as_slice())
    }

    /// Drops the commands that have been handed out, once that costs no more than reading them did.
    pub(super) fn compact(&mut self) {
        if self.start == self.buffer.len() && self.buffer.capacity() > KEPT_CAPACITY {
            *self = Self::default();
        } else if self.start * 2 >= self.buffer.len() {
            self.buffer.drain(..self.start);
            self.position -= self.start;
            self.start = 0;
        }
    }

    /// The next whole command, which has at least one word. After an error the connection is of no further use.
    pub(super) fn next(&mut self, limits: Limits) -> Result<Option<Vec<&[u8]>>, Error> {
        while self.missing == 0 && self.words.is_empty() {
            self.start = self.position;
            let progressed = match self.buffer.get(self.position) {
                None => false,
                Some(b'*') => self.read_count(limits)?,
                Some(_) => self.read_inline()?,
            };
            if !progressed {
                return Ok(None);
            }
        }
        while self.missing > 0 {
            if !self.read_bulk(limits)? {
                return Ok(None);
            }
        }
        let command = &self.buffer[self.start..];
        self.start = self.position;
        Ok(Some(self.words.drain(..).map(|word| &command[word]).collect()))
    }

    /// The line at `position`, if it has come with its line end.
    fn header(&self, what: &str) -> Result<Option<&[u8]>, Error> {
        let rest = &self.buffer[self.position..];
        match rest.iter().position(|&byte| byte == b'\r') {
            Some(end) => Ok((end + 1 < rest.len()).then(|| &rest[..end])),
            None if rest.len() > LONGEST_LINE => Err(protocol_error(&format!("too big {what} count string"))),
            None => Ok(None),
        }
    }

    fn read_count(&mut self, limits: Limits) -> Result<bool, Error> {
        let Some(line) = self.header("mbulk")? else { return Ok(false) };
        let count = parse_integer(&line[1..]).filter(|&count| count <= i32::MAX.into());
        let count = count.ok_or_else(|| protocol_error("invalid multibulk length"))?;
        if limits.unauthenticated && count > UNAUTHENTICATED_WORDS {
            return Err(protocol_error("unauthenticated multibulk length"));
        }
        self.position += line.len() + 2;
        self.missing = count.max(0) as usize;
        Ok(true)
    }

    fn read_bulk(&mut self, limits: Limits) -> Result<bool, Error> {
        let Some(line) = self.header("bulk")? else { return Ok(false) };
        let Some(digits) = line.strip_prefix(b"$") else {
            let found = &self.buffer[self.position..=self.position];
            return Err(Error::quoting("ERR Protocol error: expected '$', got '{}'", &[found]));
        };
        let length = parse_integer(digits).and_then(|length| usize::try_from(length).ok());
        let length = length.filter(|&length| length <= limits.longest_bulk);
        let length = length.ok_or_else(|| protocol_error("invalid bulk length"))?;
        if limits.unauthenticated && length > UNAUTHENTICATED_BULK {
            return Err(protocol_error("unauthenticated bulk length"));
        }
        let begin = self.position + line.len() + 2;
        if self.buffer.len() - begin < length.saturating_add(2) {
            return Ok(false);
        }
        self.words.push(begin - self.start..begin - self.start + length);
        self.position = begin + length + 2;
        self.missing -= 1;
        Ok(true)
    }

    fn read_inline(&mut self) -> Result<bool, Error> {
        let rest = &mut self.buffer[self.position..];
        let Some(end) = memchr::memchr(b'\n', rest) else {
            return if rest.len() > LONGEST_LINE { Err(protocol_error("too big inline request")) } else { Ok(false) };
        };
        let words = split_inline(&rest[..end]).ok_or_else(|| protocol_error("unbalanced quotes in request"))?;
        // Unquoting only shortens, so the words fit where the line was.
        let mut offset = 0;
        for word in words {
            let place = offset..offset + word.len();
            offset = place.end;
            rest[place.clone()].copy_from_slice(&word);
            self.words.push(place);
        }
        self.position += end + 1;
        Ok(true)
    }
}

fn protocol_error(what: &str) -> Error {
    Error::new(format!("ERR Protocol error: {what}"))
}

/// The words of an inline command, without their quotes. None if the quotes are not balanced.
pub fn split_inline(mut line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    loop {
        line = &line[line.iter().take_while(|byte| is_space(byte)).count()..];
        if line.is_empty() {
            return Some(words);
        }
        let end = line.iter().position(|byte| b" \t\r\"'".contains(byte)).unwrap_or(line.len());
        let mut word = line[..end].to_vec();
        line = &line[end..];
        if let [quote @ (b'"' | b'\''), rest @ ..] = line {
            line = unquote(*quote, rest, &mut word)?;
        }
        words.push(word);
    }
}

/// C's `isspace`, which also counts the vertical tab.
fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0b
}

/// Appends the text before the closing quote to `word`, and gives what follows.
fn unquote<'a>(quote: u8, mut text: &'a [u8], word: &mut Vec<u8>) -> Option<&'a [u8]> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    loop {
        let (byte, width) = match (quote, text) {
            (_, []) => return None,
            (b'"', [b'\\', b'x', high, low, ..]) if hex(high).and(hex(low)).is_some() => {
                ((hex(high)? * 16 + hex(low)?) as u8, 4)
            }
            (b'"', [b'\\', escaped, ..]) => {
                let known = b"nrtba".iter().position(|letter| letter == escaped);
                (known.map_or(*escaped, |index| b"\n\r\t\x08\x07"[index]), 2)
            }
            (b'\'', [b'\\', b'\'', ..]) => (b'\'', 2),
            (_, [byte, rest @ ..]) if *byte == quote => {
                return rest.first().is_none_or(is_space).then_some(rest);
            }
            (_, [byte, ..]) => (*byte, 1),
        };
        word.push(byte);
        text = &text[width..];
    }
}
