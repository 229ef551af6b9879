//! What the tap saw, and how a failure shows it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use bytes::Bytes;

use crate::model::escape::{excerpt, show_word};

/// A number that orders events across all taps.
pub(crate) fn tick() -> u64 {
    static CLOCK: AtomicU64 = AtomicU64::new(1);
    CLOCK.fetch_add(1, Ordering::Relaxed)
}

/// One command of the subject.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    /// The [`tick`] at which it arrived.
    pub(crate) arrived: u64,
    pub(crate) time: Instant,
    /// Unique across taps.
    pub(crate) connection: u64,
    /// The port of the tap that it came to.
    pub(crate) port: u16,
    /// Its name, as it was sent, and its arguments. Never empty.
    pub(crate) args: Vec<Bytes>,
    pub(crate) fate: Fate,
    /// The start of its reply, in RESP, or all of it after `Tap::keep_whole_replies`.
    pub(crate) reply: Option<Bytes>,
    /// The [`tick`] at which the reply was passed on to the subject.
    pub(crate) answered: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    /// The command has not reached the server. After a cut it never will.
    Withheld,
    Forwarded,
    /// The tap answered instead of the server.
    Intercepted,
}

/// [`Command::shown`], for a command that no tap has recorded.
pub(crate) fn show_command(args: &[Bytes]) -> String {
    Command::new(0, args.to_vec()).shown()
}

impl Command {
    pub(crate) fn new(connection: u64, args: Vec<Bytes>) -> Self {
        Self {
            arrived: tick(),
            time: Instant::now(),
            connection,
            port: 0,
            args,
            fate: Fate::Withheld,
            reply: None,
            answered: None,
        }
    }

    /// Whether its name is this, in any letter case. The name may have a subcommand: `CLIENT SETNAME`.
    pub(crate) fn is(&self, name: &str) -> bool {
        name.split(' ').enumerate().all(|(position, word)| self.arg_is(position, word))
    }

    /// Its name as text in upper case, with the subcommand where that tells a subject's steps apart.
    pub(super) fn name(&self) -> String {
        let words = if ["CLIENT", "CLUSTER", "XGROUP", "XINFO"].into_iter().any(|it| self.is(it)) { 2 } else { 1 };
        let name = Vec::from_iter(self.args.iter().take(words).map(show_word)).join(" ");
        excerpt(&name.to_uppercase(), 40)
    }

    pub(crate) fn arg_is(&self, position: usize, word: &str) -> bool {
        self.args.get(position).is_some_and(|arg| arg.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// Whether it is a read that waits for an element to arrive.
    pub(super) fn may_block(&self) -> bool {
        const POPS: [&str; 8] = ["BLPOP", "BRPOP", "BLMOVE", "BRPOPLPUSH", "BLMPOP", "BZPOPMIN", "BZPOPMAX", "BZMPOP"];
        if self.is("XREAD") || self.is("XREADGROUP") {
            return (1..self.args.len()).any(|position| self.arg_is(position, "BLOCK"));
        }
        POPS.iter().any(|name| self.is(name))
    }

    /// Whether it gives a key a time to live.
    pub(crate) fn sets_expiry(&self) -> bool {
        ["EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT"].iter().any(|name| self.is(name))
    }

    /// Whether the server has answered it with anything but an error.
    pub(crate) fn succeeded(&self) -> bool {
        self.fate == Fate::Forwarded && self.reply.as_ref().is_some_and(|reply| !matches!(reply[0], b'-' | b'!'))
    }

    /// The error that it was answered with, by the server or the tap.
    pub(crate) fn error(&self) -> Option<String> {
        Some(excerpt(String::from_utf8_lossy(self.reply.as_ref()?.strip_prefix(b"-")?).trim_end(), 200))
    }

    /// The command as text, with long arguments cut short and passwords hidden.
    pub(crate) fn shown(&self) -> String {
        const MAX_ARGS: usize = 40;
        let secret_args = self.secret_args();
        let shown = self.args.iter().take(MAX_ARGS).enumerate().map(|(position, arg)| {
            if secret_args.as_ref().is_some_and(|secret| secret.contains(&position)) {
                "(hidden)".to_owned()
            } else {
                excerpt(&show_word(arg), 400)
            }
        });
        let more = self.args.len().checked_sub(MAX_ARGS + 1).map(|more| format!("... ({} more)", more + 1));
        shown.chain(more).collect::<Vec<_>>().join(" ")
    }

    fn secret_args(&self) -> Option<Range<usize>> {
        if self.is("AUTH") {
            Some(self.args.len().clamp(2, 3) - 1..usize::MAX)
        } else if self.is("HELLO") {
            (1..self.args.len()).find(|at| self.arg_is(*at, "AUTH")).map(|at| at + 2..at + 3)
        } else {
            ["ACL SETUSER", "CONFIG SET", "MIGRATE"].iter().any(|name| self.is(name)).then_some(3..usize::MAX)
        }
    }

    /// Its reply, or why it has none, in a few words.
    pub(crate) fn outcome(&self) -> String {
        let Some(reply) = &self.reply else {
            return if self.fate == Fate::Withheld { "(never reached the server)" } else { "(no reply)" }.to_owned();
        };
        if self.is_too_new() {
            return "(skipped: this server is older than the command, which is normal and does no harm)".into();
        }
        let text = String::from_utf8_lossy(reply);
        let mut lines = text.split("\r\n");
        let first = lines.next().unwrap_or_default();
        let summary = match reply[0] {
            // An error may quote the arguments back.
            b'-' if self.secret_args().is_some() => first[1..].split(' ').next().unwrap_or_default(),
            b'+' | b'-' | b':' => &first[1..],
            b'$' | b'*' if first.ends_with("-1") => "(nil)",
            b'_' => "(nil)",
            b'$' | b'=' => lines.next().unwrap_or_default(),
            // An error inside the reply to `EXEC` is easily missed, by the subject too.
            _ => return self.list_outcome(lines.find(|line| line.starts_with('-'))),
        };
        format!("{}{}", excerpt(summary, 100), self.delivery_note())
    }

    /// Whether it is a part of a handshake that clients try on every server, and that this one does not know.
    fn is_too_new(&self) -> bool {
        let is_unknown =
            |error: String| ["err unknown", "noproto"].iter().any(|start| error.to_lowercase().starts_with(start));
        let is_optional = self.is("HELLO") || (self.is("CLIENT") && !self.is("CLIENT SETNAME"));
        is_optional && self.fate == Fate::Forwarded && self.error().is_some_and(is_unknown)
    }

    fn list_outcome(&self, error: Option<&str>) -> String {
        let error =
            error.filter(|_| self.is("EXEC")).map(|error| format!(" with the error {}", excerpt(&error[1..], 100)));
        format!("(a list{}){}", error.unwrap_or_default(), self.delivery_note())
    }

    fn delivery_note(&self) -> &'static str {
        match (self.fate, self.answered) {
            (_, None) => " (reply not delivered)",
            (Fate::Intercepted, _) => " (from the tap)",
            _ => "",
        }
    }
}

/// In place of a connection, for a note about the servers.
pub(super) const NO_CONNECTION: u64 = 0;

/// Something that the tap did to a connection, or saw happen to it.
#[derive(Clone)]
pub(super) struct Note {
    pub(super) at: u64,
    pub(super) connection: u64,
    pub(super) text: &'static str,
}

/// Which part of a long trace matters.
#[derive(Clone, Copy)]
pub(crate) enum Focus {
    /// Its start and its end.
    Ends,
    /// The first command that got an error or no reply, or else the first note.
    FirstTrouble,
    /// What happened at this [`tick`].
    At(u64),
}

/// A line of a trace.
enum Entry<'a> {
    Command(&'a Command),
    Note(&'a Note),
}

impl Entry<'_> {
    fn at(&self) -> u64 {
        match self {
            Self::Command(command) => command.arrived,
            Self::Note(note) => note.at,
        }
    }

    fn connection(&self) -> u64 {
        match self {
            Self::Command(command) => command.connection,
            Self::Note(note) => note.connection,
        }
    }

    fn is_failed_command(&self) -> bool {
        let Self::Command(command) = self else { return false };
        // A worker that creates its group at each start gets this error as a matter of course.
        let is_normal = command.is_too_new() || command.error().is_some_and(|error| error.starts_with("BUSYGROUP"));
        !is_normal && (command.answered.is_none() || !command.succeeded())
    }

    /// `connections` are all those of the trace, in order.
    fn line(&self, connections: &[u64]) -> String {
        let number = connections.partition_point(|other| *other <= self.connection());
        match self {
            Self::Command(command) => format!("#{number} {} -> {}", command.shown(), command.outcome()),
            Self::Note(note) if note.connection == NO_CONNECTION => format!("-- {}", note.text),
            Self::Note(note) => format!("#{number} -- {}", note.text),
        }
    }
}

/// Commands and notes in order, with connections numbered from 1. Only a part of a long trace is shown.
pub(super) fn trace(commands: &[Command], notes: &[Note], focus: Focus) -> Vec<String> {
    let mut entries = Vec::from_iter(commands.iter().map(Entry::Command).chain(notes.iter().map(Entry::Note)));
    entries.sort_by_key(Entry::at);
    let mut connections = Vec::from_iter(entries.iter().map(Entry::connection));
    connections.retain(|connection| *connection != NO_CONNECTION);
    connections.sort_unstable();
    connections.dedup();

    let mut lines = Vec::new();
    let mut next = 0;
    for part in shown_parts(&entries, focus) {
        if part.start > next {
            lines.push(format!("... ({} more)", part.start - next));
        }
        lines.extend(entries[part.start.max(next)..part.end.max(next)].iter().map(|entry| entry.line(&connections)));
        next = part.end.max(next);
    }
    lines
}

/// They are in order, and may overlap. The last reaches the end.
fn shown_parts(entries: &[Entry<'_>], focus: Focus) -> [Range<usize>; 2] {
    const FIRST: usize = 12;
    const LAST: usize = 28;
    const BEFORE: usize = 5;
    const AFTER: usize = 20;
    const END: usize = 3;
    let total = entries.len();
    let centre = match focus {
        _ if total <= FIRST + LAST => None,
        Focus::Ends => None,
        Focus::At(tick) => entries.iter().position(|entry| entry.at() >= tick),
        Focus::FirstTrouble => (entries.iter().position(Entry::is_failed_command))
            .or_else(|| entries.iter().position(|entry| matches!(entry, Entry::Note(_)))),
    };
    match centre {
        Some(centre) => [centre.saturating_sub(BEFORE)..total.min(centre + AFTER), total - END..total],
        None => [0..total.min(FIRST), total.saturating_sub(LAST)..total],
    }
}
