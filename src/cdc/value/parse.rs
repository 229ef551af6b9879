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

/// The library parsers alone would also accept `inf`, `1_000` and the like.
fn is_decimal(text: &str) -> bool {
    text.len() as u64 <= Value::MAX_DIGITS
        && text.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'-' | b'+' | b'.' | b'e' | b'E'))
}

fn float<F: std::str::FromStr + Copy>(text: &str, is_finite: fn(F) -> bool) -> Option<F> {
    let value = text.parse().ok()?;
    (is_finite(value) || matches!(text, "NaN" | "Infinity" | "-Infinity")).then_some(value)
}

fn decimal(text: &str) -> Option<BigDecimal> {
    // Most decimals are a few digits around a point, and need none of the general parser's work.
    let point = text.bytes().position(|byte| byte == b'.').unwrap_or(text.len());
    let (whole, fraction) = text.as_bytes().split_at(point);
    let fraction = fraction.get(1..).unwrap_or(b"");
    if let (Some(units), Some(parts)) = (digits(whole), digits(fraction)) {
        let unscaled = i64::from(units) * 10i64.pow(fraction.len() as u32) + i64::from(parts);
        return Some(BigDecimal::new(unscaled.into(), fraction.len() as i64));
    }
    // The float grammar is the decimal grammar; BigDecimal alone would read "1.-5".
    (is_decimal(text) && text.parse::<f64>().is_ok()).then(|| text.parse().ok())?.filter(Value::is_writable)
}

/// One to nine digits.
#[inline]
fn digits(bytes: &[u8]) -> Option<i32> {
    let add = |sum: i32, byte: &u8| byte.is_ascii_digit().then(|| sum * 10 + i32::from(byte - b'0'));
    (1..=9).contains(&bytes.len()).then(|| bytes.iter().try_fold(0, add))?
}

#[inline]
fn two_digits(tens: u8, units: u8) -> Option<i8> {
    digits(&[tens, units]).map(|number| number as i8)
}

fn date(text: &str) -> Option<Date> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |text| (-1, text));
    let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = text.as_bytes() else { return None };
    Date::new(sign * digits(&[y0, y1, y2, y3])? as i16, two_digits(m0, m1)?, two_digits(d0, d1)?).ok()
}

fn time(text: &str) -> Option<Time> {
    let &[h0, h1, b':', m0, m1, ref rest @ ..] = text.as_bytes() else { return None };
    let (second, nanos) = match *rest {
        [] => (0, 0),
        [b':', s0, s1] => (two_digits(s0, s1)?, 0),
        [b':', s0, s1, b'.', ref fraction @ ..] => {
            (two_digits(s0, s1)?, digits(fraction)? * 10i32.pow(9 - fraction.len() as u32))
        }
        _ => return None,
    };
    Time::new(two_digits(h0, h1)?, two_digits(m0, m1)?, second, nanos).ok()
}

fn date_time(text: &str) -> Option<DateTime> {
    let (day, clock) = text.split_at_checked(10 + usize::from(text.starts_with('-')))?;
    Some(date(day)?.to_datetime(time(clock.strip_prefix('T')?)?))
}

/// Splits the offset from the end of a time.
fn offset(text: &str) -> Option<(&str, Offset)> {
    if let Some(local) = text.strip_suffix('Z') {
        return Some((local, Offset::UTC));
    }
    let (local, offset) = text.split_at_checked(text.len().checked_sub(6)?)?;
    let &[sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] = offset.as_bytes() else { return None };
    let seconds = digits(&[h0, h1])? * 3600 + digits(&[m0, m1]).filter(|minutes| *minutes < 60)? * 60;
    let signed = if sign == b'-' { -seconds } else { seconds };
    // java.time's range.
    (seconds <= 18 * 3600).then_some((local, Offset::from_seconds(signed).ok()?))
}
