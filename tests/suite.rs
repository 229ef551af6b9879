//! The suite, run strictly on the references through the entry that users have: each scenario is a test.

use sinkcheck::{Check, ReportFormat, Subject};

/// These take most of the suite's time in a debug build. `relay`'s status file (PROC-2) takes 20 s, and nearly every fault of
/// `processing` is under RESUME-1.
const LONG: &str = "@sweep or @sizes or @long-life or @fuzz or @PROC-2 or @RESUME-1";

fn main() -> std::process::ExitCode {
    let check = Check::new(Subject::reference()).contract("all").strict();
    // The arguments are not parsed here, because this program is also started as the reference relay.
    if std::env::args().skip(1).any(|word| !word.starts_with('-') || word == "--include-ignored" || word == "--list") {
        return check.test_main();
    }
    eprintln!("not run without a filter or --include-ignored: the scenarios tagged {LONG}");
    let check = check.tags(&format!("not ({LONG})"));
    // `delivery` gives no verdict on a simulator that nobody has asked for, and a plain `cargo test` needs only Rust.
    if has_only_the_simulator() { check.server("sim") } else { check }.test_main()
}

fn has_only_the_simulator() -> bool {
    let report = Check::new(Subject::reference()).filter("cdc/tour").shard(1, 1000).run();
    let json = report.map(|report| report.render(ReportFormat::Json)).unwrap_or_default();
    serde_json::from_str::<serde_json::Value>(&json).is_ok_and(|report| report["server"]["kind"] == "sim")
}
