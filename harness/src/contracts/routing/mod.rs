//! The `routing` contract: record notifications routed to streams and channels.
//!
//! `steps` is the vocabulary, `notification` reads its tables, `play` carries it out, and `message` reads what was sent
//! as JSON, whatever its format.

mod adapter;
mod message;
mod notification;
mod play;
mod steps;

use std::sync::Arc;

pub(super) use play::Routing;
use steps::{Action, Plan};

use super::{Contract, Review, Role};
use crate::error::Stop;
use crate::run::Stage;
use crate::suite::Problem;
use crate::suite::vocabulary::Definition;

impl Contract for Routing {
    const NAME: &str = "routing";
    const ROLE: Role = Role::Adapter(adapter::reference);

    type Action = Action;
    type Plan = Arc<Plan>;

    fn steps() -> Vec<Definition<Action>> {
        steps::all()
    }

    fn review(actions: &[Action], review: &mut Review<'_>) -> Result<Arc<Plan>, Problem> {
        Plan::new(actions, review).map(Arc::new)
    }

    fn start(plan: &Arc<Plan>) -> Self {
        Self::new(plan.clone())
    }

    async fn perform(&mut self, stage: &mut Stage, action: &Action) -> Result<(), Stop> {
        self.act(stage, action).await
    }

    async fn finish(&mut self, stage: &mut Stage) -> Result<(), Stop> {
        self.conclude(stage).await
    }
}
