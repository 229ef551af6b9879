//! `sinkcheck encode`: changes in, entries out.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use sinkcheck_reference::cdc::{EncodeError, Settings};
use sinkcheck_reference::connection::Endpoint;

use super::note;
use crate::input::{self, Keys, Remarks};
use crate::output::{Destination, Format, OutputError, deliver};
use crate::text::{count, excerpt, printable};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The settings: a JSON `configuration` object, bare or wrapped
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A key column, for changes that name none, as Debezium's; TABLE=COLUMN for one table alone
    #[arg(long = "key", value_name = "COLUMN")]
    keys: Vec<String>,
    /// How to print the entries
    #[arg(long, value_enum, default_value = "text", ignore_case = true, conflicts_with = "to")]
    format: Format,
    /// Append the entries to this server or cluster: redis://... or rediss://...
    #[arg(long, value_name = "URL")]
    to: Option<String>,
    /// Leave out the first N changes, to resume after an error
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// The changes, as JSON Lines, one array or pretty-printed documents [default: standard input]
    file: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let settings = settings(args.config.as_deref())?.unwrap_or_default();
    let (name, source) = open(args.file.as_deref())?;
    let endpoint = args.to.as_deref().map(Endpoint::from_url).transpose()?;
    let destination = endpoint.clone().map_or(Destination::Stdout(args.format), Destination::Server);
    let (keys, skip) = (Keys::new(&args.keys), args.skip);
    let delivered = deliver(settings, destination, move |outlet| {
        let mut to_skip = skip;
        input::read(source, &keys, &mut |entity, change| match to_skip.checked_sub(1) {
            Some(fewer) => {
                to_skip = fewer;
                Ok(())
            }
            None => outlet.put(entity, change).map_err(refusal),
        })
    });
    let resume = |stored: u64| format!("{} stored; resume with --skip {}", changes_were(stored), skip + stored);
    match delivered {
        Ok((Ok(remarks), stored)) => {
            remark(&remarks);
            endpoint.inspect(|endpoint| note(&format!("{} stored at {endpoint}", changes_were(stored))));
            Ok(ExitCode::SUCCESS)
        }
        Ok((Err(error), stored)) if endpoint.is_some() => bail!("{name}: {error}\n{}", resume(stored)),
        Ok((Err(error), _)) => bail!("{name}: {error}"),
        Err(OutputError::Stdout(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(ExitCode::SUCCESS),
        Err(OutputError::Append { stored, cause }) => {
            let (number, cause) = (skip + stored + 1, printable(&cause));
            bail!("change {number}: {cause}\n{} (later changes of its batch may then repeat)", resume(stored))
        }
        Err(error) => bail!("{}", printable(&error.to_string())),
    }
}

/// What `--config` says, if it is given.
pub(super) fn settings(config: Option<&Path>) -> anyhow::Result<Option<Settings>> {
    config.map(input::config::read).transpose().map_err(anyhow::Error::msg)
}

pub(super) fn changes_were(number: u64) -> String {
    count(number as usize, "change was", "changes were")
}

fn open(file: Option<&Path>) -> anyhow::Result<(String, Box<dyn Read + Send>)> {
    let Some(path) = file.filter(|path| *path != Path::new("-")) else {
        if io::stdin().is_terminal() {
            note("reading changes from standard input");
        }
        return Ok(("standard input".into(), Box::new(io::stdin())));
    };
    let name = printable(&path.to_string_lossy()).into_owned();
    let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
    Ok((name, Box::new(file)))
}

fn refusal(error: EncodeError) -> String {
    match error {
        EncodeError::MetadataCollision(_) => format!("{error} in the file of --config, or use the JSON payloadLayout"),
        _ => error.to_string(),
    }
}

fn remark(remarks: &Remarks) {
    let skipped: Vec<_> =
        remarks.skipped.iter().map(|(kind, number)| count(*number, kind, &format!("{kind}s"))).collect();
    if !skipped.is_empty() {
        note(&format!("skipped {}", skipped.join(", ")));
    }
    if let Some(table) = &remarks.keyless {
        note(&format!("note: the entries of \"{}\" have no key; name its key columns with --key", excerpt(table, 80)));
    }
}
