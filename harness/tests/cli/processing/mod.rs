//! The `processing` contract as a user meets it: the ways in, bad input, and workers that misbehave.

mod runs;
mod senders;
mod ways_in;
mod workers;

use std::fs;
use std::path::Path;

use rstest::rstest;
use tempfile::{TempDir, tempdir};

use crate::support::{Run, command, finish, report};

const NO_FAULT: &str = "processing/basics/no-fault";
/// For a test that waits until the time is over.
const SHORT: [&str; 2] = ["--timeout", "3"];

/// A folder with a worker in bash, `main.sh`, which runs this script with the functions of `worker.sh`.
fn bash_worker(script: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("redis.sh"), include_str!("../delivery/redis.sh")).unwrap();
    fs::write(folder.path().join("worker.sh"), include_str!("worker.sh")).unwrap();
    fs::write(folder.path().join("main.sh"), script).unwrap();
    folder
}

/// Checks the folder's `main.sh`. `queue` is the line of the profile that says where the events go.
fn check_bash_worker(folder: &Path, queue: &str, scenario: &str, options: &[&str]) -> Run {
    let profile = format!("command = ['bash', 'main.sh', '{{port}}', '{{handler}}']\n{queue}");
    fs::write(folder.join("p.toml"), profile).unwrap();
    let mut check = command(folder);
    check.args(["check", "--server", "local", "--profile", "p.toml", "--report", "json=report.json"]);
    finish(check.args(["--filter", scenario]).args(options))
}
