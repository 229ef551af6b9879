//! `diff` of Debezium Server's entries and of any other format, and `--ignore`.

use rstest::rstest;
use serde_json::{Value, json};
use sinkcheck_reference::sim::Simulator;

use super::diff::against_file;
use super::{Run, run, run_with};

type Entry = Vec<(String, String)>;

/// The ids count from 1, so the stream is not live and nothing is waited for.
fn holding(stream: &str, entries: impl IntoIterator<Item = Entry>) -> Simulator {
    let server = Simulator::start().unwrap();
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    for (id, fields) in (1..).zip(entries) {
        redis::cmd("XADD").arg(stream).arg(id).arg(fields).exec(&mut connection).unwrap();
    }
    server
}

/// The reference's entries for the changes of one table. `keys` are arguments of `encode`.
pub(super) fn sunk(settings: &str, keys: &[&str], changes: &str) -> Simulator {
    let printed = run_with(settings, &[&["encode", "--format", "json"], keys].concat(), changes).ends(0, "").out;
    let entries: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    holding(
        entries[0]["stream"].as_str().unwrap(),
        entries.iter().map(|entry| serde_json::from_value(entry["fields"].clone()).unwrap()),
    )
}

fn between(old: &Simulator, new: &Simulator, options: &[&str]) -> Run {
    run(&[&["diff", &old.url(), &new.url()], options].concat(), "")
}

fn fields(pairs: &[(&str, &str)]) -> Entry {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

fn event(op: &str, lsn: u32, row: Value) -> Value {
    let source = json!({"connector": "postgresql", "schema": "public", "table": "t", "txId": lsn, "lsn": lsn});
    let image = if op == "d" { "before" } else { "after" };
    json!({"op": op, image: row, "source": source, "ts_ms": 1})
}

fn events() -> Vec<Value> {
    let row = |on| json!({"id": 1, "on": on});
    vec![event("c", 1, row(true)), event("u", 2, row(false)), event("u", 3, row(true)), event("d", 4, json!({"id": 1}))]
}

fn file(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// As Debezium Server writes the events, with a tombstone after each delete.
fn written(events: &[Value], layout: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for event in events {
        let row = event.get("after").unwrap_or(&event["before"]);
        let key = json!({"id": row["id"]}).to_string();
        let mut event = event.clone();
        event["ts_ms"] = entries.len().into();
        let tombstone = (event["op"] == "d").then_some(if layout == "another null" { "gone" } else { "default" });
        for value in [event.to_string()].into_iter().chain(tombstone.map(String::from)) {
            entries.push(match layout {
                "extended" => fields(&[("key", &key), ("value", &value), ("__DEBEZIUM.CONTEXT.TASKID", "0")]),
                _ => fields(&[(&key, &value)]),
            });
        }
    }
    entries
}

fn debezium(events: &[Value], layout: &str) -> Simulator {
    holding("shop.public.t", written(events, layout))
}

#[rstest]
fn debezium_server_is_compared_with_a_file_and_with_either_kind_of_server(
    #[values("compact", "extended", "another null")] layout: &str,
) {
    let all = events();
    let old = debezium(&all, "compact");
    let cdc = sunk("{}", &["--key", "id"], &file(&all));
    let mut changed = all.clone();
    changed[1]["after"]["on"] = "no".into();
    let cases = [
        (all.clone(), 0, "the same: 4 changes"),
        ([&all[..3], &all[1..]].concat(), 0, "the same: 4 changes"),
        ([&all[..1], &all[3..]].concat(), 1, "different: 2 missing;"),
        (changed, 1, "different: 1 changed;"),
    ];
    for (events, status, words) in cases {
        let new = debezium(&events, layout);
        against_file(&file(&all), &new.url()).ends(status, words);
        between(&old, &new, &[]).ends(status, words);
        between(&cdc, &new, &[]).ends(status, words);
        between(&new, &cdc, &[]).ends(status, &words.replace("missing", "extra"));
    }
    between(&old, &Simulator::start().unwrap(), &[]).ends(1, "shop.public.t: 4 missing");
}

#[test]
fn each_connector_reads_a_snapshot_at_its_own_time() {
    let snapshot = |transaction| [1, 2].map(|id| event("r", transaction, json!({"id": id})));
    let restarted = debezium(&[&snapshot(8)[..1], &snapshot(9)].concat(), "compact");
    between(&debezium(&snapshot(7), "compact"), &restarted, &[]).ends(0, "2 the same, 1 repeat of a retry");
    against_file(&file(&snapshot(7)), &restarted.url()).ends(0, "2 the same, 1 repeat of a retry");
}

#[test]
fn key_also_applies_to_the_events_of_a_table_with_no_key() {
    let insert = event("c", 1, json!({"id": 1}));
    let server =
        holding("shop.public.t", [fields(&[("default", &insert.to_string())]), fields(&[("default", "default")])]);
    run(&["diff", "--key", "id", "-", &server.url()], file(&[insert])).ends(0, "the same: 1 change");
}

#[test]
fn an_event_under_the_key_of_another_row_is_changed() {
    let mut entries = written(&events(), "extended");
    entries[1][0].1 = r#"{"id":2}"#.into();
    against_file(&file(&events()), &holding("shop.public.t", entries).url())
        .ends(1, "the key: expected that of the row");
}

#[test]
fn wal2json_is_compared_with_debeziums_own_spellings() {
    let columns = [
        ("id", "integer", json!(2)),
        ("at", "timestamp", json!("1970-01-01 00:00:01.5")),
        ("price", "numeric(8,2)", json!("120.00")),
    ];
    let columns = columns.map(|(name, kind, value)| json!({"name": name, "type": kind, "value": value}));
    let identity = [json!({"name": "id", "type": "integer", "value": 1})];
    let update = json!({"action": "U", "schema": "public", "table": "t", "columns": columns, "identity": identity, "pk": identity});
    for (price, status, words) in
        [("LuA=", 0, "the same: 2 changes"), ("BLA=", 1, r#"price: expected "120", found "BLA=""#)]
    {
        // An update that changes the key is a delete and an insert.
        let delete = event("d", 1, json!({"id": 1, "at": null, "price": "AA=="}));
        let insert = event("c", 1, json!({"id": 2, "at": 1_500_000, "price": price}));
        against_file(&format!("{update}\n"), &debezium(&[delete, insert], "compact").url()).ends(status, words);
    }
}

#[rstest]
#[case::flattened(r#"{"id":1,"__op":"c"}"#, "flattened Debezium event")]
#[case::binary("\0\0\0\0\u{7}", "neither cdc entries nor Debezium Server's")]
#[case::no_old_row(r#"{"op":"d","source":{"table":"t"}}"#, "entry 1-0 cannot be read: the delete has no")]
fn a_stream_that_is_not_understood_is_neither_missing_nor_the_same(#[case] value: &str, #[case] cause: &str) {
    let cdc = sunk("{}", &["--key", "id"], &file(&events()));
    for stream in ["public:t", "shop.public.t"] {
        let server = holding(stream, [fields(&[(r#"{"id":1}"#, value)])]);
        for run in [against_file(&file(&events()), &server.url()), between(&cdc, &server, &[])] {
            assert!(!run.ends(2, cause).out.contains("missing"));
        }
    }
}

#[test]
fn a_stream_of_which_no_entry_can_be_decoded_is_neither_missing_nor_the_same() {
    let cdc = sunk("{}", &["--key", "id"], &file(&events()));
    let metadata = [("_op", "u"), ("_snapshot", "false"), ("_entity", "public.t"), ("_key", "public::t::1")];
    let rest = [("_keys", r#"{"id":1}"#), ("_ts_ms", "1798873650374"), ("id", "1")];
    let broken = holding("public:t", [fields(&[&metadata[..], &rest].concat())]);
    let against_servers = [between(&cdc, &broken, &[]), between(&broken, &cdc, &[]), between(&broken, &broken, &[])];
    for run in against_servers.into_iter().chain([against_file(&file(&events()), &broken.url())]) {
        assert!(!run.ends(2, "none can be decoded").out.contains("missing"));
    }
}

#[test]
fn ignoring_every_field_is_not_the_same() {
    let old = holding("jobs", [fields(&[("v", "A")])]);
    let new = holding("jobs", [fields(&[("v", "B")])]);
    between(&old, &new, &["--ignore", "v"]).ends(2, "--ignore leaves no field");
}

fn job(number: usize, at: usize) -> Entry {
    let body = json!({"n": number, "meta": {"at": at}, "steps": [{"at": at}]});
    fields(&[("task", "mail"), ("body", &body.to_string())])
}

#[test]
fn another_format_is_compared_field_by_field_and_json_by_value() {
    let old = holding("jobs", [fields(&[("v", "1.10"), ("body", r#"{"a":[1.0,"é"],"b":1e3}"#)])]);
    let new = |version, body| holding("jobs", [fields(&[("body", body), ("v", version)])]);
    between(&old, &new("1.10", r#" {"b":1000, "a":[1,"\u00e9"]}"#), &[]).ends(0, "the same: 1 change");
    between(&old, &new("1.1", r#"{"a":[1,"é"],"b":1000}"#), &[]).ends(1, r#"v: expected "1.10", found "1.1""#);
    between(&old, &new("1.10", r#"{"a":[1,"é"],"b":"1000"}"#), &[]).ends(1, r#"body.b: expected 1000, found "1000""#);

    let jobs = |numbers: &[usize]| holding("jobs", numbers.iter().map(|number| job(*number, 0)));
    let old = jobs(&[1, 2, 3, 4]);
    between(&old, &jobs(&[1, 2, 3, 2, 3, 4]), &[]).ends(0, "4 the same, 2 repeats of a retry");
    between(&old, &jobs(&[1, 3, 4]), &[]).ends(1, "1 missing:\n  an entry (body ");
    between(&old, &jobs(&[1, 3, 2, 4]), &[]).ends(1, "different: 1 out of order;");
    between(&old, &Simulator::start().unwrap(), &[]).ends(1, "different: 4 missing;");
    between(&Simulator::start().unwrap(), &old, &[]).ends(1, "different: 4 extra;");
}

#[test]
fn ignore_leaves_out_a_field_or_a_member_and_must_match() {
    let [old, new] = [0, 100].map(|clock| holding("jobs", (1..=3).map(|number| job(number, clock + number))));
    let hint =
        "every entry differs in body.meta.at; if that is expected, as for a timestamp, give --ignore body.meta.at";
    between(&old, &new, &[]).ends(1, hint).ends(1, "give --ignore body.steps.at");
    between(&old, &new, &["--ignore", "body.meta.at"]).ends(1, "3 changed");
    between(&old, &new, &["--ignore", "body.meta.at", "--ignore", "body.steps.at"]).ends(0, "the same: 3 changes");
    between(&old, &new, &["--ignore", "body"]).ends(0, "the same: 3 changes");
    between(&old, &old, &["--ignore", "body.at"]).ends(2, "--ignore body.at matches nothing");
}

#[rstest]
#[case("{}", "_transaction", "meta.at")]
#[case(r#"{"payloadLayout":"JSON"}"#, "payload.transaction", "payload.after.meta.at")]
fn ignore_names_a_part_of_a_change(#[case] settings: &str, #[case] field: &str, #[case] member: &str) {
    let changes = |transaction: usize, at: usize| -> String {
        let change = |id| json!({"table": "t", "keys": ["id"], "op": "insert", "transaction": transaction + id, "after": {"id": id, "meta": {"at": at, "by": "x"}}});
        file(&[change(1), change(2)])
    };
    let [old, other_ids, other_clock] =
        [(0, 0), (10, 0), (0, 1)].map(|(transaction, at)| sunk(settings, &[], &changes(transaction, at)));
    between(&old, &other_ids, &[]).ends(1, "give --ignore transaction");
    for path in ["transaction", field] {
        between(&old, &other_ids, &["--ignore", path]).ends(0, "the same: 2 changes");
        run(&["diff", "--ignore", path, "-", &other_ids.url()], changes(0, 0)).ends(0, "the same: 2 changes");
    }
    for path in ["meta", member] {
        between(&old, &other_clock, &["--ignore", path]).ends(0, "the same: 2 changes");
    }
    between(&old, &other_clock, &["--ignore", "meta.by"]).ends(1, "2 changed");
    between(&old, &old, &["--ignore", "source_ts_ms"]).ends(2, "--ignore source_ts_ms matches nothing");
}
