//! All the subscribers of a scenario, in the order in which they subscribed. One that has left stays in the list.

use super::subscriber::{Received, Subscriber};
use crate::model::error::Stop;

#[derive(Default)]
pub(crate) struct Subscribers {
    all: Vec<Subscriber>,
}

impl Subscribers {
    pub(crate) fn add(&mut self, subscriber: Subscriber) {
        self.all.push(subscriber);
    }

    pub(crate) fn all(&self) -> &[Subscriber] {
        &self.all
    }

    pub(crate) fn named(&self, name: &str) -> &Subscriber {
        &self.all[self.position(name)]
    }

    pub(crate) fn named_mut(&mut self, name: &str) -> &mut Subscriber {
        let position = self.position(name);
        &mut self.all[position]
    }

    /// Each try to subscribe adds a subscriber, so a name means the last one that has it.
    fn position(&self, name: &str) -> usize {
        self.all.iter().rposition(|it| it.name() == name).expect("the linter has checked that the subscriber exists")
    }

    pub(crate) fn members_of(&self, group: &str) -> Vec<&Subscriber> {
        self.all.iter().filter(|subscriber| subscriber.group() == Some(group)).collect()
    }

    pub(crate) fn any_is_open(&self) -> bool {
        self.all.iter().any(Subscriber::is_open)
    }

    pub(crate) fn any_has_received(&self, index: usize) -> bool {
        self.all.iter().any(|subscriber| subscriber.has_received(index))
    }

    /// The last delivery of the event with this index, or of any event.
    pub(crate) fn last_delivery(&self, index: Option<usize>) -> Result<&Received, Stop> {
        let deliveries = self.all.iter().flat_map(Subscriber::received);
        let matching = deliveries.filter(|received| index.is_none_or(|index| received.index == index));
        let last = matching.max_by_key(|received| received.tick);
        last.ok_or_else(|| Stop::error("this step needs a delivered event, but no subscription has received it"))
    }
}
