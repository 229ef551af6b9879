//! A whole scenario, read ahead: what the sink is opened with, and each write with its expected result.

use serde_json::Value;
use sinkcheck_reference::cdc::{Entity, Op};

use super::reader::PlanReader;
use super::{
    Action, Assertion, Declaration, Expectation, Focus, InputChange, ServerStep, Setup, Source, WriteFault, open_points,
};
use crate::contract::{Problem, Validation};
use crate::contracts::cdc::golden::Page;
use crate::tap::FaultKind;

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) setup: Setup,
    pub(crate) focus: Focus,
    pub(crate) connecting: Expectation,
    pub(crate) sweeps_connecting: bool,
    pub(crate) writes: Vec<Write>,
}

pub(crate) struct Write {
    /// Its place among the steps.
    pub(crate) step: usize,
    pub(crate) entity: Entity,
    pub(crate) stream: String,
    pub(crate) changes: Vec<InputChange>,
    /// The number of its first change in the scenario, from 1.
    pub(crate) first_number: usize,
    /// How many entries it gives when it succeeds.
    pub(crate) entries: usize,
    pub(crate) expectation: Expectation,
    /// Words that its error message must contain.
    pub(crate) error_words: Vec<String>,
    /// The sizes of its batches, when those are judged.
    pub(crate) batches: Vec<usize>,
    /// In the order in which they fire.
    pub(crate) faults: Vec<WriteFault>,
    /// Whether a connection or a slot was lost since the write before.
    pub(crate) follows_fault: bool,
}

impl Write {
    /// How many faults it has to survive, or fail on.
    pub(crate) fn fault_count(&self) -> usize {
        usize::from(self.follows_fault) + self.faults.iter().filter(|fault| !fault.is_delay()).count()
    }

    fn check_batches(&self) -> Result<(), String> {
        if self.batches.is_empty() {
            Ok(())
        } else if self.batches.iter().sum::<usize>() != self.entries {
            Err(format!("the batches do not add up to this write's {} entries", self.entries))
        } else if self.follows_fault
            || !self.faults.is_empty()
            || self.changes.iter().any(|sent| sent.change.op != Op::Insert)
        {
            Err("DLV-2 is judged only within a write of inserts with no fault".into())
        } else if self.expectation == Expectation::Fails && self.batches.len() > 1 {
            Err("a write that fails stops early, so its later batches cannot be judged".into())
        } else {
            Ok(())
        }
    }

    /// Whether the sink has a reason to send changes again (DLV-5).
    pub(crate) fn may_repeat(&self, setup: &Setup) -> bool {
        let is_final = |fault: &&WriteFault| matches!(fault, WriteFault::Error { .. }) && !fault.may_be_retried(setup);
        self.fault_count() > self.faults.iter().filter(is_final).count()
    }
}

impl Plan {
    pub(crate) fn new(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        let mut reader = PlanReader::new(validation);
        for (step, action) in actions.iter().enumerate() {
            reader.read(step, action)?;
            match action {
                Action::Assertion(check @ (Assertion::Golden | Assertion::Encoder)) => {
                    reader.plan.can_have_a_page().map_err(|cause| validation.problem(step, cause))?;
                    if matches!(check, Assertion::Golden)
                        && let Some(golden) = validation.golden(step)?
                    {
                        Page::read(golden, &reader.plan)?;
                    }
                }
                Action::Declare(Declaration::Sweep(stage)) => {
                    validation.add_stage(step, stage)?;
                    if stage.kinds.contains(&FaultKind::Silence) {
                        validation.needs_strict(step, "O-26: a connection that is silent for good")?;
                    }
                }
                _ => {}
            }
        }
        let (mut plan, connected_at) = reader.finish()?;
        plan.focus = Focus(validation.scenario.tags.clone());
        if let Some(point) = open_points::of_connection(&plan, actions) {
            validation.needs_strict(connected_at, point)?;
        }
        for write in &plan.writes {
            write.check_batches().map_err(|cause| validation.problem(write.step, cause))?;
            if let Some(point) = open_points::of_write(&plan.setup, write) {
                let is_meant = write.expectation != Expectation::Succeeds || validation.scenario.has_tag("strict");
                if let Some(mistake) = open_points::mistake_in_table(write).filter(|_| !is_meant) {
                    return Err(validation.problem(write.step, mistake));
                }
                validation.needs_strict(write.step, point)?;
            }
        }
        plan.declare_needs(actions, validation);
        Ok(plan)
    }

    /// The plan of a suite's own contract, where neither `cdc`'s keys nor its open points apply.
    pub(crate) fn for_any_format(actions: &[Action], validation: &mut Validation<'_>) -> Result<Self, Problem> {
        let mut reader = PlanReader::new(validation);
        reader.has_any_keys = true;
        actions.iter().enumerate().try_for_each(|(step, action)| reader.read(step, action))?;
        let (plan, _) = reader.finish()?;
        plan.declare_needs(actions, validation);
        Ok(plan)
    }

    /// The write and the change with this number.
    pub(crate) fn change(&self, number: usize) -> Option<(usize, &InputChange)> {
        let index = self.writes.partition_point(|write| write.first_number <= number).checked_sub(1)?;
        Some((index, self.writes[index].changes.get(number - self.writes[index].first_number)?))
    }

    /// After repeats or a partial write, there is more than one correct result of trimming.
    pub(crate) fn can_have_a_page(&self) -> Result<(), &'static str> {
        let entries: usize = self.writes.iter().map(|write| write.entries).sum();
        let is_uncertain = |write: &Write| {
            write.fault_count() > 0 || (write.expectation != Expectation::Succeeds && write.entries > 1)
        };
        let trims =
            self.setup.trim().is_some_and(|trim| !trim.by_age && (1..10 * entries as i64).contains(&trim.number));
        if trims && self.writes.iter().any(is_uncertain) {
            return Err(
                "with a fault or a failed write, a golden page needs trimMaxLen to be at least ten times the number of entries",
            );
        }
        Ok(())
    }

    fn declare_needs(&self, actions: &[Action], validation: &mut Validation<'_>) {
        let needs = &mut validation.needs;
        if self.setup.cluster.is_some() {
            needs.layout = crate::server::Layout::Cluster;
        }
        needs.environment_to_pass = self.setup.has_platform_certificate;
        needs.loopback = self.setup.has_unresponsive_host || self.setup.credential("host").is_some();
        needs.tls = self.setup.credential("enableTls") == Some(&Value::Bool(true));
        needs.database = if self.connecting == Expectation::Succeeds { self.setup.database() } else { 0 };
        for action in actions {
            match action {
                Action::Server(ServerStep::Access(access)) => access.add_needs(needs),
                Action::Server(ServerStep::MemoryLimit(_)) => needs.real_server = true,
                Action::Send(Source::Life(_))
                | Action::Server(ServerStep::Silence(_) | ServerStep::Wait(_) | ServerStep::Down(_))
                | Action::Declare(Declaration::Batches(_) | Declaration::UnresponsiveHost)
                | Action::Declare(Declaration::Fault(
                    WriteFault::Stall { .. }
                    | WriteFault::Delay { .. }
                    | WriteFault::SlowReplies(_)
                    | WriteFault::EveryAttempt { .. }
                    | WriteFault::Outage(_)
                    | WriteFault::UntrustedServer(_),
                )) => {
                    needs.slow = true;
                }
                _ => {}
            }
        }
    }
}
