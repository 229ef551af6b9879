//! A fault during one write: what it is, how long it lasts, and what it needs.

use std::time::Duration;

use super::setup::Setup;
use crate::tap::Identity;

/// A fault during a write. Each number is of an `XADD` in it, from 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WriteFault {
    Cut {
        at: usize,
        applied: bool,
    },
    Stall {
        at: usize,
        applied: bool,
    },
    Error {
        at: usize,
        text: String,
    },
    /// The reply is only slow, so the sink may not repeat entries.
    Delay {
        at: usize,
        time: Duration,
    },
    /// With `answers_ask`, the old owner answers `ASK` for a while.
    SlotMove {
        at: usize,
        answers_ask: bool,
    },
    Outage(Duration),
    UntrustedServer(Impostor),
    /// Each batch's replies are this slow, so the sink may not repeat entries.
    SlowReplies(Duration),
    /// Every attempt is cut, or stalls, for this long.
    EveryAttempt {
        stalls: bool,
        time: Duration,
    },
    CloseIdle,
    /// The schedule of this run. Some of the sweep's faults may be silent ones.
    Sweep {
        waits: bool,
    },
}

/// A server whose certificate must be refused. It takes the place of the real one for some time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impostor {
    pub(crate) identity: Identity,
    pub(crate) time: Duration,
}

impl WriteFault {
    /// Whether it is an error reply that the sink must report, and may not retry (DLV-6).
    pub(crate) fn is_final_error(&self, setup: &Setup) -> bool {
        matches!(self, Self::Error { .. }) && !self.may_be_retried(setup)
    }

    /// Whether it is a temporary error of a cluster (O-22).
    pub(crate) fn may_be_retried(&self, setup: &Setup) -> bool {
        let transient = ["CLUSTERDOWN", "TRYAGAIN", "LOADING", "READONLY"];
        let Self::Error { text, .. } = self else { return false };
        setup.cluster.is_some() && transient.iter().any(|code| text.starts_with(code))
    }

    /// The number of its `XADD`. A fault without one lasts from the start of the write.
    pub(crate) fn position(&self) -> Option<usize> {
        match self {
            Self::Cut { at, .. } | Self::Stall { at, .. } | Self::Error { at, .. } => Some(*at),
            Self::Delay { at, .. } | Self::SlotMove { at, .. } => Some(*at),
            Self::Outage(_) | Self::UntrustedServer(_) | Self::EveryAttempt { .. } => None,
            Self::SlowReplies(_) | Self::CloseIdle | Self::Sweep { .. } => None,
        }
    }

    pub(crate) fn is_delay(&self) -> bool {
        matches!(self, Self::Delay { .. } | Self::SlowReplies(_))
    }

    /// Whether the sink gets past it only by timing out.
    pub(crate) fn is_silent(&self) -> bool {
        matches!(self, Self::Stall { .. } | Self::EveryAttempt { stalls: true, .. } | Self::Sweep { waits: true })
    }

    /// How long it keeps a write waiting that has this many batches.
    pub(crate) fn duration(&self, setup: &Setup, batches: usize) -> Duration {
        match *self {
            Self::Delay { time, .. } | Self::Outage(time) => time,
            Self::UntrustedServer(impostor) => impostor.time,
            Self::EveryAttempt { time, .. } => time,
            Self::SlowReplies(time) => time * batches as u32,
            _ if self.is_silent() => setup.command_timeout(),
            _ => Duration::ZERO,
        }
    }

    /// Why a write cannot have both.
    pub(super) fn conflict(&self, earlier: &Self) -> Option<String> {
        match (earlier, self) {
            (Self::UntrustedServer(_), _) | (_, Self::UntrustedServer(_)) => {
                Some("a write with an impostor can have no other fault".into())
            }
            (Self::Sweep { .. }, _) | (_, Self::Sweep { .. }) => {
                Some("a write with a sweep can have no other fault".into())
            }
            (Self::EveryAttempt { .. } | Self::SlowReplies(_), _)
            | (_, Self::EveryAttempt { .. } | Self::SlowReplies(_)) => {
                Some("a fault at every attempt or batch must be the only fault of its write".into())
            }
            (Self::Outage(_), Self::Outage(_)) => Some("this write has an outage already".into()),
            (Self::Delay { .. }, Self::Delay { .. }) => Some("only one reply of a write can be held".into()),
            (Self::Delay { .. }, _) | (_, Self::Delay { .. }) => None,
            _ => self.position().filter(|at| earlier.position() == Some(*at)).map(|at| {
                format!("XADD {at} has a fault already; the XADDs of a retry are counted after those before it")
            }),
        }
    }

    /// What this fault needs that the settings do not give.
    pub(super) fn missing_setting(&self, setup: &Setup, is_deep: bool) -> Option<&'static str> {
        match self {
            _ if self.is_silent() && !is_deep && setup.command_timeout() > Duration::from_secs(10) => {
                Some("a stall lasts until the sink times out, so set commandTimeoutSeconds to 10 or less")
            }
            Self::SlotMove { .. } if setup.cluster.is_none() => Some("a slot moves only in a cluster"),
            Self::UntrustedServer(_) if !setup.is_on("enableTls") => Some("an impostor needs a sink that uses TLS"),
            _ => None,
        }
    }
}
