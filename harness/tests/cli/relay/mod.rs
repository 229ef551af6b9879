//! `sinkcheck reference relay`, and `check` with a relay as its subject.

mod steps;

use crate::support::{Run, finish, sinkcheck};

fn check(args: &[&str]) -> Run {
    finish(sinkcheck(&["check", "--contract", "relay"]).args(args))
}

#[track_caller]
fn assert_reference_refuses(path: &str, message: &str) {
    let run = finish(&mut sinkcheck(&["reference", "relay", path])).expect(2, &[]);
    assert_eq!(run.printed(), message);
}

#[test]
fn a_bad_key_is_named_with_its_file_and_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "name: a\r\npassword: hunter2\r\nhostname: localhost\r\nport: none\r\n").unwrap();
    let path = file.path().to_str().unwrap();
    let expected = format!("error: {path}:4: `port` must be a number from 1 to 65535, not \"none\"\n");
    assert_reference_refuses(path, &expected);
}

#[test]
fn the_cause_of_an_unreadable_file_is_printed_once() {
    let cause = std::fs::File::open("no/such.yaml").unwrap_err();
    let expected = format!("error: cannot read no/such.yaml: {cause}\n");
    assert_reference_refuses("no/such.yaml", &expected);
}

#[test]
fn a_command_that_cannot_be_given_the_file_is_not_judged() {
    check(&["--", "my-relay", "relay.yaml"]).expect(2, &["the command lacks {config}"]);
}

#[test]
fn a_program_that_does_not_start_is_not_judged() {
    check(&["--tags", "@PROC-1", "--", "./no-such-relay", "{config}"]).expect(2, &["cannot start ./no-such-relay"]);
}

#[cfg(unix)]
#[test]
fn a_relay_behind_a_wrapper_is_signalled_through_its_pid_file() {
    let script = r#""$0" reference relay "$1"; exit $?"#;
    let program = crate::support::BINARY;
    check(&["--tags", "@PROC-1 or @PROC-3", "--", "sh", "-c", script, program, "{config}"]).expect(0, &[]);
}

#[test]
#[ignore = "needs redismultiplexer"]
fn redismultiplexer_fails_only_what_is_known() {
    let known = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/redismultiplexer/known-failures.txt");
    check(&["--known-failures", known, "--", "redismultiplexer", "{config}"]).expect(0, &[]);
}
