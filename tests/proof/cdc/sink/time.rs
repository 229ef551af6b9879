//! VAL-9.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::json::Formatted;
use crate::cdc::switches::{Bug::*, Corner::*, Habit, Switches};

/// The zone that adapters run in, which a sink in this process can only pretend to be in.
pub(super) const ZONE_MINUTES: i64 = 330;

pub(super) fn format(s: &Switches, text: &str) -> Formatted {
    let (has_date, has_time) = (!s.is_in(LocalTime) && !s.is_in(OffsetTime), !s.is_in(LocalDate));
    let (local, mut offset) = match text.strip_suffix('Z') {
        Some(local) => (local, Some(0)),
        None if s.is_in(OffsetTime) || s.is_in(OffsetDateTime) => {
            let (local, offset) = text.split_at(text.len() - 6);
            let number = |at: usize| offset[at..at + 2].parse::<i64>().expect("the protocol sends an offset");
            (local, Some((number(1) * 60 + number(4)) * if offset.starts_with('-') { -1 } else { 1 }))
        }
        None => (text, None),
    };
    let whole =
        format!("{}{local}{}", if has_date { "" } else { "2000-01-01T" }, if has_time { "" } else { "T00:00:00" });
    let mut at: DateTime = whole.parse().expect("the protocol sends ISO-8601");
    // The hour that each zone skips. An in-process sink is in the machine's zone, so it only pretends.
    let is_skipped = match s.bug() {
        Some(LocalTimesPassThroughTheMachinesZone) => whole.starts_with("1942-09-01T00"),
        Some(LocalTimesPassThroughAFixedZone) => whole.starts_with("2020-03-08T02"),
        _ => false,
    };
    let mut shift = |minutes| at = at.saturating_add(SignedDuration::from_mins(minutes));
    match (s.bug(), offset) {
        (_, None) if is_skipped => shift(60),
        (Some(LocalTimesAreShifted), None) => shift(-ZONE_MINUTES),
        (Some(LocalTimesAreCalledUtc), None) if has_time => offset = Some(0),
        (Some(OffsetsBecomeUtc), Some(minutes)) => {
            shift(-minutes);
            offset = Some(0);
        }
        (Some(OffsetsAreDropped), _) => offset = None,
        (Some(OffsetsLoseTheirMinutes), Some(minutes)) => offset = Some(minutes / 60 * 60),
        (Some(SmallOffsetsLoseTheirSign), Some(minutes @ -59..0)) => offset = Some(-minutes),
        (Some(OldDatesAreJulian), _) if whole.as_str() < "1582-10-15" => shift(2 * 24 * 60),
        _ => {}
    }

    let year = if s.has(YearIsThatOfTheWeek) { at.date().iso_week_date().year() } else { at.year() };
    let date =
        format!("{year:0width$}-{:02}-{:02}", at.month(), at.day(), width = if s.has(YearIsUnpadded) { 1 } else { 4 });
    let mut spelt = match (has_date, has_time || s.has(DatesGetAMidnight)) {
        (true, true) => format!("{date}{}{}", if s.has(SpaceReplacesT) { ' ' } else { 'T' }, time_of_day(s, at)),
        (true, false) => date,
        (false, _) => time_of_day(s, at),
    };
    match offset {
        Some(0) if !s.has_habit(Habit::NumericUtcOffset) => spelt.push('Z'),
        Some(minutes) => {
            let (sign, colon) =
                (if minutes < 0 { '-' } else { '+' }, if s.has(OffsetsLackTheirColon) { "" } else { ":" });
            spelt += &format!("{sign}{:02}{colon}{:02}", minutes.abs() / 60, minutes.abs() % 60);
        }
        None => {}
    }
    Formatted::Text(spelt)
}

fn time_of_day(s: &Switches, at: DateTime) -> String {
    let hour = if s.has(ClockHasTwelveHours) && at.hour() > 12 { at.hour() - 12 } else { at.hour() };
    let nine = format!("{:09}", at.subsec_nanosecond());
    let fraction = match s.bug() {
        Some(TimesKeepOnlyMillis) => &nine[..3],
        Some(TimesKeepOnlyMicros) => &nine[..6],
        Some(FractionLosesLeadingZeros) => nine.trim_matches('0'),
        _ if s.has_habit(Habit::NineDigitTimes) => &nine,
        _ => nine.trim_end_matches('0'),
    };
    match (at.second(), fraction) {
        (0, "") if s.has_habit(Habit::ShortestTimes) => format!("{hour:02}:{:02}", at.minute()),
        (second, "") => format!("{hour:02}:{:02}:{second:02}", at.minute()),
        (second, _) => format!("{hour:02}:{:02}:{second:02}.{fraction}", at.minute()),
    }
}
