//! The options of a run.

use std::net::Ipv4Addr;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use super::selection::Selection;
use super::{Progress, Runner, Verdict, bless, libtest};
use crate::contract::Registry;
use crate::model::error::Error;
use crate::model::escape::shell_word;
use crate::model::redact::redact;
use crate::report::{Outcome, Report};
use crate::server::{self, Choice, Preference};
use crate::subject::{Kind, LongRun, Subject, WriterOptions};
use crate::suite::select::{Criteria, Shard};
use crate::suite::{Case, Pages};
use crate::system::runtime;
use crate::tap::{Schedule, TapPlace};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Stands for no limit. `Duration::MAX` would overflow when it is added to the clock.
pub(super) const NO_DEADLINE: Duration = Duration::from_secs(1_000_000);
/// Without a limit, an adapter that always hangs would keep the run going for hours.
const MAX_HANGS_IN_A_ROW: usize = 12;

/// A run of the suite on a subject: what `sinkcheck check` does, with a method for each flag.
#[derive(Clone)]
#[must_use = "nothing runs until `run` or `test_main` is called"]
pub struct Check {
    pub(crate) registry: Registry,
    pub(crate) subject: Subject,
    pub(crate) contract: Option<String>,
    pub(crate) more_contracts: Vec<String>,
    pub(crate) server: Option<String>,
    pub(crate) preference: Preference,
    pub(crate) criteria: Criteria,
    pub(crate) jobs: Option<usize>,
    pub(crate) fail_fast: bool,
    pub(crate) timeout: Duration,
    pub(crate) is_verbose: bool,
    pub(crate) is_debugging: bool,
    /// `--tap-host` and `--tap-bind`.
    pub(crate) tap: Option<(String, Option<Ipv4Addr>)>,
    pub(crate) clock_skew: Duration,
    pub(crate) writer: WriterOptions,
    pub(crate) suites: Vec<PathBuf>,
    pub(crate) builtin: bool,
    pub(crate) known_failures: Option<PathBuf>,
    pub(crate) is_blessing: bool,
    /// Whether each scenario runs as a test.
    pub(crate) is_test: bool,
}

impl Check {
    pub(crate) fn with_registry(registry: Registry, subject: Subject) -> Self {
        Self {
            registry,
            subject,
            contract: None,
            more_contracts: Vec::new(),
            server: std::env::var("SINKCHECK_SERVER").ok().filter(|server| !server.is_empty()),
            preference: Preference::default(),
            criteria: Criteria::default(),
            jobs: None,
            fail_fast: false,
            timeout: DEFAULT_TIMEOUT,
            is_verbose: false,
            is_debugging: false,
            tap: None,
            clock_skew: Duration::ZERO,
            writer: WriterOptions::default(),
            suites: Vec::new(),
            builtin: true,
            known_failures: None,
            is_blessing: false,
            is_test: false,
        }
    }

    /// One contract, or `"all"`. By default those that the subject declares, and for the reference `cdc`.
    pub fn contract(self, name: &str) -> Self {
        Self { contract: Some(name.to_owned()), ..self }
    }

    /// Runs this contract too, such as `"delivery"` beside the format that a sink writes. Several add up.
    pub fn also_contract(mut self, name: &str) -> Self {
        self.more_contracts.push(name.to_owned());
        self
    }

    /// `auto`, `docker[:IMAGE]`, `local[:PATH]`, `sim` or a URL.
    pub fn server(self, server: &str) -> Self {
        Self { server: Some(server.to_owned()), ..self }
    }

    pub(super) fn server_choice(&self) -> Result<Choice, Error> {
        self.server.as_deref().unwrap_or("auto").parse().map_err(Error::Usage)
    }

    /// For a `main`, before it does anything else: it may start this program again. See [`server::use_dockers_engine`].
    pub(crate) fn use_dockers_engine(&self) {
        if let Ok(Choice::Auto | Choice::Docker(_)) = self.server_choice() {
            server::use_dockers_engine();
        }
    }

    /// Selects the scenarios whose id matches a glob. Several filters add up.
    pub fn filter(mut self, glob: &str) -> Self {
        self.criteria.filters.push(glob.to_owned());
        self
    }

    /// Selects by a tag expression, such as `@FLAT-5 or @FLAT-6`.
    pub fn tags(mut self, expression: &str) -> Self {
        self.criteria.tags = Some(expression.to_owned());
        self
    }

    /// Requires the subject to match the reference on every point that the contract leaves open.
    pub fn strict(mut self) -> Self {
        self.criteria.strict = true;
        self
    }

    /// Adds the scenarios that take minutes: more faults in a row, larger sizes and longer waits.
    pub fn deep(mut self) -> Self {
        self.criteria.deep = true;
        self
    }

    /// Runs only the scenarios that sweep these faults, such as `"cut-after@2,error@1"`, and only with this schedule.
    /// Any other text is an error when the check runs.
    pub fn schedule(mut self, faults: &str) -> Self {
        self.criteria.schedule = Some(faults.parse());
        self
    }

    /// Takes every `count`th of the selected scenarios, starting with the `index`th, to split a run across machines.
    /// An index outside 1 to `count` is an error when the check runs.
    pub fn shard(mut self, index: usize, count: usize) -> Self {
        self.criteria.shard = Some(Shard::new(index, count));
        self
    }

    /// How many scenarios run at once, each with its own server and subject.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: Some(jobs.max(1)), ..self }
    }

    /// Stops at the first failure. This applies only to [`Check::run`].
    pub fn fail_fast(self) -> Self {
        Self { fail_fast: true, ..self }
    }

    /// How long one answer may take. 30 seconds by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Prints the adapter's log and the commands that the tap sees on standard error, as they happen. Scenarios then run
    /// one at a time, unless [`Check::jobs`] is given.
    pub fn verbose(self) -> Self {
        Self { is_verbose: true, ..self }
    }

    /// Runs one scenario at a time with no deadline, and prints the adapter's log, so that a debugger can stop the subject.
    pub fn debug(self) -> Self {
        Self { is_debugging: true, ..self }
    }

    /// For a subject that cannot reach this machine's loopback: the host that it is told to connect to, and the address
    /// that the tap listens on. By default that is the host if it is an IPv4 address, and otherwise loopback.
    pub fn tap_host(self, host: &str, bind: Option<Ipv4Addr>) -> Self {
        Self { tap: Some((host.to_owned(), bind)), ..self }
    }

    pub(super) fn tap_place(&self) -> Option<TapPlace> {
        let (host, bind) = self.tap.clone()?;
        Some(TapPlace { bind: bind.or(host.parse().ok()).unwrap_or(Ipv4Addr::LOCALHOST), host })
    }

    /// How long one answer may take.
    pub(super) fn deadline(&self) -> Duration {
        if self.is_debugging { NO_DEADLINE } else { self.timeout }
    }

    /// How many scenarios run at once, if the options settle that.
    pub(super) fn fixed_jobs(&self) -> Option<usize> {
        if self.is_debugging { Some(1) } else { self.jobs.or(self.is_verbose.then_some(1)) }
    }

    /// How far the subject's clock may be from this machine's, in either direction. Zero by default.
    pub fn clock_skew(self, clock_skew: Duration) -> Self {
        Self { clock_skew, ..self }
    }

    /// For `delivery`: holds the subject to a promise, such as `"order"`. An unknown name is an error when the check runs.
    pub fn promise(mut self, name: &str) -> Self {
        self.writer.promises.push(name.to_owned());
        self
    }

    /// For `delivery`: names the place where the events must be, by a key or a glob such as `"job:*"`. Several add up.
    pub fn key(mut self, glob: &str) -> Self {
        self.writer.keys.push(glob.to_owned());
        self
    }

    /// For `delivery`: how long the subject may take to store events again after a fault. 30 seconds by default.
    pub fn recovers_within(mut self, time: Duration) -> Self {
        self.writer.recovers_within = Some(time.min(Duration::from_secs(1_000_000)));
        self
    }

    /// For `delivery`: sends this many events under random faults, instead of running the other scenarios.
    pub fn long_run(mut self, events: usize, seed: u64) -> Self {
        (self.writer.long_run, self.criteria.long_run) = (Some(LongRun { events, seed }), true);
        self
    }

    /// Adds the folder's `features/` and `golden/`. If it declares a contract in `contracts/`, only that contract runs,
    /// unless [`Check::contract`] names another.
    pub fn suite(mut self, folder: impl Into<PathBuf>) -> Self {
        self.suites.push(folder.into());
        self
    }

    /// Leaves the built-in suite out.
    pub fn no_builtin(self) -> Self {
        Self { builtin: false, ..self }
    }

    /// A file of ids or globs, one a line, whose scenarios are expected to fail.
    pub fn known_failures(self, file: impl Into<PathBuf>) -> Self {
        Self { known_failures: Some(file.into()), ..self }
    }

    /// Writes the golden pages of each [`Check::suite`], from the subject if the suite declares its own contract. Nothing
    /// is written unless every step passes, or when `CI` is set.
    ///
    /// With `test_main` it does what `SINKCHECK_BLESS=1` does. With [`Check::run`], which does not read that variable, it
    /// does what `--bless` does; but a [`Sink`](crate::Sink) then has both of its runs in this process, so a value that
    /// changes only from one process to the next is not found.
    pub fn bless(self) -> Self {
        Self { is_blessing: true, ..self }
    }

    /// Runs the scenarios and prints nothing. From then on Ctrl-C and SIGTERM clean up and end the process.
    pub fn run(self) -> Result<Report, Error> {
        if self.is_blessing {
            return runtime::block_on(async || Ok(bless::bless(self, &mut ()).await?.0));
        }
        runtime::block_on(async || self.run_with(&mut ()).await)
    }

    pub(crate) async fn run_with(&self, progress: &mut dyn Progress) -> Result<Report, Error> {
        let check = self.with_declared_contracts()?;
        let plan = |contracts: &_| {
            let mut selection = check.select(contracts, Pages::Check)?;
            selection.keep_linted(|_| true)?;
            Ok(selection)
        };
        let work = async |runner: &_, selection, report: &mut _| {
            check.judge(runner, &selection, report, progress, |_, _| {}).await;
        };
        Ok(Runner::with(&check, plan, work).await?.0)
    }

    /// Runs the selected scenarios and puts their results in the report. `inspect` sees each verdict first.
    pub(super) async fn judge(
        &self,
        runner: &Rc<Runner>,
        selection: &Selection,
        report: &mut Report,
        progress: &mut dyn Progress,
        mut inspect: impl FnMut(&Case, &mut Verdict),
    ) {
        progress.begin(runner, selection.selected.len());
        let mut hangs = 0;
        let running = runner.run(&selection.selected, |case, mut verdict| {
            inspect(case, &mut verdict);
            let mut result = verdict.result;
            result.apply_known_failure(selection.known_failures.contains(case.id()));
            result.rerun = Some(self.rerun(case, runner, &verdict.schedule.so_far()));
            if self.is_test && result.file_hint.is_some() {
                result.file_hint = Some(format!("It is built in: {} in sinkcheck's repository", case.scenario.file));
            }
            hangs = if verdict.hung && result.outcome == Outcome::Failed { hangs + 1 } else { 0 };
            progress.advance(&result);
            let stopped = match result.outcome.fails_the_run() {
                true if self.fail_fast => Some("--fail-fast".to_owned()),
                true if hangs == MAX_HANGS_IN_A_ROW => Some(format!("the adapter hung in {hangs} scenarios in a row")),
                _ => None,
            };
            report.scenarios.push(result);
            stopped.map_or(ControlFlow::Continue(()), ControlFlow::Break)
        });
        let stopped = running.await;
        report.conclude(&selection.selected, stopped);
    }

    /// How to run one scenario again. `schedule` is empty unless it sweeps.
    pub(crate) fn rerun(&self, case: &Case, runner: &Runner, schedule: &Schedule) -> String {
        if self.is_test {
            return libtest::advice::command(Some(case.id()), self.is_blessing);
        }
        let schedule = (!schedule.0.is_empty()).then(|| schedule.to_string());
        if matches!(self.subject.0, Kind::Embedded(_)) {
            // The command line cannot reach a subject in the caller's process.
            let more = schedule.map(|schedule| format!(", and .schedule({schedule:?})")).unwrap_or_default();
            return format!("your own Check, with .filter({:?}) as its only filter{more}", globset::escape(case.id()));
        }
        let mut words: Vec<String> = vec!["sinkcheck".into(), "check".into()];
        let mut add = |flag: &str, value: String| words.extend([flag.to_owned(), value]);
        if case.contract.name != self.registry.default_contract().name {
            add("--contract", case.contract.name.clone());
        }
        add("--server", runner.servers.choice.to_string());
        add("--filter", globset::escape(case.id()));
        schedule.into_iter().for_each(|schedule| add("--schedule", schedule));
        self.suites.iter().for_each(|folder| add("--suite", folder.display().to_string()));
        if self.timeout != DEFAULT_TIMEOUT {
            add("--timeout", self.timeout.as_secs_f64().to_string());
        }
        if !self.clock_skew.is_zero() {
            add("--clock-skew", self.clock_skew.as_secs_f64().to_string());
        }
        if let Some((host, bind)) = &self.tap {
            add("--tap-host", host.clone());
            bind.iter().for_each(|bind| add("--tap-bind", bind.to_string()));
        }
        if let Kind::Profile(file) = &self.subject.0 {
            add("--profile", file.display().to_string());
        }
        if case.contract.judges_writers() {
            let writer = &self.writer;
            writer.promises.iter().for_each(|promise| add("--promise", promise.clone()));
            writer.keys.iter().for_each(|glob| add("--key", glob.clone()));
            writer.recovers_within.iter().for_each(|time| add("--recovers-within", time.as_secs_f64().to_string()));
            if let Some(LongRun { events, seed }) = writer.long_run {
                add("--long-run", events.to_string());
                add("--seed", seed.to_string());
            }
        }
        words.extend((!self.builtin).then(|| "--no-builtin".into()));
        words.extend(self.criteria.strict.then(|| "--strict".into()));
        words.extend(case.scenario.is_deep().then(|| "--deep".into()));
        if let Kind::Command(command) = &self.subject.0 {
            words.push("--".into());
            words.extend(command.iter().map(|word| redact(&word.to_string_lossy()).into_owned()));
        }
        words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
    }
}
