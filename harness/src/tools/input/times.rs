//! Dates and times over the whole range of PostgreSQL and MySQL. One that our types cannot hold is `OTHER`.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::{Time, date};
use regex::Regex;
use sinkcheck_reference::cdc::{ColumnType, Value};

/// Units of time, in nanoseconds.
pub(super) const MICRO: i128 = 1000;
pub(super) const MILLI: i128 = 1_000_000;
pub(super) const DAY: i128 = 86_400_000 * MILLI;
/// The calendar repeats after 400 years.
const CYCLE: i128 = 146_097 * DAY;

/// Whether a text is a date or time that a database can hold and our types cannot.
pub(super) fn is_out_of_range(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r"^-?infinity$",
            r"^[+-]?\d{5,}-\d\d-\d\d",
            // MySQL's zero dates.
            r"^\d{4}-(00-\d\d|\d\d-00)",
            // 24:00:00, and MySQL's durations.
            r"^(-\d\d|-?\d{3}|2[4-9]|[3-9]\d):\d\d:\d\d",
            // The offset of a local mean time has seconds.
            r":\d\d(\.\d+)?[+-]\d\d:\d\d:\d\d( BC)?$",
        ];
        Regex::new(&patterns.join("|")).expect("the patterns are valid")
    });
    PATTERN.is_match(text)
}

/// ISO-8601 text, as Debezium writes it.
pub(super) fn from_iso(kind: ColumnType, text: &str) -> Result<Value, String> {
    // Some versions write an infinity as the date that stands for it inside the connector.
    let starts_with = |dates: [&str; 3]| dates.iter().any(|date| text.starts_with(date));
    Value::parse(kind, text).or_else(|error| match text {
        _ if starts_with(["+292278994-", "+5877611-", "+294247-01-10T04:00:25.2"]) => {
            Ok(Value::Other("infinity".into()))
        }
        _ if starts_with(["-29227", "-5877611-", "-290308-"]) => Ok(Value::Other("-infinity".into())),
        _ if is_out_of_range(text) => Ok(Value::Other(text.into())),
        _ => Err(error.to_string()),
    })
}

/// A count of units since 1970, as Debezium writes it. A count of days is a date.
pub(super) fn since_epoch(count: i64, unit: i128) -> Value {
    if let Some(word) = infinity(count, unit) {
        return Value::Other(word.into());
    }
    let nanos = i128::from(count) * unit;
    let in_cycle = date(1970, 1, 1).at(0, 0, 0, 0) + SignedDuration::from_nanos_i128(nanos.rem_euclid(CYCLE));
    let year = i128::from(in_cycle.year()) + 400 * nanos.div_euclid(CYCLE);
    match i16::try_from(year).ok().and_then(|year| in_cycle.with().year(year).build().ok()) {
        Some(local) if unit == DAY => Value::LocalDate(local.date()),
        Some(local) => Value::LocalDateTime(local),
        None => {
            let day = format!("{year:+}-{:02}-{:02}", in_cycle.month(), in_cycle.day());
            Value::Other(if unit == DAY { day } else { format!("{day}T{}", clock(nanos.rem_euclid(DAY))) })
        }
    }
}

/// The counts that stand for PostgreSQL's infinities. They differ between Debezium's versions, and between a snapshot
/// and the stream. Some dates have overflowed 32 bits, so their sign says nothing.
fn infinity(count: i64, unit: i128) -> Option<&'static str> {
    match (count, unit) {
        (i64::MAX | 9_223_372_036_825_200_000, _)
        | (9_223_372_036_825_200, MILLI)
        | (2_147_483_647 | 2_146_033_979 | -2_147_472_692 | -622_191_234 | -622_191_233, DAY) => Some("infinity"),
        (i64::MIN | -9_223_372_036_832_400_000, _)
        | (-9_223_372_036_832_400, MILLI)
        | (-2_147_483_648 | -2_147_472_691 | -625_821_272, DAY) => Some("-infinity"),
        _ => None,
    }
}

/// A count of units since midnight. PostgreSQL has 24:00:00, and MySQL's `TIME` is a duration of up to 838 hours.
pub(super) fn since_midnight(count: i64, unit: i128) -> Value {
    match i128::from(count) * unit {
        nanos @ 0..DAY => Value::LocalTime(Time::midnight() + SignedDuration::from_nanos_i128(nanos)),
        nanos => Value::Other(clock(nanos)),
    }
}

fn clock(nanos: i128) -> String {
    let (sign, seconds) = (if nanos < 0 { "-" } else { "" }, nanos.abs() / 1_000_000_000);
    let fraction = format!(".{:09}", nanos.abs() % 1_000_000_000);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
