//! The vectors of `export`, used as `docs/reference/pages.md` says, on the reference encoder.

use serde::Deserialize;
use serde_json::Value;
use sinkcheck::cdc::{Change, Entity, Entry, Settings, encode};

use super::run;

const NOW: u64 = 1_700_000_000_000;

/// None when the write is refused.
fn encode_write(configuration: &Value, write: &Value) -> Option<Vec<Option<Entry>>> {
    let settings = Settings::from_json(configuration.as_object().unwrap()).ok()?;
    let entity = Entity::deserialize(&write["entity"]).unwrap();
    let changes = Vec::<Change>::deserialize(&write["changes"]).unwrap();
    changes.iter().map(|change| encode(&settings, &entity, change, NOW).ok()).collect()
}

/// The stream and fields that result from taking each first reading.
fn expected_entry(entry: &Value) -> (String, Vec<(String, String)>) {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let first = |field: &Value| match field["readings"][0]["kind"].as_str().unwrap() {
        "absent" => None,
        "now" => Some((text(&field["name"]), NOW.to_string())),
        _ => Some((text(&field["name"]), text(&field["readings"][0]["text"]))),
    };
    let parts = |name: &str| entry[name].as_array().unwrap().iter().filter_map(first);
    let Some(field) = entry.get("jsonField") else { return (text(&entry["stream"]), parts("fields").collect()) };
    let members: Vec<_> = parts("members").map(|(name, value)| format!("\"{name}\":{value}")).collect();
    (text(&entry["stream"]), vec![(text(field), format!("{{{}}}", members.join(",")))])
}

#[test]
#[ignore = "slow"]
fn an_encoder_can_be_tested_by_the_vectors_alone() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), &["export", "."]).expect(0, &[]);
    let file: Value = serde_json::from_slice(&std::fs::read(folder.path().join("vectors/cdc.json")).unwrap()).unwrap();
    let vectors: Vec<_> =
        file["vectors"].as_array().unwrap().iter().filter(|own| own["needsServer"] == false).collect();
    assert!(vectors.len() > 300, "{}", vectors.len());
    for vector in vectors {
        for write in vector["writes"].as_array().unwrap() {
            let encoded = encode_write(&vector["configuration"], write);
            assert_eq!(encoded.is_none(), write["outcome"] == "fails", "{}", vector["id"]);
            let Some(encoded) = encoded else { continue };
            let own = |entry: &Entry| {
                (entry.stream().to_owned(), entry.fields().map(|(name, value)| (name.into(), value.into())).collect())
            };
            let actual: Vec<_> = encoded.iter().map(|entry| entry.as_ref().map(own)).collect();
            let expected = write["entries"]
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| entry.is_object().then(|| expected_entry(entry)));
            assert_eq!(actual, Vec::from_iter(expected), "{}", vector["id"]);
        }
    }
}
