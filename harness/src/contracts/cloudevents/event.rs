//! What an event must look like once it is published or delivered, computed from the scenario alone.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde_json::{Map, Value, json};
use sinkcheck_reference::json::parse;

use crate::contract::shared::json;
use crate::model::error::Stop;
use crate::model::escape::{excerpt, quote, show};

pub(super) type Members = Map<String, Value>;

pub(super) const REQUIRED: [&str; 4] = ["specversion", "id", "source", "type"];
pub(super) const CONTENT_TYPE: &str = "datacontenttype";

/// The default event for a name. Its data also holds the name, because a client may drop the attributes (CEO-2).
pub(super) fn standard(name: &str) -> Members {
    let values = ["1.0", name, "/shop", "order.placed"];
    let attributes = REQUIRED.into_iter().zip(values).map(|(attribute, value)| (attribute.into(), value.into()));
    attributes.chain([("data".into(), json!({"name": name}))]).collect()
}

pub(super) fn attributes(event: &Members) -> impl Iterator<Item = (&str, &Value)> {
    let members = event.iter().map(|(name, value)| (name.as_str(), value));
    members.filter(|(name, value)| !matches!(*name, "data" | "data_base64") && !value.is_null())
}

/// A forwarded event has these attributes from its last delivery. The next delivery may keep, replace or drop them
/// (CEO-21).
const DELIVERY_ATTRIBUTES: [&str; 7] =
    ["redisstream", "redisid", "redisgroup", "redisconsumer", "redisredelivered", "redischannel", "redispattern"];

/// An attribute as a stream holds it.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A member of an event. Null counts as absent.
pub(super) fn member<'a>(event: &'a Members, name: &str) -> Option<&'a Value> {
    event.get(name).filter(|value| !value.is_null())
}

/// The value of an entry's first field with this name.
pub(super) fn field<'a>(fields: &'a [(Vec<u8>, Vec<u8>)], name: &str) -> Option<&'a [u8]> {
    fields.iter().find(|(field, _)| field == name.as_bytes()).map(|(_, value)| value.as_slice())
}

/// Something that is wrong with an event.
pub(super) struct Flaw {
    rule: Option<&'static str>,
    /// Such as "it has no token".
    pub(super) cause: String,
}

impl Flaw {
    pub(super) fn new(rule: &'static str, cause: impl Into<String>) -> Self {
        Self { rule: Some(rule), cause: cause.into() }
    }

    pub(super) fn without_rule(cause: String) -> Self {
        Self { rule: None, cause }
    }

    /// A failure of this flaw's rule.
    pub(super) fn stop(&self, message: String) -> Stop {
        match self.rule {
            Some(rule) => Stop::broke(rule, message),
            None => Stop::fail(message),
        }
    }
}

/// Why this is not a valid event (CEV-1, CEV-2 and CEV-4).
pub(super) fn flaw(event: &Members) -> Option<Flaw> {
    for name in REQUIRED {
        if event.get(name).and_then(Value::as_str).is_none_or(str::is_empty) {
            return Some(Flaw::new("CEV-1", format!("its {name} is missing, empty or not a string")));
        }
    }
    let has_base64 = member(event, "data_base64").is_some();
    if event["specversion"] != "1.0" {
        Some(Flaw::new("CEV-1", "its specversion is not 1.0"))
    } else if let Some((name, _)) = attributes(event).find(|(name, _)| !is_attribute_name(name)) {
        Some(Flaw::new("CEV-2", format!("it has an attribute named {}", quote(name))))
    } else if has_base64 && member(event, "data").is_some() {
        Some(Flaw::new("CEV-4", "it has both data and data_base64"))
    } else if has_base64 && decoded(event).is_none() {
        Some(Flaw::new("CEV-4", "its data_base64 is not Base64"))
    } else {
        None
    }
}

fn is_attribute_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

/// A value that CloudEvents forbids, and that only `--strict` makes a client refuse (CEO-23).
pub(super) fn forbidden_value(event: &Members) -> Option<Flaw> {
    for (name, value) in attributes(event) {
        if let Some(problem) = value_problem(name, value) {
            return Some(Flaw::new("CEO-23", format!("its {name} {problem}")));
        }
    }
    None
}

/// In a URI only the characters and the scheme are checked, not the whole grammar.
fn value_problem(name: &str, value: &Value) -> Option<&'static str> {
    const URI_CHARACTERS: &str = r"(?:[A-Za-z0-9._~!$&'()*+,;=:@/?#\[\]-]|%[[:xdigit:]]{2})*";
    static FORBIDDEN: LazyLock<Regex> = LazyLock::new(|| regex(r"[\p{Cc}\p{Noncharacter_Code_Point}]"));
    static URI_REFERENCE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("^{URI_CHARACTERS}$")));
    static ABSOLUTE_URI: LazyLock<Regex> =
        LazyLock::new(|| regex(&format!("^[A-Za-z][A-Za-z0-9+.-]*:{URI_CHARACTERS}$")));
    static MEDIA_TYPE: LazyLock<Regex> = LazyLock::new(|| regex("^[^/;]+/[^;]"));

    if name == "time" && !value.as_str().is_some_and(is_timestamp) {
        return Some("is not RFC 3339");
    }
    let Some(text) = value.as_str() else {
        let is_allowed = value.is_boolean() || value.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
        return if is_allowed { None } else { Some("is not a string, a boolean or a 32-bit integer") };
    };
    match name {
        _ if FORBIDDEN.is_match(text) => Some("has a control character or a noncharacter"),
        "source" if !URI_REFERENCE.is_match(text) => Some("is not a URI reference"),
        "dataschema" if !ABSOLUTE_URI.is_match(text) => Some("is not an absolute URI"),
        CONTENT_TYPE if !MEDIA_TYPE.is_match(text) => Some("is not a media type"),
        _ => None,
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

pub(super) fn is_timestamp(text: &str) -> bool {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?i-u)^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:\d\d)$"));
    FORM.captures(text).is_some_and(|parts| parts[1].parse::<jiff::civil::DateTime>().is_ok())
}

pub(super) fn decoded(event: &Members) -> Option<Vec<u8>> {
    STANDARD.decode(event.get("data_base64")?.as_str()?).ok()
}

pub(super) fn is_json(content_type: &str) -> bool {
    let media = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    media.ends_with("/json") || media.ends_with("+json")
}

/// Whether two texts are the same value of an attribute (CEO-5).
pub(super) fn same_attribute(name: &str, expected: &str, actual: &str) -> bool {
    expected == actual || (name == "time" && instant(expected).is_some_and(|time| Some(time) == instant(actual)))
}

fn instant(text: &str) -> Option<jiff::Timestamp> {
    if is_timestamp(text) { text.parse().ok() } else { None }
}

/// Compares by value. `1.0` equals `1`, as long as a float can hold the integer exactly.
pub(super) fn same_json(expected: &Value, actual: &Value) -> bool {
    json::equal(expected, actual, &|one, other| {
        one == other || (one.as_f64() == other.as_f64() && one.as_f64().is_some_and(|it| it.abs() < 2f64.powi(53)))
    })
}

pub(super) fn parses_as(raw: &[u8], expected: &Value) -> bool {
    parse(raw).is_ok_and(|actual| same_json(expected, &actual))
}

/// The bytes of an event's data.
pub(super) fn raw_data(event: &Members) -> Option<Vec<u8>> {
    match Data::of(event) {
        Data::Nothing | Data::Unjudged => None,
        Data::Json(json) => Some(json.to_string().into()),
        Data::Bytes(bytes) => Some(bytes),
        Data::Untyped(text) => Some(Value::from(text).to_string().into()),
    }
}

/// An event's data, by how it is compared.
#[derive(Clone, Debug)]
pub(super) enum Data {
    Nothing,
    Json(Value),
    Bytes(Vec<u8>),
    /// A string with no content type, which may be stored with or without its quotes (CEO-4).
    Untyped(String),
    Unjudged,
}

impl Data {
    pub(super) fn of(event: &Members) -> Self {
        match (decoded(event), event.get("data"), event.get(CONTENT_TYPE).and_then(Value::as_str)) {
            (Some(bytes), ..) => Self::Bytes(bytes),
            (_, None, _) => Self::Nothing,
            (_, Some(Value::String(text)), None) => Self::Untyped(text.clone()),
            (_, Some(Value::String(text)), Some(kind)) if !is_json(kind) => Self::Bytes(text.clone().into()),
            (_, Some(json), _) => Self::Json(json.clone()),
        }
    }

    pub(super) fn is_stored_as(&self, raw: &[u8]) -> bool {
        match self {
            Self::Nothing => raw.is_empty(),
            Self::Json(json) => parses_as(raw, json),
            Self::Bytes(bytes) => raw == bytes,
            Self::Untyped(text) => raw == text.as_bytes() || parses_as(raw, &text.as_str().into()),
            Self::Unjudged => true,
        }
    }

    /// `content_type` is what the subscriber could know. Without one, it may deliver JSON as text, or text as JSON.
    pub(super) fn is_in(&self, event: &Members, content_type: Option<&str>) -> bool {
        let Some(data) = event.get("data").filter(|_| event.get("data_base64").is_none_or(Value::is_null)) else {
            return self.is_stored_as(&decoded(event).unwrap_or_default());
        };
        match self {
            Self::Json(json) => same_json(json, data) || (content_type.is_none() && self.is_text_in(data)),
            Self::Bytes(bytes) => self.is_text_in(data) || (content_type.is_none_or(is_json) && parses_as(bytes, data)),
            Self::Nothing => data.is_null() || data == "",
            Self::Untyped(_) => self.is_text_in(data),
            Self::Unjudged => true,
        }
    }

    fn is_text_in(&self, data: &Value) -> bool {
        data.as_str().is_some_and(|text| self.is_stored_as(text.as_bytes()))
    }

    pub(super) fn shown(&self) -> String {
        match self {
            Self::Nothing | Self::Unjudged => "no data".into(),
            Self::Json(json) => show(json.to_string()),
            Self::Bytes(bytes) => quote(bytes),
            Self::Untyped(text) => quote(text),
        }
    }
}

/// The first published attribute that `actual` lacks or has changed. Extra attributes are allowed.
pub(super) fn lost_attribute(published: &Members, actual: &Members) -> Option<String> {
    let mut kept = attributes(published).filter(|(name, _)| !DELIVERY_ATTRIBUTES.contains(name));
    kept.find_map(|(name, expected)| match member(actual, name) {
        Some(value) if same_attribute(name, &text(expected), &text(value)) => None,
        Some(value) => Some(format!("its {name} is {}, not {}", brief(value), brief(expected))),
        None => Some(format!("it lacks its {name}")),
    })
}

pub(super) fn brief(json: &Value) -> String {
    excerpt(&json.to_string(), 300)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(json!({"a": 1, "b": [2]}), json!({"b": [2.0], "a": 1}), true)]
    #[case(json!(9007199254740993u64), json!(9007199254740992.0), false)]
    #[case(json!({"a": 1}), json!({"a": 1, "b": null}), false)]
    #[case(json!("1"), json!(1), false)]
    fn json_is_compared_by_value(#[case] expected: Value, #[case] actual: Value, #[case] same: bool) {
        assert_eq!(same_json(&expected, &actual), same);
    }

    #[rstest]
    #[case(Data::Json(json!([7])), json!({"data_base64": "WyA3IF0="}), Some("application/json"), true)]
    #[case(Data::Json(json!([7])), json!({"data": "[7]"}), Some("application/json"), false)]
    #[case(Data::Json(json!([7])), json!({"data": "[7]"}), None, true)]
    #[case(Data::Bytes(b"1.50".into()), json!({"data": 1.5}), Some("text/plain"), false)]
    #[case(Data::Bytes(b"1.50".into()), json!({"data": 1.5}), None, true)]
    #[case(Data::Bytes(b"a".into()), json!({}), None, false)]
    fn delivered_data_may_take_any_form_that_loses_nothing(
        #[case] data: Data,
        #[case] event: Value,
        #[case] content_type: Option<&str>,
        #[case] accepted: bool,
    ) {
        assert_eq!(data.is_in(event.as_object().unwrap(), content_type), accepted);
    }
}
