//! `examples/consumer`, which follows the tour in `golden/cdc/README.md`.

use std::fs;
use std::path::Path;
use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};

use super::{run, run_with};
use crate::support::Redis;

fn python(script: &str, arguments: &[&str]) -> String {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(script);
    let output = Command::new("python3").arg(script).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn rebuild(redis: &Redis, streams: &[&str]) -> String {
    python("../examples/consumer/consumer.py", &[&[redis.url.as_str()], streams].concat())
}

#[rstest]
#[ignore = "needs redis-server, and python3 with redis"]
fn the_consumer_rebuilds_every_generated_table(#[values("FLAT", "JSON")] layout: &str) {
    let (redis, folder) = (Redis::start(&[]), tempfile::tempdir().unwrap());
    let generate = ["generate", "--count", "3000"];
    let settings = json!({"payloadLayout": layout}).to_string();
    run_with(settings, &[&generate[..], &["--to", &redis.url]].concat(), "").ends(0, "3000 changes were stored");
    let [changes, tables] = ["changes", "tables"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&changes, run(&generate, "").out).unwrap();
    let streams = ["shop:customers", "shop:products", "shop:orders", "shop:order_lines", "lab:samples"];
    fs::write(&tables, rebuild(&redis, &streams)).unwrap();
    assert_eq!(python("tests/cli/data/compare_tables.py", &[&changes, &tables]), "5 tables with rows are the same\n");
}

/// `generate` makes none of these.
#[rstest]
#[ignore = "needs redis-server, and python3 with redis"]
fn the_consumer_survives_a_new_key_a_missing_column_and_repeats(#[values("FLAT", "JSON")] layout: &str) {
    let redis = Redis::start(&[]);
    let insert = json!({"table": "t", "keys": ["id"], "op": "insert", "after": {"id": "a", "big": "kept", "c": "x"}});
    let update =
        json!({"table": "t", "keys": ["id"], "op": "update", "before": {"id": "a"}, "after": {"id": "b", "c": null}});
    let settings = json!({"payloadLayout": layout, "includeBeforeImage": true}).to_string();
    let input = format!("{insert}\n{update}\n{insert}\n{update}\n{update}\n");
    run_with(settings, &["encode", "--to", &redis.url], input).ends(0, "5 changes were stored");
    let tables: Value = serde_json::from_str(&rebuild(&redis, &["t"])).unwrap();
    assert_eq!(tables, json!({"t": [{"id": "b", "big": "kept", "c": null}]}));
}
