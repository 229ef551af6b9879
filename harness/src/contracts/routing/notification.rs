//! The rows of a table as the protocol's notifications.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use sinkcheck_reference::json::Ordered;

use super::message::repeated_name;
use crate::contract::{Problem, Row};
use crate::model::escape::excerpt;
use crate::model::unescape::read_text;
use crate::model::wording::unknown;

const COLUMNS: [&str; 10] = ["msg", "record", "namespace", "set", "userKey", "gen", "exp", "lut", "durable", "bins"];

/// The digest of a record that steps refer to by a number. It is not valid UTF-8, and its Base64 has both `+` and `/`.
pub(super) fn digest(record: u8) -> String {
    STANDARD.encode([&[0xfb, 0xff, 0][..], &[record; 17]].concat())
}

pub(super) fn read(table: &[Row]) -> Result<Vec<Value>, Problem> {
    let (header, rows) = (&table[0], &table[1..]);
    for (position, name) in header.cells.iter().enumerate() {
        if !COLUMNS.contains(&name.as_str()) {
            return Err(Problem::at(header.line, unknown("column", name, COLUMNS)));
        } else if header.cells[..position].contains(name) {
            return Err(Problem::at(header.line, format!("the column \"{name}\" appears twice")));
        }
    }
    if rows.is_empty() {
        return Err(Problem::at(header.line, "this table needs a row under its header"));
    }
    rows.iter().map(|row| notification(header, row).map_err(|cause| Problem::at(row.line, cause))).collect()
}

fn notification(header: &Row, row: &Row) -> Result<Value, String> {
    let cell = |name: &str| {
        let found = header.cells.iter().zip(&row.cells).find(|(column, cell)| *column == name && !cell.is_empty());
        found.map(|(_, cell)| cell.as_str())
    };
    let number = |name, default| parse::<u64>(name, cell(name).unwrap_or(default));
    let mut notification = json!({
        "msg": cell("msg").unwrap_or("write"),
        "namespace": read_text(cell("namespace").unwrap_or("shop"))?,
        "digest": digest(parse("record", cell("record").unwrap_or("1"))?),
        "gen": parse::<u32>("gen", cell("gen").unwrap_or("1"))?,
        "lut": number("lut", "1700000000000")?,
    });
    if let Some(set) = cell("set") {
        notification["set"] = read_text(set)?.into();
    }
    if let Some(key) = cell("userKey") {
        notification["userKey"] = typed(&parse_json("userKey", key)?)?;
        if !["str", "int", "blob"].map(Value::from).contains(&notification["userKey"]["type"]) {
            return Err("a user key is a string, an integer or a blob".into());
        }
    }
    match (cell("msg").unwrap_or("write"), cell("bins").or(cell("exp")), cell("durable")) {
        ("write", _, None) => {
            notification["exp"] = number("exp", "0")?.into();
            let bins = cell("bins").unwrap_or(r#"{"n": 1}"#);
            let Ordered::Object(bins) = parse_json("bins", bins)? else {
                return Err(bad("bins", bins, "expected an object"));
            };
            notification["bins"] = members(&bins)?;
        }
        ("delete", None, durable) => {
            notification["durable"] = parse::<bool>("durable", durable.unwrap_or("false"))?.into()
        }
        _ => return Err("a row must be a write without `durable`, or a delete without `exp` and `bins`".into()),
    }
    Ok(notification)
}

pub(super) fn parse<T: serde::de::DeserializeOwned>(name: &str, text: &str) -> Result<T, String> {
    serde_json::from_value(parse_json(name, text)?.into_value()).map_err(|error| bad(name, text, error))
}

pub(super) fn parse_json(name: &str, text: &str) -> Result<Ordered, String> {
    let json = Ordered::parse(text).map_err(|error| bad(name, text, error))?;
    match repeated_name(text) {
        Some(member) => Err(bad(name, text, format!("it has the member {member:?} twice"))),
        None => Ok(json),
    }
}

fn bad(name: &str, text: &str, cause: impl std::fmt::Display) -> String {
    format!("bad {name} {}: {cause}", excerpt(text, 60))
}

fn members(object: &[(String, Ordered)]) -> Result<Value, String> {
    let member = |(name, value): &(String, Ordered)| {
        let typed = typed(value)?;
        Ok(json!({"name": name, "type": typed["type"], "value": typed["value"]}))
    };
    object.iter().map(member).collect()
}

fn typed(value: &Ordered) -> Result<Value, String> {
    let (kind, value) = match value {
        Ordered::Plain(text @ Value::String(_)) => ("str", text.clone()),
        Ordered::Plain(Value::Number(number)) if number.is_i64() => ("int", number.to_string().into()),
        Ordered::Plain(Value::Number(number)) if number.is_f64() => ("float", number.to_string().into()),
        Ordered::Plain(other) => return Err(format!("a record cannot hold {other}")),
        Ordered::Array(items) => ("list", items.iter().map(typed).collect::<Result<_, _>>()?),
        Ordered::Object(object) => {
            let special = object.iter().find(|(name, _)| name == "$blob" || name == "$geojson");
            match special.map(|(name, value)| (name.as_str(), value)) {
                None => ("map", members(object)?),
                Some(_) if object.len() > 1 => {
                    return Err("$blob or $geojson must be the only member of its object".into());
                }
                Some(("$blob", Ordered::Plain(Value::String(text)))) if STANDARD.decode(text).is_ok() => {
                    ("blob", json!(text))
                }
                Some(("$geojson", shape @ Ordered::Object(_))) => ("geojson", shape.to_string().into()),
                Some(_) => return Err("$blob takes Base64, and $geojson an object".into()),
            }
        }
    };
    Ok(json!({"type": kind, "value": value}))
}
