//! Turns feature files into cases. It goes on after a mistake, so that the user sees all of them at once.

use std::collections::HashMap;
use std::sync::Arc;

use super::case::{Case, OnDemand, golden_path};
use super::mistake::{LintError, Mistake};
use super::source::Source;
use super::{declared, gherkin, outline, page};
use crate::contract::vocabulary::Phrase;
use crate::contract::{Feature, Golden, Problem, Registered, Registry, Scenario};
use crate::model::wording::unknown;

/// Whether golden pages are checked, or are about to be written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pages {
    Check,
    Rewrite,
}

/// The cases and the mistakes, in the order of their sources, files and lines.
#[derive(Default)]
pub(super) struct Loaded {
    pub(super) cases: Vec<Arc<Case>>,
    pub(super) mistakes: Vec<Mistake>,
}

/// Reads the feature files of these contracts. Those of the registry's other contracts are skipped.
pub(super) fn load(sources: &[Source], registry: &Registry, contracts: &[Arc<Registered>], pages: Pages) -> Loaded {
    let mut loader = Loader { sources, contracts, registry, pages, places: HashMap::new(), loaded: Loaded::default() };
    for (index, source) in sources.iter().enumerate() {
        for path in source.files.keys().filter(|path| path.starts_with("features/")) {
            if let Err(error) = loader.add_file(index, path) {
                loader.loaded.mistakes.push(Mistake::in_file(path, error));
            }
        }
    }
    loader.loaded
}

struct Loader<'a> {
    sources: &'a [Source],
    contracts: &'a [Arc<Registered>],
    registry: &'a Registry,
    pages: Pages,
    /// Where each id was first seen.
    places: HashMap<String, String>,
    loaded: Loaded,
}

impl<'a> Loader<'a> {
    /// `index` is the place of the file's source.
    fn add_file(&mut self, index: usize, path: &str) -> Result<(), LintError> {
        let source = &self.sources[index];
        let file = source.name(path);
        let folder = path["features/".len()..].rsplit_once('.').map_or(path, |(stem, _)| stem);
        let contract = self.contract_of(folder).map_err(|problem| LintError::new(problem, &file))?;
        if !self.contracts.iter().any(|wanted| wanted.name == contract.name) {
            return Ok(());
        }
        let text = read_text(source, path)?.unwrap_or_default();
        let read = gherkin::read(&text).map_err(|problem| LintError::new(problem, &file))?;
        let feature = Arc::new(Feature { name: read.name, folder: folder.to_owned(), description: read.description });
        for outline in read.outlines {
            let scenarios =
                outline::expand(outline, &file, &feature).map_err(|problem| LintError::new(problem, &file))?;
            for scenario in scenarios {
                let id = scenario.id.clone();
                if let Err(error) = self.add_scenario(index, contract, scenario) {
                    self.loaded.mistakes.push(Mistake::in_scenario(id, error));
                }
            }
        }
        Ok(())
    }

    fn contract_of(&self, folder: &str) -> Result<&'a Arc<Registered>, Problem> {
        let Some((name, _)) = folder.split_once('/') else {
            return Err("a feature file belongs in the folder of its contract, such as features/cdc/".into());
        };
        self.registry.named(name).ok_or_else(|| unknown("contract folder", name, self.registry.names()).into())
    }

    /// A scenario whose steps have a mistake is added too, so that its id is known.
    fn add_scenario(&mut self, index: usize, contract: &Arc<Registered>, scenario: Scenario) -> Result<(), LintError> {
        let place = format!("{}:{}", scenario.file, scenario.line);
        if let Some(first) = self.places.insert(scenario.id.to_lowercase(), place) {
            let hint = "rename one, or give --no-builtin if this is a copy of the built-in suite";
            return Err(locate(format!("the id {} is taken by {first}; {hint}", scenario.id).into(), &scenario));
        }
        let source = &self.sources[index];
        let page = StoredPage::read(source, &golden_path(&scenario.id), contract, self.pages)?;
        let scenario = Arc::new(scenario);
        let case = Arc::new(Case {
            compiled: compile_later(contract.clone(), scenario.clone(), page),
            scenario,
            contract: contract.clone(),
            source: index,
            is_builtin: source.is_embedded(),
        });
        self.loaded.cases.push(case.clone());
        // A built-in scenario is linted only when it is selected, so that a run of one starts quickly.
        if case.is_builtin { Ok(()) } else { case.lint() }
    }
}

fn compile_later(contract: Arc<Registered>, scenario: Arc<Scenario>, page: StoredPage) -> OnDemand {
    OnDemand::new(move || {
        let compiled = contract.compile(&scenario, &|rules, phrases| page.result(&scenario, rules, phrases));
        compiled.map_err(|problem| locate(problem, &scenario))
    })
}

fn locate(problem: Problem, scenario: &Scenario) -> LintError {
    LintError::new(problem.or_at(scenario.line), &scenario.file)
}

fn read_text(source: &Source, path: &str) -> Result<Option<String>, LintError> {
    match source.text(path) {
        None => Ok(None),
        Some(Ok(text)) => Ok(Some(text)),
        Some(Err(message)) => Err(LintError::unreadable(message)),
    }
}

/// A scenario's golden page, before it is compared with the scenario.
struct StoredPage {
    file: String,
    /// None if the page is missing, or is about to be replaced.
    text: Option<String>,
    is_custom: bool,
    pages: Pages,
}

impl StoredPage {
    fn read(source: &Source, path: &str, contract: &Registered, pages: Pages) -> Result<Self, LintError> {
        // Blessing reads the old page of a custom contract, because a person may have written it.
        let is_custom = contract.is_declared();
        let text = if pages == Pages::Check || is_custom { read_text(source, path)? } else { None };
        Ok(Self { file: source.name(path), text, is_custom, pages })
    }

    /// None if the page is about to be written.
    fn result(
        &self,
        scenario: &Scenario,
        rules: &[String],
        phrases: &[Arc<Phrase>],
    ) -> Result<Option<Golden>, Problem> {
        let file = &self.file;
        let Some(text) = &self.text else {
            return match self.pages {
                Pages::Check => Err(Problem::from(format!("the golden page {file} is missing")).fixed_by_blessing()),
                Pages::Rewrite => Ok(None),
            };
        };
        if self.is_custom && (self.pages == Pages::Rewrite || declared::is_hand_written(text)) {
            return declared::result(text, file).map(Some);
        }
        let head = page::head(scenario, rules, phrases);
        page::read(text, &head, file).map(Some).map_err(|problem| problem.in_file(file))
    }
}
