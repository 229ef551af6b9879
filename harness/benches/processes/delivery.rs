//! The `delivery` contract: how a long run grows. `waits` times whole runs.

use crate::measure::{Cost, GROWTH_HEADER, print_growth, sinkcheck};

pub(crate) fn compare() {
    let check =
        |more: &[&str]| Cost::of(sinkcheck(&["check", "--contract", "delivery", "--server", "local"]).args(more));
    let long_run = |events| check(&["--long-run", events, "--seed", "1"]);
    println!("{GROWTH_HEADER}");
    print_growth(
        "`--long-run` on the reference, 100,000 and a million events",
        long_run("100000"),
        long_run("1000000"),
    );
}
