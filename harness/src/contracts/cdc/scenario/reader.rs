//! Reading steps into a plan. A step that would be overwritten, or could have no effect, is refused.

use std::collections::{HashMap, HashSet};
use std::fmt::{Debug, Display};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sinkcheck_reference::cdc::{Entity, Op};
use sinkcheck_reference::json::Ordered;

use super::{
    Action, Assertion, CommandAssertion, Declaration, Expectation, InputChange, Plan, Seeds, ServerStep, Source, Write,
    WriteFault, faults, life, sizes,
};
use crate::contract::shared::access::Access;
use crate::contract::{Problem, Scenario, Validation};
use crate::model::escape::quote;
use crate::tap::Identity;

const NO_WRITE: &str = "no write comes before this step";
const NO_CONNECTION: &str = "a sink that cannot connect gets no write";
const SWEPT: &str = "in a sweep the outcome follows from the faults that fire, so no step gives it";
const ENTITY: &str = "the entity";

pub(super) struct PlanReader<'a> {
    pub(super) plan: Plan,
    /// Whether the sink may write to keys that the plan does not know.
    pub(super) has_any_keys: bool,
    scenario: &'a Scenario,
    /// The step that is being read.
    step: usize,
    connected_at: Option<usize>,
    entity: Option<Entity>,
    /// The faults for the next write, each with its step.
    faults: Vec<(usize, WriteFault)>,
    has_pending_fault: bool,
    /// What steps have set and the sink has not used yet: the step and the value, by the thing's name.
    unused: HashMap<String, (usize, String)>,
    /// What steps expect of connecting and of each write, in the same form.
    expected: HashMap<String, (usize, String)>,
    /// The first `Given` since the sink last connected or wrote.
    waiting: Option<usize>,
    /// The keys that may exist, the old entries, and the streams whose nodes are down.
    keys: HashSet<String>,
    old_entries: HashSet<(String, String)>,
    down: HashSet<Option<String>>,
    is_slot_moving: bool,
}

impl<'a> PlanReader<'a> {
    pub(super) fn new(validation: &Validation<'a>) -> Self {
        Self {
            plan: Plan::default(),
            has_any_keys: false,
            scenario: validation.scenario,
            step: 0,
            connected_at: None,
            entity: None,
            faults: Vec::new(),
            has_pending_fault: false,
            unused: HashMap::new(),
            expected: HashMap::new(),
            waiting: None,
            keys: HashSet::new(),
            old_entries: HashSet::new(),
            down: HashSet::new(),
            is_slot_moving: false,
        }
    }

    pub(super) fn read(&mut self, step: usize, action: &Action) -> Result<(), Problem> {
        self.step = step;
        let read = match action {
            Action::Declare(declaration) => self.declare(declaration),
            Action::Server(change) => self.change_server(change),
            Action::Connect => self.connect(),
            Action::Send(source) => self.send(source),
            Action::Assertion(check) => self.check(check),
        };
        read.map_err(|problem| problem.or_at(self.line(step)))
    }

    /// The plan, and the step at which the sink connects.
    pub(super) fn finish(self) -> Result<(Plan, usize), Problem> {
        let problem = |step, message: &str| Err(Problem::at(self.line(step), message));
        match (self.connected_at, self.faults.first(), self.waiting) {
            (None, ..) => problem(self.step, "the sink never connects or writes in this scenario"),
            (_, Some((step, _)), _) => problem(*step, "a fault is set for the next write, but none follows"),
            (_, _, Some(step)) => problem(step, "this step has no effect, because no write follows it"),
            (Some(step), None, None) => Ok((self.plan, step)),
        }
    }

    fn line(&self, step: usize) -> usize {
        self.scenario.steps[step].line
    }

    /// Notes that this step sets something. A step that several scenarios share, in a `Background` or an outline, gives
    /// a default that a later step may replace. Such a step is above the scenario's title or row.
    fn set(&mut self, what: impl Into<String>, value: impl Debug) -> Result<(), Problem> {
        let what = what.into();
        if self.unused.get(&what).is_some_and(|(step, _)| self.line(*step) < self.scenario.line) {
            self.unused.remove(&what);
        }
        self.set_once(what, value)
    }

    fn set_once(&mut self, what: String, value: impl Debug) -> Result<(), Problem> {
        let value = format!("{value:?}");
        self.waiting.get_or_insert(self.step);
        match self.unused.insert(what.clone(), (self.step, value.clone())) {
            Some((step, earlier)) if earlier != value => {
                Err(format!("this step contradicts line {}, which also sets {what}", self.line(step)).into())
            }
            _ => Ok(()),
        }
    }

    fn expect(&mut self, what: String, value: impl Debug) -> Result<(), Problem> {
        let value = format!("{value:?}");
        match self.expected.insert(what.clone(), (self.step, value.clone())) {
            Some((step, earlier)) if earlier != value => {
                Err(format!("this step contradicts line {}, which also gives {what}", self.line(step)).into())
            }
            _ => Ok(()),
        }
    }

    fn set_all(&mut self, owner: &str, given: &[(impl Display, Option<Value>)]) -> Result<(), Problem> {
        given.iter().try_for_each(|(name, value)| self.set(format!("{owner} {name}"), value))
    }

    fn configure(&mut self, name: &str, written: Option<Ordered>) -> Result<(), Problem> {
        let given = [(name, written.clone().map(Ordered::into_value))];
        self.set_all("the setting", &given)?;
        apply(&given, &mut self.plan.setup.configuration);
        self.plan.setup.written_configuration.set(name, written);
        Ok(())
    }

    fn declare(&mut self, declaration: &Declaration) -> Result<(), Problem> {
        match declaration {
            Declaration::Settings(_)
            | Declaration::OwnSettings(_)
            | Declaration::Connection(_)
            | Declaration::TrustStore(_)
            | Declaration::UnresponsiveHost
            | Declaration::Cluster(_)
                if self.connected_at.is_some() =>
            {
                return Err("settings come before the sink connects or writes".into());
            }
            Declaration::Settings(given) => {
                given.iter().try_for_each(|(name, value)| self.configure(name, value.clone().map(Ordered::Plain)))?;
            }
            Declaration::OwnSettings(given) => {
                given.iter().try_for_each(|(name, value)| self.configure(name, value.clone()))?;
            }
            Declaration::Connection(given) => {
                self.set_all("the connection setting", given)?;
                self.plan.setup.connection.extend_from_slice(given);
            }
            Declaration::TrustStore(store) => {
                self.set_for_connection("certificatePath", store)?;
                self.plan.setup.trust_store = Some(*store);
            }
            Declaration::UnresponsiveHost => self.plan.setup.has_unresponsive_host = true,
            Declaration::Cluster(seeds) => {
                self.set_for_connection("additionalHosts", seeds)?;
                if *seeds == Seeds::Portless {
                    self.set_for_connection("host", seeds)?;
                }
                self.plan.setup.cluster = Some(seeds.clone());
            }
            Declaration::Entity(entity) => {
                // A new entity starts without the members of the one before.
                let members = self.unused.keys().filter(|what| what.starts_with("the entity's"));
                for what in members.cloned().collect::<Vec<_>>() {
                    self.set(&what, None::<Value>)?;
                    self.unused.remove(&what);
                }
                self.set(ENTITY, entity)?;
                self.entity = Some(entity.clone());
            }
            Declaration::EntityMembers(given) => {
                let mut entity = json!(self.entity.as_ref().ok_or("name the entity first")?);
                self.set_all("the entity's", given)?;
                entity.as_object_mut().into_iter().for_each(|members| apply(given, members));
                self.entity = Some(Entity::deserialize(entity).map_err(|_| "this is not a valid entity")?);
            }
            Declaration::Fault(fault) => self.faults.push((self.step, fault.clone())),
            Declaration::Sweep(stage) => {
                let is_silent = stage.kinds.iter().any(|kind| kind.is_silent());
                match self.faults.last_mut() {
                    Some((_, WriteFault::Sweep { waits })) => *waits |= is_silent,
                    _ if stage.is_recovery => return Err("this step follows \"each command in turn meets\"".into()),
                    _ => self.faults.push((self.step, WriteFault::Sweep { waits: is_silent })),
                }
            }
            Declaration::Connecting(_) if self.plan.sweeps_connecting => return Err(SWEPT.into()),
            Declaration::Connecting(_) if self.connected_at.is_none() => {
                return Err("\"the sink connects\" comes first".into());
            }
            Declaration::Connecting(Expectation::Fails) if !self.plan.writes.is_empty() => {
                return Err(NO_CONNECTION.into());
            }
            Declaration::Connecting(expectation) => {
                self.expect("the outcome of connecting".into(), expectation)?;
                self.plan.connecting = *expectation;
            }
            Declaration::Outcome(expectation) => drop(self.expect_outcome(*expectation)?),
            Declaration::ErrorWords(words) => {
                self.expect_outcome(Expectation::Fails)?.error_words.extend_from_slice(words)
            }
            Declaration::Batches(sizes) => {
                self.expect(format!("the batches of write {}", self.plan.writes.len()), sizes)?;
                self.last_write()?.batches.clone_from(sizes);
            }
        }
        Ok(())
    }

    /// For a step that sets a connection setting implicitly.
    fn set_for_connection(&mut self, name: &str, value: impl Debug) -> Result<(), Problem> {
        self.plan.setup.connection.retain(|(own, _)| *own != name);
        self.set(format!("the connection setting {name}"), value)
    }

    fn last_write(&mut self) -> Result<&mut Write, Problem> {
        match &mut self.plan.writes[..] {
            [] => Err(NO_WRITE.into()),
            [.., earlier, last] if earlier.step == last.step => Err("the step before makes more than one write".into()),
            [.., last] => Ok(last),
        }
    }

    fn expect_outcome(&mut self, expectation: Expectation) -> Result<&mut Write, Problem> {
        self.expect(format!("the outcome of write {}", self.plan.writes.len()), expectation)?;
        let write = self.last_write()?;
        write.expectation = match (expectation, &write.faults[..]) {
            (_, [WriteFault::Sweep { .. }]) => return Err(SWEPT.into()),
            // To give up on a certificate that fails verification is right under any reading (CONN-7).
            (Expectation::Either, [WriteFault::UntrustedServer(_)]) => Expectation::EitherEvenIfStrict,
            _ => expectation,
        };
        Ok(write)
    }

    fn change_server(&mut self, change: &ServerStep) -> Result<(), Problem> {
        let key_of = |key: &String| format!("the key {}", quote(key));
        match change {
            ServerStep::Access(access) => {
                self.plan.setup.has_platform_certificate |= matches!(access, Access::Tls(Identity::Platform));
                access.effects().into_iter().try_for_each(|(what, value)| self.set(what, value))?
            }
            ServerStep::PingReply(line) => self.set_once("the answer to PING".into(), line)?,
            ServerStep::Silence(command) => self.set_once("the answer to PING".into(), command)?,
            ServerStep::SplitReplies => self.set("how replies arrive", ())?,
            ServerStep::SetString(key) => {
                self.set(key_of(key), "a string")?;
                self.keys.insert(key.clone());
            }
            ServerStep::AddOldEntry { stream, id } => {
                self.set_once(key_of(stream), "a stream")?;
                self.keys.insert(stream.clone());
                self.old_entries.insert((stream.clone(), id.clone()));
            }
            ServerStep::Remove(key) if !self.keys.remove(key) && !self.has_any_keys => {
                return Err(format!("no earlier step makes {}", key_of(key)).into());
            }
            ServerStep::Remove(key) => drop(self.unused.remove(&key_of(key))),
            ServerStep::MemoryLimit(megabytes) => self.set("the memory limit", megabytes)?,
            ServerStep::PauseReading(time) => self.set("the pause in reading", time)?,
            ServerStep::MoveSlot(_) | ServerStep::StartMove(_) if self.is_slot_moving => {
                return Err("a slot is moving already".into());
            }
            ServerStep::FinishMove if !self.is_slot_moving => return Err("no slot has started to move".into()),
            ServerStep::FinishMove => self.is_slot_moving = false,
            ServerStep::StartMove(_) if self.plan.setup.cluster.is_some() => {
                (self.is_slot_moving, self.has_pending_fault) = (true, true)
            }
            ServerStep::MoveSlot(_) | ServerStep::StartMove(_) if self.plan.setup.cluster.is_none() => {
                return Err("a slot moves only in a cluster".into());
            }
            ServerStep::CloseIdle if self.connected_at.is_none() => {
                return Err("there is no connection to close yet: \"the sink connects\" comes first".into());
            }
            ServerStep::Down(stream) if !self.down.insert(stream.clone()) => {
                return Err("this server is already down".into());
            }
            ServerStep::CloseIdle | ServerStep::Down(_) | ServerStep::MoveSlot(_) | ServerStep::StartMove(_) => {
                self.has_pending_fault = true
            }
            ServerStep::Up if self.down.is_empty() => return Err("no server is down".into()),
            ServerStep::Up => self.down.clear(),
            ServerStep::Wait(_) => {}
        }
        Ok(())
    }

    fn connect(&mut self) -> Result<(), Problem> {
        if self.connected_at.replace(self.step).is_some() {
            return Err("the sink is connected already".into());
        }
        if let Some((_, sweep)) = self.faults.pop_if(|(_, fault)| matches!(fault, WriteFault::Sweep { .. })) {
            sweep.missing_setting(&self.plan.setup, self.scenario.is_deep()).map_or(Ok(()), Err)?;
            self.plan.sweeps_connecting = true;
        }
        // Only a write uses the entity.
        self.unused.retain(|what, _| what.starts_with(ENTITY));
        self.waiting = None;
        Ok(())
    }

    fn send(&mut self, source: &Source) -> Result<(), Problem> {
        if self.plan.connecting == Expectation::Fails {
            return Err(NO_CONNECTION.into());
        }
        self.connected_at.get_or_insert(self.step);
        self.unused.clear();
        self.waiting = None;
        let entity =
            self.entity.clone().ok_or("name the entity first: Given the entity \"customers\" with the key \"id\"");
        let ids = self.next_number()..;
        let writes = match source {
            Source::Changes(changes) => vec![(entity?, changes.clone())],
            Source::Rows(count) => {
                vec![(entity?, ids.take(*count).map(|id| InputChange::numbered(id, None)).collect())]
            }
            Source::Large { value, rows, is_one_write } => {
                let (entity, rows) =
                    (entity?, ids.take(*rows).map(|id| InputChange::numbered(id, Some(value.clone()))));
                if *is_one_write {
                    vec![(entity, rows.collect())]
                } else {
                    rows.map(|row| (entity.clone(), vec![row])).collect()
                }
            }
            Source::Wide(columns) => vec![(entity.clone()?, sizes::wide_changes(*columns, &entity?))],
            Source::Entities(count) => {
                let entities =
                    (1..=*count).chain(1..=10.min(*count)).map(|number| Entity::new(format!("t{number}"), ["id"]));
                entities.zip(ids).map(|(entity, id)| (entity, vec![InputChange::numbered(id, None)])).collect()
            }
            Source::Life(_) if !self.faults.is_empty() => return Err("these writes bring their own faults".into()),
            Source::Life(count) => {
                return life::writes(*count, &self.plan.setup)?.into_iter().try_for_each(|write| {
                    self.faults.extend(write.faults.into_iter().map(|fault| (self.step, fault)));
                    self.add_write(write.entity, write.changes, write.expectation)
                });
            }
        };
        writes.into_iter().try_for_each(|(entity, changes)| self.add_write(entity, changes, Expectation::Succeeds))
    }

    /// The number of the next change.
    fn next_number(&self) -> usize {
        self.plan.writes.last().map_or(1, |write| write.first_number + write.changes.len())
    }

    fn add_write(
        &mut self,
        entity: Entity,
        changes: Vec<InputChange>,
        expectation: Expectation,
    ) -> Result<(), Problem> {
        let setup = &self.plan.setup;
        let has_markers = setup.flag("emitMarkerEvents", true);
        self.faults.sort_by_key(|(_, fault)| fault.position());
        let (fault_steps, faults): (Vec<_>, Vec<_>) = self.faults.drain(..).unzip();
        let is_swept = matches!(faults[..], [WriteFault::Sweep { .. }]);
        if self.is_slot_moving && faults.iter().any(|fault| matches!(fault, WriteFault::SlotMove { .. })) {
            return Err("a slot is moving already".into());
        }
        let write = Write {
            step: self.step,
            stream: setup.stream_key(&entity),
            entity,
            entries: changes.iter().filter(|sent| has_markers || sent.change.op != Op::Truncate).count(),
            changes,
            first_number: self.next_number(),
            expectation: if is_swept { Expectation::EitherEvenIfStrict } else { expectation },
            error_words: Vec::new(),
            batches: Vec::new(),
            faults,
            follows_fault: self.has_pending_fault,
        };
        if let Some((index, why)) = faults::first_impossible(setup, &write, self.scenario.is_deep()) {
            return Err(Problem::at(self.line(fault_steps[index]), why));
        }
        // In a cluster the next write may be the first to use the node that was lost.
        self.has_pending_fault &= setup.cluster.is_some();
        self.keys.insert(write.stream.clone());
        self.plan.writes.push(write);
        Ok(())
    }

    fn check(&self, check: &Assertion) -> Result<(), Problem> {
        let (setup, mut writes) = (&self.plan.setup, self.plan.writes.iter().filter(|write| write.entries > 0));
        Err(match check {
            _ if self.connected_at.is_none() => "nothing has happened yet to check",
            Assertion::Wire(_) if self.is_slot_moving && writes.clone().next().is_some() => return Ok(()),
            _ if self.is_slot_moving => {
                "the streams cannot be read while a slot moves: \"the slot has moved\" comes first"
            }
            Assertion::Member(..) if !setup.is_json() => {
                "only the JSON layout has members; in the flat layout name the field, as in: its member \"id\" of the field \"_keys\" is 1"
            }
            Assertion::Field(..)
            | Assertion::Fields(_)
            | Assertion::Member(..)
            | Assertion::MemberOfField { .. }
            | Assertion::Metadata(..)
            | Assertion::Own(_)
            | Assertion::WholeValue
                if writes.all(|write| write.expectation == Expectation::Fails) =>
            {
                "there is no last entry: no earlier write appends one"
            }
            Assertion::Wire(
                CommandAssertion::Trim(_)
                | CommandAssertion::User(_)
                | CommandAssertion::Name(_)
                | CommandAssertion::Database(_),
            ) if writes.next().is_none() => "there is no XADD to check: no earlier write sends one",
            Assertion::OldEntry { stream, id, .. } if !self.old_entries.contains(&(stream.clone(), id.clone())) => {
                "no earlier step gives the stream this old entry"
            }
            Assertion::DifferentNodes(keys) if keys.len() < 2 || setup.cluster.is_none() => {
                "this step needs a cluster, and two streams or more"
            }
            _ => return Ok(()),
        }
        .into())
    }
}

fn apply(given: &[(impl AsRef<str>, Option<Value>)], members: &mut Map<String, Value>) {
    for (name, value) in given {
        match value {
            Some(value) => members.insert(name.as_ref().to_owned(), value.clone()),
            None => members.remove(name.as_ref()),
        };
    }
}
