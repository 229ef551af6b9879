//! The vocabulary.

use serde_json::{Map, Value};

use super::notification::{self, parse, parse_json};
use crate::contract::Problem;
use crate::contract::shared::faults::{error_reply, string_key_step};
use crate::contract::vocabulary::{Args, Definition, given, then, when};
use crate::model::unescape::read_text;
use crate::model::wording::unknown;
use crate::tap::Effect;

const SETTINGS: [&str; 9] =
    ["mode", "type", "destination", "default", "bin", "transforms", "bins", "format", "metadata-key"];

pub(crate) enum Action {
    Settings(Map<String, Value>),
    StoreString(String),
    Notify(Vec<Value>),
    Slow,
    Refuse(Effect),
    Cut(usize),
    Recover,
    Refused(String),
    NothingSent,
    Failed,
    Records(Destination, Vec<u8>, RecordMatch),
    Member { message: usize, pointer: String, value: Value },
    Newest { is_write: bool, generation: u64 },
    Golden,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Destination {
    pub(super) is_topic: bool,
    pub(super) name: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RecordMatch {
    All,
    End,
    /// In order, with repeats allowed, unless the delivery has failed.
    UnlessFailed,
}

pub(super) fn all() -> Vec<Definition<Action>> {
    vec![
        given(
            "the settings",
            "A table of names and values; an empty cell leaves one out. `bins` and `transforms` are JSON lists.",
            settings,
        ),
        string_key_step(|args| Ok(Action::StoreString(args.string()?))),
        when(
            "the database notifies",
            "One `notify`, with a row for each notification. The columns, all optional: msg, record (a number that \
             selects a digest), namespace, set, gen, exp, lut, durable, and as JSON userKey and bins, where \
             {\"$blob\": Base64} and {\"$geojson\": object} are those types.",
            |args| Ok(Action::Notify(notification::read(args.table()?)?)),
        ),
        when(
            "Redis is slow to take the next message",
            "The message is delayed briefly, and `notify` must not be answered during the delay.",
            |_| Ok(Action::Slow),
        ),
        when("Redis answers every message with {string}", "An error reply, until Redis recovers.", |args| {
            Ok(Action::Refuse(error_reply(&args.string()?)))
        }),
        when("the connection is cut before message {int}", "Counted from now.", |args| {
            Ok(Action::Cut(args.int_in(1..=10_000)?))
        }),
        when("Redis recovers", "Ends every fault.", |_| Ok(Action::Recover)),
        then(
            "the router is refused, with the name {string}",
            "`open` fails, and the error contains this name, in any letter case. A name of 1 or 2 characters must be a whole word.",
            |args| {
                let name = Some(args.string()?).filter(|name| !name.trim().is_empty());
                Ok(Action::Refused(name.ok_or("the name must not be empty")?))
            },
        ),
        then("nothing has been sent", "No queue or topic has received a message.", |_| Ok(Action::NothingSent)),
        then("the delivery fails", "Otherwise each `notify` must succeed.", |_| Ok(Action::Failed)),
        then(
            "the {word} {string} has the record(s) {text}",
            "A queue or topic has received exactly these messages, in order.",
            |args| records(args, RecordMatch::All),
        ),
        then("the {word} {string} ends with the record(s) {text}", "Earlier messages are not checked.", |args| {
            records(args, RecordMatch::End)
        }),
        then(
            "either the delivery fails or the {word} {string} has the record(s) {text}",
            "In order, perhaps with repeats.",
            |args| records(args, RecordMatch::UnlessFailed),
        ),
        then(
            "message {int} is",
            "A text block of JSON, compared by value. Messages are counted as the golden page lists them.",
            |args| {
                let message = args.int_in(1..=10_000)?;
                let value = parse_json("JSON", args.docstring()?)?.into_value();
                Ok(Action::Member { message, pointer: String::new(), value })
            },
        ),
        then("message {int} has {text} at {string}", "A JSON value at a JSON Pointer.", |args| {
            let (message, value) = (args.int_in(1..=10_000)?, parse_json("JSON", args.raw())?.into_value());
            let pointer = args.string()?;
            if !pointer.is_empty() && !pointer.starts_with('/') {
                return Err("a JSON Pointer starts with a slash, like \"/bins/0\"".into());
            }
            Ok(Action::Member { message, value, pointer })
        }),
        then(
            "a consumer that keeps the newest version ends with the {word} of generation {int}",
            "A write or delete. It reads record 1's messages, and keeps the greatest lut and then gen.",
            |args| Ok(Action::Newest { is_write: choice(args, "write", "delete")?, generation: args.int()? }),
        ),
        then("the messages match the golden file", "The messages of every queue and topic, compared by value.", |_| {
            Ok(Action::Golden)
        }),
    ]
}

fn settings(args: &mut Args<'_>) -> Result<Action, Problem> {
    let mut settings = Map::new();
    for (line, name, value) in args.pairs()? {
        let value = match name {
            _ if !SETTINGS.contains(&name) => Err(unknown("setting", name, SETTINGS)),
            _ if value.is_empty() => continue,
            "bins" => parse::<Vec<String>>("list of names", value).map(Value::from),
            "transforms" => parse::<Vec<Value>>("list of transforms", value).map(Value::from),
            _ => read_text(value).map(Value::from),
        };
        settings.insert(name.to_owned(), value.map_err(|cause| Problem::at(line, cause))?);
    }
    Ok(Action::Settings(settings))
}

fn choice(args: &mut Args<'_>, yes: &str, no: &str) -> Result<bool, Problem> {
    let word = args.raw();
    if word == yes || word == no { Ok(word == yes) } else { Err(unknown("word", word, [yes, no]).into()) }
}

fn records(args: &mut Args<'_>, record_match: RecordMatch) -> Result<Action, Problem> {
    let destination = Destination { is_topic: choice(args, "topic", "queue")?, name: args.string()?.into_bytes() };
    Ok(Action::Records(destination, parse("records", &format!("[{}]", args.raw()))?, record_match))
}
