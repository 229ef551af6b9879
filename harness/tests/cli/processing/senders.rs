//! A `send` driver that does not work is the cause, and the worker is not.

use super::*;

fn check_sender(send: &str, script: &str) -> Run {
    let folder = bash_worker(". ./worker.sh; work");
    fs::write(folder.path().join("send.sh"), script).unwrap();
    check_bash_worker(
        folder.path(),
        &format!("send = ['{send}', 'send.sh', '{{port}}']"),
        NO_FAULT,
        &["--timeout", "5"],
    )
}

#[test]
#[ignore = "needs redis-server"]
fn a_worker_gets_the_events_of_a_sender() {
    check_sender("bash", ". ./redis.sh; deliver").expect(0, &["1 passed"]);
}

#[rstest]
#[case::is_missing("no-such-program", "", &["no-such-program"])]
#[case::exits("bash", "echo no such module >&2; exit 3", &["exit status: 3", "no such module"])]
#[case::does_nothing("bash", "cat >/dev/null", &["no command"])]
#[case::only_acknowledges("bash", r#"while read -r e; do echo "ack $e"; done"#, &["acknowledges events, but stores nothing"])]
#[case::stores_no_token(
    "bash",
    r#". ./redis.sh; while read -r e; do redis RPUSH events hello; echo "ack $e"; done"#,
    &["nothing that holds an event's token"],
)]
#[case::is_refused("bash", ". ./redis.sh; redis SET events text; deliver", &["WRONGTYPE"])]
#[ignore = "needs redis-server"]
fn a_sender_that_stores_nothing_is_named(#[case] send: &str, #[case] script: &str, #[case] words: &[&str]) {
    let run = check_sender(send, script).expect(2, words).expect(2, &["p.toml:2", "the send driver"]);
    assert!(!run.printed().contains("the worker has done no event"), "{}", run.printed());
}
