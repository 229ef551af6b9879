//! A [`Contract`] with its types erased, so that the suite and the runner can treat all contracts the same way.

use std::sync::{Arc, OnceLock};

use sinkcheck_reference::json::Ordered;

use super::execution::{Script, script};
use super::kinds::SubjectKind;
use super::rules::{self, Rule};
use super::sweep::Sweep;
use super::vocabulary::{self, Definition, Keyword, Phrase};
use super::{Contract, Control, Golden, Problem, Scenario, Validation, misspelled_step, tags};
use crate::server::Needs;

/// Reads a scenario's golden page, given its rules and the phrase of each step. None if the page is about to be
/// written.
type LoadPage<'a> = &'a dyn Fn(&[String], &[Arc<Phrase>]) -> Result<Option<Golden>, Problem>;
type MakeVector = Box<dyn Fn(&Golden) -> Option<Ordered> + Send + Sync>;
type MakeControls = Box<dyn Fn(&str) -> Vec<Control<Box<dyn Script>>> + Send + Sync>;

pub(crate) struct Registered {
    pub(crate) name: String,
    /// The contract that an adapter must declare to be judged by this one. For a built-in contract, its own name.
    pub(crate) protocol: &'static str,
    /// The file that declares it, if it is a suite's own. Such a contract has no reference.
    pub(crate) declared_in: Option<String>,
    pub(crate) kind: Box<dyn SubjectKind>,
    pub(crate) jobs: usize,
    pub(crate) protocol_rule: Option<&'static str>,
    vocabulary: Box<dyn Vocabulary>,
    rules: OnceLock<Vec<Rule>>,
}

/// A scenario that is ready to run.
pub(crate) struct Compiled {
    pub(crate) rules: Vec<String>,
    pub(crate) needs: Needs,
    pub(crate) sweep: Sweep,
    /// The phrase of each step.
    pub(crate) phrases: Vec<Arc<Phrase>>,
    pub(crate) has_page: bool,
    /// The result on its golden page, unless the page is about to be written.
    pub(crate) golden: Option<Golden>,
    pub(crate) begin: Box<dyn Fn() -> Box<dyn Script> + Send + Sync>,
    /// See [`Contract::controls`].
    pub(crate) controls: MakeControls,
    /// See [`Contract::vector`].
    pub(crate) vector: MakeVector,
}

impl Registered {
    pub(crate) fn of<C: Contract>() -> Self {
        Self {
            name: C::NAME.into(),
            protocol: C::NAME,
            declared_in: None,
            kind: Box::new(C::SUBJECT),
            jobs: C::JOBS,
            protocol_rule: C::PROTOCOL_RULE,
            vocabulary: Box::new(Steps::<C>(C::steps())),
            rules: OnceLock::new(),
        }
    }

    /// The same steps, under the name and the rules that a suite's file gives.
    pub(super) fn declared_as(self, name: &str, rules: Vec<Rule>, file: String) -> Self {
        Self { name: name.into(), declared_in: Some(file), rules: rules.into(), ..self }
    }

    pub(crate) fn is_declared(&self) -> bool {
        self.declared_in.is_some()
    }

    pub(crate) fn judges_adapters(&self) -> bool {
        self.kind.reference_adapter().is_some()
    }

    /// Whether it watches a writer or a worker from outside, and so takes profiles and the options that go with them.
    pub(crate) fn judges_writers(&self) -> bool {
        self.kind.role().is_some()
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        self.rules.get_or_init(|| rules::read(sinkcheck_reference::suite::rules(&self.name).unwrap_or_default()))
    }

    pub(crate) fn phrases(&self) -> Vec<&Phrase> {
        self.vocabulary.phrases()
    }

    pub(crate) fn compile(&self, scenario: &Scenario, load_page: LoadPage<'_>) -> Result<Compiled, Problem> {
        let phrases = self.phrases();
        for (line, text) in &scenario.description {
            let after_keyword = text.split_once(' ').map_or("", |(_, rest)| rest.trim());
            if phrases.iter().any(|phrase| phrase.matches(text) || phrase.matches(after_keyword)) {
                return Err(Problem::at(*line, misspelled_step(text)));
            }
        }
        if let Some(file) = &self.declared_in {
            rules::require_all(&scenario.tags, self.rules(), file)?;
        }
        let (since, before) = tags::versions(&scenario.tags)?;
        let needs = Needs { since, before, goes_first: scenario.has_tag("sinkcheck-first"), ..Needs::default() };
        self.vocabulary.compile(scenario, rules::among(&scenario.tags, self.rules())?, needs, load_page)
    }
}

trait Vocabulary: Send + Sync {
    fn phrases(&self) -> Vec<&Phrase>;
    fn compile(
        &self,
        scenario: &Scenario,
        rules: Vec<String>,
        needs: Needs,
        load_page: LoadPage<'_>,
    ) -> Result<Compiled, Problem>;
}

struct Steps<C: Contract>(Vec<Definition<C::Action>>);

impl<C: Contract> Vocabulary for Steps<C> {
    fn phrases(&self) -> Vec<&Phrase> {
        self.0.iter().map(|definition| &*definition.phrase).collect()
    }

    fn compile(
        &self,
        scenario: &Scenario,
        rules: Vec<String>,
        needs: Needs,
        load_page: LoadPage<'_>,
    ) -> Result<Compiled, Problem> {
        let mut phrases = Vec::new();
        let mut actions = Vec::new();
        for step in &scenario.steps {
            let (phrase, action) = vocabulary::interpret(&self.0, step)
                .map_err(|problem| C::explain_unknown(&step.text).map_or(problem, |why| Problem::at(step.line, why)))?;
            phrases.push(phrase);
            actions.push(action);
        }
        if phrases.iter().all(|phrase| phrase.keyword != Keyword::Then) {
            return Err("this scenario checks nothing: it has no Then step".into());
        }
        let load_page = &|| load_page(&rules, &phrases);
        let mut validation = Validation { needs, scenario, sweep: Sweep::default(), load_page, page: None };
        let plan = Arc::new(C::validate(&actions, &mut validation)?);
        let Validation { needs, sweep, page, .. } = validation;
        let actions: Arc<[C::Action]> = actions.into();
        let vector = vector::<C>(actions.clone(), plan.clone());
        let controls = controls::<C>(actions.clone(), plan.clone());
        let begin = Box::new(move || script(C::start(&plan), actions.clone()));
        Ok(Compiled {
            rules,
            needs,
            sweep,
            phrases,
            has_page: page.is_some(),
            golden: page.flatten(),
            begin,
            controls,
            vector,
        })
    }
}

fn vector<C: Contract>(actions: Arc<[C::Action]>, plan: Arc<C::Plan>) -> MakeVector {
    Box::new(move |page| C::vector(&actions, &plan, page))
}

fn controls<C: Contract>(actions: Arc<[C::Action]>, plan: Arc<C::Plan>) -> MakeControls {
    Box::new(move |broken_rule| {
        let mut controls = Vec::new();
        for Control { rule, change, state } in C::controls(&plan, broken_rule) {
            controls.push(Control { rule, change, state: script(state, actions.clone()) });
        }
        controls
    })
}
