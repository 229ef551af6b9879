//! A scenario that is ready to run. Its steps are compiled when they are first used, so that a run of one scenario
//! starts quickly.

use std::sync::{Arc, LazyLock};

use super::mistake::LintError;
use super::page;
use crate::contract::{Compiled, Registered, Scenario};
use crate::model::deployment::Deployment;
use crate::server::Needs;

/// A scenario, with its compiled steps.
pub(crate) struct Case {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) contract: Arc<Registered>,
    pub(crate) compiled: OnDemand,
    /// Its place in the suite's sources.
    pub(crate) source: usize,
    pub(crate) is_builtin: bool,
}

type Linted = Result<Compiled, LintError>;

/// A scenario that is compiled when first used. Call [`Case::lint`] first to get a mistake as an error and not a panic.
pub(crate) struct OnDemand(LazyLock<Linted, Box<dyn FnOnce() -> Linted + Send>>);

impl OnDemand {
    pub(super) fn new(compile: impl FnOnce() -> Linted + Send + 'static) -> Self {
        Self(LazyLock::new(Box::new(compile)))
    }
}

impl std::ops::Deref for OnDemand {
    type Target = Compiled;

    fn deref(&self) -> &Compiled {
        self.0.as_ref().unwrap_or_else(|problem| panic!("the built-in suite has a mistake: {problem}"))
    }
}

impl Case {
    pub(crate) fn lint(&self) -> Result<(), LintError> {
        match &*self.compiled.0 {
            Ok(_) => Ok(()),
            Err(error) => Err(error.clone()),
        }
    }

    pub(crate) fn id(&self) -> &str {
        &self.scenario.id
    }

    /// Whether a run on these servers selects it. A scenario with a mistake is selected, so that the mistake is reported.
    pub(crate) fn applies_to(&self, deployment: Deployment) -> bool {
        !self.contract.judges_writers() || self.lint().is_err() || self.compiled.needs.applies_to(deployment)
    }

    /// What it needs in a run on these servers. Only a writer's scenarios depend on them.
    pub(crate) fn needs_on(&self, deployment: Deployment) -> Needs {
        if self.contract.judges_writers() { self.compiled.needs.on(deployment) } else { self.compiled.needs.clone() }
    }

    /// Its whole golden page, with this result.
    pub(crate) fn page(&self, result: &str) -> String {
        page::write(&page::head(&self.scenario, &self.compiled.rules, &self.compiled.phrases), result)
    }

    pub(crate) fn golden_path(&self) -> String {
        golden_path(self.id())
    }
}

pub(super) fn golden_path(id: &str) -> String {
    format!("golden/{id}.md")
}
