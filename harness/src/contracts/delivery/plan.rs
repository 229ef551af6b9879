//! Validating a whole scenario: what it needs, the guarantees that it tests, and the order of its steps.

use std::time::Duration;

use super::steps::{Action, RuleCheck};
use crate::blackbox::faults::{BriefFault, LastingFault, TopologyFault};
use crate::contract::{Problem, Validation};
use crate::model::deployment::TopologyKind;
use crate::server::Layout;
use crate::subject::Promise;
use crate::system::processes::Signal;

/// A scenario with a wait of this length starts before the others.
const LONG_WAIT: Duration = Duration::from_secs(3);
/// So does one with more faults than this, since a slow program takes its time over each.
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
        let mut has_failing_disk = false;
        for (step, action) in actions.iter().copied().enumerate() {
            position.follow(action).map_err(|cause| validation.problem(step, cause))?;
            plan.add(action);
            let needs = &mut validation.needs;
            let traits = action.traits().unwrap_or_default();
            needs.managed_server |= traits.needs_managed_server;
            needs.real_server |= traits.needs_real_server;
            needs.not_on.extend(traits.not_on);
            needs.only_with_tls |= traits.needs_tls;
            needs.all_addresses |= traits.needs_all_addresses;
            has_failing_disk |= traits.needs_failing_disk;
            if traits.fails_over || traits.restarts || has_failing_disk {
                needs.layout = Layout::Replicated { has_failing_disk };
            }
            needs.slow |= is_slow(action);
            if plan.has_failover && has_failing_disk {
                return Err(validation.problem(step, "a server that cannot save cannot have a replica"));
            }
            if TopologyKind::ALL.iter().all(|topology| needs.not_on.contains(topology)) {
                return Err(validation.problem(step, "no topology has both this fault and the earlier ones"));
            }
            if action == Action::LongRun && !validation.scenario.is_long_run() {
                return Err(
                    validation.problem(step, "tag this scenario @sinkcheck-long-run, so that --long-run selects it")
                );
            }
        }
        let needs = &mut validation.needs;
        needs.slow |= actions.iter().filter(|action| matches!(action, Action::Inject(_))).count() > MANY_FAULTS;
        needs.goes_first = !position.has_fault && !needs.slow;
        needs.signals = plan.signal.is_some();
        needs.promises = plan.given_promises.iter().map(|promise| promise.name()).collect();
        needs.promises_to_pass = plan.promises_to_pass().into_iter().map(Promise::name).collect();
        Ok(plan)
    }

    fn add(&mut self, action: Action) {
        if let Some(traits) = action.traits() {
            self.has_failover |= traits.fails_over;
            self.may_refuse |= traits.may_seem_permanent;
            self.recovery_needs.extend(traits.recovery_promise);
        }
        match action {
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
        Action::Wait(time) | Action::Idle(time) | Action::Offer { time, .. } => time > LONG_WAIT,
        Action::SendFast(_) => true,
        // A recovery that must be promised is one that many programs never make.
        _ => action.traits().is_some_and(|traits| traits.wait > LONG_WAIT || traits.recovery_promise.is_some()),
    }
}

/// Where a scenario stands after its steps so far.
#[derive(Default)]
struct Position {
    lasting: Option<LastingFault>,
    is_stopped: bool,
    has_begun: bool,
    has_fault: bool,
    has_checked: bool,
    has_failed_over: bool,
    has_had_impostor: bool,
    has_had_cluster_down: bool,
    topology_faults: Vec<TopologyFault>,
}

const NO_FURTHER_FAILOVER: &str = "no failover can follow a frozen primary, or a first address that is down";

impl Position {
    fn has_lost_a_server(&self) -> bool {
        use TopologyFault::*;
        self.topology_faults.iter().any(|fault| matches!(fault, PrimaryFrozen | FirstAddressDown))
    }

    fn follow_topology(&mut self, fault: TopologyFault) -> Result<(), &'static str> {
        use TopologyFault::*;
        let earlier = &self.topology_faults;
        let mut kills =
            earlier.iter().filter(|fault| matches!(fault, PrimaryKilled | ReplicaBehind | OldPrimaryReturns));
        match fault {
            SlotMigrates => {}
            _ if self.has_lost_a_server() => return Err(NO_FURTHER_FAILOVER),
            OldPrimaryReturns if kills.next_back().is_none_or(|last| *last == OldPrimaryReturns) => {
                return Err("no primary has been killed");
            }
            SentinelKilled if earlier.contains(&SentinelKilled) => {
                return Err("a failover needs two of the three Sentinels");
            }
            FirstAddressDown if !earlier.is_empty() || self.has_had_cluster_down => {
                return Err("this step comes before any failover");
            }
            _ => {}
        }
        self.topology_faults.push(fault);
        Ok(())
    }

    fn follow(&mut self, action: Action) -> Result<(), &'static str> {
        let is_down = matches!(self.lasting, Some(LastingFault::Outage | LastingFault::OutageAtStart));
        let traits = action.traits().unwrap_or_default();
        match action {
            Action::Promised(_) | Action::GiveAgain if self.has_begun => {
                return Err("this step comes before the first event");
            }
            Action::Promised(_) | Action::GiveAgain => return Ok(()),
            Action::Check(_) if self.lasting.is_some() => {
                return Err("a fault is still going on; add \"the fault ends\" first");
            }
            Action::Check(_) if self.is_stopped => {
                return Err("the program is stopped; add \"the program is started again\" first");
            }
            Action::Check(RuleCheck::ExactlyOnce) if self.has_fault => {
                return Err("this holds only with no fault; under one, check \"the program keeps its promises\"");
            }
            Action::Check(RuleCheck::Trust) if !self.has_had_impostor => {
                return Err("this check needs the step \"the server gets a certificate from another authority\"");
            }
            Action::Check(_) => self.has_checked = true,
            _ if self.has_checked => {
                return Err("the first Then step stops the program, so no other step can follow the checks");
            }
            Action::Wait(_) | Action::Idle(_) | Action::SplitReplies => {}
            Action::EndInto(_) if !is_down || self.is_stopped => {
                return Err("this step needs an outage, and a program that is running");
            }
            Action::EndInto(_) => self.lasting = None,
            Action::End if self.lasting.is_none() => return Err("no fault is going on"),
            Action::End => self.lasting = None,
            Action::StartAgain if !self.is_stopped => return Err("the program has had no signal"),
            Action::StartAgain => self.is_stopped = false,
            _ if self.is_stopped => return Err("the program is stopped, so this step could have no effect"),
            Action::Send(_) | Action::SendFast(_) | Action::Offer { .. } => {}
            Action::Signal(_) => {
                self.is_stopped = true;
                self.has_fault = true;
            }
            Action::Inject(BriefFault::CutBefore | BriefFault::CutAfter | BriefFault::Reset | BriefFault::Closed)
                if !is_down && self.lasting != Some(LastingFault::Impostor) =>
            {
                self.has_fault = true;
            }
            _ if self.lasting.is_some() => return Err("another fault is still going on; add \"the fault ends\" first"),
            _ if self.has_failed_over && (traits.fails_over || traits.restarts) => {
                return Err("no restart or failover can follow a failover");
            }
            Action::Disturb(fault) => {
                self.follow_topology(fault)?;
                self.has_fault = true;
                self.has_failed_over |= traits.fails_over;
            }
            Action::Begin(LastingFault::ClusterDown) if self.has_lost_a_server() => return Err(NO_FURTHER_FAILOVER),
            Action::Begin(fault) => {
                self.has_had_cluster_down |= fault == LastingFault::ClusterDown;
                self.has_had_impostor |= fault == LastingFault::Impostor;
                self.lasting = Some(fault);
                self.has_fault = true;
            }
            Action::Inject(_) | Action::LongRun => {
                self.has_fault = true;
                self.has_failed_over |= traits.fails_over;
            }
        }
        self.has_begun = true;
        Ok(())
    }
}
