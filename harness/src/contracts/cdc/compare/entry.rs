//! One stored entry against one expected entry, in either layout.

use std::collections::{HashMap, HashSet};

use sinkcheck_reference::cdc::Entity;

use super::json::{self, Node};
use super::value::{self, Difference, Shape};
use crate::contract::shared::clock::Window;
use crate::contracts::cdc::golden::{self, Entry, Expected, Reading};
use crate::contracts::cdc::scenario::{Focus, InputChange, METADATA, Setup};
use crate::model::error::Stop;
use crate::model::escape::{excerpt, printable, quote, show};

type Field = (Vec<u8>, Vec<u8>);
pub(super) type Fields = [Field];

/// Checks one entry. It holds what the page does not: the entry's change, and when that change was written.
pub(crate) struct EntryChecker<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) focus: &'a Focus,
    pub(crate) entity: &'a Entity,
    pub(crate) sent: &'a InputChange,
    /// The clock during its write.
    pub(crate) window: Window,
    pub(crate) strict: bool,
}

/// A field or member that is not as expected.
pub(super) struct Mismatch {
    rule: &'static str,
    message: String,
    /// Inside the field, such as `.list[2]`.
    pub(super) path: String,
    /// The line of the diff on each side, if it has one.
    pub(super) expected: Option<(String, String)>,
    pub(super) actual: Option<(String, String)>,
}

impl Mismatch {
    fn into_stop(self) -> Stop {
        let line =
            |side: Option<(String, String)>| side.map(|(name, value)| format!("{name}  {value}\n")).unwrap_or_default();
        Stop::broke(self.rule, self.message).with_diff(line(self.expected), line(self.actual))
    }
}

impl EntryChecker<'_> {
    pub(crate) fn check_entry(&self, expected: &Entry, stored: &Fields) -> Result<(), Stop> {
        let Some(name) = &expected.document else {
            let is_judged = |name: &[u8]| {
                self.strict || !expected.has_open_row || self.setup.metadata(name).is_some_and(|name| name != "nulls")
            };
            let fields: Vec<_> = expected.fields.iter().filter(|(name, _)| is_judged(name)).cloned().collect();
            let stored: Vec<_> = stored.iter().filter(|(name, _)| is_judged(name)).cloned().collect();
            return self.check_fields(&fields, &stored, false);
        };
        let (document, members) = self.document(name, stored)?;
        self.check_fields(&expected.fields, &members, true)?;
        let compact: Vec<_> =
            members.iter().map(|(name, value)| format!("{}:{}", quote(name), String::from_utf8_lossy(value))).collect();
        let compact = format!("{{{}}}", compact.join(","));
        if self.strict && document != compact {
            return Err(Stop::broke("O-4", "the entry's JSON is not formatted exactly as the reference formats it")
                .with_diff(compact, printable(document)));
        }
        Ok(())
    }

    /// One flat field, by its own name.
    pub(crate) fn check_field(&self, name: &str, expected: &Expected, stored: &Fields) -> Result<(), Stop> {
        let actual = stored.iter().find(|(own, _)| own == name.as_bytes()).map(|(_, value)| &value[..]);
        self.compare(name.as_bytes(), expected, actual, self.shape(name.as_bytes(), false), false)
            .map_err(|mismatch| mismatch.into_stop())
    }

    /// One member of the JSON layout, at a path such as `after.age`.
    pub(crate) fn check_member(&self, path: &str, expected: &Expected, stored: &Fields) -> Result<(), Stop> {
        let (document, _) = self.document(self.setup.text("jsonFieldName", "payload").as_bytes(), stored)?;
        let (first, inner) = path.split_once('.').map_or((path, None), |(first, inner)| (first, Some(inner)));
        self.check_path(path, expected, json::member(document, first), self.shape(first.as_bytes(), true), inner)
    }

    /// One member of a field that holds JSON, in either layout.
    pub(crate) fn check_member_of(
        &self,
        field: &str,
        path: &str,
        expected: &Expected,
        stored: &Fields,
    ) -> Result<(), Stop> {
        let is_json = self.setup.is_json();
        let Some((name, text)) = stored.iter().find(|(name, _)| name == field.as_bytes()) else {
            let rule = if is_json { "JSON-1" } else { "FLAT-1" };
            return Err(Stop::broke(rule, format!("the entry has no field {}", quote(field))));
        };
        if is_json {
            return self.check_member(path, expected, stored);
        }
        let label = format!("{field}.{path}");
        self.check_path(&label, expected, str::from_utf8(text).ok(), self.shape(name, false), Some(path))
    }

    /// The JSON value at the path `inner` of `actual`, which has this shape.
    fn check_path(
        &self,
        label: &str,
        expected: &Expected,
        mut actual: Option<&str>,
        mut shape: Shape<'_>,
        inner: Option<&str>,
    ) -> Result<(), Stop> {
        // A column's own name may hold dots.
        let is_whole = inner.is_some_and(|name| matches!(shape.member(name), Shape::Value(_)));
        for name in inner.into_iter().flat_map(|inner| inner.splitn(if is_whole { 1 } else { usize::MAX }, '.')) {
            (actual, shape) = (actual.and_then(|object| json::member(object, name)), shape.member(name));
        }
        self.compare(label.as_bytes(), expected, actual.map(str::as_bytes), shape, true)
            .map_err(|mismatch| mismatch.into_stop())
    }

    /// The JSON layout's one field, and its members.
    fn document<'f>(&self, name: &[u8], stored: &'f Fields) -> Result<(&'f str, Vec<Field>), Stop> {
        let broke = |message: String| {
            let only = stored.first().filter(|(own, _)| stored.len() == 1 && own == name);
            let rule = only.and_then(|(_, text)| self.rule_of_invalid_json(text)).unwrap_or("JSON-1");
            Stop::broke(rule, message).with_diff(format!("{}  {{...}}", show(name)), show_fields(stored))
        };
        let text = match stored {
            [(own, text)] if own == name => text,
            _ => return Err(broke(format!("the entry should have exactly one field, named {}", quote(name)))),
        };
        let text = str::from_utf8(text).map_err(|_| broke("the entry's field is not UTF-8".into()))?;
        match json::parse(text).map_err(|cause| broke(format!("the entry's field {cause}")))? {
            Node::Object(members) => {
                Ok((text, members.into_iter().map(|(name, value)| (name.into(), value.into())).collect()))
            }
            _ => Err(broke("the entry's field is not a JSON object".into())),
        }
    }

    fn check_fields(&self, expected: &[(Vec<u8>, Expected)], stored: &Fields, is_json: bool) -> Result<(), Stop> {
        let actual: HashMap<&[u8], &[u8]> = stored.iter().rev().map(|(name, value)| (&name[..], &value[..])).collect();
        let listed: HashSet<&[u8]> = expected.iter().map(|(name, _)| &name[..]).collect();
        let absent = Expected::absent();
        let unlisted = stored.iter().filter(|(name, _)| !listed.contains(&name[..])).map(|(name, _)| (name, &absent));
        let all = expected.iter().map(|(name, value)| (name, value)).chain(unlisted);
        let compare = |(name, expected): (&'_ Vec<u8>, &Expected)| {
            // Finding a column's type takes a search of the row, which a wide row cannot afford for every field.
            let text = actual.get(&name[..]);
            if matches!(expected.readings(true), [Reading::Text(wanted)] if text == Some(&&wanted[..])) {
                return None;
            }
            let mismatch = self
                .compare(name, expected, actual.get(&name[..]).copied(), self.shape(name, is_json), is_json)
                .err()?;
            Some((name.clone(), mismatch))
        };
        let mismatches: Vec<_> = all.filter_map(compare).collect();

        let (noun, order_rule) = if is_json { ("member", "JSON-2") } else { ("field", "FLAT-1") };
        let in_order = expected.iter().map(|(name, _)| &name[..]).filter(|name| actual.contains_key(name));
        let names = || stored.iter().map(|(name, _)| &name[..]);
        let mut seen = HashSet::new();
        let stop = if let Some((name, _)) = stored.iter().find(|(name, _)| !seen.insert(name)) {
            Stop::broke(order_rule, format!("the entry has the {noun} {} twice", quote(name)))
        } else if let Some((name, first)) =
            mismatches.iter().min_by_key(|(name, _)| self.follows_another(name, is_json))
        {
            Stop::broke(self.closer_rule(name, first, stored, is_json).unwrap_or(first.rule), first.message.clone())
        } else if in_order.clone().eq(names()) {
            return Ok(());
        } else if !self.is_same_but_for_key_order(in_order, names()) {
            Stop::broke(order_rule, format!("the entry's {noun}s are in the wrong order"))
        } else if self.strict {
            Stop::broke("O-25", "the entry's key columns are not in the row's order")
        } else {
            return Ok(());
        };

        // A field that passes is shown on both sides as the sink wrote it, so that the diff holds only what is wrong.
        let mismatch = |name: &[u8]| mismatches.iter().find(|(own, _)| own == name).map(|(_, mismatch)| mismatch);
        let as_stored = |name: &[u8], value: &[u8]| (golden::show_name(name), show_stored(value, is_json));
        let left = expected.iter().filter_map(|(name, _)| match mismatch(name) {
            Some(mismatch) => mismatch.expected.clone(),
            None => actual.get(&name[..]).map(|value| as_stored(name, value)),
        });
        let right = stored.iter().filter_map(|(name, value)| {
            mismatch(name).map_or(Some(as_stored(name, value)), |found| found.actual.clone())
        });
        let sides = [left.collect::<Vec<_>>(), right.collect()];
        let width = golden::name_width(&sides.concat());
        let [left, right] = sides.map(|side| golden::aligned(&side, width).map(|line| line + "\n").collect::<String>());
        Err(stop.with_diff(left, right))
    }

    fn compare(
        &self,
        name: &[u8],
        expected: &Expected,
        actual: Option<&[u8]>,
        shape: Shape<'_>,
        is_json: bool,
    ) -> Result<(), Box<Mismatch>> {
        let Err(mut difference) = self.accepts(expected, actual, shape, is_json) else { return Ok(()) };
        if self.has_reordered_nulls(name, expected, actual) {
            if !self.strict {
                return Ok(());
            }
            difference.rule = Some("O-25");
        }
        let noun = if is_json { "member" } else { "field" };
        let shown_expected = match expected {
            Expected::One(Reading::Absent) => None,
            Expected::Open(_, readings) if self.strict => Some(Expected::One(readings[0].clone())),
            other => Some(other.clone()),
        };
        let shown_expected = shown_expected.map(|value| if is_json { value.show_json() } else { value.show_flat() });
        let (wanted, found) = match difference.inner {
            Some((wanted, found)) => (Some(printable(&wanted).into_owned()), Some(printable(&found).into_owned())),
            None => (shown_expected, actual.map(|value| show_stored(value, is_json))),
        };
        let label = format!("{}{}", golden::show_name(name), printable(&difference.path));
        let brief = |text: &str| excerpt(text, 80);
        let message = match (&wanted, &found, difference.cause) {
            (_, _, Some(cause)) => format!("the {noun} {label} {cause}"),
            (Some(wanted), None, _) => format!("the {noun} {label} is missing; it should be {}", brief(wanted)),
            (None, found, _) => format!(
                "the {noun} {label} should not be there; it holds {}",
                brief(found.as_deref().unwrap_or_default())
            ),
            (Some(wanted), Some(found), _) => {
                let hint = first_differing_code_point(found, wanted).unwrap_or_default();
                format!("the {noun} {label} is {}, but should be {}{hint}", brief(found), brief(wanted))
            }
        };
        let is_structural = wanted.is_none() || found.is_none();
        let null_rule = if is_json { "JSON-4" } else { "FLAT-7" };
        let rule = difference
            .rule
            .or(difference.is_in_null_column.then_some(null_rule))
            .filter(|_| !is_structural)
            .unwrap_or_else(|| self.rule(name, shape, is_json, is_structural));
        Err(Box::new(Mismatch {
            rule,
            message,
            path: difference.path,
            expected: wanted.map(|value| (label.clone(), value)),
            actual: found.map(|value| (label, value)),
        }))
    }

    fn accepts(
        &self,
        expected: &Expected,
        actual: Option<&[u8]>,
        shape: Shape<'_>,
        is_json: bool,
    ) -> Result<(), Difference> {
        let text = actual.and_then(|actual| str::from_utf8(actual).ok());
        if *expected == Expected::Now {
            let is_plain = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit()) || (is_json && !self.strict);
            let found = match text.filter(is_plain).and_then(value::millis) {
                Some(ms) if self.window.contains(ms) => return Ok(()),
                Some(ms) => Some(self.window.miss(ms)),
                None => text.map(|text| excerpt(text, 40)),
            };
            let cause =
                found.map(|found| format!("is {found}; it should be the time of the write, in epoch milliseconds"));
            return Err(Difference { cause, ..Difference::default() });
        }
        let mut first_difference = None;
        for reading in expected.readings(self.strict) {
            let outcome = match (reading, actual) {
                (Reading::Absent, None) => Ok(()),
                (Reading::Any, Some(actual)) if !is_json || actual != b"null" => Ok(()),
                (Reading::Text(wanted), Some(actual)) if wanted == actual => Ok(()),
                (Reading::Text(wanted), Some(_)) => match (str::from_utf8(wanted), text) {
                    (Ok(wanted), Some(text)) if is_json => value::same_json(wanted, text, shape),
                    (Ok(wanted), Some(text)) => value::same_flat(wanted, text, shape),
                    _ => Err(Difference::of(shape)),
                }
                .and_then(|()| if self.strict { Err(format_difference(shape)) } else { Ok(()) }),
                _ => Err(Difference::default()),
            };
            match outcome {
                Ok(()) => return Ok(()),
                Err(difference) => first_difference.get_or_insert(difference),
            };
        }
        Err(first_difference.unwrap_or_default())
    }

    pub(super) fn metadata(&self, name: &[u8], is_json: bool) -> Option<&'static str> {
        if is_json {
            METADATA.into_iter().chain(["after"]).find(|own| own.as_bytes() == name)
        } else {
            self.setup.metadata(name)
        }
    }

    fn shape(&self, name: &[u8], is_json: bool) -> Shape<'_> {
        let row = Shape::Row(self.sent.row());
        match self.metadata(name, is_json) {
            Some("keys" | "after") => row,
            Some("before") => Shape::Row(self.sent.change.before.as_deref().unwrap_or_default()),
            Some("nulls") => Shape::Json,
            Some("source_ts_ms") if is_json => Shape::Millis,
            None if !is_json => row.member(&String::from_utf8_lossy(name)),
            _ => Shape::Exact,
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

fn show_stored(value: &[u8], is_json: bool) -> String {
    if is_json { printable(&String::from_utf8_lossy(value)).into_owned() } else { show(value) }
}

/// A stored entry as a page would show it.
pub(crate) fn show_fields(fields: &Fields) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, value)| (golden::show_name(name), show(value))).collect();
    golden::aligned(&fields, golden::name_width(&fields)).map(|line| line + "\n").collect()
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
