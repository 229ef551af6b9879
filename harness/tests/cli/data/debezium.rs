//! `encode` on Debezium's change events.

use rstest::rstest;

use super::run;

const KEYED: &[&str] = &["encode", "--format", "json", "--key", "id"];

fn event(op: &str, images: &str, source: &str) -> String {
    format!(r#"{{{images}"source":{{"db":"shop","table":"t","ts_ms":5{source}}},"op":"{op}","ts_ms":9}}"#)
}

#[test]
fn each_operation_gives_its_entry_with_a_schema_a_null_one_or_none() {
    let events = [
        event("r", r#""before":null,"after":{"id":1},"#, r#","snapshot":"last""#),
        event("C", r#""after":{"id":2},"transaction":{"id":"7:1"},"#, r#","snapshot":"false","txId":7"#),
        event("u", r#""before":null,"after":{"id":2},"#, r#","schema":"public","txId":8"#),
        event("d", r#""before":{"id":2,"a":1},"after":null,"#, r#","gtid":null"#),
        event("t", "", ""),
    ];
    let id = |scope, id| format!(r#"_entity={scope}.t _key={scope}::t::{id} _keys={{"id":{id}}} _source_ts_ms=5"#);
    let expected = [
        format!("shop:t _op=insert _snapshot=true {} id=1", id("shop", 1)),
        format!("shop:t _op=insert _snapshot=false {} _transaction=7 id=2", id("shop", 2)),
        format!("public:t _op=update _snapshot=false {} _transaction=8 id=2", id("public", 2)),
        format!("shop:t _op=delete _snapshot=false {} id=2", id("shop", 2)),
        "shop:t _op=truncate _snapshot=false _entity=shop.t".into(),
    ];
    for envelope in ["EVENT", r#"{"schema":null,"payload":EVENT}"#, r#"{"payload":EVENT,"schema":{"fields":[]}}"#] {
        let input: String = events.iter().map(|event| envelope.replace("EVENT", event) + "\n").collect();
        assert_eq!(run(KEYED, input).entries(), expected);
    }
}

#[test]
fn events_that_hold_no_change_are_skipped_and_counted() {
    let input = [
        "null",
        r#"{"schema":null,"payload":null}"#,
        r#"{"schema":{"name":"io.debezium.connector.common.Heartbeat"},"payload":{"ts_ms":1}}"#,
        &event("m", r#""message":{"prefix":"x","content":"AA=="},"#, ""),
        r#"{"source":{"db":"shop"},"ddl":"DROP TABLE t"}"#,
        r#"{"status":"BEGIN","id":"7:1"}"#,
    ];
    let counts = "skipped 1 heartbeat, 1 message, 1 schema change, 2 tombstones, 1 transaction boundary event\n";
    let run = run(KEYED, input.join("\n"));
    assert_eq!((run.status, run.out.as_str(), run.err.as_str()), (Some(0), "", counts));
}

fn with_column(schema: &str, value: &str) -> String {
    let schema =
        schema.replace("DBZ", r#""name":"io.debezium"#).replace("KAFKA", r#""name":"org.apache.kafka.connect.data"#);
    let payload = event("c", &format!(r#""after":{{"id":1,"v":{value}}},"#), "");
    format!(r#"{{"schema":{{"fields":[{{"field":"after","fields":[{{{schema}}}]}}]}},"payload":{payload}}}"#)
}

#[rstest]
#[case(r#"KAFKA.Decimal","parameters":{"scale":"2"}"#, r#""CS4=""#, "23.5")]
#[case(r#"KAFKA.Decimal","parameters":{"scale":"2"}"#, r#""/w==""#, "-0.01")]
#[case(r#"KAFKA.Decimal","parameters":{"scale":"-2"}"#, r#""AP8=""#, "25500")]
#[case(
    r#"KAFKA.Decimal","parameters":{"scale":"2"}"#,
    "123456789012345678901234567890.10",
    "123456789012345678901234567890.1"
)]
#[case(r#"DBZ.data.VariableScaleDecimal""#, r#"{"scale":3,"value":"CS4="}"#, "2.35")]
#[case(r#"DBZ.time.Date""#, "-1", "1969-12-31")]
#[case(r#"KAFKA.Date""#, "19782", "2024-02-29")]
#[case(r#"DBZ.time.Time""#, "3723004", "01:02:03.004")]
#[case(r#"DBZ.time.MicroTime""#, "3723000004", "01:02:03.000004")]
#[case(r#"DBZ.time.MicroTime""#, "-3020399500000", "-838:59:59.5")]
#[case(r#"DBZ.time.NanoTime""#, "3723000000004", "01:02:03.000000004")]
#[case(r#"KAFKA.Timestamp""#, "-1", "1969-12-31T23:59:59.999")]
#[case(r#"DBZ.time.MicroTimestamp""#, "253402300799999999", "9999-12-31T23:59:59.999999")]
#[case(r#"DBZ.time.MicroTimestamp""#, "9223372036825200000", "infinity")]
#[case(r#"DBZ.time.NanoTimestamp""#, "1", "1970-01-01T00:00:00.000000001")]
#[case(r#"DBZ.time.ZonedTimestamp""#, r#""2024-01-02T03:04:05.60+05:30""#, "2024-01-02T03:04:05.600+05:30")]
#[case(r#"DBZ.time.ZonedTime""#, r#""03:04:05Z""#, "03:04:05Z")]
#[case(r#"DBZ.time.IsoDate""#, r#""2024-01-02Z""#, "2024-01-02")]
#[case(r#"DBZ.time.NanoTimestamp""#, "9223372036854775807", "infinity")]
#[case(r#"DBZ.time.NanoTimestamp""#, "-9223372036854775808", "-infinity")]
#[case(r#"DBZ.time.Timestamp""#, "9223372036825200", "infinity")]
#[case(r#"DBZ.time.MicroTimestamp""#, "9223372036825200", "2262-04-11T23:47:16.825200")]
#[case(r#"DBZ.time.MicroTimestamp""#, "253402300800500000", "+10000-01-01T00:00:00.5")]
#[case(r#"DBZ.time.MicroTimestamp""#, "-63517780799876544", "-0043-03-15T12:00:00.123456")]
#[case(r#"DBZ.time.Date""#, "-2147472692", "infinity")]
#[case(r#"DBZ.time.Date""#, "-2147472691", "-infinity")]
#[case(r#"DBZ.time.Date""#, "-622191234", "infinity")]
#[case(r#"DBZ.time.Date""#, "2145042905", "+5874897-12-31")]
#[case(r#"DBZ.time.Date""#, "-2440588", "-4713-11-24")]
#[case(r#"DBZ.time.MicroTime""#, "86400000000", "24:00:00")]
#[case(r#"DBZ.time.ZonedTimestamp""#, r#""+21016-11-04T06:51:30.123456Z""#, "+21016-11-04T06:51:30.123456Z")]
#[case(r#"DBZ.time.ZonedTimestamp""#, r#""-0043-03-15T12:00:00.000000Z""#, "-0043-03-15T12:00Z")]
#[case(r#"DBZ.time.ZonedTimestamp""#, r#""-infinity""#, "-infinity")]
#[case(r#"DBZ.time.ZonedTimestamp""#, r#""0000-00-00 00:00:00""#, "0000-00-00 00:00:00")]
#[case(r#"DBZ.time.ZonedTimestamp""#, r#""1900-01-01T00:00:00+00:19:32""#, "1900-01-01T00:00:00+00:19:32")]
#[case(r#"DBZ.time.ZonedTime""#, r#""24:00:00Z""#, "24:00:00Z")]
#[case(r#"DBZ.time.IsoDate""#, r#""+10000-01-01Z""#, "+10000-01-01")]
#[case(r#"DBZ.time.IsoTime""#, r#""-838:59:59Z""#, "-838:59:59")]
#[case(r#"DBZ.time.IsoTimestamp""#, r#""+292278994-08-16T23:00:00Z""#, "infinity")]
#[case(r#""type":"int32","name":"x.shaded.org.apache.kafka.connect.data.Date""#, "1", "1970-01-02")]
#[case(r#""type":"float""#, "16777217", "1.6777216E7")]
#[case(r#""type":"double""#, r#""NaN""#, "NaN")]
#[case(r#""type":"bytes""#, r#""3q0=""#, "dead")]
#[case(r#""type":"array","items":{DBZ.time.Date"}"#, "[0,null]", r#"["1970-01-01",null]"#)]
#[case(r#""type":"struct","fields":[{"field":"b","type":"bytes"}]"#, r#"{"b":"AQ==","c":1}"#, r#"{"b":"01","c":1}"#)]
#[case(r#""type":"map","values":{"type":"bytes"}"#, r#"[[1,"AQ=="]]"#, r#"{"1":"01"}"#)]
fn a_value_is_read_by_its_schema(#[case] schema: &str, #[case] value: &str, #[case] expected: &str) {
    let entry = run(KEYED, with_column(&format!(r#""field":"v",{schema}"#), value)).entries().remove(0);
    assert_eq!(entry.split_once(" v=").unwrap().1, expected);
}

#[rstest]
#[case(r#"KAFKA.Decimal","parameters":{"scale":"2"}"#, r#""23.50""#, "a decimal must be Base64 or a JSON number")]
#[case(r#"DBZ.time.Date""#, "1.5", "this date or time must be an integer")]
#[case(r#"DBZ.time.ZonedTimestamp""#, r#""2024-13-01T00:00:00Z""#, "\"2024-13-01T00:00:00Z\" is not a valid")]
#[case(r#""type":"int8""#, "128", "\"128\" is not a valid BYTE")]
#[case(r#""type":"struct""#, "1", "the value must be its schema's struct")]
fn a_value_that_contradicts_its_schema_is_refused(#[case] schema: &str, #[case] value: &str, #[case] cause: &str) {
    run(KEYED, with_column(&format!(r#""field":"v",{schema}"#), value)).ends(2, &format!("column \"v\": {cause}"));
}

#[test]
fn a_variable_scale_decimal_needs_no_schema() {
    assert!(run(KEYED, with_column("", r#"{"scale":1,"value":"CS4="}"#)).entries()[0].ends_with(" v=235"));
}

#[test]
fn keys_can_differ_by_table_and_their_absence_is_pointed_out() {
    let event = event("c", r#""after":{"id":1,"a":2,"b":3},"#, "");
    let keyed = run(&[KEYED, &["--key", "shop.t=a", "--key", "shop.t=b"]].concat(), &event).entries();
    assert!(keyed[0].contains("_key=shop::t::2::3 "), "{keyed:?}");
    run(&["encode"], &event).ends(0, "have no key; name its key columns with --key");
}

#[rstest]
#[case(r#""type":"string""#, r#""__debezium_unavailable_value""#)]
#[case(r#""type":"bytes""#, r#""X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==""#)]
#[case(r#""type":"array","items":{"type":"string"}"#, r#"["__debezium_unavailable_value"]"#)]
#[case(r#""type":"array","items":{DBZ.data.Uuid"}"#, r#"["b68a35a7-17ad-35b3-af2a-ae46edb4545a"]"#)]
#[case(r#""type":"array","items":{"type":"int32"}"#, &format!("{:?}", b"__debezium_unavailable_value"))]
#[case(r#""type":"map""#, r#"{"__debezium_unavailable_value":"__debezium_unavailable_value"}"#)]
fn the_placeholder_of_a_large_column_is_counted(#[case] schema: &str, #[case] value: &str) {
    for column in [format!(r#""field":"v",{schema}"#), String::new()] {
        let run = run(KEYED, with_column(&column, value).repeat(2));
        run.ends(0, "2 values are Debezium's placeholder for an unchanged large column, not data (first: t.v)");
    }
}

#[rstest]
#[case(r#""before":null,"#, 2)]
#[case(r#""before":{"other":1},"#, 2)]
#[case(r#""before":{"id":null},"#, 0)]
fn a_delete_that_does_not_identify_its_row_names_the_replica_identity(#[case] before: &str, #[case] status: i32) {
    run(KEYED, event("d", before, "")).ends(status, "REPLICA IDENTITY");
}
