//! A notification about a record, read from the adapter protocol's JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::json::Ordered;

/// A write or a delete of one record. It is read from the JSON that the `notify` command carries.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub(super) namespace: String,
    pub(super) set: Option<String>,
    #[serde(deserialize_with = "digest")]
    pub(super) digest: [u8; 20],
    user_key: Option<Value>,
    #[serde(rename = "gen")]
    pub(super) generation: u32,
    #[serde(rename = "lut")]
    pub(super) last_update: u64,
    #[serde(flatten)]
    pub(super) event: Event,
}

impl Notification {
    /// The user key that a message carries. A delete's message has none.
    pub(super) fn user_key(&self) -> Option<&Value> {
        self.user_key.as_ref().filter(|_| matches!(self.event, Event::Write { .. }))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "msg", rename_all = "lowercase")]
pub(super) enum Event {
    Write {
        #[serde(rename = "exp")]
        expiry: u64,
        bins: Vec<Bin>,
    },
    Delete {
        durable: bool,
    },
}

/// A bin, or a member of a map.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Bin {
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) value: Value,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
pub(super) enum Value {
    Str(String),
    Int(#[serde(deserialize_with = "integer")] i64),
    Float(#[serde(deserialize_with = "float")] f64),
    Blob(#[serde(deserialize_with = "blob")] Vec<u8>),
    List(Vec<Value>),
    Map(Vec<Bin>),
    GeoJson(GeoJson),
}

/// MessagePack carries the text, and the JSON formats the object.
#[derive(Clone, Debug)]
pub(super) struct GeoJson {
    pub(super) text: String,
    pub(super) object: Ordered,
}

fn from_text<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T, D::Error> {
    let text = String::deserialize(deserializer)?;
    parse(&text).ok_or_else(|| D::Error::custom(format!("{text:?} is not {expected}")))
}

fn digest<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[u8; 20], D::Error> {
    from_text(deserializer, "a digest of 20 bytes in Base64", |text| STANDARD.decode(text).ok()?.try_into().ok())
}

fn integer<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    from_text(deserializer, "a 64-bit integer", |text| text.parse().ok())
}

fn float<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    from_text(deserializer, "a finite number", |text| text.parse().ok().filter(|number: &f64| number.is_finite()))
}

fn blob<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    from_text(deserializer, "Base64", |text| STANDARD.decode(text).ok())
}

impl<'de> Deserialize<'de> for GeoJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer, "a GeoJSON object", |text| {
            let object = Ordered::parse(text).ok().filter(|json| matches!(json, Ordered::Object(_)))?;
            Some(Self { text: text.to_owned(), object })
        })
    }
}
