//! Values as Kafka Connect's JSON converter writes them, read by their schema and logical type.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use sinkcheck_reference::cdc::{Column, ColumnType, Value};
use sinkcheck_reference::json::{Json, Kind};

use super::members::Problem;
use super::native::{columns_of, inferred};
use super::times::{self, DAY, MICRO, MILLI};

type Schema<'t, 'a> = Option<Json<'t, 'a>>;

/// What Debezium sends by default for a large column that did not change.
pub(super) const PLACEHOLDER: &str = "__debezium_unavailable_value";

/// The schemas of a struct's fields, by name.
pub(super) fn fields<'t, 'a>(schema: Schema<'t, 'a>) -> HashMap<Cow<'a, str>, Json<'t, 'a>> {
    let list = schema.and_then(|schema| schema.get("fields")).into_iter().flat_map(Json::elements);
    list.filter_map(|field| Some((field.get("field")?.text(), field))).collect()
}

pub(super) fn columns(object: Json<'_, '_>, schema: Schema<'_, '_>) -> Result<Vec<Column>, Problem> {
    let fields = fields(schema);
    columns_of(object, |name, json| value(json, fields.get(name).copied()))
}

fn value(json: Json<'_, '_>, schema: Schema<'_, '_>) -> Result<Value, Problem> {
    let has_type = json.kind() != Kind::Null && json.raw().trim_matches('"') != PLACEHOLDER;
    let Some(schema) = schema.filter(|_| has_type) else { return without_schema(json) };
    if let Some(value) = schema.get("name").and_then(|name| logical(&name.text(), json, schema)) {
        return value;
    }
    let kind = schema.get("type").map(Json::text).unwrap_or_default().to_ascii_lowercase();
    match (kind.as_str(), json.kind()) {
        ("int8", _) => scalar(ColumnType::Byte, json),
        ("int16", _) => scalar(ColumnType::Short, json),
        ("int32", _) => scalar(ColumnType::Int, json),
        ("int64", _) => scalar(ColumnType::Long, json),
        ("float" | "float32", _) => scalar(ColumnType::Float, json),
        ("double" | "float64", _) => scalar(ColumnType::Double, json),
        ("boolean", _) => scalar(ColumnType::Boolean, json),
        ("string", _) => scalar(ColumnType::String, json),
        ("bytes", _) => scalar(ColumnType::ByteArray, json),
        ("struct", Kind::Object) => columns(json, Some(schema)).map(Value::Map),
        ("array", Kind::Array) => elements(json, schema.get("items")),
        ("map", Kind::Object) => columns_of(json, |_, json| value(json, schema.get("values"))).map(Value::Map),
        ("map", Kind::Array) => {
            json.elements().map(|json| pair(json, schema.get("values"))).collect::<Result<_, _>>().map(Value::Map)
        }
        ("struct" | "array" | "map", _) => Err(Problem::expected(json, "the value", &format!("its schema's {kind}"))),
        _ => Err(Problem::at(schema, format!("\"{kind}\" is not a type of Kafka Connect"))),
    }
}

/// Without a schema, only a variable-scale decimal can be recognised, by its two members.
fn without_schema(json: Json<'_, '_>) -> Result<Value, Problem> {
    let shape = json.members().map(|(name, value)| (name.raw(), value.kind()));
    let is_decimal = shape.eq([("\"scale\"", Kind::Number), ("\"value\"", Kind::String)]);
    match json.kind() {
        Kind::Object if is_decimal => variable_scale(json).or_else(|_| inferred(json)),
        Kind::Object => columns(json, None).map(Value::Map),
        Kind::Array => elements(json, None),
        _ => inferred(json),
    }
}

fn elements(list: Json<'_, '_>, items: Schema<'_, '_>) -> Result<Value, Problem> {
    list.elements().map(|json| value(json, items)).collect::<Result<_, _>>().map(Value::Array)
}

/// A map whose keys are not strings is a list of pairs.
fn pair(json: Json<'_, '_>, values: Schema<'_, '_>) -> Result<Column, Problem> {
    match json.elements().collect::<Vec<_>>()[..] {
        [key, member] if json.kind() == Kind::Array => Ok(Column::new(key.text(), value(member, values)?)),
        _ => Err(Problem::expected(json, "a map's member", "a list of its key and its value")),
    }
}

fn scalar(kind: ColumnType, json: Json<'_, '_>) -> Result<Value, Problem> {
    if matches!(json.kind(), Kind::Array | Kind::Object) {
        return Err(Problem::expected(json, "the value", &format!("its schema's {kind}")));
    }
    Value::parse(kind, &json.text()).map_err(|cause| Problem::at(json, cause))
}

/// None for a logical type that adds nothing to the plain one, such as an enum or a geometry.
fn logical(name: &str, json: Json<'_, '_>, schema: Json<'_, '_>) -> Option<Result<Value, Problem>> {
    // Flink CDC moves Kafka's classes into a package of its own, and their names move with them.
    let name = name.strip_prefix("io.debezium.").or_else(|| Some(name.split_once("org.apache.kafka.connect.")?.1))?;
    let iso = |kind, text: &str| times::from_iso(kind, text).map_err(|cause| Problem::at(json, cause));
    let in_utc = |kind| iso(kind, json.text().trim_end_matches('Z'));
    let count = || json.text().parse().map_err(|_| Problem::expected(json, "this date or time", "an integer"));
    let since_epoch = |unit| count().map(|count| times::since_epoch(count, unit));
    let since_midnight = |unit| count().map(|count| times::since_midnight(count, unit));
    Some(match name {
        "data.Decimal" => decimal(json, schema.get("parameters").and_then(|parameters| parameters.get("scale"))),
        "data.VariableScaleDecimal" => variable_scale(json),
        "data.Uuid" => scalar(ColumnType::Other, json),
        "time.Date" | "data.Date" => since_epoch(DAY),
        "time.Timestamp" | "data.Timestamp" => since_epoch(MILLI),
        "time.MicroTimestamp" => since_epoch(MICRO),
        "time.NanoTimestamp" => since_epoch(1),
        "time.Time" | "data.Time" => since_midnight(MILLI),
        "time.MicroTime" => since_midnight(MICRO),
        "time.NanoTime" => since_midnight(1),
        "time.ZonedTimestamp" => iso(ColumnType::OffsetDateTime, &json.text()),
        "time.ZonedTime" => iso(ColumnType::OffsetTime, &json.text()),
        "time.IsoDate" => in_utc(ColumnType::LocalDate),
        "time.IsoTime" => in_utc(ColumnType::LocalTime),
        "time.IsoTimestamp" => in_utc(ColumnType::LocalDateTime),
        _ => return None,
    })
}

fn variable_scale(json: Json<'_, '_>) -> Result<Value, Problem> {
    match json.get("value") {
        Some(unscaled) => decimal(unscaled, json.get("scale")),
        None => scalar(ColumnType::BigDecimal, json),
    }
}

/// A JSON number is the value itself. A string is Base64 of the unscaled value, in two's complement.
fn decimal(json: Json<'_, '_>, scale: Option<Json<'_, '_>>) -> Result<Value, Problem> {
    if json.kind() != Kind::String {
        return scalar(ColumnType::BigDecimal, json);
    }
    let scale = scale.and_then(|scale| scale.text().parse::<i32>().ok());
    let scale = scale.ok_or_else(|| Problem::at(json, "the decimal has no scale that is an integer"))?;
    match STANDARD.decode(&*json.text()) {
        // A byte holds about 2.41 digits.
        Ok(bytes) if bytes.len() as u64 * 241 > Value::MAX_DIGITS * 100 => {
            Err(Problem::at(json, format!("the decimal has more than {} digits", Value::MAX_DIGITS)))
        }
        Ok(bytes) if !bytes.is_empty() => {
            Ok(Value::BigDecimal(BigDecimal::new(BigInt::from_signed_bytes_be(&bytes), scale.into())))
        }
        _ => Err(Problem::expected(json, "a decimal", "Base64 or a JSON number")),
    }
}
