//! `encode` on formats that it does not read.

use rstest::rstest;

use super::run;

#[rstest]
#[case(r#"{"id":1,"__op":"c","__table":"teas","__deleted":"false"}"#, "a flattened Debezium event")]
#[case(r#"{"schema":{"name":"pg.shop.teas.Value"},"payload":{"id":1}}"#, "a flattened Debezium event")]
#[case(r#"{"database":"shop","table":"teas","type":"insert","ts":17,"data":{"id":1}}"#, "Maxwell's format")]
#[case(r#"{"data":[{"id":"1"}],"database":"shop","isDdl":false,"table":"teas","type":"INSERT"}"#, "Canal's format")]
#[case(r#"{"after":"{\"_id\":1}","source":{"connector":"mongodb","collection":"teas"},"op":"c"}"#, "MongoDB connector")]
#[case(r#"{"before":null,"source":{"connector":"mongodb","collection":"teas"},"op":"d"}"#, "MongoDB connector")]
#[case(
    r#"{"id":"1"}
{"source":{"connector":"mongodb","collection":"teas"},"op":"d"}"#,
    "MongoDB connector"
)]
#[case(r#"{"_id":{"_data":"82"},"operationType":"insert"}"#, "MongoDB change stream")]
#[case(r#"{"table":"SHOP.TEAS","op_type":"I","after":{"ID":1}}"#, "GoldenGate")]
#[case(r#"{"data":{"id":1},"metadata":{"operation":"insert"}}"#, "AWS DMS")]
#[case(r#"{"specversion":"1.0","data":{"payload":{"after":{"id":1}}}}"#, "a CloudEvent")]
#[case(r#"{"after":{"pg.shop.teas.Value":{"id":1}},"source":{"table":"teas"},"op":"c"}"#, "Avro's JSON encoding")]
#[case(r#"{"after":{"Value":{"id":1}},"source":{"table":"teas"},"op":"c"}"#, "Avro's JSON encoding")]
#[case(r#"{"source":{"table":"teas","snapshot":{"string":"false"}},"op":"t"}"#, "Avro's JSON encoding")]
#[case(
    r#"{"after":{"id":{"value":1,"set":true}},"source":{"connector":"yugabytedb"},"op":"c"}"#,
    "yugabytedb connector"
)]
#[case("BEGIN 751\ntable public.t: INSERT: id[integer]:1", "test_decoding")]
#[case("table public.t: INSERT: id[integer]:1 name[text]:null", "test_decoding")]
#[case("WARNING:  no tuple identifier for DELETE in table \"s\".\"t\"", "wal2json left a change out")]
#[case("id,name\n1,Sencha", "CSV")]
#[case("1\tSencha\tnull", "CSV")]
#[case(r#"1,"{""op"":""c""}""#, "JSON inside CSV")]
#[case(r#""{\"op\":\"c\"}""#, "JSON inside a JSON string")]
#[case("Struct{after=Struct{id=1},op=c}", "StringConverter")]
#[case("INSERT INTO teas VALUES (1);", "SQL")]
#[case(b"\0\0\0\0\x01\x02\xe9\x80", "Avro or Protobuf from a schema registry")]
#[case(b"{\"id\":1}\t\0\0\0\0\x01\x02\xe9\x80", "Avro or Protobuf from a schema registry")]
#[case(b"{\"topic\":\"t\",\"payload\":\"\\u0000\\u0000\\u0000\\u0000\\u0001\xe9\x80\"}", "Avro or Protobuf")]
#[case(b"Obj\x01\x04\x16avro.schema\xe9\x03", "an Avro container file")]
#[case(b"\x1f\x8b\x08\0", "a compressed file")]
fn a_format_is_named(#[case] input: impl AsRef<[u8]>, #[case] name: &str) {
    let run = run(&["encode"], input).ends(2, name).ends(2, "which sinkcheck does not read: ");
    assert_eq!(run.out, "");
}

#[rstest]
#[case(r#"{"id":1,"payload":null}"#)]
#[case(r#"{"schema":"public","payload":null}"#)]
#[case(r#"{"id":1,"payload":{"ts_ms":5}}"#)]
#[case(r#"{"schema":{"name":"pg.shop.clock.Value"},"payload":{"ts_ms":5}}"#)]
#[case(r#"{"id":1,"status":"END"}"#)]
#[case(r#"{"id":"a","status":"BEGIN","name":"Sencha"}"#)]
#[case(r#"{"id":1,"op":"m"}"#)]
#[case(r#"{"id":1,"source":"web","ddl":"DROP TABLE t"}"#)]
#[case(r#"{"id":1,"action":"C"}"#)]
#[case(r#"{"id":1,"kind":"message","prefix":"Dr"}"#)]
#[case(r#"{"id":1,"change":[]}"#)]
#[case(r#"{"topic":"t","partition":0,"offset":1}"#)]
#[case(r#"{"id":1,"topic":"t","partition":0,"offset":1,"payload":null}"#)]
#[case(r#"{"id":1,"name":"Sencha"} "#)]
#[case(r#"{"id":1,"name":"Sencha"},"#)]
#[case("CreateTime:1\t{\"id\":1}")]
fn a_row_is_not_skipped_for_looking_like_a_control_message(#[case] row: &str) {
    run(&["encode"], format!("{row}\n")).ends(2, "flattened");
}
