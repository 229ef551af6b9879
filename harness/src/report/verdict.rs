//! The last lines of a report: how many scenarios had each outcome, and the sentence that gives the verdict.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::data::ReportData;
use super::findings::Findings;
use super::outcome::Outcome;
use super::style::{BAD, GOOD, WARNING};
use crate::model::escape::{excerpt, printable};
use crate::model::wording::count;

/// `412 passed, 0 failed, 3 unsupported in 2.1 s`.
pub(crate) fn tally(report: &ReportData) -> String {
    let mut out = format!("{} passed, {} failed", report.count(Outcome::Passed), report.count(Outcome::Failed));
    for (number, one, many) in [
        (report.count(Outcome::Unsupported), "unsupported", "unsupported"),
        (report.count(Outcome::KnownFailure), "known failure", "known failures"),
        (report.count(Outcome::UnexpectedPass), "unexpected pass", "unexpected passes"),
        (report.count(Outcome::Error), "error", "errors"),
        (report.not_run, "not run", "not run"),
    ] {
        if number > 0 {
            let _ = write!(out, ", {}", count(number, one, many));
        }
    }
    format!("{out} in {:.1} s", report.duration.as_secs_f64())
}

/// One sentence that names the subject, the contracts and the server, in the colour of the exit status.
pub(crate) fn styled_verdict(report: &ReportData, exit_status: u8) -> String {
    let reservation = reservation(report);
    let style = match exit_status {
        0 if reservation.is_empty() => GOOD,
        1 => BAD,
        _ => WARNING,
    };
    let subject = excerpt(&report.subject.to_string(), 120);
    let mut sentence = format!("{subject} {} on {}", verdict_phrase(report, exit_status), report.server_in_words());
    sentence += known_failures_note(report);
    sentence += &reservation;
    if let Some(filtered) = report.filtered {
        let _ = write!(sentence, "; filtered to {} of {} scenarios", filtered.selected, filtered.of);
    }
    if report.is_check() {
        sentence += &not_judged_note(report);
        for reason in report.unjudged_rules() {
            let _ = write!(sentence, "; not judged: {}", printable(reason));
        }
    }
    format!("{style}{sentence}{style:#}")
}

/// A program can conform although it does harm under faults that it promises nothing for. Empty if it does none.
pub(super) fn reservation(report: &ReportData) -> String {
    match Findings::of(report).reservation() {
        Some(harm) if report.conforms() => format!(", but {harm} under some faults"),
        _ => String::new(),
    }
}

/// Such as `; 3 of 40 scenarios were unsupported: 2 in delivery/promises, 1 in delivery/stop`.
fn not_judged_note(report: &ReportData) -> String {
    const MAX_FEATURES: usize = 6;
    let mut by_feature = BTreeMap::new();
    let mut total = report.not_run;
    for result in &report.scenarios {
        if matches!(result.outcome, Outcome::Unsupported | Outcome::Error) {
            *by_feature.entry(feature_of(&result.id)).or_insert(0) += 1;
            total += 1;
        }
    }
    if total == 0 {
        return String::new();
    }
    let mut largest = Vec::from_iter(by_feature);
    largest.sort_by_key(|(_, number)| Reverse(*number));
    largest.truncate(MAX_FEATURES);

    let mut parts = Vec::new();
    let mut elsewhere = total - report.not_run;
    for (feature, number) in largest {
        parts.push(format!("{number} in {}", excerpt(feature, 60)));
        elsewhere -= number;
    }
    if elsewhere > 0 {
        parts.push(format!("{elsewhere} elsewhere"));
    }
    if report.not_run > 0 {
        parts.push(format!("{} not run", report.not_run));
    }
    let all = count(report.scenarios.len() + report.not_run, "scenario", "scenarios");
    let verb = if total == 1 { "was" } else { "were" };
    let outcome = if total == report.count(Outcome::Unsupported) { Outcome::Unsupported.label() } else { "not judged" };
    format!("; {total} of {all} {verb} {outcome}: {}", parts.join(", "))
}

/// The first two parts of an id, such as `delivery/stop`.
fn feature_of(id: &str) -> &str {
    match id.match_indices('/').nth(1) {
        Some((end, _)) => &id[..end],
        None => id,
    }
}

/// The verdict alone: `Does not conform to cdc`.
pub(super) fn headline(report: &ReportData) -> String {
    let mut headline = verdict_phrase(report, report.exit_status()) + known_failures_note(report);
    headline += &reservation(report);
    if let Some(filtered) = report.filtered {
        let _ = write!(headline, " (filtered to {} of {} scenarios)", filtered.selected, filtered.of);
    }
    headline[..1].make_ascii_uppercase();
    headline
}

fn verdict_phrase(report: &ReportData, exit_status: u8) -> String {
    if report.is_diff() {
        let is_partial = report.comparisons.iter().any(|stream| stream.not_verified > 0);
        let phrase = match exit_status {
            0 if is_partial => "the same, except for a trimmed start that is not verified",
            0 => "the same",
            1 => "different",
            _ => "could not be compared",
        };
        return phrase.into();
    }
    let verb = match exit_status {
        0 => "conforms to",
        1 => "does not conform to",
        _ => "could not be judged by",
    };
    let strict = if report.strict { " (strict)" } else { "" };
    format!("{verb} {}{strict}", report.contracts.join(", "))
}

fn known_failures_note(report: &ReportData) -> &'static str {
    if report.conforms() && report.count(Outcome::KnownFailure) > 0 { ", except for its known failures" } else { "" }
}
