//! One run of a scenario's steps: start the subject on clean servers, take the steps, close the subject, and gather the
//! evidence for a failure.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::join_all;

use super::root_cause;
use super::verdict::Verdict;
use crate::contract::kinds::RunningSubject;
use crate::contract::{Execution, Job, ScenarioContext, Script};
use crate::model::error::{Stop, panic_text};
use crate::model::measurement::Measurement;
use crate::model::redact::redact;
use crate::report::Outcome;
use crate::run::stage::Stage;
use crate::suite::Case;
use crate::tap::{self, Focus, ScheduleRun};

#[derive(Default)]
pub(in crate::run) struct Attempt {
    /// None if the scenario could not start.
    running: Option<Running>,
    steps_done: usize,
    stop: Option<Stop>,
}

struct Running {
    context: ScenarioContext,
    execution: Box<dyn Execution>,
    started: Instant,
}

impl Attempt {
    /// A whole further attempt, for a sweep or a control. cucumber takes the steps of only the first.
    pub(super) async fn run(stage: &Stage, case: &Case, schedule: ScheduleRun, script: Box<dyn Script>) -> Verdict {
        let mut attempt = Self::default();
        let steps = async {
            attempt.start(stage, case, schedule, script).await?;
            while attempt.steps_done < case.scenario.steps.len() {
                attempt.next_step().await?;
            }
            Ok(())
        };
        attempt.stop = catch_panic(steps).await.err();
        attempt.end(stage, case).await
    }

    pub(in crate::run) async fn start_first(&mut self, stage: &Stage, case: &Case, job: Job) -> Result<(), Stop> {
        let schedule = ScheduleRun::new(stage.first_schedule(case));
        self.start(stage, case, schedule, (case.compiled.begin)()).await?;
        if let Some(running) = &mut self.running {
            running.context.job = job;
        }
        Ok(())
    }

    async fn start(
        &mut self,
        stage: &Stage,
        case: &Case,
        schedule: ScheduleRun,
        script: Box<dyn Script>,
    ) -> Result<(), Stop> {
        if let Some(obstacle) = stage.obstacle(case) {
            return Err(obstacle);
        }
        let mut context = stage.context(case, schedule).await?;
        let execution = script.start(stage.subject().subjects(), &mut context).await?;
        self.running = Some(Running { context, execution, started: Instant::now() });
        Ok(())
    }

    pub(in crate::run) async fn next_step(&mut self) -> Result<(), Stop> {
        let running = self.running.as_mut().expect("steps run only after the scenario has started");
        running.execution.step(&mut running.context, self.steps_done).await?;
        self.steps_done += 1;
        Ok(())
    }

    /// Records why it cannot go on. The first reason counts.
    pub(in crate::run) fn stop(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
    }

    pub(super) async fn end(self, stage: &Stage, case: &Case) -> Verdict {
        let is_program = stage.options().subject.is_command();
        let mut stop = self.stop;
        let Some(mut running) = self.running else {
            return Verdict::new(case, None, root_cause::explain_open_files(stop, is_program));
        };
        let closed = running.execution.subject().close().await;
        if stop.is_none() {
            stop = match closed {
                Ok(()) => catch_panic(running.finish()).await.err(),
                Err(stop) => Some(stop),
            };
        }
        let Running { mut context, execution, started } = running;
        let subject = execution.into_subject();
        let stop = root_cause::final_result(context.servers.nodes_mut(), &context.faults, stop).await;
        let stop = root_cause::explain_open_files(stop, is_program);
        if context.servers.nodes().iter().any(|node| node.tap.watcher().connections() > 0) {
            stage.note_connection();
        }

        let needs_evidence = !matches!(stop, None | Some(Stop::Unsupported(_)));
        let mut verdict = Verdict::new(case, case.scenario.steps.get(self.steps_done), stop);
        verdict.schedule = context.schedule.snapshot();
        verdict.hung = subject.has_hung();
        verdict.result.duration = started.elapsed();
        verdict.result.measurement = context.measurement.take();
        if let Some(measurement) = &mut verdict.result.measurement
            && verdict.result.outcome == Outcome::Error
        {
            // They may be the machine's or the server's doing.
            measurement.symptoms.clear();
        }
        if needs_evidence {
            add_evidence(&mut verdict, &context, subject.as_ref(), stage.has_connected());
        }
        add_drafted_page(&mut verdict, case, &mut context);
        pass_on_warnings(stage, &mut context);
        subject.give_back(stage.subject().subjects());
        verdict
    }
}

impl Running {
    /// Checks the rules that apply to every scenario, once the subject is closed.
    async fn finish(&mut self) -> Result<(), Stop> {
        // What a subject sends as it closes counts too. The wait is short, because a subject may leave its connections
        // open.
        let disconnected = join_all(self.context.servers.nodes().iter().map(|node| node.tap.all_disconnected()));
        let _ = tokio::time::timeout(Duration::from_millis(20), disconnected).await;
        self.execution.finish(&mut self.context).await
    }
}

/// `has_connected` says whether the subject has connected in any scenario of the run.
fn add_evidence(verdict: &mut Verdict, context: &ScenarioContext, subject: &dyn RunningSubject, has_connected: bool) {
    let result = &mut verdict.result;
    let trace = tap::trace(context.servers.taps(), focus(result.measurement.as_ref()));
    result.trace = trace.iter().map(|line| redact(line).into_owned()).collect();
    result.log = context.log.lines();
    if !has_connected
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

fn focus(measurement: Option<&Measurement>) -> Focus {
    match measurement {
        Some(Measurement { turning_point: Some(tick), .. }) => Focus::At(*tick),
        Some(measurement) if !measurement.timeline.faults.is_empty() => Focus::FirstTrouble,
        _ => Focus::Ends,
    }
}

fn add_drafted_page(verdict: &mut Verdict, case: &Case, context: &mut ScenarioContext) {
    let is_drafted = case.compiled.has_page && (case.compiled.golden.is_none() || context.blessing.is_some());
    if is_drafted && let Some(golden) = context.golden.take() {
        verdict.page = Some(case.page(&golden.body));
        verdict.page_result = Some(golden.body);
    }
}

fn pass_on_warnings(stage: &Stage, context: &mut ScenarioContext) {
    for warning in context.warnings.drain(..) {
        stage.warn(warning);
    }
    if context.log.flood().is_some() {
        let who = if stage.options().subject.is_plain_writer() { "program" } else { "adapter" };
        stage.warn(format!("the {who} floods its log; only the last lines are kept"));
    }
}

async fn catch_panic(work: impl Future<Output = Result<(), Stop>>) -> Result<(), Stop> {
    match AssertUnwindSafe(work).catch_unwind().await {
        Ok(result) => result,
        Err(panic) => Err(Stop::error(format!("a bug in sinkcheck: {}", panic_text(&*panic)))),
    }
}
