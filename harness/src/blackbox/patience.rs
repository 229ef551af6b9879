//! When the wait for a recovery is over. It is a pure function of what each read of the server has shown.

use std::time::Duration;

use super::history::{Streak, Time};

/// How far the program has come with the events before some number.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub(super) stored: usize,
    /// Owed, and not stored.
    pub(super) missing: usize,
    pub(super) unanswered: usize,
}

impl Standing {
    /// Moves on to a later standing. Returns whether the program has got further.
    pub(super) fn advance_to(&mut self, later: Self) -> bool {
        let is_ahead = later.stored > self.stored || later.unanswered < self.unanswered;
        *self = Self { stored: later.stored.max(self.stored), ..later };
        is_ahead
    }
}

pub(super) struct Limits {
    /// For the recovery, and for the answers to earlier events.
    pub(super) recovery: Duration,
    /// For missing events to turn up, once the program has recovered.
    pub(super) gaps: Duration,
    /// A program that has got further within this time is working through a backlog.
    pub(super) next_event: Duration,
    /// For the events in a row, from the first of them.
    pub(super) streak: Duration,
}

pub(super) struct Patience {
    limits: Limits,
    began: Time,
    /// None before the first read.
    standing: Option<Standing>,
    last_progress: Option<Time>,
    streak_began: Option<Time>,
    has_recovered: bool,
}

impl Patience {
    pub(super) fn new(began: Time, limits: Limits) -> Self {
        Self { limits, began, standing: None, last_progress: None, streak_began: None, has_recovered: false }
    }

    pub(super) fn note_read(&mut self, now: Time, streak: Streak, standing: Standing) {
        if self.standing.get_or_insert(standing).advance_to(standing) {
            self.last_progress = Some(now);
        }
        if streak.length > 0 {
            self.streak_began.get_or_insert(now);
        }
        self.has_recovered = streak.is_recovery();
    }

    /// When the program last got further, or else when the wait began.
    pub(super) fn idle_since(&self) -> Time {
        self.last_progress.unwrap_or(self.began)
    }

    /// `time_since` says how long the program had run between a moment and the start of the last read.
    pub(super) fn is_over(&self, time_since: impl Fn(Time) -> Duration) -> bool {
        let Some(standing) = self.standing else { return false };
        let mut limit = Duration::ZERO;
        if !self.has_recovered || standing.unanswered > 0 {
            limit = self.limits.recovery;
        } else if standing.missing == 0 {
            return true;
        }
        if self.has_recovered && standing.missing > 0 {
            limit = limit.max(self.limits.gaps);
        }
        if self.last_progress.is_some_and(|at| time_since(at) < self.limits.next_event) {
            return false;
        }
        if let Some(began) = self.streak_began.filter(|_| !self.has_recovered) {
            let since = self.last_progress.map_or(began, |at| at.max(began));
            if time_since(since) < self.limits.streak {
                return false;
            }
        }
        time_since(self.began) >= limit
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn at(second: u64) -> Time {
        Time::after(Duration::from_secs(second))
    }

    /// The second at which the wait ends. `read` gives the length of the streak, and the stored, missing and unanswered
    /// events, at each second.
    fn end_of_wait(read: fn(u64) -> [usize; 4]) -> u64 {
        let [recovery, gaps, next_event, streak] = [10, 30, 2, 15].map(Duration::from_secs);
        let mut patience = Patience::new(at(0), Limits { recovery, gaps, next_event, streak });
        let ended = (1..100).find(|second| {
            let [length, stored, missing, unanswered] = read(*second);
            patience.note_read(at(*second), Streak { first: 0, length }, Standing { stored, missing, unanswered });
            patience.is_over(|since| at(*second).since(since))
        });
        ended.expect("the wait ends")
    }

    #[rstest]
    #[case::recovered_at_once(|_| [20, 50, 0, 0], 1)]
    #[case::never_recovers(|_| [0, 30, 0, 0], 10)]
    #[case::never_answers(|_| [20, 50, 0, 3], 10)]
    #[case::has_a_gap(|_| [20, 50, 1, 0], 30)]
    #[case::stores_a_backlog(|second: u64| [0, second.min(20) as usize, 5, 0], 22)]
    #[case::begins_a_streak_late(|second| [usize::from(second >= 9), 30, 0, 0], 24)]
    fn the_wait_ends_when_nothing_more_can_be_expected(#[case] read: fn(u64) -> [usize; 4], #[case] second: u64) {
        assert_eq!(end_of_wait(read), second);
    }
}
