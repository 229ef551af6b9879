//! Storing a worker's events: `direct` adds them to a stream or a list, and `driver` runs a profile's `send`.
//!
//! Either answers each event in the ledger. Whatever goes wrong here is an error, and never the worker's failure.

mod direct;
mod driver;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use direct::Direct;
use driver::Driver;

use crate::blackbox::history::Answer;
use crate::blackbox::ledger::Ledger;
use crate::blackbox::program::{Installation, Target};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::model::escape::excerpt;
use crate::model::redact::redact;
use crate::subject::Queue;

/// How long a driver may take to write an event that it has acknowledged already.
const FLUSHING: Duration = Duration::from_secs(2);
/// A sender that has stored none of this many events in a row does not work.
const FRUITLESS: usize = 30;

pub(super) struct Sender {
    way: Way,
    ledger: Ledger,
    /// Each earlier event is stored, or never will be.
    first_unsettled: usize,
    /// `--timeout`.
    limit: Duration,
}

enum Way {
    Direct(Box<Direct>),
    Driver(Box<Driver>),
}

impl Sender {
    /// It can send once it has had [`Sender::connect`].
    pub(super) fn new(
        queue: &Queue,
        installation: &Arc<Installation>,
        target: &Target,
        ledger: &Ledger,
        context: &ScenarioContext,
    ) -> Self {
        let way = match queue {
            Queue::Stream { key, field } => {
                Way::Direct(Box::new(Direct::new(key, Some(field), installation, target, ledger)))
            }
            Queue::List { key } => Way::Direct(Box::new(Direct::new(key, None, installation, target, ledger))),
            Queue::Driver(send) => {
                Way::Driver(Driver::new(send, installation, target, ledger, &context.servers).into())
            }
        };
        Self { way, ledger: ledger.clone(), first_unsettled: 0, limit: context.timeout }
    }

    /// Connects to the server that is now the primary.
    pub(super) async fn connect(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.finish().await?;
        match &mut self.way {
            Way::Direct(direct) => direct.connect(&mut context.servers).await,
            Way::Driver(driver) => {
                driver.connect(context)?;
                // It may take seconds to start, which is not the worker's time.
                self.store(1).await
            }
        }
    }

    pub(super) fn is_driver(&self) -> bool {
        matches!(self.way, Way::Driver(_))
    }

    /// For a list that the worker takes from at its tail.
    pub(super) fn push_to_head(&mut self) {
        if let Way::Direct(direct) = &mut self.way {
            direct.pushes_to_head = true;
        }
    }

    pub(super) fn pushes_to_head(&self) -> bool {
        matches!(&self.way, Way::Direct(direct) if direct.pushes_to_head)
    }

    /// Its connections to the worker's tap. It has some only where the servers announce that tap.
    pub(super) fn connections(&self) -> BTreeSet<u64> {
        match &self.way {
            Way::Direct(_) => BTreeSet::new(),
            Way::Driver(driver) => driver.connections(),
        }
    }

    pub(super) fn offer(&mut self, count: usize) -> Result<(), Stop> {
        match &mut self.way {
            Way::Direct(direct) => direct.offer(count),
            Way::Driver(driver) => driver.offer(count)?,
        }
        Ok(())
    }

    /// It can be cancelled and called again.
    pub(super) async fn watch(&mut self) -> Result<(), Stop> {
        match &mut self.way {
            Way::Direct(_) => std::future::pending().await,
            Way::Driver(driver) => driver.watch().await,
        }
    }

    /// Takes in which events have been stored since the last call.
    pub(super) fn catch_up(&mut self) {
        if let Way::Driver(driver) = &mut self.way {
            driver.catch_up();
        }
        let now = self.ledger.now();
        let shared = self.ledger.lock();
        while let Some(event) = shared.record.events.get(self.first_unsettled) {
            let has_had_time = event.answered.is_some_and(|at| now.since(at) > FLUSHING);
            let is_never_written = event.answer == Answer::Acknowledged && has_had_time;
            if !shared.work.is_stored(event) && event.answer != Answer::Refused && !is_never_written {
                break;
            }
            self.first_unsettled += 1;
        }
    }

    /// Waits until no event is on its way to Redis.
    pub(super) async fn finish(&mut self) -> Result<(), Stop> {
        let mut last_progress = Instant::now();
        loop {
            let before = self.first_unsettled;
            self.catch_up();
            if self.first_unsettled == self.ledger.len() {
                return Ok(());
            }
            if self.first_unsettled > before {
                last_progress = Instant::now();
            } else if last_progress.elapsed() > self.limit {
                let limit = self.limit.as_secs_f64();
                return Err(
                    self.failure(&format!("did not answer an event within {limit} s; it must print `ack LINE`"))
                );
            }
            if let Ok(watched) = tokio::time::timeout(Duration::from_millis(5), self.watch()).await {
                watched?;
            }
        }
    }

    /// Sends events until so many more are stored.
    pub(super) async fn store(&mut self, count: usize) -> Result<(), Stop> {
        self.finish().await?;
        let mut left = count;
        let mut fruitless = 0;
        while left > 0 {
            let first = self.ledger.len();
            self.offer(left)?;
            self.finish().await?;
            let shared = self.ledger.lock();
            let stored = shared.record.events[first..].iter().filter(|event| shared.work.is_stored(event)).count();
            drop(shared);
            fruitless = if stored == 0 { fruitless + left.max(FRUITLESS / 3) } else { 0 };
            if fruitless >= FRUITLESS {
                return Err(self.failure("stores nothing"));
            }
            left -= stored;
        }
        Ok(())
    }

    /// An error if the latest events are not stored, so that the worker has had none to do.
    pub(super) async fn check(&mut self) -> Result<(), Stop> {
        self.finish().await?;
        let shared = self.ledger.lock();
        let is_storing = shared.record.events.iter().rev().take(3).any(|event| shared.work.is_stored(event));
        drop(shared);
        if is_storing { Ok(()) } else { Err(self.failure("has stopped storing events")) }
    }

    /// A sender that has never worked would fail in every scenario, so that ends the run.
    pub(super) fn failure(&self, what: &str) -> Stop {
        let shared = self.ledger.lock();
        let has_worked = shared.work.done_count > 0;
        let refused = shared.record.events.iter().rposition(|event| event.answer == Answer::Refused);
        let words = refused.and_then(|event| shared.record.words.get(&event));
        let words = words.map(|words| format!(". It {}", excerpt(&redact(words), 300))).unwrap_or_default();
        drop(shared);
        let what = format!("{what}, so the worker cannot be judged{words}");
        let message = match &self.way {
            Way::Direct(_) => format!("sinkcheck's own sender {what}"),
            Way::Driver(driver) => driver.describe(&what),
        };
        if has_worked { Stop::Error(message) } else { Stop::Abort(message) }
    }
}
