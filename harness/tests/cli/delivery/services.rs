//! The services of a profile: they start first, meet no signal, and are never blamed on the program.

use super::programs::assert_ended;
use super::*;

/// The program does not start unless the service has written the file `up`, and it makes the file `working`.
fn with_service(lines: &str) -> String {
    let script = r#"[ -e "$2/up" ] || exit 9; . ./redis.sh; deliver eval ": >$2/working""#;
    format!("command = ['bash', '-c', '{script}', '-', '{{port}}', '{{work}}']\n[[services]]\nname = 'mq'\n{lines}")
}

#[test]
fn a_service_is_ready_before_the_program_and_ends_with_the_scenario() {
    let folder = folder();
    let script =
        "setsid sleep 600 & echo $$ $! >>pids; echo {mq_port} {admin_port} >ports; sleep 0.2; : >{work}/up; cat";
    let lines = format!("command = ['sh', '-c', '{script}']\nready = ['test', '-e', '{{work}}/up']\nports = ['admin']");
    profile(folder.path(), &[], &with_service(&lines)).expect(0, &["1 passed"]);
    assert_ended(folder.path());
    let ports = fs::read_to_string(folder.path().join("ports")).unwrap();
    let ports = Vec::from_iter(ports.split_whitespace().map(|port| port.parse::<u16>().unwrap()));
    assert_ne!(ports[0], ports[1]);
}

#[test]
fn a_service_is_ready_when_its_port_accepts_a_connection() {
    let script = r#"sleep 0.2; : >{work}/up; exec "$0" serve --port {mq_port}"#;
    let lines = format!("command = ['sh', '-c', '{script}', '{BINARY}']");
    profile(folder().path(), &[], &with_service(&lines)).expect(0, &["1 passed"]);
}

#[rstest]
#[case("command = ['no-such-broker', '{mq_port}']", &[r#"p.toml:4: the service "mq" does not start"#])]
#[case(
    "command = ['sh', '-c', 'echo bad option; exit 3', '{mq_port}']",
    &[r#"p.toml:4: the service "mq" ended (exit status: 3)"#, "bad option"],
)]
#[case(
    "command = ['sh', '-c', 'cat', '{mq_port}']",
    &[r#"p.toml:4: the service "mq" did not get ready within 1 s"#, "nothing listens on 127.0.0.1:{mq_port}"],
)]
#[case(
    "command = ['cat']\nready = ['sh', '-c', 'echo not yet; exit 1']",
    &["did not get ready", "its ready command failed (exit status: 1: not yet)"],
)]
#[case("command = ['cat']\nready = ['no-such-check']", &[r#"p.toml:5: the ready command of the service "mq" does not"#])]
#[case(
    "command = ['sh', '-c', 'cd {work}; : >up; until [ -e working ]; do sleep 0.02; done; kill -9 $$']\n\
     ready = ['test', '-e', '{work}/up']",
    &[r#"p.toml:4: the service "mq" ended (signal: 9"#],
)]
fn a_service_that_fails_is_an_error(#[case] lines: &str, #[case] words: &[&str]) {
    let folder = folder();
    profile(folder.path(), &["--timeout", "1"], &with_service(lines)).expect(2, words);
    assert_eq!(outcomes(folder.path()), ["error"]);
}
