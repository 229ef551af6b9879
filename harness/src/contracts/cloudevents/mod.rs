//! The `cloudevents` contract: events over Redis pub/sub and streams.
//!
//! `scenario` reads and lints the steps, `play` carries them out and judges, and `event` says when two events are the
//! same. Only `reference` calls the reference client, and only as a subject.
//!
//! A correct client may fetch in the background or only when asked, so no step depends on when it reads.

mod event;
mod play;
mod reference;
mod scenario;

pub(super) use play::CloudEvents;
use scenario::{Action, Plan};

use super::{Contract, Review, Role};
use crate::error::Stop;
use crate::run::Stage;
use crate::suite::Problem;
use crate::suite::vocabulary::Definition;

impl Contract for CloudEvents {
    const NAME: &str = "cloudevents";
    const ROLE: Role = Role::Adapter(|| Box::new(reference::Reference::default()));

    type Action = Action;
    type Plan = Plan;

    fn steps() -> Vec<Definition<Action>> {
        scenario::steps()
    }

    fn review(actions: &[Action], review: &mut Review<'_>) -> Result<Plan, Problem> {
        Plan::new(actions, review)
    }

    fn start(plan: &Plan) -> Self {
        Self::new(plan.clone())
    }

    async fn perform(&mut self, stage: &mut Stage, action: &Action) -> Result<(), Stop> {
        self.act(stage, action).await
    }

    async fn finish(&mut self, stage: &mut Stage) -> Result<(), Stop> {
        self.check_side_effects(stage).await
    }
}
