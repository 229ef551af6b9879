//! What the scenarios of one run share: the started subject and the servers. It says whether a scenario can run, makes
//! its context, and collects the warnings.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::options::Options;
use super::subject::StartedSubject;
use crate::contract::{Blessing, Job, ScenarioContext, SharedCertificates};
use crate::model::error::Stop;
use crate::model::escape::printable;
use crate::server::{Needs, Pool};
use crate::suite::Case;
use crate::system::child::Log;
use crate::system::note;
use crate::tap::{Schedule, ScheduleRun, SharedPlan};

/// The results of scenarios as their golden pages would show them, by id.
pub(super) type PageResults = HashMap<String, String>;

pub(super) struct Stage {
    options: Options,
    servers: Rc<Pool>,
    certificates: SharedCertificates,
    subject: StartedSubject,
    /// Whether the subject has connected to a tap in any scenario so far.
    has_connected: Cell<bool>,
    warnings: RefCell<BTreeSet<String>>,
    /// See [`Stage::draft_pages`].
    first_results: RefCell<Option<PageResults>>,
}

impl Stage {
    pub(super) fn new(options: Options, subject: StartedSubject, servers: Pool) -> Self {
        let warnings = BTreeSet::from_iter(subject.warnings().iter().cloned());
        Self {
            options,
            servers: Rc::new(servers),
            certificates: Rc::default(),
            subject,
            has_connected: Cell::new(false),
            warnings: RefCell::new(warnings),
            first_results: RefCell::default(),
        }
    }

    pub(super) fn options(&self) -> &Options {
        &self.options
    }

    pub(super) fn servers(&self) -> &Pool {
        &self.servers
    }

    pub(super) fn subject(&self) -> &StartedSubject {
        &self.subject
    }

    /// What a scenario needs on this run's topology.
    pub(super) fn needs(&self, case: &Case) -> Needs {
        case.needs_on(self.subject.deployment())
    }

    /// Why a scenario cannot run with this subject and server. It is an error if the user has not chosen that.
    pub(super) fn obstacle(&self, case: &Case) -> Option<Stop> {
        let needs = self.needs(case);
        if let Some(reason) = self.subject.lacks(&case.contract, &needs) {
            return Some(Stop::Unsupported(reason));
        }
        let reason = self.servers.lacks(&needs)?;
        if self.servers.is_fallback() && case.contract.judges_writers() {
            return Some(Stop::error(
                "it needs a real server, and `auto` found only the simulator: install redis-server or start Docker. To \
                 judge only what the simulator can, name it: --server sim, or SINKCHECK_SERVER=sim",
            ));
        }
        Some(Stop::Unsupported(reason))
    }

    /// The faults of a scenario's first run. Empty unless it sweeps.
    pub(super) fn first_schedule(&self, case: &Case) -> Schedule {
        match &self.options.criteria.schedule {
            Some(Ok(schedule)) => schedule.clone(),
            _ => case.compiled.sweep.first(),
        }
    }

    /// From here on, scenarios draft their pages from what the sink stores. `first_results` is empty in the first of the
    /// sink's two runs, and has that run's results in the second.
    pub(super) fn draft_pages(&self, first_results: PageResults) {
        self.first_results.replace(Some(first_results));
    }

    /// Borrows clean servers for one run of a scenario.
    pub(super) async fn context(&self, case: &Case, schedule: ScheduleRun) -> Result<ScenarioContext, Stop> {
        let options = &self.options;
        let mut servers = self.servers.acquire(self.needs(case).layout).await?;
        if options.is_live() {
            note(format!("\n== {} {}", printable(case.id()), schedule.plan()).trim_end());
        }
        let tap_place = options.tap_place();
        for node in servers.nodes_mut() {
            if let Some(place) = &tap_place
                && !case.contract.kind.is_server()
            {
                node.tap =
                    node.tap.moved(place).map_err(|error| Stop::Abort(format!("cannot move the tap: {error}")))?;
            }
            if options.is_verbose {
                node.tap.show_live();
            }
        }
        Ok(ScenarioContext {
            log: Log::new(options.is_live()),
            faults: SharedPlan::of(servers.taps()),
            servers,
            job: Job::default(),
            strict: options.criteria.strict,
            timeout: options.deadline(),
            is_debugging: options.is_debugging,
            tap_host: tap_place.map(|place| place.host),
            clock_skew: options.clock_skew,
            golden: case.compiled.golden.clone(),
            blessing: self.blessing(case),
            certificates: self.certificates.clone(),
            schedule,
            measurement: None,
            warnings: Vec::new(),
        })
    }

    fn blessing(&self, case: &Case) -> Option<Blessing> {
        let first_results = self.first_results.borrow();
        let first_run = first_results.as_ref()?.get(case.id()).cloned();
        Some(Blessing { file: case.golden_path(), first_run })
    }

    pub(super) fn note_connection(&self) {
        self.has_connected.set(true);
    }

    pub(super) fn has_connected(&self) -> bool {
        self.has_connected.get()
    }

    /// The report shows each different warning once.
    pub(super) fn warn(&self, warning: String) {
        self.warnings.borrow_mut().insert(warning);
    }

    pub(super) fn take_warnings(&self) -> BTreeSet<String> {
        self.warnings.take()
    }
}
