//! Finding readings of the sink's clock in a text.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use jiff::tz::Offset;
use jiff::{Timestamp, civil};
use regex::bytes::Regex;

use crate::contract::shared::clock::Window;

pub(super) const HOUR_MS: u64 = 3_600_000;
pub(super) const DAY_MS: u64 = 24 * HOUR_MS;
/// An adapter runs in the time zone Asia/Kolkata.
pub(super) const LOCAL_OFFSET_MS: i64 = 19_800_000;

/// How a time is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
    Iso,
    IsoWithoutOffset,
    IsoLocal,
    /// For most of the day UTC and local time have one date, so a run cannot tell which the sink means.
    AnyDate,
    Date,
    Http,
    DateDigits,
    HourDigits,
    HourDigitsLocal,
}

impl Form {
    pub(super) const NAMES: [(Self, &str); 13] = [
        (Self::Seconds, "seconds"),
        (Self::Milliseconds, "milliseconds"),
        (Self::Microseconds, "microseconds"),
        (Self::Nanoseconds, "nanoseconds"),
        (Self::Iso, "ISO-8601"),
        (Self::IsoWithoutOffset, "ISO-8601 in UTC with no offset"),
        (Self::IsoLocal, "ISO-8601 in local time with no offset"),
        (Self::AnyDate, "a date in UTC or local time"),
        (Self::Date, "a date in UTC"),
        (Self::Http, "an HTTP date"),
        (Self::DateDigits, "YYYYMMDD in UTC or local time"),
        (Self::HourDigits, "YYYYMMDDhh in UTC"),
        (Self::HourDigitsLocal, "YYYYMMDDhh in local time"),
    ];

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

/// A part of a text that can be read as a time.
pub(super) struct Reading {
    pub(super) at: Range<usize>,
    pub(super) form: Form,
    ms: u64,
    /// How many milliseconds its last digit stands for.
    step: u64,
}

/// Our clock at the start of a scenario and at a check, and the times that the scenario itself sends.
pub(super) struct Clock {
    first_ms: u64,
    last_ms: u64,
    skew: Duration,
    constants: HashSet<u64>,
    input: String,
}

impl Clock {
    pub(super) fn new(first_ms: u64, last_ms: u64, skew: Duration, input: &str) -> Self {
        let mut constants = HashSet::new();
        for ms in times_in(input) {
            constants.extend([ms, ms - ms % 1000, ms - ms % HOUR_MS, ms - ms % DAY_MS]);
            let local = ms + LOCAL_OFFSET_MS as u64;
            for step in [HOUR_MS, DAY_MS] {
                constants.insert((local - local % step).saturating_sub(LOCAL_OFFSET_MS as u64));
            }
        }
        Self { first_ms, last_ms, skew, constants, input: input.to_owned() }
    }

    /// The times that the sink's clock may have shown first and last.
    pub(super) fn ends(&self) -> [u64; 4] {
        let skew = self.skew.as_millis() as u64;
        [self.first_ms.saturating_sub(skew), self.first_ms, self.last_ms, self.last_ms + skew]
    }

    /// What the scenario sends, as JSON.
    pub(super) fn input(&self) -> &str {
        &self.input
    }

    /// The parts of a text that show the time of this scenario. A part is listed once for each form that fits.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Reading> {
        let mut found = readings(text);
        found.retain(|reading| {
            // Whole seconds may be rounded up.
            let last = self.last_ms + if reading.step == 1000 { 500 } else { 0 };
            Window::new(self.first_ms.saturating_sub(reading.step - 1), last, self.skew).contains(reading.ms)
        });
        found
    }

    /// Whether the scenario's input holds this time, so that the sink need not have read a clock.
    pub(super) fn is_constant(&self, reading: &Reading) -> bool {
        self.constants.contains(&reading.ms)
    }
}

/// Every time that a text may hold, in epoch milliseconds.
pub(super) fn times_in(text: &str) -> Vec<u64> {
    readings(text.as_bytes()).into_iter().map(|reading| reading.ms).collect()
}

fn readings(text: &[u8]) -> Vec<Reading> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?";
        let offset = r"(?:Z|[+-]\d\d(?::?\d\d)?\b)?";
        let iso = format!(r"\d{{4}}-\d\d-\d\d(?:[T ]{time}{offset})?|\d{{8}}T\d{{6}}(?:\.\d{{1,9}})?{offset}");
        let http = r"[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|UTC?|[+-]\d{4})";
        Regex::new(&format!(r"(?-u){http}|{iso}|\d+(?:\.\d+)?")).expect("a valid pattern")
    });
    let mut all = Vec::new();
    for found in TIME.find_iter(text).filter(|found| found.len() >= 8) {
        let times = interpret(str::from_utf8(found.as_bytes()).unwrap_or_default()).unwrap_or_default();
        all.extend(times.into_iter().filter_map(|(form, ms, step)| {
            Some(Reading { at: found.range(), form, ms: u64::try_from(ms).ok().filter(|ms| *ms > 0)?, step })
        }));
    }
    all
}

/// Each time that the text may mean: its form, epoch milliseconds and step.
fn interpret(text: &str) -> Option<Vec<(Form, i64, u64)>> {
    if text.starts_with(char::is_alphabetic) {
        let time = jiff::fmt::rfc2822::parse(text).ok()?;
        return Some(vec![(Form::Http, time.timestamp().as_millisecond(), 1000)]);
    }
    if let Some(times) = interpret_digits(text) {
        return Some(times);
    }
    if !text.contains(['-', 'T']) {
        let whole = text.split('.').next()?;
        let (form, per_ms) = match whole.len() {
            10 => (Form::Seconds, 0.001),
            13 => (Form::Milliseconds, 1.0),
            16 => (Form::Microseconds, 1e3),
            19 => (Form::Nanoseconds, 1e6),
            _ => return None,
        };
        let step = if form == Form::Seconds { 1000 } else { 1 };
        return Some(vec![(form, (text.parse::<f64>().ok()? / per_ms) as i64, step)]);
    }
    let local: civil::DateTime = text.trim_end_matches('Z').parse().ok()?;
    let step = match (local.second(), local.subsec_nanosecond()) {
        (0, 0) if text.as_bytes().get(13) == Some(&b':') && text.as_bytes().get(16) != Some(&b':') => 60_000,
        (_, 0) => 1000,
        _ => 1,
    };
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Some(vec![(Form::Iso, instant.as_millisecond(), step)]);
    }
    let utc = Offset::UTC.to_timestamp(local).ok()?.as_millisecond();
    Some(match text.len() {
        10 => vec![
            (Form::AnyDate, utc, DAY_MS),
            (Form::AnyDate, utc - LOCAL_OFFSET_MS, DAY_MS),
            (Form::Date, utc, DAY_MS),
        ],
        _ => vec![(Form::IsoWithoutOffset, utc, step), (Form::IsoLocal, utc - LOCAL_OFFSET_MS, step)],
    })
}

/// `20270102`, or with the hour `2027010209`. Ten digits may also be seconds.
fn interpret_digits(text: &str) -> Option<Vec<(Form, i64, u64)>> {
    if !matches!(text.len(), 8 | 10) || !text.starts_with("20") || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let midnight = text[..8].parse::<civil::Date>().ok()?.at(0, 0, 0, 0);
    let day = Offset::UTC.to_timestamp(midnight).ok()?.as_millisecond();
    if text.len() == 8 {
        return Some(vec![(Form::DateDigits, day, DAY_MS), (Form::DateDigits, day - LOCAL_OFFSET_MS, DAY_MS)]);
    }
    let hour = day + text[8..].parse::<i64>().ok().filter(|hour| *hour < 24)? * HOUR_MS as i64;
    Some(vec![
        (Form::HourDigits, hour, HOUR_MS),
        (Form::HourDigitsLocal, hour - LOCAL_OFFSET_MS, HOUR_MS),
        (Form::Seconds, text.parse::<i64>().ok()? * 1000, 1000),
    ])
}
