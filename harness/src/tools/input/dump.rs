//! Lines that hold more than JSON, as `kafka-console-consumer`, `kcat`, `rpk` and `psql` print them.
//!
//! Users choose the fields and separators of those tools, so none is assumed. A record's value is the first object of a
//! known form on its line, and its key is the object before that.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use sinkcheck_reference::json::{MAX_DEPTH, Tape};

use super::foreign;
use super::form::Form;
use super::origin::Partition;

/// What the tools print beside the records. Their errors are not here, because a dump with one may be incomplete.
static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        // kafka-console-consumer, whose `--timeout-ms` ends with an exception.
        r"Processed a total of \d+ messages",
        r"\[[\d :,.-]+\] (INFO|WARN|ERROR Error processing message, terminating consumer process).*",
        r"org\.apache\.kafka\.common\.errors\.TimeoutException|kafka\.consumer\.ConsumerTimeoutException",
        r"at [\w.$/]+\([\w. :]+\)",
        r"(Option --\S+ is deprecated|The consumer rebalance protocol|SLF4J|Defaulted container).*",
        // The `watch-topic` command of Debezium's image.
        r"(WARNING: Using default |Using [A-Z_]+=|Contents of topic ).*",
        // kcat, and the log of its library.
        r"% (Reached end of topic|Auto-selecting|Waiting for group|Group ).*|%[3-7]\|\d+\.\d+\|.*",
        // psql's heading, rules and footer, and its expanded display.
        r"((lsn|location|xid) *\| *)*data|-{3,}[-+]*|\(\d+ \w+\)|SET|Time: [\d.,]+ ms.*",
        r"-\[ RECORD \d+ \][-+]*|(lsn|location|xid) *\| *[0-9A-F/]+",
        "",
    ];
    Regex::new(&format!(r"^(\^C)?({})\s*$", patterns.join("|"))).expect("the patterns are valid")
});

/// A tombstone with no JSON key, in the forms that cannot be a row of a table.
static TOMBSTONE: LazyLock<Regex> = LazyLock::new(|| {
    let labelled = r"((CreateTime|LogAppendTime|Partition|Offset):\d|NO_TIMESTAMP|NO_HEADERS).*";
    Regex::new(&format!(r"^({labelled}|(null|NULL|\d+)\W+)?(null|NULL) *$")).expect("the pattern is valid")
});

/// The partition as `kafka-console-consumer` prints it, or as a format of `kcat` or `rpk` labels it.
static PARTITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\bpartition\W{0,3}(\d+)").expect("the pattern is valid"));

/// What a dump says about the Kafka record whose value a document is.
#[derive(Clone, Copy, Default)]
pub(super) struct Envelope<'a> {
    pub(super) key: Option<&'a str>,
    pub(super) partition: Partition,
}

/// The partition that a line names before its key, or else before its value.
pub(super) fn partition(line: &str, key: Option<&Range<usize>>, value: usize) -> Partition {
    let labels = &line[..key.map_or(value, |key| key.start)];
    let number = PARTITION.captures(labels).and_then(|found| found[1].parse().ok());
    number.map_or(Partition::Unknown, Partition::Number)
}

#[derive(Debug, PartialEq)]
pub(super) enum Line {
    Status,
    Tombstone,
    /// The value starts at this offset, and may go on in later lines.
    Record {
        key: Option<Range<usize>>,
        value: usize,
    },
    Refused(String),
    /// Not a line of any of the tools.
    Other,
}

#[derive(Default)]
pub(super) struct Dump {
    tape: Tape,
    /// The character before the value of the last Debezium event. `kcat` prints a tombstone as nothing after it.
    separator: Option<char>,
}

impl Dump {
    pub(super) fn split(&mut self, line: &str) -> Line {
        if !line.contains("{\"") && STATUS.is_match(line) {
            return Line::Status;
        }
        if let Some(cause) = foreign::text(line) {
            return Line::Refused(cause);
        }
        let (mut at, mut key, mut is_foreign) = (0, None::<Range<usize>>, false);
        while let Some(start) = line[at..].find(['{', '}']).map(|offset| at + offset) {
            // A stray brace is the end of a record that lost its start.
            if line[start..].starts_with('}') {
                return Line::Other;
            }
            // Kafka Connect's StringConverter writes a key as `Struct{id=7}`.
            if let (true, Some(length)) = (line[..start].ends_with("Struct"), line[start..].find('}')) {
                at = start + length + 1;
                key = Some(start - "Struct".len()..at);
                continue;
            }
            let Ok(json) = self.tape.read_first(&line[start..], MAX_DEPTH) else {
                return Line::Record { key, value: start };
            };
            match Form::of(json) {
                Form::Unknown => (at, is_foreign) = (start + json.end(), foreign::object(json).is_some()),
                Form::Protocol | Form::Short => return Line::Other,
                form => {
                    if let Form::Debezium { .. } = form {
                        self.separator = line[..start].chars().next_back();
                    }
                    return Line::Record { key, value: start };
                }
            }
            key = Some(start..at);
        }
        match key {
            Some(key) if is_foreign || !self.is_null_after_key(&line[at..]) => {
                Line::Record { key: None, value: key.start }
            }
            Some(_) => Line::Tombstone,
            None if TOMBSTONE.is_match(line) || self.ends_with_separator(without_null(line)) => Line::Tombstone,
            None => foreign::table(line).map_or(Line::Other, Line::Refused),
        }
    }

    fn is_null_after_key(&self, tail: &str) -> bool {
        let separator = without_null(tail);
        // Before the first event, a space or a comma after an object is more likely to follow a row than a key.
        let is_certain = separator != tail || matches!(tail, "\t" | ":" | "|") || self.ends_with_separator(tail);
        is_certain && !separator.contains(char::is_alphanumeric)
    }

    fn ends_with_separator(&self, text: &str) -> bool {
        self.separator.is_some_and(|separator| text.ends_with(separator))
    }
}

fn without_null(text: &str) -> &str {
    text.trim_end().strip_suffix("null").or(text.trim_end().strip_suffix("NULL")).unwrap_or(text)
}
