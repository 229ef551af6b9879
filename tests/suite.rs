//! The suite, run strictly on the references through the entry that users have: each scenario is a test.

use sinkcheck::{Check, Subject};

fn main() -> std::process::ExitCode {
    Check::new(Subject::reference()).contract("all").strict().test_main()
}
