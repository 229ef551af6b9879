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
//! | `blessing` | `SINKCHECK_BLESS=1` |
//! | `notes` | What the processes of one nextest run tell each other |

pub(super) mod advice;
mod blessing;
mod catalog;
mod notes;
mod output;
mod request;

use std::process::ExitCode;

use catalog::Catalog;
use libtest_mimic::Arguments;
use output::Output;
use request::Request;

use super::{Check, Runner, Verdict};
use crate::model::error::Error;
use crate::report::Outcome;
use crate::server::Preference;
use crate::suite::Case;
use crate::system::runtime;

/// The exit status of a test binary in which a test failed.
const FAILED: u8 = 101;
const NOT_JUDGED: u8 = 2;

impl Check {
    pub(crate) fn run_as_tests(mut self, args: Arguments) -> ExitCode {
        let request = Request::new(args);
        self.is_test = true;
        self.fail_fast = false;
        // One attempt to pull is enough, and the listing makes it.
        let never_pull = request.in_nextest && !request.args.list;
        self.preference = Preference { local_first: request.in_nextest, never_pull };
        let status = runtime::block_on(async || {
            if request.args.list { catalog::list(&self, &request).await } else { bless_and_run(&self, &request).await }
        });
        ExitCode::from(status.unwrap_or_else(|error| {
            output::error(&self, &request, &error);
            NOT_JUDGED
        }))
    }
}

async fn bless_and_run(check: &Check, request: &Request) -> Result<u8, Error> {
    let is_blessing = blessing::is_asked_for()? || check.is_blessing;
    if is_blessing && !blessing::bless(check.clone().bless(), request).await? {
        return Ok(FAILED);
    }
    let check = Check { is_blessing: false, ..check.with_declared_contracts()? };
    let greeted = Runner::greet(&check).await?;
    let mut catalog = Catalog::read(&check, &greeted.contracts)?;
    let mut output = Output::new(request, catalog.len());
    catalog.narrow(request)?;
    let Catalog { mut selection, mistakes } = catalog;
    if selection.selected.is_empty() {
        output.start(&mistakes, 0);
        return Ok(output.finish(&mistakes, None));
    }
    let running = greeted.run(async |runner, report| {
        let known_failures = &selection.known_failures;
        selection.selected.retain(|case| request.takes(catalog::standing(runner, known_failures, case)));
        output.start(&mistakes, selection.selected.len());
        check.judge(runner, &selection, report, &mut output, fail_if_partly_judged).await;
    });
    let (report, ()) = running.await?;
    Ok(output.finish(&mistakes, Some(report).filter(|report| report.scenarios.len() + report.not_run > 0)))
}

/// A scenario can pass although a rule that binds was not judged in it. That gives status 2, and a runner shows only tests.
fn fail_if_partly_judged(_: &Case, verdict: &mut Verdict) {
    let result = &mut verdict.result;
    let reason = result.measurement.as_ref().and_then(|measurement| measurement.not_judged.first());
    if let (Outcome::Passed | Outcome::Unsupported, Some(reason)) = (result.outcome, reason) {
        result.message = format!("not judged: {reason}");
        result.outcome = Outcome::Error;
    }
}
