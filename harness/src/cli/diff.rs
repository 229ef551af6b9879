//! `sinkcheck diff`: does a server hold what a file of changes says, or what another server holds?

use std::io::Read;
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
use crate::report::{Destination, Report, SubjectInfo};
use crate::server::{ServerInfo, version_in};
use crate::tools::diff::{Diff, incomplete, summary};
use crate::tools::input::Keys;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The settings of ACTUAL's sink: a JSON `configuration` object, bare or wrapped [default: infer the layout]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A key column for changes that name none, such as Debezium's; TABLE=COLUMN applies to one table
    #[arg(long = "key", value_name = "COLUMN")]
    keys: Vec<String>,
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

enum Expected {
    File(Box<dyn Read + Send>),
    Server(Endpoint),
}

/// Its name, and the side itself.
fn expected(argument: &Path) -> anyhow::Result<(String, Expected)> {
    match argument.to_str().filter(|text| text.contains("://")) {
        Some(url) => Ok(Endpoint::from_url(url).map(|endpoint| (endpoint.to_string(), Expected::Server(endpoint)))?),
        None => open(Some(argument)).map(|(name, source)| (name, Expected::File(source))),
    }
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let settings = settings(args.config.as_deref())?;
    let actual = Endpoint::from_url(&args.actual).context("ACTUAL, the second argument, must be a server")?;
    let (name, expected) = expected(&args.expected)?;
    super::reports::prepare(&args.report, &Inputs::new(args.config.as_deref()).with_changes(Some(&args.expected)))?;

    let registry = contracts::builtin();
    let contract = registry.named("cdc").context("the cdc contract is not built in")?;
    let subject = SubjectInfo { name: format!("{actual} against {name}"), version: String::new() };
    let server = ServerInfo { kind: "url".into(), version: version_in("") };
    let mut report = Report { command: "diff", ..Report::new(subject, server, std::slice::from_ref(contract), false) };
    if let Expected::Server(other) = &expected {
        let is_itself = (&other.host, other.port, other.database) == (&actual.host, actual.port, actual.database);
        report.warnings.extend(is_itself.then(|| "both sides are the same database, so this proves nothing".into()));
        report.warnings.extend((!args.keys.is_empty()).then(|| "--key was not used: it applies to a file".into()));
    }

    let (start, bar) = (Instant::now(), progress::entries());
    // Single-threaded, so that a reply does not have to wake another thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (mut diff, mut notes) = (None, None);
    let ended = runtime.block_on(async {
        let signal = crate::system::runtime::stop_signal();
        let work = async {
            let diff = diff.insert(Diff::connect(&actual, settings, &args.streams, bar.clone()).await?);
            report.server.version = version_in(&server_info(&actual).await);
            match expected {
                Expected::Server(endpoint) => diff.with_server(&endpoint).await,
                Expected::File(source) => {
                    let read = diff.with_file(source, Keys::new(&args.keys)).await;
                    read.map(|read| notes = Some(read)).map_err(|cause| format!("{name}: {cause}"))
                }
            }
        };
        tokio::select! {
            _ = signal => Err("it was stopped before the end".to_owned()),
            ended = work => ended,
        }
    });
    bar.finish_and_clear();
    notes.inspect(|(notes, changes)| print_notes(notes, *changes));
    diff.into_iter().for_each(|diff| diff.finish(&mut report));
    report.scenarios.extend(ended.err().map(incomplete));
    report.duration = start.elapsed();
    super::reports::deliver(&args.report, &report, &summary(&report))?;
    Ok(report.exit_status().into())
}
