//! `docs/protocol.schema.json`, checked against what the harness and an adapter really say to each other.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{BINARY, finish, sinkcheck};

const SCHEMA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/protocol.schema.json");
const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/schema");

/// For each message, `valid` or the place and cause of its fault.
fn validate<'a>(pointer: &str, messages: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let lines: Vec<_> = messages.into_iter().map(|message| format!("{message}\n")).collect();
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(lines.concat().as_bytes()).and_then(|()| input.rewind()).unwrap();
    let script = format!("{SCRIPTS}/validate.py");
    let run = Command::new("python3").args([&script, SCHEMA, pointer]).stdin(input).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let verdicts: Vec<_> = String::from_utf8(run.stdout).unwrap().lines().map(str::to_owned).collect();
    assert_eq!(verdicts.len(), lines.len());
    verdicts
}

/// Every exchange of a strict check of the reference, behind the protocol.
fn record(contract: &str) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let mut check = sinkcheck(&["check", "--strict", "--server", "local", "--contract", contract]);
    check
        // The validator is slow, and these add size but no new kind of request.
        .args(["--tags", "not @sizes and not @sweep and not @long-life and not @fuzz and not @names", "--"])
        .args(["python3", &format!("{SCRIPTS}/record.py")])
        .arg(folder.path())
        .args([BINARY, "reference"]);
    finish(&mut check).expect(0, &[]);
    let files = fs::read_dir(&folder).unwrap().map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    files.collect::<String>().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn member_names(value: &Value) -> BTreeSet<&str> {
    match value {
        Value::Array(elements) => elements.iter().flat_map(member_names).collect(),
        Value::Object(members) => {
            members.keys().map(String::as_str).chain(members.values().flat_map(member_names)).collect()
        }
        _ => BTreeSet::new(),
    }
}

#[rstest::rstest]
#[case::cdc("cdc", &["write"])]
#[case::routing("routing", &["notify"])]
#[ignore = "needs redis-server, and python3 with jsonschema"]
fn the_traffic_of_a_check_is_valid_and_fully_described(#[case] contract: &str, #[case] own_commands: &[&str]) {
    let mut traffic = record(contract);
    let commands: BTreeSet<_> = traffic.iter().filter_map(|exchange| exchange["request"]["cmd"].as_str()).collect();
    assert_eq!(commands, ["close", "hello", "open"].iter().chain(own_commands).copied().collect());

    for exchange in &mut traffic {
        // The long writes repeat one row, and the validator is slow.
        if let Some(Value::Array(changes)) = exchange["request"].get_mut("changes") {
            changes.truncate(50);
        }
    }
    for (exchange, verdict) in traffic.iter().zip(validate("#/$defs/exchange", &traffic)) {
        assert_eq!(verdict, "valid", "{exchange}");
    }

    // The schema allows unknown members, so validity alone would not show one that it omits or misspells.
    let schema: Value = serde_json::from_slice(&fs::read(SCHEMA).unwrap()).unwrap();
    let mut sent: BTreeSet<_> = traffic.iter().flat_map(member_names).collect();
    let described = member_names(&schema);
    sent.retain(|name| !described.contains(name));
    assert_eq!(sent, BTreeSet::new());
}

#[test]
#[ignore = "needs redis-server, and python3 with jsonschema"]
fn the_traffic_of_a_cloudevents_check_is_valid() {
    let mut traffic = record("cloudevents");
    let commands: BTreeSet<_> = traffic.iter().filter_map(|exchange| exchange["request"]["cmd"].as_str()).collect();
    assert_eq!(commands, ["ack", "close", "hello", "lag", "leave", "next", "open", "publish", "subscribe"].into());

    for exchange in &mut traffic {
        for list in ["/request/events", "/answer/results", "/answer/deliveries"] {
            if let Some(Value::Array(items)) = exchange.pointer_mut(list) {
                items.truncate(5);
            }
        }
    }
    for (exchange, verdict) in traffic.iter().zip(validate("#/$defs/exchange", &traffic)) {
        assert_eq!(verdict, "valid", "{exchange}");
    }
}

#[rstest::rstest]
#[ignore = "needs python3 with jsonschema"]
fn the_lines_that_the_docs_show_are_valid(#[values("reference/protocol.md", "contracts/cloudevents.md")] name: &str) {
    let page = fs::read_to_string(SCHEMA.replace("protocol.schema.json", name)).unwrap();
    let blocks = page.split("```json").skip(1).map(|rest| rest.split("```").next().unwrap());
    let lines: Vec<Value> =
        blocks.flat_map(|block| serde_json::Deserializer::from_str(block).into_iter()).map(Result::unwrap).collect();
    assert!(lines.len() >= 5);
    assert_eq!(validate("#", &lines), vec!["valid"; lines.len()]);
}

#[test]
#[ignore = "needs python3 with jsonschema"]
fn a_bad_line_is_rejected_for_its_own_fault() {
    let open = |host: Value, configuration: Value| {
        json!({"id": 1, "cmd": "open", "contract": "cdc",
            "hostCredentials": host, "customHostCredentials": {}, "configuration": configuration})
    };
    let write =
        |change: Value| json!({"id": 1, "cmd": "write", "entity": {"table": "t", "keys": []}, "changes": [change]});
    let column = |kind: &str, value: Value| {
        write(json!({"op": "insert", "snapshot": false, "after": [{"name": "c", "type": kind, "value": value}]}))
    };
    let cases = [
        (json!([]), "not of type 'object'"),
        (json!({"ok": true}), "'id' is a required"),
        (json!({"id": "1", "ok": true}), "$.id"),
        (json!({"id": 1, "ok": "true"}), "$.ok"),
        (json!({"id": 1, "ok": false}), "'error' is a required"),
        (json!({"id": 1, "ok": false, "error": null}), "$.error"),
        (json!({"id": 1, "cmd": "wirte"}), "$.cmd"),
        (json!({"id": 1, "cmd": "hello", "protocol": 2}), "$.protocol"),
        (json!({"id": 1, "cmd": "open", "contract": "cdc"}), "is a required"),
        (open(json!({"port": "1"}), json!({})), "$.hostCredentials.port"),
        (open(json!({"additionalHosts": [{"port": 1}]}), json!({})), "'host' is a required"),
        (open(json!({}), json!({"trimApproximate": "true"})), "$.configuration.trimApproximate"),
        (write(json!({"op": "upsert", "snapshot": false})), "$.changes[0].op"),
        (write(json!({"op": "truncate"})), "'snapshot' is a required"),
        (write(json!({"op": "insert", "snapshot": false})), "'after' is a required"),
        (write(json!({"op": "delete", "snapshot": false, "before": {"id": 7}})), "$.changes[0].before"),
        (column("UUID", json!("x")), "after[0].type"),
        (column("INT", json!(7)), "after[0].value"),
        (column("LONG", json!("1.0")), "after[0].value"),
        (column("BOOLEAN", json!("True")), "after[0].value"),
        (column("DOUBLE", json!("inf")), "after[0].value"),
        (column("BYTE_ARRAY", json!("wygA/w")), "after[0].value"),
        (column("LOCAL_TIME", json!("10:15")), "after[0].value"),
        (column("OFFSET_DATE_TIME", json!("2016-10-15T02:15:15")), "after[0].value"),
        (column("ARRAY", json!([{"type": "INT", "value": "x"}])), "after[0].value[0].value"),
        (column("MAP", json!([{"type": "INT", "value": "1"}])), "'name' is a required"),
    ];
    for ((line, fault), verdict) in cases.iter().zip(validate("#", cases.iter().map(|case| &case.0))) {
        assert!(verdict.contains(fault), "{line} gave {verdict}");
    }
}

#[test]
#[ignore = "needs python3 with jsonschema"]
fn an_answer_is_judged_by_its_command_and_may_hold_more() {
    let hello = |answer: Value| json!({"request": {"id": 1, "cmd": "hello", "protocol": 1}, "answer": answer});
    let greeting = |name: &str, value: Value| {
        let mut answer = json!({"id": 1, "ok": true, "protocol": 1, "name": "s", "version": "1", "contracts": ["cdc"]});
        answer[name] = value;
        hello(answer)
    };
    let cases = [
        (greeting("homepage", json!("none")), "valid"),
        (greeting("contracts", json!("cdc")), "$.answer.contracts"),
        (greeting("unsupported", json!(["ssl"])), "$.answer.unsupported[0]"),
        (hello(json!({"id": 1, "ok": true})), "is a required"),
        (json!({"request": {"id": 1, "cmd": "close"}, "answer": {"id": 1, "ok": false, "error": "no"}}), "$.answer.ok"),
    ];
    for ((line, fault), verdict) in cases.iter().zip(validate("#/$defs/exchange", cases.iter().map(|case| &case.0))) {
        assert!(verdict.contains(fault), "{line} gave {verdict}");
    }
}
