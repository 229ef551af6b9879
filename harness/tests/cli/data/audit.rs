//! `audit`, on the simulator. The rules that one entry shows are tested with the decoder.

use rstest::rstest;
use serde_json::{Value, json};
use sinkcheck_reference::sim::Simulator;

use super::{call, run, run_with};

/// The JSON report, with the status checked.
pub(super) fn report(url: &str, status: i32) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    run(&["audit", url, "--report", &format!("json={}", file.path().display())], "").ends(status, "");
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

/// For each failure, its rule and its first ids.
pub(super) fn accused(report: &Value) -> Vec<String> {
    let failed = report["scenarios"].as_array().unwrap().iter().filter(|result| result["outcome"] == "failed");
    failed
        .map(|result| format!("{} {}", result["rules"][0].as_str().unwrap(), result["entries"]["first_ids"]))
        .collect()
}

/// An insert of the row `key` of `t`, with this document id.
fn insert(key: usize, id: &str) -> String {
    format!(r#"_op insert _snapshot false _entity t _key {id} _keys {{"id":{key}}} _ts_ms 1 id {key} code c{key}x"#)
}

fn usual(key: usize) -> String {
    insert(key, &format!("t::{key}"))
}

/// A stream whose ids count from 1.
fn holding(entries: &[String]) -> Simulator {
    let server = Simulator::start().unwrap();
    (1..).zip(entries).for_each(|(id, fields)| call(&server.url(), &format!("XADD t {id} {fields}")));
    server
}

#[rstest]
#[ignore = "slow"]
fn the_reference_conforms_under_any_settings(
    #[values("FLAT", "JSON")] layout: &str,
    #[values("_", "", "cdc.")] prefix: &str,
    #[values(false, true)] other: bool,
) {
    let (server, (nulls, binary)) =
        (Simulator::start().unwrap(), if other { ("SENTINEL", "BASE64") } else { ("OMIT_AND_LIST", "HEX") });
    let settings = json!({
        "payloadLayout": layout, "metadataFieldPrefix": prefix, "jsonFieldName": format!("{prefix}data"),
        "nullValueMode": nulls, "binaryEncoding": binary, "includeBeforeImage": other,
        "streamKeyTemplate": if prefix.is_empty() { "{scope}" } else { "" },
    });
    run_with(settings.to_string(), &["generate", "--count", "2000", "--to", &server.url()], "").ends(0, "2000 changes");
    run_with(settings.to_string(), &["audit", &server.url()], "").ends(0, "conforms to cdc: 2000 entries");
    let inferred = run(&["audit", &server.url()], "").ends(0, &format!("inferred    the {layout} layout"));
    assert!(!inferred.ends(0, &format!("\"{prefix}")).out.contains("note"));
}

#[test]
fn three_damaged_entries_are_found_and_no_other() {
    let mut entries: Vec<_> = (1..=100).map(usual).collect();
    entries[0] = entries[0].replace("insert", "INSERT");
    entries[49] = entries[49].replace("t::50", "t::5");
    entries[99] += " _nulls [\"code\"]";
    let server = holding(&entries);
    let report = report(&server.url(), 1);
    assert_eq!(accused(&report), [r#"FLAT-2 ["1-0"]"#, r#"FLAT-5 ["100-0"]"#, r#"ID-1 ["50-0"]"#]);
    assert_eq!((&report["streams"][0]["entries"], &report["streams"][0]["faulty"]), (&json!(100), &json!(3)));
    let run = run(&["audit", &server.url()], "").ends(1, "FLAT-5 is broken by 1 entry\n    100-0  the column \"code\"");
    run.ends(1, "FLAT-5: `OMIT_AND_LIST`: a null column has no field");
}

#[test]
fn a_rule_has_its_whole_count_and_its_first_ids() {
    let server = holding(&(1..=30).map(|key| usual(key).replace("false", "\u{1b}no")).collect::<Vec<_>>());
    let run = run(&["audit", &server.url()], "").ends(1, "FLAT-2 is broken by 30 entries");
    assert!(
        !run.ends(1, "    10-0  \"_snapshot\" is \"\\u{1b}no\", not true or false\n    and 20 more")
            .out
            .contains('\u{1b}')
    );
}

#[rstest]
#[case::a_mapping_throughout("ADR-1 ADR-2 ADR-3 ADR-4 ADR-5", "")]
#[case::a_mapping_set_later("t::1 t::2 t::3 t::4 ADR5", "")]
#[case::a_mapping_removed("x-c1x t::2 t::3 t::4 t::5", "")]
#[case::a_mapping_of_another_column_set_later("t::1 t::2 t::3 t::c4x t::c5x", "")]
#[case::one_id_of_another_column("t::1 t::2 t::c3x t::4 t::5", r#"ID-1 ["3-0"]"#)]
#[case::one_separator_off("t::1 t::2 t:3 t::4 t::5", r#"ID-1 ["3-0"]"#)]
#[case::the_last_of_no_row("t::1 t::2 t::3 t::4 t::99", r#"ID-1 ["5-0"]"#)]
fn an_id_is_reported_only_where_no_mapping_explains_it(#[case] ids: &str, #[case] expected: &str) {
    let server = holding(&(1..).zip(ids.split(' ')).map(|(key, id)| insert(key, id)).collect::<Vec<_>>());
    assert_eq!(accused(&report(&server.url(), (!expected.is_empty()).into())).concat(), expected);
}

#[test]
fn a_mapped_column_may_equal_the_key_in_most_rows() {
    let entries =
        (1..).zip([1, 2, 9, 4, 5]).map(|(key, old)| insert(key, &format!("t::{old}")) + &format!(" old_id {old}"));
    run(&["audit", &holding(&entries.collect::<Vec<_>>()).url()], "")
        .ends(0, "1 document id is not in the default form");
}

#[test]
fn ids_that_the_contract_leaves_open_are_not_reported() {
    let keyed = |id, keys, row| format!("_op insert _snapshot false _entity t _key {id} _keys {keys} _ts_ms 1 {row}");
    let open = [
        insert(7, "t::6").replace("insert", "update"),
        keyed("t::2::1", r#"{"a":1,"b":2}"#, "a 1 b 2"),
        keyed("t::23.50", r#"{"a":"23.5"}"#, "a 23.5"),
        keyed("t::1e7", r#"{"a":1.0E7}"#, "a 1.0E7"),
        keyed("t::x", r#"{"a":"\tx"}"#, "a \tx"),
    ];
    let entries: Vec<_> = (1..=10).map(usual).chain(open).chain([usual(11)]).collect();
    run(&["audit", &holding(&entries).url()], "")
        .ends(0, "16 entries, no rule broken")
        .ends(0, "1 update has the id of another key, first 11-0");
}

#[test]
fn keys_that_one_entry_omits_are_reported() {
    let entries = [usual(1), usual(2).replace(r#" _keys {"id":2}"#, ""), usual(3)];
    assert_eq!(accused(&report(&holding(&entries).url(), 1)), [r#"META-4 ["2-0"]"#]);
}

#[test]
fn a_prefix_may_change_permanently_but_not_for_one_entry_or_against_the_settings() {
    let other = |key| usual(key).replace(" _", " m.").replacen('_', "m.", 1);
    let changed = holding(&[usual(1), other(2), other(3)]);
    run(&["audit", &changed.url()], "")
        .ends(0, r#"the entries have the FLAT layout with the prefix "m." from entry 2-0 on"#);
    run_with("{}", &["audit", &changed.url()], "").ends(1, "FLAT-3 is broken by 2 entries");
    assert_eq!(accused(&report(&holding(&[usual(1), other(2), usual(3)]).url(), 1)), [r#"FLAT-3 ["2-0"]"#]);
}

#[test]
fn a_clock_in_seconds_is_found_and_a_wrong_clock_is_not_reported() {
    let server = Simulator::start().unwrap();
    for (id, clock) in [(1, "1700000000"), (2, "1500000000000")] {
        let fields = usual(id).replace("_ts_ms 1", &format!("_ts_ms {clock}"));
        call::<()>(&server.url(), &format!("XADD t 1700000000000-{id} {fields}"));
    }
    assert_eq!(accused(&report(&server.url(), 1)), [r#"META-1 ["1700000000000-1"]"#]);
}

#[rstest]
#[case::one_retry(&[1, 2, 3, 2, 3, 4], 2)]
#[case::a_retry_that_was_cut_too(&[1, 2, 3, 2, 2, 3, 4], 3)]
#[case::a_return_to_an_earlier_state(&[1, 2, 3, 1, 4], 0)]
fn repeats_are_counted_when_a_retry_explains_them(#[case] keys: &[usize], #[case] repeats: u64) {
    let entries = (1..).zip(keys).map(|(now, key)| usual(*key).replace("_ts_ms 1", &format!("_ts_ms {now}")));
    assert_eq!(report(&holding(&entries.collect::<Vec<_>>()).url(), 0)["streams"][0]["repeats"], repeats);
}

#[test]
fn what_is_not_judged_never_passes() {
    let server = Simulator::start().unwrap();
    let url = server.url();
    run(&["audit", &url], "").ends(2, "no stream of this database");
    call::<()>(&url, "XADD jobs * task mail");
    call::<()>(&url, "SET text x");
    run(&["audit", &url], "").ends(2, "jobs: skipped");
    run(&["audit", &url, "jobs"], "").ends(1, "FLAT-2");
    call::<()>(&url, &format!("XADD t 18446744073709551615-18446744073709551615 {}", usual(1)));
    run(&["audit", &url], "").ends(0, "1 entry in 1 stream, 1 stream skipped");
    run(&["audit", &url, "t", "typo"], "").ends(2, "typo: could not be judged: there is no such stream");
    run(&["audit", &url, "text"], "").ends(2, "WRONGTYPE");
}

#[cfg(unix)]
#[test]
fn follow_sees_new_entries_and_new_streams_and_prints_a_summary_on_a_signal() {
    use std::io::{BufRead, BufReader};

    let bad = |key| usual(key).replace("false", "no");
    let server = holding(&[bad(1)]);
    let mut child = super::command(&["audit", "--follow", &server.url()]).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("t 1-0 FLAT-2: "));
    for stream in ["t", "new"] {
        call::<()>(&server.url(), &format!("XADD {stream} 2 {}", bad(2)));
        assert!(lines.next().unwrap().starts_with(&format!("{stream} 2-0 FLAT-2: ")));
    }
    super::send(&child, rustix::process::Signal::INT);
    assert_eq!(lines.last().unwrap(), "does not conform to cdc: 3 faulty of 3 entries in 2 streams");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[cfg(unix)]
#[rstest]
fn an_audit_that_is_stopped_before_the_end_does_not_say_conforms(#[values(&[], &["--follow"])] options: &[&str]) {
    let bulk = |word: &str| format!("${}\r\n{word}\r\n", word.len());
    let entry = move |id| {
        format!("*2\r\n{}*16\r\n{}", bulk(&format!("{id}-0")), usual(id).split(' ').map(bulk).collect::<String>())
    };
    let (stalled, stall) = std::sync::mpsc::channel();
    let url = super::scripted(move |words| match words[0].as_str() {
        "SCAN" => Some("*2\r\n$1\r\n0\r\n*3\r\n$1\r\na\r\n$1\r\nb\r\n$1\r\nc\r\n".into()),
        "XRANGE" if words[1] == "a" => Some(format!("*1\r\n{}", entry(1))),
        "XRANGE" => stalled.send(()).ok().map(|()| String::new()),
        _ => Some("+PONG\r\n".into()),
    });
    let child = super::command(&["audit", &url]).args(options).spawn().unwrap();
    stall.recv().unwrap();
    super::send(&child, rustix::process::Signal::INT);
    let run = super::finish(child).ends(2, "c: could not be judged: the audit was stopped");
    run.ends(2, "could not judge: 1 entry in 1 stream, 2 streams not judged");
}

#[test]
fn many_streams_are_summed_up_and_a_report_lists_them_all() {
    let server = Simulator::start().unwrap();
    let mut entries = redis::pipe();
    for stream in 100..400 {
        let fields = if stream < 370 { usual(1) } else { usual(1).replace("false", "no") };
        entries.cmd("XADD").arg(stream).arg("*").arg(Vec::from_iter(fields.split(' ')));
    }
    entries.exec(&mut redis::Client::open(server.url()).unwrap().get_connection().unwrap()).unwrap();
    let run = run(&["audit", &server.url()], "").ends(1, "370: 1 entry, 1 faulty");
    let run = run.ends(1, "  10 streams with faulty entries\n  250 streams with no rule broken\n");
    let run =
        run.ends(1, "FLAT-2 is broken by 30 entries in 30 streams").ends(1, "30 faulty of 300 entries in 300 streams");
    assert!(run.out.lines().count() < 400, "{}", run.out);
    assert_eq!(report(&server.url(), 1)["streams"].as_array().unwrap().len(), 300);
}

#[cfg(target_os = "linux")]
#[test]
fn large_entries_after_small_ones_are_not_all_held_at_once() {
    use std::io::{BufRead, BufReader};

    let (server, large) = (Simulator::start().unwrap(), "x".repeat(1 << 20));
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    for key in 1..=700 {
        let fields = if key < 700 { usual(key) } else { usual(key).replace("false", "no") };
        let mut add = redis::cmd("XADD");
        add.arg("t").arg(key).arg(Vec::from_iter(fields.split(' '))).arg((key > 600).then_some(("text", &large)));
        add.exec(&mut connection).unwrap();
    }
    // With `--follow` the process keeps running, so its peak memory can be read.
    let mut child = super::command(&["audit", "--follow", &server.url()]).spawn().unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    super::send(&child, rustix::process::Signal::INT);
    super::finish(child).ends(1, "1 faulty of 700 entries");
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    assert!(line.starts_with("t 700-0") && peak.unwrap() < 70_000, "{line}, {peak:?} kB");
}
