//! `encode` on a Kafka topic as `kafka-console-consumer`, `kcat` and `rpk` save it.

use rstest::rstest;
use serde_json::json;

use super::run;

const AS_JSON: &[&str] = &["encode", "--format", "json"];
const INSERT: &str = r#"{"before":null,"after":{"id":1,"name":"a\t{b}"},"source":{"table":"teas"},"op":"c"}"#;
const DELETE: &str = r#"{"before":{"id":1},"after":null,"source":{"table":"teas"},"op":"d"}"#;
const KEY: &str = r#"{"id":1}"#;

/// An insert, a delete and its tombstone must give two entries with their key.
#[track_caller]
fn assert_is_read(arguments: &[&str], dump: &str) {
    let id = r#"_snapshot=false _entity=teas _key=teas::1 _keys={"id":1} id=1"#;
    for dump in [dump.to_owned(), format!("\u{feff}{}", dump.replace('\n', "\r\n"))] {
        let run = run(&[AS_JSON, arguments].concat(), &dump);
        assert_eq!(run.err, "skipped 1 tombstone\n", "{dump}");
        assert_eq!(run.entries(), [format!("teas _op=insert {id} name=a\t{{b}}"), format!("teas _op=delete {id}")]);
    }
}

fn lines(format: &str, key: &str, null: &str) -> String {
    [INSERT, DELETE, null].map(|value| format.replace("KEY", key).replace("VALUE", value) + "\n").concat()
}

#[rstest]
#[case("KEY\tVALUE", "null")]
#[case("KEY-VALUE", "null")]
#[case("KEY | VALUE", "null")]
#[case("KEYVALUE", "null")]
#[case("CreateTime:1700000000300\tPartition:0\tOffset:12\tNO_HEADERS\tKEY\tVALUE", "null")]
#[case("LogAppendTime:17,Delivery:NOT_PRESENT,trace:{\"a\":1},b:c,KEY,VALUE", "null")]
#[case("KEY:VALUE", "")]
#[case("KEY VALUE", "")]
#[case("12;KEY;VALUE", "NULL")]
#[case("Topic pg.teas [0] at offset 12: key KEY: VALUE", "")]
fn the_key_on_a_line_names_the_key_columns(#[case] format: &str, #[case] null: &str) {
    let with_schema = r#"{"schema":{"type":"struct","fields":[{"type":"int32","field":"id"}]},"payload":{"id":1}}"#;
    for key in [KEY, with_schema, "Struct{id=1}", r#"{"id":1,"__dbz__physicalTableIdentifier":"pg.teas"}"#] {
        assert_is_read(&[], &lines(format, key, null));
    }
}

#[rstest]
#[case("VALUE", "NULL")]
#[case("null\tVALUE", "null")]
#[case("\"one\"\tVALUE", "null")]
#[case("1:VALUE", "")]
#[case("CreateTime:1700000000300\tVALUE", "null")]
#[case("trace:{\"a\":1}\tVALUE", "null")]
fn a_line_with_no_names_in_its_key_uses_the_option(#[case] format: &str, #[case] null: &str) {
    assert_is_read(&["--key", "id"], &lines(format, "", null));
}

#[rstest]
#[case("Processed a total of 3 messages")]
#[case("^CProcessed a total of 3 messages")]
#[case(
    "[2024-01-02 03:04:05,678] ERROR Error processing message, terminating consumer process:  (kafka.tools.ConsoleConsumer$)\n\
     org.apache.kafka.common.errors.TimeoutException"
)]
#[case("[2024-01-02 03:04:05,678] WARN [Consumer clientId=c] Error while fetching metadata : {t=LEADER_NOT_AVAILABLE}")]
#[case("% Reached end of topic pg.teas [0] at offset 3: exiting")]
fn a_tools_own_lines_are_ignored(#[case] line: &str) {
    assert_is_read(&[], &format!("{line}\n{}{line}", lines("KEY\tVALUE", KEY, "null")));
}

#[test]
fn a_key_may_be_a_document_of_its_own() {
    assert_is_read(&[], &lines("KEY\nVALUE", KEY, "null"));
    assert_is_read(&[], &lines("Key: KEY\nValue: VALUE", KEY, ""));
    let pretty = |json: &str| format!("{:#}\n", json.parse::<serde_json::Value>().unwrap());
    assert_is_read(&[], &[KEY, INSERT, KEY, DELETE, KEY, "null"].map(pretty).concat());
}

#[test]
fn text_after_the_value_and_an_empty_dump_are_pointed_out() {
    run(AS_JSON, format!("{INSERT},12\n")).ends(2, "print each record's value last");
    run(AS_JSON, "Processed a total of 0 messages\n").ends(0, "the input holds no changes");
}

#[test]
fn a_key_in_another_encoding_is_refused() {
    run(AS_JSON, [b"caf\xe9\t", INSERT.as_bytes()].concat()).ends(2, "column 4: this is not UTF-8");
}

#[test]
fn records_in_json_are_read() {
    let kcat = [Some(INSERT), Some(DELETE), None].map(|value| {
        json!({"topic":"t","partition":0,"offset":1,"tstype":"create","ts":5,"broker":1,"headers":["a","b"],"key":KEY,"payload":value})
    });
    assert_is_read(&[], &kcat.map(|record| format!("{record}\n")).concat());
    let mut rpk = [INSERT, DELETE, ""]
        .map(|value| json!({"topic":"t","key":KEY,"value":value,"timestamp":5,"partition":0,"offset":1}));
    assert_is_read(&[], &json!(rpk).to_string());
    rpk[2].as_object_mut().unwrap().remove("value");
    assert_is_read(&[], &rpk.map(|record| format!("{record:#}\n")).concat());
    assert_is_read(&[], &lines(r#"{"topic":"t","partition":0,"offset":1,"key":KEY,"payload":VALUE}"#, KEY, "null"));
}

#[rstest]
#[case("% ERROR: Topic pg.teas error: Broker: Unknown topic", "not JSON")]
#[case("org.apache.kafka.common.errors.SerializationException: bad", "not JSON")]
#[case(&format!("{}{INSERT}", &DELETE[..30]), "not JSON")]
#[case(&DELETE[10..], "this is not a change")]
#[case(&format!("{KEY}\t{}", &DELETE[..17]), "the line ends inside its document")]
#[case(&format!("# {DELETE}"), "this is a comment")]
#[case(&format!("{KEY}\t{{\"id\":1,\"__op\":\"c\"}}"), "column 10: this is a flattened")]
#[case(&format!("{{\"id\":2}}\n{INSERT}"), "this is not a change")]
#[case(&format!("{KEY}\nnull"), "this is not a change")]
#[case(KEY, "print it just before its value")]
#[case(r#"{"topic":"t","partition":0,"offset":1,"payload":"{\"op\":"}"#, "in this record's value: not JSON")]
#[case(r#"{"topic":"t","partition":0,"offset":1,"payload":null,"payload_error":"bad"}"#, "could not decode")]
#[case(r#"{"topic":"t","value_size":5,"partition":0,"offset":1}"#, "without --meta-only")]
fn a_damaged_dump_is_refused(#[case] line: &str, #[case] message: &str) {
    let run = run(AS_JSON, format!("{KEY}\t{INSERT}\n{line}\n{KEY}\t{DELETE}\n")).ends(2, "line 2, ").ends(2, message);
    assert_eq!(run.out.lines().count(), 1);
}
