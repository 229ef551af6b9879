//! Adapters that crash, hang or break the protocol.

use rstest::rstest;
use tempfile::tempdir;

use super::*;

const HELLO: &str = r#"read line; echo '{"id":1,"ok":true,"protocol":1,"name":"sh","contracts":["cdc"]}'"#;
/// Two scenarios, of which the first expects `open` to be refused.
const TWO: [&str; 4] = ["--filter", "cdc/connection/the-host-is-required", "--filter", ONE];

fn check(folder: &Path, more: &[&str], script: &str) -> Run {
    let start = ["check", "--jobs", "1", "--report", "json=report.json"];
    run(folder, &[&start[..], &TWO, more, &["--", "sh", "-c", script, BINARY]].concat())
}

#[rstest]
#[case("echo 'no such module' >&2; exit 3", &["exited (exit status: 3)", "no such module"])]
#[case("echo Starting; sleep 60", &["printed \"Starting\"", "standard error"])]
#[case(r#"read line; echo '{"id":1,"ok":true,"protocol":2,"contracts":["cdc"]}'"#, &["the protocol as 2"])]
#[case(r#"read line; echo '{"id":1,"ok":true,"protocol":1}'"#, &["missing field `contracts`"])]
#[case(r#"read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["kafka"]}'"#, &["declares the contracts [\"kafka\"]"])]
fn an_adapter_that_does_not_start_cannot_be_judged(#[case] script: &str, #[case] words: &[&str]) {
    check(tempdir().unwrap().path(), &[], script).expect(2, words);
}

#[rstest]
#[case("echo 'last words' >&2; exit 1", &["exited (exit status: 1)", "last words"])]
#[case("sleep 60 & exit 1", &["exited (exit status: 1)"])]
#[case(r#"echo '{"id":7,"ok":false,"error":"x"}'; sleep 60"#, &["wrong id: expected 2"])]
#[case(r#"echo '{"id":2,"ok":"false"}'; sleep 60"#, &["not true or false"])]
#[case(r#"echo '{"id":2,"ok":false}'; sleep 60"#, &["without an \"error\" text"])]
#[case(r"printf '\033[2Jdebug\n'; sleep 60", &[r"\u{1b}[2Jdebug", "not a JSON answer"])]
#[case("cat /dev/zero", &["more than 64 MiB"])]
#[case("yes flood | head -c 5000000 >&2; exit 1", &["flooded its log"])]
#[case("(echo the cause; seq 40) >&2; exit 1", &["the cause", "(13 lines left out)", "40"])]
fn a_protocol_violation_fails_the_scenario_and_the_adapter_is_restarted(
    #[case] violation: &str,
    #[case] words: &[&str],
) {
    let folder = tempdir().unwrap();
    let script = format!("[ -e broke ] && exec \"$0\" reference; touch broke; {HELLO}; read line; {violation}");
    let run = check(folder.path(), &[], &script).expect(1, words);
    assert!(!run.out.contains('\u{1b}'));
    assert_eq!(outcomes(folder.path()), ["failed", "passed"]);
}

#[test]
#[ignore = "slow"]
fn a_hang_runs_into_the_timeout_and_fail_fast_keeps_what_was_found() {
    let folder = tempdir().unwrap();
    let script = format!("{HELLO}; sleep 60");
    check(folder.path(), &["--timeout", "3", "--fail-fast"], &script).expect(1, &["no answer within 3s", "1 not run"]);
    assert_eq!(outcomes(folder.path()), ["failed"]);
}

#[test]
fn a_failed_restart_is_an_error_even_for_a_known_failure() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("known.txt"), "cdc/*").unwrap();
    let script = format!("[ -e broke ] && exit 1; touch broke; {HELLO}");
    check(folder.path(), &["--known-failures", "known.txt"], &script).expect(2, &["could not be judged"]);
    assert_eq!(outcomes(folder.path()), ["known-failure", "error"]);
}

#[test]
fn what_an_adapter_declares_unsupported_is_not_run() {
    let folder = tempdir().unwrap();
    let script = r#"[ "$TZ" = Asia/Kolkata ] || exit 1
        read line; echo '{"id":1,"ok":true,"protocol":1,"contracts":["cdc"],"unsupported":["tls"]}'; exec "$0" reference"#;
    let tls = ["--filter", "cdc/tls/the-sink-does-not-fall-back-to-plain-text"];
    check(folder.path(), &tls, script).expect(0, &["does not support tls"]);
    assert_eq!(outcomes(folder.path()), ["passed", "passed", "unsupported"]);
}
