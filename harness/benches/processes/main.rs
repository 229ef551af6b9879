//! Compares whole processes with their baselines, as ratios from one run: `cargo bench --bench processes -- [NAME]...`.
//!
//! The name `waits` prints the table of `scripts/time-verdicts` instead. `SINKCHECK` names another binary to measure.

mod audit;
mod delivery;
mod diff;
mod encode;
mod encoder;
mod measure;
mod relay;
#[path = "../../../tests/support/servers.rs"]
mod servers;
mod simulator;
mod suite;
mod waits;

const COMPARISONS: &[(&str, fn())] = &[
    ("encode", encode::compare),
    ("encoder", encoder::compare),
    ("audit", audit::compare),
    ("diff", diff::compare),
    ("delivery", delivery::compare),
    ("relay", relay::compare),
    ("simulator", simulator::compare),
    ("suite", suite::compare),
];

fn main() {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag and unoptimised.
    if !flags.iter().any(|flag| flag == "--bench") {
        return;
    }
    if names == ["waits"] {
        return waits::print();
    }
    let known: Vec<_> = COMPARISONS.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!("there is no comparison {unknown:?}; there are: {}", known.join(", "));
        std::process::exit(2);
    }
    for (name, compare) in COMPARISONS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            println!("## {name}\n");
            compare();
            println!();
        }
    }
}
