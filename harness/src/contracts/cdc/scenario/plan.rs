//! A whole scenario, read ahead: what the sink is opened with, and what each write is and should come to.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use sinkcheck_reference::cdc::{Entity, Op};

use super::{Action, Check, Declaration, Expectation, Sent, ServerStep, Setup, Source, WriteFault, open_points};
use crate::contracts::Review;
use crate::contracts::cdc::golden::Page;
use crate::suite::Problem;

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) setup: Setup,
    pub(crate) connecting: Expectation,
    pub(crate) writes: Vec<Write>,
}

pub(crate) struct Write {
    /// Its place among the steps.
    pub(super) step: usize,
    pub(crate) entity: Entity,
    pub(crate) stream: String,
    pub(crate) changes: Vec<Sent>,
    /// The number of its first change in the scenario, from 1.
    pub(crate) first_number: usize,
    /// How many entries it gives when it succeeds.
    pub(crate) entries: usize,
    pub(crate) expectation: Expectation,
    /// Words that its refusal must hold.
    pub(crate) naming: Vec<String>,
    /// The sizes of its batches, when those are judged.
    pub(crate) batches: Vec<usize>,
    pub(crate) faults: Vec<WriteFault>,
    /// Whether a connection or a slot was lost since the write before.
    pub(crate) follows_fault: bool,
}

impl Write {
    /// How many faults it has to survive, or fail on.
    pub(crate) fn fault_count(&self) -> usize {
        usize::from(self.follows_fault)
            + self.faults.iter().filter(|fault| !matches!(fault, WriteFault::Delay { .. })).count()
    }

    /// Whether the sink has cause to send changes again (DLV-5).
    pub(crate) fn may_repeat(&self, setup: &Setup) -> bool {
        let is_final = |fault: &&WriteFault| matches!(fault, WriteFault::Error { .. }) && !fault.may_be_retried(setup);
        self.fault_count() > self.faults.iter().filter(is_final).count()
    }
}

impl WriteFault {
    /// O-22.
    pub(crate) fn may_be_retried(&self, setup: &Setup) -> bool {
        let passing = ["CLUSTERDOWN", "TRYAGAIN", "LOADING", "READONLY"];
        matches!(self, Self::Error { text, .. } if setup.cluster.is_some() && passing.iter().any(|code| text.starts_with(code)))
    }

    fn position(&self) -> Option<usize> {
        match self {
            Self::Cut { at, .. } | Self::Stall { at, .. } | Self::Error { at, .. } => Some(*at),
            Self::Delay { at, .. } | Self::SlotMove { at, .. } => Some(*at),
            Self::Outage(_) | Self::Impostor(_) => None,
        }
    }
}

impl Plan {
    pub(crate) fn new(actions: &[Action], review: &mut Review<'_>) -> Result<Self, Problem> {
        let mut reader = Reader::default();
        for (step, action) in actions.iter().enumerate() {
            reader.read(step, action).map_err(|cause| review.problem(step, cause))?;
            if matches!(action, Action::Check(Check::Golden)) {
                reader.plan.can_have_a_page().map_err(|cause| review.problem(step, cause))?;
                if let Some(golden) = review.golden(step)? {
                    Page::read(golden, &reader.plan)?;
                }
            }
        }
        let Reader { plan, faults, connected_at, .. } = reader;
        let last = actions.len() - 1;
        let connected_at =
            connected_at.ok_or_else(|| review.problem(last, "the sink never connects or writes in this scenario"))?;
        if !faults.is_empty() {
            return Err(review.problem(last, "a fault is set for the next write, but none follows"));
        }
        if let Some(point) = open_points::of_connection(&plan, actions) {
            review.needs_strict(connected_at, point)?;
        }
        for write in &plan.writes {
            plan.is_playable(write).map_err(|cause| review.problem(write.step, cause))?;
            if let Some(point) = open_points::of_write(&plan.setup, write) {
                review.needs_strict(write.step, point)?;
            }
        }
        plan.state_needs(actions, review);
        Ok(plan)
    }

    /// The write and the change with this number.
    pub(crate) fn change(&self, number: usize) -> Option<(usize, &Sent)> {
        self.writes
            .iter()
            .enumerate()
            .find_map(|(index, write)| Some((index, write.changes.get(number.checked_sub(write.first_number)?)?)))
    }

    fn is_playable(&self, write: &Write) -> Result<(), String> {
        let has = |is: fn(&WriteFault) -> bool| write.faults.iter().any(is);
        if write.faults.first().and_then(WriteFault::position).is_some_and(|at| at > write.entries) {
            Err(format!("the fault would never strike: this write has {} XADDs", write.entries))
        } else if has(|fault| matches!(fault, WriteFault::Stall { .. }))
            && self.setup.command_timeout() > Duration::from_secs(10)
        {
            Err("a stall lasts until the sink times out, so set commandTimeoutSeconds to 10 or less".into())
        } else if write.faults.iter().filter(|fault| matches!(fault, WriteFault::Delay { .. })).count() > 1 {
            Err("only one reply of a write can be held".into())
        } else if has(|fault| matches!(fault, WriteFault::SlotMove { .. })) && self.setup.cluster.is_none() {
            Err("a slot moves only in a cluster".into())
        } else if write.batches.is_empty() {
            Ok(())
        } else if write.batches.iter().sum::<usize>() != write.entries {
            Err(format!("the batches do not add up to this write's {} entries", write.entries))
        } else if write.follows_fault
            || !write.faults.is_empty()
            || write.changes.iter().any(|sent| sent.change.op != Op::Insert)
        {
            Err("DLV-2 is judged only within a write of inserts with no fault".into())
        } else {
            Ok(())
        }
    }

    /// Repeats and partial writes leave no one answer to what a trim keeps.
    fn can_have_a_page(&self) -> Result<(), &'static str> {
        let entries: usize = self.writes.iter().map(|write| write.entries).sum();
        let is_uncertain = |write: &Write| {
            write.fault_count() > 0 || (write.expectation != Expectation::Succeeds && write.entries > 1)
        };
        let trims =
            self.setup.trim().is_some_and(|trim| !trim.by_age && (1..10 * entries as i64).contains(&trim.number));
        if trims && self.writes.iter().any(is_uncertain) {
            return Err(
                "with a fault or a failed write, trimMaxLen must be ten times the entries for a page to be certain",
            );
        }
        Ok(())
    }

    fn state_needs(&self, actions: &[Action], review: &mut Review<'_>) {
        let needs = &mut review.needs;
        needs.cluster = self.setup.cluster.is_some();
        needs.tls = self.setup.credential("enableTls") == Some(&Value::Bool(true));
        needs.database = if self.connecting == Expectation::Succeeds { self.setup.database() } else { 0 };
        for action in actions {
            match action {
                Action::Server(ServerStep::Access(access)) => access.add_needs(needs),
                Action::Server(ServerStep::Silence(_) | ServerStep::Wait(_) | ServerStep::Down(_))
                | Action::Declare(Declaration::Batches(_) | Declaration::DeafHost)
                | Action::Declare(Declaration::Fault(
                    WriteFault::Stall { .. }
                    | WriteFault::Delay { .. }
                    | WriteFault::Outage(_)
                    | WriteFault::Impostor(_),
                )) => {
                    needs.slow = true;
                }
                _ => {}
            }
        }
    }
}

#[derive(Default)]
struct Reader {
    plan: Plan,
    entity: Option<Entity>,
    connected_at: Option<usize>,
    /// What awaits the next write.
    faults: Vec<WriteFault>,
    has_lost_something: bool,
}

impl Reader {
    fn read(&mut self, step: usize, action: &Action) -> Result<(), String> {
        match action {
            Action::Declare(declaration) => return self.declare(declaration).map_err(Into::into),
            Action::Server(ServerStep::MoveSlot(_)) if self.plan.setup.cluster.is_none() => {
                return Err("a slot moves only in a cluster".into());
            }
            Action::Server(ServerStep::CloseIdle | ServerStep::Down(_) | ServerStep::MoveSlot(_)) => {
                self.has_lost_something = true
            }
            Action::Server(_) => {}
            Action::Connect if self.connected_at.is_some() => return Err("the sink is connected already".into()),
            Action::Connect => self.connected_at = Some(step),
            Action::Send(source) => self.add_write(step, source)?,
            Action::Check(_) if self.connected_at.is_none() => return Err("nothing has happened yet to check".into()),
            Action::Check(Check::Member(..)) if !self.plan.setup.is_json() => {
                return Err("only the JSON layout has members".into());
            }
            Action::Check(_) => {}
        }
        Ok(())
    }

    fn declare(&mut self, declaration: &Declaration) -> Result<(), &'static str> {
        let (setup, last_write) = (&mut self.plan.setup, self.plan.writes.last_mut());
        match declaration {
            Declaration::Settings(_)
            | Declaration::Connection(_)
            | Declaration::TrustStore
            | Declaration::DeafHost
            | Declaration::Cluster(_)
                if self.connected_at.is_some() =>
            {
                return Err("settings come before the sink connects or writes");
            }
            Declaration::Settings(settings) => setup.configuration.extend(settings.clone()),
            Declaration::Connection(settings) => setup.connection.extend_from_slice(settings),
            Declaration::TrustStore => setup.has_trust_store = true,
            Declaration::DeafHost => setup.has_deaf_host = true,
            Declaration::Cluster(seeds) => setup.cluster = Some(*seeds),
            Declaration::Entity(entity) => self.entity = Some(entity.clone()),
            Declaration::EntityMembers(members) => {
                let mut entity = json!(self.entity.as_ref().ok_or("name the entity first")?);
                members.iter().for_each(|(name, value)| entity[name] = value.clone());
                self.entity = Some(Entity::deserialize(entity).map_err(|_| "this is not a valid entity")?);
            }
            Declaration::Fault(fault) => self.faults.push(fault.clone()),
            Declaration::Connecting(_) if self.connected_at.is_none() => {
                return Err("\"the sink connects\" comes first");
            }
            Declaration::Connecting(Expectation::Fails) if last_write.is_some() => {
                return Err("a sink that cannot connect gets no write");
            }
            Declaration::Connecting(expectation) => self.plan.connecting = *expectation,
            Declaration::Outcome(expectation) => last_write.ok_or(NO_WRITE)?.expectation = *expectation,
            Declaration::Naming(words) => {
                let write = last_write.ok_or(NO_WRITE)?;
                (write.expectation, write.naming) = (Expectation::Fails, words.clone());
            }
            Declaration::Batches(sizes) => last_write.ok_or(NO_WRITE)?.batches.clone_from(sizes),
        }
        Ok(())
    }

    fn add_write(&mut self, step: usize, source: &Source) -> Result<(), String> {
        if self.plan.connecting == Expectation::Fails {
            return Err("a sink that cannot connect gets no write".into());
        }
        self.connected_at.get_or_insert(step);
        let entity =
            self.entity.clone().ok_or("name the entity first: Given the entity \"customers\" with the key \"id\"")?;
        let first_number = self.plan.writes.last().map_or(1, |write| write.first_number + write.changes.len());
        let changes = match source {
            Source::Changes(changes) => changes.clone(),
            Source::Rows(count) => (first_number..first_number + count).map(|id| Sent::numbered(id, None)).collect(),
            Source::Large(value) => vec![Sent::numbered(first_number, Some(value.clone()))],
        };
        let setup = &self.plan.setup;
        let has_markers = setup.flag("emitMarkerEvents", true);
        self.plan.writes.push(Write {
            step,
            stream: setup.stream_key(&entity),
            entity,
            entries: changes.iter().filter(|sent| has_markers || sent.change.op != Op::Truncate).count(),
            changes,
            first_number,
            expectation: Expectation::Succeeds,
            naming: Vec::new(),
            batches: Vec::new(),
            faults: std::mem::take(&mut self.faults),
            follows_fault: self.has_lost_something,
        });
        // In a cluster the next write may be the first to meet another node's loss.
        self.has_lost_something &= setup.cluster.is_some();
        Ok(())
    }
}

const NO_WRITE: &str = "no write comes before this step";
