//! The rows that end in a verdict: each contract and topology, the adapters, and `cargo test`.

use std::process::Command;

use super::Table;
use crate::measure::{Cost, sinkcheck};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const PYTHON: &[&str] = &["--", "python3", "examples/python/adapter.py"];
const JAVA: &[&str] = &["--", "java", "-XX:TieredStopAtLevel=1", "examples/java/Adapter.java"];
const RUST_SINK: &[&str] = &["--locked", "--manifest-path", "examples/rust-sink/Cargo.toml", "--test", "conformance"];

pub(super) fn add_rows(table: &mut Table) {
    add_references(table);
    add_adapters(table);
    add_drivers(table);
    add_cargo(table, "`cargo test` of examples/rust-sink", &[&["test"], RUST_SINK].concat());
    add_cargo(table, "nextest of examples/rust-sink", &[&["nextest", "run", "-j", "16"], RUST_SINK].concat());
    add_cargo(table, "`cargo test` of this repository", &["test", "--locked"]);
}

fn check(contract: &str, more: &[&str]) -> Command {
    let mut command = sinkcheck(&["check", "--server", "local", "--contract", contract]);
    command.args(more).current_dir(REPOSITORY);
    command
}

fn add_references(table: &mut Table) {
    let one_scenario = ["--filter", "cdc/operations/an-insert-with-every-default"];
    table.time("check cdc, the reference, one scenario", &mut check("cdc", &one_scenario), 0);
    for contract in ["cdc", "cloudevents", "relay", "routing", "streams"] {
        table.time(&format!("check {contract}, the reference"), &mut check(contract, &[]), 0);
    }
    for contract in ["delivery", "processing"] {
        for topology in ["single", "sentinel", "cluster"] {
            let mut command = match (contract, topology) {
                // The reference sink does not ask Sentinels.
                ("delivery", "sentinel") => redis_py_on_sentinel(),
                _ => check(contract, &["--topology", topology]),
            };
            table.time(&format!("check {contract}, {topology}"), &mut command, 0);
        }
    }
}

fn redis_py_on_sentinel() -> Command {
    let mut command = Command::new("scripts/judge-client");
    command.args(["redis-py", "sentinel", "--server", "local"]).current_dir(REPOSITORY);
    command.env("SINKCHECK", sinkcheck(&[]).get_program());
    command
}

fn add_adapters(table: &mut Table) {
    for contract in ["cdc", "delivery"] {
        table.time(&format!("check {contract}, the Python adapter"), &mut check(contract, PYTHON), 0);
        table.time(&format!("check {contract}, the Java adapter"), &mut check(contract, JAVA), 0);
    }
    let cloudevents = ["--", "python3", "examples/python-cloudevents/adapter.py"];
    table.time("check cloudevents, the Python adapter", &mut check("cloudevents", &cloudevents), 0);
}

fn add_drivers(table: &mut Table) {
    let starter = ["--", "python3", "harness/templates/driver/driver.py", "{url}"];
    table.time("check delivery, the starter driver", &mut check("delivery", &starter), 0);
    let faulty = ["--", "python3", "tests/proof/delivery/driver/main.py", "{url}", "{work}"];
    table.time("check delivery, a driver that loses events", check("delivery", &faulty).arg("ignores-errors"), 1);
    let stuck = ["no-retries", "never-reconnects", "breaker-stays-open"];
    table.time("check delivery, a driver that never recovers", check("delivery", &faulty).args(stuck), 1);
}

/// The build is not timed. These rows use the repository's code, whichever binary the others use.
fn add_cargo(table: &mut Table, name: &str, arguments: &[&str]) {
    if table.wants(name) {
        Cost::of(cargo(arguments).arg("--no-run"));
        table.time(name, &mut cargo(arguments), 0);
    }
}

fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new("cargo");
    command.args(arguments).current_dir(REPOSITORY).env("SINKCHECK_SERVER", "local");
    // Cargo has set these for this benchmark. A build script that reads them would run again, and so would its crate's build.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    // The example then uses the dependencies that are already built.
    command.env("CARGO_TARGET_DIR", std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    command
}
