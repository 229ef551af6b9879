//! Validating a whole scenario: what it needs, the guarantees that it tests, and the order of its steps.

use super::steps::{Action, RuleCheck};
use crate::blackbox::faults::{Fault, FaultOrder, Traits};
use crate::contract::{Problem, Validation};
use crate::server::Needs;
use crate::subject::Promise;
use crate::system::processes::Signal;

/// A scenario with more faults than this starts before the others, since a slow program takes its time over each.
const MANY_FAULTS: usize = 4;

#[derive(Clone, Default)]
pub(crate) struct Plan {
    /// The promises without which the program need not recover.
    pub(super) recovery_needs: Vec<Promise>,
    /// The promises without which the scenario does not run.
    pub(super) given_promises: Vec<Promise>,
    /// The harshest signal that the program gets.
    pub(super) signal: Option<Signal>,
    /// Whether a fault is one that a program which retries may still take for permanent.
    pub(super) may_refuse: bool,
    pub(super) gives_again: bool,
    pub(super) has_failover: bool,
    pub(super) checks: Vec<RuleCheck>,
}

impl Plan {
    pub(super) fn new(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        let mut plan = Self::default();
        let mut position = Position::default();
        for (step, action) in actions.iter().copied().enumerate() {
            position.follow(action, &mut validation.needs).map_err(|cause| validation.problem(step, cause))?;
            plan.add(action);
            validation.needs.slow |= is_slow(action);
            if action == Action::LongRun && !validation.scenario.is_long_run() {
                return Err(
                    validation.problem(step, "tag this scenario @sinkcheck-long-run, so that --long-run selects it")
                );
            }
        }
        let needs = &mut validation.needs;
        let brief_faults = actions.iter().filter(|action| matches!(action, Action::Fault(Fault::Inject(_))));
        needs.slow |= brief_faults.count() > MANY_FAULTS;
        needs.goes_first = !position.has_fault && !needs.slow;
        needs.signals = plan.signal.is_some();
        needs.promises = plan.given_promises.iter().map(|promise| promise.name()).collect();
        needs.promises_to_pass = plan.promises_to_pass().into_iter().map(Promise::name).collect();
        Ok(plan)
    }

    fn add(&mut self, action: Action) {
        match action {
            Action::Fault(fault) => {
                let traits = fault.traits();
                self.has_failover |= traits.fails_over;
                self.may_refuse |= traits.may_seem_permanent;
                self.recovery_needs.extend(traits.recovery_promise);
            }
            Action::Promised(promise) => self.given_promises.push(promise),
            Action::GiveAgain => self.gives_again = true,
            Action::Signal(signal) => {
                self.signal = self.signal.max(Some(signal));
                self.may_refuse = true;
            }
            Action::Check(check) => self.checks.push(check),
            _ => {}
        }
    }

    pub(super) fn checks(&self, check: RuleCheck) -> bool {
        self.checks.contains(&check)
    }

    /// The promises without which one of its checks only measures.
    fn promises_to_pass(&self) -> Vec<Promise> {
        let mut promises = Vec::new();
        if self.checks(RuleCheck::Recovers) {
            promises.extend(&self.recovery_needs);
        }
        if self.checks(RuleCheck::Stored) && self.signal == Some(Signal::Kill) {
            promises.push(Promise::SurvivesKill);
        }
        promises
    }
}

fn is_slow(action: Action) -> bool {
    match action {
        Action::Wait(time) | Action::Idle(time) | Action::Offer { time, .. } => time > Traits::LONG_WAIT,
        Action::SendFast(_) => true,
        _ => false,
    }
}

/// Where a scenario stands after its steps so far.
#[derive(Default)]
struct Position {
    faults: FaultOrder,
    is_stopped: bool,
    has_begun: bool,
    has_fault: bool,
    has_checked: bool,
}

impl Position {
    fn follow(&mut self, action: Action, needs: &mut Needs) -> Result<(), &'static str> {
        match action {
            Action::Promised(_) | Action::GiveAgain if self.has_begun => {
                return Err("this step comes before the first event");
            }
            Action::Promised(_) | Action::GiveAgain => return Ok(()),
            Action::Check(_) if self.faults.lasting.is_some() => {
                return Err("a fault is still going on; add \"the fault ends\" first");
            }
            Action::Check(_) if self.is_stopped => {
                return Err("the program is stopped; add \"the program is started again\" first");
            }
            Action::Check(RuleCheck::ExactlyOnce) if self.has_fault => {
                return Err("this holds only with no fault; under one, check \"the program keeps its promises\"");
            }
            Action::Check(RuleCheck::Trust) if !self.faults.has_had_impostor => {
                return Err("this check needs the step \"the server gets a certificate from another authority\"");
            }
            Action::Check(_) => self.has_checked = true,
            _ if self.has_checked => {
                return Err("the first Then step stops the program, so no other step can follow the checks");
            }
            Action::Wait(_) | Action::Idle(_) | Action::SplitReplies => {}
            Action::EndInto(_) if !self.faults.is_down() || self.is_stopped => {
                return Err("this step needs an outage, and a program that is running");
            }
            Action::EndInto(fault) => {
                self.faults.follow(Fault::End, needs)?;
                self.faults.follow(Fault::Inject(fault), needs)?;
            }
            Action::Fault(Fault::End) => self.faults.follow(Fault::End, needs)?,
            Action::StartAgain if !self.is_stopped => return Err("the program has had no signal"),
            Action::StartAgain => self.is_stopped = false,
            _ if self.is_stopped => return Err("the program is stopped, so this step could have no effect"),
            Action::Send(_) | Action::SendFast(_) | Action::Offer { .. } => {}
            Action::Signal(_) => {
                self.is_stopped = true;
                self.has_fault = true;
            }
            Action::Fault(fault) => {
                self.faults.follow(fault, needs)?;
                self.has_fault = true;
            }
            Action::LongRun if self.faults.lasting.is_some() => {
                return Err("another fault is still going on; add \"the fault ends\" first");
            }
            Action::LongRun => self.has_fault = true,
        }
        self.has_begun = true;
        Ok(())
    }
}
