//! When a step stops waiting for something that the program should cause, such as the write that a fault is aimed at.
//!
//! That write may be behind a backlog. So the program's time counts from its last success, and not from the start of the wait.

use std::time::Duration;

use super::history::Time;
use super::writes::LONGEST_AIMING;

#[derive(Debug, PartialEq)]
pub(super) enum Outcome {
    /// The program has had no success since this moment, for all its time.
    Stalled(Time),
    /// It has gone on working, also on new events, and still the thing has not happened.
    Missed,
}

pub(super) struct StepWait {
    /// The first event that was given during the wait.
    first_new: usize,
    successes: usize,
    last_success: Time,
    /// When the program had its first success with no backlog left.
    caught_up: Option<Time>,
}

impl StepWait {
    pub(super) fn new(now: Time, given: usize, successes: usize) -> Self {
        Self { first_new: given, successes, last_success: now, caught_up: None }
    }

    pub(super) fn note(&mut self, now: Time, handled: usize, successes: usize) {
        if std::mem::replace(&mut self.successes, successes) != successes {
            self.last_success = now;
            self.caught_up = self.caught_up.or((handled > self.first_new).then_some(now));
        }
    }

    pub(super) fn idle_since(&self) -> Time {
        self.last_success
    }

    /// None while the wait goes on. `time_since` says how long the program has run since a moment.
    pub(super) fn outcome(&self, limit: Duration, time_since: impl Fn(Time) -> Duration) -> Option<Outcome> {
        if time_since(self.last_success) > limit {
            return Some(Outcome::Stalled(self.last_success));
        }
        let working = self.caught_up.map(|at| self.last_success.since(at))?;
        (working > limit.max(2 * LONGEST_AIMING)).then_some(Outcome::Missed)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn at(second: usize) -> Time {
        Time::after(Duration::from_secs(second as u64))
    }

    /// The wait begins with 50 events given. `read` gives the handled events and the successes at each second.
    #[rstest]
    #[case::does_nothing(|_| (0, 0), 5, Outcome::Stalled(at(0)))]
    #[case::refuses_everything(|second| (50 + second, 0), 5, Outcome::Stalled(at(0)))]
    #[case::stops_in_its_backlog(|second: usize| (second.min(30), second.min(30)), 35, Outcome::Stalled(at(30)))]
    #[case::works_through_its_backlog(|second| (second, second), 64, Outcome::Missed)]
    #[case::has_no_backlog(|second| (50 + second, second), 14, Outcome::Missed)]
    fn only_a_program_with_no_success_has_stalled(
        #[case] read: fn(usize) -> (usize, usize),
        #[case] end: usize,
        #[case] outcome: Outcome,
    ) {
        let mut wait = StepWait::new(at(0), 50, 0);
        let ended = (1..100).find_map(|second| {
            let (handled, successes) = read(second);
            wait.note(at(second), handled, successes);
            Some((second, wait.outcome(Duration::from_secs(4), |since| at(second).since(since))?))
        });
        assert_eq!(ended, Some((end, outcome)));
    }
}
