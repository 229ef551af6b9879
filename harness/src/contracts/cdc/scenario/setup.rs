//! A scenario's settings, read as the contract reads them. The reference's parser is not used, so that its bugs are found.

use std::time::Duration;

use serde_json::{Map, Value};
use sinkcheck_reference::cdc::Entity;
use sinkcheck_reference::json::{self, Ordered};

use super::{ABSENT, Seeds, TrustStore};
use crate::model::escape::{excerpt, show};
use crate::model::unescape::read_text;
use crate::model::wording::unknown;

/// The flat layout's metadata names, without their prefix, in order.
pub(crate) const METADATA: [&str; 10] =
    ["op", "snapshot", "entity", "key", "keys", "ts_ms", "source_ts_ms", "transaction", "before", "nulls"];

/// The enumerated settings and their names, the default first.
pub(crate) const CHOICES: [(&str, &[&str]); 4] = [
    ("payloadLayout", &["FLAT", "JSON"]),
    ("nullValueMode", &["OMIT_AND_LIST", "SENTINEL"]),
    ("binaryEncoding", &["HEX", "BASE64"]),
    ("trimStrategy", &["NONE", "MAXLEN", "MINID"]),
];

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    Flag,
    Integer,
    /// Text that may be `null`.
    Nullable,
    /// Names, with commas between them.
    Names,
    Json,
}

pub(super) type Members = &'static [(&'static str, Kind)];

pub(super) const CONFIGURATION: Members = &[
    ("streamKeyPrefix", Kind::Text),
    ("streamKeyTemplate", Kind::Text),
    ("payloadLayout", Kind::Text),
    ("jsonFieldName", Kind::Text),
    ("metadataFieldPrefix", Kind::Text),
    ("nullValueMode", Kind::Text),
    ("nullSentinel", Kind::Text),
    ("binaryEncoding", Kind::Text),
    ("includeBeforeImage", Kind::Flag),
    ("emitMarkerEvents", Kind::Flag),
    ("trimStrategy", Kind::Text),
    ("trimMaxLen", Kind::Integer),
    ("trimMinIdRetentionSeconds", Kind::Integer),
    ("trimApproximate", Kind::Flag),
    ("pipelineBatchSize", Kind::Integer),
    ("sourceChangeRetention", Kind::Integer),
    ("technicalFields", Kind::Json),
];

pub(crate) fn configuration_names() -> impl Iterator<Item = &'static str> {
    CONFIGURATION.iter().map(|(name, _)| *name)
}

/// A host or a trust store's path is never taken from a scenario, so that a file cannot aim a subject elsewhere.
pub(super) const CONNECTION: Members = &[
    ("host", Kind::Text),
    ("username", Kind::Text),
    ("password", Kind::Text),
    ("databaseName", Kind::Text),
    ("disableAuth", Kind::Flag),
    ("enableTls", Kind::Flag),
    ("trustServerCertificate", Kind::Flag),
    ("certificatePath", Kind::Nullable),
    ("certificatePassword", Kind::Nullable),
    ("additionalHosts", Kind::Json),
    ("commandTimeoutSeconds", Kind::Integer),
    ("clientName", Kind::Text),
];

pub(super) const ENTITY: Members = &[
    ("table", Kind::Text),
    ("keys", Kind::Names),
    ("schema", Kind::Text),
    ("streamKey", Kind::Text),
    ("pipelineBatchSize", Kind::Integer),
];
pub(super) const KEY_MAPPING: Members =
    &[("prefix", Kind::Text), ("suffix", Kind::Text), ("separator", Kind::Text), ("keys", Kind::Names)];

/// A member's own name and its JSON value, which is none when it is left out.
pub(super) fn member(members: Members, name: &str, written: &str) -> Result<(&'static str, Option<Value>), String> {
    let found = members.iter().find(|(known, _)| *known == name);
    let (name, kind) = found.ok_or_else(|| unknown("setting", name, members.iter().map(|(known, _)| *known)))?;
    let wrong = |form: &str| format!("{name} must be {form}, not {}", excerpt(&show(written), 40));
    let value = match kind {
        _ if written == ABSENT => return Ok((name, None)),
        _ if written.is_empty() => return Err(format!("{name} has no value; write \"\" for empty text, or {ABSENT}")),
        Kind::Nullable if written == "null" => Value::Null,
        Kind::Text | Kind::Nullable => read_text(written)?.into(),
        Kind::Flag => written.trim_matches('"').parse::<bool>().map_err(|_| wrong("true or false"))?.into(),
        Kind::Integer => written.trim_matches('"').parse::<i64>().map_err(|_| wrong("an integer"))?.into(),
        Kind::Names if written.starts_with('[') => {
            serde_json::from_str::<Vec<String>>(written).map_err(|_| wrong("a list of names"))?.into()
        }
        Kind::Names => written.split(',').map(|name| read_text(name.trim())).collect::<Result<Vec<_>, _>>()?.into(),
        Kind::Json => json::parse(written).map_err(|_| wrong("JSON"))?,
    };
    match (*name, &value) {
        ("host", host) if host != "localhost" && host != "127.0.0.1" => Err(wrong("localhost or 127.0.0.1")),
        ("certificatePath", Value::String(_)) => Err(wrong("null (\"the sink is given the trust store\" sets it)")),
        ("additionalHosts", hosts) if *hosts != Value::Array(Vec::new()) => {
            Err(wrong("[] (\"a cluster of three nodes\" sets it)"))
        }
        ("commandTimeoutSeconds", seconds)
            if !seconds.as_u64().is_some_and(|seconds| (1..=86_400).contains(&seconds)) =>
        {
            Err(wrong("from 1 to 86400"))
        }
        _ => Ok((name, Some(value))),
    }
}

/// A trim clause. The number is of entries under `MAXLEN`, and of seconds under `MINID`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Trim {
    pub(crate) by_age: bool,
    pub(crate) approximate: bool,
    pub(crate) number: i64,
}

#[derive(Default)]
pub(crate) struct Setup {
    pub(crate) configuration: Map<String, Value>,
    /// The same in the scenario's order, as the sink gets it.
    pub(crate) written_configuration: Ordered,
    /// Members of both credentials objects. None removes a member that the harness would otherwise send.
    pub(crate) connection: Vec<(&'static str, Option<Value>)>,
    pub(crate) trust_store: Option<TrustStore>,
    pub(crate) has_platform_certificate: bool,
    pub(crate) has_unresponsive_host: bool,
    pub(crate) cluster: Option<Seeds>,
}

impl Setup {
    pub(crate) fn text<'a>(&'a self, name: &str, default: &'a str) -> &'a str {
        self.configuration.get(name).and_then(Value::as_str).unwrap_or(default)
    }

    pub(super) fn number(&self, name: &str) -> Option<i64> {
        self.configuration.get(name).and_then(Value::as_i64)
    }

    pub(crate) fn flag(&self, name: &str, default: bool) -> bool {
        self.configuration.get(name).and_then(Value::as_bool).unwrap_or(default)
    }

    pub(crate) fn is(&self, name: &str, choice: &str) -> bool {
        self.text(name, "").eq_ignore_ascii_case(choice)
    }

    pub(crate) fn is_json(&self) -> bool {
        self.is("payloadLayout", "JSON")
    }

    pub(crate) fn metadata_prefix(&self) -> &str {
        self.text("metadataFieldPrefix", "_")
    }

    /// Which metadata a flat field is, if any.
    pub(crate) fn metadata(&self, field: &[u8]) -> Option<&'static str> {
        let name = field.strip_prefix(self.metadata_prefix().as_bytes())?;
        METADATA.into_iter().find(|known| known.as_bytes() == name)
    }

    pub(crate) fn trim(&self) -> Option<Trim> {
        let by_age = self.is("trimStrategy", "MINID");
        let number = self.number(if by_age { "trimMinIdRetentionSeconds" } else { "trimMaxLen" }).unwrap_or(0);
        (by_age || self.is("trimStrategy", "MAXLEN")).then(|| Trim {
            by_age,
            approximate: self.flag("trimApproximate", true),
            number,
        })
    }

    pub(crate) fn batch_size(&self, entity: &Entity) -> usize {
        let size =
            entity.pipeline_batch_size.filter(|size| *size > 0).or(self.number("pipelineBatchSize")).unwrap_or(1000);
        usize::try_from(size).unwrap_or(1).max(1)
    }

    /// KEY-1 to KEY-3, with the reference's choice on O-6 and O-7, which only `@strict` scenarios reach.
    pub(crate) fn stream_key(&self, entity: &Entity) -> String {
        if let Some(key) = entity.stream_key.as_ref().filter(|key| !key.trim().is_empty()) {
            return key.clone();
        }
        let (prefix, template) = (self.text("streamKeyPrefix", ""), self.text("streamKeyTemplate", ""));
        let (scope, collection) = (entity.schema.as_deref().unwrap_or_default().trim(), entity.table.trim());
        if template.trim().is_empty() {
            return [prefix, scope, collection]
                .into_iter()
                .filter(|part| !part.trim().is_empty())
                .collect::<Vec<_>>()
                .join(":");
        }
        let full_name = if scope.is_empty() { collection.to_owned() } else { format!("{scope}.{collection}") };
        let values = [("prefix}", prefix), ("scope}", scope), ("collection}", collection), ("entity}", &full_name)];
        let mut pieces = template.split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |key, piece| match values.iter().find(|(name, _)| piece.starts_with(name)) {
            Some((name, value)) => key + value + &piece[name.len()..],
            None => key + "{" + piece,
        })
    }

    pub(crate) fn credential(&self, name: &str) -> Option<&Value> {
        self.connection.iter().rfind(|(own, _)| *own == name)?.1.as_ref()
    }

    pub(crate) fn is_on(&self, credential: &str) -> bool {
        self.credential(credential) == Some(&Value::Bool(true))
    }

    /// The user that the sink signs in as, if it signs in (CONN-2, CONN-3).
    pub(crate) fn user(&self) -> Option<&str> {
        let password = self.credential("password").and_then(Value::as_str).unwrap_or_default();
        if password.is_empty() || self.is_on("disableAuth") {
            return None;
        }
        let name = self.credential("username").and_then(Value::as_str);
        Some(name.filter(|name| !name.trim().is_empty()).unwrap_or("default"))
    }

    /// CONN-5.
    pub(crate) fn client_name(&self) -> Option<&str> {
        let name = self.credential("clientName").and_then(Value::as_str).unwrap_or("gluesync-redis-streams");
        Some(name).filter(|name| !name.trim().is_empty())
    }

    pub(crate) fn database(&self) -> u32 {
        let index = self.credential("databaseName").and_then(Value::as_str).and_then(|index| index.parse().ok());
        index.filter(|_| self.cluster.is_none()).unwrap_or(0)
    }

    pub(crate) fn command_timeout(&self) -> Duration {
        Duration::from_secs(self.credential("commandTimeoutSeconds").and_then(Value::as_u64).unwrap_or(60))
    }
}
