//! Which events a subscription may miss or repeat because of faults, and which it still owes.

use std::collections::BTreeMap;

use crate::contracts::cloudevents::record::{Events, Subscriber, TrackedEvent};
use crate::contracts::cloudevents::scenario::Settings;
use crate::model::error::Stop;

/// One way in which events reach a subscription. A client can recover on one route and not on another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Route {
    /// A stream or channel.
    pub(crate) origin: String,
    /// Whether the entries are pending for another consumer.
    pub(crate) needs_claim: bool,
}

impl Route {
    pub(crate) fn of(tracked: &TrackedEvent, subscriber: &Subscriber) -> Self {
        let needs_claim = tracked.read_by().is_some() && !was_pending_for(tracked, subscriber);
        Self { origin: tracked.origin().to_owned(), needs_claim }
    }
}

/// Whether the entry was pending under this subscriber's name before it subscribed.
fn was_pending_for(tracked: &TrackedEvent, subscriber: &Subscriber) -> bool {
    tracked.read_by().is_some() && tracked.read_by() == subscriber.consumer()
}

struct Awaited {
    index: usize,
    route: Route,
}

/// What one step still waits for.
#[derive(Default)]
pub(crate) struct Progress {
    awaited: Vec<Awaited>,
    /// For each route, how many faults came before the newest event that has arrived on it.
    routes: BTreeMap<Route, Option<usize>>,
    /// The errors since the last event.
    errors: Vec<String>,
}

impl Progress {
    pub(crate) fn expect(&mut self, events: &Events, subscriber: &mut Subscriber, index: usize) {
        let route = Route::of(&events[index], subscriber);
        self.routes.entry(route.clone()).or_default();
        match events[index].error() {
            // Perhaps only the reply was lost, so the event may still arrive.
            Some(why) => {
                self.errors.push(why.to_owned());
                subscriber.recovery_mut().excuse(index);
            }
            None => self.awaited.push(Awaited { index, route }),
        }
    }

    pub(crate) fn awaited(&self) -> Vec<usize> {
        self.awaited.iter().map(|awaited| awaited.index).collect()
    }

    pub(crate) fn awaited_count(&self) -> usize {
        self.awaited.len()
    }

    /// The routes on which an event is awaited.
    pub(crate) fn waiting_routes(&self) -> Vec<Route> {
        let waiting = self.routes.keys().filter(|route| self.awaited.iter().any(|awaited| awaited.route == **route));
        waiting.cloned().collect()
    }

    /// The routes on which no event from after the last fault has arrived.
    pub(crate) fn unproved_routes(&self, faults: usize) -> Vec<Route> {
        let unproved = self.routes.iter().filter(|(_, faults_before)| **faults_before != Some(faults));
        unproved.map(|(route, _)| route.clone()).collect()
    }

    pub(crate) fn errors(&self) -> &[String] {
        &self.errors
    }

    pub(crate) fn add_error(&mut self, why: String) {
        self.errors.push(why);
    }

    /// Stops waiting for the event at this position of [`Self::awaited`], and for the earlier events on its route.
    /// Returns those earlier events, which the subscription has missed.
    pub(crate) fn take(&mut self, position: usize, events: &Events, faults: usize) -> Vec<usize> {
        let Awaited { index, route } = self.awaited.remove(position);
        let mut missed = Vec::new();
        // Claims have no order. So without a fault, a later claim does not show that an earlier one is missing.
        if faults > 0 || !route.needs_claim {
            missed.extend(self.awaited[..position].iter().filter(|it| it.route == route).map(|it| it.index));
        }
        self.awaited.retain(|other| other.index != index && !missed.contains(&other.index));
        self.errors.clear();
        let newest = self.routes.entry(route).or_default();
        *newest = Some(events.faults_before(index)).max(*newest);
        missed
    }
}

/// What the faults so far allow one subscription to do.
pub(crate) struct Allowance<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) events: &'a Events,
    pub(crate) subscriber: &'a Subscriber,
    pub(crate) faults: usize,
    pub(crate) is_strict: bool,
}

impl Allowance<'_> {
    /// Whether this event may arrive although the step does not wait for it.
    pub(crate) fn allows_extra(&self, index: usize) -> bool {
        let subscriber = self.subscriber;
        let may_be_repeated = self.events[index].may_be_repeated();
        if !subscriber.has_received(index) {
            may_be_repeated || subscriber.recovery().excused().contains(&index)
        } else if subscriber.group().is_some() {
            self.faults > 0 && (subscriber.is_at_least_once() || !self.is_strict)
        } else {
            may_be_repeated
        }
    }

    /// The event at `index` has arrived, and the `missed` ones before it have not. Under at-least-once the caller must
    /// also check that Redis still has them pending.
    pub(crate) fn check_missed(&self, index: usize, missed: &[usize]) -> Result<(), Stop> {
        let Some(&last_missed) = missed.last() else { return Ok(()) };
        let subscriber = self.subscriber;
        let message = format!(
            "{} received {}, but missed {}",
            subscriber.name(),
            self.events[index].name(),
            self.events.list(missed.iter().copied())
        );
        if subscriber.is_at_least_once() && missed.iter().any(|it| was_pending_for(&self.events[*it], subscriber)) {
            return Err(Stop::broke("CEG-10", message));
        }
        if !self.may_miss_events() {
            return Err(Stop::broke(self.rule_against_gaps(), message));
        }
        let must_report_gap = self.is_strict && !self.settings.uses_streams() && !subscriber.is_at_least_once();
        let last_error_at = subscriber.recovery().last_error_at().unwrap_or(0);
        if must_report_gap && self.events[last_missed].added_at() > last_error_at {
            return Err(Stop::broke("CEO-20", format!("{message}, with no error to show the gap")));
        }
        Ok(())
    }

    /// A stream reader without a group knows its position, so it misses nothing. A member may leave entries pending
    /// whenever it notices a lost connection, which may be long after the fault.
    fn may_miss_events(&self) -> bool {
        if self.subscriber.group().is_some() {
            self.faults > 0
        } else {
            !self.settings.uses_streams() && self.faults > self.subscriber.recovery().faults_survived()
        }
    }

    fn rule_against_gaps(&self) -> &'static str {
        if self.subscriber.group().is_some() {
            "CEG-3"
        } else if self.settings.uses_streams() {
            "CER-5"
        } else {
            "CEP-2"
        }
    }
}
