//! Taking events, and judging which come and in what order.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::answers::{self, Delivery};
use super::client::accepted;
use super::delivery::is_marked_redelivered;
use super::tracked::{EventKind, Outcome};
use super::{CloudEvents, QUIET_PERIOD, wait_limit};
use crate::contract::ScenarioContext;
use crate::contracts::cloudevents::event::{self, Members, brief};
use crate::contracts::cloudevents::scenario::{Arrival, EventName};
use crate::model::error::{Stop, require};
use crate::model::escape::{excerpt, quote};
use crate::model::wording::count;
use crate::subject::Answer;
use crate::subject::Session;

/// One `next` waits no longer than this, so that a wrong event is reported without waiting for the rest.
pub(super) const MAX_POLL: Duration = Duration::from_millis(250);
/// A client may need a round trip for each event, and each answer has a time limit.
const MAX_TAKEN: usize = 128;
/// With an idle time below this, a group member may claim its own entries during a scenario.
const SHORT_IDLE_MS: u64 = 30_000;

/// The events that have not arrived yet, in order.
struct AwaitedEvents {
    indices: Vec<usize>,
    optional: Vec<usize>,
    arrival: Arrival,
}

impl AwaitedEvents {
    fn required(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().copied().filter(|index| !self.optional.contains(index))
    }
}

pub(super) async fn ask(session: &mut Session, who: &str, count: usize, wait: Duration) -> Result<Answer, Stop> {
    session.request("next", json!({"subscription": who, "count": count, "wait_ms": wait.as_millis() as u64})).await
}

pub(super) async fn next(
    session: &mut Session,
    who: &str,
    count: usize,
    wait: Duration,
) -> Result<Vec<Delivery>, Stop> {
    answers::deliveries(
        &accepted(ask(session, who, count, wait).await?, &format!("taking {who}'s next events"))?,
        count,
    )
}

impl CloudEvents {
    /// The subscribers take turns until together they have received these events.
    pub(super) async fn receive(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        subscribers: &[&str],
        events: &[EventName],
        arrival: Arrival,
    ) -> Result<(), Stop> {
        let optional =
            events.iter().filter(|name| name.is_optional && !context.strict).map(|name| self.tracked.find(name));
        let indices = events.iter().map(|name| self.tracked.find(name)).collect();
        let mut awaited = AwaitedEvents { indices, optional: optional.collect(), arrival };
        let (wait, most) = if subscribers.len() == 1 { (MAX_POLL, MAX_TAKEN) } else { (MAX_POLL / 10, 1) };
        let (mut progressed, mut turns) = (Instant::now(), subscribers.iter().cycle());
        while let (missing @ 1.., Some(who)) = (awaited.required().count(), turns.next()) {
            let was_late = progressed.elapsed() > wait_limit(context);
            for delivery in next(session, who, missing.min(most), wait).await? {
                self.judge_arrival(who, delivery, &mut awaited, context.strict)?;
            }
            if awaited.required().count() < missing {
                progressed = Instant::now();
            } else if was_late {
                let (subscribers, missing) = (subscribers.join(" or "), self.tracked.list(awaited.required()));
                let origin = awaited.required().next().map(|index| quote(&self.tracked[index].origin));
                let origin = excerpt(&origin.unwrap_or_default(), 80);
                return Err(Stop::fail(format!(
                    "waited {:.1?} for {subscribers} to receive {missing}; the first is from {origin}",
                    wait_limit(context)
                )));
            }
        }
        if arrival == Arrival::Claimed
            && !context.servers.tap().inspect(|sent| sent.iter().any(|it| it.is("XAUTOCLAIM")))
        {
            return Err(Stop::broke("CEG-6", "entries were taken over, but not with XAUTOCLAIM"));
        }
        Ok(())
    }

    fn judge_arrival(
        &mut self,
        who: &str,
        delivery: Delivery,
        awaited: &mut AwaitedEvents,
        strict: bool,
    ) -> Result<(), Stop> {
        let is_malformed = |index: &usize| self.tracked[*index].kind == EventKind::Malformed;
        // An event that cannot be identified is compared with the next expected one, which gives the clearest message.
        let index = (self.tracked.identify(&delivery.event, &awaited.indices))
            .or_else(|| awaited.indices.iter().copied().find(is_malformed))
            .or_else(|| awaited.required().next());
        let Some((index, at)) =
            index.and_then(|index| Some((index, awaited.indices.iter().position(|it| *it == index)?)))
        else {
            return self.judge_unexpected(who, index, delivery, &self.tracked.list(awaited.required()));
        };
        let tracked = &self.tracked[index];
        if matches!(awaited.arrival, Arrival::New | Arrival::Returned) {
            let is_before = |other: &usize| self.tracked[*other].origin == tracked.origin;
            let passed: Vec<_> = awaited.indices[..at].iter().copied().filter(is_before).collect();
            let skipped = passed.iter().copied().filter(|other| !awaited.optional.contains(other));
            require!(
                skipped.clone().count() == 0,
                "{who} received {}, having missed {}",
                tracked.name,
                self.tracked.list(skipped)
            );
            awaited.indices.remove(at);
            if !passed.is_empty() {
                awaited.indices.retain(|other| !passed.contains(other));
            }
        } else {
            awaited.indices.remove(at);
        }
        self.accept(who, index, delivery, Some(awaited.arrival), strict)
    }

    /// An unexpected event is a failure, unless a group member has claimed its own entry.
    pub(super) fn judge_unexpected(
        &mut self,
        who: &str,
        index: Option<usize>,
        delivery: Delivery,
        due: &str,
    ) -> Result<(), Stop> {
        let subscriber = self.subscriber(who);
        let Some(index) = index else {
            return Err(Stop::fail(format!(
                "{who} received an event that nobody published: {}",
                brief(&delivery.event.into())
            )));
        };
        let earlier: Vec<_> = subscriber.received.iter().filter(|it| it.index == index).map(|it| it.tick).collect();
        let (name, is_repeat) = (&self.tracked[index].name, !earlier.is_empty());
        // No claim finds an acknowledged entry, so both deliveries were waiting in the subscription by then.
        if let Some((group, at)) = &self.tracked[index].acknowledged
            && subscriber.option("group") == Some(group)
            && earlier.last().is_some_and(|delivered| delivered > at)
        {
            let message = format!("{who} received {name} twice after it had been acknowledged, so it held it twice");
            return Err(Stop::broke("CEG-12", message));
        }
        // A claim can overtake an acknowledgement that the client does not wait for (CEO-24).
        let may_be_pending = subscriber.is_at_least_once()
            || (subscriber.option("group").is_some() && earlier.len() == 1 && !self.is_strict);
        let may_reclaim = may_be_pending && self.plan.claim_min_idle_ms() < SHORT_IDLE_MS;
        if is_repeat && may_reclaim && is_marked_redelivered(&delivery.event) {
            return self.accept(who, index, delivery, None, false);
        }
        let again = if is_repeat { " a second time" } else { "" };
        Err(Stop::fail(format!("{who} received {name}{again}, when {due} was expected")))
    }

    pub(super) async fn receive_nothing(&mut self, session: &mut Session, who: &str) -> Result<(), Stop> {
        let deliveries = next(session, who, 1, QUIET_PERIOD).await?;
        deliveries
            .into_iter()
            .try_for_each(|it| self.judge_unexpected(who, self.tracked.identify(&it.event, &[]), it, "nothing"))
    }

    /// CEO-25: the second subscription was refused, or has replaced the first.
    pub(super) async fn receive_alone(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        first: &str,
        second: &str,
        events: &[EventName],
    ) -> Result<(), Stop> {
        if !self.subscriber(second).is_open {
            return self.receive(session, context, &[first], events, Arrival::New).await;
        }
        if let Ok(answer) = ask(session, first, 1, QUIET_PERIOD).await?
            && !answers::deliveries(&answer, 1)?.is_empty()
        {
            return Err(Stop::broke(
                "CEO-25",
                format!("{second} subscribed under {first}'s name, and {first} still receives"),
            ));
        }
        self.receive(session, context, &[second], events, Arrival::Unordered).await
    }

    pub(super) async fn take(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        wanted: usize,
    ) -> Result<(), Stop> {
        let deliveries = next(session, who, wanted, wait_limit(context)).await?;
        require!(
            deliveries.len() == wanted,
            "{who} received {}, not {wanted}",
            count(deliveries.len(), "event", "events")
        );
        deliveries.into_iter().try_for_each(|delivery| self.accept_any(who, delivery))
    }

    /// Tries until an event arrives, the request is refused, or the fault fires.
    pub(super) async fn try_to_take(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
    ) -> Result<(), Stop> {
        let began = Instant::now();
        while self.subscriber(who).is_open && began.elapsed() < wait_limit(context) {
            let had_fired = context.servers.tap().faults_fired() > 0;
            let Ok(answer) = ask(session, who, 1, QUIET_PERIOD).await? else { break };
            match answers::deliveries(&answer, 1)?.pop() {
                Some(delivery) => return self.accept_any(who, delivery),
                None if had_fired => break,
                None => {}
            }
        }
        Ok(())
    }

    pub(super) fn accept_any(&mut self, who: &str, delivery: Delivery) -> Result<(), Stop> {
        match self.tracked.identify(&delivery.event, &[]) {
            Some(index) if !self.subscriber(who).has_received(index) => {
                self.accept(who, index, delivery, Some(Arrival::Unordered), false)
            }
            index => self.judge_unexpected(who, index, delivery, "another event"),
        }
    }

    /// CEP-5. The harness cannot see when a client has read all the messages in transit. Until then, the client seems
    /// to keep more than its limit. So a round in which it keeps too many is repeated, with a longer pause.
    pub(super) async fn fall_behind(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        who: &str,
        channel: &str,
        published: usize,
        kept: usize,
        is_exact: bool,
    ) -> Result<(), Stop> {
        let events: Vec<_> = (0..published).map(|number| event::standard(&number.to_string())).collect();
        let mut pause = QUIET_PERIOD;
        loop {
            // In several calls, since a client need not pipeline and each answer has a time limit.
            for call in events.chunks(100) {
                for outcome in self.send(session, context, call, Some(channel)).await? {
                    if let Outcome::Failed(why) = outcome {
                        accepted(Err(why), "publishing")?;
                    }
                }
            }
            tokio::time::sleep(pause).await;
            let numbers = drain(session, context, who, published).await?;
            let newest =
                numbers.iter().rev().zip((0..published).rev()).take_while(|(one, other)| **one == *other).count();
            let summary =
                format!("of {published} messages {who} received {}, ending with the newest {newest}", numbers.len());
            if !numbers.is_sorted_by(|one, next| one < next) {
                return Err(Stop::broke("CEP-2", format!("{summary}, out of order or with repeats")));
            } else if newest < kept {
                return Err(Stop::broke("CEP-5", format!("{summary}, not {kept}")));
            } else if !is_exact || numbers.len() == kept {
                return Ok(());
            }
            pause *= 2;
            require!(pause < wait_limit(context), "{summary}; it should keep {kept} (CEO-6)");
        }
    }
}

/// The numbers of the messages that come, up to the last one or until they stop.
async fn drain(
    session: &mut Session,
    context: &mut ScenarioContext,
    who: &str,
    published: usize,
) -> Result<Vec<usize>, Stop> {
    let (mut numbers, mut progressed) = (Vec::new(), Instant::now());
    while numbers.last() != Some(&(published - 1))
        && numbers.len() <= published
        && progressed.elapsed() < wait_limit(context)
    {
        for Delivery { event, .. } in next(session, who, published, MAX_POLL / 10).await? {
            let unknown = || {
                format!("{who} received an event that nobody published: {}", excerpt(&json!(event).to_string(), 300))
            };
            numbers.push(number_in(&event).ok_or_else(|| Stop::fail(unknown()))?);
            progressed = Instant::now();
        }
    }
    Ok(numbers)
}

/// The message's number, read from `data` or `data_base64`.
fn number_in(event: &Members) -> Option<usize> {
    let raw = event::decoded(event).or_else(|| Some(event::text(event.get("data")?).into()))?;
    serde_json::from_slice::<Value>(&raw).ok()?["name"].as_str()?.parse().ok()
}
