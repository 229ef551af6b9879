//! Blessing starts a suite in each folder of `Check::suite` that is missing or empty, as `sinkcheck init suite` would.

use std::path::{Path, PathBuf};

use crate::contract::Registry;
use crate::model::error::Error;
use crate::run::bless::{self, Edit};
use crate::run::options::Options;
use crate::suite::starter;

/// The folders that are missing or empty, if a custom contract would run there.
pub(super) fn vacant_folders(options: &Options) -> impl Iterator<Item = &PathBuf> {
    let has_sink = !options.subject.is_reference() && !options.subject.is_plain_writer();
    let is_built_in = options.contract.as_deref().is_some_and(|name| options.registry.named(name).is_some());
    let would_run = has_sink && (!is_built_in || !options.more_contracts.is_empty());
    options.suites.iter().filter(move |folder| would_run && starter::is_vacant(folder))
}

/// Writes the first files of a suite, and returns them.
pub(super) fn start(registry: &Registry, folder: &Path) -> Result<Vec<Edit>, Error> {
    bless::refuse_in_ci()?;
    let mut edits = Vec::new();
    for (path, text) in starter::files(registry, folder).map_err(Error::Usage)? {
        edits.push(Edit::new_file(folder.join(path), text));
    }
    bless::apply(&edits)?;
    Ok(edits)
}
