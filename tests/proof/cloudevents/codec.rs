//! The test client's events, as entries and messages.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};
use sinkcheck_reference::cloudevents::Event;
use sinkcheck_reference::json::parse;

use super::faults::Fault::*;
use super::faults::Variant;

pub(super) type Fields = Vec<(Vec<u8>, Vec<u8>)>;

pub(super) fn validate(is: Variant, event: &Value) -> Result<(), String> {
    if is == Variant::Pedantic {
        super::specification::check(event)?;
    }
    let mut checked = Map::new();
    for (name, value) in event.as_object().into_iter().flatten() {
        match name.as_str() {
            "time" if is.has(RefusesALowerCaseTime) && text(value).contains('t') => return Err("bad time".into()),
            "source" if is == Variant::Lenient && value.as_str().is_some_and(|source| !source.is_empty()) => {
                checked.insert(name.clone(), "/any".into())
            }
            "specversion" | "id" | "source" | "type" | "data" | "data_base64" if is == Variant::Lenient => {
                checked.insert(name.clone(), value.clone())
            }
            "time" | "dataschema" | "datacontenttype" if is == Variant::Lenient => None,
            _ if is == Variant::Lenient => checked.insert(name.clone(), "any".into()),
            "data" if is.has(AllowsBothKindsOfData) => None,
            _ if is.has(AllowsEmptyAttributes) && value == "" => checked.insert(name.clone(), "1.0".into()),
            _ if is.has(AllowsUpperCaseNames) => checked.insert(name.to_lowercase(), value.clone()),
            _ if is.has(AllowsALineBreakAfterAName) => checked.insert(name.trim_end().into(), value.clone()),
            _ => checked.insert(name.clone(), value.clone()),
        };
    }
    match Event::from_json(Value::from(checked).to_string().as_bytes()) {
        Ok(_) => Ok(()),
        Err(_) if is.has(ErrorsNameNothing) => Err("invalid event".into()),
        Err(error) => Err(error.to_string()),
    }
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn is_json(is: Variant, event: &Value) -> bool {
    let Some(kind) = event["datacontenttype"].as_str().map(str::to_lowercase) else { return true };
    let media = kind.split(';').next().unwrap_or_default().trim();
    media.ends_with("json") || (is.has(AnyTypeWithJsonInItIsJson) && media.contains("json"))
}

fn raw_data(is: Variant, event: &Value) -> Option<Vec<u8>> {
    if let Some(base64) = event["data_base64"].as_str() {
        return if is.has(StoresBase64) { Some(base64.into()) } else { STANDARD.decode(base64).ok() };
    }
    Some(match event.get("data")? {
        Value::String(text) if !is_json(is, event) => text.clone().into(),
        Value::String(text) if is.is_contrary() && event["datacontenttype"].is_null() => text.clone().into(),
        data if is.is_contrary() => format!("{data:#}").into(),
        data => data.to_string().into(),
    })
}

pub(super) fn to_message(is: Variant, event: &Value) -> Vec<u8> {
    if is.is_contrary() { raw_data(is, event).unwrap_or_default() } else { event.to_string().into() }
}

pub(super) fn to_fields(is: Variant, event: &Value, data_field: &str) -> Fields {
    let data = raw_data(is, event).or_else(|| (!is.is_contrary()).then(Vec::new));
    let mut fields = Fields::from_iter(data.map(|data| (data_field.into(), data)));
    for (name, value) in event.as_object().into_iter().flatten().rev() {
        let field = match name.as_str() {
            "data" | "data_base64" => continue,
            _ if value.is_null() || (is.has(DropsFalseAttributes) && value == false) => continue,
            "datacontenttype" if !is.is_contrary() => "content-type".into(),
            _ => format!("ce_{name}"),
        };
        fields.push((field.into(), text(value).into()));
    }
    if is == Variant::Pedantic && event["datacontenttype"].is_null() && event.get("data").is_some() {
        // The JSON format asks for its implied type to be explicit in another binding.
        fields.push(("content-type".into(), "application/json".into()));
    }
    fields
}

fn foreign(id: &str) -> Value {
    json!({"specversion": "1.0", "id": id, "source": "urn:elsewhere", "type": "unknown"})
}

fn with_data(is: Variant, mut event: Value, raw: &[u8]) -> Value {
    let raw = if is.has(ReadsAMebibyte) { &raw[..raw.len().min(1 << 20)] } else { raw };
    match parse(raw) {
        _ if raw.is_empty() => {}
        _ if is == Variant::Pedantic && event["datacontenttype"].is_null() => {
            event["data_base64"] = STANDARD.encode(raw).into();
        }
        Ok(mut data) if (is_json(is, &event) && !is.is_contrary()) || is.has(ParsesAnyDataAsJson) => {
            if let Some(id) = data.get_mut("id").filter(|id| id.is_number() && is.has(IntegersPassThroughAFloat)) {
                *id = id.as_f64().into();
            }
            event["data"] = data;
        }
        _ if is.has(BytesPassThroughText) => event["data"] = String::from_utf8_lossy(raw).into(),
        _ => event["data_base64"] = STANDARD.encode(raw).into(),
    }
    event
}

pub(super) fn from_message(is: Variant, payload: &[u8], serial: usize) -> Value {
    let event = parse(payload).ok().filter(|event| validate(Variant::Eager, event).is_ok());
    event.unwrap_or_else(|| with_data(is, foreign(&serial.to_string()), payload))
}

/// None for an entry whose attributes are not valid.
pub(super) fn from_fields(is: Variant, place: &str, fields: &Fields, data_field: &str) -> Option<Value> {
    let mut event = foreign(if is.has(GivesForeignEntriesOneId) { "entry" } else { place });
    let mut all = json!({});
    let is_kept = |(name, _): &&(Vec<u8>, _)| !(is.has(DropsAttributesNamedRedis) && name.starts_with(b"ce_redis"));
    for (name, value) in fields.iter().filter(is_kept).take(if is.has(Keeps255Fields) { 255 } else { usize::MAX }) {
        let (name, value) = (String::from_utf8_lossy(name), String::from_utf8_lossy(value));
        if let Some(attribute) = name.strip_prefix("ce_").or((name == "content-type").then_some("datacontenttype")) {
            event[attribute] = value.clone().into();
        }
        let typed = serde_json::from_str(&value).ok().filter(|_| is.has(TypesForeignFields));
        let name = if is.has(LowersForeignNames) { name.to_lowercase().into() } else { name };
        all[&*name] = typed.unwrap_or(value.into());
    }
    validate(if is == Variant::Lenient { is } else { Variant::Eager }, &event).ok()?;
    if is.has(MakesUpATimeWithNoOffset) && event["time"].is_null() {
        event["time"] = "2024-05-17T09:30:00".into();
    }
    match fields.iter().find(|(name, _)| name == data_field.as_bytes()) {
        Some((_, raw)) if !(is.has(WrapsBareData) && all["ce_id"].is_null()) => event = with_data(is, event, raw),
        _ => event["data"] = all,
    }
    Some(event)
}
