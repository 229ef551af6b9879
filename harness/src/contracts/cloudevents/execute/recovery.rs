//! Following a subscription through faults. It may recover or report an error, but it must not go silent (CEC-6).
//!
//! A fault may lose a message or leave a group's entry pending, and the harness cannot see when a client has recovered.
//! So it keeps sending probe events. When a probe arrives, the subscription works again, and the events before that
//! probe will not come.

use std::time::{Duration, Instant};

use super::acknowledge::check_still_pending;
use super::client::{Client, next_refused};
use super::faults::Faults;
use super::timing::{MAX_POLL, QUIET_PERIOD, wait_limit};
use super::{entries, generated};
use crate::contract::ScenarioContext;
use crate::contract::shared::faults::error_reply;
use crate::contracts::cloudevents::compare::delivery::DeliveryJudge;
use crate::contracts::cloudevents::compare::recovery::{Allowance, Progress, Route};
use crate::contracts::cloudevents::record::{Delivery, Events, Subscriber};
use crate::contracts::cloudevents::scenario::{Arrival, Consumer, EventName};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::tap::{Effect, Rule};

/// After this many errors with no event between them, a subscription counts as ended.
const MAX_ERRORS: usize = 5;
/// With a fault that repeats, no probe comes after the last fault. So the rounds of probes have a limit.
const MAX_ROUNDS: usize = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(10);

/// One subscription, for the length of a step that allows faults.
pub(super) struct Recovering<'a, 'client> {
    client: &'a mut Client<'client>,
    context: &'a mut ScenarioContext,
    faults: &'a mut Faults,
    events: &'a mut Events,
    subscriber: &'a mut Subscriber,
    progress: Progress,
}

impl<'a, 'client> Recovering<'a, 'client> {
    pub(super) fn new(
        client: &'a mut Client<'client>,
        context: &'a mut ScenarioContext,
        faults: &'a mut Faults,
        events: &'a mut Events,
        subscriber: &'a mut Subscriber,
    ) -> Self {
        Self { client, context, faults, events, subscriber, progress: Progress::default() }
    }

    /// Ends when each route has delivered an event from after the last fault, or when the subscription has ended.
    pub(super) async fn receive_or_report(&mut self, indices: &[usize]) -> Result<(), Stop> {
        if !self.is_running() {
            return Ok(());
        }
        self.progress = Progress::default();
        for &index in indices {
            self.progress.expect(self.events, self.subscriber, index);
        }
        let mut last_heard = Instant::now();
        let mut last_probe = Instant::now();
        let mut pause = FIRST_PAUSE;
        let mut rounds = 0;
        while self.progress.errors().len() < MAX_ERRORS {
            let missing = self.progress.awaited_count();
            if missing == 0 {
                let faults = self.fault_count();
                let unproved = self.progress.unproved_routes(faults);
                if unproved.is_empty() || rounds == MAX_ROUNDS {
                    self.subscriber.recovery_mut().set_faults_survived(faults);
                    return Ok(());
                }
                self.send_probes(unproved).await?;
                rounds += 1;
                last_probe = Instant::now();
                continue;
            }

            let is_last_try = last_heard.elapsed() > wait_limit(self.context);
            let is_probe_due = match self.client.try_next(self.subscriber.name(), 1, pause.min(MAX_POLL)).await? {
                Err(why) => {
                    self.note_error(why)?;
                    tokio::time::sleep(Duration::from_millis(1 << self.progress.errors().len())).await;
                    last_heard = Instant::now();
                    pause = FIRST_PAUSE / 2;
                    true
                }
                Ok(deliveries) => {
                    let is_empty = deliveries.is_empty();
                    for delivery in deliveries {
                        self.judge(delivery).await?;
                    }
                    if self.progress.awaited_count() < missing {
                        last_heard = Instant::now();
                    } else if is_last_try {
                        return Err(self.timed_out());
                    }
                    is_empty && last_probe.elapsed() >= pause
                }
            };
            if is_probe_due {
                if self.fault_count() > 0 {
                    self.send_probes(self.progress.waiting_routes()).await?;
                }
                last_probe = Instant::now();
                pause = (pause * 2).min(wait_limit(self.context) / 10);
            }
        }
        self.end_with_errors()
    }

    /// One fault after another, each followed by an event from every source. Error replies are the last quarter of
    /// the faults, since a client may end a subscription at the first of them.
    pub(super) async fn outlive(&mut self, sources: &[String], count: usize) -> Result<(), Stop> {
        for round in 0..count {
            if !self.is_running() {
                break;
            }
            if round * 4 >= count * 3 {
                self.fail_next_command(error_reply("BUSY Redis is busy running a script."));
            } else {
                match round % 3 {
                    0 => self.faults.cut_connections(self.context).await?,
                    1 => self.fail_next_command(Effect::CutBefore),
                    _ => self.fail_next_command(Effect::CutAfter),
                }
            }
            let mut indices = Vec::new();
            for source in sources {
                let name = generated::produce(self.client, self.context, self.faults, self.events, source).await?;
                indices.push(self.events.find(&name));
            }
            self.receive_or_report(&indices).await?;
        }
        Ok(())
    }

    /// The client's attempts to connect are refused while it is asked for an event.
    pub(super) async fn wait_through_outage(&mut self) -> Result<(), Stop> {
        if !self.subscriber.is_open() {
            return Ok(());
        }
        self.faults.start_outage(self.context).await?;
        let tap = self.context.servers.tap();
        let end_outage = async {
            tokio::time::sleep(QUIET_PERIOD).await;
            tap.come_up()
        };
        let (reply, came_up) = tokio::join!(self.client.try_next(self.subscriber.name(), 1, QUIET_PERIOD), end_outage);
        came_up.map_err(Stop::error)?;
        match reply? {
            Err(why) => self.note_error(why)?,
            Ok(deliveries) => {
                for delivery in deliveries {
                    self.judge(delivery).await?;
                }
            }
        }
        Ok(())
    }

    fn is_running(&self) -> bool {
        self.subscriber.is_open() && !self.subscriber.recovery().has_ended()
    }

    fn fault_count(&self) -> usize {
        self.faults.count(self.context)
    }

    fn fail_next_command(&self, effect: Effect) {
        self.context.servers.tap().inject(Rule::at(1, "*", effect).optional());
    }

    async fn send_probes(&mut self, routes: Vec<Route>) -> Result<(), Stop> {
        for route in routes {
            let name = if route.needs_claim {
                self.add_entry_to_claim(&route.origin).await?
            } else {
                generated::produce(self.client, self.context, self.faults, self.events, &route.origin).await?
            };
            self.progress.expect(self.events, self.subscriber, self.events.find(&name));
        }
        Ok(())
    }

    /// Adds an entry that is pending for a consumer which never returns.
    async fn add_entry_to_claim(&mut self, stream: &str) -> Result<EventName, Stop> {
        self.events.set_faults_so_far(self.fault_count());
        let name = self.events.generate_name();
        let consumer = Consumer { name: "gone".into(), group: self.subscriber.group().unwrap_or_default().into() };
        let node = self.context.servers.primary_mut();
        entries::add_and_read(node, self.client.settings(), self.events, &name, stream, &consumer).await?;
        Ok(name)
    }

    async fn judge(&mut self, delivery: Delivery) -> Result<(), Stop> {
        let settings = self.client.settings();
        let faults = self.fault_count();
        let is_strict = self.context.strict;
        let events = &*self.events;
        let judge = DeliveryJudge::new(settings, events, is_strict);
        let allowance = Allowance { settings, events, subscriber: self.subscriber, faults, is_strict };

        let awaited = self.progress.awaited();
        let identified = events.identify(&delivery.event, &awaited);
        let Some(position) = awaited.iter().position(|index| Some(*index) == identified) else {
            if let Some(index) = identified
                && allowance.allows_extra(index)
            {
                self.subscriber.recovery_mut().remove_excuse(index);
                return judge.allowed(self.subscriber, index, delivery);
            }
            return judge.unexpected(self.subscriber, identified, delivery, &events.list(awaited));
        };

        let index = awaited[position];
        let missed = self.progress.take(position, events, faults);
        allowance.check_missed(index, &missed)?;
        if self.subscriber.is_at_least_once() && !missed.is_empty() {
            check_still_pending(self.context, self.faults, events, self.subscriber, &missed).await?;
        }
        for missed_index in missed {
            self.subscriber.recovery_mut().excuse(missed_index);
        }
        let arrival = if self.subscriber.group().is_some() { Arrival::Unordered } else { Arrival::New };
        judge.expected(self.subscriber, index, delivery, arrival)
    }

    /// An error is allowed only after a fault.
    fn note_error(&mut self, why: String) -> Result<(), Stop> {
        if self.fault_count() == 0 {
            return Err(next_refused(self.subscriber.name(), &why));
        }
        self.subscriber.recovery_mut().note_error();
        self.progress.add_error(why);
        Ok(())
    }

    /// A subscription may end, if it says so. Only `--strict` requires it to recover.
    fn end_with_errors(&mut self) -> Result<(), Stop> {
        self.subscriber.recovery_mut().mark_ended();
        self.client.set_last_error(self.progress.errors().last().cloned());
        if self.context.strict && !self.faults.has_permanent_fault() {
            let why = excerpt(self.client.last_error().unwrap_or_default(), 300);
            return Err(Stop::broke("CEO-20", format!("{} does not recover: {why}", self.subscriber.name())));
        }
        Ok(())
    }

    fn timed_out(&self) -> Stop {
        let who = self.subscriber.name();
        let first = &self.events[self.progress.awaited()[0]];
        let waited = wait_limit(self.context);
        if self.fault_count() == 0 {
            return Stop::fail(format!("waited {waited:.1?} for {who} to receive {}", first.name()));
        }
        let what = if first.read_by().is_some() { "pending entry of" } else { "new event from" };
        let origin = quote(first.origin());
        let error = if self.subscriber.recovery().last_error_at().is_some() { "no further error" } else { "no error" };
        Stop::broke("CEC-6", format!("{who} went silent: for {waited:.1?} it gave no {what} {origin}, and {error}"))
    }
}
