//! Which scenarios a run takes: it reads the suites, and applies the filters and the list of known failures.

use std::collections::HashSet;
use std::sync::Arc;

use super::options::Options;
use crate::contract::Registered;
use crate::model::deployment::Deployment;
use crate::model::error::Error;
use crate::suite::{Case, Pages, Source, Suite, select};

pub(crate) struct Selection {
    contracts: Vec<Arc<Registered>>,
    suite: Arc<Suite>,
    cases: Vec<Arc<Case>>,
    unfiltered: Vec<Arc<Case>>,
    known_failures: HashSet<String>,
}

impl Selection {
    /// A mistake anywhere in the suites is an error.
    pub(crate) fn read(
        options: &Options,
        contracts: &[Arc<Registered>],
        deployment: Deployment,
        pages: Pages,
    ) -> Result<Self, Error> {
        let suite = read_suite(options, contracts, pages)?;
        suite.require_no_mistake()?;
        Self::of_suite(options, contracts, deployment, suite)
    }

    pub(super) fn of_suite(
        options: &Options,
        contracts: &[Arc<Registered>],
        deployment: Deployment,
        suite: Arc<Suite>,
    ) -> Result<Self, Error> {
        let cases = options.criteria.apply(&suite.cases, deployment)?;
        let unfiltered = options.criteria.unfiltered(&suite.cases, deployment);
        let known_failures = match &options.known_failures {
            Some(file) => select::known_failures(file, &options.registry, &suite.cases)?,
            None => HashSet::new(),
        };
        Ok(Self { contracts: contracts.to_vec(), suite, cases, unfiltered, known_failures })
    }

    pub(crate) fn cases(&self) -> &[Arc<Case>] {
        &self.cases
    }

    /// The scenarios that would run with no filter, tags or shard.
    pub(super) fn unfiltered(&self) -> &[Arc<Case>] {
        &self.unfiltered
    }

    pub(super) fn contracts(&self) -> &[Arc<Registered>] {
        &self.contracts
    }

    /// It has the scenarios that are not selected too.
    pub(super) fn suite(&self) -> &Suite {
        &self.suite
    }

    pub(super) fn is_known_failure(&self, id: &str) -> bool {
        self.known_failures.contains(id)
    }

    pub(super) fn retain(&mut self, is_wanted: impl Fn(&Case) -> bool) {
        self.cases.retain(|case| is_wanted(case));
    }

    /// The same scenarios in the opposite order.
    pub(super) fn reverse(&mut self) {
        self.cases.reverse();
    }

    /// Call this before the scenarios run. A built-in scenario is not linted while the suite is read.
    pub(super) fn lint(&self) -> Result<(), Error> {
        let mut problems = Vec::new();
        for case in &self.cases {
            if let Err(error) = case.lint() {
                problems.push(error.to_string());
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(Error::Suite(problems)) }
    }
}

/// The suite may have mistakes.
pub(super) fn read_suite(options: &Options, contracts: &[Arc<Registered>], pages: Pages) -> Result<Arc<Suite>, Error> {
    if options.suites.is_empty() && !options.builtin {
        return Err(Error::Usage("--no-builtin leaves no scenario; add --suite DIR".into()));
    }
    if options.suites.is_empty() && pages == Pages::Check {
        return Suite::builtin(&options.registry, contracts);
    }
    let mut sources = Vec::new();
    if options.builtin {
        sources.push(Source::builtin());
    }
    for folder in &options.suites {
        sources.push(Source::from_folder(folder).map_err(|cause| Error::Suite(vec![cause]))?);
    }
    Ok(Arc::new(Suite::read(sources, &options.registry, contracts, pages)))
}
