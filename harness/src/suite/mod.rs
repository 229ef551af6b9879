//! Loading and linting a suite: feature files and golden pages in, runnable cases out. It knows no contract.
//!
//! A `source` has the files. The `loader` reads them with `gherkin`, `outline` and `page`, and makes a `case` of each
//! scenario. `select` chooses among the cases.

mod case;
pub(crate) mod declared;
mod gherkin;
mod loader;
mod mistake;
mod outline;
pub(crate) mod page;
pub(crate) mod select;
mod source;
pub(crate) mod starter;

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use case::Case;
pub(crate) use loader::Pages;
use mistake::LintError;
pub(crate) use mistake::Mistake;
pub(crate) use source::Source;

use crate::contract::{Registered, Registry};
use crate::model::error::Error;

/// A page or an index that sinkcheck wrote, and that no scenario uses.
pub(crate) struct Orphan<'a> {
    pub(crate) source: &'a Source,
    pub(crate) path: &'a str,
}

pub(crate) struct Suite {
    pub(crate) sources: Vec<Source>,
    /// In the order of their sources, files and lines.
    pub(crate) cases: Vec<Arc<Case>>,
    /// While there is one, some of the cases may not compile.
    pub(crate) mistakes: Vec<Mistake>,
}

impl Suite {
    /// The built-in suite alone. It cannot change, so a process that runs many checks reads it once.
    pub(crate) fn builtin(registry: &Registry, contracts: &[Arc<Registered>]) -> Result<Arc<Self>, Error> {
        static LOADED: Mutex<BTreeMap<Vec<String>, Arc<Suite>>> = Mutex::new(BTreeMap::new());
        let names: Vec<_> = contracts.iter().map(|contract| contract.name.clone()).collect();
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(suite) = loaded.get(&names) {
            return Ok(suite.clone());
        }
        let suite = Arc::new(Self::load(vec![Source::builtin()], registry, contracts, Pages::Check)?);
        loaded.insert(names, suite.clone());
        Ok(suite)
    }

    /// Reads and lints all that belongs to these contracts, and reports every mistake at once.
    pub(crate) fn load(
        sources: Vec<Source>,
        registry: &Registry,
        contracts: &[Arc<Registered>],
        pages: Pages,
    ) -> Result<Self, Error> {
        let suite = Self::read(sources, registry, contracts, pages);
        suite.require_no_mistake()?;
        Ok(suite)
    }

    /// The same, but it keeps the mistakes beside the scenarios.
    pub(crate) fn read(sources: Vec<Source>, registry: &Registry, contracts: &[Arc<Registered>], pages: Pages) -> Self {
        let loaded = loader::load(&sources, registry, contracts, pages);
        let mut suite = Self { sources, cases: loaded.cases, mistakes: loaded.mistakes };
        // A scenario that could not be read would make its page look orphaned.
        if suite.mistakes.is_empty() && pages == Pages::Check {
            let mut mistakes = Vec::new();
            for orphan in suite.orphans(contracts) {
                mistakes.push(Mistake::in_file(orphan.path, LintError::orphan(&orphan.source.name(orphan.path))));
            }
            suite.mistakes = mistakes;
        }
        suite
    }

    pub(crate) fn require_no_mistake(&self) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let different = self.mistakes.iter().filter(|mistake| seen.insert(&mistake.error));
        let problems = Vec::from_iter(different.map(|mistake| mistake.error.to_string()));
        if problems.is_empty() { Ok(()) } else { Err(Error::Suite(problems)) }
    }

    pub(crate) fn orphans(&self, contracts: &[Arc<Registered>]) -> Vec<Orphan<'_>> {
        let folders = Vec::from_iter(contracts.iter().map(|contract| format!("golden/{}/", contract.name)));
        let mut orphans = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            // This project's own tests find orphans in the built-in suite.
            if source.is_embedded() {
                continue;
            }
            let used = self.used_pages(index, contracts);
            for path in source.files.keys() {
                let is_page = folders.iter().any(|folder| path.starts_with(folder));
                if is_page && !used.contains(path) && source.why_not_ours(path).is_none() {
                    orphans.push(Orphan { source, path });
                }
            }
        }
        orphans
    }

    /// The paths of the pages and indexes that one source should have.
    fn used_pages(&self, source: usize, contracts: &[Arc<Registered>]) -> HashSet<String> {
        let with_pages = self.cases.iter().filter(|case| case.source == source && case.compiled.has_page);
        let mut used: HashSet<_> = with_pages.map(|case| case.golden_path()).collect();
        for contract in contracts {
            used.extend(self.indexes(source, contract).paths());
        }
        used
    }

    /// The indexes of one source's pages for a contract.
    pub(crate) fn indexes<'a>(&'a self, source: usize, contract: &'a Registered) -> page::Indexes<'a> {
        let cases = self.cases.iter().filter(|case| case.source == source && case.contract.name == contract.name);
        let pages: Vec<&Case> = cases.filter(|case| case.compiled.has_page).map(Arc::as_ref).collect();
        page::Indexes::new(&self.sources[source], contract, &pages)
    }
}
