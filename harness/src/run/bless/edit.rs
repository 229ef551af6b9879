//! A change to one file of a suite, which is known before it is made.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::model::diff::Diff;
use crate::model::error::Error;
use crate::model::wording::count;
use crate::suite::Source;
use crate::system::{files, in_ci};

#[derive(Serialize, Deserialize)]
pub(crate) struct Edit {
    path: PathBuf,
    /// The id of the scenario whose page it is. None for an index, or an orphan.
    scenario: Option<String>,
    old: Option<String>,
    new: Option<String>,
}

impl Edit {
    pub(crate) fn new_file(path: PathBuf, text: String) -> Self {
        Self { path, scenario: None, old: None, new: Some(text) }
    }

    /// The edit that gives a file this text, or with None removes it. None if the file is so already.
    pub(super) fn of_file(source: &Source, path: &str, new: Option<String>) -> Option<Self> {
        let old = source.text(path).map(Result::unwrap_or_default);
        if old == new {
            return None;
        }
        Some(Self { path: source.name(path).into(), scenario: None, old, new })
    }

    pub(super) fn for_scenario(self, id: String) -> Self {
        Self { scenario: Some(id), ..self }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn scenario(&self) -> Option<&str> {
        self.scenario.as_deref()
    }

    pub(crate) fn changes_a_page(&self) -> bool {
        self.scenario.is_some() && self.old.is_some()
    }

    pub(crate) fn verb(&self) -> &'static str {
        if self.old.is_none() {
            "new"
        } else if self.new.is_none() {
            "removed"
        } else {
            "changed"
        }
    }

    pub(crate) fn diff(&self) -> Diff {
        Diff { expected: self.old.clone().unwrap_or_default(), actual: self.new.clone().unwrap_or_default() }
    }

    fn apply(&self) -> io::Result<()> {
        let Some(text) = &self.new else { return fs::remove_file(&self.path) };
        fs::create_dir_all(self.path.parent().unwrap_or(Path::new(".")))?;
        files::write_atomic(&self.path, text.as_bytes())
    }
}

pub(crate) fn refuse_in_ci() -> Result<(), Error> {
    if in_ci() { Err(Error::Usage("no golden page is blessed when CI is set".into())) } else { Ok(()) }
}

pub(crate) fn apply(edits: &[Edit]) -> Result<(), Error> {
    for edit in edits {
        edit.apply().map_err(|error| Error::Suite(vec![format!("{}: cannot write: {error}", edit.path.display())]))?;
    }
    Ok(())
}

pub(crate) fn summary(edits: &[Edit]) -> String {
    format!("{} changed; read them before you commit\n", count(edits.len(), "golden file", "golden files"))
}
