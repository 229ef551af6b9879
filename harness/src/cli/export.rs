//! `sinkcheck export`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::print;
use crate::suite::Source;
use crate::text::count;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where features/ and golden/ go
    dir: PathBuf,
    /// Overwrite files that differ
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let files: Vec<_> = Source::builtin().files.into_iter().collect();
    write_files(&args.dir, &files, args.force)?;
    print(&format!("wrote {} to {}\n", count(files.len(), "file", "files"), args.dir.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// Writes all of the files under a folder, or none when one would overwrite something else unasked.
pub(super) fn write_files(
    folder: &Path,
    files: &[(impl AsRef<Path>, impl AsRef<[u8]>)],
    force: bool,
) -> anyhow::Result<()> {
    let files: Vec<_> = files.iter().map(|(path, bytes)| (folder.join(path), bytes.as_ref())).collect();
    let differs = |(path, bytes): &&(PathBuf, &[u8])| {
        path.symlink_metadata().is_ok() && !fs::read(path).is_ok_and(|there| there == *bytes)
    };
    if let Some((path, _)) = files.iter().find(differs).filter(|_| !force) {
        bail!("{} exists and differs, so nothing was written; --force overwrites", path.display());
    }
    for (path, bytes) in files {
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
