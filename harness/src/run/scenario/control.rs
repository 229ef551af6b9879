//! Running a failed scenario again with a change that should make no difference, to find the rule behind the failure.
//!
//! The outcome and the evidence stay those of the first run.

use super::attempt::Attempt;
use super::verdict::Verdict;
use crate::report::Outcome;
use crate::run::stage::Stage;
use crate::suite::Case;
use crate::tap::ScheduleRun;

pub(super) async fn explain(stage: &Stage, case: &Case, mut verdict: Verdict) -> Verdict {
    // A hang or a sweep takes too long to repeat, and someone who debugs expects each breakpoint once.
    if verdict.hung || !stage.first_schedule(case).0.is_empty() || stage.options().is_debugging {
        return verdict;
    }
    let Some(broken_rule) = verdict.result.broken_rule() else { return verdict };
    for control in (case.compiled.controls)(broken_rule) {
        let again = Attempt::run(stage, case, ScheduleRun::default(), control.state).await;
        if again.result.outcome != Outcome::Passed {
            continue;
        }
        // A bug that shows only now and then would pass with any change.
        let unchanged = Attempt::run(stage, case, ScheduleRun::default(), (case.compiled.begin)()).await;
        if unchanged.result.outcome == Outcome::Passed {
            verdict.result.message +=
                "\nThe scenario passed when it was run again, so the failure does not come every time.";
        } else {
            verdict.result.message += &format!("\nThe scenario passes when {}.", control.change);
            verdict.result.blame(case, control.rule);
        }
        break;
    }
    verdict
}
