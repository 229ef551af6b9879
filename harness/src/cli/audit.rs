//! `sinkcheck audit`: judge the entries that a sink has already written.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use sinkcheck_reference::cdc::DecodeError;
use sinkcheck_reference::connection::Endpoint;

use super::encode::settings;
use super::inputs::Inputs;
use super::note;
use crate::contracts;
use crate::model::escape::{printable, show_word};
use crate::model::redact::redact;
use crate::report::{Destination, ReportData, ReportKind, SubjectInfo};
use crate::server::{ServerInfo, version_in};
use crate::tools::audit::{Audit, Results};
use crate::tools::streams::Id;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The sink's settings: a JSON object, alone or as the member `configuration` of another [default: infer the layout]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Keep judging new entries and new streams, until Ctrl-C
    #[arg(long)]
    follow: bool,
    /// Also write a report: json, junit, html or markdown; may be repeated
    #[arg(long, value_name = "FORMAT=PATH")]
    report: Vec<Destination>,
    /// The server, or any node of a cluster: redis://... or rediss://...
    url: String,
    /// The keys of the streams [default: every stream that holds this contract's entries]
    #[arg(value_name = "STREAM")]
    streams: Vec<String>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (settings, endpoint) = (settings(args.config.as_deref())?, Endpoint::from_url(&args.url)?);
    super::reports::prepare(&args.report, &Inputs::new(args.config.as_deref()))?;
    let start = Instant::now();
    // Single-threaded, so that a reply does not have to wake another thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut audit = runtime.block_on(Audit::connect(&endpoint, settings.as_ref(), &args.streams))?;
    let subject = SubjectInfo { name: format!("the sink of {endpoint}"), version: String::new() };
    let server = ServerInfo { kind: "url".into(), version: version_in(&runtime.block_on(server_info(&endpoint))) };
    let registry = contracts::builtin();
    let contract = registry.named("cdc").context("the cdc contract is not built in")?;
    let report = ReportData {
        command: ReportKind::Audit,
        ..ReportData::new(subject, server, std::slice::from_ref(contract), false)
    };
    let mut results =
        Results::new(report, contract.clone(), settings.is_none(), !args.report.is_empty(), args.streams.len());
    runtime.block_on(async {
        let signal = crate::system::runtime::stop_signal();
        let work = async {
            if args.follow { follow(&mut audit, &endpoint).await } else { audit.read_once(&mut results).await }
        };
        tokio::select! {
            _ = signal => {}
            () = work => {}
        }
    });
    audit.finish(&mut results);
    let (mut report, text) = results.finish();
    report.duration = start.elapsed();
    super::reports::deliver(&args.report, &report, &text)?;
    Ok(report.exit_status().into())
}

/// The reply to `INFO server`. It is empty if the user may not run that command.
pub(super) async fn server_info(endpoint: &Endpoint) -> String {
    let Ok(mut connection) = endpoint.connect().await else { return String::new() };
    connection.call(redis::cmd("INFO").arg("server")).await.unwrap_or_default()
}

/// Runs until nothing more can be read, or standard output is closed.
async fn follow(audit: &mut Audit, endpoint: &Endpoint) {
    let closed = tokio::sync::Notify::new();
    note(&format!("following {endpoint}; Ctrl-C ends it with a summary"));
    let mut print_error = |stream: &[u8], id: Id, error: &DecodeError| {
        let line = format!("{} {id} {}", show_word(stream), printable(&error.to_string()));
        if writeln!(io::stdout(), "{}", redact(&line)).is_err() {
            closed.notify_one();
        }
    };
    tokio::select! {
        () = audit.follow(&mut print_error) => {}
        () = closed.notified() => {}
    }
}
