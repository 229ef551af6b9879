//! Reading a scalar from the text that the adapter protocol carries.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bigdecimal::BigDecimal;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use super::{ColumnType, Value, ValueError, excerpt};

impl Value {
    /// Reads a scalar in the protocol's form. A time may also lack its seconds, as in an entry.
    pub fn parse(kind: ColumnType, text: &str) -> Result<Self, ValueError> {
        use ColumnType as T;
        let (value, form) = match kind {
            T::String => return Ok(Self::String(text.to_owned())),
            T::Other => return Ok(Self::Other(text.to_owned())),
            T::Boolean => (text.parse().ok().map(Self::Boolean), "true or false"),
            T::Byte => (text.parse().ok().map(Self::Byte), "an integer from -128 to 127"),
            T::Short => (text.parse().ok().map(Self::Short), "an integer of 16 bits"),
            T::Int => (text.parse().ok().map(Self::Int), "an integer of 32 bits"),
            T::Long => (text.parse().ok().map(Self::Long), "an integer of 64 bits"),
            T::BigInteger => {
                let plain = is_decimal(text) && !text.contains(['.', 'e', 'E']);
                (
                    plain.then(|| text.parse().ok()).flatten().map(Self::BigInteger),
                    "an integer of at most 200,000 digits",
                )
            }
            T::Float => {
                (float(text, f32::is_finite).map(Self::Float), "a decimal in range, NaN, Infinity or -Infinity")
            }
            T::Double => {
                (float(text, f64::is_finite).map(Self::Double), "a decimal in range, NaN, Infinity or -Infinity")
            }
            T::BigDecimal => (decimal(text).map(Self::BigDecimal), "a decimal of at most 200,000 digits"),
            T::ByteArray => (STANDARD.decode(text).ok().map(Self::ByteArray), "standard padded Base64"),
            T::LocalDate => (date(text).map(Self::LocalDate), "a date such as 2016-10-15"),
            T::LocalTime => (time(text).map(Self::LocalTime), "a time such as 02:15:15.5"),
            T::LocalDateTime => (date_time(text).map(Self::LocalDateTime), "a time such as 2016-10-15T02:15:15"),
            T::OffsetTime => (
                offset(text).and_then(|(local, offset)| Some(Self::OffsetTime(time(local)?, offset))),
                "a time such as 02:15:15+05:30",
            ),
            T::OffsetDateTime => (
                offset(text).and_then(|(local, offset)| Some(Self::OffsetDateTime(date_time(local)?, offset))),
                "a time such as 2016-10-15T02:15:15Z",
            ),
            T::Array | T::Map => (None, "a list"),
        };
        value.ok_or_else(|| ValueError(format!("{} is not a valid {kind}: expected {form}", excerpt(text))))
    }

    /// Whether a decimal stays within [`Value::MAX_DIGITS`] when its exponent is written out.
    pub(in crate::cdc) fn is_writable(decimal: &BigDecimal) -> bool {
        decimal.fractional_digit_count().unsigned_abs() <= Self::MAX_DIGITS
    }
}

/// The parsers behind this also take `inf`, `1_000` and the like.
fn is_decimal(text: &str) -> bool {
    text.len() as u64 <= Value::MAX_DIGITS
        && text.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'-' | b'+' | b'.' | b'e' | b'E'))
}

fn float<F: std::str::FromStr + Copy>(text: &str, is_finite: fn(F) -> bool) -> Option<F> {
    let value = text.parse().ok()?;
    (is_finite(value) || matches!(text, "NaN" | "Infinity" | "-Infinity")).then_some(value)
}

fn decimal(text: &str) -> Option<BigDecimal> {
    // The float grammar is the decimal grammar; BigDecimal alone would read "1.-5".
    (is_decimal(text) && text.parse::<f64>().is_ok()).then(|| text.parse().ok())?.filter(Value::is_writable)
}

fn digits(text: &str, width: usize) -> Option<i32> {
    (text.len() == width && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?
}

fn two_digits(text: &str) -> Option<i8> {
    digits(text, 2)?.try_into().ok()
}

fn date(text: &str) -> Option<Date> {
    let (year, rest) = text.split_once('-')?;
    let (month, day) = rest.split_once('-')?;
    Date::new(digits(year, 4)?.try_into().ok()?, two_digits(month)?, two_digits(day)?).ok()
}

fn time(text: &str) -> Option<Time> {
    let (hour, rest) = text.split_once(':')?;
    let (minute, rest) = rest.split_once(':').unwrap_or((rest, "00"));
    let (second, fraction) = rest.split_once('.').unwrap_or((rest, "0"));
    let missing = 9usize.checked_sub(fraction.len())?;
    let nanos = digits(fraction, fraction.len())? * 10i32.pow(missing as u32);
    Time::new(two_digits(hour)?, two_digits(minute)?, two_digits(second)?, nanos).ok()
}

fn date_time(text: &str) -> Option<DateTime> {
    let (day, clock) = text.split_once('T')?;
    Some(date(day)?.to_datetime(time(clock)?))
}

/// Splits the offset from the end of a time.
fn offset(text: &str) -> Option<(&str, Offset)> {
    if let Some(local) = text.strip_suffix('Z') {
        return Some((local, Offset::UTC));
    }
    let (local, offset) = text.split_at(text.rfind(['+', '-'])?);
    let (hours, minutes) = offset[1..].split_once(':')?;
    let seconds = digits(hours, 2)? * 3600 + digits(minutes, 2).filter(|minutes| *minutes < 60)? * 60;
    let signed = if offset.starts_with('-') { -seconds } else { seconds };
    // java.time's range.
    (seconds <= 18 * 3600).then_some((local, Offset::from_seconds(signed).ok()?))
}
