//! Judging a subscription through faults. It may recover or report an error, but never fall silent (CEC-6).
//!
//! A fault may cost a message or strand a group's entry, and the harness cannot see when a client has recovered. So it
//! keeps sending probe events: the arrival of one shows that the subscription works again, and that what came before it
//! is not coming.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::json;

use super::answers::{self, Delivery};
use super::client::accepted;
use super::receive::{MAX_POLL, ask};
use super::tracked::Outcome;
use super::{CloudEvents, QUIET_PERIOD, wait_limit};
use crate::contract::ScenarioContext;
use crate::contract::shared::faults;
use crate::contracts::cloudevents::event::Members;
use crate::contracts::cloudevents::scenario::{Arrival, ExpectedOutcome, ExternalClientStep};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::subject::Session;
use crate::tap::{Effect, Rule, tick};

/// After this many errors with no event between them, a subscription counts as ended.
const MAX_ERRORS: usize = 5;
/// A fault that repeats is never the last one, so the probes that follow the last fault have a limit.
const MAX_ROUNDS: usize = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(10);

/// What a subscription has been through.
#[derive(Default)]
pub(super) struct Recovery {
    has_ended: bool,
    /// The tap's tick at its last error.
    reported_at: u64,
    /// How many faults there had been when it last proved to work.
    faults_survived: usize,
    /// The events that it need not deliver, and still may.
    excused: HashSet<usize>,
}

/// Where an event comes from: its stream or channel, and whether it has to be claimed.
type Source = (String, bool);

/// The state of one step.
#[derive(Default)]
struct Watch {
    awaited: Vec<usize>,
    /// For each source, how many faults came before the newest event that it has delivered.
    sources: BTreeMap<Source, Option<usize>>,
    /// The errors since the last event.
    errors: Vec<String>,
}

impl CloudEvents {
    pub(super) fn faults(&self, context: &ScenarioContext) -> usize {
        context.servers.tap().faults_fired() + context.schedule.fired().len() + self.disruptions
    }

    /// Subscribes as an application does that tries again after an error, with a new client if that does not help.
    pub(super) async fn keep_subscribing(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        sources: &[String],
        options: &Members,
    ) -> Result<(), Stop> {
        let (began, mut pause) = (Instant::now(), Duration::from_millis(1));
        loop {
            let is_last = began.elapsed() > wait_limit(context);
            if self.open_if_accepted(session, context).await? {
                self.subscribe(session, context, who, sources, options.clone(), ExpectedOutcome::Either).await?;
            }
            let Some(why) = self.error.take() else { return Ok(()) };
            if is_last || self.faults(context) == 0 {
                return accepted(Err(why), &format!("{who}'s subscription")).map(drop);
            }
            if pause > Duration::from_millis(2) && self.subscribers.iter().all(|it| !it.is_open) {
                self.is_open = false;
                session.close().await?;
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(MAX_POLL);
        }
    }

    /// Ends when each source has delivered an event from after the last fault, or when the subscription has ended.
    pub(super) async fn receive_or_report(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        events: Vec<usize>,
    ) -> Result<(), Stop> {
        let at = self.position(who);
        if !self.subscribers[at].is_open || self.subscribers[at].recovery.has_ended {
            return Ok(());
        }
        let mut watch = Watch::default();
        events.into_iter().for_each(|index| self.expect(at, index, &mut watch));
        let (mut heard, mut probed, mut pause, mut rounds) = (Instant::now(), Instant::now(), FIRST_PAUSE, 0);
        while watch.errors.len() < MAX_ERRORS {
            let faults = self.faults(context);
            if watch.awaited.is_empty() {
                let unproved = watch.sources.iter().filter(|(_, seen)| **seen != Some(faults));
                let unproved: Vec<_> = unproved.map(|(source, _)| source.clone()).collect();
                if unproved.is_empty() || rounds == MAX_ROUNDS {
                    self.subscribers[at].recovery.faults_survived = faults;
                    return Ok(());
                }
                self.probe(session, context, at, unproved, &mut watch).await?;
                (rounds, probed) = (rounds + 1, Instant::now());
                continue;
            }
            let (was_late, missing) = (heard.elapsed() > wait_limit(context), watch.awaited.len());
            let is_probe_due = match ask(session, who, 1, pause.min(MAX_POLL)).await? {
                Err(why) => {
                    self.note_error(context, at, &why)?;
                    watch.errors.push(why);
                    tokio::time::sleep(Duration::from_millis(1 << watch.errors.len())).await;
                    (heard, pause) = (Instant::now(), FIRST_PAUSE / 2);
                    true
                }
                Ok(answer) => {
                    let delivery = answers::deliveries(&answer, 1)?.pop();
                    let is_empty = delivery.is_none();
                    if let Some(delivery) = delivery {
                        self.judge_after_fault(context, at, delivery, &mut watch).await?;
                    }
                    if watch.awaited.len() < missing {
                        heard = Instant::now();
                    } else if was_late {
                        return Err(self.silence(context, who, &watch));
                    }
                    is_empty && probed.elapsed() >= pause
                }
            };
            if is_probe_due {
                if self.faults(context) > 0 {
                    let waiting = watch
                        .sources
                        .keys()
                        .filter(|source| watch.awaited.iter().any(|index| self.source_of(at, *index) == **source));
                    self.probe(session, context, at, waiting.cloned().collect(), &mut watch).await?;
                }
                (probed, pause) = (Instant::now(), (pause * 2).min(wait_limit(context) / 10));
            }
        }
        self.subscribers[at].recovery.has_ended = true;
        self.error = watch.errors.pop();
        if context.strict && !self.has_lasting_fault {
            let why = excerpt(self.error.as_deref().unwrap_or_default(), 300);
            return Err(Stop::broke("CEO-20", format!("{who} does not recover: {why}")));
        }
        Ok(())
    }

    /// One fault after another, each followed by an event from every source. Error replies come last, since a client may
    /// end a subscription at the first of them.
    pub(super) async fn outlive(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        sources: &[String],
        count: usize,
    ) -> Result<(), Stop> {
        for round in 0..count {
            if !self.subscriber(who).is_open || self.subscriber(who).recovery.has_ended {
                break;
            }
            let effect = match round % 3 {
                _ if round * 4 >= count * 3 => Some(faults::error_reply("BUSY Redis is busy running a script.")),
                0 => None,
                1 => Some(Effect::CutBefore),
                _ => Some(Effect::CutAfter),
            };
            match effect {
                Some(effect) => context.servers.tap().inject(Rule::at(1, "*", effect).optional()),
                None => self.cut_connections(context).await?,
            }
            let mut events = Vec::new();
            for source in sources {
                events.push(self.produce(session, context, source).await?);
            }
            self.receive_or_report(session, context, who, events).await?;
        }
        Ok(())
    }

    pub(super) async fn cut_connections(&mut self, context: &ScenarioContext) -> Result<(), Stop> {
        self.disruptions += 1;
        faults::cut_connections(context, "client").await
    }

    /// The client's attempts to connect are refused while it is asked for an event.
    pub(super) async fn wait_through_outage(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
    ) -> Result<(), Stop> {
        let at = self.position(who);
        if !self.subscribers[at].is_open {
            return Ok(());
        }
        self.disruptions += 1;
        let tap = context.servers.tap();
        tap.go_down().await.map_err(Stop::error)?;
        let request = json!({"subscription": who, "count": 1, "wait_ms": QUIET_PERIOD.as_millis() as u64});
        let (answer, restarted) = tokio::join!(session.request("next", request), async {
            tokio::time::sleep(QUIET_PERIOD).await;
            tap.come_up()
        });
        restarted.map_err(Stop::error)?;
        match answer? {
            Err(why) => self.note_error(context, at, &why),
            Ok(answer) => match answers::deliveries(&answer, 1)?.pop() {
                Some(delivery) => self.judge_after_fault(context, at, delivery, &mut Watch::default()).await,
                None => Ok(()),
            },
        }
    }

    /// CEG-5.
    pub(super) async fn check_nothing_lost(&self, context: &mut ScenarioContext, who: &str) -> Result<(), Stop> {
        let subscriber = self.subscriber(who);
        let received = subscriber.received.iter().map(|received| received.index);
        let unacknowledged = received.filter(|index| !subscriber.ack_requested.contains_key(index));
        let events: Vec<_> = unacknowledged.chain(subscriber.recovery.excused.iter().copied()).collect();
        self.require_pending(context, self.position(who), &events).await
    }

    async fn require_pending(&self, context: &mut ScenarioContext, at: usize, events: &[usize]) -> Result<(), Stop> {
        let subscriber = &self.subscribers[at];
        let pending =
            self.pending_in(context.servers.primary_mut(), subscriber.option("group").unwrap_or_default()).await?;
        let is_kept = |index: &usize| pending.contains_key(index) || self.tracked[*index].entry_id().is_none();
        match events.iter().find(|index| !is_kept(index) && !self.has_lost_group) {
            Some(index) => Err(Stop::broke(
                "CEG-5",
                format!(
                    "{} is lost: {} did not acknowledge it, and it is not pending",
                    self.tracked[*index].name, subscriber.name
                ),
            )),
            None => Ok(()),
        }
    }

    fn source_of(&self, at: usize, index: usize) -> Source {
        let tracked = &self.tracked[index];
        (tracked.origin.clone(), tracked.read_by.is_some() && !self.is_backlog(at, index))
    }

    /// Whether the entry was pending under this subscriber's name before it subscribed.
    fn is_backlog(&self, at: usize, index: usize) -> bool {
        let reader = self.tracked[index].read_by.as_deref();
        reader.is_some() && reader == self.subscribers[at].option("consumer")
    }

    fn expect(&mut self, at: usize, index: usize, watch: &mut Watch) {
        watch.sources.entry(self.source_of(at, index)).or_default();
        match &self.tracked[index].outcome {
            // Its reply may be all that was lost.
            Outcome::Failed(why) => {
                watch.errors.push(why.clone());
                self.subscribers[at].recovery.excused.insert(index);
            }
            _ => watch.awaited.push(index),
        }
    }

    async fn probe(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        at: usize,
        sources: Vec<Source>,
        watch: &mut Watch,
    ) -> Result<(), Stop> {
        for (origin, is_claimed) in sources {
            let index = if is_claimed {
                let (name, group) = (self.new_name(context), self.subscribers[at].option("group").unwrap_or_default());
                let step = ExternalClientStep::ReadAsAdded {
                    consumer: "gone".into(),
                    group: group.into(),
                    name,
                    stream: origin,
                };
                self.execute_external_step(context.servers.primary_mut(), &step).await?;
                self.tracked.all.len() - 1
            } else {
                self.produce(session, context, &origin).await?
            };
            self.expect(at, index, watch);
        }
        Ok(())
    }

    /// A subscription without a group knows its position, so it misses nothing. A member may leave entries pending
    /// whenever it notices a lost connection, which may be long after the fault.
    fn may_miss_events(&self, context: &ScenarioContext, at: usize) -> bool {
        match self.subscribers[at].option("group") {
            Some(_) => self.faults(context) > 0,
            None => !self.plan.uses_streams() && self.faults(context) > self.subscribers[at].recovery.faults_survived,
        }
    }

    fn note_error(&mut self, context: &ScenarioContext, at: usize, why: &str) -> Result<(), Stop> {
        if self.faults(context) == 0 {
            accepted(Err(why.into()), &format!("taking {}'s next events", self.subscribers[at].name))?;
        }
        self.subscribers[at].recovery.reported_at = tick();
        Ok(())
    }

    fn silence(&self, context: &ScenarioContext, who: &str, watch: &Watch) -> Stop {
        let first = &self.tracked[watch.awaited[0]];
        let (waited, origin) = (wait_limit(context), quote(&first.origin));
        if self.faults(context) == 0 {
            return Stop::fail(format!("waited {waited:.1?} for {who} to receive {}", first.name));
        }
        let what = if first.read_by.is_some() { "pending entry of" } else { "new event from" };
        let error = if self.subscriber(who).recovery.reported_at > 0 { "no further error" } else { "no error" };
        Stop::broke("CEC-6", format!("{who} fell silent: for {waited:.1?} it gave no {what} {origin}, and {error}"))
    }

    async fn judge_after_fault(
        &mut self,
        context: &mut ScenarioContext,
        at: usize,
        delivery: Delivery,
        watch: &mut Watch,
    ) -> Result<(), Stop> {
        let (subscriber, faults) = (&self.subscribers[at], self.faults(context));
        let (who, has_group) = (subscriber.name.clone(), subscriber.option("group").is_some());
        let index = self.tracked.identify(&delivery.event, &watch.awaited);
        let Some((index, place)) =
            index.and_then(|index| Some((index, watch.awaited.iter().position(|it| *it == index)?)))
        else {
            let is_allowed = |index: &usize| match subscriber.has_received(*index) {
                false => subscriber.recovery.excused.contains(index) || self.tracked[*index].may_be_repeated,
                true if has_group => faults > 0 && (subscriber.is_at_least_once() || !context.strict),
                true => self.tracked[*index].may_be_repeated,
            };
            let Some(index) = index.filter(is_allowed) else {
                return self.judge_unexpected(&who, index, delivery, &self.tracked.list(watch.awaited.iter().copied()));
            };
            self.subscribers[at].recovery.excused.remove(&index);
            return self.accept(&who, index, delivery, None, false);
        };
        let source = self.source_of(at, index);
        let is_passed = |other: &usize| self.source_of(at, *other) == source && (faults > 0 || !source.1);
        let passed: Vec<_> = watch.awaited[..place].iter().copied().filter(is_passed).collect();
        self.judge_missed(context, at, index, &passed).await?;
        self.subscribers[at].recovery.excused.extend(&passed);
        watch.awaited.retain(|other| *other != index && !passed.contains(other));
        watch.errors.clear();
        let seen = watch.sources.entry(source).or_default();
        *seen = Some(self.tracked[index].faults_before).max(*seen);
        self.accept(
            &who,
            index,
            delivery,
            Some(if has_group { Arrival::Unordered } else { Arrival::New }),
            context.strict,
        )
    }

    /// The event at `index` has come, and the `missed` ones before it have not.
    async fn judge_missed(
        &self,
        context: &mut ScenarioContext,
        at: usize,
        index: usize,
        missed: &[usize],
    ) -> Result<(), Stop> {
        let subscriber = &self.subscribers[at];
        let broke = |rule, remark: &str| {
            let (name, missed) = (&self.tracked[index].name, self.tracked.list(missed.iter().copied()));
            Err(Stop::broke(rule, format!("{} received {name}, having missed {missed}{remark}", subscriber.name)))
        };
        match missed.last() {
            None => Ok(()),
            Some(_) if subscriber.is_at_least_once() && missed.iter().any(|it| self.is_backlog(at, *it)) => {
                broke("CEG-10", "")
            }
            Some(_) if !self.may_miss_events(context, at) => match subscriber.option("group") {
                Some(_) => broke("CEG-3", ""),
                None => broke(if self.plan.uses_streams() { "CER-5" } else { "CEP-2" }, ""),
            },
            Some(_) if subscriber.is_at_least_once() => self.require_pending(context, at, missed).await,
            Some(last)
                if context.strict
                    && !self.plan.uses_streams()
                    && self.tracked[*last].added_at > subscriber.recovery.reported_at =>
            {
                broke("CEO-20", " with no error to show the gap")
            }
            Some(_) => Ok(()),
        }
    }
}
