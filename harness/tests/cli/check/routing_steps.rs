//! Users' own scenarios for `routing`, `relay` and `streams`: no step is dropped, and nobody else's file or server is
//! touched.

use std::fs;

use rstest::rstest;
use sinkcheck_reference::sim::Simulator;
use tempfile::tempdir;

use super::*;

const QUEUE: &str = "the settings; | type | queue |; | destination | out |";
const NOTIFY: &str = "the database notifies; | record |; | 1 |";
const SENT: &str = r#"the queue "out" has the record 1"#;
const FAR: &str = r#"the client "far"; "far" is on a server of its own"#;
const MOVE: &str = r#"the relay starts; "one" arrives; "a" holds "one""#;
const REPEATS: &str = r#""far" holds every package, perhaps with repeats"#;

/// The lines of a feature, from lines that `;` divides. A step needs no keyword, and a constant's name is replaced by
/// its text.
fn feature(steps: &str) -> Vec<String> {
    let constants =
        [("QUEUE", QUEUE), ("NOTIFY", NOTIFY), ("SENT", SENT), ("FAR", FAR), ("MOVE", MOVE), ("REPEATS", REPEATS)];
    let steps = constants.iter().fold(steps.to_owned(), |steps, (name, text)| steps.replace(name, text));
    let head = if steps.contains("Scenario:") { "Feature: Mine" } else { "Feature: Mine; Scenario: One" };
    let mut in_block = false;
    let line = |line: &str| {
        let is_step = !in_block
            && !line.starts_with('|')
            && !["Feature:", "Background:", "Scenario:", "\"\"\""].iter().any(|start| line.starts_with(start));
        in_block ^= line == "\"\"\"";
        format!("{}{line}", if is_step { "* " } else { "" })
    };
    format!("{head}; {steps}").split("; ").map(line).collect()
}

fn check_in(folder: &Path, contract: &str, steps: &str, more: &[&str]) -> Run {
    let features = folder.join("mine/features").join(contract);
    fs::create_dir_all(&features).unwrap();
    fs::write(features.join("mine.feature"), feature(steps).join("\n").replace("!>", "")).unwrap();
    let args = ["check", "--contract", contract, "--suite", "mine", "--no-builtin", "--report", "json=report.json"];
    run(folder, &[&args, more].concat())
}

fn check(contract: &str, steps: &str) -> Run {
    check_in(tempdir().unwrap().path(), contract, steps, &[])
}

/// `!>` marks the line that the error must name.
#[rstest]
#[case("routing", "QUEUE; !>the settings; | type | topic |; NOTIFY; SENT", "gives `type` another value")]
#[case(
    "routing",
    r#"the router is refused, with the name "type"; !>the settings; | mode | set |"#,
    "before the router"
)]
#[case("routing", r#"the router is refused, with the name "type"; !>NOTIFY"#, "cannot be notified")]
#[case("routing", "!>QUEUE; nothing has been sent", "never opens")]
#[case("routing", "QUEUE; NOTIFY; !>Redis is slow to take the next message; SENT", "no notification follows")]
#[case("routing", "QUEUE; !>the connection is cut before message 1; Redis recovers; NOTIFY; SENT", "no notification")]
#[case("routing", "QUEUE; !>the connection is cut before message 2; NOTIFY; SENT", "fewer messages")]
#[case("routing", r#"QUEUE; Redis answers every message with "A"; !>Redis answers every message with "B"; NOTIFY; the delivery fails"#, "still refusing")]
#[case(
    "routing",
    "QUEUE; Redis is slow to take the next message; !>Redis is slow to take the next message; NOTIFY; SENT",
    "already slow"
)]
#[case(
    "routing",
    "the settings; | mode | skip |; !>the connection is cut before message 1; NOTIFY; nothing has been sent",
    "sends nothing"
)]
#[case("routing", r#"QUEUE; NOTIFY; !>message 1 has 1 at "gen""#, "starts with a slash")]
#[case("routing", r#"QUEUE; NOTIFY; !>message 1 has {"a": 1, "a": 2} at "/bins""#, "\"a\" twice")]
#[case("routing", r#"QUEUE; the database notifies; | bins |; | !>{"a": 1, "a": 2} |; SENT"#, "\"a\" twice")]
#[case("routing", r#"QUEUE; the database notifies; | bins |; | !>{"a": {"$blob": "", "b": 2}} |; SENT"#, "only member")]
#[case("relay", r#"the client "a" with; | filter | x |; !>"a" has; | filter | o |; MOVE"#, "`filter` another value")]
#[case(
    "relay",
    r#"the file has; | mode | x |; !>the file has; | mode | spreader |; the client "a"; MOVE"#,
    "`mode` another"
)]
#[case("relay", r#"FAR; !>"far" is on a server of its own; the client "a"; MOVE"#, "already")]
#[case(
    "relay",
    r#"the client "a"; the server of "a" speaks only TLS; !>"a" is on a server of its own; MOVE"#,
    "must come before"
)]
#[case("relay", r#"the client "a"; the server of "a" asks for the password "x"; !>the server of "source" asks for the password "y"; MOVE"#, "another password")]
#[case(
    "relay",
    "the file names a pid file; !>the file does not exist; the relay is tried on the file; the pid file is gone",
    "cannot be added"
)]
#[case("relay", r#"the file is; """; a: b; """; !>the file has; | mode | x |; the relay is tried on the file; it ends and has moved nothing"#, "`mode` cannot be added")]
#[case("relay", r#"the file is; """; a: b; """; !>the file does not exist; the relay is tried on the file; it ends and has moved nothing"#, "already said")]
#[case("relay", r#"FAR; the client "a"; MOVE; !>the next push to "far" is cut off"#, "never fire")]
#[case("relay", r#"FAR; the client "a"; MOVE; !>the next push to "far" meets a restart; REPEATS"#, "never fire")]
#[case(
    "relay",
    r#"FAR; the next push to "far" meets a restart; !>"one" arrives; the relay starts; REPEATS"#,
    "must be running"
)]
#[case("relay", r#"FAR; the relay starts; the next push to "far" meets a restart; !>the next push to "far" is cut off; "one" arrives; REPEATS"#, "must arrive between")]
#[case("relay", r#"the client "a"; MOVE; !>"two" arrives"#, "nothing checks")]
#[case("relay", r#"the client "a"; MOVE; the relay gets SIGINT; !>it ends and has moved nothing"#, "tried on its file")]
#[case(
    "relay",
    "the relay is tried on the file; it exits with 0; !>it has printed a message, and its status is not 0",
    "contradicts"
)]
#[case(
    "relay",
    r#"the client "a"; the relay starts; !>"a" gets its first package after 0 to 1 seconds"#,
    "has arrived"
)]
#[case("streams", "`XLEN s` gives 0; !>the client speaks RESP3", "no command follows")]
#[case("streams", "`XLEN s` gives 0; !>5 ms pass", "no step follows")]
#[case(
    "streams",
    "nodes of at most 1 entries and 1 bytes; !>nodes of at most 2 entries and 1 bytes; `XLEN s` gives 0",
    "replaces an earlier"
)]
#[case("streams", "!>`XLEN s` gives 5..3", "matches nothing")]
#[case("streams", "!>`replicaof no one` gives OK", "would outlast")]
fn a_step_that_would_be_dropped_is_an_error(#[case] contract: &str, #[case] steps: &str, #[case] cause: &str) {
    let line = feature(steps).iter().position(|line| line.contains("!>")).unwrap() + 1;
    check(contract, steps).expect(2, &[&format!("mine.feature:{line}: "), cause]);
}

#[rstest]
#[case(
    "routing",
    r#"Background:; QUEUE; Scenario: One; the settings; | type | topic |; NOTIFY; the topic "out" has the record 1"#
)]
#[case("routing", "QUEUE; QUEUE; NOTIFY; SENT")]
#[case("routing", r#"QUEUE; NOTIFY; SENT; the key "out" holds a string"#)]
#[case("relay", r#"Background:; the client "a" with; | filter | x |; Scenario: One; "a" has; | filter | o |; MOVE"#)]
#[case("relay", r#"FAR; "one" arrives; the next push to "far" is cut off; the relay starts; REPEATS"#)]
#[case("relay", r#"FAR; the next push to "far" is cut off; "one" arrives; the relay starts; REPEATS"#)]
#[case("relay", r#"FAR; the relay starts; the next push to "far" is cut off; the next push to "far" meets a restart; "one" arrives; REPEATS"#)]
fn steps_that_mean_something_run(#[case] contract: &str, #[case] steps: &str) {
    check(contract, steps).expect(0, &["1 passed"]);
}

#[test]
#[ignore = "slow"]
fn a_second_fault_of_a_relay_must_fire_too() {
    let steps = r#"the client "far" with; | filter | one |; "far" is on a server of its own; the relay starts; the next push to "far" is cut off; "one" arrives; "far" holds "one"; the next push to "far" is cut off"#;
    let arrives = format!(r#"{steps}; "two" arrives; "far" holds "one""#);
    check_in(tempdir().unwrap().path(), "relay", &arrives, &["--timeout", "3"]).expect(1, &["for the relay to push"]);
    check("relay", &format!(r#"{steps}; "far" holds "one""#)).expect(2, &["triggered the fault"]);
}

#[rstest]
#[case::too_soon("| filter | . |", "2 seconds pass", "1 to 9", "got a package after")]
#[case::too_late(
    "| ordering | (?P<ts>1) |; | ordering_buffer_time | 2 |; | ordering_limit | 9 |",
    r#""a" holds "p1""#,
    "0 to 1",
    "got no package within 1s"
)]
#[ignore = "slow"]
fn a_first_package_is_timed_during_earlier_steps(
    #[case] keys: &str,
    #[case] wait: &str,
    #[case] seconds: &str,
    #[case] cause: &str,
) {
    let start = format!(r#"the file has; {keys}; the client "a"; the relay starts; 1 package arrives"#);
    check("relay", &format!(r#"{start}; {wait}; "a" gets its first package after {seconds} seconds"#))
        .expect(1, &[cause]);
}

#[test]
fn an_error_inside_a_transaction_fails_the_step_that_sent_it() {
    let steps = "`SET s x` is sent; `MULTI` is sent; `XADD s 1 f v` is sent; `EXEC` is sent; `EXISTS s` gives 1";
    check("streams", steps).expect(1, &["`EXEC` gave", "WRONGTYPE"]);
}

#[rstest]
fn the_users_server_gets_no_command_that_could_harm_it(
    #[values("flushall", "EVAL \"return 1\" 0", "CLIENT KILL TYPE normal", "COPY s t DB 1", "PUBLISH c x")]
    command: &str,
) {
    let (folder, server) = (tempdir().unwrap(), Simulator::start().unwrap());
    let steps = format!("Scenario: One; `{command}` gives _; Scenario: Two; `XADD s 1 f v` gives 1-0");
    check_in(folder.path(), "streams", &steps, &["--server", &server.url()]);
    assert_eq!(outcomes(folder.path()), ["unsupported", "passed"]);
}

fn given_file(source_port: &str, more: &str) -> String {
    let list = |port, name| format!("name: {name}, hostname: {{host}}, port: {port}, password: '', channel: {name}");
    let (source, client) = (list(source_port, "source"), list("{port}", "a"));
    format!(
        r#"the file is; """; {{{source}, children: 1, mode: replicant, {more} clients: [{{{client}}}]}}; """; MOVE"#
    )
}

#[rstest]
fn a_relay_is_not_started_on_a_file_of_the_users(#[values("pid", "status")] key: &str) {
    let folder = tempdir().unwrap();
    let (notes, steps) = (folder.path().join("notes"), given_file("{port}", &format!("{key}: notes,")));
    fs::write(&notes, "mine").unwrap();
    check_in(folder.path(), "relay", &steps, &[]).expect(2, &["would overwrite \"notes\""]);
    assert_eq!(fs::read_to_string(&notes).unwrap(), "mine");

    fs::remove_file(&notes).unwrap();
    check_in(folder.path(), "relay", &steps, &[]).expect(0, &["1 passed"]);
    assert!(!notes.exists());
    check("relay", &given_file("{port}", &format!("{key}: '{{folder}}/notes',"))).expect(0, &["1 passed"]);
}

#[test]
fn a_relay_is_not_started_on_someone_elses_server() {
    let server = Simulator::start().unwrap();
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    redis::cmd("RPUSH").arg(("source", "theirs")).exec(&mut connection).unwrap();
    check("relay", &given_file(&server.address().port().to_string(), "")).expect(2, &["may be someone's server"]);
    assert_eq!(redis::cmd("LLEN").arg("source").query(&mut connection), Ok(1));
}

#[cfg(unix)]
#[test]
fn what_a_relay_leaves_in_its_folder_leads_the_harness_to_nothing_else() {
    let folder = tempdir().unwrap();
    let mut bystander = Command::new("cat").stdin(std::process::Stdio::piped()).spawn().unwrap();
    fs::write(folder.path().join("notes"), "mine").unwrap();
    // The relay writes the bystander's id to its pid file, and leaves a link in place of its own file.
    let script = format!(
        r#"[ -e copy ] || grep -v '^pid' "$1" > copy; ln -sf "$PWD/notes" "$1"; echo {} > "${{1%.yaml}}.pid"; exec "$0" reference relay copy"#,
        bystander.id()
    );
    let steps =
        r#"the client "a"; the file names a pid file; MOVE; the relay gets SIGTERM; it exits with 0; the relay starts"#;
    let run = check_in(folder.path(), "relay", steps, &["--", "sh", "-c", &script, BINARY, "{config}"]);
    assert!(bystander.wait().unwrap().success(), "the bystander got a signal");
    assert_eq!(fs::read_to_string(folder.path().join("notes")).unwrap(), "mine");
    run.expect(0, &["1 passed"]);
}
