//! The handle through which several tasks add to a scenario's [`Record`].

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Tokens;
use super::history::{Answer, Ending, Event, Life, Record, Time};
use super::worker::history::WorkRecord;

const KEPT_WORDS: usize = 20_000;

#[derive(Clone)]
pub(super) struct Ledger {
    pub(super) tokens: Tokens,
    pub(super) began: Instant,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
pub(super) struct Shared {
    pub(super) record: Record,
    /// Empty unless the program is a worker.
    pub(super) work: WorkRecord,
    /// The number after the last event that was acknowledged.
    pub(super) acknowledged: usize,
    /// The number after the last event that the program is done with: it is refused or stored, or its life has ended.
    pub(super) closed: usize,
    pub(super) refusals: usize,
    /// The refused events that wait to be given again. None unless the scenario does that.
    to_give_again: Option<VecDeque<usize>>,
}

impl Ledger {
    pub(super) fn new(acknowledges: bool, gives_again: bool) -> Self {
        let began = Instant::now();
        let record = Record { acknowledges, origin: Some(began), ..Record::default() };
        let shared = Shared { record, to_give_again: gives_again.then(VecDeque::new), ..Shared::default() };
        Self { tokens: Tokens::new(), began, shared: Arc::new(shared.into()) }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn time_of(&self, instant: Instant) -> Time {
        Time::after(instant.saturating_duration_since(self.began))
    }

    pub(super) fn now(&self) -> Time {
        self.time_of(Instant::now())
    }

    /// How many events there are, which is the number of the next.
    pub(super) fn len(&self) -> usize {
        self.lock().record.events.len()
    }

    pub(super) fn acknowledges(&self) -> bool {
        self.lock().record.acknowledges
    }

    /// The numbers of events that are about to be given. Refused ones that are given again come first.
    pub(super) fn take(&self, count: usize) -> Vec<usize> {
        let now = self.now();
        let Shared { record, to_give_again, .. } = &mut *self.lock();
        let life = record.lives.len().saturating_sub(1) as u32;
        let mut numbers = Vec::with_capacity(count);
        while numbers.len() < count {
            match to_give_again.as_mut().and_then(VecDeque::pop_front) {
                // The program has changed its mind since.
                Some(number) if record.events[number].answer == Answer::Acknowledged => {}
                Some(number) => {
                    let event = &mut record.events[number];
                    *event = Event { has_order: false, is_given_again: true, ..Event::new(event.given, life) };
                    numbers.push(number);
                }
                None => {
                    numbers.push(record.events.len());
                    record.events.push(Event::new(now, life));
                }
            }
        }
        numbers
    }

    /// An acknowledgement is final: nothing that the program says later takes the debt back.
    pub(super) fn answer(&self, number: usize, answer: Answer, words: impl FnOnce() -> String) {
        let now = self.now();
        let shared = &mut *self.lock();
        let Some(event) = shared.record.events.get_mut(number) else { return };
        if event.answer == Answer::Acknowledged || event.answer == answer {
            return;
        }
        event.answer = answer;
        event.answered = Some(now);
        if answer == Answer::Acknowledged {
            shared.acknowledged = shared.acknowledged.max(number + 1);
        } else {
            shared.closed = shared.closed.max(number + 1);
            shared.refusals += 1;
            if let Some(queue) = &mut shared.to_give_again {
                queue.push_back(number);
            }
        }
        if shared.record.words.len() < KEPT_WORDS || shared.record.words.contains_key(&number) {
            shared.record.words.insert(number, words());
        }
    }

    /// Notes that the program never had these events, unless it has answered them.
    pub(super) fn take_back(&self, numbers: impl IntoIterator<Item = usize>) {
        let now = self.now();
        let events = &mut self.lock().record.events;
        for number in numbers {
            let event = &mut events[number];
            if event.answer == Answer::None {
                event.answer = if event.is_given_again { Answer::Refused } else { Answer::NotGiven };
                event.answered = Some(now);
            }
        }
    }

    /// Leaves these events out of the scenario, whatever the program has answered.
    pub(super) fn forget(&self, numbers: impl IntoIterator<Item = usize>) {
        let now = self.now();
        let events = &mut self.lock().record.events;
        for number in numbers {
            events[number].answer = Answer::NotGiven;
            events[number].answered = Some(now);
        }
    }

    pub(super) fn begin_life(&self, pause: Duration) {
        let began = self.time_of(Instant::now() + pause);
        self.lock().record.lives.push(Life { began, ready: None, ended: None, ending: Ending::None });
    }

    pub(super) fn end_life(&self, ending: Ending) {
        let now = self.now();
        let Shared { record, closed, to_give_again, .. } = &mut *self.lock();
        let Some(life) = record.lives.last_mut().filter(|life| life.ended.is_none()) else { return };
        life.ended = Some(now);
        life.ending = ending;
        *closed = record.events.len();
        let Some(queue) = to_give_again.as_mut().filter(|_| record.acknowledges) else { return };
        for (number, event) in record.events.iter().enumerate() {
            if event.answer == Answer::None && event.life as usize + 1 == record.lives.len() {
                queue.push_back(number);
            }
        }
    }
}
