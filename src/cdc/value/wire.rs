//! Columns and values as the adapter protocol's JSON: `{"name":...,"type":...,"value":...}`.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::ser::{SerializeMap, Serializer};
use serde::{Deserialize, Serialize};

use super::{Column, ColumnType, Value};
use crate::cdc::encode::source_text;

impl Serialize for Column {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(Some(&self.name), &self.value, serializer)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(None, self, serializer)
    }
}

fn serialize<S: Serializer>(name: Option<&str>, value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    if let Some(name) = name {
        map.serialize_entry("name", name)?;
    }
    map.serialize_entry("type", value.column_type().name())?;
    match value {
        Value::Null(_) => map.serialize_entry("value", &())?,
        Value::Array(elements) => map.serialize_entry("value", elements)?,
        Value::Map(members) => map.serialize_entry("value", members)?,
        scalar => map.serialize_entry("value", &source_text(scalar))?,
    }
    map.end()
}

/// A column or an element whose members may have come in any order.
#[derive(Deserialize)]
#[serde(expecting = "an object with a type and a value")]
struct Typed<'a> {
    name: Option<String>,
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    // Named explicitly, so that a missing value is an error and not a null.
    #[serde(borrow, deserialize_with = "Untyped::deserialize")]
    value: Untyped<'a>,
}

enum Untyped<'a> {
    Null,
    Text(Cow<'a, str>),
    List(Vec<Typed<'a>>),
}

impl Typed<'_> {
    fn into_value(self) -> Result<Value, String> {
        let kind = self.kind.parse::<ColumnType>().map_err(|error| error.to_string())?;
        match (kind, self.value) {
            (_, Untyped::Null) => Ok(Value::Null(kind)),
            (_, Untyped::Text(text)) => Value::parse(kind, &text).map_err(|error| error.to_string()),
            (ColumnType::Array, Untyped::List(items)) => {
                items.into_iter().map(Self::into_value).collect::<Result<_, _>>().map(Value::Array)
            }
            (ColumnType::Map, Untyped::List(items)) => {
                items.into_iter().map(Self::into_column).collect::<Result<_, _>>().map(Value::Map)
            }
            (_, Untyped::List(_)) => Err(format!("the value of a {kind} is a string, not a list")),
        }
    }

    fn into_column(mut self) -> Result<Column, String> {
        let name = self.name.take().ok_or("a column has no name")?;
        match self.into_value() {
            Ok(value) => Ok(Column { name, value }),
            Err(cause) => Err(format!("column {name:?}: {cause}")),
        }
    }
}

impl<'de> Deserialize<'de> for Column {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Typed::deserialize(deserializer)?.into_column().map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Typed::deserialize(deserializer)?.into_value().map_err(de::Error::custom)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Untyped<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UntypedVisitor)
    }
}

struct UntypedVisitor;

impl<'de> Visitor<'de> for UntypedVisitor {
    type Value = Untyped<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string (numbers and booleans are quoted too), a list or null")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Untyped::Null)
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Untyped::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Untyped::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Untyped::List)
    }
}
