//! JSON read a level at a time, keeping what a parsed value would lose: digits, order and repeated members.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// One level of a JSON text. What is inside stays text.
#[derive(Debug)]
pub(crate) enum Node<'a> {
    /// A number, `true`, `false` or `null`, as written.
    Literal(&'a str),
    String(String),
    Array(Vec<&'a str>),
    Object(Vec<(String, &'a str)>),
}

/// An error completes the sentence "the text ...".
pub(crate) fn parse(text: &str) -> Result<Node<'_>, String> {
    let read = || {
        let text = serde_json::from_str::<&RawValue>(text)?.get();
        Ok(match text.as_bytes()[0] {
            b'"' => Node::String(serde_json::from_str(text)?),
            b'[' => Node::Array(serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(RawValue::get).collect()),
            b'{' => Node::Object(serde_json::Deserializer::from_str(text).deserialize_map(Members)?),
            _ => Node::Literal(text),
        })
    };
    read().map_err(|error: serde_json::Error| format!("is not JSON ({error})"))
}

/// The text of one member of an object.
pub(crate) fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let Ok(Node::Object(members)) = parse(object) else { return None };
    members.into_iter().find(|(own, _)| own == name).map(|(_, value)| value)
}

pub(crate) fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de str)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            members.push((name, value.get()));
        }
        Ok(members)
    }
}
