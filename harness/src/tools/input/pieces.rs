//! The input as pieces of text. For a file of changes, another thread reads and parses each piece ahead of its use.
//!
//! That thread knows nothing of the input's form: it parses each object that it finds. The splitter takes such an object if a
//! document starts there, and parses the document itself if not. So reading ahead changes only the speed.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::mpsc;

use sinkcheck_reference::json::{Json, Tape};

use crate::system::encoding::{InvalidText, TextDecoder};

pub(super) const CHUNK: usize = 128 << 10;
/// How many pieces may wait for the splitter.
const MAX_WAITING: usize = 4;

/// What one read gave.
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) is_last: bool,
    /// Set if reading stopped at bytes that are not text.
    pub(super) invalid: Option<InvalidText>,
    pub(super) objects: Objects,
}

/// The objects of a piece that are parsed already.
#[derive(Default)]
pub(super) struct Objects {
    tape: Tape,
    /// For each object, its offset in the piece and its index on the tape.
    starts: VecDeque<(usize, usize)>,
    piece_length: usize,
}

impl Piece {
    /// An object that goes on in the next piece is moved to `unfinished`, so that it is parsed ahead too. One that is
    /// longer than a piece is left to the splitter.
    fn parse(mut self, unfinished: &mut String) -> Self {
        self.text.insert_str(0, unfinished);
        unfinished.clear();
        let mut tape = Tape::for_bytes(self.text.len());
        let mut starts = VecDeque::new();
        let mut at = 0;
        while let Some(skipped) = memchr::memchr(b'{', &self.text.as_bytes()[at..]) {
            at += skipped;
            match tape.append(&self.text[at..]) {
                Ok((index, length)) => {
                    starts.push_back((at, index));
                    at += length;
                }
                Err(error) if at + error.at == self.text.len() && at > 0 && !self.is_last => {
                    *unfinished = self.text.split_off(at);
                }
                Err(error) => at += error.at.max(1),
            }
        }
        Self { objects: Objects { tape, starts, piece_length: self.text.len() }, ..self }
    }
}

impl Objects {
    /// Forgets the objects that start before `rest`, which ends where the piece does.
    pub(super) fn skip_to(&mut self, rest: &str) {
        while self.starts.front().is_some_and(|(start, _)| start + rest.len() < self.piece_length) {
            self.starts.pop_front();
        }
    }

    /// The next object, if `rest` starts with it.
    pub(super) fn first_of<'a>(&self, rest: &'a str) -> Option<Json<'_, 'a>> {
        let (start, index) = *self.starts.front()?;
        (start + rest.len() == self.piece_length).then(|| self.tape.get(index, rest))
    }
}

/// Reads each piece when it is asked for.
pub(super) struct Pieces<R> {
    source: R,
    decoder: TextDecoder,
    chunk: Vec<u8>,
    has_ended: bool,
}

impl<R: Read> Pieces<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source, decoder: TextDecoder::new(), chunk: vec![0; CHUNK], has_ended: false }
    }

    fn read(&mut self) -> io::Result<Piece> {
        let length = loop {
            match self.source.read(&mut self.chunk) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                length => break length?,
            }
        };
        let mut text = String::new();
        let invalid = self.decoder.append(&self.chunk[..length], length == 0, &mut text).err();
        Ok(Piece { text, is_last: length == 0 || invalid.is_some(), invalid, objects: Objects::default() })
    }
}

impl<R: Read> Iterator for Pieces<R> {
    type Item = io::Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let piece = self.read();
        self.has_ended = piece.as_ref().ok().is_none_or(|piece| piece.is_last);
        Some(piece)
    }
}

/// The thread is never joined, because after an error in the input it may be waiting for more.
pub(super) fn read_ahead(source: impl Read + Send + 'static) -> io::Result<mpsc::IntoIter<io::Result<Piece>>> {
    let (sender, receiver) = mpsc::sync_channel(MAX_WAITING);
    std::thread::Builder::new().name("read-ahead".into()).spawn(move || {
        let mut unfinished = String::new();
        for piece in Pieces::new(source) {
            if sender.send(piece.map(|piece| piece.parse(&mut unfinished))).is_err() {
                break;
            }
        }
    })?;
    Ok(receiver.into_iter())
}
