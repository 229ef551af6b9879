//! `sinkcheck export`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use serde_json::json;
use sinkcheck_reference::json::Ordered;
use sinkcheck_reference::suite::EXAMPLE_CONSUMER;

use super::{editor, print};
use crate::contracts;
use crate::model::wording::count;
use crate::suite::{Case, Source, Suite};
use crate::system::files::{holds, write_atomic};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where features/, golden/, vectors/ and examples/ go
    dir: PathBuf,
    /// Overwrite files that differ
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut files: Vec<_> = Source::builtin().files.into_iter().collect();
    files.extend(vectors()?.into_iter().map(|(path, text)| (path, text.into_bytes().into())));
    files.push((editor::GLUE_PATH.into(), editor::glue(contracts::builtin().all()).into_bytes().into()));
    // The tour links to this path.
    files.push(("examples/consumer/consumer.py".into(), EXAMPLE_CONSUMER.as_bytes().into()));
    write_files(&args.dir, &files, args.force)?;
    print(&format!("wrote {} to {}\n", count(files.len(), "file", "files"), args.dir.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// A file for each contract that has vectors. Each vector has a line, so that two releases can be compared.
fn vectors() -> anyhow::Result<Vec<(String, String)>> {
    let registry = contracts::builtin();
    let suite = Suite::builtin(&registry, registry.all())?;
    let file = |name: &str| {
        let cases = suite.cases.iter().filter(|case| case.contract.name == name);
        let lines: Vec<_> = cases.filter_map(|case| vector(case)).collect();
        let head = format!(r#""format":1,"suite":"{}","contract":"{name}""#, env!("CARGO_PKG_VERSION"));
        let text = format!("{{{head},\"vectors\":[\n{}\n]}}\n", lines.join(",\n"));
        (!lines.is_empty()).then(|| (format!("vectors/{name}.json"), text))
    };
    Ok(registry.names().filter_map(file).collect())
}

fn vector(Case { scenario, compiled, .. }: &Case) -> Option<String> {
    let Ordered::Object(own) = (compiled.vector)(compiled.golden.as_ref()?)? else { return None };
    let head = [
        ("id", json!(scenario.id)),
        ("title", json!(scenario.title)),
        ("rules", json!(compiled.rules)),
        ("strict", json!(scenario.has_tag("strict"))),
    ];
    let head = head.into_iter().map(|(name, value)| (name.to_owned(), value.into()));
    Some(Ordered::object(head.chain(own)).to_string())
}

/// Writes all of the files under a folder, or none if a file there differs and `force` is not set.
pub(super) fn write_files(
    folder: &Path,
    files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
    force: bool,
) -> anyhow::Result<()> {
    let files: Vec<_> = files.iter().map(|(path, bytes)| (folder.join(path), bytes.as_ref())).collect();
    let differs = |(path, bytes): &&(PathBuf, &[u8])| path.symlink_metadata().is_ok() && !holds(path, bytes);
    if let Some((path, _)) = files.iter().find(differs).filter(|_| !force) {
        bail!("{} exists and differs, so nothing was written; --force overwrites", path.display());
    }
    for (path, bytes) in files {
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| write_atomic(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
