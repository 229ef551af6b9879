//! `sinkcheck generate`: sample changes, printed or appended to a server.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use serde::Serialize;
use sinkcheck_reference::cdc::{Change, EncodeError, Entity, Settings};
use sinkcheck_reference::connection::Endpoint;

use super::encode::{changes_were, settings};
use super::note;
use crate::generate::Workload;
use crate::output::{Destination, OutputError, deliver};
use crate::text::printable;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The settings of the entries that --to appends: a JSON `configuration` object, bare or wrapped
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The same seed and count give the same changes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many changes to make
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// Append their entries to this server or cluster, in place of printing the changes
    #[arg(long, value_name = "URL")]
    to: Option<String>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (settings, workload) = (settings(args.config.as_deref())?, Workload::new(args.seed, args.count));
    if let Some(url) = &args.to {
        return append(workload, settings.unwrap_or_default(), Endpoint::from_url(url)?);
    }
    if settings.is_some() {
        note("note: settings shape entries, not changes; give --config to `sinkcheck encode`, or add --to");
    }
    match print(workload) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write to standard output"),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn print(mut workload: Workload) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        entity: &'a Entity,
        changes: Vec<Change>,
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    while let Some((entity, changes)) = workload.next_write() {
        serde_json::to_writer(&mut out, &Line { entity, changes })?;
        out.write_all(b"\n")?;
    }
    out.flush()
}

fn append(mut workload: Workload, settings: Settings, endpoint: Endpoint) -> anyhow::Result<ExitCode> {
    let delivered = deliver(settings, Destination::Server(endpoint.clone()), move |outlet| {
        while let Some((entity, changes)) = workload.next_write() {
            changes.iter().try_for_each(|change| outlet.put(entity, change))?;
        }
        Ok::<(), EncodeError>(())
    });
    match delivered {
        Ok((Ok(()), stored)) => note(&format!("{} stored at {endpoint}", changes_were(stored))),
        Ok((Err(refusal), stored)) => bail!("{refusal}\n{} stored", changes_were(stored)),
        Err(OutputError::Append { stored, cause }) => {
            bail!("change {}: {}\n{} stored before it", stored + 1, printable(&cause), changes_were(stored))
        }
        Err(error) => bail!("{}", printable(&error.to_string())),
    }
    Ok(ExitCode::SUCCESS)
}
