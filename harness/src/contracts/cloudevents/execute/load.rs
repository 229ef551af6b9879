//! Steps that make their own events: for many sources, many subscriptions, or a stream that is never quiet.

use std::slice::from_ref;
use std::time::{Duration, Instant};

use super::receive::{MAX_POLL, next};
use super::{CloudEvents, wait_limit};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::event::Members;
use crate::contracts::cloudevents::scenario::{Arrival, EventName, Exit, ExpectedOutcome, ExternalClientStep};
use crate::model::error::{Stop, require};
use crate::model::escape::quote;
use crate::subject::Session;

/// Fewer than a slow subscriber must keep (CEO-6).
const MAX_WAITING: usize = 50;

impl CloudEvents {
    /// A name that no step can write.
    pub(super) fn new_name(&mut self, context: &ScenarioContext) -> EventName {
        self.tracked.faults_so_far = self.faults(context);
        self.probes += 1;
        EventName { text: format!("probe-{}", self.probes), entry_id: None, is_optional: false }
    }

    /// Adds a new event to a stream, or has the client try to publish one: only it knows its messages' form (CEO-2).
    pub(super) async fn produce(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        destination: &str,
    ) -> Result<usize, Stop> {
        let name = self.new_name(context);
        if self.plan.uses_streams() {
            let step = ExternalClientStep::AddEvents { stream: destination.into(), events: vec![name.clone()] };
            self.execute_external_step(context.servers.primary_mut(), &step).await?;
        } else {
            self.publish(session, context, from_ref(&name), Some(destination)).await?;
        }
        Ok(self.tracked.find(&name))
    }

    async fn produce_all(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        to: &[String],
    ) -> Result<Vec<EventName>, Stop> {
        let mut events = Vec::new();
        for destination in to {
            let index = self.produce(session, context, destination).await?;
            events.push(EventName { text: self.tracked[index].name.clone(), entry_id: None, is_optional: false });
        }
        self.check_published(&events, ExpectedOutcome::Success)?;
        Ok(events)
    }

    pub(super) async fn receive_from_each(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        sources: &[String],
    ) -> Result<(), Stop> {
        for some in sources.chunks(MAX_WAITING) {
            let events = self.produce_all(session, context, some).await?;
            self.receive(session, context, &[who], &events, Arrival::New).await?;
        }
        Ok(())
    }

    pub(super) async fn subscribe_many(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        count: usize,
        source: &String,
        options: &Members,
        at_once: bool,
    ) -> Result<(), Stop> {
        let first = self.subscribers.len() + 1;
        let names: Vec<_> = (first..first + count).map(|number| format!("subscriber {number}")).collect();
        for together in names.chunks(if at_once { count } else { 1 }) {
            for who in together {
                self.subscribe(session, context, who, from_ref(source), options.clone(), ExpectedOutcome::Success)
                    .await?;
            }
            let events = self.produce_all(session, context, from_ref(source)).await?;
            for who in together {
                self.receive(session, context, &[who], &events, Arrival::New).await?;
                self.leave(session, context, who, Exit::Clean).await?;
            }
        }
        Ok(())
    }

    /// The `busy` stream gets an entry for each event that is taken, so it keeps as many unread ones as it has now.
    pub(super) async fn take_until(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        last: &EventName,
        busy: Option<&str>,
    ) -> Result<(), Stop> {
        let (began, wanted) = (Instant::now(), self.tracked.find(last));
        while !self.subscriber(who).has_received(wanted) {
            let was_late = began.elapsed() > wait_limit(context);
            for delivery in next(session, who, 1, MAX_POLL).await? {
                self.accept_any(who, delivery)?;
                if let Some(stream) = busy {
                    self.produce(session, context, stream).await?;
                    // Limits the entries of a long wait to a few thousand.
                    tokio::time::sleep(Duration::from_millis(2)).await;
                }
            }
            require!(
                !was_late || self.subscriber(who).has_received(wanted),
                "waited {:.1?} for {who} to receive {}{}",
                wait_limit(context),
                last.text,
                busy.map(|stream| format!(", while {} always had a new entry", quote(stream))).unwrap_or_default()
            );
        }
        Ok(())
    }
}
