//! The CloudEvents JSON format.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::{Data, Event, attribute, is_json};
use crate::cloudevents::Invalid;
use crate::json::{Json, Kind, Ordered, Tape};

/// Deeper JSON is carried as bytes. Parsers stop at about 128 levels, and an event is often nested in something more.
const MAX_DEPTH: usize = 100;

impl Event {
    /// Reads and validates an event in the JSON format. A null attribute is absent. Numbers in the data keep every
    /// digit.
    pub fn from_json(json: &[u8]) -> Result<Self, Invalid> {
        let mut tape = Tape::default();
        let object = str::from_utf8(json).ok().and_then(|text| tape.read(text).ok());
        let object = object.filter(|object| object.kind() == Kind::Object).ok_or_else(|| not_an_object(json))?;
        let mut members = BTreeMap::from_iter(object.members().map(|(name, value)| (name.text(), value)));
        let data = members.remove("data");
        members.retain(|_, value| value.kind() != Kind::Null);
        let base64 = members.remove("data_base64");

        let mut event = Self { attributes: Map::new(), data: None };
        for name in attribute::REQUIRED {
            let value = members.remove(name).ok_or_else(|| Invalid::new(name, "is required"))?;
            event = event.with(name, parse::<Value>(name, value)?)?;
        }
        for (name, value) in members {
            event = event.with(&name, parse::<Value>(&name, value)?)?;
        }
        event.data = match (data, base64) {
            (Some(_), Some(_)) => return Err(Invalid::new("data_base64", "and data exclude each other")),
            (None, Some(text)) => match STANDARD.decode(parse::<String>("data_base64", text)?) {
                Ok(bytes) => Some(Data::Binary(bytes)),
                Err(error) => return Err(Invalid::caused_by("data_base64", "is not Base64:", error)),
            },
            (Some(json), None) if json.kind() == Kind::String && !is_json(event.content_type()) => {
                Some(Data::Text(parse("data", json)?))
            }
            (Some(json), None) => Some(Data::classify(json.raw().into(), event.content_type())),
            (None, None) => None,
        };
        Ok(event)
    }

    /// The event in the JSON format, on one line.
    pub fn to_json(&self) -> String {
        let attributes = Ordered::starting_with(&attribute::REQUIRED, self.attributes.clone()).to_string();
        let (name, value) = match &self.data {
            None => return attributes,
            // In valid JSON a line break can only be white space.
            Some(Data::Json(json)) => ("data", json.replace(['\r', '\n'], " ")),
            Some(Data::Text(text)) => ("data", Value::from(text.as_str()).to_string()),
            Some(Data::Binary(bytes)) => ("data_base64", Value::from(STANDARD.encode(bytes)).to_string()),
        };
        format!("{},\"{name}\":{value}}}", &attributes[..attributes.len() - 1])
    }
}

/// Parses again, because callers can inspect the source of the error as one of `serde_json`.
fn not_an_object(json: &[u8]) -> Invalid {
    match serde_json::from_slice::<BTreeMap<String, IgnoredAny>>(json) {
        Err(error) => Invalid::caused_by("the event", "is not a JSON object:", error),
        Ok(_) => Invalid::new("the event", "is not UTF-8"),
    }
}

fn parse<T: serde::de::DeserializeOwned>(name: &str, json: Json<'_, '_>) -> Result<T, Invalid> {
    serde_json::from_str(json.raw()).map_err(|error| Invalid::caused_by(name, "cannot be read:", error))
}

/// Whether this is JSON that any parser will read, so that it can be embedded in an event's JSON.
pub(super) fn is_portable(text: &str) -> bool {
    Tape::default().read_within(text, MAX_DEPTH).and_then(Ordered::of).is_ok()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn with_members(members: &str) -> String {
        format!(r#"{{"specversion":"1.0","id":"A","source":"/s","type":"t",{members}}}"#)
    }

    #[rstest]
    #[case(r#""data":[123456789012345678901234567890,1.10]"#, b"[123456789012345678901234567890,1.10]")]
    #[case(r#""datacontenttype":"Application/X+JSON; v=1","data":"a""#, b"\"a\"")]
    #[case(r#""datacontenttype":"text/plain","data":"a\n""#, b"a\n")]
    #[case(r#""data_base64":"wygA/w==""#, b"\xc3\x28\x00\xff")]
    #[case(r#""data":null"#, b"null")]
    fn data_is_kept_exactly(#[case] members: &str, #[case] raw: &[u8]) {
        let event = Event::from_json(with_members(members).as_bytes()).unwrap();
        assert_eq!(event.data(), Some(raw));
        assert_eq!(event.to_json(), with_members(members));
    }

    #[rstest]
    #[case(r#""subject":7"#, "subject")]
    #[case(r#""tags":["a"]"#, "tags")]
    #[case(r#""ratio":0.5"#, "ratio")]
    #[case(r#""data_base64":7"#, "data_base64")]
    #[case(r#""#, "the event")]
    fn an_error_names_the_attribute(#[case] members: &str, #[case] name: &str) {
        assert_eq!(Event::from_json(with_members(members).as_bytes()).unwrap_err().name(), name);
    }

    #[test]
    fn very_deep_json_travels_as_bytes() {
        let deep = "[".repeat(100_000) + &"]".repeat(100_000);
        let event = Event::new("A", "/s", "t").unwrap().with_data("application/json", deep.clone()).unwrap();
        let json: Value = serde_json::from_str(&event.to_json()).unwrap();
        assert_eq!(json["data_base64"], STANDARD.encode(deep));
    }
}
