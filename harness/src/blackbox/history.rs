//! What a scenario records, as plain data, and what follows from it alone: which events are owed, refused or
//! unanswered.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::Tokens;
use super::stored::{Snapshot, Start, Trimming};
use crate::tap::Command;

/// A program has recovered when this many new events in a row are stored, and acknowledged if it acknowledges.
pub(crate) const EVENTS_IN_A_ROW: usize = 20;

/// Everything that a verdict may depend on.
pub(crate) struct History<'a> {
    pub(crate) tokens: &'a Tokens,
    pub(crate) record: &'a Record,
    pub(crate) faults: &'a [FaultSpan],
    /// What the program sent. They explain a failure, but the reads decide what is stored.
    pub(crate) commands: &'a [Command],
    /// False if events are encoded in the commands, or old commands have been forgotten.
    pub(crate) commands_show_events: bool,
    pub(crate) trimming: &'a Trimming,
    /// The read before the first fault. Later reads leave their mark in [`Event::seen`].
    pub(crate) start: &'a Start,
    pub(crate) wait: RecoveryWait,
    /// The read after the program has ended.
    pub(crate) last: &'a Snapshot,
}

/// Milliseconds since the scenario began. It is small, because a long run keeps several for each event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(NonZeroU32);

impl Time {
    pub(crate) const LAST: Self = Self(NonZeroU32::MAX);

    pub(crate) fn after(elapsed: Duration) -> Self {
        let milliseconds = u32::try_from(elapsed.as_millis()).unwrap_or(u32::MAX);
        Self(NonZeroU32::MIN.saturating_add(milliseconds))
    }

    /// Zero if `earlier` is later.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.get().saturating_sub(earlier.0.get()).into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    None,
    Acknowledged,
    Refused,
    /// The program never had the event: it was still starting, or it ended before it read it.
    NotGiven,
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) given: Time,
    /// The position in [`Record::lives`] of the life that it was last given to.
    pub(crate) life: u32,
    pub(crate) answer: Answer,
    pub(crate) answered: Option<Time>,
    /// How often its token has been in a command, whatever Redis answered, up to 255.
    pub(crate) times_written: u8,
    /// When Redis first accepted a command that carried it.
    pub(crate) accepted: Option<Time>,
    /// When a read first found it in every place that binds.
    pub(crate) seen: Option<Time>,
    /// False if the program cannot know its turn: a later event was sent beside it, or it was given again.
    pub(crate) has_order: bool,
    /// Whether it was refused, and then given again.
    pub(crate) is_given_again: bool,
    /// Set if Redis has dropped some or all of what was written for it.
    pub(crate) dropped_by: Option<RedisLoss>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RedisLoss {
    /// The old primary held it, and its successor did not.
    Failover,
    Eviction,
    EmptyRestart,
    /// Before a worker was done with the entry.
    Trimming,
}

impl Event {
    pub(crate) fn new(given: Time, life: u32) -> Self {
        Self {
            given,
            life,
            answer: Answer::None,
            answered: None,
            times_written: 0,
            accepted: None,
            seen: None,
            has_order: true,
            is_given_again: false,
            dropped_by: None,
        }
    }
}

/// The time from one start of the program to its end.
#[derive(Clone, Debug)]
pub(crate) struct Life {
    pub(crate) began: Time,
    /// When it had finished starting.
    pub(crate) ready: Option<Time>,
    pub(crate) ended: Option<Time>,
    pub(crate) ending: Ending,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    /// It is still running.
    None,
    /// Nobody asked it to. `how` is its exit status in words.
    Exited { is_success: bool, how: String },
    /// A scenario's signal ended it.
    Signalled,
    /// It ended when the harness asked it to, or was killed when it owed nothing.
    Stopped,
    /// It ignored SIGTERM, so it may have held events when it was killed.
    Killed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FaultSpan {
    pub(crate) began: Time,
    pub(crate) ended: Time,
    pub(crate) name: &'static str,
}

/// The wait for the program to recover from the last fault.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecoveryWait {
    pub(crate) began: Time,
    /// After `limit`, unless the program recovered sooner, was starting, or was still storing a backlog.
    pub(crate) ended: Time,
    pub(crate) limit: Duration,
    /// The first event that was given after the fault.
    pub(crate) first_new: usize,
}

/// The events, by their numbers, and the lives of the program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub(crate) acknowledges: bool,
    /// The moment from which each [`Time`] counts.
    pub(crate) origin: Option<Instant>,
    pub(crate) events: Vec<Event>,
    pub(crate) lives: Vec<Life>,
    /// How the program answered an event, such as `printed "ack ..."`. A long run keeps only the first.
    pub(crate) words: HashMap<usize, String>,
    /// The events that came as fast as the program would take them. Refusing one of those is honest backpressure.
    pub(crate) rushes: Vec<Range<usize>>,
    /// Whether the harness itself had to wait seconds for a processor.
    pub(crate) was_overloaded: bool,
    /// Whether the program has promised that a failover loses no owed event.
    pub(crate) survives_failover: bool,
    /// The first write that the program sent to a server whose certificate it should not have trusted.
    pub(crate) sent_to_impostor: Option<Command>,
}

/// Events in a row that show a working program.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Streak {
    pub(crate) first: usize,
    pub(crate) length: usize,
}

impl Streak {
    pub(crate) fn is_recovery(self) -> bool {
        self.length >= EVENTS_IN_A_ROW
    }
}

impl Record {
    pub(crate) fn time_of(&self, instant: Instant) -> Option<Time> {
        Some(Time::after(instant.saturating_duration_since(self.origin?)))
    }

    pub(crate) fn life_of(&self, event: &Event) -> &Life {
        &self.lives[event.life as usize]
    }

    /// Whether it is Redis's doing, and not the program's failure, if this event is missing.
    pub(crate) fn is_excused(&self, event: &Event) -> bool {
        match event.dropped_by {
            Some(RedisLoss::Failover) => !self.survives_failover,
            Some(RedisLoss::Eviction | RedisLoss::EmptyRestart | RedisLoss::Trimming) => true,
            None => false,
        }
    }

    /// For each event, whether it must be stored.
    pub(crate) fn owed(&self) -> Vec<bool> {
        let last_stored = self.last_stored_by_each_life();
        let mut owed = Vec::with_capacity(self.events.len());
        for (number, event) in self.events.iter().enumerate() {
            owed.push(match event.answer {
                Answer::Acknowledged => true,
                Answer::Refused | Answer::NotGiven => false,
                Answer::None if self.acknowledges => false,
                Answer::None if event.seen.is_some() => true,
                Answer::None => match self.life_of(event).ending {
                    Ending::Exited { is_success: false, .. } => Some(number) < last_stored[event.life as usize],
                    _ => true,
                },
            });
        }
        owed
    }

    /// An event that only a later life stored, as the reader of a file may, does not count.
    pub(crate) fn last_stored_by_each_life(&self) -> Vec<Option<usize>> {
        let mut last = vec![None; self.lives.len()];
        for (number, event) in self.events.iter().enumerate() {
            let next_life = self.lives.get(event.life as usize + 1);
            let is_by_later_life = event.accepted.zip(next_life).is_some_and(|(at, next)| at >= next.began);
            if event.seen.is_some() && !is_by_later_life {
                last[event.life as usize] = Some(number);
            }
        }
        last
    }

    /// Whether the program refused the event, in words or by ending.
    pub(crate) fn is_refused(&self, event: &Event, is_owed: bool) -> bool {
        let has_ended = matches!(self.life_of(event).ending, Ending::Exited { .. } | Ending::Signalled);
        event.is_given_again
            || event.answer == Answer::Refused
            || (event.answer == Answer::None && has_ended && !is_owed)
    }

    /// Whether the program still owed the event an answer at that time.
    pub(crate) fn is_unanswered_at(&self, event: &Event, time: Time) -> bool {
        let has_answer = event.answered.is_some_and(|answered| answered <= time);
        let has_ended = self.life_of(event).ended.is_some_and(|ended| ended < time);
        self.acknowledges && !has_answer && !has_ended
    }

    /// The first streak of events from `first` on that is a recovery, or else the longest, as things stood at `time`.
    pub(crate) fn streak(&self, first: usize, time: Time) -> Streak {
        let mut longest = Streak::default();
        let mut current = Streak::default();
        for (number, event) in self.events.iter().enumerate().skip(first) {
            if event.answer == Answer::NotGiven {
                continue;
            }
            let is_acknowledged = event.answer == Answer::Acknowledged && !self.is_unanswered_at(event, time);
            let is_accepted = is_acknowledged || (!self.acknowledges && event.answer == Answer::None);
            if !is_accepted || event.seen.is_none_or(|seen| seen > time) {
                current = Streak::default();
                continue;
            }
            if current.length == 0 {
                current.first = number;
            }
            current.length += 1;
            if current.length > longest.length {
                longest = current;
            }
            if longest.is_recovery() {
                break;
            }
        }
        longest
    }

    /// How much of the time between two moments the program spent starting.
    pub(crate) fn time_starting(&self, from: Time, to: Time) -> Duration {
        let mut total = Duration::ZERO;
        for life in &self.lives {
            let ready = life.ready.or(life.ended).unwrap_or(to);
            total += ready.min(to).since(life.began.max(from));
        }
        total
    }

    /// How each life ended that nobody asked to end.
    pub(crate) fn exits(&self) -> Vec<&str> {
        let mut exits = Vec::new();
        for life in &self.lives {
            if let Ending::Exited { how, .. } = &life.ending {
                exits.push(how.as_str());
            }
        }
        exits
    }
}
