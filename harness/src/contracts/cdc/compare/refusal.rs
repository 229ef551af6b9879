//! The settings and the changes that a sink must refuse, each with its rule.

use sinkcheck_reference::cdc::{self, EncodeError, Settings};

use super::rules::operation_rule;
use crate::contract::shared::changes::{CHOICES, Setup, Write};

/// A rule that requires connecting or a write to fail.
pub(crate) struct Refusal {
    pub(crate) rule: &'static str,
    /// Completes "because ...".
    pub(crate) why: String,
    /// How many entries come before the change that is refused.
    pub(crate) entries_before: usize,
}

impl Refusal {
    pub(crate) fn new(rule: &'static str, why: impl Into<String>) -> Self {
        Self { rule, why: why.into(), entries_before: 0 }
    }
}

/// The valid names of each enumerated setting that has an invalid one.
pub(crate) fn unknown_choices(setup: &Setup) -> Vec<&'static str> {
    let mut valid = Vec::new();
    for (setting, names) in CHOICES {
        if setup.configuration.contains_key(setting) && !names.iter().any(|name| setup.is(setting, name)) {
            valid.extend(names);
        }
    }
    valid
}

pub(crate) fn bad_setting(setup: &Setup) -> Option<Refusal> {
    let error = Settings::from_json(&setup.configuration).err()?;
    let rule = if unknown_choices(setup).is_empty() { "CFG-4" } else { "CFG-3" };
    Some(Refusal::new(rule, error.to_string()))
}

/// Why the sink itself must refuse this write, if it must.
pub(crate) fn refusal(setup: &Setup, write: &Write) -> Option<Refusal> {
    let Ok(settings) = Settings::from_json(&setup.configuration) else {
        return bad_setting(setup).filter(|_| write.entries > 0);
    };
    let mapped = write.entity.key_mapping.as_ref().and_then(|mapping| mapping.keys.as_deref()).unwrap_or_default();
    let mut entries_before = 0;
    for sent in &write.changes {
        match cdc::encode(&settings, &write.entity, &sent.change, 0) {
            Ok(entry) => entries_before += usize::from(entry.is_some()),
            Err(error) => {
                let rule = match &error {
                    EncodeError::BlankStreamKey => "KEY-4",
                    EncodeError::MissingKeyColumn(name) if mapped.contains(name) => "ID-3",
                    EncodeError::MissingKeyColumn(_) => "O-12",
                    EncodeError::MetadataCollision(_) => "FLAT-8",
                    EncodeError::RepeatedName(_) => "FLAT-1",
                    _ => operation_rule(&sent.change),
                };
                return Some(Refusal { rule, why: error.to_string(), entries_before });
            }
        }
    }
    None
}
