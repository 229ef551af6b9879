//! Whether two texts are the same value of a type (O-2, O-3, O-4). Only the type comes from the scenario's input.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use bigdecimal::BigDecimal;
use regex::Regex;
use sinkcheck_reference::cdc::{Column, Value};

use crate::contracts::cdc::json::{self, Node};
use crate::model::escape::quote;

/// What kind of thing a text is.
#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    /// A value that has only one correct text.
    Exact,
    /// JSON with nothing typed in it.
    Json,
    /// A time in milliseconds.
    Millis,
    /// A JSON object of these columns.
    Row(&'a [Column]),
    Value(&'a Value),
}

impl<'a> Shape<'a> {
    pub(crate) fn member(self, name: &str) -> Self {
        let columns: &'a [Column] = match self {
            Self::Row(columns) => columns,
            Self::Value(Value::Map(columns)) => columns,
            _ => &[],
        };
        columns.iter().find(|column| column.name == name).map_or(Self::Exact, |column| Self::Value(&column.value))
    }

    fn element(self, index: usize) -> Self {
        match self {
            Self::Value(Value::Array(elements)) => elements.get(index).map_or(Self::Exact, Self::Value),
            _ => Self::Exact,
        }
    }

    /// The rule that says how a value of this shape is written.
    pub(crate) fn rule(self) -> Option<&'static str> {
        let Self::Value(value) = self else { return None };
        Some(match value {
            Value::Null(_) => return None,
            Value::String(_) => "VAL-1",
            Value::Boolean(_) => "VAL-2",
            Value::Byte(_) | Value::Short(_) | Value::Int(_) | Value::Long(_) => "VAL-3",
            Value::Float(number) if number.is_finite() => "VAL-4",
            Value::Double(number) if number.is_finite() => "VAL-4",
            Value::Float(_) | Value::Double(_) => "VAL-5",
            Value::BigDecimal(_) => "VAL-6",
            Value::BigInteger(_) => "VAL-7",
            Value::ByteArray(_) => "VAL-8",
            Value::LocalDate(_) | Value::LocalTime(_) | Value::LocalDateTime(_) => "VAL-9",
            Value::OffsetTime(..) | Value::OffsetDateTime(..) => "VAL-9",
            Value::Array(_) | Value::Map(_) => "VAL-10",
            _ => "VAL-11",
        })
    }
}

/// Where two values differ.
#[derive(Debug, Default)]
pub(crate) struct Difference {
    /// Inside the value, such as `.list[2]`; empty for the value itself.
    pub(crate) path: String,
    pub(crate) inner: Option<InnerValues>,
    /// What is wrong, when it is not simply a different value.
    pub(crate) cause: Option<String>,
    pub(crate) rule: Option<&'static str>,
    /// Whether it is about a null column of an image, whose rule depends on the layout.
    pub(crate) is_in_null_column: bool,
}

/// The value at a difference's path, on each side.
#[derive(Debug)]
pub(crate) struct InnerValues {
    pub(crate) expected: String,
    pub(crate) actual: String,
}

impl Difference {
    pub(crate) fn of(shape: Shape<'_>) -> Self {
        Self { rule: shape.rule(), ..Self::default() }
    }

    fn because(shape: Shape<'_>, cause: String) -> Self {
        Self { cause: Some(cause), ..Self::of(shape) }
    }

    /// The same difference, seen from the array or object that holds the value.
    fn inside(mut self, holder: Shape<'_>, step: &str, expected: &str, actual: &str) -> Self {
        self.rule = self.rule.or(holder.rule());
        self.is_in_null_column = matches!(holder, Shape::Row(_)) && expected == "null";
        self.path.insert_str(0, step);
        self.inner.get_or_insert_with(|| InnerValues { expected: expected.to_owned(), actual: actual.to_owned() });
        self
    }
}

pub(crate) fn same_flat(expected: &str, actual: &str, shape: Shape<'_>) -> Result<(), Difference> {
    match shape {
        Shape::Json | Shape::Row(_) | Shape::Value(Value::Array(_) | Value::Map(_)) => {
            same_json(expected, actual, shape)
        }
        Shape::Value(value) if same_number(expected, actual, value) || same_time(expected, actual, value) => Ok(()),
        _ if expected == actual => Ok(()),
        _ => Err(Difference::of(shape)),
    }
}

pub(crate) fn same_json(expected: &str, actual: &str, shape: Shape<'_>) -> Result<(), Difference> {
    same_json_within(expected, actual, shape, Value::MAX_DEPTH)
}

fn same_json_within(expected: &str, actual: &str, shape: Shape<'_>, levels_left: usize) -> Result<(), Difference> {
    if expected == actual {
        return Ok(());
    }
    let because = |cause| Difference::because(shape, cause);
    let below = levels_left.checked_sub(1).ok_or_else(|| because("nests too deep to compare".into()))?;
    let is_same =
        match (json::parse(expected).map_err(|_| Difference::of(shape))?, json::parse(actual).map_err(because)?, shape)
        {
            (Node::Literal(expected), Node::Literal(actual), Shape::Value(value)) => {
                expected == actual || same_number(expected, actual, value)
            }
            (Node::Literal(expected), Node::Literal(actual), Shape::Millis) => {
                expected == actual || millis(expected).is_some_and(|ms| millis(actual) == Some(ms))
            }
            (Node::Literal(expected), Node::Literal(actual), _) => expected == actual,
            (Node::String(expected), Node::String(actual), Shape::Value(value)) => {
                expected == actual || same_time(&expected, &actual, value)
            }
            (Node::String(expected), Node::String(actual), _) => expected == actual,
            (Node::Array(expected), Node::Array(actual), _) if expected.len() == actual.len() => {
                for (index, (one, other)) in expected.iter().zip(&actual).enumerate() {
                    same_json_within(one, other, shape.element(index), below).map_err(|mut difference| {
                        // The elements are right, and only their order is not.
                        if BTreeSet::from_iter(&expected) == BTreeSet::from_iter(&actual) {
                            difference.rule = shape.rule();
                        }
                        difference.inside(shape, &format!("[{index}]"), one, other)
                    })?;
                }
                true
            }
            (Node::Object(expected), Node::Object(actual), _) => {
                let mut found = by_name(&actual).map_err(|cause| Difference { rule: Some("O-4"), ..because(cause) })?;
                for (name, expected) in &expected {
                    let actual = found.remove(name.as_str()).ok_or_else(|| Difference {
                        is_in_null_column: *expected == "null",
                        ..because(format!("is missing the member {}", quote(name)))
                    })?;
                    if *expected != actual {
                        same_json_within(expected, actual, shape.member(name), below)
                            .map_err(|difference| difference.inside(shape, &format!(".{name}"), expected, actual))?;
                    }
                }
                if let Some((name, _)) = actual.iter().find(|(name, _)| found.contains_key(name.as_str())) {
                    return Err(because(format!("has the unexpected member {}", quote(name))));
                }
                true
            }
            _ => false,
        };
    if is_same { Ok(()) } else { Err(Difference::of(shape)) }
}

fn by_name<'a>(members: &'a [(String, &'a str)]) -> Result<HashMap<&'a str, &'a str>, String> {
    let mut found = HashMap::new();
    match members.iter().find(|(name, value)| found.insert(name.as_str(), *value).is_some()) {
        Some((name, _)) => Err(format!("has the member {} twice", quote(name))),
        None => Ok(found),
    }
}

/// A JSON number that is a whole count of milliseconds, in any notation.
pub(crate) fn millis(number: &str) -> Option<u64> {
    let near = number.parse::<f64>().ok().filter(|ms| (1.0..1e19).contains(ms) && number.len() < 100);
    let exact: BigDecimal = near.and_then(|_| number.parse().ok())?;
    bigdecimal::ToPrimitive::to_u64(&exact).filter(|_| exact.is_integer())
}

/// Finite floats are the same when they read back as the same bits of that width.
fn same_number(expected: &str, actual: &str, value: &Value) -> bool {
    // Rust's parser also reads `inf` and `nan`, and an overflow as infinity.
    let bits = |text: &str| match value {
        Value::Float(_) => {
            text.parse().ok().filter(|number: &f32| number.is_finite()).map(|number| number.to_bits().into())
        }
        Value::Double(_) => text.parse().ok().filter(|number: &f64| number.is_finite()).map(f64::to_bits),
        _ => None,
    };
    bits(expected).is_some_and(|expected| bits(actual) == Some(expected))
}

/// Times are the same when they have the same parts and offset, in ISO-8601's extended form.
fn same_time(expected: &str, actual: &str, value: &Value) -> bool {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?-u)^((?:\d{4}-\d\d-\d\dT)?\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:(Z)|([+-]\d\d)(?::(\d\d))?)?$";
        Regex::new(pattern).expect("a valid pattern")
    });
    let canonical = |text: &str| {
        let parts = TIME.captures(text)?;
        let part = |index, default| parts.get(index).map_or(default, |part| part.as_str());
        let offset = match (part(4, ""), part(5, ""), part(6, "00")) {
            ("", "", _) => String::new(),
            ("Z", ..) | (_, "+00" | "-00", "00") => "Z".to_owned(),
            (_, hours, minutes) => format!("{hours}:{minutes}"),
        };
        Some(format!("{}:{}.{}{offset}", &parts[1], part(2, "00"), part(3, "").trim_end_matches('0')))
    };
    matches!(value, Value::LocalTime(_) | Value::LocalDateTime(_) | Value::OffsetTime(..) | Value::OffsetDateTime(..))
        && canonical(expected).is_some_and(|expected| canonical(actual) == Some(expected))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use sinkcheck_reference::cdc::ColumnType::{self, *};

    use super::*;

    #[rstest]
    #[case(Double, "1.0E7", &["10000000", "1e7", "1e+07", "10000000.0"], &["1.0E8", " 1e7", "10,000,000", "0x989680", ""])]
    #[case(Double, "-0.0", &["-0", "-0e0"], &["0.0", "0"])]
    #[case(Double, "0.30000000000000004", &["3.0000000000000004e-1"], &["0.3", "0.300000"])]
    #[case(Double, "Infinity", &[], &["inf", "+Infinity", "1e999", "infinity"])]
    #[case(Double, "NaN", &[], &["nan", "null"])]
    #[case(Float, "0.1", &["0.10000000149011612"], &["0.10000001"])]
    #[case(String, "1.0E7", &[], &["10000000", "1.0e7"])]
    #[case(String, "10:15", &[], &["10:15:00"])]
    #[case(Long, "100", &[], &["100.0", "1e2", "+100", "0100"])]
    #[case(BigDecimal, "23.5", &[], &["23.50", "2.35E1"])]
    #[case(LocalDate, "0001-01-01", &[], &["1-01-01", "00010101", "0001-01-01T00:00"])]
    #[case(LocalTime, "10:15", &["10:15:00", "10:15:00.000000000"], &["10:15Z", "1015", "10:15:00.000000001", "10:15:", "10:15\n"])]
    #[case(LocalDateTime, "2016-10-15T02:15:15.100", &["2016-10-15T02:15:15.1"], &["2016-10-15 02:15:15.1", "02:15:15.1"])]
    #[case(OffsetTime, "10:15Z", &["10:15:00+00:00", "10:15+00"], &["10:15", "11:15+01:00", "10:15+0000"])]
    #[case(OffsetTime, "10:15-00:30", &["10:15:00-00:30"], &["10:15+00:30", "10:15Z"])]
    fn flat_text_is_compared_by_its_type(
        #[case] kind: ColumnType,
        #[case] text: &str,
        #[case] same: &[&str],
        #[case] other: &[&str],
    ) {
        let value = Value::parse(kind, text).unwrap();
        for spelling in same.iter().chain([&text]) {
            assert!(same_flat(text, spelling, Shape::Value(&value)).is_ok(), "{spelling}");
        }
        for spelling in other {
            assert!(same_flat(text, spelling, Shape::Value(&value)).is_err(), "{spelling}");
        }
    }

    #[rstest]
    #[case(r#" { "d" : [1e7] , "\u006e" : 9007199254740993 } "#, None)]
    #[case(r#"{"n":9007199254740992,"d":[1e7]}"#, Some(".n"))]
    #[case(r#"{"n":9007199254740993.0,"d":[1e7]}"#, Some(".n"))]
    #[case(r#"{"n":9007199254740993,"d":["1.0E7"]}"#, Some(".d[0]"))]
    #[case(r#"{"n":9007199254740993,"d":[1e7,1e7]}"#, Some(".d"))]
    #[case(r#"{"n":9007199254740993,"n":9007199254740993,"d":[1e7]}"#, Some(""))]
    #[case(r#"{"n":9007199254740993,"d":[1e7],"x":null}"#, Some(""))]
    #[case(r#"{"n":9007199254740993,"d":[1e7]} x"#, Some(""))]
    #[case(r#"{"n":9007199254740993}"#, Some(""))]
    fn json_is_compared_by_value(#[case] actual: &str, #[case] differs_at: Option<&str>) {
        let row = [Column::new("n", Value::Long(0)), Column::new("d", Value::Array(vec![Value::Double(0.0)]))];
        let difference = same_json(r#"{"n":9007199254740993,"d":[1.0E7]}"#, actual, Shape::Row(&row)).err();
        assert_eq!(difference.as_ref().map(|difference| difference.path.as_str()), differs_at);
    }
}
