//! Finding the present date or time on a drafted page, in a form that `<now>` cannot stand for. Two runs a second apart
//! agree on such a value, so the page would pass today and fail later.
//!
//! The present is written in every common way, and each text is searched for it. A find does not count if the
//! scenario's own input explains it.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::{Captures, Regex};

use super::clock::{Clock, DAY_MS, Form, HOUR_MS, LOCAL_OFFSET_MS, times_in};
use super::page::Page;
use super::pattern::{Pattern, Piece};
use crate::model::escape::excerpt;

/// Dates as words and numbers, with any signs between them. The year alone finds most dates; the longer forms are for a
/// scenario that sends a time of this year.
#[rustfmt::skip]
const DATES: &[&str] = &[
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%y %m %d", "%d %m %y", "%m %d %y", "%b %d", "%d %b", "%B %d", "%d %B",
    "%Y %m", "%m %Y", "%b %Y", "%B %Y", "%Y %b", "%b %y", "%Y %j", "%G w %V", "%G %V", "%Y",
    "%Y%m%d", "%d%m%Y", "%m%d%Y", "%y%m%d", "%d%m%y", "%m%d%y", "%Y%j", "%Y%m", "%G%V",
];
/// A small number counts only after its name, as in `hour=9` or `{"day": 2}`, or before `am` and `pm`.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "year %y", "month %m", "week %V", "day %d", "day %j", "dayofmonth %d", "dayofyear %j", "weekday %u", "weekday %w",
    "hour %H", "hr %H", "hh %H", "minute %M", "%I %p",
];
/// These count only with exactly these signs. `<date>` stands for a `<now>` that is a date.
#[rustfmt::skip]
const TIMES: &[&str] = &[
    "%H:%M", "%-H:%M", "%I:%M", "%-I:%M", "%H:00", "%Hh%M", "%H-%M-<any>", "%H.%M.<any>", "%m/%d", "%d/%m", "%m-%d",
    "<date>t%H", "<date> %H", "<date>/%H", "<date>-%H", "<date>_%H", "<date>.%H", "<date>:%H", "%A", "%B", "%a", "%b",
];
const MINUTE_MS: u64 = 60_000;
/// The offsets of the time zones in which a date starts first and last.
const FARTHEST_OFFSETS_MS: [i64; 2] = [14 * HOUR_MS as i64, -12 * HOUR_MS as i64];

/// The error names the first value that holds the present.
pub(super) fn refuse(page: &Page, clock: &Clock) -> Result<(), String> {
    let present = Present::new(clock);
    for key in &page.keys {
        present.check(&key.name, "", &format!("the name of a {}", key.kind))?;
        for item in &key.items {
            if let Some(id) = &item.id {
                present.check(id, "", &format!("an id in {}", key.title()))?;
            }
            for (name, value) in &item.fields {
                present.check(name, "", &format!("a field's name or a score in {}", key.title()))?;
                let place = format!("the field {} of {}", excerpt(&name.word(), 80), key.title());
                present.check(value, &name.word(), &place)?;
            }
        }
    }
    Ok(())
}

/// The ways to write the present that the scenario's input does not explain.
struct Present {
    now_ms: u64,
    /// As [`words`] writes them.
    in_words: Vec<String>,
    exact: Vec<String>,
    years: Vec<String>,
    input_words: String,
    input_times: Vec<u64>,
}

impl Present {
    fn new(clock: &Clock) -> Self {
        let input = clock.input().to_lowercase();
        let input_words = words(&input);
        let input_times = times_in(clock.input());
        let usual_offsets = [0, LOCAL_OFFSET_MS];
        let all_offsets = [usual_offsets, FARTHEST_OFFSETS_MS].concat();
        let mut in_words = Vec::new();
        for format in DATES {
            in_words.extend(unexplained(format, &all_offsets, clock, &input_times).iter().map(|date| words(date)));
        }
        for format in PARTS {
            // If the scenario has a column of this name, the number is that column's.
            if !contains(&input_words, format.split(' ').next().unwrap_or_default()) {
                in_words
                    .extend(unexplained(format, &usual_offsets, clock, &input_times).iter().map(|part| words(part)));
            }
        }
        in_words.retain(|form| !contains(&input_words, form));
        let times = TIMES.iter().flat_map(|format| unexplained(format, &usual_offsets, clock, &input_times));
        let exact = times.filter(|form| !contains(&input, form)).collect();
        let years = written("%Y", &all_offsets, &clock.ends());
        Self { years, now_ms: clock.ends()[2], in_words, exact, input_words, input_times }
    }

    /// `name` is that of the field or member that holds the value.
    fn check(&self, value: &Pattern, name: &str, place: &str) -> Result<(), String> {
        let pieces = match value {
            Pattern::Text(pieces) => &pieces[..],
            Pattern::Literal(piece) => std::slice::from_ref(piece),
            Pattern::Array(elements) if elements.iter().all(|it| matches!(it, Pattern::Literal(_))) => {
                // Some JSON libraries write a date as `[2027, 1, 2]`.
                return self.check(&Pattern::text(value.json(None).as_bytes()), name, place);
            }
            Pattern::Array(elements) => return elements.iter().try_for_each(|it| self.check(it, name, place)),
            Pattern::Object(members) => {
                for (name, value) in members {
                    self.check(&Pattern::text(name.as_bytes()), "", place)?;
                    self.check(value, name, place)?;
                }
                return Ok(());
            }
        };
        if !self.is_in(&self.without_other_years(&searchable(pieces)), &name.to_lowercase()) {
            return Ok(());
        }
        Err(format!(
            "{place} holds {}, which has the present date or time in a form that <now> cannot stand for, so its page \
             would fail later; write this page by hand, with <any> for the part that changes",
            excerpt(&value.quoted(), 100)
        ))
    }

    /// A date of another year, such as `1 Jan 1970 00:00`, may share its day or its time with the present.
    fn without_other_years(&self, text: &str) -> String {
        static DATE: LazyLock<Regex> = LazyLock::new(|| {
            let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
            let year = "(?:19|20)[0-9]{2}";
            let dates = [
                format!(r"{year}[-/.]\d\d?[-/.]\d\d?"),
                format!(r"\d\d?[-/. ](?:\d\d?|{month})[-/. ]{year}"),
                format!(r"{month} \d\d?,? {year}"),
            ];
            let pattern = format!(r"\b(?:[a-z]+day,? )?(?:{})(?:[t ]\d\d:\d\d(?::\d\d)?|\b)", dates.join("|"));
            Regex::new(&pattern).expect("a valid pattern")
        });
        let kept = DATE.replace_all(text, |date: &Captures<'_>| {
            if self.years.iter().any(|year| date[0].contains(year)) { date[0].to_owned() } else { "<any>".to_owned() }
        });
        kept.into_owned()
    }

    fn is_in(&self, text: &str, name: &str) -> bool {
        let text_words = words(text);
        let named_words = format!("{} {text_words}", words(name).rsplit(' ').next().unwrap_or_default());
        let has_exact = self.exact.iter().any(|form| {
            // Three letters, such as `may` or `dec`, are too common in other text.
            if form.len() <= 3 { text == form } else { contains(text, form) }
        });
        has_exact
            || self.in_words.iter().any(|form| {
                let is_named = form.starts_with(char::is_alphabetic);
                contains(if is_named { &named_words } else { &text_words }, form)
            })
            || text_words.split(' ').any(|word| self.counts_from_1970(word))
    }

    /// Whether a number is the present as minutes, hours or days since 1970, or the start of the present minute, hour,
    /// day, week or month as seconds or a finer unit.
    fn counts_from_1970(&self, word: &str) -> bool {
        let Ok(number) = word.parse::<u64>() else { return false };
        let counts = [MINUTE_MS, 5 * MINUTE_MS, 15 * MINUTE_MS, HOUR_MS, DAY_MS];
        let is_count = counts.into_iter().any(|unit| self.is_near(number.saturating_mul(unit), unit + 6 * HOUR_MS));
        let starts = [number.saturating_mul(1000), number, number / 1000, number / 1_000_000];
        let is_start = starts.into_iter().any(|ms| ms % MINUTE_MS == 0 && self.is_near(ms, 32 * DAY_MS));
        (is_count || is_start) && !contains(&self.input_words, word)
    }

    /// Whether a time is this close to the present, and closer than to any time of the input.
    fn is_near(&self, ms: u64, limit: u64) -> bool {
        let distance = ms.abs_diff(self.now_ms);
        distance <= limit && self.input_times.iter().all(|input| ms.abs_diff(*input) > distance)
    }
}

/// The present in one format, without the texts that a time of the input gives too.
fn unexplained(format: &str, offsets_ms: &[i64], clock: &Clock, input_times: &[u64]) -> Vec<String> {
    let explained = written(format, offsets_ms, input_times);
    let mut present = written(format, offsets_ms, &clock.ends());
    present.retain(|text| !explained.contains(text));
    present
}

fn written(format: &str, offsets_ms: &[i64], times: &[u64]) -> Vec<String> {
    let shifted = times.iter().flat_map(|ms| offsets_ms.iter().map(move |offset| *ms as i64 + offset));
    let instants = shifted.filter_map(|ms| Timestamp::from_millisecond(ms).ok());
    let mut texts: Vec<_> = instants.map(|instant| instant.strftime(format).to_string().to_lowercase()).collect();
    texts.sort();
    texts.dedup();
    texts
}

/// In lower case, and without the hashes, UUIDs and zone offsets, whose digits would match by chance.
fn searchable(pieces: &[Piece]) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        Regex::new(&format!(r"{uuid}|[0-9a-f]{{24,}}|\+[0-9]{{2}}:[0-9]{{2}}")).expect("a valid pattern")
    });
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Exact(bytes) => text += &String::from_utf8_lossy(bytes).to_lowercase(),
            Piece::Now(Some(Form::AnyDate | Form::Date | Form::DateDigits)) => text += "<date>",
            Piece::Now(_) => text += "<now>",
            Piece::Any => text += "<any>",
        }
    }
    NOISE.replace_all(&text, "<any>").into_owned()
}

/// The runs of letters and of digits, with one space between them. `02` is written `2`.
fn words(text: &str) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("[a-z]+|[0-9]+").expect("a valid pattern"));
    let all = WORD.find_iter(text).map(|word| word.as_str());
    let all = all.map(|word| word.strip_prefix('0').filter(|rest| rest.len() == 1).unwrap_or(word));
    Vec::from_iter(all).join(" ")
}

/// Whether `part` is in the text, and is not a piece of a longer word or number. A finer unit may follow a whole date,
/// as the minutes do in `202701020930`.
fn contains(text: &str, part: &str) -> bool {
    let may_go_on = part.starts_with("<date>") || (part.len() >= 6 && part.bytes().all(|byte| byte.is_ascii_digit()));
    text.match_indices(part).any(|(at, _)| {
        let starts_inside = is_same_word(text[..at].chars().next_back(), part.chars().next());
        let ends_inside = is_same_word(part.chars().next_back(), text[at + part.len()..].chars().next());
        !starts_inside && (may_go_on || !ends_inside)
    })
}

fn is_same_word(first: Option<char>, second: Option<char>) -> bool {
    let Some((first, second)) = first.zip(second) else { return false };
    (first.is_ascii_digit() && second.is_ascii_digit()) || (first.is_alphabetic() && second.is_alphabetic())
}
