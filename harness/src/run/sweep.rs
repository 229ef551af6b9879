//! Running a scenario again for each further schedule of its sweep.

use std::collections::BTreeSet;

use super::scenario_run::ScenarioRun;
use super::{Runner, Verdict};
use crate::report::Outcome;
use crate::suite::Case;
use crate::tap::{FaultKind, ScheduleRun};

/// A subject that sends commands without end, such as a busy poll, would otherwise be swept for ever.
const MAX_RUNS: usize = 5_000;

/// Takes the verdict of a scenario's first run, and gives that of the first run that does not pass, or of them all.
pub(super) async fn run_rest(runner: &Runner, case: &Case, first: Verdict) -> Verdict {
    let (mut schedule, mut verdict) = (runner.first_schedule(case), first);
    if schedule.0.is_empty() {
        return verdict;
    }
    let (mut has_fired_all, mut next) = (false, None);
    let mut coverage = Coverage::default();
    for _ in 0..MAX_RUNS {
        if verdict.result.outcome != Outcome::Passed {
            return verdict;
        }
        coverage.add(&verdict.schedule);
        let fired = verdict.schedule.so_far();
        has_fired_all |= fired == schedule;
        next = runner
            .check
            .criteria
            .schedule
            .is_none()
            .then(|| case.compiled.sweep.next(&schedule, fired.0.len()))
            .flatten();
        let Some(next) = &next else { break };
        schedule.clone_from(next);
        verdict = run_again(runner, case, ScheduleRun::new(next.clone()), verdict).await;
    }
    if next.is_none() && runner.check.criteria.schedule.is_none() {
        for missed in coverage.missed(case.compiled.sweep.single_faults()).take(MAX_RUNS) {
            verdict = run_again(runner, case, missed, verdict).await;
            if verdict.result.outcome != Outcome::Passed {
                break;
            }
        }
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

async fn run_again(runner: &Runner, case: &Case, schedule: ScheduleRun, last: Verdict) -> Verdict {
    let mut verdict = ScenarioRun::without_cucumber(runner, case, schedule).await;
    verdict.result.duration += last.result.duration;
    verdict
}

/// A subject that polls sends more commands in one run than in the next, so a command can slip between two numbers.
#[derive(Default)]
struct Coverage {
    sent: BTreeSet<String>,
    met: Vec<(FaultKind, String)>,
}

impl Coverage {
    fn add(&mut self, run: &ScheduleRun) {
        self.sent.extend(run.names());
        self.met.extend(run.fired().into_iter().map(|fired| (fired.kind, fired.command)));
    }

    /// A run for each name of a command that one of these faults has never met.
    fn missed(&self, kinds: &[FaultKind]) -> impl Iterator<Item = ScheduleRun> {
        let pairs = kinds.iter().flat_map(|kind| self.sent.iter().map(|name| (*kind, name.clone())));
        pairs.filter(|pair| !self.met.contains(pair)).map(|(kind, name)| ScheduleRun::at_name(kind, name))
    }
}
