//! Turns the comparisons into a `ReportData`. A stream has a result for each kind of difference in it, or else one result.

use super::file::FileNotes;
use super::ledger::{Ledger, Tally};
use super::route::{Moved, Target};
use super::side::Held;
use crate::model::escape::{excerpt, printable, shell_word, show};
use crate::model::redact::redact;
use crate::model::wording::count;
use crate::report::{Entries, Example, Outcome, ReportData, ScenarioResult, StreamComparison};

/// The last part of the id of the result about a wrong stream.
pub(super) const WRONG_STREAM: &str = "wrong-stream";
/// The same for entries that cannot be judged.
pub(super) const UNDECIDED: &str = "undecided";

pub(crate) struct Results {
    results: Vec<ScenarioResult>,
    pub(super) comparisons: Vec<StreamComparison>,
    /// How many changes of the file belong to streams that were not named.
    left_out: u64,
    /// Whether a file was compared under the default settings.
    has_assumed: bool,
    pub(crate) file: Option<FileNotes>,
}

pub(super) fn changes(number: u64) -> String {
    count(number as usize, "change", "changes")
}

fn name_of(key: &[u8]) -> String {
    redact(&show(key)).into_owned()
}

fn result(stream: &str, part: &str, title: String, outcome: Outcome, message: String) -> ScenarioResult {
    let id = if part.is_empty() { format!("diff/{stream}") } else { format!("diff/{stream}/{part}") };
    ScenarioResult::plain(id, title, stream.into(), outcome, message)
}

fn whole(stream: &str, outcome: Outcome, message: String) -> ScenarioResult {
    result(stream, "", format!("{stream} holds the expected changes"), outcome, message)
}

/// The result of a comparison that did not reach its end. It belongs to no stream.
pub(crate) fn incomplete(cause: String) -> ScenarioResult {
    let message = redact(&cause).into_owned();
    ScenarioResult::plain("diff".into(), "The comparison is complete".into(), String::new(), Outcome::Error, message)
}

impl Results {
    pub(super) fn new(left_out: u64, has_assumed: bool) -> Self {
        Self { results: Vec::new(), comparisons: Vec::new(), left_out, has_assumed, file: None }
    }

    pub(super) fn add_error(&mut self, key: &[u8], cause: String) {
        self.results.push(whole(&name_of(key), Outcome::Error, cause));
    }

    pub(super) fn add_skipped(&mut self, key: &[u8]) {
        let reason = "its first and last entries are not changes, and the file expects no change in it";
        self.results.push(whole(&name_of(key), Outcome::Unsupported, reason.into()));
    }

    pub(super) fn add(&mut self, key: &[u8], ledger: Ledger, target: &Target, held: &Held, is_file: bool) {
        let name = name_of(key);
        let known = self.results.len();
        let differing = ledger.tallies().into_iter().filter(|(_, tally)| tally.count > 0);
        self.results.extend(differing.map(|(kind, tally)| failure(&name, kind, tally)));
        let wrong: Vec<_> = target.moved.iter().filter(|moved| moved.is_wrong).map(describe_move).collect();
        if !wrong.is_empty() {
            let title = format!("{name} is the stream that the settings give to its entities");
            self.results.push(result(&name, WRONG_STREAM, title, Outcome::Failed, wrong.join("\n")));
        }
        if let Some((_, first)) = ledger.undecided.first.first() {
            let message = format!(
                "{} cannot be judged. The first is the {}",
                count(ledger.undecided.count as usize, "entry", "entries"),
                example_lines(first).join(": "),
            );
            let title = format!("Every entry of {name} can be judged");
            self.results.push(result(&name, UNDECIDED, title, Outcome::Error, message));
        }
        if self.results.len() == known {
            self.results.push(match ledger.same {
                0 => whole(&name, Outcome::Unsupported, "there is no change that both sides still hold".into()),
                same => result(&name, "", format!("{name}: {} the same", are(same)), Outcome::Passed, String::new()),
            });
        }
        let trimmed = trimmed(&ledger);
        if let Some(message) = &trimmed {
            let title = format!("The start of {name} is the same");
            self.results.push(result(&name, "trimmed", title, Outcome::Unsupported, message.clone()));
        }
        let examples = ledger.tallies().into_iter().flat_map(|(_, tally)| &tally.first).chain(&ledger.undecided.first);
        self.comparisons.push(StreamComparison {
            stream: name,
            same: ledger.same,
            missing: ledger.missing.count,
            extra: ledger.extra.count,
            changed: ledger.changed.count,
            out_of_order: ledger.out_of_order.count,
            undecided: ledger.undecided.count,
            not_verified: ledger.expected_not_verified + ledger.actual_not_verified,
            repeats: ledger.repeats,
            examples: examples.map(|(_, example)| example.clone()).collect(),
            notes: hints(&ledger).chain(trimmed).chain(notes(&ledger, target, held, is_file)).collect(),
            changed_parts: ledger.changed_parts.iter().map(|(name, part)| (name.clone(), part.count)).collect(),
        });
    }

    pub(crate) fn add_to(mut self, report: &mut ReportData) {
        self.results.sort_by(|one, other| one.location.cmp(&other.location));
        self.comparisons.sort_by(|one, other| one.stream.cmp(&other.stream));
        if self.left_out > 0 {
            report.warnings.push(format!("left out: {} of streams that were not named", changes(self.left_out)));
        }
        // What the other settings change: a sentinel, Base64, and no markers.
        let is_marker = |example: &Example| example.kind == "missing" && example.change.starts_with("truncate");
        let is_common = |stream: &StreamComparison| stream.changed > 1 || stream.examples.iter().any(is_marker);
        if self.has_assumed && self.comparisons.iter().any(is_common) {
            report.warnings.push("the default settings were assumed; if the sink has others, give --config".into());
        }
        for stream in &self.comparisons {
            report.warnings.extend(stream.notes.iter().map(|note| format!("{}: {note}", stream.stream)));
        }
        report.scenarios = self.results;
        report.comparisons = self.comparisons;
    }
}

fn are(number: u64) -> String {
    count(number as usize, "change is", "changes are")
}

fn describe_move(moved: &Moved) -> String {
    format!("it holds {}, which is expected in {}", excerpt(&moved.entity, 80), name_of(&moved.from))
}

/// The change and its places, and then what is wrong with it.
pub(super) fn example_lines(example: &Example) -> Vec<String> {
    let mut places = Vec::new();
    match &example.expected_at {
        Some(place) if place.starts_with("change") => places.push(place.clone()),
        Some(place) => places.push(format!("expected {place}")),
        None => {}
    }
    if let Some(id) = &example.actual_at {
        places.push(format!("entry {id}"));
    }
    let mut lines = vec![format!("{} ({})", example.change, places.join(", "))];
    for value in &example.values {
        lines.push(format!("{}: expected {}, found {}", value.part, value.expected, value.actual));
    }
    lines.extend(example.detail.clone());
    lines
}

fn failure(stream: &str, kind: &str, tally: &Tally) -> ScenarioResult {
    let mut lines = vec![format!("{} {kind}", tally.count)];
    for (_, example) in &tally.first {
        for (index, line) in example_lines(example).iter().take(3).enumerate() {
            let indent = if index == 0 { "" } else { "  " };
            lines.push(format!("{indent}{line}"));
        }
    }
    let more = tally.count - tally.first.len() as u64;
    if more > 0 {
        lines.push(format!("and {more} more"));
    }
    let first_ids = tally.first.iter().filter_map(|(_, example)| example.actual_at.clone()).collect();
    let title = format!("No change of {stream} is {kind}");
    ScenarioResult {
        entries: Some(Entries { stream: stream.into(), count: tally.count, first_ids }),
        ..result(stream, &kind.replace(' ', "-"), title, Outcome::Failed, lines.join("\n"))
    }
}

fn trimmed(ledger: &Ledger) -> Option<String> {
    let sides =
        [(ledger.expected_not_verified, "its start"), (ledger.actual_not_verified, "the start of the expected stream")];
    let texts = sides
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, start)| format!("{start} was trimmed away, so {} not verified", are(number)));
    texts.reduce(|one, other| format!("{one}; {other}"))
}

/// Names `--ignore` for a part in which all the changed entries differ, if most entries are changed.
fn hints(ledger: &Ledger) -> impl Iterator<Item = String> {
    let changed = ledger.changed.count;
    let which = if ledger.same == 0 { "every entry" } else { "every changed entry" };
    let parts =
        ledger.changed_parts.iter().filter(move |(_, part)| part.count == changed && changed > ledger.same.max(1));
    parts.filter_map(move |(name, part)| {
        let path = printable(&shell_word(part.path.as_ref()?)).into_owned();
        Some(format!("{which} differs in {name}; if that is expected, as for a timestamp, give --ignore {path}"))
    })
}

fn notes(ledger: &Ledger, target: &Target, held: &Held, is_file: bool) -> Vec<String> {
    let Ledger { missing, extra, .. } = ledger;
    let mut notes = Vec::new();
    if !held.exists && missing.count > 0 {
        notes.push("there is no such stream".into());
    } else if target.sources.is_empty() && extra.count > 0 {
        notes.push("the expected side has nothing for this stream; to leave it out, name the others".into());
    } else {
        if missing.at_end > 0 {
            notes.push(format!("{} missing at the end: the sink may be behind", are(missing.at_end)));
        }
        if extra.at_end > 0 {
            let cause = if is_file { "the file may end before the stream" } else { "the expected side may be behind" };
            notes.push(format!("{} extra at the end: {cause}", are(extra.at_end)));
        }
        if held.hides_trimming && held.trimmed.at_most == 0 && missing.count > missing.at_end {
            notes.push(
                "Redis before 7 does not say whether a stream was trimmed; if the sink trims, give --config".into(),
            );
        }
    }
    if ledger.resent > 0 {
        let resent = are(ledger.resent);
        notes.push(format!("{resent} in the file again, as after a restart of the capture, and counted once"));
    }
    if ledger.is_partitioned {
        notes.push("its changes come from several partitions, so only the order within each is judged".into());
    }
    let allowed = target.moved.iter().filter(|moved| !moved.is_wrong);
    notes.extend(
        allowed.map(|moved| format!("{}; this is right only if the sink's settings say so", describe_move(moved))),
    );
    notes.extend(ledger.remarks.iter().map(|(remark, first)| {
        let entries = count(first.count as usize, "entry", "entries");
        format!("{entries} {} (first: {}, in {})", remark.text(), first.part, first.place)
    }));
    notes.extend(ledger.interleaved.map(|place| {
        format!(
            "its entities are interleaved in another order, first at {place}; only each entity's own order is judged"
        )
    }));
    notes
}
