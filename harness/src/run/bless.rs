//! Writing golden pages: a built-in contract's from the reference, and a suite's own contract's from the user's sink.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::selection::Selection;
use super::{Check, Progress, Runner, Verdict};
use crate::contract::{Registered, seal};
use crate::model::diff::Diff;
use crate::model::error::Error;
use crate::model::wording::count;
use crate::report::Report;
use crate::subject::{Kind, WriterOptions};
use crate::suite::{Case, Pages, Source, declared, page};
use crate::system::{files, in_ci};

/// A file that blessing changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) path: PathBuf,
    /// The id of the scenario whose page it is. None for an index, or an orphan.
    pub(super) scenario: Option<String>,
    old: Option<String>,
    new: Option<String>,
}

impl Edit {
    pub(super) fn new_file(path: PathBuf, text: String) -> Self {
        Self { path, scenario: None, old: None, new: Some(text) }
    }

    pub(super) fn changes_a_page(&self) -> bool {
        self.scenario.is_some() && self.old.is_some()
    }

    pub(crate) fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "new",
            (_, None) => "removed",
            _ => "changed",
        }
    }

    pub(crate) fn diff(&self) -> Diff {
        Diff { expected: self.old.clone().unwrap_or_default(), actual: self.new.clone().unwrap_or_default() }
    }

    fn apply(&self) -> std::io::Result<()> {
        let Some(text) = &self.new else { return fs::remove_file(&self.path) };
        fs::create_dir_all(self.path.parent().unwrap_or(Path::new(".")))?;
        files::write_atomic(&self.path, text.as_bytes())
    }
}

/// Writes the pages of the user's suites. Nothing is written unless every step passes.
pub(crate) async fn bless(check: Check, progress: &mut dyn Progress) -> Result<(Report, Vec<Edit>), Error> {
    refuse_in_ci()?;
    let (report, edits) = Job::new(check.with_declared_contracts()?)?.draft(progress).await?;
    let edits = edits.unwrap_or_default();
    apply(&edits)?;
    Ok((report, edits))
}

pub(super) fn refuse_in_ci() -> Result<(), Error> {
    if in_ci() { Err(Error::Usage("no golden page is blessed when CI is set".into())) } else { Ok(()) }
}

pub(super) fn apply(edits: &[Edit]) -> Result<(), Error> {
    for edit in edits {
        edit.apply().map_err(|error| Error::Suite(vec![format!("{}: cannot write: {error}", edit.path.display())]))?;
    }
    Ok(())
}

pub(crate) fn summary(edits: &[Edit]) -> String {
    format!("{} changed; read them before you commit\n", count(edits.len(), "golden file", "golden files"))
}

/// Results of scenarios, as their pages would show them, by id.
type Results = HashMap<String, String>;

/// The runs from which pages are made. It writes no file.
pub(super) struct Job {
    pub(super) check: Check,
    /// The ids to bless, if not all that the check selects. With none of them left, indexes and orphans remain to do.
    pub(super) only: Option<HashSet<String>>,
    /// What the sink's first run gave, if another process has made that run.
    pub(super) first_results: Option<Results>,
}

/// A contract that judges any format, such as `delivery`, has no pages. Its options go with it.
fn without_further_writer_contracts(mut check: Check) -> Check {
    for contract in check.registry.all() {
        if contract.judges_writers() && check.more_contracts.contains(&contract.name) {
            check.more_contracts.retain(|name| *name != contract.name);
            check.writer = WriterOptions::default();
        }
    }
    check
}

impl Job {
    /// The check has its declared contracts.
    pub(super) fn new(check: Check) -> Result<Self, Error> {
        refuse_in_ci()?;
        let check = without_further_writer_contracts(check);
        let mut job = Self { check: check.no_builtin().strict().deep(), only: None, first_results: None };
        let has_declared = job.check.registry.all().iter().any(|contract| contract.is_declared());
        if job.is_from_sink() && !has_declared {
            return Err(reference_only());
        } else if job.check.suites.is_empty() {
            return Err(Error::Usage("--bless needs --suite DIR; the built-in pages are inside the binary".into()));
        } else if job.check.known_failures.is_some() {
            return Err(Error::Usage("blessing takes no known failures: their pages would show the bug".into()));
        } else if !has_declared {
            job.check.contract.get_or_insert("all".into());
        }
        Ok(job)
    }

    pub(super) fn is_from_sink(&self) -> bool {
        !matches!(self.check.subject.0, Kind::Reference)
    }

    fn select(&self, contracts: &[Arc<Registered>]) -> Result<Selection, Error> {
        if self.is_from_sink() && !contracts.iter().all(|contract| contract.is_declared()) {
            return Err(reference_only());
        }
        let mut selection = self.check.select(contracts, Pages::Rewrite)?;
        selection.keep_linted(|id| self.only.as_ref().is_none_or(|only| only.contains(id)))?;
        Ok(selection)
    }

    /// Only the sink's first run, for [`Job::first_results`]. There are no results if it failed.
    pub(super) async fn first_run(self) -> Result<(Report, Option<Results>), Error> {
        let work = async |runner: &Rc<Runner>, mut selection, report: &mut _| {
            let has_passed = first_run(&self.check, runner, &mut selection, report, &mut ()).await;
            runner.first_runs.take().filter(|_| has_passed)
        };
        let (mut report, results) = Runner::with(&self.check, |contracts| self.select(contracts), work).await?;
        report.warnings.extend(results.is_none().then(|| NOTHING_WRITTEN.into()));
        Ok((report, results))
    }

    /// There are no edits if a scenario failed.
    pub(super) async fn draft(self, progress: &mut dyn Progress) -> Result<(Report, Option<Vec<Edit>>), Error> {
        let check = &self.check;
        let mut pages = BTreeMap::new();
        let work = async |runner: &Rc<Runner>, mut selection, report: &mut _| {
            if self.first_results.is_some() {
                runner.first_runs.replace(self.first_results.clone());
            } else if self.is_from_sink() && !first_run(check, runner, &mut selection, report, progress).await {
                return selection;
            }
            let judging = check.judge(runner, &selection, report, progress, |case, verdict| {
                pages.extend(verdict.page.take().map(|page| ((case.source, case.golden_path()), page)));
            });
            judging.await;
            selection
        };
        let (mut report, selection) = Runner::with(check, |contracts| self.select(contracts), work).await?;
        if !report.conforms() && !selection.selected.is_empty() {
            report.warnings.push(NOTHING_WRITTEN.into());
            return Ok((report, None));
        }
        if self.is_from_sink() {
            require_data(&selection, &pages)?;
        }
        let edits = edits(&selection, pages, &mut report.warnings)?;
        Ok((report, Some(edits)))
    }
}

const NOTHING_WRITTEN: &str = "no golden page was written";

fn reference_only() -> Error {
    let how = "leave the command out, or start a contract of your own with `sinkcheck init suite NAME`";
    Error::Usage(format!("--bless writes a built-in contract's golden pages from the reference only; {how}"))
}

/// The first of a sink's two runs. Returns whether it passed; if it did not, the report has its results.
///
/// Whatever is not stable should differ in the second run. So the runs have different processes, take the scenarios in
/// opposite orders, and are a second apart.
async fn first_run(
    check: &Check,
    runner: &Rc<Runner>,
    selection: &mut Selection,
    report: &mut Report,
    progress: &mut dyn Progress,
) -> bool {
    let mut drafts = HashMap::new();
    runner.first_runs.replace(Some(HashMap::new()));
    selection.selected.reverse();
    let keep = |case: &Case, verdict: &mut Verdict| {
        drafts.extend(verdict.draft.take().map(|body| (case.id().to_owned(), body)))
    };
    check.judge(runner, selection, report, &mut (), keep).await;
    selection.selected.reverse();
    report.scenarios.reverse();
    if !report.conforms() && !selection.selected.is_empty() {
        progress.begin(runner, 0);
        return false;
    }
    report.scenarios.clear();
    runner.first_runs.replace(Some(drafts));
    tokio::join!(runner.subjects.adapters.end(), tokio::time::sleep(Duration::from_secs(1)));
    true
}

/// Refuses a sink that stored nothing in any scenario of a contract: every sink that does nothing would pass its pages.
///
/// One scenario may rightly store nothing, and be blessed alone. So this passes if the run empties no page, and a page
/// that it leaves out has data.
fn require_data(selection: &Selection, pages: &BTreeMap<(usize, String), String>) -> Result<(), Error> {
    for contract in &selection.contracts {
        let mut is_blessed = false;
        let mut has_stored = false;
        let mut empties_a_page = false;
        let mut keeps_data = false;
        for case in selection.suite.cases.iter().filter(|case| case.contract.name == contract.name) {
            let path = case.golden_path();
            let old = selection.suite.sources[case.source].text(&path).and_then(Result::ok);
            let had_data = old.is_some_and(|old| page_shows_data(&old));
            if let Some(new) = pages.get(&(case.source, path)) {
                is_blessed = true;
                has_stored |= page_shows_data(new);
                empties_a_page |= had_data;
            } else {
                keeps_data |= had_data;
            }
        }
        if is_blessed && !has_stored && (empties_a_page || !keeps_data) {
            return Err(Error::Usage(format!(
                "the sink stored nothing in any scenario of {} that ran, so no golden page was written; check that it \
                 writes to the host and port that it is opened with, or also select a scenario in which it stores something",
                contract.name
            )));
        }
    }
    Ok(())
}

fn page_shows_data(page: &str) -> bool {
    declared::result(page, "").is_ok_and(|result| declared::shows_data(&result.body))
}

/// `pages` is each page's text, by its source and path. Only files that sinkcheck wrote are replaced or removed.
fn edits(
    Selection { suite, contracts, .. }: &Selection,
    pages: BTreeMap<(usize, String), String>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Edit>, Error> {
    let edit = |source: &Source, path: &str, new: Option<String>| {
        let old = source.text(path).map(Result::unwrap_or_default);
        (old != new).then(|| Edit { old, new, path: source.name(path).into(), scenario: None })
    };
    let ids: HashMap<_, _> = suite.cases.iter().map(|case| ((case.source, case.golden_path()), case.id())).collect();
    let (mut edits, mut problems) = (Vec::new(), Vec::new());
    // The old text of a page, if it belongs to a suite's own contract.
    let own_page = |source: &Source, path: &str| {
        let is_own = contracts.iter().any(|it| it.is_declared() && path.starts_with(&format!("golden/{}/", it.name)));
        source.text(path).filter(|_| is_own)?.ok()
    };
    for ((index, path), text) in pages {
        let source = &suite.sources[index];
        if own_page(source, &path).is_some_and(|old| declared::is_hand_written(&old)) {
            continue;
        }
        let Some(edit) = edit(source, &path, Some(text)) else { continue };
        match source.why_not_ours(&path) {
            None => edits.push(Edit { scenario: ids.get(&(index, path)).map(|id| (*id).to_owned()), ..edit }),
            Some(why) => {
                problems.push(format!("{}:1: {why}, so no page was written; move it away", source.name(&path)))
            }
        }
    }
    for (index, source) in suite.sources.iter().enumerate() {
        for (path, text) in contracts.iter().flat_map(|contract| suite.indexes(index, contract).files()) {
            let Some(edit) = edit(source, &path, Some(text)) else { continue };
            match source.why_not_ours(&path) {
                None => edits.push(edit),
                Some(why) => warnings.push(format!("{}: {why}, so it stays as it is", source.name(&path))),
            }
        }
    }
    for (index, path) in suite.orphans(contracts) {
        let source = &suite.sources[index];
        let is_edited = |old: String| !declared::result(&old, path).is_ok_and(|old| seal::is_intact(&old.body));
        if own_page(source, path).filter(|old| !page::is_index(old)).is_some_and(is_edited) {
            let why = "no scenario uses this page, but it was edited by hand, so no page was written";
            problems.push(format!("{}:1: {why}; move it to its scenario's new id, or remove it", source.name(path)));
        } else {
            edits.extend(edit(source, path, None));
        }
    }
    if problems.is_empty() { Ok(edits) } else { Err(Error::Suite(problems)) }
}
