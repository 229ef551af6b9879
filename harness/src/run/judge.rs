//! Runs a selection and fills the report. It applies the list of known failures, adds the command that repeats each
//! scenario, and decides when to stop early.

use std::ops::ControlFlow;

use super::options::Options;
use super::rerun;
use super::runner::{Runner, Startup};
use super::scenario::Verdict;
use super::selection::Selection;
use crate::model::error::Error;
use crate::report::{Outcome, ReportData, ScenarioResult};
use crate::suite::{Case, Pages};

/// Without a limit, an adapter that always hangs would keep the run going for hours.
const MAX_HANGS_IN_A_ROW: usize = 12;

/// Receives progress updates during a run. `()` ignores them.
pub(crate) trait Progress {
    fn begin(&mut self, _runner: &Runner, _scenarios: usize) {}
    fn advance(&mut self, _result: &ScenarioResult) {}
}

impl Progress for () {}

/// A whole run, as `sinkcheck check` makes it.
pub(crate) async fn run_check(options: &Options, progress: &mut dyn Progress) -> Result<ReportData, Error> {
    let options = options.with_custom_contracts()?;
    let startup = Startup::greet(&options).await?;
    let selection = Selection::read(&options, startup.contracts(), startup.deployment(), Pages::Check)?;
    selection.lint()?;
    let running = startup.run(async |runner, report| judge(runner, &selection, report, progress, |_, _| {}).await);
    Ok(running.await?.report)
}

/// Runs the selected scenarios and puts their results in the report. `inspect` sees each verdict first.
pub(super) async fn judge(
    runner: &Runner,
    selection: &Selection,
    report: &mut ReportData,
    progress: &mut dyn Progress,
    mut inspect: impl FnMut(&Case, &mut Verdict),
) {
    let options = runner.stage().options();
    let mut early_stop = EarlyStop { fail_fast: options.fail_fast, hangs_in_a_row: 0 };
    progress.begin(runner, selection.cases().len());
    let running = runner.run(selection.cases(), |case, mut verdict| {
        inspect(case, &mut verdict);
        let mut result = verdict.result;
        if selection.is_known_failure(case.id()) {
            result.mark_as_known_failure();
        }
        result.rerun = Some(rerun::advice(options, case, runner.server(), &verdict.schedule.so_far()));
        if options.is_test && result.file_hint.is_some() {
            result.file_hint = Some(format!("It is built in: {} in sinkcheck's repository", case.scenario.file));
        }
        progress.advance(&result);
        let flow = early_stop.after(result.outcome, verdict.hung);
        report.scenarios.push(result);
        flow
    });
    let stopped = running.await;
    report.conclude(selection.cases(), selection.unfiltered(), stopped);
}

struct EarlyStop {
    fail_fast: bool,
    hangs_in_a_row: usize,
}

impl EarlyStop {
    /// Breaks with the reason if the run should end after this outcome.
    fn after(&mut self, outcome: Outcome, hung: bool) -> ControlFlow<String> {
        if hung && outcome == Outcome::Failed {
            self.hangs_in_a_row += 1;
        } else {
            self.hangs_in_a_row = 0;
        }
        if self.fail_fast && outcome.fails_the_run() {
            ControlFlow::Break("--fail-fast".into())
        } else if self.hangs_in_a_row == MAX_HANGS_IN_A_ROW {
            ControlFlow::Break(format!("the adapter hung in {MAX_HANGS_IN_A_ROW} scenarios in a row"))
        } else {
            ControlFlow::Continue(())
        }
    }
}
