//! Reading the stream commands that the tap recorded, and the steps that check their arguments.

use std::borrow::Cow;

use bytes::Bytes;

use crate::contracts::cloudevents::scenario::Fields;
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::tap::Command;

/// An argument as text. It is empty if the command is shorter.
pub(super) fn word(command: &Command, position: usize) -> Cow<'_, str> {
    command.args.get(position).map(|arg| String::from_utf8_lossy(arg)).unwrap_or_default()
}

pub(super) fn publishes(command: &Command) -> bool {
    command.is("XADD") || command.is("PUBLISH")
}

/// A failure that quotes the command.
pub(super) fn broken_by(command: &Command, rule: &'static str, what: &str) -> Stop {
    Stop::broke(rule, format!("{what}: {}", excerpt(&command.shown(), 300)))
}

pub(super) struct Xadd {
    /// Everything between the key and the id, in upper case and with `=` added if there is no operator.
    pub(super) trim: String,
    pub(super) id: String,
    pub(super) fields: Fields,
}

impl Xadd {
    pub(super) fn read(command: &Command) -> Self {
        let mut at = 2;
        let mut trim = Vec::new();
        while let Some(option) = word_among(command, at, &["MAXLEN", "MINID", "LIMIT", "NOMKSTREAM"]) {
            trim.push(option.to_owned());
            at += 1;
            if matches!(option, "MAXLEN" | "MINID") {
                let operator = word_among(command, at, &["~", "="]);
                if operator.is_some() {
                    at += 1;
                }
                trim.push(operator.unwrap_or("=").to_owned());
            }
            if option != "NOMKSTREAM" {
                trim.push(word(command, at).into_owned());
                at += 1;
            }
        }
        let pairs = command.args.get(at + 1..).unwrap_or_default().chunks_exact(2);
        let fields = pairs.map(|pair| (pair[0].to_vec(), pair[1].to_vec())).collect();
        Self { trim: trim.join(" "), id: word(command, at).into_owned(), fields }
    }
}

fn word_among(command: &Command, position: usize, words: &[&'static str]) -> Option<&'static str> {
    words.iter().copied().find(|word| command.arg_is(position, word))
}

/// An `XREAD` or `XREADGROUP`.
pub(super) struct StreamRead<'a> {
    count: Option<Cow<'a, str>>,
    ids: &'a [Bytes],
}

impl<'a> StreamRead<'a> {
    pub(super) fn of(command: &'a Command) -> Option<Self> {
        let first_option = if command.is("XREAD") {
            1
        } else if command.is("XREADGROUP") {
            4
        } else {
            return None;
        };
        let streams = (first_option..command.args.len()).find(|at| command.arg_is(*at, "STREAMS"))?;
        let count = (first_option..streams).find(|at| command.arg_is(*at, "COUNT")).map(|at| word(command, at + 1));
        let keys_and_ids = &command.args[streams + 1..];
        Some(Self { count, ids: &keys_and_ids[keys_and_ids.len() / 2..] })
    }

    pub(super) fn asks_for(&self, id: &str) -> bool {
        self.ids.iter().any(|asked| asked == id)
    }
}

pub(crate) fn check_trim_clause(commands: &[Command], expected: &str) -> Result<(), Stop> {
    require!(commands.iter().any(|command| command.is("XADD")), "the client sent no XADD");
    for command in commands {
        if command.is("XADD") && Xadd::read(command).trim != expected {
            return Err(broken_by(command, "CEA-3", &format!("the trim clause is not {}", quote(expected))));
        }
    }
    Ok(())
}

/// Checks the reads for new entries, and not those of a consumer's pending entries or of the last entry (`+`).
pub(crate) fn check_read_count(commands: &[Command], expected: usize) -> Result<(), Stop> {
    let expected = expected.to_string();
    let mut has_read = false;
    for command in commands {
        let Some(read) = StreamRead::of(command) else { continue };
        let is_for_new_entries = read.asks_for(">") || (command.is("XREAD") && !read.asks_for("+"));
        if !is_for_new_entries {
            continue;
        }
        if read.count.as_deref() != Some(&expected) {
            return Err(broken_by(command, "CER-7", &format!("a read's COUNT is not {expected}")));
        }
        has_read = true;
    }
    require!(has_read, "the client sent no XREAD or XREADGROUP");
    Ok(())
}
