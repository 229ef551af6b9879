//! The suite, run strictly on the references through the entry that users have: each scenario is a test.

use libtest_mimic::Arguments;
use sinkcheck::{Check, Subject};

/// These take half of the suite's time in a debug build.
const LONG: &str = "@sweep or @sizes or @long-life or @fuzz";

fn main() -> std::process::ExitCode {
    let (check, args) = (Check::new(Subject::reference()).contract("all").strict(), Arguments::from_args());
    if args.include_ignored || args.list || args.filter.is_some() {
        return check.test_main();
    }
    eprintln!("not run without a filter or --include-ignored: the scenarios tagged {LONG}");
    check.tags(&format!("not ({LONG})")).test_main()
}
