//! Turns the steps of a fuzz case into a feature file's text, and that text into a scenario that can run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::contract::Contract;
use crate::contracts::cdc::Cdc;
use crate::model::error::Error;
use crate::run::Options;
use crate::suite::{Case, Pages, Source, Suite};

pub(super) struct Loader<'a> {
    options: &'a Options,
    seed: u64,
    /// The suite in which a failure is saved.
    folder: &'a Path,
}

impl<'a> Loader<'a> {
    pub(super) fn new(options: &'a Options, seed: u64, folder: &'a Path) -> Self {
        Self { options, seed, folder }
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder
    }

    /// The name of a case's feature file.
    pub(super) fn name(&self, number: usize) -> String {
        format!("fuzz-{}-{number}", self.seed)
    }

    /// Where the feature file with this name is saved.
    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(path_in_suite(name))
    }

    /// A feature file that holds one case, tagged with the rule that it breaks.
    pub(super) fn text(&self, number: usize, rule: Option<&str>, steps: &str) -> String {
        let mut tags = "@fuzz".to_owned();
        if let Some(rule) = rule {
            tags += &format!(" @{rule}");
        }
        if self.options.criteria.strict {
            tags += " @strict";
        }
        format!("Feature: Fuzzing with seed {}\n\n  {tags}\n  Scenario: Case {number}\n{steps}", self.seed)
    }

    /// Lints the steps of a case.
    pub(super) fn load_steps(&self, number: usize, steps: &str) -> Result<Arc<Case>, Error> {
        self.load(&self.name(number), &self.text(number, None, steps))
    }

    /// Lints a feature as if it were saved under this name.
    pub(super) fn load(&self, name: &str, text: &str) -> Result<Arc<Case>, Error> {
        let files = BTreeMap::from([(path_in_suite(name), text.as_bytes().to_vec().into())]);
        let source = Source { folder: Some(self.folder.to_owned()), files };
        let registry = &self.options.registry;
        let contracts = Vec::from_iter(registry.named(Cdc::NAME).cloned());
        let mut suite = Suite::load(vec![source], registry, &contracts, Pages::Rewrite)?;
        Ok(suite.cases.remove(0))
    }
}

fn path_in_suite(name: &str) -> String {
    format!("features/{}/{name}.feature", Cdc::NAME)
}
