//! One stored entry against one expected entry, in either layout.

use std::collections::{HashMap, HashSet};

use super::field::FieldChecker;
use super::key_order::is_same_but_for_key_order;
use super::mismatch::{Field, Mismatch, show_fields, show_stored, value_of};
use super::origin::Origin;
use super::rules::FieldRules;
use super::value::Shape;
use crate::contract::shared::changes::History;
use crate::contracts::cdc::golden::{self, Entry, Expected, Reading};
use crate::contracts::cdc::json::{self, Node};
use crate::contracts::cdc::scenario::Focus;
use crate::model::error::Stop;
use crate::model::escape::{printable, quote, show};

/// Checks one entry. It holds what the page does not: the entry's change, and when that change was written.
pub(super) struct EntryChecker<'a> {
    origin: Origin<'a>,
    rules: FieldRules<'a>,
    field: FieldChecker<'a>,
    strict: bool,
}

/// The JSON layout's one field.
struct Document<'a> {
    text: &'a str,
    members: Vec<Field>,
}

struct WrongField<'a> {
    name: &'a [u8],
    mismatch: Box<Mismatch>,
}

impl<'a> EntryChecker<'a> {
    /// For the change with this number. None if its write has not been made.
    pub(super) fn new(history: &'a History, focus: &'a Focus, change: usize, strict: bool) -> Option<Self> {
        let (write, sent) = history.plan().change(change)?;
        let window = history.results().get(write)?.window;
        let origin = Origin { setup: history.setup(), entity: &history.writes()[write].entity, sent };
        let rules = FieldRules::new(origin, focus);
        Some(Self { origin, rules, field: FieldChecker::new(origin, rules, window, strict), strict })
    }

    pub(super) fn origin(&self) -> Origin<'a> {
        self.origin
    }

    pub(super) fn check_entry(&self, expected: &Entry, stored: &[Field]) -> Result<(), Stop> {
        if let Some(name) = &expected.document {
            return self.check_document(name, &expected.fields, stored);
        }
        if self.strict || !expected.has_open_row {
            return self.check_fields(&expected.fields, stored, false);
        }
        self.check_fields(&self.without_row(&expected.fields), &self.without_row(stored), false)
    }

    /// The flat fields that do not depend on the row's columns (O-10).
    fn without_row<T: Clone>(&self, fields: &[(Vec<u8>, T)]) -> Vec<(Vec<u8>, T)> {
        let mut fields = fields.to_vec();
        fields.retain(|(name, _)| self.origin.setup.metadata(name).is_some_and(|name| name != "nulls"));
        fields
    }

    fn check_document(&self, name: &[u8], expected: &[(Vec<u8>, Expected)], stored: &[Field]) -> Result<(), Stop> {
        let document = self.document(name, stored)?;
        self.check_fields(expected, &document.members, true)?;
        if !self.strict {
            return Ok(());
        }
        let members = document.members.iter();
        let members: Vec<_> =
            members.map(|(name, value)| format!("{}:{}", quote(name), String::from_utf8_lossy(value))).collect();
        let compact = format!("{{{}}}", members.join(","));
        if document.text != compact {
            return Err(Stop::broke("O-4", "the entry's JSON is not formatted exactly as the reference formats it")
                .with_diff(compact, printable(document.text)));
        }
        Ok(())
    }

    /// One flat field, by its own name.
    pub(super) fn check_field(&self, name: &str, expected: &Expected, stored: &[Field]) -> Result<(), Stop> {
        let name = name.as_bytes();
        let compared =
            self.field.compare(name, expected, value_of(stored, name), self.origin.shape(name, false), false);
        compared.map_err(|mismatch| mismatch.into_stop())
    }

    /// One member of the JSON layout, at a path such as `after.age`.
    pub(super) fn check_member(&self, path: &str, expected: &Expected, stored: &[Field]) -> Result<(), Stop> {
        let document = self.document(self.origin.setup.text("jsonFieldName", "payload").as_bytes(), stored)?;
        let mut parts = path.splitn(2, '.');
        let first = parts.next().unwrap_or(path);
        let shape = self.origin.shape(first.as_bytes(), true);
        self.check_path(path, expected, json::member(document.text, first), shape, parts.next())
    }

    /// One member of a field that holds JSON, in either layout.
    pub(super) fn check_member_of(
        &self,
        field: &str,
        path: &str,
        expected: &Expected,
        stored: &[Field],
    ) -> Result<(), Stop> {
        let is_json = self.origin.setup.is_json();
        let Some((name, text)) = stored.iter().find(|(name, _)| name == field.as_bytes()) else {
            let rule = if is_json { "JSON-1" } else { "FLAT-1" };
            return Err(Stop::broke(rule, format!("the entry has no field {}", quote(field))));
        };
        if is_json {
            return self.check_member(path, expected, stored);
        }
        let label = format!("{field}.{path}");
        self.check_path(&label, expected, str::from_utf8(text).ok(), self.origin.shape(name, false), Some(path))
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
            actual = actual.and_then(|object| json::member(object, name));
            shape = shape.member(name);
        }
        self.field
            .compare(label.as_bytes(), expected, actual.map(str::as_bytes), shape, true)
            .map_err(|mismatch| mismatch.into_stop())
    }

    fn document<'f>(&self, name: &[u8], stored: &'f [Field]) -> Result<Document<'f>, Stop> {
        let failure = match stored {
            [(field, text)] if field == name => match read_document(text) {
                Ok(document) => return Ok(document),
                Err(cause) => {
                    let rule = self.rules.rule_of_invalid_json(text).unwrap_or("JSON-1");
                    Stop::broke(rule, format!("the entry's field {cause}"))
                }
            },
            _ => Stop::broke("JSON-1", format!("the entry should have exactly one field, named {}", quote(name))),
        };
        Err(failure.with_diff(format!("{}  {{...}}", show(name)), show_fields(stored)))
    }

    /// In the JSON layout `stored` has the members.
    fn check_fields(&self, expected: &[(Vec<u8>, Expected)], stored: &[Field], is_json: bool) -> Result<(), Stop> {
        // Of two fields with one name, the first counts.
        let actual: HashMap<&[u8], &[u8]> = stored.iter().rev().map(|(name, value)| (&name[..], &value[..])).collect();
        let wrong = self.wrong_fields(expected, stored, &actual, is_json);
        let wanted_order: Vec<_> =
            expected.iter().map(|(name, _)| &name[..]).filter(|name| actual.contains_key(name)).collect();
        let found_order: Vec<_> = stored.iter().map(|(name, _)| &name[..]).collect();

        let noun = if is_json { "member" } else { "field" };
        let order_rule = if is_json { "JSON-2" } else { "FLAT-1" };
        let mut seen = HashSet::new();
        let stop = if let Some(name) = found_order.iter().find(|name| !seen.insert(*name)) {
            Stop::broke(order_rule, format!("the entry has the {noun} {} twice", quote(name)))
        } else if let Some(first) = wrong.iter().min_by_key(|field| self.rules.follows_another(field.name, is_json)) {
            let closer_rule = self.rules.closer_rule(first.name, &first.mismatch, stored, is_json);
            Stop::broke(closer_rule.unwrap_or(first.mismatch.rule), first.mismatch.message.clone())
        } else if wanted_order == found_order {
            return Ok(());
        } else if !is_same_but_for_key_order(self.origin, &wanted_order, &found_order) {
            Stop::broke(order_rule, format!("the entry's {noun}s are in the wrong order"))
        } else if self.strict {
            Stop::broke("O-25", "the entry's key columns are not in the row's order")
        } else {
            return Ok(());
        };

        let mut left = Vec::new();
        for (name, _) in expected {
            let value = actual.get(&name[..]).copied();
            left.extend(diff_line(name, value, &wrong, |mismatch| &mismatch.expected, is_json));
        }
        let mut right = Vec::new();
        for (name, value) in stored {
            right.extend(diff_line(name, Some(value), &wrong, |mismatch| &mismatch.actual, is_json));
        }
        let width = golden::name_width(&left).max(golden::name_width(&right));
        Err(stop.with_diff(diff_side(&left, width), diff_side(&right, width)))
    }

    /// The expected fields that are wrong or missing, and then the stored ones that are not expected.
    fn wrong_fields<'f>(
        &self,
        expected: &'f [(Vec<u8>, Expected)],
        stored: &'f [Field],
        actual: &HashMap<&[u8], &[u8]>,
        is_json: bool,
    ) -> Vec<WrongField<'f>> {
        let listed: HashSet<&[u8]> = expected.iter().map(|(name, _)| &name[..]).collect();
        let absent = Expected::absent();
        let unlisted = stored.iter().filter(|(name, _)| !listed.contains(&name[..])).map(|(name, _)| (name, &absent));
        let mut wrong = Vec::new();
        for (name, expected) in expected.iter().map(|(name, value)| (name, value)).chain(unlisted) {
            let value = actual.get(&name[..]).copied();
            // Finding a column's type takes a search of the row, which is too slow for every field of a wide row.
            if matches!(expected.readings(true), [Reading::Text(wanted)] if value == Some(&wanted[..])) {
                continue;
            }
            if let Err(mismatch) = self.field.compare(name, expected, value, self.origin.shape(name, is_json), is_json)
            {
                wrong.push(WrongField { name, mismatch });
            }
        }
        wrong
    }
}

/// An error completes "the entry's field ...".
fn read_document(bytes: &[u8]) -> Result<Document<'_>, String> {
    let text = str::from_utf8(bytes).map_err(|_| "is not UTF-8")?;
    let Node::Object(members) = json::parse(text)? else { return Err("is not a JSON object".into()) };
    Ok(Document { text, members: members.into_iter().map(|(name, value)| (name.into(), value.into())).collect() })
}

/// A field's name and value on one side of the diff. A field that passes is shown on both sides as the sink wrote it, so
/// that the diff holds only what is wrong.
fn diff_line(
    name: &[u8],
    stored: Option<&[u8]>,
    wrong: &[WrongField<'_>],
    side: fn(&Mismatch) -> &Option<String>,
    is_json: bool,
) -> Option<(String, String)> {
    match wrong.iter().find(|field| field.name == name) {
        Some(field) => Some((field.mismatch.label.clone(), side(&field.mismatch).clone()?)),
        None => Some((golden::show_name(name), show_stored(stored?, is_json))),
    }
}

fn diff_side(lines: &[(String, String)], width: usize) -> String {
    golden::aligned(lines, width).map(|line| line + "\n").collect()
}
