//! `SINKCHECK_BLESS=1`: writing the pages of the selected tests before they run. `run::bless` does the work.
//!
//! A custom contract is blessed from the sink, and the user's scenarios of a built-in contract from the reference.
//! The pages of built-in scenarios are not the user's, and stay.
//!
//! The safeguards need the results of all scenarios. So under nextest the first process drafts every page, and leaves
//! them in the notes. Each test then writes its own.

use std::collections::{BTreeMap, HashSet};
use std::{env, io};

use super::catalog::Catalog;
use super::notes::{Blessing, LockedNotes};
use super::request::{Request, Standing};
use super::{first_run, new_suite, output};
use crate::model::error::Error;
use crate::model::escape::{excerpt, printable, quote};
use crate::report::text;
use crate::run::bless::{self, Edit, Job};
use crate::run::options::Options;
use crate::run::rerun::{BLESS_VARIABLE, test_command};
use crate::run::runner::Startup;

/// The names of the tests to bless, by contract.
type Names = BTreeMap<String, HashSet<String>>;

pub(super) fn is_asked_for() -> Result<bool, Error> {
    let value = env::var_os(BLESS_VARIABLE).unwrap_or_default();
    match value.to_string_lossy().trim().to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "" | "0" | "false" | "no" | "off" => Ok(false),
        other => Err(Error::Usage(format!("{BLESS_VARIABLE} is 1 or 0, not {}", excerpt(&quote(other), 60)))),
    }
}

/// Gives false if no page was written because a scenario failed. That has then been reported.
pub(super) async fn bless(options: &Options, request: &Request) -> Result<bool, Error> {
    if let Some(file) = first_run::question() {
        first_run::answer(options, request, &file).await?;
        return Ok(true);
    }
    if !request.takes(Standing::CanPass) {
        return Ok(true);
    }
    // Held to the end, so that no process reads the suite while another changes it.
    let mut locked = None;
    if request.in_nextest && !options.suites.is_empty() {
        locked = Some(LockedNotes::open().map_err(cannot_share)?);
    }
    for folder in new_suite::vacant_folders(options) {
        for edit in new_suite::start(&options.registry, folder)? {
            output::print(request, &format!("wrote {}\n", printable(&edit.path().to_string_lossy())));
        }
    }
    let options = options.with_custom_contracts()?;
    let all = tests_with_pages(&options, request).await?;
    if all.is_empty() {
        output::print(request, "nothing to bless: no scenario here has a page in a folder that Check::suite names\n");
    }
    let wanted = wanted_tests(&all, request);
    if wanted.is_empty() {
        return Ok(true);
    }
    let edits = match &mut locked {
        Some(locked) => take_from_notes(&options, request, &all, locked).await?,
        None => draft(&options, request, &wanted).await?,
    };
    let Some(edits) = edits else { return Ok(false) };
    bless::apply(&edits)?;
    output::print(request, &describe(&edits));
    Ok(true)
}

fn cannot_share(error: io::Error) -> Error {
    let how = test_command(None, true);
    Error::Usage(format!("nextest's processes cannot share a file beside the test binary ({error}); bless with: {how}"))
}

/// Those of the tests that the runner asks for.
fn wanted_tests(all: &Names, request: &Request) -> Names {
    let mut wanted = all.clone();
    for names in wanted.values_mut() {
        names.retain(|name| request.wants(name));
    }
    wanted.retain(|_, names| !names.is_empty());
    wanted
}

async fn tests_with_pages(options: &Options, request: &Request) -> Result<Names, Error> {
    let startup = Startup::greet(options).await?;
    let contracts = startup.contracts();
    let Catalog { selection, mistakes } = Catalog::read(options, &startup)?;
    let cases = selection.cases().iter().filter(|case| !case.is_builtin && case.compiled.has_page);
    let mut names = Names::new();
    for name in cases.map(|case| case.id()).chain(mistakes.iter().map(|mistake| mistake.name.as_str())) {
        let Some(contract) = contracts.iter().find(|contract| name.split('/').next() == Some(&contract.name)) else {
            continue;
        };
        if !contract.is_declared() || !selection.is_known_failure(name) {
            names.entry(contract.name.clone()).or_default().insert(name.to_owned());
        } else if request.wants(name) {
            let why = "it is a known failure, so the sink's result is not the right one";
            output::print(request, &format!("{} is not blessed: {why}\n", printable(name)));
        }
    }
    Ok(names)
}

/// The edits of this process's test, and those of no test in particular.
async fn take_from_notes(
    options: &Options,
    request: &Request,
    all: &Names,
    locked: &mut LockedNotes,
) -> Result<Option<Vec<Edit>>, Error> {
    let drafted = match locked.notes.blessing.take() {
        Some(Blessing::Drafted(edits)) => edits,
        Some(Blessing::Refused(test)) => {
            output::print(request, &format!("No golden page was written. {} shows why.\n", printable(&test)));
            return Ok(None);
        }
        None => {
            locked.notes.blessing = Some(Blessing::Refused(request.exact().unwrap_or("An earlier test").into()));
            locked.save().map_err(cannot_share)?;
            let Some(edits) = draft(options, request, all).await? else {
                let how = test_command(None, true);
                let why = "Under nextest every scenario must pass, whatever the filter";
                output::print(request, &format!("{why}. To bless only some: {how} FILTER\n"));
                return Ok(None);
            };
            edits
        }
    };
    let (own, others) = drafted.into_iter().partition(|edit| edit.scenario().is_none_or(|id| request.wants(id)));
    locked.notes.blessing = Some(Blessing::Drafted(others));
    locked.save().map_err(cannot_share)?;
    Ok(Some(own))
}

/// None if a scenario failed.
async fn draft(options: &Options, request: &Request, names: &Names) -> Result<Option<Vec<Edit>>, Error> {
    let mut edits = Vec::new();
    for (contract, names) in names {
        let job = Job::for_scenarios(options, contract, names)?;
        let source = if job.subject().is_reference() { "the reference" } else { "two runs of the sink" };
        output::print(request, &format!("blessing {contract} from {source}\n"));
        let mut first_results = None;
        if job.subject().is_embedded() {
            first_results = first_run::ask(&options.suites, contract, names)?;
            if first_results.is_none() {
                return Ok(None);
            }
        }
        let finished = job.draft(first_results, &mut ()).await?;
        let Some(drafted) = finished.value else {
            output::failed_blessing(request, &finished.report);
            return Ok(None);
        };
        output::print(request, &text::remarks(&finished.report));
        edits.extend(drafted);
    }
    Ok(Some(edits))
}

/// An index or a new page is only named, since a new suite has dozens.
fn describe(edits: &[Edit]) -> String {
    let mut out = String::new();
    for edit in edits {
        out += &format!("{} {}\n", edit.verb(), printable(&edit.path().to_string_lossy()));
        if edit.changes_a_page() {
            out += &text::diff(&edit.diff());
        }
    }
    out + &bless::summary(edits)
}
