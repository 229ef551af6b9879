//! Each scenario as a test of its own, under `cargo test` and `cargo nextest run`.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::selection::Selection;
use super::{Check, Runner};
use crate::model::escape::shell_word;
use crate::report::{self, Outcome, ScenarioResult};
use crate::server::Preference;
use crate::suite::Pages;
use crate::system::runtime;

impl Check {
    pub(crate) fn run_as_tests(mut self) -> ExitCode {
        let args = Arguments::from_args();
        let in_nextest = std::env::var_os("NEXTEST").is_some();
        // nextest lists the tests in one process, and then starts another for each. One attempt to pull is enough.
        self.preference = Preference { local_first: in_nextest, never_pull: in_nextest && !args.list };
        let only = args.filter.clone().filter(|_| args.exact);
        let is_wanted = |id: &str| only.as_deref().is_none_or(|only| only == id);
        let work = async |runner: &_, selection, _: &mut _| run_tests(runner, &selection, args, in_nextest).await;
        let ran = self.with_declared_contracts().and_then(|check| {
            let plan = |contracts: &_| check.select(contracts, Pages::Check)?.linted(is_wanted);
            runtime::block_on(|| Runner::with(&check, plan, work))
        });
        match ran {
            Ok((report, status)) => {
                report.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
                let is_server_unclean = report.count(Outcome::Error) > 0;
                if is_server_unclean && status == ExitCode::SUCCESS { ExitCode::from(2) } else { status }
            }
            Err(error) => {
                eprintln!("error: {error}");
                ExitCode::from(2)
            }
        }
    }
}

async fn run_tests(runner: &Rc<Runner>, selection: &Selection, args: Arguments, in_nextest: bool) -> ExitCode {
    // nextest reports a test that skips itself while running as passed, so under nextest the listing must mark it as
    // ignored.
    let skips_by_flag = in_nextest || args.list || args.ignored;
    let (mut trials, mut senders, mut queue) = (Vec::new(), HashMap::new(), Vec::new());
    for case in &selection.selected {
        let (sender, receiver) = mpsc::channel();
        let trial = Trial::ignorable_test(case.id(), move || wait_for_result(&receiver, skips_by_flag));
        let trial = trial.with_ignored_flag(skips_by_flag && runner.is_ignored(case));
        if !args.list && !args.is_filtered_out(&trial) && !args.is_ignored(&trial) {
            senders.insert(case.id(), sender);
            queue.push(case.clone());
        }
        trials.push(trial);
    }
    if !queue.is_empty() {
        eprintln!("{}", runner.server_line());
    }
    // There is one cucumber run, and each test waits for its own result.
    let tests = tokio::task::spawn_blocking(move || libtest_mimic::run(&args, trials).exit_code());
    let running = runner.run(&queue, |case, verdict| {
        let mut result = verdict.result;
        result.apply_known_failure(selection.known_failures.contains(case.id()));
        result.rerun = Some(format!("cargo test -- --exact {}", shell_word(case.id())));
        if let Some(sender) = senders.remove(case.id()) {
            let _ = sender.send(result);
        }
        ControlFlow::Continue(())
    });
    let stopped = running.await;
    if runner.is_interrupted() {
        // The process exits when the runner has cleaned up. Until then, no test is told that it failed.
        std::mem::forget(senders);
        return ExitCode::FAILURE;
    }
    drop(senders);
    let status = tests.await.unwrap_or(ExitCode::FAILURE);
    if stopped.is_some() { ExitCode::from(2) } else { status }
}

fn wait_for_result(receiver: &Receiver<ScenarioResult>, skips_by_flag: bool) -> Result<Completion, Failed> {
    let result = receiver.recv().map_err(|_| "not run: an error in another scenario ended the run")?;
    match result.outcome {
        Outcome::Passed => Ok(Completion::Completed),
        Outcome::KnownFailure => Ok(Completion::ignored_with("a known failure")),
        Outcome::Unsupported if !skips_by_flag => Ok(Completion::ignored_with(result.message)),
        _ => Err(anstream::adapter::strip_str(&report::text::details(&result)).to_string().into()),
    }
}
