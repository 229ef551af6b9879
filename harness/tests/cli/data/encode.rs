//! `encode` and `generate`: their forms of input and output, and bad input.

use std::io::{BufRead, BufReader, Write};

use rstest::rstest;
use sinkcheck_reference::sim::Simulator;

use super::{call, command, run, run_with};

const AS_JSON: &[&str] = &["encode", "--format", "json"];
const SHORT: &str = r#"{"table":"customers","keys":["id"],"op":"insert","after":{"id":7,"name":"Zoë","age":null}}"#;
const PROTOCOL: &str = r#"{"entity":{"table":"customers","keys":["id"]},"changes":[{"op":"insert","snapshot":false,"after":[{"name":"id","type":"INT","value":"7"},{"name":"name","type":"STRING","value":"Zoë"},{"name":"age","type":"INT","value":null}]}]}"#;
const ENTRY: &str = r#"customers _op=insert _snapshot=false _entity=customers _key=customers::7 _keys={"id":7} id=7 name=Zoë _nulls=["age"]"#;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[rstest]
fn every_way_to_save_two_changes_gives_the_same_entries(#[values(SHORT, PROTOCOL)] line: &str) {
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(line).unwrap()).unwrap();
    for input in [
        format!("{line}\n{line}\n").into_bytes(),
        format!("\u{feff}\r\n{line}\r\n\r\n  \r\n{line}").into_bytes(),
        format!("[{line},\n{pretty}]").into_bytes(),
        format!("{pretty}\n{pretty}").into_bytes(),
        format!("{}\n{}", line.replace("insert", "INSERT"), line.replace("INT", "Int")).into_bytes(),
        utf16(&format!("{line}\r\n{line}\r\n")),
    ] {
        assert_eq!(run(AS_JSON, input).entries(), [ENTRY, ENTRY]);
    }
}

#[test]
fn inferred_types_lose_no_digit() {
    let row = r#"{"a":18446744073709551616,"b":0.1,"c":0.12345678901234567890,"d":1e7,"e":[1,{"f":true}],"g":1e-400}"#;
    let entries = run(AS_JSON, format!(r#"{{"table":"t","keys":[],"op":"insert","after":{row}}}"#)).entries();
    let tiny = format!("0.{}1", "0".repeat(399));
    let columns =
        format!(r#"a=18446744073709551616 b=0.1 c=0.1234567890123456789 d=1.0E7 e=[1,{{"f":true}}] g={tiny}"#);
    assert_eq!(entries, [format!("t _op=insert _snapshot=false _entity=t {columns}")]);
}

#[test]
fn text_keeps_control_characters_from_the_terminal() {
    let out = run(&["encode"], SHORT.replace("Zoë", r"\u001b[2J\n").replace("name", r"a b")).ends(0, "").out;
    assert!(out.starts_with("customers\n  1)  _op        insert\n      _snapshot  false\n"), "{out}");
    assert!(out.contains(r#"      "a b"      "\u{1b}[2J\n""#), "{out}");
}

#[test]
fn resp_is_the_command_with_its_trim_clause() {
    let out =
        run_with(r#"{"trimStrategy":"maxlen","trimMaxLen":5}"#, &["encode", "--format", "resp"], SHORT).ends(0, "").out;
    let words: Vec<String> = redis::from_redis_value(redis::parse_redis_value(out.as_bytes()).unwrap()).unwrap();
    assert_eq!(words[..8], ["XADD", "customers", "MAXLEN", "~", "5", "*", "_op", "insert"]);
    assert_eq!(words[words.len() - 4..], ["name", "Zoë", "_nulls", r#"["age"]"#]);
}

#[rstest]
#[case(SHORT, "\"id\":7", "\"id\":7,", "column 66: not JSON: expected a name in double quotes")]
#[case(SHORT, "insert", "upsert", "column 41: \"op\" must be insert, update, delete or truncate, not \"upsert\"")]
#[case(SHORT, "after", "afer", "column 50: unknown member \"afer\"; the nearest is \"after\"")]
#[case(SHORT, "\"id\":7", "\"no\":7", "column 1: the change lacks the key column \"id\"")]
#[case(SHORT, "\"name\"", "\"age\"", "column 1: the name \"age\" appears twice")]
#[case(SHORT, "name", "_op", "column 1: the column \"_op\" is named like a metadata field: change metadataFieldPrefix")]
#[case(SHORT, "Zoë", r"\ud800", "column 73: the string holds half a surrogate pair")]
#[case(SHORT, "null", "1e999999999", "column 85: column \"age\": \"1e999999999\" is not a valid BIG_DECIMAL")]
#[case(SHORT, "null", &("[".repeat(129) + &"]".repeat(129)), "column 85: column \"age\": it nests deeper than 128")]
#[case(PROTOCOL, "\"7\"", "\"x\"", "column 133: column \"id\": \"x\" is not a valid INT")]
#[case(PROTOCOL, "STRING", "TEXT", "column 160: column \"name\": \"TEXT\" is not a type")]
#[case(PROTOCOL, ",\"value\":null", "", "column 184: column \"age\": this object has no member \"value\"")]
#[case(PROTOCOL, "\"name\":\"id\"", "\"name\":\"no\"", "column 58: the change lacks the key column \"id\"")]
#[case("{}", "", "", "column 1: this is not a change")]
fn a_bad_line_is_named(#[case] line: &str, #[case] from: &str, #[case] to: &str, #[case] message: &str) {
    let input = format!("{SHORT}\n\n{}\n{SHORT}\n", line.replace(from, to));
    let run = run(AS_JSON, input).ends(2, &format!("standard input: line 3, {message}"));
    assert_eq!(run.out.lines().count(), 1, "what came before is printed");
}

#[rstest]
#[case(r#"{"payloadLayuot":"JSON"}"#, "column 2: unknown setting \"payloadLayuot\"; the nearest is \"payloadLayout\"")]
#[case(r#"{"configuraton":{}}"#, "the nearest is \"configuration\"")]
#[case(r#"{"payloadLayout":"xml"}"#, "column 18: payloadLayout must be one of FLAT, JSON")]
#[case(r#"{"configuration":{},"trimMaxLen":1}"#, "belongs inside")]
#[case(r#"{"trimMaxLen":1,"trimMaxLen":2}"#, "appears twice")]
#[case(r#"{"trimStrategy":"MAXLEN"}"#, "trimMaxLen is missing: trimStrategy MAXLEN needs")]
#[case(r#"{"trimStrategy":"MINID","trimMaxLen":5}"#, "trimMinIdRetentionSeconds is missing")]
#[case(r#"{"trimStrategy":"MAXLEN","trimMaxLen":null}"#, "trimMaxLen is missing")]
#[case("", "holds no settings")]
fn a_bad_setting_is_named(#[case] settings: &str, #[case] message: &str) {
    run_with(settings, AS_JSON, SHORT).ends(2, message);
}

#[test]
fn settings_may_be_wrapped_and_saved_by_powershell() {
    let settings = utf16("{\r\n\"hostCredentials\":{},\"configuration\":{\"streamKeyPrefix\":\"é\"}}\r\n");
    assert_eq!(run_with(settings, AS_JSON, SHORT).entries(), [format!("é:{ENTRY}")]);
}

#[test]
fn an_entry_is_printed_while_the_input_is_still_open() {
    let mut child = command(AS_JSON).spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "{SHORT}").unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.contains("Zoë") && child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_an_endless_job_quietly() {
    let mut source = command(&["generate", "--count", "1000000000000"]).spawn().unwrap();
    let mut encoder = command(&["encode"]).stdin(source.stdout.take().unwrap()).spawn().unwrap();
    drop(encoder.stdout.take());
    for child in [encoder, source] {
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn a_seed_fixes_the_changes_and_a_count_their_number() {
    let generate = |seed, count| run(&["generate", "--seed", seed, "--count", count], "").ends(0, "").out;
    assert_eq!(generate("1", "300"), generate("1", "300"));
    assert_ne!(generate("1", "300"), generate("2", "300"));
    for count in ["0", "1", "2", "7", "300"] {
        assert_eq!(run(AS_JSON, generate("1", count)).entries().len().to_string(), count);
    }
}

#[test]
fn after_a_bad_line_the_user_can_resume_with_nothing_lost_or_repeated() {
    let server = Simulator::start().unwrap();
    let (url, settings) = (server.url(), r#"{"emitMarkerEvents":false,"pipelineBatchSize":2}"#);
    let insert = |id: &str| SHORT.replace('7', id) + "\n";
    let input = |fifth| {
        [insert("1"), SHORT.replace("insert", "truncate"), insert("2"), insert("3"), insert(fifth), insert("5")]
            .concat()
    };
    run_with(settings, &["encode", "--to", &url], input("x")).ends(2, "4 changes were stored; resume with --skip 4");
    run_with(settings, &["encode", "--to", &url, "--skip", "4"], input("4")).ends(0, "2 changes were stored");
    let entries: Vec<(String, Vec<String>)> = call(&url, "XRANGE customers - +");
    let ids: Vec<_> = entries.iter().map(|(_, fields)| fields[7].trim_start_matches("customers::")).collect();
    assert_eq!(ids, ["1", "2", "3", "4", "5"]);
}

#[test]
fn a_refusal_by_the_server_says_how_far_it_got() {
    let server = Simulator::start().unwrap();
    call::<()>(&server.url(), "SET taken text");
    let input = [SHORT, SHORT, &SHORT.replace("customers", "taken")].join("\n");
    let run = run(&["encode", "--to", &server.url()], input).ends(2, "change 3: Redis answered WRONGTYPE");
    assert_eq!(run.err.matches("WRONGTYPE").count(), 1, "{}", run.err);
    run.ends(2, "2 changes were stored; resume with --skip 2");
}

#[test]
fn an_option_that_had_no_effect_is_pointed_out() {
    run(&["encode", "--skip", "3"], SHORT).ends(0, "--skip is 3, but only 1 change was there");
    run(&["encode", "--key", "name"], SHORT).ends(0, "--key name was not used");
    let keyless = SHORT.replace(r#""keys":["id"],"#, "");
    let run = run(&["encode", "--key", "customers=id", "--key", "custmers=name"], keyless);
    assert_eq!(run.ends(0, "--key custmers=name was not used").err.lines().count(), 1);
}

#[test]
fn each_part_of_a_url_is_used_or_refused() {
    let server = Simulator::start().unwrap();
    let encode = |url: String| run(&["encode", "--to", &url], SHORT);
    encode(server.url() + "?db=3").ends(0, "1 change was stored");
    assert_eq!(call::<u64>(&(server.url() + "/3"), "XLEN customers"), 1);
    encode(server.url() + "?ssl=true").ends(2, "bad Redis URL");
    encode(server.url().replace("//", "//secret@")).ends(2, "a password alone is written redis://:PASSWORD@HOST");
    assert_eq!(call::<u64>(&server.url(), "DBSIZE"), 0);
}

#[cfg(target_os = "linux")]
#[rstest]
fn full_output_is_an_error(#[values("encode", "generate", "audit", "--help")] name: &str) {
    let (server, mut command) = (Simulator::start().unwrap(), command(&[name]));
    run(&["encode", "--to", &server.url()], SHORT).ends(0, "");
    command.args((name == "audit").then(|| server.url()));
    let mut child = command.stdout(std::fs::File::create("/dev/full").unwrap()).spawn().unwrap();
    // Only `encode` reads it.
    let _ = writeln!(child.stdin.as_mut().unwrap(), "{SHORT}");
    super::finish(child).ends(2, "No space left on device");
}
