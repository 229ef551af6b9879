//! The summary that `diff` prints. It fits a screen, whatever the number of differences and streams.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::results::{UNDECIDED, WRONG_STREAM, changes, example_lines};
use crate::model::escape::{excerpt, printable};
use crate::model::wording::count;
use crate::report::text::{BAD, GOOD, STRONG, WARNING};
use crate::report::{Outcome, ReportData, ScenarioResult, StreamComparison};

/// How many of each are shown.
const STREAMS: usize = 8;
const EXAMPLES: usize = 3;
const NOTES: usize = 5;
const PARTS: usize = 3;

const KINDS: [&str; 4] = ["missing", "extra", "changed", "out of order"];

fn differences(stream: &StreamComparison) -> [u64; 4] {
    [stream.missing, stream.extra, stream.changed, stream.out_of_order]
}

/// The text for a terminal. It carries colour codes, which the output stream strips where they are not wanted.
pub(crate) fn summary(report: &ReportData) -> String {
    let mut out = streams(report);
    (0..KINDS.len()).for_each(|kind| examples(&mut out, &report.comparisons, kind));
    let wrong =
        report.scenarios.iter().filter(|result| result.outcome == Outcome::Failed && result.id.ends_with(WRONG_STREAM));
    let wrong = wrong.flat_map(|result| result.message.lines().map(|line| format!("{}: {line}", result.location)));
    let wrong: Vec<_> = wrong.map(|line| format!("{BAD}in the wrong stream{BAD:#}: {line}")).collect();
    let notes = report.warnings.iter().map(|note| format!("{WARNING}note{WARNING:#}: {}", excerpt(note, 240)));
    let notes = [list(wrong.iter().cloned(), EXAMPLES, "entities"), list(notes, NOTES, "notes")].concat();
    let status = report.exit_status();
    let style = [GOOD, BAD, WARNING][usize::from(status)];
    let gap = if out.is_empty() { "" } else { "\n" };
    format!("{out}{gap}{notes}{style}{}{style:#}\n", verdict(report, wrong.len()))
}

fn list(lines: impl ExactSizeIterator<Item = String>, limit: usize, things: &str) -> String {
    let shown = if lines.len() > limit + 1 { limit } else { lines.len() };
    let more =
        (lines.len() > shown).then(|| format!("and {} more {things}, which --report lists", lines.len() - shown));
    lines.take(shown).chain(more).map(|line| line + "\n").collect()
}

/// A line for each stream, the worst first.
fn streams(report: &ReportData) -> String {
    let line = |name: &str, text: String| format!("{STRONG}{}{STRONG:#}: {text}", excerpt(name, 80));
    let errors =
        report.scenarios.iter().filter(|result| result.outcome == Outcome::Error && !result.location.is_empty());
    let errors = errors.map(|result| {
        let what = if is_undecided(result) { UNDECIDED } else { "could not be compared" };
        line(&result.location, format!("{WARNING}{what}{WARNING:#}: {}", printable(&result.message)))
    });
    let mut compared: Vec<_> = report.comparisons.iter().collect();
    compared.sort_by_key(|stream| differences(stream) == [0; 4]);
    let compared = compared.into_iter().map(|stream| {
        let mut parts: Vec<_> = counts(differences(stream)).map(|text| format!("{BAD}{text}{BAD:#}")).collect();
        parts.push(format!("{} the same", stream.same));
        parts.extend((stream.not_verified > 0).then(|| format!("{} not verified", stream.not_verified)));
        parts.extend(
            (stream.repeats > 0).then(|| count(stream.repeats as usize, "repeat of a retry", "repeats of a retry")),
        );
        line(&stream.stream, parts.join(", "))
    });
    list(errors.chain(compared).collect::<Vec<_>>().into_iter(), STREAMS, "streams")
}

fn is_undecided(result: &ScenarioResult) -> bool {
    result.id.strip_suffix(UNDECIDED).is_some_and(|rest| rest == format!("diff/{}/", result.location))
}

fn counts(numbers: [u64; 4]) -> impl Iterator<Item = String> {
    numbers.into_iter().zip(KINDS).filter(|(number, _)| *number > 0).map(|(number, kind)| format!("{number} {kind}"))
}

fn examples(out: &mut String, streams: &[StreamComparison], kind: usize) {
    let total: u64 = streams.iter().map(|stream| differences(stream)[kind]).sum();
    if total == 0 {
        return;
    }
    let parts =
        if KINDS[kind] == "changed" && total > EXAMPLES as u64 { changed_parts(streams) } else { String::new() };
    let first = if total > EXAMPLES as u64 { "; the first are" } else { "" };
    let _ = writeln!(out, "\n{BAD}{total} {}{BAD:#}{parts}{first}:", KINDS[kind]);
    // One of each stream, before a second of any.
    let mut all: Vec<_> = streams
        .iter()
        .flat_map(|stream| stream.examples.iter().filter(|own| own.kind == KINDS[kind]).enumerate())
        .collect();
    all.sort_by_key(|(rank, _)| *rank);
    for (_, example) in all.into_iter().take(EXAMPLES) {
        let mut lines = example_lines(example).into_iter();
        let _ = writeln!(out, "  {}", lines.next().unwrap_or_default());
        // A few differences are shown in full.
        let shown = if total > EXAMPLES as u64 { 1 } else { PARTS };
        let details: Vec<_> = lines.by_ref().take(shown).collect();
        let more = if lines.next().is_some() { "; and more" } else { "" };
        if !details.is_empty() {
            let _ = writeln!(out, "    {}{more}", details.join("\n    "));
        }
    }
}

/// The parts that are changed most often, such as ` (price in 900, note in 2)`.
fn changed_parts(streams: &[StreamComparison]) -> String {
    let mut totals = BTreeMap::<&str, u64>::new();
    for (part, number) in streams.iter().flat_map(|stream| &stream.changed_parts) {
        *totals.entry(part).or_default() += number;
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    let named = totals.iter().take(PARTS).map(|(part, number)| format!("{part} in {number}"));
    format!(" ({})", named.chain((totals.len() > PARTS).then(|| "...".into())).collect::<Vec<_>>().join(", "))
}

fn verdict(report: &ReportData, in_wrong_stream: usize) -> String {
    let sum = |number: &dyn Fn(&StreamComparison) -> u64| report.comparisons.iter().map(number).sum::<u64>();
    let streams = |number| count(number, "stream", "streams");
    let errors = || report.scenarios.iter().filter(|result| result.outcome == Outcome::Error);
    let stopped = errors().find(|result| result.location.is_empty()).map(|result| printable(&result.message));
    let (same, not_verified) = (sum(&|stream| stream.same), sum(&|stream| stream.not_verified));
    let undecided = sum(&|stream| stream.undecided);
    let unread = errors().filter(|result| !result.location.is_empty() && !is_undecided(result)).count();
    let is_compared = |name: &String| report.comparisons.binary_search_by(|stream| stream.stream.cmp(name)).is_ok();
    let skipped =
        report.scenarios.iter().filter(|own| own.outcome == Outcome::Unsupported && !is_compared(&own.location));

    let scope = format!("{} in {}", changes(same), streams(report.comparisons.len()));
    let mut parts = vec![match report.exit_status() {
        0 => format!("the same: {scope}"),
        1 => {
            let mut found: Vec<_> = counts([0, 1, 2, 3].map(|kind| sum(&|stream| differences(stream)[kind]))).collect();
            found.extend(
                (in_wrong_stream > 0).then(|| count(in_wrong_stream, "entity", "entities") + " in the wrong stream"),
            );
            format!("different: {}; {same} the same", found.join(", "))
        }
        _ if unread > 0 || stopped.is_some() => "could not compare".into(),
        _ if undecided > 0 => format!("no difference is certain: {same} the same"),
        _ => "could not compare: there is no change that both sides hold".into(),
    }];
    parts.extend((undecided > 0).then(|| format!("{undecided} undecided")));
    parts.extend((not_verified > 0).then(|| format!("{not_verified} trimmed away and not verified")));
    parts.extend((unread > 0).then(|| format!("{} not read", streams(unread))));
    parts.extend(
        Some(skipped.count())
            .filter(|number| *number > 0)
            .map(|number| format!("{} of another format skipped", streams(number))),
    );
    parts.extend(stopped.map(String::from));
    parts.join("; ").replacen("could not compare; ", "could not compare: ", 1)
}
