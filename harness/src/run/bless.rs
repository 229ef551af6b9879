//! Writing golden pages: a built-in contract's from the reference, and a suite's own contract's from the user's sink.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::selection::Selection;
use super::{Check, Progress, Runner, Verdict};
use crate::contract::{Registered, seal};
use crate::model::diff::Diff;
use crate::model::error::Error;
use crate::report::Report;
use crate::subject::Kind;
use crate::suite::{Case, Pages, Source, declared, page};
use crate::system::{files, in_ci};

/// A file that blessing changes.
pub(crate) struct Edit {
    pub(crate) path: PathBuf,
    old: Option<String>,
    new: Option<String>,
}

impl Edit {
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
    if in_ci() {
        return Err(Error::Usage("--bless does not run when CI is set".into()));
    }
    let mut check = check.with_declared_contracts()?.no_builtin();
    let is_from_sink = !matches!(check.subject.0, Kind::Reference);
    let has_declared = check.registry.all().iter().any(|contract| contract.is_declared());
    let reference_only = || {
        let how = "leave the command out, or start a contract of your own with `sinkcheck init suite NAME`";
        Error::Usage(format!("--bless writes a built-in contract's golden pages from the reference only; {how}"))
    };
    if is_from_sink && !has_declared {
        return Err(reference_only());
    } else if check.suites.is_empty() {
        return Err(Error::Usage("--bless needs --suite DIR; the built-in pages are inside the binary".into()));
    } else if !has_declared {
        check.contract.get_or_insert("all".into());
    }
    let check = check.strict().deep();
    let plan = |contracts: &[Arc<Registered>]| match is_from_sink && !contracts.iter().all(|it| it.is_declared()) {
        true => Err(reference_only()),
        false => check.select(contracts, Pages::Rewrite),
    };
    let mut pages = BTreeMap::new();
    let work = async |runner: &_, mut selection, report: &mut _| {
        if is_from_sink && !first_run(&check, runner, &mut selection, report, progress).await {
            return selection;
        }
        let judging = check.judge(runner, &selection, report, progress, |case, verdict| {
            pages.extend(verdict.page.take().map(|page| ((case.source, case.golden_path()), page)));
        });
        judging.await;
        selection
    };
    let (mut report, selection) = Runner::with(&check, plan, work).await?;
    if !report.conforms() {
        report.warnings.push("no golden page was written".into());
        return Ok((report, Vec::new()));
    }
    if is_from_sink {
        require_data(&selection, &pages)?;
    }
    let edits = edits(&selection, pages, &mut report.warnings)?;
    for edit in &edits {
        edit.apply().map_err(|error| Error::Suite(vec![format!("{}: cannot write: {error}", edit.path.display())]))?;
    }
    Ok((report, edits))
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
    if !report.conforms() {
        progress.begin(runner, 0);
        return false;
    }
    report.scenarios.clear();
    runner.first_runs.replace(Some(drafts));
    tokio::join!(runner.adapters.end(), tokio::time::sleep(Duration::from_secs(1)));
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
                 writes to the host and port of the `open` request, or also select a scenario in which it stores something",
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
        (old != new).then(|| Edit { old, new, path: source.name(path).into() })
    };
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
            None => edits.push(edit),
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
