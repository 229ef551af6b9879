//! `sinkcheck compare`: runs side by side, from their JSON reports.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use super::inputs::Inputs;
use super::reports;
use crate::report::{Comparison, Destination, Run};
use crate::system::files::read_text;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The JSON reports of runs of delivery or processing, in the order in which to show them
    #[arg(value_name = "REPORT.json", required = true)]
    runs: Vec<PathBuf>,
    /// Also write the comparison to a file, as markdown or html. Several add up
    #[arg(long = "report", value_name = "FORMAT=PATH")]
    reports: Vec<Destination>,
}

pub(super) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let has_known_formats = args.reports.iter().all(|report| Comparison::FORMATS.contains(&report.format()));
    ensure!(has_known_formats, "compare writes only the formats markdown and html");
    let mut runs = Vec::new();
    for path in &args.runs {
        let text = read_text(path).map_err(anyhow::Error::msg)?;
        runs.push(Run::read(path, &text).map_err(anyhow::Error::msg)?);
    }
    let comparison = Comparison::of(runs).map_err(anyhow::Error::msg)?;
    reports::prepare(&args.reports, &Inputs::of_compare(&args.runs))?;
    reports::deliver_rendered(&args.reports, |format| comparison.render(format), &comparison.text())?;
    Ok(ExitCode::SUCCESS)
}
