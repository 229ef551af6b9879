//! `diff` on sides that are the same, on sides that differ, and at ten times the size.
//!
//! With `SINKCHECK_BASELINE` set to another `sinkcheck` binary, that one runs beside it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;

use tempfile::NamedTempFile;

use crate::measure::{Cost, GROWTH_HEADER, config, drain, print_growth, sinkcheck};
use crate::servers::Redis;

const ENTRIES: u64 = 1_000_000;

pub(crate) fn compare() {
    let old = Redis::start(&[]);
    let new = Redis::start(&[]);
    let file = NamedTempFile::new().expect("a temporary file");
    let path = file.path().to_string_lossy();
    let sides = [("a file", &*path), ("a server", &*old.url)];
    println!("| A million entries | Binary | Time | Processor time | Peak memory |\n|---|---|---|---|---|");

    print_changes(&file, ENTRIES);
    let mut small = Vec::new();
    for layout in ["JSON", "FLAT"] {
        fill(&old, layout, ENTRIES, 0);
        fill(&new, layout, ENTRIES, 0);
        small = Vec::from(sides.map(|(name, side)| measure(&format!("`{layout}`, {name}"), [side, &new.url], 0)));
        assert_eq!([drain(&old), drain(&new)], [ENTRIES; 2]);
    }

    fill(&old, "FLAT", ENTRIES, 0);
    fill(&new, "FLAT", ENTRIES, 1);
    measure("Servers that differ in nearly all", [&old.url, &new.url], 1);
    assert_eq!([drain(&old), drain(&new)], [ENTRIES; 2]);

    print_toggles(&file, (0..ENTRIES).filter(|number| number % 100 != 50));
    Cost::of(&mut sinkcheck(&["encode", "--to", &new.url, &path]));
    print_toggles(&file, 0..ENTRIES);
    measure("One row with two values, and a loss in 100", [&path, &new.url], 1);
    drain(&new);

    print_changes(&file, 10 * ENTRIES);
    fill(&old, "FLAT", 10 * ENTRIES, 0);
    fill(&new, "FLAT", 10 * ENTRIES, 0);
    println!("{GROWTH_HEADER}");
    for ((name, side), small) in sides.into_iter().zip(small) {
        let large = Cost::of(&mut sinkcheck(&["diff", side, &new.url]));
        print_growth(&format!("`diff` with {name}, one and ten million entries"), small, large);
        if let Some((small, large)) = small.processor.zip(large.processor) {
            println!("| Its processor time | {small:.2} s, {large:.2} s | {:.1}x | |", large / small);
        }
    }
}

fn fill(redis: &Redis, layout: &str, count: u64, seed: u64) {
    let (_file, config) = config(&format!(r#"{{"payloadLayout":"{layout}"}}"#));
    let mut generate = sinkcheck(&["generate", "--config", &config, "--to", &redis.url]);
    Cost::of(generate.args(["--count", &count.to_string(), "--seed", &seed.to_string()]));
}

fn print_changes(file: &NamedTempFile, count: u64) {
    let changes = File::create(file).expect("the file can be written");
    assert!(
        sinkcheck(&["generate", "--count", &count.to_string()]).stdout(changes).status().is_ok_and(|end| end.success())
    );
}

fn print_toggles(file: &NamedTempFile, numbers: impl Iterator<Item = u64>) {
    let mut out = BufWriter::new(File::create(file).expect("the file can be written"));
    for number in numbers {
        let line = format!(r#"{{"table":"t","keys":["id"],"op":"update","after":{{"id":1,"v":{}}}}}"#, number % 2);
        writeln!(out, "{line}").expect("the file can be written");
    }
    out.flush().expect("the file can be written");
}

/// Prints a row for each binary, and returns the cost of this one. Each run must end with `status`.
fn measure(work: &str, sides: [&str; 2], status: i32) -> Cost {
    let Some(baseline) = std::env::var_os("SINKCHECK_BASELINE") else {
        let [cost] = Cost::best(|| [Cost::with_status(sinkcheck(&["diff"]).args(sides), status)]);
        print_row(work, "this", cost);
        return cost;
    };
    let [cost, other] = Cost::best(|| {
        [sinkcheck(&[]), Command::new(&baseline)]
            .map(|mut binary| Cost::with_status(binary.arg("diff").args(sides), status))
    });
    print_row(work, "this", cost);
    print_row(work, "baseline", other);
    cost
}

fn print_row(work: &str, binary: &str, cost: Cost) {
    println!("| {work} | {binary} | {:.2} s | {} | {} |", cost.seconds, cost.processor_time(), cost.memory());
}
