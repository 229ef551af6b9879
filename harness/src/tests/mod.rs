//! Tests that need several layers at once.

mod circles;
mod features;
mod layers;
mod lint;

use std::fs;
use std::path::{Path, PathBuf};

/// The Rust files in a folder and below it, except those of tests.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs")).collect()
}
