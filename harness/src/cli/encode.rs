//! `sinkcheck encode`: changes in, entries out.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use sinkcheck_reference::cdc::{EncodeError, Settings};
use sinkcheck_reference::connection::Endpoint;

use super::inputs::Inputs;
use super::note;
use crate::model::escape::{excerpt, printable, show_word};
use crate::model::wording::count;
use crate::tools::input::{self, Keys, Notes};
use crate::tools::output::{Cause, Destination, Format, OutputError, Stopped, deliver};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The settings: a JSON object, alone or as the member `configuration` of another
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A key column for changes that name none, such as Debezium's; TABLE=COLUMN applies to one table
    #[arg(long = "key", value_name = "COLUMN")]
    keys: Vec<String>,
    /// How to print the entries
    #[arg(long, value_enum, default_value = "text", ignore_case = true, conflicts_with = "to")]
    format: Format,
    /// Append the entries to this server or cluster: redis://... or rediss://...
    #[arg(long, value_name = "URL")]
    to: Option<String>,
    /// Leave out the first N changes, to resume a run that ended early
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// The changes: sinkcheck's, Debezium's or wal2json's JSON, or a dump of a Kafka topic [default: standard input]
    file: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    Inputs::new(args.config.as_deref()).with_changes(args.file.as_deref()).protect(&[])?;
    let settings = settings(args.config.as_deref())?.unwrap_or_default();
    let (name, source) = open(args.file.as_deref())?;
    let endpoint = args.to.as_deref().map(Endpoint::from_url).transpose()?;
    let destination = endpoint.clone().map_or(Destination::Stdout(args.format), Destination::Server);
    let (keys, skip) = (Keys::new(&args.keys), args.skip);
    let delivered = deliver(settings, destination, note, move |writer| {
        let mut seen = 0;
        let read = input::read(source, &keys, &mut |entity, change| {
            seen += 1;
            if seen > skip { writer.put(entity, change).map_err(refusal) } else { Ok(()) }
        });
        read.map(|notes| (notes, seen))
    });
    match delivered {
        Ok((Ok((notes, seen)), stored)) => {
            print_notes(&notes, seen);
            note_large_skip(skip, seen);
            endpoint.inspect(|endpoint| note(&format!("{} stored at {endpoint}", changes_were(stored))));
            Ok(ExitCode::SUCCESS)
        }
        Ok((Err(error), stored)) if endpoint.is_some() => bail!("{name}: {error}\n{}", how_to_resume(stored, skip)),
        Ok((Err(error), _)) => bail!("{name}: {error}"),
        Err(error) => ended_early(error, skip),
    }
}

/// Says why not every entry was written and, for a server, how many were.
pub(super) fn ended_early(error: OutputError, skip: u64) -> anyhow::Result<ExitCode> {
    let Stopped { stored, may_repeat, cause } = match error {
        OutputError::Stdout(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(ExitCode::SUCCESS),
        OutputError::Stdout(error) => bail!("cannot write to standard output: {error}"),
        OutputError::Start(error) => bail!("cannot start: {error}"),
        OutputError::Server(stopped) => stopped,
    };
    let caveat = if may_repeat { " (later changes of its batch may then repeat)" } else { "" };
    let resume = how_to_resume(stored, skip) + caveat;
    match cause {
        Cause::Connect(cause) => bail!("{}\n{resume}", printable(&cause)),
        Cause::Append(cause) => bail!("change {}: {}\n{resume}", skip + stored + 1, printable(&cause)),
        Cause::Signal(status) => {
            note(&format!("interrupted\n{resume}"));
            Ok(ExitCode::from(status as u8))
        }
    }
}

pub(super) fn how_to_resume(stored: u64, skip: u64) -> String {
    format!("{} stored; resume with --skip {}", changes_were(stored), skip + stored)
}

pub(super) fn note_large_skip(skip: u64, changes: u64) {
    if skip > changes {
        note(&format!("note: --skip is {skip}, but only {} there", changes_were(changes)));
    }
}

/// The settings from `--config`, if it is given.
pub(super) fn settings(config: Option<&Path>) -> anyhow::Result<Option<Settings>> {
    config.map(input::config::read).transpose().map_err(anyhow::Error::msg)
}

pub(super) fn changes_were(number: u64) -> String {
    count(number as usize, "change was", "changes were")
}

pub(super) fn open(file: Option<&Path>) -> anyhow::Result<(String, Box<dyn Read + Send>)> {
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

pub(super) fn print_notes(notes: &Notes, changes: u64) {
    let skipped: Vec<_> =
        notes.skipped.iter().map(|(kind, number)| count(*number, kind, &format!("{kind}s"))).collect();
    if !skipped.is_empty() {
        note(&format!("skipped {}", skipped.join(", ")));
    }
    if skipped.is_empty() && changes == 0 {
        note("note: the input holds no changes");
    }
    notes.caveats().for_each(|caveat| note(&caveat));
    for argument in notes.unused_keys.iter().filter(|_| changes > 0) {
        note(&format!("note: --key {} was not used: it matches no change that lacks key columns", show_word(argument)));
    }
    if let Some(table) = &notes.keyless {
        note(&format!("note: the entries of \"{}\" have no key; name its key columns with --key", excerpt(table, 80)));
    }
}
