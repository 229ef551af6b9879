//! `diff` of cdc entries, on the simulator. Its properties, and the orders that it accepts, are tested in `tools/diff`.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rstest::rstest;
use serde_json::{Value, json};
use sinkcheck_reference::sim::Simulator;

use super::{Run, call, run, run_with, scripted};

fn generated(count: usize) -> String {
    run(&["generate", "--count", &count.to_string()], "").ends(0, "").out
}

/// A server to which the reference has written these changes.
fn sunk(settings: &str, changes: &str) -> Simulator {
    let server = Simulator::start().unwrap();
    run_with(settings, &["encode", "--to", &server.url()], changes).ends(0, "stored");
    server
}

fn insert(table: &str, id: usize, value: impl Into<Value>) -> String {
    json!({"table": table, "keys": ["id"], "op": "insert", "after": {"id": id, "v": value.into()}}).to_string() + "\n"
}

fn inserts(ids: impl IntoIterator<Item = usize>) -> String {
    ids.into_iter().map(|id| insert("t", id, "x")).collect()
}

/// The entry of `insert("t", id, "x")`.
fn entry(id: usize) -> String {
    format!(r#"_op insert _snapshot false _entity t _key t::{id} _keys {{"id":{id}}} _ts_ms 1 id {id} v x"#)
}

/// A stream `t` of these entries. Their ids count from 1, so it is not live and nothing is waited for.
fn holding(entries: impl IntoIterator<Item = String>) -> Simulator {
    let (server, mut commands) = (Simulator::start().unwrap(), redis::pipe());
    for (id, fields) in (1..).zip(entries) {
        commands.cmd("XADD").arg("t").arg(id).arg(Vec::from_iter(fields.split(' ')));
    }
    commands.exec(&mut redis::Client::open(server.url()).unwrap().get_connection().unwrap()).unwrap();
    server
}

pub(super) fn against_file(changes: &str, url: &str) -> Run {
    run(&["diff", "-", url], changes)
}

/// The URL of a proxy. It calls `before` with each command, and closes the connection if that returns false.
fn proxy(url: &str, mut before: impl FnMut(&[String]) -> bool + Send + 'static) -> String {
    fn resp(value: &redis::Value) -> String {
        match value {
            redis::Value::Array(items) => format!("*{}\r\n{}", items.len(), items.iter().map(resp).collect::<String>()),
            redis::Value::BulkString(text) => format!("${}\r\n{}\r\n", text.len(), str::from_utf8(text).unwrap()),
            redis::Value::Int(number) => format!(":{number}\r\n"),
            redis::Value::ServerError(error) => format!("-{} {}\r\n", error.code(), error.details().unwrap()),
            redis::Value::Nil => "$-1\r\n".into(),
            _ => "+PONG\r\n".into(),
        }
    }
    let mut connection = redis::Client::open(url).unwrap().get_connection().unwrap();
    scripted(move |words| {
        let packed = before(words).then(|| redis::Cmd::new().arg(words).get_packed_command())?;
        Some(resp(&redis::ConnectionLike::req_packed_command(&mut connection, &packed).unwrap()))
    })
}

/// A proxy that runs `event` just before the second page is read.
fn with_event(url: &str, event: impl Fn(&str) + Send + 'static) -> String {
    let (server, mut pages) = (url.to_owned(), 0);
    proxy(url, move |words| {
        pages += usize::from(words[0] == "XRANGE");
        (words[0] == "XRANGE" && pages == 2).then(|| event(&server));
        true
    })
}

#[rstest]
#[case("{}")]
#[case(r#"{"payloadLayout":"JSON","includeBeforeImage":true,"streamKeyTemplate":"all"}"#)]
#[case(r#"{"metadataFieldPrefix":"","streamKeyPrefix":"v2"}"#)]
#[ignore = "slow"]
fn the_reference_is_the_same_whether_or_not_its_settings_are_given(#[case] settings: &str) {
    let changes = generated(1500);
    let (old, new) = (sunk("{}", &changes), sunk(settings, &changes));
    assert!(
        !run_with(settings, &["diff", "-", &new.url()], &changes)
            .ends(0, "the same: 1500 changes")
            .out
            .contains("note")
    );
    let inferred = against_file(&changes, &new.url()).ends(0, "the same: 1500 changes");
    assert_eq!(inferred.out.contains("which is expected in"), settings != "{}", "{}", inferred.out);
    run(&["diff", &old.url(), &new.url()], "").ends(0, "the same: 1500 changes");
    run_with(settings, &["diff", &old.url(), &new.url()], "").ends(0, "the same: 1500 changes");
}

#[test]
fn copies_are_changes_in_a_file_and_may_be_a_retry_on_a_server() {
    let retried = holding([1, 2, 3, 3, 4].map(entry));
    against_file(&inserts([1, 2, 1, 2, 3, 4]), &retried.url()).ends(1, "different: 2 missing; 4 the same");
    let toggles =
        |count| holding((0..count).map(|n| entry(1).replace("insert", "update").replace("v x", ["v T", "v F"][n % 2])));
    let (old, new) = (toggles(6), toggles(2));
    run(&["diff", &old.url(), &new.url()], "").ends(2, "no difference is certain: 2 the same; 4 undecided");
    run(&["diff", &new.url(), &old.url()], "").ends(0, "t: 2 the same, 4 repeats of a retry");
}

#[test]
fn what_goes_against_the_given_settings_is_a_difference() {
    let changes = inserts(1..=3);
    let (old, moved) = (sunk("{}", &changes), sunk(r#"{"streamKeyPrefix":"v2"}"#, &changes));
    for expected in ["-", &old.url()] {
        let run = run_with("{}", &["diff", expected, &moved.url()], &changes);
        run.ends(1, "in the wrong stream: v2:t: it holds t, which is expected in t");
    }
    // It may be the entity's own stream key.
    run_with("{}", &["diff", "-", &moved.url(), "v2:t"], &changes).ends(0, "the same: 3 changes");
    let json = sunk(r#"{"payloadLayout":"JSON"}"#, &changes);
    run(&["diff", &old.url(), &json.url()], "").ends(0, "3 entries in another layout");
    run_with("{}", &["diff", &old.url(), &json.url()], "").ends(1, "the layout: expected the FLAT layout");
}

#[rstest]
#[case::a_column(" v x", " v y", r#"v: expected "x", found "y""#)]
#[case::a_null(" v x", r#" _nulls ["v"]"#, r#"v: expected "x", found null"#)]
#[case::no_column(" v x", "", r#"v: expected "x", found nothing"#)]
#[case::another_column(" v x", " v x w \u{1b}", r#"w: expected nothing, found "\u{1b}""#)]
#[case::the_operation("insert", "update", "the operation: expected insert, found update")]
#[case::the_flag("false", "true", "the snapshot flag: expected false, found true")]
#[case::the_id("t::2", "t::20", r#"the document id: expected "t::2", found "t::20""#)]
#[case::the_type_of_a_key(":2}", r#":"2"}"#, r#"id in the keys: expected 2, found "2""#)]
#[case::the_form("_op insert _snapshot false", "_snapshot false _op insert", "one that follows FLAT-1")]
fn a_changed_part_is_named_with_both_values(#[case] from: &str, #[case] to: &str, #[case] words: &str) {
    let (old, new) = (holding((1..=3).map(entry)), holding([entry(1), entry(2).replace(from, to), entry(3)]));
    for expected in ["-", &old.url()] {
        run(&["diff", expected, &new.url()], inserts(1..=3)).ends(1, words).ends(1, "different: 1 changed; 2 the same");
    }
}

#[test]
fn a_spelling_is_judged_by_its_type_against_a_file_and_is_a_note_between_servers() {
    let spelled = |text: &str| holding([entry(1).replace(" v x", &format!(" v {text}"))]);
    let (old, new) = (spelled("23.5"), spelled("23.50"));
    against_file(&insert("t", 1, 23.5), &new.url()).ends(0, "1 the same\n\nthe same");
    against_file(&insert("t", 1, "23.5"), &new.url()).ends(1, r#"expected "23.5", found "23.50""#);
    run(&["diff", &old.url(), &new.url()], "").ends(0, "1 entry with another spelling of a number");
}

#[test]
#[ignore = "slow"]
fn a_stream_on_one_side_only_is_missing_or_extra_unless_others_are_named() {
    let (changes, server) = (inserts(1..=2) + &insert("gone", 1, 0), holding((1..=2).map(entry)));
    call::<()>(&server.url(), &format!("XADD more 1 {}", entry(1).replace("_entity t", "_entity more")));
    call::<()>(&server.url(), "XADD jobs * task mail");
    let run_of_all = against_file(&changes, &server.url()).ends(1, "gone: there is no such stream");
    run_of_all.ends(1, "different: 1 missing, 1 extra; 2 the same; 1 stream of another format skipped");
    run(&["diff", "-", &server.url(), "t"], &changes).ends(0, "left out: 1 change of streams that were not named");
    let old = holding((1..=2).map(entry));
    run(&["diff", &old.url(), &server.url()], "").ends(1, "more: 1 extra");
    run(&["diff", &server.url(), &old.url()], "").ends(1, "more: 1 missing");
}

#[test]
fn one_entity_may_be_in_several_streams() {
    let to = |stream: &str, id| insert("t", id, 0).replacen('{', &format!(r#"{{"streamKey":"{stream}","#), 1);
    let changes = to("a", 1) + &to("b", 1) + &to("a", 2);
    against_file(&changes, &sunk("{}", &changes).url()).ends(0, "the same: 3 changes in 2 streams");
    let wrong = sunk("{}", &(to("a", 1) + &to("b", 1) + &to("b", 2)));
    against_file(&changes, &wrong.url()).ends(1, "different: 1 missing, 1 extra; 2 the same");
}

#[test]
fn entities_may_be_interleaved_in_another_order() {
    let (first, second, shared) = (insert("a", 1, 0), insert("b", 1, 0), r#"{"streamKeyTemplate":"all"}"#);
    let server = sunk(shared, &(second.clone() + &first));
    run_with(shared, &["diff", "-", &server.url()], first + &second).ends(0, "interleaved in another order");
}

#[test]
fn an_entry_that_cannot_be_decoded_is_extra() {
    let server = holding([entry(1), "task mail".into(), entry(2).replace("insert", "upsert"), entry(3)]);
    let run = against_file(&inserts(1..=3), &server.url()).ends(1, "different: 1 missing, 2 extra; 2 the same");
    run.ends(1, "cannot be decoded (task mail) (entry 2-0)").ends(1, "cannot be decoded (FLAT-2: the op is \"upsert\"");
}

#[test]
fn a_side_that_is_behind_is_said_to_be() {
    against_file(&inserts(1..=5), &holding((1..=3).map(entry)).url()).ends(1, "2 changes are missing at the end");
    against_file(&inserts(1..=2), &holding((1..=3).map(entry)).url()).ends(1, "1 change is extra at the end");
}

#[test]
fn a_trimmed_start_is_neither_missing_nor_verified() {
    let (old, new) = (holding((1..=3000).map(entry)), holding((1..=3000).map(entry)));
    call::<()>(&new.url(), "XTRIM t MAXLEN 100");
    let words = "the same: 100 changes in 1 stream; 2900 trimmed away and not verified";
    against_file(&inserts(1..=3000), &new.url()).ends(0, words);
    run(&["diff", &old.url(), &new.url()], "").ends(0, words);
    run(&["diff", &new.url(), &old.url()], "").ends(0, words);
    // The capture may have begun later than the stream.
    against_file(&inserts(2001..=3000), &new.url()).ends(0, "the same: 100 changes in 1 stream; 900 trimmed");
    call::<()>(&new.url(), "XTRIM t MAXLEN 0");
    against_file(&inserts(1..=3000), &new.url()).ends(2, "no change that both sides hold; 3000 trimmed");
    call::<()>(&old.url(), "XDEL t 1-0");
    against_file(&inserts(1..=3000), &old.url()).ends(1, "different: 1 missing; 2999 the same");
}

#[test]
fn a_stream_may_grow_or_be_trimmed_while_it_is_read() {
    let append = |url: &str| (101..=105).for_each(|id| call(url, &format!("XADD t {id} {}", entry(id))));
    let server = holding((1..=100).map(entry));
    against_file(&inserts(1..=100), &with_event(&server.url(), append)).ends(0, "the same: 100 changes");
    let (old, behind) = (holding((1..=103).map(entry)), holding((1..=100).map(entry)));
    run(&["diff", &old.url(), &with_event(&behind.url(), append)], "").ends(0, "the same: 103 changes");

    let trim = |url: &str| call(url, "XTRIM t MAXLEN 50");
    let [file, old, new, whole] = [(); 4].map(|()| holding((1..=100).map(entry)));
    let words = "the same: 50 changes in 1 stream; 50 trimmed away and not verified";
    against_file(&inserts(1..=100), &with_event(&file.url(), trim)).ends(0, words);
    run(&["diff", &with_event(&old.url(), trim), &whole.url()], "").ends(0, words);
    run(&["diff", &whole.url(), &with_event(&new.url(), trim)], "").ends(0, words);
}

#[test]
fn what_is_not_read_to_its_end_is_never_the_same() {
    let (server, changes) = (holding((1..=100).map(entry)), inserts(1..=100));
    let url = server.url();
    against_file(&(changes.clone() + "{"), &url).ends(2, "could not compare: standard input: line 101");
    against_file("", &Simulator::start().unwrap().url()).ends(2, "no change that both sides hold");
    run(&["diff", "no-such-file", &url], "").ends(2, "cannot read no-such-file");
    run(&["diff", &url, "changes.jsonl"], "").ends(2, "ACTUAL, the second argument, must be a server");
    run(&["diff", &url, &url, "t", "typo"], "").ends(2, "typo: could not be compared: there is no such stream");
    against_file(&changes.replace(r#""keys":["id"],"#, ""), &url).ends(2, "the file names none: give --key");

    call::<()>(&url, "SET text x");
    against_file(&(changes.clone() + &insert("text", 1, 0)), &url).ends(2, "WRONGTYPE");
    for refused in ["xinfo", "xrange", "scan"] {
        call::<()>(&url, &format!("ACL SETUSER reader on >hunter2 ~* +@all -{refused}"));
        let reader = url.replace("//", "//reader:hunter2@");
        for sides in [["-", &reader], [&reader, &url]] {
            let run = run(&["diff", sides[0], sides[1]], &changes).ends(2, "NOPERM").ends(2, refused);
            assert!(!(run.out + &run.err).contains("hunter2"));
        }
    }
    against_file(&changes, &with_event(&url, |url| call(url, "DEL t"))).ends(2, "deleted or changed while it was read");
}

#[rstest]
#[ignore = "slow"]
fn a_server_that_goes_away_gives_status_2(#[values(0, 1)] side: usize) {
    let (server, mut pages) = (holding((1..=100).map(entry)), 0);
    let mut urls = [server.url(), server.url()];
    urls[side] = proxy(&server.url(), move |words| {
        pages += usize::from(words[0] == "XRANGE");
        pages < 2
    });
    run(&["diff", &urls[0], &urls[1]], "").ends(2, "could not compare: 1 stream not read");
}

#[cfg(unix)]
#[test]
fn a_diff_that_is_stopped_does_not_say_the_same() {
    let (server, (asked, ask)) = (holding([entry(1)]), std::sync::mpsc::channel());
    let url = proxy(&server.url(), move |words| words[0] != "XINFO" || asked.send(()).is_ok());
    let mut child = super::command(&["diff", "-", &url]).spawn().unwrap();
    let _never_ends = child.stdin.take();
    ask.recv().unwrap();
    super::send(&child, rustix::process::Signal::INT);
    super::finish(child).ends(2, "could not compare: it was stopped before the end");
}

#[test]
fn only_reading_commands_are_sent() {
    let (old, new, sent) =
        (holding((1..=30).map(entry)), holding((5..=20).map(entry)), Arc::new(Mutex::new(BTreeSet::new())));
    let [old_url, new_url] = [&old, &new].map(|server| {
        let sent = Arc::clone(&sent);
        proxy(&server.url(), move |words| sent.lock().map(|mut sent| sent.insert(words[0].clone())).is_ok())
    });
    run(&["diff", &old_url, &new_url], "").ends(1, "14 missing");
    against_file(&(inserts(1..=30) + &insert("gone", 1, 0)), &new_url).ends(1, "15 missing");
    // The proxy answers `CLUSTER SLOTS` itself.
    assert_eq!(Vec::from_iter(sent.lock().unwrap().iter()), ["INFO", "PING", "SCAN", "XINFO", "XRANGE"]);
}

#[test]
fn many_differences_fit_a_screen_and_a_report_has_every_stream() {
    let table = |number: usize, rows: &[(usize, &str)]| -> String {
        rows.iter().map(|(id, value)| insert(&format!("t{number}"), *id, value.repeat(500))).collect()
    };
    let all = |rows: &[(usize, &str)]| (0..40).map(|number| table(number, rows)).collect::<String>();
    let expected = all(&[(1, "a"), (2, "a"), (3, "a"), (4, "a"), (5, "a"), (6, "a")]);
    let server = sunk("{}", &all(&[(2, "a"), (1, "a"), (3, "<b>"), (5, "a"), (9, "a"), (6, "a")]));
    let folder = tempfile::tempdir().unwrap();
    let formats = ["json", "junit", "html", "markdown"];
    let options = formats.map(|format| format!("--report={format}={}", folder.path().join(format).display()));
    let run = run(&[&["diff", "-", &server.url()], &options.each_ref().map(String::as_str)[..]].concat(), expected);
    let run = run.ends(1, "different: 40 missing, 40 extra, 40 changed, 40 out of order; 120 the same");
    assert!(run.out.lines().count() <= 40 && run.out.lines().all(|line| line.len() <= 160), "{}", run.out);

    let [json, junit, html, markdown] =
        formats.map(|format| std::fs::read_to_string(folder.path().join(format)).unwrap());
    let json: Value = serde_json::from_str(&json).unwrap();
    let stream = &json["comparisons"][39];
    assert_eq!(
        (&json["command"], &stream["changed_parts"], &stream["out_of_order"]),
        (&json!("diff"), &json!({"v": 1}), &json!(1))
    );
    assert_eq!(stream["examples"][0]["change"], "insert of t9 id=4");
    assert!(junit.contains(r#"failures="160""#) && junit.contains("diff/t39/out-of-order"));
    assert!(html.contains("<h1>Different</h1>") && !html.contains("<b><b>") && markdown.starts_with("## Different"));
}

#[test]
fn audit_says_what_it_does_not_know() {
    let server = holding([entry(1)]);
    run(&["audit", &server.url()], "").ends(0, "To find a lost, changed or reordered change, use `sinkcheck diff`");
    run(&["audit", "--help"], "").ends(0, "but not whether any is lost or wrong (see diff)");
}

/// Runs the commands of the manual's page as they stand, and compares what they print with the page.
#[cfg(unix)]
#[test]
#[ignore = "needs PostgreSQL with wal2json, and redis-server"]
fn the_manual_takes_a_new_user_from_postgresql_to_a_verdict() {
    let (postgres, redis) = (super::postgres::Postgres::start("SELECT"), crate::support::Redis::start(&[]));
    let (folder, ours) = (tempfile::tempdir().unwrap(), std::path::Path::new(env!("CARGO_BIN_EXE_sinkcheck")));
    let ask = |query| postgres.sql(query).trim().to_owned();
    let programs = ask("SELECT setting FROM pg_config WHERE name = 'BINDIR'");
    let path = format!("{}:{programs}:{}", ours.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/guides/diff.md")).unwrap();
    let without_time =
        |text: &str| regex::Regex::new(r"entry \d+-\d+").unwrap().replace_all(text, "entry").into_owned();
    let (mut printed, mut statuses) = (String::new(), Vec::new());
    for (language, block) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if language == "text" {
            assert_eq!(without_time(&printed), without_time(block));
        } else if language == "sh" {
            let mut shell = std::process::Command::new("sh");
            shell.args(["-ec", &block.replace("redis://127.0.0.1:6380", &redis.url)]).current_dir(&folder).env_clear();
            shell.env("PATH", &path).env("PGUSER", "postgres").env("PGHOST", ask("SHOW unix_socket_directories"));
            let output = shell.output().unwrap();
            eprintln!("{}", String::from_utf8_lossy(&output.stderr));
            printed = String::from_utf8(output.stdout).unwrap();
            statuses.push(output.status.code().unwrap());
        }
    }
    assert_eq!(statuses, [0, 0, 1]);
}
