//! What the proofs of `delivery` and `processing` share. Each judges a Python program, whose switches turn on its habits
//! and its bugs.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use sinkcheck::{Check, Report, ReportFormat, ScenarioResult, Subject};

use crate::parallel::in_parallel;

/// `python3` may be a version manager's script, which takes far longer to start than the program does.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    let output = Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
});

/// The program with its switches, and the placeholders that they need.
pub(crate) fn command<'a>(program: &'a str, switches: &[&'a str]) -> Vec<&'a str> {
    let mut command = [&[PYTHON.as_str(), "-S", program, "{url}", "{work}"], switches].concat();
    for switch in switches {
        match *switch {
            "sentinel" => command.extend(["nodes={nodes}", "service={service}", "db={db}", "password={password}"]),
            "cluster" => command.push("nodes={nodes}"),
            "tls" => command.push("ca={ca}"),
            _ => {}
        }
    }
    command
}

/// A check on the servers that the switches are for.
pub(crate) fn check(subject: Subject, contract: &str, switches: &[&str]) -> Check {
    let mut check = Check::new(subject).contract(contract).server("local");
    for switch in switches {
        match *switch {
            "sentinel" | "cluster" => check = check.topology(switch),
            "tls" => check = check.tls(),
            _ => {}
        }
    }
    check
}

pub(crate) fn count(report: &Report, name: &str) -> u64 {
    let json: Value = serde_json::from_str(&report.render(ReportFormat::Json)).unwrap();
    json["scenarios"][0]["events"][name].as_u64().unwrap()
}

pub(crate) fn name(result: &ScenarioResult) -> &str {
    result.id.rsplit('/').next().unwrap()
}

pub(crate) fn assert_all<T: Sync>(items: &[T], at_once: usize, judge: impl Fn(&T) -> Result<(), String> + Sync) {
    let wrong = in_parallel(items, at_once, |item| judge(item).err());
    assert!(wrong.is_empty(), "{} of {} were judged wrongly:\n{}", wrong.len(), items.len(), wrong.join("\n"));
}

pub(crate) fn rules(contract: &str) -> BTreeSet<&'static str> {
    let page = sinkcheck_reference::suite::rules(contract).unwrap();
    page.lines().filter_map(|line| line.strip_prefix("- **")?.split("**").next()).collect()
}

/// The last part of each scenario's id. The long run is left out, since it has no fault of its own.
pub(crate) fn scenarios(contract: &str) -> BTreeSet<String> {
    let mut scenarios = BTreeSet::new();
    for file in std::fs::read_dir(format!("{}/features/{contract}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let mut kept_id = None;
        for line in text.lines() {
            if let Some((_, id)) = line.split_once("@keep-id=") {
                kept_id = Some(id.to_owned());
            } else if let Some(title) = line.trim().strip_prefix("Scenario: ") {
                scenarios.insert(kept_id.take().unwrap_or(title.to_lowercase().replace(',', "").replace(' ', "-")));
            }
        }
    }
    scenarios.remove("random-faults");
    scenarios
}
