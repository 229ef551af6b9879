//! A subject that is judged only by what becomes of its events: a driver, a profile's program, an adapter, or a
//! worker.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::worker::is_key_glob;
use super::{Embedded, Kind, Profile, Role, Subject, WorkerOptions, WorkerSettings};
use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::wording::unknown;

/// What a program can promise beyond the rules that bind every program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Promise {
    Order,
    Retries,
    ExactlyOnce,
    DetectsSilence,
    FollowsFailover,
    SurvivesKill,
    SurvivesFailover,
    SurvivesCrash,
}

const PROMISES: [(&str, Promise); 8] = [
    ("order", Promise::Order),
    ("retries", Promise::Retries),
    ("exactly-once", Promise::ExactlyOnce),
    ("detects-silence", Promise::DetectsSilence),
    ("follows-failover", Promise::FollowsFailover),
    ("survives-kill", Promise::SurvivesKill),
    ("survives-failover", Promise::SurvivesFailover),
    ("survives-crash", Promise::SurvivesCrash),
];

impl FromStr for Promise {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = PROMISES.iter().find(|(name, _)| *name == text).map(|(_, promise)| *promise);
        found.ok_or_else(|| unknown("promise", text, PROMISES.map(|(name, _)| name)))
    }
}

impl Promise {
    pub(crate) fn name(self) -> &'static str {
        PROMISES[self as usize].0
    }

    /// Reads a promise that a program in this role can make.
    pub(crate) fn read(text: &str, role: Role) -> Result<Self, String> {
        let names = Vec::from_iter(Self::all_for(role).map(Self::name));
        match text.parse::<Self>() {
            Ok(promise) if promise.is_for(role) => Ok(promise),
            Ok(_) => {
                Err(format!("the contract {} has no promise {text}; it has {}", role.contract(), names.join(", ")))
            }
            Err(_) => Err(unknown("promise", text, names)),
        }
    }

    pub(super) fn all_for(role: Role) -> impl Iterator<Item = Self> {
        PROMISES.into_iter().map(|(_, promise)| promise).filter(move |promise| promise.is_for(role))
    }

    fn is_for(self, role: Role) -> bool {
        match self {
            Self::Retries | Self::DetectsSilence | Self::FollowsFailover => true,
            Self::Order | Self::ExactlyOnce | Self::SurvivesKill | Self::SurvivesFailover => role == Role::Writer,
            Self::SurvivesCrash => role == Role::Worker,
        }
    }
}

impl fmt::Display for Promise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `--long-run` and `--seed`.
#[derive(Clone, Copy)]
pub(crate) struct LongRun {
    pub(crate) events: usize,
    pub(crate) seed: u64,
}

/// The options of a run that apply only to a writer or a worker.
#[derive(Clone, Default)]
pub(crate) struct WriterOptions {
    pub(crate) promises: Vec<String>,
    pub(crate) keys: Vec<String>,
    pub(crate) recovers_within: Option<Duration>,
    pub(crate) long_run: Option<LongRun>,
    pub(crate) topology: Option<String>,
    pub(crate) tls: bool,
    pub(crate) worker: WorkerOptions,
}

impl WriterOptions {
    pub(crate) fn is_empty(&self) -> bool {
        self.promises.is_empty()
            && self.keys.is_empty()
            && self.recovers_within.is_none()
            && self.long_run.is_none()
            && self.topology.is_none()
            && !self.tls
            && self.worker.is_empty()
    }

    /// Without the options and the promises that only the other role has.
    pub(crate) fn only_for(&self, role: Role) -> Self {
        let mut options = self.clone();
        // An unknown name stays, so that it is still refused.
        options.promises.retain(|name| name.parse().map_or(true, |promise: Promise| promise.is_for(role)));
        match role {
            Role::Writer => options.worker = WorkerOptions::default(),
            Role::Worker => options.keys.clear(),
        }
        options
    }
}

/// How a writer is started.
#[derive(Clone)]
pub(crate) enum Launch {
    Program(Arc<Profile>),
    /// An adapter of the named contract. The `Embedded` is the reference, in case the subject is that.
    Adapter(Box<Subject>, Embedded, &'static str),
}

impl Launch {
    fn role(&self) -> Role {
        match self {
            Self::Program(profile) => profile.role(),
            Self::Adapter(..) => Role::Writer,
        }
    }
}

/// The subject in each role in which the run judges it. They all have the same deployment.
pub(crate) struct Writers(pub(crate) Vec<Rc<Writer>>);

impl Writers {
    pub(crate) fn of(&self, role: Role) -> Option<&Rc<Writer>> {
        self.0.iter().find(|writer| writer.launch.role() == role)
    }

    /// The default, if there is none.
    pub(crate) fn deployment(&self) -> Deployment {
        self.0.first().map(|writer| writer.deployment).unwrap_or_default()
    }
}

pub(crate) struct Writer {
    pub(crate) launch: Launch,
    pub(crate) promises: BTreeSet<Promise>,
    /// Globs for the place where the events must be. Empty if it is to be learnt.
    pub(crate) keys: Vec<String>,
    pub(crate) recovers_within: Duration,
    pub(crate) long_run: Option<LongRun>,
    pub(crate) deployment: Deployment,
    /// Set if it is judged as a worker. Its launch is then a program.
    pub(crate) worker: Option<WorkerSettings>,
    /// Programs that all start at once would slow each other past the timeout.
    pub(crate) starting: Semaphore,
    /// Whether it has got as far as its first event in any scenario.
    pub(crate) has_worked: Cell<bool>,
}

impl Writer {
    const DEFAULT_RECOVERY: Duration = Duration::from_secs(30);
    const MAX_LONG_RUN: usize = 50_000_000;

    /// The options add to a profile's promises, and replace its other keys.
    pub(crate) fn new(launch: Launch, options: &WriterOptions) -> Result<Self, String> {
        let mut promises = BTreeSet::new();
        for name in &options.promises {
            promises.insert(Promise::read(name, launch.role())?);
        }
        options.worker.check()?;
        let mut worker = None;
        let mut recovers_within = options.recovers_within;
        let mut keys = options.keys.clone();
        let mut topology: Option<TopologyKind> = options.topology.as_deref().map(str::parse).transpose()?;
        let mut tls = options.tls;
        if !keys.iter().all(|key| is_key_glob(key)) {
            return Err("--key takes a key or a glob, such as events or 'job:*'".into());
        }
        if let Launch::Program(profile) = &launch {
            if keys.is_empty() {
                keys.clone_from(&profile.keys);
            }
            promises.extend(&profile.promises);
            topology = topology.or(profile.topology);
            tls |= profile.tls;
            recovers_within = recovers_within.or(profile.recovers_within);
            worker = profile.worker.clone().map(|settings| settings.with_options(&options.worker));
        }
        if options.long_run.is_some_and(|run| !(1..=Self::MAX_LONG_RUN).contains(&run.events)) {
            return Err(format!("a long run has from 1 to {} events", Self::MAX_LONG_RUN));
        }
        let has_replica = promises.contains(&Promise::SurvivesFailover);
        let deployment = Deployment { topology: topology.unwrap_or_default(), tls, has_replica };
        if let Launch::Program(profile) = &launch {
            profile.check_deployment(deployment)?;
        }
        Ok(Self {
            deployment,
            worker,
            launch,
            promises,
            keys,
            recovers_within: recovers_within.unwrap_or(Self::DEFAULT_RECOVERY),
            long_run: options.long_run,
            has_worked: Cell::new(false),
            starting: Semaphore::new(std::thread::available_parallelism().map_or(2, usize::from)),
        })
    }

    /// The first of these promises that it has not made.
    pub(crate) fn unmade<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        names.iter().copied().find(|name| self.promises.iter().all(|promise| promise.name() != *name))
    }

    pub(crate) fn can_be_signalled(&self) -> bool {
        cfg!(unix) && !matches!(&self.launch, Launch::Adapter(subject, ..) if !matches!(subject.0, Kind::Command(_)))
    }

    pub(crate) fn profile(&self) -> Option<&Arc<Profile>> {
        if let Launch::Program(profile) = &self.launch { Some(profile) } else { None }
    }
}
