//! `sinkcheck generate`: sample changes, printed or appended to a server.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use serde::Serialize;
use sinkcheck_reference::cdc::{Change, Entity, Settings};
use sinkcheck_reference::connection::Endpoint;

use super::encode::{changes_were, ended_early, how_to_resume, note_large_skip, settings};
use super::inputs::Inputs;
use super::note;
use crate::tools::generate::Workload;
use crate::tools::output::{Destination, OutputError, deliver};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The settings of the entries that --to appends: a JSON object, alone or as the member `configuration` of another
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The same seed and count give the same changes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many changes to make
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// Append their entries to this server or cluster, instead of printing the changes
    #[arg(long, value_name = "URL")]
    to: Option<String>,
    /// Leave out the first N changes, to resume a run that ended early
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    Inputs::new(args.config.as_deref()).protect(&[])?;
    let (settings, workload, skip) =
        (settings(args.config.as_deref())?, Workload::new(args.seed, args.count), args.skip);
    note_large_skip(skip, args.count);
    if let Some(url) = &args.to {
        return append(workload, skip, settings.unwrap_or_default(), Endpoint::from_url(url)?);
    }
    if settings.is_some() {
        note("note: settings affect entries, not changes; give --config to `sinkcheck encode`, or add --to");
    }
    print(workload, skip).map_or_else(|error| ended_early(OutputError::Stdout(error), skip), |()| Ok(ExitCode::SUCCESS))
}

/// Visits each write, without the first `skip` changes.
fn each_write<E>(
    mut workload: Workload,
    mut skip: u64,
    mut visit: impl FnMut(&Entity, &[Change]) -> Result<(), E>,
) -> Result<(), E> {
    while let Some((entity, changes)) = workload.next_write() {
        let skipped = skip.min(changes.len() as u64);
        skip -= skipped;
        if let rest @ [_, ..] = &changes[skipped as usize..] {
            visit(entity, rest)?;
        }
    }
    Ok(())
}

fn print(workload: Workload, skip: u64) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'a> {
        entity: &'a Entity,
        changes: &'a [Change],
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    each_write(workload, skip, |entity, changes| {
        serde_json::to_writer(&mut out, &Line { entity, changes })?;
        out.write_all(b"\n")
    })?;
    out.flush()
}

fn append(workload: Workload, skip: u64, settings: Settings, endpoint: Endpoint) -> anyhow::Result<ExitCode> {
    let delivered = deliver(settings, Destination::Server(endpoint.clone()), note, move |writer| {
        each_write(workload, skip, |entity, changes| changes.iter().try_for_each(|change| writer.put(entity, change)))
    });
    match delivered {
        Ok((Ok(()), stored)) => note(&format!("{} stored at {endpoint}", changes_were(stored))),
        Ok((Err(refusal), stored)) => bail!("{refusal}\n{}", how_to_resume(stored, skip)),
        Err(error) => return ended_early(error, skip),
    }
    Ok(ExitCode::SUCCESS)
}
