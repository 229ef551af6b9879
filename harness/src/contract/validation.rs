//! What a contract can use while it checks a scenario for mistakes.

use super::sweep::Sweep;
use super::{Golden, Problem, Scenario};
use crate::server::Needs;

pub(crate) struct Validation<'a> {
    pub(crate) needs: Needs,
    pub(crate) scenario: &'a Scenario,
    pub(super) sweep: Sweep,
    pub(super) load_page: &'a dyn Fn() -> Result<Option<Golden>, Problem>,
    /// Set once a step has asked for the golden page. It is `Some(None)` if the page is about to be written.
    pub(super) page: Option<Option<Golden>>,
}

impl Validation<'_> {
    /// A mistake in the step at this position.
    pub(crate) fn problem(&self, step: usize, message: impl Into<String>) -> Problem {
        Problem::at(self.scenario.steps[step].line, message)
    }

    /// Whether a step may replace what an earlier step has set. A scenario may override its background, but not its own
    /// steps.
    pub(crate) fn may_override(&self, earlier: usize, step: usize) -> bool {
        earlier < self.scenario.inherited && step >= self.scenario.inherited
    }

    /// Requires the tag `@strict`, because the step depends on a point that the contract leaves open.
    pub(crate) fn needs_strict(&self, step: usize, point: &str) -> Result<(), Problem> {
        if self.scenario.has_tag("strict") {
            return Ok(());
        }
        let message =
            format!("this step reaches a point that the contract leaves open ({point}); tag the scenario @strict");
        Err(self.problem(step, message))
    }

    /// Records that the step compares with the golden page. Returns the page, unless it is about to be written.
    pub(crate) fn golden(&mut self, step: usize) -> Result<Option<&Golden>, Problem> {
        if self.page.is_some() {
            return Err(self.problem(step, "a scenario compares with its golden page once"));
        }
        Ok(self.page.insert((self.load_page)()?).as_ref())
    }
}
