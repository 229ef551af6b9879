//! The part of the input that is in memory, as text, and the line and column of an error in it.

use std::io;

use sinkcheck_reference::json::{Cause, Json, MAX_DEPTH, SyntaxError};

use super::error::InputError;
use super::foreign;
use super::pieces::{CHUNK, Objects, Piece};
use crate::model::escape::printable;
use crate::system::encoding::InvalidText;

/// The limit of one document.
pub(super) const MAX_BYTES: usize = 64 << 20;
/// How much of the text after a syntax error the message shows.
const QUOTED_CHARACTERS: usize = 20;

pub(super) struct Window<P> {
    pieces: P,
    text: String,
    /// Those of the last piece.
    objects: Objects,
    /// The text before this offset has been read.
    at: usize,
    /// The line and column at which `text` starts, both counted from zero.
    origin: (u64, usize),
    ended: bool,
    /// Set if reading stopped at bytes that are not text.
    invalid: Option<InvalidText>,
}

impl<P: Iterator<Item = io::Result<Piece>>> Window<P> {
    pub(super) fn new(pieces: P) -> Self {
        let objects = Objects::default();
        Self { pieces, text: String::new(), objects, at: 0, origin: (0, 0), ended: false, invalid: None }
    }

    pub(super) fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    /// The object that starts here, if it has been parsed ahead.
    pub(super) fn parsed(&self) -> Option<Json<'_, '_>> {
        self.objects.first_of(self.rest())
    }

    pub(super) fn next_token(&mut self) -> Result<Option<u8>, InputError> {
        loop {
            // In concatenated files, each one may start with a BOM or end with Ctrl-Z.
            let rest = self.rest().trim_start_matches([' ', '\t', '\n', '\r', '\u{feff}', '\u{1a}']);
            let (first, left) = (rest.bytes().next(), rest.len());
            self.advance(self.rest().len() - left);
            if first.is_some() || self.ended {
                return Ok(first);
            }
            self.fill()?;
        }
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.at += length;
        self.objects.skip_to(&self.text[self.at..]);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended
    }

    /// Whether the bytes that follow the next `length` are not text.
    pub(super) fn is_invalid_after(&self, length: usize) -> bool {
        self.invalid.is_some() && self.rest().len() == length
    }

    /// Whether an object has ended just before, on this line.
    pub(super) fn follows_object(&self) -> bool {
        self.text[..self.at].trim_end_matches([' ', '\t']).ends_with('}')
    }

    pub(super) fn line_number(&self) -> u64 {
        position_after(self.origin, &self.text[..self.at]).0 + 1
    }

    /// Waits for the line that goes on at `offset`, and returns about `limit` bytes of it at most, without its end.
    pub(super) fn line(&mut self, offset: usize, limit: usize) -> Result<&str, InputError> {
        let mut searched = 0;
        let length = loop {
            let line = &self.rest().as_bytes()[offset..];
            let line = &line[..line.len().min(limit)];
            match memchr::memchr2(b'\n', b'\r', &line[searched..]) {
                Some(end) => break searched + end,
                None if self.ended || line.len() == limit => break line.len(),
                None => searched = line.len(),
            }
            self.fill()?;
        };
        let line = &self.rest()[offset..];
        Ok(&line[..(length..).find(|end| line.is_char_boundary(*end)).unwrap_or(length)])
    }

    /// In an aligned table, psql ends each line of a value but the last with `+`, and starts the next with the borders of
    /// the empty columns. This replaces them with spaces, from the `+` at `plus` on.
    pub(super) fn blank_table_borders(&mut self, mut plus: usize) -> Result<(), InputError> {
        while plus < MAX_BYTES {
            self.blank(plus, 1);
            let mut start = plus + 1;
            while self.line(start, 1)?.is_empty() && start < self.rest().len().min(MAX_BYTES) {
                start += 1;
            }
            let line = self.line(start, MAX_BYTES)?;
            let (borders, goes_on) = (line.len() - line.trim_start_matches([' ', '|']).len(), line.ends_with('+'));
            plus = start + line.len() - 1;
            self.blank(start, borders);
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    fn blank(&mut self, offset: usize, length: usize) {
        self.objects = Objects::default();
        self.text.replace_range(self.at + offset..self.at + offset + length, &" ".repeat(length));
    }

    /// Whether the text at this offset has arrived as far as an error message quotes it.
    pub(super) fn can_quote(&self, offset: usize) -> bool {
        let unread = &self.rest()[offset..];
        !unread.is_empty() && (self.ended || unread.chars().nth(QUOTED_CHARACTERS).is_some() || unread.contains('\n'))
    }

    /// Reads until the document may be complete. Parsing a large document again after every read would take quadratic
    /// time, so this waits until the text has doubled or ends like a document.
    pub(super) fn fill_document(&mut self) -> Result<(), InputError> {
        let enough = MAX_BYTES.min(2 * self.rest().len());
        loop {
            self.fill()?;
            let rest = self.rest();
            let ends_as_document = matches!(rest.as_bytes(), [.., b'}'] | [.., b'}', b'\n'] | [.., b'}', b'\r', b'\n']);
            if self.ended || enough <= 2 * CHUNK || rest.len() > enough || ends_as_document {
                return Ok(());
            }
        }
    }

    /// Drops the text that has been read, and appends what the source has ready.
    fn fill(&mut self) -> Result<(), InputError> {
        if self.ended {
            return Ok(());
        }
        self.origin = position_after(self.origin, &self.text[..self.at]);
        self.text.drain(..std::mem::take(&mut self.at));
        let piece = self.pieces.next().ok_or_else(|| io::Error::other("the thread that reads the input stopped"))??;
        self.text.push_str(&piece.text);
        self.objects = piece.objects;
        self.invalid = piece.invalid;
        self.ended = piece.is_last;
        Ok(())
    }

    pub(super) fn error(&self, offset: usize, cause: impl Into<String>) -> InputError {
        let (lines, characters) = position_after(self.origin, &self.text[..self.at + offset]);
        InputError::At { line: lines + 1, column: characters + 1, cause: cause.into() }
    }

    pub(super) fn syntax_error(&self, error: SyntaxError) -> InputError {
        let (read, unread) = self.rest().split_at(error.at);
        // The parser notices a truncated line only at the start of the next line.
        if read.ends_with('\n') && unread.starts_with('{') && !read.trim_end().contains('\n') {
            return self.error(read.trim_end().len(), format!("the line ends inside its document: {}", error.cause));
        }
        if let Some(cause) = foreign::unescaped_type(read, unread) {
            return self.error(error.at, cause);
        }
        match error.cause {
            Cause::TooDeep => self.error(error.at, format!("the JSON nests deeper than {MAX_DEPTH} levels")),
            _ if unread.starts_with('\0') => self.error(
                error.at,
                "not JSON: this is a zero byte; if the file is UTF-16, save it with a BOM or as UTF-8",
            ),
            cause => {
                let found: String = unread
                    .chars()
                    .take_while(|character| !matches!(character, '\n' | '\r'))
                    .take(QUOTED_CHARACTERS)
                    .collect();
                let place =
                    if found.is_empty() { "the end of the line".into() } else { format!("`{}`", printable(&found)) };
                self.error(error.at, format!("not JSON: {cause}, at {place}"))
            }
        }
    }

    pub(super) fn error_at_end(&self, cause: &str) -> InputError {
        match self.invalid {
            Some(invalid) => {
                // `kcat -J` escapes the zero bytes of a binary value, but not the others.
                let binary = self.rest().contains(r#":"\u0000\u0000"#).then(|| foreign::text("\0\0")).flatten();
                self.error(self.rest().len(), binary.unwrap_or_else(|| invalid.to_string()))
            }
            None => self.error(self.rest().trim_end().len(), cause),
        }
    }
}

/// The line and column after `text`, given those at its start.
fn position_after((lines, characters): (u64, usize), text: &str) -> (u64, usize) {
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
    match text.rsplit_once('\n') {
        Some((_, last)) => (lines + breaks, last.chars().count()),
        None => (lines, characters + text.chars().count()),
    }
}
