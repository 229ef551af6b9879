//! What a scenario's steps have to work with.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

use super::{Golden, Job};
use crate::model::error::Stop;
use crate::model::measurement::Measurement;
use crate::server::Lease;
use crate::system::child::Log;
use crate::tap::{Certificates, Command, ScheduleRun, SharedPlan};

/// The certificates of a whole run, which are made when a scenario first asks for them.
pub(crate) type SharedCertificates = Rc<OnceCell<Result<Certificates, String>>>;

/// A page of a suite's own contract is written from two runs of the user's sink.
pub(crate) struct Blessing {
    /// The page, as the user would name it.
    pub(crate) file: String,
    /// In the second run, the result that the first run drafted.
    pub(crate) first_run: Option<String>,
}

/// Everything but the subject, whose type depends on the contract.
pub(crate) struct ScenarioContext {
    /// Clean servers, each with its tap.
    pub(crate) servers: Lease,
    /// A step that is only waiting out a time limit may give it up.
    pub(crate) job: Job,
    /// The log that a failure shows: the adapter's, or whatever a step puts here.
    pub(crate) log: Log,
    /// Whether the subject must match the reference on open points.
    pub(crate) strict: bool,
    /// How long to wait for an expected event.
    pub(crate) timeout: Duration,
    /// Whether a debugger may hold the subject up for any time.
    pub(crate) is_debugging: bool,
    /// `--tap-host`.
    pub(crate) tap_host: Option<String>,
    /// How far the subject's clock may be from ours.
    pub(crate) clock_skew: Duration,
    /// The expected result. When the page is being written, this is None until a step drafts it.
    pub(crate) golden: Option<Golden>,
    /// Set when the page is being written from a sink. `golden` then starts as the old result, if there is one.
    pub(crate) blessing: Option<Blessing>,
    pub(crate) certificates: SharedCertificates,
    /// The rules of all the taps.
    pub(crate) faults: SharedPlan,
    /// The faults of this run, if the scenario sweeps.
    pub(crate) schedule: ScheduleRun,
    /// What became of the scenario's events, if its contract counts them.
    pub(crate) measurement: Option<Measurement>,
    /// For the end of the run. Each is shown once.
    pub(crate) warnings: Vec<String>,
}

impl ScenarioContext {
    /// The run's certificates, made on first use.
    pub(crate) fn certificates(&self) -> Result<&Certificates, Stop> {
        let made = self
            .certificates
            .get_or_init(|| Certificates::new(self.tap_host.clone()).map_err(|error| error.to_string()));
        made.as_ref().map_err(|cause| Stop::error(format!("cannot make certificates: {cause}")))
    }

    /// The body of the scenario's page, which [`Validation::golden`](crate::contract::Validation::golden) must have asked for.
    /// When the page is being written, `draft` makes the body.
    pub(crate) fn golden(&mut self, draft: impl FnOnce() -> Result<String, Stop>) -> Result<Golden, Stop> {
        if let Some(golden) = &self.golden {
            return Ok(golden.clone());
        }
        let body = draft()?.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        Ok(self.golden.insert(Golden { file: "the new golden page".into(), line: 1, body }).clone())
    }

    /// A time limit that a contract sets, unless the subject is being debugged.
    pub(crate) fn deadline(&self, limit: Duration) -> Duration {
        if self.is_debugging { self.timeout } else { limit }
    }

    /// Starts the faults that the sweep has for this run.
    pub(crate) fn start_schedule(&self) {
        if let Some(rule) = self.schedule.rule() {
            self.faults.inject(rule);
        }
    }

    /// Waits for an event that the subject should cause. `what` completes "waited for ...".
    pub(crate) async fn within<T>(&self, what: &str, event: impl Future<Output = T>) -> Result<T, Stop> {
        let waited = tokio::time::timeout(self.timeout, event).await;
        waited.map_err(|_| Stop::fail(format!("waited {:?} for {what}", self.timeout)))
    }

    /// Waits until the servers have answered every command that the taps forwarded.
    pub(crate) async fn settle(&self) -> Result<(), Stop> {
        for tap in self.servers.taps() {
            self.within("the server to answer the subject's commands", tap.settled()).await?;
        }
        Ok(())
    }

    /// The commands that all taps saw, in order.
    pub(crate) fn commands(&self) -> Vec<Command> {
        self.commands_since(0)
    }

    /// The same, from a [`tick`](crate::tap::tick) on.
    pub(crate) fn commands_since(&self, tick: u64) -> Vec<Command> {
        let mut commands = Vec::new();
        for tap in self.servers.taps() {
            tap.inspect(|log| {
                commands.extend_from_slice(&log[log.partition_point(|command| command.arrived < tick)..])
            });
        }
        commands.sort_by_key(|command| command.arrived);
        commands
    }
}
