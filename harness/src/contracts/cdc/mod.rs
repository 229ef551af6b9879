//! The `cdc` contract: database changes appended to Redis Streams.
//!
//! `scenario` reads the steps into a plan, `execute` runs it, `golden` writes and reads pages, and `compare` compares
//! entries with the pages. The reference encoder drafts pages, and helps `execute::blame` to explain a failure.
//! `own` lends these steps to a contract that a suite declares.

mod compare;
mod execute;
mod golden;
mod own;
mod scenario;
mod sink;
mod sql_types;

use std::sync::Arc;

use sinkcheck_reference::json::Ordered;

pub(crate) use compare::value::{Shape, same_flat};
pub(crate) use execute::Cdc;
pub(crate) use own::OwnFormat;
use scenario::{Action, Plan};
pub(crate) use scenario::{CONTROLS, METADATA, Setup};
pub use sink::Sink;
pub(crate) use sql_types::{POSTGRES_TYPES, postgres_type};

use crate::contract::kinds::AdapterKind;
use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Control, Golden, Problem, ScenarioContext, Validation};
use crate::model::error::Stop;
use crate::subject::Session;

impl Contract for Cdc {
    const NAME: &str = "cdc";
    const SUBJECT: AdapterKind = AdapterKind { reference: sink::reference };
    const PROTOCOL_RULE: Option<&'static str> = Some("CONN-10");

    type Subject = AdapterKind;
    type Action = Action;
    type Plan = Arc<Plan>;

    fn steps() -> Vec<Definition<Action>> {
        scenario::steps()
    }

    fn validate(actions: &[Action], validation: &mut Validation<'_>) -> Result<Arc<Plan>, Problem> {
        Plan::new(actions, validation).map(Arc::new)
    }

    fn vector(actions: &[Action], plan: &Arc<Plan>, page: &Golden) -> Option<Ordered> {
        golden::vector(actions, plan, page)
    }

    fn start(plan: &Arc<Plan>) -> Self {
        Self::new(plan.clone())
    }

    fn controls(plan: &Arc<Plan>, broken_rule: &str) -> Vec<Control<Self>> {
        execute::controls(plan, broken_rule)
    }

    async fn execute(
        &mut self,
        session: &mut Session,
        context: &mut ScenarioContext,
        action: &Action,
    ) -> Result<(), Stop> {
        self.execute_action(session, context, action).await
    }

    async fn finish(&mut self, session: &mut Session, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.final_checks(session, context).await
    }
}
