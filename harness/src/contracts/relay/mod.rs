//! The `relay` contract: a program that moves packages between lists, as its YAML file says.
//!
//! `steps` is the vocabulary, `plan` turns the `Given` steps into the file, and `play` carries out the rest. A relay
//! never says that it is done, so `watch` reads the lists until `expect` is content, and again a moment later.

mod expect;
mod plan;
mod play;
mod process;
mod status;
mod steps;
mod watch;

use std::sync::Arc;

use plan::Plan;
pub(super) use play::Relay;
use steps::Action;

use super::{Contract, Review, Role};
use crate::error::Stop;
use crate::run::Stage;
use crate::suite::Problem;
use crate::suite::vocabulary::Definition;

/// Stands for the file's path in the subject's command line.
const CONFIG: &str = "{config}";

type Package = Vec<u8>;

impl Contract for Relay {
    const NAME: &str = "relay";
    const ROLE: Role = Role::Program(&["reference", "relay", CONFIG]);
    /// Nearly all of a scenario is waiting.
    const JOBS: usize = 12;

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
