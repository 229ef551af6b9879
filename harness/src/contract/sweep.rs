//! Sweeps: a scenario runs once for each schedule of faults, until each fault has met every command of the subject.
//!
//! A contract offers [`steps`], hands each to [`Validation::add_stage`], and calls
//! [`ScenarioContext::start_schedule`](super::ScenarioContext::start_schedule) where the faults should begin.
//! [`Tap::heal`](crate::tap::Tap::heal) ends them. The runner does the rest.

use super::vocabulary::{Args, Definition, given};
use super::{Problem, Validation};
use crate::tap::{FaultKind, Schedule};

/// Each further stage multiplies the runs by about the number of commands.
const MAX_STAGES: usize = 3;

/// The faults that take turns at each command.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub(crate) kinds: Vec<FaultKind>,
    /// Whether it counts the commands that follow the fault of the stage before.
    pub(crate) is_recovery: bool,
}

#[rustfmt::skip]
pub(crate) fn steps<A: From<Stage>>() -> Vec<Definition<A>> {
    vec![
        given("each command in turn meets {text}", "A sweep: the scenario runs once for each command and fault. The faults, with commas: cut-before, cut-after, error, stall, silence.",
            |args| stage(args, false)),
        given("each command of the recovery in turn meets {text}", "A further fault, at each command that follows the fault before.",
            |args| stage(args, true)),
    ]
}

fn stage<A: From<Stage>>(args: &mut Args<'_>, is_recovery: bool) -> Result<A, Problem> {
    let kinds: Vec<FaultKind> = args.raw().split(',').map(|kind| kind.trim().parse()).collect::<Result<_, _>>()?;
    match kinds.iter().enumerate().find(|(at, kind)| kinds[..*at].contains(kind)) {
        Some((_, kind)) => Err(format!("{kind} is listed twice").into()),
        None => Ok(Stage { kinds, is_recovery }.into()),
    }
}

/// The stages of a scenario. It has none unless it sweeps.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sweep(Vec<Vec<FaultKind>>);

impl Validation<'_> {
    pub(crate) fn add_stage(&mut self, step: usize, stage: &Stage) -> Result<(), Problem> {
        let mistake = match (self.sweep.0.len(), stage.is_recovery) {
            (0, true) => "a recovery needs a fault: \"each command in turn meets\" comes first".to_owned(),
            (1.., false) => "a scenario has one sweep".to_owned(),
            (MAX_STAGES.., _) => format!("a sweep has at most {MAX_STAGES} faults in a row"),
            _ => {
                self.sweep.0.push(stage.kinds.clone());
                self.needs.slow = true;
                return Ok(());
            }
        };
        Err(self.problem(step, mistake))
    }
}

impl Sweep {
    /// Empty if the scenario does not sweep.
    pub(crate) fn first(&self) -> Schedule {
        self.completed(Vec::new())
    }

    fn completed(&self, mut start: Vec<(FaultKind, usize)>) -> Schedule {
        start.extend(self.0[start.len()..].iter().map(|kinds| (kinds[0], 1)));
        Schedule(start)
    }

    /// The schedule after one of whose faults this many fired. A fault that did not fire was past the last command.
    pub(crate) fn next(&self, Schedule(last): &Schedule, fired: usize) -> Option<Schedule> {
        if let Some((missed, _)) = last.get(fired)
            && let Some(kind) = self.0[fired].iter().skip_while(|kind| *kind != missed).nth(1)
        {
            return Some(self.completed([&last[..fired], &[(*kind, 1)]].concat()));
        }
        let mut start = last[..fired].to_vec();
        start.last_mut()?.1 += 1;
        Some(self.completed(start))
    }

    /// The faults that take turns, if each run has only one.
    pub(crate) fn single_faults(&self) -> &[FaultKind] {
        if let [kinds] = &self.0[..] { kinds } else { &[] }
    }

    /// Whether the sweep would come to this schedule, or to one that starts with it.
    pub(crate) fn includes(&self, Schedule(faults): &Schedule) -> bool {
        faults.len() <= self.0.len() && faults.iter().zip(&self.0).all(|((kind, _), kinds)| kinds.contains(kind))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tap::FaultKind::*;

    #[test]
    fn every_pair_of_a_command_and_a_fault_is_tried_once() {
        let sweep = Sweep(vec![vec![CutBefore, CutAfter], vec![Error]]);
        // A subject that sends two commands, and as many again as it had left when it was cut.
        let fired = |Schedule(faults): &Schedule| match (faults[0].1, faults[1].1) {
            (3.., _) => 0,
            (first, second) => 1 + usize::from(second <= 3 - first),
        };
        let all = std::iter::successors(Some(sweep.first()), |last| sweep.next(last, fired(last)));
        let whole: Vec<_> = all.filter(|schedule| fired(schedule) == 2).map(|schedule| schedule.to_string()).collect();
        let pairs = ["@1,error@1", "@1,error@2", "@2,error@1"];
        assert_eq!(whole, ["cut-before", "cut-after"].map(|kind| pairs.map(|rest| format!("{kind}{rest}"))).concat());
    }
}
