//! The vocabulary: commands in backticks, and what the server must answer.

use std::time::Duration;

use redis::Cmd;

use super::commands;
use super::pattern::{Pattern, full_id};
use crate::contract::Problem;
use crate::contract::vocabulary::{Args, Definition, given, then, when};
use crate::model::escape::excerpt;
use crate::model::unescape::read_quoted;

const MAX_COMMANDS: usize = 1_000_000;
const MAX_BYTES: usize = 256 << 20;
const MAX_MILLIS: usize = 600_000;

/// A command, and how a failure names it.
#[derive(Clone)]
pub(crate) struct Request {
    pub(super) text: String,
    pub(super) command: Cmd,
    /// Whether it may go to the user's own server.
    pub(super) is_safe_on_any_server: bool,
}

pub(crate) enum Expected {
    Reply { pattern: Pattern, text: String },
    Error { code: String, words: String },
}

pub(crate) enum Action {
    SpeakResp3,
    LimitNodes {
        entries: usize,
        bytes: usize,
    },
    /// Commands that must not fail.
    Send(Vec<Request>),
    Wait {
        client: String,
        request: Request,
    },
    Sleep(Duration),
    Ask(Request, Expected),
    AskForTimedId(Request),
    TimeOut(Request, Duration),
    IdsRise,
    Receive {
        client: String,
        expected: Expected,
    },
    StillWaiting {
        client: String,
    },
}

impl Action {
    /// The commands that the step itself lists.
    pub(super) fn requests(&self) -> &[Request] {
        match self {
            Self::Send(requests) => requests,
            Self::Wait { request, .. }
            | Self::Ask(request, _)
            | Self::AskForTimedId(request)
            | Self::TimeOut(request, _) => std::slice::from_ref(request),
            _ => &[],
        }
    }
}

pub(super) fn all() -> Vec<Definition<Action>> {
    vec![
        given("the client speaks RESP3", "Sends HELLO 3; unsupported if the server refuses", |_| {
            Ok(Action::SpeakResp3)
        }),
        given(
            "nodes of at most {int} entries and {int} bytes",
            "The two stream-node settings; unsupported on an external server that has other values",
            |args| Ok(Action::LimitNodes { entries: args.int()?, bytes: args.int()? }),
        ),
        given(
            "the stream {string} with the entries {text}",
            "Adds an entry for each id, such as `1 2 2-1` or `1 to 250`, with the id in its field n",
            named_entries,
        ),
        given("the stream {string} with {int} entries of {int} bytes", "Adds entries with the ids 1, 2, ...", |args| {
            let (key, count) = (args.string()?, args.int_in(1..=MAX_COMMANDS)?);
            let value = "x".repeat(args.int_in(0..=MAX_BYTES / count)?);
            Ok(Action::Send((1..=count).map(|id| add(&key, &format!("{id}-0"), &value)).collect()))
        }),
        when("`{text}` is sent", "The command must not fail, nor any that EXEC runs", |args| {
            Ok(Action::Send(vec![request(args.raw())?]))
        }),
        when("`{text}` is sent {int} times", "In a pipeline", |args| {
            let text = args.raw();
            let count = args.int_in(1..=MAX_COMMANDS.min(MAX_BYTES / text.len()))?;
            Ok(Action::Send((0..count).map(|_| request(text)).collect::<Result<_, _>>()?))
        }),
        when("{string} waits in `{text}`", "Another client sends a command that must block", |args| {
            Ok(Action::Wait { client: args.string()?, request: request(args.raw())? })
        }),
        when("{int} ms pass", "Lets the idle time of pending entries grow", |args| Ok(Action::Sleep(millis(args)?))),
        then("`{text}` gives {text}", "The reply, such as 3, OK, nil, [a b ...], {lag: 2} or #3", |args| {
            Ok(Action::Ask(request(args.raw())?, reply(args)?))
        }),
        then("`{text}` fails with {text}", "The error's code, and words that --strict looks for", |args| {
            Ok(Action::Ask(request(args.raw())?, error(args)?))
        }),
        then(
            "`{text}` makes an id from the server's time",
            "The id's time is between the replies of TIME before and after it",
            |args| Ok(Action::AskForTimedId(request(args.raw())?)),
        ),
        then("`{text}` times out after {int} ms", "The reply is nil, and does not come sooner", |args| {
            Ok(Action::TimeOut(request(args.raw())?, millis(args)?))
        }),
        then("the ids that were given rise", "The replies in the last step that sent a command several times", |_| {
            Ok(Action::IdsRise)
        }),
        then("{string} receives {text}", "The reply that ends its wait", |args| {
            Ok(Action::Receive { client: args.string()?, expected: reply(args)? })
        }),
        then("{string} is refused with {text}", "The error that ends its wait", |args| {
            Ok(Action::Receive { client: args.string()?, expected: error(args)? })
        }),
        then("{string} is still waiting", "It has had no reply", |args| {
            Ok(Action::StillWaiting { client: args.string()? })
        }),
    ]
}

fn millis(args: &mut Args<'_>) -> Result<Duration, Problem> {
    Ok(Duration::from_millis(args.int_in(1..=MAX_MILLIS)? as u64))
}

fn reply(args: &mut Args<'_>) -> Result<Expected, Problem> {
    let text = args.raw();
    Ok(Expected::Reply { pattern: Pattern::parse(text)?, text: text.to_owned() })
}

fn error(args: &mut Args<'_>) -> Result<Expected, Problem> {
    let text = args.raw();
    let (code, words) = text.split_once(' ').unwrap_or((text, ""));
    if !code.bytes().all(|byte| byte.is_ascii_uppercase()) {
        return Err("an error starts with its code in capitals, such as ERR or NOGROUP".into());
    }
    Ok(Expected::Error { code: code.to_owned(), words: words.trim().to_owned() })
}

pub(super) fn request(text: &str) -> Result<Request, String> {
    let (mut rest, mut words) = (text.trim_start(), Vec::new());
    while !rest.is_empty() {
        let (word, after) = if rest.starts_with('"') {
            read_quoted(rest)?
        } else {
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            (word.into(), after)
        };
        words.push(word);
        rest = after.trim_start();
    }
    if words.is_empty() {
        return Err("the command is empty".into());
    } else if commands::is_forbidden(&words) {
        return Err("a scenario may not send this command: its effect would last after the scenario ends".into());
    }
    let mut command = Cmd::new();
    command.arg(&words);
    Ok(Request { text: excerpt(text, 200), command, is_safe_on_any_server: commands::is_safe_on_any_server(&words) })
}

fn add(key: &str, id: &str, value: &str) -> Request {
    let mut command = redis::cmd("XADD");
    command.arg(&[key, id, "n", value]);
    Request { text: excerpt(&format!("XADD {key} {id} n {value}"), 200), command, is_safe_on_any_server: true }
}

fn named_entries(args: &mut Args<'_>) -> Result<Action, Problem> {
    let key = args.string()?;
    let names: Vec<String> = match args.raw().split_whitespace().collect::<Vec<_>>()[..] {
        [first, "to", last] => match (first.parse::<u64>(), last.parse::<u64>()) {
            (Ok(first), Ok(last)) if last.checked_sub(first).is_some_and(|span| span < MAX_COMMANDS as u64) => {
                (first..=last).map(|number| number.to_string()).collect()
            }
            _ => {
                return Err(
                    format!("a range of entries is written like `1 to 250`, and has {MAX_COMMANDS} at most").into()
                );
            }
        },
        ref names => names.iter().map(|name| name.to_string()).collect(),
    };
    let requests = names.iter().map(|name| {
        let id = full_id(name).ok_or_else(|| format!("{} is not an id; write one like 3 or 3-1", excerpt(name, 40)))?;
        Ok(add(&key, &id, name))
    });
    Ok(Action::Send(requests.collect::<Result<_, String>>()?))
}
