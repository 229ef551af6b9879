//! The commands that carried each event, and how each of them ended.

use std::collections::HashMap;

use crate::blackbox::History;
use crate::tap::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reply {
    Accepted,
    /// Redis applied it, and the program did not hear so.
    AcceptedUnheard,
    Error,
    /// The error was inside the reply to `EXEC`.
    ErrorInExec,
    /// It was not applied, and the program heard nothing.
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub(super) command: &'a Command,
    /// Its position among the history's commands.
    pub(super) index: usize,
    pub(super) reply: Reply,
}

impl Attempt<'_> {
    pub(super) fn was_applied(&self) -> bool {
        matches!(self.reply, Reply::Accepted | Reply::AcceptedUnheard)
    }

    /// Whether both are the same write of an event, which may take several.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.command.args.iter().take(2).eq(other.command.args.iter().take(2))
    }
}

pub(super) struct Attempts<'a>(HashMap<usize, Vec<Attempt<'a>>>);

impl<'a> Attempts<'a> {
    /// Those of these events. It finds none if the commands do not show every event.
    pub(super) fn find(history: &History<'a>, events: impl IntoIterator<Item = usize>) -> Self {
        let mut by_event: HashMap<_, _> = events.into_iter().map(|event| (event, Vec::new())).collect();
        if !history.commands_show_events || by_event.is_empty() {
            return Self(HashMap::new());
        }
        for (index, command) in history.commands.iter().enumerate() {
            let mut events = history.tokens.find(&command.args);
            events.retain(|event| by_event.contains_key(event));
            if events.is_empty() {
                continue;
            }
            let attempt = Attempt { command, index, reply: reply_to(&history.commands[index..]) };
            for event in events {
                let attempts = by_event.entry(event).or_default();
                if attempts.last().is_none_or(|last: &Attempt<'_>| last.index != index) {
                    attempts.push(attempt);
                }
            }
        }
        Self(by_event)
    }

    /// None if they are not known.
    pub(super) fn of(&self, event: usize) -> Option<&[Attempt<'a>]> {
        self.0.get(&event).map(Vec::as_slice)
    }
}

/// The reply to the first of these commands. In a transaction that is the reply to `EXEC`.
fn reply_to(commands: &[Command]) -> Reply {
    let command = &commands[0];
    if !command.reply.as_ref().is_some_and(|reply| reply.starts_with(b"+QUEUED")) {
        return plain_reply(command);
    }
    let mut later = commands.iter().filter(|later| later.connection == command.connection);
    let Some(exec) = later.find(|later| later.is("EXEC") || later.is("DISCARD")).filter(|end| end.is("EXEC")) else {
        return Reply::None;
    };
    let reply = exec.reply.as_deref().unwrap_or_default();
    let is_aborted = reply.starts_with(b"*-1") || reply.starts_with(b"_");
    match plain_reply(exec) {
        Reply::Accepted if is_aborted => Reply::Error,
        Reply::AcceptedUnheard if is_aborted => Reply::None,
        Reply::Accepted if memchr::memmem::find(reply, b"\r\n-").is_some() => Reply::ErrorInExec,
        plain => plain,
    }
}

fn plain_reply(command: &Command) -> Reply {
    match (command.succeeded(), command.answered) {
        (true, Some(_)) => Reply::Accepted,
        (true, None) => Reply::AcceptedUnheard,
        (false, Some(_)) => Reply::Error,
        (false, None) => Reply::None,
    }
}
