//! Which tests the runner asks for.

use libtest_mimic::{Arguments, FormatSetting, Trial};

/// nextest's one test when it cannot have one for each scenario. It runs them all, and so reports the cause.
pub(super) const SETUP: &str = "sinkcheck/setup";
/// After a contract's name: nextest's test that runs the scenarios which are [`Standing::CanOnlyFail`].
pub(super) const IGNORED_SCENARIOS: &str = "/ignored-scenarios";

/// What is known of a scenario's outcome before it runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    CanPass,
    /// It is listed as ignored, but it runs, and may fail the run. A known failure is one: it may pass unexpectedly.
    CanOnlyFail,
    Unsupported,
}

pub(super) struct Request {
    pub(super) args: Arguments,
    pub(super) in_nextest: bool,
}

impl Request {
    pub(super) fn new(args: Arguments) -> Self {
        Self { args, in_nextest: std::env::var_os("NEXTEST").is_some() }
    }

    /// The name of the one test to run, if it is given in full.
    pub(super) fn exact(&self) -> Option<&str> {
        self.args.filter.as_deref().filter(|_| self.args.exact)
    }

    /// Whether nextest has started this process for one test.
    pub(super) fn is_one_of_nextest(&self) -> bool {
        self.in_nextest && self.exact().is_some()
    }

    fn contract_of_ignored_scenarios(&self) -> Option<&str> {
        self.exact()?.strip_suffix(IGNORED_SCENARIOS).filter(|contract| !contract.contains('/'))
    }

    /// Whether the filters let a name through.
    pub(super) fn wants(&self, name: &str) -> bool {
        if let Some(contract) = self.contract_of_ignored_scenarios() {
            return name.split('/').next() == Some(contract);
        }
        // It is marked as ignored only so that `--ignored` lets it through: `takes` decides that.
        let trial = Trial::test(name, || Ok(())).with_ignored_flag(true);
        !self.args.bench && (self.exact() == Some(SETUP) || !self.args.is_filtered_out(&trial))
    }

    /// Whether a test whose name is wanted runs.
    pub(super) fn takes(&self, standing: Standing) -> bool {
        if self.contract_of_ignored_scenarios().is_some() {
            standing == Standing::CanOnlyFail
        } else if self.args.ignored && !self.in_nextest {
            standing != Standing::CanPass
        } else {
            true
        }
    }

    /// Whether the run is good although it judged nothing. nextest cannot skip a test that has started.
    pub(super) fn may_judge_nothing(&self) -> bool {
        self.args.ignored || (self.is_one_of_nextest() && self.exact() != Some(SETUP))
    }

    /// Whether the results are for a program to read, or go to a file.
    pub(super) fn wants_plain_results(&self) -> bool {
        self.args.format == Some(FormatSetting::Json) || self.args.logfile.is_some()
    }
}
