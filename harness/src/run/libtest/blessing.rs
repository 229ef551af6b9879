//! `SINKCHECK_BLESS=1`: writing the pages of the selected tests before they run. `run::bless` does the work.
//!
//! A suite's own contract is blessed from the sink, and the user's scenarios of a built-in contract from the reference.
//! The pages of built-in scenarios are not the user's, and stay.
//!
//! The safeguards need the results of all scenarios. So under nextest the first process drafts every page, and leaves
//! them in the notes. Each test then writes its own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::advice::{self, BLESS_VARIABLE};
use super::catalog::Catalog;
use super::notes::{Blessing, LockedNotes};
use super::request::{Request, Standing};
use super::{FAILED, output};
use crate::model::error::Error;
use crate::model::escape::{excerpt, printable, quote};
use crate::report::{Report, text};
use crate::run::bless::{self, Edit, Job};
use crate::run::{Check, Runner};
use crate::subject::{Kind, Subject};
use crate::suite::select::Criteria;
use crate::suite::starter;
use crate::system::files;

/// Names a file with a [`FirstRun`], in the process that is started for it.
const FIRST_RUN_VARIABLE: &str = "SINKCHECK_FIRST_RUN";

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
pub(super) async fn bless(check: Check, request: &Request) -> Result<bool, Error> {
    if let Some(file) = env::var_os(FIRST_RUN_VARIABLE) {
        return be_first_run(&check, request, file.as_ref()).await;
    }
    if !request.takes(Standing::CanPass) {
        return Ok(true);
    }
    // Held to the end, so that no process reads the suite while another changes it.
    let locked = (request.in_nextest && !check.suites.is_empty()).then(LockedNotes::open).transpose();
    let mut locked = locked.map_err(cannot_share)?;
    start_suites(&check, request)?;
    let check = check.with_declared_contracts()?;
    let all = tests_with_pages(&check, request).await?;
    if all.is_empty() {
        output::print(request, "nothing to bless: no scenario here has a page in a folder that Check::suite names\n");
    }
    let mut wanted = all.clone();
    wanted.values_mut().for_each(|names| names.retain(|name| request.wants(name)));
    wanted.retain(|_, names| !names.is_empty());
    if wanted.is_empty() {
        return Ok(true);
    }
    let edits = match &mut locked {
        Some(locked) => take_from_notes(&check, request, &all, locked).await?,
        None => draft(&check, request, &wanted).await?,
    };
    let Some(edits) = edits else { return Ok(false) };
    bless::apply(&edits)?;
    output::print(request, &describe(&edits));
    Ok(true)
}

fn cannot_share(error: io::Error) -> Error {
    let how = advice::command(None, true);
    Error::Usage(format!("nextest's processes cannot share a file beside the test binary ({error}); bless with: {how}"))
}

/// The suite folders that are missing or empty, if a contract of the user's own would run there.
pub(super) fn suites_to_start(check: &Check) -> impl Iterator<Item = &PathBuf> {
    let has_sink = !matches!(check.subject.0, Kind::Reference) && !check.subject.is_plain_writer();
    let is_built_in = check.contract.as_deref().is_some_and(|name| check.registry.named(name).is_some());
    let would_run = has_sink && (!is_built_in || !check.more_contracts.is_empty());
    check.suites.iter().filter(move |folder| would_run && starter::is_vacant(folder))
}

fn start_suites(check: &Check, request: &Request) -> Result<(), Error> {
    for folder in suites_to_start(check) {
        bless::refuse_in_ci()?;
        let files = starter::files(&check.registry, folder).map_err(Error::Usage)?;
        let edits = Vec::from_iter(files.into_iter().map(|(path, text)| Edit::new_file(folder.join(path), text)));
        bless::apply(&edits)?;
        for edit in &edits {
            output::print(request, &format!("wrote {}\n", printable(&edit.path.to_string_lossy())));
        }
    }
    Ok(())
}

async fn tests_with_pages(check: &Check, request: &Request) -> Result<Names, Error> {
    let contracts = Runner::greet(check).await?.contracts;
    let Catalog { selection, mistakes } = Catalog::read(check, &contracts)?;
    let cases = selection.selected.iter().filter(|case| !case.is_builtin && case.compiled.has_page);
    let mut names = Names::new();
    for name in cases.map(|case| case.id()).chain(mistakes.iter().map(|mistake| mistake.name.as_str())) {
        let Some(contract) = contracts.iter().find(|contract| name.split('/').next() == Some(&contract.name)) else {
            continue;
        };
        if !contract.is_declared() || !selection.known_failures.contains(name) {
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
    check: &Check,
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
            let Some(edits) = draft(check, request, all).await? else {
                let how = advice::command(None, true);
                let why = "Under nextest every scenario must pass, whatever the filter";
                output::print(request, &format!("{why}. To bless only some: {how} FILTER\n"));
                return Ok(None);
            };
            edits
        }
    };
    let (own, others) = drafted.into_iter().partition(|edit| edit.scenario.as_ref().is_none_or(|id| request.wants(id)));
    locked.notes.blessing = Some(Blessing::Drafted(others));
    locked.save().map_err(cannot_share)?;
    Ok(Some(own))
}

/// None if a scenario failed.
async fn draft(check: &Check, request: &Request, names: &Names) -> Result<Option<Vec<Edit>>, Error> {
    let mut edits = Vec::new();
    for (contract, names) in names {
        let mut job = job(check, contract, names)?;
        let source = if job.is_from_sink() { "two runs of the sink" } else { "the reference" };
        output::print(request, &format!("blessing {contract} from {source}\n"));
        // A sink in this process may keep a value, such as its process id, for both runs.
        if matches!(job.check.subject.0, Kind::Embedded(_)) {
            let Some(results) = first_run_elsewhere(check, contract, names)? else { return Ok(None) };
            job.first_results = Some(results);
        }
        let (report, drafted) = job.draft(&mut ()).await?;
        let Some(drafted) = drafted else {
            report_failure(request, &report);
            return Ok(None);
        };
        output::print(request, &text::remarks(&report));
        edits.extend(drafted);
    }
    Ok(Some(edits))
}

fn report_failure(request: &Request, report: &Report) {
    output::print_with_advice(request, &format!("\n{}", text::report(report)));
}

/// The names stand for the check's own choice of scenarios, and the options of other contracts do not apply.
fn job(check: &Check, contract: &str, names: &HashSet<String>) -> Result<Job, Error> {
    let mut check = Check {
        contract: Some(contract.to_owned()),
        more_contracts: Vec::new(),
        criteria: Criteria::default(),
        writer: Default::default(),
        known_failures: None,
        ..check.clone()
    };
    if !check.registry.named(contract).is_some_and(|contract| contract.is_declared()) {
        check.subject = Subject::reference();
        check.tap = None;
    }
    Ok(Job { only: Some(names.clone()), ..Job::new(check)? })
}

/// The first of the sink's two runs, as one process asks it of another.
#[derive(Serialize, Deserialize)]
struct FirstRun {
    suites: Vec<PathBuf>,
    contract: String,
    names: HashSet<String>,
    /// The answer.
    results: Option<HashMap<String, String>>,
}

impl FirstRun {
    fn read(file: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(file)?)?)
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        fs::write(file, serde_json::to_vec(self)?)
    }
}

fn first_run_failed(error: io::Error) -> Error {
    Error::Subject(format!("cannot run the sink in a second process: {error}"))
}

/// Starts this test binary again. None if a scenario failed there, which that process has reported.
fn first_run_elsewhere(
    check: &Check,
    contract: &str,
    names: &HashSet<String>,
) -> Result<Option<HashMap<String, String>>, Error> {
    let folder = files::temp_dir("bless").map_err(first_run_failed)?;
    let file = folder.path().join("first-run.json");
    let run = FirstRun { suites: check.suites.clone(), contract: contract.into(), names: names.clone(), results: None };
    run.write(&file).map_err(first_run_failed)?;
    let mut command = Command::new(env::current_exe().map_err(first_run_failed)?);
    let status = command.args(env::args_os().skip(1)).env(FIRST_RUN_VARIABLE, &file).status();
    let status = status.map_err(first_run_failed)?;
    match FirstRun::read(&file).map_err(first_run_failed)?.results {
        Some(results) => Ok(Some(results)),
        None if status.code() == Some(FAILED.into()) => Ok(None),
        None => Err(first_run_failed(io::Error::other(format!("it ended with no result ({status})")))),
    }
}

/// Answers [`first_run_elsewhere`], and ends the process. It returns only if the question is for another check.
async fn be_first_run(check: &Check, request: &Request, file: &Path) -> Result<bool, Error> {
    let mut run = FirstRun::read(file).map_err(first_run_failed)?;
    if run.suites != check.suites {
        return Ok(true);
    }
    let running = async { job(&check.with_declared_contracts()?, &run.contract, &run.names)?.first_run().await };
    match running.await {
        Ok((_, Some(results))) => {
            run.results = Some(results);
            run.write(file).map_err(first_run_failed)?;
            std::process::exit(0)
        }
        Ok((report, None)) => report_failure(request, &report),
        // Not through the notes, whose lock the waiting process holds.
        Err(error) => output::error_in_full(check, &error),
    }
    std::process::exit(FAILED.into())
}

/// An index or a new page is only named, since a new suite has dozens.
fn describe(edits: &[Edit]) -> String {
    let mut out = String::new();
    for edit in edits {
        out += &format!("{} {}\n", edit.verb(), printable(&edit.path.to_string_lossy()));
        if edit.changes_a_page() {
            out += &text::diff(&edit.diff());
        }
    }
    out + &bless::summary(edits)
}
