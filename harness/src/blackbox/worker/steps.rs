//! The commands that an event takes a worker, learnt from the warm-up: its fetches, and its other writes.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::blackbox::Tokens;
use crate::blackbox::history::Time;
use crate::blackbox::ledger::Ledger;
use crate::blackbox::stored::Key;
use crate::blackbox::writes::Signature;
use crate::tap::Command;

/// Each costs every short fault one more turn.
const MAX_OTHERS: usize = 3;

#[derive(Default)]
pub(super) struct Steps {
    /// The one that takes an event from its queue is first.
    pub(super) fetches: Vec<Fetch>,
    /// The acknowledgement is first.
    pub(super) others: Vec<Signature>,
}

#[derive(Clone)]
pub(super) struct Fetch {
    signature: Signature,
    /// False if its reply has only a job's id, or the event in a form that cannot be read.
    pub(super) shows_tokens: bool,
}

impl Fetch {
    /// Whether this command has fetched an event from `first` on.
    pub(super) fn has_fetched(&self, command: &Command, tokens: &Tokens, first: usize) -> bool {
        if Signature::of_worker(command) != self.signature {
            return false;
        }
        if self.shows_tokens {
            events_in_reply(command, tokens).iter().any(|it| *it >= first)
        } else {
            has_text(command)
        }
    }
}

impl Steps {
    /// `write_names` are the commands that the server calls writes, and `queues` the keys in which events wait.
    pub(super) fn learn(
        ledger: &Ledger,
        commands: &[Command],
        write_names: &BTreeSet<Vec<u8>>,
        queues: &[&Key],
    ) -> Self {
        let fetches = fetches(&ledger.tokens, commands, queues);
        let mut writes = first_writes(commands, write_names);
        writes.retain(|write| fetches.iter().all(|fetch| fetch.signature != Signature::of_worker(write)));
        Self { others: others(ledger, &writes), fetches }
    }

    pub(super) fn signatures(&self) -> Vec<Signature> {
        self.fetches.iter().map(|fetch| &fetch.signature).chain(&self.others).cloned().collect()
    }
}

pub(crate) fn events_in_reply(command: &Command, tokens: &Tokens) -> Vec<usize> {
    command.reply.as_ref().map(|reply| tokens.find(&[reply])).unwrap_or_default()
}

/// Whether it is one of the commands by which a worker gives an event up.
pub(crate) fn is_removal(command: &Command) -> bool {
    const NAMES: [&str; 9] = ["XACK", "XACKDEL", "XDEL", "LREM", "ZREM", "SREM", "HDEL", "DEL", "UNLINK"];
    NAMES.iter().any(|name| command.is(name))
}

/// Whether its reply holds a string, and not only nil, a number or an empty list.
fn has_text(command: &Command) -> bool {
    let lines = command.reply.iter().flat_map(|reply| reply.split(|byte| *byte == b'\n'));
    command.succeeded() && lines.into_iter().any(|line| matches!(line, [b'$', b'1'..=b'9', ..]))
}

/// The command whose reply is the first to show an event, after the one that fetches its name if that is another.
fn fetches(tokens: &Tokens, commands: &[Command], queues: &[&Key]) -> Vec<Fetch> {
    let mut seen = HashSet::new();
    // The last one counts, since a worker may begin with a command that it sends only when it starts.
    let mut last = None;
    for command in commands {
        let known = seen.len();
        seen.extend(events_in_reply(command, tokens));
        if seen.len() > known {
            last = Some(command);
        }
    }
    let mut fetches = Vec::from_iter(last.map(|it| Fetch { signature: Signature::of_worker(it), shows_tokens: true }));
    let has_tokens_from_queue = last.is_some_and(|command| names_any(command, queues));
    if !has_tokens_from_queue {
        let from_queue = Vec::from_iter(commands.iter().filter(|it| names_any(it, queues) && has_text(it)));
        let signatures = Vec::from_iter(from_queue.into_iter().map(Signature::of_worker));
        let later = &signatures[signatures.len() / 2..];
        if let Some(signature) = signatures.iter().find(|signature| later.contains(signature)) {
            fetches.insert(0, Fetch { signature: signature.clone(), shows_tokens: false });
        }
    }
    fetches
}

fn names_any(command: &Command, keys: &[&Key]) -> bool {
    command.args[1..].iter().any(|arg| keys.iter().any(|key| key.name == *arg))
}

/// The first write of each pipeline or transaction. Without `COMMAND`, any command is a write.
fn first_writes<'a>(commands: &'a [Command], write_names: &BTreeSet<Vec<u8>>) -> Vec<&'a Command> {
    let mut writes = Vec::new();
    let mut last_write = HashMap::<u64, &Command>::new();
    for command in commands {
        if !write_names.is_empty() && !write_names.contains(&command.args[0].to_ascii_uppercase()) {
            continue;
        }
        let before = last_write.insert(command.connection, command);
        let is_pipelined = before.is_some_and(|before| before.answered.is_none_or(|at| at > command.arrived));
        let is_same_transaction =
            before.is_some_and(is_queued) && is_queued(command) && !begins_transaction(commands, command);
        if !is_pipelined && !is_same_transaction {
            writes.push(command);
        }
    }
    writes
}

fn is_queued(command: &Command) -> bool {
    command.reply.as_ref().is_some_and(|reply| reply.starts_with(b"+QUEUED"))
}

fn begins_transaction(commands: &[Command], command: &Command) -> bool {
    let earlier = &commands[..commands.partition_point(|other| other.arrived < command.arrived)];
    earlier.iter().rfind(|other| other.connection == command.connection).is_some_and(|before| before.is("MULTI"))
}

#[derive(Default)]
struct Tally {
    is_removal: bool,
    /// How often it was the first write after the handler's answer.
    follows_answer: usize,
    count: usize,
    first: usize,
}

/// The writes that came again and again once events were being done.
fn others(ledger: &Ledger, writes: &[&Command]) -> Vec<Signature> {
    let mut answers: Vec<Time> = ledger.lock().work.calls.iter().filter_map(|call| Some(call.end?.0)).collect();
    answers.sort_unstable();
    let mut tallies = HashMap::<Signature, Tally>::new();
    let mut answered_before = 0;
    for (position, write) in writes.iter().enumerate() {
        let answered = answers.partition_point(|answer| *answer <= ledger.time_of(write.time));
        if answered == 0 {
            continue;
        }
        let tally = tallies.entry(Signature::of_worker(write)).or_insert(Tally { first: position, ..Tally::default() });
        tally.is_removal = is_removal(write);
        tally.follows_answer += usize::from(answered > answered_before);
        tally.count += 1;
        answered_before = answered;
    }
    let mut tallies = Vec::from_iter(tallies.into_iter().filter(|(_, tally)| tally.count >= 2));
    tallies.sort_by_key(|(_, it)| (Reverse(it.is_removal), Reverse(it.follows_answer), Reverse(it.count), it.first));
    tallies.into_iter().take(MAX_OTHERS).map(|(signature, _)| signature).collect()
}
