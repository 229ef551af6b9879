//! Splits the input into JSON documents: one on each line, the elements of an array, or pretty-printed text.
//!
//! Memory use depends on the largest document, not on the size of the input.

use std::io::{self, Read};
use std::sync::LazyLock;

use regex::Regex;
use sinkcheck_reference::json::{Json, Kind, MAX_DEPTH, Tape};

use super::dump::{self, Dump, Envelope, Line};
use super::error::InputError;
use super::form::{Form, TOMBSTONE};
use super::members::Problem;
use super::origin::Partition;
use super::pieces::{self, Piece, Pieces};
use super::window::{MAX_BYTES, Window};
use super::{foreign, kafka};

/// How far into a line a record's value may start.
const MAX_PREFIX: usize = 64 << 10;
/// A transaction of wal2json's format 1 that is longer than this is read one change at a time.
const LARGE_TRANSACTION: usize = 1 << 20;

/// Such a transaction, up to its list of changes.
static TRANSACTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\{\s*("(xid|nextlsn|timestamp|origin)":[^,{\[]+,\s*)*"change":\s*\["#).expect("the pattern is valid")
});
/// psql's columns `lsn` and `xid`. With `write-in-chunks` they stand before each change of a transaction.
static PSQL_COLUMNS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*[0-9A-F]+/[0-9A-F]+( *\| *\d+ *\|)?").expect("the pattern is valid"));

/// The position in a list of documents: a top-level array, or the changes of a transaction.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    AtStart,
    AfterDocument,
    AfterComma,
    InTransaction,
    AfterChanges,
}

/// Calls `visit` with each document of a file that is JSON and nothing else.
pub(super) fn each(
    source: impl Read,
    visit: &mut impl FnMut(Json<'_, '_>) -> Result<(), Problem>,
) -> Result<(), InputError> {
    split(Pieces::new(source), None, |document, _| visit(document))
}

/// Calls `visit` with each document of a change file as soon as it is complete, and with its Kafka key if it has one.
pub(super) fn each_record(
    source: impl Read + Send + 'static,
    visit: impl FnMut(Json<'_, '_>, Envelope<'_>) -> Result<(), Problem>,
) -> Result<(), InputError> {
    split(pieces::read_ahead(source)?, Some(Dump::default()), visit)
}

fn split(
    pieces: impl Iterator<Item = io::Result<Piece>>,
    dump: Option<Dump>,
    visit: impl FnMut(Json<'_, '_>, Envelope<'_>) -> Result<(), Problem>,
) -> Result<(), InputError> {
    let receiver = Receiver { visit, waiting: None, last_key: String::new() };
    let mut splitter =
        Splitter { window: Window::new(pieces), tape: Tape::default(), place: Place::Outside, dump, receiver };
    let result = splitter.run();
    splitter.receiver.waiting.map_or(result, |(_, refusal)| Err(refusal))
}

/// Passes documents on. `jq`, and a line break as the separator, make each Kafka key a document of its own.
struct Receiver<V> {
    visit: V,
    /// A document that was refused, but is not in error if the next one proves it to be a key.
    waiting: Option<(String, InputError)>,
    last_key: String,
}

impl<V: FnMut(Json<'_, '_>, Envelope<'_>) -> Result<(), Problem>> Receiver<V> {
    fn receive(&mut self, json: Json<'_, '_>, envelope: Envelope<'_>) -> Result<(), Problem> {
        let Some((waiting, _)) = &self.waiting else { return (self.visit)(json, envelope) };
        let is_key = match Form::of(json) {
            // The refusal of a foreign event says more than that of its key.
            Form::Debezium { event, .. } => {
                kafka::is_key_of(waiting, event) || foreign::debezium_event(event).is_some()
            }
            Form::Skipped(TOMBSTONE) => *waiting == self.last_key,
            _ => false,
        };
        match self.waiting.take_if(|_| is_key && envelope.key.is_none()) {
            Some((waiting, _)) => self.last_key = waiting,
            None => return Err(Problem::at(json, "the document before this one is not its key")),
        }
        (self.visit)(json, Envelope { key: Some(&self.last_key), partition: Partition::Unknown })
    }
}

struct Splitter<P, V> {
    window: Window<P>,
    tape: Tape,
    place: Place,
    /// Set if lines may hold more than JSON.
    dump: Option<Dump>,
    receiver: Receiver<V>,
}

impl<P, V> Splitter<P, V>
where
    P: Iterator<Item = io::Result<Piece>>,
    V: FnMut(Json<'_, '_>, Envelope<'_>) -> Result<(), Problem>,
{
    fn run(&mut self) -> Result<(), InputError> {
        while let Some(byte) = self.window.next_token()? {
            self.step(byte)?;
        }
        match self.place {
            Place::Outside if !self.window.is_invalid_after(0) => Ok(()),
            Place::InTransaction | Place::AfterChanges => {
                Err(self.window.error_at_end("the input ends inside a transaction"))
            }
            _ => Err(self.window.error_at_end("the input ends before the array's ]")),
        }
    }

    /// Reads what starts with `byte`.
    fn step(&mut self, byte: u8) -> Result<(), InputError> {
        self.place = match (byte, self.place) {
            (b'{', Place::Outside) => {
                return if self.document(Envelope::default(), true)? { Ok(()) } else { self.line() };
            }
            // A line of Kafka's log starts with its time in brackets.
            (b'[', Place::Outside) if self.dump.is_some() && self.window.line(1, 2)?.starts_with("20") => {
                return self.line();
            }
            (b'[', Place::Outside) => Place::AtStart,
            (_, Place::Outside) => return self.line(),
            (b']', Place::AtStart | Place::AfterDocument) | (b'}', Place::AfterChanges) => Place::Outside,
            (b',', Place::AfterDocument) => Place::AfterComma,
            (_, Place::AfterDocument) => return Err(self.window.error(0, "expected a comma or ]")),
            (_, Place::AtStart | Place::AfterComma) => {
                self.place = Place::AfterDocument;
                return self.document(Envelope::default(), false).map(drop);
            }
            (b'{', Place::InTransaction) => return self.document(Envelope::default(), false).map(drop),
            (b',', Place::InTransaction) => Place::InTransaction,
            (b']', Place::InTransaction) => Place::AfterChanges,
            (_, Place::InTransaction | Place::AfterChanges) => {
                let columns = PSQL_COLUMNS.find(self.window.line(0, 100)?).map(|columns| columns.end());
                let cause = "expected a change, or the ]} that ends the transaction";
                self.window.advance(columns.ok_or_else(|| self.window.error(0, cause))?);
                return Ok(());
            }
        };
        self.window.advance(1);
        Ok(())
    }

    /// Reads a line that does not start with a change.
    #[cold]
    fn line(&mut self) -> Result<(), InputError> {
        let Some(dump) = &mut self.dump else { return self.document(Envelope::default(), false).map(drop) };
        let line = self.window.line(0, MAX_PREFIX)?;
        let length = line.len();
        match dump.split(line) {
            Line::Status => self.window.advance(length),
            Line::Tombstone => self.visit_instead("null", length)?,
            Line::Record { key, value } => {
                let partition = dump::partition(line, key.as_ref(), value);
                let key = key.map(|key| line[key].to_owned());
                self.window.advance(value);
                self.document(Envelope { key: key.as_deref(), partition }, false)?;
            }
            Line::Refused(_) | Line::Other if self.window.follows_object() => {
                let cause = "not JSON: more text follows the document; in a dump, print each record's value last";
                return Err(self.window.error(0, cause));
            }
            Line::Refused(cause) => return Err(self.window.error(0, cause)),
            Line::Other if self.window.is_invalid_after(length) => return Err(self.window.error_at_end("not JSON")),
            Line::Other => drop(self.document(Envelope::default(), false)?),
        }
        Ok(())
    }

    /// Visits the document that starts here. With `may_be_key`, it returns false instead for one that may be a Kafka key.
    fn document(&mut self, envelope: Envelope<'_>, may_be_key: bool) -> Result<bool, InputError> {
        loop {
            let rest = self.window.rest();
            let read = match self.window.parsed() {
                Some(json) => Ok(json),
                None => self.tape.read_first(rest, MAX_DEPTH),
            };
            let error = match read {
                Ok(json) if json.end() <= MAX_BYTES => {
                    let ends_line = matches!(rest.as_bytes().get(json.end()), Some(b'\n' | b'\r'));
                    if may_be_key && !ends_line && matches!(Form::of(json), Form::Unknown) {
                        return Ok(false);
                    }
                    if let Err(problem) = self.receiver.receive(json, envelope) {
                        let refusal = self.window.error(problem.at, problem.cause);
                        let may_wait = self.dump.is_some() && envelope.key.is_none() && self.receiver.waiting.is_none();
                        if !(may_wait && is_unknown_object(json)) {
                            return Err(refusal);
                        }
                        self.receiver.waiting = Some((json.raw().to_owned(), refusal));
                    }
                    self.window.advance(json.end());
                    return Ok(true);
                }
                Ok(_) => None,
                Err(error) => Some(error).filter(|error| self.window.can_quote(error.at)),
            };
            if let Some(start) = self.transaction_to_split(error.is_some()) {
                let (empty, length) = (format!("{start}]}}"), start.len());
                self.place = Place::InTransaction;
                return self.visit_instead(&empty, length).map(|()| true);
            }
            match error {
                Some(error) if self.dump.is_some() && is_folded_by_psql(rest.split_at(error.at)) => {
                    self.window.blank_table_borders(error.at)?;
                }
                Some(error) => return Err(self.window.syntax_error(error)),
                None if rest.len() > MAX_BYTES => {
                    let cause = format!("the document is longer than the limit of {} MiB", MAX_BYTES >> 20);
                    return Err(self.window.error(0, cause));
                }
                None if self.window.has_ended() => {
                    let line = self.window.line_number();
                    let cause = format!("the input ends inside the document that starts on line {line}");
                    return Err(self.window.error_at_end(&cause));
                }
                None => self.window.fill_document()?,
            }
        }
    }

    /// The start of a transaction that cannot be read as one document, up to its list of changes.
    fn transaction_to_split(&self, has_error: bool) -> Option<&str> {
        let rest = self.window.rest();
        let may_split = self.dump.is_some() && self.place == Place::Outside;
        let start = (may_split && (has_error || rest.len() > LARGE_TRANSACTION)).then(|| TRANSACTION.find(rest))??;
        (!has_error || PSQL_COLUMNS.is_match(&rest[start.end()..])).then_some(start.as_str())
    }

    /// Visits `json` in place of the next `length` bytes.
    fn visit_instead(&mut self, json: &str, length: usize) -> Result<(), InputError> {
        let json = self.tape.read(json).map_err(|error| self.window.error(0, format!("not JSON: {}", error.cause)))?;
        self.receiver
            .receive(json, Envelope::default())
            .map_err(|problem| self.window.error(problem.at.min(length), problem.cause))?;
        self.window.advance(length);
        Ok(())
    }
}

fn is_unknown_object(json: Json<'_, '_>) -> bool {
    json.kind() == Kind::Object && matches!(Form::of(json), Form::Unknown) && foreign::object(json).is_none()
}

/// Whether a syntax error is the `+` with which psql ends the first line of a pretty-printed value.
fn is_folded_by_psql((read, unread): (&str, &str)) -> bool {
    read.trim_end_matches(' ') == "{" && (unread.starts_with("+\n") || unread.starts_with("+\r"))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::super::pieces::CHUNK;
    use super::*;

    /// Returns a few bytes for each read, because a pipe may split the input anywhere.
    struct SlowPipe(io::Cursor<Vec<u8>>, usize);

    impl Read for SlowPipe {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..self.1])
        }
    }

    #[rstest]
    #[case("{\"a\":\"é\\\"}😀\"}\r\n\r\nnull{}", r#"{"a":"é\"}😀"}|null|{}|"#)]
    #[case("\u{feff}[ {\"a\":[1]},\n{} ] [] \u{feff}[true]", r#"{"a":[1]}|{}|true|"#)]
    #[case("{}\n{\"é\":1\n{}", "{}|line 2, column 7: the line ends inside its document: expected a comma or }")]
    #[case("{}\n\n  {\"é\":x}", "{}|line 3, column 8: not JSON: expected a value, at `x}`")]
    #[case("{\n\"a\":1\n", "line 2, column 6: the input ends inside the document that starts on line 1")]
    #[case("[{},", "{}|line 1, column 5: the input ends before the array's ]")]
    #[case("[{\"a\":\"{}\",\"b\":{\"c\":1}},{\"d\":{}}]", r#"{"a":"{}","b":{"c":1}}|{"d":{}}|"#)]
    #[case("[{} {}]", "{}|line 1, column 5: expected a comma or ]")]
    fn the_result_depends_on_neither_the_encoding_nor_the_size_of_reads(#[case] input: &str, #[case] expected: &str) {
        let with_bom = format!("\u{feff}{}", input.trim_start_matches('\u{feff}'));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| with_bom.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for bytes in [input.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            for size in [1, 2, 3, 5, 13, 1000] {
                let pipe = SlowPipe(io::Cursor::new(bytes.clone()), size);
                assert_eq!(seen(Pieces::new(pipe)), expected, "{size} bytes at a time");
                let pipe = SlowPipe(io::Cursor::new(bytes.clone()), size);
                assert_eq!(seen(pieces::read_ahead(pipe).unwrap()), expected, "{size} bytes at a time, read ahead");
            }
        }
    }

    fn seen(pieces: impl Iterator<Item = io::Result<Piece>>) -> String {
        let mut seen = String::new();
        let result = split(pieces, None, |json, _| {
            seen.extend([json.raw(), "|"]);
            Ok(())
        });
        seen.extend(result.err().map(|error| error.to_string()));
        seen
    }

    #[test]
    fn a_large_document_is_visited_before_the_next_read() {
        let document = format!("{{\"a\":\"{}\"}}\n", "x".repeat(5 * CHUNK));
        let mut source = document.as_bytes().chain(&b"{}"[..]);
        each(&mut source, &mut |json: Json<'_, '_>| Err(Problem::at(json, "stop"))).unwrap_err();
        assert_eq!(source.into_inner(), (&b""[..], &b"{}"[..]));
    }

    #[rstest]
    #[case(b"{\"a\":\"", b'x', "longer than the limit of 64 MiB")]
    #[case(b"{\"a\":", b'[', "nests deeper than 300 levels")]
    #[case(b"{\"a\":\"", 0xe9, "line 1, column 7: this is not UTF-8")]
    #[case(b"{\0\"\0", 0, "line 1, column 2: not JSON: this is a zero byte; if the file is UTF-16")]
    fn an_endless_document_is_refused(#[case] start: &[u8], #[case] byte: u8, #[case] expected: &str) {
        let message = each(start.chain(std::io::repeat(byte)), &mut |_: Json<'_, '_>| Ok(())).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
