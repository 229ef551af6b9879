//! The decoder: it reads back whatever the encoder writes, and names the rule that any other entry breaks.

mod rules;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;
use sinkcheck_reference::cdc::{
    Change, Column, ColumnType, Decoder, Entity, KeyMapping, Op, Settings, Transaction, Value, encode,
};

const NOW: u64 = 1_700_000_000_000;
/// No generated text equals it, since a sentinel and such a text cannot be told apart.
const SENTINEL: &str = "\u{1}";

fn settings() -> impl Strategy<Value = Settings> {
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

fn scalar() -> impl Strategy<Value = Value> {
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

fn columns(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Vec<Column>> {
    let names = r#"[a-c]{0,2}|[é"\\\n]x|_?(op|key|keys|before|nulls|entity|snapshot)"#;
    let members = prop::collection::btree_map(names, value, 0..5);
    members.prop_map(|members| members.into_iter().map(|(name, value)| Column::new(name, value)).collect())
}

fn value() -> impl Strategy<Value = Value> {
    scalar().prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::Array),
            columns(inner).prop_map(Value::Map)
        ]
    })
}

fn write() -> impl Strategy<Value = (Entity, Change)> {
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

/// By name, as a flat entry moves its nulls; and only what an entry keeps of a value.
fn comparable(row: &[Column]) -> Vec<(&str, String)> {
    let text = |value: &Value| match value {
        Value::BigDecimal(decimal) => decimal.normalized().to_string(),
        Value::Array(elements) => format!("{} elements", elements.len()),
        Value::Map(members) => format!("{:?}", Vec::from_iter(members.iter().map(|member| &member.name))),
        scalar => format!("{scalar:?}"),
    };
    let mut columns: Vec<_> = row.iter().map(|column| (column.name.as_str(), text(&column.value))).collect();
    columns.sort();
    columns
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn encoding_and_then_decoding_gives_the_change_back(settings in settings(), (entity, change) in write()) {
        // A column named like metadata is refused.
        let Ok(Some(entry)) = encode(&settings, &entity, &change, NOW) else { return Ok(()) };
        let fields: Vec<_> = entry.fields().collect();
        let decoded = Decoder::new(&settings).decode(&fields).map_err(TestCaseError::from)?;
        let row = change.after.as_deref().unwrap();
        let type_of = |name: &str| row.iter().find(|column| column.name == name).map(|column| column.value.column_type());
        let back = decoded.to_change(type_of).unwrap();

        prop_assert_eq!((back.op, back.snapshot, decoded.ts_ms), (change.op, change.snapshot, NOW));
        let keys: Vec<_> = row.iter().filter(|column| entity.keys.contains(&column.name)).cloned().collect();
        let shown = if change.op == Op::Delete && decoded.before.is_none() { &keys } else { row };
        prop_assert_eq!(back.after.is_some(), matches!(change.op, Op::Insert | Op::Update));
        for image in [&back.after, &back.before].into_iter().flatten() {
            prop_assert_eq!(comparable(image), comparable(shown));
        }
        // What is inside arrays and maps has lost its types, but must be spelt the same. Null keys change places.
        if keys.iter().all(|key| !key.value.is_null()) && (entity.key_mapping.is_none() || change.op != Op::Delete) {
            prop_assert_eq!(encode(&settings, &entity, &back, NOW), Ok(Some(entry.clone())));
        }

        let inferred = Decoder::infer(&fields).expect("the layout shows");
        prop_assert!(inferred.has_layout_of(&Decoder::new(&settings)), "{}", inferred);
        prop_assert_eq!(inferred.decode(&fields).map(|decoded| decoded.keys), Ok(decoded.keys));
    }

    #[test]
    fn a_damaged_entry_gives_errors_and_no_panic(
        settings in settings(),
        (entity, change) in write(),
        damage in prop::collection::vec(any::<(usize, usize, u8)>(), 1..4),
    ) {
        let Ok(Some(entry)) = encode(&settings, &entity, &change, NOW) else { return Ok(()) };
        let mut fields: Vec<(Vec<u8>, Vec<u8>)> = entry.fields().map(|(name, value)| (name.into(), value.into())).collect();
        for (field, place, byte) in damage {
            let (field, other) = (field % fields.len(), place % fields.len());
            let at = place % (fields[field].1.len() + 1);
            match byte % 5 {
                0 => fields.swap(field, other),
                1 => fields[field].0 = fields[other].0.clone(),
                2 => fields[field].1.truncate(at),
                3 if fields.len() > 1 => drop(fields.remove(field)),
                _ => fields[field].1.insert(at, byte),
            }
        }
        for decoder in [Decoder::new(&settings)].into_iter().chain(Decoder::infer(&fields)) {
            let mut errors = Vec::new();
            let decoded = decoder.inspect(&fields, &mut errors);
            prop_assert!(decoded.is_some() || !errors.is_empty());
            prop_assert_eq!(decoder.decode(&fields).err(), errors.first().cloned());
        }
    }
}
