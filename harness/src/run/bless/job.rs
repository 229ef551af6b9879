//! The runs from which pages are made. They write no file.
//!
//! The reference runs once. A sink runs twice, so that what changes from run to run, such as a clock, can be found.

use std::collections::HashSet;
use std::time::Duration;

use super::edit::{Edit, refuse_in_ci};
use super::pages::DraftedPages;
use crate::model::error::Error;
use crate::report::ReportData;
use crate::run::judge::{Progress, judge};
use crate::run::options::Options;
use crate::run::runner::{Finished, Runner, Startup};
use crate::run::selection::Selection;
use crate::run::stage::PageResults;
use crate::subject::{Subject, WriterOptions};
use crate::suite::Pages;
use crate::suite::select::Criteria;

const NOTHING_WRITTEN: &str = "no golden page was written";

pub(in crate::run) struct Job {
    options: Options,
    /// The ids to bless, if not all that the options select. With none of them left, indexes and orphans remain to do.
    only: Option<HashSet<String>>,
}

impl Job {
    /// The options must have their custom contracts.
    pub(super) fn new(mut options: Options) -> Result<Self, Error> {
        refuse_in_ci()?;
        leave_out_further_writer_contracts(&mut options);
        options.builtin = false;
        options.criteria.strict = true;
        options.criteria.deep = true;
        let has_custom = options.registry.all().iter().any(|contract| contract.is_declared());
        if !options.subject.is_reference() && !has_custom {
            return Err(reference_only());
        }
        if options.suites.is_empty() {
            return Err(Error::Usage("--bless needs --suite DIR; the built-in pages are inside the binary".into()));
        }
        if options.known_failures.is_some() {
            return Err(Error::Usage("blessing takes no known failures: their pages would show the bug".into()));
        }
        if !has_custom {
            options.contract.get_or_insert("all".into());
        }
        Ok(Self { options, only: None })
    }

    /// Only these scenarios of one contract. They replace the options' own choice of scenarios, and the options of other
    /// contracts do not apply. A built-in contract is blessed from the reference, whatever the subject.
    pub(in crate::run) fn for_scenarios(
        options: &Options,
        contract: &str,
        ids: &HashSet<String>,
    ) -> Result<Self, Error> {
        let mut options = Options {
            contract: Some(contract.to_owned()),
            more_contracts: Vec::new(),
            criteria: Criteria::default(),
            writer: WriterOptions::default(),
            known_failures: None,
            ..options.clone()
        };
        if !options.registry.named(contract).is_some_and(|contract| contract.is_declared()) {
            options.subject = Subject::reference();
            options.tap = None;
        }
        Ok(Self { only: Some(ids.clone()), ..Self::new(options)? })
    }

    /// What the pages are made from.
    pub(in crate::run) fn subject(&self) -> &Subject {
        &self.options.subject
    }

    fn is_from_sink(&self) -> bool {
        !self.subject().is_reference()
    }

    fn select(&self, startup: &Startup<'_>) -> Result<Selection, Error> {
        let contracts = startup.contracts();
        if self.is_from_sink() && !contracts.iter().all(|contract| contract.is_declared()) {
            return Err(reference_only());
        }
        let mut selection = Selection::read(&self.options, contracts, startup.deployment(), Pages::Rewrite)?;
        if let Some(only) = &self.only {
            selection.retain(|case| only.contains(case.id()));
        }
        selection.lint()?;
        Ok(selection)
    }

    /// Only the sink's first run, for another process to give to [`Job::draft`]. There are no results if it failed.
    pub(in crate::run) async fn first_run(self) -> Result<Finished<Option<PageResults>>, Error> {
        let startup = Startup::greet(&self.options).await?;
        let mut selection = self.select(&startup)?;
        let running = startup.run(async |runner, report| first_run(runner, &mut selection, report, &mut ()).await);
        let mut finished = running.await?;
        if finished.value.is_none() {
            finished.report.warnings.push(NOTHING_WRITTEN.into());
        }
        Ok(finished)
    }

    /// `first_results` is what the sink's first run gave, if another process has made that run. There are no edits if a
    /// scenario failed.
    pub(in crate::run) async fn draft(
        self,
        mut first_results: Option<PageResults>,
        progress: &mut dyn Progress,
    ) -> Result<Finished<Option<Vec<Edit>>>, Error> {
        let startup = Startup::greet(&self.options).await?;
        let mut selection = self.select(&startup)?;
        let mut pages = DraftedPages::default();
        let running = startup.run(async |runner, report| {
            if self.is_from_sink() {
                if first_results.is_none() {
                    first_results = first_run(runner, &mut selection, report, progress).await;
                }
                let Some(results) = first_results else { return };
                runner.stage().draft_pages(results);
            }
            let judging = judge(runner, &selection, report, progress, |case, verdict| {
                if let Some(page) = verdict.page.take() {
                    pages.add(case, page);
                }
            });
            judging.await;
        });
        let mut report = running.await?.report;
        if has_failed(&report, &selection) {
            report.warnings.push(NOTHING_WRITTEN.into());
            return Ok(Finished { report, value: None });
        }
        if self.is_from_sink() {
            for contract in selection.contracts() {
                pages.require_data(selection.suite(), contract)?;
            }
        }
        let edits = pages.into_edits(selection.suite(), selection.contracts(), &mut report.warnings)?;
        Ok(Finished { report, value: Some(edits) })
    }
}

/// A contract that judges any format, such as `delivery`, has no pages. Its options go with it.
fn leave_out_further_writer_contracts(options: &mut Options) {
    for contract in options.registry.all() {
        if contract.judges_writers() && options.more_contracts.contains(&contract.name) {
            options.more_contracts.retain(|name| *name != contract.name);
            options.writer = WriterOptions::default();
        }
    }
}

fn reference_only() -> Error {
    let how = "leave the command out, or start a custom contract with `sinkcheck init suite NAME`";
    Error::Usage(format!("--bless writes a built-in contract's golden pages from the reference only; {how}"))
}

/// A report with no scenario does not conform, but nothing has failed in it.
fn has_failed(report: &ReportData, selection: &Selection) -> bool {
    !report.conforms() && !selection.cases().is_empty()
}

/// The first of a sink's two runs. None if it failed, and the report then says why.
///
/// Whatever is not stable should differ in the second run. So the runs have different processes, take the scenarios in
/// opposite orders, and are a second apart.
async fn first_run(
    runner: &Runner,
    selection: &mut Selection,
    report: &mut ReportData,
    progress: &mut dyn Progress,
) -> Option<PageResults> {
    let mut results = PageResults::new();
    runner.stage().draft_pages(PageResults::new());
    selection.reverse();
    judge(runner, selection, report, &mut (), |case, verdict| {
        if let Some(result) = verdict.page_result.take() {
            results.insert(case.id().to_owned(), result);
        }
    })
    .await;
    selection.reverse();
    report.scenarios.reverse();
    if has_failed(report, selection) {
        progress.begin(runner, 0);
        return None;
    }
    report.scenarios.clear();
    let adapters = &runner.stage().subject().subjects().adapters;
    tokio::join!(adapters.end(), tokio::time::sleep(Duration::from_secs(1)));
    Some(results)
}
