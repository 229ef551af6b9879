//! Running a scenario again for each further schedule of its sweep.

use super::scenario_run::ScenarioRun;
use super::{Runner, Verdict};
use crate::report::Outcome;
use crate::suite::Case;

/// A subject that sends commands without end, such as a busy poll, would otherwise be swept for ever.
const MAX_RUNS: usize = 5_000;

/// Takes the verdict of a scenario's first run, and gives that of the first run that does not pass, or of them all.
pub(super) async fn run_rest(runner: &Runner, case: &Case, first: Verdict) -> Verdict {
    let (mut schedule, mut verdict) = (runner.first_schedule(case), first);
    if schedule.0.is_empty() {
        return verdict;
    }
    let (mut has_fired_all, mut next) = (false, None);
    for _ in 0..MAX_RUNS {
        if verdict.result.outcome != Outcome::Passed {
            return verdict;
        }
        has_fired_all |= verdict.fired == schedule;
        next = runner
            .check
            .criteria
            .schedule
            .is_none()
            .then(|| case.compiled.sweep.next(&schedule, verdict.fired.0.len()))
            .flatten();
        let Some(next) = &next else { break };
        let so_far = verdict.result.duration;
        schedule.clone_from(next);
        verdict = ScenarioRun::without_cucumber(runner, case, next.clone()).await;
        verdict.result.duration += so_far;
    }
    let unjudged = match next {
        _ if verdict.result.outcome != Outcome::Passed => return verdict,
        Some(_) => {
            format!("the sweep had not ended after {MAX_RUNS} schedules, because the subject sends so many commands")
        }
        None if has_fired_all => return verdict,
        None => "a fault of the schedule never fired, because the subject sent too few commands".to_owned(),
    };
    (verdict.result.outcome, verdict.result.message) = (Outcome::Unsupported, unjudged);
    verdict
}
