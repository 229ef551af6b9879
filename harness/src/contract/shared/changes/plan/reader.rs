//! Reading steps into a plan. A step that would be overwritten, or could have no effect, is refused.

use std::fmt::Debug;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sinkcheck_reference::cdc::Entity;
use sinkcheck_reference::json::Ordered;

use super::conflicts::{Conflicts, ENTITY_MEMBER};
use super::server::{KeyNames, PlannedServer};
use super::whole::Plan;
use super::wide::wide_changes;
use super::write::Write;
use crate::contract::shared::access::Access;
use crate::contract::shared::changes::setup::Seeds;
use crate::contract::shared::changes::{
    Action, CommandCheck, Declaration, Expectation, InputChange, NamedValues, ServerStep, Source, StreamCheck,
    WriteFault,
};
use crate::contract::sweep::Stage;
use crate::contract::{Problem, Scenario};
use crate::tap::Identity;

const NO_CONNECTION: &str = "a sink that cannot connect gets no write";
const SWEPT: &str = "in a sweep the outcome follows from the faults that fire, so no step gives it";

/// A fault for the next write.
struct PendingFault {
    line: usize,
    fault: WriteFault,
}

pub(crate) struct PlanReader<'a> {
    plan: Plan,
    scenario: &'a Scenario,
    /// The position of the step that is being read.
    step: usize,
    entity: Option<Entity>,
    faults: Vec<PendingFault>,
    conflicts: Conflicts,
    server: PlannedServer,
}

impl<'a> PlanReader<'a> {
    pub(crate) fn new(scenario: &'a Scenario, key_names: KeyNames) -> Self {
        Self {
            plan: Plan::default(),
            scenario,
            step: 0,
            entity: None,
            faults: Vec::new(),
            conflicts: Conflicts::new(scenario.line),
            server: PlannedServer::new(key_names),
        }
    }

    /// The plan of the steps so far, against which a contract validates its own checks.
    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(crate) fn read<C>(&mut self, step: usize, action: &Action<C>) -> Result<(), Problem> {
        self.step = step;
        self.conflicts.start_step(self.line());
        let read = match action {
            Action::Declare(declaration) => self.declare(declaration),
            Action::Server(change) => self.change_server(change),
            Action::Connect => self.connect(),
            Action::Send(source) => self.send(source),
            Action::CheckCommands(check) => self.check_commands(check),
            Action::CheckStreams(check) => self.check_streams(check),
            Action::Check(_) => self.require_readable_streams(),
        };
        read.map_err(|problem| problem.or_at(self.line()))
    }

    pub(crate) fn finish(self) -> Result<Plan, Problem> {
        if !self.is_connected() {
            return Err(Problem::at(self.line(), "the sink never connects or writes in this scenario"));
        }
        if let Some(pending) = self.faults.first() {
            return Err(Problem::at(pending.line, "a fault is set for the next write, but none follows"));
        }
        if let Some(line) = self.conflicts.first_unused_line() {
            return Err(Problem::at(line, "this step has no effect, because no write follows it"));
        }
        Ok(self.plan)
    }

    fn line(&self) -> usize {
        self.scenario.steps[self.step].line
    }

    fn is_connected(&self) -> bool {
        self.plan.connecting_step.is_some()
    }

    fn declare(&mut self, declaration: &Declaration) -> Result<(), Problem> {
        match declaration {
            Declaration::Settings(_)
            | Declaration::Connection(_)
            | Declaration::TrustStore(_)
            | Declaration::UnresponsiveHost
            | Declaration::Cluster(_)
                if self.is_connected() =>
            {
                return Err("settings come before the sink connects or writes".into());
            }
            Declaration::Settings(given) => {
                for (name, value) in given {
                    self.configure(name, value.clone())?;
                }
            }
            Declaration::Connection(given) => {
                for (name, value) in given {
                    self.conflicts.set(&format!("the connection setting {name}"), value)?;
                }
                self.plan.setup.connection.extend_from_slice(given);
            }
            Declaration::TrustStore(store) => {
                self.replace_connection_setting("certificatePath", store)?;
                self.plan.setup.trust_store = Some(*store);
            }
            Declaration::UnresponsiveHost => self.plan.setup.has_unresponsive_host = true,
            Declaration::Cluster(seeds) => {
                self.replace_connection_setting("additionalHosts", seeds)?;
                if *seeds == Seeds::Portless {
                    self.replace_connection_setting("host", seeds)?;
                }
                self.plan.setup.cluster = Some(seeds.clone());
            }
            Declaration::Entity(entity) => {
                self.conflicts.set_entity(entity)?;
                self.entity = Some(entity.clone());
            }
            Declaration::EntityMembers(given) => self.change_entity(given)?,
            Declaration::Fault(fault) => self.add_fault(fault.clone()),
            Declaration::Sweep(stage) => self.add_stage(stage)?,
            Declaration::Connecting(expectation) => self.expect_connecting(*expectation)?,
            Declaration::Outcome(expectation) => self.expect_outcome(*expectation)?,
            Declaration::ErrorWords(words) => {
                self.expect_outcome(Expectation::Fails)?;
                self.last_write()?.error_words.extend_from_slice(words);
            }
            Declaration::Batches(sizes) => {
                self.conflicts.expect(&format!("the batches of write {}", self.plan.writes.len()), sizes)?;
                self.last_write()?.batches.clone_from(sizes);
            }
        }
        Ok(())
    }

    fn configure(&mut self, name: &str, written: Option<Ordered>) -> Result<(), Problem> {
        let value = written.clone().map(Ordered::into_value);
        self.conflicts.set(&format!("the setting {name}"), &value)?;
        set_member(&mut self.plan.setup.configuration, name, value);
        self.plan.setup.written_configuration.set(name, written);
        Ok(())
    }

    /// For a step that sets a connection setting without naming it.
    fn replace_connection_setting(&mut self, name: &str, value: impl Debug) -> Result<(), Problem> {
        self.plan.setup.connection.retain(|(given, _)| *given != name);
        self.conflicts.set(&format!("the connection setting {name}"), value)
    }

    fn change_entity(&mut self, given: &NamedValues) -> Result<(), Problem> {
        let mut entity = json!(self.entity.as_ref().ok_or("name the entity first")?);
        let members = entity.as_object_mut().expect("an entity is an object");
        for (name, value) in given {
            self.conflicts.set(&format!("{ENTITY_MEMBER} {name}"), value)?;
            set_member(members, name, value.clone());
        }
        self.entity = Some(Entity::deserialize(entity).map_err(|_| "this is not a valid entity")?);
        Ok(())
    }

    fn add_fault(&mut self, fault: WriteFault) {
        self.faults.push(PendingFault { line: self.line(), fault });
    }

    fn add_stage(&mut self, stage: &Stage) -> Result<(), Problem> {
        let is_silent = stage.kinds.iter().any(|kind| kind.is_silent());
        if let Some(PendingFault { fault: WriteFault::Sweep { waits }, .. }) = self.faults.last_mut() {
            *waits |= is_silent;
        } else if stage.is_recovery {
            return Err("this step follows \"each command in turn meets\"".into());
        } else {
            self.add_fault(WriteFault::Sweep { waits: is_silent });
        }
        Ok(())
    }

    fn expect_connecting(&mut self, expectation: Expectation) -> Result<(), Problem> {
        if self.plan.sweeps_connecting {
            return Err(SWEPT.into());
        }
        if !self.is_connected() {
            return Err("\"the sink connects\" comes first".into());
        }
        if expectation == Expectation::Fails && !self.plan.writes.is_empty() {
            return Err(NO_CONNECTION.into());
        }
        self.conflicts.expect("the outcome of connecting", expectation)?;
        self.plan.connecting = expectation;
        Ok(())
    }

    fn last_write(&mut self) -> Result<&mut Write, Problem> {
        match &mut self.plan.writes[..] {
            [] => Err("no write comes before this step".into()),
            [.., earlier, last] if earlier.step == last.step => Err("the step before makes more than one write".into()),
            [.., last] => Ok(last),
        }
    }

    fn expect_outcome(&mut self, expectation: Expectation) -> Result<(), Problem> {
        self.conflicts.expect(&format!("the outcome of write {}", self.plan.writes.len()), expectation)?;
        let write = self.last_write()?;
        write.expectation = match (expectation, &write.faults[..]) {
            (_, [WriteFault::Sweep { .. }]) => return Err(SWEPT.into()),
            // To give up on a certificate that fails verification is right under any reading (CONN-7).
            (Expectation::Either, [WriteFault::UntrustedServer(_)]) => Expectation::EitherEvenIfStrict,
            _ => expectation,
        };
        Ok(())
    }

    fn change_server(&mut self, step: &ServerStep) -> Result<(), Problem> {
        if matches!(step, ServerStep::Access(Access::Tls(Identity::Platform))) {
            self.plan.setup.has_platform_certificate = true;
        }
        self.server.change(step, &self.plan, &mut self.conflicts)
    }

    fn connect(&mut self) -> Result<(), Problem> {
        if self.is_connected() {
            return Err("the sink is connected already".into());
        }
        self.plan.connecting_step = Some(self.step);
        if let Some(sweep) = self.faults.pop_if(|pending| matches!(pending.fault, WriteFault::Sweep { .. })) {
            if let Some(why) = sweep.fault.missing_setting(&self.plan.setup, self.scenario.is_deep()) {
                return Err(why.into());
            }
            self.plan.sweeps_connecting = true;
        }
        self.conflicts.note_connecting();
        Ok(())
    }

    fn send(&mut self, source: &Source) -> Result<(), Problem> {
        if self.plan.connecting == Expectation::Fails {
            return Err(NO_CONNECTION.into());
        }
        self.plan.connecting_step.get_or_insert(self.step);
        self.conflicts.note_write();
        let ids = self.plan.next_number()..;
        match source {
            Source::Changes(changes) => self.add_changes(changes.clone())?,
            Source::Rows(count) => {
                self.add_changes(ids.take(*count).map(|id| InputChange::numbered(id, None)).collect())?;
            }
            Source::Large { value, rows, is_one_write } => {
                let rows = ids.take(*rows).map(|id| InputChange::numbered(id, Some(value.clone())));
                if *is_one_write {
                    return self.add_changes(rows.collect());
                }
                for row in rows {
                    self.add_changes(vec![row])?;
                }
            }
            Source::Wide(columns) => self.add_changes(wide_changes(*columns, &self.entity()?))?,
            Source::Entities(count) => {
                let numbers = (1..=*count).chain(1..=10.min(*count));
                for (number, id) in numbers.zip(ids) {
                    let entity = Entity::new(format!("t{number}"), ["id"]);
                    self.add_write(entity, vec![InputChange::numbered(id, None)], Expectation::Succeeds)?;
                }
            }
            Source::Generated { .. } if !self.faults.is_empty() => {
                return Err("these writes bring their own faults".into());
            }
            Source::Generated { count, generate } => {
                for write in generate(*count, &self.plan.setup)? {
                    for fault in write.faults {
                        self.add_fault(fault);
                    }
                    self.add_write(write.entity, write.changes, write.expectation)?;
                }
            }
        }
        Ok(())
    }

    fn entity(&self) -> Result<Entity, &'static str> {
        self.entity.clone().ok_or("name the entity first: Given the entity \"customers\" with the key \"id\"")
    }

    /// A write to the entity that was named last.
    fn add_changes(&mut self, changes: Vec<InputChange>) -> Result<(), Problem> {
        self.add_write(self.entity()?, changes, Expectation::Succeeds)
    }

    fn add_write(
        &mut self,
        entity: Entity,
        changes: Vec<InputChange>,
        expectation: Expectation,
    ) -> Result<(), Problem> {
        let setup = &self.plan.setup;
        self.faults.sort_by_key(|pending| pending.fault.position());
        let mut write = Write {
            step: self.step,
            stream: setup.stream_key(&entity),
            entity,
            entries: changes.iter().filter(|sent| setup.appends(sent)).count(),
            changes,
            first_number: self.plan.next_number(),
            expectation,
            error_words: Vec::new(),
            batches: Vec::new(),
            faults: self.faults.iter().map(|pending| pending.fault.clone()).collect(),
            follows_fault: self.server.has_pending_fault(),
        };
        if write.is_swept() {
            write.expectation = Expectation::EitherEvenIfStrict;
        }
        self.server.add_write(&write, &self.plan)?;
        if let Some(impossible) = write.first_impossible_fault(setup, self.scenario.is_deep()) {
            return Err(Problem::at(self.faults[impossible.index].line, impossible.why));
        }
        self.faults.clear();
        self.plan.writes.push(write);
        Ok(())
    }

    fn require_readable_streams(&self) -> Result<(), Problem> {
        if !self.is_connected() {
            return Err("nothing has happened yet to check".into());
        }
        if self.server.is_slot_moving() {
            return Err("the streams cannot be read while a slot moves: \"the slot has moved\" comes first".into());
        }
        Ok(())
    }

    fn check_commands(&self, check: &CommandCheck) -> Result<(), Problem> {
        if self.plan.writes.iter().any(|write| write.entries > 0) {
            return Ok(());
        }
        self.require_readable_streams()?;
        match check {
            CommandCheck::Pinged | CommandCheck::NoCredentials => Ok(()),
            _ => Err("there is no XADD to check: no earlier write sends one".into()),
        }
    }

    fn check_streams(&self, check: &StreamCheck) -> Result<(), Problem> {
        self.require_readable_streams()?;
        if let StreamCheck::OldEntry { entry, .. } = check
            && !self.server.has_old_entry(entry)
        {
            return Err("no earlier step gives the stream this old entry".into());
        }
        Ok(())
    }
}

fn set_member(members: &mut Map<String, Value>, name: &str, value: Option<Value>) {
    match value {
        Some(value) => members.insert(name.to_owned(), value),
        None => members.remove(name),
    };
}
