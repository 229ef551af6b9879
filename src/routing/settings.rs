//! The settings, and how they turn a notification into a message.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value as Json;

use super::notification::{Bin, Event, Value};
use super::transform::Transform;
use super::{Error, Notification, json, message_pack};

const KEYS: [&str; 9] =
    ["mode", "type", "destination", "default", "bin", "transforms", "bins", "format", "metadata-key"];

/// Validated settings.
#[derive(Clone, Debug)]
pub struct Settings {
    route: Route,
    transforms: Vec<Transform>,
    pub(super) kind: Kind,
    format: Format,
    /// If this is `None`, every bin is sent.
    bins: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
enum Route {
    Static(String),
    Skip,
    Namespace { default: Option<String> },
    Set { default: Option<String> },
    Bin { name: String, default: String },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Queue,
    Topic,
}

#[derive(Clone, Debug)]
enum Format {
    Json,
    FlatJson { metadata_key: String },
    MessagePack,
}

/// What is sent for one notification.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The stream's key, or the channel.
    pub destination: String,
    /// The notification in the chosen format.
    pub body: Vec<u8>,
}

fn refuse(key: &str, cause: impl Into<String>) -> Error {
    Error::Setting { key: key.to_owned(), cause: cause.into() }
}

impl Settings {
    /// Validates the `configuration` object of the adapter protocol. A null is a setting that is left out.
    pub fn from_json(configuration: &Json) -> Result<Self, Error> {
        let members = configuration.as_object().ok_or_else(|| refuse("configuration", "must be an object"))?;
        if let Some(key) = members.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(refuse(key, format!("is not a setting; the settings are {}", KEYS.join(", "))));
        }
        let optional = |key| match &configuration[key] {
            Json::Null => Ok(None),
            Json::String(text) if !text.is_empty() => Ok(Some(text.clone())),
            other => Err(refuse(key, format!("must be text that is not empty, not {other}"))),
        };
        let required = |key, reason| optional(key)?.ok_or_else(|| refuse(key, format!("is required {reason}")));
        let unknown = |key, names, name| refuse(key, format!("must be {names}, not {name:?}"));

        let route = match optional("mode")?.as_deref().unwrap_or("static") {
            "static" => Route::Static(required("destination", "for static routing")?),
            "skip" => Route::Skip,
            "namespace" => Route::Namespace { default: optional("default")? },
            "set" => Route::Set { default: optional("default")? },
            "bin" => {
                let reason = "for routing by a record's value";
                Route::Bin { name: required("bin", reason)?, default: required("default", reason)? }
            }
            other => return Err(unknown("mode", "static, skip, namespace, set or bin", other.to_owned())),
        };
        let kind = match (optional("type")?.as_deref(), &route) {
            (Some("queue"), _) | (None, Route::Skip) => Kind::Queue,
            (Some("topic"), _) => Kind::Topic,
            (Some(other), _) => return Err(unknown("type", "queue or topic", other.to_owned())),
            (None, _) => return Err(refuse("type", "is required and is queue or topic")),
        };
        let format = match optional("format")?.as_deref().unwrap_or("json") {
            "json" => Format::Json,
            "flat-json" => Format::FlatJson { metadata_key: required("metadata-key", "for flat-json")? },
            "message-pack" => Format::MessagePack,
            other => return Err(unknown("format", "json, flat-json or message-pack", other.to_owned())),
        };
        let transforms = serde_json::from_value::<Option<_>>(configuration["transforms"].clone())
            .map_err(|error| {
                refuse("transforms", format!("must be a list of trim, lowercase, uppercase and regex: {error}"))
            })?
            .unwrap_or_default();
        let bins = serde_json::from_value(configuration["bins"].clone());
        Ok(Self { route, transforms, kind, format, bins: bins.map_err(|_| refuse("bins", "must be a list of names"))? })
    }

    /// The message for a notification, or none when it has no route.
    pub fn message(&self, notification: &Notification) -> Result<Option<Message>, Error> {
        let chosen = |bin: &&Bin| self.bins.as_ref().is_none_or(|names| names.contains(&bin.name));
        let bins: Vec<_> = match &notification.event {
            Event::Write { bins, .. } => bins.iter().filter(chosen).collect(),
            Event::Delete { .. } => Vec::new(),
        };
        let Some(destination) = self.destination(notification, &bins) else { return Ok(None) };
        let body = match &self.format {
            Format::Json => json::nested(notification, &bins).to_string().into_bytes(),
            Format::FlatJson { metadata_key } => {
                json::flat(notification, &bins, metadata_key)?.to_string().into_bytes()
            }
            Format::MessagePack => message_pack::encode(notification, &bins),
        };
        Ok(Some(Message { destination, body }))
    }

    fn destination(&self, notification: &Notification, bins: &[&Bin]) -> Option<String> {
        let (name, default) = match &self.route {
            Route::Static(destination) => (None, Some(destination)),
            Route::Skip => (None, None),
            Route::Namespace { default } => (Some(notification.namespace.clone()), default.as_ref()),
            Route::Set { default } => (notification.set.clone(), default.as_ref()),
            Route::Bin { name, default } => {
                let name = bins.iter().find(|bin| bin.name == *name).and_then(|bin| match &bin.value {
                    Value::Str(text) => Some(text.clone()),
                    Value::Int(number) => Some(number.to_string()),
                    Value::Blob(bytes) => Some(STANDARD.encode(bytes)),
                    _ => None,
                });
                (name, Some(default))
            }
        };
        let transformed = |name| self.transforms.iter().fold(name, |name: String, transform| transform.apply(&name));
        let is_given = |name: &String| !name.is_empty();
        name.filter(is_given).map(transformed).filter(is_given).or_else(|| default.cloned())
    }
}
