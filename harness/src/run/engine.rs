//! Hands scenarios to cucumber's runner, which schedules them, matches their steps, calls the hooks and catches panics.
//!
//! Its parser, command line and writers are not used. The linter has already turned each step into an action, so one
//! step function serves them all.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::ops::ControlFlow;
use std::panic;
use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use cucumber::event::ScenarioFinished;
use cucumber::gherkin::{self, LineCol, StepType};
use cucumber::runner::{Basic, Runner as _};
use cucumber::{ScenarioType, step};
use futures_util::future::LocalBoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::mpsc;

use super::scenario::{Attempt, Verdict, conclude};
use super::stage::Stage;
use crate::contract::vocabulary::Keyword;
use crate::contract::{Job, Jobs};
use crate::model::error::Stop;
use crate::suite::Case;

/// Runs the cases in their order, each when a job is free. If `take` breaks, its value is the error. Dropping the
/// future abandons the running cases.
pub(super) async fn run<B>(
    stage: &Rc<Stage>,
    cases: &[Arc<Case>],
    jobs: &Jobs,
    take: &RefCell<impl FnMut(&Case, Verdict) -> ControlFlow<B>>,
) -> Result<(), B> {
    if cases.is_empty() {
        return Ok(());
    }
    let (sender, mut verdicts) = mpsc::unbounded_channel();
    let before = Rc::new(Hooks::new(stage, cases, jobs, sender));
    let after = before.clone();
    let cucumber = Basic::<World>::default()
        .max_concurrent_scenarios(jobs.max_scenarios())
        // A user's own tags named `@serial` or `@retry` must not trigger cucumber's features of those names.
        .which_scenario(|_, _, _| ScenarioType::Concurrent)
        .retry_options(|_, _, _, _| None)
        .steps(steps(cases))
        .before(move |feature, _, scenario, world| {
            let hooks = before.clone();
            async move { hooks.before(hooks.case(feature, scenario), world).await }.boxed_local()
        })
        .after(move |feature, _, scenario, finished, world| {
            let hooks = after.clone();
            async move { hooks.after(hooks.case(feature, scenario), finished, world).await }.boxed_local()
        });

    let files = cases.chunk_by(|one, next| one.scenario.file == next.scenario.file);
    let features: Vec<_> = files.map(|cases| Ok(feature(cases))).collect();
    let mut running = pin!(cucumber.run(stream::iter(features), Default::default()).for_each(async |_| ()));
    start_keeping_panic_hook(running.as_mut()).await;
    for _ in 0..cases.len() {
        let Judged { case, verdict } = tokio::select! {
            biased;
            Some(judged) = verdicts.recv() => judged,
            () = &mut running => break,
        };
        if let ControlFlow::Break(reason) = take.borrow_mut()(&case, verdict) {
            return Err(reason);
        }
    }
    Ok(())
}

/// The state that cucumber keeps for one scenario.
#[derive(Default)]
struct World {
    attempt: Attempt,
    /// Kept until the verdict, so that a sweep's further attempts have it too.
    job: Job,
}

impl cucumber::World for World {
    type Error = Infallible;

    async fn new() -> Result<Self, Infallible> {
        Ok(Self::default())
    }
}

impl World {
    /// A panic is the only way to tell cucumber that a step failed. `resume_unwind` skips the panic hook.
    fn halt(&mut self, stop: Stop) -> ! {
        self.attempt.stop(stop);
        panic::resume_unwind(Box::new(()))
    }
}

fn run_step(world: &mut World, _: step::Context) -> LocalBoxFuture<'_, ()> {
    Box::pin(async {
        if let Err(stop) = world.attempt.next_step().await {
            world.halt(stop);
        }
    })
}

struct Judged {
    case: Arc<Case>,
    verdict: Verdict,
}

/// Where a scenario is written. It is all that cucumber tells a hook about it.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    file: PathBuf,
    line: usize,
}

/// What runs before and after each scenario.
struct Hooks {
    stage: Rc<Stage>,
    cases: HashMap<Place, Arc<Case>>,
    jobs: Jobs,
    /// How many cases have no verdict yet.
    left: Cell<usize>,
    sender: mpsc::UnboundedSender<Judged>,
}

impl Hooks {
    fn new(stage: &Rc<Stage>, cases: &[Arc<Case>], jobs: &Jobs, sender: mpsc::UnboundedSender<Judged>) -> Self {
        let mut by_place = HashMap::new();
        for case in cases {
            let place = Place { file: case.scenario.file.clone().into(), line: case.scenario.line };
            by_place.insert(place, case.clone());
        }
        Self { stage: stage.clone(), cases: by_place, jobs: jobs.clone(), left: Cell::new(cases.len()), sender }
    }

    fn case(&self, feature: &gherkin::Feature, scenario: &gherkin::Scenario) -> &Arc<Case> {
        let place = Place { file: feature.path.clone().unwrap_or_default(), line: scenario.position.line };
        &self.cases[&place]
    }

    async fn before(&self, case: &Case, world: &mut World) {
        world.job = self.jobs.take().await;
        if let Err(stop) = world.attempt.start_first(&self.stage, case, world.job.clone()).await {
            world.halt(stop);
        }
    }

    async fn after(&self, case: &Arc<Case>, finished: &ScenarioFinished, world: Option<&mut World>) {
        let World { mut attempt, job } = world.map(std::mem::take).unwrap_or_default();
        if !matches!(finished, ScenarioFinished::StepPassed) {
            // This counts only if the attempt has no reason of its own, as after a real panic.
            attempt.stop(Stop::error(format!("a bug in sinkcheck: {finished:?}")));
        }
        let verdict = conclude(&self.stage, case, attempt).await;
        let _ = self.sender.send(Judged { case: case.clone(), verdict });
        drop(job);
        self.left.set(self.left.get() - 1);
        // cucumber would replace the panic hook again when it finishes, so the last scenario never returns to it.
        if self.left.get() == 0 {
            std::future::pending::<()>().await;
        }
    }
}

/// The step definitions that these cases use.
fn steps(cases: &[Arc<Case>]) -> step::Collection<World> {
    let mut steps = step::Collection::new();
    let mut patterns = HashSet::new();
    for phrase in cases.iter().flat_map(|case| &case.compiled.phrases) {
        if !patterns.insert(phrase.pattern) {
            continue;
        }
        let regex = phrase.regex().clone();
        steps = match phrase.keyword {
            Keyword::Given => steps.given(None, regex, run_step),
            Keyword::When => steps.when(None, regex, run_step),
            Keyword::Then => steps.then(None, regex, run_step),
        };
    }
    steps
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
