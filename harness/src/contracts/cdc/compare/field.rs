//! One stored field or member against the readings that a page or a step allows.

use super::key_order::has_reordered_nulls;
use super::mismatch::{Mismatch, show_stored};
use super::origin::Origin;
use super::rules::FieldRules;
use super::value::{self, Difference, Shape};
use crate::contract::shared::clock::Window;
use crate::contracts::cdc::golden::{self, Expected, Reading};
use crate::model::escape::{excerpt, printable};

pub(super) struct FieldChecker<'a> {
    origin: Origin<'a>,
    rules: FieldRules<'a>,
    /// The clock during the entry's write.
    window: Window,
    strict: bool,
}

impl<'a> FieldChecker<'a> {
    pub(super) fn new(origin: Origin<'a>, rules: FieldRules<'a>, window: Window, strict: bool) -> Self {
        Self { origin, rules, window, strict }
    }

    /// `is_json` says that the value is JSON text, and not a flat field.
    pub(super) fn compare(
        &self,
        name: &[u8],
        expected: &Expected,
        actual: Option<&[u8]>,
        shape: Shape<'_>,
        is_json: bool,
    ) -> Result<(), Box<Mismatch>> {
        let Err(mut difference) = self.accepts(expected, actual, shape, is_json) else { return Ok(()) };
        if has_reordered_nulls(self.origin, name, expected, actual) {
            if !self.strict {
                return Ok(());
            }
            difference.rule = Some("O-25");
        }
        let mut wanted = self.show_expected(expected, is_json);
        let mut found = actual.map(|value| show_stored(value, is_json));
        if let Some(inner) = &difference.inner {
            wanted = Some(printable(&inner.expected).into_owned());
            found = Some(printable(&inner.actual).into_owned());
        }
        let noun = if is_json { "member" } else { "field" };
        let label = format!("{}{}", golden::show_name(name), printable(&difference.path));
        let what = difference.cause.unwrap_or_else(|| describe(wanted.as_deref(), found.as_deref()));
        let rule = if wanted.is_none() || found.is_none() {
            self.rules.rule(name, shape, is_json, true)
        } else if let Some(rule) = difference.rule {
            rule
        } else if difference.is_in_null_column {
            if is_json { "JSON-4" } else { "FLAT-7" }
        } else {
            self.rules.rule(name, shape, is_json, false)
        };
        let message = format!("the {noun} {label} {what}");
        Err(Box::new(Mismatch { rule, message, path: difference.path, label, expected: wanted, actual: found }))
    }

    /// None if the field must be absent.
    fn show_expected(&self, expected: &Expected, is_json: bool) -> Option<String> {
        let shown = match expected {
            Expected::One(Reading::Absent) => return None,
            Expected::Open(_, readings) if self.strict => &Expected::One(readings[0].clone()),
            other => other,
        };
        Some(if is_json { shown.show_json() } else { shown.show_flat() })
    }

    /// If no reading fits, the error is the difference from the first.
    fn accepts(
        &self,
        expected: &Expected,
        actual: Option<&[u8]>,
        shape: Shape<'_>,
        is_json: bool,
    ) -> Result<(), Difference> {
        if *expected == Expected::Now {
            return self.accepts_as_now(actual, is_json);
        }
        let mut first_difference = None;
        for reading in expected.readings(self.strict) {
            let outcome = match (reading, actual) {
                (Reading::Absent, None) => Ok(()),
                (Reading::Any, Some(actual)) if !is_json || actual != b"null" => Ok(()),
                (Reading::Text(wanted), Some(actual)) => self.accepts_text(wanted, actual, shape, is_json),
                _ => Err(Difference::default()),
            };
            let Err(difference) = outcome else { return Ok(()) };
            first_difference.get_or_insert(difference);
        }
        Err(first_difference.unwrap_or_default())
    }

    fn accepts_text(&self, wanted: &[u8], actual: &[u8], shape: Shape<'_>, is_json: bool) -> Result<(), Difference> {
        if wanted == actual {
            return Ok(());
        }
        let wanted = str::from_utf8(wanted).map_err(|_| Difference::of(shape))?;
        let actual = str::from_utf8(actual).map_err(|_| Difference::of(shape))?;
        if is_json {
            value::same_json(wanted, actual, shape)?;
        } else {
            value::same_flat(wanted, actual, shape)?;
        }
        if self.strict { Err(format_difference(shape)) } else { Ok(()) }
    }

    fn accepts_as_now(&self, actual: Option<&[u8]>, is_json: bool) -> Result<(), Difference> {
        let Some(text) = actual.and_then(|actual| str::from_utf8(actual).ok()) else {
            return Err(Difference::default());
        };
        let is_allowed_notation = text.bytes().all(|byte| byte.is_ascii_digit()) || (is_json && !self.strict);
        let found = match value::millis(text) {
            Some(ms) if is_allowed_notation && self.window.contains(ms) => return Ok(()),
            Some(ms) if is_allowed_notation => self.window.miss(ms),
            _ => excerpt(text, 40),
        };
        let cause = format!("is {found}; it should be the time of the write, in epoch milliseconds");
        Err(Difference { cause: Some(cause), ..Difference::default() })
    }
}

/// Completes "the field NAME ...".
fn describe(wanted: Option<&str>, found: Option<&str>) -> String {
    match (wanted, found) {
        (Some(wanted), None) => format!("is missing; it should be {}", excerpt(wanted, 80)),
        (None, found) => format!("should not be there; it holds {}", excerpt(found.unwrap_or_default(), 80)),
        (Some(wanted), Some(found)) => {
            let hint = first_differing_code_point(found, wanted).unwrap_or_default();
            format!("is {}, but should be {}{hint}", excerpt(found, 80), excerpt(wanted, 80))
        }
    }
}

/// The same value in another format, which only `--strict` refuses.
fn format_difference(shape: Shape<'_>) -> Difference {
    let point = match shape.rule() {
        Some("VAL-4") => "O-2",
        Some("VAL-9") => "O-3",
        _ => "O-4",
    };
    Difference { rule: Some(point), ..Difference::default() }
}

/// Two non-ASCII texts can differ and look the same, so the message gives the first code points that differ.
fn first_differing_code_point(found: &str, wanted: &str) -> Option<String> {
    let (found, wanted) = found.chars().zip(wanted.chars()).find(|(found, wanted)| found != wanted)?;
    let is_plain = found.is_ascii() && wanted.is_ascii();
    (!is_plain).then(|| format!(" (it has U+{:04X} instead of U+{:04X})", u32::from(found), u32::from(wanted)))
}

#[cfg(test)]
mod tests {
    use super::first_differing_code_point;

    #[test]
    fn only_a_non_ascii_difference_is_given_as_code_points() {
        assert_eq!(first_differing_code_point("café", "cafe\u{301}").unwrap(), " (it has U+00E9 instead of U+0065)");
        assert_eq!(first_differing_code_point("é1", "é2"), None);
    }
}
