//! A worker under `cargo test`, and in a long run.

use std::env;
use std::process::{Command, ExitCode};
use std::time::Duration;

use sinkcheck::{Check, Subject};

use super::*;

const KILL: &str = "processing/stop/sigkill-inside-a-handler";

/// The consumer group of the proof, with these switches.
fn group<'a>(switches: &[&'a str]) -> Vec<&'a str> {
    let main = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/proof/processing/worker/main.py");
    [&["python3", "-S", main, "{url}", "{work}", "handler={handler}", "group", "timeout"], switches].concat()
}

/// The `main` of the user's test target.
fn user_main(switches: &str) -> ! {
    let worker = Subject::command(group(&Vec::from_iter(switches.split_whitespace())));
    let check = Check::new(worker).server("local").stream("events").redelivers_within(Duration::from_secs(4));
    let code = check.__test_main_with(&["--exact", KILL]);
    std::process::exit(i32::from(code != ExitCode::SUCCESS))
}

/// The user's target is this test, started again.
#[test]
#[ignore = "needs redis-server"]
fn a_worker_is_judged_under_cargo_test() {
    if let Ok(switches) = env::var("WORKER_SWITCHES") {
        user_main(&switches);
    }
    let mut target = Command::new(env::current_exe().unwrap());
    target.args(["--ignored", "--nocapture", "--exact", "processing::runs::a_worker_is_judged_under_cargo_test"]);
    finish(target.env("WORKER_SWITCHES", "")).expect(0, &[KILL, "1 passed; 0 failed"]);
    finish(target.env("WORKER_SWITCHES", "acks-first")).expect(1, &["WORK-2", "0 passed; 1 failed"]);
}

#[rstest]
#[case(&[], 0, "1 passed")]
#[case(&["resets-group"], 1, "WORK-2")]
#[ignore = "needs redis-server"]
fn a_long_run_sends_its_events_under_faults(#[case] switches: &[&str], #[case] status: i32, #[case] words: &str) {
    let folder = tempdir().unwrap();
    let mut check = command(folder.path());
    check.args(["check", "--server", "local", "--stream", "events", "--long-run", "2000", "--seed", "1"]);
    check.args(["--redelivers-within", "8", "--report", "json=report.json", "--"]).args(group(switches));
    finish(&mut check).ends(status, words);
    let result = &report(folder.path())["scenarios"][0];
    assert!(result["events"]["sent"].as_u64().unwrap() >= 2000, "{result}");
    assert!(result["faults"].as_array().unwrap().len() > 1, "{result}");
}
