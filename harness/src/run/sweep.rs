//! Running a scenario again for each further schedule of its sweep.

use std::collections::BTreeSet;

use super::scenario_run::ScenarioRun;
use super::{Runner, Verdict, root_cause};
use crate::model::error::Stop;
use crate::model::wording::count;
use crate::report::Outcome;
use crate::suite::Case;
use crate::tap::{FaultKind, MissedFault, ScheduleRun};

/// A subject that sends commands without end, such as a busy poll, would otherwise be swept for ever.
const MAX_RUNS: usize = 5_000;

/// Takes the verdict of a scenario's first run, and gives that of the first run that does not pass, or of them all.
pub(super) async fn run_rest(runner: &Runner, case: &Case, first: Verdict) -> Verdict {
    let mut schedule = runner.first_schedule(case);
    let mut verdict = first;
    if schedule.0.is_empty() {
        return verdict;
    }
    let is_whole_sweep = runner.check.criteria.schedule.is_none();
    let mut has_fired_all = false;
    let mut coverage = Coverage::default();
    for runs in 1.. {
        if verdict.result.outcome != Outcome::Passed {
            return verdict;
        }
        coverage.add(&verdict.schedule);
        let fired = verdict.schedule.so_far();
        has_fired_all |= fired == schedule;
        if !is_whole_sweep {
            break;
        }
        let Some(next) = case.compiled.sweep.next(&schedule, fired.0.len()) else { break };
        if runs == MAX_RUNS {
            let reason = format!(
                "the sweep had not ended after {MAX_RUNS} schedules, because the subject sends so many commands"
            );
            return unjudged(verdict, &Stop::Unsupported(reason));
        }
        schedule = next;
        verdict = run_again(runner, case, ScheduleRun::new(schedule.clone()), verdict).await;
    }
    if is_whole_sweep {
        let by_name = coverage.runs_by_name(case.compiled.sweep.single_faults());
        for run in by_name.runs {
            verdict = run_again(runner, case, run, verdict).await;
            if verdict.result.outcome != Outcome::Passed {
                return verdict;
            }
        }
        if let Some(stop) = by_name.unfinished {
            return unjudged(verdict, &stop);
        }
    }
    if has_fired_all {
        return verdict;
    }
    let missed = MissedFault {
        name: format!("the schedule {}", runner.first_schedule(case)),
        has_counted: true,
        is_required: false,
    };
    unjudged(verdict, &root_cause::never_fired(&missed))
}

fn unjudged(mut verdict: Verdict, stop: &Stop) -> Verdict {
    verdict.result.outcome = Outcome::Unsupported;
    verdict.result.message = stop.to_string();
    verdict
}

async fn run_again(runner: &Runner, case: &Case, schedule: ScheduleRun, last: Verdict) -> Verdict {
    let mut verdict = ScenarioRun::without_cucumber(runner, case, schedule, (case.compiled.begin)()).await;
    verdict.result.duration += last.result.duration;
    verdict
}

/// A subject that polls sends more commands in one run than in the next, so a command can slip between two numbers.
#[derive(Default)]
struct Coverage {
    sent: BTreeSet<String>,
    met: Vec<(FaultKind, String)>,
}

/// The runs that end a sweep.
struct RunsByName {
    runs: Vec<ScheduleRun>,
    /// The result even if they all pass, when there were too many to make.
    unfinished: Option<Stop>,
}

impl Coverage {
    fn add(&mut self, run: &ScheduleRun) {
        self.sent.extend(run.names());
        self.met.extend(run.fired().into_iter().map(|fired| (fired.kind, fired.command)));
    }

    /// A run for each name of a command that one of these faults has never met.
    fn runs_by_name(&self, kinds: &[FaultKind]) -> RunsByName {
        let pairs = kinds.iter().flat_map(|kind| self.sent.iter().map(|name| (*kind, name.clone())));
        let mut missed = pairs.filter(|pair| !self.met.contains(pair));
        let runs = missed.by_ref().take(MAX_RUNS).map(|(kind, name)| ScheduleRun::at_name(kind, name)).collect();
        let left_out = missed.count();
        let reason = format!(
            "the sweep stopped after aiming {MAX_RUNS} faults at commands by name, with {} left, because the subject \
             sends so many different commands",
            count(left_out, "fault", "faults")
        );
        RunsByName { runs, unfinished: (left_out > 0).then_some(Stop::Unsupported(reason)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_with_too_many_names_says_that_it_stopped() {
        let sent = (0..=MAX_RUNS).map(|number| format!("COMMAND{number}")).collect();
        let mut coverage = Coverage { sent, met: Vec::new() };
        let by_name = coverage.runs_by_name(&[FaultKind::Error]);
        assert_eq!(by_name.runs.len(), MAX_RUNS);
        let Some(Stop::Unsupported(reason)) = by_name.unfinished else { panic!("the sweep counts as finished") };
        assert!(reason.contains("stopped after aiming 5000 faults at commands by name, with 1 fault left"), "{reason}");

        coverage.met.push((FaultKind::Error, "COMMAND7".into()));
        assert!(coverage.runs_by_name(&[FaultKind::Error]).unfinished.is_none());
    }
}
