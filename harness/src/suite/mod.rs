//! Loading and linting a suite: feature files and golden pages in, runnable cases out. It knows no contract.

pub(crate) mod declared;
mod gherkin;
mod outline;
pub(crate) mod page;
pub(crate) mod select;
mod source;
pub(crate) mod starter;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

pub(crate) use source::Source;

use crate::contract::{Compiled, Feature, Problem, Registered, Registry, Scenario};
use crate::model::error::Error;
use crate::model::escape::printable;
use crate::model::wording::unknown;

/// A scenario, with its compiled steps.
pub(crate) struct Case {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) contract: Arc<Registered>,
    pub(crate) compiled: OnDemand,
    /// Its place in [`Suite::sources`].
    pub(crate) source: usize,
    pub(crate) is_builtin: bool,
}

type Linted = Result<Compiled, String>;

/// A scenario that is compiled when first used. Call [`Case::lint`] first to get a mistake as an error and not a panic.
pub(crate) struct OnDemand(LazyLock<Linted, Box<dyn FnOnce() -> Linted + Send>>);

impl std::ops::Deref for OnDemand {
    type Target = Compiled;

    fn deref(&self) -> &Compiled {
        self.0.as_ref().unwrap_or_else(|problem| panic!("the built-in suite has a mistake: {problem}"))
    }
}

impl Case {
    pub(crate) fn lint(&self) -> Result<(), String> {
        self.compiled.0.as_ref().map(drop).map_err(Clone::clone)
    }

    pub(crate) fn id(&self) -> &str {
        &self.scenario.id
    }

    /// Its whole golden page, with this result.
    pub(crate) fn page(&self, result: &str) -> String {
        page::write(&page::head(&self.scenario, &self.compiled.rules, &self.compiled.phrases), result)
    }

    pub(crate) fn golden_path(&self) -> String {
        golden_path(self.id())
    }
}

fn golden_path(id: &str) -> String {
    format!("golden/{id}.md")
}

/// Whether golden pages are checked, or are about to be written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pages {
    Check,
    Rewrite,
}

/// How the message of a mistake ends if blessing would mend it.
pub(crate) const RUN_BLESS: &str = "run with --bless";

/// A mistake in a feature file or a golden page.
#[derive(Clone)]
pub(crate) struct Mistake {
    /// The id of its scenario, or its file's path in the form of an id.
    pub(crate) name: String,
    /// It starts with `file:line`.
    pub(crate) message: String,
    /// Whether the scenarios of its file are unknown because of it.
    pub(crate) hides_scenarios: bool,
}

impl Mistake {
    fn in_file(path: &str, message: String) -> Self {
        let (_, inside) = path.split_once('/').unwrap_or_default();
        let name = inside.rsplit_once('.').map_or(inside, |(stem, _)| stem);
        Self { name: printable(name).into_owned(), message, hides_scenarios: path.starts_with("features/") }
    }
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
        let mut loader =
            Loader { contracts, registry, pages, cases: Vec::new(), places: HashMap::new(), mistakes: Vec::new() };
        for (index, source) in sources.iter().enumerate() {
            for path in source.files.keys().filter(|path| path.starts_with("features/")) {
                if let Err(message) = loader.add_file(source, index, path) {
                    loader.mistakes.push(Mistake::in_file(path, message));
                }
            }
        }
        let Loader { cases, mistakes, .. } = loader;
        let mut suite = Self { sources, cases, mistakes };
        // A scenario that could not be read would make its page look orphaned.
        if suite.mistakes.is_empty() && pages == Pages::Check {
            let orphans = suite.orphans(contracts).into_iter().map(|(source, path)| {
                let cause = format!("orphaned golden page: no scenario uses it; remove it, or {RUN_BLESS}");
                Mistake::in_file(path, Problem::at(1, cause).in_file(&suite.sources[source].name(path)).to_string())
            });
            suite.mistakes = orphans.collect();
        }
        suite
    }

    pub(crate) fn require_no_mistake(&self) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let mut problems = Vec::from_iter(self.mistakes.iter().map(|mistake| mistake.message.clone()));
        problems.retain(|problem| seen.insert(problem.clone()));
        if problems.is_empty() { Ok(()) } else { Err(Error::Suite(problems)) }
    }

    /// The pages and indexes of these contracts that no scenario uses, each with the index of its source. Files that
    /// sinkcheck did not write are left out.
    pub(crate) fn orphans(&self, contracts: &[Arc<Registered>]) -> Vec<(usize, &str)> {
        // This project's own tests find orphans in the built-in suite.
        let is_checked: Vec<_> = self.sources.iter().map(|source| !source.is_embedded()).collect();
        let with_pages = self.cases.iter().filter(|case| is_checked[case.source] && case.compiled.has_page);
        let mut used: HashSet<_> = with_pages.map(|case| (case.source, case.golden_path())).collect();
        for source in (0..self.sources.len()).filter(|source| is_checked[*source]) {
            let paths = contracts.iter().flat_map(|contract| self.indexes(source, contract).paths());
            used.extend(paths.map(|path| (source, path)));
        }
        let is_page =
            |path: &str| contracts.iter().any(|contract| path.starts_with(&format!("golden/{}/", contract.name)));
        let files = self.sources.iter().enumerate().filter(|(index, _)| is_checked[*index]);
        let files = files.flat_map(|(index, source)| source.files.keys().map(move |path| (index, path.as_str())));
        let unused = files.filter(|(index, path)| is_page(path) && !used.contains(&(*index, (*path).to_owned())));
        unused.filter(|(index, path)| self.sources[*index].why_not_ours(path).is_none()).collect()
    }

    /// The indexes of one source's pages for a contract.
    pub(crate) fn indexes<'a>(&'a self, source: usize, contract: &'a Registered) -> page::Indexes<'a> {
        let cases = self.cases.iter().filter(|case| case.source == source && case.contract.name == contract.name);
        let pages: Vec<&Case> = cases.filter(|case| case.compiled.has_page).map(Arc::as_ref).collect();
        page::Indexes::new(&self.sources[source], contract, &pages)
    }
}

struct Loader<'a> {
    contracts: &'a [Arc<Registered>],
    registry: &'a Registry,
    pages: Pages,
    cases: Vec<Arc<Case>>,
    /// Where each id was first seen.
    places: HashMap<String, String>,
    mistakes: Vec<Mistake>,
}

impl Loader<'_> {
    fn add_file(&mut self, source: &Source, index: usize, path: &str) -> Result<(), String> {
        let file = source.name(path);
        let located = |problem: Problem| problem.in_file(&file).to_string();
        let folder = path["features/".len()..].rsplit_once('.').map_or(path, |(stem, _)| stem);
        let Some((name, _)) = folder.split_once('/') else {
            return Err(located("a feature file belongs in the folder of its contract, such as features/cdc/".into()));
        };
        let contract = self
            .registry
            .named(name)
            .ok_or_else(|| located(unknown("contract folder", name, self.registry.names()).into()))?;
        if !self.contracts.iter().any(|wanted| wanted.name == name) {
            return Ok(());
        }
        let read = gherkin::read(&source.text(path).transpose()?.unwrap_or_default()).map_err(located)?;
        let feature = Arc::new(Feature { name: read.name, folder: folder.to_owned(), description: read.description });
        for outline in read.outlines {
            for scenario in outline::expand(outline, &file, &feature).map_err(located)? {
                let name = scenario.id.clone();
                let case = self.case(source, index, contract, scenario);
                let problem = match &case {
                    // A built-in scenario is linted only when it is selected, so that a run of one starts quickly.
                    Ok(case) if case.is_builtin => None,
                    Ok(case) => case.lint().err(),
                    Err(problem) => Some(problem.clone()),
                };
                self.mistakes.extend(problem.map(|message| Mistake { name, message, hides_scenarios: false }));
                self.cases.extend(case.ok().map(Arc::new));
            }
        }
        Ok(())
    }

    fn case(
        &mut self,
        source: &Source,
        index: usize,
        contract: &Arc<Registered>,
        scenario: Scenario,
    ) -> Result<Case, String> {
        let located =
            |problem: Problem, scenario: &Scenario| problem.or_at(scenario.line).in_file(&scenario.file).to_string();
        let place = format!("{}:{}", scenario.file, scenario.line);
        if let Some(first) = self.places.insert(scenario.id.to_lowercase(), place) {
            let hint = "rename one, or give --no-builtin if this is a copy of the built-in suite";
            return Err(located(format!("the id {} is taken by {first}; {hint}", scenario.id).into(), &scenario));
        }
        let path = golden_path(&scenario.id);
        let (file, pages, scenario) = (source.name(&path), self.pages, Arc::new(scenario));
        // Blessing reads the old page of a suite's own contract, because a person may have written it.
        let is_declared = contract.is_declared();
        let page = if pages == Pages::Check || is_declared { source.text(&path).transpose()? } else { None };
        let (own, own_contract) = (scenario.clone(), contract.clone());
        let compile = move || {
            let load_page = |rules: &[String], phrases: &[_]| match (&page, pages) {
                (Some(page), _) if is_declared && (pages == Pages::Rewrite || declared::is_hand_written(page)) => {
                    declared::result(page, &file).map(Some)
                }
                (Some(page), _) => {
                    let head = page::head(&own, rules, phrases);
                    page::read(page, &head, &file).map(Some).map_err(|problem| problem.in_file(&file))
                }
                (None, Pages::Check) => Err(format!("the golden page {file} is missing; {RUN_BLESS}").into()),
                (None, Pages::Rewrite) => Ok(None),
            };
            own_contract.compile(&own, &load_page).map_err(|problem| located(problem, &own))
        };
        let contract = contract.clone();
        Ok(Case {
            scenario,
            contract,
            compiled: OnDemand(LazyLock::new(Box::new(compile))),
            source: index,
            is_builtin: source.is_embedded(),
        })
    }
}
