//! The command `SINKCHECK`, with which a test in any language steers `sinkcheck serve`.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use sinkcheck_reference::sim::{ClockChange, Interception, Interceptor};

use crate::model::escape::{excerpt, printable};
use crate::tap::{Effect, Plan, Rule, show_command};

const HELP: [&str; 6] = [
    "SINKCHECK CLOCK ADVANCE ms | FREEZE | RESUME -- Change the simulator's clock.",
    "SINKCHECK FAULT CUT-BEFORE | CUT-AFTER | STALL command [n] -- Once, at the nth such command from now. * is any command.",
    "SINKCHECK FAULT ERROR command n text -- Once, answer that command with this error, and do not run it.",
    "SINKCHECK HEAL -- Drop the faults that have not fired, and let stalled connections go on.",
    "SINKCHECK LOG -- The last 1000 commands, each with its connection and the fault that it met.",
    "SINKCHECK HELP -- This text.",
];
const MAX_FAULTS: usize = 1000;
const LOGGED_COMMANDS: usize = 1000;
const LOGGED_WORDS: usize = 16;
const LOGGED_BYTES_OF_A_WORD: usize = 100;
/// A thousand years, which keeps sums of times far from overflow.
const MAX_ADVANCE_MS: u64 = 31_557_600_000_000;

pub(crate) struct Controls {
    has_clock: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    plan: Plan,
    log: VecDeque<Logged>,
}

/// The start of a command, in buffers that a later command takes over, since every command is logged.
#[derive(Default)]
struct Logged {
    connection: u64,
    bytes: Vec<u8>,
    /// The whole length of each word that was kept.
    lengths: Vec<usize>,
    words: usize,
    fault: &'static str,
}

impl Interceptor for Controls {
    fn meet(&self, connection: u64, words: &[&[u8]]) -> Option<Interception> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if words[0].eq_ignore_ascii_case(b"SINKCHECK") {
            let words = Vec::from_iter(words[1..].iter().map(|word| String::from_utf8_lossy(word)));
            let obeyed = self.obey(&mut state, &Vec::from_iter(words.iter().map(AsRef::as_ref)));
            return Some(obeyed.unwrap_or_else(|cause| Interception::Reply(format!("-ERR {}", printable(&cause)))));
        }
        let effect = state.plan.meet_words(words).and_then(interception);
        let mut logged =
            if state.log.len() == LOGGED_COMMANDS { state.log.pop_front() } else { None }.unwrap_or_default();
        logged.replace(connection, words, effect.as_ref());
        state.log.push_back(logged);
        effect
    }
}

impl Controls {
    /// Only the simulator has a clock that can be changed.
    pub(crate) fn new(has_clock: bool) -> Self {
        Self { has_clock, state: Mutex::default() }
    }

    fn obey(&self, state: &mut State, words: &[&str]) -> Result<Interception, String> {
        let upper = Vec::from_iter(words.iter().take(2).map(|word| word.to_uppercase()));
        let (command, rest) = (Vec::from_iter(upper.iter().map(String::as_str)), &words[upper.len()..]);
        let (name, nth, effect) = match (&command[..], rest) {
            (["HELP"], []) => return Ok(list(HELP.map(String::from))),
            (["LOG"], []) => return Ok(list(state.log.iter().map(Logged::line))),
            (["HEAL"], []) => {
                state.plan = Plan::default();
                return Ok(Interception::Heal);
            }
            (["CLOCK", ..], _) if !self.has_clock => {
                return Err("only the simulator's clock can be changed, and this server has an --upstream".into());
            }
            (["CLOCK", "FREEZE"], []) => return Ok(Interception::Clock(ClockChange::Freeze)),
            (["CLOCK", "RESUME"], []) => return Ok(Interception::Clock(ClockChange::Resume)),
            (["CLOCK", "ADVANCE"], [ms]) => {
                let ms = number("ms", ms, 0..=MAX_ADVANCE_MS)?;
                return Ok(Interception::Clock(ClockChange::Advance(Duration::from_millis(ms))));
            }
            (["FAULT", "ERROR"], [name, nth, text @ ..]) if !text.concat().trim_matches([' ', '-']).is_empty() => {
                (name, nth, Effect::Reply(format!("-{}", printable(text.join(" ").trim_start_matches('-')))))
            }
            (["FAULT", kind @ ("CUT-BEFORE" | "CUT-AFTER" | "STALL")], [name, nth @ ..]) if nth.len() <= 1 => {
                let effect = match *kind {
                    "CUT-BEFORE" => Effect::CutBefore,
                    "CUT-AFTER" => Effect::CutAfter,
                    _ => Effect::Pause,
                };
                (name, nth.first().unwrap_or(&"1"), effect)
            }
            _ => {
                return Err(format!(
                    "SINKCHECK {} is not understood. Try SINKCHECK HELP.",
                    excerpt(&words.join(" "), 80)
                ));
            }
        };
        let nth = number("n", nth, 1..=u64::from(u32::MAX))? as usize;
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '*')
            || name.eq_ignore_ascii_case("SINKCHECK")
        {
            return Err(format!(
                "expected the name of a Redis command, such as XACK, but found \"{}\"",
                excerpt(name, 40)
            ));
        } else if state.plan.len() == MAX_FAULTS {
            return Err(format!("{MAX_FAULTS} faults are waiting already; SINKCHECK HEAL drops them"));
        }
        state.plan.add(Rule::at(nth, name, effect));
        Ok(Interception::Reply("+OK".into()))
    }
}

fn number(what: &str, text: &str, range: std::ops::RangeInclusive<u64>) -> Result<u64, String> {
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        format!("{what} is a whole number from {} to {}, not \"{}\"", range.start(), range.end(), excerpt(text, 40))
    })
}

fn list(lines: impl IntoIterator<Item = String>) -> Interception {
    let items = Vec::from_iter(lines.into_iter().map(|line| format!("\r\n${}\r\n{line}", line.len())));
    Interception::Reply(format!("*{}{}", items.len(), items.concat()))
}

/// An effect in the simulator's terms. `SINKCHECK FAULT` makes no others.
fn interception(effect: Effect) -> Option<Interception> {
    match effect {
        Effect::Reply(line) => Some(Interception::Reply(line)),
        Effect::CutBefore => Some(Interception::CutBefore),
        Effect::CutAfter => Some(Interception::CutAfter),
        Effect::Pause => Some(Interception::Pause),
        _ => None,
    }
}

impl Logged {
    fn replace(&mut self, connection: u64, words: &[&[u8]], effect: Option<&Interception>) {
        self.bytes.clear();
        self.lengths.clear();
        for word in &words[..words.len().min(LOGGED_WORDS)] {
            self.bytes.extend_from_slice(&word[..word.len().min(LOGGED_BYTES_OF_A_WORD)]);
            self.lengths.push(word.len());
        }
        (self.connection, self.words) = (connection, words.len());
        self.fault = match effect {
            None => "",
            Some(Interception::CutBefore) => " -- CUT-BEFORE",
            Some(Interception::CutAfter) => " -- CUT-AFTER",
            Some(Interception::Pause) => " -- STALL",
            Some(_) => " -- ERROR",
        };
    }

    fn line(&self) -> String {
        let mut rest = &self.bytes[..];
        let word = |length: &usize| {
            let kept = rest.split_off(..LOGGED_BYTES_OF_A_WORD.min(*length)).unwrap_or_default();
            Bytes::from([kept, if kept.len() < *length { b"..." } else { b"" }].concat())
        };
        let shown = show_command(&Vec::from_iter(self.lengths.iter().map(word)));
        let more = if self.words > LOGGED_WORDS {
            format!(" ... ({} more)", self.words - LOGGED_WORDS)
        } else {
            String::new()
        };
        format!("#{} {shown}{more}{}", self.connection, self.fault)
    }
}
