//! Users' own scenarios for `relay`: no step is dropped, and nobody else's file or server is touched.

use std::fs;

use rstest::rstest;
use sinkcheck_reference::sim::Simulator;
use tempfile::tempdir;

use crate::support::scenarios::Scenarios;

const RELAY: Scenarios = Scenarios {
    contract: "relay",
    abbreviations: &[
        ("FAR", r#"the client "far"; "far" is on a server of its own"#),
        ("MOVE", r#"the relay starts; "one" arrives; "a" holds "one""#),
        ("REPEATS", r#""far" holds every package, perhaps with repeats"#),
    ],
};

#[rstest]
#[case(r#"the client "a" with; | filter | x |; !>"a" has; | filter | o |; MOVE"#, "`filter` another value")]
#[case(r#"the file has; | mode | x |; !>the file has; | mode | spreader |; the client "a"; MOVE"#, "`mode` another")]
#[case(r#"FAR; !>"far" is on a server of its own; the client "a"; MOVE"#, "already")]
#[case(
    r#"the client "a"; the server of "a" speaks only TLS; !>"a" is on a server of its own; MOVE"#,
    "must come before"
)]
#[case(r#"the client "a"; the server of "a" asks for the password "x"; !>the server of "source" asks for the password "y"; MOVE"#, "another password")]
#[case(
    "the file names a pid file; !>the file does not exist; the relay is tried on the file; the pid file is gone",
    "cannot be added"
)]
#[case(r#"the file is; """; a: b; """; !>the file has; | mode | x |; the relay is tried on the file; it ends and has moved nothing"#, "`mode` cannot be added")]
#[case(r#"the file is; """; a: b; """; !>the file does not exist; the relay is tried on the file; it ends and has moved nothing"#, "already said")]
#[case(r#"FAR; the client "a"; MOVE; !>the next push to "far" is cut off"#, "never fire")]
#[case(r#"FAR; the client "a"; MOVE; !>the next push to "far" meets a restart; REPEATS"#, "never fire")]
#[case(r#"FAR; the next push to "far" meets a restart; !>"one" arrives; the relay starts; REPEATS"#, "must be running")]
#[case(r#"FAR; the relay starts; the next push to "far" meets a restart; !>the next push to "far" is cut off; "one" arrives; REPEATS"#, "must arrive between")]
#[case(r#"the client "a"; MOVE; !>"two" arrives"#, "nothing checks")]
#[case(r#"the client "a"; MOVE; the relay gets SIGINT; !>it ends and has moved nothing"#, "tried on its file")]
#[case(
    "the relay is tried on the file; it exits with 0; !>it has printed a message, and its status is not 0",
    "contradicts"
)]
#[case(r#"the client "a"; the relay starts; !>"a" gets its first package after 0 to 1 seconds"#, "has arrived")]
fn a_step_that_would_be_dropped_is_an_error(#[case] steps: &str, #[case] cause: &str) {
    RELAY.expect_mistake(steps, cause);
}

#[rstest]
#[case(r#"Background:; the client "a" with; | filter | x |; Scenario: One; "a" has; | filter | o |; MOVE"#)]
#[case(r#"FAR; "one" arrives; the next push to "far" is cut off; the relay starts; REPEATS"#)]
#[case(r#"FAR; the next push to "far" is cut off; "one" arrives; the relay starts; REPEATS"#)]
#[case(r#"FAR; the relay starts; the next push to "far" is cut off; the next push to "far" meets a restart; "one" arrives; REPEATS"#)]
fn steps_that_mean_something_run(#[case] steps: &str) {
    RELAY.check(steps).expect(0, &["1 passed"]);
}

#[test]
#[ignore = "slow"]
fn a_second_fault_of_a_relay_must_fire_too() {
    let steps = r#"the client "far" with; | filter | one |; "far" is on a server of its own; the relay starts; the next push to "far" is cut off; "one" arrives; "far" holds "one"; the next push to "far" is cut off"#;
    let arrives = format!(r#"{steps}; "two" arrives; "far" holds "one""#);
    RELAY.check_in(tempdir().unwrap().path(), &arrives, &["--timeout", "3"]).expect(1, &["for the relay to push"]);
    RELAY.check(&format!(r#"{steps}; "far" holds "one""#)).expect(2, &["triggered the fault"]);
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
    RELAY.check(&format!(r#"{start}; {wait}; "a" gets its first package after {seconds} seconds"#)).expect(1, &[cause]);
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
    RELAY.check_in(folder.path(), &steps, &[]).expect(2, &["would overwrite \"notes\""]);
    assert_eq!(fs::read_to_string(&notes).unwrap(), "mine");

    fs::remove_file(&notes).unwrap();
    RELAY.check_in(folder.path(), &steps, &[]).expect(0, &["1 passed"]);
    assert!(!notes.exists());
    RELAY.check(&given_file("{port}", &format!("{key}: '{{folder}}/notes',"))).expect(0, &["1 passed"]);
}

#[test]
fn a_relay_is_not_started_on_someone_elses_server() {
    let server = Simulator::start().unwrap();
    let mut connection = redis::Client::open(server.url()).unwrap().get_connection().unwrap();
    redis::cmd("RPUSH").arg(("source", "theirs")).exec(&mut connection).unwrap();
    RELAY.check(&given_file(&server.address().port().to_string(), "")).expect(2, &["may be someone's server"]);
    assert_eq!(redis::cmd("LLEN").arg("source").query(&mut connection), Ok(1));
}

#[cfg(unix)]
#[test]
fn what_a_relay_leaves_in_its_folder_leads_the_harness_to_nothing_else() {
    use std::process::{Command, Stdio};

    use crate::support::BINARY;

    let folder = tempdir().unwrap();
    let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    fs::write(folder.path().join("notes"), "mine").unwrap();
    // The relay writes the bystander's id to its pid file, and leaves a link in place of its own file.
    let script = format!(
        r#"[ -e copy ] || grep -v '^pid' "$1" > copy; ln -sf "$PWD/notes" "$1"; echo {} > "${{1%.yaml}}.pid"; exec "$0" reference relay copy"#,
        bystander.id()
    );
    let steps =
        r#"the client "a"; the file names a pid file; MOVE; the relay gets SIGTERM; it exits with 0; the relay starts"#;
    let run = RELAY.check_in(folder.path(), steps, &["--", "sh", "-c", &script, BINARY, "{config}"]);
    assert!(bystander.wait().unwrap().success(), "the bystander got a signal");
    assert_eq!(fs::read_to_string(folder.path().join("notes")).unwrap(), "mine");
    run.expect(0, &["1 passed"]);
}
