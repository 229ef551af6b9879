//! Writing golden pages, from the reference only.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::check::Programme;
use super::{Check, Progress, Rig, in_ci};
use crate::Error;
use crate::report::{Diff, Report};
use crate::runtime::Shield;
use crate::subject::Kind;
use crate::suite::{Pages, Source, index_path, page};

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
        fs::write(&self.path, text)
    }
}

/// Runs the reference strictly on the user's suites. Nothing is written unless every step holds.
pub(crate) async fn bless(
    check: Check,
    shield: &Shield,
    progress: &mut dyn Progress,
) -> Result<(Report, Vec<Edit>), Error> {
    let refusal = match &check.subject.0 {
        _ if in_ci() => Some("--bless does not run when CI is set"),
        Kind::Command(_) | Kind::Embedded(_) => {
            Some("--bless writes golden pages from the reference only; leave the command out")
        }
        Kind::Reference => {
            check.suites.is_empty().then_some("--bless needs --suite DIR; the built-in pages are inside the binary")
        }
    };
    if let Some(refusal) = refusal {
        return Err(Error::Usage(refusal.into()));
    }
    let started = std::time::Instant::now();
    let check = Check { contract: check.contract.clone().or(Some("all".into())), ..check }.no_builtin().strict();
    let (rig, programme) = Rig::prepare(&check, shield, |hello| check.programme(hello, Pages::Rewrite)).await?;
    progress.begin(&rig, programme.selected.len());
    let (mut report, mut pages) = (rig.empty_report(&programme.contracts), BTreeMap::new());
    let judging = rig.judge(&programme.selected, |case, verdict| {
        pages.extend(verdict.page.map(|page| ((case.source, case.golden_path()), Some(page))));
        progress.advance(&verdict.result);
        report.scenarios.push(verdict.result);
        ControlFlow::Continue(())
    });
    let stopped = tokio::select! {
        stopped = judging => stopped,
        () = shield.interrupted() => Some("interrupted".to_owned()),
    };
    report.conclude(&programme.selected, stopped);
    report.warnings = rig.shut_down().await;
    report.duration = started.elapsed();
    if !report.conforms() {
        report.warnings.push("no golden page was written".into());
        return Ok((report, Vec::new()));
    }
    let edits = edits(&programme, pages);
    for edit in &edits {
        edit.apply().map_err(|error| Error::Suite(vec![format!("{}: cannot write: {error}", edit.path.display())]))?;
    }
    Ok((report, edits))
}

/// `wanted` is each file's text by its source and path, or none for one to remove.
fn edits(
    Programme { suite, contracts, .. }: &Programme,
    mut wanted: BTreeMap<(usize, String), Option<String>>,
) -> Vec<Edit> {
    let text = |source: &Source, path: &str| source.text(path).map(Result::unwrap_or_default);
    for index in 0..suite.sources.len() {
        for contract in contracts {
            wanted
                .extend(suite.index(index, contract.name).map(|text| ((index, index_path(contract.name)), Some(text))));
        }
    }
    for (index, path) in suite.orphans(contracts) {
        // What someone else wrote there is not ours to remove.
        if text(&suite.sources[index], path).is_some_and(|text| text.starts_with(page::MARK)) {
            wanted.insert((index, path.to_owned()), None);
        }
    }
    let edits = wanted.into_iter().map(|((index, path), new)| {
        let source = &suite.sources[index];
        Edit { old: text(source, &path), new, path: source.name(&path).into() }
    });
    edits.filter(|edit| edit.old != edit.new).collect()
}
