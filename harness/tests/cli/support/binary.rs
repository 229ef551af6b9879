//! Running the `sinkcheck` binary, and reading what it printed and reported.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_sinkcheck");

/// The binary, or a shell that runs it. The environment variables of whoever runs the tests do not affect it.
pub(crate) fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_remove("CI").env_remove("GITHUB_STEP_SUMMARY");
    command.env("SINKCHECK_SERVER", "sim").env("NO_COLOR", "1");
    command
}

/// The binary with these arguments, for a command that writes no file.
pub(crate) fn sinkcheck(args: &[&str]) -> Command {
    let mut command = isolated(BINARY);
    command.args(args);
    command
}

/// The binary in a folder.
pub(crate) fn command(folder: &Path) -> Command {
    let mut command = isolated(BINARY);
    command.current_dir(folder);
    command
}

pub(crate) fn finish(command: &mut Command) -> Run {
    Run::from(command.output().unwrap())
}

pub(crate) fn run(folder: &Path, args: &[&str]) -> Run {
    finish(command(folder).args(args))
}

/// A process that has ended.
pub(crate) struct Run {
    /// None if a signal killed it.
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    /// Its standard output, then its standard error.
    pub(crate) fn printed(&self) -> String {
        format!("{}{}", self.out, self.err)
    }

    /// Asserts the exit status, and that it printed each of the texts.
    #[track_caller]
    pub(crate) fn expect(self, status: i32, texts: &[&str]) -> Self {
        let printed = self.printed();
        let is_right = self.status == Some(status) && texts.iter().all(|text| printed.contains(text));
        assert!(is_right, "expected {status} and {texts:?}, but got {:?}:\n{printed}", self.status);
        self
    }

    /// [`Run::expect`] with one text.
    #[track_caller]
    pub(crate) fn ends(self, status: i32, text: &str) -> Self {
        self.expect(status, &[text])
    }

    /// What `--format json` printed: for each entry its stream and fields, without the sink's clock.
    #[track_caller]
    pub(crate) fn entries(self) -> Vec<String> {
        self.expect(0, &[]).out.lines().map(entry_as_text).collect()
    }
}

fn entry_as_text(line: &str) -> String {
    let entry: Value = serde_json::from_str(line).unwrap();
    let fields: Vec<(String, String)> = serde_json::from_value(entry["fields"].clone()).unwrap();
    let mut text = entry["stream"].as_str().unwrap().to_owned();
    for (name, value) in fields {
        if name != "_ts_ms" {
            text += &format!(" {name}={value}");
        }
    }
    text
}

/// What `--report json=report.json` wrote.
pub(crate) fn report(folder: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(folder.join("report.json")).unwrap()).unwrap()
}

pub(crate) fn outcomes(folder: &Path) -> Vec<String> {
    let scenarios = report(folder)["scenarios"].as_array().unwrap().clone();
    scenarios.iter().map(|scenario| scenario["outcome"].as_str().unwrap().to_owned()).collect()
}
