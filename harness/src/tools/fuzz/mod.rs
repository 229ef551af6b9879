//! Random scenarios, judged as `check` judges written ones, and shrunk when they fail.
//!
//! `strategy` generates a `trial`, `feature` writes it as Gherkin, `loader` lints that, and the golden step generates
//! its page from the reference. So nothing here compares entries, and a failure is a scenario from the start.

mod feature;
mod finding;
mod loader;
mod shrink;
mod strategy;
#[cfg(test)]
mod tests;
mod trial;
mod values;

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use finding::Finding;
use finding::{Blame, FailedCase, confirm_and_save, fails_the_same_way};
use loader::Loader;
use strategy::Generator;
use trial::Trial;

use crate::contract::Contract;
use crate::contracts::cdc::Cdc;
use crate::model::error::Error;
use crate::report::{Outcome, ReportData, ScenarioResult};
use crate::run::{Options, Progress, Runner, Startup, Verdict};
use crate::suite::Case;

/// Cases run in rounds, each to its end, so that the first failure is the same however the jobs were scheduled. The
/// rounds start small, since a broken adapter may take the whole timeout over every case.
const LARGEST_ROUND: usize = 256;
const MAX_DRAWS: usize = 100;
/// A failure by timeout makes every attempt slow.
const SHRINKING_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct Fuzz {
    /// Gives the subject, the server, `--strict` and the shard.
    pub(crate) options: Options,
    pub(crate) seed: u64,
    /// How many cases the whole run has, over all shards.
    pub(crate) cases: usize,
    pub(crate) out: PathBuf,
}

pub(crate) struct Summary {
    /// The subject, the server and the warnings. It holds no scenario, so that memory does not grow with the cases.
    pub(crate) report: ReportData,
    pub(crate) passed: usize,
    /// How many cases for each reason.
    pub(crate) unsupported: BTreeMap<String, usize>,
    /// How many generated cases were replaced without running, because they reached an open point.
    pub(crate) redrawn: usize,
    pub(crate) finding: Option<Finding>,
    /// A case that the harness could not run.
    pub(crate) error: Option<ScenarioResult>,
}

impl Summary {
    /// As for `check`.
    pub(crate) fn exit_status(&self) -> u8 {
        match self.finding {
            Some(_) => 1,
            None if self.error.is_some() || self.report.not_run > 0 || self.passed == 0 => 2,
            None => 0,
        }
    }
}

impl Fuzz {
    fn loader(&self) -> Loader<'_> {
        Loader::new(&self.options, self.seed, &self.out)
    }

    /// The numbers of this shard's cases, from 1.
    fn numbers(&self) -> impl Iterator<Item = usize> {
        (1..=self.cases).filter(|number| self.options.criteria.shard.is_none_or(|shard| shard.has(number - 1)))
    }

    pub(crate) async fn run(&self, progress: &mut dyn Progress) -> Result<Summary, Error> {
        let total = self.numbers().count();
        if total == 0 {
            return Err(Error::Usage("this shard has no case; give more --cases".into()));
        }
        let work = async |runner: &Runner, report: &mut ReportData| {
            progress.begin(runner, total);
            let report = ReportData { not_run: total, ..report.clone() };
            let mut summary =
                Summary { report, passed: 0, unsupported: BTreeMap::new(), redrawn: 0, finding: None, error: None };
            if let Some(mut failed) = self.search(runner, &mut summary, progress).await? {
                let cut_short = tokio::select! {
                    biased;
                    () = runner.interrupted() => Some("shrinking was interrupted".to_owned()),
                    is_done = self.shrink(runner, &mut failed) => {
                        (!is_done).then(|| format!("shrinking stopped after {} s", SHRINKING_LIMIT.as_secs()))
                    }
                };
                summary.report.warnings.extend(cut_short.map(|why| why + ", so a smaller case may fail too"));
                match confirm_and_save(failed, &self.options, &self.loader(), runner, &mut summary.report.warnings)
                    .await?
                {
                    Blame::Subject(finding) => summary.finding = Some(finding),
                    Blame::Sinkcheck(result) => summary.error = Some(result),
                }
            }
            Ok::<_, Error>(summary)
        };
        let options = Options { contract: Some(Cdc::NAME.into()), ..self.options.clone() };
        let finished = Startup::greet(&options).await?.run(work).await?;
        let report = finished.report;
        let mut summary = finished.value?;
        summary.report.warnings.extend(report.warnings);
        // The runner adds a result if it could not leave the external server empty.
        summary.error = summary.error.or(report.scenarios.into_iter().next());
        summary.report.duration = report.duration;
        Ok(summary)
    }

    /// The cases as one feature that needs no golden page. Every rule may break in any of them, and all add entries (OP-1).
    pub(crate) fn as_feature(&self) -> Result<String, Error> {
        let strict = self.options.criteria.strict;
        let generator = Generator::new(strict);
        let mut text =
            format!("@fuzz @OP-1{}\nFeature: Fuzzing with seed {}\n", if strict { " @strict" } else { "" }, self.seed);
        for number in self.numbers() {
            let steps = feature::steps_without_page(&self.draw(&generator, number, &mut 0)?.0);
            text += &format!("\n  Scenario: Case {number}\n{}", steps.unwrap_or_default());
        }
        Ok(text)
    }

    /// Runs cases until one fails or cannot be run.
    async fn search(
        &self,
        runner: &Runner,
        summary: &mut Summary,
        progress: &mut dyn Progress,
    ) -> Result<Option<FailedCase>, Error> {
        let mut failed = None::<FailedCase>;
        let generator = Generator::new(self.options.criteria.strict);
        let mut numbers = self.numbers().peekable();
        let mut size = Cdc::JOBS;
        while numbers.peek().is_some()
            && failed.is_none()
            && summary.error.is_none()
            && summary.report.stopped.is_none()
        {
            let mut trials = Vec::new();
            let mut cases = Vec::new();
            for number in numbers.by_ref().take(size) {
                let (trial, case) = self.draw(&generator, number, &mut summary.redrawn)?;
                trials.push((number, trial));
                cases.push(case);
            }
            let running = runner.run(&cases, |case, Verdict { result, .. }| {
                let position = cases.iter().position(|own| own.id() == case.id()).expect("a case that was given");
                let (number, trial) = &trials[position];
                progress.advance(&result);
                summary.report.not_run -= 1;
                match result.outcome {
                    Outcome::Passed => summary.passed += 1,
                    Outcome::Unsupported => *summary.unsupported.entry(result.message).or_default() += 1,
                    Outcome::Failed if failed.as_ref().is_some_and(|earlier| earlier.number < *number) => {}
                    Outcome::Failed => {
                        failed = Some(FailedCase { number: *number, trial: trial.clone(), result, steps: 0 });
                    }
                    _ => summary.error = Some(result),
                }
                ControlFlow::Continue(())
            });
            summary.report.stopped = running.await;
            size = LARGEST_ROUND.min(2 * size);
        }
        Ok(failed)
    }

    fn draw(&self, generator: &Generator, number: usize, redrawn: &mut usize) -> Result<(Trial, Arc<Case>), Error> {
        for trial in generator.draws(self.seed, number).take(MAX_DRAWS) {
            match feature::steps(&trial).map(|steps| self.loader().load_steps(number, &steps)) {
                Some(Ok(case)) => return Ok((trial, case)),
                _ => *redrawn += 1,
            }
        }
        Err(Error::Usage(format!("a bug in sinkcheck: the linter refuses every attempt to generate case {number}")))
    }

    /// Replaces the case with simpler and simpler ones that fail in the same way. False when the time ran out first.
    async fn shrink(&self, runner: &Runner, failed: &mut FailedCase) -> bool {
        let started = Instant::now();
        let number = failed.number;
        let mut tried = HashSet::from([feature::steps(&failed.trial).unwrap_or_default()]);
        let mut passes = shrink::PASSES.iter().cycle().peekable();
        let mut idle_passes = 0;
        while let Some(pass) = passes.peek().filter(|_| idle_passes < shrink::PASSES.len()) {
            let mut simpler = None;
            for trial in pass(&failed.trial) {
                if started.elapsed() > SHRINKING_LIMIT {
                    return false;
                }
                let Some(steps) = feature::steps(&trial).filter(|steps| tried.insert(steps.clone())) else { continue };
                let Ok(case) = self.loader().load_steps(number, &steps) else { continue };
                let result = runner.run_one(case).await.result;
                if fails_the_same_way(&result, &failed.result) {
                    simpler = Some(FailedCase { number, trial, result, steps: failed.steps + 1 });
                    break;
                }
            }
            match simpler {
                Some(simpler) => {
                    *failed = simpler;
                    idle_passes = 0;
                }
                None => {
                    passes.next();
                    idle_passes += 1;
                }
            }
        }
        true
    }
}
