//! One scenario from its first step to its result.

use std::convert::Infallible;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use cucumber::event::ScenarioFinished;
use cucumber::{World, step};
use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, join_all};

use super::{Runner, Verdict, root_cause};
use crate::contract::{Execution, ScenarioContext, Script};
use crate::model::error::{Stop, panic_text};
use crate::model::redact::redact;
use crate::report::{Outcome, ScenarioResult};
use crate::suite::Case;
use crate::tap::{self, ScheduleRun};

/// cucumber's `World`.
#[derive(Default)]
pub(super) struct ScenarioRun {
    /// None if the scenario could not start.
    running: Option<(ScenarioContext, Box<dyn Execution>)>,
    started: Option<Instant>,
    steps_done: usize,
    stop: Option<Stop>,
}

impl World for ScenarioRun {
    type Error = Infallible;

    async fn new() -> Result<Self, Infallible> {
        Ok(Self::default())
    }
}

pub(super) fn run_step(run: &mut ScenarioRun, _: step::Context) -> LocalBoxFuture<'_, ()> {
    Box::pin(async {
        if let Err(stop) = run.next_step().await {
            run.halt(stop);
        }
    })
}

impl ScenarioRun {
    /// A panic is the only way to tell cucumber that a step failed. `resume_unwind` skips the panic hook.
    fn halt(&mut self, stop: Stop) -> ! {
        self.stop = Some(stop);
        panic::resume_unwind(Box::new(()))
    }

    pub(super) async fn begin(&mut self, runner: &Runner, case: &Case) {
        if let Err(stop) =
            self.start(runner, case, ScheduleRun::new(runner.first_schedule(case)), (case.compiled.begin)()).await
        {
            self.halt(stop);
        }
    }

    async fn start(
        &mut self,
        runner: &Runner,
        case: &Case,
        schedule: ScheduleRun,
        script: Box<dyn Script>,
    ) -> Result<(), Stop> {
        runner.obstacle(case).map_or(Ok(()), Err)?;
        let mut context = runner.context(case, schedule).await?;
        let execution = script.start(&runner.subjects, &mut context).await?;
        self.running = Some((context, execution));
        self.started = Some(Instant::now());
        Ok(())
    }

    async fn next_step(&mut self) -> Result<(), Stop> {
        let (context, execution) = self.running.as_mut().expect("steps run only after the scenario has started");
        execution.step(context, self.steps_done).await?;
        self.steps_done += 1;
        Ok(())
    }

    /// A further run, of a sweep or as a control. cucumber knows of one run for each scenario.
    pub(super) async fn without_cucumber(
        runner: &Runner,
        case: &Case,
        schedule: ScheduleRun,
        script: Box<dyn Script>,
    ) -> Verdict {
        let mut run = Self::default();
        let running = async {
            run.start(runner, case, schedule, script).await?;
            while run.steps_done < case.scenario.steps.len() {
                run.next_step().await?;
            }
            Ok(())
        };
        run.stop = catch_panic(running).await.err();
        run.end(runner, case, &ScenarioFinished::StepPassed).await
    }

    pub(super) async fn end(self, runner: &Runner, case: &Case, finished: &ScenarioFinished) -> Verdict {
        let verdict = |step, stop: Option<Stop>| {
            let stop = stop.map(|stop| root_cause::explain_open_files(&runner.check, stop));
            let ends_run = matches!(stop, Some(Stop::Abort(_)));
            let result = ScenarioResult::new(case, step, stop);
            Verdict { result, page: None, draft: None, schedule: ScheduleRun::default(), hung: false, ends_run }
        };
        let mut stop = self.stop.or_else(|| match finished {
            ScenarioFinished::StepPassed => None,
            other => Some(Stop::error(format!("a bug in sinkcheck: {other:?}"))),
        });
        let Some((mut context, mut execution)) = self.running else { return verdict(None, stop) };
        let closed = execution.subject().close().await;
        if stop.is_none() {
            let finishing = async {
                closed?;
                // What a subject sends as it closes counts too. The wait is short, because a subject may leave its
                // connections open.
                let disconnected = join_all(context.servers.nodes().iter().map(|node| node.tap.all_disconnected()));
                let _ = tokio::time::timeout(Duration::from_millis(20), disconnected).await;
                execution.finish(&mut context).await
            };
            stop = catch_panic(finishing).await.err();
        }
        let subject = execution.into_subject();
        let stop = root_cause::final_result(context.servers.nodes_mut(), &context.faults, stop).await;

        if context.servers.nodes().iter().any(|node| node.tap.watcher().connections() > 0) {
            runner.has_connected.set(true);
        }
        let needs_evidence = matches!(stop, Some(Stop::Fail(_) | Stop::Error(_) | Stop::Mistake(_) | Stop::Abort(_)));
        let mut verdict = verdict(case.scenario.steps.get(self.steps_done), stop);
        verdict.schedule = context.schedule.snapshot();
        let result = &mut verdict.result;
        result.duration = self.started.map(|started| started.elapsed()).unwrap_or_default();
        result.measurement = context.measurement;
        runner.warn(context.warnings);
        if needs_evidence {
            result.trace = tap::trace(context.servers.taps());
            result.trace.iter_mut().for_each(|line| *line = redact(line).into_owned());
            result.log = context.log.lines();
            if !runner.has_connected.get()
                && result.outcome == Outcome::Failed
                && let Some(advice) = subject.advice_on_connecting(context.servers.tap())
            {
                result.message += &format!("\n{advice}");
            }
            if !verdict.schedule.fired().is_empty() {
                result.message += &format!("\nThe schedule of faults: {}", context.schedule);
            }
            result.message = redact(&result.message).into_owned();
        }
        let is_drafted = case.compiled.has_page && (case.compiled.golden.is_none() || context.blessing.is_some());
        let drafted = context.golden.filter(|_| is_drafted);
        verdict.page = drafted.as_ref().map(|golden| case.page(&golden.body));
        verdict.draft = drafted.map(|golden| golden.body);
        verdict.hung = subject.has_hung();
        runner.warn_of_flood(&context.log);
        subject.give_back(&runner.subjects);
        verdict
    }
}

async fn catch_panic(work: impl Future<Output = Result<(), Stop>>) -> Result<(), Stop> {
    let caught = AssertUnwindSafe(work).catch_unwind().await;
    caught.unwrap_or_else(|panic| Err(Stop::error(format!("a bug in sinkcheck: {}", panic_text(&*panic)))))
}
