//! The first of a sink's two runs, in a second process.
//!
//! A sink in the test's process may keep a value, such as its process id, for both runs, and its page would then fail in
//! the next process. So the test binary starts itself again. The question and the answer go through one file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::output::{self, FAILED};
use super::request::Request;
use crate::model::error::Error;
use crate::run::bless::Job;
use crate::run::options::Options;
use crate::run::runner::Finished;
use crate::run::stage::PageResults;
use crate::system::files;

/// Names the file, in the second process.
const FILE_VARIABLE: &str = "SINKCHECK_FIRST_RUN";

#[derive(Serialize, Deserialize)]
struct FirstRun {
    suites: Vec<PathBuf>,
    contract: String,
    names: HashSet<String>,
    /// The answer.
    results: Option<PageResults>,
}

impl FirstRun {
    fn read(file: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(file)?)?)
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        fs::write(file, serde_json::to_vec(self)?)
    }

    fn run_elsewhere(&self) -> io::Result<Option<PageResults>> {
        let folder = files::temp_dir("bless")?;
        let file = folder.path().join("first-run.json");
        self.write(&file)?;
        let mut command = Command::new(env::current_exe()?);
        let status = command.args(env::args_os().skip(1)).env(FILE_VARIABLE, &file).status()?;
        match Self::read(&file)?.results {
            Some(results) => Ok(Some(results)),
            None if status.code() == Some(FAILED.into()) => Ok(None),
            None => Err(io::Error::other(format!("it ended with no result ({status})"))),
        }
    }

    async fn run_here(&self, options: &Options) -> Result<Finished<Option<PageResults>>, Error> {
        let options = options.with_custom_contracts()?;
        Job::for_scenarios(&options, &self.contract, &self.names)?.first_run().await
    }
}

/// Starts this test binary again. None if a scenario failed there, which that process has reported.
pub(super) fn ask(suites: &[PathBuf], contract: &str, names: &HashSet<String>) -> Result<Option<PageResults>, Error> {
    let run = FirstRun { suites: suites.to_vec(), contract: contract.into(), names: names.clone(), results: None };
    run.run_elsewhere().map_err(failed)
}

/// The file with the question, if [`ask`] has started this process.
pub(super) fn question() -> Option<PathBuf> {
    env::var_os(FILE_VARIABLE).map(PathBuf::from)
}

/// Answers [`ask`], and ends the process. It returns only if the question is for another check.
pub(super) async fn answer(options: &Options, request: &Request, file: &Path) -> Result<(), Error> {
    let mut run = FirstRun::read(file).map_err(failed)?;
    if run.suites != options.suites {
        return Ok(());
    }
    match run.run_here(options).await {
        Ok(Finished { value: Some(results), .. }) => {
            run.results = Some(results);
            run.write(file).map_err(failed)?;
            process::exit(0)
        }
        Ok(Finished { value: None, report }) => output::failed_blessing(request, &report),
        // Not through the notes, whose lock the waiting process holds.
        Err(error) => output::error_in_full(options, &error),
    }
    process::exit(FAILED.into())
}

fn failed(error: io::Error) -> Error {
    Error::Subject(format!("cannot run the sink in a second process: {error}"))
}
