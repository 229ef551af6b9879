//! JSON whose members keep their order, and the way from a text to a `serde_json::Value`.
//!
//! Cargo features of `serde_json` decide whether a `Value` keeps the order of members, and how exactly it reads a number.
//! A user's crate shares those features with us, so we neither turn them on nor depend on them being off.

use std::collections::HashMap;
use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Map, Number, Value};

use super::{Cause, Json, Kind, SyntaxError, Tape};

/// The limit of common parsers.
const MAX_DEPTH: usize = 128;

/// A JSON value that is written with its members in the order in which they were given.
#[derive(Clone, Debug, PartialEq)]
pub enum Ordered {
    /// A scalar, or a value in which the order does not matter.
    Plain(Value),
    /// An array.
    Array(Vec<Ordered>),
    /// An object. No name is there twice.
    Object(Vec<(String, Ordered)>),
}

/// Reads a text of at most 128 levels. Each float is the nearest to its digits, and members are sorted by name.
pub fn parse(text: impl AsRef<[u8]>) -> Result<Value, SyntaxError> {
    Ordered::parse(text).map(Ordered::into_value)
}

impl Ordered {
    /// Reads a text of at most 128 levels.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, SyntaxError> {
        let text = str::from_utf8(text.as_ref())
            .map_err(|error| SyntaxError { at: error.valid_up_to(), cause: Cause::NotUtf8 })?;
        Self::of(Tape::default().read_within(text, MAX_DEPTH)?)
    }

    /// Fails for a number that no float can hold, and for half a surrogate pair.
    pub fn of(json: Json<'_, '_>) -> Result<Self, SyntaxError> {
        match json.broken_string() {
            Some(string) => Err(SyntaxError { at: string.start(), cause: Cause::HalfAPair }),
            None => convert(json),
        }
    }

    /// A name that is given twice keeps its first place and its last value.
    pub fn object<N: Into<String>>(given: impl IntoIterator<Item = (N, Self)>) -> Self {
        let mut members: Vec<(String, Self)> = Vec::new();
        let mut places = HashMap::new();
        for (name, value) in given {
            let name = name.into();
            let place = *places.entry(name.clone()).or_insert(members.len());
            match members.get_mut(place) {
                Some(member) => member.1 = value,
                None => members.push((name, value)),
            }
        }
        Self::Object(members)
    }

    /// An object that starts with the members named in `first`. The others follow, sorted by name.
    pub fn starting_with(first: &[&str], members: Map<String, Value>) -> Self {
        let mut members = Vec::from_iter(members.into_iter().map(|(name, value)| (name, Self::Plain(value))));
        members.sort_by(|(one, _), (other, _)| one.cmp(other));
        members.sort_by_key(|(name, _)| first.iter().position(|known| known == name).unwrap_or(first.len()));
        Self::Object(members)
    }

    /// An object's member.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// Replaces an object's member, or adds it at the end. `None` removes it.
    pub fn set(&mut self, name: &str, value: Option<Self>) {
        let Self::Object(members) = self else { return };
        match (members.iter().position(|(own, _)| own == name), value) {
            (Some(place), Some(value)) => members[place].1 = value,
            (Some(place), None) => drop(members.remove(place)),
            (None, value) => members.extend(value.map(|value| (name.to_owned(), value))),
        }
    }

    /// The same value, with its members sorted by name.
    pub fn into_value(self) -> Value {
        match self {
            Self::Plain(value) => value,
            Self::Array(elements) => elements.into_iter().map(Self::into_value).collect(),
            Self::Object(mut members) => {
                members.sort_by(|(one, _), (other, _)| one.cmp(other));
                members.into_iter().map(|(name, value)| (name, value.into_value())).collect()
            }
        }
    }
}

fn convert(json: Json<'_, '_>) -> Result<Ordered, SyntaxError> {
    Ok(match json.kind() {
        Kind::Null => Value::Null.into(),
        Kind::Boolean => (json.raw() == "true").into(),
        Kind::String => json.text().into(),
        Kind::Number => number(json.raw()).ok_or(SyntaxError { at: json.start(), cause: Cause::OutOfRange })?.into(),
        Kind::Array => Ordered::Array(json.elements().map(convert).collect::<Result<_, _>>()?),
        Kind::Object => {
            let members = json.members().map(|(name, value)| Ok((name.text(), convert(value)?)));
            Ordered::object(members.collect::<Result<Vec<_>, _>>()?)
        }
    })
}

/// An integer of 64 bits, or else a float. Only a float keeps the sign of `-0`.
fn number(text: &str) -> Option<Number> {
    match (text.parse::<u64>(), text.parse::<i64>()) {
        (Ok(integer), _) => Some(integer.into()),
        (_, Ok(integer @ ..0)) => Some(integer.into()),
        _ => Number::from_f64(text.parse().ok()?),
    }
}

/// An empty object.
impl Default for Ordered {
    fn default() -> Self {
        Self::Object(Vec::new())
    }
}

impl<T: Into<Value>> From<T> for Ordered {
    fn from(value: T) -> Self {
        Self::Plain(value.into())
    }
}

impl FromIterator<Self> for Ordered {
    fn from_iter<I: IntoIterator<Item = Self>>(elements: I) -> Self {
        Self::Array(elements.into_iter().collect())
    }
}

impl Serialize for Ordered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Plain(value) => value.serialize(serializer),
            Self::Array(elements) => elements.serialize(serializer),
            Self::Object(members) => serializer.collect_map(members.iter().map(|(name, value)| (name, value))),
        }
    }
}

/// On one line, or indented with `{:#}`.
impl fmt::Display for Ordered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if f.alternate() { serde_json::to_string_pretty(self) } else { serde_json::to_string(self) };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn only_a_value_sorts_its_members() {
        let ordered = Ordered::parse(r#"{"z": 0, "a": [{"y": 1, "b": 2}], "\u007a": 3}"#).unwrap();
        assert_eq!(ordered.to_string(), r#"{"z":3,"a":[{"y":1,"b":2}]}"#);
        assert_eq!(ordered.into_value().to_string(), r#"{"a":[{"b":2,"y":1}],"z":3}"#);
    }

    /// By default `serde_json` misses the first two by one bit.
    #[rstest]
    #[case("2.638344616030823e-256", Ok("2.638344616030823e-256"))]
    #[case("51.248178375505404", Ok("51.248178375505404"))]
    #[case("[1.50,1E2,-0]", Ok("[1.5,100.0,-0.0]"))]
    #[case("[18446744073709551615,-9223372036854775808]", Ok("[18446744073709551615,-9223372036854775808]"))]
    #[case(r#"{"$serde_json::private::RawValue":"1"}"#, Ok(r#"{"$serde_json::private::RawValue":"1"}"#))]
    #[case("[1e999]", Err("the number is out of range, at byte 2"))]
    #[case(r#""\ud800""#, Err("the string holds half a surrogate pair, at byte 1"))]
    fn no_feature_of_serde_json_changes_what_is_read(#[case] text: &str, #[case] expected: Result<&str, &str>) {
        let read = parse(text).map(|value| value.to_string()).map_err(|error| error.to_string());
        assert_eq!(read.as_deref().map_err(String::as_str), expected);
    }
}
