//! What holds of the encoder for any input.

use base64::Engine;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{Change, ColumnType, Entity, Op, Settings, Value, encode};

use super::strategies::{self, columns, scalar, value, write};
use super::{NOW, entry_of, settings};

/// A JSON member as the flat layout would write it, given what stands in that flat field.
fn agrees(member: &Json, field: Option<&str>) -> bool {
    match (member, field) {
        (Json::Null, field) => field.is_none(),
        (Json::String(text), field) => field == Some(text),
        (other, field) => field.and_then(|field| serde_json::from_str::<Json>(field).ok()).as_ref() == Some(other),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn both_layouts_say_the_same((entity, change) in write(), binary in "HEX|BASE64", before: bool) {
        let entry = |layout| {
            let configuration = json!({"payloadLayout": layout, "binaryEncoding": binary, "includeBeforeImage": before, "metadataFieldPrefix": "@"});
            encode(&settings(configuration), &entity, &change, NOW).unwrap().unwrap()
        };
        let (flat, json) = (entry("FLAT"), entry("JSON"));
        let Json::Object(mut document) = serde_json::from_str(json.field("payload").unwrap()).unwrap() else { panic!("an object") };
        let after = document.remove("after").unwrap();
        let row = if change.op == Op::Delete { &document["keys"] } else { &after }.as_object().cloned().unwrap_or_default();
        let mut nulls: Vec<_> = row.iter().filter(|(_, value)| value.is_null()).map(|(name, _)| name).collect();
        // A parsed object has lost the order of the columns.
        match &change.after {
            Some(columns) if change.op != Op::Delete => nulls.sort_by_key(|name| columns.iter().position(|column| column.name == **name)),
            _ => nulls.sort_by_key(|name| entity.keys.iter().position(|key| key == *name)),
        }
        let nulls = if nulls.is_empty() { Json::Null } else { json!(nulls) };

        let metadata = document.iter().map(|(name, value)| (format!("@{name}"), value)).chain([("@nulls".to_owned(), &nulls)]);
        let all: Vec<_> = metadata.chain(row.iter().map(|(name, value)| (name.clone(), value))).collect();
        for (name, member) in &all {
            prop_assert!(agrees(member, flat.field(name)), "{}: {} and {:?}", name, member, flat.field(name));
        }
        prop_assert_eq!(flat.fields().len(), all.iter().filter(|(_, member)| !member.is_null()).count());
        prop_assert_eq!(flat.stream(), json.stream());
    }

    #[test]
    fn a_scalar_reads_back_unchanged(value in scalar().prop_filter("a null has no field", |value| !value.is_null())) {
        let entry = entry_of(&settings(json!({"binaryEncoding": "BASE64"})), value.clone()).unwrap();
        let text = entry.field("v").unwrap();
        match &value {
            Value::Double(number) => prop_assert!(number.is_nan() || text.parse::<f64>().unwrap().to_bits() == number.to_bits()),
            Value::Float(number) => prop_assert!(number.is_nan() || text.parse::<f32>().unwrap().to_bits() == number.to_bits()),
            Value::ByteArray(bytes) => prop_assert_eq!(&base64::prelude::BASE64_STANDARD.decode(text).unwrap(), bytes),
            _ => prop_assert_eq!(Value::parse(value.column_type(), text), Ok(value.clone())),
        }
    }

    #[test]
    fn a_change_survives_the_protocols_json((entity, change) in write()) {
        let read: Change = serde_json::from_str(&serde_json::to_string(&change).unwrap()).unwrap();
        let settings = settings(json!({"payloadLayout": "JSON", "includeBeforeImage": true}));
        prop_assert_eq!(encode(&settings, &entity, &read, NOW), encode(&settings, &entity, &change, NOW));
    }

    #[test]
    fn any_input_gives_an_entry_or_an_error(
        settings in strategies::settings(),
        (table, schema, keys) in (r"[ a{]{0,2}", prop::option::of(r"[ b}]{0,2}"), prop::collection::vec("[a-c]?", 0..3)),
        op in prop::sample::select(vec![Op::Insert, Op::Update, Op::Delete, Op::Truncate]),
        rows in prop::array::uniform2(prop::option::of((columns(value()), columns(scalar())))),
        now: u64,
    ) {
        let mut entity = Entity::new(table, keys);
        entity.schema = schema;
        let [before, after] = rows.map(|row| row.map(|(first, second)| [first, second].concat()));
        if let Ok(entry) = encode(&settings, &entity, &Change::new(op, before, after), now) {
            let entry = entry.unwrap();
            let names: std::collections::HashSet<_> = entry.fields().map(|(name, _)| name).collect();
            prop_assert!(!entry.stream().trim().is_empty() && !names.is_empty() && names.len() == entry.fields().len());
        }
    }

    #[test]
    fn any_text_gives_a_value_or_an_error(kind in prop::sample::select(ColumnType::ALL), text in r"[-+.:0-9eETZé]{0,30}") {
        if let Ok(value) = Value::parse(kind, &text) {
            prop_assert_eq!(value.column_type(), kind);
            prop_assert!(entry_of(&Settings::default(), value).is_ok());
        }
    }
}
