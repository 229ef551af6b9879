//! One plan for several taps.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Firing, MissedFault, Plan, Rule, SetRule, TapNumber};
use crate::tap::{Command, Tap};

/// The plan of a scenario. A rule that is set here counts the commands of all its taps together. One that is set with
/// [`Tap::inject`] is limited to that tap.
pub(crate) struct SharedPlan {
    plan: Arc<Mutex<Plan>>,
    taps: usize,
}

/// A plan as one tap sees it.
#[derive(Clone, Default)]
pub(in crate::tap) struct TapPlan {
    plan: Arc<Mutex<Plan>>,
    tap: TapNumber,
}

impl SharedPlan {
    /// Gives these taps one plan. Each brings along the rules that it has.
    pub(crate) fn of<'a>(taps: impl Iterator<Item = &'a Tap>) -> Self {
        let mut shared = Self { plan: Arc::default(), taps: 0 };
        for tap in taps {
            tap.shared.update(|state| shared.join(&mut state.plan));
        }
        shared
    }

    fn join(&mut self, own: &mut TapPlan) {
        let rules = std::mem::take(&mut lock(&own.plan).rules);
        for set in rules {
            lock(&self.plan).insert(SetRule { taps: vec![self.taps], ..set });
        }
        *own = TapPlan { plan: self.plan.clone(), tap: self.taps };
        self.taps += 1;
    }

    pub(crate) fn inject(&self, rule: Rule) {
        lock(&self.plan).add_for(Vec::from_iter(0..self.taps), rule);
    }

    /// The first rule that had to fire and has not.
    pub(crate) fn missed(&self) -> Option<MissedFault> {
        lock(&self.plan).missed()
    }
}

impl TapPlan {
    pub(in crate::tap) fn add(&self, rule: Rule) {
        lock(&self.plan).add_for(vec![self.tap], rule);
    }

    pub(in crate::tap) fn meet(&self, command: &Command) -> Vec<Firing> {
        lock(&self.plan).meet(self.tap, &command.args, Some(command))
    }

    pub(in crate::tap) fn meet_reply(&self, command: &Command) -> bool {
        lock(&self.plan).meet_reply(self.tap, command)
    }

    pub(in crate::tap) fn meet_large_read(&self) -> Option<Duration> {
        lock(&self.plan).meet_large_read(self.tap)
    }

    pub(in crate::tap) fn heal(&self) {
        lock(&self.plan).heal(self.tap);
    }
}

fn lock(plan: &Mutex<Plan>) -> MutexGuard<'_, Plan> {
    plan.lock().unwrap_or_else(PoisonError::into_inner)
}
