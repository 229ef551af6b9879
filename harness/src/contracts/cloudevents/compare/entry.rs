//! Comparing the fields of a stream entry with the event that the client was given (CEA-2).

use sinkcheck_reference::json;

use crate::contracts::cloudevents::event::{self, CONTENT_TYPE, Data};
use crate::contracts::cloudevents::record::TrackedEvent;
use crate::contracts::cloudevents::scenario::{ExpectedFields, Fields};
use crate::model::error::Stop;
use crate::model::escape::{quote, show_word};

/// A client may choose this field's name (CEO-3).
pub(super) fn is_content_type_field(name: &str) -> bool {
    name.to_ascii_lowercase().replace(|it: char| !it.is_alphanumeric(), "").ends_with("contenttype")
}

/// What is wrong with the entry. It completes "the entry of A ...".
pub(super) fn flaw(tracked: &TrackedEvent, fields: &Fields, data_field: &str) -> Option<String> {
    let mut missing: Vec<_> = event::attributes(tracked.members()).map(|(name, _)| name).collect();
    for (position, (field, value)) in fields.iter().enumerate() {
        if fields[..position].iter().any(|(earlier, _)| earlier == field) {
            return Some(format!("has the field {} twice", show_word(field)));
        }
        let name = String::from_utf8_lossy(field);
        if name == data_field {
            if !tracked.data().is_stored_as(value) {
                return Some(format!("has the data {}, not {}", quote(value), tracked.data().shown()));
            }
            continue;
        }
        let attribute = attribute_in(&name, tracked);
        if let Some(flaw) = attribute_flaw(tracked, attribute, field, value) {
            return Some(flaw);
        }
        missing.retain(|name| *name != attribute);
    }
    let needs_data = !matches!(tracked.data(), Data::Nothing | Data::Unjudged);
    match missing.first() {
        Some(&CONTENT_TYPE) => Some("lacks the content type".into()),
        Some(name) => Some(format!("lacks the field ce_{name}")),
        None if needs_data && event::field(fields, data_field).is_none() => {
            Some(format!("lacks the field {}", show_word(data_field)))
        }
        None => None,
    }
}

/// The name of the attribute that a field holds. It is empty if the field holds none.
fn attribute_in<'a>(field: &'a str, tracked: &TrackedEvent) -> &'a str {
    match field.strip_prefix("ce_") {
        Some(attribute) if tracked.members().contains_key(attribute) => attribute,
        _ if is_content_type_field(field) => CONTENT_TYPE,
        _ => "",
    }
}

fn attribute_flaw(tracked: &TrackedEvent, attribute: &str, field: &[u8], value: &[u8]) -> Option<String> {
    let text = str::from_utf8(value).ok();
    let Some((_, expected)) = event::attributes(tracked.members()).find(|(name, _)| *name == attribute) else {
        if attribute == CONTENT_TYPE && text.is_some_and(|text| may_add_content_type(tracked.data(), text)) {
            return None;
        }
        return Some(format!("has the field {}, which is not an attribute of the event", show_word(field)));
    };
    let expected = event::text(expected);
    if text.is_some_and(|text| event::same_attribute(attribute, &expected, text)) {
        return None;
    }
    Some(format!("has {} in {}, not {}", quote(value), show_word(field), quote(expected)))
}

/// Whether an entry may give this content type to an event that has none (CEO-3, CEO-26).
fn may_add_content_type(data: &Data, content_type: &str) -> bool {
    event::is_json(content_type)
        || (matches!(data, Data::Bytes(_)) && matches!(content_type, "" | "application/octet-stream"))
}

/// Compares the entry that the client sent with a step's table. JSON in the data field is compared by value.
pub(crate) fn check_fields(tracked: &TrackedEvent, expected: &ExpectedFields, data_field: &str) -> Result<(), Stop> {
    let Some(fields) = tracked.sent() else {
        return Err(Stop::fail(format!("the client added no entry for {}", tracked.name())));
    };
    for (field, expected) in expected {
        let expected = expected.as_deref();
        let actual = event::field(fields, field);
        if expected == actual || (field == data_field && is_same_json(expected, actual)) {
            continue;
        }
        let message = format!("the field {} of {} differs", quote(field), tracked.name());
        return Err(Stop::broke("CEA-2", message).with_diff(shown(expected), shown(actual)));
    }
    Ok(())
}

fn is_same_json(expected: Option<&[u8]>, actual: Option<&[u8]>) -> bool {
    let Some(expected) = expected else { return false };
    let Some(actual) = actual else { return false };
    json::parse(expected).is_ok_and(|expected| event::parses_as(actual, &expected))
}

fn shown(value: Option<&[u8]>) -> String {
    value.map_or("(absent)".into(), quote)
}
