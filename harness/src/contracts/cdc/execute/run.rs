//! One running scenario.

use std::time::Duration;

use sinkcheck_reference::json::Ordered;

use super::{probe, skew, stored, write};
use crate::contract::kinds::AdapterKind;
use crate::contract::shared::changes::execute::{Connection, ServerChanger, held_too_long, open};
use crate::contract::shared::changes::wire::check_commands;
use crate::contract::shared::changes::{Action, CommandCheck, Expectation, History, NamedValues, StreamCheck, Write};
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Control, Golden, Problem, ScenarioContext, Validation};
use crate::contracts::cdc::blame::{self, ServerState, StepBlame, WriteBlame};
use crate::contracts::cdc::compare::{LastEntry, PageCheck, Streams, check_all_commands};
use crate::contracts::cdc::golden::{self, Page};
use crate::contracts::cdc::scenario::{self, CdcPlan, Check, Focus};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote};
use crate::subject::{Session, reference_sink};

pub(crate) struct Cdc {
    history: History,
    focus: Focus,
    /// In a control: the settings that the sink gets in other words than the plan's.
    reworded: NamedValues,
    connection: Connection,
    changer: ServerChanger,
    server: ServerState,
    /// Why the batches of a write could not be checked, for the first such write.
    unchecked_batches: Option<String>,
}

impl Contract for Cdc {
    const NAME: &str = "cdc";
    const SUBJECT: AdapterKind = AdapterKind { reference: reference_sink };
    const PROTOCOL_RULE: Option<&'static str> = Some("CONN-10");

    type Subject = AdapterKind;
    type Action = Action<Check>;
    type Plan = CdcPlan;

    fn steps() -> Vec<Definition<Self::Action>> {
        scenario::steps()
    }

    fn validate(actions: &[Self::Action], validation: &mut Validation<'_>) -> Result<CdcPlan, Problem> {
        scenario::validate(actions, validation)
    }

    fn vector(actions: &[Self::Action], plan: &CdcPlan, page: &Golden) -> Option<Ordered> {
        golden::vector(actions, &plan.changes, page)
    }

    fn start(plan: &CdcPlan) -> Self {
        Self {
            history: History::new(plan.changes.clone()),
            focus: plan.focus.clone(),
            reworded: NamedValues::new(),
            connection: Connection::NotOpened,
            changer: ServerChanger::new(plan.changes.setup.database()),
            server: ServerState::default(),
            unchecked_batches: None,
        }
    }

    fn controls(plan: &CdcPlan, broken_rule: &str) -> Vec<Control<Self>> {
        let mut controls = Vec::new();
        for Control { rule, change, state: reworded } in blame::controls(&plan.changes.setup, broken_rule) {
            controls.push(Control { rule, change, state: Self { reworded, ..Self::start(plan) } });
        }
        controls
    }

    async fn execute(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Self::Action,
    ) -> Result<(), Stop> {
        let checked = match action {
            Action::Declare(_) => return Ok(()),
            Action::Server(step) => {
                self.server.note(step, self.history.setup());
                return self.changer.apply(context, step).await;
            }
            Action::Connect => return self.connect(session, context).await,
            Action::Send(_) => return self.send(session, context).await,
            Action::CheckCommands(check) => self.check_commands(context, check),
            Action::CheckStreams(check) => self.check_streams(context, check).await,
            Action::Check(check) => self.check_entries(context, check).await,
        };
        self.unless_skewed(session, context, checked).await
    }

    async fn finish(&mut self, session: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        let checked = check_all_commands(&context.commands(), &self.history, &self.focus);
        self.unless_skewed(session, context, checked).await?;
        // This comes last, because a sink that leaves changes out also misses these checks, and should fail for that.
        match &self.unchecked_batches {
            Some(why) => Err(Stop::error(why)),
            None => Ok(()),
        }
    }
}

impl Cdc {
    async fn connect(&mut self, session: &mut Session, context: &ScenarioContext) -> Result<(), Stop> {
        let plan = self.history.plan();
        // A clock that is ahead by more than the retention trims each entry as it is added.
        let retention = plan.setup.trim().filter(|trim| trim.by_age && trim.number > 0);
        if retention.is_some_and(|trim| Duration::from_secs(trim.number.unsigned_abs()) <= context.clock_skew) {
            return Err(Stop::Unsupported("the retention is no longer than --clock-skew".into()));
        }
        let answer = open(session, context, plan, &self.reworded).await?;
        if let Err(stop) = blame::check_connecting(&answer, context, plan, &self.server, &self.focus) {
            let Err(error) = &answer else { return Err(stop) };
            return Err(probe::unless_it_never_connects(session, context, error, stop).await);
        }
        self.connection = Connection::after(&answer);
        Ok(())
    }

    /// Makes the writes of one step.
    async fn send(&mut self, session: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        if self.connection == Connection::NotOpened {
            self.connect(session, context).await?;
        }
        if self.connection == Connection::Failed {
            return Ok(());
        }
        let plan = self.history.plan().clone();
        let positions = self.history.next_step();
        let has_many = positions.len() > 1;
        for position in positions {
            let write = &plan.writes[position];
            if let Err(stop) = self.write(session, context, write).await {
                return Err(if has_many { name_write(stop, position + 1, write) } else { stop });
            }
        }
        Ok(())
    }

    async fn write(&mut self, session: &mut Session, context: &mut ScenarioContext, write: &Write) -> Result<(), Stop> {
        let made = write::make(session, context, self.history.setup(), write).await;
        let write::Made { answer, result, attempt } =
            made.map_err(|stop| self.write_blame().unanswered(session, write, stop))?;
        self.history.record(result);
        if let Some(why) = attempt.unchecked_batches() {
            self.unchecked_batches.get_or_insert(format!("in write {}, {why}", self.history.results().len()));
        }
        match (&answer, attempt.expectation()) {
            (Ok(_), Expectation::Fails) => Err(self.write_blame().wrongly_succeeded(context, &attempt)),
            (Ok(_), _) => attempt.check_confirmed(),
            (Err(error), Expectation::Fails) => self.write_blame().check_error_words(write, error),
            (Err(_), Expectation::EitherEvenIfStrict) => Ok(()),
            (Err(_), Expectation::Either) if !context.strict => Ok(()),
            (Err(_), _) if write.has_slow_replies() && attempt.timed_out() => {
                Err(held_too_long(self.history.setup().command_timeout()))
            }
            (Err(error), _) => {
                let stop = self.write_blame().wrongly_failed(context, &attempt, error);
                Err(probe::unless_it_never_writes(session, context, self.history.plan(), error, stop).await)
            }
        }
    }

    fn check_commands(&self, context: &ScenarioContext, check: &CommandCheck) -> Result<(), Stop> {
        let checked = check_commands(check, &context.commands(), &self.history);
        checked.map_err(|stop| self.step_blame(context).commands(check, stop))
    }

    async fn check_streams(&self, context: &mut ScenarioContext, check: &StreamCheck) -> Result<(), Stop> {
        let streams = self.read_streams(context).await?;
        streams.check(check).map_err(|found| self.step_blame(context).streams(&streams, found))
    }

    async fn check_entries(&self, context: &mut ScenarioContext, check: &Check) -> Result<(), Stop> {
        let streams = self.read_streams(context).await?;
        let blame = self.step_blame(context);
        match check {
            Check::LastEntry(check) => {
                let last = self.last_entry(context, &streams)?;
                last.check(check).map_err(|stop| blame.entry(&streams, stop))
            }
            Check::FieldNames(names) => {
                let last = self.last_entry(context, &streams)?;
                last.check_field_names(names).map_err(|found| blame.field_names(&streams, found))
            }
            Check::Rows { stream, rows } => {
                streams.check_rows(stream, rows, &self.history).map_err(|found| blame.streams(&streams, found))
            }
            Check::DifferentNodes(keys) => {
                streams.require_all(keys).map_err(|found| blame.streams(&streams, found))?;
                stored::require_different_nodes(context, keys).await
            }
            Check::Golden => {
                let plan = self.history.plan();
                let golden =
                    context.golden(|| Ok(golden::draft(plan, self.history.writes(), self.changer.prepared())))?;
                self.check_page(context, &Page::read(&golden, plan).map_err(Stop::error)?, &streams)
            }
            Check::Encoder => {
                self.check_page(context, &golden::expected_page(self.history.plan(), self.history.writes()), &streams)
            }
        }
    }

    async fn read_streams(&self, context: &mut ScenarioContext) -> Result<Streams, Stop> {
        stored::read_streams(context, self.history.setup().database(), self.changer.prepared()).await
    }

    fn last_entry<'a>(&'a self, context: &ScenarioContext, streams: &'a Streams) -> Result<LastEntry<'a>, Stop> {
        let found = LastEntry::find(streams, &self.history, &self.focus, context.strict);
        found.map_err(|stop| self.step_blame(context).entry(streams, stop))
    }

    fn check_page(&self, context: &ScenarioContext, page: &Page, streams: &Streams) -> Result<(), Stop> {
        let checked = PageCheck::new(&self.history, &self.focus, context.strict).check(page, streams);
        checked.map_err(|stop| self.step_blame(context).page(stop))
    }

    /// Keeps a failure, unless the sink's clock explains it.
    async fn unless_skewed(
        &self,
        session: &mut Session,
        context: &ScenarioContext,
        checked: Result<(), Stop>,
    ) -> Result<(), Stop> {
        if matches!(checked, Err(Stop::Fail(_)))
            && let Some(skew) = skew::find(session, context, &self.history, &self.reworded).await
        {
            return Err(skew.abort("sink"));
        }
        checked
    }

    fn step_blame<'a>(&'a self, context: &'a ScenarioContext) -> StepBlame<'a> {
        StepBlame::new(context, &self.history, &self.focus)
    }

    fn write_blame(&self) -> WriteBlame<'_> {
        WriteBlame::new(&self.history, &self.focus, &self.server, self.changer.prepared())
    }
}

/// For a step that makes many writes, says which one failed.
fn name_write(mut stop: Stop, number: usize, write: &Write) -> Stop {
    if let Stop::Fail(failure) = &mut stop {
        let stream = excerpt(&quote(&write.stream), 60);
        failure.message = format!("write {number}, to the stream {stream}: {}", failure.message);
    }
    stop
}
