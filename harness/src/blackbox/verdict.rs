//! From the results of a scenario's checks to its outcome.

use super::history::Record;
use super::{Recorder, diagnosis};
use crate::contract::ScenarioContext;
use crate::model::error::Stop;

/// The result of one check.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Finding {
    #[default]
    Holds,
    /// The program has not made the promise that the check is about.
    DoesNotBind(String),
    /// The rule binds, and the history cannot tell whether it holds.
    Undecided(String),
    Broken {
        rule: &'static str,
        message: String,
        /// The event that the message follows.
        event: Option<usize>,
    },
}

impl Finding {
    fn rank(&self) -> u8 {
        match self {
            Self::Holds => 0,
            Self::DoesNotBind(_) => 1,
            Self::Undecided(_) => 2,
            Self::Broken { .. } => 3,
        }
    }

    /// For a failure that a timeout can cause, ours or the program's own.
    pub(crate) fn unless_overloaded(self, record: &Record) -> Self {
        match self {
            Self::Broken { rule, message, .. } if record.was_overloaded => Self::Undecided(format!(
                "{rule} cannot be judged, because the machine was so busy that sinkcheck itself waited for seconds; lower \
                 --jobs. What was seen: {message}"
            )),
            finding => finding,
        }
    }
}

/// The worst of some findings. Of equally bad ones it is the first.
pub(crate) fn worst(findings: impl IntoIterator<Item = Finding>) -> Finding {
    findings.into_iter().fold(Finding::Holds, |worst, next| if next.rank() > worst.rank() { next } else { worst })
}

/// The worst that a check has found short of a failure. A later check may still find one.
#[derive(Default)]
pub(crate) struct Checks(Finding);

impl Checks {
    pub(crate) fn add(&mut self, finding: &Finding) -> Result<(), Stop> {
        if let Finding::Broken { rule, message, .. } = finding {
            return Err(Stop::broke(rule, message));
        }
        self.0 = worst([std::mem::take(&mut self.0), finding.clone()]);
        Ok(())
    }

    /// The outcome of a scenario whose steps have all passed.
    pub(crate) async fn finish(&self, recorder: Option<&Recorder>, context: &mut ScenarioContext) -> Result<(), Stop> {
        if let Some(lacking) = diagnosis::lacking_command(context).filter(|lacking| lacking.is_needed) {
            return Err(Stop::Error(lacking.message));
        }
        context.servers.check_failovers().await?;
        match (self.0.clone(), recorder.and_then(Recorder::missed_fault)) {
            (Finding::Undecided(cause), _) => Err(Stop::Error(cause)),
            (Finding::DoesNotBind(reason), _) => Err(Stop::Unsupported(reason)),
            (_, Some(cause)) => Err(Stop::error(cause)),
            (_, None) => Ok(()),
        }
    }
}

/// Replaces the end of a step with its real cause, if the servers are to blame.
pub(crate) async fn blame_servers(result: Result<(), Stop>, context: &mut ScenarioContext) -> Result<(), Stop> {
    let Err(stop) = result else { return Ok(()) };
    if matches!(stop, Stop::Fail(_)) {
        context.servers.check_failovers().await?;
    }
    Err(match (diagnosis::lacking_command(context), stop) {
        (Some(lacking), Stop::Abort(_)) => Stop::Abort(lacking.message),
        (Some(lacking), _) => Stop::Error(lacking.message),
        (None, stop) => stop,
    })
}
