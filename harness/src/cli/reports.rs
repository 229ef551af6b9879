//! `--report`, for every command that has it.

use std::collections::HashSet;

use anyhow::ensure;

use super::print;
use crate::report::{Destination, Report};

/// Finds a bad path before the run, and not after it.
pub(super) fn prepare(destinations: &[Destination]) -> anyhow::Result<()> {
    ensure!(!destinations.iter().any(Destination::lists_scenarios), "only check writes a list of known failures");
    prepare_for_check(destinations)
}

pub(super) fn prepare_for_check(destinations: &[Destination]) -> anyhow::Result<()> {
    let mut files = HashSet::new();
    for destination in destinations.iter().filter(|destination| !destination.is_stream()) {
        let file = destination.prepare()?;
        ensure!(files.insert(file.clone()), "two reports would be written to {}; give each its own", file.display());
    }
    Ok(())
}

/// Writes the reports and prints `text`. Files go first, since the terminal may be gone, and one failed write does not
/// stop the others.
pub(super) fn deliver(destinations: &[Destination], report: &Report, text: &str) -> anyhow::Result<()> {
    let write = |streams: bool| {
        let chosen = destinations.iter().filter(move |destination| destination.is_stream() == streams);
        chosen.filter_map(|destination| destination.write(report).err().map(anyhow::Error::new))
    };
    let mut errors: Vec<_> = write(false).collect();
    errors.extend(print(text).err());
    errors.extend(write(true));
    let messages: Vec<_> = errors.iter().map(|error| format!("{error:#}")).collect();
    ensure!(messages.is_empty(), "{}", messages.join("\n"));
    Ok(())
}
