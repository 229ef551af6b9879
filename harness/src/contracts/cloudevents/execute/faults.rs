//! Causing a scenario's faults, and counting those that have fired.

use crate::contract::ScenarioContext;
use crate::contract::shared::faults::cut_connections;
use crate::contracts::cloudevents::scenario::Fault;
use crate::model::error::Stop;
use crate::tap::Rule;

#[derive(Default)]
pub(super) struct Faults {
    /// The faults that the tap does not count, such as cutting every connection.
    uncounted_by_tap: usize,
    has_permanent_fault: bool,
    has_destroyed_group: bool,
    slow_command: Option<String>,
}

impl Faults {
    /// How many faults have fired so far.
    pub(super) fn count(&self, context: &ScenarioContext) -> usize {
        context.servers.tap().faults_fired() + context.schedule.fired().len() + self.uncounted_by_tap
    }

    /// Whether there is a fault that no retry gets past.
    pub(super) fn has_permanent_fault(&self) -> bool {
        self.has_permanent_fault
    }

    /// Whether a step has destroyed a group, and its pending entries with it.
    pub(super) fn has_destroyed_group(&self) -> bool {
        self.has_destroyed_group
    }

    pub(super) fn inject(&mut self, context: &ScenarioContext, fault: &Fault) {
        let mut rule = Rule::at(fault.nth, &fault.command, fault.effect.clone());
        if fault.repeats {
            self.has_permanent_fault = true;
            rule = rule.repeating();
        }
        if fault.is_optional {
            rule = rule.optional();
        }
        context.servers.tap().inject(rule);
    }

    pub(super) async fn cut_connections(&mut self, context: &ScenarioContext) -> Result<(), Stop> {
        self.uncounted_by_tap += 1;
        cut_connections(context, "client").await
    }

    /// Cuts every connection and refuses new ones, until the caller brings the tap up again.
    pub(super) async fn start_outage(&mut self, context: &ScenarioContext) -> Result<(), Stop> {
        self.uncounted_by_tap += 1;
        context.servers.tap().go_down().await.map_err(Stop::error)
    }

    pub(super) fn note_destroyed_group(&mut self) {
        self.uncounted_by_tap += 1;
        self.has_destroyed_group = true;
        self.has_permanent_fault = true;
    }

    /// The next subscription gets a delay on this command.
    pub(super) fn set_slow_command(&mut self, command: &str) {
        self.slow_command = Some(command.to_owned());
    }

    pub(super) fn take_slow_command(&mut self) -> Option<String> {
        self.slow_command.take()
    }
}
