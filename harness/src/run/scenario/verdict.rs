//! The result of a scenario, with what only the runner and blessing need to know about it.

use crate::contract::Step;
use crate::model::error::Stop;
use crate::report::ScenarioResult;
use crate::suite::Case;
use crate::tap::ScheduleRun;

pub(crate) struct Verdict {
    pub(crate) result: ScenarioResult,
    /// Its whole golden page, when that was drafted in this run.
    pub(crate) page: Option<String>,
    /// The result on that page.
    pub(crate) page_result: Option<String>,
    /// How far the schedule of faults had come when its last run was judged.
    pub(crate) schedule: ScheduleRun,
    /// Whether the subject has left a request unanswered.
    pub(crate) hung: bool,
    /// Whether no later scenario could be judged either.
    pub(crate) ends_run: bool,
}

impl Verdict {
    /// `step` is the step that the scenario had reached. `stop` is None if it passed.
    pub(super) fn new(case: &Case, step: Option<&Step>, stop: Option<Stop>) -> Self {
        Self {
            ends_run: matches!(stop, Some(Stop::Abort(_))),
            result: ScenarioResult::new(case, step, stop),
            page: None,
            page_result: None,
            schedule: ScheduleRun::default(),
            hung: false,
        }
    }
}
