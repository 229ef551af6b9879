//! Writing golden pages: a built-in contract's from the reference, and a custom contract's from the user's sink.
//!
//! A `job` runs the scenarios, which draft their `pages`. Each file that then differs from the one on disk is an `edit`.
//! Nothing is written until all edits are known.

mod edit;
mod job;
mod pages;

pub(crate) use edit::summary;
pub(super) use edit::{Edit, apply, refuse_in_ci};
pub(super) use job::Job;

use super::judge::Progress;
use super::options::Options;
use crate::model::error::Error;
use crate::report::ReportData;

pub(crate) struct Blessed {
    pub(crate) report: ReportData,
    /// What was written.
    pub(crate) edits: Vec<Edit>,
}

/// Writes the pages of the user's suites. Nothing is written unless every step passes.
pub(crate) async fn bless(options: &Options, progress: &mut dyn Progress) -> Result<Blessed, Error> {
    refuse_in_ci()?;
    let job = Job::new(options.with_custom_contracts()?)?;
    let drafted = job.draft(None, progress).await?;
    let edits = drafted.value.unwrap_or_default();
    apply(&edits)?;
    Ok(Blessed { report: drafted.report, edits })
}
