//! Judging which events arrive, and in what order, in a step that lists them.

use super::delivery::DeliveryJudge;
use crate::contracts::cloudevents::event::Members;
use crate::contracts::cloudevents::record::{Delivery, EventKind, Events, Subscriber};
use crate::contracts::cloudevents::scenario::{Arrival, EventName};
use crate::model::error::{Stop, require};

/// The events that have not arrived yet, in order.
pub(crate) struct AwaitedEvents {
    indices: Vec<usize>,
    optional: Vec<usize>,
    arrival: Arrival,
}

impl AwaitedEvents {
    /// With `--strict` no event is optional.
    pub(crate) fn new(events: &Events, names: &[EventName], arrival: Arrival, is_strict: bool) -> Self {
        let optional = names.iter().filter(|name| name.is_optional && !is_strict).map(|name| events.find(name));
        Self { indices: events.find_all(names), optional: optional.collect(), arrival }
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().copied().filter(|index| !self.optional.contains(index))
    }

    /// Judges a delivery, and stops waiting for its event.
    pub(crate) fn take(
        &mut self,
        judge: DeliveryJudge<'_>,
        subscriber: &mut Subscriber,
        delivery: Delivery,
    ) -> Result<(), Stop> {
        let events = judge.events();
        let identified = self.identify(events, &delivery.event);
        let Some(position) = self.indices.iter().position(|index| Some(*index) == identified) else {
            return judge.unexpected(subscriber, identified, delivery, &events.list(self.required()));
        };
        let index = self.indices.remove(position);
        if matches!(self.arrival, Arrival::New | Arrival::Returned) {
            let tracked = &events[index];
            let earlier = self.indices[..position].iter().copied();
            let skipped: Vec<_> = earlier.filter(|other| events[*other].origin() == tracked.origin()).collect();
            let missed: Vec<_> = skipped.iter().copied().filter(|other| !self.optional.contains(other)).collect();
            let who = subscriber.name();
            require!(missed.is_empty(), "{who} received {}, but missed {}", tracked.name(), events.list(missed));
            if !skipped.is_empty() {
                self.indices.retain(|other| !skipped.contains(other));
            }
        }
        judge.expected(subscriber, index, delivery, self.arrival)
    }

    /// An event that cannot be identified may stand for a malformed entry. Otherwise it is compared with the next
    /// expected event, which gives the clearest message.
    fn identify(&self, events: &Events, event: &Members) -> Option<usize> {
        events
            .identify(event, &self.indices)
            .or_else(|| self.indices.iter().copied().find(|index| events[*index].kind() == EventKind::Malformed))
            .or_else(|| self.required().next())
    }
}
