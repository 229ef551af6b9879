//! `diff` against captures, which can hold a change twice, in another order, or only in part.

use rstest::rstest;
use serde_json::{Value, json};

use super::diff::against_file;
use super::diff_formats::sunk;
use super::{Run, run};

fn lines(documents: impl IntoIterator<Item = Value>) -> String {
    documents.into_iter().map(|document| format!("{document}\n")).collect()
}

/// The capture against a sink that wrote these changes.
fn against(capture: &str, written: &str) -> Run {
    against_file(capture, &sunk("{}", &[], written).url())
}

/// A change of wal2json's format 2, in a table whose key is `id`.
fn action(letter: &str, row: Value) -> Value {
    let columns = row.as_object().unwrap().iter().map(|(name, value)| {
        let kind = match name.as_str() {
            "id" | "n" => "integer",
            "x" => "double precision",
            _ => "text",
        };
        json!({"name": name, "type": kind, "value": value})
    });
    json!({"action": letter, "table": "t", "columns": Vec::from_iter(columns), "pk": [{"name": "id", "type": "integer"}]})
}

/// A change of the same table in the short form.
fn short(op: &str, row: Value) -> Value {
    json!({"table": "t", "keys": ["id"], "op": op, "after": row})
}

/// A digit begins that transaction, and a letter updates a row to that value.
fn capture(script: &str, shows_begin: bool) -> String {
    let mut xid = 0;
    lines(script.chars().filter(|step| *step != ' ').filter_map(|step| {
        if let Some(digit) = step.to_digit(10) {
            xid = digit;
            return shows_begin.then(|| json!({"action": "B", "xid": xid}));
        }
        let mut change = action("U", json!({"id": 1, "v": step.to_string()}));
        change["xid"] = xid.into();
        Some(change)
    }))
}

#[rstest]
#[case::whole_transactions("1a2b 1a2b3c", "1a2b3c", 2)]
#[case::the_last_transaction("1a2b 2b3c", "1a2b3c", 1)]
#[case::cut_inside_a_transaction("1a2bb 1a2bbb3c", "1a2bbb3c", 3)]
#[case::stopped_before_it_caught_up("1a2b3c 1a", "1a2b3c", 1)]
#[case::twice("1a2b 1a 1a2b3c", "1a2b3c", 3)]
fn what_a_restarted_capture_sends_again_counts_once(#[case] script: &str, #[case] truth: &str, #[case] again: u32) {
    let run = against(&capture(script, true), &capture(truth, true)).ends(0, "in the file again, as after a restart");
    run.ends(0, &format!("note: t: {again} change"));
    against(&capture(script, true), &capture(&truth.replacen('b', "", 1), true)).ends(1, "different: 1 missing;");
}

#[test]
fn equal_changes_are_a_repeat_only_if_the_capture_shows_it() {
    against(&capture("1a2b 1a2b3c", false), &capture("1a2b3c", false)).ends(0, "the same: 3 changes");
    against(&capture("1abab", true), &capture("1ab", true)).ends(1, "2 missing");
    against(&capture("1a2b3a4b", true), &capture("1a2b", true)).ends(1, "2 missing");
    let at = |positions: &[u32]| lines(positions.iter().map(|lsn| event(1, *lsn)));
    against(&at(&[1, 2, 2, 3]), &at(&[1, 2, 3])).ends(0, "1 change is in the file again");
    against(&at(&[1, 2, 3, 4]), &at(&[1, 2, 3])).ends(1, "1 missing");
}

/// An update of Debezium. All are of one transaction.
fn event(id: u32, lsn: u32) -> Value {
    json!({"op": "u", "after": {"id": id}, "source": {"table": "t", "txId": 7, "lsn": lsn}})
}

#[rstest]
fn across_partitions_only_each_has_an_order(#[values("kcat", "console", "keys only")] tool: &str) {
    let dump = |ids: &[u32]| -> String {
        let records = ids.iter().map(|id| {
            let mut value = event(id % 10, *id);
            value["after"]["v"] = (*id).into();
            let key = json!({"id": id % 10});
            match tool {
                "kcat" => {
                    let record = json!({"topic": "t", "partition": id % 2, "offset": 0, "key": key.to_string(), "payload": value.to_string()});
                    format!("{record}\n")
                }
                "console" => format!("Partition:{}\t{key}\t{value}\n", id % 2),
                _ => format!("{key}\t{value}\n"),
            }
        });
        records.collect()
    };
    let by_partition = dump(&[0, 2, 10, 1, 3, 11]);
    let in_source_order = against(&by_partition, &dump(&[0, 1, 2, 3, 10, 11]));
    if tool == "keys only" {
        in_source_order.ends(2, "print the partitions");
    } else {
        in_source_order.ends(0, "the same: 6 changes").ends(0, "only the order within each is judged");
        against(&by_partition, &dump(&[2, 1, 0, 3, 10, 11])).ends(1, "different: 1 out of order;");
    }
    against(&by_partition, &dump(&[0, 11, 2, 3, 10, 1])).ends(1, "out of order");
    against(&by_partition, &dump(&[0, 1, 2, 10, 11])).ends(1, "different: 1 missing;");
}

#[test]
fn the_transaction_of_an_event_does_not_have_its_position() {
    let mut with_block = event(1, 5);
    with_block["transaction"] = json!({"id": "7:41000008", "total_order": 1});
    let written = json!({"table": "t", "keys": [], "op": "update", "transaction": "7", "after": {"id": 1}});
    against(&lines([with_block]), &lines([written])).ends(0, "the same: 1 change");
}

#[test]
fn a_key_that_was_guessed_wrongly_is_asked_for() {
    let old = json!({"keynames": ["id", "v"], "keytypes": ["integer", "text"], "keyvalues": [1, "a"]});
    let delete = json!({"change": [{"kind": "delete", "table": "t", "oldkeys": old}]});
    let written = lines([json!({"table": "t", "keys": ["id"], "op": "delete", "before": {"id": 1, "v": "a"}})]);
    let server = sunk("{}", &[], &written);
    against_file(&lines([delete.clone()]), &server.url())
        .ends(2, "differ from the replica identity (id, v): give --key");
    run(&["diff", "--key", "id", "-", &server.url()], lines([delete])).ends(0, "the same: 1 change");
}

#[test]
fn a_renamed_key_ends_the_guess() {
    let mut changes = [json!({"id": 1}), json!({"id": 1}), json!({"n": 2})].map(|row| action("I", row));
    changes.iter_mut().for_each(|change| change["pk"] = Value::Null);
    changes[1]["action"] = "U".into();
    changes[1]["identity"] = changes[1]["columns"].clone();
    let entries = run(&["encode", "--format", "json"], lines(changes.clone())).entries();
    assert_eq!(Vec::from_iter(entries.iter().map(|entry| entry.contains("_keys"))), [false, true, false]);
    against(&lines(changes.clone()), &lines(changes)).ends(0, "the same: 3 changes");
}

#[rstest]
#[case::a_domain_is_quoted(json!([{"id": 1, "n": "5", "x": null}]), 0, "may stand for NaN")]
#[case::all_numbers_are_quoted(json!([{"id": "1", "n": "5", "x": null}]), 2, "numeric-data-types-as-string")]
#[case::this_column_was_quoted(json!([{"id": "2", "x": "0.5"}, {"id": "1", "n": "5", "x": null}]), 1, "x: expected null")]
fn a_null_may_be_nan_unless_the_capture_would_show_it(#[case] rows: Value, #[case] status: i32, #[case] words: &str) {
    let mut rows = rows.as_array().unwrap().clone();
    let capture = lines(rows.iter().map(|row| action("I", row.clone())));
    rows.last_mut().unwrap()["x"] = "NaN".into();
    against(&capture, &lines(rows.into_iter().map(|row| action("I", row)))).ends(status, words);
}

const LARGE: &str = "a value that is large enough to be stored apart";

#[rstest]
#[case::left_out(1, json!({}), 0)]
#[case::the_unchanged_value(1, json!({"body": LARGE}), 0)]
#[case::debeziums_placeholder(1, json!({"body": "__debezium_unavailable_value"}), 0)]
#[case::another_value(1, json!({"body": LARGE.to_uppercase()}), 1)]
#[case::null(1, json!({"body": null}), 1)]
#[case::a_column_that_the_table_never_had(1, json!({"ghost": LARGE}), 1)]
#[case::any_large_value_in_an_unknown_row(2, json!({"body": LARGE.to_uppercase()}), 0)]
#[case::a_small_value_in_an_unknown_row(2, json!({"body": "x"}), 1)]
fn only_the_unchanged_value_may_fill_a_column_that_was_left_out(
    #[case] id: u32,
    #[case] added: Value,
    #[case] status: i32,
) {
    let whole = json!({"id": 1, "n": 1, "body": LARGE});
    let mut update = json!({"id": id, "n": 2});
    let capture = lines([action("I", whole.clone()), action("U", update.clone())]);
    update.as_object_mut().unwrap().extend(added.as_object().unwrap().clone());
    let words = if status == 0 { "the same: 2 changes" } else { "different: 1 changed; 1 the same" };
    against(&capture, &lines([short("insert", whole), short("update", update)])).ends(status, words);
}

#[test]
fn format_1_cannot_tell_whether_a_truncate_happened() {
    let insert =
        json!({"kind": "insert", "table": "t", "columnnames": ["id"], "columnvalues": [1], "pk": {"pknames": ["id"]}});
    let written = [short("insert", json!({"id": 1})), json!({"table": "t", "op": "truncate"})];
    let format_1 = lines([json!({"change": [insert]})]);
    against(&format_1, &lines(written.clone())).ends(2, "1 the same; 1 undecided").ends(2, "format-version=2");
    against(&format_1, &lines([written[1].clone()])).ends(1, "different: 1 missing");
    against(&lines([action("I", json!({"id": 1}))]), &lines(written)).ends(1, "different: 1 extra");
}

#[rstest]
#[case(r#"{"action":"I","table":"t","columns":[{"name":"t","type":"int".doc,"value":"x"}]}"#, "include-type-oids=1")]
#[case(r#"{"action":"I","table":"t","columns":[{"name":"t","type":"My Type"[],"value":"{}"}]}"#, "include-type-oids=1")]
#[case(r#"{"change":[{"kind":"insert","columntypes":["text","int".doc]}]}"#, "include-type-oids=1")]
#[case(r#"{"action":"I","xid":"7","lsn":"0/10","message":{"action":"I","table":"t"}}"#, "pgcopydb")]
#[case(r#"{"action":"B","xid":"7","lsn":"0/10","message":{"action":"B"}}"#, "pgcopydb")]
#[case(r#"{"action":"K","lsn":"0/10","timestamp":"2026-01-02 03:04:05+00"}"#, "pgcopydb")]
fn a_capture_that_cannot_be_read_is_refused_with_the_cause(#[case] line: &str, #[case] cause: &str) {
    run(&["encode"], format!("{line}\n")).ends(2, cause);
}
