//! A CloudEvent that is always valid.

mod attribute;
mod json;
mod redis;
mod uri;

use serde_json::{Map, Value};

use super::Invalid;

/// A valid CloudEvents 1.0 event: its attributes, and its data as bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    attributes: Map<String, Value>,
    data: Option<Data>,
}

/// The raw data, by the form that it takes in the JSON format.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Data {
    /// JSON text. It is never parsed into numbers, which would round them.
    Json(String),
    Text(String),
    Binary(Vec<u8>),
}

impl Event {
    /// An event with the required attributes and no data.
    pub fn new(id: &str, source: &str, kind: &str) -> Result<Self, Invalid> {
        let event = Self { attributes: Map::new(), data: None }.with("specversion", "1.0")?;
        event.with("id", id)?.with("source", source)?.with("type", kind)
    }

    /// Sets an attribute to a string, a boolean or an integer of 32 bits. A value that CloudEvents forbids is refused.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Result<Self, Invalid> {
        let value = value.into();
        attribute::check(name, &value)?;
        self.attributes.insert(name.into(), value);
        // The form of the data follows its content type.
        if let ("datacontenttype", Some(raw)) = (name, self.data()) {
            self.data = Some(Data::classify(raw.to_vec(), self.content_type()));
        }
        Ok(self)
    }

    /// Sets the data to a JSON value, and the content type to `application/json`.
    pub fn with_json(self, data: &Value) -> Self {
        self.with_json_text(data.to_string())
    }

    fn with_json_text(mut self, json: String) -> Self {
        self.attributes.insert("datacontenttype".into(), "application/json".into());
        Self { data: Some(Data::Json(json)), ..self }
    }

    /// Sets the raw data and its content type.
    pub fn with_data(self, content_type: &str, data: impl Into<Vec<u8>>) -> Result<Self, Invalid> {
        Self { data: Some(Data::Binary(data.into())), ..self }.with("datacontenttype", content_type)
    }

    /// The `id` attribute.
    pub fn id(&self) -> &str {
        self.text("id").unwrap_or_default()
    }

    /// The `source` attribute.
    pub fn source(&self) -> &str {
        self.text("source").unwrap_or_default()
    }

    /// The `type` attribute.
    pub fn kind(&self) -> &str {
        self.text("type").unwrap_or_default()
    }

    /// The `datacontenttype` attribute.
    pub fn content_type(&self) -> Option<&str> {
        self.text("datacontenttype")
    }

    /// Every attribute, extensions included. A stream holds only text, so numbers and booleans that are read from a
    /// stream are strings.
    pub fn attributes(&self) -> &Map<String, Value> {
        &self.attributes
    }

    /// The raw data.
    pub fn data(&self) -> Option<&[u8]> {
        self.data.as_ref().map(|data| match data {
            Data::Json(text) | Data::Text(text) => text.as_bytes(),
            Data::Binary(bytes) => bytes,
        })
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.attributes.get(name)?.as_str()
    }
}

impl Data {
    /// The most readable form that gives the same bytes back (CEO-5).
    fn classify(raw: Vec<u8>, content_type: Option<&str>) -> Self {
        let media = content_type.map(media_type);
        match String::from_utf8(raw) {
            Ok(text) if is_json(content_type) && json::is_portable(&text) => Self::Json(text),
            Ok(text)
                if !is_json(content_type) && media.is_some_and(|m| m.starts_with("text/") || m.ends_with("xml")) =>
            {
                Self::Text(text)
            }
            Ok(text) => Self::Binary(text.into()),
            Err(error) => Self::Binary(error.into_bytes()),
        }
    }
}

fn media_type(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

/// The JSON format treats data with no content type as JSON.
fn is_json(content_type: Option<&str>) -> bool {
    content_type.map(media_type).is_none_or(|media| media.ends_with("/json") || media.ends_with("+json"))
}
