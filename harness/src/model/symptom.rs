//! What a judge saw a program do in one scenario, whether or not that broke a rule. A report groups these into findings.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Symptom {
    pub(crate) kind: SymptomKind,
    /// How many events showed it. For [`SymptomKind::Exits`] it is the number of exits.
    pub(crate) events: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cause: Option<Cause>,
}

/// The worst is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SymptomKind {
    Loses,
    /// Events are behind a group's position, and were never handled.
    Skips,
    /// Events are in another database.
    Misplaces,
    /// Events were fetched, and never redelivered.
    Holds,
    /// One bad event keeps others from being handled.
    Blocked,
    DoesNotRecover,
    LeavesUnanswered,
    TrustsAnyServer,
    /// An event whose handler has failed is kept nowhere.
    DropsFailed,
    Parks,
    /// Held events came back only after their data was aged, or after a restart.
    RedeliversLate,
    RunsInTwoWorkers,
    IgnoresStop,
    LostByRedis,
    Repeats,
    Reorders,
    Exits,
    Refuses,
}

impl SymptomKind {
    /// Whether events are at risk, or wait without end. The other kinds are nuisances, or no fault of the program.
    pub(crate) fn is_serious(self) -> bool {
        self <= Self::TrustsAnyServer
    }

    /// What follows the program's name.
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::Loses => "loses events",
            Self::Skips => "skips events",
            Self::Misplaces => "writes events to the wrong database or server",
            Self::Holds => "leaves fetched events stuck",
            Self::Blocked => "lets one event block the others",
            Self::DoesNotRecover => "stops working",
            Self::LeavesUnanswered => "leaves its caller with no answer",
            Self::TrustsAnyServer => "sends events to a server that it should not trust",
            Self::DropsFailed => "drops a failed event, and keeps no copy",
            Self::Parks => "gives up on events, and sets them aside",
            Self::RedeliversLate => "redelivers events only after a long timeout or a restart",
            Self::RunsInTwoWorkers => "runs an event in two workers at once",
            Self::IgnoresStop => "ignores its stop signal",
            Self::Repeats => "repeats events",
            Self::Reorders => "reorders events",
            Self::Exits => "exits",
            Self::Refuses => "refuses events",
            Self::LostByRedis => "has events lost by Redis",
        }
    }

    /// For a cell of a table.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Loses => "loses",
            Self::Skips => "skips",
            Self::Misplaces => "misplaces",
            Self::Holds => "holds",
            Self::Blocked => "blocked",
            Self::DoesNotRecover => "stalls",
            Self::LeavesUnanswered => "no answer",
            Self::TrustsAnyServer => "trusts any",
            Self::DropsFailed => "drops",
            Self::Parks => "parks",
            Self::RedeliversLate => "late",
            Self::RunsInTwoWorkers => "runs twice",
            Self::IgnoresStop => "no stop",
            Self::Repeats => "repeats",
            Self::Reorders => "reorders",
            Self::Exits => "exits",
            Self::Refuses => "refuses",
            Self::LostByRedis => "Redis loses",
        }
    }
}

/// Why a program has a symptom. The contract supplies the words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Cause {
    /// It never changes, so that programs can rely on it.
    pub(crate) id: &'static str,
    /// A sentence that says only what the history shows.
    pub(crate) seen: &'static str,
    /// A sentence that says what usually helps.
    pub(crate) remedy: &'static str,
}

impl Symptom {
    /// One symptom for each cause. `causes` has an item for each event.
    pub(crate) fn by_cause(kind: SymptomKind, causes: impl IntoIterator<Item = Option<Cause>>) -> Vec<Self> {
        let mut symptoms: Vec<Self> = Vec::new();
        for cause in causes {
            match symptoms.iter_mut().find(|symptom| symptom.cause == cause) {
                Some(symptom) => symptom.events += 1,
                None => symptoms.push(Self { kind, events: 1, cause }),
            }
        }
        symptoms
    }
}
