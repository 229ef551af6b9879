//! The `delivery` contract as a user meets it: the ways in, bad input, programs that misbehave, and the reports.

mod compare;
mod earned;
mod inputs;
mod profiles;
mod programs;
mod reports;
mod services;
mod topologies;
mod ways_in;

use std::fs;
use std::path::Path;
use std::process::Command;

use rstest::rstest;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::{BINARY, Run, command, finish, isolated, outcomes, report, run};

const NO_FAULT: &str = "delivery/basics/no-fault";
const SIGTERM: &str = "delivery/stop/sigterm";
/// For a test that waits until the time is over.
const SHORT: [&str; 2] = ["--timeout", "2"];

/// A folder that holds `redis.sh`.
fn folder() -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("redis.sh"), include_str!("redis.sh")).unwrap();
    folder
}

fn check(folder: &Path, scenario: &str) -> Command {
    let mut check = command(folder);
    check.args(["check", "--filter", scenario, "--report", "json=report.json"]);
    check
}

/// Checks a driver in bash, which gets the port as `$1`.
fn driver(folder: &Path, scenario: &str, options: &[&str], script: &str) -> Run {
    fs::write(folder.join("driver.sh"), script).unwrap();
    finish(check(folder, scenario).args(options).args(["--", "bash", "driver.sh", "{port}"]))
}

fn profile(folder: &Path, options: &[&str], text: &str) -> Run {
    profile_in(folder, NO_FAULT, options, text)
}

fn profile_in(folder: &Path, scenario: &str, options: &[&str], text: &str) -> Run {
    fs::write(folder.join("p.toml"), text).unwrap();
    finish(check(folder, scenario).args(options).args(["--profile", "p.toml"]))
}

/// The first scenario of `report.json`.
fn result(folder: &Path) -> Value {
    report(folder)["scenarios"][0].clone()
}

/// Runs a line that sinkcheck has printed, in a shell.
fn as_printed(folder: &Path, line: &str) -> Run {
    let mut shell = isolated("sh");
    shell.args(["-c", &format!("sinkcheck() {{ \"$0\" \"$@\"; }}; {line}"), BINARY]);
    finish(shell.current_dir(folder))
}

fn printed_command(run: &Run) -> &str {
    run.out.lines().map(str::trim).find(|line| line.starts_with("sinkcheck check")).expect(&run.out)
}
