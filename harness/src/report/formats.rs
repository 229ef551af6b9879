//! `--report FORMAT=PATH`. A new format is one function, and one line in [`FORMATS`].

use std::fs;
use std::path::PathBuf;
use std::str::FromStr;

use super::{Report, html, junit, markdown};
use crate::text::unknown;

type Render = fn(&Report) -> String;

const FORMATS: &[(&str, Render)] =
    &[("json", json), ("junit", junit::render), ("html", html::render), ("markdown", markdown::render)];

fn json(report: &Report) -> String {
    serde_json::to_string_pretty(report).expect("a report has only text keys") + "\n"
}

/// A format, and the file to write it to.
#[derive(Clone)]
pub(crate) struct Destination {
    render: Render,
    path: PathBuf,
}

impl FromStr for Destination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (format, path) = text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or("expected FORMAT=PATH")?;
        let found = FORMATS.iter().find(|(name, _)| name.eq_ignore_ascii_case(format));
        let (_, render) = found.ok_or_else(|| unknown("format", format, FORMATS.iter().map(|(name, _)| *name)))?;
        Ok(Self { render: *render, path: path.into() })
    }
}

impl Destination {
    /// Makes the file's folder, so that a bad path is found before the run and not after it.
    pub(crate) fn prepare(&self) -> Result<(), String> {
        if self.path.is_dir() {
            return Err(self.failed("it is a folder"));
        }
        self.path.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| self.failed(error))
    }

    pub(crate) fn write(&self, report: &Report) -> Result<(), String> {
        fs::write(&self.path, (self.render)(report)).map_err(|error| self.failed(error))
    }

    fn failed(&self, cause: impl std::fmt::Display) -> String {
        format!("cannot write the report {}: {cause}", self.path.display())
    }
}
