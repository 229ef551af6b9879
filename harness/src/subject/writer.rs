//! A subject that is judged only by what becomes of its events: a driver, a profile's program, or an adapter.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Embedded, Kind, Profile, Subject};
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
}

const PROMISES: [(&str, Promise); 7] = [
    ("order", Promise::Order),
    ("retries", Promise::Retries),
    ("exactly-once", Promise::ExactlyOnce),
    ("detects-silence", Promise::DetectsSilence),
    ("follows-failover", Promise::FollowsFailover),
    ("survives-kill", Promise::SurvivesKill),
    ("survives-failover", Promise::SurvivesFailover),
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

/// The options of a run that apply only to a writer.
#[derive(Clone, Default)]
pub(crate) struct WriterOptions {
    pub(crate) promises: Vec<String>,
    pub(crate) keys: Vec<String>,
    pub(crate) recovers_within: Option<Duration>,
    pub(crate) long_run: Option<LongRun>,
    pub(crate) topology: Option<String>,
    pub(crate) tls: bool,
}

impl WriterOptions {
    pub(crate) fn is_empty(&self) -> bool {
        self.promises.is_empty()
            && self.keys.is_empty()
            && self.recovers_within.is_none()
            && self.long_run.is_none()
            && self.topology.is_none()
            && !self.tls
    }
}

/// How a writer is started.
#[derive(Clone)]
pub(crate) enum Launch {
    Program(Arc<Profile>),
    /// An adapter of the named contract. The `Embedded` is the reference, in case the subject is that.
    Adapter(Box<Subject>, Embedded, &'static str),
}

pub(crate) struct Writer {
    pub(crate) launch: Launch,
    pub(crate) promises: BTreeSet<Promise>,
    /// Globs for the place where the events must be. Empty if it is to be learnt.
    pub(crate) keys: Vec<String>,
    pub(crate) recovers_within: Duration,
    pub(crate) long_run: Option<LongRun>,
    pub(crate) deployment: Deployment,
    /// Programs that all start at once would slow each other past the timeout.
    pub(crate) starting: Semaphore,
}

impl Writer {
    const DEFAULT_RECOVERY: Duration = Duration::from_secs(30);
    const MAX_LONG_RUN: usize = 50_000_000;

    /// The options add to a profile's promises, and replace its `key`, `topology` and `recovers_within`.
    pub(crate) fn new(launch: Launch, options: &WriterOptions) -> Result<Self, String> {
        let mut promises: BTreeSet<_> = options.promises.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        let mut recovers_within = options.recovers_within;
        let mut keys = options.keys.clone();
        let mut topology: Option<TopologyKind> = options.topology.as_deref().map(str::parse).transpose()?;
        let mut tls = options.tls;
        if keys.iter().any(|key| key.is_empty() || key.contains("{token}")) {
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
            launch,
            promises,
            keys,
            recovers_within: recovers_within.unwrap_or(Self::DEFAULT_RECOVERY),
            long_run: options.long_run,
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
