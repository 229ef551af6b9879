//! One test for the correct relay, and one for each fault.

use std::process::ExitCode;
use std::time::Duration;

use libtest_mimic::{Arguments, Failed, Trial};
use sinkcheck::{Check, Outcome, Subject};

use crate::{fault, plain};

const AS_RELAY: &str = "--as-relay";

pub(crate) fn main() -> ExitCode {
    if let [_, flag, name, path] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == AS_RELAY
    {
        let fault = fault::ALL.iter().map(|(fault, _)| *fault).find(|fault| format!("{fault:?}") == *name);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        return runtime.block_on(plain::main(fault, path));
    }
    let mut trials = vec![Trial::test("the_plain_relay_conforms", conforms)];
    // The status file's faults take longest to show, so they start first.
    let (slow, quick): (Vec<_>, Vec<_>) = fault::ALL.iter().partition(|(_, rule)| *rule == "PROC-2");
    for &(fault, rule) in slow.into_iter().chain(quick) {
        trials.push(Trial::test(format!("{fault:?}_breaks_{rule}"), move || fails(&format!("{fault:?}"), rule)));
    }
    // They are slow, so they run with `--include-ignored`.
    let trials = trials.into_iter().map(|trial| trial.with_ignored_flag(true)).collect();
    let mut args = Arguments::from_args();
    // They wait far more than they compute.
    args.test_threads.get_or_insert(6);
    libtest_mimic::run(&args, trials).exit_code()
}

fn check(fault: &str) -> Check {
    let own = std::env::current_exe().unwrap().into_os_string();
    let command = [own].into_iter().chain([AS_RELAY, fault, "{config}"].map(Into::into));
    Check::new(Subject::command(command)).contract("relay").server("sim")
}

fn conforms() -> Result<(), Failed> {
    let report = check("none").run()?;
    let others = report.scenarios().iter().filter(|scenario| scenario.outcome != Outcome::Passed);
    let others: Vec<_> = others.map(|scenario| format!("{}: {}", scenario.id, scenario.message)).collect();
    if others.is_empty() { Ok(()) } else { Err(others.join("\n").into()) }
}

fn fails(fault: &str, rule: &str) -> Result<(), Failed> {
    let report = check(fault).tags(&format!("@{rule}")).timeout(Duration::from_secs(9)).fail_fast().run()?;
    let failed = report.scenarios().iter().find(|scenario| scenario.outcome == Outcome::Failed);
    let failed = failed.ok_or(format!("no scenario of {rule} failed"))?;
    // A relay that could not start would fail every rule.
    if failed.message.contains("to connect to its source") {
        return Err(format!("{} failed for another reason: {}", failed.id, failed.message).into());
    }
    Ok(())
}
