//! What the sink is opened with, read as `cdc`'s rules read it. The reference's parser is not used, so that its bugs are found.

use std::time::Duration;

use serde_json::{Map, Value};
use sinkcheck_reference::cdc::{Entity, Op};
use sinkcheck_reference::json::Ordered;

use super::change::InputChange;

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

/// How the value of a setting is written.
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

/// A host or a trust store's path is never taken from a scenario, so that a file cannot send a subject to another server.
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TrustStore {
    OneAuthority,
    ManyAuthorities,
    Missing,
    /// The files hold only this text.
    Broken(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Seed {
    Live,
    /// It refuses connections.
    Dead,
    /// It accepts connections and never answers.
    Silent,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Seeds {
    AllLive,
    /// The first is the main host. One is live.
    Listed(Vec<Seed>),
    MainLive,
    /// The main host is dead, and the live seed has no port of its own.
    Portless,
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

    pub(crate) fn number(&self, name: &str) -> Option<i64> {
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

    /// Whether this change gives an entry (OP-7).
    pub(crate) fn appends(&self, sent: &InputChange) -> bool {
        sent.change.op != Op::Truncate || self.flag("emitMarkerEvents", true)
    }

    pub(crate) fn trim(&self) -> Option<Trim> {
        let by_age = self.is("trimStrategy", "MINID");
        if !by_age && !self.is("trimStrategy", "MAXLEN") {
            return None;
        }
        let setting = if by_age { "trimMinIdRetentionSeconds" } else { "trimMaxLen" };
        Some(Trim {
            by_age,
            approximate: self.flag("trimApproximate", true),
            number: self.number(setting).unwrap_or(0),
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
        let prefix = self.text("streamKeyPrefix", "");
        let template = self.text("streamKeyTemplate", "");
        let scope = entity.schema.as_deref().unwrap_or_default().trim();
        let collection = entity.table.trim();
        if template.trim().is_empty() {
            let mut parts = vec![prefix, scope, collection];
            parts.retain(|part| !part.trim().is_empty());
            return parts.join(":");
        }
        let full_name = if scope.is_empty() { collection.to_owned() } else { format!("{scope}.{collection}") };
        let values = [("prefix}", prefix), ("scope}", scope), ("collection}", collection), ("entity}", &full_name)];
        let mut pieces = template.split('{');
        let mut key = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match values.iter().find(|(name, _)| piece.starts_with(name)) {
                Some((name, value)) => key.extend([*value, &piece[name.len()..]]),
                None => key.extend(["{", piece]),
            }
        }
        key
    }

    pub(crate) fn credential(&self, name: &str) -> Option<&Value> {
        self.connection.iter().rfind(|(own, _)| *own == name)?.1.as_ref()
    }

    pub(crate) fn credential_text(&self, name: &str) -> Option<&str> {
        self.credential(name)?.as_str()
    }

    pub(crate) fn is_on(&self, credential: &str) -> bool {
        self.credential(credential) == Some(&Value::Bool(true))
    }

    /// The user that the sink signs in as, if it signs in (CONN-2, CONN-3).
    pub(crate) fn user(&self) -> Option<&str> {
        let password = self.credential_text("password").unwrap_or_default();
        if password.is_empty() || self.is_on("disableAuth") {
            return None;
        }
        let name = self.credential_text("username");
        Some(name.filter(|name| !name.trim().is_empty()).unwrap_or("default"))
    }

    /// CONN-5.
    pub(crate) fn client_name(&self) -> Option<&str> {
        let name = self.credential_text("clientName").unwrap_or("gluesync-redis-streams");
        Some(name).filter(|name| !name.trim().is_empty())
    }

    pub(crate) fn database(&self) -> u32 {
        let index = self.credential_text("databaseName").and_then(|index| index.parse().ok());
        index.filter(|_| self.cluster.is_none()).unwrap_or(0)
    }

    pub(crate) fn command_timeout(&self) -> Duration {
        Duration::from_secs(self.credential("commandTimeoutSeconds").and_then(Value::as_u64).unwrap_or(60))
    }
}
