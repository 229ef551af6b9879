//! Settings, values and changes for property tests.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use sinkcheck_reference::cdc::{Change, Column, ColumnType, Entity, KeyMapping, Op, Settings, Transaction, Value};

/// No generated text equals it, since a sentinel and such a text cannot be told apart.
const SENTINEL: &str = "\u{1}";

pub(crate) fn settings() -> impl Strategy<Value = Settings> {
    let prefixes = select(vec!["_", "", "meta.", " é", "entity", "source_"]);
    (any::<[bool; 4]>(), prefixes, select(vec!["payload", "_op"])).prop_map(|(flags, prefix, field)| {
        let configuration = json!({
            "payloadLayout": if flags[0] { "JSON" } else { "FLAT" },
            "nullValueMode": if flags[1] { "SENTINEL" } else { "OMIT_AND_LIST" },
            "binaryEncoding": if flags[2] { "BASE64" } else { "HEX" },
            "includeBeforeImage": flags[3],
            "nullSentinel": SENTINEL,
            "metadataFieldPrefix": prefix,
            "jsonFieldName": field,
        });
        Settings::from_json(configuration.as_object().unwrap()).unwrap()
    })
}

pub(crate) fn scalar() -> impl Strategy<Value = Value> {
    use ColumnType as T;
    const DATE: &str = "[0-9]{3}[1-9]-(0[1-9]|1[0-2])-(0[1-9]|2[0-8])";
    const TIME: &str = r"[01][0-9]:[0-5][0-9]:(00|[0-5][0-9](\.[0-9]{1,9})?)";
    const OFFSET: &str = "(Z|[+-]0[0-9]:[03]0)";
    let written = |kind, pattern: &str| {
        prop::string::string_regex(pattern).unwrap().prop_map(move |text| Value::parse(kind, &text).unwrap())
    };
    prop_oneof![
        select(T::ALL).prop_map(Value::Null),
        written(T::String, r#"\PC{0,8}|[\x00\n"\\ ]{0,4}|null|\["a"\]|\{"id":1\}"#),
        written(T::Other, "[a-f0-9-]{0,8}"),
        any::<bool>().prop_map(Value::Boolean),
        any::<i8>().prop_map(Value::Byte),
        any::<i16>().prop_map(Value::Short),
        any::<i32>().prop_map(Value::Int),
        any::<i64>().prop_map(Value::Long),
        prop::num::f32::ANY.prop_map(Value::Float),
        prop::num::f64::ANY.prop_map(Value::Double),
        written(T::BigInteger, "-?[1-9][0-9]{0,40}"),
        written(T::BigDecimal, r"-?[0-9]{1,22}(\.[0-9]{1,22})?(E-?[0-9])?"),
        prop::collection::vec(any::<u8>(), 0..6).prop_map(Value::ByteArray),
        written(T::LocalDate, DATE),
        written(T::LocalTime, TIME),
        written(T::LocalDateTime, &format!("{DATE}T{TIME}")),
        written(T::OffsetTime, &format!("{TIME}{OFFSET}")),
        written(T::OffsetDateTime, &format!("{DATE}T{TIME}{OFFSET}")),
    ]
}

pub(crate) fn columns(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Vec<Column>> {
    let names = r#"[a-c]{0,2}|[é"\\\n]x|_?(op|key|keys|before|nulls|entity|snapshot)"#;
    let members = prop::collection::btree_map(names, value, 0..5);
    members.prop_map(|members| members.into_iter().map(|(name, value)| Column::new(name, value)).collect())
}

pub(crate) fn value() -> impl Strategy<Value = Value> {
    scalar().prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::Array),
            columns(inner).prop_map(Value::Map)
        ]
    })
}

pub(crate) fn write() -> impl Strategy<Value = (Entity, Change)> {
    let ops = select(vec![Op::Insert, Op::Update, Op::Delete, Op::Truncate]);
    let transaction = prop::option::of((r"\PC{0,4}", prop::option::of(-1..i64::MAX)));
    (ops, columns(value()).prop_shuffle(), any::<[bool; 9]>(), transaction).prop_map(|(op, row, flags, transaction)| {
        let keys = row.iter().zip(flags).filter(|(_, is_key)| *is_key).map(|(column, _)| &column.name);
        let mut entity = Entity::new("customers", keys);
        entity.schema = flags[5].then(|| "shop".into());
        let mut mapping = KeyMapping::default();
        (mapping.prefix, mapping.keys) = (Some(String::new()), row.last().map(|last| vec![last.name.clone()]));
        entity.key_mapping = flags[6].then_some(mapping);
        let mut change = Change::new(op, (flags[7] || op == Op::Delete).then(|| row.clone()), Some(row));
        change.snapshot = flags[8];
        change.transaction = transaction.map(|(id, ts_ms)| Transaction { id, ts_ms });
        (entity, change)
    })
}
