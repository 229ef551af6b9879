//! Spellings, refusals and limits, as tables.

use rstest::rstest;
use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::ColumnType::{self, *};
use sinkcheck_reference::cdc::{Change, EncodeError, Entity, Op, Settings, Value, encode};

use super::{NOW, entry_of, settings};

/// `vectors.tsv` is what `Vectors.java` prints: a type, a source value, and the JVM's text for it.
#[test]
fn every_value_is_spelt_as_the_jvm_spells_it() {
    let (flat, mut checked) = (Settings::default(), 0);
    for line in include_str!("vectors.tsv").lines() {
        let [kind, source, text] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let value = Value::parse(kind.parse().unwrap(), source).unwrap();
        assert_eq!(entry_of(&flat, value).unwrap().field("v"), Some(text), "{line}");
        checked += 1;
    }
    assert_eq!(checked, 1379);
}

#[rstest]
#[case(Boolean, "yes")]
#[case(Byte, "128")]
#[case(Int, "1.0")]
#[case(Long, "")]
#[case(BigInteger, "1_000")]
#[case(BigInteger, "1e3")]
#[case(Float, "1e39")]
#[case(Double, "inf")]
#[case(BigDecimal, "NaN")]
#[case(BigDecimal, "1.-5")]
#[case(BigDecimal, "1E+999999999")]
#[case(BigDecimal, "1E-99999999999999999999")]
#[case(ByteArray, "wygA_w==")]
#[case(LocalDate, "2023-02-29")]
#[case(LocalTime, "24:00:00")]
#[case(LocalTime, "10:15:00.1234567890")]
#[case(LocalDateTime, "2016-10-15 02:15:15")]
#[case(LocalDateTime, "2016-10-15T02:15:15Z")]
#[case(OffsetTime, "10:15:00")]
#[case(OffsetTime, "10:15:00+19:00")]
#[case(OffsetDateTime, "2016-10-15T02:15:15")]
#[case(Array, "[]")]
fn a_text_that_is_no_value_of_its_type_is_refused(#[case] kind: ColumnType, #[case] text: &str) {
    let message = Value::parse(kind, text).unwrap_err().to_string();
    assert!(message.contains(kind.name()) && message.contains(text), "{message}");
}

#[rstest]
#[case(json!({"payloadLayout": "XML"}), "payloadLayout must be one of FLAT, JSON, not \"XML\"")]
#[case(json!({"payloadLayout": " JSON"}), "payloadLayout must be one of FLAT, JSON, not \" JSON\"")]
#[case(json!({"jsonFieldName": "\t"}), "jsonFieldName must not be blank")]
#[case(json!({"nullValueMode": "sentinel", "nullSentinel": ""}), "nullSentinel must not be empty when nullValueMode is SENTINEL")]
#[case(json!({"trimStrategy": "MAXLEN"}), "trimMaxLen is missing: trimStrategy MAXLEN needs a number above zero")]
#[case(json!({"trimStrategy": "MAXLEN", "trimMaxLen": 0}), "trimMaxLen must be above zero, not 0")]
#[case(json!({"pipelineBatchSize": 1.5}), "pipelineBatchSize must be a 64-bit integer, not 1.5")]
#[case(json!({"includeBeforeImage": "yes"}), "includeBeforeImage must be true or false, not \"yes\"")]
fn a_bad_setting_is_named(#[case] configuration: Json, #[case] message: &str) {
    assert_eq!(Settings::from_json(configuration.as_object().unwrap()).unwrap_err().to_string(), message);
}

#[test]
fn a_null_setting_takes_its_default() {
    let all_null = Settings::NAMES.iter().map(|name| ((*name).to_owned(), Json::Null)).collect();
    assert_eq!(Settings::from_json(&all_null), Ok(Settings::default()));
}

#[rstest]
#[case(json!({"trimMaxLen": 10}), "")]
#[case(json!({"trimStrategy": "MAXLEN", "trimMaxLen": 10}), "MAXLEN ~ 10")]
#[case(json!({"trimStrategy": "MINID", "trimMinIdRetentionSeconds": 60, "trimApproximate": false}), "MINID 1699999940000-0")]
#[case(json!({"trimStrategy": "MINID", "trimMinIdRetentionSeconds": i64::MAX}), "MINID ~ 0-0")]
fn the_trim_clause(#[case] configuration: Json, #[case] clause: &str) {
    assert_eq!(settings(configuration).trim_clause(NOW).join(" "), clause);
}

#[rstest]
fn a_change_without_its_row_is_refused(#[values(Op::Insert, Op::Update, Op::Delete)] op: Op) {
    let result = encode(&Settings::default(), &Entity::new("t", ["id"]), &Change::new(op, None, None), NOW);
    assert_eq!(result, Err(EncodeError::MissingRow(op)));
}

#[test]
fn values_are_refused_only_past_the_limits() {
    let nested = |levels| (0..levels).fold(Value::Int(1), |inner, _| Value::Array(vec![inner]));
    let flat = Settings::default();
    assert!(entry_of(&flat, nested(Value::MAX_DEPTH)).is_ok());
    assert_eq!(entry_of(&flat, nested(Value::MAX_DEPTH + 1)), Err(EncodeError::TooDeep("v".into())));
    let power = |exponent: i64| Value::BigDecimal(bigdecimal::BigDecimal::new(1.into(), -exponent));
    assert_eq!(entry_of(&flat, power(200_000)).unwrap().field("v").unwrap().len(), 200_001);
    assert_eq!(entry_of(&flat, power(i64::MAX)), Err(EncodeError::TooManyDigits("v".into())));
}

#[rstest]
#[case(json!({"name": "a", "type": "INT", "value": 7}), "numbers and booleans are quoted")]
#[case(json!({"name": "a", "type": "INT"}), "missing field `value`")]
#[case(json!({"name": "a", "type": "INTEGER", "value": "7"}), "column \"a\": \"INTEGER\" is not a type")]
#[case(json!({"name": "a", "type": "MAP", "value": [{"name": "b", "type": "BYTE", "value": "300"}]}), "column \"b\": \"300\" is not a valid BYTE")]
fn a_bad_column_of_the_protocol_is_explained(#[case] column: Json, #[case] cause: &str) {
    let message = serde_json::from_value::<Change>(json!({"op": "insert", "after": [column]})).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}
