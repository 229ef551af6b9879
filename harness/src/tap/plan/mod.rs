//! The one way to say when a fault fires.
//!
//! A [`Rule`] is a trigger, an [`Effect`] and a count. Steps, sweeps and `SINKCHECK FAULT` only make rules, and put them
//! in a [`Plan`]. Each command is shown to the plan once, and the plan answers with the effects that the command meets.
//! A scenario's taps have one plan between them, a [`SharedPlan`], in which each rule says which taps it is for.

mod effect;
mod rule;
mod schedule;
mod shared;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use effect::Effect;
pub(super) use rule::Rank;
pub(crate) use rule::Rule;
pub(crate) use schedule::{FaultKind, Schedule, ScheduleRun};
pub(crate) use shared::SharedPlan;
pub(super) use shared::TapPlan;

use super::{Command, tick};

/// The number of a tap among those that share a plan.
type TapNumber = usize;
/// The number of a tap that has a plan to itself.
const ONLY_TAP: TapNumber = 0;

#[derive(Default)]
pub(crate) struct Plan {
    /// By rank, and then in the order in which they were set.
    rules: Vec<SetRule>,
    /// The first rule that had to fire, and was dropped before it did.
    missed: Option<MissedFault>,
}

struct SetRule {
    rule: Rule,
    taps: Vec<TapNumber>,
    /// The [`tick`] at which it was set.
    set_at: u64,
    has_fired: bool,
}

/// A fault that never fired, and so has tested nothing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MissedFault {
    /// Such as `the cut before XADD 2`.
    pub(crate) name: String,
    /// Whether the subject sent any command that counted towards it.
    pub(crate) has_counted: bool,
    /// See [`Rule::required`].
    pub(crate) is_required: bool,
}

/// A rule that a command has made fire.
pub(super) struct Firing {
    pub(super) effect: Effect,
    pub(super) rank: Rank,
    /// The [`tick`] at which the rule was set.
    pub(super) set_at: u64,
}

impl Plan {
    /// Sets a rule in a plan that no taps share.
    pub(crate) fn add(&mut self, rule: Rule) {
        self.add_for(vec![ONLY_TAP], rule);
    }

    /// How many rules are set.
    pub(crate) fn len(&self) -> usize {
        self.rules.len()
    }

    /// Counts a command that no tap has recorded, and returns the effect that it meets. It copies nothing, since `serve`
    /// calls it for every command.
    pub(crate) fn meet_words(&mut self, words: &[&[u8]]) -> Option<Effect> {
        self.meet(ONLY_TAP, words, None).pop().map(|firing| firing.effect)
    }

    fn add_for(&mut self, taps: Vec<TapNumber>, rule: Rule) {
        self.insert(SetRule { rule, taps, set_at: tick(), has_fired: false });
    }

    fn insert(&mut self, new: SetRule) {
        let position = self.rules.partition_point(|set| set.rule.rank <= new.rule.rank);
        self.rules.insert(position, new);
    }

    /// Counts a command, and fires the rules that are due. Of two that would each take the command, the later one waits
    /// for its next match.
    fn meet(&mut self, tap: TapNumber, words: &[impl AsRef<[u8]>], recorded: Option<&Command>) -> Vec<Firing> {
        let mut firings = Vec::new();
        let mut taken_by = None;
        for set in self.rules.iter_mut().filter(|set| set.taps.contains(&tap)) {
            if taken_by.is_some_and(|rank| rank < set.rule.rank) {
                break;
            }
            if !set.rule.count(words, recorded) {
                continue;
            }
            if set.rule.effect.takes_command() {
                if taken_by.is_some() {
                    continue;
                }
                taken_by = Some(set.rule.rank);
            }
            set.fire();
            firings.push(Firing { effect: set.rule.effect.on(words), rank: set.rule.rank, set_at: set.set_at });
        }
        if !firings.is_empty() {
            self.retire_fired();
        }
        firings
    }

    /// Whether the reply that this command has just got is to be lost.
    fn meet_reply(&mut self, tap: TapNumber, command: &Command) -> bool {
        for set in self.rules.iter_mut().filter(|set| set.taps.contains(&tap)) {
            if set.rule.is_at_reply(command) {
                set.fire();
                self.retire_fired();
                return true;
            }
        }
        false
    }

    /// How long to stop reading, now that the subject has sent a lot at once.
    fn meet_large_read(&mut self, tap: TapNumber) -> Option<Duration> {
        let set = self.rules.iter_mut().find(|set| set.taps.contains(&tap) && set.rule.is_at_large_read())?;
        let Effect::StopReading(time) = set.rule.effect else { return None };
        set.fire();
        self.retire_fired();
        Some(time)
    }

    /// Removes the rules that have had their one turn, and sets those that follow them.
    fn retire_fired(&mut self) {
        let retired = Vec::from_iter(self.rules.extract_if(.., |set| set.has_fired && !set.rule.repeats));
        for set in retired {
            if let Some(next) = set.rule.next {
                self.insert(SetRule { rule: *next, has_fired: false, ..set });
            }
        }
    }

    /// Ends the rules on one tap. A rule for several taps goes on at the others.
    fn heal(&mut self, tap: TapNumber) {
        for set in self.rules.iter_mut().filter(|set| !set.rule.survives_heal) {
            set.taps.retain(|other| *other != tap);
        }
        for dropped in self.rules.extract_if(.., |set| set.taps.is_empty()) {
            if self.missed.is_none() {
                self.missed = dropped.missed();
            }
        }
    }

    fn missed(&self) -> Option<MissedFault> {
        self.missed.clone().or_else(|| self.rules.iter().find_map(SetRule::missed))
    }
}

impl SetRule {
    fn fire(&mut self) {
        self.has_fired = true;
        if let Some(watcher) = self.rule.watcher.take() {
            let _ = watcher.send(());
        }
    }

    fn missed(&self) -> Option<MissedFault> {
        if self.has_fired || self.rule.is_optional {
            return None;
        }
        Some(MissedFault {
            name: self.rule.to_string(),
            has_counted: self.rule.seen > 0,
            is_required: self.rule.is_required,
        })
    }
}
