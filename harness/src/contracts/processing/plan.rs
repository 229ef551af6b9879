//! Validating a whole scenario: what it needs, the rules that its faults are about, and the order of its steps.

use super::steps::{Action, RuleCheck};
use crate::blackbox::faults::{BriefFault, Eviction, Fault, FaultOrder, TopologyFault, Traits};
use crate::blackbox::worker::history::Badness;
use crate::contract::{Problem, Validation};
use crate::server::Needs;
use crate::subject::Promise;

#[derive(Clone, Default)]
pub(crate) struct Plan {
    /// The promises without which the worker need not recover.
    pub(super) recovery_needs: Vec<Promise>,
    /// The rule that names a failure, if a fault has one of its own.
    pub(super) own_rule: Option<&'static str>,
    pub(super) bad_event: Option<Badness>,
    pub(super) has_kill: bool,
    pub(super) has_stop_signal: bool,
    pub(super) has_failover: bool,
    /// Whether Redis forgets what the worker has written, so that a repeat is Redis's doing.
    pub(super) undoes_writes: bool,
    pub(super) checks: Vec<RuleCheck>,
}

impl Plan {
    pub(super) fn new(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        let mut plan = Self::default();
        let mut position = Position::default();
        for (step, action) in actions.iter().copied().enumerate() {
            position.follow(action, &mut validation.needs).map_err(|cause| validation.problem(step, cause))?;
            if action == Action::LongRun && !validation.scenario.is_long_run() {
                let remedy = "tag this scenario @sinkcheck-long-run, so that --long-run selects it";
                return Err(validation.problem(step, remedy));
            }
            plan.add(action);
            if let Action::Promised(promise) = action {
                validation.needs.promises.push(promise.name());
            }
            validation.needs.slow |= is_slow(action);
        }
        let needs = &mut validation.needs;
        needs.managed_server = true;
        needs.goes_first = !position.has_fault && !needs.slow;
        needs.signals = plan.needs_signals();
        needs.promises_to_pass = plan.promises_to_pass().into_iter().map(Promise::name).collect();
        Ok(plan)
    }

    fn add(&mut self, action: Action) {
        match action {
            Action::Fault(fault) => {
                self.has_failover |= fault.traits().fails_over;
                self.recovery_needs.extend(fault.traits().recovery_promise);
                self.undoes_writes |=
                    matches!(fault, Fault::Inject(BriefFault::Evict(_)) | Fault::Disturb(TopologyFault::ReplicaBehind));
                if fault == Fault::Inject(BriefFault::Evict(Eviction::AnyKey)) {
                    self.own_rule = Some("GROUP-1");
                }
            }
            Action::RestartEmpty => self.own_rule = Some("GROUP-1"),
            Action::SendMalformed { .. } => self.own_rule = Some("POISON-1"),
            Action::SendBadEvent(badness) => {
                self.bad_event = Some(badness);
                if badness == Badness::KillsWorker {
                    self.own_rule = Some("POISON-2");
                    self.recovery_needs.push(Promise::SurvivesCrash);
                } else if badness == Badness::AlwaysFails {
                    self.own_rule = Some("POISON-1");
                }
            }
            Action::Signal { is_kill: true } => self.has_kill = true,
            Action::Signal { is_kill: false } => self.has_stop_signal = true,
            Action::Check(check) => self.checks.push(check),
            _ => {}
        }
    }

    pub(super) fn checks(&self, check: RuleCheck) -> bool {
        self.checks.contains(&check)
    }

    pub(super) fn needs_signals(&self) -> bool {
        self.has_kill || self.has_stop_signal || self.bad_event == Some(Badness::KillsWorker)
    }

    /// The promises without which one of its checks only measures.
    pub(super) fn promises_to_pass(&self) -> Vec<Promise> {
        let mut promises = Vec::new();
        let is_crash = self.bad_event == Some(Badness::KillsWorker);
        if self.checks(RuleCheck::Recovers) || self.checks(RuleCheck::Redelivered) || is_crash {
            promises.extend(&self.recovery_needs);
        }
        if self.checks(RuleCheck::Retried) {
            promises.push(Promise::Retries);
        }
        promises
    }
}

fn is_slow(action: Action) -> bool {
    match action {
        Action::Wait(time) | Action::Idle(time) => time > Traits::LONG_WAIT,
        // These leave events held, or take their time.
        Action::Signal { is_kill } => is_kill,
        Action::LoseFetchReply | Action::SendBadEvent(_) | Action::AddSecondWorker => true,
        _ => false,
    }
}

/// Where a scenario stands after its steps so far.
#[derive(Default)]
struct Position {
    faults: FaultOrder,
    is_stopped: bool,
    is_inside_handler: bool,
    holds_acknowledgement: bool,
    has_fault: bool,
    has_checked: bool,
    has_second_worker: bool,
    bad_event: Option<Badness>,
}

const STILL_GOING_ON: &str = "a fault is still going on; add \"the fault ends\" first";
const STOPPED: &str = "the worker is stopped; add \"the worker is started again\" first";
const INSIDE_HANDLER: &str = "the worker is inside a handler; add \"the handler answers\" first";

impl Position {
    fn follow(&mut self, action: Action, needs: &mut Needs) -> Result<(), &'static str> {
        let is_lasting = self.faults.lasting.is_some();
        if std::mem::take(&mut self.holds_acknowledgement) && !matches!(action, Action::Signal { .. }) {
            return Err("a signal must follow \"the worker is about to acknowledge\"");
        }
        match action {
            Action::Check(check) => return self.follow_check(check),
            _ if self.has_checked => return Err("the first Then step ends the scenario, so only checks can follow it"),
            Action::Promised(_) | Action::Wait(_) | Action::Idle(_) => return Ok(()),
            Action::Send(_) if is_lasting => {
                return Err("no event is sent during a fault; add \"the fault ends\" first");
            }
            Action::Send(_) => return Ok(()),
            Action::AnswerHandler if !self.is_inside_handler => return Err("the worker is not inside a handler"),
            Action::AnswerHandler => self.is_inside_handler = false,
            Action::Fault(Fault::End) => self.faults.follow(Fault::End, needs)?,
            Action::StartAgain { .. } | Action::TrimPending if !self.is_stopped => {
                return Err("the worker has had no signal");
            }
            Action::StartAgain { enters_handler: true } | Action::TrimPending if is_lasting => {
                return Err(STILL_GOING_ON);
            }
            Action::StartAgain { enters_handler } => {
                self.is_stopped = false;
                self.is_inside_handler = enters_handler;
            }
            Action::TrimPending => {}
            _ if self.is_stopped => return Err(STOPPED),
            _ if self.has_second_worker => return Err("no fault can follow the start of a second worker"),
            Action::Signal { is_kill } => {
                self.is_stopped = true;
                self.is_inside_handler &= !is_kill;
            }
            Action::Fault(fault) => self.faults.follow(fault, needs)?,
            _ if is_lasting => return Err(STILL_GOING_ON),
            Action::RestartEmpty => {}
            _ if self.is_inside_handler => return Err(INSIDE_HANDLER),
            Action::EnterHandler => self.is_inside_handler = true,
            Action::HoldAcknowledgement => self.holds_acknowledgement = true,
            Action::SendBadEvent(_) if self.bad_event.is_some() => return Err("a scenario has at most one bad event"),
            Action::SendBadEvent(badness) => self.bad_event = Some(badness),
            Action::AddSecondWorker => self.has_second_worker = true,
            Action::LoseFetchReply
            | Action::LoseAcknowledgement { .. }
            | Action::SendMalformed { .. }
            | Action::SplitReplies
            | Action::LongRun => {}
        }
        self.has_fault = true;
        Ok(())
    }

    fn follow_check(&mut self, check: RuleCheck) -> Result<(), &'static str> {
        self.has_checked = true;
        match check {
            _ if self.faults.lasting.is_some() => Err(STILL_GOING_ON),
            _ if self.is_stopped => Err(STOPPED),
            _ if self.is_inside_handler => Err(INSIDE_HANDLER),
            RuleCheck::DoneOnce if self.has_fault => {
                Err("this holds only with no fault; under one, check \"no event is lost\"")
            }
            RuleCheck::Retried if self.bad_event != Some(Badness::FailsOnce) => {
                Err("this check needs the step \"the handler fails once for one event\"")
            }
            RuleCheck::NotShared if !self.has_second_worker => Err("this check needs a second worker"),
            _ => Ok(()),
        }
    }
}
