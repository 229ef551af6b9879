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
    Parks,
    /// Held events came back only after their data was aged, or after a restart.
    RedeliversLate,
    RunsInTwoWorkers,
    IgnoresStop,
    Repeats,
    Reorders,
    Exits,
    Refuses,
    LostByRedis,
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
