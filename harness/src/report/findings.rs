//! What a run says about a program, in sentences: what it does, when, why, and what to change.
//!
//! The symptoms of all scenarios that have the same kind and cause make one finding. Its "when" lists the kinds of fault
//! that fired in those scenarios.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

use super::data::ReportData;
use super::events;
use super::outcome::Outcome;
use crate::model::fault_kind::{FaultKind, detail_of};
use crate::model::measurement::Recovery;
use crate::model::symptom::{Cause, Symptom, SymptomKind};
use crate::model::wording::{count, list};

/// More kinds of fault than this in one scenario are not named one by one.
const MAX_COMBINED: usize = 3;
/// Nor are more occasions than this, for what is not serious.
const MAX_MILD_OCCASIONS: usize = 4;

/// The kinds of fault that fired in one scenario.
pub(super) type Occasion = BTreeSet<FaultKind>;

/// What was seen in one scenario.
pub(super) struct Observation {
    /// The scenario's position in the report.
    pub(super) position: usize,
    pub(super) occasion: Occasion,
    /// Empty if only the kinds are known.
    pub(super) fault_names: Vec<&'static str>,
    pub(super) symptoms: Vec<Symptom>,
    /// Whether it had faults, and no recovery from them was seen.
    pub(super) lacks_recovery: bool,
    /// How long a recovery was awaited in vain, if that is known.
    pub(super) waited: Option<Duration>,
    pub(super) has_failed: bool,
}

pub(super) struct Finding {
    pub(super) kind: SymptomKind,
    pub(super) cause: Option<Cause>,
    /// Such as `Loses events in silence`.
    pub(super) what: String,
    /// Such as `when Redis refuses a write (out of memory)`.
    pub(super) when: String,
    /// Such as `458 in 5 scenarios`.
    pub(super) amount: String,
    /// Whether any of its scenarios has failed.
    pub(super) has_failed: bool,
    /// The position of the scenario that shows it most simply.
    pub(super) example: usize,
    scenarios: usize,
}

pub(super) struct Findings {
    /// Says so if nothing serious was found.
    pub(super) all_clear: Option<String>,
    /// The worst is first.
    pub(super) list: Vec<Finding>,
}

impl Findings {
    /// Empty if no scenario has counted events.
    pub(super) fn of(report: &ReportData) -> Self {
        let mut observations = Vec::new();
        // What was seen in a scenario that ended as an error may be the machine's doing.
        for row in events::rows(report).filter(|row| row.result.outcome != Outcome::Error) {
            let fault_names = row.measurement.timeline.fault_names();
            let waited = match row.measurement.recovery {
                Recovery::NotWithin(limit) => Some(limit),
                Recovery::NoFault | Recovery::After(_) => None,
            };
            observations.push(Observation {
                position: row.position,
                occasion: fault_names.iter().map(|name| FaultKind::of(name)).collect(),
                fault_names,
                symptoms: row.measurement.symptoms.clone(),
                lacks_recovery: waited.is_some(),
                waited,
                has_failed: row.result.outcome.is_failure(),
            });
        }
        Self::from_observations(&observations)
    }

    pub(super) fn from_observations(observations: &[Observation]) -> Self {
        let mut groups: Vec<Group<'_>> = Vec::new();
        for observation in observations {
            for symptom in &observation.symptoms {
                let same = groups.iter().position(|group| group.kind == symptom.kind && group.cause == symptom.cause);
                let index = same.unwrap_or_else(|| {
                    groups.push(Group { kind: symptom.kind, cause: symptom.cause, events: 0, seen_in: Vec::new() });
                    groups.len() - 1
                });
                groups[index].add(observation, symptom.events);
            }
        }
        let mut list = Vec::from_iter(groups.iter().map(Group::finding));
        list.sort_by_key(|finding| (finding.kind, !finding.has_failed, Reverse(finding.scenarios)));
        Self { all_clear: all_clear(observations, &list), list }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all_clear.is_none() && self.list.is_empty()
    }

    /// Each finding as one text.
    pub(super) fn sentences(&self) -> Vec<String> {
        self.all_clear.iter().cloned().chain(self.list.iter().map(Finding::in_full)).collect()
    }

    /// What a verdict of "conforms" must not hide, such as `loses events and does not recover`.
    pub(super) fn reservation(&self) -> Option<String> {
        let kinds = BTreeSet::from_iter(self.list.iter().map(|finding| finding.kind).filter(|kind| kind.is_serious()));
        let phrases = Vec::from_iter(kinds.into_iter().map(SymptomKind::phrase));
        (!phrases.is_empty()).then(|| list(&phrases, "and"))
    }
}

fn all_clear(observations: &[Observation], findings: &[Finding]) -> Option<String> {
    let has_doubt = observations.iter().any(|it| it.has_failed || it.lacks_recovery);
    let has_loss = findings.iter().any(|finding| finding.kind.is_serious() || finding.kind == SymptomKind::DropsFailed);
    if observations.is_empty() || has_doubt || has_loss {
        return None;
    }
    let scenarios = count(observations.len(), "scenario", "scenarios");
    let has_faults = observations.iter().any(|observation| !observation.occasion.is_empty());
    let recovery = if has_faults { ", and recovered from every fault in them" } else { " with no fault" };
    Some(format!("The program lost no event in {scenarios}{recovery}."))
}

impl Finding {
    /// Its first sentence.
    pub(super) fn statement(&self) -> String {
        format!("{} {}: {}.", self.what, self.when, self.amount)
    }

    /// A reader may wonder why something serious is no failure.
    pub(super) fn remark(&self) -> Option<&'static str> {
        (self.kind.is_serious() && !self.has_failed)
            .then_some("The program has not promised to avoid this, so it fails no scenario.")
    }

    fn in_full(&self) -> String {
        let mut parts = vec![self.statement()];
        parts.extend(self.remark().map(str::to_owned));
        parts.extend(self.cause.map(|cause| format!("Cause: {} Remedy: {}", cause.seen, cause.remedy)));
        parts.join(" ")
    }
}

/// The symptoms of one kind and cause.
struct Group<'a> {
    kind: SymptomKind,
    cause: Option<Cause>,
    events: usize,
    seen_in: Vec<&'a Observation>,
}

impl<'a> Group<'a> {
    fn add(&mut self, observation: &'a Observation, events: usize) {
        self.events = self.events.saturating_add(events);
        if self.seen_in.last().is_none_or(|last| last.position != observation.position) {
            self.seen_in.push(observation);
        }
    }

    fn finding(&self) -> Finding {
        let scenarios = count(self.seen_in.len(), "scenario", "scenarios");
        let amount = match (self.kind, self.events) {
            (SymptomKind::DoesNotRecover, _) | (_, 0) => format!("seen in {scenarios}"),
            (SymptomKind::Exits, exits) => format!("{} in {scenarios}", count(exits, "exit", "exits")),
            (_, events) => format!("{} in {scenarios}", count(events, "event", "events")),
        };
        let example = self.seen_in.iter().min_by_key(|it| (!it.has_failed, it.occasion.len()));
        Finding {
            kind: self.kind,
            cause: self.cause,
            what: self.what(),
            when: self.when(),
            amount,
            has_failed: self.seen_in.iter().any(|observation| observation.has_failed),
            example: example.map_or(0, |observation| observation.position),
            scenarios: self.seen_in.len(),
        }
    }

    fn what(&self) -> String {
        let shortest_wait = self.seen_in.iter().filter_map(|observation| observation.waited).min();
        let mut what = match (self.kind, shortest_wait) {
            (SymptomKind::Loses, _) => "loses events in silence".into(),
            (SymptomKind::DoesNotRecover, Some(wait)) => {
                format!("stops working, and does not recover within {} s,", wait.as_secs_f64())
            }
            (SymptomKind::Exits, _) => "exits, and must be started again,".into(),
            (SymptomKind::Refuses, _) => "refuses events, which its caller must then send again,".into(),
            (SymptomKind::LostByRedis, _) => "events are lost, through no fault of the program,".into(),
            (SymptomKind::Holds, _) => {
                "leaves events stuck in Redis, fetched but neither handled nor redelivered,".into()
            }
            (SymptomKind::Parks | SymptomKind::DropsFailed, _) => format!("{},", self.kind.phrase()),
            (kind, _) => kind.phrase().to_owned(),
        };
        what[..1].make_ascii_uppercase();
        what
    }

    /// A combination of faults is named only if no part of it shows the symptom by itself.
    fn when(&self) -> String {
        let all = BTreeSet::from_iter(self.seen_in.iter().map(|observation| &observation.occasion));
        let mut occasions = Vec::from_iter(all.iter().copied());
        occasions.retain(|whole| !all.iter().any(|part| !part.is_empty() && part != whole && part.is_subset(whole)));
        occasions.sort_by_key(|occasion| occasion.len());
        if occasions.len() > MAX_MILD_OCCASIONS && !self.kind.is_serious() {
            let also = if occasions[0].is_empty() { ", and with none" } else { "" };
            return format!("under {} kinds of fault{also}", occasions.iter().filter(|it| !it.is_empty()).count());
        }
        let mut phrases = Vec::from_iter(occasions.into_iter().map(|occasion| self.phrase(occasion)));
        phrases.dedup();
        list(&phrases, "or")
    }

    fn phrase(&self, occasion: &Occasion) -> String {
        match occasion.len() {
            0 => "even with no fault".into(),
            1..=MAX_COMBINED => {
                let clauses = Vec::from_iter(occasion.iter().map(|kind| self.clause(*kind, occasion)));
                format!("when {}", clauses.join(" and "))
            }
            _ => "under a mix of faults".into(),
        }
    }

    fn clause(&self, kind: FaultKind, occasion: &Occasion) -> String {
        let observations = self.seen_in.iter().filter(|observation| observation.occasion == *occasion);
        let names = observations.flat_map(|observation| &observation.fault_names);
        let mut details = Vec::new();
        for detail in names.filter(|name| FaultKind::of(name) == kind).filter_map(|name| detail_of(name)) {
            if !details.contains(&detail) {
                details.push(detail);
            }
        }
        if details.is_empty() { kind.clause().into() } else { format!("{} ({})", kind.clause(), details.join(", ")) }
    }
}
