//! A run harms nothing of the user's: no key, no file and no process.

mod blessing;
mod processes;
mod reports;
mod special_files;
mod user_server;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rstest::rstest;
use tempfile::tempdir;

use crate::check::{BINARY, Run, command, finish, run};

const CDC: &str = "cdc/nulls/a-null-column-is-listed";
const NO_FAULT: &str = "delivery/basics/no-fault";

/// Runs a line in bash, where `sinkcheck` is the binary. A run that hangs is killed.
fn shell(folder: &Path, line: &str) -> Run {
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("sinkcheck() {{ timeout -s KILL 100 \"$0\" \"$@\"; }}; {line}"), BINARY]);
    shell.env_remove("CI").env_remove("GITHUB_STEP_SUMMARY").env("SINKCHECK_SERVER", "sim").env("NO_COLOR", "1");
    finish(shell.current_dir(folder))
}

#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_done() {
        assert!(Instant::now() < deadline, "it did not happen in time");
        std::thread::sleep(Duration::from_millis(10));
    }
}
