//! The `cdc` contract: database changes appended to Redis Streams.
//!
//! `scenario` reads the steps into a plan, `execute` runs it, `golden` writes and reads pages, and `compare` compares
//! entries with the pages. Only `golden::draft` calls the reference encoder, and only when a page is being written.
//! `own` lends these steps to a contract that a suite declares.

mod compare;
mod execute;
mod golden;
mod own;
mod scenario;
mod sink;

use std::sync::Arc;

use sinkcheck_reference::json::Ordered;

pub(crate) use compare::value::{Shape, same_flat};
pub(crate) use execute::Cdc;
pub(crate) use own::OwnFormat;
use scenario::{Action, Plan};
pub(crate) use scenario::{CONTROLS, METADATA, Setup};
pub use sink::Sink;

use crate::contract::vocabulary::Definition;
use crate::contract::{Contract, Golden, Problem, Role, ScenarioContext, Validation};
use crate::model::error::Stop;

impl Contract for Cdc {
    const NAME: &str = "cdc";
    const ROLE: Role = Role::Adapter(sink::reference);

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

    async fn execute(&mut self, context: &mut ScenarioContext, action: &Action) -> Result<(), Stop> {
        self.execute_action(context, action).await
    }

    async fn finish(&mut self, context: &mut ScenarioContext) -> Result<(), Stop> {
        self.final_checks(context).await
    }
}
