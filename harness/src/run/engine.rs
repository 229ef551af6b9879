//! Hands scenarios to cucumber's runner, which schedules them, matches their steps, calls the hooks and catches panics.
//!
//! Its parser, command line and writers are not used. The linter has already turned each step into an action, so one
//! step function serves them all.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::panic;
use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use cucumber::gherkin::{self, LineCol, StepType};
use cucumber::runner::{Basic, Runner as _};
use cucumber::{ScenarioType, step};
use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::mpsc;

use super::scenario_run::{ScenarioRun, run_step};
use super::{Runner, Verdict, sweep};
use crate::contract::vocabulary::Keyword;
use crate::suite::Case;

/// Runs the cases in their order, `jobs` at a time, until `take` breaks. Dropping the future abandons the running
/// cases.
pub(super) async fn run<B>(
    runner: &Rc<Runner>,
    cases: Vec<Arc<Case>>,
    jobs: usize,
    take: &mut impl FnMut(&Case, Verdict) -> ControlFlow<B>,
) -> ControlFlow<B> {
    if cases.is_empty() {
        return ControlFlow::Continue(());
    }
    let features = cases.chunk_by(|one, next| one.scenario.file == next.scenario.file).map(|cases| Ok(feature(cases)));
    let (sender, mut verdicts) = mpsc::unbounded_channel();
    let by_place = cases.iter().map(|case| ((case.scenario.file.clone().into(), case.scenario.line), case.clone()));
    let hooks = Rc::new(Hooks { runner: runner.clone(), cases: by_place.collect(), left: cases.len().into(), sender });
    let (before, after) = (hooks.clone(), hooks);
    let cucumber = Basic::<ScenarioRun>::default()
        .max_concurrent_scenarios(jobs)
        // A user's own tags named `@serial` or `@retry` must not trigger cucumber's features of those names.
        .which_scenario(|_, _, _| ScenarioType::Concurrent)
        .retry_options(|_, _, _, _| None)
        .steps(steps(&cases))
        .before(move |feature, _, scenario, run| {
            let hooks = before.clone();
            async move { run.begin(&hooks.runner, hooks.case(feature, scenario)).await }.boxed_local()
        })
        .after(move |feature, _, scenario, finished, run| {
            let hooks = after.clone();
            async move {
                let case = hooks.case(feature, scenario);
                let verdict = run.map(std::mem::take).unwrap_or_default().end(&hooks.runner, case, finished).await;
                let verdict = sweep::run_rest(&hooks.runner, case, verdict).await;
                let verdict = super::control::explain(&hooks.runner, case, verdict).await;
                let _ = hooks.sender.send((case.clone(), verdict));
                // cucumber would replace the panic hook again when it finishes, so the last scenario never returns to
                // it.
                if hooks.left.replace(hooks.left.get() - 1) == 1 {
                    std::future::pending::<()>().await;
                }
            }
            .boxed_local()
        });

    let features: Vec<_> = features.collect();
    let mut running = pin!(cucumber.run(stream::iter(features), Default::default()).for_each(async |_| ()));
    start_keeping_panic_hook(running.as_mut()).await;
    for _ in 0..cases.len() {
        let (case, verdict) = tokio::select! {
            biased;
            Some(verdict) = verdicts.recv() => verdict,
            () = &mut running => break,
        };
        take(&case, verdict)?;
    }
    ControlFlow::Continue(())
}

/// What the `before` and `after` hooks share.
struct Hooks {
    runner: Rc<Runner>,
    /// By file and line.
    cases: HashMap<(PathBuf, usize), Arc<Case>>,
    left: Cell<usize>,
    sender: mpsc::UnboundedSender<(Arc<Case>, Verdict)>,
}

impl Hooks {
    fn case(&self, feature: &gherkin::Feature, scenario: &gherkin::Scenario) -> &Arc<Case> {
        &self.cases[&(feature.path.clone().unwrap_or_default(), scenario.position.line)]
    }
}

/// The step definitions that these cases use.
fn steps(cases: &[Arc<Case>]) -> step::Collection<ScenarioRun> {
    let mut patterns = HashSet::new();
    let phrases = cases.iter().flat_map(|case| &case.compiled.phrases).filter(|phrase| patterns.insert(phrase.pattern));
    phrases.fold(step::Collection::new(), |steps, phrase| match phrase.keyword {
        Keyword::Given => steps.given(None, phrase.regex().clone(), run_step),
        Keyword::When => steps.when(None, phrase.regex().clone(), run_step),
        Keyword::Then => steps.then(None, phrase.regex().clone(), run_step),
    })
}

/// Cases of one file, with their backgrounds and outlines already filled in.
fn feature(cases: &[Arc<Case>]) -> gherkin::Feature {
    let first = &cases[0].scenario;
    let feature = gherkin::Feature::builder().keyword("Feature".into()).name(first.feature.name.clone());
    feature.path(Some(first.file.clone().into())).scenarios(cases.iter().map(|case| scenario(case)).collect()).build()
}

fn scenario(Case { scenario, compiled, .. }: &Case) -> gherkin::Scenario {
    let steps = scenario.steps.iter().zip(&compiled.phrases).map(|(step, phrase)| {
        // Any keyword may introduce any step, so its definition gives the type.
        let kind = match phrase.keyword {
            Keyword::Given => StepType::Given,
            Keyword::When => StepType::When,
            Keyword::Then => StepType::Then,
        };
        let builder = gherkin::Step::builder().keyword(step.keyword.into()).ty(kind).value(step.text.clone());
        builder.position(LineCol { line: step.line, col: 1 }).build()
    });
    gherkin::Scenario::builder()
        .keyword("Scenario".into())
        .name(scenario.title.clone())
        .tags(scenario.tags.clone())
        .steps(steps.collect())
        .position(LineCol { line: scenario.line, col: 1 })
        .build()
}

/// cucumber replaces the panic hook with a silent one when it is first polled. This puts the user's back at once.
async fn start_keeping_panic_hook(mut running: Pin<&mut impl Future>) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    std::future::poll_fn(|context| {
        let _turn = ONE_AT_A_TIME.lock();
        let hook = panic::take_hook();
        let _ = running.as_mut().poll(context);
        panic::set_hook(hook);
        Poll::Ready(())
    })
    .await;
}
