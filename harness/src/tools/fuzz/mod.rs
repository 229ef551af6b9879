//! Random scenarios, judged as `check` judges written ones, and shrunk when they fail.
//!
//! `strategy` generates a `trial`, `feature` writes it as Gherkin, the linter reads that, and the golden step generates
//! its page from the reference. So nothing here compares entries, and a failure is a scenario from the start.

mod feature;
mod finding;
mod shrink;
mod strategy;
#[cfg(test)]
mod tests;
mod trial;
mod values;

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use finding::Finding;
use strategy::Generator;
use trial::Trial;

use crate::contract::Contract;
use crate::contracts::cdc::Cdc;
use crate::model::error::Error;
use crate::report::{Outcome, Report, ScenarioResult};
use crate::run::{Check, Progress, Runner, Verdict};
use crate::suite::{Case, Pages, Source, Suite};

/// Cases run in rounds, each to its end, so that the first failure is the same however the jobs were scheduled. The
/// rounds start small, since a broken adapter may take the whole timeout over every case.
const LARGEST_ROUND: usize = 256;
const MAX_DRAWS: usize = 100;
/// A failure by timeout makes every attempt slow.
const SHRINKING_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct Fuzz {
    /// Gives the subject, the server, `--strict` and the shard.
    pub(crate) check: Check,
    pub(crate) seed: u64,
    /// How many cases the whole run has, over all shards.
    pub(crate) cases: usize,
    pub(crate) out: PathBuf,
}

pub(crate) struct Summary {
    /// The subject, the server and the warnings. It holds no scenario, so that memory does not grow with the cases.
    pub(crate) report: Report,
    pub(crate) passed: usize,
    /// How many cases for each reason.
    pub(crate) unsupported: BTreeMap<String, usize>,
    /// How many generated cases were replaced without running, because they reached an open point.
    pub(crate) redrawn: usize,
    pub(crate) finding: Option<Finding>,
    /// A case that the harness could not run.
    pub(crate) error: Option<ScenarioResult>,
}

/// A case that has failed.
struct FailedCase {
    number: usize,
    trial: Trial,
    result: ScenarioResult,
    /// How many times it has been made simpler.
    steps: usize,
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
    /// The numbers of this shard's cases, from 1.
    fn numbers(&self) -> impl Iterator<Item = usize> {
        (1..=self.cases).filter(|number| self.check.criteria.shard.is_none_or(|shard| shard.has(number - 1)))
    }

    pub(crate) async fn run(&self, progress: &mut dyn Progress) -> Result<Summary, Error> {
        let total = self.numbers().count();
        if total == 0 {
            return Err(Error::Usage("this shard has no case; give more --cases".into()));
        }
        let work = async |runner: &Rc<Runner>, (), report: &mut Report| {
            progress.begin(runner, total);
            let report = Report { not_run: total, ..report.clone() };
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
                self.confirm_and_save(failed, runner, &mut summary).await?;
            }
            Ok::<_, Error>(summary)
        };
        let (report, summary) = Runner::with(&self.check.clone().contract(Cdc::NAME), |_| Ok(()), work).await?;
        let mut summary = summary?;
        summary.report.warnings.extend(report.warnings);
        // The runner adds a result if it could not leave the user's server empty.
        summary.error = summary.error.or(report.scenarios.into_iter().next());
        summary.report.duration = report.duration;
        Ok(summary)
    }

    /// The cases as one feature that needs no golden page. Every rule may break in any of them, and all add entries (OP-1).
    pub(crate) fn as_feature(&self) -> Result<String, Error> {
        let (generator, strict) = (Generator::new(self.check.criteria.strict), self.check.criteria.strict);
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
        runner: &Rc<Runner>,
        summary: &mut Summary,
        progress: &mut dyn Progress,
    ) -> Result<Option<FailedCase>, Error> {
        let mut failed = None::<FailedCase>;
        let generator = Generator::new(self.check.criteria.strict);
        let (mut numbers, mut size) = (self.numbers().peekable(), Cdc::JOBS);
        while numbers.peek().is_some()
            && failed.is_none()
            && summary.error.is_none()
            && summary.report.stopped.is_none()
        {
            let (mut trials, mut cases) = (Vec::new(), Vec::new());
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
            match feature::steps(&trial).map(|steps| self.load(&self.name(number), &self.text(number, None, &steps))) {
                Some(Ok(case)) => return Ok((trial, case)),
                _ => *redrawn += 1,
            }
        }
        Err(Error::Usage(format!("a bug in sinkcheck: the linter refuses every attempt to generate case {number}")))
    }

    /// Replaces the case with simpler and simpler ones that fail in the same way. False when the time ran out first.
    async fn shrink(&self, runner: &Rc<Runner>, failed: &mut FailedCase) -> bool {
        let (started, number) = (Instant::now(), failed.number);
        let mut tried = HashSet::from([feature::steps(&failed.trial).unwrap_or_default()]);
        let (mut passes, mut idle_passes) = (shrink::PASSES.iter().cycle().peekable(), 0);
        while let Some(pass) = passes.peek().filter(|_| idle_passes < shrink::PASSES.len()) {
            let mut simpler = None;
            for trial in pass(&failed.trial) {
                if started.elapsed() > SHRINKING_LIMIT {
                    return false;
                }
                let Some(steps) = feature::steps(&trial).filter(|steps| tried.insert(steps.clone())) else { continue };
                let Ok(case) = self.load(&self.name(number), &self.text(number, None, &steps)) else { continue };
                let result = runner.run_one(case).await.result;
                if fails_the_same_way(&result, &failed.result) {
                    simpler = Some(FailedCase { number, trial, result, steps: failed.steps + 1 });
                    break;
                }
            }
            match simpler {
                Some(simpler) => (*failed, idle_passes) = (simpler, 0),
                None => {
                    passes.next();
                    idle_passes += 1;
                }
            }
        }
        true
    }

    /// The name of a case's feature file.
    fn name(&self, number: usize) -> String {
        format!("fuzz-{}-{number}", self.seed)
    }

    fn text(&self, number: usize, rule: Option<&str>, steps: &str) -> String {
        let tags = ["fuzz"].into_iter().chain(rule).chain(self.check.criteria.strict.then_some("strict"));
        let tags: Vec<_> = tags.map(|tag| format!("@{tag}")).collect();
        format!("Feature: Fuzzing with seed {}\n\n  {}\n  Scenario: Case {number}\n{steps}", self.seed, tags.join(" "))
    }

    /// Lints a feature as if it were saved under this name.
    fn load(&self, name: &str, text: &str) -> Result<Arc<Case>, Error> {
        let files = BTreeMap::from([(feature_path(name), text.as_bytes().to_vec().into())]);
        let source = Source { folder: Some(self.out.clone()), files };
        let registry = &self.check.registry;
        let mut suite =
            Suite::load(vec![source], registry, &Vec::from_iter(registry.named(Cdc::NAME).cloned()), Pages::Rewrite)?;
        Ok(suite.cases.remove(0))
    }
}

/// Whether a result breaks the same rule as a failure. With no rule named, their messages must start with the same words.
fn fails_the_same_way(result: &ScenarioResult, failure: &ScenarioResult) -> bool {
    fn kind(result: &ScenarioResult) -> Option<&str> {
        let starts_detail = |sign: char| sign.is_ascii_digit() || matches!(sign, '"' | ':');
        result.broken_rule.as_deref().or(result.message.split(starts_detail).next())
    }
    result.outcome == Outcome::Failed && kind(result) == kind(failure)
}

fn feature_path(name: &str) -> String {
    format!("features/{}/{name}.feature", Cdc::NAME)
}
