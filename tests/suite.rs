//! The suite, run strictly on the references through the entry that users have: each scenario is a test.

use sinkcheck::{Check, Subject};

/// These take half of the suite's time in a debug build.
const LONG: &str = "@sweep or @sizes or @long-life or @fuzz";

fn main() -> std::process::ExitCode {
    let check = Check::new(Subject::reference()).contract("all").strict();
    // The arguments are not parsed here, because this program is also started as the reference relay.
    if std::env::args().skip(1).any(|word| !word.starts_with('-') || word == "--include-ignored" || word == "--list") {
        return check.test_main();
    }
    eprintln!("not run without a filter or --include-ignored: the scenarios tagged {LONG}");
    check.tags(&format!("not ({LONG})")).test_main()
}
