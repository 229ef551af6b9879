//! A sweep's rules: faults that follow one another, each aimed at a command by its number, or a single fault aimed by name.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Effect, Rank, Rule};
use crate::model::escape::excerpt;
use crate::model::wording::unknown;
use crate::tap::Command;

/// What a scheduled fault does to the command that it meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FaultKind {
    CutBefore,
    CutAfter,
    /// An error reply that is not worth a retry.
    Error,
    /// Silence until the subject sends the command again.
    Stall,
    /// Silence for good, on that connection.
    Silence,
}

impl FaultKind {
    const NAMES: [(Self, &str); 5] = [
        (Self::CutBefore, "cut-before"),
        (Self::CutAfter, "cut-after"),
        (Self::Error, "error"),
        (Self::Stall, "stall"),
        (Self::Silence, "silence"),
    ];

    /// Whether only a timeout gets the subject past it.
    pub(crate) fn is_silent(self) -> bool {
        matches!(self, Self::Stall | Self::Silence)
    }

    fn effect(self) -> Effect {
        match self {
            Self::CutBefore => Effect::CutBefore,
            Self::CutAfter => Effect::CutAfter,
            Self::Error => Effect::FinalError,
            Self::Stall => Effect::Stall { applied: false },
            Self::Silence => Effect::Silence,
        }
    }
}

impl FromStr for FaultKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::NAMES.into_iter().find(|(_, name)| *name == text);
        found.map(|(kind, _)| kind).ok_or_else(|| unknown("fault", text, Self::NAMES.map(|(_, name)| name)))
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES.iter().find(|(kind, _)| kind == self).map_or("", |(_, name)| name))
    }
}

/// Written `cut-after@2,error@1`. Each number counts commands from 1, over all connections and servers, starting after
/// the fault before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Schedule(pub(crate) Vec<(FaultKind, usize)>);

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = |fault: &str| {
            let parts = fault.trim().split_once('@').and_then(|(kind, at)| Some((kind, at.parse().ok()?)));
            let (kind, at) = parts.filter(|(_, at)| *at > 0).ok_or_else(|| {
                format!("expected faults such as cut-after@2,error@1, but found \"{}\"", excerpt(fault, 40))
            })?;
            Ok((kind.parse()?, at))
        };
        text.split(',').map(read).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().map(|(kind, at)| format!("{kind}@{at}"))).join(","))
    }
}

/// A scheduled fault that has fired.
#[derive(Clone, Debug)]
pub(crate) struct Fired {
    pub(crate) kind: FaultKind,
    /// The name of the command that it met, in upper case.
    pub(crate) command: String,
}

/// A schedule and how far it has come. Its rules hold clones, which share that.
#[derive(Clone, Default)]
pub(crate) struct ScheduleRun(Arc<Mutex<Progress>>);

#[derive(Clone, Default)]
struct Progress {
    schedule: Schedule,
    /// How many commands have come since the last fault.
    seen: usize,
    fired: Vec<Fired>,
    /// The name of the command that the fault waits for, whatever its number.
    target: Option<String>,
    /// The names of the commands that came while a fault was due.
    names: BTreeSet<String>,
}

impl ScheduleRun {
    pub(crate) fn new(schedule: Schedule) -> Self {
        Self(Arc::new(Mutex::new(Progress { schedule, ..Progress::default() })))
    }

    /// One fault, at the first command of this name.
    pub(crate) fn at_name(kind: FaultKind, name: String) -> Self {
        let run = Self::new(Schedule(vec![(kind, 1)]));
        run.progress().target = Some(name);
        run
    }

    /// A copy that the taps do not share, since a subject may go on sending after its run.
    pub(crate) fn snapshot(&self) -> Self {
        Self(Arc::new(Mutex::new(self.progress().clone())))
    }

    /// What is to happen, for a heading.
    pub(crate) fn plan(&self) -> String {
        let progress = self.progress();
        match &progress.target {
            Some(name) => format!("{} at {name}", progress.schedule.0[0].0),
            None => progress.schedule.to_string(),
        }
    }

    pub(crate) fn names(&self) -> BTreeSet<String> {
        self.progress().names.clone()
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many faults the schedule has.
    pub(crate) fn len(&self) -> usize {
        self.progress().schedule.0.len()
    }

    pub(crate) fn fired(&self) -> Vec<Fired> {
        self.progress().fired.clone()
    }

    /// The faults that have fired, as a schedule that repeats them.
    pub(crate) fn so_far(&self) -> Schedule {
        let progress = self.progress();
        Schedule(progress.schedule.0[..progress.fired.len()].to_vec())
    }

    /// The rule for the next fault, which sets the rule for the fault after it, and so on. None if no fault is left.
    pub(crate) fn rule(&self) -> Option<Rule> {
        let progress = self.progress();
        let mut next = None;
        for (kind, _) in progress.schedule.0[progress.fired.len()..].iter().rev() {
            let run = self.clone();
            // A sweep finds a subject's last command by aiming past it.
            let mut rule = Rule::when(move |command| run.is_due(command), kind.effect()).optional();
            rule.rank = Rank::Sweep;
            rule.next = next.map(Box::new);
            next = Some(rule);
        }
        next
    }

    /// Counts a command, and returns whether the next fault meets it.
    fn is_due(&self, command: &Command) -> bool {
        let mut progress = self.progress();
        let Some(&(kind, at)) = progress.schedule.0.get(progress.fired.len()) else { return false };
        progress.seen += 1;
        let name = command.name();
        progress.names.insert(name.clone());
        if progress.seen < at || progress.target.as_ref().is_some_and(|target| *target != name) {
            return false;
        }
        // A fault aimed by name learns its number here, so that `--schedule` can repeat it.
        let index = progress.fired.len();
        progress.schedule.0[index].1 = std::mem::take(&mut progress.seen);
        progress.fired.push(Fired { kind, command: name });
        true
    }
}

/// Such as `cut-after@2,error@1 (a cut after XADD, then an error reply to SELECT)`.
impl fmt::Display for ScheduleRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |Fired { kind, command }: Fired| match kind {
            FaultKind::CutBefore => format!("a cut before {command}"),
            FaultKind::CutAfter => format!("a cut after {command}"),
            FaultKind::Error => format!("an error reply to {command}"),
            FaultKind::Stall => format!("a stall at {command}"),
            FaultKind::Silence => format!("silence for good at {command}"),
        };
        write!(f, "{} ({})", self.so_far(), Vec::from_iter(self.fired().into_iter().map(describe)).join(", then "))
    }
}
