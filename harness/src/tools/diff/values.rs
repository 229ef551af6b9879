//! Whether two texts are one value when no type is known, as between two servers.

use bigdecimal::BigDecimal;
use jiff::Timestamp;
use jiff::civil::Time;
use sinkcheck_reference::cdc::Value;
use sinkcheck_reference::json::{Json, Kind, Tape};

use crate::contracts::cdc::{Shape, same_flat};

/// O-1.
pub(super) const DEFAULT_SENTINELS: [&str; 2] = ["__NULL__", "NULL"];
pub(super) const MAX_DEPTH: usize = Value::MAX_DEPTH + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Same,
    /// Two spellings of one number, time or JSON text. Both are right for a float, and only one for a string.
    Respelled,
    Different,
}

/// Two flat fields, or two JSON strings.
pub(super) fn texts(one: &str, other: &str) -> Likeness {
    if one.trim_start().starts_with(['[', '{']) && one != other {
        return documents(one, other).max(Likeness::Respelled);
    }
    scalars(one, other)
}

/// Two texts that are known to be JSON, whose white space and order of members are open (O-4).
pub(super) fn documents(one: &str, other: &str) -> Likeness {
    let (mut first, mut second) = (Tape::default(), Tape::default());
    match (first.read(one), second.read(other)) {
        (Ok(one), Ok(other)) if other.repeated_name().is_none() => json(one, other, MAX_DEPTH),
        _ => Likeness::Different,
    }
}

fn json(one: Json<'_, '_>, other: Json<'_, '_>, levels_left: usize) -> Likeness {
    let inner = |one, other| json(one, other, levels_left - 1);
    let worst = match one.kind() {
        _ if one.raw() == other.raw() => None,
        kind if kind != other.kind() || levels_left == 0 || one.elements().count() != other.elements().count() => {
            Some(Likeness::Different)
        }
        Kind::Array => one.elements().zip(other.elements()).map(|(one, other)| inner(one, other)).max(),
        Kind::Object => {
            let [ones, others] = [one, other].map(|object| {
                let mut members: Vec<_> = object.members().map(|(name, value)| (name.text(), value)).collect();
                members.sort_by(|a, b| a.0.cmp(&b.0));
                members
            });
            let pairs = ones.into_iter().zip(others);
            pairs.map(|(one, other)| if one.0 == other.0 { inner(one.1, other.1) } else { Likeness::Different }).max()
        }
        _ => Some(scalars(&one.text(), &other.text())),
    };
    worst.unwrap_or(Likeness::Same)
}

fn scalars(one: &str, other: &str) -> Likeness {
    if one == other {
        Likeness::Same
    } else if is_one_number(one, other) || is_one_time(one, other) {
        Likeness::Respelled
    } else {
        Likeness::Different
    }
}

fn is_one_time(one: &str, other: &str) -> bool {
    let instant = |text: &str| text.parse::<Timestamp>().ok();
    one.contains(':')
        && (same_flat(one, other, Shape::Value(&Value::LocalTime(Time::MIN))).is_ok()
            || instant(one).is_some_and(|one| instant(other) == Some(one)))
}

/// A number as JSON writes it. So `007`, which is a code, is not 7.
pub(super) fn number(text: &str) -> Option<BigDecimal> {
    let is_short = text.len() < 1200 && text.split(['e', 'E']).nth(1).is_none_or(|exponent| exponent.len() < 5);
    let is_number = Tape::default().read(text).is_ok_and(|json| json.kind() == Kind::Number && json.raw() == text);
    text.parse().ok().filter(|_| is_short && is_number)
}

fn is_one_number(one: &str, other: &str) -> bool {
    if one.len().max(other.len()) >= 1200 || one.starts_with('-') != other.starts_with('-') {
        return false;
    }
    let (Some(first), Some(second)) = (number(one), number(other)) else { return false };
    // Two integers that differ must not pass as one float.
    let are_integers = one.parse::<i64>().is_ok() && other.parse::<i64>().is_ok();
    first == second
        || !are_integers
            && (is_one_float((one, &first), (other, &second)) || is_one_float((other, &second), (one, &first)))
}

/// Whether `short` is the shortest text of a float of either width, and `long` is that float with more digits.
fn is_one_float((text, short): (&str, &BigDecimal), (other, long): (&str, &BigDecimal)) -> bool {
    let decimals = long.normalized().digits() as usize - 1;
    let fits = |shortest: String, float: f64| {
        number(&shortest).as_ref() == Some(short) && number(&format!("{float:.decimals$e}")).as_ref() == Some(long)
    };
    // A float of 64 bits is written in full with 17 digits, and one of 32 bits with 9. The last may be a zero. The
    // smallest floats have so few bits that even their short texts differ.
    text.parse().is_ok_and(|float: f64| match float.is_subnormal() {
        true => other.parse() == Ok(float),
        false => decimals >= 15 && fits(format!("{float:e}"), float),
    }) || text.parse().is_ok_and(|float: f32| match float.is_subnormal() {
        true => other.parse() == Ok(float),
        false => decimals >= 7 && fits(format!("{float:e}"), float.into()),
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("1.0E7", &["10000000", "1e7", "1e+07"], &["1.0E8", " 1e7", "10,000,000", "1e999999999", ""])]
    #[case("23.5", &["23.50", "2.35E1"], &["23.51", "-23.5", "23"])]
    #[case("7", &["7.0"], &["007", "+7", "7 "])]
    #[case("0.1", &["0.10000000149011612", "0.10000000000000001"], &["0.10000001", "0.1000000000000000001"])]
    #[case("4.9E-324", &["5e-324"], &["1e-323"])]
    #[case("0.0", &["0"], &["-0.0"])]
    #[case("9007199254740993", &[], &["9007199254740992"])]
    #[case("100000010", &[], &["100000008"])]
    #[case("10:15", &["10:15:00.000"], &["10:15Z", "10:15:01"])]
    #[case("2025-01-06T10:15Z", &["2025-01-06T10:15:00+00:00", "2025-01-06T11:15+01:00"], &["2025-01-06T10:15"])]
    #[case(r#"{"a":[1.0],"b":"x"}"#, &[r#" { "b":"\u0078", "a":[1] }"#], &[r#"{"a":["1.0"],"b":"x"}"#, r#"{"a":[1.0]}"#])]
    fn only_another_spelling_is_a_note(#[case] text: &str, #[case] respelled: &[&str], #[case] different: &[&str]) {
        assert_eq!(texts(text, text), Likeness::Same);
        for (others, likeness) in [(respelled, Likeness::Respelled), (different, Likeness::Different)] {
            for other in others {
                assert_eq!((texts(text, other), texts(other, text)), (likeness, likeness), "{other}");
            }
        }
    }
}
