//! Pulling the image, from a stand-in for Docker's engine.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use rstest::rstest;
use sinkcheck::{Check, Subject};
use tempfile::tempdir;

use super::*;

/// An engine that has no image until a pull ends well. `events` are its answer to a pull; with none it hangs.
fn engine(events: Option<&'static str>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("tcp://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut is_pulled, mut hanging) = (false, Vec::<TcpStream>::new());
        for mut client in listener.incoming().map(Result::unwrap) {
            let head = BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let request = Vec::from_iter(head).into_iter().next().unwrap_or_default();
            let (status, body) = match (request.contains("/images/create"), events) {
                (true, None) => {
                    hanging.push(client);
                    continue;
                }
                (true, Some(events)) => {
                    is_pulled = !events.contains("error");
                    (200, events)
                }
                _ if request.contains("/_ping") => (200, "OK"),
                _ if request.contains("/containers/json") => (200, "[]"),
                _ if request.contains("/images/") && is_pulled => (200, "{}"),
                _ if request.contains("/containers/create") => (500, r#"{"message":"the stand-in runs nothing"}"#),
                _ => (404, r#"{"message":"no such thing"}"#),
            };
            let _ = write!(
                client,
                "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
                body.len()
            );
        }
    });
    address
}

fn with_engine<'a>(command: &'a mut Command, events: Option<&'static str>) -> &'a mut Command {
    let folder = env!("CARGO_TARGET_TMPDIR");
    // An empty home, so that no settings of whoever runs the tests name another engine.
    command.env("DOCKER_HOST", engine(events)).env("HOME", folder).env("DOCKER_CONFIG", folder);
    command
        .env_remove("SINKCHECK_SERVER")
        .env_remove("CI")
        .env_remove("NEXTEST")
        .env_remove("DOCKER_TLS_VERIFY")
        .env("PATH", "")
}

const REFUSED: &str = "{\"errorDetail\":{\"message\":\"no route\"},\"error\":\"no route\"}\n";

#[rstest]
#[case::fails(Some(REFUSED), "no route")]
#[case::hangs(None, "nothing came for 8 s")]
#[case::succeeds(Some("{\"status\":\"Downloading\"}\n{\"status\":\"Pull complete\"}\n"), "the stand-in runs nothing")]
#[ignore = "slow"]
fn a_pull_is_shown_and_another_server_takes_over_if_need_be(#[case] events: Option<&'static str>, #[case] why: &str) {
    let folder = tempdir().unwrap();
    let mut check = command(folder.path());
    let run = finish(with_engine(&mut check, events).args(["check", "--filter", ONE]));
    let run = run.expect(0, &["pulling the image redis:", "server: sim", why]);
    assert_eq!(run.err.contains("still pulling"), events.is_none());
}

#[test]
fn in_ci_a_failed_pull_does_not_lead_to_the_simulator() {
    let folder = tempdir().unwrap();
    let mut check = command(folder.path());
    let run = finish(with_engine(&mut check, Some(REFUSED)).env("CI", "1").args(["check", "--filter", ONE]));
    run.expect(2, &["cannot pull the image", "no server is available"]);
}

/// It runs this binary again, as a user's test target whose `main` is `test_main`.
#[test]
#[ignore = "slow"]
fn cargo_test_pulls_too() {
    const AS_USER: &str = "SINKCHECK_TEST_AS_USER";
    if std::env::var_os(AS_USER).is_some() {
        let _ = Check::new(Subject::reference()).test_main();
        return;
    }
    let mut test = Command::new(std::env::current_exe().unwrap());
    with_engine(&mut test, Some(REFUSED)).env(AS_USER, "1").args([
        "cargo_test_pulls_too",
        "--nocapture",
        "--include-ignored",
    ]);
    finish(&mut test).expect(0, &["pulling the image redis:"]);
}
