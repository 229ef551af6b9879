//! The formats `json` and `flat-json`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::notification::{Bin, Event, Value};
use super::{Error, Notification};
use crate::json::Ordered;

pub(super) fn nested(notification: &Notification, bins: &[&Bin]) -> Ordered {
    let Notification { namespace, set, digest, generation, last_update, event, .. } = notification;
    let key = Ordered::Array(vec![
        namespace.as_str().into(),
        set.as_deref().into(),
        STANDARD.encode(digest).into(),
        notification.user_key().map_or(().into(), plain),
    ]);
    match *event {
        Event::Write { expiry, .. } => Ordered::object([
            ("msg", "write".into()),
            ("key", key),
            ("gen", (*generation).into()),
            ("exp", expiry.into()),
            ("lut", (*last_update).into()),
            ("bins", bins.iter().copied().map(typed).collect()),
        ]),
        Event::Delete { durable } => {
            Ordered::object([("msg", "delete".into()), ("key", key), ("durable", durable.into())])
        }
    }
}

pub(super) fn flat(notification: &Notification, bins: &[&Bin], metadata_key: &str) -> Result<Ordered, Error> {
    let Notification { namespace, set, digest, generation, last_update, event, .. } = notification;
    if bins.iter().any(|bin| bin.name == metadata_key) {
        return Err(Error::BinClash(metadata_key.to_owned()));
    }
    let (msg, last) = match *event {
        Event::Write { expiry, .. } => ("write", ("exp", Some(expiry.into()))),
        Event::Delete { durable } => ("delete", ("durable", Some(durable.into()))),
    };
    let metadata = [
        ("namespace", Some(namespace.as_str().into())),
        ("set", set.as_deref().map(Ordered::from)),
        ("userKey", notification.user_key().map(plain)),
        ("digest", Some(STANDARD.encode(digest).into())),
        ("msg", Some(msg.into())),
        ("gen", Some((*generation).into())),
        ("lut", Some((*last_update).into())),
        last,
    ];
    let metadata = Ordered::object(metadata.into_iter().filter_map(|(name, value)| Some((name, value?))));
    Ok(Ordered::object([(metadata_key, metadata)].into_iter().chain(bins.iter().copied().map(member))))
}

fn typed(bin: &Bin) -> Ordered {
    let mut typed = Ordered::object([
        ("name", bin.name.as_str().into()),
        ("type", type_name(&bin.value).into()),
        ("value", plain(&bin.value)),
    ]);
    if matches!(bin.value, Value::List(_)) {
        typed.set("ordered", Some(false.into()));
    }
    typed
}

fn member(bin: &Bin) -> (&str, Ordered) {
    (&bin.name, plain(&bin.value))
}

fn plain(value: &Value) -> Ordered {
    match value {
        Value::Str(text) => text.as_str().into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Blob(bytes) => STANDARD.encode(bytes).into(),
        Value::List(items) => items.iter().map(plain).collect(),
        Value::Map(members) => Ordered::object(members.iter().map(member)),
        Value::GeoJson(shape) => shape.object.clone(),
    }
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Str(_) => "str",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::Blob(_) => "blob",
        Value::List(_) => "list",
        Value::Map(_) => "map",
        Value::GeoJson(_) => "geojson",
    }
}
