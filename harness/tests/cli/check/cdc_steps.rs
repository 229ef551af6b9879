//! Users' own `cdc` scenarios: no step is dropped, and sinks that differ from the reference get the right verdict.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rstest::rstest;
use serde::Deserialize;
use serde_json::Value;
use sinkcheck::{Adapter, BoxError, Check, Outcome, Subject};
use sinkcheck_reference::cdc::{self, Change, Entity, Settings};
use tempfile::{TempDir, tempdir};

use super::{Run, run};

const ENTITY: &str = r#"the entity "t" with the key "id""#;

/// One scenario, whose steps have `; ` between them and start at line 4. `ENTITY` and `WRITE` are replaced by the usual steps.
fn suite(tags: &str, steps: &str) -> TempDir {
    let steps = steps.replace("ENTITY", ENTITY).replace("WRITE", "the source inserts 2 rows");
    let lines = steps.split("; ").map(|step| if step.starts_with('|') { step.into() } else { format!("* {step}") });
    suite_of(&format!("Feature: Mine\n{tags}\nScenario: One\n{}\n", lines.collect::<Vec<_>>().join("\n")))
}

fn suite_of(feature: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir_all(folder.path().join("features/cdc")).unwrap();
    fs::write(folder.path().join("features/cdc/mine.feature"), feature).unwrap();
    folder
}

fn check(folder: &TempDir) -> Run {
    run(folder.path(), &["check", "--suite", ".", "--no-builtin", "--strict"])
}

#[rstest]
#[case::outcomes("ENTITY; WRITE; the write fails; the write succeeds", "7: this step contradicts line 6")]
#[case::naming(r#"ENTITY; WRITE; the write fails naming "x"; the write may fail"#, "7: this step contradicts line 6")]
#[case::connecting("the sink connects; connecting fails; connecting succeeds", "6: this step contradicts line 5")]
#[case::batches(
    "ENTITY; WRITE; the write goes out in batches of 1, 1; the write goes out in batches of 2",
    "7: this step contradicts line 6"
)]
#[case::setting(
    "the settings; | payloadLayout | JSON |; the setting payloadLayout is FLAT; ENTITY; WRITE",
    "6: this step contradicts line 4, which also sets the setting payloadLayout"
)]
#[case::connection(
    "the connection setting clientName is a; the connection setting clientName is b; ENTITY; WRITE",
    "5: this step contradicts line 4"
)]
#[case::trust_store(
    "the sink is given the trust store; the connection setting certificatePath is null; ENTITY; WRITE",
    "5: this step contradicts line 4"
)]
#[case::cluster("a cluster of three nodes; a cluster whose first seed is dead; ENTITY; WRITE", "5: this step contra")]
#[case::entity(r#"the entity "u" with no key; ENTITY; WRITE"#, "5: this step contradicts line 4")]
#[case::members("ENTITY; the entity's schema is s; ENTITY; WRITE", "6: this step contradicts line 5")]
#[case::mapping(
    "ENTITY; the key mapping; | prefix | P |; the key mapping; | suffix | S |; WRITE",
    "7: this step contradicts line 5"
)]
#[case::password(
    r#"the server requires the password "a"; the server has only the user "u" with the password "b"; ENTITY; WRITE"#,
    r#"5: this step contradicts line 4, which also sets the user "default""#
)]
#[case::ping(r#"PING is answered with "+PONG"; the server never answers PING; ENTITY; WRITE"#, "5: this step contra")]
#[case::late_entity("ENTITY; WRITE; the entity's schema is s", "6: this step has no effect")]
#[case::late_access(r#"ENTITY; WRITE; the server requires the password "a""#, "6: this step has no effect")]
#[case::late_fault("ENTITY; WRITE; the connection is cut before XADD 1", "6: a fault is set for the next write")]
#[case::far_fault(
    "ENTITY; the connection is cut before XADD 1; the connection is cut before XADD 99; WRITE",
    "6: the fault would never fire: this write has at most 4 XADDs"
)]
#[case::fault_after_an_error(
    r#"the setting pipelineBatchSize is 1; ENTITY; XADD 1 is answered with the error "OOM"; the connection is cut before XADD 2; WRITE; the write fails"#,
    "7: the fault would never fire"
)]
#[case::two_faults_at_once(
    "ENTITY; the connection is cut before XADD 1; the connection is cut after XADD 1; WRITE",
    "6: XADD 1 has a fault already"
)]
#[case::plain_impostor("ENTITY; an impostor stands in for the first 9 ms of the write; WRITE", "5: an impostor needs")]
#[case::early_close("ENTITY; the server closes the idle connections; WRITE", "5: there is no connection to close")]
#[case::not_down("ENTITY; the server comes back; WRITE", "5: no server is down")]
#[case::no_such_key(r#"ENTITY; WRITE; the key "u" is removed"#, r#"6: no earlier step makes the key "u""#)]
#[case::no_such_entry(r#"ENTITY; WRITE; the stream "t" has lost the old entry "1-0""#, "6: no earlier step gives")]
#[case::no_entry("the sink connects; its op is insert", "5: there is no last entry")]
#[case::no_xadd("the sink connects; every XADD goes to database 0", "5: there is no XADD to check")]
#[case::empty_word(r#"ENTITY; WRITE; the write fails naming """#, "6: an empty word would match every message")]
#[case::heading(
    "ENTITY; the source inserts; | snapshot | snapshot | id: INT |; | false | true | 1 |",
    r#"6: the heading "snapshot" appears twice"#
)]
#[case::image(
    "ENTITY; the source updates; | transaction | id: INT |; | tx-1 | 1 |; | | 1 |",
    "7: this row is only an image"
)]
fn a_step_that_would_be_dropped_is_refused(#[case] steps: &str, #[case] problem: &str) {
    let folder = suite("@strict", &format!("{steps}; the sink has sent PING"));
    check(&folder).expect(2, &[&format!("mine.feature:{problem}")]);
}

#[test]
fn every_naming_step_is_checked() {
    let steps = r#"the setting payloadLayout is XML; ENTITY; WRITE; the write fails naming "WORD"; the write fails naming "FLAT"; the write fails"#;
    check(&suite("", &steps.replace("WORD", "JSON"))).expect(0, &["1 passed"]);
    check(&suite("", &steps.replace("WORD", "Avro"))).expect(2, &["no rule requires that word", "does not name Avro"]);
}

#[rstest]
#[case("TEXT", r#"the type for that is "STRING""#)]
#[case("VARCHAR(20)", r#"the type for that is "STRING""#)]
#[case("TIMESTAMP", r#"the type for that is "LOCAL_DATE_TIME""#)]
#[case("timestamp(3) with time zone", r#"the type for that is "OFFSET_DATE_TIME""#)]
#[case("BIGINT", r#"the type for that is "LONG""#)]
#[case("Decimal (10, 2)", r#"the type for that is "BIG_DECIMAL""#)]
#[case("text[]", r#"the type for that is "ARRAY""#)]
#[case("STRNIG", r#"the nearest is "STRING""#)]
#[case("MONEY", "the types are STRING, BOOLEAN")]
fn an_unknown_type_gets_the_type_that_is_meant(#[case] written: &str, #[case] hint: &str) {
    let steps = format!("ENTITY; the source inserts; | id: INT | v: {written} |; | 1 | null |; the write succeeds");
    check(&suite("", &steps)).expect(2, &[&format!("mine.feature:6: unknown type \"{written}\"; {hint}")]);
}

#[rstest]
#[case("| ID: INT |; | 1 |", r#"has the key column "id", but a row of this step lacks it (its columns: "ID")"#)]
#[case("| id: INT | id: INT |; | 1 | 1 |", r#"the table has the column "id" twice"#)]
fn a_mistake_in_a_table_is_not_taken_for_an_open_point(#[case] table: &str, #[case] problem: &str) {
    let folder = suite("", &format!("ENTITY; the source inserts; {table}; the write succeeds"));
    let refused = check(&folder).expect(2, &["mine.feature:5: ", problem]);
    assert!(!refused.err.contains("@strict"), "{}", refused.err);
}

#[rstest]
#[case::value(r#"WRITE; its field "id" is 7"#, "the field id is 2, but should be 7")]
#[case::member(r#"WRITE; its member "id" of the field "_keys" is 7"#, "_keys.id is 2, but should be 7")]
#[case::fields(r#"WRITE; the last entry's fields are "id""#, "has the unexpected field")]
#[case::length(r#"WRITE; the stream "t" has 3 entries"#, "has 2 entries, not 3")]
#[case::stream(r#"WRITE; the only stream is "u""#, r#"is missing the stream "u""#)]
#[case::batches("WRITE; the write goes out in batches of 1, 1", "pipelineBatchSize is 1000")]
#[case::command("WRITE; every XADD goes to database 1", "its settings do not agree with this step")]
#[case::failure("WRITE; the write fails", "no rule makes it fail")]
#[case::bad_setting("the setting payloadLayout is XML; WRITE; the write succeeds", "CFG-3 makes it fail")]
#[case::error_reply(r#"the key "t" holds a string; WRITE; the write succeeds"#, "DLV-6 makes it fail")]
#[case::password(r#"the server requires the password "a"; WRITE; the write succeeds"#, "the server needs a password")]
fn a_wrong_expectation_is_the_scenarios_mistake(#[case] steps: &str, #[case] cause: &str) {
    let folder = suite("", &format!("ENTITY; {steps}; the streams match the golden file"));
    let blessed = run(folder.path(), &["check", "--suite", ".", "--no-builtin", "--bless"]);
    let blessed = blessed.expect(2, &["a mistake in the scenario", cause]);
    assert!(!blessed.out.contains("does not conform") && !folder.path().join("golden").exists(), "{}", blessed.out);
}

#[test]
fn a_stored_scenario_may_be_tagged_with_a_point_that_has_been_closed() {
    let steps = "the connection setting enableTls is true; the server uses TLS with a certificate for another host; \
                 the sink is given the trust store; the sink connects; connecting fails";
    check(&suite("@CONN-7 @O-23 @strict", steps)).expect(0, &["1 passed"]);
}

#[test]
fn a_shared_step_gives_a_default_that_a_later_step_replaces() {
    let feature = format!(
        r#"Feature: Mine
        Background:
          Given the setting payloadLayout is JSON
          And the entity "other" with no key
        Scenario: Flat
          Given the setting payloadLayout is FLAT
          And {ENTITY}
          When the source inserts 1 row
          Then its field "id" is 1
        Scenario Outline: Prefixes
          Given the setting streamKeyPrefix is a
          And the setting streamKeyPrefix is <prefix>
          When the source inserts 1 row
          Then the only stream is "<stream>"
          Examples:
            | case     | prefix   | stream  |
            | replaced | b        | b:other |
            | left out | (absent) | other   |
        "#
    );
    check(&suite_of(&feature)).expect(0, &["3 passed"]);
}

#[rstest]
#[case::a_cut("the connection is cut before XADD 1", "the cut before XADD 1")]
#[case::a_held_reply("the reply to XADD 1 is held for 10 ms", "the held reply to every XADD")]
fn a_fault_that_did_not_fire_is_an_error(#[case] fault: &str, #[case] name: &str) {
    let steps = format!("the setting payloadLayout is XML; ENTITY; {fault}; WRITE; the write fails");
    let reason = format!("a fault never fired, because the subject sent no such command: {name}");
    check(&suite("", &steps)).expect(2, &["1 error", &reason]);
}

#[test]
fn a_later_fault_counts_the_xadds_of_the_retry() {
    let steps =
        "ENTITY; the connection is cut before XADD 1; the connection is cut before XADD N; WRITE; the write succeeds";
    check(&suite("@strict", &steps.replace("XADD N", "XADD 3"))).expect(0, &["1 passed"]);
    let reason = "a fault never fired, because the subject sent too few commands: the cut before XADD 4";
    check(&suite("@strict", &steps.replace("XADD N", "XADD 4"))).expect(2, &[reason]);
}

/// How a sink differs from the reference, whose encoder it uses.
#[derive(Clone, Copy, Default)]
struct Habits {
    /// How far its clock is ahead, in milliseconds.
    skew: i64,
    /// What it puts between the key and the id.
    options: &'static str,
    /// It reports an error reply before it has sent the rest of the batch.
    fails_early: bool,
    /// It takes a delete's columns in reverse order.
    reverses_deletes: bool,
}

#[derive(Default)]
struct Sink {
    habits: Habits,
    open: Option<(BufReader<TcpStream>, Settings)>,
    /// The thread that sends the rest of a failed batch, and what tells it to do so now.
    rest: Option<(JoinHandle<()>, mpsc::Sender<()>)>,
}

fn call(link: &mut BufReader<TcpStream>, words: &[String]) -> Result<(), BoxError> {
    link.get_mut().write_all(&redis::cmd(&words[0]).arg(&words[1..]).get_packed_command())?;
    let mut line = String::new();
    link.read_line(&mut line)?;
    if line.starts_with('$') {
        link.read_line(&mut line)?;
    }
    if line.starts_with('-') { Err(line.into()) } else { Ok(()) }
}

impl Sink {
    fn write(&mut self, entity: &Entity, changes: Vec<Change>) -> Result<(), BoxError> {
        let (link, settings) = self.open.as_mut().ok_or("not open")?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as i64 + self.habits.skew;
        let options = self.habits.options.replace("HOUR_AGO", &format!("{}-0", now - 3_600_000));
        let mut xadds = Vec::new();
        for mut change in changes {
            change.before.iter_mut().filter(|_| self.habits.reverses_deletes).for_each(|row| row.reverse());
            let entry = cdc::encode(settings, entity, &change, now as u64)?.ok_or("no entry")?;
            let words = ["XADD", entry.stream()].into_iter().chain(options.split_whitespace()).chain(["*"]);
            xadds.push(Vec::from_iter(words.chain(entry.fields().flat_map(<[_; 2]>::from)).map(str::to_owned)));
        }
        let first = call(link, &xadds.remove(0));
        if first.is_ok() || !self.habits.fails_early {
            return xadds.iter().map(|xadd| call(link, xadd)).fold(first, Result::and);
        }
        // A harness that does not wait sends its next request first, and so always loses the race.
        let (mut link, (hurry, hurried)) = (BufReader::new(link.get_ref().try_clone()?), mpsc::channel());
        let sender = thread::spawn(move || {
            let _ = hurried.recv_timeout(Duration::from_millis(200));
            xadds.iter().for_each(|xadd| drop(call(&mut link, xadd)));
        });
        self.rest = Some((sender, hurry));
        first
    }
}

impl Adapter for Sink {
    async fn handle(&mut self, request: &Value) -> Result<Value, BoxError> {
        if let Some((sender, hurry)) = self.rest.take() {
            drop(hurry);
            sender.join().unwrap();
        }
        match request["cmd"].as_str() {
            Some("open") => {
                let port = u16::deserialize(&request["hostCredentials"]["port"])?;
                let settings = Settings::from_json(request["configuration"].as_object().ok_or("no settings")?)?;
                self.open = Some((BufReader::new(TcpStream::connect(("127.0.0.1", port))?), settings));
            }
            Some("write") => {
                self.write(&Entity::deserialize(&request["entity"])?, Vec::deserialize(&request["changes"])?)?;
            }
            _ => self.open = None,
        }
        Ok(Value::Null)
    }
}

fn judge(habits: Habits, folder: &TempDir) -> Check {
    let subject = Subject::adapter("mine", "cdc", move || Sink { habits, ..Sink::default() });
    Check::new(subject).server("sim").suite(folder.path()).no_builtin()
}

#[track_caller]
fn assert_outcome(check: Check, outcome: Outcome, words: &str) {
    let report = check.run().unwrap();
    let [result] = report.scenarios() else { panic!("{report}") };
    assert!(result.outcome == outcome && report.to_string().contains(words), "{report}");
}

#[test]
fn the_rest_of_a_failed_batch_is_awaited() {
    let steps = r#"ENTITY; the key "t" holds a string; WRITE; the write fails; the key "t" is removed; WRITE; the stream "t" holds the rows 3, 4"#;
    assert_outcome(judge(Habits { fails_early: true, ..Habits::default() }, &suite("", steps)), Outcome::Passed, "");
}

/// The simulator lacks the options of Redis 8, so the tap answers. The command is still judged.
#[rstest]
#[case("NONE", "KEEPREF", None)]
#[case("NONE", "acked IDMP producer 7", None)]
#[case("MAXLEN", "LIMIT 5 MAXLEN ~ 100 keepref", None)]
#[case("MAXLEN", "KEEPREF MAXLEN ~ 99", Some("MAXLEN is 99, not 100"))]
#[case("MAXLEN", "ACKED MAXLEN ~ 100", Some("ACKED keeps the entries"))]
#[case("MAXLEN", "MAXLEN ~ 100 DELREF", Some("DELREF changes the pending entries"))]
#[case("NONE", "IDMPAUTO producer", Some("IDMPAUTO drops a change"))]
#[case("NONE", "KEEPREF NOMKSTREAM", Some("NOMKSTREAM stops the first entry"))]
#[case("NONE", "KEEPREF 5-0", Some("the id is 5-0, not *"))]
fn xadd_options_are_judged_by_what_they_do(
    #[case] strategy: &str,
    #[case] options: &'static str,
    #[case] failure: Option<&str>,
) {
    let steps = format!(
        r#"the settings; | trimStrategy | {strategy} |; | trimMaxLen | 100 |; ENTITY; XADD 1 is answered with the error "OOM"; the source inserts 1 row; the write fails"#
    );
    let outcome = if failure.is_some() { Outcome::Failed } else { Outcome::Passed };
    let habits = Habits { options, ..Habits::default() };
    assert_outcome(judge(habits, &suite("", &steps)), outcome, failure.unwrap_or_default());
}

#[test]
fn a_flat_delete_may_have_its_keys_in_any_order() {
    let steps = r#"the entity "t" with the keys "d", "c", "b", "a"; the source deletes; | a: INT | note: STRING | b: INT | c: INT | d: INT |; | 1 | x | 2 | null | null |; its field "_nulls" is ["c","d"]; the last entry's fields are "_op", "_snapshot", "_entity", "_key", "_keys", "_ts_ms", "a", "b", "_nulls"; the streams match the golden file"#;
    let folder = suite("", steps);
    run(folder.path(), &["check", "--suite", ".", "--no-builtin", "--bless"]).expect(0, &[]);
    let habits = Habits { reverses_deletes: true, ..Habits::default() };
    assert_outcome(judge(habits, &folder), Outcome::Passed, "");
    assert_outcome(judge(habits, &folder).strict(), Outcome::Failed, "O-25");
}

#[rstest]
#[case::in_an_entry(2000, "", "WRITE; its ts_ms is <now>", "ahead of")]
#[case::in_json(-2000, "", "the setting payloadLayout is JSON; WRITE; its ts_ms is <now>", "behind")]
#[case::in_a_trim_clause(
    2000,
    "MINID ~ HOUR_AGO",
    "the settings; | trimStrategy | MINID |; | trimMinIdRetentionSeconds | 3600 |; WRITE; the write succeeds",
    "ahead of"
)]
fn a_constant_skew_is_named_and_can_be_allowed(
    #[case] skew: i64,
    #[case] options: &'static str,
    #[case] steps: &str,
    #[case] side: &str,
) {
    let (habits, folder) = (Habits { skew, options, ..Habits::default() }, suite("", &format!("ENTITY; {steps}")));
    assert_outcome(judge(habits, &folder), Outcome::Error, &format!(" s {side} this machine's"));
    assert_outcome(judge(habits, &folder).clock_skew(Duration::from_secs(1)), Outcome::Error, "--clock-skew 3");
    assert_outcome(judge(habits, &folder).clock_skew(Duration::from_secs(3)), Outcome::Passed, "");
}

#[test]
fn local_time_is_not_skew() {
    let (habits, folder) =
        (Habits { skew: 19_800_000, ..Habits::default() }, suite("", "ENTITY; WRITE; its ts_ms is <now>"));
    assert_outcome(judge(habits, &folder), Outcome::Failed, "_ts_ms is 5 h 30 min too late");
}

/// A reply that is held this long has the same effect as a very busy machine.
#[test]
fn a_reply_that_is_held_past_the_timeout_is_an_error() {
    let steps = "the connection setting commandTimeoutSeconds is 1; ENTITY; \
                 the replies to each batch are held for 60000 ms; WRITE; the write succeeds";
    check(&suite("", steps)).expect(2, &["command timeout of 1s", "too busy", "--jobs"]);
}
