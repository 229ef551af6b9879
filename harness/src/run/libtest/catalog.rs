//! Which tests there are. Each scenario is one, and so is each mistake in a suite, which then stops no other test.

use std::collections::{BTreeMap, HashSet};

use libtest_mimic::Trial;

use super::request::{IGNORED_SCENARIOS, Request, SETUP, Standing};
use crate::model::error::{Error, Stop};
use crate::run::options::Options;
use crate::run::runner::{Runner, Startup};
use crate::run::selection::{Selection, read_suite};
use crate::suite::{Case, Mistake, Pages};

pub(super) struct Catalog {
    /// The scenarios that have no mistake.
    pub(super) selection: Selection,
    /// No two have the same name.
    pub(super) mistakes: Vec<Mistake>,
}

impl Catalog {
    pub(super) fn read(options: &Options, startup: &Startup<'_>) -> Result<Self, Error> {
        let contracts = startup.contracts();
        let suite = read_suite(options, contracts, Pages::Check)?;
        let mut selection = match Selection::of_suite(options, contracts, startup.deployment(), suite.clone()) {
            Ok(selection) => selection,
            // A filter or a known failure may name a scenario of a file that could not be read.
            Err(error) => {
                suite.require_no_mistake()?;
                return Err(error);
            }
        };
        let mut names = HashSet::new();
        let mut mistakes = suite.mistakes.clone();
        mistakes.retain(|mistake| names.insert(mistake.name.clone()));
        selection.retain(|case| !names.contains(case.id()));
        Ok(Self { selection, mistakes })
    }

    pub(super) fn len(&self) -> usize {
        self.selection.cases().len() + self.mistakes.len()
    }

    /// Keeps the tests that the runner asks for by name.
    pub(super) fn narrow(&mut self, request: &Request) -> Result<(), Error> {
        self.selection.retain(|case| request.wants(case.id()));
        self.selection.lint()?;
        let has_match =
            !self.selection.cases().is_empty() || self.mistakes.iter().any(|mistake| request.wants(&mistake.name));
        // A filter that matches nothing may be meant for a scenario of a file that could not be read.
        let may_hide_a_match = !has_match && request.args.filter.is_some() && !request.in_nextest;
        self.mistakes.retain(|mistake| request.wants(&mistake.name) || (may_hide_a_match && mistake.hides_scenarios));
        if !request.takes(Standing::CanPass) {
            self.mistakes.clear();
        }
        Ok(())
    }
}

pub(super) fn standing(runner: &Runner, selection: &Selection, case: &Case) -> Standing {
    let stage = runner.stage();
    if matches!(stage.obstacle(case), Some(Stop::Unsupported(_))) {
        Standing::Unsupported
    } else if stage.subject().cannot_pass(&case.contract, &stage.needs(case)) || selection.is_known_failure(case.id()) {
        Standing::CanOnlyFail
    } else {
        Standing::CanPass
    }
}

/// Prints the list of tests, and gives the exit status.
///
/// If the listing fails, nextest runs no test of the whole workspace. So there an error is left for the tests to report.
pub(super) async fn list(options: &Options, request: &Request) -> Result<u8, Error> {
    let mut tests = BTreeMap::new();
    let found = find_tests(options, request, &mut tests).await;
    if !request.in_nextest {
        found?;
    } else if tests.values().all(|is_ignored| *is_ignored) {
        tests.insert(SETUP.into(), false);
    }
    let trials = tests.into_iter().map(|(name, is_ignored)| Trial::test(name, || Ok(())).with_ignored_flag(is_ignored));
    let _ = libtest_mimic::run(&request.args, trials.collect());
    Ok(0)
}

/// Gives each test's name, and whether it is ignored. After an error, `tests` has what was known by then.
async fn find_tests(options: &Options, request: &Request, tests: &mut BTreeMap<String, bool>) -> Result<(), Error> {
    let options = options.with_custom_contracts()?;
    let startup = Startup::greet(&options).await?;
    let Catalog { selection, mistakes } = Catalog::read(&options, &startup)?;
    tests.extend(mistakes.into_iter().map(|mistake| (mistake.name, false)));
    tests.extend(selection.cases().iter().map(|case| (case.id().to_owned(), false)));
    if !request.in_nextest && !request.args.ignored {
        return Ok(());
    }
    selection.lint()?;
    let running = startup
        .run(async |runner, _| Vec::from_iter(selection.cases().iter().map(|case| standing(runner, &selection, case))));
    let standings = running.await?.value;
    // With no scenario that can pass, `SETUP` runs them instead, and fails if it judges nothing.
    let runs_ignored = request.in_nextest && standings.contains(&Standing::CanPass);
    for (case, standing) in selection.cases().iter().zip(standings) {
        tests.insert(case.id().to_owned(), standing != Standing::CanPass);
        if standing == Standing::CanOnlyFail && runs_ignored {
            tests.insert(format!("{}{IGNORED_SCENARIOS}", case.contract.name), false);
        }
    }
    Ok(())
}
