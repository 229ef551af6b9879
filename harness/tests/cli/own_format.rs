//! A contract that a suite declares, with the sinks of `examples/own-format`.

use std::fs;
use std::process::Command;

use rstest::rstest;
use sinkcheck::{Check, Subject};
use tempfile::{TempDir, tempdir};

use crate::support::{command, finish};

const PAGE: &str = "acme/golden/acme/one/a-row.md";
const FEATURE_PATH: &str = "acme/features/acme/one.feature";
const FEATURE: &str = r#"Feature: One
  @ACME-1
  Scenario: A row
    Given the entity "t" with the key "id"
    And the setting topic is mine
    When the source inserts 1 row
    Then the streams match the golden file
"#;
const BLESS: &str = "check --suite acme --bless -- python3 old.py";
const CHECK: &str = "check --suite acme -- python3 new.py";

struct Folder(TempDir);

impl Folder {
    /// It holds only the example's sinks.
    fn new() -> Self {
        let folder = Self(tempdir().unwrap());
        for name in ["adapter.py", "old.py", "new.py", "buggy.py"] {
            let example = format!("{}/../examples/own-format/{name}", env!("CARGO_MANIFEST_DIR"));
            folder.write(name, &fs::read_to_string(example).unwrap());
        }
        folder
    }

    fn with_one_scenario() -> Self {
        let folder = Self::new();
        folder.write("acme/contracts/acme.md", "- **ACME-1** A row arrives.\n");
        folder.write(FEATURE_PATH, FEATURE);
        folder
    }

    fn blessed() -> Self {
        let folder = Self::with_one_scenario();
        folder.run(BLESS, 0, &[]);
        folder
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    fn edit(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} lacks {from}");
        self.write(path, &self.read(path).replace(from, to));
    }

    /// Writes `sink.py`, whose every write sends the commands that this Python expression gives.
    fn sink(&self, commands: &str) {
        let imports = "import json, os, time, uuid\nfrom adapter import serve";
        self.write("sink.py", &format!("{imports}\nserve('mine', lambda settings, entity, changes: {commands})\n"));
    }

    fn command(&self, line: &str) -> Command {
        let mut command = command(self.0.path());
        command.args(line.split(' '));
        command
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32, words: &[&str]) -> String {
        finish(&mut self.command(line)).expect(status, words).printed()
    }

    fn has_pages(&self) -> bool {
        self.0.path().join("acme/golden").exists()
    }
}

#[test]
#[ignore = "slow"]
fn three_commands_catch_a_bug() {
    let folder = Folder::new();
    folder.run("init suite acme", 0, &["acme/contracts/acme.md"]);
    folder.run(BLESS, 0, &["\"id\": \"evt-<any>\"", "\"at\": \"<now>\"", "warning: id in the field event differs"]);
    let cause = "the field event, at data.v, is 9007199254740992, not 9007199254740993";
    let rerun = "--contract acme --server sim --filter acme/values/integers-that-a-double-cannot-hold --suite acme";
    let rule = "A number keeps all of its digits";
    folder.run("check --suite acme -- python3 buggy.py", 1, &[cause, "ACME-8", rule, rerun, "37 passed, 1 failed"]);

    folder.run("check --suite acme -- python3 old.py", 0, &["38 passed"]);
    folder.run(CHECK, 0, &["38 passed"]);
    folder.run(BLESS, 0, &["0 golden files changed"]);
}

#[test]
fn its_rules_are_in_every_report() {
    let folder = Folder::blessed();
    folder.sink("[['XADD', 'mine', '*', 'event', '{}']]");
    let reports = ["json", "junit", "html", "markdown"];
    let flags = reports.map(|format| format!("--report {format}={format}.out")).join(" ");
    folder.run(&format!("check --suite acme {flags} -- python3 sink.py"), 1, &["ACME-1: A row arrives."]);
    reports.iter().for_each(|format| assert!(folder.read(&format!("{format}.out")).contains("ACME-1"), "{format}"));
    assert!(folder.read("html.out").contains("A row arrives."));
    folder.write("known.txt", "acme/one/*\n");
    folder.run("check --suite acme --known-failures known.txt -- python3 sink.py", 0, &["1 known failure"]);
}

#[test]
fn the_other_commands_know_it() {
    let folder = Folder::blessed();
    assert_eq!(folder.run("list --suite acme", 0, &[]), "acme/one/a-row\n");
    folder.run("steps --suite acme", 0, &["# acme", "of any name"]);
    folder.run("check --suite acme --contract delivery --filter delivery/basics/* -- python3 new.py", 0, &["1 passed"]);
    let adapter = Subject::command(["python3".into(), folder.0.path().join("new.py")]);
    let report = Check::new(adapter).server("sim").suite(folder.0.path().join("acme")).run().unwrap();
    assert!(report.conforms() && report.scenarios().len() == 1, "{report}");
}

#[test]
fn the_reference_never_writes_its_pages_and_a_sink_never_writes_cdc_pages() {
    let folder = Folder::with_one_scenario();
    folder.run("check --suite acme --bless", 2, &["acme has no reference"]);
    assert_eq!(folder.command(BLESS).env("CI", "true").output().unwrap().status.code(), Some(2));
    folder.write("acme/features/cdc/one.feature", &FEATURE.replace("@ACME-1", "").replace("topic", "streamKeyPrefix"));
    folder.run("check --suite acme --contract all --bless -- python3 old.py", 2, &["from the reference only"]);
    assert!(!folder.has_pages());
    let out = folder.run("check --suite acme --contract all --bless", 0, &["golden/cdc/one/a-row.md"]);
    assert!(!out.contains("golden/acme"), "{out}");
}

#[test]
fn any_key_command_and_setting_is_allowed() {
    let folder = Folder::with_one_scenario();
    folder.edit(FEATURE_PATH, "topic is mine", "trimMaxLen is {\"a\": [1]}\n    And the setting price is 1.50");
    let commands = "[['SET', f'row:{uuid.uuid4()}', json.dumps(settings), 'EX', '60'], ['PUBLISH', 'news', 'hello'], \
                    ['RPUSH', 'log', f'at {time.time_ns()}'], ['XADD', 's', '5-1', 'entry', '<now>']]";
    folder.sink(commands);
    folder.run("check --suite acme --bless -- python3 sink.py", 0, &[]);
    let expected = r#"string row:<any> (expires)
  value  {"trimMaxLen": {"a": [1]}, "price": "1.50"}
channel news
  value  hello
list log
  value  at <now>
    <now> is nanoseconds
stream s
  entry 5-1
    "entry"  "\u003cnow>"
"#;
    assert!(folder.read(PAGE).contains(expected), "{}", folder.read(PAGE));
    folder.run("check --suite acme -- python3 sink.py", 0, &["1 passed"]);
    for (from, to, cause) in [
        ("time_ns()", "time()", "(the time now, as nanoseconds)"),
        (", 'EX', '60'", "", "has no expiry"),
        ("'5-1'", "'*'", "Redis chose the id"),
        ("'hello'],", "'hello'], ['SET', 'extra', '1'],", "the string extra should not be there"),
    ] {
        folder.sink(&commands.replace(from, to));
        folder.run("check --suite acme -- python3 sink.py", 1, &[cause]);
    }
}

#[rstest]
#[case("['HSET', 'h', 'a', '1']")]
#[case("['EXPIRE', 'k', '60']")]
fn a_command_that_the_simulator_lacks_is_not_the_sinks_fault(#[case] command: &str) {
    let folder = Folder::with_one_scenario();
    folder.sink(&format!("[{command}]"));
    folder.run("check --suite acme --bless -- python3 sink.py", 2, &["the simulator cannot run"]);
}

/// The test starts itself again. Its filter, `acme`, selects this test and then the suite's scenario.
#[test]
fn each_scenario_of_acme_is_a_cargo_test() {
    if std::env::var_os("OWN_FORMAT_CHILD").is_some() {
        Check::new(Subject::command(["python3", "new.py"])).server("sim").suite("acme").test_main();
        return;
    }
    let (folder, mut child) = (Folder::blessed(), Command::new(std::env::current_exe().unwrap()));
    child.args(["acme", "--nocapture"]).env("OWN_FORMAT_CHILD", "1").current_dir(folder.0.path());
    let out = String::from_utf8(child.output().unwrap().stdout).unwrap();
    assert!(out.contains("test acme/one/a-row ... ok"), "{out}");
}

#[test]
#[ignore = "needs redis-server"]
fn hashes_and_sets_are_compared_in_any_order() {
    let folder = Folder::with_one_scenario();
    folder
        .sink("[['HSET', 'h', 'a', '1', 'b', '2'], ['EXPIRE', 'h', '60'], ['SADD', 's', 'x', str(uuid.uuid4())], ['ZADD', 'z', '0.1', 'm']]");
    folder.run(
        "check --suite acme --server local --bless -- python3 sink.py",
        0,
        &["hash h (expires)", "set s", "0.1  m"],
    );
    folder.sink("[['ZADD', 'z', '0.1', 'm'], ['SADD', 's', 'other', 'x'], ['HSET', 'h', 'b', '2', 'a', '1'], ['EXPIRE', 'h', '60']]");
    folder.run("check --suite acme --server local -- python3 sink.py", 0, &["1 passed"]);
    folder.edit("sink.py", "EXPIRE', 'h'", "EXPIRE', 'other'");
    folder.run("check --suite acme --server local -- python3 sink.py", 1, &["has no expiry"]);
    folder.edit("sink.py", "EXPIRE', 'other'", "EXPIRE', 'h'");
    folder.edit("sink.py", "'2'", "'3'");
    folder.run(
        "check --suite acme --server local -- python3 sink.py",
        1,
        &["h (expires): the field b is \"3\", not \"2\""],
    );
}

#[test]
#[ignore = "slow"]
fn a_page_that_a_person_edited_is_kept() {
    let folder = Folder::blessed();
    folder.edit(PAGE, "evt-<any>", "<any>");
    folder.edit(FEATURE_PATH, "1 row", "1 rows");
    folder.run(BLESS, 0, &["1 golden file changed"]);
    assert!(folder.read(PAGE).contains("\"id\": \"<any>\""));
    folder.edit(PAGE, "t.insert", "t.created");
    let edited = folder.read(PAGE);
    folder.run(BLESS, 1, &["edited by hand, so blessing keeps it", "no golden page was written"]);
    folder.edit(FEATURE_PATH, "A row", "Renamed");
    folder.run(BLESS, 2, &["a-row.md:1: no scenario uses this page, but it was edited by hand"]);
    assert_eq!(folder.read(PAGE), edited);
}

#[test]
fn the_index_of_a_topic_that_is_gone_is_an_orphan() {
    let folder = Folder::blessed();
    folder.write("acme/golden/acme/gone/README.md", &folder.read("acme/golden/acme/one/README.md"));
    folder.run(CHECK, 2, &["gone/README.md:1: orphaned"]);
    folder.run(BLESS, 0, &["removed acme/golden/acme/gone/README.md", "1 golden file changed"]);
}

#[test]
fn a_page_may_be_written_by_hand() {
    let folder = Folder::with_one_scenario();
    let event = r#"{"id": <any>, "at": "<now>", "type": "t.insert", "tx": null, "data": {"id": 1}}"#;
    let page = format!("\u{feff}# Ours\r\n\r\n```text\r\nstream mine\r\n  entry\r\n    event {event}\r\n```\r\n");
    folder.write(PAGE, &page);
    folder.run(CHECK, 0, &["1 passed"]);
    folder.run(BLESS, 0, &[]);
    assert_eq!(folder.read(PAGE), page);
    folder.edit(PAGE, event, "<any>");
    folder.run(CHECK, 2, &["a-row.md:4: this page hides every value"]);
}

#[rstest]
#[case::shape("[['XADD', 's', '*', str(os.getpid()), 'x']]", "two runs differ in shape")]
#[case::all_random("[['XADD', 's', '*', 'v', str(uuid.uuid4())]]", "would hide everything behind <any>")]
fn a_sink_that_fits_no_page_is_not_blessed(#[case] commands: &str, #[case] cause: &str) {
    let folder = Folder::with_one_scenario();
    folder.sink(commands);
    folder.run("check --suite acme --bless -- python3 sink.py", 1, &["one.feature:7", cause]);
    assert!(!folder.has_pages());
}

#[rstest]
#[case(
    "its member \"data.id\" is 1\n    And its member \"at\" is \"<now>\"\n    And it has no field \"x\"",
    0,
    "1 passed"
)]
#[case("the only stream is \"mine\"\n    And the stream \"mine\" has 1 entry", 0, "1 passed")]
#[case("its member \"data.id\" is \"1\"", 1, "is 1, not \"1\"")]
#[case("its field \"event\" is (absent)", 1, "should have no field")]
#[case("the last entry's fields are \"other\"", 1, "fields are \"event\"")]
#[case("nothing is appended", 1, "the sink wrote to \"mine\"")]
#[case("its op is insert", 2, "one.feature:7: only the contract cdc has this step")]
fn a_step_checks_the_sinks_own_format(#[case] step: &str, #[case] status: i32, #[case] words: &str) {
    let folder = Folder::with_one_scenario();
    folder.edit(FEATURE_PATH, "the streams match the golden file", step);
    folder.run(CHECK, status, &[words]);
}

#[test]
fn a_mistake_in_the_contract_has_its_place() {
    let folder = Folder::with_one_scenario();
    folder.run("init suite cdc", 2, &["\"cdc\" is taken by a built-in contract"]);
    folder.run("init suite", 2, &["give the suite a name"]);
    folder.edit(FEATURE_PATH, "@ACME-1", "@ACEM-1");
    folder.run(BLESS, 2, &["one.feature:3: the tag @ACEM-1 names no rule"]);
    folder.write("acme/contracts/acme.md", "- **ACME-1** One.\n- **ACME-1** Two.\n");
    folder.run(BLESS, 2, &["acme.md:2: the rule ACME-1 is already on line 1"]);
    folder.write("acme/contracts/relay.md", "");
    folder.write("acme/features/relay/one.feature", FEATURE);
    folder.run(BLESS, 2, &["relay.md:1: the contract's name \"relay\" is taken"]);
}
