//! One scenario's program, events and reads: sending and waiting, and the history in the end.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::Pace;
use super::faults::{FaultLog, LastingFault};
use super::feed::Feed;
use super::history::{History, RecoveryWait, Time};
use super::ledger::Ledger;
use super::overload::Overload;
use super::program::{Supervisor, Target};
use super::step_wait::{Outcome, StepWait};
use super::stored::{Finder, KeyPattern, Observer, Snapshot, Start, Survey};
use super::wire::Wire;
use super::worker::{self, Handler, Workload};
use super::writes::{self, Writes};
use crate::contract::{Job, ScenarioContext};
use crate::model::error::Stop;
use crate::subject::{Promise, Writer};
use crate::tap::Command;

/// Not 0, so that a program which forgets to select it shows.
pub(super) const DATABASE: u32 = 3;
/// The places are learnt from at least this many events.
const START_EVENTS: usize = 30;
/// A program that has got no further for this long will probably use all its time.
const LONG_WAIT: Duration = Duration::from_secs(5);
const MOMENT: Duration = Duration::from_millis(10);

/// What a scenario decides before the program starts.
#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub(crate) has_replica: bool,
    /// Whether each refused event is given again.
    pub(crate) gives_again: bool,
    /// See [`Start::counts_old_primary`].
    pub(crate) counts_old_primary: bool,
    /// How long the program has to recover from a fault.
    pub(crate) recovery_limit: Duration,
    /// How long a missing event may take to turn up.
    pub(crate) loss_limit: Duration,
}

impl Setup {
    /// How long a recovery is awaited that the program has not promised.
    pub(crate) const UNPROMISED_WAIT: Duration = Duration::from_secs(10);
}

pub(crate) struct Recorder {
    pub(super) setup: Setup,
    pub(super) ledger: Ledger,
    pub(super) feed: Feed,
    pub(super) observer: Observer,
    pub(super) faults: FaultLog,
    pub(super) target: Target,
    /// Its snapshot is empty until [`Recorder::learn`].
    pub(super) start: Start,
    /// How long the program took to store an event once it was running.
    pub(super) latency: Duration,
    /// `--timeout`: how long the program may take to start.
    pub(super) timeout: Duration,
    pub(super) has_learnt: bool,
    overload: Overload,
    /// How long the last read of the server took.
    read_time: Duration,
    job: Job,
}

impl Recorder {
    /// The program does not run until events flow.
    pub(super) async fn new(
        context: &mut ScenarioContext,
        writer: &Writer,
        mut target: Target,
        setup: Setup,
    ) -> Result<Self, Stop> {
        let ledger = Ledger::new(writer.profile().is_none_or(|profile| profile.acknowledges), setup.gives_again);
        ledger.lock().record.survives_failover = writer.promises.contains(&Promise::SurvivesFailover);
        let handler = writer.worker.as_ref().map(|_| Handler::start(&ledger)).transpose()?;
        target.handler = handler.as_ref().map(|handler| handler.url(0));
        let supervisor =
            Supervisor::new(&writer.launch, target.clone(), &ledger, &context.log, context.timeout).await?;
        let installation = supervisor.installation();
        let mut finder = Finder::new(&ledger.tokens, installation, context.timeout);
        let mut named = Vec::new();
        for key in &writer.keys {
            named.push(KeyPattern::new(&installation.map_or(key.clone(), |installation| installation.fill(key))));
        }
        let mut workload = None;
        if let (Some(handler), Some(settings), Some(installation)) = (handler, &writer.worker, installation) {
            workload = Some(Workload::new(handler, settings, installation, &target, &ledger, context));
            finder.reads_groups = true;
        }
        let mut wire = Wire::new(context.servers.tap().watcher(), &ledger);
        wire.follows_handler = workload.is_some();
        let usual_burst = if workload.is_some() { worker::BURST } else { 10 };
        let mut feed = Feed::new(supervisor, wire, &ledger, if finder.decodes() { 2 } else { usual_burst });
        feed.workload = workload;
        let has_decode = finder.decodes();
        let mut observer = Observer::new(finder);
        observer.listen(&context.servers).await?;
        let counts_old_primary = setup.counts_old_primary;
        Ok(Self {
            setup,
            ledger,
            feed,
            observer,
            faults: FaultLog::default(),
            start: Start {
                snapshot: Snapshot::default(),
                database: target.database,
                named,
                has_decode,
                counts_old_primary,
            },
            target,
            latency: Duration::ZERO,
            timeout: context.timeout,
            has_learnt: false,
            overload: Overload::watch(),
            read_time: Duration::ZERO,
            job: context.job.clone(),
        })
    }

    /// Ends the start with no fault: learns where the events go, and which writes they take. Later calls do nothing.
    pub(crate) async fn learn(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        if std::mem::replace(&mut self.has_learnt, true) {
            return Ok(());
        }
        self.send(START_EVENTS.saturating_sub(self.ledger.len())).await?;
        self.feed.set_pace(Pace::Paused);
        // An event that is half written would hide a place. A program that waits for a full batch is not waited for.
        let paused = Instant::now();
        while !self.is_idle(Duration::from_millis(150)) && paused.elapsed() < 2 * self.latency + Duration::from_secs(1)
        {
            self.feed.pass(3 * MOMENT).await?;
        }
        self.start.snapshot = self.read(context).await?;
        // A program that was told of no database must stay in the one that it began in. So must an adapter, since one of
        // another format need not read `databaseName`.
        if self.feed.supervisor.input().is_none() || self.target.database != DATABASE {
            let first = self.start.snapshot.keys.iter().find(|key| key.events().next().is_some());
            self.start.database = first.and_then(|key| key.database).unwrap_or(0);
        }
        let commands = self.feed.wire.tap.inspect(<[Command]>::to_vec);
        let write_names = writes::ask_for_write_names(context.servers.primary_mut(), &commands).await;
        let places = Vec::from_iter(self.survey(&self.start.snapshot).keys());
        self.feed.wire.writes = Writes::learn(&self.ledger.tokens, &commands, &write_names, &places, self.ledger.len());
        self.feed.set_pace(Pace::Normal);
        Ok(())
    }

    /// Whether the program has dealt with every event, and has written nothing for this long.
    pub(super) fn is_idle(&mut self, time: Duration) -> bool {
        self.feed.wire.catch_up();
        let is_quiet = self.feed.wire.progress.last_write.is_none_or(|at| at.elapsed() > time);
        let shared = self.ledger.lock();
        let given = shared.record.events.len();
        let has_answered = !shared.record.acknowledges || shared.acknowledged.max(shared.closed) >= given;
        drop(shared);
        is_quiet && has_answered && self.feed.handled() >= given
    }

    pub(super) fn is_for_worker(&self) -> bool {
        self.feed.workload.is_some()
    }

    /// Whether the program stopped taking or writing events, after which no fault can be placed.
    pub(crate) fn is_stuck(&self) -> bool {
        self.faults.is_skipping
    }

    /// The fault that has begun and not ended.
    pub(crate) fn lasting_fault(&self) -> Option<LastingFault> {
        self.faults.lasting_fault()
    }

    /// Why a fault has not tested the program.
    pub(crate) fn missed_fault(&self) -> Option<&str> {
        self.faults.missed.as_deref()
    }

    /// How many events there are.
    pub(crate) fn given(&self) -> usize {
        self.ledger.len()
    }

    /// The most events that the program has written in one second. None if reading them back is too slow for many.
    pub(crate) fn speed(&self) -> Option<usize> {
        (!self.observer.finder.decodes()).then(|| self.feed.pacer.peak())
    }

    pub(crate) fn set_pace(&mut self, pace: Pace) {
        self.feed.set_pace(pace);
    }

    /// Lets events flow for this long.
    pub(crate) async fn pass(&mut self, time: Duration) -> Result<(), Stop> {
        self.feed.pass(time).await
    }

    /// Ends a rush, in which events came as fast as the program took them, once it has caught up. `first` is its first event.
    pub(crate) async fn end_rush(&mut self, first: usize) -> Result<(), Stop> {
        self.feed.set_pace(Pace::Paused);
        if !self.is_stuck() {
            self.wait_until_quiet(Duration::from_millis(100)).await?;
        }
        let end = self.given();
        self.ledger.lock().record.rushes.push(first..end);
        self.feed.set_pace(Pace::Normal);
        Ok(())
    }

    /// Waits until the program has written nothing for this long. Events must be paused.
    pub(super) async fn wait_until_quiet(&mut self, time: Duration) -> Result<(), Stop> {
        let paused = Instant::now();
        let since = self.ledger.now();
        while !self.is_out_of_patience(since) {
            self.feed.pass(time / 4).await?;
            self.feed.wire.catch_up();
            if self.feed.wire.progress.last_write.map_or(paused, |at| at.max(paused)).elapsed() > time {
                break;
            }
        }
        Ok(())
    }

    /// Gives no event for this long.
    pub(crate) async fn idle(&mut self, context: &mut ScenarioContext, time: Duration) -> Result<(), Stop> {
        self.learn(context).await?;
        let pace = self.feed.set_pace(Pace::Paused);
        self.feed.pass(time).await?;
        self.feed.set_pace(pace);
        Ok(())
    }

    /// Waits until so many more events have been given.
    pub(crate) async fn send(&mut self, count: usize) -> Result<(), Stop> {
        let goal = self.ledger.len() + count;
        self.send_while(|recorder| recorder.given() < goal).await
    }

    /// Lets events flow while a condition holds, unless the program stops dealing with them.
    pub(crate) async fn send_while(&mut self, holds: impl Fn(&Self) -> bool) -> Result<(), Stop> {
        let mut progress = (self.feed.handled(), self.feed.successes());
        let mut last_progress = self.ledger.now();
        while holds(self) && !self.is_stuck() {
            self.feed.pass(MOMENT).await?;
            let earlier = std::mem::replace(&mut progress, (self.feed.handled(), self.feed.successes()));
            if progress != earlier {
                last_progress = self.ledger.now();
            } else if self.is_out_of_patience(last_progress) {
                // During a fault a program may rightly take no events.
                if !self.faults.is_lasting() {
                    self.faults.skip_the_rest(last_progress, self.ledger.len());
                }
                break;
            } else if !self.faults.is_lasting() {
                self.make_room_if_idle(last_progress);
            }
        }
        Ok(())
    }

    /// Waits for something that the program should cause, while events flow. False if the wait is given up.
    pub(super) async fn wait_for(&mut self, event: impl Future<Output = ()>) -> Result<bool, Stop> {
        let mut wait = self.begin_wait();
        let mut event = std::pin::pin!(event);
        while !self.feed.during(async { Ok(timeout(10 * MOMENT, &mut event).await.is_ok()) }).await? {
            if self.gives_up(&mut wait) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn begin_wait(&self) -> StepWait {
        StepWait::new(self.ledger.now(), self.given(), self.feed.successes())
    }

    /// Whether a step should stop waiting. The remaining faults are then skipped.
    pub(super) fn gives_up(&mut self, wait: &mut StepWait) -> bool {
        let now = self.ledger.now();
        wait.note(now, self.feed.handled(), self.feed.successes());
        match wait.outcome(self.patience(), |since| self.running_time(since, now)) {
            Some(Outcome::Stalled(since)) => self.faults.skip_the_rest(since, self.given()),
            Some(Outcome::Missed) => self.faults.miss(now, self.given()),
            None => {
                self.make_room_if_idle(wait.idle_since());
                return false;
            }
        }
        true
    }

    /// Whether a wait that began at this moment has become long.
    pub(super) fn has_waited_long(&self, since: Time) -> bool {
        self.running_time(since, self.ledger.now()) > LONG_WAIT
    }

    /// Lets the next scenario start, if this one has waited long and costs little. A program that keeps exiting costs much.
    pub(super) fn make_room_if_idle(&self, since: Time) {
        let last_start = self.ledger.lock().record.lives.last().map_or(since, |life| life.began);
        if self.has_waited_long(since.max(last_start)) && !self.overload.has_happened() {
            self.job.give_up();
        }
    }

    /// How long the program has to store new events.
    pub(super) fn recovery_limit(&self) -> Duration {
        if self.faults.is_empty() { self.setup.loss_limit.max(self.timeout) } else { self.setup.recovery_limit }
    }

    fn patience(&self) -> Duration {
        self.recovery_limit() + 2 * self.latency
    }

    pub(super) fn is_out_of_patience(&self, since: Time) -> bool {
        self.running_time(since, self.ledger.now()) > self.patience()
    }

    /// The time between two moments, without that in which the program was starting, up to `--timeout` of it.
    pub(super) fn running_time(&self, from: Time, to: Time) -> Duration {
        let starting = self.ledger.lock().record.time_starting(from, to);
        to.since(from).saturating_sub(starting.min(self.timeout))
    }

    /// Lets events flow for a moment, and reads the server. The longer a read takes, the longer the moment.
    pub(super) async fn wait_and_read(&mut self, context: &mut ScenarioContext) -> Result<Snapshot, Stop> {
        self.feed.pass(self.read_time.clamp(10 * MOMENT, Duration::from_secs(1))).await?;
        let began = Instant::now();
        let snapshot = self.read(context).await?;
        self.read_time = began.elapsed();
        Ok(snapshot)
    }

    pub(super) async fn read(&mut self, context: &mut ScenarioContext) -> Result<Snapshot, Stop> {
        // The tap has stopped serving the program, so waiting for it would show nothing.
        if let Some(cause) = context.servers.tap().error() {
            return Err(Stop::Error(cause));
        }
        // Where reading is slower than writing, events wait for it.
        let paused = self.observer.finder.decodes().then(|| self.feed.set_pace(Pace::Paused));
        let snapshot = self.feed.during(self.observer.read(&mut context.servers, self.start.database)).await?;
        if let Some(pace) = paused {
            self.feed.set_pace(pace);
        }
        self.feed.wire.catch_up();
        Ok(snapshot)
    }

    /// Finds each event in a snapshot, and notes nothing.
    pub(super) fn look_at<'a>(&'a self, snapshot: &'a Snapshot) -> Survey<'a> {
        Survey::new(&self.start, snapshot, &self.feed.wire.trimming, &self.ledger.lock().record.events)
    }

    /// Finds each event in a snapshot, and notes those that are stored as seen.
    pub(super) fn survey<'a>(&'a self, snapshot: &'a Snapshot) -> Survey<'a> {
        let now = self.ledger.now();
        let shared = &mut *self.ledger.lock();
        let survey = Survey::new(&self.start, snapshot, &self.feed.wire.trimming, &shared.record.events);
        for (number, event) in shared.record.events.iter_mut().enumerate() {
            if survey.presence(number).is_stored() {
                event.seen.get_or_insert(now);
                shared.closed = shared.closed.max(number + 1);
            }
        }
        survey
    }

    pub(super) fn note_overload(&self) {
        self.ledger.lock().record.was_overloaded = self.overload.has_happened();
    }

    /// Hands the whole history to a judge. The program must have ended.
    pub(super) fn with_history<T>(
        &self,
        wait: RecoveryWait,
        last: &Snapshot,
        judge: impl FnOnce(&History<'_>) -> T,
    ) -> T {
        self.note_overload();
        let wire = &self.feed.wire;
        let commands_show_events = wire.shows_events() && !wire.tap.has_forgotten();
        wire.tap.inspect(|commands| {
            judge(&History {
                tokens: &self.ledger.tokens,
                record: &self.ledger.lock().record,
                faults: &self.faults.past,
                commands,
                commands_show_events,
                trimming: &wire.trimming,
                start: &self.start,
                wait,
                last,
            })
        })
    }
}
