//! The rule that a wrong field or member breaks.
//!
//! Each field has a rule of its own. What the field holds, or the rest of the entry, may point to a closer one: a time
//! in quotes breaks the JSON layout, and not the rule about clocks.

use std::sync::LazyLock;

use regex::Regex;
use sinkcheck_reference::cdc::{Change, Column, Entity, Op, Value};

use super::mismatch::{Field, Mismatch, value_of};
use super::origin::Origin;
use super::value::Shape;
use crate::contract::shared::changes::{InputChange, METADATA};
use crate::contracts::cdc::json;
use crate::contracts::cdc::scenario::Focus;
use crate::contracts::cdc::text::is_blank;

pub(crate) fn operation_rule(change: &Change) -> &'static str {
    match change.op {
        Op::Insert => "OP-2",
        Op::Update => "OP-3",
        Op::Delete => "OP-4",
        Op::Truncate if change.snapshot => "OP-6",
        Op::Truncate => "OP-5",
    }
}

/// Whether a column of the document id is null.
pub(crate) fn has_null_key(entity: &Entity, row: &[Column]) -> bool {
    let keys = entity.key_mapping.as_ref().and_then(|mapping| mapping.keys.as_ref()).unwrap_or(&entity.keys);
    row.iter().any(|column| column.value.is_null() && keys.contains(&column.name))
}

/// The values of both images that are neither an array nor a map, at any depth.
pub(crate) fn scalars(sent: &InputChange) -> Vec<&Value> {
    let mut left: Vec<_> = sent.columns().map(|column| &column.value).collect();
    let mut found = Vec::new();
    while let Some(value) = left.pop() {
        match value {
            Value::Array(elements) => left.extend(elements),
            Value::Map(members) => left.extend(members.iter().map(|member| &member.value)),
            _ => found.push(value),
        }
    }
    found
}

fn is_not_finite(value: &Value) -> bool {
    Shape::Value(value).rule() == Some("VAL-5")
}

/// Chooses the rule for a wrong field of one entry.
#[derive(Clone, Copy)]
pub(super) struct FieldRules<'a> {
    origin: Origin<'a>,
    focus: &'a Focus,
}

impl<'a> FieldRules<'a> {
    pub(super) fn new(origin: Origin<'a>, focus: &'a Focus) -> Self {
        Self { origin, focus }
    }

    /// The rule for a field, when no VAL rule applies. `is_structural` means that the field is missing or unexpected.
    pub(super) fn rule(&self, name: &[u8], shape: Shape<'_>, is_json: bool, is_structural: bool) -> &'static str {
        let change = &self.origin.sent.change;
        let null_rule = if self.origin.setup.is("nullValueMode", "SENTINEL") { "FLAT-6" } else { "FLAT-5" };
        let id_rule = if self.origin.entity.key_mapping.is_some() { "ID-2" } else { "ID-1" };
        match self.origin.metadata(name, is_json) {
            _ if is_json && is_structural => "JSON-2",
            Some("op" | "snapshot" | "entity" | "ts_ms") if is_structural => "FLAT-2",
            Some("entity" | "ts_ms") => "META-1",
            Some("nulls") => null_rule,
            _ if change.op == Op::Truncate => operation_rule(change),
            Some("snapshot") => "OP-8",
            Some("op") if change.snapshot => "OP-8",
            Some("key") if has_null_key(self.origin.entity, self.origin.sent.row()) => {
                self.focus.choose(&["ID-4", id_rule])
            }
            Some("key") => id_rule,
            Some("keys") => "META-4",
            Some("source_ts_ms") => "META-2",
            Some("transaction") => "META-3",
            Some(_) => operation_rule(change),
            None if is_json => "JSON-4",
            None if matches!(shape, Shape::Value(Value::Null(_))) => null_rule,
            None => "FLAT-4",
        }
    }

    /// Whether a later field that is wrong too is the more likely cause: the source time comes with the transaction, and
    /// the before image is written as the row is.
    pub(super) fn follows_another(&self, name: &[u8], is_json: bool) -> bool {
        matches!(self.origin.metadata(name, is_json), Some("source_ts_ms" | "before"))
    }

    /// A rule that fits better than the field's own. In the JSON layout `stored` has the members.
    pub(super) fn closer_rule(
        &self,
        name: &[u8],
        mismatch: &Mismatch,
        stored: &[Field],
        is_json: bool,
    ) -> Option<&'static str> {
        let found = value_of(stored, name).map(String::from_utf8_lossy);
        let wanted = mismatch.expected.as_deref();
        match (self.origin.metadata(name, is_json), found.as_deref()) {
            (Some(_), None) => self.rule_of_other_name(name, stored, is_json),
            (Some("entity" | "key"), Some(found)) if self.shows_stream_key(found, wanted) => Some("KEY-5"),
            (Some("before"), _) if self.shows_column_of(&self.origin.sent.change.after, mismatch) => Some("OP-3"),
            (Some("after"), _) if self.shows_column_of(&self.origin.sent.change.before, mismatch) => Some("OP-3"),
            (Some(metadata), Some(found)) if is_json => self.rule_of_member_form(metadata, found, wanted),
            (Some(metadata), Some(found)) => self.rule_of_field_form(metadata, found, wanted),
            (None, _) if is_json => None,
            (None, None) => self.rule_of_missing_column(name, stored),
            (None, Some(_)) if self.is_column(name) => None,
            (None, Some(_)) if METADATA.iter().any(|own| name.strip_prefix(b"_") == Some(own.as_bytes())) => {
                Some("FLAT-3")
            }
            (None, Some(_)) => Some("FLAT-1"),
        }
    }

    fn is_column(&self, name: &[u8]) -> bool {
        self.origin.sent.columns().any(|column| column.name.as_bytes() == name)
    }

    /// Metadata that is missing may be there under the wrong prefix.
    fn rule_of_other_name(&self, name: &[u8], stored: &[Field], is_json: bool) -> Option<&'static str> {
        let prefix = self.origin.setup.metadata_prefix();
        if is_json {
            return value_of(stored, &[prefix.as_bytes(), name].concat()).map(|_| "JSON-4");
        }
        let has_stray = stored.iter().any(|(own, _)| self.origin.setup.metadata(own).is_none() && !self.is_column(own));
        (has_stray && prefix != "_").then_some("FLAT-3")
    }

    /// A column that is missing may have been taken for null.
    fn rule_of_missing_column(&self, name: &[u8], stored: &[Field]) -> Option<&'static str> {
        let column =
            self.origin.sent.row().iter().find(|column| column.name.as_bytes() == name && !column.value.is_null())?;
        if is_not_finite(&column.value) {
            return Some("VAL-5");
        }
        let nulls = value_of(stored, [self.origin.setup.metadata_prefix(), "nulls"].concat().as_bytes())?;
        serde_json::from_slice::<Vec<String>>(nulls).ok()?.contains(&column.name).then_some("FLAT-5")
    }

    fn shows_stream_key(&self, found: &str, wanted: Option<&str>) -> bool {
        let prefix = self.origin.setup.text("streamKeyPrefix", "");
        let settings = [
            prefix,
            self.origin.setup.text("streamKeyTemplate", ""),
            self.origin.entity.stream_key.as_deref().unwrap_or(""),
        ];
        let stream = self.origin.setup.stream_key(self.origin.entity);
        let mut parts = [prefix, &stream].into_iter().filter(|part| !is_blank(part));
        !settings.into_iter().all(is_blank)
            && parts.any(|part| found.contains(part) && wanted.is_some_and(|wanted| !wanted.contains(part)))
    }

    /// Whether one image of an update holds a value of this other one.
    fn shows_column_of(&self, image: &Option<Vec<Column>>, mismatch: &Mismatch) -> bool {
        let change = &self.origin.sent.change;
        let name = mismatch.path.strip_prefix('.');
        let other = image.iter().flatten().find(|column| Some(column.name.as_str()) == name);
        let Some(other) = other else { return false };
        let Some(found) = &mismatch.actual else { return false };
        let text = other.value.source_text();
        let has_changed =
            self.origin.sent.columns().any(|column| column.name == other.name && column.value.source_text() != text);
        change.op == Op::Update && has_changed && text.as_deref() == Some(found.trim_matches('"'))
    }

    fn rule_of_field_form(&self, metadata: &str, found: &str, wanted: Option<&str>) -> Option<&'static str> {
        let is_malformed = match metadata {
            "nulls" => false,
            _ if wanted.is_none() => matches!(found, "" | "{}"),
            "op" => found != found.to_lowercase(),
            "snapshot" => !matches!(found, "true" | "false"),
            "ts_ms" | "source_ts_ms" => found.parse::<i64>().is_err(),
            "keys" | "before" if json::parse(found).is_err() => {
                let own = if metadata == "keys" { "META-4" } else { "FLAT-7" };
                return self.rule_of_invalid_json(found.as_bytes()).or(Some(own));
            }
            _ => false,
        };
        is_malformed.then_some("FLAT-2")
    }

    fn rule_of_member_form(&self, metadata: &str, found: &str, wanted: Option<&str>) -> Option<&'static str> {
        let is_string = found.starts_with('"');
        let should_be_null = wanted == Some("null");
        let transaction = self.origin.sent.change.transaction.as_ref();
        let is_malformed = match metadata {
            "after" | "before" => return (is_string || (should_be_null && found == "{}")).then_some("JSON-3"),
            "snapshot" => !matches!(found, "true" | "false"),
            "ts_ms" => is_string,
            "source_ts_ms" => is_string || (found == "0" && should_be_null && transaction.is_none()),
            "key" | "transaction" => (found == "\"\"" && should_be_null) || (!is_string && found != "null"),
            _ => false,
        };
        is_malformed.then_some("JSON-2")
    }

    /// The rule of a value that stands in this text as JSON does not allow, if the text is not JSON.
    pub(super) fn rule_of_invalid_json(&self, text: &[u8]) -> Option<&'static str> {
        static BARE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i-u)[:,\[]\s*[-+]?(nan|inf)").expect("a valid pattern"));
        let text = str::from_utf8(text).ok().filter(|text| json::parse(text).is_err())?;
        if self.origin.sent.columns().any(|column| is_unescaped(&column.name, text)) {
            return None;
        }
        let spoiled = scalars(self.origin.sent).into_iter().find(|value| match value {
            Value::String(own) | Value::Other(own) => is_unescaped(own, text),
            _ => is_not_finite(value) && BARE.is_match(text),
        });
        Shape::Value(spoiled?).rule()
    }
}

/// Whether a text that needs escapes is in the JSON text without them.
fn is_unescaped(own: &str, text: &str) -> bool {
    let quoted = format!("\"{own}\"");
    let mut controls = own.chars().filter(|sign| *sign < ' ' && !sign.is_ascii_whitespace());
    (json::string(own) != quoted && text.contains(&quoted)) || controls.any(|sign| text.contains(sign))
}
