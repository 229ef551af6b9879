//! Each scenario as a test of its own, under `cargo test` and `cargo nextest run`.
//!
//! `cargo test` starts one process, which runs the scenarios as `sinkcheck check` does. nextest starts a process to list the
//! tests, and then one for each test. It learns that a test is ignored only from the list, and that it failed only from the
//! exit status.
//!
//! | Module | Job |
//! |---|---|
//! | `request` | Which tests the runner asks for |
//! | `catalog` | Which tests there are, and their list |
//! | `output`, `advice` | The results, and what to do next in the terms of a test |
//! | `blessing`, `new_suite`, `first_run` | `SINKCHECK_BLESS=1` |
//! | `notes` | What the processes of one nextest run tell each other |

mod advice;
mod blessing;
mod catalog;
mod first_run;
mod new_suite;
mod notes;
mod output;
mod request;

use std::collections::HashSet;
use std::process::ExitCode;

use catalog::Catalog;
use libtest_mimic::Arguments;
use output::{FAILED, NOT_JUDGED, Output};
use request::Request;

use super::judge::judge;
use super::options::Options;
use super::runner::{Runner, Startup};
use super::scenario::Verdict;
use super::selection::Selection;
use crate::model::error::Error;
use crate::report::Outcome;
use crate::server::Preference;
use crate::suite::Case;
use crate::system::runtime;

/// Lists or runs the tests, as the test runner's arguments ask.
pub(crate) fn run(mut options: Options, args: Arguments) -> ExitCode {
    let request = Request::new(args);
    options.is_test = true;
    options.fail_fast = false;
    // One attempt to pull is enough, and the listing makes it.
    let never_pull = request.in_nextest && !request.args.list;
    options.preference = Preference { local_first: request.in_nextest, never_pull };
    let status = if request.args.list {
        runtime::block_on(|| catalog::list(&options, &request))
    } else {
        runtime::block_on(|| bless_and_run(&options, &request))
    };
    match status {
        Ok(status) => ExitCode::from(status),
        Err(error) => {
            output::error(&options, &request, &error);
            ExitCode::from(NOT_JUDGED)
        }
    }
}

async fn bless_and_run(options: &Options, request: &Request) -> Result<u8, Error> {
    if blessing::is_asked_for()? || options.is_blessing {
        let options = Options { is_blessing: true, ..options.clone() };
        if !blessing::bless(&options, request).await? {
            return Ok(FAILED);
        }
    }
    let options = Options { is_blessing: false, ..options.with_custom_contracts()? };
    run_tests(&options, request).await
}

async fn run_tests(options: &Options, request: &Request) -> Result<u8, Error> {
    let startup = Startup::greet(options).await?;
    let mut catalog = Catalog::read(options, &startup)?;
    let mut output = Output::new(request, catalog.len());
    catalog.narrow(request)?;
    let Catalog { mut selection, mistakes } = catalog;
    if selection.cases().is_empty() {
        output.start(&mistakes, 0);
        return Ok(output.finish(&mistakes, None));
    }
    let running = startup.run(async |runner, report| {
        keep_taken(&mut selection, runner, request);
        output.start(&mistakes, selection.cases().len());
        judge(runner, &selection, report, &mut output, fail_if_partly_judged).await;
    });
    let report = running.await?.report;
    let is_empty = report.scenarios.is_empty() && report.not_run == 0;
    Ok(output.finish(&mistakes, if is_empty { None } else { Some(report) }))
}

/// Applies `--ignored` and the like. What a scenario can come to is known only when the server has started.
fn keep_taken(selection: &mut Selection, runner: &Runner, request: &Request) {
    let mut taken = HashSet::new();
    for case in selection.cases() {
        if request.takes(catalog::standing(runner, selection, case)) {
            taken.insert(case.id().to_owned());
        }
    }
    selection.retain(|case| taken.contains(case.id()));
}

/// A scenario can pass although a required rule was not judged in it. That gives status 2, but a test runner shows only
/// tests, so the test must fail.
fn fail_if_partly_judged(_: &Case, verdict: &mut Verdict) {
    let result = &mut verdict.result;
    let Some(measurement) = &result.measurement else { return };
    if matches!(result.outcome, Outcome::Passed | Outcome::Unsupported)
        && let Some(reason) = measurement.not_judged.first()
    {
        result.message = format!("not judged: {reason}");
        result.outcome = Outcome::Error;
    }
}
