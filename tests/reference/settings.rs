//! `cdc::Settings` built in Rust are the same as those read from JSON.

use rstest::rstest;
use serde_json::{Value as Json, json};
use sinkcheck_reference::cdc::{Binary, Keep, Layout, Nulls, Settings, SettingsError, Trim};

type Built = Result<Settings, SettingsError>;

fn flat(prefix: &str, sentinel: &str) -> Built {
    Settings::default().with_layout(Layout::Flat { prefix: prefix.into(), nulls: Nulls::Sentinel(sentinel.into()) })
}

fn json_layout(field: &str) -> Built {
    Settings::default().with_layout(Layout::Json { field: field.into() })
}

fn trimmed(keep: Keep, approximate: bool) -> Built {
    Settings::default().with_trim(Some(Trim { keep, approximate }))
}

fn read(configuration: &Json) -> Built {
    Settings::from_json(configuration.as_object().unwrap())
}

#[rstest]
#[case(Ok(Settings::default().with_stream_key_prefix("cdc")), json!({"streamKeyPrefix": "cdc"}))]
#[case(Ok(Settings::default().with_stream_key_template("{entity}")), json!({"streamKeyTemplate": "{entity}"}))]
#[case(Ok(Settings::default().with_stream_key_template(" ")), json!({}))]
#[case(Ok(Settings::default().with_binary_encoding(Binary::Base64)), json!({"binaryEncoding": "BASE64"}))]
#[case(Ok(Settings::default().with_before_image(true)), json!({"includeBeforeImage": true}))]
#[case(Ok(Settings::default().with_marker_events(false)), json!({"emitMarkerEvents": false}))]
#[case(Settings::default().with_batch_size(1), json!({"pipelineBatchSize": 1}))]
#[case(flat("", " "), json!({"metadataFieldPrefix": "", "nullValueMode": "SENTINEL", "nullSentinel": " "}))]
#[case(json_layout("body"), json!({"payloadLayout": "JSON", "jsonFieldName": "body"}))]
#[case(trimmed(Keep::Entries(5), false), json!({"trimStrategy": "MAXLEN", "trimMaxLen": 5, "trimApproximate": false}))]
#[case(trimmed(Keep::Seconds(9), true), json!({"trimStrategy": "MINID", "trimMinIdRetentionSeconds": 9}))]
#[case(trimmed(Keep::Seconds(9), true).unwrap().with_trim(None), json!({}))]
fn a_method_sets_what_its_json_member_sets(#[case] built: Built, #[case] configuration: Json) {
    assert_eq!(built.unwrap(), read(&configuration).unwrap());
}

#[rstest]
#[case("jsonFieldName", json_layout(" "), json!({"jsonFieldName": " "}))]
#[case("nullSentinel", flat("_", ""), json!({"nullValueMode": "SENTINEL", "nullSentinel": ""}))]
#[case("trimMaxLen", trimmed(Keep::Entries(0), true), json!({"trimStrategy": "MAXLEN", "trimMaxLen": 0}))]
#[case("trimMaxLen", trimmed(Keep::Entries(1 << 63), true), json!({"trimStrategy": "MAXLEN", "trimMaxLen": 1_u64 << 63}))]
#[case("trimMinIdRetentionSeconds", trimmed(Keep::Seconds(0), true), json!({"trimStrategy": "MINID", "trimMinIdRetentionSeconds": 0}))]
#[case("pipelineBatchSize", Settings::default().with_batch_size(0), json!({"pipelineBatchSize": 0}))]
fn a_bad_value_gives_the_same_error_as_in_json(#[case] name: &str, #[case] built: Built, #[case] configuration: Json) {
    let error = built.unwrap_err();
    assert_eq!(error.setting(), name);
    assert_eq!(error, read(&configuration).unwrap_err());
}

#[test]
fn every_setting_can_be_read() {
    let defaults = Settings::default();
    assert_eq!((defaults.stream_key_prefix(), defaults.stream_key_template()), ("", None));
    assert_eq!(defaults.layout(), &Layout::Flat { prefix: "_".into(), nulls: Nulls::OmitAndList });
    assert_eq!((defaults.binary_encoding(), defaults.trim(), defaults.batch_size()), (Binary::Hex, None, 1000));
    assert_eq!((defaults.includes_before_image(), defaults.emits_marker_events()), (false, true));

    let changed = read(&json!({
        "streamKeyPrefix": "cdc", "streamKeyTemplate": "{entity}", "payloadLayout": "JSON", "binaryEncoding": "BASE64",
        "includeBeforeImage": true, "emitMarkerEvents": false, "trimStrategy": "MAXLEN", "trimMaxLen": 5,
    }))
    .unwrap();
    assert_eq!((changed.stream_key_prefix(), changed.stream_key_template()), ("cdc", Some("{entity}")));
    assert_eq!(changed.layout(), &Layout::Json { field: "payload".into() });
    assert_eq!(changed.binary_encoding(), Binary::Base64);
    assert_eq!(changed.trim(), Some(Trim { keep: Keep::Entries(5), approximate: true }));
    assert_eq!((changed.includes_before_image(), changed.emits_marker_events()), (true, false));
}
