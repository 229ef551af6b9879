//! Subscribing, acknowledging and leaving.

use std::collections::HashMap;
use std::pin::pin;

use serde_json::{Value, json};

use super::client::accepted;
use super::delivery::Received;
use super::recovery::Recovery;
use super::{CloudEvents, QUIET_PERIOD};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::event::Members;
use crate::contracts::cloudevents::scenario::{Arrival, EventName, Exit, ExpectedOutcome, Resume, SubscriberStep};
use crate::model::error::{Stop, require};
use crate::subject::Answer;
use crate::subject::Session;
use crate::tap::{Command, Effect, Rule, tick};

pub(super) struct Subscriber {
    pub(super) name: String,
    pub(super) sources: Vec<String>,
    options: Members,
    /// False once it has left, and when it was refused.
    pub(super) is_open: bool,
    /// Indexed by the delivery numbers that `ack` uses.
    pub(super) received: Vec<Received>,
    /// The events that it was told to acknowledge, each with the tap's tick at that time.
    pub(super) ack_requested: HashMap<usize, u64>,
    pub(super) recovery: Recovery,
}

impl Subscriber {
    pub(super) fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name)?.as_str()
    }

    pub(super) fn is_at_least_once(&self) -> bool {
        self.option("delivery") == Some("at-least-once")
    }

    pub(super) fn has_received(&self, index: usize) -> bool {
        self.received.iter().any(|received| received.index == index)
    }
}

impl CloudEvents {
    pub(super) async fn execute_subscriber_step(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        step: &SubscriberStep,
    ) -> Result<(), Stop> {
        match step {
            SubscriberStep::Subscribe { sources, options, resume, expect } => {
                let mut options = options.clone();
                options.extend(
                    resume.as_ref().map(|resume| self.token(resume)).transpose()?.map(|it| ("resume".into(), it)),
                );
                match expect {
                    ExpectedOutcome::Eventually => {
                        self.keep_subscribing(session, context, who, sources, &options).await
                    }
                    _ => self.subscribe(session, context, who, sources, options, *expect).await,
                }
            }
            SubscriberStep::ReceiveOrReport(events) => {
                let events = events.iter().map(|name| self.tracked.find(name)).collect();
                self.receive_or_report(session, context, who, events).await
            }
            SubscriberStep::Outlive { sources, faults } => self.outlive(session, context, who, sources, *faults).await,
            SubscriberStep::WaitThroughOutage => self.wait_through_outage(session, context, who).await,
            SubscriberStep::HasLostNothing => self.check_nothing_lost(context, who).await,
            SubscriberStep::ReceiveFromEach(sources) => self.receive_from_each(session, context, who, sources).await,
            SubscriberStep::TakeUntil { event, busy } => {
                self.take_until(session, context, who, event, busy.as_deref()).await
            }
            SubscriberStep::StayBusy(time) => {
                tokio::time::sleep(*time).await;
                Ok(())
            }
            SubscriberStep::Receive(events, arrival) => self.receive(session, context, &[who], events, *arrival).await,
            SubscriberStep::ReceiveTheRest(events) => {
                let is_new =
                    |name: &&EventName| !self.subscribers.iter().any(|it| it.has_received(self.tracked.find(name)));
                let rest: Vec<_> = events.iter().filter(is_new).cloned().collect();
                self.receive(session, context, &[who], &rest, Arrival::New).await
            }
            SubscriberStep::Share { with, events } => {
                self.receive(session, context, &[who, with], events, Arrival::Unordered).await
            }
            SubscriberStep::ReceiveAlone { rival, events } => {
                self.receive_alone(session, context, who, rival, events).await
            }
            SubscriberStep::ReceiveNothing => self.receive_nothing(session, who).await,
            SubscriberStep::Take(count) => self.take(session, context, who, *count).await,
            SubscriberStep::TryToTake => self.try_to_take(session, context, who).await,
            SubscriberStep::FallBehind { kept, is_exact, published, channel } => {
                self.fall_behind(session, context, who, channel, *published, *kept, *is_exact).await
            }
            SubscriberStep::Acknowledge { events, must_succeed } => {
                self.acknowledge(session, context, who, events, *must_succeed).await
            }
            SubscriberStep::HasNothingPending => {
                let indices: Vec<_> = self.subscriber(who).received.iter().map(|received| received.index).collect();
                self.require_acknowledged(context, who, &indices, "CEO-24", "was delivered").await
            }
            SubscriberStep::Leave(exit) => self.leave(session, context, who, *exit).await,
        }
    }

    /// The linter has checked that this subscriber exists.
    pub(super) fn position(&self, who: &str) -> usize {
        self.subscribers.iter().rposition(|it| it.name == who).expect("a step names a subscriber")
    }

    pub(super) fn subscriber(&self, who: &str) -> &Subscriber {
        &self.subscribers[self.position(who)]
    }

    fn token(&self, resume: &Resume) -> Result<Value, Stop> {
        let delivery = match resume {
            Resume::Event(name) => self.last_delivery(Some(name))?,
            Resume::LastDelivery => self.last_delivery(None)?,
        };
        Ok(delivery.token.clone().ok_or_else(|| Stop::error("only an event from a stream has a token"))?.into())
    }

    pub(super) async fn subscribe(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        sources: &[String],
        options: Members,
        expect: ExpectedOutcome,
    ) -> Result<(), Stop> {
        // A client may refuse an idle time of zero (CEO-12).
        if expect == ExpectedOutcome::Either && self.plan.claim_min_idle_ms() == 0 {
            self.open_if_accepted(session, context).await?;
        } else {
            self.open(session, context).await?;
        }
        let request = json!({"subscription": who, "sources": sources, "options": options});
        let answer = match self.slow_command.take() {
            _ if !self.is_open => Err(self.error.take().unwrap_or_default()),
            Some(command) => subscribe_slowly(session, context, request, &command).await?,
            None => session.request("subscribe", request).await?,
        };
        let default = self.plan.default_destination().filter(|_| sources.is_empty());
        let sources: Vec<_> = sources.iter().map(String::as_str).chain(default).map(str::to_owned).collect();
        if options.contains_key("group") && self.plan.uses_streams() {
            self.keys.extend(sources.iter().cloned());
        }
        let (name, is_open) = (who.to_owned(), answer.is_ok());
        self.subscribers.push(Subscriber {
            name,
            sources,
            options,
            is_open,
            received: Vec::new(),
            ack_requested: HashMap::new(),
            recovery: Recovery::default(),
        });
        match expect {
            ExpectedOutcome::Success => drop(accepted(answer, &format!("{who}'s subscription"))?),
            ExpectedOutcome::Refusal if is_open => {
                return Err(Stop::fail(format!("{who} subscribed, but should be refused")));
            }
            _ => self.error = answer.err(),
        }
        Ok(())
    }

    async fn acknowledge(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        events: &[EventName],
        must_succeed: bool,
    ) -> Result<(), Stop> {
        let (mut indices, at): (Vec<_>, _) =
            (events.iter().map(|name| self.tracked.find(name)).collect(), self.position(who));
        if !must_succeed && self.faults(context) > 0 {
            indices.retain(|index| self.subscribers[at].has_received(*index));
            if indices.is_empty() {
                return Ok(());
            }
        }
        let subscriber = &mut self.subscribers[at];
        let numbers = indices.iter().map(|index| subscriber.received.iter().rposition(|it| it.index == *index));
        let numbers: Vec<_> = numbers
            .collect::<Option<_>>()
            .ok_or_else(|| Stop::error(format!("{who} has not received all of these events")))?;
        for index in &indices {
            subscriber.ack_requested.entry(*index).or_insert_with(tick);
        }
        match session.request("ack", json!({"subscription": who, "deliveries": numbers})).await? {
            Err(why) if !must_succeed => {
                self.error = Some(why);
                Ok(())
            }
            answer => {
                accepted(answer, &format!("{who}'s acknowledgement"))?;
                self.require_acknowledged(context, who, &indices, "CEG-5", "was reported as acknowledged").await
            }
        }
    }

    async fn require_acknowledged(
        &self,
        context: &mut ScenarioContext,
        who: &str,
        indices: &[usize],
        rule: &'static str,
        what: &str,
    ) -> Result<(), Stop> {
        let pending = self
            .pending_in(context.servers.primary_mut(), self.subscriber(who).option("group").unwrap_or_default())
            .await?;
        match indices.iter().find(|index| pending.contains_key(index)) {
            Some(index) => {
                Err(Stop::broke(rule, format!("{} {what}, but Redis still has it pending", self.tracked[*index].name)))
            }
            None => Ok(()),
        }
    }

    pub(super) async fn leave(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        exit: Exit,
    ) -> Result<(), Stop> {
        let at = self.position(who);
        if !std::mem::take(&mut self.subscribers[at].is_open) {
            return Ok(());
        }
        let answer = session.request("leave", json!({"subscription": who, "abrupt": exit == Exit::Abrupt})).await?;
        if exit != Exit::Attempted {
            accepted(answer, &format!("ending {who}'s subscription"))?;
        }
        let has_group = self.subscribers.iter().any(|it| it.option("group").is_some());
        if has_group && self.subscribers.iter().all(|other| !other.is_open) {
            // Until Redis notices that the connection has closed, the blocked read would consume the next entry.
            let _ = tokio::time::timeout(super::wait_limit(context), context.servers.tap().settled()).await;
        }
        Ok(())
    }
}

/// Delays a command briefly. The client must not answer `subscribe` during the delay.
async fn subscribe_slowly(
    session: &mut Session,
    context: &mut ScenarioContext,
    request: Value,
    command: &str,
) -> Result<Answer, Stop> {
    let tap = context.servers.tap();
    let began = tap.inspect(<[Command]>::len);
    tap.inject(Rule::at(1, command, Effect::Pause).optional());
    let mut answering = pin!(session.request("subscribe", request));
    let held = async {
        tap.paused().await;
        tokio::time::sleep(QUIET_PERIOD).await;
    };
    tokio::select! {
        answer = &mut answering => {
            // A client may never send that command, so this wait has a limit.
            let _ = tokio::time::timeout(QUIET_PERIOD, tap.paused()).await;
            let was_sent = tap.inspect(|commands| commands[began..].iter().any(|sent| sent.is(command)));
            tap.heal();
            let answer = answer?;
            require!(!was_sent || answer.is_err(), "subscribing was answered before Redis had the {command}");
            Ok(answer)
        }
        () = held => {
            tap.heal();
            answering.await
        }
    }
}
