//! A second router, which shares no logic with the reference and differs from it where the contract allows: padded
//! JSON with nulls, no `ordered`, no set in a delete, the widest MessagePack, one command at a time, and no retry.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use redis::cmd;
use regex::Regex;
use serde_json::{Value, json};
use sinkcheck::{Adapter, BoxError};
use sinkcheck_reference::connection::{Connection, Endpoint};
use sinkcheck_reference::json::parse;

use self::Fault::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    DefaultsToQueues,
    RefusesWithNoName,
    SendsOnlyChangedBins,
    IgnoresTheChosenBins,
    SkipsDeletes,
    DropsOlderVersions,
    LowersNames,
    FallsBackToTheNamespace,
    NamesBlobsInHex,
    RoutesByFloats,
    AddsAField,
    TrimsItsQueues,
    QueuesTopicsToo,
    FailsWithNoRoute,
    SendsInsteadOfSkipping,
    ReplacesOnlyTheFirstMatch,
    TransformsTheDefault,
    KeepsTheUserKeyOfADelete,
    CallsListsOrdered,
    PacksNestedGeoJsonAsText,
    GivesTimesInSeconds,
    CallsEveryDeleteDurable,
    IgnoresTheMetadataKey,
    PacksTheDigestAsText,
    SwapsListAndMapCodes,
    PacksSingleFloats,
    RoundsIntegers,
    NeverReadsReplies,
    ChecksOnlyTheLastReply,
    NeverReconnects,
    /// Not a fault: RTO-7 allows this reading too.
    SendsDeletesWithNoNumbers,
}

#[derive(Default)]
pub(super) struct Plain {
    fault: Option<Fault>,
    settings: Value,
    host: Value,
    connection: Option<Connection>,
    /// The last notification of each digest.
    seen: HashMap<String, Value>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn is_transform(transform: &Value) -> bool {
    ["trim", "lowercase", "uppercase"].contains(&text(transform))
        || transform["regex"]["pattern"].as_str().is_some_and(|pattern| Regex::new(pattern).is_ok())
}

impl Adapter for Plain {
    async fn handle(&mut self, request: &Value) -> Result<Value, BoxError> {
        if request["cmd"] == "open" {
            (self.settings, self.host) = (request["configuration"].clone(), request["hostCredentials"].clone());
            match self.bad_key() {
                Some(_) if self.has(RefusesWithNoName) => return Err("bad settings".into()),
                Some(key) => return Err(format!("bad {key}.").into()),
                None => {}
            }
        }
        let mut outcome = Ok(());
        for notification in items(&request["notifications"]) {
            if outcome.is_ok() || self.has(ChecksOnlyTheLastReply) {
                outcome = self.deliver(notification.clone()).await;
            }
        }
        outcome.map(|()| Value::Null)
    }
}

impl Plain {
    pub(super) fn new(fault: Option<Fault>) -> Self {
        Self { fault, ..Self::default() }
    }

    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn setting<'a>(&'a self, key: &str, default: &'a str) -> &'a str {
        self.settings[key].as_str().unwrap_or(default)
    }

    fn bad_key(&self) -> Option<&str> {
        let (mode, format) = (self.setting("mode", "static"), self.setting("format", "json"));
        let kind = self.setting("type", if self.has(DefaultsToQueues) { "queue" } else { "" });
        let lacks = |key| self.setting(key, "").is_empty();
        let checks = [
            ("mode", !["static", "skip", "namespace", "set", "bin"].contains(&mode)),
            ("type", mode != "skip" && !["queue", "topic"].contains(&kind)),
            ("transforms", !items(&self.settings["transforms"]).iter().all(is_transform)),
            ("format", !["json", "flat-json", "message-pack"].contains(&format)),
            ("destination", mode == "static" && lacks("destination")),
            ("bin", mode == "bin" && lacks("bin")),
            ("default", mode == "bin" && lacks("default")),
            ("metadata-key", format == "flat-json" && lacks("metadata-key")),
        ];
        checks.into_iter().find_map(|(key, is_bad)| is_bad.then_some(key))
    }

    async fn deliver(&mut self, mut note: Value) -> Result<(), BoxError> {
        let last = self.seen.insert(note["digest"].to_string(), note.clone()).unwrap_or_default();
        let is_older = note["lut"].as_u64() < last["lut"].as_u64();
        if (self.has(DropsOlderVersions) && is_older) || (self.has(SkipsDeletes) && note["msg"] == "delete") {
            return Ok(());
        }
        let Some(mut name) = self.route(&note) else {
            return if self.has(FailsWithNoRoute) { Err("no route".into()) } else { Ok(()) };
        };
        if let Some(Value::Array(bins)) = note.get_mut("bins") {
            let chosen = self.settings["bins"].as_array().filter(|_| !self.has(IgnoresTheChosenBins));
            bins.retain(|bin| chosen.is_none_or(|chosen| chosen.contains(&bin["name"])));
            bins.retain(|bin| !(self.has(SendsOnlyChangedBins) && items(&last["bins"]).contains(bin)));
        }
        if note["msg"] == "delete" {
            note["set"].take();
            if !self.has(KeepsTheUserKeyOfADelete) {
                note["userKey"].take();
            }
        }
        match self.fault {
            Some(LowersNames) => name = name.to_lowercase(),
            Some(GivesTimesInSeconds) => note["lut"] = json!(note["lut"].as_u64().map(|time| time / 1000)),
            Some(CallsEveryDeleteDurable) => note["durable"] = json!(true),
            _ => {}
        }
        let body = match self.setting("format", "json") {
            "message-pack" => self.pack(&self.arrays(&note)),
            format => format!("{:#}\n", self.json(&note, format == "flat-json")).into_bytes(),
        };
        let trim = self.has(TrimsItsQueues).then_some(("MAXLEN", 1000));
        let mut append = cmd("XADD").arg((&name, trim, "*", "body", &body)).clone();
        append.arg(self.has(AddsAField).then_some(("format", "json")));
        if self.settings["type"] != "topic" || self.has(QueuesTopicsToo) {
            self.send(&append).await?;
        }
        if self.settings["type"] == "topic" {
            self.send(cmd("PUBLISH").arg((&name, &body))).await?;
        }
        Ok(())
    }

    async fn send(&mut self, command: &redis::Cmd) -> Result<(), BoxError> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                Endpoint::from_url(&format!("redis://{}:{}", text(&self.host["host"]), self.host["port"]))?
                    .connect()
                    .await?
            }
        };
        let outcome = match self.fault {
            Some(NeverReadsReplies) => connection.send(&command.get_packed_command()).await,
            _ => connection.call(command).await,
        };
        self.connection = (outcome.is_ok() || self.has(NeverReconnects)).then_some(connection);
        Ok(outcome?)
    }

    fn route(&self, note: &Value) -> Option<String> {
        let bin = items(&note["bins"]).iter().find(|bin| bin["name"] == self.settings["bin"]).unwrap_or(&Value::Null);
        let name = match (self.setting("mode", "static"), text(&bin["type"])) {
            ("skip", _) if !self.has(SendsInsteadOfSkipping) => return None,
            ("static" | "skip", _) => return self.settings["destination"].as_str().map(str::to_owned),
            ("set", _) if note["set"].is_null() && self.has(FallsBackToTheNamespace) => &note["namespace"],
            (mode @ ("namespace" | "set"), _) => &note[mode],
            (_, "blob") if self.has(NamesBlobsInHex) => {
                return Some(
                    STANDARD.decode(text(&bin["value"])).ok()?.iter().map(|byte| format!("{byte:02x}")).collect(),
                );
            }
            (_, "float") if self.has(RoutesByFloats) => &bin["value"],
            (_, "str" | "int" | "blob") => &bin["value"],
            _ => &Value::Null,
        };
        match (name.as_str(), self.settings["default"].as_str()) {
            (None, default) if !self.has(TransformsTheDefault) => default.map(str::to_owned),
            (name, default) => name.or(default).map(|name| self.transform(name)),
        }
    }

    fn transform(&self, name: &str) -> String {
        items(&self.settings["transforms"]).iter().fold(name.to_owned(), |name, transform| match text(transform) {
            "trim" => name.trim_ascii().to_owned(),
            "lowercase" => name.to_lowercase(),
            "uppercase" => name.to_uppercase(),
            _ => {
                let [pattern, java] = ["pattern", "replacement"].map(|key| text(&transform["regex"][key]));
                let with = Regex::new(r"(^|[^\\])\$(\d)").unwrap().replace_all(java, "$1$${$2}").replace(r"\$", "$$");
                let limit = usize::from(self.has(ReplacesOnlyTheFirstMatch));
                Regex::new(pattern).unwrap().replacen(&name, limit, with).into_owned()
            }
        })
    }

    /// For MessagePack a blob stays wrapped, and GeoJSON stays text.
    fn plain(&self, typed: &Value, packed: bool) -> Value {
        let value = &typed["value"];
        let inner = |item: &Value| match text(&item["type"]) {
            "geojson" if packed && !self.has(PacksNestedGeoJsonAsText) => json!({"ext": item["value"]}),
            _ => self.plain(item, packed),
        };
        match text(&typed["type"]) {
            "int" if self.has(RoundsIntegers) => json!(text(value).parse::<f64>().unwrap() as i64),
            "float" if !packed => parse(text(value).trim_end_matches(".0")).unwrap(),
            "int" | "float" => parse(text(value)).unwrap(),
            "geojson" if !packed => parse(text(value)).unwrap(),
            "blob" if packed => json!({"binary": value}),
            "list" => items(value).iter().map(inner).collect(),
            "map" => items(value).iter().rev().map(|item| (text(&item["name"]), inner(item))).collect(),
            _ => value.clone(),
        }
    }

    fn json(&self, note: &Value, flat: bool) -> Value {
        let user_key = self.plain(&note["userKey"], false);
        let names: &[&str] = match (flat, note["msg"] == "write") {
            (false, true) => &["lut", "exp", "gen", "msg"],
            (false, false) => &["durable", "msg"],
            (true, true) => &["exp", "lut", "gen", "msg", "digest", "set", "namespace"],
            (true, false) if self.has(SendsDeletesWithNoNumbers) => &["durable", "msg", "digest", "namespace"],
            (true, false) => &["durable", "lut", "gen", "msg", "digest", "set", "namespace"],
        };
        let mut members: Value = names.iter().map(|name| (*name, note[name].clone())).collect();
        if flat {
            members["userKey"] = user_key;
            let mut message = self.plain(&json!({"type": "map", "value": note["bins"]}), false);
            message[if self.has(IgnoresTheMetadataKey) { "metadata" } else { self.setting("metadata-key", "") }] =
                members;
            return message;
        }
        members["key"] = json!([note["namespace"], note["set"], note["digest"], user_key]);
        if let Value::Array(bins) = &note["bins"] {
            let bin = |bin: &Value| json!({"value": self.plain(bin, false), "type": bin["type"], "name": bin["name"]});
            members["bins"] = bins.iter().map(bin).collect();
            if self.has(CallsListsOrdered) && bins.first().is_some_and(|bin| bin["type"] == "list") {
                members["bins"][0]["ordered"] = json!(true);
            }
        }
        members
    }

    fn arrays(&self, note: &Value) -> Value {
        let digest =
            if self.has(PacksTheDigestAsText) { note["digest"].clone() } else { json!({"binary": note["digest"]}) };
        let key = json!([note["namespace"], note["set"], digest, self.plain(&note["userKey"], true)]);
        if note["msg"] == "delete" {
            return json!([1, 2, [key, u8::from(note["durable"] == true)]]);
        }
        let (map, list) = if self.has(SwapsListAndMapCodes) { (20, 19) } else { (19, 20) };
        let codes = json!({"int": 1, "float": 2, "str": 3, "blob": 4, "map": map, "list": list, "geojson": 23});
        let bin = |bin: &Value| json!([bin["name"], codes[text(&bin["type"])], 0, self.plain(bin, true)]);
        json!([
            1,
            1,
            [key, note["gen"], note["exp"], note["lut"], Value::from_iter(items(&note["bins"]).iter().map(bin))]
        ])
    }

    fn pack(&self, value: &Value) -> Vec<u8> {
        let sized =
            |marker: u8, size: usize, rest: Vec<u8>| [&[marker][..], &(size as u32).to_be_bytes(), &rest].concat();
        match value {
            Value::Number(number) => match (number.as_i64(), number.as_f64().unwrap()) {
                (Some(integer), _) => [&[0xd3][..], &integer.to_be_bytes()].concat(),
                (_, float) if self.has(PacksSingleFloats) => [&[0xca][..], &(float as f32).to_be_bytes()].concat(),
                (_, float) => [&[0xcb][..], &float.to_be_bytes()].concat(),
            },
            Value::String(text) => sized(0xdb, text.len(), text.clone().into_bytes()),
            Value::Array(items) => sized(0xdd, items.len(), items.iter().flat_map(|item| self.pack(item)).collect()),
            Value::Object(members) if members.contains_key("binary") => {
                let bytes = STANDARD.decode(text(&members["binary"])).unwrap();
                sized(0xc6, bytes.len(), bytes)
            }
            Value::Object(members) if members.contains_key("ext") => {
                let shape = text(&members["ext"]);
                sized(0xc9, shape.len(), [&[23], shape.as_bytes()].concat())
            }
            Value::Object(members) => {
                let pairs =
                    members.iter().flat_map(|(name, value)| [self.pack(&json!(name)), self.pack(value)].concat());
                sized(0xdf, members.len(), pairs.collect())
            }
            Value::Null | Value::Bool(_) => vec![0xc0],
        }
    }
}
