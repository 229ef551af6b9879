//! What an event must look like once it is published or delivered, computed from the scenario alone.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde_json::{Map, Value, json};
use sinkcheck_reference::json::parse;

use crate::contract::shared::json;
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

/// Why this is not a valid event (CEV-1, CEV-2 and CEV-4).
pub(super) fn flaw(event: &Members) -> Option<(&'static str, String)> {
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    let present = |name: &str| event.get(name).filter(|value| !value.is_null());
    if let Some(name) = REQUIRED.iter().find(|name| present(name).and_then(Value::as_str).is_none_or(str::is_empty)) {
        Some(("CEV-1", format!("its {name} is missing, empty or not a string")))
    } else if event["specversion"] != "1.0" {
        Some(("CEV-1", "its specversion is not 1.0".into()))
    } else if let Some((name, _)) = attributes(event).find(|(name, _)| !is_name(name)) {
        Some(("CEV-2", format!("it has an attribute named {}", quote(name))))
    } else if present("data").is_some() && present("data_base64").is_some() {
        Some(("CEV-4", "it has both data and data_base64".into()))
    } else if present("data_base64").is_some() && decoded(event).is_none() {
        Some(("CEV-4", "its data_base64 is not Base64".into()))
    } else {
        None
    }
}

/// A value that CloudEvents forbids, and that only `--strict` makes a client refuse (CEO-23). In a URI only the
/// characters and the scheme are checked, not the whole grammar.
pub(super) fn forbidden_value(event: &Members) -> Option<(&'static str, String)> {
    static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let uri = r"(?:[A-Za-z0-9._~!$&'()*+,;=:@/?#\[\]-]|%[[:xdigit:]]{2})*$";
        let forbidden = r"[\p{Cc}\p{Noncharacter_Code_Point}]";
        [forbidden, &format!("^{uri}"), &format!("^[A-Za-z][A-Za-z0-9+.-]*:{uri}"), "^[^/;]+/[^;]"]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let [forbidden, reference, absolute, media_type] = &*FORMS;
    attributes(event).find_map(|(name, value)| {
        let problem = match (name, value.as_str()) {
            ("time", time) if !time.is_some_and(is_timestamp) => "is not RFC 3339",
            (_, Some(text)) if forbidden.is_match(text) => "has a control character or a noncharacter",
            ("source", Some(source)) if !reference.is_match(source) => "is not a URI reference",
            ("dataschema", Some(schema)) if !absolute.is_match(schema) => "is not an absolute URI",
            (CONTENT_TYPE, Some(kind)) if !media_type.is_match(kind) => "is not a media type",
            (_, None) if !value.is_boolean() && value.as_i64().is_none_or(|it| i32::try_from(it).is_err()) => {
                "is not a string, a boolean or a 32-bit integer"
            }
            _ => return None,
        };
        Some(("CEO-23", format!("its {name} {problem}")))
    })
}

pub(super) fn is_timestamp(text: &str) -> bool {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:\d\d)$").expect("a valid pattern")
    });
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
    let instant = |text: &str| text.parse::<jiff::Timestamp>().ok().filter(|_| is_timestamp(text));
    expected == actual || (name == "time" && instant(expected).is_some_and(|time| Some(time) == instant(actual)))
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
        let as_text = || data.as_str().is_some_and(|text| self.is_stored_as(text.as_bytes()));
        match self {
            Self::Json(json) => same_json(json, data) || (content_type.is_none() && as_text()),
            Self::Bytes(bytes) => as_text() || (content_type.is_none_or(is_json) && parses_as(bytes, data)),
            Self::Nothing => data.is_null() || data == "",
            Self::Untyped(_) | Self::Unjudged => as_text() || matches!(self, Self::Unjudged),
        }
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
    let mut own = attributes(published).filter(|(name, _)| !DELIVERY_ATTRIBUTES.contains(name));
    own.find_map(|(name, expected)| match actual.get(name).filter(|value| !value.is_null()) {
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
