//! The flow of events, which goes on while a step does something else.

use std::time::{Duration, Instant};

use super::history::Answer;
use super::ledger::Ledger;
use super::pace::{Pace, Pacer, Situation};
use super::program::Supervisor;
use super::wire::Wire;
use super::worker::{News, Workload};
use crate::model::error::Stop;
use crate::subject::InputKind;

const STILL_WRITING: Duration = Duration::from_millis(300);

pub(super) struct Feed {
    pub(super) supervisor: Supervisor,
    pub(super) wire: Wire,
    pub(super) pacer: Pacer,
    /// Set for a worker, whose events go to Redis and not to the program.
    pub(super) workload: Option<Workload>,
    /// How long the first life took to store an event.
    pub(super) first_start: Duration,
    ledger: Ledger,
    /// The life that is starting, if one is.
    starting: Option<StartingLife>,
}

struct StartingLife {
    position: usize,
    /// How many connections earlier lives have opened.
    connections: usize,
}

impl Feed {
    /// `burst` is smaller where reading an event back is costly.
    pub(super) fn new(supervisor: Supervisor, wire: Wire, ledger: &Ledger, burst: usize) -> Self {
        let pacer = Pacer::new(burst, Instant::now());
        Self {
            supervisor,
            wire,
            pacer,
            workload: None,
            first_start: Duration::ZERO,
            ledger: ledger.clone(),
            starting: None,
        }
    }

    /// Sends events and keeps the program running until `work` is done.
    pub(super) async fn during<T>(&mut self, work: impl Future<Output = Result<T, Stop>>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            done = work => done,
            stop = self.run() => Err(stop),
        }
    }

    pub(super) async fn pass(&mut self, time: Duration) -> Result<(), Stop> {
        self.during(async {
            tokio::time::sleep(time).await;
            Ok(())
        })
        .await
    }

    async fn run(&mut self) -> Stop {
        loop {
            let done = tokio::select! {
                biased;
                watched = self.supervisor.watch() => watched,
                Some(news) = async { Some(self.workload.as_mut()?.watch().await) } => news.map(|news| self.hear(news)),
                () = tokio::time::sleep_until(self.pacer.next_burst().into()) => self.send_burst(),
            };
            if let Err(stop) = done {
                return stop;
            }
            self.notice_readiness();
        }
    }

    fn hear(&mut self, news: News) {
        if news == News::Crash {
            self.supervisor.crash();
        }
    }

    /// Ends the hold that a fault has put on a worker's events.
    pub(super) fn let_events_flow(&mut self) {
        if let Some(workload) = &mut self.workload {
            workload.is_held = false;
        }
    }

    fn send_burst(&mut self) -> Result<(), Stop> {
        self.wire.catch_up();
        let given = self.ledger.len();
        let progress = self.wire.progress;
        // A program whose queue is full refuses the latest events, while it still writes far older ones.
        let is_writing = self.wire.shows_events() && progress.last_write.is_some_and(|at| at.elapsed() < STILL_WRITING);
        let handled = if is_writing && self.pacer.is_rushing() { progress.written } else { self.handled() };
        let refused = self.ledger.lock().refusals;
        let has_unread = self.supervisor.has_unread();
        let is_direct = !matches!(self.supervisor.input(), Some(InputKind::File | InputKind::Command));
        let has_read = is_direct && given > 0 && !has_unread;
        let situation = Situation {
            now: Instant::now(),
            given,
            handled,
            written: if self.wire.shows_events() { self.wire.progress.count } else { handled },
            refused,
            has_unread,
            is_alive: has_read || self.wire.tap.connections() > 0,
        };
        let count = self.pacer.count(&situation);
        match &mut self.workload {
            Some(workload) => workload.offer(count, &self.wire.tap),
            None if count == 0 => Ok(()),
            None => self.supervisor.offer(count),
        }
    }

    /// The number after the last event that the program has written, or is done with. An acknowledgement counts only if
    /// the commands show nothing, since a program may acknowledge long before it writes.
    pub(super) fn handled(&self) -> usize {
        let shared = self.ledger.lock();
        if self.workload.is_some() {
            return shared.work.after_last_done();
        }
        shared.closed.max(if self.wire.shows_events() { self.wire.progress.written } else { shared.acknowledged })
    }

    /// A number that changes whenever Redis has accepted another event, or a worker has done one.
    pub(super) fn successes(&self) -> usize {
        let shared = self.ledger.lock();
        match &self.workload {
            Some(_) => shared.work.done_count,
            None if self.wire.shows_events() => self.wire.progress.accepted,
            None => shared.acknowledged,
        }
    }

    /// Sets another pace, and gives the old one.
    pub(super) fn set_pace(&mut self, pace: Pace) -> Pace {
        self.pacer.set_pace(pace)
    }

    /// A life is ready when it answers or writes. It is also ready when it has connected, and has had as long as the first
    /// life needed.
    fn notice_readiness(&mut self) {
        let now = self.ledger.now();
        let connections = self.wire.tap.connections();
        let record = &mut self.ledger.lock().record;
        let position = record.lives.len() - 1;
        let life = &record.lives[position];
        if life.ready.is_some() || life.ended.is_some() {
            return;
        }
        let starting = self.starting.take().filter(|starting| starting.position == position);
        let starting = self.starting.insert(starting.unwrap_or(StartingLife { position, connections }));
        let mut own_events = record.events.iter().rev().take_while(|event| event.life as usize == position);
        let has_feed = self.supervisor.input() == Some(InputKind::Command) || self.workload.is_some();
        let has_answered =
            !has_feed && own_events.any(|event| matches!(event.answer, Answer::Acknowledged | Answer::Refused));
        let has_written = self.wire.progress.last_write.is_some_and(|at| self.ledger.time_of(at) > life.began);
        let has_had_time = connections > starting.connections && now.since(life.began) >= self.first_start;
        if has_answered || (has_written && self.wire.shows_events()) || has_had_time {
            record.lives[position].ready = Some(now);
        }
    }
}
