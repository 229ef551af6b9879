//! The writes that an event takes, learnt from the start with no fault, and aiming a fault at one of them.
//!
//! A write is a command that carries a token or a name, or that the server calls a write. Those that come again and
//! again are the [`Step`]s of an event, such as `HSET job:*` and then `RPUSH queue`. A fault that meets each step in turn
//! finds the same bugs in every run.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use redis::{Value, cmd};

use super::Tokens;
use super::stored::{Key, without_ids};
use crate::server::{CommandTable, Node};
use crate::tap::Command;

/// Of the same command for one event or batch, only so many are told apart.
const MAX_ALIKE: usize = 3;
/// A fault waits this long for the chosen event, and as long again for the chosen step. Then any write will do.
const AIMING: Duration = Duration::from_secs(3);
pub(super) const LONGEST_AIMING: Duration = AIMING.saturating_mul(2);

/// What the commands of one step have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    name: Vec<u8>,
    /// The first argument without its ids. None if it differs from event to event all the same.
    key: Option<Vec<u8>>,
}

impl Signature {
    /// A worker's scripts are told apart, since one may fetch and another acknowledge. So may one script, by a word.
    pub(super) fn of_worker(command: &Command) -> Self {
        let name = command.args[0].to_ascii_uppercase();
        let mut key = command.args.get(1).map(|key| without_ids(key));
        if name.starts_with(b"EVAL") || name.starts_with(b"FCALL") {
            let words = command.args.iter().skip(2).filter(|arg| arg.iter().all(u8::is_ascii_lowercase));
            key = Some(command.args.get(1).into_iter().chain(words).flatten().copied().collect());
        }
        Self { name, key }
    }
}

#[derive(Clone)]
struct Step {
    signature: Signature,
    /// Which of an event's commands with that signature it is, from 1.
    nth: usize,
}

#[derive(Clone)]
pub(super) struct Writes(Arc<Learnt>);

struct Learnt {
    tokens: Tokens,
    /// The first arguments, without their ids, that come throughout the start. None for a worker.
    keys: Option<HashSet<Vec<u8>>>,
    /// In the order in which they first came. Empty until they are learnt, and if none came twice.
    steps: Vec<Step>,
    /// The step that writes where a consumer reads.
    main: usize,
    shows_events: bool,
}

/// What the commands of the start show of one signature.
struct Tally {
    first: usize,
    last: usize,
    count: usize,
    is_write: bool,
    writes_to_place: bool,
}

impl Writes {
    pub(super) fn unknown(tokens: &Tokens) -> Self {
        Self::of_worker(tokens, Vec::new())
    }

    /// The first step is the worker's fetch.
    pub(super) fn of_worker(tokens: &Tokens, steps: Vec<Signature>) -> Self {
        let steps = steps.into_iter().map(|signature| Step { signature, nth: 1 }).collect();
        Self(Learnt { tokens: tokens.clone(), keys: None, steps, main: 0, shows_events: false }.into())
    }

    /// `write_names` are the commands that the server calls writes, and `places` the keys that bind.
    pub(super) fn learn(
        tokens: &Tokens,
        commands: &[Command],
        write_names: &BTreeSet<Vec<u8>>,
        places: &[&Key],
        events: usize,
    ) -> Self {
        let keys = Some(lasting_keys(commands));
        let mut learnt = Learnt { tokens: tokens.clone(), keys, steps: Vec::new(), main: 0, shows_events: false };
        let place_names: HashSet<&[u8]> = places.iter().map(|key| &key.name[..]).collect();
        let mut tallies = HashMap::new();
        let mut written = 0;
        let mut batches = 0;
        for (index, command) in commands.iter().enumerate() {
            let last_event = learnt.last_event_in(command);
            if let Some(event) = last_event.filter(|event| *event >= written) {
                written = event + 1;
                batches += 1;
            }
            let new = Tally { first: index, last: index, count: 0, is_write: false, writes_to_place: false };
            let tally = tallies.entry(learnt.signature(command)).or_insert(new);
            tally.last = index;
            tally.count += 1;
            // A command that carries a name has the key of a place among its arguments.
            tally.writes_to_place |= command.args[1..].iter().any(|arg| place_names.contains(&arg[..]));
            tally.is_write |= last_event.is_some() || write_names.contains(&command.args[0].to_ascii_uppercase());
        }
        learnt.shows_events = batches > 0;
        let units = if learnt.shows_events { batches } else { events.max(1) };
        let mut tallies = Vec::from_iter(tallies);
        tallies.sort_by_key(|(_, tally)| tally.first);
        for (signature, tally) in tallies {
            let is_write = tally.is_write || (tally.writes_to_place && write_names.is_empty());
            if !is_write || tally.count < 2 || tally.last < commands.len() / 2 {
                continue;
            }
            for nth in 1..=((tally.count + units / 2) / units).clamp(1, MAX_ALIKE) {
                if tally.writes_to_place && signature.name != b"EXPIRE" {
                    learnt.main = learnt.steps.len();
                }
                learnt.steps.push(Step { signature: signature.clone(), nth });
            }
        }
        Self(learnt.into())
    }

    /// How many steps an event takes.
    pub(super) fn steps(&self) -> usize {
        self.0.steps.len().max(1)
    }

    pub(super) fn main_step(&self) -> usize {
        self.0.main
    }

    /// Whether a command is a write. While nothing is known, any command is.
    pub(super) fn includes(&self, command: &Command) -> bool {
        let learnt = &self.0;
        if learnt.last_event_in(command).is_some() {
            return true;
        }
        if learnt.steps.is_empty() {
            return !learnt.shows_events;
        }
        let signature = learnt.signature(command);
        learnt.steps.iter().any(|step| step.signature == signature)
    }

    /// A test for a rule. It is true at this step of this event or a later one, or with None at the step's next command.
    pub(super) fn aim(&self, step: usize, event: Option<usize>) -> impl FnMut(&Command) -> bool + Send + use<> {
        let mut aim = Aim {
            writes: self.clone(),
            step: self.0.steps.get(step).cloned(),
            event: event.filter(|_| self.0.shows_events),
            written: 0,
            alike: 0,
            first_write: None,
        };
        move |command| aim.is_at(command)
    }
}

impl Learnt {
    fn signature(&self, command: &Command) -> Signature {
        let Some(keys) = &self.keys else { return Signature::of_worker(command) };
        let key = command.args.get(1).map(|key| without_ids(key)).filter(|key| keys.contains(key));
        Signature { name: command.args[0].to_ascii_uppercase(), key }
    }

    fn last_event_in(&self, command: &Command) -> Option<usize> {
        self.tokens.find(&command.args[1..]).into_iter().max()
    }
}

fn lasting_keys(commands: &[Command]) -> HashSet<Vec<u8>> {
    let mut first_use = HashMap::new();
    let mut keys = HashSet::new();
    for (index, command) in commands.iter().enumerate() {
        let Some(key) = command.args.get(1).map(|key| without_ids(key)) else { continue };
        if index - *first_use.entry(key.clone()).or_insert(index) > commands.len() / 4 {
            keys.insert(key);
        }
    }
    keys
}

struct Aim {
    writes: Writes,
    step: Option<Step>,
    /// None once a command has carried it, or a later one.
    event: Option<usize>,
    /// The number after the last event that a command has carried.
    written: usize,
    /// How many commands with the step's signature have come since then.
    alike: usize,
    first_write: Option<Instant>,
}

impl Aim {
    fn is_at(&mut self, command: &Command) -> bool {
        if !self.writes.includes(command) {
            return false;
        }
        let waited = command.time.saturating_duration_since(*self.first_write.get_or_insert(command.time));
        if let Some(event) = self.writes.0.last_event_in(command).filter(|event| *event >= self.written) {
            self.written = event + 1;
            self.alike = 0;
        }
        if self.event.is_some_and(|event| event >= self.written) && waited < AIMING {
            return false;
        }
        self.event = None;
        let Some(step) = self.step.as_ref().filter(|_| waited < LONGEST_AIMING) else { return true };
        self.alike += usize::from(self.writes.0.signature(command) == step.signature);
        self.alike == step.nth
    }
}

/// Which of these commands the server calls writes. Scripts and messages count too. Empty if it has no `COMMAND`.
pub(super) async fn ask_for_write_names(node: &mut Node, commands: &[Command]) -> BTreeSet<Vec<u8>> {
    let mut names: BTreeSet<_> = commands.iter().map(|command| command.args[0].to_ascii_uppercase()).collect();
    let Ok(mut connection) = node.connect().await else { return BTreeSet::new() };
    let reply = connection.call(cmd("COMMAND").arg("INFO").arg(&names)).await.unwrap_or(Value::Nil);
    let table = CommandTable::read(&reply);
    names.retain(|name| {
        let description = table.find(&[name.clone().into()]);
        description.is_some_and(|description| description.is_write || description.is_script_or_message)
    });
    names
}
