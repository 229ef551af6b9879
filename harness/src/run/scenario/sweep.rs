//! Running a scenario again for each further schedule of its sweep.

use std::collections::BTreeSet;

use super::attempt::Attempt;
use super::root_cause;
use super::verdict::Verdict;
use crate::model::error::Stop;
use crate::model::wording::count;
use crate::report::Outcome;
use crate::run::stage::Stage;
use crate::suite::Case;
use crate::tap::{FaultKind, MissedFault, ScheduleRun};

/// A subject that sends commands without end, such as a busy poll, would otherwise be swept for ever.
const MAX_RUNS: usize = 5_000;

/// Takes the verdict of a scenario's first run, and gives that of the first run that does not pass, or of them all.
pub(super) async fn run_rest(stage: &Stage, case: &Case, first: Verdict) -> Verdict {
    let mut schedule = stage.first_schedule(case);
    let mut verdict = first;
    if schedule.0.is_empty() {
        return verdict;
    }
    let is_whole_sweep = stage.options().criteria.schedule.is_none();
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
            return not_judged(verdict, &Stop::Unsupported(reason));
        }
        schedule = next;
        verdict = run_again(stage, case, ScheduleRun::new(schedule.clone()), verdict).await;
    }
    if is_whole_sweep {
        let by_name = coverage.runs_by_name(case.compiled.sweep.single_faults());
        for run in by_name.runs {
            verdict = run_again(stage, case, run, verdict).await;
            if verdict.result.outcome != Outcome::Passed {
                return verdict;
            }
        }
        if let Some(stop) = by_name.unfinished {
            return not_judged(verdict, &stop);
        }
    }
    if has_fired_all {
        return verdict;
    }
    let missed = MissedFault {
        name: format!("the schedule {}", stage.first_schedule(case)),
        has_counted: true,
        is_required: false,
    };
    not_judged(verdict, &root_cause::never_fired(&missed))
}

fn not_judged(mut verdict: Verdict, stop: &Stop) -> Verdict {
    verdict.result.outcome = Outcome::Unsupported;
    verdict.result.message = stop.to_string();
    verdict
}

async fn run_again(stage: &Stage, case: &Case, schedule: ScheduleRun, last: Verdict) -> Verdict {
    let mut verdict = Attempt::run(stage, case, schedule, (case.compiled.begin)()).await;
    verdict.result.duration += last.result.duration;
    verdict
}

/// A polling client can send a command that the sweep missed. So the sweep ends with one more run for each such command.
#[derive(Default)]
struct Coverage {
    /// The names of all commands that the subject has sent.
    sent: BTreeSet<String>,
    met: Vec<Target>,
}

/// A fault at a command of one name.
#[derive(PartialEq)]
struct Target {
    kind: FaultKind,
    command: String,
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
        for fired in run.fired() {
            self.met.push(Target { kind: fired.kind, command: fired.command });
        }
    }

    /// A run for each name of a command that one of these faults has never met.
    fn runs_by_name(&self, kinds: &[FaultKind]) -> RunsByName {
        let mut runs = Vec::new();
        let mut left_out = 0;
        for kind in kinds {
            for command in &self.sent {
                let target = Target { kind: *kind, command: command.clone() };
                if self.met.contains(&target) {
                    continue;
                }
                if runs.len() < MAX_RUNS {
                    runs.push(ScheduleRun::at_name(target.kind, target.command));
                } else {
                    left_out += 1;
                }
            }
        }
        if left_out == 0 {
            return RunsByName { runs, unfinished: None };
        }
        let reason = format!(
            "the sweep stopped after aiming {MAX_RUNS} faults at commands by name, with {} left, because the subject \
             sends so many different commands",
            count(left_out, "fault", "faults")
        );
        RunsByName { runs, unfinished: Some(Stop::Unsupported(reason)) }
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

        coverage.met.push(Target { kind: FaultKind::Error, command: "COMMAND7".into() });
        assert!(coverage.runs_by_name(&[FaultKind::Error]).unfinished.is_none());
    }
}
