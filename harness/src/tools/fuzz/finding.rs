//! A shrunk failure, which is run on the reference and then saved as a suite.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{FailedCase, Fuzz, Summary, fails_the_same_way, feature, feature_path};
use crate::model::error::Error;
use crate::report::{Outcome, ScenarioResult};
use crate::run::{Check, Runner};
use crate::subject::Subject;
use crate::suite::Case;
use crate::system::files::holds;

pub(crate) struct Finding {
    pub(crate) number: usize,
    /// How many times it was made simpler.
    pub(crate) steps: usize,
    pub(crate) feature: String,
    pub(crate) result: ScenarioResult,
    /// The feature file, and the golden page if it has one. None if they could not be written.
    pub(crate) saved: Option<Vec<PathBuf>>,
}

impl Fuzz {
    /// A case that the reference fails too is a bug in sinkcheck, and says nothing about the subject.
    pub(super) async fn confirm_and_save(
        &self,
        FailedCase { number, trial, mut result, steps }: FailedCase,
        runner: &Rc<Runner>,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let warnings = &mut summary.report.warnings;
        let feature = self.text(number, result.broken_rule.as_deref(), &feature::steps(&trial).unwrap_or_default());
        let load = |name: &str| self.load(name, &feature).expect("the case was linted before it ran");
        // The subject's own run may have stopped before the golden step drafted a page.
        let first_name = self.name(number);
        let mut reference = Check::with_registry(self.check.registry.clone(), Subject::reference()).server("sim");
        reference.criteria.strict = self.check.criteria.strict;
        let work = async |reference: &Rc<Runner>, (), _: &mut _| reference.run_one(load(&first_name)).await;
        let (_, mut proof) = Runner::with(&reference, |_| Ok(()), work).await?;
        if proof.result.outcome != Outcome::Passed {
            proof.result.outcome = Outcome::Error;
            proof.result.message =
                format!("a bug in sinkcheck: the reference fails this case too: {}\n{feature}", proof.result.message);
            summary.error = Some(proof.result);
            return Ok(());
        }

        let files = |name: &str, case: &Arc<Case>| {
            let page = proof.page.as_ref().map(|page| (self.out.join(case.golden_path()), page));
            Vec::from_iter([(self.out.join(feature_path(name)), &feature)].into_iter().chain(page))
        };
        let names = (1..).map(|copy| if copy == 1 { first_name.clone() } else { format!("{first_name}-{copy}") });
        let (name, case) = names
            .map(|name| (load(&name), name))
            .find_map(|(case, name)| {
                files(&name, &case).iter().all(|(path, text)| is_free(path, text)).then_some((name, case))
            })
            .expect("the names never end");
        let files = files(&name, &case);
        let failure = files.iter().find_map(|(path, text)| Some((path, save(path, text).err()?)));
        warnings.extend(failure.as_ref().map(|(path, error)| format!("cannot write {}: {error}", path.display())));
        let saved = failure.is_none().then(|| files.into_iter().map(|(path, _)| path).collect());

        let again = tokio::select! {
            biased;
            () = runner.interrupted() => None,
            verdict = runner.run_one(case.clone()) => Some(verdict),
        };
        let mut schedule = Default::default();
        match again {
            Some(again) if fails_the_same_way(&again.result, &result) => {
                (result, schedule) = (again.result, again.schedule.so_far())
            }
            again => {
                let flaky = "the case did not fail in this way when it ran once more, so it depends on timing or on earlier cases";
                warnings.extend(again.map(|_| flaky.to_owned()));
                for place in [&mut result.id, &mut result.location].into_iter().chain(&mut result.step) {
                    *place = place.replacen(&first_name, &name, 1);
                }
            }
        }
        result.rerun =
            saved.is_some().then(|| self.check.clone().suite(&self.out).no_builtin().rerun(&case, runner, &schedule));
        summary.finding = Some(Finding { number, steps, feature, result, saved });
        Ok(())
    }
}

/// Whether the file is missing, or already holds this text because the same seed ran before.
fn is_free(path: &Path, text: &str) -> bool {
    path.symlink_metadata().is_err() || holds(path, text.as_bytes())
}

fn save(path: &Path, text: &str) -> io::Result<()> {
    if holds(path, text.as_bytes()) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?.write_all(text.as_bytes())
}
