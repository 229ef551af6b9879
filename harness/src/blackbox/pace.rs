//! How many events to give, and when. They come at the program's pace, so that a slow one is not buried.
//!
//! A program may be behind by a window of events, which grows with the most that it has written in one second. A program
//! that has stopped writing but still takes events gets them at its latest rate: it may wait for a full batch, or fill a buffer.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Events go in bursts, so that a program which batches has something to put in a batch.
const BURST_INTERVAL: Duration = Duration::from_millis(100);
const FAST_INTERVAL: Duration = Duration::from_millis(10);
const SECOND: Duration = Duration::from_secs(1);
const MIN_WINDOW: usize = 4;
const NORMAL_WINDOW: usize = 50;
const FAST_WINDOW: usize = 4000;
const KEPT_ADVANCES: usize = 6;
const FAST_BURST: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    Paused,
    /// Few events until the program shows a sign of life, and then more and more, in case it waits for a full batch.
    Starting,
    /// At most about 100 a second.
    Normal,
    /// A tenth of that, for a long wait.
    Slow,
    /// As fast as the program writes them, until there are this many.
    Fast {
        until: usize,
    },
    /// This many a second, whatever the program does with them, until there are so many.
    Steady {
        rate: usize,
        until: usize,
    },
}

/// What is known of the program at one moment.
pub(super) struct Situation {
    pub(super) now: Instant,
    pub(super) given: usize,
    /// The number after the last event that it has written, or is done with.
    pub(super) handled: usize,
    /// How many events it has written.
    pub(super) written: usize,
    /// How many events it has refused.
    pub(super) refused: usize,
    pub(super) has_unread: bool,
    pub(super) is_alive: bool,
}

pub(super) struct Pacer {
    pace: Pace,
    /// The size of a burst at the normal pace.
    burst: usize,
    /// How many events the program needed before it stored one. It may be the size of its batches.
    batch: usize,
    /// How many bursts have gone since the first sign of life.
    live_bursts: usize,
    /// How many events had been written at each moment of the last second.
    recent: VecDeque<(Instant, usize)>,
    /// The most events that it has written in one second.
    peak: usize,
    handled: usize,
    /// When it last got further, each time with how many events it had written then.
    advances: VecDeque<(Instant, usize)>,
    refused: usize,
    /// The largest window at the fast pace. It shrinks when the program refuses events.
    fast_window: usize,
    last_burst: Instant,
    /// Events that are due at a rate, with a fraction that is carried over.
    credit: f64,
}

impl Pacer {
    pub(super) fn new(burst: usize, now: Instant) -> Self {
        Self {
            pace: Pace::Starting,
            burst,
            batch: 0,
            live_bursts: 0,
            recent: VecDeque::from([(now, 0)]),
            peak: 1,
            handled: 0,
            advances: VecDeque::from([(now, 0)]),
            refused: 0,
            fast_window: FAST_WINDOW,
            last_burst: now,
            credit: 0.0,
        }
    }

    /// Ends the start, once the program has stored an event.
    pub(super) fn begin_normal_pace(&mut self, given: usize) {
        self.batch = given;
        self.burst = self.burst.max(given / 20).min(NORMAL_WINDOW);
        self.pace = Pace::Normal;
    }

    /// Sets another pace, and gives the old one. Earlier refusals were a fault's, so they no longer slow it.
    pub(super) fn set_pace(&mut self, pace: Pace) -> Pace {
        self.fast_window = FAST_WINDOW;
        std::mem::replace(&mut self.pace, pace)
    }

    pub(super) fn is_rushing(&self) -> bool {
        matches!(self.pace, Pace::Fast { .. })
    }

    pub(super) fn burst(&self) -> usize {
        self.burst
    }

    pub(super) fn peak(&self) -> usize {
        self.peak
    }

    pub(super) fn next_burst(&self) -> Instant {
        let is_fast = matches!(self.pace, Pace::Fast { .. } | Pace::Steady { .. });
        self.last_burst + if is_fast { FAST_INTERVAL } else { BURST_INTERVAL }
    }

    /// How many events to give now.
    pub(super) fn count(&mut self, situation: &Situation) -> usize {
        let elapsed = situation.now - std::mem::replace(&mut self.last_burst, situation.now);
        self.follow(situation);
        if matches!(self.pace, Pace::Fast { until } | Pace::Steady { until, .. } if situation.given >= until) {
            self.pace = Pace::Normal;
        }
        let (most, window) = match self.pace {
            Pace::Paused => return 0,
            Pace::Starting => return self.starting_burst(situation),
            Pace::Steady { rate, until } => return self.at_rate(rate, elapsed).min(until - situation.given),
            Pace::Normal => (self.burst, (2 * self.peak).min(NORMAL_WINDOW)),
            Pace::Slow => (self.burst.div_ceil(10), (2 * self.peak).min(NORMAL_WINDOW)),
            Pace::Fast { until } => (FAST_BURST.min(until - situation.given), (4 * self.peak).min(self.fast_window)),
        };
        let behind = situation.given.saturating_sub(situation.handled);
        let room = (self.batch + window.max(MIN_WINDOW)).saturating_sub(behind);
        if room > 0 || situation.has_unread {
            return room.min(most);
        }
        match self.rate_if_stopped(situation.now) {
            Some(rate) => self.at_rate(rate.min(10 * self.burst), elapsed).min(most),
            None => 0,
        }
    }

    /// If the program has paused for much longer than it usually does: how many events a second it wrote before.
    fn rate_if_stopped(&self, now: Instant) -> Option<usize> {
        let (first, written_before) = *self.advances.front()?;
        let (last, written) = *self.advances.back()?;
        let usual_pause = (last - first) / (self.advances.len() as u32 - 1).max(1);
        let rate = written.saturating_sub(written_before) as f64 / (last - first).max(BURST_INTERVAL).as_secs_f64();
        (now - last > (3 * usual_pause).clamp(3 * BURST_INTERVAL, 3 * SECOND)).then(|| (rate.ceil() as usize).max(1))
    }

    fn follow(&mut self, situation: &Situation) {
        if situation.handled > self.handled {
            self.handled = situation.handled;
            self.advances.push_back((situation.now, situation.written));
            self.advances.drain(..self.advances.len().saturating_sub(KEPT_ADVANCES));
        }
        if std::mem::replace(&mut self.refused, situation.refused) < situation.refused && self.is_rushing() {
            self.fast_window = (self.fast_window / 2).max(NORMAL_WINDOW);
        }
        // The moment just before the last second stays, as the one to count from.
        while self.recent.get(1).is_some_and(|(at, _)| situation.now - *at >= SECOND) {
            self.recent.pop_front();
        }
        let (since, before) = self.recent[0];
        let seconds = (situation.now - since).as_secs_f64().max(1.0);
        self.peak = self.peak.max((situation.written.saturating_sub(before) as f64 / seconds).round() as usize);
        self.recent.push_back((situation.now, situation.written));
    }

    fn at_rate(&mut self, rate: usize, elapsed: Duration) -> usize {
        self.credit += rate as f64 * elapsed.min(SECOND).as_secs_f64();
        let count = self.credit.floor();
        self.credit -= count;
        count as usize
    }

    fn starting_burst(&mut self, situation: &Situation) -> usize {
        self.live_bursts += usize::from(situation.is_alive);
        if situation.has_unread { 0 } else { 1 << (self.live_bursts / 10).min(4) }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// How many events are given in a minute to a program that reads all at once, and writes so many a second after
    /// an allowance that it writes at once.
    fn given_in_a_minute(pace: Pace, rate: f64, allowance: f64) -> usize {
        let began = Instant::now();
        let mut pacer = Pacer::new(10, began);
        pacer.pace = pace;
        let mut given = 0;
        let mut written = 0.0_f64;
        let mut now = began;
        while now < began + 60 * SECOND {
            let next = pacer.next_burst();
            written = (written + rate * (next - now).as_secs_f64()).max(allowance).min(given as f64);
            now = next;
            let done = written as usize;
            given += pacer.count(&Situation {
                now,
                given,
                handled: done,
                written: done,
                refused: 0,
                has_unread: false,
                is_alive: true,
            });
        }
        given
    }

    #[test]
    fn a_quick_start_does_not_bury_a_program_with_a_rate_limit() {
        let given = given_in_a_minute(Pace::Normal, 2.0, 40.0);
        assert!(given < 40 + 120 + 2 * NORMAL_WINDOW, "{given}");
    }

    #[rstest]
    #[case::slow(Pace::Normal, 2.5, 145..=160)]
    #[case::slow_in_a_flood(Pace::Fast { until: 20_000 }, 2.5, 145..=170)]
    #[case::fast(Pace::Normal, 5000.0, 5900..=6000)]
    #[case::fast_in_a_flood(Pace::Fast { until: 1_000_000 }, 5000.0, 290_000..=305_000)]
    #[case::waits_for_a_batch(Pace::Normal, 0.0, 55..=70)]
    fn events_come_at_the_programs_pace(
        #[case] pace: Pace,
        #[case] rate: f64,
        #[case] expected: std::ops::RangeInclusive<usize>,
    ) {
        let given = given_in_a_minute(pace, rate, 0.0);
        assert!(expected.contains(&given), "{given}");
    }
}
