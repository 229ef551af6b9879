//! One running scenario of a custom contract. Of a write only the answer is judged, so the sink may send any commands.

use std::sync::Arc;

use serde_json::json;

use super::clock::Clock;
use super::page::Page;
use super::steps::{self, Check};
use super::stored::{self, Stored};
use super::{bless, checks};
use crate::contract::kinds::AdapterKind;
use crate::contract::shared::changes::execute::{Connection, ServerChanger, open, send};
use crate::contract::shared::changes::wire::check_commands;
use crate::contract::shared::changes::{
    Action, Expectation, History, KeyNames, Plan, PlanReader, Write, declare_needs,
};
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Problem, ScenarioContext, Validation};
use crate::model::error::Stop;
use crate::subject::{Answer, Session, reference_sink};
use crate::system::runtime::now_ms;

pub(crate) struct Custom {
    history: History,
    connection: Connection,
    changer: ServerChanger,
    started_ms: u64,
}

impl Contract for Custom {
    /// The name that its adapters declare. The suite gives the contract's own name.
    const NAME: &str = "cdc";
    const SUBJECT: AdapterKind = AdapterKind { reference: reference_sink };

    type Subject = AdapterKind;
    type Action = Action<Check>;
    type Plan = Arc<Plan>;

    fn steps() -> Vec<Definition<Self::Action>> {
        steps::steps()
    }

    fn explain_unknown(step: &str) -> Option<String> {
        steps::explain_unknown(step)
    }

    fn validate(actions: &[Self::Action], validation: &mut Validation<'_>) -> Result<Arc<Plan>, Problem> {
        let mut reader = PlanReader::new(validation.scenario, KeyNames::Any);
        for (step, action) in actions.iter().enumerate() {
            reader.read(step, action)?;
            if matches!(action, Action::Check(Check::LastEntry(_))) {
                reader.plan().require_last_entry().map_err(|cause| validation.problem(step, cause))?;
            }
        }
        let plan = reader.finish()?;
        declare_needs(&plan, actions, &mut validation.needs);
        for (step, action) in actions.iter().enumerate() {
            if matches!(action, Action::Check(Check::Golden))
                && let Some(golden) = validation.golden(step)?
            {
                Page::read(golden)?;
            }
        }
        Ok(Arc::new(plan))
    }

    fn start(plan: &Arc<Plan>) -> Self {
        Self {
            history: History::new(plan.clone()),
            connection: Connection::NotOpened,
            changer: ServerChanger::new(plan.setup.database()),
            started_ms: now_ms(),
        }
    }

    async fn execute(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Self::Action,
    ) -> Result<(), Stop> {
        let mut result = self.run_step(session, context, action).await;
        stored::require_commands(context)?;
        // The shared steps name cdc's rules, which do not apply here.
        if let Err(Stop::Fail(failure)) = &mut result {
            failure.rule = None;
        }
        result
    }
}

impl Custom {
    async fn run_step(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action<Check>,
    ) -> Result<(), Stop> {
        match action {
            Action::Declare(_) => Ok(()),
            Action::Server(step) => self.changer.apply(context, step).await,
            Action::Connect => self.connect(session, context).await,
            Action::Send(_) => self.send(session, context).await,
            Action::CheckCommands(check) => check_commands(check, &context.commands(), &self.history),
            Action::CheckStreams(check) => checks::streams(check, &self.read(context).await?),
            Action::Check(Check::LastEntry(check)) => {
                let stored = self.read(context).await?;
                checks::last_entry(check, &stored, &self.clock(context))
            }
            Action::Check(Check::Golden) => {
                let stored = Page { refused: self.history.refused_writes(), keys: self.read(context).await?.keys };
                let clock = self.clock(context);
                bless::compare_or_draft(context, &stored, &clock)
            }
        }
    }

    async fn connect(&mut self, session: &mut Session, context: &ScenarioContext) -> Result<(), Stop> {
        let plan = self.history.plan();
        let answer = open(session, context, plan, &[]).await?;
        self.connection = Connection::after(&answer);
        match (answer, plan.connecting) {
            (Ok(_), Expectation::Fails) => Err(Stop::fail("connecting succeeded, but it should fail")),
            (Err(why), Expectation::Succeeds) => {
                Err(Stop::fail(format!("connecting failed, but it should succeed: {why}")))
            }
            _ => Ok(()),
        }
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
        for write in &plan.writes[self.history.next_step()] {
            let answered = send(session, context, &plan.setup, write, None).await?;
            check_answer(write, &answered.answer)?;
            self.history.record(answered.result);
        }
        Ok(())
    }

    async fn read(&self, context: &mut ScenarioContext) -> Result<Stored, Stop> {
        stored::read(context, self.changer.prepared()).await
    }

    /// The time from the start of the scenario until now.
    fn clock(&self, context: &ScenarioContext) -> Clock {
        let plan = self.history.plan();
        let changes: Vec<_> = plan.writes.iter().flat_map(|write| &write.changes).collect();
        let entities: Vec<_> = plan.writes.iter().map(|write| &write.entity).collect();
        let input = json!([entities, changes, plan.setup.configuration]).to_string();
        Clock::new(self.started_ms, now_ms(), context.clock_skew, &input)
    }
}

fn check_answer(write: &Write, answer: &Answer) -> Result<(), Stop> {
    match (answer, write.expectation) {
        (Ok(_), Expectation::Fails) => Err(Stop::fail("the write succeeded, but should fail")),
        (Err(why), Expectation::Succeeds) => Err(Stop::fail(format!("the write failed, but should succeed: {why}"))),
        (Err(why), Expectation::Fails) => match write.missing_word(why) {
            Some(missing) => Err(Stop::fail(missing.message)),
            None => Ok(()),
        },
        _ => Ok(()),
    }
}
