//! What became of the events of one scenario.

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::symptom::Symptom;

const MAX_MARKS: usize = 1500;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Measurement {
    pub(crate) events: EventCounts,
    #[serde(rename = "recovery_seconds")]
    pub(crate) recovery: Recovery,
    /// Where the events were found, or where a worker's were sent, in words.
    pub(crate) stored_in: Vec<String>,
    /// Why a rule that binds was not judged, although the scenario's other rules were. The run then has no verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) not_judged: Vec<String>,
    pub(crate) symptoms: Vec<Symptom>,
    #[serde(rename = "faults", serialize_with = "as_fault_names")]
    pub(crate) timeline: Timeline,
    /// Rules among the scenario's tags that it did not judge, because they were not promised.
    #[serde(skip)]
    pub(crate) unpromised_rules: Vec<&'static str>,
    /// When the command arrived around which a failure shows the others, on the tap's clock. By default that is the
    /// first command that met a fault.
    #[serde(skip)]
    pub(crate) turning_point: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum EventCounts {
    Delivery(DeliveryCounts),
    Processing(ProcessingCounts),
}

impl Default for EventCounts {
    fn default() -> Self {
        Self::Delivery(DeliveryCounts::default())
    }
}

/// Each event that was sent is stored, lost, lost by Redis, only refused, or pending.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DeliveryCounts {
    pub(crate) sent: usize,
    pub(crate) acknowledged: usize,
    /// Some of them may be stored all the same.
    pub(crate) refused: usize,
    /// Refused, and neither stored nor lost.
    #[serde(default)]
    pub(crate) only_refused: usize,
    pub(crate) stored: usize,
    pub(crate) lost: usize,
    /// Owed, and missing because of a failover to a replica that was behind, or an eviction. They are not among `lost`.
    #[serde(default)]
    pub(crate) lost_by_redis: usize,
    pub(crate) repeated: usize,
    /// None when the events are kept in nothing that has an order.
    pub(crate) reordered: Option<usize>,
    /// Neither stored nor refused when the scenario ended, and not proved to be lost.
    #[serde(default)]
    pub(crate) pending: usize,
}

/// The seven fates add up to `sent`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ProcessingCounts {
    pub(crate) sent: usize,
    pub(crate) done: usize,
    pub(crate) waiting: usize,
    pub(crate) held: usize,
    pub(crate) parked: usize,
    pub(crate) skipped: usize,
    pub(crate) gone: usize,
    pub(crate) lost_by_redis: usize,
    /// They are among `done`.
    pub(crate) repeated: usize,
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
    Done,
    Pending,
    Waiting,
    Refused,
    Repeated,
    Reordered,
    Parked,
    LostByRedis,
    Held,
    Skipped,
    Lost,
    Gone,
}

impl EventFate {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Stored => "stored",
            Self::Done => "done",
            Self::Pending => "pending",
            Self::Waiting => "waiting",
            Self::Refused => "refused",
            Self::Repeated => "repeated",
            Self::Reordered => "reordered",
            Self::Parked => "parked",
            Self::LostByRedis => "lost by Redis",
            Self::Held => "held",
            Self::Skipped => "skipped",
            Self::Lost => "lost",
            Self::Gone => "gone",
        }
    }
}

/// Times count from the first event.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    /// When each event was sent. A long run has one mark for several events.
    pub(crate) marks: Vec<(Duration, EventFate)>,
    /// The start, the end and the name of each fault.
    pub(crate) faults: Vec<(Duration, Duration, &'static str)>,
}

impl Timeline {
    /// The marks of `total` events, which come in the order in which they were sent.
    pub(crate) fn marks_of(
        total: usize,
        events: impl IntoIterator<Item = (Duration, EventFate)>,
    ) -> Vec<(Duration, EventFate)> {
        let events_in_a_mark = total.div_ceil(MAX_MARKS);
        let mut marks: Vec<(Duration, EventFate)> = Vec::new();
        for (number, (sent, fate)) in events.into_iter().enumerate() {
            match marks.last_mut().filter(|_| !number.is_multiple_of(events_in_a_mark)) {
                Some((_, worst)) => *worst = fate.max(*worst),
                None => marks.push((sent, fate)),
            }
        }
        marks
    }

    /// Each name once, in the order in which the faults first fired.
    pub(crate) fn fault_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for (_, _, name) in &self.faults {
            if !names.contains(name) {
                names.push(*name);
            }
        }
        names
    }
}

fn as_fault_names<S: Serializer>(timeline: &Timeline, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(timeline.fault_names())
}
