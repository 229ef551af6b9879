//! What happens to a shrunk failure: it is run on the reference, saved as a suite, and run once more on the subject.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::feature;
use super::loader::Loader;
use super::trial::Trial;
use crate::model::error::Error;
use crate::report::{Outcome, ScenarioResult};
use crate::run::{Options, Runner, Startup, Verdict, rerun};
use crate::subject::Subject;
use crate::suite::Case;
use crate::system::files::holds;

const LINTED: &str = "the case was linted before it ran";
const FLAKY: &str =
    "the case did not fail in the same way when it ran again, so it depends on timing or on earlier cases";

/// A case that has failed.
pub(super) struct FailedCase {
    pub(super) number: usize,
    pub(super) trial: Trial,
    pub(super) result: ScenarioResult,
    /// How many times it has been made simpler.
    pub(super) steps: usize,
}

pub(crate) struct Finding {
    pub(crate) number: usize,
    /// How many times it was made simpler.
    pub(crate) steps: usize,
    pub(crate) feature: String,
    pub(crate) result: ScenarioResult,
    /// The feature file, and the golden page if it has one. None if they could not be written.
    pub(crate) saved: Option<Vec<PathBuf>>,
}

/// Whose bug a failed case shows.
pub(super) enum Blame {
    Subject(Finding),
    /// The reference fails the case too, so it says nothing about the subject.
    Sinkcheck(ScenarioResult),
}

pub(super) async fn confirm_and_save(
    failed: FailedCase,
    options: &Options,
    loader: &Loader<'_>,
    runner: &Runner,
    warnings: &mut Vec<String>,
) -> Result<Blame, Error> {
    let FailedCase { number, trial, mut result, steps } = failed;
    let feature = loader.text(number, result.broken_rule.as_deref(), &feature::steps(&trial).unwrap_or_default());
    let first_name = loader.name(number);

    // This also drafts the page. The subject's run may have stopped before the golden step.
    let proof = run_on_reference(options, loader.load(&first_name, &feature).expect(LINTED)).await?;
    if proof.result.outcome != Outcome::Passed {
        let message =
            format!("a bug in sinkcheck: the reference fails this case too: {}\n{feature}", proof.result.message);
        return Ok(Blame::Sinkcheck(ScenarioResult { outcome: Outcome::Error, message, ..proof.result }));
    }

    let files = Files::with_free_name(loader, &first_name, &feature, proof.page.as_deref());
    let saved = files.save(warnings);

    let again = tokio::select! {
        biased;
        () = runner.interrupted() => None,
        verdict = runner.run_one(files.case.clone()) => Some(verdict),
    };
    let mut schedule = Default::default();
    match again {
        Some(again) if fails_the_same_way(&again.result, &result) => {
            result = again.result;
            schedule = again.schedule.so_far();
        }
        _ => {
            if again.is_some() {
                warnings.push(FLAKY.to_owned());
            }
            for place in [&mut result.id, &mut result.location].into_iter().chain(&mut result.step) {
                *place = place.replacen(&first_name, &files.name, 1);
            }
        }
    }
    if saved.is_some() {
        let options = Options { suites: vec![loader.folder().to_owned()], builtin: false, ..options.clone() };
        result.rerun = Some(rerun::advice(&options, &files.case, runner.server(), &schedule));
    }
    Ok(Blame::Subject(Finding { number, steps, feature, result, saved }))
}

async fn run_on_reference(options: &Options, case: Arc<Case>) -> Result<Verdict, Error> {
    let mut reference = Options::new(options.registry.clone(), Subject::reference());
    reference.server = Some("sim".into());
    reference.criteria.strict = options.criteria.strict;
    let startup = Startup::greet(&reference).await?;
    let finished = startup.run(async |runner, _| runner.run_one(case).await).await?;
    Ok(finished.value)
}

/// Whether a result breaks the same rule as a failure. With no rule named, their messages must start with the same words.
pub(super) fn fails_the_same_way(result: &ScenarioResult, failure: &ScenarioResult) -> bool {
    result.outcome == Outcome::Failed && kind_of_failure(result) == kind_of_failure(failure)
}

fn kind_of_failure(result: &ScenarioResult) -> Option<&str> {
    let mut words = result.message.split(|sign: char| sign.is_ascii_digit() || matches!(sign, '"' | ':'));
    result.broken_rule.as_deref().or(words.next())
}

/// The files of a case, under one name.
struct Files<'a> {
    name: String,
    case: Arc<Case>,
    texts: Vec<(PathBuf, &'a str)>,
}

impl<'a> Files<'a> {
    /// Adds a number to the name until no other file would be overwritten.
    fn with_free_name(loader: &Loader<'_>, first_name: &str, feature: &'a str, page: Option<&'a str>) -> Self {
        let mut name = first_name.to_owned();
        let mut copy = 1;
        loop {
            let case = loader.load(&name, feature).expect(LINTED);
            let mut texts = vec![(loader.path(&name), feature)];
            if let Some(page) = page {
                texts.push((loader.folder().join(case.golden_path()), page));
            }
            if texts.iter().all(|(path, text)| is_free(path, text)) {
                return Self { name, case, texts };
            }
            copy += 1;
            name = format!("{first_name}-{copy}");
        }
    }

    /// Returns the paths, or adds a warning if a file cannot be written.
    fn save(&self, warnings: &mut Vec<String>) -> Option<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for (path, text) in &self.texts {
            if let Err(error) = save_file(path, text) {
                warnings.push(format!("cannot write {}: {error}", path.display()));
                return None;
            }
            paths.push(path.clone());
        }
        Some(paths)
    }
}

/// Whether the file is missing, or already holds this text because the same seed ran before.
fn is_free(path: &Path, text: &str) -> bool {
    path.symlink_metadata().is_err() || holds(path, text.as_bytes())
}

fn save_file(path: &Path, text: &str) -> io::Result<()> {
    if holds(path, text.as_bytes()) {
        return Ok(());
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::File::create_new(path)?.write_all(text.as_bytes())
}
