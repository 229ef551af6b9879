//! A run harms nothing of the user's: no key, no file and no process.

mod blessing;
mod processes;
mod reports;
mod special_files;
mod user_server;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use rstest::rstest;
use tempfile::tempdir;

use crate::support::{BINARY, Run, command, finish, isolated, run, wait_until};

const CDC: &str = "cdc/nulls/a-null-column-is-listed";
const NO_FAULT: &str = "delivery/basics/no-fault";

/// Runs a line in bash, where `sinkcheck` is the binary. A run that hangs is killed.
fn shell(folder: &Path, line: &str) -> Run {
    let mut shell = isolated("bash");
    shell.args(["-c", &format!("sinkcheck() {{ timeout -s KILL 100 \"$0\" \"$@\"; }}; {line}"), BINARY]);
    finish(shell.current_dir(folder))
}
