//! `--report`, for every command that has it.

use std::collections::HashSet;

use anyhow::ensure;

use super::inputs::Inputs;
use super::print;
use crate::report::{Destination, ReportData, ReportFormat};

/// Finds a bad path before the run, and not after it.
pub(super) fn prepare(destinations: &[Destination], inputs: &Inputs) -> anyhow::Result<()> {
    ensure!(!destinations.iter().any(Destination::lists_scenarios), "only check writes a list of known failures");
    prepare_for_check(destinations, inputs)
}

pub(super) fn prepare_for_check(destinations: &[Destination], inputs: &Inputs) -> anyhow::Result<()> {
    inputs.protect(destinations)?;
    let mut files = HashSet::new();
    for destination in destinations.iter().filter(|destination| !destination.is_stream()) {
        let file = destination.prepare()?;
        ensure!(files.insert(file.clone()), "two reports would be written to {}; give each its own", file.display());
    }
    Ok(())
}

pub(super) fn deliver(destinations: &[Destination], report: &ReportData, text: &str) -> anyhow::Result<()> {
    deliver_rendered(destinations, |format| format.render(report), text)
}

/// Writes the reports and prints `text`. Files go first, since the terminal may be gone, and one failed write does not
/// stop the others.
pub(super) fn deliver_rendered(
    destinations: &[Destination],
    render: impl Fn(ReportFormat) -> String,
    text: &str,
) -> anyhow::Result<()> {
    let write = |streams: bool| {
        let chosen = destinations.iter().filter(move |destination| destination.is_stream() == streams);
        chosen.filter_map(|destination| destination.write(&render(destination.format())).err().map(anyhow::Error::new))
    };
    let mut errors: Vec<_> = write(false).collect();
    if !destinations.iter().any(is_whole_output) {
        errors.extend(print(text).err());
    }
    errors.extend(write(true));
    let messages: Vec<_> = errors.iter().map(|error| format!("{error:#}")).collect();
    ensure!(messages.is_empty(), "{}", messages.join("\n"));
    Ok(())
}

/// After `--report json=/dev/stdout > report.json`, the file holds nothing but the report.
fn is_whole_output(destination: &Destination) -> bool {
    destination.is_redirected_output() && destination.path().metadata().is_ok_and(|about| about.len() == 0)
}
