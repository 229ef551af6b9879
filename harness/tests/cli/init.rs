//! `sinkcheck init`, and the starters that it writes.

use std::fs;
use std::path::Path;
use std::process::Command;

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{BINARY, Run, command, finish, isolated};

fn init(folder: &Path, args: &[&str]) -> Run {
    finish(command(folder).arg("init").args(args))
}

#[rstest]
#[case::python("python", "adapter.py")]
#[case::java("Java", "Adapter.java")]
#[case::rust("rust", "Cargo.toml")]
fn an_edited_file_is_overwritten_only_when_asked(#[case] language: &str, #[case] file: &str) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("sinkcheck-adapter").join(file);
    init(folder.path(), &[language]).expect(0, &[]);
    let starter = fs::read(&path).unwrap();
    fs::write(&path, "my work").unwrap();

    init(folder.path(), &[language]).expect(2, &[file, "--force"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "my work");

    init(folder.path(), &[language, "--force"]).expect(0, &[]);
    assert_eq!(fs::read(&path).unwrap(), starter);
}

#[test]
fn nothing_is_written_beside_a_file_that_is_in_the_way() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("Cargo.toml"), "my project").unwrap();
    init(folder.path(), &["rust", "."]).expect(2, &[]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_unknown_language_is_answered_with_the_known_ones() {
    init(tempdir().unwrap().path(), &["cobol"]).expect(2, &["python, java, rust"]);
}

#[cfg(unix)]
#[rstest]
#[ignore = "needs python3"]
#[case::python("python", "Sink.__init__ of adapter.py")]
#[ignore = "needs java"]
#[case::java("java", "the constructor of Sink in Adapter.java")]
#[ignore = "needs serde_json in cargo's cache"]
#[case::rust("rust", "Sink::open of src/main.rs")]
fn the_printed_commands_run_and_say_what_to_fill_in(#[case] language: &str, #[case] place: &str) {
    let folder = tempdir().unwrap();
    let printed = init(folder.path(), &[language, "--", "-it's $mine"]).printed();
    let commands: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    let script = format!("sinkcheck() {{ \"$BINARY\" \"$@\"; }}; {}", commands.join(" && "));
    let environment = [("BINARY", BINARY), ("CARGO_NET_OFFLINE", "true")];
    let run = finish(isolated("sh").args(["-c", &script]).envs(environment).current_dir(&folder));
    run.expect(1, &[&format!("not written yet: connect to Redis in {place}")]);
}

/// Fills in a starter with a sink that logs, and refuses each write with the values that it was given.
#[rstest]
#[ignore = "needs python3"]
#[case::python(
    ["python", "python3", "adapter.py"],
    ["print('noise')", "raise RefusalError(str([native(column) for column in changes[0]['after']]))"],
    r#"[9007199254740993, Decimal('23.50'), None, {'é"\\': [True, '10:15:00.000000001']}]"#
)]
#[ignore = "needs java"]
#[case::java(
    ["java", "java", "Adapter.java"],
    [r#"System.out.println("noise");"#, r#"throw new Refusal(row(changes.get(0).get("after")).values().toString());"#],
    r#"[9007199254740993, 23.50, null, {é"\=[true, 10:15:00.000000001]}]"#
)]
fn a_filled_in_starter_gets_exact_values_and_may_print(
    #[case] names: [&str; 3],
    #[case] bodies: [&str; 2],
    #[case] expected: &str,
) {
    let ([language, program, file], folder) = (names, tempdir().unwrap());
    init(folder.path(), &[language, "."]).expect(0, &[]);
    let mut bodies = bodies.into_iter();
    let starter = fs::read_to_string(folder.path().join(file)).unwrap();
    let filled = starter.lines().map(|line| match line.contains("not written yet") {
        true => format!("        {}\n", bodies.next().unwrap()),
        false => format!("{line}\n"),
    });
    fs::write(folder.path().join(file), filled.collect::<String>()).unwrap();
    let elements = json!([{"type": "BOOLEAN", "value": "true"}, {"type": "LOCAL_TIME", "value": "10:15:00.000000001"}]);
    let row = json!([
        {"name": "a", "type": "LONG", "value": "9007199254740993"},
        {"name": "b", "type": "BIG_DECIMAL", "value": "23.50"},
        {"name": "c", "type": "INT", "value": null},
        {"name": "d", "type": "MAP", "value": [{"name": "é\"\\", "type": "ARRAY", "value": elements}]},
    ]);
    let requests = [
        json!({"id": 1, "cmd": "open", "hostCredentials": {}, "customHostCredentials": {}, "configuration": {}}),
        json!({"id": 2, "cmd": "write", "entity": {}, "changes": [{"op": "insert", "after": row}]}),
        json!({"id": 3, "cmd": "close"}),
    ];
    let input = folder.path().join("requests");
    fs::write(&input, requests.map(|request| format!("{request}\n")).concat()).unwrap();

    let input = fs::File::open(input).unwrap();
    let run = finish(Command::new(program).arg(file).current_dir(&folder).stdin(input)).expect(0, &[]);
    let answers: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(&run.out).into_iter().collect();
    let refusal = json!({"id": 2, "ok": false, "error": expected});
    assert_eq!(answers.unwrap(), [json!({"id": 1, "ok": true}), refusal, json!({"id": 3, "ok": true})]);
    assert!(run.err.contains("noise"));
}
