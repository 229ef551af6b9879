//! How to run one scenario again, in the terms in which the user started the run: a test, a `Check` or a command.

use std::time::Duration;

use super::options::{DEFAULT_TIMEOUT, Options};
use crate::model::escape::shell_word;
use crate::model::redact::redact;
use crate::server::Choice;
use crate::subject::{Kind, WorkerOptions, WriterOptions};
use crate::suite::Case;
use crate::tap::Schedule;

pub(super) const BLESS_VARIABLE: &str = "SINKCHECK_BLESS";

/// `server` is the kind that the run used. `schedule` is empty unless the scenario sweeps.
pub(crate) fn advice(options: &Options, case: &Case, server: &Choice, schedule: &Schedule) -> String {
    if options.is_test {
        test_command(Some(case.id()), options.is_blessing)
    } else if options.subject.is_embedded() {
        // The command line cannot reach a subject in the caller's process.
        check_methods(case, schedule)
    } else {
        check_command(options, case, server, schedule)
    }
}

/// The command that runs one test, or all of them. It works in any folder of a workspace.
pub(super) fn test_command(test: Option<&str>, is_blessing: bool) -> String {
    let mut command = if is_blessing { format!("{BLESS_VARIABLE}=1 cargo test") } else { "cargo test".into() };
    if let Ok(package) = std::env::var("CARGO_PKG_NAME") {
        command += &format!(" -p {}", shell_word(&package));
    }
    if let Some(name) = test {
        command += &format!(" -- --exact {}", shell_word(name));
    }
    command
}

fn check_methods(case: &Case, schedule: &Schedule) -> String {
    let mut text = format!("your own Check, with .filter({:?}) as its only filter", globset::escape(case.id()));
    if !schedule.0.is_empty() {
        text += &format!(", and .schedule({:?})", schedule.to_string());
    }
    text
}

fn check_command(options: &Options, case: &Case, server: &Choice, schedule: &Schedule) -> String {
    let mut line = CommandLine("sinkcheck check".into());
    if case.contract.name != options.registry.default_contract().name {
        line.option("--contract", &case.contract.name);
    }
    line.option("--server", server);
    line.option("--filter", globset::escape(case.id()));
    if !schedule.0.is_empty() {
        line.option("--schedule", schedule);
    }
    for folder in &options.suites {
        line.option("--suite", folder.display());
    }
    if options.timeout != DEFAULT_TIMEOUT {
        line.seconds("--timeout", options.timeout);
    }
    if !options.clock_skew.is_zero() {
        line.seconds("--clock-skew", options.clock_skew);
    }
    if let Some(tap) = &options.tap {
        line.option("--tap-host", &tap.host);
        if let Some(bind) = tap.bind {
            line.option("--tap-bind", bind);
        }
    }
    if let Kind::Profile(file) = &options.subject.0 {
        line.option("--profile", file.display());
    }
    if let Some(role) = case.contract.kind.role() {
        line.writer_options(&options.writer.only_for(role));
    }
    if !options.builtin {
        line.word("--no-builtin");
    }
    if options.criteria.strict {
        line.word("--strict");
    }
    if case.scenario.is_deep() {
        line.word("--deep");
    }
    if let Kind::Command(command) = &options.subject.0 {
        line.word("--");
        for word in command {
            line.word(&redact(&word.to_string_lossy()));
        }
    }
    line.0
}

/// A command for a POSIX shell.
struct CommandLine(String);

impl CommandLine {
    fn word(&mut self, word: &str) {
        self.0.push(' ');
        self.0.push_str(&shell_word(word));
    }

    fn option(&mut self, flag: &str, value: impl ToString) {
        self.word(flag);
        self.word(&value.to_string());
    }

    fn seconds(&mut self, flag: &str, time: Duration) {
        self.option(flag, time.as_secs_f64());
    }

    fn writer_options(&mut self, writer: &WriterOptions) {
        if let Some(topology) = &writer.topology {
            self.option("--topology", topology);
        }
        if writer.tls {
            self.word("--tls");
        }
        for promise in &writer.promises {
            self.option("--promise", promise);
        }
        for glob in &writer.keys {
            self.option("--key", glob);
        }
        if let Some(time) = writer.recovers_within {
            self.seconds("--recovers-within", time);
        }
        if let Some(long_run) = writer.long_run {
            self.option("--long-run", long_run.events);
            self.option("--seed", long_run.seed);
        }
        self.worker_options(&writer.worker);
    }

    fn worker_options(&mut self, worker: &WorkerOptions) {
        if let Some(key) = &worker.stream {
            self.option("--stream", key);
        }
        if let Some(key) = &worker.list {
            self.option("--list", key);
        }
        if let Some(time) = worker.redelivers_within {
            self.seconds("--redelivers-within", time);
        }
        if worker.at_most_once {
            self.word("--at-most-once");
        }
        for glob in &worker.parked {
            self.option("--parked", glob);
        }
    }
}
