//! One scenario, from its first step to its verdict.
//!
//! An `attempt` is one run of its steps, and `root_cause` checks that the result is the subject's doing. Most scenarios
//! have one attempt. A `sweep` makes one for each schedule of faults, and a `control` makes more to explain a failure.

mod attempt;
mod control;
mod root_cause;
mod sweep;
mod verdict;

pub(super) use attempt::Attempt;
pub(crate) use verdict::Verdict;

use super::stage::Stage;
use crate::suite::Case;

/// Ends a scenario's first attempt, and makes any further ones that it needs.
pub(super) async fn conclude(stage: &Stage, case: &Case, first: Attempt) -> Verdict {
    let verdict = first.end(stage, case).await;
    let verdict = sweep::run_rest(stage, case, verdict).await;
    control::explain(stage, case, verdict).await
}
