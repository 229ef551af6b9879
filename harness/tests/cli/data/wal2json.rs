//! `encode` on wal2json's changes, most of them from a real PostgreSQL.

use rstest::rstest;

use super::postgres::{Postgres, peek};
use super::{Run, run, run_with};

const AS_JSON: &[&str] = &["encode", "--format", "json"];
const V1: &str = "format-version=1";
const V2: &str = "format-version=2";
const PK: &str = "include-pk=1";

/// A column's type, a value in SQL, and its text in a flat entry.
const VALUES: &[(&str, &str, &str)] = &[
    ("smallint", "-32768", "-32768"),
    ("bigint", "9223372036854775807", "9223372036854775807"),
    ("numeric", "123456789012345678901234567890.123456789", "123456789012345678901234567890.123456789"),
    ("numeric(10,2)", "23.50", "23.5"),
    ("real", "16777216", "1.6777216E7"),
    ("float8", "'-0'", "-0.0"),
    ("boolean", "true", "true"),
    ("varchar(9)", r#"'é"\😀'"#, r#"é"\😀"#),
    ("char(3)", "'a'", "a  "),
    ("bytea", r"'\xdead'", "dead"),
    ("bytea", "''", ""),
    ("uuid", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("json", r#"'{"a": 1.10,  "a":2}'"#, r#"{"a": 1.10,  "a":2}"#),
    ("jsonb", r#"'{"b":[1,null]}'"#, r#"{"b": [1, null]}"#),
    ("date", "'2024-02-29'", "2024-02-29"),
    ("date", "'-infinity'", "-infinity"),
    ("date", "'0001-12-31 BC'", "0000-12-31"),
    ("date", "'5874897-12-31'", "5874897-12-31"),
    ("time(3)", "'01:02:03.5'", "01:02:03.500"),
    ("time", "'24:00'", "24:00:00"),
    ("timetz", "'01:02:03-08'", "01:02:03-08:00"),
    ("timetz", "'01:02:03+15:59:59'", "01:02:03+15:59:59"),
    ("timestamp(6)", "'2024-01-02 03:04:05.000006'", "2024-01-02T03:04:05.000006"),
    ("timestamp", "'infinity'", "infinity"),
    ("timestamptz", "'2024-01-02 03:04:05+02'", "2024-01-02T01:04:05Z"),
    ("timestamptz(3)", "'0044-03-15 12:00:01+00 BC'", "-0043-03-15T12:00:01Z"),
    ("timestamptz", "'21016-11-04 06:51:30+00'", "21016-11-04 06:51:30+00"),
    ("interval", "'1 year 3 hours'", "1 year 03:00:00"),
    ("int[]", "'{{1,2},{3,NULL}}'", "[[1,2],[3,null]]"),
    ("int[]", "'{}'", "[]"),
    ("text[]", r#"ARRAY['a,b', 'NULL', NULL, 'q"\', '', '{']"#, r#"["a,b","NULL",null,"q\"\\","","{"]"#),
    ("numeric(5,2)[]", "'[0:1]={1.5,NaN}'", r#"["1.5","NaN"]"#),
    ("float8[]", "'{0.5,Infinity,-Infinity,NaN}'", r#"[0.5,"Infinity","-Infinity","NaN"]"#),
    ("bool[]", "'{t,f}'", "[true,false]"),
    ("bytea[]", r"ARRAY['\x01'::bytea]", r#"["01"]"#),
    ("timestamptz(3)[]", "'{2024-01-02 03:04:05+00}'", r#"["2024-01-02T03:04:05Z"]"#),
];

#[test]
#[ignore = "needs PostgreSQL with wal2json"]
fn each_type_is_read_by_its_name_or_its_oid() {
    let columns: String = VALUES.iter().enumerate().map(|(n, (kind, ..))| format!(", c{n} {kind}")).collect();
    let postgres = Postgres::start(&format!("CREATE TABLE t (id int PRIMARY KEY{columns})"));
    let values: String = VALUES.iter().map(|(_, value, _)| format!(", {value}")).collect();
    postgres.sql(&format!("INSERT INTO t VALUES (1{values})"));
    let fields: String = VALUES.iter().enumerate().map(|(n, (.., text))| format!(" c{n}={text}")).collect();
    let expected = format!(r#"_entity=public.t _key=public::t::1 _keys={{"id":1}} id=1{fields}"#);
    for format in [V1, V2] {
        for types in [&[][..], &["include-typmod=0"], &["include-types=0", "include-type-oids=1"]] {
            let entries = run(AS_JSON, postgres.changes(&[&[format, PK], types].concat())).entries();
            assert_eq!(entries, [format!("public:t _op=insert _snapshot=false {expected}")], "{format} {types:?}");
        }
        run(AS_JSON, postgres.changes(&[format, "include-types=0"])).ends(0, "37 values have no type (first: t.id)");
    }
    for (setting, advice) in [("DateStyle = German", "DateStyle=ISO"), ("bytea_output = escape", "bytea_output=hex")] {
        let changes = postgres.psql(&["-Atq"], &format!("SET {setting}; {}", peek("data", &[V2])));
        run(AS_JSON, changes).ends(2, &format!("capture with {advice}"));
    }
    postgres.sql("INSERT INTO t (id, c2) VALUES (2, 'NaN')");
    run(AS_JSON, postgres.changes(&[V2, PK])).ends(0, "4 nulls may stand for NaN or an infinity (first: t.c2)");
}

/// Each entry's operation, key and columns.
fn rows(run: Run) -> Vec<String> {
    let is_shown = |field: &&str| {
        !field.starts_with('_') || ["_op=", "_key=", "_before="].iter().any(|name| field.starts_with(name))
    };
    run.entries().iter().map(|entry| entry.split(' ').skip(1).filter(is_shown).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
#[ignore = "needs PostgreSQL with wal2json"]
fn every_option_and_way_to_save_gives_the_same_changes() {
    let postgres = Postgres::start("CREATE TABLE t (id int PRIMARY KEY, name text DEFAULT 'x')");
    postgres.sql("INSERT INTO t VALUES (1, 'a|b+'), (2, '{c}'); UPDATE t SET id = 3 WHERE id = 1");
    postgres.sql("SELECT pg_logical_emit_message(true, 'p', 'hello'); DELETE FROM t WHERE id = 2");
    postgres.sql("TRUNCATE t");
    let all = [
        "_op=insert _key=public::t::1 id=1 name=a|b+",
        "_op=insert _key=public::t::2 id=2 name={c}",
        r#"_op=update _key=public::t::3 _before={"id":1} id=3 name=a|b+"#,
        r#"_op=delete _key=public::t::2 _before={"id":2} id=2"#,
        "_op=truncate",
    ];
    let encode = |changes: &str| run_with(r#"{"includeBeforeImage":true}"#, AS_JSON, changes);
    let details = ["xids", "timestamp", "lsn", "origin", "type-oids", "column-positions", "not-null", "default"];
    let details = details.map(|name| format!("include-{name}=1"));
    let details = details.each_ref().map(String::as_str);
    for (format, expected) in [(V1, &all[..4]), (V2, &all[..])] {
        let layouts = [&["pretty-print=1"][..], &["write-in-chunks=1"], &["pretty-print=1", "write-in-chunks=1"]];
        for options in [&[][..], &details, &["include-transaction=0"]].into_iter().chain(layouts) {
            let options = [&[format, PK], options].concat();
            let is_chunked = options.contains(&"write-in-chunks=1");
            for (flags, columns) in
                [("-At", "data"), ("-At", "*"), ("-A", "*"), ("-q", "data"), ("-q", "*"), ("-x", "*")]
            {
                // psql's headings and borders cut such a transaction into pieces.
                if is_chunked && (flags == "-x" || (flags == "-q" && options.contains(&"pretty-print=1"))) {
                    continue;
                }
                let changes = postgres.psql(&[flags], &peek(columns, &options));
                assert_eq!(rows(encode(&changes)), expected, "{changes}");
            }
        }
    }
    let notes = encode(&postgres.changes(&[V1, PK])).ends(0, "skipped 1 message\n");
    notes.ends(0, "format 1 leaves out truncates").ends(0, "1 update changes a key (first: t.id)");
    encode(&postgres.psql(&["--csv"], &peek("*", &[V2]))).ends(2, "for psql, use -At and not --csv");

    let first = postgres.changes(&[V2, "include-xids=1", "include-timestamp=1"]);
    let first: serde_json::Value = serde_json::from_str(first.lines().next().unwrap()).unwrap();
    let time = postgres.sql(&format!(
        "SELECT floor(extract(epoch FROM '{}'::timestamptz) * 1000)",
        first["timestamp"].as_str().unwrap()
    ));
    for format in [V1, V2] {
        let entries = encode(&postgres.changes(&[format, "include-xids=1", "include-timestamp=1"])).entries();
        assert!(
            entries[2].contains(&format!("_source_ts_ms={} _transaction={} ", time.trim(), first["xid"])),
            "{entries:?}"
        );
    }
    assert_eq!(rows(encode(&postgres.receive(&[V2, PK]))), all);
}

#[test]
#[ignore = "needs PostgreSQL with wal2json"]
fn the_replica_identity_decides_what_is_known_of_a_row() {
    let postgres = Postgres::start(
        "CREATE TABLE plain (id int PRIMARY KEY, note text, body text, n int);
         ALTER TABLE plain ALTER body SET STORAGE EXTERNAL;
         CREATE TABLE whole (LIKE plain INCLUDING ALL); ALTER TABLE whole REPLICA IDENTITY FULL;
         CREATE TABLE other (id int PRIMARY KEY, code int NOT NULL UNIQUE);
         ALTER TABLE other REPLICA IDENTITY USING INDEX other_code_key",
    );
    for table in ["plain", "whole"] {
        postgres
            .sql(&format!("INSERT INTO {table} VALUES (1, NULL, repeat('x', 9000), 1); UPDATE {table} SET note = 'a'"));
    }
    postgres.sql("INSERT INTO other VALUES (1, 5); DELETE FROM other");
    for format in [V1, V2] {
        let changes = |table: &str, key: &str| postgres.changes(&[format, key, &format!("add-tables=public.{table}")]);
        let left_out = run(AS_JSON, changes("plain", PK))
            .ends(0, "1 unchanged large value is left out of updates (first: plain.body)");
        assert!(left_out.entries()[1].ends_with(r#"_keys={"id":1} id=1 note=a n=1"#));
        let restored = run(&[AS_JSON, &["--key", "id"]].concat(), changes("whole", PK)).entries();
        assert!(restored[1].ends_with(&format!(r#"_keys={{"id":1}} id=1 note=a body={} n=1"#, "x".repeat(9000))));

        let guessed = run(AS_JSON, changes("plain", "include-pk=0")).ends(0, "capture with include-pk, or use --key");
        assert_eq!(rows(guessed)[1], "_op=update _key=public::plain::1 id=1 note=a n=1");
        run(&[AS_JSON, &["--key", "id"]].concat(), changes("other", PK))
            .ends(2, r#"the delete lacks the key column "id""#)
            .ends(2, "REPLICA IDENTITY");
        let by_code = run(&[AS_JSON, &["--key", "other=code"]].concat(), changes("other", PK));
        assert_eq!(rows(by_code)[1], "_op=delete _key=public::other::5 code=5");
        let whole = run(AS_JSON, changes("whole", "include-pk=0")).ends(0, "have no key");
        assert!(!whole.out.contains("_key"), "a whole row is not a key");
    }
}

const INSERT: &str =
    r#"{"kind":"insert","table":"t","columnnames":["id"],"columntypes":["integer"],"columnvalues":[7]}"#;

/// Debian 12 has wal2json 2.5, and this option came with 2.6.
#[test]
fn numbers_as_strings_keep_nan_and_the_infinities() {
    let change = r#"{"change":[{"kind":"insert","table":"t","columnnames":["id","a","b","c","d"],"pk":{"pknames":["id"]},
        "columntypes":["bigint","numeric","real","double precision","numeric"],"columnvalues":["7","NaN","-Infinity","1e+20",null]}]}"#;
    let run = run(AS_JSON, change);
    assert!(!run.err.contains("NaN"), "{}", run.err);
    assert!(run.entries()[0].ends_with(r#"_keys={"id":7} id=7 a=NaN b=-Infinity c=1.0E20 _nulls=["d"]"#));
}

#[test]
#[ignore = "slow"]
fn a_large_transaction_is_read_one_change_at_a_time() {
    let start = format!(r#"{{"xid":9,"change":[{}"#, vec![INSERT; 30_000].join(","));
    let cut = run(AS_JSON, &start).ends(2, "the input ends inside a transaction");
    assert_eq!(cut.out.matches(r#"["_transaction","9"]"#).count(), 30_000);
    let entries = run(AS_JSON, format!(r#"{start}]}}{{"change":[{INSERT}]}}"#)).entries();
    assert_eq!(entries[29_999..].iter().map(|entry| entry.contains("_transaction")).collect::<Vec<_>>(), [true, false]);
}

#[rstest]
#[case("[7]", "[7,8]", r#""columnvalues" has 2 elements, and "columnnames" 1"#)]
#[case("[7]", r#"["x"]"#, r#"column 104: column "id": "x" is not a valid INT"#)]
#[case("integer", "integer[]", r#"column "id": "7" is not an array"#)]
#[case(r#""table":"t","#, "", r#"no member "table""#)]
#[case("insert", "upsert", r#""kind" must be insert, update or delete"#)]
fn a_damaged_change_is_refused(#[case] from: &str, #[case] to: &str, #[case] message: &str) {
    run(AS_JSON, format!(r#"{{"change":[{}]}}"#, INSERT.replace(from, to))).ends(2, message);
}
