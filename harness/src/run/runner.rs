//! The start and the end of every run: start the subject, start the servers, run scenarios, stop on a signal, and clean
//! up.
//!
//! The start has two parts, because servers are the slowest to start. Between the two, the caller reads the suite, and
//! so finds a mistake in it at once.

use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::deployment;
use super::lanes::Lanes;
use super::options::Options;
use super::scenario::Verdict;
use super::stage::Stage;
use super::subject::StartedSubject;
use crate::contract::Registered;
use crate::model::deployment::Deployment;
use crate::model::error::Error;
use crate::model::escape::{excerpt, quote};
use crate::model::redact::redact;
use crate::report::{Outcome, ReportData, ScenarioResult};
use crate::server::{Choice, Pool};
use crate::suite::Case;
use crate::system::runtime::SignalGuard;
use crate::system::{files, note, open_files, processes};
use crate::tap::TapPlace;

/// A run whose subject has said which contracts it serves. No server is started yet.
pub(crate) struct Startup<'a> {
    options: &'a Options,
    started: Instant,
    server: Choice,
    subject: StartedSubject,
    /// Last, because dropping it after a signal ends the process.
    guard: SignalGuard,
}

/// A run that has ended, and has stopped everything that it started.
pub(crate) struct Finished<T> {
    pub(crate) report: ReportData,
    /// What the work returned.
    pub(crate) value: T,
}

impl<'a> Startup<'a> {
    /// Starts the subject, and says `hello` to it if it is an adapter.
    pub(crate) async fn greet(options: &'a Options) -> Result<Self, Error> {
        let started = Instant::now();
        let guard = SignalGuard::new();
        processes::kill_abandoned();
        files::remove_abandoned_temp_dirs();
        let server = options.server_choice()?;
        open_files::raise_limit();
        if let Some(place) = options.tap_place() {
            check_tap_place(&place, &server)?;
        }
        let subject = StartedSubject::start(options, &server, &guard).await?;
        Ok(Self { options, started, server, subject, guard })
    }

    pub(super) fn contracts(&self) -> &[Arc<Registered>] {
        self.subject.contracts()
    }

    pub(super) fn deployment(&self) -> Deployment {
        self.subject.deployment()
    }

    /// Starts the servers, lets `work` run scenarios and fill the report, and stops everything.
    pub(crate) async fn run<T>(
        self,
        work: impl AsyncFnOnce(&Runner, &mut ReportData) -> T,
    ) -> Result<Finished<T>, Error> {
        let servers = self.open_servers().await?;
        if let Err(error) = deployment::check_servers(self.deployment(), &servers) {
            // Only an external server can fail to be cleaned, and that was refused earlier.
            let _ = servers.shut_down().await;
            return Err(error);
        }
        let stage = Stage::new(self.options.clone(), self.subject, servers);
        let runner = Runner { stage: Rc::new(stage), guard: self.guard };
        runner.warn_about_options();
        let mut report = runner.empty_report();
        let value = work(&runner, &mut report).await;
        runner.shut_down(&mut report).await;
        report.duration = self.started.elapsed();
        Ok(Finished { report, value })
    }

    async fn open_servers(&self) -> Result<Pool, Error> {
        let given_up = async {
            self.guard.interrupted().await;
            // A container that is starting is easier to remove once it has started.
            tokio::time::sleep(Duration::from_secs(5)).await;
        };
        tokio::select! {
            servers = Pool::open(&self.server, self.options.preference) => servers.map_err(Error::Server),
            () = given_up => Err(Error::Interrupted),
        }
    }
}

/// A run whose subject and servers have started.
pub(crate) struct Runner {
    stage: Rc<Stage>,
    /// Last, as in [`Startup`].
    guard: SignalGuard,
}

impl Runner {
    pub(super) fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Waits for Ctrl-C or another signal.
    pub(crate) async fn interrupted(&self) {
        self.guard.interrupted().await;
    }

    /// Whether the adapter's log is printed as it comes.
    pub(crate) fn is_live(&self) -> bool {
        self.stage.options().is_live()
    }

    /// The kind of server in use. It is never `auto`.
    pub(crate) fn server(&self) -> &Choice {
        &self.stage.servers().choice
    }

    /// Such as `server: local, Redis 8.8.0`, followed by why `auto` skipped the kinds before it.
    pub(crate) fn server_line(&self) -> String {
        let servers = self.stage.servers();
        let mut line = format!("server: {}, {}", servers.info.kind, servers.info);
        if !servers.skipped.is_empty() {
            line += &format!(" ({})", servers.skipped.join("; "));
        }
        line
    }

    /// Runs scenarios and hands each verdict to `take`. If the run ends early, this gives the reason: `take`'s own, a
    /// signal, or an error after which nothing can be judged.
    pub(crate) async fn run(
        &self,
        cases: &[Arc<Case>],
        mut take: impl FnMut(&Case, Verdict) -> ControlFlow<String>,
    ) -> Option<String> {
        let running = self.run_by_contract(cases, |case, verdict| {
            let ends_run = verdict.ends_run;
            take(case, verdict)?;
            if ends_run {
                return ControlFlow::Break("no other scenario can be judged after this error".into());
            }
            ControlFlow::Continue(())
        });
        tokio::select! {
            stopped = running => stopped,
            () = self.interrupted() => Some("interrupted".into()),
        }
    }

    /// Runs one scenario to its end, even after a signal.
    pub(crate) async fn run_one(&self, case: Arc<Case>) -> Verdict {
        let verdict = self.run_by_contract(&[case], |_, verdict| ControlFlow::Break(verdict)).await;
        verdict.expect("every scenario gets a verdict")
    }

    async fn run_by_contract<B>(
        &self,
        cases: &[Arc<Case>],
        mut take: impl FnMut(&Case, Verdict) -> ControlFlow<B>,
    ) -> Option<B> {
        // Custom contracts go first. They are what the user works on, and an error in another one could end the run.
        let mut contracts = Vec::from_iter(self.stage.options().registry.all());
        contracts.sort_by_key(|contract| !contract.is_declared());
        for contract in contracts {
            let lanes = Lanes::new(&self.stage, contract, cases);
            if let Err(reason) = lanes.run(&self.stage, &mut take).await {
                return Some(reason);
            }
        }
        None
    }

    fn warn_about_options(&self) {
        let options = self.stage.options();
        if self.stage.servers().is_external() && options.jobs.is_some_and(|jobs| jobs > 1) {
            self.stage.warn("--jobs has no effect: scenarios run one at a time on an external server".into());
        }
        if let Some(TapPlace { bind, .. }) = options.tap_place()
            && !bind.is_loopback()
        {
            note(&format!("warning: the tap listens on {bind} with no password, and others may be able to connect"));
        }
    }

    fn empty_report(&self) -> ReportData {
        let options = self.stage.options();
        let subject = self.stage.subject();
        let server = &self.stage.servers().info;
        let mut info = subject.info(server);
        if let Some(name) = &options.name {
            info.name = redact(name).into_owned();
        }
        let report = ReportData::new(info, server.clone(), subject.contracts(), options.criteria.strict);
        ReportData { is_test: options.is_test, deployment: subject.deployment(), ..report }
    }

    /// Stops everything that the run started, and adds the run's warnings to the report.
    async fn shut_down(&self, report: &mut ReportData) {
        let servers = self.stage.servers();
        let adapters = &self.stage.subject().subjects().adapters;
        if servers.is_external() {
            // Whatever an adapter writes as it exits must be there when the external server is cleaned.
            adapters.end().await;
        }
        let ((), cleaned) = tokio::join!(adapters.end(), servers.shut_down());
        report.warnings.extend(self.stage.take_warnings());
        let Err(cause) = cleaned else { return };
        report.warnings.push(cause.clone());
        // Another client may write after the last scenario was checked.
        if report.count(Outcome::Error) == 0 {
            let title = "The external server is left empty".into();
            report.scenarios.push(ScenarioResult::plain("server".into(), title, String::new(), Outcome::Error, cause));
        }
    }
}

/// Whether the tap can listen there, and whether it may.
fn check_tap_place(TapPlace { host, bind }: &TapPlace, server: &Choice) -> Result<(), Error> {
    if host.is_empty() || !host.chars().all(|sign| sign.is_ascii_alphanumeric() || "-._".contains(sign)) {
        let host = excerpt(&quote(host), 60);
        return Err(Error::Usage(format!("--tap-host takes a host name or an IPv4 address, not {host}")));
    }
    if !bind.is_loopback() && matches!(server, Choice::Url(..)) {
        return Err(Error::Usage(
            "with an external server the tap stays on loopback, because anyone who connects to the tap is signed in to \
             that server"
                .into(),
        ));
    }
    match std::net::TcpListener::bind((*bind, 0)) {
        Ok(_) => Ok(()),
        Err(error) => {
            Err(Error::Usage(format!("the tap cannot listen on {bind}: {error}; --tap-bind names another address")))
        }
    }
}
