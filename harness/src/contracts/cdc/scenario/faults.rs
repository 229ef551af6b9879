//! The faults of one write, and whether each of them can fire.

use std::time::Duration;

use serde_json::Value;

use super::{Setup, Write, WriteFault};
use crate::model::wording::count;

impl WriteFault {
    /// O-22.
    pub(crate) fn may_be_retried(&self, setup: &Setup) -> bool {
        let transient = ["CLUSTERDOWN", "TRYAGAIN", "LOADING", "READONLY"];
        matches!(self, Self::Error { text, .. } if setup.cluster.is_some() && transient.iter().any(|code| text.starts_with(code)))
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
    fn conflict(&self, earlier: &Self) -> Option<String> {
        match (earlier, self) {
            (Self::UntrustedServer(_), _) | (_, Self::UntrustedServer(_)) => {
                Some("a write with an impostor can have no other fault".into())
            }
            (Self::Sweep { .. }, _) | (_, Self::Sweep { .. }) => {
                Some("a write that is swept can have no other fault".into())
            }
            (Self::EveryAttempt { .. } | Self::SlowReplies(_), _)
            | (_, Self::EveryAttempt { .. } | Self::SlowReplies(_)) => {
                Some("a fault at every attempt or batch can have no other beside it".into())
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
            Self::UntrustedServer(_) if setup.credential("enableTls") != Some(&Value::Bool(true)) => {
                Some("an impostor needs a sink that uses TLS")
            }
            _ => None,
        }
    }
}

/// The first fault that cannot fire with any correct sink, by its index, and why. The faults are in the order of their positions.
pub(super) fn first_impossible(setup: &Setup, write: &Write, is_deep: bool) -> Option<(usize, String)> {
    let batch = setup.batch_size(&write.entity);
    // The most XADDs that a correct sink sends.
    let (mut most, mut has_retried) = (write.entries, false);
    for (index, fault) in write.faults.iter().enumerate() {
        let conflict = write.faults[..index].iter().find_map(|earlier| fault.conflict(earlier));
        if let Some(why) = conflict.or(fault.missing_setting(setup, is_deep).map(Into::into)) {
            return Some((index, why));
        }
        let Some(at) = fault.position() else { continue };
        if at > most {
            let most = count(most, "XADD", "XADDs");
            return Some((index, format!("the fault would never fire: this write has at most {most}")));
        }
        match fault {
            WriteFault::Delay { .. } => {}
            // DLV-6: no batch follows the one with an error.
            WriteFault::Error { .. } if setup.cluster.is_none() => {
                most = most.min(if has_retried { at.saturating_add(batch - 1) } else { at.next_multiple_of(batch) });
            }
            _ => (most, has_retried) = (most + write.entries, true),
        }
    }
    None
}
