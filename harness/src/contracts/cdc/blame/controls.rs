//! The same settings in other words: with defaults written out, names in upper case, or unused settings left out.
//!
//! One run cannot tell a wrong default (CFG-1) from a wrong encoding (VAL-8). A sink that passes once the default is
//! written out has shown which it is.

use serde_json::{Value, json};

use crate::contract::Control;
use crate::contract::shared::changes::{CHOICES, NamedValues, Setup};

/// Each setting, its default as JSON, and the rules under which a wrong default shows.
const DEFAULTS: &[(&str, &str, &[&str])] = &[
    ("streamKeyPrefix", r#""""#, &["KEY-2", "KEY-3"]),
    ("streamKeyTemplate", r#""""#, &["KEY-3"]),
    ("payloadLayout", r#""FLAT""#, &["FLAT-2", "FLAT-3"]),
    ("jsonFieldName", r#""payload""#, &["JSON-1"]),
    ("metadataFieldPrefix", r#""_""#, &["FLAT-2", "FLAT-8"]),
    ("nullValueMode", r#""OMIT_AND_LIST""#, &["FLAT-5"]),
    ("nullSentinel", r#""__NULL__""#, &["FLAT-6"]),
    ("binaryEncoding", r#""HEX""#, &["VAL-8"]),
    ("includeBeforeImage", "false", &["OP-3", "OP-4"]),
    ("emitMarkerEvents", "true", &["OP-5", "OP-6"]),
    ("trimStrategy", r#""NONE""#, &["TRIM-1"]),
    ("trimApproximate", "true", &["TRIM-5"]),
    ("pipelineBatchSize", "1000", &["DLV-2"]),
];

/// The runs to try after a failure under this rule, in order. Each has the settings that it replaces.
pub(crate) fn controls(setup: &Setup, broken_rule: &str) -> Vec<Control<NamedValues>> {
    // A crash is reported as one, whatever has caused it.
    if broken_rule == "CONN-10" {
        return Vec::new();
    }
    let defaults = if broken_rule.starts_with("CONN") { connection(setup) } else { defaults(setup, broken_rule) };
    let mut controls = Vec::new();
    for (rule, settings) in [("CFG-2", in_upper_case(setup)), ("CFG-6", unused(setup)), ("CFG-1", defaults)] {
        if !settings.is_empty() {
            let change = describe(&settings);
            controls.push(Control { rule, change, state: settings });
        }
    }
    controls
}

fn describe(settings: &NamedValues) -> String {
    let each = settings.iter().map(|(name, value)| match value {
        Some(value) => format!("{name} is given as {value}"),
        None => format!("{name} is left out"),
    });
    each.collect::<Vec<_>>().join(" and ") + ", which should make no difference"
}

fn in_upper_case(setup: &Setup) -> NamedValues {
    let mut settings = NamedValues::new();
    for (setting, names) in CHOICES {
        let name = names.iter().find(|name| setup.is(setting, name) && setup.text(setting, "") != **name);
        settings.extend(name.map(|name| (setting, Some(json!(name)))));
    }
    settings
}

fn unused(setup: &Setup) -> NamedValues {
    let mut names = vec!["sourceChangeRetention", "technicalFields"];
    if !setup.is("trimStrategy", "MAXLEN") {
        names.push("trimMaxLen");
    }
    if !setup.is("trimStrategy", "MINID") {
        names.push("trimMinIdRetentionSeconds");
    }
    names.into_iter().filter(|name| setup.configuration.contains_key(*name)).map(|name| (name, None)).collect()
}

/// A sink that refuses a plain write (OP-1) may be missing any of the settings.
fn defaults(setup: &Setup, broken_rule: &str) -> NamedValues {
    let left_out = DEFAULTS.iter().filter(|(name, ..)| !setup.configuration.contains_key(*name));
    let suspects = left_out.filter(|(.., rules)| broken_rule == "OP-1" || rules.contains(&broken_rule));
    suspects.map(|(name, default, _)| (*name, serde_json::from_str(default).ok())).collect()
}

fn connection(setup: &Setup) -> NamedValues {
    let mut settings = NamedValues::new();
    for (name, is_used) in
        [("disableAuth", setup.user().is_some()), ("trustServerCertificate", setup.is_on("enableTls"))]
    {
        if is_used && setup.credential(name).is_none() {
            settings.push((name, Some(json!(false))));
        }
    }
    for (name, unset) in
        [("username", json!("")), ("certificatePath", Value::Null), ("certificatePassword", Value::Null)]
    {
        if setup.credential(name) == Some(&unset) {
            settings.push((name, None));
        }
    }
    settings
}
