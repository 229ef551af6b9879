//! `sinkcheck diff`: does a server hold what a file of changes says, or what another server holds?

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use sinkcheck_reference::connection::Endpoint;

use super::audit::server_info;
use super::encode::{open, print_notes, settings};
use super::inputs::Inputs;
use super::progress;
use crate::contracts;
use crate::report::{Destination, ReportData, ReportKind, SubjectInfo};
use crate::server::{ServerInfo, version_in};
use crate::tools::diff::{Diff, Expected, incomplete, summary};
use crate::tools::input::Keys;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The settings of ACTUAL's sink: a JSON object, alone or as the member `configuration` of another [default: infer the layout]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A key column for changes that name none, such as Debezium's; TABLE=COLUMN applies to one table
    #[arg(long = "key", value_name = "COLUMN")]
    keys: Vec<String>,
    /// Leave a field, a member of its JSON, a column or `transaction` out of the comparison; may be repeated
    #[arg(long, value_name = "FIELD[.MEMBER]...")]
    ignore: Vec<String>,
    /// Also write a report: json, junit, html or markdown; may be repeated
    #[arg(long, value_name = "FORMAT=PATH")]
    report: Vec<Destination>,
    /// A file of changes in any form that `encode` reads, - for standard input, or another server's URL
    expected: PathBuf,
    /// The server, or any node of a cluster: redis://... or rediss://...
    actual: String,
    /// The keys of the streams [default: every stream of either side]
    #[arg(value_name = "STREAM")]
    streams: Vec<String>,
}

/// Its name, and the side itself.
fn expected(argument: &Path, keys: &[String]) -> anyhow::Result<(String, Expected)> {
    if let Some(url) = argument.to_str().filter(|text| text.contains("://")) {
        let endpoint = Endpoint::from_url(url)?;
        return Ok((endpoint.to_string(), Expected::Server(endpoint)));
    }
    let (name, source) = open(Some(argument))?;
    Ok((name.clone(), Expected::File { name, source, keys: Keys::new(keys) }))
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let settings = settings(args.config.as_deref())?;
    let actual = Endpoint::from_url(&args.actual).context("ACTUAL, the second argument, must be a server")?;
    let (name, expected) = expected(&args.expected, &args.keys)?;
    super::reports::prepare(&args.report, &Inputs::new(args.config.as_deref()).with_changes(Some(&args.expected)))?;

    let registry = contracts::builtin();
    let contract = registry.named("cdc").context("the cdc contract is not built in")?;
    let subject = SubjectInfo { name: format!("{actual} against {name}"), version: String::new() };
    let server = ServerInfo { kind: "url".into(), version: version_in("") };
    let mut report = ReportData {
        command: ReportKind::Diff,
        ..ReportData::new(subject, server, std::slice::from_ref(contract), false)
    };
    if let Expected::Server(other) = &expected {
        let is_itself = (&other.host, other.port, other.database) == (&actual.host, actual.port, actual.database);
        report.warnings.extend(is_itself.then(|| "both sides are the same database, so this proves nothing".into()));
        report.warnings.extend((!args.keys.is_empty()).then(|| "--key was not used: it applies to a file".into()));
    }

    let start = Instant::now();
    let bar = progress::entries();
    let diff = Diff::new(settings, &args.ignore, &args.streams, bar.clone());
    // Single-threaded, so that a reply does not have to wake another thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(async {
        let signal = crate::system::runtime::stop_signal();
        let work = async {
            let results = diff.run(expected, &actual).await?;
            report.server.version = version_in(&server_info(&actual).await);
            Ok(results)
        };
        tokio::select! {
            _ = signal => Err("it was stopped before the end".to_owned()),
            ended = work => ended,
        }
    });
    bar.finish_and_clear();
    match ended {
        Ok(results) => {
            results.file.iter().for_each(|file| print_notes(&file.notes, file.changes));
            results.add_to(&mut report);
        }
        Err(cause) => report.scenarios.push(incomplete(cause)),
    }
    report.duration = start.elapsed();
    super::reports::deliver(&args.report, &report, &summary(&report))?;
    Ok(report.exit_status().into())
}
