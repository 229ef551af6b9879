//! The rows of the data commands, on a small and a large file of each shape.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;

use tempfile::NamedTempFile;

use super::Table;
use super::inputs::{SHAPES, Shape};
use crate::measure::{Cost, drain, sinkcheck};
use crate::servers::Redis;

/// The large input has this many times the changes of the small one.
const GROWTH: usize = 100;
const GENERATED: usize = 1_000_000;
/// One change in so many is lost.
const LOSS_INTERVAL: usize = 15;

const ENCODE: &str = "encode";
const ENCODE_TO: &str = "encode --to";
const AUDIT: &str = "audit";
const DIFF_FILE: &str = "diff with a file";
const DIFF_SERVER: &str = "diff with a server";
const DIFF_LOSSES: &str = "diff with losses";
const COMMANDS: [&str; 6] = [ENCODE, ENCODE_TO, AUDIT, DIFF_FILE, DIFF_SERVER, DIFF_LOSSES];

pub(super) fn add_rows(table: &mut Table) {
    add_size(table, "small", GROWTH);
    add_size(table, "large", 1);
}

fn add_size(table: &mut Table, size: &str, divisor: usize) {
    let count = (GENERATED / divisor).to_string();
    let mut generate = sinkcheck(&["generate", "--seed", "27", "--count", &count]);
    table.time(&format!("generate, {size}: {count} changes"), &mut generate, 0);
    for shape in &SHAPES {
        let count = shape.large / divisor;
        let input = format!("{size}: {count} changes, {}", shape.name);
        if COMMANDS.iter().any(|command| table.wants(&row(command, &input))) {
            add_shape(table, &input, shape, count);
        }
    }
}

fn row(command: &str, input: &str) -> String {
    format!("{command}, {input}")
}

fn add_shape(table: &mut Table, input: &str, shape: &Shape, count: usize) {
    let file = write_changes(shape, count, 0..count);
    let path = file.path().to_string_lossy();
    let first = Redis::start(&[]);
    let second = Redis::start(&[]);
    table.time(&row(ENCODE, input), &mut sinkcheck(&["encode", "--key", "id", &path]), 0);
    if table.wants(&row(ENCODE_TO, input)) {
        table.time(&row(ENCODE_TO, input), &mut store(&file, &first), 0);
    } else {
        Cost::of(&mut store(&file, &first));
    }
    table.time(&row(AUDIT, input), &mut sinkcheck(&["audit", &first.url]), 0);
    table.time(&row(DIFF_FILE, input), &mut sinkcheck(&["diff", "--key", "id", &path, &first.url]), 0);
    if table.wants(&row(DIFF_SERVER, input)) {
        Cost::of(&mut store(&file, &second));
        table.time(&row(DIFF_SERVER, input), &mut sinkcheck(&["diff", &first.url, &second.url]), 0);
        assert_eq!(drain(&second), count as u64);
    }
    if table.wants(&row(DIFF_LOSSES, input)) {
        let kept = (0..count).filter(|number| number % LOSS_INTERVAL != LOSS_INTERVAL / 2);
        Cost::of(&mut store(&write_changes(shape, count, kept), &second));
        table.time(&row(DIFF_LOSSES, input), &mut sinkcheck(&["diff", "--key", "id", &path, &second.url]), 1);
    }
    assert_eq!(drain(&first), count as u64);
}

fn store(file: &NamedTempFile, redis: &Redis) -> Command {
    let mut command = sinkcheck(&["encode", "--key", "id", "--to", &redis.url]);
    command.arg(file.path());
    command
}

fn write_changes(shape: &Shape, count: usize, numbers: impl Iterator<Item = usize>) -> NamedTempFile {
    let file = NamedTempFile::new().expect("a temporary file");
    let mut out = BufWriter::new(File::create(&file).expect("the file can be written"));
    for number in numbers {
        writeln!(out, "{}", (shape.change)(number, count)).expect("room for the file");
    }
    out.flush().expect("room for the file");
    file
}
