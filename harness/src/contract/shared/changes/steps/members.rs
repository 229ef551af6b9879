//! Reading the named members of a setting, a connection or an entity, from a table or from a step's own words.

use serde_json::Value;
use sinkcheck_reference::json;

use super::arguments::ABSENT;
use crate::contract::Problem;
use crate::contract::shared::changes::NamedValues;
use crate::contract::shared::changes::setup::{Kind, Members};
use crate::contract::vocabulary::Args;
use crate::model::escape::{excerpt, show};
use crate::model::unescape::read_text;
use crate::model::wording::unknown;

pub(super) fn table(args: &mut Args<'_>, members: Members) -> Result<NamedValues, Problem> {
    let mut values = NamedValues::new();
    for (line, name, written) in args.pairs()? {
        values.push(member(members, name, written).map_err(|cause| Problem::at(line, cause))?);
    }
    Ok(values)
}

pub(super) fn one(args: &mut Args<'_>, members: Members) -> Result<NamedValues, Problem> {
    Ok(vec![member(members, &args.string()?, args.raw())?])
}

/// The message for a setting whose cell is empty.
pub(crate) fn has_no_value(name: &str) -> String {
    format!("{name} has no value; write \"\" for empty text, or {ABSENT}")
}

/// A member's name and its JSON value, which is none when it is left out.
fn member(members: Members, name: &str, written: &str) -> Result<(&'static str, Option<Value>), String> {
    let Some(&(name, kind)) = members.iter().find(|(known, _)| *known == name) else {
        return Err(unknown("setting", name, members.iter().map(|(known, _)| *known)));
    };
    if written == ABSENT {
        return Ok((name, None));
    }
    if written.is_empty() {
        return Err(has_no_value(name));
    }
    let value = read_value(name, kind, written)?;
    if let Some(allowed) = limit_on(name, &value) {
        return Err(must_be(name, allowed, written));
    }
    Ok((name, Some(value)))
}

fn read_value(name: &str, kind: Kind, written: &str) -> Result<Value, String> {
    let bare = written.trim_matches('"');
    Ok(match kind {
        Kind::Nullable if written == "null" => Value::Null,
        Kind::Text | Kind::Nullable => read_text(written)?.into(),
        Kind::Flag => bare.parse::<bool>().map_err(|_| must_be(name, "true or false", written))?.into(),
        Kind::Integer => bare.parse::<i64>().map_err(|_| must_be(name, "an integer", written))?.into(),
        Kind::Names if written.starts_with('[') => {
            serde_json::from_str::<Vec<String>>(written).map_err(|_| must_be(name, "a list of names", written))?.into()
        }
        Kind::Names => written.split(',').map(|name| read_text(name.trim())).collect::<Result<Vec<_>, _>>()?.into(),
        Kind::Json => json::parse(written).map_err(|_| must_be(name, "JSON", written))?,
    })
}

/// The values that a scenario may give this member, if this value is not among them.
fn limit_on(name: &str, value: &Value) -> Option<&'static str> {
    match name {
        "host" if value != "localhost" && value != "127.0.0.1" => Some("localhost or 127.0.0.1"),
        "certificatePath" if value.is_string() => Some("null (\"the sink is given the trust store\" sets it)"),
        "additionalHosts" if *value != Value::Array(Vec::new()) => Some("[] (\"a cluster of three nodes\" sets it)"),
        "commandTimeoutSeconds" if !matches!(value.as_u64(), Some(1..=86_400)) => Some("from 1 to 86400"),
        _ => None,
    }
}

fn must_be(name: &str, allowed: &str, written: &str) -> String {
    format!("{name} must be {allowed}, not {}", excerpt(&show(written), 40))
}
