//! What the user asked of a run, as plain data. The command line and `Check` fill it in, and the rest of `run` reads it.
//!
//! A new option is a field here, a flag in `cli/check.rs` and a method of `Check`. If it can change a result, `rerun`
//! repeats it.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use crate::contract::Registry;
use crate::model::error::Error;
use crate::server::{self, Choice, Preference};
use crate::subject::{LongRun, Subject, WriterOptions};
use crate::suite::declared;
use crate::suite::select::Criteria;
use crate::tap::TapPlace;

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Stands for no limit. `Duration::MAX` would overflow when it is added to the clock.
pub(super) const NO_DEADLINE: Duration = Duration::from_secs(1_000_000);

/// The methods of `Check` say what each option means.
#[derive(Clone)]
pub(crate) struct Options {
    pub(crate) registry: Registry,
    pub(crate) subject: Subject,
    pub(crate) name: Option<String>,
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
    pub(crate) tap: Option<TapHost>,
    pub(crate) clock_skew: Duration,
    pub(crate) writer: WriterOptions,
    pub(crate) suites: Vec<PathBuf>,
    pub(crate) builtin: bool,
    pub(crate) known_failures: Option<PathBuf>,
    pub(crate) is_blessing: bool,
    /// Whether each scenario runs as a test.
    pub(crate) is_test: bool,
}

/// `--tap-host` and `--tap-bind`, as the user gave them.
#[derive(Clone)]
pub(crate) struct TapHost {
    pub(crate) host: String,
    pub(crate) bind: Option<Ipv4Addr>,
}

impl Options {
    pub(crate) fn new(registry: Registry, subject: Subject) -> Self {
        Self {
            registry,
            subject,
            name: None,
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

    /// Adds the contracts that the suites declare to the registry. Every run starts with this, once.
    pub(crate) fn with_custom_contracts(&self) -> Result<Self, Error> {
        let registry = declared::add_contracts(&self.registry, &self.suites)?;
        Ok(Self { registry, ..self.clone() })
    }

    /// A long run has scenarios of its own, so this changes the selection too.
    pub(crate) fn set_long_run(&mut self, events: usize, seed: u64) {
        self.writer.long_run = Some(LongRun { events, seed });
        self.criteria.long_run = true;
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

    pub(super) fn tap_place(&self) -> Option<TapPlace> {
        let TapHost { host, bind } = self.tap.clone()?;
        let host_address = host.parse().ok();
        let bind = bind.or(host_address).unwrap_or(Ipv4Addr::LOCALHOST);
        Some(TapPlace { host, bind })
    }

    /// How long one answer may take.
    pub(super) fn deadline(&self) -> Duration {
        if self.is_debugging { NO_DEADLINE } else { self.timeout }
    }

    /// Whether the adapter's log is printed as it comes.
    pub(super) fn is_live(&self) -> bool {
        self.is_verbose || self.is_debugging
    }

    /// How many scenarios run at once, if the options settle that.
    pub(super) fn fixed_jobs(&self) -> Option<usize> {
        let is_one_at_a_time = self.is_debugging || (self.is_verbose && self.jobs.is_none());
        if is_one_at_a_time { Some(1) } else { self.jobs }
    }
}
