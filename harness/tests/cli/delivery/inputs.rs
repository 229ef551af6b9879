//! Events through a socket or a feed, and which of them a program owes when it gets SIGTERM.

use super::*;

const QUICK: [&str; 2] = ["--recovers-within", "1"];

fn listener(kind: &str, habit: &str, scenario: &str) -> Run {
    let folder = folder();
    fs::write(folder.path().join("sink.py"), include_str!("socket_sink.py")).unwrap();
    let input = kind.split('-').next().unwrap();
    let address = if input == "unix" { "{input}" } else { "{input_port}" };
    let command = format!("command = ['python3', '-S', 'sink.py', '{{port}}', '{kind}', '{address}', '{habit}']");
    profile_in(folder.path(), scenario, &QUICK, &format!("{command}\ninput = '{input}'\nacknowledges = false"))
}

#[rstest]
#[ignore = "needs python3"]
fn events_left_in_a_socket_are_not_owed(#[values("tcp", "udp", "unix-stream", "unix-datagram")] kind: &str) {
    listener(kind, "none", SIGTERM).expect(0, &["1 passed"]);
}

#[rstest]
#[ignore = "needs python3"]
fn events_read_from_a_socket_are_owed(#[values("tcp", "udp", "unix-stream", "unix-datagram")] kind: &str) {
    listener(kind, "hoards", SIGTERM).expect(1, &["STOP-1"]);
}

#[test]
#[ignore = "needs python3"]
fn datagrams_that_a_small_buffer_drops_are_not_owed() {
    listener("udp", "small", NO_FAULT).expect(0, &["1 passed"]);
}

#[rstest]
#[case("udp", "{input_port}", "did not listen for UDP on 127.0.0.1:{input_port}")]
#[case("unix", "{input}", "did not listen on the unix socket {input}")]
fn a_program_without_its_socket_is_told_so(#[case] input: &str, #[case] address: &str, #[case] cause: &str) {
    let text = format!("command = ['sh', '-c', 'sleep 600', '{{port}}', '{address}']\ninput = '{input}'");
    profile(folder().path(), &["--timeout", "1"], &text).expect(2, &[cause]);
}

#[test]
fn a_port_that_another_process_has_is_an_error() {
    let text = format!(
        "command = ['sh', '-c', 'sleep 600', '{{port}}', '{{input_port}}']\ninput = 'tcp'\n[[services]]\nname = 'other'\n\
         command = ['{BINARY}', 'serve', '--port', '{{input_port}}']\nready = ['true']"
    );
    profile(folder().path(), &[], &text).expect(2, &["a process that is not the program's listens on {input_port}"]);
}

/// The broker is a folder with a file for each event.
const FEED: &str = r#"input = "command"
    feed = ["bash", "-c", 'echo $$ >>pids; while read -r event; do : >"$0/$event"; echo "ack $event"; done', "{work}"]"#;

/// `fetched` runs when the program has taken an event from the broker, and `stored` when Redis has it.
fn consumer(fetched: &str, stored: &str) -> String {
    let script = format!(
        r#". ./redis.sh; shopt -s nullglob
        while sleep 0.02; do for file in "$2"/*; do {fetched}; redis RPUSH events "${{file##*/}}"; {stored}; done; done"#
    );
    format!("command = ['bash', '-c', '''{script}''', '-', '{{port}}', '{{work}}']\n{FEED}")
}

#[rstest]
#[case::removes_what_it_has_stored(":", r#"rm "$file""#, 0, "1 passed")]
#[case::removes_its_batch_first(r#"[ ! -e "$file" ] || rm "$2"/*"#, ":", 1, "the feed, which printed \"ack")]
#[ignore = "slow"]
fn what_a_feed_acknowledges_is_owed(
    #[case] fetched: &str,
    #[case] stored: &str,
    #[case] status: i32,
    #[case] words: &str,
) {
    let folder = folder();
    profile_in(folder.path(), SIGTERM, &QUICK, &consumer(fetched, stored)).expect(status, &[words]);
    assert_eq!(fs::read_to_string(folder.path().join("pids")).unwrap().lines().count(), 1);
    programs::assert_ended(folder.path());
}

#[rstest]
#[case::ends("echo no broker; exit 3", &["p.toml:4: the feed ended (exit status: 3)", "no broker"])]
#[case::refuses(r#"echo "nack $event full""#, &["p.toml:4: the feed does not acknowledge", " full"])]
#[ignore = "slow"]
fn a_feed_that_stops_working_is_an_error(#[case] then: &str, #[case] words: &[&str]) {
    let folder = folder();
    let feed = format!("do ((++count < 35)) || {{ {then}; continue; }}; : >");
    let text = consumer(":", r#"rm "$file""#).replace("do : >", &feed);
    profile(folder.path(), &SHORT, &text).expect(2, words);
    assert_eq!(outcomes(folder.path()), ["error"]);
}
