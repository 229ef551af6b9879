//! The summary that `audit` prints.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::model::escape::printable;
use crate::model::wording::count;
use crate::report::text::{BAD, GOOD, STRONG, WARNING};
use crate::report::{Outcome, ScenarioResult, StreamSummary};

/// How many streams of each kind are shown.
const SHOWN: usize = 20;
const LIMIT: &str =
    "audit judges the form of entries only. To find a lost, changed or reordered change, use `sinkcheck diff`.\n";

pub(super) fn entries(number: u64) -> String {
    count(number as usize, "entry", "entries")
}

fn streams(number: usize) -> String {
    count(number, "stream", "streams")
}

/// The kind of a stream's result. The summary shows the first few of each kind, so that no kind hides another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Faulty,
    NotJudged,
    Noted,
    Clean,
    Skipped,
}

impl Kind {
    fn label(self) -> &'static str {
        match self {
            Self::Faulty => "with faulty entries",
            Self::NotJudged => "not judged",
            Self::Noted => "with notes, and no rule broken",
            Self::Clean => "with no rule broken",
            Self::Skipped => "skipped",
        }
    }
}

/// The audit for a terminal. It carries colour codes, which the output stream strips where they are not wanted.
#[derive(Default)]
pub(super) struct Summary {
    shown: String,
    limit: usize,
    kinds: BTreeMap<Kind, usize>,
    /// For each broken rule, the number of entries and of streams.
    rules: BTreeMap<String, (u64, usize)>,
    entries: u64,
    faulty: u64,
    /// How many streams gave entries, and how many were not read to their end.
    streams: usize,
    unread: usize,
}

impl Summary {
    pub(super) fn new(named: usize) -> Self {
        Self { limit: SHOWN.max(named), ..Self::default() }
    }

    /// Counts one stream, which has at least one result. Returns true if the summary also shows it.
    pub(super) fn add(&mut self, results: &[ScenarioResult], about: Option<&StreamSummary>) -> bool {
        let (read, faulty) = about.map_or((0, 0), |about| (about.entries, about.faulty));
        (self.entries, self.faulty) = (self.entries + read, self.faulty + faulty);
        self.streams += usize::from(about.is_some());
        self.unread += usize::from(results[0].outcome == Outcome::Error);
        let mut kind = match results[0].outcome {
            Outcome::Passed if about.is_some_and(|about| !about.notes.is_empty()) => Kind::Noted,
            Outcome::Passed => Kind::Clean,
            Outcome::Unsupported => Kind::Skipped,
            _ => Kind::NotJudged,
        };
        for (rule, entries) in
            results.iter().filter_map(|result| result.broken_rule.clone().zip(result.entries.as_ref()))
        {
            let total = self.rules.entry(rule).or_default();
            (*total, kind) = ((total.0 + entries.count, total.1 + 1), Kind::Faulty);
        }
        let number = self.kinds.entry(kind).or_default();
        *number += 1;
        if *number <= self.limit {
            describe(&mut self.shown, results, about);
        }
        *number <= self.limit
    }

    pub(super) fn text(&self, status: u8) -> String {
        let mut out = self.shown.clone();
        let hidden: Vec<_> = self.kinds.iter().filter(|(_, number)| **number > self.limit).collect();
        if !hidden.is_empty() {
            out.push_str("not shown here, but listed by --report:\n");
            for (kind, number) in hidden {
                let _ = writeln!(out, "  {} {}", streams(number - self.limit), kind.label());
            }
            for (rule, (count, number)) in &self.rules {
                let _ = writeln!(out, "in all, {rule} is broken by {} in {}", entries(*count), streams(*number));
            }
            out.push('\n');
        }
        let style = [GOOD, BAD, WARNING][usize::from(status)];
        if self.streams > 0 {
            out.push_str(LIMIT);
        }
        format!("{out}{style}{}{style:#}\n", self.verdict(status))
    }

    fn verdict(&self, status: u8) -> String {
        let mut scope = format!("{} in {}", entries(self.entries), streams(self.streams));
        let skipped = self.kinds.get(&Kind::Skipped).copied().unwrap_or(0);
        for (number, kind) in [(skipped, Kind::Skipped), (self.unread, Kind::NotJudged)] {
            if number > 0 {
                let _ = write!(scope, ", {} {}", streams(number), kind.label());
            }
        }
        match status {
            0 => format!("conforms to cdc: {scope}"),
            1 => format!("does not conform to cdc: {} faulty of {scope}", self.faulty),
            _ if self.unread > 0 => format!("could not judge: {scope}"),
            _ => "could not judge: no stream of this database holds entries of the cdc contract".into(),
        }
    }
}

fn describe(out: &mut String, results: &[ScenarioResult], about: Option<&StreamSummary>) {
    let (first, (read, faulty)) = (&results[0], about.map_or((0, 0), |about| (about.entries, about.faulty)));
    let state = match first.outcome {
        Outcome::Passed => format!("{}, {GOOD}no rule broken{GOOD:#}", entries(read)),
        Outcome::Failed => format!("{}, {BAD}{faulty} faulty{BAD:#}", entries(read)),
        Outcome::Unsupported => format!("{WARNING}skipped{WARNING:#}: {}", first.message),
        _ => format!("{WARNING}could not be judged{WARNING:#}: {}", printable(&first.message)),
    };
    let _ = writeln!(out, "{STRONG}{}{STRONG:#}: {state}", first.location);
    for (label, text) in about.iter().flat_map(|about| &about.lines) {
        let _ = writeln!(out, "  {label:10}  {text}");
    }
    for result in results.iter().filter(|result| result.outcome == Outcome::Failed) {
        let mut lines = result.message.lines();
        let _ = writeln!(out, "\n  {BAD}{}{BAD:#}", lines.next().unwrap_or_default());
        out.extend(lines.map(|line| format!("    {line}\n")));
        out.extend(result.quoted_rules.iter().map(|rule| format!("    {}: {}\n", rule.id, rule.text)));
    }
    out.push('\n');
}
