//! What differs between runs besides the program, so that a reader does not compare unlike things unawares.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::run::Run;
use crate::model::wording::count;
use crate::report::outcome::Outcome;

pub(super) struct Note {
    pub(super) lead: String,
    /// They hold text from the reports.
    pub(super) items: Vec<String>,
}

/// `contracts` are those that have a table.
pub(super) fn notes(runs: &[Run], contracts: &[&str]) -> Vec<Note> {
    let all = Vec::from_iter(runs);
    let mut notes = Vec::new();
    notes.extend(difference("The runs differ in contract", &all, |run| run.contracts.join(", ")));
    notes.extend(difference("The runs differ in server", &all, |run| run.server.clone()));
    let selections = Vec::from_iter(contracts.iter().filter_map(|contract| selection(runs, contract)));
    if selections.is_empty() || runs.iter().all(|run| run.filtered.is_some()) {
        notes.extend(remark("Filtered", runs, |run| run.filtered.as_ref().map(|part| format!("{part} scenarios"))));
    }
    notes.extend(selections);
    notes.extend(remark(
        "Some scenarios gave no result, so the table may look better than the program is",
        runs,
        |run| gaps(run, contracts),
    ));
    notes.extend(remark("In no table, since they counted no events", runs, |run| {
        let is_shown = run.scenarios.iter().any(|scenario| contracts.contains(&scenario.contract()));
        (!is_shown).then(|| run.contracts.join(", "))
    }));
    let inferred = Vec::from_iter(runs.iter().filter(|run| run.is_inferred).map(|run| run.label.clone()));
    if !inferred.is_empty() {
        let lead = "An earlier sinkcheck wrote these reports, so they show no causes and no exits";
        notes.push(Note { lead: lead.into(), items: vec![labels(inferred, runs.len())] });
    }
    notes
}

/// None if every run has the same value.
fn difference(lead: &str, runs: &[&Run], value_of: impl Fn(&Run) -> String) -> Option<Note> {
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for run in runs {
        let value = value_of(run);
        match groups.iter_mut().find(|(own, _)| *own == value) {
            Some((_, labels)) => labels.push(run.label.clone()),
            None => groups.push((value, vec![run.label.clone()])),
        }
    }
    if groups.len() < 2 {
        return None;
    }
    groups.sort_by_key(|(_, labels)| Reverse(labels.len()));
    let mut items = Vec::new();
    for (rank, (value, labels)) in groups.into_iter().enumerate() {
        let who = if rank == 0 && labels.len() > 3 { format!("{} runs", labels.len()) } else { labels.join("; ") };
        items.push(format!("{value}: {who}"));
    }
    Some(Note { lead: lead.into(), items })
}

fn selection(runs: &[Run], contract: &str) -> Option<Note> {
    let runs = Vec::from_iter(runs.iter().filter(|run| run.scenarios_of(contract).next().is_some()));
    let ids = BTreeSet::from_iter(runs.iter().flat_map(|run| run.scenarios_of(contract)).map(|it| it.id.as_str()));
    difference("The runs differ in their selection of scenarios", &runs, |run| {
        let own = BTreeSet::from_iter(run.scenarios_of(contract).map(|scenario| scenario.id.as_str()));
        match ids.difference(&own).next() {
            Some(missing) => format!("{} of {}, without {missing} for example", own.len(), ids.len()),
            None => format!("all {}", ids.len()),
        }
    })
}

fn remark(lead: &str, runs: &[Run], about: impl Fn(&Run) -> Option<String>) -> Option<Note> {
    let items = Vec::from_iter(runs.iter().filter_map(|run| Some(format!("{}: {}", run.label, about(run)?))));
    (!items.is_empty()).then(|| Note { lead: lead.into(), items })
}

fn gaps(run: &Run, contracts: &[&str]) -> Option<String> {
    let scenarios = run.scenarios.iter().filter(|scenario| contracts.contains(&scenario.contract()));
    let errors = scenarios.clone().filter(|it| it.outcome == Outcome::Error).count();
    let unsupported = scenarios.filter(|it| it.is_gap).count();
    let mut parts = Vec::new();
    for (number, one, many) in
        [(errors, "error", "errors"), (unsupported, "unsupported", "unsupported"), (run.not_run, "not run", "not run")]
    {
        if number > 0 {
            parts.push(count(number, one, many));
        }
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn labels(labels: Vec<String>, runs: usize) -> String {
    if labels.len() == runs && runs > 1 { "all of them".into() } else { labels.join("; ") }
}
