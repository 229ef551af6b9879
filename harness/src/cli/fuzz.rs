//! `sinkcheck fuzz`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use super::check::SubjectArgs;
use super::inputs::Inputs;
use super::progress::Bar;
use super::{note, print};
use crate::model::escape::{excerpt, printable};
use crate::model::wording::count;
use crate::report::text;
use crate::run::Options;
use crate::suite::select::{Criteria, Shard};
use crate::system::runtime::{self, SignalGuard};
use crate::tools::fuzz::{Finding, Fuzz, Summary};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The same seed gives the same cases [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many cases to run, over all shards
    #[arg(long, value_name = "N", default_value = "1000", value_parser = clap::value_parser!(u32).range(1..=1_000_000_000))]
    cases: u32,
    /// Where a failure is written, as a suite for `check --suite`
    #[arg(long, value_name = "DIR", default_value = "fuzz-failures")]
    out: PathBuf,
    /// Also generate what the contract leaves open, and require the reference's choice
    #[arg(long)]
    strict: bool,
    /// Only the Kth of N equal parts, to split a run across machines
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Print the cases as a feature file, and run nothing
    #[arg(long, conflicts_with_all = ["command", "out"])]
    print: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(there) = args.out.ancestors().find(|path| path.exists()) {
        ensure!(there.is_dir(), "bad --out: {} is not a folder", there.display());
    }
    let criteria = Criteria { strict: args.strict, shard: args.shard, ..Criteria::default() };
    let fuzz = Fuzz {
        options: Options { criteria, ..args.subject.options() },
        seed: args.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        cases: args.cases as usize,
        out: args.out,
    };
    fuzz.options.use_dockers_engine();
    Inputs::of_check(&fuzz.options).protect(&[])?;
    note(&format!("seed: {}", fuzz.seed));
    if args.print {
        return print(&fuzz.as_feature()?).map(|()| ExitCode::SUCCESS);
    }
    // Held until the results are printed, so that an interrupted run keeps them.
    let _guard = SignalGuard::new();
    let summary = runtime::block_on(async || fuzz.run(&mut Bar::default()).await)?;
    print(&show(&summary, fuzz.seed))?;
    Ok(summary.exit_status().into())
}

fn show(summary: &Summary, seed: u64) -> String {
    let Summary { report, passed, unsupported, redrawn, finding, error } = summary;
    let mut out = String::new();
    for result in error.iter().chain(finding.iter().map(|finding| &finding.result)) {
        let _ = writeln!(out, "{}", text::details(result));
    }
    if let Some(finding) = finding {
        show_finding(&mut out, finding);
    }
    for (reason, number) in unsupported {
        let _ = writeln!(out, "unsupported: {}: {}", count(*number, "case", "cases"), printable(reason));
    }
    out += &text::remarks(report);

    let _ = write!(out, "seed {seed}: {passed} passed");
    if let Some(finding) = finding {
        let _ = write!(out, ", case {} is the first that failed", finding.number);
    }
    for (number, what) in [(unsupported.values().sum(), "unsupported"), (report.not_run, "not run")] {
        if number > 0 {
            let _ = write!(out, ", {number} {what}");
        }
    }
    let _ = write!(out, " in {:.1} s", report.duration.as_secs_f64());
    if *redrawn > 0 {
        let _ = write!(
            out,
            " ({} replaced, because the contract leaves their result open)",
            count(*redrawn, "generated case", "generated cases")
        );
    }
    format!("{out}\n{}\n", text::styled_verdict(report, summary.exit_status()))
}

fn show_finding(out: &mut String, finding: &Finding) {
    const MAX_LINES: usize = 60;
    let _ = writeln!(out, "The case, after {} of shrinking:\n", count(finding.steps, "step", "steps"));
    // What could not be saved is shown whole, so that it is not lost.
    let (most_lines, width) = if finding.saved.is_some() { (MAX_LINES, 200) } else { (usize::MAX, usize::MAX) };
    for line in finding.feature.lines().skip_while(|line| !line.contains('@')).take(most_lines) {
        let _ = writeln!(out, "{}", excerpt(line, width));
    }
    out.push('\n');
    for path in finding.saved.iter().flatten() {
        let _ = writeln!(out, "wrote {}", printable(&path.display().to_string()));
    }
}
