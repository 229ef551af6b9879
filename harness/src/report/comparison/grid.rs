//! What each run of one contract did under each kind of fault.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::run::{Run, Scenario};
use crate::model::fault_kind::FaultKind;
use crate::model::symptom::SymptomKind;
use crate::report::findings::Occasion;
use crate::report::outcome::Outcome;

/// The scenarios that share a row or a column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    NoFault,
    One(FaultKind),
    Several,
}

impl Class {
    fn of(occasion: &Occasion) -> Self {
        match occasion.first() {
            None => Self::NoFault,
            Some(kind) if occasion.len() == 1 => Self::One(*kind),
            // The stop is only there for a new start, which meets the bad event again.
            Some(_) if *occasion == [FaultKind::Stop, FaultKind::BadEvent].into() => Self::One(FaultKind::BadEvent),
            Some(_) => Self::Several,
        }
    }

    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::NoFault => "No fault",
            Self::One(kind) => kind.heading(),
            Self::Several => "Several faults",
        }
    }

    pub(super) fn description(self) -> String {
        match self {
            Self::NoFault => "with no fault".into(),
            Self::One(kind) => format!("when {}", kind.clause()),
            Self::Several => "when faults of several kinds come together".into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tone {
    Bad,
    Wary,
    Mild,
    Good,
    Quiet,
}

/// What a cell can say. The worst is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Word {
    Serious(SymptomKind),
    Fails,
    Undecided,
    Mild(SymptomKind),
    Ok,
    NotRun,
}

impl Word {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Serious(kind) | Self::Mild(kind) => kind.word(),
            Self::Fails => "fails",
            Self::Undecided => "undecided",
            Self::Ok => "ok",
            Self::NotRun => "-",
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Self::Serious(SymptomKind::Loses) => "loses events in silence",
            Self::Mild(SymptomKind::Refuses) => "reports an error, and its caller must send the event again",
            Self::Serious(SymptomKind::Holds) => "leaves events stuck in Redis, fetched but not redelivered",
            Self::Mild(SymptomKind::Exits) => "exits, and must be started again",
            Self::Mild(SymptomKind::LostByRedis) => "Redis itself loses events, which is not the program's failure",
            Self::Serious(kind) | Self::Mild(kind) => kind.phrase(),
            Self::Fails => "breaks a rule",
            Self::Undecided => "a scenario could not be judged",
            Self::Ok => "loses nothing, and goes on working",
            Self::NotRun => "no such scenario ran",
        }
    }

    pub(super) fn tone(self) -> Tone {
        match self {
            Self::Serious(SymptomKind::DoesNotRecover | SymptomKind::LeavesUnanswered) | Self::Undecided => Tone::Wary,
            Self::Serious(_) | Self::Fails => Tone::Bad,
            Self::Mild(_) => Tone::Mild,
            Self::Ok => Tone::Good,
            Self::NotRun => Tone::Quiet,
        }
    }
}

/// Each word that applies, with its number of events, which is 0 if it counts none. It is never empty.
pub(super) type Cell = BTreeMap<Word, usize>;

pub(super) struct Grid<'a> {
    pub(super) runs: Vec<&'a Run>,
    pub(super) classes: Vec<Class>,
    /// For each run, a cell for each class.
    pub(super) cells: Vec<Vec<Cell>>,
}

impl<'a> Grid<'a> {
    pub(super) fn of(all: &'a [Run], contract: &'a str) -> Self {
        let runs = Vec::from_iter(all.iter().filter(|run| run.scenarios_of(contract).next().is_some()));
        // A scenario that one run did not reach has the faults that it had in another.
        let mut known = HashMap::new();
        for scenario in runs.iter().flat_map(|run| run.scenarios_of(contract)) {
            if let Some(occasion) = &scenario.occasion {
                known.entry(scenario.id.as_str()).or_insert(Class::of(occasion));
            }
        }
        let mut sorted = Vec::new();
        let mut classes = BTreeSet::new();
        for run in &runs {
            let mut by_class: BTreeMap<Class, Vec<&Scenario>> = BTreeMap::new();
            for scenario in run.scenarios_of(contract) {
                let class = scenario.occasion.as_ref().map(Class::of).or(known.get(scenario.id.as_str()).copied());
                let class = class.unwrap_or(Class::One(FaultKind::Other));
                by_class.entry(class).or_default().push(scenario);
                if scenario.is_measured || scenario.outcome != Outcome::Unsupported {
                    classes.insert(class);
                }
            }
            sorted.push(by_class);
        }
        let mut cells = Vec::new();
        for mut by_class in sorted {
            cells.push(classes.iter().map(|class| cell(&by_class.remove(class).unwrap_or_default())).collect());
        }
        Self { runs, classes: classes.into_iter().collect(), cells }
    }
}

fn cell(scenarios: &[&Scenario]) -> Cell {
    let mut cell = Cell::new();
    for scenario in scenarios {
        for symptom in &scenario.symptoms {
            let word = if symptom.kind.is_serious() { Word::Serious(symptom.kind) } else { Word::Mild(symptom.kind) };
            let events = cell.entry(word).or_default();
            if symptom.kind != SymptomKind::DoesNotRecover {
                *events = events.saturating_add(symptom.events);
            }
        }
        if scenario.symptoms.iter().any(|symptom| symptom.kind.is_serious()) {
            continue;
        }
        if scenario.outcome.is_failure() {
            cell.insert(Word::Fails, 0);
        } else if scenario.outcome == Outcome::Error || scenario.lacks_recovery {
            cell.insert(Word::Undecided, 0);
        }
    }
    if cell.is_empty() {
        cell.insert(if scenarios.iter().any(|scenario| scenario.is_measured) { Word::Ok } else { Word::NotRun }, 0);
    }
    cell
}
