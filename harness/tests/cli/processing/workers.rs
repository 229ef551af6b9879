//! Workers that cannot be judged, and the handler's endpoint.

use super::*;

const LIST: &str = "list = 'events'";

#[rstest]
#[case::exits("echo no such module >&2; exit 3", &["does not start", "exit status: 3", "no such module"])]
#[case::never_connects("exec sleep 600", &["never connected"])]
#[case::never_fetches(". ./worker.sh; redis PING; exec sleep 600", &[r#"never fetched an event from the list "events""#])]
#[case::reads_another_key(". ./worker.sh; while redis BLPOP jobs 1; do :; done", &["never fetched an event"])]
#[case::never_calls_the_handler(". ./worker.sh; while :; do take; done", &["never called the handler", "{handler}"])]
#[case::posts_no_token(". ./worker.sh; while :; do take && post hello; done", &["no token", "hello"])]
#[case::posts_too_much(
    r#". ./worker.sh; take; post "$event" 5000000; exec sleep 600"#,
    &["more than the limit of 4 MiB"],
)]
#[ignore = "needs redis-server"]
fn a_worker_that_does_no_event_is_told_why(#[case] script: &str, #[case] words: &[&str]) {
    check_bash_worker(bash_worker(script).path(), LIST, NO_FAULT, &SHORT).expect(2, words);
}

#[rstest]
#[case::ignores_it("work ''", "", 2, &["ignores its stop signal", "SIGTERM", "stop_signal"])]
#[case::stops_on_another("trap stop=1 USR1; work ''", "stop_signal = 'USR1'", 0, &["1 passed"])]
#[ignore = "needs redis-server"]
fn a_worker_must_end_at_its_stop_signal(
    #[case] script: &str,
    #[case] setting: &str,
    #[case] status: i32,
    #[case] words: &[&str],
) {
    let folder = bash_worker(&format!(". ./worker.sh; {script}"));
    let scenario = "processing/stop/the-stop-signal-while-idle";
    check_bash_worker(folder.path(), &format!("{LIST}\n{setting}"), scenario, &["--timeout", "5"])
        .expect(status, words);
}

/// The first event is posted one byte over the limit, and then at the limit. It must be done once.
#[test]
#[ignore = "needs redis-server"]
fn the_endpoint_refuses_a_request_over_its_limit() {
    let script = r#". ./worker.sh; take
        for size in 4194305 4194304; do post "$event" $size; echo "$status" >>statuses; done
        work"#;
    let folder = bash_worker(script);
    check_bash_worker(folder.path(), LIST, NO_FAULT, &[]).expect(0, &["1 passed"]);
    assert_eq!(fs::read_to_string(folder.path().join("statuses")).unwrap(), "413\n200\n");
}

#[test]
#[ignore = "needs redis-server"]
fn the_endpoint_listens_on_loopback_only() {
    let script = r#". ./worker.sh
        cat /proc/net/tcp /proc/net/tcp6 | awk -v port="$(printf :%04X "$handler_port")" \
            '$4 == "0A" && index($2, port) { sub(port, "", $2); print $2 }' >listening
        work"#;
    let folder = bash_worker(script);
    check_bash_worker(folder.path(), LIST, NO_FAULT, &[]).expect(0, &["1 passed"]);
    let loopback = u32::from_ne_bytes([127, 0, 0, 1]);
    assert_eq!(fs::read_to_string(folder.path().join("listening")).unwrap(), format!("{loopback:08X}\n"));
}
