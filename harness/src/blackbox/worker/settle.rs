//! The wait between the last fault and the verdict on a worker.
//!
//! First the worker gets its time to recover. For events that are then not done, it gets more time while it runs. Those
//! that are left are looked for while it is stopped, and it is started again, perhaps on data that has been aged.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::history::{Restart, Wait, WorkHistory, is_before_mishap};
use super::recovery::{MOMENT, Patience, Progress, STILL_WORKING, await_recovery, done_around, has_crashed_enough};
use super::{BURST, ageing, stop_politely, workload};
use crate::blackbox::history::Time;
use crate::blackbox::stored::{Fate, Key, Location, Locator, Snapshot};
use crate::blackbox::{Pace, Recorder, Setup};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;
use crate::tap::Command;

const BETWEEN_READS: Duration = Duration::from_secs(1);
/// Many workers redeliver within this time, which saves the restart.
const GRACE: Duration = Duration::from_secs(4);
/// More than the longest default timeout that we know of, which is an hour.
const USUAL_AGE: Duration = Duration::from_secs(2 * 3600);

/// Ends the scenario, and hands its history to a judge.
pub(crate) async fn settle<T>(
    recorder: &mut Recorder,
    context: &mut ScenarioContext,
    patience: Patience,
    judge: impl FnOnce(&WorkHistory<'_>) -> T,
) -> Result<T, Stop> {
    let wait = await_recovery(recorder, patience).await?;
    let mut settling = Settling { recorder, context, patience, wait, were_held: BTreeSet::new() };
    settling.run().await?;
    let wait = settling.wait;

    recorder.note_overload();
    let senders = workload(recorder).sender.connections();
    let shows_tokens = workload(recorder).steps.fetches.first().is_some_and(|fetch| fetch.shows_tokens);
    let tap = &recorder.feed.wire.tap;
    let fetches_show_events = shows_tokens && !tap.has_forgotten();
    Ok(tap.inspect(|commands| {
        let commands = Vec::from_iter(commands.iter().filter(|command| !senders.contains(&command.connection)));
        let shared = recorder.ledger.lock();
        judge(&WorkHistory {
            tokens: &recorder.ledger.tokens,
            record: &shared.record,
            work: &shared.work,
            faults: &recorder.faults.past,
            commands: &commands,
            fetches_show_events,
            origin: recorder.ledger.began,
            start: &recorder.start,
            wait: &wait,
        })
    }))
}

struct Settling<'a> {
    recorder: &'a mut Recorder,
    context: &'a mut ScenarioContext,
    patience: Patience,
    wait: Wait,
    /// The events that any read has found held. One that is on its way back may seem to be waiting, or gone.
    were_held: BTreeSet<usize>,
}

impl Settling<'_> {
    async fn run(&mut self) -> Result<(), Stop> {
        if let Some(recovered) = self.wait.recovered {
            self.await_events(recovered, self.patience.real_time().unwrap_or(GRACE)).await?;
            self.note_overdue(self.patience.real_time().is_some());
        } else {
            self.read().await?;
        }
        if self.open_events().any(|event| self.may_need_restart(event)) {
            self.stop_and_restart().await?;
        } else if self.patience.forbids_repeats && self.wait.recovered.is_some() && self.wait.overdue.is_empty() {
            self.provoke_repeats().await?;
        }
        let (_, not_done) = self.done_and_not();
        if not_done.iter().any(|event| !self.wait.locations.contains_key(event)) {
            self.read().await?;
        }
        Ok(())
    }

    fn missing(&self) -> BTreeSet<usize> {
        let shared = self.recorder.ledger.lock();
        shared.work.missing(&shared.record, self.wait.end)
    }

    /// The events that are done, and those that are not, even if they need not be.
    fn done_and_not(&self) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let shared = self.recorder.ledger.lock();
        shared.work.counted(&shared.record, self.wait.end).partition(|event| shared.work.is_done(*event))
    }

    fn fate(&self, event: usize) -> Fate {
        self.wait.locations.get(&event).map_or(Fate::Gone, |location| location.fate)
    }

    /// The missing events whose fate is not yet final.
    fn open_events(&self) -> impl Iterator<Item = usize> {
        self.missing()
            .into_iter()
            .filter(|event| !self.wait.overdue.contains(event) && self.fate(*event) != Fate::Parked)
    }

    fn awaits_held(&self, event: usize) -> bool {
        let is_excused = self.patience.is_at_most_once
            && is_before_mishap(&self.recorder.ledger.lock().record.events[event], &self.recorder.faults.past);
        self.patience.after_restart.is_some() && self.wait.recovered.is_some() && !is_excused
    }

    fn may_need_restart(&self, event: usize) -> bool {
        self.fate(event).is_loss() || self.awaits_held(event)
    }

    /// Lets events flow until no event is missing that could still be done in its time. One that is held has `held_limit`.
    async fn await_events(&mut self, began: Time, held_limit: Duration) -> Result<(), Stop> {
        let mut progress = Progress::from(done_around(self.recorder, self.wait.end).0);
        let mut last_read = self.recorder.ledger.now();
        while !self.missing().is_empty() {
            self.recorder.feed.pass(MOMENT).await?;
            let now = self.recorder.ledger.now();
            let is_working = progress.is_going_on(self.recorder, done_around(self.recorder, self.wait.end).0);
            if is_working || now.since(last_read) < BETWEEN_READS {
                continue;
            }
            self.recorder.make_room_if_idle(began);
            self.read().await?;
            last_read = self.recorder.ledger.now();
            let limits = self.open_events().map(|event| self.limit(event, held_limit));
            let is_over = self.recorder.running_time(began, now) >= limits.max().unwrap_or_default();
            if is_over || has_crashed_enough(self.recorder, self.patience) {
                break;
            }
        }
        Ok(())
    }

    fn limit(&self, event: usize, held_limit: Duration) -> Duration {
        let has_record = self.wait.locations.get(&event).is_some_and(|location| location.has_record);
        let held_limit = if self.patience.is_brief { held_limit.min(Setup::UNPROMISED_WAIT) } else { held_limit };
        let if_held = (self.were_held.contains(&event) && self.awaits_held(event)).then_some(held_limit);
        let by_fate = match self.fate(event) {
            Fate::Waiting if self.wait.recovered.is_some() => self.wait.limit,
            Fate::Gone | Fate::Skipped if has_record && self.patience.redelivers_within.is_some() => held_limit,
            Fate::Gone | Fate::Skipped => STILL_WORKING,
            _ => Duration::ZERO,
        };
        by_fate.max(if_held.unwrap_or_default())
    }

    /// The time is over for the events that wait, and perhaps for those that are held.
    fn note_overdue(&mut self, with_held: bool) {
        let overdue = self.open_events().filter(|event| match self.fate(*event) {
            Fate::Held => with_held && self.awaits_held(*event),
            fate => fate == Fate::Waiting,
        });
        self.wait.overdue.extend(Vec::from_iter(overdue));
    }

    /// Reads the server, and notes where each event is that is not done.
    async fn read(&mut self) -> Result<Snapshot, Stop> {
        let snapshot = self.recorder.read(self.context).await?;
        let (_, not_done) = self.done_and_not();
        let events = &not_done - &self.wait.overdue;
        let mut locations = self.locate(&snapshot, &events);
        self.were_held.extend(locations.iter().filter(|(_, it)| it.fate == Fate::Held).map(|(event, _)| *event));
        self.wait.locations.append(&mut locations);
        Ok(snapshot)
    }

    fn locate(&self, snapshot: &Snapshot, events: &BTreeSet<usize>) -> BTreeMap<usize, Location> {
        let Recorder { feed, ledger, start, .. } = &*self.recorder;
        let scans = feed.wire.tap.inspect(|commands| commands.iter().any(|it| it.is("SCAN") || it.is("KEYS")));
        let moves = feed.wire.tap.inspect(|commands| commands.iter().filter_map(destination_of_move).collect());
        let shared = ledger.lock();
        let kept = shared.work.first_kept..shared.work.after_last_done();
        let done = kept.filter(|event| shared.work.is_done(*event)).collect();
        drop(shared);
        let parked = feed.workload.as_ref().map_or(&[][..], |workload| &workload.parked);
        Locator { start: &start.snapshot, parked, done: &done, scans, moved_to: &moves }.locate(snapshot, events)
    }

    async fn stop_and_read(&mut self) -> Result<Snapshot, Stop> {
        let is_working = self.wait.recovered.is_some() || self.wait.restart.is_some();
        self.wait.was_killed |= !stop_politely(self.recorder, self.context, is_working).await?;
        if workload(self.recorder).sender.is_driver() {
            // Ids are followed to their jobs only if there are several.
            workload(self.recorder).sender.store(BURST).await?;
        }
        self.read().await
    }

    async fn stop_and_restart(&mut self) -> Result<(), Stop> {
        let stopped = self.recorder.ledger.now();
        let snapshot = self.stop_and_read().await?;
        let at_stop = self.wait.locations.clone();
        let held: BTreeSet<_> = self.open_events().filter(|event| self.fate(*event) == Fate::Held).collect();
        self.wait.restart = Some(Restart { stopped, age: None, held: held.clone(), has_worked: true });
        if !self.open_events().any(|event| self.may_need_restart(event)) {
            return Ok(());
        }
        let mut began = self.start_again(&snapshot).await?;
        if self.patience.redelivers_within.is_none() && self.has_marked_held_event(&at_stop).await? {
            let snapshot = self.stop_and_read().await?;
            began = self.start_again(&snapshot).await?;
        }
        let held_limit = self.patience.after_restart.unwrap_or_default();
        self.await_events(began, held_limit).await?;
        self.read().await?;

        // A running worker may have an event in its hands, so a new loss must also show while it is stopped.
        let running = self.wait.locations.clone();
        let is_aged = self.patience.real_time().is_none();
        if self.open_events().any(|event| self.fate(event).is_loss() && !at_stop[&event].fate.is_loss()) {
            self.stop_and_read().await?;
        }
        for event in Vec::from_iter(self.open_events()) {
            if self.fate(event).is_loss() && is_aged && held.contains(&event) {
                let mut location = at_stop[&event].clone();
                location.place =
                    format!("out of the queue, perhaps because of the ageing. Before that it was {}", location.place);
                self.wait.locations.insert(event, location);
            } else if self.fate(event).is_loss() && !running[&event].fate.is_loss() {
                self.wait.locations.insert(event, running[&event].clone());
            }
        }
        if self.wait.recovered.is_some() {
            self.note_overdue(self.patience.redelivers_within.is_some());
        }
        Ok(())
    }

    /// Whether the new life has only noted a held event in a further key, as RQ does. Its timeout then counts from that note.
    async fn has_marked_held_event(&mut self, before: &BTreeMap<usize, Location>) -> Result<bool, Stop> {
        if self.missing().is_empty() {
            return Ok(false);
        }
        self.read().await?;
        let mut held = self.open_events().filter(|event| self.fate(*event) == Fate::Held && self.awaits_held(*event));
        Ok(held.any(|event| before.get(&event).is_some_and(|old| self.wait.locations[&event].keys > old.keys)))
    }

    /// Ages the data if the timeout is long, starts the worker, and waits until it does new events. Returns when it started.
    async fn start_again(&mut self, snapshot: &Snapshot) -> Result<Time, Stop> {
        let mut age = None;
        if self.patience.real_time().is_none() {
            let time = *age.insert(self.patience.redelivers_within.unwrap_or(USUAL_AGE));
            // A key that expires may be all that keeps a worker from doing an event twice.
            let must_stay = |key: &Key| self.patience.forbids_repeats || key.holds_a_job();
            ageing::age(&mut self.context.servers, snapshot, time, must_stay).await?;
        }
        let first_new = self.recorder.given();
        let began = self.recorder.ledger.now();
        self.context.servers.tap().note("the worker has been stopped, and is started again");
        self.recorder.feed.supervisor.start();
        self.recorder.feed.let_events_flow();
        self.recorder.feed.set_pace(Pace::Slow);
        let mut progress = Progress::from(done_around(self.recorder, first_new).0);
        let has_worked = loop {
            self.recorder.feed.pass(MOMENT).await?;
            let (old, new) = done_around(self.recorder, first_new);
            let is_over =
                self.recorder.running_time(began, self.recorder.ledger.now()) > self.recorder.setup.loss_limit;
            let is_stuck = !progress.is_going_on(self.recorder, old) && is_over;
            if new > 0 || is_stuck || has_crashed_enough(self.recorder, self.patience) {
                break new > 0;
            }
        };
        if let Some(restart) = &mut self.wait.restart {
            restart.age = age.map(|age| age + restart.age.unwrap_or_default());
            restart.has_worked = has_worked;
        }
        Ok(began)
    }

    /// An event that is done and still held will be done again once a timeout has passed, so that is brought about.
    async fn provoke_repeats(&mut self) -> Result<(), Stop> {
        let (all, _) = self.done_and_not();
        self.recorder.feed.pass(5 * MOMENT).await?;
        let snapshot = self.recorder.read(self.context).await?;
        if self.has_repeats(&all) || !self.may_come_again(&snapshot, &all) {
            return Ok(());
        }
        let stopped = self.recorder.ledger.now();
        let snapshot = self.stop_and_read().await?;
        // With no fault, a worker need not acknowledge its last events before it stops. But it must have the first.
        let suspects =
            if self.recorder.faults.is_empty() { all.iter().take(1).copied().collect() } else { all.clone() };
        if self.wait.was_killed || !self.may_come_again(&snapshot, &suspects) {
            return Ok(());
        }
        self.wait.restart = Some(Restart { stopped, age: None, held: BTreeSet::new(), has_worked: true });
        let began = self.start_again(&snapshot).await?;
        let limit = self.patience.real_time().unwrap_or_default().max(GRACE);
        while !self.has_repeats(&all) && self.recorder.running_time(began, self.recorder.ledger.now()) < limit {
            self.recorder.feed.pass(MOMENT).await?;
        }
        Ok(())
    }

    fn has_repeats(&self, events: &BTreeSet<usize>) -> bool {
        let work = &self.recorder.ledger.lock().work;
        events.iter().any(|event| work.times_done(*event) > 1)
    }

    /// A held event may have just been put back, and then it waits.
    fn may_come_again(&self, snapshot: &Snapshot, events: &BTreeSet<usize>) -> bool {
        self.locate(snapshot, events).values().any(|location| matches!(location.fate, Fate::Held | Fate::Waiting))
    }
}

/// The list that a command has moved an element to.
fn destination_of_move(command: &Command) -> Option<Vec<u8>> {
    let is_move = ["LMOVE", "BLMOVE", "RPOPLPUSH", "BRPOPLPUSH"].iter().any(|name| command.is(name));
    command.args.get(2).filter(|_| is_move).map(|key| key.to_vec())
}
