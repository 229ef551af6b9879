//! Choosing scenarios: filters, tags, shards and the list of known failures.

use std::collections::HashSet;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use cucumber::gherkin::tagexpr::TagOperation;
use cucumber::tag::Ext;
use globset::{Glob, GlobMatcher};

use super::Case;
use crate::contract::{Problem, Registry};
use crate::model::deployment::{Deployment, TopologyKind};
use crate::model::error::Error;
use crate::model::escape::excerpt;
use crate::model::wording::{self, nearest, unknown};
use crate::system::files::read_text;
use crate::tap::Schedule;

/// An id, a folder of ids, or a glob in which `*` also crosses `/`.
struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    fn new(text: &str) -> Result<Self, String> {
        let compile = || Glob::new(text).map(|glob| glob.compile_matcher()).map_err(|error| error.to_string());
        let glob = text.contains(['*', '?', '[', '{']).then(compile).transpose()?;
        Ok(Self { text: text.trim_end_matches('/').to_owned(), glob })
    }

    fn matches(&self, id: &str) -> bool {
        id.strip_prefix(&self.text).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || self.glob.as_ref().is_some_and(|glob| glob.is_match(id))
    }

    fn unmatched(&self, cases: &[Arc<Case>]) -> String {
        let hint = match cases.iter().find(|case| case.id().contains(&self.text)) {
            Some(_) => format!("; try '*{}*'", self.text),
            None => nearest(&self.text, cases.iter().map(|case| case.id()))
                .map_or_else(String::new, |id| format!("; the nearest id is {id}")),
        };
        format!("\"{}\" matches no scenario of the contracts in this run{hint}", excerpt(&self.text, 300))
    }
}

const BAD_SHARD: &str = "a shard is K/N, with K from 1 to N";

/// One part of a run that is split across machines: the `index`th of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub(crate) fn new(index: usize, count: usize) -> Self {
        Self { index, count }
    }

    fn validated(self) -> Result<Self, &'static str> {
        if (1..=self.count).contains(&self.index) { Ok(self) } else { Err(BAD_SHARD) }
    }

    /// Whether the item at this position, from 0, is in the shard.
    pub(crate) fn has(self, position: usize) -> bool {
        position % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        parsed.ok_or(BAD_SHARD)?.validated()
    }
}

/// The options that choose scenarios.
#[derive(Clone, Default)]
pub(crate) struct Criteria {
    pub(crate) filters: Vec<String>,
    pub(crate) tags: Option<String>,
    pub(crate) strict: bool,
    pub(crate) deep: bool,
    /// The one schedule that sweeps run, or why its text is not one.
    pub(crate) schedule: Option<Result<Schedule, String>>,
    pub(crate) long_run: bool,
    pub(crate) shard: Option<Shard>,
}

impl Criteria {
    /// Selecting nothing is an error, and so is any one filter that matches nothing.
    pub(crate) fn apply(&self, all: &[Arc<Case>], deployment: Deployment) -> Result<Vec<Arc<Case>>, Error> {
        self.shard.map(Shard::validated).transpose().map_err(|cause| Error::Usage(cause.into()))?;
        let schedule = self.schedule.clone().transpose();
        let schedule = schedule.map_err(|cause| Error::Usage(format!("bad --schedule: {cause}")))?;
        let mut patterns = Vec::new();
        for filter in &self.filters {
            let pattern = Pattern::new(filter).map_err(|cause| Error::Usage(format!("bad --filter: {cause}")))?;
            let matched: Vec<_> = all.iter().filter(|case| pattern.matches(case.id())).collect();
            if matched.is_empty() {
                return Err(Error::Usage(format!("the filter {}", pattern.unmatched(all))));
            }
            if !matched.iter().any(|case| self.is_enabled(case)) {
                let need = match () {
                    () if self.long_run => "do not run with --long-run",
                    () if matched[0].scenario.is_long_run() => "need --long-run",
                    () if matched[0].scenario.is_deep() && !self.deep => "need --deep",
                    () => "need --strict",
                };
                return Err(Error::Usage(format!("the filter \"{filter}\" matches only scenarios that {need}")));
            }
            let enabled: Vec<_> = matched.into_iter().filter(|case| self.is_enabled(case)).collect();
            if !enabled.iter().any(|case| case.applies_to(deployment)) {
                let need = missing_options(&enabled, deployment);
                return Err(Error::Usage(format!("the filter \"{filter}\" matches only scenarios that need {need}")));
            }
            patterns.push(pattern);
        }
        let tags = self.tags.as_deref().map(|expression| tag_expression(expression, all)).transpose()?;
        let selected = all.iter().filter(|case| {
            self.is_enabled(case)
                && (patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(case.id())))
                && tags.as_ref().is_none_or(|tags| tags.eval(&case.scenario.tags))
        });
        let (mut selected, left_out): (Vec<_>, Vec<_>) = selected.partition(|case| case.applies_to(deployment));
        if selected.is_empty() && !left_out.is_empty() {
            let need = missing_options(&left_out, deployment);
            return Err(Error::Usage(format!("the selection has only scenarios that need {need}")));
        }
        if let Some(schedule) = schedule {
            selected.retain(|case| case.lint().is_err() || case.compiled.sweep.includes(&schedule));
            if selected.is_empty() {
                return Err(Error::Usage(format!("no selected scenario sweeps the faults of the schedule {schedule}")));
            }
        }
        if selected.is_empty() {
            let hint = if self.strict { "" } else { " (those tagged @strict need --strict)" };
            return Err(Error::Usage(format!("no scenario is selected{hint}")));
        }
        if let Some(Shard { index, count }) = self.shard.filter(|shard| shard.index > selected.len()) {
            let total = wording::count(selected.len(), "scenario", "scenarios");
            return Err(Error::Usage(format!("the shard {index}/{count} is empty: the selection has only {total}")));
        }
        let in_shard = (0..).zip(selected).filter(|(position, _)| self.shard.is_none_or(|shard| shard.has(*position)));
        Ok(in_shard.map(|(_, case)| case.clone()).collect())
    }

    pub(crate) fn unfiltered(&self, all: &[Arc<Case>], deployment: Deployment) -> Vec<Arc<Case>> {
        all.iter().filter(|case| self.is_enabled(case) && case.applies_to(deployment)).cloned().collect()
    }

    fn is_enabled(&self, case: &Case) -> bool {
        (self.strict || !case.scenario.has_tag("strict"))
            && (self.deep || !case.scenario.is_deep())
            && self.long_run == case.scenario.is_long_run()
    }
}

/// The options with which one of these scenarios would run, such as `--topology sentinel or cluster`.
fn missing_options(cases: &[&Arc<Case>], deployment: Deployment) -> String {
    let with_tls = Deployment { tls: true, ..deployment };
    if cases.iter().any(|case| case.applies_to(with_tls)) {
        return "--tls".into();
    }
    let mut topologies = Vec::new();
    for topology in TopologyKind::ALL {
        if cases.iter().any(|case| case.applies_to(Deployment { topology, ..with_tls })) {
            topologies.push(topology.name());
        }
    }
    if topologies.is_empty() {
        return "two different topologies".into();
    }
    let lacks_tls = !deployment.tls && cases.iter().all(|case| case.compiled.needs.only_with_tls);
    let tls = if lacks_tls { "--tls and " } else { "" };
    format!("{tls}--topology {}", topologies.join(" or "))
}

fn tag_expression(text: &str, all: &[Arc<Case>]) -> Result<TagOperation, Error> {
    // The parser recurses, and backtracks, on parentheses.
    const MAX_WORDS: usize = 500;
    const MAX_DEPTH: i32 = 10;
    let bad = |cause: String| Error::Usage(format!("bad --tags: {cause}"));
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let (mut words, mut depth) = (Vec::new(), 0);
    for word in spaced.split_whitespace() {
        depth += i32::from(word == "(") - i32::from(word == ")");
        if depth > MAX_DEPTH || words.len() == MAX_WORDS {
            return Err(bad(format!("the limit is {MAX_WORDS} words and {MAX_DEPTH} levels of parentheses")));
        }
        if ["(", ")", "and", "or", "not"].contains(&word) {
            words.push(word.to_owned());
            continue;
        }
        let tag = word.trim_start_matches('@');
        let known = || all.iter().flat_map(|case| &case.scenario.tags).map(String::as_str);
        // Excluding an unknown tag is harmless, but selecting one is probably a typo.
        if words.last().is_none_or(|last| last != "not") && !known().any(|own| own == tag) {
            return Err(bad(unknown("tag", tag, known().collect::<HashSet<_>>())));
        }
        words.push(format!("@{tag}"));
    }
    words
        .join(" ")
        .parse()
        .map_err(|_| bad("expected an expression such as \"@FLAT-5 or (@VAL-4 and not @strict)\"".into()))
}

/// The ids that a known-failures file names: one id or glob a line, with `#` starting a comment.
pub(crate) fn known_failures(path: &Path, registry: &Registry, all: &[Arc<Case>]) -> Result<HashSet<String>, Error> {
    let text = read_text(path).map_err(|problem| Error::Suite(vec![problem]))?;
    let (mut ids, mut problems) = (HashSet::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let entry = line.split('#').next().unwrap_or_default().trim();
        if entry.is_empty() || is_for_another_contract(entry, registry, all) {
            continue;
        }
        let matched = Pattern::new(entry).and_then(|pattern| {
            let matched: Vec<_> = all.iter().map(|case| case.id()).filter(|id| pattern.matches(id)).collect();
            if matched.is_empty() { Err(pattern.unmatched(all)) } else { Ok(matched) }
        });
        match matched {
            Ok(matched) => ids.extend(matched.into_iter().map(str::to_owned)),
            Err(cause) => problems.push(Problem::at(number, cause).in_file(&path.display().to_string()).to_string()),
        }
        // Finding the nearest id is slow, and a wrong file could have thousands of lines that match nothing.
        if problems.len() == 20 {
            break;
        }
    }
    if problems.is_empty() { Ok(ids) } else { Err(Error::Suite(problems)) }
}

/// An adapter for several contracts may have one list, while a run checks only one of the contracts.
fn is_for_another_contract(entry: &str, registry: &Registry, all: &[Arc<Case>]) -> bool {
    let contract = entry.split('/').next().and_then(|name| registry.named(name));
    contract.is_some_and(|contract| all.iter().all(|case| case.contract.name != contract.name))
}
