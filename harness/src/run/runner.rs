//! The one loop of every run: start the subject and the servers, run scenarios, stop on a signal, and clean up.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Check, engine};
use crate::contract::{Blessing, Registered, ScenarioContext, SharedCertificates};
use crate::model::error::{Error, Stop};
use crate::model::escape::{excerpt, printable, quote};
use crate::model::redact::redact;
use crate::report::{Outcome, Report, ScenarioResult, SubjectInfo};
use crate::server::{Choice, Pool};
use crate::subject::{AdapterOptions, Adapters, Hello, Kind, Subjects, Unsupported};
use crate::suite::Case;
use crate::system::child::Log;
use crate::system::open_files;
use crate::system::runtime::SignalGuard;
use crate::system::{files, note, processes};
use crate::tap::{PlatformStore, Schedule, ScheduleRun, SharedPlan, TapPlace};

/// The result of running one scenario.
pub(crate) struct Verdict {
    pub(crate) result: ScenarioResult,
    /// Its whole golden page, when that was drafted in this run.
    pub(crate) page: Option<String>,
    /// The result on that page.
    pub(super) draft: Option<String>,
    /// How far the schedule of faults had come when its last run was judged.
    pub(crate) schedule: ScheduleRun,
    pub(crate) hung: bool,
    /// Whether no later scenario could be judged either.
    pub(super) ends_run: bool,
}

/// Receives progress updates during a run. `()` ignores them.
pub(crate) trait Progress {
    fn begin(&mut self, _runner: &Runner, _scenarios: usize) {}
    fn advance(&mut self, _result: &ScenarioResult) {}
}

impl Progress for () {}

pub(crate) struct Runner {
    pub(super) check: Check,
    pub(crate) servers: Rc<Pool>,
    certificates: SharedCertificates,
    hello: Option<Hello>,
    unsupported: Unsupported,
    pub(super) subjects: Subjects,
    /// The files that an adapter is told to trust.
    _trust_store: Option<PlatformStore>,
    /// Whether the subject has connected to a tap in any scenario so far.
    pub(super) has_connected: Cell<bool>,
    warnings: RefCell<BTreeSet<String>>,
    /// Set while pages are written from a sink: the results that its first run has drafted, by id.
    pub(super) first_runs: RefCell<Option<HashMap<String, String>>>,
    /// Last, because dropping it after a signal ends the process.
    guard: SignalGuard,
}

/// A run whose subject has said which contracts it serves. No server is started yet.
pub(super) struct Greeted<'a> {
    pub(super) contracts: Vec<Arc<Registered>>,
    check: &'a Check,
    started: Instant,
    choice: Choice,
    hello: Option<Hello>,
    unsupported: Unsupported,
    subjects: Subjects,
    trust_store: Option<PlatformStore>,
    warnings: Vec<String>,
    /// Last, as in [`Runner`].
    guard: SignalGuard,
}

impl Runner {
    /// Says `hello` to the subject, lets `plan` read the suite, and only then starts a server, which is slowest. Then
    /// `work` runs scenarios and fills the report, and everything that was started is stopped.
    pub(crate) async fn with<P, T>(
        check: &Check,
        plan: impl FnOnce(&[Arc<Registered>]) -> Result<P, Error>,
        work: impl AsyncFnOnce(&Rc<Self>, P, &mut Report) -> T,
    ) -> Result<(Report, T), Error> {
        let greeted = Self::greet(check).await?;
        let plan = plan(&greeted.contracts)?;
        greeted.run(async |runner, report| work(runner, plan, report).await).await
    }

    pub(super) async fn greet(check: &Check) -> Result<Greeted<'_>, Error> {
        let (started, guard) = (Instant::now(), SignalGuard::new());
        processes::kill_abandoned();
        files::remove_abandoned_temp_dirs();
        let choice = check.server_choice()?;
        open_files::raise_limit();
        check.tap_place().map_or(Ok(()), |place| check_tap_place(&place, &choice)).map_err(Error::Usage)?;
        let has_adapter = check.has_adapter()?;
        let is_program = matches!(check.subject.0, Kind::Command(_));
        let trust_store = (has_adapter && is_program).then(PlatformStore::new).transpose();
        let trust_store = trust_store.map_err(|cause| Error::Subject(format!("cannot make certificates: {cause}")))?;
        let adapters = Adapters::new(AdapterOptions {
            subject: check.subject.clone(),
            reference: check.registry.reference(),
            env: trust_store.iter().flat_map(PlatformStore::env).collect(),
            timeout: check.deadline(),
            is_live: check.is_verbose || check.is_debugging,
            jobs: check.jobs.unwrap_or(4),
        });
        let greeting = async {
            if has_adapter { adapters.greet(check.further_adapters(&choice)).await.map(Some) } else { Ok(None) }
        };
        // A subject in this process answers at once, and is started even after a signal: `fuzz` needs the reference
        // to save what it has found.
        let hello = tokio::select! {
            greeted = greeting => greeted.map_err(|cause| Error::Subject(cause + &check.driver_hint()))?,
            () = guard.interrupted(), if is_program => return Err(Error::Interrupted),
        };
        let (unsupported, warnings) = Unsupported::read(&check.subject, hello.as_ref()).map_err(Error::Subject)?;
        let contracts = check.runnable(check.contracts(hello.as_ref())?)?;
        let writer = check.as_writer(&contracts)?.map(Rc::new);
        let subjects = Subjects { subject: check.subject.clone(), adapters, writer };
        Ok(Greeted { contracts, check, started, choice, hello, unsupported, subjects, trust_store, warnings, guard })
    }
}

impl Greeted<'_> {
    pub(super) async fn run<T>(
        self,
        work: impl AsyncFnOnce(&Rc<Runner>, &mut Report) -> T,
    ) -> Result<(Report, T), Error> {
        // The guard is bound first, so that it is dropped last.
        let Self { guard, contracts, check, started, choice, hello, unsupported, subjects, trust_store, warnings } =
            self;
        let given_up = async {
            guard.interrupted().await;
            // A container that is starting is easier to remove once it has started.
            tokio::time::sleep(Duration::from_secs(5)).await;
        };
        let servers = tokio::select! {
            servers = Pool::open(&choice, check.preference) => Rc::new(servers.map_err(Error::Server)?),
            () = given_up => return Err(Error::Interrupted),
        };
        let runner = Runner {
            check: check.clone(),
            servers,
            certificates: Rc::default(),
            hello,
            subjects,
            _trust_store: trust_store,
            has_connected: Cell::new(false),
            unsupported,
            guard,
            first_runs: RefCell::default(),
            warnings: RefCell::new(warnings.into_iter().collect()),
        };
        if runner.servers.is_external() && check.jobs.is_some_and(|jobs| jobs > 1) {
            runner.warn(["--jobs has no effect: scenarios run one at a time on your own server".into()]);
        }
        if let Some(place) = check.tap_place().filter(|place| !place.bind.is_loopback()) {
            note(&format!(
                "warning: the tap listens on {} with no password, and others may be able to connect",
                place.bind
            ));
        }
        let runner = Rc::new(runner);
        let mut report = runner.empty_report(&contracts);
        let outcome = work(&runner, &mut report).await;
        runner.shut_down(&mut report).await;
        report.duration = started.elapsed();
        Ok((report, outcome))
    }
}

impl Runner {
    /// Waits for Ctrl-C or another signal.
    pub(crate) async fn interrupted(&self) {
        self.guard.interrupted().await;
    }

    /// Whether the adapter's log is printed as it comes.
    pub(crate) fn is_live(&self) -> bool {
        self.check.is_verbose || self.check.is_debugging
    }

    /// Names the server, and says why `auto` skipped the kinds before it.
    pub(crate) fn server_line(&self) -> String {
        let reasons = &self.servers.skipped;
        let why = if reasons.is_empty() { String::new() } else { format!(" ({})", reasons.join("; ")) };
        format!("server: {}{why}", self.servers.info)
    }

    fn empty_report(&self, contracts: &[Arc<Registered>]) -> Report {
        let profile = self.subjects.writer.as_ref().and_then(|writer| writer.profile());
        let (name, version) = match (&self.hello, &self.check.subject.0, contracts[0].kind.is_server()) {
            (Some(hello), Kind::Command(words), _) if hello.name.is_empty() => {
                (command_name(words), hello.version.clone())
            }
            (Some(hello), ..) => (redact(&hello.name).into_owned(), hello.version.clone()),
            (None, Kind::Command(words), _) => (command_name(words), String::new()),
            (None, _, true) => (format!("the {} server", self.servers.info.kind), self.servers.info.version.clone()),
            (None, ..) => ("sinkcheck-reference".into(), env!("CARGO_PKG_VERSION").into()),
        };
        let (name, version) =
            profile.map_or((name, version), |profile| (profile.name.clone(), profile.version.clone()));
        let subject = SubjectInfo { name, version };
        let report = Report::new(subject, self.servers.info.clone(), contracts, self.check.criteria.strict);
        Report { is_test: self.check.is_test, ..report }
    }

    /// Why a scenario cannot run with this subject and server. It is an error if the user has not chosen that.
    pub(crate) fn obstacle(&self, case: &Case) -> Option<Stop> {
        if let Some(reason) = self.subject_lacks(case) {
            return Some(Stop::Unsupported(reason));
        }
        let reason = self.servers.lacks(&case.compiled.needs)?;
        if self.servers.is_fallback() && case.contract.judges_writers() {
            return Some(Stop::error(
                "it needs a real server, and `auto` found only the simulator: install redis-server or start Docker. To \
                 judge only what the simulator can, name it: --server sim, or SINKCHECK_SERVER=sim",
            ));
        }
        Some(Stop::Unsupported(reason))
    }

    fn subject_lacks(&self, case: &Case) -> Option<String> {
        let needs = &case.compiled.needs;
        let needs_loopback = needs.is_cluster() || needs.loopback;
        let writer = self.subjects.writer.as_ref();
        if needs.tls && self.unsupported.tls {
            Some("the subject does not support tls".into())
        } else if needs.is_cluster() && self.unsupported.cluster {
            Some("the subject does not support cluster".into())
        } else if needs_loopback && self.check.tap.is_some() {
            Some("it needs this machine's loopback, and --tap-host is given".into())
        } else if let Some(promise) = writer.and_then(|writer| writer.unmade(&needs.promises)) {
            Some(format!("the program does not promise {promise}"))
        } else if needs.signals && writer.is_some_and(|writer| !writer.can_be_signalled()) {
            Some("the sink cannot be sent a signal: it needs a process of its own, on Unix".into())
        } else {
            None
        }
    }

    /// Whether a scenario cannot run, through the user's own choice.
    pub(super) fn is_unsupported(&self, case: &Case) -> bool {
        matches!(self.obstacle(case), Some(Stop::Unsupported(_)))
    }

    /// Whether it is known that a scenario is unsupported at best, although it runs and may fail.
    pub(super) fn cannot_pass(&self, case: &Case) -> bool {
        let needs = &case.compiled.needs;
        // The reference is in this process too, but the harness gives it directly what the variable would.
        let lacks_environment = matches!(self.check.subject.0, Kind::Embedded(_));
        (needs.environment_to_pass && lacks_environment)
            || self.subjects.writer.as_ref().is_some_and(|writer| writer.unmade(&needs.promises_to_pass).is_some())
    }

    /// Runs scenarios and hands each verdict to `take`. If the run ends early, this gives the reason: `take`'s own, a
    /// signal, or an error after which nothing can be judged.
    pub(crate) async fn run(
        self: &Rc<Self>,
        cases: &[Arc<Case>],
        mut take: impl FnMut(&Case, Verdict) -> ControlFlow<String>,
    ) -> Option<String> {
        let running = self.run_by_contract(cases, |case, verdict| {
            let ends_run = verdict.ends_run;
            take(case, verdict)?;
            match ends_run {
                true => ControlFlow::Break("no other scenario can be judged after this error".into()),
                false => ControlFlow::Continue(()),
            }
        });
        tokio::select! {
            stopped = running => stopped,
            () = self.interrupted() => Some("interrupted".into()),
        }
    }

    /// Runs one scenario to its end, even after a signal.
    pub(crate) async fn run_one(self: &Rc<Self>, case: Arc<Case>) -> Verdict {
        let verdict = self.run_by_contract(&[case], |_, verdict| ControlFlow::Break(verdict)).await;
        verdict.expect("every scenario gets a verdict")
    }

    async fn run_by_contract<B>(
        self: &Rc<Self>,
        cases: &[Arc<Case>],
        mut take: impl FnMut(&Case, Verdict) -> ControlFlow<B>,
    ) -> Option<B> {
        // A suite's own contract is what its author works on, and an error in another one could end the run.
        let mut contracts = Vec::from_iter(self.check.registry.all());
        contracts.sort_by_key(|contract| !contract.is_declared());
        for contract in contracts {
            let mut queue: Vec<_> = cases.iter().filter(|case| case.contract.name == contract.name).cloned().collect();
            // Scenarios that wait run first, so that they overlap; with --fail-fast quick scenarios run first, since
            // their failures are easier to read. Cluster scenarios run last, so that the cluster has time to start.
            queue.sort_by_key(|case| {
                (case.compiled.needs.is_cluster(), case.compiled.needs.slow == self.check.fail_fast)
            });
            let on_cluster =
                queue.iter().filter(|case| case.compiled.needs.is_cluster() && self.obstacle(case).is_none());
            let on_cluster = on_cluster.count();
            // A cluster's scenarios take turns. Unless the jobs are limited, they do so beside the others.
            let has_own_lane = on_cluster > 0 && self.check.fixed_jobs().is_none() && !self.check.fail_fast;
            let clusters = if has_own_lane { self.servers.clusters_for(on_cluster) } else { 1 };
            let forming = async {
                if on_cluster > 0 {
                    self.servers.prepare_clusters(clusters).await;
                }
                std::future::pending().await
            };
            let (first, rest) = queue.into_iter().partition::<Vec<_>, _>(|case| case.compiled.needs.goes_first);
            let (in_cluster, rest) =
                rest.into_iter().partition(|case| has_own_lane && case.compiled.needs.is_cluster());
            let take = RefCell::new(&mut take);
            let lane = async |cases, jobs| {
                let flow = engine::run(self, cases, jobs, &mut |case, verdict| take.borrow_mut()(case, verdict)).await;
                flow.break_value().map_or(Ok(()), Err)
            };
            let running = async {
                lane(first, self.jobs(contract)).await?;
                tokio::try_join!(lane(rest, self.jobs(contract)), lane(in_cluster, clusters))
            };
            let flow = tokio::select! {
                flow = running => flow,
                never = forming => never,
            };
            if let Err(reason) = flow {
                return Some(reason);
            }
        }
        None
    }

    fn jobs(&self, contract: &Registered) -> usize {
        // With no adapter's process and no container to start, a worker costs little, and more waits can overlap.
        let is_light = contract.judges_adapters() && !matches!(self.servers.choice, Choice::Docker(_));
        let default = match self.check.subject.0 {
            Kind::Reference if is_light => 3 * contract.jobs,
            Kind::Embedded(_) if is_light => 2 * contract.jobs,
            _ => contract.jobs,
        };
        /// What a scenario with a server, a program and a few connections has open.
        const FILES_OF_A_JOB: u64 = 28;
        let affordable = open_files::limit().map_or(usize::MAX, |limit| (limit / FILES_OF_A_JOB).max(1) as usize);
        let default = default.min(affordable);
        if self.servers.is_external() { 1 } else { self.check.fixed_jobs().unwrap_or(default) }
    }

    /// Empty unless the scenario sweeps.
    pub(super) fn first_schedule(&self, case: &Case) -> Schedule {
        self.check.criteria.schedule.clone().and_then(Result::ok).unwrap_or_else(|| case.compiled.sweep.first())
    }

    /// Borrows clean servers for one run of a scenario.
    pub(super) async fn context(&self, case: &Case, schedule: ScheduleRun) -> Result<ScenarioContext, Stop> {
        let mut servers = self.servers.acquire(case.compiled.needs.layout).await?;
        if self.is_live() {
            note(format!("\n== {} {}", printable(case.id()), schedule.plan()).trim_end());
        }
        for node in servers.nodes_mut() {
            if let Some(place) = self.check.tap_place().filter(|_| !case.contract.kind.is_server()) {
                node.tap =
                    node.tap.moved(&place).map_err(|error| Stop::Abort(format!("cannot move the tap: {error}")))?;
            }
            if self.check.is_verbose {
                node.tap.show_live();
            }
        }
        Ok(ScenarioContext {
            log: Log::new(self.is_live()),
            faults: SharedPlan::of(servers.taps()),
            servers,
            strict: self.check.criteria.strict,
            timeout: self.check.deadline(),
            is_debugging: self.check.is_debugging,
            tap_host: self.check.tap_place().map(|place| place.host),
            clock_skew: self.check.clock_skew,
            golden: case.compiled.golden.clone(),
            blessing: self
                .first_runs
                .borrow()
                .as_ref()
                .map(|first_runs| Blessing { file: case.golden_path(), first_run: first_runs.get(case.id()).cloned() }),
            certificates: self.certificates.clone(),
            schedule,
            measurement: None,
            warnings: Vec::new(),
        })
    }

    pub(super) fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        self.warnings.borrow_mut().extend(warnings);
    }

    pub(super) fn warn_of_flood(&self, log: &Log) {
        if log.flood().is_some() {
            let who = if self.check.subject.is_plain_writer() { "program" } else { "adapter" };
            self.warn([format!("the {who} floods its log; only the last lines are kept")]);
        }
    }

    /// Stops everything that the run started, and adds the run's warnings to the report.
    async fn shut_down(&self, report: &mut Report) {
        if self.servers.is_external() {
            // Whatever an adapter writes as it exits must be there when the user's server is cleaned.
            self.subjects.adapters.end().await;
        }
        let (_, cleaned) = tokio::join!(self.subjects.adapters.end(), self.servers.shut_down());
        report.warnings.extend(self.warnings.take());
        let Err(cause) = cleaned else { return };
        report.warnings.push(cause.clone());
        // Another client may write after the last scenario was checked.
        if report.count(Outcome::Error) == 0 {
            let title = "Your server is left empty".into();
            report.scenarios.push(ScenarioResult::plain("server".into(), title, String::new(), Outcome::Error, cause));
        }
    }
}

/// Whether the tap can listen there, and whether it may.
fn check_tap_place(TapPlace { host, bind }: &TapPlace, server: &Choice) -> Result<(), String> {
    if host.is_empty() || !host.chars().all(|sign| sign.is_ascii_alphanumeric() || "-._".contains(sign)) {
        return Err(format!("--tap-host takes a host name or an IPv4 address, not {}", excerpt(&quote(host), 60)));
    } else if !bind.is_loopback() && matches!(server, Choice::Url(..)) {
        return Err(
            "the tap signs in to your own server for whoever connects, so with that server it stays on loopback".into(),
        );
    }
    let bound = std::net::TcpListener::bind((*bind, 0));
    bound
        .map(drop)
        .map_err(|error| format!("the tap cannot listen on {bind}: {error}; --tap-bind names another address"))
}

fn command_name(words: &[std::ffi::OsString]) -> String {
    let program = words.first().and_then(|program| std::path::Path::new(program).file_name());
    program.unwrap_or_default().to_string_lossy().into_owned()
}
