//! What a contract is: the [`Contract`] trait, what its steps can use, and the [`Registry`] that lists contracts.
//!
//! A contract's rules are its page in `docs/contracts/`, and its scenarios are its folder in `features/`.

mod context;
mod execution;
mod golden;
mod jobs;
pub(crate) mod kinds;
mod problem;
mod registered;
mod registry;
pub(crate) mod rules;
mod scenario;
pub(crate) mod seal;
pub(crate) mod shared;
pub(crate) mod sweep;
mod tags;
mod validation;
pub(crate) mod vocabulary;

use sinkcheck_reference::json::Ordered;

pub(crate) use context::{Blessing, ScenarioContext, SharedCertificates};
pub(crate) use execution::{Execution, Script};
pub(crate) use golden::Golden;
pub(crate) use jobs::{Job, Jobs};
use kinds::SubjectKind;
pub(crate) use problem::{Problem, misspelled_step};
pub(crate) use registered::{Compiled, Registered};
pub(crate) use registry::Registry;
pub(crate) use scenario::{Feature, Row, Scenario, Step};
pub(crate) use validation::Validation;
use vocabulary::Definition;

use crate::model::error::Stop;

/// A contract's subject, as its steps get it.
pub(crate) type Running<C> = <<C as Contract>::Subject as SubjectKind>::Running;

/// A second run of a failed scenario, with one change that should make no difference. If the subject passes it, the
/// subject has broken `rule`.
pub(crate) struct Control<S> {
    pub(crate) rule: &'static str,
    /// Completes "The scenario passes when ...".
    pub(crate) change: String,
    pub(crate) state: S,
}

/// A contract's steps. The implementing type is the state of one scenario, and each scenario gets a new value.
pub(crate) trait Contract: Sized + 'static {
    const NAME: &'static str;
    const SUBJECT: Self::Subject;
    /// How many scenarios run at once, unless `--jobs` is given.
    const JOBS: usize = 4;
    /// The rule that a subject breaks when the layers below fail it: it crashed, say, or could not close.
    const PROTOCOL_RULE: Option<&'static str> = None;

    /// The kind of subject that it judges, from [`kinds`].
    type Subject: SubjectKind;
    /// A step with its arguments read.
    type Action: Send + Sync;
    /// Facts that depend on the whole scenario, such as whether a write is meant to fail. `()` if there are none.
    type Plan: Send + Sync;

    /// The step definitions, in the order that `sinkcheck steps` lists them.
    fn steps() -> Vec<Definition<Self::Action>>;

    /// A better message than "unknown step" for a step that this contract lacks on purpose.
    fn explain_unknown(_step: &str) -> Option<String> {
        None
    }

    /// Checks a whole scenario for mistakes before anything runs, and says what it needs.
    fn validate(actions: &[Self::Action], validation: &mut Validation<'_>) -> Result<Self::Plan, Problem>;

    /// A scenario's input and golden page as a JSON object, which `export` writes for other languages' unit tests.
    fn vector(_actions: &[Self::Action], _plan: &Self::Plan, _page: &Golden) -> Option<Ordered> {
        None
    }

    fn start(plan: &Self::Plan) -> Self;

    /// The runs that could show that a failure under this rule has its cause under another.
    fn controls(_plan: &Self::Plan, _broken_rule: &str) -> Vec<Control<Self>> {
        Vec::new()
    }

    async fn execute(
        &mut self,
        subject: &mut Running<Self>,
        context: &mut ScenarioContext,
        action: &Self::Action,
    ) -> Result<(), Stop>;

    /// Checks the rules that apply to every scenario. It runs when the steps have passed and the subject is closed.
    async fn finish(&mut self, _subject: &mut Running<Self>, _context: &mut ScenarioContext) -> Result<(), Stop> {
        Ok(())
    }
}
