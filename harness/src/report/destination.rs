//! `--report FORMAT=PATH`: where a report goes, and how it is written there. A file is replaced, and a stream is added to.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fs, io};

use super::formats::ReportFormat;
use crate::model::error::Error;
use crate::system::files::{self, FileId};

/// A format, and the file to write it to.
#[derive(Clone)]
pub(crate) struct Destination {
    format: ReportFormat,
    path: PathBuf,
}

impl FromStr for Destination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (format, path) = text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or("expected FORMAT=PATH")?;
        Ok(Self::new(ReportFormat::named(format)?, path.into()))
    }
}

impl Destination {
    pub(super) fn new(format: ReportFormat, path: PathBuf) -> Self {
        Self { format, path }
    }

    pub(crate) fn format(&self) -> ReportFormat {
        self.format
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    fn is_file(&self, other: Option<FileId>) -> bool {
        other.is_some() && other == FileId::of(&self.path)
    }

    /// Whether it is the file that standard output is redirected to.
    pub(crate) fn is_redirected_output(&self) -> bool {
        self.is_file(FileId::of_stream(io::stdout()))
    }

    fn is_redirected_errors(&self) -> bool {
        self.is_file(FileId::of_stream(io::stderr()))
    }

    /// The commands of a step of GitHub Actions all add to this one file.
    fn is_step_summary(&self) -> bool {
        std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|summary| self.is_file(FileId::of(Path::new(&summary))))
    }

    /// Whether only `check` can write it.
    pub(crate) fn lists_scenarios(&self) -> bool {
        self.format == ReportFormat::KnownFailures
    }

    /// Whether it is a pipe or a device such as `/dev/stdout`, which cannot be replaced.
    pub(crate) fn is_stream(&self) -> bool {
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|it| self.path.starts_with(it));
        is_descriptor
            || self.is_redirected_output()
            || self.is_redirected_errors()
            || fs::metadata(&self.path).is_ok_and(|about| !about.is_file() && !about.is_dir())
    }

    /// Makes the file's folder, and gives the file's name without links.
    pub(crate) fn prepare(&self) -> Result<PathBuf, Error> {
        if self.path.is_dir() {
            return Err(self.failed(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder")));
        }
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder).map_err(|error| self.failed(error))?;
        }
        files::resolve(&self.path).map_err(|error| self.failed(error))
    }

    pub(crate) fn write(&self, text: &str) -> Result<(), Error> {
        // Opening a redirected stream again would give it a second position, and the two would overwrite each other.
        let written = if self.is_redirected_output() {
            io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
        } else if self.is_redirected_errors() {
            io::stderr().write_all(text.as_bytes())
        } else if self.is_stream() || self.is_step_summary() {
            self.append(text)
        } else {
            files::write_atomic(&self.prepare()?, text.as_bytes())
        };
        written.map_err(|error| self.failed(error))
    }

    fn append(&self, text: &str) -> io::Result<()> {
        let mut file = fs::File::options().append(true).create(true).open(&self.path)?;
        // Markdown needs an empty line between blocks, and the last line may not have ended.
        if self.format == ReportFormat::Markdown && file.metadata()?.len() > 0 {
            file.write_all(b"\n\n")?;
        }
        file.write_all(text.as_bytes())
    }

    fn failed(&self, source: io::Error) -> Error {
        Error::Report { path: self.path.clone(), source }
    }
}
