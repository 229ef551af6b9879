//! `check`, `list`, `steps`, `export` and `reference`.

#[cfg(unix)]
mod adapters;
mod cdc_steps;
mod cloudevents_steps;
#[cfg(all(feature = "docker", unix))]
mod docker;
#[cfg(unix)]
mod editor;
#[cfg(unix)]
mod first_verdict;
mod fuzz;
#[cfg(target_os = "linux")]
mod health;
pub(crate) mod in_process;
#[cfg(unix)]
mod reports;
mod routing_steps;
mod selection;
#[cfg(unix)]
mod servers;
mod suites;
mod vectors;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_sinkcheck");
const ONE: &str = "cdc/nulls/a-null-column-is-listed";

pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

/// The binary in a folder, isolated from the environment variables of whoever runs the tests.
pub(crate) fn command(folder: &Path) -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(folder).env_remove("CI").env("SINKCHECK_SERVER", "sim").env("NO_COLOR", "1");
    command
}

pub(crate) fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

pub(crate) fn run(folder: &Path, args: &[&str]) -> Run {
    finish(command(folder).args(args))
}

impl Run {
    #[track_caller]
    pub(crate) fn expect(self, status: i32, words: &[&str]) -> Self {
        let all = format!("{}{}", self.out, self.err);
        assert!(self.status == Some(status) && words.iter().all(|word| all.contains(word)), "{:?}\n{all}", self.status);
        self
    }
}

/// What `--report json=report.json` wrote.
pub(crate) fn report(folder: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(folder.join("report.json")).unwrap()).unwrap()
}

pub(crate) fn outcomes(folder: &Path) -> Vec<String> {
    let scenarios = report(folder)["scenarios"].as_array().unwrap().clone();
    scenarios.iter().map(|scenario| scenario["outcome"].as_str().unwrap().to_owned()).collect()
}
