//! Entries of any other format, between two servers. They are compared field by field, and JSON by value.
//!
//! Each entry is brought into one form as it is read: its fields in the order of their names, JSON objects and arrays
//! in one spelling, and without what `--ignore` names. Two entries are then the same if their bytes are.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use bigdecimal::BigDecimal;
use sinkcheck_reference::cdc::Datum;
use sinkcheck_reference::json::{Json, Kind, Tape};

use super::ignore::{Ignored, Rest, all_below, any_ends_at};
use super::verdict::{NOTHING, Verdict, shown, shown_texts};
use crate::model::escape::{excerpt, quote};
use crate::tools::streams::Fields;

/// Deeper JSON is compared as text.
const MAX_DEPTH: usize = 300;

pub(super) struct CanonicalField<'a> {
    pub(super) name: &'a [u8],
    pub(super) value: Cow<'a, [u8]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    AsWritten,
    ByValue,
}

pub(super) fn canonical<'a>(fields: &Fields<'a>, ignored: &Ignored, tape: &mut Tape) -> Vec<CanonicalField<'a>> {
    let paths = ignored.paths();
    let mut kept = Vec::with_capacity(fields.len());
    for &(name, value) in fields {
        let label = String::from_utf8_lossy(name);
        if any_ends_at(&paths, &label) {
            continue;
        }
        let mut value = Cow::Borrowed(value);
        if let Some(json) = str::from_utf8(&value).ok().and_then(|text| container(tape, text, MAX_DEPTH)) {
            let mut text = String::with_capacity(value.len());
            write(&mut text, json, &all_below(&paths, &label), Numbers::ByValue);
            value = Cow::Owned(text.into_bytes());
        }
        kept.push(CanonicalField { name, value });
    }
    kept.sort_by_key(|field| field.name);
    kept
}

/// The JSON object or array that a text holds, if it holds nothing else.
pub(super) fn container<'t, 'a>(tape: &'t mut Tape, text: &'a str, max_depth: usize) -> Option<Json<'t, 'a>> {
    if !text.trim_start().starts_with(['[', '{']) {
        return None;
    }
    let json = tape.read_first(text, max_depth).ok()?;
    // Half a surrogate pair would read as any other.
    (text[json.end()..].trim().is_empty() && json.broken_string().is_none()).then_some(json)
}

/// Appends JSON with no white space, its members in the order of their names, and without those that the paths name.
pub(super) fn write(out: &mut String, json: Json<'_, '_>, paths: &[Rest<'_>], numbers: Numbers) {
    match json.kind() {
        Kind::Array => {
            out.push('[');
            for (index, element) in json.elements().enumerate() {
                out.extend((index > 0).then_some(','));
                write(out, element, paths, numbers);
            }
            out.push(']');
        }
        Kind::Object => {
            let mut members: Vec<_> = json.members().filter(|(name, _)| !any_ends_at(paths, &name.text())).collect();
            members.sort_by_key(|(name, _)| name.text());
            out.push('{');
            for (index, (name, value)) in members.into_iter().enumerate() {
                out.extend((index > 0).then_some(','));
                write(out, name, &[], numbers);
                out.push(':');
                write(out, value, &all_below(paths, &name.text()), numbers);
            }
            out.push('}');
        }
        Kind::String if json.raw().contains('\\') => out.push_str(&serde_json::Value::from(json.text()).to_string()),
        Kind::Number if numbers == Numbers::ByValue => out.push_str(&number(json.raw())),
        _ => out.push_str(json.raw()),
    }
}

/// With every digit, no exponent and no zeros at the end of its fraction.
fn number(text: &str) -> Cow<'_, str> {
    let Some((_, exponent)) = text.split_once(['e', 'E']) else {
        let short = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
        return short.into();
    };
    // A huge exponent would fill the memory with zeros.
    let decimal =
        text.parse::<BigDecimal>().ok().filter(|_| exponent.parse::<i16>().is_ok_and(|own| own.unsigned_abs() < 400));
    decimal.map_or(text.into(), |decimal| decimal.normalized().to_plain_string().into())
}

/// Names each field and member in which two entries differ. Both are in the canonical form.
pub(super) fn compare(expected: &Fields<'_>, actual: &Fields<'_>) -> Verdict {
    let mut verdict = Verdict::default();
    let mut by_name = BTreeMap::<&[u8], [Vec<&[u8]>; 2]>::new();
    for (side, fields) in [expected, actual].into_iter().enumerate() {
        fields.iter().for_each(|(name, value)| by_name.entry(name).or_default()[side].push(value));
    }
    for (name, [ones, others]) in by_name {
        for index in 0..ones.len().max(others.len()) {
            field(&mut verdict, &String::from_utf8_lossy(name), [ones.get(index).copied(), others.get(index).copied()]);
        }
    }
    // The elements of an array have one path.
    let mut named = HashSet::new();
    verdict.differences.retain(|difference| named.insert(difference.part.clone()));
    verdict
}

fn field(verdict: &mut Verdict, name: &str, values: [Option<&[u8]>; 2]) {
    if values[0] == values[1] {
        return;
    }
    let texts = values.map(|value| value.and_then(|value| str::from_utf8(value).ok()));
    let mut tapes = [Tape::default(), Tape::default()];
    if let ([Some(one), Some(other)], [first, second]) = (texts, &mut tapes)
        && let Some(one) = container(first, one, MAX_DEPTH)
        && let Some(other) = container(second, other, MAX_DEPTH)
    {
        return member(verdict, name, [Some(one), Some(other)]);
    }
    let is_text = values.map(|value| value.is_some()) == texts.map(|text| text.is_some());
    let words = if is_text {
        shown_texts(texts)
    } else {
        values.map(|value| value.map_or(NOTHING.into(), |bytes| excerpt(&quote(bytes), 60)))
    };
    verdict.differ_at(excerpt(name, 80), name, words);
}

fn member(verdict: &mut Verdict, path: &str, values: [Option<Json<'_, '_>>; 2]) {
    match values {
        [Some(one), Some(other)] if one.raw() == other.raw() => {}
        [Some(one), Some(other)] if is_plain_object(one) && is_plain_object(other) => {
            let mut by_name = BTreeMap::<Cow<'_, str>, [Option<Json<'_, '_>>; 2]>::new();
            for (side, object) in [one, other].into_iter().enumerate() {
                object.members().for_each(|(name, value)| by_name.entry(name.text()).or_default()[side] = Some(value));
            }
            by_name.into_iter().for_each(|(name, values)| member(verdict, &format!("{path}.{name}"), values));
        }
        [Some(one), Some(other)] if are_arrays_of_one_length(one, other) => {
            one.elements()
                .zip(other.elements())
                .for_each(|(one, other)| member(verdict, path, [Some(one), Some(other)]));
        }
        _ => {
            let words = shown(values.map(|value| value.map(|value| Datum::Json(value.raw()))));
            verdict.differ_at(excerpt(path, 80), path, words);
        }
    }
}

/// A member that is there twice has no partner to be compared with.
fn is_plain_object(json: Json<'_, '_>) -> bool {
    json.kind() == Kind::Object && json.repeated_name().is_none()
}

fn are_arrays_of_one_length(one: Json<'_, '_>, other: Json<'_, '_>) -> bool {
    one.kind() == Kind::Array && other.kind() == Kind::Array && one.elements().count() == other.elements().count()
}
