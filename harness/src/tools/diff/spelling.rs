//! Whether a value in one of Debezium's events is a value of the other side, in Debezium's own spelling.
//!
//! An event with no schema has a date or a time as a count, and a decimal or bytes in Base64. With or without one,
//! a time with an offset is in UTC.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time, date};
use sinkcheck_reference::cdc::Value;
use sinkcheck_reference::json::{Json, Kind, Tape};

use super::other::container;
use super::values::{self, Likeness, MAX_DEPTH};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spelled {
    Same,
    /// Only the schema could tell.
    Unknown,
    Different,
}

/// What is known of the type of the other side's value.
#[derive(Clone, Copy)]
pub(super) enum Typed<'a> {
    /// It is from a cdc entry.
    Unknown,
    /// Text, an integer or a boolean.
    Plain,
    Like(&'a Value),
}

const DAY: i128 = 86_400_000_000_000;

/// `text` is the other side's value, and `written` the event's.
pub(super) fn compare(text: &str, typed: Typed<'_>, written: &str) -> Spelled {
    let mut tapes = [Tape::default(), Tape::default()];
    let [first, second] = &mut tapes;
    match (container(first, text, MAX_DEPTH), container(second, written, MAX_DEPTH)) {
        (Some(one), Some(other)) if one.kind() == Kind::Array && other.kind() == Kind::Array => {
            array(one, typed, other)
        }
        _ => scalar(text, typed, written),
    }
}

fn array(one: Json<'_, '_>, typed: Typed<'_>, other: Json<'_, '_>) -> Spelled {
    if matches!(typed, Typed::Plain) || one.elements().count() != other.elements().count() {
        return Spelled::Different;
    }
    let elements = one.elements().zip(other.elements()).enumerate().map(|(index, (one, other))| {
        let typed = match typed {
            Typed::Like(Value::Array(elements)) => elements.get(index).map_or(Typed::Plain, Typed::Like),
            _ => Typed::Unknown,
        };
        match (one.kind(), other.kind()) {
            _ if one.raw() == other.raw() => Spelled::Same,
            (Kind::Null, _) | (_, Kind::Null) => Spelled::Different,
            _ => compare(&one.text(), typed, &other.text()),
        }
    });
    elements.max().unwrap_or(Spelled::Same)
}

fn scalar(text: &str, typed: Typed<'_>, written: &str) -> Spelled {
    let is_respelled = values::texts(text, written) != Likeness::Different;
    let is_same = match typed {
        Typed::Like(Value::LocalTime(_)) if is_time(text, written) => true,
        // An infinity is a count too, and which one depends on Debezium's version.
        Typed::Like(Value::Other(_)) if !(is_word(text) && is_word(written)) || text.ends_with("infinity") => {
            return if text == written { Spelled::Same } else { Spelled::Unknown };
        }
        Typed::Like(Value::BigDecimal(scale)) => {
            is_respelled || is_decimal(text, scale.fractional_digit_count(), written)
        }
        Typed::Like(Value::ByteArray(_)) => are_bytes(text, written),
        Typed::Like(Value::LocalTime(_) | Value::Float(_) | Value::Double(_)) if is_respelled => true,
        Typed::Unknown if is_time(text, written) || are_bytes(text, written) || is_respelled => true,
        // The scale is in the schema.
        Typed::Unknown | Typed::Like(Value::Double(_)) if has_digits(text, written) => return Spelled::Unknown,
        Typed::Like(Value::String(_) | Value::Other(_)) => text == written,
        _ => false,
    };
    if is_same { Spelled::Same } else { Spelled::Different }
}

/// Such as a UUID or the label of an enum, which Debezium writes as PostgreSQL does.
fn is_word(text: &str) -> bool {
    text.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '-'))
}

fn is_time(text: &str, written: &str) -> bool {
    let Ok(count) = written.parse::<i128>() else {
        return in_utc(text).is_some_and(|nanos| in_utc(written) == Some(nanos));
    };
    let epoch = date(1970, 1, 1).at(0, 0, 0, 0);
    let (nanos, units) = if in_utc(text).is_some() {
        return false;
    } else if !text.contains(':') {
        let day = text.parse::<Date>().ok().filter(|_| text.contains('-'));
        (day.map(|day| day.at(0, 0, 0, 0).duration_since(epoch)), &[DAY][..])
    } else if text.contains('T') {
        (text.parse::<DateTime>().ok().map(|time| time.duration_since(epoch)), &[1_000_000, 1000, 1][..])
    } else {
        (text.parse::<Time>().ok().map(|time| time.duration_since(Time::MIN)), &[1_000_000, 1000, 1][..])
    };
    nanos.is_some_and(|nanos| units.iter().any(|unit| count.checked_mul(*unit) == Some(nanos.as_nanos())))
}

/// The nanoseconds since 1970 of an instant, or since midnight in UTC of a time with an offset.
fn in_utc(text: &str) -> Option<i128> {
    if text.contains('T') {
        return text.parse().ok().map(Timestamp::as_nanosecond);
    }
    let instant: Timestamp = format!("2000-01-02T{text}").parse().ok().filter(|_| text.contains(':'))?;
    Some(instant.as_nanosecond() % DAY)
}

/// The digits of a decimal are an integer in two's complement.
fn unscaled(written: &str) -> Option<BigInt> {
    let bytes = STANDARD.decode(written).ok().filter(|bytes| !bytes.is_empty())?;
    Some(BigInt::from_signed_bytes_be(&bytes))
}

fn is_decimal(text: &str, scale: i64, written: &str) -> bool {
    unscaled(written).is_some_and(|digits| text.parse().ok() == Some(BigDecimal::new(digits, scale)))
}

/// Whether some scale makes the Base64 this number.
fn has_digits(text: &str, written: &str) -> bool {
    let (Some(number), Some(digits)) = (values::number(text), unscaled(written)) else { return false };
    number.normalized().into_bigint_and_scale().0 == BigDecimal::from(digits).normalized().into_bigint_and_scale().0
}

fn are_bytes(hex: &str, written: &str) -> bool {
    let bytes = STANDARD.decode(written);
    bytes.is_ok_and(|bytes| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == hex)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use sinkcheck_reference::cdc::ColumnType;

    use super::super::types;
    use super::*;

    #[rstest]
    #[case(ColumnType::LocalDate, "1970-01-11", &["10"], &["11", "864000000"])]
    #[case(ColumnType::LocalTime, "00:00:01.500", &["1500", "1500000", "1500000000"], &["1501", "15"])]
    #[case(ColumnType::LocalDateTime, "1970-01-02T00:00", &["86400000", "86400000000"], &["86400001", "1"])]
    #[case(ColumnType::OffsetDateTime, "2024-01-02T03:04+02:00", &["2024-01-02T01:04:00.000000Z"], &["2024-01-02T03:04:00Z"])]
    #[case(ColumnType::OffsetTime, "01:00+02:00", &["23:00:00Z"], &["01:00:00Z"])]
    #[case(ColumnType::BigDecimal, "120.00", &["LuA=", "120.0", "120"], &["BLA=", "12"])]
    #[case(ColumnType::ByteArray, "3q0=", &[], &["3q4="])]
    #[case(ColumnType::Other, "paid", &[], &["new"])]
    fn a_value_is_judged_by_the_type_that_the_file_gives(
        #[case] kind: ColumnType,
        #[case] text: &str,
        #[case] same: &[&str],
        #[case] different: &[&str],
    ) {
        let mut packed = Vec::new();
        types::pack(&mut packed, &[sinkcheck_reference::cdc::Column::new("v", Value::parse(kind, text).unwrap())]);
        let row = types::unpack(&packed);
        for (spellings, expected) in [(same, Spelled::Same), (different, Spelled::Different)] {
            for written in spellings {
                assert_eq!(compare(text, Typed::Like(&row[0].value), written), expected, "{written}");
            }
        }
    }

    #[test]
    fn what_only_the_schema_could_tell_is_unknown() {
        assert_eq!(compare("120", Typed::Unknown, "LuA="), Spelled::Unknown);
        assert_eq!(compare("121", Typed::Unknown, "LuA="), Spelled::Different);
        assert_eq!(compare("1 day", Typed::Like(&Value::Other(String::new())), "86400000000"), Spelled::Unknown);
        assert_eq!(compare("dead", Typed::Like(&Value::ByteArray(Vec::new())), "3q0="), Spelled::Same);
        assert_eq!(compare("1970-01-11", Typed::Plain, "10"), Spelled::Different);
    }
}
