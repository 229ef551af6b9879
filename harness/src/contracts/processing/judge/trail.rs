//! What happened to one event: the commands that fetched it or referred to it, and the calls of the handler.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use crate::blackbox::history::{Ending, Time};
use crate::blackbox::stored::Fate;
use crate::blackbox::worker::events_in_reply;
use crate::blackbox::worker::history::{Call, CallEnd, WorkHistory};
use crate::model::escape::excerpt;
use crate::model::wording::seconds;
use crate::tap::Command;

/// A shorter id turns up by chance inside other texts, so it counts only as a whole argument.
const LONG_ID: usize = 12;
/// Of a long trail, this many lines are shown from each end.
const SHOWN: usize = 7;

/// The commands that hold each event's token. They are searched only if an event is asked about.
pub(super) struct Trails<'a> {
    history: &'a WorkHistory<'a>,
    index: OnceCell<HashMap<usize, Vec<Mention<'a>>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub(super) command: &'a Command,
    /// Whether Redis gave the event to the worker, and not the reverse.
    pub(super) is_in_reply: bool,
}

pub(super) struct Trail<'a> {
    history: &'a WorkHistory<'a>,
    event: usize,
    pub(super) mentions: Vec<Mention<'a>>,
    pub(super) calls: Vec<Call>,
}

impl<'a> Trails<'a> {
    pub(super) fn new(history: &'a WorkHistory<'a>) -> Self {
        Self { history, index: OnceCell::new() }
    }

    fn with_token(&self, event: usize) -> &[Mention<'a>] {
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for command in self.history.commands.iter().copied() {
                for event in self.history.tokens.find(&command.args[1..]) {
                    index.entry(event).or_default().push(Mention { command, is_in_reply: false });
                }
                for event in events_in_reply(command, self.history.tokens) {
                    index.entry(event).or_default().push(Mention { command, is_in_reply: true });
                }
            }
            index
        });
        index.get(&event).map_or(&[], Vec::as_slice)
    }

    /// The first command whose reply held its token.
    pub(super) fn fetch_of(&self, event: usize) -> Option<&'a Command> {
        self.with_token(event).iter().find(|mention| mention.is_in_reply).map(|mention| mention.command)
    }

    pub(super) fn of(&self, event: usize) -> Trail<'a> {
        let history = self.history;
        let mut ids = history.wait.locations.get(&event).map(|location| location.ids.clone()).unwrap_or_default();
        ids.extend(self.fetch_of(event).and_then(|fetch| entry_id(fetch, &history.tokens.of(event))));
        let mut mentions = self.with_token(event).to_vec();
        for command in history.commands.iter().copied().filter(|_| !ids.is_empty()) {
            // After the key, a read of a stream has its position, which is no mention.
            let is_read = command.is("XREAD") || command.is("XREADGROUP") || command.is("XAUTOCLAIM");
            if !is_read && command.args[1..].iter().any(|arg| ids.iter().any(|id| holds(arg, id))) {
                mentions.push(Mention { command, is_in_reply: false });
            } else if !history.fetches_show_events && ids.iter().any(|id| is_in_reply(command, id)) {
                mentions.push(Mention { command, is_in_reply: true });
            }
        }
        mentions.sort_by_key(|mention| (mention.command.arrived, !mention.is_in_reply));
        mentions.dedup_by_key(|mention| mention.command.arrived);
        Trail { history, event, mentions, calls: history.work.calls_of(event).copied().collect() }
    }
}

fn holds(text: &[u8], id: &[u8]) -> bool {
    text == id || (id.len() >= LONG_ID && !id.ends_with(b"-") && has_word(text, id))
}

/// `1-1` is not in `1-12`.
fn has_word(text: &[u8], id: &[u8]) -> bool {
    memmem::find_iter(text, id).any(|start| text.get(start + id.len()).is_none_or(|next| !next.is_ascii_alphanumeric()))
}

fn is_in_reply(command: &Command, id: &[u8]) -> bool {
    id.len() >= LONG_ID && command.reply.as_ref().is_some_and(|reply| has_word(reply, id))
}

/// In a reply with a stream's entries, the id that comes last before a token.
fn entry_id(fetch: &Command, token: &str) -> Option<Vec<u8>> {
    static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\n(\d{13}-\d+)\r").expect("a valid pattern"));
    let reply = fetch.reply.as_ref()?;
    let before = &reply[..memmem::find(reply, token.as_bytes())?];
    Some(ID.captures_iter(before).last()?[1].to_vec())
}

impl<'a> Trail<'a> {
    pub(super) fn fetch(&self) -> Option<&'a Command> {
        self.mentions.iter().find(|mention| mention.is_in_reply).map(|mention| mention.command)
    }

    /// A blocked read arrives before the event does.
    pub(super) fn time_of(&self, command: &Command) -> Time {
        self.history.time_of(command).max(self.sent())
    }

    fn sent(&self) -> Time {
        self.history.record.events[self.event].given
    }

    /// For an event that was skipped and never fetched: the command that went to the end of the stream past it.
    pub(super) fn jump_to_end(&self) -> Option<&'a Command> {
        let history = self.history;
        history.wait.locations.get(&self.event).filter(|it| it.fate == Fate::Skipped && self.fetch().is_none())?;
        // A command that was held at the tap arrived before the event, and reached Redis after it.
        let faults = history.faults.iter().filter(|fault| (fault.began..=fault.ended).contains(&self.sent()));
        let since = faults.map(|fault| fault.began).min().unwrap_or(self.sent());
        history.commands.iter().copied().find(|command| {
            let is_jump = (command.is("XGROUP") || command.is("XREAD")) && command.args.iter().any(|arg| arg == "$");
            is_jump && command.succeeded() && history.time_of(command) >= since
        })
    }

    /// Its life in order of time, and where it is now.
    pub(super) fn describe(&self) -> String {
        let mut steps = self.steps();
        let heading = if steps.is_empty() { "" } else { " From when it was sent:" };
        let mut lines = vec![format!("The first is {}.{heading}", self.history.tokens.of(self.event))];
        steps.sort_by_key(|(time, _)| *time);
        let left_out = SHOWN..steps.len().saturating_sub(SHOWN);
        for (position, (time, text)) in steps.iter().enumerate() {
            if !left_out.contains(&position) {
                lines.push(format!("{:>7.2} s  {text}", time.since(self.sent()).as_secs_f64()));
            } else if position == left_out.start {
                lines.push(format!("           ({} more)", left_out.len()));
            }
        }
        if self.calls.is_empty() {
            lines.push("The handler was never called for it.".into());
        }
        if let Some(location) = self.history.wait.locations.get(&self.event).filter(|_| !self.is_done_in_time()) {
            let place = if location.place.is_empty() { "in no key of Redis" } else { &location.place };
            lines.push(format!("Now it is {place}."));
        }
        lines.join("\n")
    }

    fn is_done_in_time(&self) -> bool {
        self.history.work.is_done(self.event) && !self.history.wait.overdue.contains(&self.event)
    }

    fn steps(&self) -> Vec<(Time, String)> {
        let mut steps = Vec::new();
        let mut has_fetched = false;
        for Mention { command, is_in_reply } in &self.mentions {
            let shown = excerpt(&command.shown(), 140);
            let text = match (is_in_reply, command.answered) {
                (true, Some(_)) if has_fetched => format!("A reply held it again: {shown}"),
                (true, Some(_)) => format!("The worker fetched it: {shown}"),
                (true, None) => format!("Redis handed it over, but the reply never reached the worker: {shown}"),
                (false, _) => format!("The worker sent: {shown} -> {}", command.outcome()),
            };
            has_fetched |= is_in_reply;
            steps.push((self.time_of(command), text));
        }
        if let Some(jump) = self.jump_to_end() {
            steps.push((self.time_of(jump), format!("The worker went past it: {}", excerpt(&jump.shown(), 140))));
        }
        for life in &self.history.record.lives {
            if let (Some(ended), Ending::Exited { how, .. }) =
                (life.ended.filter(|at| *at >= self.sent()), &life.ending)
            {
                steps.push((ended, format!("The worker ended ({how}), and was started again")));
            }
        }
        for call in &self.calls {
            let who = if call.worker == 0 { "The worker" } else { "The second worker" };
            steps.push((call.began, format!("{who} called the handler")));
            steps.extend(call.end.map(|(time, end)| (time, describe_end(end).into())));
        }
        for fault in self.history.faults.iter().filter(|fault| fault.ended >= self.sent()) {
            steps.push((fault.began.max(self.sent()), format!("The fault: {}", fault.name)));
        }
        if let Some(restart) = &self.history.wait.restart {
            let ageing = restart.age.map(|age| format!(", on data that was aged by {}", seconds(age)));
            let text = format!("The worker was stopped politely and started again{}", ageing.unwrap_or_default());
            steps.push((restart.stopped, text));
        }
        steps
    }
}

fn describe_end(end: CallEnd) -> &'static str {
    match end {
        CallEnd::Done => "The handler answered 200, so it was done",
        CallEnd::Failed => "The handler answered 500",
        CallEnd::Abandoned => "The connection to the handler was closed before its answer",
    }
}
