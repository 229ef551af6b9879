//! The `cdc` suite on servers that are reused, compared with a run for each scenario, which starts its own.

use std::process::Command;
use std::time::Instant;

use serde_json::Value;

use crate::measure::{Cost, GROWTH_HEADER, print_growth, sinkcheck};

const JOBS: usize = 4;
/// A scenario that takes longer than this waits on a clock or a timeout.
const QUICK_SECONDS: f64 = 0.1;

fn check(ids: &[&str]) -> Command {
    let mut command = sinkcheck(&["check", "--server", "local", "--jobs", &JOBS.to_string()]);
    command.args(ids.iter().flat_map(|id| ["--filter", id]));
    command
}

pub(crate) fn compare() {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let json = format!("json={}", file.path().display());
    let [whole] = Cost::best(|| [Cost::of(&mut sinkcheck(&["check", "--server", "local", "--report", &json]))]);
    // The run replaces the file, so it is read by its path.
    let text = std::fs::read(file.path()).expect("the report is there");
    let report: Value = serde_json::from_slice(&text).expect("it is JSON");
    let scenarios = report["scenarios"].as_array().expect("it lists scenarios");
    let quick = scenarios.iter().filter(|scenario| scenario["seconds"].as_f64() < Some(QUICK_SECONDS));
    let ids = quick.filter_map(|scenario| scenario["id"].as_str());
    let ids: Vec<_> = ids.filter(|id| !id.starts_with("cdc/cluster/")).collect();

    let [together] = Cost::best(|| [Cost::of(&mut check(&ids))]);
    let start = Instant::now();
    std::thread::scope(|scope| {
        for share in ids.chunks(ids.len().div_ceil(JOBS)) {
            scope.spawn(move || {
                for id in share {
                    Cost::of(&mut check(&[id]));
                }
            });
        }
    });
    let apart = start.elapsed().as_secs_f64();

    println!("| Scenarios | One run | A run and a server for each | Ratio |\n|---|---|---|---|");
    let ratio = apart / together.seconds;
    println!("| {} that wait on nothing | {:.2} s | {apart:.1} s | {ratio:.1}x |", ids.len(), together.seconds);
    println!("| All {}, with timeouts and the cluster | {:.2} s | | |", scenarios.len(), whole.seconds);

    let fuzz = |cases| Cost::of(&mut sinkcheck(&["fuzz", "--server", "local", "--seed", "1", "--cases", cases]));
    println!("{GROWTH_HEADER}");
    print_growth("`fuzz`, 1,000 and 10,000 cases", fuzz("1000"), fuzz("10000"));
}
