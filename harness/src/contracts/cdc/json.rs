//! JSON read a level at a time, so that values that are the same text need no further look.

use sinkcheck_reference::json::{Json, Kind, Tape};

/// One level of a JSON text. What is inside stays text.
#[derive(Debug)]
pub(super) enum Node<'a> {
    /// A number, `true`, `false` or `null`, as written.
    Literal(&'a str),
    String(String),
    Array(Vec<&'a str>),
    Object(Vec<(String, &'a str)>),
}

/// An error completes the sentence "the text ...".
pub(super) fn parse(text: &str) -> Result<Node<'_>, String> {
    let mut tape = Tape::default();
    let json = tape.read(text).map_err(|error| format!("is not JSON ({error})"))?;
    Ok(match json.kind() {
        Kind::String => Node::String(characters(json)?),
        Kind::Array => Node::Array(json.elements().map(Json::raw).collect()),
        Kind::Object => {
            let members = json.members().map(|(name, value)| Ok((characters(name)?, value.raw())));
            Node::Object(members.collect::<Result<_, String>>()?)
        }
        _ => Node::Literal(json.raw()),
    })
}

fn characters(string: Json<'_, '_>) -> Result<String, String> {
    match string.broken_string() {
        Some(_) => Err("is not JSON (a string holds half a surrogate pair)".into()),
        None => Ok(string.text().into_owned()),
    }
}

/// The text of one member of an object.
pub(super) fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    Tape::default().read(object).ok()?.member(name).map(Json::raw)
}

pub(super) fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
