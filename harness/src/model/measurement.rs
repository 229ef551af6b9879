//! What became of the events of one scenario.

use std::time::Duration;

use serde::{Serialize, Serializer};

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Measurement {
    pub(crate) events: EventCounts,
    #[serde(rename = "recovery_seconds")]
    pub(crate) recovery: Recovery,
    /// Where the events were found, in words.
    pub(crate) stored_in: Vec<String>,
    /// Why a rule that binds was not judged, although the scenario's other rules were. The run then has no verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) not_judged: Vec<String>,
    #[serde(skip)]
    pub(crate) timeline: Timeline,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct EventCounts {
    pub(crate) sent: usize,
    pub(crate) acknowledged: usize,
    pub(crate) refused: usize,
    pub(crate) stored: usize,
    pub(crate) lost: usize,
    /// Owed, and missing because of a failover to a replica that was behind, or an eviction. They are not among `lost`.
    pub(crate) lost_by_redis: usize,
    pub(crate) repeated: usize,
    /// None when the events are kept in nothing that has an order.
    pub(crate) reordered: Option<usize>,
    /// Neither stored nor refused when the scenario ended, and not proved to be lost.
    pub(crate) pending: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Recovery {
    #[default]
    NoFault,
    After(Duration),
    NotWithin(Duration),
}

impl Serialize for Recovery {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::After(time) => serializer.serialize_f64(time.as_millis() as f64 / 1000.0),
            Self::NoFault | Self::NotWithin(_) => serializer.serialize_none(),
        }
    }
}

/// From the least to the most important, which is the one that a mark for several events shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EventFate {
    Stored,
    Pending,
    Refused,
    Repeated,
    Reordered,
    LostByRedis,
    Lost,
}

/// Times count from the first event.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    /// When each event was sent. A long run has one mark for several events.
    pub(crate) marks: Vec<(Duration, EventFate)>,
    /// The start, the end and the name of each fault.
    pub(crate) faults: Vec<(Duration, Duration, &'static str)>,
}
